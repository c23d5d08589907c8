//! What the prelude needs to make a [server](crate::server) of a program.

use super::json;
use crate::primitive::primitives;
use crate::program::server::worker::{self, Offer};
use crate::raise::Result;
use crate::value::Value;

primitives!(
    /// Answers `questions` about what is `provided`, until the requests end.
    #[scheme("#%answer-requests", Impure)]
    fn answer_requests(provided: &Value, questions: &Value) -> Result<()> {
        worker::answer_requests(Offer { provided, questions })
    }

    /// Whether a client could not tell the two apart.
    #[scheme("#%same-json?", Pure)]
    fn is_same_json(a: &Value, b: &Value) -> Result<bool> {
        Ok(json::approximate(a)? == json::approximate(b)?)
    }
);
