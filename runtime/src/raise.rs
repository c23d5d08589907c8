//! What unwinds a running program: errors, raised values, escapes and exits.

use std::fmt::Display;

use crate::value::{Value, View};

/// What to do about a ranking that stands where a plain value is needed.
pub(crate) const RANKING_HINT: &str =
    "get at its values with `($ f ranking)`, or bind it with `rlet*` in place of `let`";

/// The result of running Scheme code.
pub type Result<T = Value> = std::result::Result<T, Raise>;

/// Something on its way out of Scheme code.
#[derive(Clone)]
pub struct Raise(Box<Flight>);

#[derive(Clone)]
struct Flight {
    cause: Cause,
    place: Option<Place>,
    hint: Option<String>,
    /// Whether the message still has to be prefixed with the name of a primitive.
    nameless: bool,
}

/// Why the code is unwinding.
#[derive(Clone)]
pub enum Cause {
    /// An error from the runtime. It becomes an `exn` struct only if a handler looks at it.
    Fault(Fault, String),
    /// The operand of `raise`.
    Raised(Value),
    /// A jump to an escaping continuation.
    Escape {
        /// The continuation.
        target: Value,
        /// What it is to return.
        result: Value,
    },
    /// A call of `exit`, with the status.
    Exit(u8),
}

/// Which `exn:fail` struct an error is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// `exn:fail`.
    Fail,
    /// `exn:fail:contract`.
    Contract,
    /// `exn:fail:contract:arity`.
    Arity,
    /// `exn:fail:contract:divide-by-zero`.
    DivideByZero,
    /// `exn:fail:contract:variable`.
    Variable,
    /// `exn:fail:contract:continuation`.
    Continuation,
    /// `exn:fail:filesystem`.
    Filesystem,
    /// `exn:fail:read`.
    Read,
    /// `exn:fail:user`.
    User,
    /// `exn:fail:out-of-memory`.
    OutOfMemory,
    /// `exn:misc:match`.
    Match,
}

/// A source file, kept in the compiled program so that errors can quote it.
#[derive(Debug)]
pub struct Source {
    /// The path, as the user gave it.
    pub path: &'static str,
    /// The whole text.
    pub text: &'static str,
}

/// A place in a source file. Lines and columns count from 1, columns in characters.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// The file.
    pub source: &'static Source,
    /// The line.
    pub line: u32,
    /// The column.
    pub column: u32,
}

impl Display for Place {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}:{}:{}", self.source.path, self.line, self.column)
    }
}

impl Raise {
    /// Starts to unwind.
    #[cold]
    pub fn new(cause: Cause) -> Self {
        Self(Box::new(Flight { cause, place: None, hint: None, nameless: false }))
    }

    /// An error with this whole message.
    #[cold]
    pub fn message(fault: Fault, message: impl Display) -> Self {
        Self::new(Cause::Fault(fault, message.to_string()))
    }

    /// An error whose message will start with the name of the primitive that it leaves.
    #[cold]
    pub fn fault(fault: Fault, message: impl Display) -> Self {
        let mut raise = Self::message(fault, message);
        raise.0.nameless = true;
        raise
    }

    /// An argument is not what a primitive needs. `expected` is a predicate, such as `pair?`.
    #[cold]
    pub fn contract(expected: &str, given: &Value) -> Self {
        if given.is_ranking() {
            let problem = format!("a ranking is used as a plain value\n  expected: {expected}");
            return Self::fault(Fault::Contract, problem).with_hint(RANKING_HINT);
        }
        if let View::Values(results) = given.view() {
            return Self::result_count(1, results.fields.len());
        }
        Self::fault(
            Fault::Contract,
            format_args!("contract violation\n  expected: {expected}\n  given: {}", given.brief()),
        )
    }

    /// An expression returned the wrong number of values.
    #[cold]
    pub fn result_count(expected: usize, received: usize) -> Self {
        let problem = "result arity mismatch;\n expected number of values not received";
        Self::message(Fault::Arity, format_args!("{problem}\n  expected: {expected}\n  received: {received}"))
    }

    /// Adds advice, which is shown under the message but is no part of `exn-message`.
    #[must_use]
    pub fn with_hint(mut self, hint: impl Display) -> Self {
        self.0.hint = Some(hint.to_string());
        self
    }

    /// Names the primitive that failed, unless one has been named.
    #[cold]
    #[must_use]
    pub fn within(mut self, primitive: &str) -> Self {
        if std::mem::take(&mut self.0.nameless)
            && let Cause::Fault(_, message) = &mut self.0.cause
        {
            *message = format!("{}: {message}", primitive.trim_start_matches("#%"));
        }
        self
    }

    /// Gives the place in the user's code, unless a nearer one has been given.
    #[cold]
    #[must_use]
    pub fn at(mut self, source: &'static Source, line: u32, column: u32) -> Self {
        self.0.place.get_or_insert(Place { source, line, column });
        self
    }

    /// Why the code is unwinding.
    pub fn cause(&self) -> &Cause {
        &self.0.cause
    }

    /// The nearest place in the user's code.
    pub fn place(&self) -> Option<Place> {
        self.0.place
    }

    /// Advice on what to do.
    pub fn hint(&self) -> Option<&str> {
        self.0.hint.as_deref()
    }
}
