//! The one error that a host sees. It holds text, never a value, so it can cross threads.

use std::fmt::{self, Display};

use serde::de::{self, Expected, Unexpected};

use super::inquiry::{note_refusal, note_unknown};
use crate::program;
use crate::raise::{Cause, Fault, Raise};
use crate::value::{Opaque, Value};

/// Why a model gave no answer.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    /// For a mismatch, the indices that lead to it, such as `[2]['name]`.
    path: String,
    location: Option<Location>,
}

/// What sort of [`Error`] it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The model, or a closure that it called, raised an error or tried to exit.
    Model,
    /// A value does not fit the type on the other side.
    Mismatch,
    /// The search took all the steps of its [`Budget`](super::Budget).
    OutOfSteps,
    /// The search took all the time of its budget.
    OutOfTime,
    /// The flag of its budget was set.
    Cancelled,
}

/// A place in a model's source. For `ranked!`, that is the Rust file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    /// The path, as the compiler was given it.
    pub file: &'static str,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
}

impl Error {
    /// An error of your own, for a closure to return to the model.
    pub fn new(message: impl Display) -> Self {
        Self::of_kind(ErrorKind::Model, message)
    }

    /// What sort of error it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Where in the model it happened, if that is known.
    pub fn location(&self) -> Option<Location> {
        self.0.location
    }

    pub(super) fn of_kind(kind: ErrorKind, message: impl Display) -> Self {
        Self(Box::new(Details { kind, message: message.to_string(), path: String::new(), location: None }))
    }

    pub(super) fn mismatch(message: impl Display) -> Self {
        Self::of_kind(ErrorKind::Mismatch, message)
    }

    /// The same mismatch, seen from the value that holds its own at `index`.
    pub(super) fn inside(mut self, index: impl Display) -> Self {
        const LONGEST: usize = 200;
        if self.0.path.len() < LONGEST {
            self.0.path.insert_str(0, &format!("[{index}]"));
        } else if !self.0.path.starts_with('…') {
            self.0.path.insert(0, '…');
        }
        self
    }
}

impl Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.0.path.is_empty() {
            write!(out, "at value{}: ", self.0.path)?;
        }
        out.write_str(&self.0.message)
    }
}

/// Readable, since this is what `unwrap` and `main` print.
impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {}

impl serde::ser::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Self::mismatch(message)
    }
}

/// The messages are those of serde's own error.
impl de::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Self::mismatch(message)
    }

    fn invalid_type(given: Unexpected, expected: &dyn Expected) -> Self {
        note_refusal(given);
        Self::mismatch(de::value::Error::invalid_type(given, expected))
    }

    fn invalid_value(given: Unexpected, expected: &dyn Expected) -> Self {
        note_refusal(given);
        Self::mismatch(de::value::Error::invalid_value(given, expected))
    }

    fn unknown_variant(name: &str, known: &'static [&'static str]) -> Self {
        note_unknown(name, known);
        Self::mismatch(de::value::Error::unknown_variant(name, known))
    }

    fn unknown_field(name: &str, known: &'static [&'static str]) -> Self {
        note_unknown(name, known);
        Self::mismatch(de::value::Error::unknown_field(name, known))
    }
}

/// A spent budget passes through Scheme as an escape to this, which no handler can catch.
struct Spent(Error);

impl Opaque for Spent {
    fn describe(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("#<budget>")
    }
}

impl Error {
    /// The error as Scheme code sees it.
    pub(super) fn into_raise(self) -> Raise {
        match self.kind() {
            ErrorKind::Model => Raise::message(Fault::Fail, self),
            ErrorKind::Mismatch => {
                Raise::message(Fault::Contract, format_args!("passing a value to Rust: {self}"))
            }
            ErrorKind::OutOfSteps | ErrorKind::OutOfTime | ErrorKind::Cancelled => {
                Raise::new(Cause::Escape { target: Value::opaque(Spent(self)), result: Value::VOID })
            }
        }
    }
}

impl From<Raise> for Error {
    fn from(raise: Raise) -> Self {
        if let Cause::Escape { target, .. } = raise.cause()
            && let Some(Spent(error)) = target.as_opaque()
        {
            return error.clone();
        }
        let mut error = Self::new(program::report(&raise));
        error.0.location =
            raise.place().map(|at| Location { file: at.source.path, line: at.line, column: at.column });
        error
    }
}
