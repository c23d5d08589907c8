//! A compiled program as a whole: its constants and globals, and its `main`.

use std::cell::{Cell, RefCell};
use std::fmt::Write as _;
use std::io::Write as _;
use std::mem::ManuallyDrop;

use crate::library::{control, ports};
use crate::procedure::Code;
use crate::raise::{Cause, Place, Raise, Result};
use crate::search::stats;
use crate::stack::on_large_stack;
use crate::value::{Slot, Store, Value, declare_changes};

thread_local! {
    /// Whether the process is about to end, so that freeing the globals would be a waste of time.
    static EXITING: Cell<bool> = const { Cell::new(false) };
}

/// One thread's copy of a program's constants, procedures and global variables, in that order.
pub struct Slots<const N: usize> {
    slots: ManuallyDrop<[Slot; N]>,
    /// How the top level ended, once it has begun.
    outcome: RefCell<Option<Result<()>>>,
}

impl<const N: usize> Slots<N> {
    /// Slots in which nothing is defined yet.
    pub const fn new() -> Self {
        Self {
            slots: ManuallyDrop::new([const { Slot::new(Value::UNDEFINED) }; N]),
            outcome: RefCell::new(None),
        }
    }

    /// What a slot holds.
    #[inline]
    pub fn get(&self, index: usize) -> Value {
        self.slots[index].get()
    }

    /// Replaces what a slot holds.
    #[inline]
    pub fn set(&self, index: usize, value: Value) -> Value {
        self.slots[index].set(value);
        Value::VOID
    }

    /// Loads the constants and runs the top level, the first time only.
    pub fn start(
        &self,
        changes: &[Store],
        constants: &str,
        procedures: &[&'static Code],
        top_level: &[fn() -> Result],
    ) -> Result<()> {
        if let Some(outcome) = &*self.outcome.borrow() {
            return outcome.clone();
        }
        self.outcome.replace(Some(Ok(())));
        declare_changes(changes);
        let outcome = load(&*self.slots, constants, procedures, top_level);
        self.outcome.replace(Some(outcome.clone()));
        outcome
    }
}

fn load(
    slots: &[Slot],
    constants: &str,
    procedures: &[&'static Code],
    top_level: &[fn() -> Result],
) -> Result<()> {
    let constants = crate::read::datum(constants)?;
    let procedures = procedures.iter().map(|code| Value::procedure(code, []));
    slots
        .iter()
        .zip(constants.elements().cloned().chain(procedures))
        .for_each(|(slot, value)| slot.set(value));
    top_level.iter().try_for_each(|part| part().map(drop))
}

impl<const N: usize> Default for Slots<N> {
    fn default() -> Self {
        Self::new()
    }
}

impl<const N: usize> Drop for Slots<N> {
    fn drop(&mut self) {
        if !EXITING.get() {
            self.slots.iter().for_each(|slot| slot.set(Value::UNDEFINED));
        }
    }
}

/// Runs a program, reports an error that it does not handle, and ends the process.
pub fn main(start: fn() -> Result<()>) -> ! {
    if std::env::var_os("RKSC_STATS").is_some() {
        stats::start();
    }
    let (status, mut message) = on_large_stack(|| {
        let outcome = start();
        let flushed = ports::flush_all();
        outcome.and(flushed).map_or_else(|raise| ending(&raise), |()| (0, String::new()))
    });
    if stats::are_wanted() {
        message += &stats::report();
    }
    // There is nowhere left to report a failure to.
    let _ = std::io::stderr().write_all(message.as_bytes());
    EXITING.set(true);
    std::process::exit(status.into())
}

/// The exit status, and what to say.
fn ending(raise: &Raise) -> (u8, String) {
    match raise.cause() {
        &Cause::Exit(status) => (status, String::new()),
        _ => (1, format!("error: {}\n", report(raise))),
    }
}

/// The message of an error, then its place with the source line, then its hint.
pub(crate) fn report(raise: &Raise) -> String {
    let mut report = match raise.cause() {
        Cause::Fault(_, message) => message.clone(),
        Cause::Raised(value) => control::message_of(value),
        Cause::Escape { .. } => "an escape left the code that it could return to".to_owned(),
        Cause::Exit(status) => format!("the program called `exit` with status {status}"),
    };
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
