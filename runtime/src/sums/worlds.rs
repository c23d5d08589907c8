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
    /// Whether it takes no liberties, and so will never have to start over.
    is_strict: bool,
    has_taken_liberties: bool,
    /// Whether it has to start over.
    pub(super) is_spoilt: bool,
}

impl Worlds {
    /// What the next exploration may do, given what this one has learnt.
    pub(super) fn renew(&mut self, is_strict: bool) -> Self {
        Self {
            kept: std::mem::take(&mut self.kept),
            is_strict: is_strict || self.is_strict,
            ..Self::default()
        }
    }

    /// Takes no more liberties. Returns false if impure code may not run, because some were taken.
    #[inline]
    pub(super) fn allow_effects(&mut self) -> bool {
        self.is_strict = true;
        self.is_spoilt |= self.has_taken_liberties;
        !self.is_spoilt
    }
}

/// The function of which a variable is a call.
fn function(variable: &Value) -> &Value {
    variable.as_pair().map_or(const { &Value::NULL }, |call| &call.car)
}

impl Explorer {
    /// Passes on the value of a world variable. If it has none yet, `prior` gives those that it can get.
    pub(super) fn recall(&mut self, mut runs: Runs, variable: Value, prior: State) {
        runs.is_under_gives = false;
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
                self.worlds.has_taken_liberties = true;
                runs.world = world::extend(&runs.world, &variable, &FORGOTTEN);
                self.enter(runs, prior);
            }
        }
    }

    pub(super) fn meet_in_like_worlds(&mut self, runs: Runs, call: &State) -> Option<Runs> {
        let likeness = runs.world.clone();
        self.meet_at_call(runs, call, &likeness)
    }
}
