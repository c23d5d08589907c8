//! The primitives under streams. A stream is a list, a range, or a promise of either, of a cell, or
//! of a pair of an element and a stream.

use std::cmp::Ordering;
use std::fmt;

use super::lists::building::Steps;
use super::promises::{Kind, State};
use crate::number::{self, Number};
use crate::primitive::primitives;
use crate::raise::{Raise, Result};
use crate::value::{Opaque, Value};

/// What `stream-cons` makes: a promise of an element, and a stream.
pub(crate) struct StreamCell {
    first: Value,
    rest: Value,
}

crate::collector::holds!(StreamCell: first, rest;);

/// Evenly spaced numbers. Its rest is another range, so walking along it keeps nothing.
#[derive(Clone)]
struct Range {
    start: Value,
    end: End,
    step: Value,
}

#[derive(Clone)]
enum End {
    Before(Value),
    At(Value),
    Never,
}

impl Range {
    fn make(start: &Value, end: End, step: Option<&Value>) -> Result {
        let step = step.cloned().unwrap_or(Value::small(1));
        Number::real(start)?;
        Number::real(&step)?;
        if let End::Before(end) | End::At(end) = &end {
            Number::real(end)?;
        }
        Ok(Value::opaque(Self { start: start.clone(), end, step }))
    }

    fn is_empty(&self) -> Result<bool> {
        let (End::Before(end) | End::At(end)) = &self.end else { return Ok(false) };
        let descends = Number::real(&self.step)?.sign() < 0.0;
        Ok(match number::compare(&self.start, end)? {
            Some(Ordering::Equal) => matches!(self.end, End::Before(_)),
            Some(order) => order.is_lt() == descends,
            None => true,
        })
    }
}

impl Opaque for Range {
    fn describe(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("#<stream>")
    }
}

/// Whether `value` is a stream other than a list.
pub(super) fn is_lazy(value: &Value) -> bool {
    Kind::Stream.of(value).is_some() || value.as_opaque::<Range>().is_some()
}

/// The elements of `value`, if it is a finite range of small integers.
pub(super) fn as_steps(value: &Value) -> Option<Steps> {
    let Range { start, end, step } = value.as_opaque()?;
    let (End::Before(bound) | End::At(bound)) = end else { return None };
    Steps::between(start, bound, step, matches!(end, End::At(_)))
}

/// The forced stream, which is a pair, a cell or a range, unless it is empty.
fn front(stream: &Value) -> Result<Option<Value>> {
    let front = Kind::Stream.force(stream)?;
    let empty = match front.as_opaque::<Range>() {
        Some(range) => range.is_empty()?,
        None if front.is_null() => true,
        None if front.is_pair() || front.get::<StreamCell>().is_some() => false,
        None => return Err(Raise::contract("stream?", &front)),
    };
    Ok((!empty).then_some(front))
}

fn nonempty_front(stream: &Value) -> Result {
    front(stream)?.ok_or_else(|| Raise::contract("(and/c stream? (not/c stream-empty?))", stream))
}

/// Whether a stream has no elements.
pub(super) fn is_empty(stream: &Value) -> Result<bool> {
    Ok(front(stream)?.is_none())
}

/// The first element of a stream.
pub(super) fn first(stream: &Value) -> Result {
    let front = nonempty_front(stream)?;
    match (front.get::<StreamCell>(), front.as_opaque::<Range>()) {
        (Some(cell), _) => Kind::Promise.force(&cell.first),
        (_, Some(range)) => Ok(range.start.clone()),
        _ => super::pairs::car(&[&front]),
    }
}

/// A stream without its first element.
pub(super) fn rest(stream: &Value) -> Result {
    let front = nonempty_front(stream)?;
    match (front.get::<StreamCell>(), front.as_opaque::<Range>()) {
        (Some(cell), _) => Ok(cell.rest.clone()),
        (_, Some(range)) => {
            Ok(Value::opaque(Range { start: number::add(&range.start, &range.step)?, ..range.clone() }))
        }
        _ => super::pairs::cdr(&[&front]),
    }
}

primitives!(
    /// A stream of a promised element and another stream.
    #[scheme("#%stream-cons", Pure)]
    fn stream_cons(first: &Value, rest: &Value) -> Value {
        Kind::Stream.make(State::Done(Value::new(StreamCell { first: first.clone(), rest: rest.clone() })))
    }

    /// The stream that the thunk returns.
    #[scheme("#%stream-lazy", Delays)]
    fn stream_lazy(thunk: &Value) -> Value {
        Kind::Stream.make(State::Lazy(thunk.clone()))
    }

    /// A stream of no elements.
    #[scheme("#%empty-stream", Pure)]
    fn empty_stream() -> Value {
        Kind::Stream.make(State::Done(Value::NULL))
    }

    /// Whether `value` is a stream. Lists and ranges are.
    #[scheme("stream?", Pure)]
    fn is_stream(value: &Value) -> bool {
        is_lazy(value) || value.is_list()
    }

    /// Whether a stream has no elements.
    #[scheme("stream-empty?", Forces)]
    fn stream_is_empty(stream: &Value) -> Result<bool> {
        is_empty(stream)
    }

    /// The first element of a stream.
    #[scheme("stream-first", Forces)]
    fn stream_first(stream: &Value) -> Result {
        first(stream)
    }

    /// A stream without its first element.
    #[scheme("stream-rest", Forces)]
    fn stream_rest(stream: &Value) -> Result {
        rest(stream)
    }

    /// The stream of numbers from `start` to just before `end`. Given one number, it counts from 0
    /// to just before that.
    #[scheme("in-range", Pure)]
    fn in_range(start: &Value, end: Option<&Value>, step: Option<&Value>) -> Result {
        match end {
            Some(end) => Range::make(start, End::Before(end.clone()), step),
            None => Range::make(&Value::small(0), End::Before(start.clone()), step),
        }
    }

    /// The stream of numbers from `start` up to and including `end`.
    #[scheme("in-inclusive-range", Pure)]
    fn in_inclusive_range(start: &Value, end: &Value, step: Option<&Value>) -> Result {
        Range::make(start, End::At(end.clone()), step)
    }

    /// The endless stream of integers from `start`, or from 0.
    #[scheme("in-naturals", Pure)]
    fn in_naturals(start: Option<&Value>) -> Result {
        Range::make(start.unwrap_or(&Value::small(0)), End::Never, None)
    }
);
