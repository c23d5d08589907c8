//! The process that runs the entries: building it, building each entry for it, and talking to it.
//!
//! The cached runtime is wrapped in one shared library, to which the worker and the entries are
//! linked. Wrapping compiles nothing anew, so each session does it in a folder of its own.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, IsTerminal, Write};
use std::net::Shutdown;
use std::os::fd::AsRawFd;
use std::os::unix::fs::symlink;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::{env, fs};

use anyhow::{Context, Result};
use ranked_compiler::Module;
use ranked_runtime::session::{self, Outcome, Request};
use signal_hook::consts::SIGINT;

use crate::cache::Cache;
use crate::processor::Processors;
use crate::runtime::Runtime;
use crate::settings::Settings;
use crate::toolchain::Toolchain;
use crate::workshop::{Failure, Workshop};
use crate::{output, report};

const SHARED: &str = "pub use ranked_runtime::{session::library, *};";
const WORKER: &str = "fn main() { ranked_runtime::session::serve() }";

/// A running worker. It ends when this is dropped.
pub struct Worker {
    socket: BufReader<UnixStream>,
    workshop: Workshop,
    /// What links a crate to the shared runtime.
    linking: Vec<OsString>,
    entries: usize,
    /// Whether Ctrl-C ends `rksc`. It does not while an entry is under way, nor ever on a terminal.
    is_exposed: Arc<AtomicBool>,
    _cache: Cache,
}

impl Worker {
    /// Builds a worker and starts it.
    pub fn start(settings: &Settings) -> Result<Self> {
        let cache = Cache::open()?;
        let toolchain = Toolchain::current(&cache)?;
        cache.trim();
        let processors = Processors::for_running();
        let runtime = Runtime::get(&cache, &toolchain, processors)?;
        let workshop = Workshop::open(&cache, &toolchain, processors)?;
        let folder = workshop.folder();
        let libraries = toolchain.libraries(folder)?;
        cache.attempt(|| {
            static_sysroot(&libraries, &folder.join("sysroot/lib/rustlib").join(&toolchain.host))
        })?;

        let shared = folder.join(format!("{}shared{}", env::consts::DLL_PREFIX, env::consts::DLL_SUFFIX));
        let wrapping = [runtime.link_arguments(), vec!["--crate-type=dylib".into()]].concat();
        workshop.build("shared", SHARED, &wrapping, &shared)?;
        let mut linking = runtime.link_arguments_through(&shared);
        linking.extend(["--sysroot=sysroot".into(), "-Crpath".into()]);
        let executable = folder.join("worker");
        workshop.build("worker", WORKER, &linking, &executable)?;
        linking.push("--crate-type=cdylib".into());

        let (socket, theirs) = UnixStream::pair()?;
        // Unlike the socket itself, a duplicate stays open in a child.
        let theirs = rustix::io::dup(theirs)?;
        let is_terminal = io::stdin().is_terminal();
        // The worker hands over to a copy of itself at each stop, so its socket tells when it has ended.
        Command::new(&executable)
            .arg(theirs.as_raw_fd().to_string())
            .arg(folder)
            .envs(settings.variables())
            .stdin(if is_terminal { Stdio::inherit() } else { Stdio::null() })
            .spawn()
            .with_context(|| crate::executable::cannot_start(&executable))?;
        let is_exposed = Arc::new(AtomicBool::new(!is_terminal));
        signal_hook::flag::register_conditional_default(SIGINT, Arc::clone(&is_exposed))?;
        Ok(Self { socket: BufReader::new(socket), workshop, linking, entries: 0, is_exposed, _cache: cache })
    }

    /// Builds a unit and runs it.
    pub fn run(&mut self, unit: &Module) -> Outcome {
        self.entries += 1;
        let library = self.workshop.folder().join(session::file_name(self.entries));
        let name = format!("entry{}", self.entries);
        let built = self
            .sheltered(|this| this.workshop.build(&name, &unit.items.to_string(), &this.linking, &library));
        match built {
            Ok(()) => return self.ask(Request::Run(self.entries)),
            Err(error)
                if error
                    .downcast_ref::<Failure>()
                    .is_some_and(|failure| failure.status.signal() == Some(SIGINT)) =>
            {
                output::tell("\rstopped: interrupted\n");
            }
            Err(error) => drop(report(&error)),
        }
        Outcome::Undone
    }

    /// Has the worker carry out a request.
    pub fn ask(&mut self, request: Request) -> Outcome {
        let answer = self.sheltered(|this| {
            this.socket.get_mut().write_all(request.line().as_bytes()).ok()?;
            (&mut this.socket).lines().map_while(Result::ok).find_map(|line| Outcome::parse(&line))
        });
        answer.unwrap_or_else(|| {
            output::tell("error: the process that held the session's variables has ended\n");
            Outcome::Exit(1)
        })
    }

    fn sheltered<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let was_exposed = self.is_exposed.swap(false, SeqCst);
        let result = work(self);
        self.is_exposed.store(was_exposed, SeqCst);
        result
    }
}

impl Drop for Worker {
    /// Waits for the worker to end, since until then it needs its folder.
    fn drop(&mut self) {
        // Either fails only if it has ended already.
        let _ = self.socket.get_ref().shutdown(Shutdown::Write);
        let _ = io::copy(&mut self.socket, &mut io::sink());
    }
}

/// Makes `target` look like the toolchain's own folder for its target, less the shared build of
/// `std`. Rust would link that, although `std` is in the shared runtime already.
fn static_sysroot(libraries: &Path, target: &Path) -> io::Result<()> {
    fs::create_dir_all(target.join("lib"))?;
    symlink(libraries.with_file_name("bin"), target.join("bin"))?;
    for file in fs::read_dir(libraries)? {
        let file = file?;
        if !file.file_name().to_string_lossy().ends_with(env::consts::DLL_SUFFIX) {
            symlink(file.path(), target.join("lib").join(file.file_name()))?;
        }
    }
    Ok(())
}
