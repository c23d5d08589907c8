//! One block in; at most one choice, and the way on from each outcome, out.
//!
//! Evidence is used before anything is drawn. Arms that the continuation would rule out are dropped,
//! and a distribution whose value is known is only looked up:
//!
//! ```text
//! (gives (flip 0.2) #t)            settled, with the weight 0.2
//! (dist (0.2 'a) (0.8 (f)))        open, with a law of two arms
//! ```

use std::f64::consts::LN_10;
use std::fmt;

use super::law::Law;
use super::objects::{Pool, Pools};
use crate::graph::demand::Use;
use crate::graph::wanted::Wanted;
use crate::graph::{Arm, Block, Distribution, End, Purity, State, Step, Steps, Weight};
use crate::raise::{Fault, Raise, Result};
use crate::search::Shared;
use crate::value::{Gc, Opaque, Value};

/// The log weight of one unit of rank.
pub(super) const PER_RANK: f64 = -LN_10 / 1000.0;

/// What the continuation is known to ask of a value.
#[derive(Clone, Default)]
pub(super) struct Goal {
    pub(super) wanted: Wanted,
    /// Whether the value goes straight to `gives`, where a density counts.
    is_given: bool,
}

impl Goal {
    pub(super) fn is_same(&self, other: &Self) -> bool {
        self.is_given == other.is_given && self.wanted.same(&other.wanted)
    }

    /// The goal of the body of a world variable, to which `gives` does not reach.
    pub(super) fn without_density(self) -> Self {
        Self { is_given: false, ..self }
    }
}

/// What the prelude asks of a sampler, as the one element of a list for `either-of`. Any other
/// evaluator hands it back.
pub(crate) enum Request {
    /// Answered by `#t`.
    IsSampled,
    /// A uniform choice from a list of pools.
    OneOf(Value),
    /// The list of the objects of a pool.
    AllOf(Value),
    /// For a proposer: an object like this one, which no choice has taken.
    Unmet(Value),
    /// For a proposer: the arguments for which a random function has the value of this call of it.
    Alike(Value),
}

impl Opaque for Request {
    fn describe(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("#<request>")
    }

    fn content(&self) -> Option<Value> {
        matches!(self, Self::IsSampled).then_some(Value::VOID)
    }
}

/// What a block leads to.
pub(super) enum Fork {
    /// One way on, with its log weight.
    Settled(f64, Next),
    /// A choice, whose outcome is for [`Runner::take`].
    Open(Law),
}

/// The way on, under the [`Runner::binds`].
pub(super) enum Next {
    Fail,
    Pass(Value),
    Enter(State),
    Normalise(State),
    Recall(Value, State),
    AllOf(Value),
    Unmet(Value),
    Alike(Value),
}

/// Runs blocks.
pub(super) struct Runner {
    steps: Steps,
    /// The bodies that the latest block has put on the continuation, each with the goal of its result.
    pub(super) binds: Vec<(State, Goal)>,
    /// The goal of what the latest block leads to.
    pub(super) goal: Goal,
    /// Whether the weight of the latest block is a density.
    pub(super) has_density: bool,
    arms: Vec<Way>,
}

/// An arm, and how many of the binds it is under.
struct Way {
    weight: f64,
    depth: usize,
    end: End,
}

/// A second choice of one block, put off so that each block has at most one.
static DRAW: Block = Block::built_in(Purity::Pure, &[("", 2, &[Use::ALL])], |steps, state, _| {
    let [options] = state.into_fields();
    steps.either_of(options, None)
});

impl Runner {
    pub(super) fn new(steps: Steps) -> Self {
        Self { steps, binds: Vec::new(), goal: Goal::default(), has_density: false, arms: Vec::new() }
    }

    /// Runs `state` on `value`, towards `goal`.
    pub(super) fn run(&mut self, state: State, value: Value, goal: Goal) -> Result<Fork> {
        self.binds.clear();
        self.arms.clear();
        (self.goal, self.has_density) = (goal, false);
        let end = self.steps.run(state, value)?;
        for step in self.steps.drain() {
            match step {
                Step::Bind(body, _) => {
                    let inner =
                        Goal { wanted: self.goal.wanted.through(&body), is_given: body.given().is_some() };
                    self.binds.push((body, std::mem::replace(&mut self.goal, inner)));
                }
                Step::Arm { weight, arm, .. } => {
                    let end = match arm {
                        Arm::Code(state) => End::Enter(state),
                        Arm::Value(value) => End::Give(value),
                    };
                    self.arms.push(Way::new(log_weight(weight), self.binds.len(), end, &self.goal));
                }
                Step::Verdict(..) => {}
            }
        }
        match end {
            End::Draw(distribution, _) if self.arms.is_empty() => return self.draw(distribution),
            End::Each(list) if self.arms.is_empty() => match request(&list) {
                Some(request) => return Ok(answer(request)),
                None => list.elements().for_each(|value| self.add(0.0, End::Pass(value.clone()))),
            },
            end if self.arms.is_empty() => return Ok(Fork::Settled(0.0, next(end)?)),
            End::Done => {}
            end => self.add(0.0, end),
        }
        self.among_arms()
    }

    fn add(&mut self, weight: f64, end: End) {
        self.arms.push(Way::new(weight, self.binds.len(), end, &self.goal));
    }

    fn draw(&mut self, distribution: Gc<Distribution>) -> Result<Fork> {
        match (&*distribution, self.goal.wanted.whole()) {
            (Distribution::Continuous(continuous), Some(reading)) if self.goal.is_given => {
                self.has_density = true;
                match continuous.log_density_at(&reading.value) {
                    f64::INFINITY => {
                        Err(Raise::message(Fault::Contract, "gives: the density is infinite here"))
                    }
                    weight if weight.is_finite() => {
                        Ok(Fork::Settled(weight, Next::Pass(reading.value.clone())))
                    }
                    _ => Ok(Fork::Settled(0.0, Next::Fail)),
                }
            }
            (Distribution::Continuous(_), _) | (_, None) => Ok(match Law::built_in(distribution) {
                Law::BuiltIn(_, 0.0) => Fork::Settled(0.0, Next::Fail),
                law => Fork::Open(law),
            }),
            (_, Some(_)) => {
                for (value, probability) in distribution.outcomes_for(&self.goal.wanted) {
                    self.add(probability.ln(), End::Pass(value));
                }
                self.among_arms()
            }
        }
    }

    fn among_arms(&mut self) -> Result<Fork> {
        let mut possible = (0..self.arms.len()).filter(|&index| self.arms[index].weight.is_finite());
        Ok(match (possible.next(), possible.next()) {
            (None, _) => {
                self.binds.clear();
                Fork::Settled(0.0, Next::Fail)
            }
            (Some(only), None) => Fork::Settled(self.arms[only].weight, self.take_arm(only)?),
            _ => Fork::Open(Law::arms(self.arms.iter().map(|arm| arm.weight))),
        })
    }

    /// Whether [`take`](Self::take) can go on from `outcome`.
    pub(super) fn has(&self, outcome: &Value) -> bool {
        self.arms.is_empty() || outcome.as_small().is_some_and(|index| (index as usize) < self.arms.len())
    }

    /// The way on from an outcome of the open choice.
    pub(super) fn take(&mut self, outcome: &Value) -> Result<Next> {
        match outcome.as_small() {
            Some(index) if !self.arms.is_empty() => self.take_arm(index as usize),
            _ => Ok(Next::Pass(outcome.clone())),
        }
    }

    fn take_arm(&mut self, index: usize) -> Result<Next> {
        let is_mixed = self.arms.len() > 1;
        let Way { depth, end, .. } = self.arms.swap_remove(index);
        if let Some((_, goal)) = self.binds.drain(depth..).next() {
            self.goal = goal;
        }
        // A density cannot be added to the probability that another arm may give the same value.
        self.goal.is_given &= !is_mixed;
        next(end)
    }

    /// The outcome of the open choice that gives `value` at once, if one does.
    pub(super) fn outcome_giving(&self, law: &Law, value: &Value) -> Option<Value> {
        let outcome = match law {
            Law::Arms(_) => {
                let gives = |arm: &Way| matches!(&arm.end, End::Pass(own) | End::Give(own) if own == value);
                self.arms.iter().position(|arm| arm.depth == 0 && gives(arm))?.into()
            }
            _ if self.binds.is_empty() => value.clone(),
            _ => return None,
        };
        law.allows(&outcome).then_some(outcome)
    }
}

impl Way {
    fn new(weight: f64, depth: usize, end: End, goal: &Goal) -> Self {
        let is_unwanted = match &end {
            End::Give(value) if value.is_ranking() => false,
            End::Pass(value) | End::Give(value) => goal.wanted.unmet_by(value).is_some(),
            _ => false,
        };
        Self { weight: if is_unwanted { f64::NEG_INFINITY } else { weight }, depth, end }
    }
}

fn log_weight(weight: Weight) -> f64 {
    match weight {
        Weight::Tie => 0.0,
        Weight::Surprise(rank) => rank.cost() * PER_RANK,
        Weight::Chance(probability) => probability.ln(),
    }
}

fn request(list: &Value) -> Option<&Request> {
    list.as_pair()?.car.as_opaque()
}

fn answer(request: &Request) -> Fork {
    let next = match request {
        Request::OneOf(list) => {
            return Fork::Open(Law::Objects(Pools { list: list.clone(), are_abstract: false }));
        }
        Request::IsSampled => Next::Pass(Value::TRUE),
        Request::AllOf(last) if Pool(last).size() == 0 => Next::Pass(Value::NULL),
        Request::AllOf(last) => Next::AllOf(last.clone()),
        Request::Unmet(object) => Next::Unmet(object.clone()),
        Request::Alike(variable) => Next::Alike(variable.clone()),
    };
    Fork::Settled(0.0, next)
}

fn next(end: End) -> Result<Next> {
    Ok(match end {
        End::Done => Next::Fail,
        End::Give(value) if value.is_ranking() => Next::Enter(code(value)?),
        End::Pass(value) | End::Give(value) => Next::Pass(value),
        End::Each(list) => Next::Enter(DRAW.with([list])),
        End::Draw(distribution, _) => Next::Enter(DRAW.with([distribution.into()])),
        End::Enter(state) | End::Jump(state) | End::Call(state) | End::Share(state) => Next::Enter(state),
        End::Normalise(state) => Next::Normalise(state),
        End::Recall(variable, prior) => Next::Recall(variable, prior),
        End::Cut(..) | End::Limit(..) | End::Probe(_) => {
            return Err(Raise::fault(
                Fault::Contract,
                "one run cannot tell what `cut`, `limit` or `observe-e` gives",
            )
            .with_hint(
                "ask an exact question about that part, and put its answer in the model with `assoc->rf`",
            ));
        }
    })
}

/// The code that gives the values of a ranking, or a plain value.
pub(super) fn code(ranking: Value) -> Result<State> {
    Shared::of(ranking).bare_code()
}

#[cold]
pub(super) fn outside_proposer() -> Raise {
    Raise::fault(Fault::Contract, "`unmet` and `arguments-alike` are only for a proposer")
}
