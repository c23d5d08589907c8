//! Compiled ranked code, and the states made of it.

use std::ops::Range;
use std::sync::OnceLock;

use super::demand::Use;
use super::plan::Plan;
use super::{End, Fact, Reach, Steps, Twin};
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
    /// Whether the search branches after it, so that it pays to merge arrivals. If it binds nothing:
    /// whether it is the code of a ranking, or of a `limit`, that can lead to another like it.
    pub merges: bool,
    /// Whether it gives one value at no extra rank, unless it raises.
    pub is_certain: bool,
    /// How the live variables are used, and last how the value bound is.
    pub uses: &'static [Uses],
    /// What holds of the value bound whenever the block gives a result.
    pub facts: &'static [Fact],
    /// Where it is in the user's code.
    pub place: Option<Place>,
    /// What it can reach besides its variables.
    pub reach: &'static Reach,
    /// Whether its purity depends on what it holds.
    pub twin: Twin,
    /// Filled in by the search.
    pub plans: Plans,
}

/// The code of a block.
pub type Run = fn(&mut Steps, State, Value) -> Result<End>;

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
pub struct Plans(pub(crate) OnceLock<Box<Plan>>);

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
    pub(crate) const fn built_in(purity: Purity, uses: &'static [Uses], run: Run) -> Self {
        Self {
            run,
            purity,
            worldly: false,
            merges: false,
            is_certain: false,
            uses,
            facts: &[],
            place: None,
            reach: &Reach::NOTHING,
            twin: Twin::None,
            plans: Plans::new(),
        }
    }

    /// The same block, but one that may read world variables.
    pub(crate) const fn in_world(mut self) -> Self {
        self.worldly = true;
        self
    }

    /// The same block, as the pure one of a pair.
    pub const fn judged(mut self) -> Self {
        self.twin = Twin::Judged;
        self
    }

    /// The other one of that pair.
    pub const fn unjudged(&'static self) -> Self {
        let Self { run, worldly, merges, is_certain, uses, place, reach, .. } = *self;
        let (purity, twin) = (Purity::Impure, Twin::Unjudged(self));
        Self {
            run,
            purity,
            worldly,
            merges,
            is_certain,
            uses,
            facts: &[],
            place,
            reach,
            twin,
            plans: Plans::new(),
        }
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
    /// Whether it may be skipped, repeated or put off.
    #[inline]
    pub(crate) fn purity(&self) -> Purity {
        self.purity
    }

    /// Whether it may read a world variable.
    #[inline]
    pub(crate) fn is_worldly(&self) -> bool {
        self.worldly
    }

    /// Whether it is the test of a `gives`.
    #[inline]
    pub(crate) fn is_gives(&self) -> bool {
        matches!(self.facts, [_, Fact::Gives, ..])
    }

    /// The value that it waits for, if it is the test of a `gives`.
    #[inline]
    pub(crate) fn given(&self) -> Option<Value> {
        let [Fact::Equals(_, known, path), Fact::Gives, ..] = self.facts else { return None };
        known.part(*path, self)
    }

    /// Whether one search of it may stand for another. It must not be impure. Nor may it be the only
    /// owner of a ranking: then no other state can equal it, and to keep it in a table would only stop
    /// that ranking from being spliced.
    #[inline]
    pub(crate) fn can_share(&self) -> bool {
        self.purity() != Purity::Impure && !(self.owns_ranking() && self.as_value().is_unique())
    }

    /// Whether one of its variables is the only reference to a ranking, and so unlike any other's.
    #[inline]
    pub(crate) fn owns_ranking(&self) -> bool {
        self.fields().iter().any(|variable| variable.is_sole_ranking() && variable.recurring_code().is_none())
    }
}

/// A piece of the source: an arm, a test, or the source of a variable.
#[derive(Debug)]
pub struct Site {
    /// Where it starts, unless it is built in.
    pub place: Option<Place>,
    /// Its text or, if it is built in, the name of its procedure.
    pub text: &'static str,
}

/// A variable of a ranked let.
pub struct Binding {
    /// Its name.
    pub name: &'static str,
    /// The expression that gives its values.
    pub source: &'static Site,
}
