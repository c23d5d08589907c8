//! Worlds that forget.
//!
//! Runs meet only in equal worlds, and a world that keeps every variable is seldom equal to another.
//! But most variables, such as the ball that the third draw took, are read once. So at first a world
//! notes only *that* a variable has been read. If some run does read it again, the exploration
//! starts over, and keeps the variables of that function. That is unseen as long as the code is pure.
//!
//! ```text
//! (rlet* ([a (drawn 1)] [c (colour a)] [b (drawn 2)]) (colour b))       keeps `colour`, forgets `drawn`
//! ```

use rustc_hash::FxHashSet;

use super::explorer::Explorer;
use super::frontier::Runs;
use super::symmetry::Symmetry;
use crate::graph::State;
use crate::search::world;
use crate::value::Value;

/// What a world has in place of a value that it has forgotten.
const FORGOTTEN: Value = Value::UNDEFINED;

/// The liberties that an exploration takes with worlds.
#[derive(Default)]
pub(super) struct Worlds {
    /// The functions whose variables are kept.
    kept: FxHashSet<Value>,
    pub(super) symmetry: Symmetry,
    /// Whether it takes no liberties, and so will never have to start over.
    is_strict: bool,
    has_forgotten: bool,
    is_spoilt: bool,
}

impl Worlds {
    /// What the next exploration may do, given what this one has learnt.
    pub(super) fn renew(&mut self, is_strict: bool) -> Self {
        let is_strict = is_strict || self.is_strict;
        let symmetry = self.symmetry.renew(is_strict);
        Self { kept: std::mem::take(&mut self.kept), symmetry, is_strict, ..Self::default() }
    }

    /// Whether the exploration has to start over.
    #[inline]
    pub(super) fn is_spoilt(&self) -> bool {
        self.is_spoilt || self.symmetry.is_spoilt()
    }

    /// Takes no more liberties. Returns false if impure code may not run, because some were taken.
    #[inline]
    pub(super) fn allow_effects(&mut self) -> bool {
        self.is_strict = true;
        self.is_spoilt |= self.has_forgotten;
        self.symmetry.forbid();
        !self.is_spoilt()
    }
}

/// The function of which a variable is a call.
pub(super) fn function(variable: &Value) -> &Value {
    variable.as_pair().map_or(const { &Value::NULL }, |call| &call.car)
}

impl Explorer {
    /// Passes on the value of a world variable. If it has none yet, `prior` gives those that it can get.
    pub(super) fn recall(&mut self, mut runs: Runs, variable: Value, prior: State) {
        runs.is_under_gives = false;
        self.worlds.symmetry.notice(&variable);
        match world::find(&runs.world, &variable) {
            Some(value) if value.is(&FORGOTTEN) => {
                self.worlds.kept.insert(function(&variable).clone());
                self.worlds.is_spoilt = true;
            }
            Some(value) => self.pass(&runs, runs.term, value.clone()),
            None if self.worlds.is_strict || self.worlds.kept.contains(function(&variable)) => {
                runs.frame = self.remember(runs.frame, variable);
                self.enter(runs, prior);
            }
            None => {
                self.worlds.has_forgotten = true;
                runs.world = world::extend(&runs.world, &variable, &FORGOTTEN);
                self.enter(runs, prior);
            }
        }
    }
}
