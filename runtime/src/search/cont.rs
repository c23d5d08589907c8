//! Continuations: what the search does with the values of an R-expression.

use std::cell::{OnceCell, RefCell};

use super::History;
use super::merge::Seen;
use super::tables::TableId;
use crate::collector::{Holds, Visit, holds};
use crate::graph::State;
use crate::graph::plan::{Demand, Plan};
use crate::graph::wanted::Wanted;
use crate::value::{Gc, Value};

/// What is to be done with each value of an R-expression.
#[derive(Clone)]
pub(super) struct Cont(pub(super) Gc<Frame>);

/// The innermost step of a continuation.
pub struct Frame {
    pub(super) next: Next,
    /// The parts of a value that the rest of the search inspects.
    pub(super) demand: Demand,
    /// The parts of a value that are known to be tested for equality.
    pub(super) wanted: Wanted,
    /// Whether the rest of the search may read a world variable.
    pub(super) reads_world: bool,
    /// The arrivals, anywhere, that have this continuation. They are forgotten with it.
    pub(super) seen: OnceCell<Box<RefCell<Seen>>>,
}

pub(super) enum Next {
    /// Bind the value and run a block. If explanations name the variable, a history is `waiting`.
    Bind { state: State, plan: &'static Plan, then: Cont, waiting: History },
    /// Make the value that of a world variable, whose prior was entered after a history.
    Remember { variable: Value, then: Cont, before: History },
    /// Add the value to a table.
    Return(TableId),
    /// The value is an answer of the whole search.
    Answer,
}

impl Cont {
    #[inline]
    pub(super) fn new(next: Next, demand: Demand, wanted: Wanted, reads_world: bool) -> Self {
        Self(Gc::new(Frame { next, demand, wanted, reads_world, seen: OnceCell::new() }))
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
            Next::Remember { variable, then, before } => {
                before.each_held(visit);
                [variable, then.0.as_value()].into_iter().for_each(visit);
            }
            Next::Return(_) | Next::Answer => {}
        }
    }
}
