//! Walking along a sequence whose kind is only known at run time.
//!
//! A loop carries two values: what is left of the sequence, and an index that counts its rounds. A
//! list or a stream gets shorter, while a count, a vector or a string stays and is read at the index.
//! So nothing is changed or allocated, and the start of a stream is not kept.

use std::fmt;

use super::bytes::Bytes;
use super::streams;
use crate::primitive::primitives;
use crate::procedure;
use crate::raise::{Fault, Raise, Result};
use crate::value::{Opaque, Table, Value, View};

/// A thunk that returns a new stream for each iteration.
struct Restartable(Value);

impl Opaque for Restartable {
    fn describe(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("#<sequence>")
    }
}

/// The length of a sequence that is read by index.
fn indexed_length(sequence: &Value) -> Option<usize> {
    match sequence.view() {
        View::Small(count) => count.try_into().ok(),
        View::Vector(vector) => Some(vector.slots.len()),
        View::Str(string) => Some(string.chars().len()),
        _ => sequence.as_opaque::<Bytes>().map(|bytes| bytes.get().len()),
    }
}

fn start(sequence: &Value) -> Result {
    if indexed_length(sequence).is_some() || streams::is_lazy(sequence) {
        return Ok(sequence.clone());
    }
    match (sequence.get::<Table>(), sequence.as_opaque()) {
        (Some(set), _) if set.is_set => Ok(Value::list(set.keys())),
        (Some(table), _) => Ok(Value::list(table.entries().into_iter().map(|(k, v)| Value::values([k, v])))),
        (_, Some(Restartable(thunk))) => procedure::call(thunk, &[]),
        _ => Err(Raise::contract("sequence?", sequence).within("for")),
    }
}

fn has_more(rest: &Value, index: usize) -> Result<bool> {
    indexed_length(rest).map_or_else(|| Ok(!streams::is_empty(rest)?), |length| Ok(index < length))
}

fn element(rest: &Value, index: usize) -> Result {
    let found = match rest.view() {
        View::Vector(vector) => vector.slots.get(index).map(|slot| slot.get()),
        View::Str(string) => string.chars().get(index).copied().map(Value::char),
        _ => {
            rest.as_opaque::<Bytes>().and_then(|bytes| Some(Value::small((*bytes.get().get(index)?).into())))
        }
    };
    found.map_or_else(|| streams::first(rest), Ok)
}

fn advance(rest: &Value) -> Result {
    match rest.view() {
        View::Pair(pair) => Err(not_a_list(&pair.cdr)),
        View::Opaque(_) if streams::is_lazy(rest) => streams::rest(rest),
        _ => Ok(rest.clone()),
    }
}

#[cold]
fn not_a_list(end: &Value) -> Raise {
    Raise::message(
        Fault::Contract,
        format_args!("in-list: contract violation\n  expected: list?\n  given: {}", end.brief()),
    )
}

#[inline]
fn starts_list(value: &Value) -> bool {
    value.is_pair() || value.is_null()
}

primitives!(
    /// What a loop over `sequence` starts with.
    #[scheme("#%sequence-start", Pure)]
    fn sequence_start(sequence: &Value) -> Result {
        if starts_list(sequence) { Ok(sequence.clone()) } else { start(sequence) }
    }

    /// Whether there is an element for this round.
    #[scheme("#%sequence-more?", Pure)]
    #[inline]
    fn sequence_has_more(rest: &Value, index: usize) -> Result<bool> {
        match rest.as_small() {
            Some(count) => Ok((index as i64) < count),
            None if starts_list(rest) => Ok(rest.is_pair()),
            None => has_more(rest, index),
        }
    }

    /// The element for this round.
    #[scheme("#%sequence-element", Pure)]
    #[inline]
    fn sequence_element(rest: &Value, index: usize) -> Result {
        match rest.as_pair() {
            Some(pair) => Ok(pair.car.clone()),
            None if rest.as_small().is_some() => Ok(Value::small(index as i64)),
            None => element(rest, index),
        }
    }

    /// What is left for the next round.
    #[scheme("#%sequence-rest", Pure)]
    #[inline]
    fn sequence_rest(rest: &Value) -> Result {
        match rest.as_pair() {
            Some(pair) if starts_list(&pair.cdr) => Ok(pair.cdr.clone()),
            None if rest.as_small().is_some() => Ok(rest.clone()),
            _ => advance(rest),
        }
    }

    /// `#f` for the empty list, at which `in-list` has to end.
    #[scheme("#%end-of-list", Pure)]
    fn end_of_list(end: &Value) -> Result<bool> {
        if end.is_null() { Ok(false) } else { Err(not_a_list(end)) }
    }

    /// The sequence that starts each iteration by calling the thunk for a stream.
    #[scheme("#%sequence", Pure)]
    fn sequence(thunk: &Value) -> Value {
        Value::opaque(Restartable(thunk.clone()))
    }

    /// Whether `for` can iterate over `value`: a count, a list, a vector, a string, a byte string, a
    /// hash table, a set, a stream, or what an `in-` procedure returns.
    #[scheme("sequence?", Pure)]
    fn is_sequence(value: &Value) -> bool {
        indexed_length(value).is_some()
            || streams::is_lazy(value)
            || value.as_list().is_some()
            || value.get::<Table>().is_some()
            || value.as_opaque::<Restartable>().is_some()
    }
);
