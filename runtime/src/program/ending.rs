//! How a program ends: its exit status, and its last words.

use std::fmt::Write as _;
use std::io::Write as _;

use super::status_line;
use crate::explain::tables::finish_report;
use crate::library::control;
use crate::raise::{Cause, Fault, Place, Raise};
use crate::search::stats;
use crate::value::View;

/// The status at the time limit, which is what `timeout` gives.
pub(super) const OUT_OF_TIME: u8 = 124;
/// The status at the memory limit.
pub(super) const OUT_OF_MEMORY: u8 = 125;

/// An exit status, and what to say on standard error. The default is success, in silence.
#[derive(Default)]
pub(super) struct Ending {
    status: u8,
    message: String,
    /// The signal that ends the process, for which `status` is what a shell reports.
    signal: Option<i32>,
}

impl Ending {
    pub(super) fn new(status: u8, message: String) -> Self {
        Self { status, message, signal: None }
    }

    /// An ending by `signal` itself. A shell goes on with its loop after any other kind.
    pub(super) fn by_signal(signal: i32, message: String) -> Self {
        Self { status: 128 + signal as u8, message, signal: Some(signal) }
    }

    /// The ending of a program that could not be given a thread to look after it.
    pub(super) fn unguarded(fault: &std::io::Error) -> Self {
        Self::new(1, format!("error: cannot start the thread that keeps the limits: {fault}\n"))
    }

    /// The ending of a program that did not handle `raise`.
    pub(super) fn of(raise: &Raise) -> Self {
        match raise.cause() {
            &Cause::Exit(status) => Self::new(status, String::new()),
            cause if is_for_the_user(cause) => Self::new(1, message_of(cause) + "\n"),
            _ => Self::new(1, format!("error: {}\n", report(raise))),
        }
    }

    /// Adds the counts of this thread's searches, if they were asked for.
    pub(super) fn with_stats(mut self) -> Self {
        if stats::are_wanted() {
            self.message += &(stats::report() + &crate::ground::report());
        }
        self
    }

    /// Ends the process. If two threads do so at once, only the first is heard.
    ///
    /// No destructor runs: one of them would unmap the stack that a search calls this from.
    pub(super) fn exit(mut self) -> ! {
        if let Err(problem) = finish_report() {
            self.status = self.status.max(1);
            let _ = writeln!(self.message, "error: {problem}");
        }
        let _hidden = self.tell();
        self.exit_in_silence()
    }

    /// Ends the process without waiting for anything.
    pub(super) fn exit_in_silence(&self) -> ! {
        // The first process of a container cannot be ended by its own signal.
        if let Some(signal) = self.signal.filter(|_| std::process::id() != 1) {
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
        signal_hook::low_level::exit(self.status.into())
    }

    /// Writes the message, on a line of its own. No status line shows while the result lives.
    pub(super) fn tell(&self) -> impl Sized + use<> {
        let mut line = status_line::hide();
        if !self.message.is_empty() {
            line.begin_afresh();
        }
        // There is nowhere left to report a failure to.
        let _ = std::io::stderr().write_all(self.message.as_bytes());
        line
    }
}

/// Whether this is an `exn:fail:user`, which is about the program's input and not about its source.
fn is_for_the_user(cause: &Cause) -> bool {
    match cause {
        Cause::Fault(fault, _) => *fault == Fault::User,
        Cause::Raised(value) => {
            let View::Struct(instance) = value.view() else { return false };
            std::iter::successors(Some(instance.head), |kind| kind.parent.as_ref())
                .any(|kind| &*kind.name == "exn:fail:user")
        }
        Cause::Escape { .. } | Cause::Exit(_) => false,
    }
}

fn message_of(cause: &Cause) -> String {
    match cause {
        Cause::Fault(_, message) => message.clone(),
        Cause::Raised(value) => control::message_of(value),
        Cause::Escape { .. } => "an escape left the code that it could return to".to_owned(),
        Cause::Exit(status) => format!("the program called `exit` with status {status}"),
    }
}

/// The message of an error, then its place with the source line, then its hint.
pub(crate) fn report(raise: &Raise) -> String {
    let mut report = message_of(raise.cause());
    let margin = " ".repeat(raise.place().map_or(1, |place| place.line.to_string().len()));
    if let Some(place @ Place { source, line, column }) = raise.place() {
        let text = source.text.lines().nth(line as usize - 1).unwrap_or_default();
        let indent: String =
            text.chars().take(column as usize - 1).map(|c| if c == '\t' { c } else { ' ' }).collect();
        let _ = write!(report, "\n{margin}--> {place}\n{margin} |\n{line} | {text}\n{margin} | {indent}^");
    }
    if let Some(hint) = raise.hint() {
        let _ = write!(report, "\n{margin} = hint: {hint}");
    }
    report
}
