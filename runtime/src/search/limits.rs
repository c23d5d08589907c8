//! `limit`: the first few values of a ranking, normalised.
//!
//! Its body has a search of its own, which needs whole values only of the answers that it reaches.
//! But a `limit` within a recursion is a scope, so that equal ones are shared and a cycle ends.
//!
//! It keeps a value in every world that gives it. Further worlds are sought only if later code may
//! read them, since that search has no end of its own.

use rustc_hash::FxHashSet;

use super::scopes::Purpose;
use super::{Cont, Search, Shared};
use crate::graph::demand::Use;
use crate::graph::{Block, End, Purity, State};
use crate::raise::Result;
use crate::value::Value;

/// The values that a `limit` has kept, and how many more it may.
pub(super) struct Quota {
    left: usize,
    seeks_worlds: bool,
    kept: FxHashSet<Value>,
}

impl Quota {
    pub(super) fn new(count: usize, seeks_worlds: bool) -> Self {
        Self { left: count, seeks_worlds, kept: FxHashSet::default() }
    }

    pub(super) fn seeks_worlds(&self) -> bool {
        self.seeks_worlds
    }

    /// Whether nothing more is to be found.
    pub(super) fn is_met(&self) -> bool {
        self.left == 0 && !self.seeks_worlds
    }

    /// Whether `value` is one of the first, and is wanted in this world.
    pub(super) fn keeps(&mut self, value: &Value) -> bool {
        if self.left > 0 && self.kept.insert(value.clone()) {
            self.left -= 1;
            return true;
        }
        self.seeks_worlds && self.kept.contains(value)
    }

    /// The same, for an answer of a whole search, which gives a value twice only in different worlds.
    pub(super) fn keeps_distinct(&mut self, value: &Value) -> bool {
        if self.seeks_worlds {
            return self.keeps(value);
        }
        self.left -= 1;
        true
    }
}

impl Search {
    /// Gives `k` the first `count` values of `body`, less their least rank.
    pub(super) fn limit(&mut self, k: &Cont, count: usize, body: State) -> Result<()> {
        static WHOLE: Block = whole();
        if count == 0 {
            return Ok(());
        }
        let seeks_worlds = k.0.reads_world && body.reaches_worlds();
        if body.merges && body.can_share() {
            let k = self.bind(k, WHOLE.with([]));
            self.open_scope(&k, body, Purpose::Limit { count, seeks_worlds });
            return Ok(());
        }
        let world = self.world_for(&body);
        let ranking = if seeks_worlds || !world.is_null() {
            Shared::in_world(body, world, seeks_worlds)
        } else {
            Shared::lazy(body)
        };
        self.start_cursor(k, ranking, Some(Quota::new(count, seeks_worlds)));
        Ok(())
    }
}

/// A block that passes its value on, and so keeps all that comes before it from merging on parts.
pub(super) const fn whole() -> Block {
    Block::built_in(Purity::Pure, &[("value", 1, &[Use::ALL])], |_, _, value| Ok(End::Pass(value)))
}
