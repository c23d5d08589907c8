//! Hashes that agree with [`Value::same`].
//!
//! A pair or object that holds nothing changeable has the same hash in either sense, and remembers
//! it, so hashing a list that grew by one pair costs one step. No hash of such data depends on an
//! address: what is known by identity alone gets a serial number when it is first hashed.
//!
//! The hash of a pair is odd just if the pair starts a proper list. So one place remembers both facts.

use std::cell::Cell;
use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::FxBuildHasher;

use super::watch::note_read;
use super::{Sense, Table, Value, View};
use crate::library::bytes::Bytes;

/// Pairs nested no deeper than this are hashed without a work list.
const RECURSION: u32 = 24;
/// Changeable containers nested deeper than this add nothing to a hash, so a cycle ends.
const CHANGEABLE_DEPTH: u32 = 3;
/// What a pair remembers in place of its hash, if it is only known to start a proper list.
pub(super) const UNHASHED_LIST: u32 = 1;
const PAIR: u32 = 1;
const VECTOR: u32 = 2;
const BOX: u32 = 3;
const TABLE: u32 = 4;
const RANKING: u32 = 5;

thread_local! {
    static SERIAL: Cell<u64> = const { Cell::new(0) };
}

/// Folds `word` into `hash`. The result is at least 2.
#[inline(always)]
pub fn mix(hash: u32, word: u64) -> u32 {
    let product =
        u128::from(word ^ u64::from(hash).rotate_left(32) ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    let folded = product as u64 ^ (product >> 64) as u64;
    (((folded >> 32) ^ folded) as u32).max(2)
}

impl Value {
    /// A hash on which values that are the same in this sense agree.
    #[inline]
    pub fn hash_in(&self, sense: Sense) -> u32 {
        known(self).unwrap_or_else(|| unknown(self, sense))
    }
}

impl Value {
    /// Whether it holds nothing that can change, so that its hash lasts.
    pub(crate) fn is_lasting(&self) -> bool {
        self.hash_in(Sense::Equal);
        known(self).is_some()
    }
}

impl Hash for Value {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u32(self.hash_in(Sense::Equal));
    }
}

/// The hash that a pair or object has remembered.
#[inline(always)]
pub(super) fn remembered(value: &Value) -> Option<u32> {
    Some(value.hash_cache()?.get()).filter(|&hash| hash > UNHASHED_LIST)
}

#[inline(always)]
fn known(value: &Value) -> Option<u32> {
    match value.hash_cache() {
        Some(_) => remembered(value),
        None if value.as_small().is_none() && value.as_float().is_some_and(f64::is_nan) => Some(1),
        None => Some(mix(0, value.bits() as u64)),
    }
}

fn unknown(value: &Value, sense: Sense) -> u32 {
    of_pairs(value, RECURSION).unwrap_or_else(|| of_any(value, sense))
}

/// Ends the hash of a pair.
#[inline(always)]
fn with_tail(hash: u32, tail: &Value, tail_hash: u32) -> u32 {
    let is_list = if tail.is_pair() { tail_hash & 1 } else { tail.is_null().into() };
    mix(hash, tail_hash.into()) & !1 | is_list
}

/// The usual case: a few new pairs on top of data whose hash is known.
fn of_pairs(value: &Value, depth: u32) -> Option<u32> {
    let pair = value.as_pair()?;
    let half = |half| known(half).or_else(|| of_pairs(half, depth.checked_sub(1)?));
    let hash = with_tail(mix(PAIR, half(&pair.car)?.into()), &pair.cdr, half(&pair.cdr)?);
    value.hash_cache()?.set(hash);
    Some(hash)
}

/// A value whose parts are being hashed.
struct Visit {
    value: Value,
    hash: u32,
    /// Whether the hash so far holds for ever, in either sense.
    lasting: bool,
    /// The parts still to come.
    parts: std::ops::Range<usize>,
    /// For a table, the values that have to be visited, each with the code of its key.
    entries: Vec<(u32, Value)>,
    /// The sense in which the parts are hashed.
    sense: Sense,
    /// How many changeable containers enclose the parts.
    changeable: u32,
}

fn of_any(value: &Value, sense: Sense) -> u32 {
    let mut above = Vec::new();
    let mut visit = Visit::start(value.clone(), sense, 0);
    loop {
        if let Some(index) = visit.parts.next() {
            let part = visit.part(index);
            if let Some(hash) = known(&part) {
                visit.absorb(hash);
            } else {
                let inner = Visit::start(part, visit.sense, visit.changeable);
                above.push(std::mem::replace(&mut visit, inner));
            }
            continue;
        }
        // A procedure or a ranking hashes what can change by identity, which lasts.
        let lasting = visit.lasting || visit.value.as_procedure().is_some() || visit.value.is_ranking();
        if lasting && let Some(cache) = visit.value.hash_cache() {
            cache.set(visit.hash);
        }
        let Some(mut outer) = above.pop() else { return visit.hash };
        outer.absorb(visit.hash);
        outer.lasting &= lasting;
        visit = outer;
    }
}

impl Visit {
    fn start(value: Value, mut sense: Sense, mut changeable: u32) -> Self {
        let view = value.view();
        let can_change = value.can_change();
        if can_change && sense != Sense::State {
            note_read(&value);
        }
        changeable += u32::from(can_change);
        let too_deep = can_change && changeable > CHANGEABLE_DEPTH;
        let mut entries = Vec::new();
        let (hash, parts) = match view {
            _ if can_change && sense == Sense::State => (mix(0, value.bits() as u64), 0),
            View::Vector(_) | View::Box(_) | View::Table(_) if too_deep => (BOX, 0),
            View::Pair(_) => (PAIR, 2),
            View::Table(table) => (of_entries(table, &mut entries), entries.len()),
            View::Vector(vector) => (VECTOR, vector.slots.len()),
            View::Box(_) => (BOX, 1),
            View::Struct(instance) if instance.head.transparent => {
                (of_rust(&instance.head.name), instance.fields.len())
            }
            View::Procedure(procedure) => {
                sense = Sense::State;
                (of_rust(procedure.head.name), procedure.fields.len())
            }
            View::Internal if value.recurring_code().is_some() => {
                sense = Sense::State;
                (RANKING, value.recurring_code().map_or(0, |code| code.fields().len()))
            }
            View::Float(x) => (of_rust(x.to_bits()), 0),
            View::Big(n) => (of_rust(n), 0),
            View::Ratio(q) => (of_rust((q.numer(), q.denom())), 0),
            View::Str(string) => (of_rust(&*string.chars()), 0),
            View::Symbol(symbol) => (of_rust(&symbol.0), 0),
            View::Keyword(keyword) => (of_rust(&keyword.0), 0),
            View::Opaque(opaque) => match (value.as_opaque::<Bytes>(), opaque.content()) {
                (Some(bytes), _) => (of_rust(&*bytes.get()), 0),
                (_, Some(content)) => (mix(0, content.hash_in(Sense::State).into()), 0),
                _ => (next_serial(), 0),
            },
            _ => (next_serial(), 0),
        };
        Self { value, hash, lasting: !can_change, parts: 0..parts, entries, sense, changeable }
    }

    /// Takes in the hash of the latest part.
    fn absorb(&mut self, part: u32) {
        self.hash = match (self.entries.get(self.parts.start - 1), self.value.as_pair()) {
            (Some(&(code, _)), _) => with_entry(self.hash, code, part),
            (_, Some(pair)) if self.parts.is_empty() => with_tail(self.hash, &pair.cdr, part),
            _ => mix(self.hash, part.into()),
        };
    }

    fn part(&self, index: usize) -> Value {
        match self.value.view() {
            View::Table(_) => self.entries[index].1.clone(),
            View::Pair(pair) => [&pair.car, &pair.cdr][index].clone(),
            View::Vector(vector) => vector.slots[index].get(),
            View::Box(boxed) => boxed.slot.get(),
            View::Struct(instance) => instance.fields[index].clone(),
            View::Procedure(procedure) => procedure.fields[index].clone(),
            _ => self.value.recurring_code().expect("only containers have parts").fields()[index].clone(),
        }
    }
}

/// Hashes the entries whose values have a known hash, and leaves the rest in `unknown`.
fn of_entries(table: &Table, unknown: &mut Vec<(u32, Value)>) -> u32 {
    let mut hash = mix(TABLE, table.len() as u64) | 1;
    table.each(&mut |entry| match known(&entry.value) {
        Some(value) => hash = with_entry(hash, entry.code, value),
        None => unknown.push((entry.code, entry.value.clone())),
    });
    hash
}

/// Adds one entry to the hash of a table. The order does not matter, and the sum stays odd, so it
/// is never zero.
fn with_entry(hash: u32, code: u32, value: u32) -> u32 {
    hash.wrapping_add(mix(code, value.into()) << 1)
}

fn next_serial() -> u32 {
    mix(0, SERIAL.replace(SERIAL.get() + 1))
}

fn of_rust(data: impl Hash) -> u32 {
    mix(0, FxBuildHasher.hash_one(data))
}
