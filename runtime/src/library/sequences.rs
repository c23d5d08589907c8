//! Walking along a sequence whose kind is only known at run time.
//!
//! A loop carries a *cursor* and a count. A list or a stream is its own cursor and gets shorter, and
//! its count is below zero. Any other cursor stays as it is and is read by index, and its count says
//! how many elements are left. So nothing is changed, and the start of a stream is not kept.

use std::fmt;

use super::bytes::Bytes;
use super::lists::building::Steps;
use super::streams;
use crate::primitive::{Argument, Scalar, arguments, primitives};
use crate::procedure;
use crate::raise::{Raise, Result};
use crate::value::{Listing, Opaque, Str, Table, Value, Vector};

/// A thunk that returns another sequence for each iteration.
struct Restartable(Value);

impl Opaque for Restartable {
    fn describe(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("#<sequence>")
    }

    fn each_held(&self, visit: &mut dyn FnMut(&Value)) {
        visit(&self.0);
    }
}

impl Opaque for Steps {
    fn describe(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("#<sequence>")
    }

    fn content(&self) -> Option<Value> {
        Some(Value::list([self.start.into(), self.step.into(), self.count.into()]))
    }
}

/// The count of a loop.
struct Left(i64);

arguments! {
    Left: "fixnum?" => |value| value.as_small().map(Left);
    &'a Listing: "sequence?" => |value| value.as_opaque();
}

/// A cursor that is read by index.
#[derive(Clone, Copy)]
enum Indexed<'a> {
    Count(usize),
    Vector(&'a Vector),
    Str(&'a Str),
    Steps(&'a Steps),
    Listing(&'a Listing),
    Bytes(&'a Bytes),
}

impl<'a> Indexed<'a> {
    #[inline(always)]
    fn of(cursor: &'a Value) -> Option<Self> {
        let count = cursor.as_small().and_then(|count| count.try_into().ok()).map(Self::Count);
        count
            .or_else(|| cursor.get().map(Self::Vector))
            .or_else(|| cursor.get().map(Self::Str))
            .or_else(|| cursor.as_opaque().map(Self::Steps))
            .or_else(|| cursor.as_opaque().map(Self::Listing))
            .or_else(|| cursor.as_opaque().map(Self::Bytes))
    }

    #[inline(always)]
    fn len(self) -> usize {
        match self {
            Self::Count(count) => count,
            Self::Vector(vector) => vector.slots.len(),
            Self::Str(string) => string.chars().len(),
            Self::Steps(steps) => steps.count,
            Self::Listing(listing) => listing.len(),
            Self::Bytes(bytes) => bytes.get().len(),
        }
    }

    #[inline(always)]
    fn at(self, index: usize) -> Value {
        match self {
            Self::Count(_) => index.into(),
            Self::Vector(vector) => vector.slots[index].get(),
            Self::Str(string) => string.chars()[index].into(),
            Self::Steps(steps) => steps.at(index),
            Self::Listing(set) if set.table.is_set => set.key(index),
            Self::Listing(table) => Value::values([table.key(index), table.value(index)]),
            Self::Bytes(bytes) => Value::small(bytes.get()[index].into()),
        }
    }
}

fn is_cursor(sequence: &Value) -> bool {
    Indexed::of(sequence).is_some() || streams::is_lazy(sequence) && streams::as_steps(sequence).is_none()
}

/// `sequence` if it is a cursor, and otherwise what to iterate over in its place.
fn stand_in(sequence: &Value) -> Result {
    if is_cursor(sequence) {
        Ok(sequence.clone())
    } else if let Some(steps) = streams::as_steps(sequence) {
        Ok(Value::opaque(steps))
    } else if let Some(table) = sequence.as_gc::<Table>() {
        Ok(Value::opaque(Listing::of(table)))
    } else if let Some(Restartable(thunk)) = sequence.as_opaque() {
        procedure::call(thunk, &[])
    } else {
        Err(Raise::contract("sequence?", sequence).within("for"))
    }
}

fn count_of(cursor: &Value) -> i64 {
    Indexed::of(cursor).map_or(-1, |indexed| indexed.len() as i64)
}

fn element(cursor: &Value, left: i64) -> Result {
    match usize::try_from(left).ok().and_then(|left| Some((Indexed::of(cursor)?, left))) {
        Some((indexed, left)) => Ok(indexed.at(indexed.len() - left)),
        None => streams::first(cursor),
    }
}

fn left_in(listing: &Listing, left: i64) -> i64 {
    (listing.len() - listing.next(listing.len() - left as usize)) as i64
}

fn advance(cursor: &Value) -> Result {
    cursor.as_pair().map_or_else(|| streams::rest(cursor), |pair| Err(not_a_list(&pair.cdr)))
}

#[cold]
fn not_a_list(end: &Value) -> Raise {
    Raise::contract("list?", end).within("in-list")
}

#[inline]
fn starts_list(value: &Value) -> bool {
    value.is_pair() || value.is_null()
}

primitives!(
    /// `sequence` if it is a cursor, and otherwise a sequence of the same elements that is nearer to one.
    #[scheme("#%sequence-start", Forces, Spine)]
    #[inline]
    fn sequence_start(sequence: &Value) -> Result {
        if starts_list(sequence) { Ok(sequence.clone()) } else { stand_in(sequence) }
    }

    /// Whether a loop can walk along `sequence` as it is.
    #[scheme("#%cursor?", Pure, Spine)]
    #[inline]
    fn is_ready(sequence: &Value) -> bool {
        starts_list(sequence) || is_cursor(sequence)
    }

    /// The count that a loop starts with.
    #[scheme("#%sequence-count", Pure, Top)]
    #[inline]
    fn sequence_count(cursor: &Value) -> Value {
        Value::small(if starts_list(cursor) { -1 } else { count_of(cursor) })
    }

    /// Whether there is an element for this round.
    #[scheme("#%sequence-more?", Forces, Top)]
    #[inline]
    fn sequence_has_more(cursor: &Value, left: Left) -> Result<bool> {
        Ok(left.0 > 0 || cursor.is_pair() || left.0 < 0 && !cursor.is_null() && !streams::is_empty(cursor)?)
    }

    /// The element for this round.
    #[scheme("#%sequence-element", Forces, Top)]
    #[inline]
    fn sequence_element(cursor: &Value, left: Left) -> Result {
        match (cursor.as_pair(), cursor.as_small()) {
            (Some(pair), _) => Ok(pair.car.clone()),
            (_, Some(count)) => Ok(Value::small(count - left.0)),
            _ => element(cursor, left.0),
        }
    }

    /// The cursor for the next round.
    #[scheme("#%sequence-rest", Forces, Top)]
    #[inline]
    fn sequence_rest(cursor: &Value, left: Left) -> Result {
        match cursor.as_pair() {
            Some(pair) if starts_list(&pair.cdr) => Ok(pair.cdr.clone()),
            _ if left.0 > 0 => Ok(cursor.clone()),
            _ => advance(cursor),
        }
    }

    /// The count for the next round.
    #[scheme("#%sequence-left", Pure, Top)]
    #[inline]
    fn sequence_left(cursor: &Value, left: Left) -> Scalar {
        Scalar(Value::small(cursor.as_opaque().map_or(left.0 - 1, |listing| left_in(listing, left.0))))
    }

    /// The cursor of a hash table, for `who`.
    #[scheme("#%listing", Pure, Top)]
    fn listing(who: &Value, table: &Value) -> Result {
        let table = Argument::expect(table).map_err(|raise| raise.within(&who.to_string()))?;
        Ok(Value::opaque(Listing::of(table)))
    }

    /// The key at `index` of what `#%listing` gave.
    #[scheme("#%listed-key", Pure, Top)]
    fn listed_key(listing: &Listing, index: usize) -> Value {
        listing.key(index)
    }

    /// The value at `index` of what `#%listing` gave.
    #[scheme("#%listed-value", Pure, Top)]
    fn listed_value(listing: &Listing, index: usize) -> Value {
        listing.value(index)
    }

    /// The index that follows `index` in what `#%listing` gave.
    #[scheme("#%listed-next", Pure, Top)]
    fn listed_next(listing: &Listing, index: usize) -> usize {
        listing.next(index)
    }

    /// `#f` for the empty list, at which `in-list` has to end.
    #[scheme("#%end-of-list", Pure, Top)]
    #[inline]
    fn end_of_list(end: &Value) -> Result<bool> {
        if end.is_null() { Ok(false) } else { Err(not_a_list(end)) }
    }

    /// The sequence that starts each iteration by calling the thunk for another.
    #[scheme("#%sequence", Delays)]
    fn sequence(thunk: &Value) -> Value {
        Value::opaque(Restartable(thunk.clone()))
    }

    /// Whether `for` can iterate over `value`: a count, a list, a vector, a string, a byte string, a
    /// hash table, a set, a stream, or what an `in-` procedure returns.
    #[scheme("sequence?", Pure)]
    fn is_sequence(value: &Value) -> bool {
        Indexed::of(value).is_some()
            || streams::is_lazy(value)
            || value.is_list()
            || value.get::<Table>().is_some()
            || value.as_opaque::<Restartable>().is_some()
    }
);
