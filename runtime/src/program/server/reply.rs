//! The line that answers a request.
//!
//! ```text
//! {"id":ID,"answer":ANSWER}
//! {"id":ID,"error":{"kind":KIND,"message":TEXT,"found":ROWS}}
//! ```

use std::fmt::{self, Display};

use crate::library::json;

/// One line. Its parts are JSON already.
pub(super) struct Reply {
    /// What the request gave as its `id`, if it did.
    pub(super) id: Option<String>,
    pub(super) outcome: Result<String, Failure>,
}

/// Why a request got no answer.
pub(super) struct Failure {
    kind: Kind,
    message: String,
    /// The rows that had been found by then, if rows were asked for.
    pub(super) found: Option<String>,
}

/// Whose fault a failure is.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Request,
    Model,
    Steps,
    Time,
    Memory,
    Crash,
}

impl Failure {
    pub(super) fn new(kind: Kind, message: impl Display) -> Self {
        Self { kind, message: message.to_string(), found: None }
    }
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Request => "request",
            Self::Model => "model",
            Self::Steps => "steps",
            Self::Time => "time",
            Self::Memory => "memory",
            Self::Crash => "crash",
        }
    }
}

impl Display for Reply {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("{")?;
        self.id.iter().try_for_each(|id| write!(out, r#""id":{id},"#))?;
        match &self.outcome {
            Ok(answer) => write!(out, r#""answer":{answer}"#)?,
            Err(Failure { kind, message, found }) => {
                write!(out, r#""error":{{"kind":"{}","message":{}"#, kind.name(), json::string(message))?;
                found.iter().try_for_each(|rows| write!(out, r#","found":{rows}"#))?;
                out.write_str("}")?;
            }
        }
        out.write_str("}\n")
    }
}
