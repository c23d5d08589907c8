//! The key by which arrivals at a block are compared: the parts of its variables that matter.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashSet;

use super::demand::{Depth, Use, compose};
use super::{Block, Purity};
use crate::value::{Gc, Sense, StructType, Value, mix};

/// What the rest of the search does with a value. Equal demands are one object.
#[derive(Clone, Copy)]
pub(crate) struct Demand(&'static [Parts; 2]);

/// Which of a demand's two sets of parts to compare.
#[derive(Clone, Copy)]
pub(crate) enum Concern {
    /// The parts that decide the ranks from here on.
    Inspected,
    /// Those, and the parts that are carried to an answer. Nothing reads the rest.
    Needed,
}

#[derive(PartialEq, Eq, Hash)]
struct Parts {
    /// Whether the inspections come to the whole value.
    is_whole: bool,
    inspections: Vec<Use>,
}

impl PartialEq for Demand {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Demand {
    /// The demand of a question, which inspects nothing and takes each value whole.
    pub(crate) fn of_question() -> Self {
        static QUESTION: LazyLock<Demand> = LazyLock::new(|| Demand::new([Vec::new(), vec![Use::ALL]]));
        *QUESTION
    }

    pub(crate) fn everything() -> Self {
        static EVERYTHING: LazyLock<Demand> = LazyLock::new(|| Demand::new([vec![Use::ALL], vec![Use::ALL]]));
        *EVERYTHING
    }

    /// Whether it tells the parts of a value apart, so that values can merge under it.
    pub(crate) fn is_partial(self) -> bool {
        self != Self::everything() && self != Self::of_question()
    }

    fn new(parts: [Vec<Use>; 2]) -> Self {
        static DEMANDS: LazyLock<Mutex<FxHashSet<&'static [Parts; 2]>>> = LazyLock::new(Mutex::default);
        let mut demands = DEMANDS.lock().unwrap_or_else(PoisonError::into_inner);
        let parts = parts.map(|inspections| Parts { is_whole: inspections == [Use::ALL], inspections });
        // A program has finitely many demands, so they can live as long as its code.
        let known = demands.get(&parts).copied().unwrap_or_else(|| Box::leak(Box::new(parts)));
        demands.insert(known);
        Self(known)
    }

    pub(crate) fn parts(self, concern: Concern) -> &'static [Use] {
        &self.0[concern as usize].inspections
    }

    #[inline]
    pub(crate) fn is_whole(self, concern: Concern) -> bool {
        self.0[concern as usize].is_whole
    }

    #[inline]
    fn hash(self, concern: Concern, hash: u32, value: &Value) -> u32 {
        if self.is_whole(concern) {
            return with_part(hash, value);
        }
        self.parts(concern).iter().fold(hash, |hash, &inspection| with_look(hash, inspection, value))
    }

    #[inline]
    fn same(self, concern: Concern, a: &Value, b: &Value) -> bool {
        a.is(b) || self.parts(concern).iter().all(|&inspection| look_alike(inspection, a, b))
    }
}

#[inline]
pub(crate) fn with_part(hash: u32, part: &Value) -> u32 {
    mix(hash, part.hash_in(Sense::State).into())
}

/// What one inspection sees.
enum Look<'a> {
    Whole(&'a Value),
    Shape(usize),
    Length(usize),
    /// A list, and what is seen of each element.
    Each(&'a Value, Use),
}

#[inline]
fn look(inspection: Use, value: &Value) -> Look<'_> {
    let Use::Inspect(path, depth) = inspection else { unreachable!("a demand holds only inspections") };
    match path.follow(value) {
        Ok(part) if depth == Depth::Whole => Look::Whole(part),
        Ok(part) if depth == Depth::Length => length(part),
        Ok(part) => shape(part),
        Err(part) => match path.around_each().map(|(list, inside)| (list.follow(value), inside)) {
            Some((Ok(list), inside)) => Look::Each(list, Use::Inspect(inside, depth)),
            _ => shape(part),
        },
    }
}

/// What follows this many elements of a list is compared whole, since that has a hash which it keeps.
const ELEMENTS: usize = 128;

#[inline]
fn with_look(hash: u32, inspection: Use, value: &Value) -> u32 {
    match look(inspection, value) {
        Look::Whole(part) => with_part(hash, part),
        Look::Shape(number) | Look::Length(number) => mix(hash, number as u64),
        Look::Each(list, inside) => with_each(hash, inside, list),
    }
}

#[inline(never)]
fn with_each(mut hash: u32, inspection: Use, mut list: &Value) -> u32 {
    for _ in 0..ELEMENTS {
        let Some(pair) = list.as_pair() else { break };
        (hash, list) = (with_look(hash, inspection, &pair.car), &pair.cdr);
    }
    with_part(hash, list)
}

#[inline]
fn look_alike(inspection: Use, a: &Value, b: &Value) -> bool {
    match (look(inspection, a), look(inspection, b)) {
        (Look::Whole(a), Look::Whole(b)) => are_alike(a, b),
        (Look::Shape(a), Look::Shape(b)) | (Look::Length(a), Look::Length(b)) => a == b,
        (Look::Each(a, inside), Look::Each(b, _)) => each_alike(inside, a, b),
        _ => false,
    }
}

#[inline(never)]
fn each_alike(inspection: Use, mut a: &Value, mut b: &Value) -> bool {
    for _ in 0..ELEMENTS {
        let Some((p, q)) = a.as_pair().zip(b.as_pair()).filter(|_| !a.is(b)) else { break };
        if !look_alike(inspection, &p.car, &q.car) {
            return false;
        }
        (a, b) = (&p.cdr, &q.cdr);
    }
    are_alike(a, b)
}

/// Histories can be alike for a long way, so their hashes, which they keep, go first.
#[inline]
fn are_alike(a: &Value, b: &Value) -> bool {
    a.is(b) || a.hash_in(Sense::State) == b.hash_in(Sense::State) && a.same(b, Sense::State)
}

fn length(value: &Value) -> Look<'_> {
    if value.as_list().is_some() { Look::Length(value.elements().count()) } else { Look::Whole(value) }
}

fn shape(value: &Value) -> Look<'_> {
    if value.is_pair() {
        Look::Shape(0)
    } else if value.is_null() || !value.is_true() {
        Look::Shape(value.bits())
    } else if let Some(struct_type) = value.get::<Gc<StructType>>() {
        Look::Shape(struct_type.as_value().bits())
    } else if value.is_ranking() {
        Look::Whole(value)
    } else {
        Look::Shape(1)
    }
}

/// How to compare arrivals at one block under one demand.
pub(crate) struct Plan {
    /// A small number that no other plan has.
    pub(crate) number: usize,
    pub(crate) block: &'static Block,
    /// The demand on the block's result.
    given: Demand,
    /// The demand on each live variable.
    pub(crate) variables: Box<[Demand]>,
    /// The demand on the value bound.
    pub(crate) value: Demand,
    /// Whether arrivals can differ in something that is needed but not inspected.
    pub(crate) carries: bool,
    next: OnceLock<Box<Plan>>,
}

impl Block {
    #[inline]
    pub(crate) fn plan(&'static self, given: Demand) -> &'static Plan {
        let mut link = &self.plans.0;
        loop {
            let plan = link.get_or_init(|| Box::new(Plan::new(self, given)));
            if plan.given == given {
                return plan;
            }
            link = &plan.next;
        }
    }
}

impl Plan {
    #[cold]
    fn new(block: &'static Block, given: Demand) -> Self {
        static PLANS: AtomicUsize = AtomicUsize::new(0);
        let demand = |uses: &[Use]| match block.purity {
            Purity::Impure => Demand::everything(),
            // All that is left is to make the answer, so no rank depends on anything. If a run
            // that is parked is to raise here, it is released just then.
            _ if block.is_certain && given == Demand::of_question() => {
                Demand::new([Vec::new(), compose(uses, given.parts(Concern::Needed))])
            }
            Purity::Pure | Purity::Reads => Demand::new(
                [Concern::Inspected, Concern::Needed].map(|concern| compose(uses, given.parts(concern))),
            ),
        };
        let mut variables: Vec<_> = block
            .uses
            .iter()
            .flat_map(|&(_, count, uses)| std::iter::repeat_n(demand(uses), count))
            .collect();
        let carries =
            variables.iter().any(|demand| demand.parts(Concern::Inspected) != demand.parts(Concern::Needed));
        let value = variables.pop().expect("a block lists the uses of the value bound");
        let number = PLANS.fetch_add(1, Ordering::Relaxed);
        Self { number, block, given, variables: variables.into(), value, carries, next: OnceLock::new() }
    }

    /// A hash of the parts of an arrival that are of concern.
    #[inline]
    pub(crate) fn hash(&self, concern: Concern, (variables, value): Variables<'_>) -> u32 {
        let start = self
            .variables
            .iter()
            .zip(variables)
            .fold(1, |hash, (demand, variable)| demand.hash(concern, hash, variable));
        match value.as_small() {
            // Numbers that are close are often bound close in time, so they get places that are close.
            Some(n) if self.value.is_whole(concern) => mix(start, (n >> 4) as u64) ^ (n & 0xf) as u32,
            _ => self.value.hash(concern, start, value),
        }
    }

    /// Whether two arrivals agree on all that is of concern.
    #[inline]
    pub(crate) fn same(
        &self,
        concern: Concern,
        (these, this): Variables<'_>,
        (those, that): Variables<'_>,
    ) -> bool {
        let mut variables = self.variables.iter().zip(these.iter().zip(those));
        self.value.same(concern, this, that) && variables.all(|(demand, (a, b))| demand.same(concern, a, b))
    }
}

/// The live variables of an arrival, and the value that it binds.
pub(crate) type Variables<'a> = (&'a [Value], &'a Value);
