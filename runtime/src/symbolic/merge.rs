//! Joining the results of several runs into one value.
//!
//! What the results share stays as it is, and only where they differ does an unknown go. This is
//! the type-driven merging of Torlak and Bodik, "A Lightweight Symbolic Virtual Machine".
//!
//! ```text
//! x = 0 → (dry . past)      x = 1 → (wet . past)      merged: (⟨x: dry, wet⟩ . past)
//! ```

use std::rc::Rc;

use hashbrown::HashTable;
use smallvec::SmallVec;

use super::parts::{Parts, parts, rebuild};
use super::{Definition, Literal, Unknowns, Variable};
use crate::graph::Support;
use crate::value::{Gc, Sense, StructType, Table, Tuple, Value, Vector};

/// Lists that differ in more elements than this are kept whole. They are likely to be shifted.
const MOST_DIFFERENCES: usize = 16;
/// The most cases of a variable that stands for a choice among unknowns.
const MOST_FLATTENED: usize = 1 << 16;
/// Up to this many items are told apart without hashing.
const FEW: usize = 4;

/// One value that is `values[i]` wherever `variable` is in a state that `cases` maps to `i`.
pub(crate) fn merge(
    unknowns: &mut Unknowns,
    variable: Variable,
    cases: &[Option<u32>],
    values: &[Value],
) -> Value {
    Merger { unknowns, variable, cases }.merge(values)
}

struct Merger<'a> {
    unknowns: &'a mut Unknowns,
    variable: Variable,
    cases: &'a [Option<u32>],
}

fn are_alike(values: &[Value]) -> bool {
    values[1..].iter().all(|value| value.same(&values[0], Sense::State))
}

impl Merger<'_> {
    fn merge(&mut self, values: &[Value]) -> Value {
        if are_alike(values) {
            return values[0].clone();
        }
        let by_parts = if values[0].is_pair() { self.lists(values) } else { self.containers(values) };
        by_parts.unwrap_or_else(|| self.union(values))
    }

    fn union(&mut self, values: &[Value]) -> Value {
        let value = |case: &Option<u32>| case.map_or(Value::PENDING, |case| values[case as usize].clone());
        self.unknowns.select(self.variable, Rc::new(Support::new(self.cases.iter().map(value).collect())))
    }

    /// Merges lists element by element, if they come to one tail together.
    fn lists(&mut self, lists: &[Value]) -> Option<Value> {
        let mut rests: SmallVec<[&Value; 8]> = lists.iter().collect();
        let (mut columns, mut differences) = (Vec::new(), 0);
        while rests.iter().any(|rest| !rest.is(rests[0])) && rests.iter().any(|rest| rest.is_pair()) {
            let mut column = Parts::new();
            for rest in &mut rests {
                let pair = rest.as_pair()?;
                column.push(pair.car.clone());
                *rest = &pair.cdr;
            }
            differences += usize::from(!are_alike(&column));
            if differences > MOST_DIFFERENCES {
                return None;
            }
            columns.push(column);
        }
        let tail = self.merge(&rests.into_iter().cloned().collect::<Parts>());
        Some(columns.iter().rfold(tail, |rest, column| Value::cons(self.merge(column), rest)))
    }

    /// Merges structs, vectors, tables or multiple values part by part, if they have one shape.
    fn containers(&mut self, containers: &[Value]) -> Option<Value> {
        let first = &containers[0];
        if !containers.iter().all(|other| have_one_shape(first, other)) {
            return None;
        }
        let all = containers.iter().map(parts).collect::<Option<Vec<_>>>()?;
        let column = |position: usize| all.iter().map(|parts| parts[position].clone()).collect::<Parts>();
        let merged = (0..all[0].len()).map(|position| self.merge(&column(position))).collect();
        rebuild(first, merged)
    }
}

impl Unknowns {
    /// An unknown that has one of `values` for each state of `variable`.
    ///
    /// Where those are unknowns in turn, to look at it would be to look at all that it comes from,
    /// back to the start of a chain. So if they are simple, it gets a variable of its own.
    pub(crate) fn select(&mut self, variable: Variable, values: Rc<Support>) -> Value {
        let flat = (!self.are_plain(&values)).then(|| self.flattened(variable, &values)).flatten();
        flat.unwrap_or_else(|| self.unknown(variable, values))
    }

    fn flattened(&mut self, variable: Variable, values: &Support) -> Option<Value> {
        let mut cases: Vec<(Vec<Literal>, Value)> = Vec::new();
        for (state, value) in (0..).zip(&values.values) {
            value.as_unknown().inspect(|&index| self.note_look(index));
            let Some((inner, own)) = self.definition(value).map(|(inner, own)| (inner, own.clone())) else {
                cases.push((
                    vec![(variable, state)],
                    Some(value.clone()).filter(|value| !self.holds_unknown(value, &mut 0))?,
                ));
                continue;
            };
            if !self.are_plain(&own) || cases.len() + own.values.len() > MOST_FLATTENED {
                return None;
            }
            if inner == variable {
                cases.push((vec![(variable, state)], own.values[state as usize].clone()));
            } else {
                cases.extend(
                    (0..)
                        .zip(&own.values)
                        .map(|(other, value)| (vec![(variable, state), (inner, other)], value.clone())),
                );
            }
        }
        if cases.iter().all(|(decisions, _)| decisions.len() == 1) {
            let values: Box<[_]> = cases.into_iter().map(|(_, value)| value).collect();
            return values
                .iter()
                .any(|value| !value.is(&Value::PENDING))
                .then(|| self.unknown(variable, Rc::new(Support::new(values))));
        }
        cases.retain(|(decisions, value)| {
            !value.is(&Value::PENDING)
                && decisions.iter().all(|&(variable, state)| self.possible(variable)[state as usize])
        });
        let mut distinct = Distinct::default();
        let mut number = |value| {
            distinct.number(
                value,
                |value: &Value| value.hash_in(Sense::State),
                |a, b| a.same(b, Sense::State),
            )
        };
        let cases = cases.into_iter().map(|(decisions, value)| (decisions, number(value))).collect();
        if let [] | [_] = &distinct.items[..] {
            return distinct.items.pop();
        }
        let flat = self.variable(distinct.items.iter().map(|_| true));
        self.turns.definitions.push(Definition { variable: flat, cases });
        Some(self.unknown(flat, Rc::new(Support::new(distinct.items.into()))))
    }
}

fn have_one_shape(a: &Value, b: &Value) -> bool {
    if let Some((a, b)) = a.as_gc::<Gc<StructType>>().zip(b.as_gc::<Gc<StructType>>()) {
        (**a).as_value().is((**b).as_value())
    } else if let Some((a, b)) = a.get::<Vector>().zip(b.get::<Vector>()) {
        (a.slots.len(), a.mutable) == (b.slots.len(), b.mutable)
    } else if let Some((a, b)) = a.get::<Table>().zip(b.get::<Table>()) {
        let kind = |table: &Table| (table.equivalence, table.is_set, table.is_mutable(), table.len());
        kind(a) == kind(b) && a.keys().zip(b.keys()).all(|(x, y)| a.equivalence.holds(&x, &y))
    } else {
        a.as_gc::<Tuple>().zip(b.as_gc::<Tuple>()).is_some_and(|(a, b)| a.fields().len() == b.fields().len())
    }
}

/// The different items among many, numbered in the order in which they first came.
pub(crate) struct Distinct<T> {
    pub(crate) items: Vec<T>,
    /// The hash and the number of each, once there are more than a few.
    index: HashTable<(u32, u32)>,
}

impl<T> Default for Distinct<T> {
    fn default() -> Self {
        Self { items: Vec::new(), index: HashTable::new() }
    }
}

impl<T> Distinct<T> {
    /// The number of `item`.
    #[inline]
    pub(crate) fn number(&mut self, item: T, hash: impl Fn(&T) -> u32, same: impl Fn(&T, &T) -> bool) -> u32 {
        let spread = |hash: u32| u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let count = self.items.len() as u32;
        if self.items.len() <= FEW {
            if let Some(number) = self.items.iter().position(|other| same(other, &item)) {
                return number as u32;
            }
        } else {
            let indexed = self.index.len();
            for (number, other) in (indexed as u32..).zip(&self.items[indexed..]) {
                let code = hash(other);
                self.index.insert_unique(spread(code), (code, number), |&(code, _)| spread(code));
            }
            let code = hash(&item);
            let is_item =
                |&(other, number): &(u32, u32)| other == code && same(&self.items[number as usize], &item);
            if let Some(&(_, number)) = self.index.find(spread(code), is_item) {
                return number;
            }
            self.index.insert_unique(spread(code), (code, count), |&(code, _)| spread(code));
        }
        self.items.push(item);
        count
    }

    /// Forgets them all.
    pub(crate) fn clear(&mut self) {
        self.items.clear();
        if !self.index.is_empty() {
            self.index = HashTable::new();
        }
    }
}
