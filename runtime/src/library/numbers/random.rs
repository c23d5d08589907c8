//! Drawing a random number.

use crate::library::random::{next_below, next_float};
use crate::number;
use crate::primitive::{Argument, primitives};
use crate::raise::{Raise, Result};
use crate::value::Value;

primitives!(
    /// With no argument, a random float between 0 and 1. With one, a random natural number below
    /// it. With two, a random integer from the first up to, but without, the second.
    #[scheme("random", Impure)]
    fn random(first: Option<&Value>, second: Option<&Value>) -> Result {
        let zero = Value::small(0);
        let (low, high) = match (first, second) {
            (Some(low), Some(high)) => (low, high),
            (Some(high), None) => (&zero, high),
            (None, _) => return Ok(next_float().into()),
        };
        number::Integer::expect(low)?;
        let count = number::subtract(high, low)?;
        let drawn = usize::read(&count).and_then(next_below);
        number::add(low, &drawn.ok_or_else(|| Raise::contract("(integer-in 1 4294967087)", &count))?.into())
    }
);
