//! The answer of a trace, where the trace itself has not kept that up to date.
//!
//! A change is not followed through code that only carries it to the answer, such as a history, and
//! objects bear labels that no exact question would give them. So the model is run once more, along
//! the nodes, with their choices.

use rustc_hash::FxHashMap;

use super::arena::Id;
use super::{Choice, Ending, Trace};
use crate::graph::{Distribution, State};
use crate::raise::{Fault, Raise, Result};
use crate::sampling::count_block;
use crate::sampling::law::Law;
use crate::sampling::objects::Pool;
use crate::sampling::runner::{Fork, Goal, Next};
use crate::value::Value;

enum Frame {
    Bind(Id, State, Goal),
    Remember(Id),
}

/// The labels of the objects, in the order of meeting.
#[derive(Default)]
struct Labels {
    objects: FxHashMap<Value, Value>,
    met: FxHashMap<Value, usize>,
}

impl Trace {
    /// How many blocks it takes to get the answer.
    pub(in crate::sampling) fn cost_of_answer(&self) -> usize {
        if self.is_stale { self.size() } else { 0 }
    }

    /// The value of the run, which has a positive weight.
    pub(in crate::sampling) fn answer(&mut self, model: &State) -> Result {
        if let Some(answer) = self.answer[0].as_ref().filter(|_| !self.is_stale) {
            return Ok(answer.clone());
        }
        let mut values = vec![None; self.variables.arena.bound()];
        let (mut frames, mut labels) = (Vec::new(), Labels::default());
        let (mut id, mut state, mut input, mut goal) =
            (self.root, model.clone(), Value::VOID, Goal::default());
        loop {
            count_block(&mut self.work)?;
            let node = &self.nodes[id];
            if !std::ptr::eq(node.plan.block, *state) || frames.len() > 2 * self.nodes.len() {
                return Err(wayward());
            }
            let next = match (
                self.runner.run(state, std::mem::replace(&mut input, Value::VOID), goal)?,
                &node.choice,
            ) {
                (Fork::Settled(_, next), _) => next,
                (Fork::Open(law), Some(choice)) => {
                    self.runner.take(&labels.outcome(&law, choice).ok_or_else(wayward)?)?
                }
                (Fork::Open(_), None) => return Err(wayward()),
            };
            let mut children = node.children.iter().copied();
            for (body, goal) in self.runner.binds.drain(..) {
                frames.push(Frame::Bind(children.next().ok_or_else(wayward)?, body, goal));
            }
            goal = std::mem::take(&mut self.runner.goal);
            let value = match (next, &node.end) {
                (Next::Pass(value), _) => value,
                (Next::AllOf(last), Ending::Lists(own)) => labels.list(Pool(&last), Pool(own)),
                (Next::Enter(body) | Next::Normalise(body), _) => {
                    (id, state) = (children.next().ok_or_else(wayward)?, body);
                    continue;
                }
                (Next::Recall(_, prior), &Ending::Reads(variable)) => match values[variable as usize].clone()
                {
                    Some(value) => value,
                    None => {
                        frames.push(Frame::Remember(variable));
                        (id, state, goal) = (
                            self.variables.arena[variable].body.ok_or_else(wayward)?,
                            prior,
                            Goal::default(),
                        );
                        continue;
                    }
                },
                _ => return Err(wayward()),
            };
            (id, state, goal) = loop {
                match frames.pop() {
                    Some(Frame::Bind(id, body, goal)) => break (id, body, goal),
                    Some(Frame::Remember(variable)) => values[variable as usize] = Some(value.clone()),
                    None => return Ok(value),
                }
            };
            input = value;
        }
    }
}

impl Labels {
    /// The outcome of `law` that stands where that of `choice` stands in its own law.
    fn outcome(&mut self, law: &Law, choice: &Choice) -> Option<Value> {
        let outcome = match (law, &choice.law) {
            (Law::Objects(pools), Law::Objects(own)) => {
                let place = own.iter().position(|pool| pool.holds(&choice.outcome))?;
                self.meet(pools.iter().nth(place)?, choice.outcome.clone())
            }
            (Law::BuiltIn(distribution, _), Law::BuiltIn(own, _)) => match (&**distribution, &**own) {
                (Distribution::Categorical(table), Distribution::Categorical(own))
                    if !choice.outcome.is_unique_word() =>
                {
                    table
                        .support
                        .values
                        .get(*own.support.positions(&choice.outcome).first()? as usize)?
                        .clone()
                }
                _ => choice.outcome.clone(),
            },
            _ => law.allows(&choice.outcome).then(|| choice.outcome.clone())?,
        };
        Some(outcome)
    }

    /// What an object of the trace is called in `pool`.
    fn meet(&mut self, pool: Pool, object: Value) -> Value {
        let relabelled = self.objects.entry(object).or_insert_with(|| {
            let met = self.met.entry(pool.key()).or_default();
            *met += 1;
            pool.labelled(*met)
        });
        relabelled.clone()
    }

    /// What the objects of the trace's `own` pool are called in `pool`.
    fn list(&mut self, pool: Pool, own: Pool) -> Value {
        Value::list((1..=own.size()).map(|label| self.meet(pool, own.labelled(label))).collect::<Vec<_>>())
    }
}

#[cold]
fn wayward() -> Raise {
    Raise::fault(Fault::Contract, "the model has gone two ways on the same choices")
        .with_hint("a model for a chain must not depend on `random`, on data that it changes, or on a world variable that depends on itself")
}
