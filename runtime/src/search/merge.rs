//! Merging: recognising an arrival that the search has already had.
//!
//! Tasks run in order of rank, so the first arrival at a state is nearly always the cheapest. But
//! one that was parked runs late, and may meet a dearer one. It then goes on, and takes its place.

use std::cell::RefMut;

use hashbrown::HashTable;
use rustc_hash::FxHashMap;

use super::stats::{self, Event};
use super::trail::Trail;
use super::{Cont, Search};
use crate::collector::holds;
use crate::graph::plan::{Concern, Plan, Variables};
use crate::graph::{Purity, Rank, State};
use crate::value::{Sense, Value};

/// A value on its way into a block or, if there is no state, into the table that `k` stands for.
#[derive(Clone, Copy)]
pub(super) struct Arrival<'a> {
    /// The continuation of the block.
    pub(super) k: &'a Cont,
    pub(super) state: Option<&'a State>,
    pub(super) value: &'a Value,
}

/// The arrivals that share a continuation.
#[derive(Default)]
pub(super) struct Seen {
    /// The first of each class of arrivals that agree on what is inspected.
    classes: HashTable<Entry>,
    /// The others that have gone on.
    states: HashTable<Entry>,
    /// Those of them that are only a small integer, with no trail: a bit for each, in words of 64,
    /// and the greatest rank in each word.
    integers: FxHashMap<i64, (u64, Rank)>,
    /// The values that the continuation itself has been given, if each must come only once.
    values: HashTable<Entry>,
}

struct Entry {
    hash: u32,
    trail: Trail,
    rank: Rank,
    state: Option<State>,
    value: Value,
    context: Value,
}

impl Arrival<'_> {
    #[inline]
    fn variables(&self) -> Variables<'_> {
        (self.state.map_or(&[], State::fields), self.value)
    }
}

impl Entry {
    #[inline]
    fn is_at(&self, hash: u32, arrival: Arrival<'_>, context: &Value) -> bool {
        let block = |state: &State| std::ptr::from_ref(**state);
        self.hash == hash
            && self.state.as_ref().map(block) == arrival.state.map(block)
            && self.context.same(context, Sense::State)
    }

    #[inline]
    fn agrees(&self, arrival: Arrival<'_>, plan: &Plan, concern: Concern) -> bool {
        plan.same(concern, (self.state.as_ref().map_or(&[], State::fields), &self.value), arrival.variables())
    }
}

#[inline]
pub(super) fn with_context(hash: u32, context: &Value) -> u32 {
    if context.is_null() { hash } else { hash ^ context.hash_in(Sense::State) }
}

/// A table finds the place by the low bits, and tells neighbours apart by the high ones.
#[inline]
pub(super) fn spread(hash: u32) -> u64 {
    u64::from(hash.wrapping_mul(0x9e37_79b1)) << 32 | u64::from(hash)
}

fn insert(
    table: &mut HashTable<Entry>,
    hash: u32,
    arrival: Arrival<'_>,
    context: Value,
    (trail, rank): (Trail, Rank),
) {
    let entry =
        Entry { hash, trail, rank, state: arrival.state.cloned(), value: arrival.value.clone(), context };
    table.insert_unique(spread(hash), entry, |entry| spread(entry.hash));
}

/// The entry that `is_same` picks, if its rank is at most `rank`. A dearer one is removed.
#[inline]
fn no_dearer(
    table: &mut HashTable<Entry>,
    hash: u32,
    rank: Rank,
    is_same: impl FnMut(&Entry) -> bool,
) -> Option<&Entry> {
    let entry = table.find_entry(spread(hash), is_same).ok()?;
    if entry.get().rank > rank {
        entry.remove();
        return None;
    }
    Some(entry.into_mut())
}

fn seen(k: &Cont) -> RefMut<'_, Seen> {
    k.0.seen.get_or_init(Box::default).borrow_mut()
}

/// Each site has four gauges: for classes and for states, of arrivals and of results.
fn gauge_index(site: &Plan, arrival: Arrival<'_>, classes: bool) -> usize {
    site.number * 4 + usize::from(arrival.state.is_none()) * 2 + usize::from(classes)
}

impl Search {
    /// Whether the arrival goes on now. If not, it has been dropped or parked.
    /// `plan` says what to compare, and `site` which code it belongs to.
    pub(super) fn admit(&mut self, arrival: Arrival<'_>, plan: &Plan, site: &'static Plan) -> bool {
        self.count(site, Event::Visited);
        let gauge = gauge_index(site, arrival, true);
        if !plan.carries || !self.gauges.is_on(gauge, self.thresholds) {
            return plan.carries || self.is_new(arrival, plan, site);
        }
        let context = self.context(site.block.purity);

        let hash = with_context(plan.hash(Concern::Inspected, arrival.variables()), &context);
        let mut seen = seen(arrival.k);
        let classes = &mut seen.classes;
        let first = no_dearer(classes, hash, self.here.rank, |first| {
            first.is_at(hash, arrival, &context) && first.agrees(arrival, plan, Concern::Inspected)
        });
        let Some(first) = first else {
            insert(classes, hash, arrival, context, (self.leave_mark(), self.here.rank));
            return true;
        };
        self.gauges.hit(gauge);
        self.has_merged = true;
        let (mark, is_duplicate) = (first.trail, first.agrees(arrival, plan, Concern::Needed));
        drop(seen);
        if is_duplicate {
            self.count(site, Event::Merged);
            self.rejoin(mark);
        } else if self.overtake(mark) {
            return self.is_new(arrival, plan, site);
        } else {
            self.count(site, Event::Parked);
            self.park(mark, arrival, site);
        }
        false
    }

    /// Whether no arrival just like this one has gone on. If one has, this one is dropped.
    pub(super) fn is_new(&mut self, arrival: Arrival<'_>, plan: &Plan, site: &'static Plan) -> bool {
        let gauge = gauge_index(site, arrival, false);
        if !self.gauges.is_on(gauge, self.thresholds) {
            return true;
        }
        let context = self.context(site.block.purity);
        let is_bare = arrival.state.is_none() && context.is_null() && plan.value.is_whole(Concern::Needed);
        let integer = arrival.value.as_small().filter(|_| is_bare).map(|n| (n >> 6, 1 << (n & 63)));
        let hash = with_context(plan.hash(Concern::Needed, arrival.variables()), &context);
        let same = |first: &Entry| {
            first.is_at(hash, arrival, &context) && first.agrees(arrival, plan, Concern::Needed)
        };
        let rank = self.here.rank;
        let Seen { states, integers, .. } = &mut *seen(arrival.k);
        let bits = integer.map(|(word, bit)| (integers.entry(word).or_default(), bit));
        let first = match bits {
            Some((&mut (word, dearest), bit)) if word & bit != 0 && dearest <= rank => Some(Trail::NONE),
            _ => no_dearer(states, hash, rank, same).map(|first| first.trail),
        };
        if let Some(trail) = first {
            self.gauges.hit(gauge);
            self.has_merged = true;
            self.count(site, Event::Merged);
            self.rejoin(trail);
            return false;
        }
        match (bits, self.extend_trail()) {
            (Some(((word, dearest), bit)), Trail::NONE) if *word & bit == 0 => {
                (*word, *dearest) = (*word | bit, rank.max(*dearest));
            }
            (_, trail) => insert(states, hash, arrival, context, (trail, rank)),
        }
        true
    }

    /// Whether `k` has not been given an `equal?` value in this world.
    pub(super) fn is_first_value(&mut self, k: &Cont, value: &Value) -> bool {
        let world = self.here.world.clone();
        let hash = with_context(value.hash_in(Sense::Equal), &world);
        let arrival = Arrival { k, state: None, value };
        let values = &mut seen(k).values;
        if let Some(first) =
            values.find(spread(hash), |first| first.is_at(hash, arrival, &world) && first.value == *value)
        {
            self.rejoin(first.trail);
            return false;
        }
        insert(values, hash, arrival, world, (self.extend_trail(), self.here.rank));
        true
    }

    /// All that decides the future of a state besides its variables: the world and, for code that
    /// reads what can change, whether anything has that the search has read.
    #[inline]
    pub(super) fn context(&self, purity: Purity) -> Value {
        self.context_in(&self.here.world, purity)
    }

    #[inline]
    pub(super) fn context_in(&self, world: &Value, purity: Purity) -> Value {
        match if purity == Purity::Pure { 0 } else { self.changes() } {
            0 => world.clone(),
            changes => Value::cons(changes.into(), world.clone()),
        }
    }

    #[inline]
    pub(super) fn count(&self, site: &'static Plan, event: Event) {
        self.race.note(event);
        if self.is_counted {
            stats::count(site, event);
        }
    }
}

holds! {
    Seen: classes, states, values;
    Entry: state, value, context;
}
