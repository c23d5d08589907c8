//! `eq?`, `eqv?` and `equal?`, and the likeness by which the search merges states.

use std::any::Any;

use rustc_hash::FxHashSet;

use super::hash::remembered;
use super::watch::is_recording;
use super::{Equivalence, Store, Str, Table, Value, View};
use crate::library::bytes::Bytes;
use crate::stack::check_stack;

/// Pairs nested no deeper than this are compared without a work list.
const RECURSION: u32 = 32;
/// After this many mutable containers, a comparison starts to watch for cycles.
const UNWATCHED: usize = 1000;

/// In what sense two values are the same.
#[derive(Clone, Copy, PartialEq)]
pub enum Sense {
    /// Scheme's `equal?`.
    Equal,
    /// That of the arguments of a world variable: `equal?`, but procedures as for `State`.
    Key,
    /// No code can tell them apart, now or later. Data that can change, or that the program tells
    /// apart, is compared by identity. Procedures, and the rankings on a cycle, are compared by their
    /// code and what they captured.
    State,
}

impl Value {
    /// Scheme's `eq?`.
    #[inline]
    pub fn is_eq(&self, other: &Self) -> bool {
        if (self.bits() | other.bits()) & 0b111 == 0 { self.is_same_object(other) } else { self.is(other) }
    }

    #[inline(never)]
    fn is_same_object(&self, other: &Self) -> bool {
        self.note_identity_test(other);
        self.is(other) || self.is_same_procedure(other)
    }

    /// A local recursive procedure is built anew where it names itself, so that it needs no cycle.
    #[inline]
    fn is_same_procedure(&self, other: &Self) -> bool {
        let (Some(a), Some(b)) = (self.as_procedure(), other.as_procedure()) else { return false };
        a.rebuilt && std::ptr::eq(**a, **b) && a.fields().iter().zip(b.fields()).all(|(x, y)| x.is(y))
    }

    /// Scheme's `eqv?`.
    #[inline]
    pub fn is_eqv(&self, other: &Self) -> bool {
        self.is_eq(other) || (self.bits() | other.bits()) & 1 == 0 && self.is_same_number(other)
    }

    fn is_same_number(&self, other: &Self) -> bool {
        match (self.view(), other.view()) {
            (View::Float(x), View::Float(y)) => x.to_bits() == y.to_bits() || x.is_nan() && y.is_nan(),
            (View::Big(m), View::Big(n)) => m == n,
            (View::Ratio(p), View::Ratio(q)) => p.numer() == q.numer() && p.denom() == q.denom(),
            _ => false,
        }
    }

    /// Whether the two are the same in the given sense.
    #[inline]
    pub fn same(&self, other: &Self, sense: Sense) -> bool {
        self.is(other) || (self.bits() | other.bits()) & 1 == 0 && Comparison::run(self, other, sense)
    }
}

impl PartialEq for Value {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.same(other, Sense::Equal)
    }
}

impl Eq for Value {}

struct Comparison {
    sense: Sense,
    pending: Vec<(Value, Value)>,
    containers: usize,
    /// Pairs of containers that are taken to be the same unless a difference turns up elsewhere.
    assumed: FxHashSet<(usize, usize)>,
}

impl Comparison {
    /// Compares two values that are not one word.
    fn run(a: &Value, b: &Value, sense: Sense) -> bool {
        if let (Some(s), Some(t)) = (a.get::<Str>(), b.get::<Str>()) {
            sense.note_reads(a, b);
            return same_strings(s, t, sense);
        }
        if a.as_symbol().is_some() || a.as_char().is_some() {
            return false;
        }
        let mut comparison =
            Self { sense, pending: Vec::new(), containers: 0, assumed: FxHashSet::default() };
        let mut same = comparison.compare(a, b, RECURSION);
        while same && let Some((a, b)) = comparison.pending.pop() {
            same = comparison.compare(&a, &b, RECURSION);
        }
        same
    }

    /// False if a difference has been found. Whatever lies below `depth` is left pending.
    fn compare<'a>(&mut self, mut a: &'a Value, mut b: &'a Value, depth: u32) -> bool {
        loop {
            if a.is(b) {
                return true;
            }
            if hashes_differ(a, b) {
                return false;
            }
            if depth == 0 {
                self.pending.push((a.clone(), b.clone()));
                return true;
            }
            let (Some(p), Some(q)) = (a.as_pair(), b.as_pair()) else {
                return self.compare_objects(a, b, depth - 1);
            };
            if !p.car.is(&q.car) && !self.compare(&p.car, &q.car, depth - 1) {
                return false;
            }
            (a, b) = (&p.cdr, &q.cdr);
        }
    }

    fn compare_objects(&mut self, a: &Value, b: &Value, depth: u32) -> bool {
        self.sense.note_reads(a, b);
        if self.sense == Sense::State && !a.may_be_confused() {
            return false;
        }
        let by_identity = |store, mutable| self.sense.is_by_identity(store, mutable);
        match (a.view(), b.view()) {
            (View::Str(s), View::Str(t)) => same_strings(s, t, self.sense),
            (View::Vector(v), View::Vector(w)) => {
                !by_identity(Store::Vectors, v.mutable || w.mutable)
                    && v.slots.len() == w.slots.len()
                    && (self.is_assumed(a, b)
                        || v.iter().zip(w.iter()).all(|(x, y)| self.compare(&x, &y, depth)))
            }
            (View::Box(x), View::Box(y)) => {
                !by_identity(Store::Boxes, x.mutable || y.mutable)
                    && (self.is_assumed(a, b) || self.compare(&x.slot.get(), &y.slot.get(), depth))
            }
            (View::Table(s), View::Table(t)) => {
                let kind = |table: &Table| (table.equivalence, table.is_set, table.is_mutable(), table.len());
                kind(s) == kind(t)
                    && !by_identity(Store::Tables, s.is_mutable())
                    && (self.is_assumed(a, b) || self.compare_entries(s, t, depth))
            }
            (View::Struct(s), View::Struct(t)) => {
                s.head.transparent
                    && s.head.as_value().is(t.head.as_value())
                    && self.compare_all(s.fields, t.fields, depth)
            }
            (View::Procedure(f), View::Procedure(g)) if self.sense == Sense::State => {
                std::ptr::eq(*f.head, *g.head) && self.compare_all(f.fields, g.fields, depth)
            }
            (View::Procedure(_), View::Procedure(_)) if self.sense == Sense::Key => a.same(b, Sense::State),
            (View::Opaque(x), View::Opaque(y)) => match (a.as_opaque::<Bytes>(), b.as_opaque::<Bytes>()) {
                (Some(s), Some(t)) => !by_identity(Store::Strings, true) && *s.get() == *t.get(),
                _ => {
                    <dyn Any>::type_id(&**x) == <dyn Any>::type_id(&**y)
                        && x.content().zip(y.content()).is_some_and(|(p, q)| p.same(&q, Sense::State))
                }
            },
            (View::Internal, View::Internal) => {
                self.sense == Sense::State
                    && a.same_recurrence(b)
                        .is_some_and(|(these, those)| self.compare_all(these, those, depth))
            }
            _ => a.is_same_procedure(b) || a.is_same_number(b),
        }
    }

    fn compare_all(&mut self, these: &[Value], those: &[Value], depth: u32) -> bool {
        these.len() == those.len() && these.iter().zip(those).all(|(a, b)| self.compare(a, b, depth))
    }

    /// Whether each entry of `these` is also in `those`.
    fn compare_entries(&mut self, these: &Table, those: &Table, depth: u32) -> bool {
        let mut same = true;
        these.each(&mut |entry| {
            same = same
                && match those.only_with_code(entry.code) {
                    // With one candidate, the keys can wait their turn like any other parts.
                    Some(other) if these.equivalence == Equivalence::Equal => {
                        self.compare(&entry.key, &other.key, depth)
                            && self.compare(&entry.value, &other.value, depth)
                    }
                    _ => {
                        check_stack().is_ok()
                            && those.get(&entry.key).is_some_and(|v| self.compare(&entry.value, &v, depth))
                    }
                };
        });
        same
    }

    fn is_assumed(&mut self, a: &Value, b: &Value) -> bool {
        self.containers += 1;
        self.containers > UNWATCHED && !self.assumed.insert((a.bits(), b.bits()))
    }
}

impl Sense {
    #[inline]
    fn note_reads(self, a: &Value, b: &Value) {
        if is_recording() && self != Self::State {
            [a, b].into_iter().for_each(Value::note_if_changeable);
        }
    }

    fn is_by_identity(self, store: Store, mutable: bool) -> bool {
        self == Self::State && mutable && store.can_change()
    }
}

/// Most strings are short, and for those a loop beats a call of `memcmp`.
#[inline]
fn same_strings(s: &Str, t: &Str, sense: Sense) -> bool {
    !sense.is_by_identity(Store::Strings, s.mutable || t.mutable) && s.chars().iter().eq(t.chars().iter())
}

#[inline]
fn hashes_differ(a: &Value, b: &Value) -> bool {
    remembered(a).zip(remembered(b)).is_some_and(|(x, y)| x != y)
}
