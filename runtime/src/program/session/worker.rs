//! The worker's loop: read a request from `rksc`, carry it out, and say how it ended.
//!
//! A request is stopped as a whole program is, by ending the process. A copy made just before it
//! then carries on. So any code can be stopped, and nothing is left half changed.

use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::system::{self, Checkpoint};
use super::{Outcome, Request, file_name, last};
use crate::program::ending::Ending;
use crate::program::guard::{Clock, Guard};
use crate::program::ticker::Ticker;
use crate::program::{begin, flushed, status_line};
use crate::raise::{Cause, Fault, Raise, Result};
use crate::stack;

/// The time between two checks that `rksc` is still there.
const HEARTBEAT: Duration = Duration::from_millis(250);

/// The `main` of the worker. Its arguments are the number of its socket and the folder of the entries.
pub fn serve() -> ! {
    drop(begin(Clock::On).unwrap_or_else(|ending| ending.exit()));
    match converse() {
        Err(fault) if fault.kind() != io::ErrorKind::BrokenPipe => {
            Ending::new(1, format!("error: the session cannot go on: {fault}\n")).exit()
        }
        _ => Ending::default().exit(),
    }
}

fn converse() -> io::Result<()> {
    let mut arguments = std::env::args_os().skip(1);
    let socket = arguments.next().and_then(|number| number.to_str()?.parse().ok());
    let (socket, folder) =
        socket.zip(arguments.next().map(PathBuf::from)).ok_or(io::ErrorKind::InvalidInput)?;
    let socket = system::inherited_socket(socket);
    crate::library::system::hide_arguments();
    crate::search::expect_sums();
    for line in BufReader::new(&socket).lines() {
        let request = Request::parse(&line?).ok_or(io::ErrorKind::InvalidData)?;
        let outcome = match Checkpoint::take() {
            Ok(Some(checkpoint)) => {
                let outcome = guarded(request, &folder, &socket)?;
                checkpoint.dismiss();
                outcome
            }
            Ok(None) => Outcome::Undone,
            Err(fault) => {
                Ending::new(1, format!("error: cannot copy the session to run the entry: {fault}\n")).tell();
                Outcome::Undone
            }
        };
        (&socket).write_all(outcome.line().as_bytes())?;
    }
    Ok(())
}

/// Carries out a request within the limits. No thread outlasts it.
fn guarded(request: Request, folder: &Path, socket: &UnixStream) -> io::Result<Outcome> {
    let mut socket = socket.try_clone()?;
    let beat = move || {
        if socket.write_all(b"\n").is_err() {
            signal_hook::low_level::exit(1);
        }
    };
    let threads = (Guard::start(Clock::On)?, Ticker::start(HEARTBEAT, Box::new(beat))?);
    let (outcome, ending) = stack::on_large_stack(|| match flushed(perform(request, folder)) {
        Ok(()) => (Outcome::Done, Ending::default()),
        Err(raise) => {
            let outcome = if let &Cause::Exit(status) = raise.cause() {
                Outcome::Exit(status)
            } else {
                Outcome::Failed
            };
            (outcome, Ending::of(&raise))
        }
    });
    drop(threads);
    stack::release();
    ending.with_stats().tell();
    // The prompt would overwrite a line that the entry has left unfinished.
    status_line::hide().finish();
    Ok(outcome)
}

fn perform(request: Request, folder: &Path) -> Result<()> {
    match request {
        Request::Run(number) => system::load(&folder.join(file_name(number))).map_err(|fault| {
            Raise::message(Fault::Filesystem, format_args!("cannot load the entry: {fault}"))
        })?(),
        Request::More(count) => last::more(count),
        Request::Why(count) => last::why(count),
    }
}
