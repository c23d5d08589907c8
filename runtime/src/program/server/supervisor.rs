//! The process that talks to the client: each line in gets one line out, whatever befalls the worker.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};

use super::reply::{Failure, Kind, Reply};
use super::{WORKER, request};
use crate::program::ending::{Ending, OUT_OF_MEMORY, OUT_OF_TIME};
use crate::stack::on_large_stack;

/// The most that a request may hold.
const MOST_MEGABYTES: usize = 64;

pub(super) fn main() -> ! {
    match relay() {
        Err(fault) if fault.kind() != io::ErrorKind::BrokenPipe => {
            Ending::new(1, format!("error: the server cannot go on: {fault}\n")).exit()
        }
        _ => Ending::default().exit(),
    }
}

fn relay() -> io::Result<()> {
    let (mut input, mut output) = (io::stdin().lock(), io::stdout().lock());
    let mut worker = Worker::start()?;
    loop {
        let mut line = Vec::new();
        let reply = match input.by_ref().take((MOST_MEGABYTES << 20) as u64).read_until(b'\n', &mut line)? {
            0 => return worker.process.wait().map(drop),
            length if length == MOST_MEGABYTES << 20 && !line.ends_with(b"\n") => {
                input.skip_until(b'\n')?;
                let problem = format!("the request is longer than the limit of {MOST_MEGABYTES} MiB");
                refusal(b"", Failure::new(Kind::Request, problem))
            }
            _ if request::is_blank(&line) => continue,
            _ => worker.ask(line)?,
        };
        output.write_all(&reply)?;
        output.flush()?;
    }
}

struct Worker {
    process: Child,
    replies: BufReader<ChildStdout>,
}

impl Worker {
    /// Waits for the top level to run. If that fails, this process ends as the worker did.
    fn start() -> io::Result<Self> {
        let mut command = Command::new(this_executable()?);
        let mut arguments = std::env::args_os();
        let _name = arguments.next();
        #[cfg(unix)]
        std::os::unix::process::CommandExt::arg0(&mut command, _name.unwrap_or_default());
        command.args(arguments).env(WORKER, "1").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn()?;
        let replies = BufReader::new(process.stdout.take().expect("the output is piped"));
        let mut worker = Self { process, replies };
        if worker.reply().is_none() {
            let status = worker.process.wait()?;
            match status.code() {
                Some(code) => Ending::new(code as u8, String::new()).exit(),
                None => return Err(io::Error::other(format!("the top level ended with {status}"))),
            }
        }
        Ok(worker)
    }

    /// The reply to a request. A worker that an earlier one has ended is replaced first.
    fn ask(&mut self, mut line: Vec<u8>) -> io::Result<Vec<u8>> {
        if self.process.try_wait()?.is_some() {
            *self = Self::start()?;
        }
        if !line.ends_with(b"\n") {
            line.push(b'\n');
        }
        let sent = self.process.stdin.as_mut().and_then(|requests| requests.write_all(&line).ok());
        match sent.and_then(|()| self.reply()) {
            Some(reply) => Ok(reply),
            None => Ok(refusal(&line, failure_of(self.process.wait()?))),
        }
    }

    fn reply(&mut self) -> Option<Vec<u8>> {
        let mut reply = Vec::new();
        self.replies.read_until(b'\n', &mut reply).ok()?;
        reply.ends_with(b"\n").then_some(reply)
    }
}

/// On Linux this still names the running executable after its file has been replaced or deleted.
fn this_executable() -> io::Result<PathBuf> {
    Some(PathBuf::from("/proc/self/exe")).filter(|link| link.exists()).map_or_else(std::env::current_exe, Ok)
}

fn failure_of(status: ExitStatus) -> Failure {
    let (kind, problem) = match status.code().map(|code| code as u8) {
        Some(OUT_OF_TIME) => (Kind::Time, "the request ran out of time".to_owned()),
        Some(OUT_OF_MEMORY) => (Kind::Memory, "the request reached the memory limit".to_owned()),
        _ => (Kind::Crash, format!("the model's process ended with {status}")),
    };
    Failure::new(kind, format!("{problem}; the model starts afresh"))
}

fn refusal(line: &[u8], failure: Failure) -> Vec<u8> {
    let id = on_large_stack(|| request::Members::parse(line).ok().and_then(|mut members| members.id()));
    Reply { id, outcome: Err(failure) }.to_string().into_bytes()
}
