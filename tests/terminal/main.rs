//! What `rksc` does on a real terminal: the REPL, the progress line, colour and Ctrl-C.
#![cfg(unix)]

#[path = "../common/mod.rs"]
mod common;
mod repl;
mod run;

use std::process::{Command, Stdio};

use rexpect::process::WaitStatus;
use rexpect::session::{PtySession, spawn_command};

/// Only a hang takes this long, even where the runtime is still to be built.
const PATIENCE_MS: u64 = 600_000;

/// A process on a terminal of its own.
struct Terminal(PtySession);

impl Terminal {
    fn start(mut command: Command) -> Self {
        command.stdin(Stdio::inherit()).env("TERM", "xterm");
        Self(spawn_command(command, Some(PATIENCE_MS)).unwrap())
    }

    fn press(&mut self, keys: &str) {
        self.0.send(keys).unwrap();
        self.0.flush().unwrap();
    }

    /// What is written before `phrase`.
    #[track_caller]
    fn until(&mut self, phrase: &str) -> String {
        self.0.exp_string(phrase).unwrap().replace("\r\n", "\n")
    }

    /// The exit status as a shell reports it, and what is written until then.
    #[track_caller]
    fn end(mut self) -> (i32, String) {
        let rest = self.0.exp_eof().unwrap().replace("\r\n", "\n");
        match self.0.process().wait().unwrap() {
            WaitStatus::Exited(_, status) => (status, rest),
            WaitStatus::Signaled(_, signal, _) => (128 + signal as i32, rest),
            other => panic!("{other:?}: {rest}"),
        }
    }
}

const CTRL_C: &str = "\x03";

/// What stays on the screen of `written`, less its colours.
fn visible(written: &str) -> String {
    let lines = written.split_inclusive('\n').map(|line| line.rsplit("\r\x1b[K").next().unwrap());
    anstream::adapter::strip_str(&lines.collect::<String>()).to_string()
}
