//! The runs that have not been followed yet, heaviest first.

use std::collections::BTreeMap;

use super::draws::Slope;
use super::equations::Term;
use super::frames::FrameId;
use crate::graph::State;
use crate::value::Value;

/// Tasks within a factor of two to this power take their turns depth first.
const BAND: u32 = 1;

/// Where some runs stand.
#[derive(Clone)]
pub(super) struct Runs {
    /// What they weigh together, from the start of their table.
    pub(super) term: Term,
    /// What is to be done with their values.
    pub(super) frame: FrameId,
    pub(super) world: Value,
    /// How many nodes lie on the first way here, with those of the answers that it has read.
    pub(super) depth: u32,
    /// Whether nothing has been chosen since a `gives` began to wait for their value.
    pub(super) is_under_gives: bool,
    /// Whether they have called the function of their own table.
    pub(super) has_recurred: bool,
}

pub(super) struct Task {
    pub(super) runs: Runs,
    pub(super) work: Work,
}

pub(super) enum Work {
    /// Run a block on a value.
    Run(State, Value),
    /// Give the values of a ranking.
    Consume(Value),
    /// Give the counts on one side of a mode.
    Descend(Box<Slope>),
    /// Give the readers of a table its answer with this index.
    Publish(usize),
}

#[derive(Default)]
pub(super) struct Frontier {
    /// The tasks that are due.
    due: Vec<Task>,
    /// Their band of weights.
    band: i64,
    waiting: BTreeMap<i64, Vec<Task>>,
}

impl Frontier {
    /// Adds a task whose weight is about two to the power `magnitude`.
    #[inline]
    pub(super) fn push(&mut self, task: Task, magnitude: i64) {
        match magnitude >> BAND {
            band if band >= self.band => self.due.push(task),
            band => self.waiting.entry(band).or_default().push(task),
        }
    }

    /// Adds a task that is to be next, whatever it weighs.
    #[inline]
    pub(super) fn push_due(&mut self, task: Task) {
        self.due.push(task);
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Option<Task> {
        self.due.pop().or_else(|| {
            (self.band, self.due) = self.waiting.pop_last()?;
            self.due.pop()
        })
    }

    #[inline]
    pub(super) fn due_count(&self) -> usize {
        self.due.len()
    }

    /// Takes out the tasks that are due, but for the first so many.
    pub(super) fn take_due(&mut self, kept: usize) -> Vec<Task> {
        self.due.split_off(kept)
    }

    /// Takes out all the tasks. None that is put back is due until its turn.
    pub(super) fn take_all(&mut self) -> impl Iterator<Item = Task> + use<> {
        self.band = i64::MAX;
        std::mem::take(&mut self.waiting).into_values().flatten().chain(self.take_due(0))
    }

    pub(super) fn tasks(&self) -> impl Iterator<Item = &Task> {
        self.waiting.values().flatten().chain(&self.due)
    }
}
