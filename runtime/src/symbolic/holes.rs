//! Holes: unknowns that stand for one known value each, to find out whether code looks at it.

use std::rc::Rc;

use super::{Unknowns, Variable};
use crate::graph::Support;
use crate::value::Value;

/// The holes of a trial. They are the newest unknowns, and have the newest variables.
pub(super) struct Holes {
    first_unknown: usize,
    first_variable: Variable,
    were_looked_at: Vec<bool>,
}

impl Unknowns {
    /// Begins a trial, in which holes can be made.
    pub(crate) fn begin_trial(&mut self) {
        let (first_unknown, first_variable) = (self.unknowns.len(), self.variables.len() as Variable);
        self.holes = Some(Holes { first_unknown, first_variable, were_looked_at: Vec::new() });
    }

    /// A hole for `value`.
    pub(crate) fn hole(&mut self, value: &Value) -> Value {
        self.holes.as_mut().expect("a trial has begun").were_looked_at.push(false);
        let variable = self.variable([true]);
        self.unknown(variable, Rc::new(Support::new([value.clone()].into())))
    }

    /// Notes that what a run does may depend on what the unknown at `index` stands for.
    #[inline]
    pub(super) fn note_look(&mut self, index: usize) {
        if let Some(holes) = &mut self.holes
            && let Some(flag) = holes.were_looked_at.get_mut(index.wrapping_sub(holes.first_unknown))
        {
            *flag = true;
        }
    }

    /// Forgets all that the trial has made, and says for each hole in turn whether it was looked at.
    pub(crate) fn end_trial(&mut self) -> Vec<bool> {
        self.begin_block(None, false);
        self.take_definitions();
        let holes = self.holes.take().expect("a trial has begun");
        self.unknowns.truncate(holes.first_unknown);
        self.variables.truncate(holes.first_variable as usize);
        self.possible.truncate(self.variables.last().map_or(0, |domain| domain.states.end));
        holes.were_looked_at
    }
}
