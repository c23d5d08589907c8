//! Compiled ranked code, and the states and continuations made of it.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::sync::OnceLock;

use super::demand::Use;
use super::merge::Seen;
use super::plan::{Demand, Plan};
use super::tables::TableId;
use super::wanted::{Fact, Wanted};
use super::{History, Search, Shared};
use crate::collector::{Holds, Visit, holds};
use crate::raise::{Place, Result};
use crate::value::{Gc, Value};

/// A piece of ranked code: the body of a function, an arm, or what follows a binding.
pub struct Block {
    /// Runs it on its live variables and, if it follows a binding, on the value bound.
    pub run: Run,
    /// Whether it may be skipped, repeated or put off.
    pub purity: Purity,
    /// Whether it may read a world variable.
    pub worldly: bool,
    /// Whether the search branches after it, so that it pays to merge arrivals.
    pub merges: bool,
    /// How the live variables are used, and last how the value bound is.
    pub uses: &'static [Uses],
    /// What holds of the value bound whenever the block gives a result.
    pub facts: &'static [Fact],
    /// Where it is in the user's code.
    pub place: Option<Place>,
    /// Filled in by the search.
    pub plans: Plans,
}

/// The code of a block.
pub type Run = fn(&mut Search, &Cont, State, Value) -> Result<()>;

/// A run of variables that are used alike: the name of the first, how many there are, and the uses.
pub type Uses = (&'static str, usize, &'static [Use]);

/// What a block does besides giving values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purity {
    /// Nothing.
    Pure,
    /// It reads something that the program can change.
    Reads,
    /// It does input, output or mutation, or makes something with an identity.
    Impure,
}

/// How to merge arrivals at a block, for each demand that it has been run under.
#[derive(Default)]
pub struct Plans(pub(super) OnceLock<Box<Plan>>);

impl Plans {
    /// No plans yet.
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }
}

/// A block with the values of its live variables.
pub type State = Gc<&'static Block>;

impl Block {
    /// A block of the runtime's own. It reads no world variable, and nothing merges at it.
    pub(super) const fn built_in(purity: Purity, uses: &'static [Uses], run: Run) -> Self {
        Self {
            run,
            purity,
            worldly: false,
            merges: false,
            uses,
            facts: &[],
            place: None,
            plans: Plans::new(),
        }
    }

    /// The same block, but one that may read world variables.
    pub(super) const fn in_world(mut self) -> Self {
        self.worldly = true;
        self
    }

    /// This block with the values of its live variables.
    #[inline]
    pub fn with<const N: usize>(&'static self, variables: [Value; N]) -> State {
        Gc::record(self, variables)
    }

    /// This block with runs of values, which are counted through the fields of `state` and on into `new`.
    pub fn gather(&'static self, state: &State, new: &[Value], runs: &[Range<usize>]) -> State {
        let old = state.fields();
        let value = |index: usize| old.get(index).unwrap_or_else(|| &new[index - old.len()]).clone();
        Gc::record(self, runs.iter().cloned().flatten().map(value).collect::<Vec<_>>())
    }
}

impl State {
    /// The ranking that it gives, as a value. Nothing runs until that is asked for.
    pub fn into_ranking(self) -> Value {
        Shared::lazy(self).into()
    }

    /// Whether one search of it may stand for another. It must not be impure. Nor may it be the only
    /// owner of a ranking: then no other state can equal it, and to keep it in a table would only stop
    /// that ranking from being spliced.
    #[inline]
    pub(super) fn can_share(&self) -> bool {
        self.purity != Purity::Impure && !(self.owns_ranking() && self.as_value().is_unique())
    }

    /// Whether one of its variables is the only reference to a ranking.
    #[inline]
    pub(super) fn owns_ranking(&self) -> bool {
        self.fields().iter().any(|variable| variable.is_ranking() && variable.is_unique())
    }
}

/// What is to be done with each value of an R-expression.
#[derive(Clone)]
pub struct Cont(pub(super) Gc<Frame>);

/// The innermost step of a continuation.
pub struct Frame {
    pub(super) next: Next,
    /// The parts of a value that the rest of the search inspects.
    pub(super) demand: Demand,
    /// The parts of a value that are known to be tested for equality.
    pub(super) wanted: Wanted,
    /// The arrivals, anywhere, that have this continuation. They are forgotten with it.
    pub(super) seen: OnceCell<Box<RefCell<Seen>>>,
}

pub(super) enum Next {
    /// Bind the value and run a block. If explanations name the variable, a history is `waiting`.
    Bind { state: State, plan: &'static Plan, then: Cont, waiting: History },
    /// Make the value that of a world variable.
    Remember { variable: Value, then: Cont },
    /// Add the value to a table.
    Return(TableId),
    /// The value is an answer of the whole search.
    Answer,
}

impl Cont {
    #[inline]
    pub(super) fn new(next: Next, demand: Demand, wanted: Wanted) -> Self {
        Self(Gc::new(Frame { next, demand, wanted, seen: OnceCell::new() }))
    }
}

holds!(Cont: 0;);

impl Holds for Frame {
    fn each_held(&self, visit: Visit<'_>) {
        self.seen.get().inspect(|seen| seen.each_held(visit));
        match &self.next {
            Next::Bind { state, then, waiting, .. } => {
                waiting.each_held(visit);
                [state.as_value(), then.0.as_value()].into_iter().for_each(visit);
            }
            Next::Remember { variable, then } => [variable, then.0.as_value()].into_iter().for_each(visit),
            Next::Return(_) | Next::Answer => {}
        }
    }
}
