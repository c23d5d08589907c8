//! `rksc run --watch`: running a program again whenever one of its files is saved.
//!
//! A program has few files, so they are simply read at intervals. That sees every way of saving,
//! on every kind of file system.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use std::{io, thread};

use anyhow::{Context, Result, ensure};
use ranked_compiler::files::{Refusal, SourceFile};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::arguments::ProgramOptions;
use crate::executable::Executable;
use crate::output;
use crate::processor::Processors;
use crate::program::{Program, Purpose};

const INTERVAL: Duration = Duration::from_millis(100);

/// Runs the program at each change until a signal comes. `prepare` adds arguments and variables.
pub fn watch(options: &ProgramOptions, prepare: impl Fn(&mut Command)) -> Result<ExitCode> {
    let file = options.file.as_deref().filter(|&file| file != Path::new("-"));
    let file = file.context("--watch needs a file, not standard input")?;
    ensure!(file.is_file(), "cannot watch {}: there is no such file", file.display());
    let signal = Arc::new(AtomicUsize::new(0));
    for number in [SIGINT, SIGTERM] {
        signal_hook::flag::register_usize(number, Arc::clone(&signal), number as usize)?;
    }
    let signalled = || Some(signal.load(Ordering::SeqCst) as i32).filter(|&number| number != 0);

    let mut files = Files(BTreeMap::from([(file.to_owned(), None)]));
    loop {
        files.settle();
        let mut running = match start(file, options, &mut files, &prepare) {
            Ok(child) => Some(child),
            // Ctrl-C reaches `rustc` too, whose failure is then no news.
            Err(_) if signalled().is_some() => None,
            Err(error) => {
                crate::report(&error);
                announce_wait(file);
                None
            }
        };
        while signalled().is_none() && !files.have_changed() {
            if running.take_if(|child| !matches!(child.try_wait(), Ok(None))).is_some() {
                announce_wait(file);
            }
            thread::sleep(INTERVAL);
        }
        running.map(stop).transpose().context("cannot stop the program")?;
        if let Some(number) = signalled() {
            // A shell goes on with its loop unless the signal itself ends the process.
            signal_hook::low_level::emulate_default_handler(number)?;
        }
        output::tell("[running again]\n");
    }
}

fn announce_wait(file: &Path) {
    output::tell(format_args!("[watching {}; Ctrl-C ends]\n", file.display()));
}

/// Builds and starts the program, and adds what it requires to `files`, even if it has mistakes.
fn start(
    file: &Path,
    options: &ProgramOptions,
    files: &mut Files,
    prepare: impl Fn(&mut Command),
) -> Result<Child> {
    let program = Program::read(file, Purpose::Run, !options.tuning.no_optimise)?.explained(options.explain);
    let executable = Executable::of(&program, Processors::for_running()).inspect_err(|error| {
        let required = error.downcast_ref::<Refusal>().into_iter().flat_map(|refusal| &refusal.required);
        required.for_each(|file| files.add(file));
    })?;
    executable.required.iter().for_each(|file| files.add(file));
    let mut command = executable.command();
    prepare(&mut command);
    command.spawn().with_context(|| executable.cannot_start())
}

/// Lets the program write out what it has found, where the system has a way to ask for that.
fn stop(mut child: Child) -> io::Result<()> {
    #[cfg(unix)]
    rustix::process::kill_process(rustix::process::Pid::from_child(&child), rustix::process::Signal::TERM)?;
    #[cfg(not(unix))]
    child.kill()?;
    child.wait().map(drop)
}

/// The files that are watched, each with the text that was last run, if it could be read.
struct Files(BTreeMap<PathBuf, Option<String>>);

impl Files {
    fn add(&mut self, file: &SourceFile) {
        self.0.insert(file.path.clone(), Some(file.text.clone()));
    }

    fn have_changed(&self) -> bool {
        self.0.iter().any(|(path, text)| read(path) != *text)
    }

    /// Reads the files until they stay the same, as an editor may save in several steps.
    fn settle(&mut self) {
        while self.have_changed() {
            self.0.iter_mut().for_each(|(path, text)| *text = read(path));
            thread::sleep(INTERVAL / 2);
        }
    }
}

fn read(path: &Path) -> Option<String> {
    SourceFile::read(path.to_owned()).ok().map(|file| file.text)
}
