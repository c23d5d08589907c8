//! The key by which arrivals at a block are compared: the parts of its variables that matter.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashSet;

use super::demand::{Depth, Use, compose};
use super::{Block, Purity};
use crate::value::{Gc, Sense, StructType, Value, mix};

/// The parts of a value that are inspected. Equal demands are one object.
#[derive(Clone, Copy)]
pub(super) struct Demand(&'static Inspections);

#[derive(PartialEq, Eq, Hash)]
struct Inspections(Vec<Use>);

static NOTHING: Inspections = Inspections(Vec::new());
static DEMANDS: LazyLock<Mutex<FxHashSet<&'static Inspections>>> =
    LazyLock::new(|| Mutex::new(FxHashSet::from_iter([&NOTHING])));

impl PartialEq for Demand {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Demand {
    /// The demand of a question, which takes every value as it comes.
    pub(super) fn nothing() -> Self {
        Self(&NOTHING)
    }

    fn new(uses: Vec<Use>) -> Self {
        let mut demands = DEMANDS.lock().unwrap_or_else(PoisonError::into_inner);
        let inspections = Inspections(uses);
        // A program has finitely many demands, so they can live as long as its code.
        let known = demands.get(&inspections).copied().unwrap_or_else(|| Box::leak(Box::new(inspections)));
        demands.insert(known);
        Self(known)
    }

    pub(super) fn uses(self) -> &'static [Use] {
        &self.0.0
    }

    pub(super) fn is_everything(self) -> bool {
        self.uses() == [Use::ALL]
    }

    #[inline]
    fn hash(self, hash: u32, value: &Value) -> u32 {
        self.uses().iter().fold(hash, |hash, &inspection| match look(inspection, value) {
            Look::Whole(part) => mix(hash, part.hash_in(Sense::State).into()),
            Look::Shape(shape) => mix(hash, shape as u64),
        })
    }

    #[inline]
    fn same(self, a: &Value, b: &Value) -> bool {
        a.is(b)
            || self.uses().iter().all(|&inspection| match (look(inspection, a), look(inspection, b)) {
                (Look::Whole(a), Look::Whole(b)) => a.same(b, Sense::State),
                (Look::Shape(a), Look::Shape(b)) => a == b,
                _ => false,
            })
    }
}

/// What one inspection sees.
enum Look<'a> {
    Whole(&'a Value),
    Shape(usize),
}

#[inline]
fn look(inspection: Use, value: &Value) -> Look<'_> {
    let Use::Inspect(path, depth) = inspection else { unreachable!("a demand holds only inspections") };
    match path.follow(value) {
        Ok(part) if depth == Depth::Whole => Look::Whole(part),
        Ok(part) | Err(part) => shape(part),
    }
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
pub(super) struct Plan {
    /// A small number that no other plan has.
    pub(super) number: usize,
    pub(super) block: &'static Block,
    /// The demand on the block's result.
    given: Demand,
    /// The demand on each live variable.
    pub(super) variables: Box<[Demand]>,
    /// The demand on the value bound.
    pub(super) value: Demand,
    /// Whether arrivals can differ in something that is not inspected.
    pub(super) carries: bool,
    next: std::sync::OnceLock<Box<Plan>>,
}

impl Block {
    #[inline]
    pub(super) fn plan(&'static self, given: Demand) -> &'static Plan {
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
        let demand = |(_, uses): &(&str, &[Use])| match block.purity {
            Purity::Impure => Demand::new(vec![Use::ALL]),
            Purity::Pure | Purity::Reads => Demand::new(compose(uses, given.uses())),
        };
        let mut variables: Vec<_> = block.uses.iter().map(demand).collect();
        let carries = !variables.iter().all(|demand| demand.is_everything());
        let value = variables.pop().expect("a block lists the uses of the value bound");
        let number = PLANS.fetch_add(1, Ordering::Relaxed);
        Self { number, block, given, variables: variables.into(), value, carries, next: Default::default() }
    }

    /// A hash of what is inspected.
    #[inline]
    pub(super) fn hash(&self, variables: &[Value], value: &Value) -> u32 {
        let keys = self.variables.iter().zip(variables);
        keys.fold(self.value.hash(1, value), |hash, (demand, variable)| demand.hash(hash, variable))
    }

    /// Whether two arrivals agree on all that is inspected.
    #[inline]
    pub(super) fn same(&self, (these, this): (&[Value], &Value), (those, that): (&[Value], &Value)) -> bool {
        self.value.same(this, that)
            && self.variables.iter().zip(these.iter().zip(those)).all(|(demand, (a, b))| demand.same(a, b))
    }
}
