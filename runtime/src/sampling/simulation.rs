//! Running a model forwards: code and a world in; one value, its world and its weight out.
//!
//! Each choice is drawn by its shares, so the weight that is left is that of the evidence. This is
//! likelihood weighting, with world variables drawn when they are first read (Milch and others,
//! "Approximate Inference for Infinite Contingent Bayesian Networks").

use rand::RngExt;

use super::exact::Exact;
use super::objects::Pool;
use super::runner::{Fork, Goal, Next, Runner, code, outside_proposer};
use super::trace::Trace;
use super::{Generator, count_block, endless_run, inner_observe};
use crate::graph::{State, Steps};
use crate::raise::{Raise, Result};
use crate::search::world;
use crate::stack::check_stack;
use crate::value::Value;

/// A run of more blocks than this is taken to be endless.
const LONGEST_RUN: u64 = 200_000_000;
/// The same, for the depth of its continuation.
const DEEPEST_RUN: usize = 20_000_000;
/// An inner `observe` is tried this often before it is summed instead, and before it is given up.
const TRIES: [u32; 2] = [100, 1_000_000];
/// A log weight above this is more than rounded tables explain.
const ABOVE_ONE: f64 = 1.1e-3;

/// Where one run stands.
#[derive(Clone)]
pub(super) struct Run {
    world: Value,
    /// The logarithm of its weight over the chance of its draws.
    pub(super) weight: f64,
    /// The part of that which comes from factors above 1.
    pub(super) excess: f64,
    /// It fails once the rest of its weight is below this.
    floor: f64,
    /// Whether other runs may have gone another way by now.
    has_chosen: bool,
}

impl Run {
    pub(super) const NEW: Self =
        Self { world: Value::NULL, weight: 0.0, excess: 0.0, floor: f64::NEG_INFINITY, has_chosen: false };

    /// A run that survives with the probability of its weight, leaving out the excess.
    pub(super) fn on_trial(random: &mut Generator) -> Self {
        Self { floor: random.random::<f64>().ln(), ..Self::NEW }
    }

    /// The same run with a weight of 1, as after resampling.
    pub(super) fn restarted(&self) -> Self {
        Self { weight: 0.0, excess: 0.0, ..self.clone() }
    }

    fn weigh(&mut self, weight: f64) {
        self.weight += weight;
        if weight > ABOVE_ONE {
            self.excess += weight;
        }
    }

    /// The object that an individual is. Labels are given out in the order of meeting.
    fn meet(&mut self, pool: Pool, individual: usize) -> Value {
        let met = self.met(pool);
        if individual >= met {
            self.world = world::extend(&self.world, &pool.labelled(0), &(met + 1).into());
        }
        pool.labelled(individual.min(met) + 1)
    }

    fn met(&self, pool: Pool) -> usize {
        world::find(&self.world, &pool.labelled(0)).and_then(Value::as_small).map_or(0, |met| met as usize)
    }
}

enum Frame {
    Bind(State, Goal),
    Remember(Value),
}

/// Runs models forwards.
pub(super) struct Simulation {
    pub(super) random: Generator,
    runner: Runner,
    frames: Vec<Frame>,
    exact: Exact,
    /// The blocks that have been run.
    pub(super) work: u64,
    /// Whether a density has been weighed.
    pub(super) has_density: bool,
    /// Whether its error is that the model cannot be simulated, and no error of the model's.
    pub(super) is_stuck: bool,
}

impl Simulation {
    pub(super) fn new(random: Generator) -> Self {
        let (runner, exact) = (Runner::new(Steps::for_sums()), Exact::default());
        Self { random, runner, frames: Vec::new(), exact, work: 0, has_density: false, is_stuck: false }
    }

    /// The value of `state` in one run, unless that fails. A proposer reads its world from a `trace`.
    pub(super) fn run(
        &mut self,
        state: State,
        run: &mut Run,
        trace: Option<&mut Trace>,
    ) -> Result<Option<Value>> {
        let base = self.frames.len();
        let value = self.follow(state, run, trace, false);
        self.frames.truncate(base);
        value
    }

    /// The world variable that `call`, a call of a random function, ends by reading.
    pub(super) fn variable(&mut self, call: &Value, trace: &mut Trace) -> Result<Option<Value>> {
        let base = self.frames.len();
        let variable = self.follow(code(call.clone())?, &mut Run::NEW.clone(), Some(trace), true);
        self.frames.truncate(base);
        variable
    }

    fn follow(
        &mut self,
        mut state: State,
        run: &mut Run,
        mut trace: Option<&mut Trace>,
        wants_variable: bool,
    ) -> Result<Option<Value>> {
        check_stack()?;
        let (base, limit) = (self.frames.len(), self.work + LONGEST_RUN);
        let (mut input, mut goal) = (Value::VOID, Goal::default());
        loop {
            count_block(&mut self.work)?;
            if self.work > limit || self.frames.len() > DEEPEST_RUN {
                return Err(self.stuck(endless_run()));
            }
            let next = match self.runner.run(state, std::mem::replace(&mut input, Value::VOID), goal)? {
                Fork::Settled(weight, next) => {
                    self.has_density |= self.runner.has_density;
                    run.weigh(weight);
                    next
                }
                Fork::Open(law) => {
                    let outcome = law.draw(&mut self.random, |pool, individual| match &mut trace {
                        Some(trace) => trace.census.name(pool, individual),
                        None => run.meet(pool, individual),
                    });
                    run.weigh(law.log_mass(&outcome));
                    run.has_chosen = true;
                    self.runner.take(&outcome)?
                }
            };
            if run.weight - run.excess < run.floor {
                return Ok(None);
            }
            self.frames.extend(self.runner.binds.drain(..).map(|(body, goal)| Frame::Bind(body, goal)));
            goal = std::mem::take(&mut self.runner.goal);
            let value = match (next, trace.as_deref_mut()) {
                (Next::Fail, _) => None,
                (Next::Pass(value), _) => Some(value),
                (Next::Normalise(body), trace) if run.has_chosen => self.normalised(&body, run, trace)?,
                // Before the first choice, normalising divides all runs alike.
                (Next::Enter(body) | Next::Normalise(body), _) => {
                    state = body;
                    continue;
                }
                (Next::Recall(variable, _), _) if wants_variable && self.frames.len() == base => {
                    return Ok(Some(variable));
                }
                (Next::Recall(variable, _), Some(trace)) => trace.value_of(&variable).cloned(),
                (Next::Recall(variable, prior), None) => match world::find(&run.world, &variable) {
                    Some(value) => Some(value.clone()),
                    None => {
                        self.frames.push(Frame::Remember(variable));
                        (state, goal) = (prior, goal.without_density());
                        continue;
                    }
                },
                (Next::AllOf(last), _) => {
                    let pool = Pool(&last);
                    run.world = world::extend(&run.world, &pool.labelled(0), &pool.size().into());
                    Some(pool.members())
                }
                (Next::Unmet(object), Some(trace)) => Some(trace.census.unmet(&object)?),
                (Next::Alike(call), Some(trace)) => {
                    self.variable(&call, trace)?.and_then(|variable| trace.arguments_alike(&variable))
                }
                (Next::Unmet(_) | Next::Alike(_), None) => return Err(outside_proposer()),
            };
            let Some(value) = value else { return Ok(None) };
            (state, goal) = loop {
                match if self.frames.len() > base { self.frames.pop() } else { None } {
                    Some(Frame::Bind(body, goal)) => break (body, goal),
                    Some(Frame::Remember(variable)) => {
                        run.world = world::extend(&run.world, &variable, &value)
                    }
                    None if wants_variable => {
                        return Err(Raise::contract("a call of a random function", &value));
                    }
                    None => return Ok(Some(value)),
                }
            };
            input = value;
        }
    }

    /// A draw from what `body` gives in this world, by rejection or else by summing.
    fn normalised(
        &mut self,
        body: &State,
        run: &mut Run,
        mut trace: Option<&mut Trace>,
    ) -> Result<Option<Value>> {
        let had_density = std::mem::take(&mut self.has_density);
        let mut can_sum = !body.is_worldly();
        for tries in 0..TRIES[1] {
            let mut inner = Run { world: run.world.clone(), ..Run::on_trial(&mut self.random) };
            let value = self.run(body.clone(), &mut inner, trace.as_deref_mut())?;
            let is_unbounded = inner.excess > 0.0 || self.has_density;
            if can_sum && (is_unbounded || tries == TRIES[0] || self.exact.knows(body)) {
                match self.exact.draw(body, &mut self.random)? {
                    Some(value) => {
                        self.has_density = had_density;
                        return Ok(value);
                    }
                    None => can_sum = false,
                }
            }
            if is_unbounded {
                break;
            }
            if value.is_some() {
                (run.world, self.has_density) = (inner.world, had_density);
                return Ok(value);
            }
        }
        Err(self.stuck(inner_observe()))
    }

    fn stuck(&mut self, raise: Raise) -> Raise {
        self.is_stuck = true;
        raise
    }
}
