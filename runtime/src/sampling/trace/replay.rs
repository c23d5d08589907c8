//! The answer of a trace, where the trace itself has not kept that up to date.
//!
//! A change is not followed far through code that only carries it to the answer, such as a history.
//! So that code is run once more, along the nodes, with their choices and the values of the variables.

use super::arena::Id;
use super::{Ending, Trace};
use crate::graph::State;
use crate::raise::{Fault, Raise, Result};
use crate::sampling::count_block;
use crate::sampling::objects::Pool;
use crate::sampling::runner::{Fork, Goal, Next};
use crate::value::Value;

impl Trace {
    /// About how many blocks it took to get the latest answer, or would now.
    pub(in crate::sampling) fn cost_of_answer(&self) -> usize {
        if self.is_stale || self.shows_objects { self.size() } else { 0 }
    }

    /// The value of the run, which has a positive weight.
    pub(in crate::sampling) fn answer(&mut self, model: &State) -> Result {
        let answer = match &self.answer[0] {
            Some(answer) if !self.is_stale => answer.clone(),
            _ => self.replay(model.clone())?,
        };
        Ok(self.relabelled(&answer)?.unwrap_or(answer))
    }

    fn replay(&mut self, mut state: State) -> Result {
        let mut frames = Vec::<(Id, State, Goal)>::new();
        let (mut id, mut input, mut goal) = (self.root, Value::VOID, Goal::default());
        loop {
            count_block(&mut self.work)?;
            let node = &self.nodes[id];
            if !std::ptr::eq(node.plan.block, *state) {
                return Err(wayward());
            }
            let fork = self.runner.run(state, std::mem::replace(&mut input, Value::VOID), goal)?;
            let next = match (fork, &node.choice) {
                (Fork::Settled(_, next), _) => next,
                (Fork::Open(law), Some(choice))
                    if choice.law.is_like(&law) && self.runner.has(&choice.outcome) =>
                {
                    self.runner.take(&choice.outcome)?
                }
                (Fork::Open(_), _) => return Err(wayward()),
            };
            let mut children = node.children.iter().copied();
            for (body, goal) in self.runner.binds.drain(..) {
                frames.push((children.next().ok_or_else(wayward)?, body, goal));
            }
            goal = std::mem::take(&mut self.runner.goal);
            input = match (next, &node.end) {
                (Next::Pass(value), _) => value,
                (Next::AllOf(last), _) => Pool(&last).members(),
                (Next::Recall(..), &Ending::Reads(variable)) => {
                    self.variables.arena[variable].value.clone().ok_or_else(wayward)?
                }
                (Next::Enter(body) | Next::Normalise(body), _) => {
                    (id, state) = (children.next().ok_or_else(wayward)?, body);
                    continue;
                }
                _ => return Err(wayward()),
            };
            let Some(frame) = frames.pop() else { return Ok(input) };
            (id, state, goal) = frame;
        }
    }
}

#[cold]
fn wayward() -> Raise {
    Raise::fault(Fault::Contract, "the model has gone two ways on the same choices")
        .with_hint("a model for a chain must not depend on `random`, or on data that it changes")
}
