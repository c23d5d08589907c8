//! The objects that the choices of a trace have taken.
//!
//! The labels of a pool are kept *abstract* (Milch and Russell): they only say which
//! choices took the same object. A trace with k distinct objects from a pool of n then stands for
//! n·(n−1)·…·(n−k+1) runs, and n may fall to k whichever objects were taken. A type of which the
//! model lists `all-of` is concrete instead, with labels from 1 to n.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Choice, Origin, forget};
use crate::raise::{Fault, Raise, Result};
use crate::sampling::law::Law;
use crate::sampling::objects::{Pool, label};
use crate::value::Value;

/// Who is taken, and how the move changes that.
pub(in crate::sampling) struct Census {
    /// The types that are concrete.
    pub(in crate::sampling) listed: Vec<Value>,
    /// Whether one of them was found out after objects had been taken, so that the trace is void.
    pub(in crate::sampling) has_late_listing: bool,
    /// By their keys, the abstract pools from which something is taken.
    pools: FxHashMap<Value, Taken>,
    /// How many choices take each object.
    takers: FxHashMap<Value, usize>,
    last_label: usize,
    /// The pools that the move has touched, in order.
    moves: Vec<Shift>,
    places: FxHashMap<Value, usize>,
}

#[derive(Default)]
struct Taken {
    size: usize,
    objects: Vec<Value>,
}

/// What a move does to one pool.
struct Shift {
    key: Value,
    /// The new size, if a new choice has seen it.
    size: Option<usize>,
    /// The objects that draws have added.
    drawn: Vec<Value>,
    /// The objects that choices have taken or left, in order.
    objects: Vec<Passage>,
    /// Choices that are drawn or dropped, not counting those that are kept or ordered.
    fresh: isize,
    dropped: isize,
}

struct Passage {
    object: Value,
    takers: isize,
    /// Whether an order has moved a choice away from it.
    is_ordered: bool,
}

impl Census {
    pub(super) fn new(listed: Vec<Value>) -> Self {
        let (pools, takers, places) = Default::default();
        Self { listed, has_late_listing: false, pools, takers, last_label: 0, moves: Vec::new(), places }
    }

    pub(in crate::sampling) fn is_abstract(&self, pool: Pool) -> bool {
        !self.listed.iter().any(|listed| listed.is(pool.object_type()))
    }

    /// Whether the model has had any objects.
    pub(super) fn has_objects(&self) -> bool {
        self.last_label > 0 || !self.listed.is_empty()
    }

    /// The list of all the objects of a pool.
    pub(super) fn list(&mut self, pool: Pool) -> Value {
        if self.is_abstract(pool) {
            self.listed.push(pool.object_type().clone());
            self.has_late_listing |= self.last_label > 0;
        }
        pool.members()
    }

    /// The object that an individual is: one that is taken or has been drawn, or else a new one.
    pub(in crate::sampling) fn name(&mut self, pool: Pool, individual: usize) -> Value {
        if !self.is_abstract(pool) {
            return pool.labelled(individual + 1);
        }
        let key = pool.key();
        let taken = self.pools.get(&key).map_or(&[][..], |taken| &taken.objects);
        let Some(further) = individual.checked_sub(taken.len()) else { return taken[individual].clone() };
        if let Some(object) = self.shift(key.clone()).drawn.get(further) {
            return object.clone();
        }
        self.last_label += 1;
        let object = pool.labelled(self.last_label);
        self.shift(key).drawn.push(object.clone());
        object
    }

    /// A new object of the same pool, for an order.
    pub(in crate::sampling) fn unmet(&mut self, like: &Value) -> Result {
        if label(like).is_none() {
            return Err(Raise::contract("an object that a number statement has made", like).within("unmet"));
        }
        if !self.is_abstract(Pool(like)) {
            return Err(Raise::message(
                Fault::Contract,
                "unmet: the model meets every object of this type, through `all-of`",
            ));
        }
        self.last_label += 1;
        Ok(Pool(like).labelled(self.last_label))
    }

    fn shift(&mut self, key: Value) -> &mut Shift {
        let place = *self.places.entry(key).or_insert_with_key(|key| {
            self.moves.push(Shift {
                key: key.clone(),
                size: None,
                drawn: Vec::new(),
                objects: Vec::new(),
                fresh: 0,
                dropped: 0,
            });
            self.moves.len() - 1
        });
        &mut self.moves[place]
    }

    fn shift_of(&mut self, choice: &Choice) -> Option<(&mut Shift, usize)> {
        let Law::Objects(pools) = &choice.law else { return None };
        let pool = pools.of(&choice.outcome).filter(|_| pools.are_abstract)?;
        Some((self.shift(pool.key()), pool.size()))
    }

    /// Notes that an order is to replace this choice.
    pub(super) fn note_ordered(&mut self, choice: &Choice) {
        if let Some((shift, _)) = self.shift_of(choice) {
            shift.dropped -= 1;
            shift.objects.push(Passage { object: choice.outcome.clone(), takers: 0, is_ordered: true });
        }
    }

    /// Notes that a node has changed its choice.
    pub(super) fn note(&mut self, old: Option<&Choice>, new: Option<&Choice>) {
        let is_same = old.zip(new).is_some_and(|(old, new)| old.outcome.is(&new.outcome));
        for (choice, takers) in [(old, -1), (new, 1)] {
            let Some((choice, (shift, size))) =
                choice.and_then(|choice| Some((choice, self.shift_of(choice)?)))
            else {
                continue;
            };
            if !is_same {
                shift.objects.push(Passage { object: choice.outcome.clone(), takers, is_ordered: false });
            }
            match choice.origin {
                _ if takers < 0 => shift.dropped += 1,
                Origin::Kept => shift.dropped -= 1,
                Origin::Drawn => shift.fresh += 1,
                Origin::Set => {}
            }
            if takers > 0 {
                shift.size = Some(size);
            }
        }
    }

    /// What abstraction adds to the logarithm of the acceptance ratio, and whether any choice of an
    /// object was drawn or dropped. It is `None` if more objects are taken than there are.
    pub(super) fn correction(&mut self) -> Option<(f64, bool)> {
        let (mut correction, mut draws) = (0.0, false);
        for shift in &mut self.moves {
            shift.gather();
            let taken = self.pools.get(&shift.key);
            let (size, count) = taken.map_or((0, 0), |taken| (taken.size, taken.objects.len()));
            let new_size = shift.size.unwrap_or(size);
            // The objects that come and go: by a draw, and by an order.
            let (mut come, mut go) = ([0; 2], [0; 2]);
            for Passage { object, takers, is_ordered } in &shift.objects {
                match self.takers.get(object) {
                    None if *takers > 0 => come[usize::from(!shift.drawn.contains(object))] += 1,
                    Some(&before) if before as isize + takers == 0 => go[usize::from(*is_ordered)] += 1,
                    _ => {}
                }
            }
            let all = count + come[0] + come[1];
            let new_count = all - go[0] - go[1];
            if new_count > new_size {
                return None;
            }
            let has_draws = shift.fresh > 0 || shift.dropped > 0;
            draws |= has_draws;
            // Each way, a draw has to find room for the objects of both runs.
            if has_draws && count > 0 && new_count > 0 && size.min(new_size) < all {
                correction = f64::NEG_INFINITY;
                continue;
            }
            correction += ways(new_size, new_count)
                - ways(size, count)
                - ways(new_size.saturating_sub(count + come[1]), come[0])
                + ways(size.saturating_sub(new_count + go[1]), go[0]);
        }
        Some((correction, draws))
    }

    pub(super) fn settle(&mut self, keeps: bool) {
        forget(&mut self.places);
        for Shift { key, size, objects, .. } in self.moves.drain(..).filter(|_| keeps) {
            let taken = self.pools.entry(key.clone()).or_default();
            taken.size = size.unwrap_or(taken.size);
            let mut gone = SmallVec::<[Value; 2]>::new();
            for Passage { object, takers, .. } in objects.into_iter().filter(|passage| passage.takers != 0) {
                let count = self.takers.entry(object.clone()).or_insert_with(|| {
                    taken.objects.push(object.clone());
                    0
                });
                *count = count.saturating_add_signed(takers);
                if *count == 0 {
                    self.takers.remove(&object);
                    gone.push(object);
                }
            }
            if !gone.is_empty() {
                taken
                    .objects
                    .retain(|object| gone.iter().all(|other| Pool(other).size() != Pool(object).size()));
            }
            if taken.objects.is_empty() {
                self.pools.remove(&key);
            }
        }
    }
}

impl Shift {
    /// Leaves one passage for each object.
    fn gather(&mut self) {
        self.objects.sort_by_key(|passage| Pool(&passage.object).size());
        self.objects.dedup_by(|later, first| {
            let is_same = later.object == first.object;
            if is_same {
                first.takers += later.takers;
                first.is_ordered |= later.is_ordered;
            }
            is_same
        });
    }
}

/// The logarithm of the number of ways to take `count` distinct objects of `size`, in order.
fn ways(size: usize, count: usize) -> f64 {
    match count {
        0..8 => (0..count).map(|taken| (size - taken) as f64).product::<f64>().ln(),
        _ => libm::lgamma(size as f64 + 1.0) - libm::lgamma((size - count) as f64 + 1.0),
    }
}
