//! The questions that are about all the runs of a grounded model: totals, marginals and draws.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::model::{Body, Model};
use super::paths::Path;
use super::report::Watch;
use super::{Fuel, Halt, Kind, Pace, Semiring};
use crate::factors::{self, FactorGraph};
use crate::graph::demand::Use;
use crate::graph::{Block, End, Purity, Rank, State, Support};
use crate::symbolic::{self, Variable, holds_unknown, spine, whole};
use crate::value::Value;

/// Values with their probabilities, likeliest first, or with their normalised ranks, least first.
pub(crate) type Rows = Vec<(Value, f64)>;

/// A model that has been grounded to its end, and in which no run goes wrong.
pub(crate) struct Grounded {
    model: Model,
    fuel: Fuel,
    /// None if no run gives one.
    value: Option<Value>,
}

/// A part of the answer, as the value that it has in each state of one variable, or in all runs.
enum Part {
    Chosen(Variable, Rc<Support>),
    Certain(Value),
}

const fn looking(run: crate::graph::Run) -> Block {
    Block::built_in(Purity::Pure, &[("", 2, &[Use::ALL])], run)
}

/// Gives its variable, made known, in a box. So the results are not merged part by part.
static WHOLE: Block = looking(|_, state, _| Ok(End::Pass(Value::opaque(Sealed(whole(&state.fields()[0]))))));
static SPINE: Block = looking(|_, state, _| Ok(End::Pass(spine(&state.fields()[0]))));

struct Sealed(Value);

impl crate::value::Opaque for Sealed {
    fn describe(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("#<value>")
    }

    fn content(&self) -> Option<Value> {
        Some(self.0.clone())
    }
}

fn unsealed(value: &Value) -> Value {
    value.as_opaque::<Sealed>().map_or_else(|| value.clone(), |sealed| sealed.0.clone())
}

impl Grounded {
    /// Grounds `code`.
    pub(crate) fn new(code: State, semiring: Semiring, fuel: Fuel, pace: Pace) -> Result<Self, Halt> {
        let (mut model, end) = Model::of(code, semiring, fuel, false, pace)?;
        if model.cut != Rank::INFINITE || model.limit.is_some() {
            return Err(Kind::Normalises.into());
        }
        model.rule_out_hazards(pace)?;
        Ok(Self { model, fuel, value: end.and_then(Path::into_value) })
    }

    fn graph(&self) -> FactorGraph {
        self.model.graph(self.model.mark(), Body::QUESTION)
    }

    /// The natural logarithm of the total weight.
    pub(crate) fn log_likelihood(&self, pace: Pace) -> Result<f64, Halt> {
        let total = if self.value.is_some() { self.model.total(&self.graph(), pace)? } else { f64::INFINITY };
        self.normalised(total, pace)
    }

    fn normalised(&self, total: f64, pace: Pace) -> Result<f64, Halt> {
        Ok(match self.model.normalised.filter(|_| total < f64::INFINITY) {
            Some(mark) => self.model.total(&self.model.graph(mark, Body::QUESTION), pace)? - total,
            None => 0.0 - total,
        })
    }

    /// The distribution of the value.
    pub(crate) fn posterior(mut self, pace: Pace) -> Result<Rows, Halt> {
        let Some(value) = self.value.take() else { return Ok(Vec::new()) };
        Ok(self.of_parts(vec![value], pace)?.pop().unwrap_or_default())
    }

    /// The distribution of each element, if the value is a list of one length.
    pub(crate) fn marginals(mut self, pace: Pace) -> Result<Vec<Rows>, Halt> {
        let Some(mut list) = self.value.take() else { return Ok(Vec::new()) };
        if !list.is_list() {
            let end =
                self.model.extend(self.fuel, pace, |grounder| grounder.ground(SPINE.with([list]), false))?;
            list = end.and_then(Path::into_value).filter(Value::is_list).ok_or(Kind::Unfollowed)?;
        }
        self.of_parts(list.elements().cloned().collect(), pace)
    }

    /// So many independent draws from the posterior, or none if there is no run.
    pub(crate) fn draws(
        mut self,
        count: usize,
        uniform: &mut dyn FnMut() -> f64,
        pace: Pace,
    ) -> Result<Vec<Value>, Halt> {
        let Some(value) = self.value.take() else { return Ok(Vec::new()) };
        let solutions = self.graph().sample(count, uniform, &mut Watch::default().pace(&self.model, pace))?;
        solutions.iter().map(|states| self.model.in_solution(states, |_| whole(&value))).collect()
    }

    /// The distribution of each of `values`, or nothing at all if there is no run.
    fn of_parts(&mut self, values: Vec<Value>, pace: Pace) -> Result<Vec<Rows>, Halt> {
        let parts = self.model.extend(self.fuel, pace, |grounder| {
            let part = |mut value: Value| {
                let plain = |value: &Value| {
                    symbolic::with(|unknowns| {
                        let (variable, values) = unknowns
                            .definition(value)
                            .map(|(variable, values)| (variable, values.clone()))?;
                        unknowns.are_plain(&values).then_some(Part::Chosen(variable, values))
                    })
                };
                if plain(&value).is_none() && holds_unknown(&value) {
                    let Some(known) = grounder.ground(WHOLE.with([value]), false)?.and_then(Path::into_value)
                    else {
                        return Ok(None);
                    };
                    value = known;
                }
                Ok(Some(plain(&value).unwrap_or(Part::Certain(value))))
            };
            values.into_iter().map(part).collect::<Result<Option<Vec<_>>, Halt>>()
        })?;
        let Some(parts) = parts else { return Ok(Vec::new()) };
        let chosen = |part: &Part| {
            if let Part::Chosen(variable, _) = part { Some(factors::Variable(*variable)) } else { None }
        };
        let variables: Vec<_> = parts.iter().filter_map(chosen).collect();
        let (graph, semiring) = (self.graph(), self.model.semiring);
        let (total, beliefs) = match semiring {
            _ if variables.is_empty() => (self.model.total(&graph, pace)?, Vec::new()),
            Semiring::Sums => {
                let (logarithm, beliefs) =
                    graph.marginals(&variables, &mut Watch::default().pace(&self.model, pace))?;
                (-logarithm, beliefs)
            }
            Semiring::Ranks => {
                let beliefs =
                    graph.min_marginals(&variables, &mut Watch::default().pace(&self.model, pace))?;
                (beliefs[0].iter().copied().fold(f64::INFINITY, f64::min), beliefs)
            }
        };
        if total == f64::INFINITY {
            return Ok(Vec::new());
        }
        let mut beliefs = beliefs.into_iter();
        let mut rows = |part| match part {
            Part::Certain(value) => {
                vec![(unsealed(&value), if semiring == Semiring::Sums { 1.0 } else { 0.0 })]
            }
            Part::Chosen(_, values) => {
                rows(&values, &beliefs.next().expect("each variable has its belief"), semiring, total)
            }
        };
        Ok(parts.into_iter().map(&mut rows).collect())
    }
}

/// The values that can happen, each once, given the belief in each state.
fn rows(support: &Support, belief: &[f64], semiring: Semiring, total: f64) -> Rows {
    let is_possible =
        |weight: f64| if semiring == Semiring::Sums { weight > 0.0 } else { weight < f64::INFINITY };
    let possible = support
        .values
        .iter()
        .zip(belief)
        .filter(|&(value, &weight)| is_possible(weight) && !value.is(&Value::PENDING));
    let mut rows: Rows = possible
        .map(|(value, &weight)| {
            (unsealed(value), if semiring == Semiring::Sums { weight } else { weight - total })
        })
        .collect();
    if semiring == Semiring::Ranks {
        rows.sort_by(|a, b| a.1.total_cmp(&b.1));
    }
    if !support.are_distinct() {
        let (all, mut places) = (std::mem::take(&mut rows), FxHashMap::default());
        for (value, weight) in all {
            let place = *places.entry(value.clone()).or_insert(rows.len());
            match rows.get_mut(place) {
                Some((_, sum)) if semiring == Semiring::Sums => *sum += weight,
                Some(_) => {}
                None => rows.push((value, weight)),
            }
        }
    }
    if semiring == Semiring::Sums {
        rows.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
    }
    rows
}

impl Model {
    /// The cost of all the runs of `graph` together.
    pub(super) fn total(&self, graph: &FactorGraph, pace: Pace) -> Result<f64, Halt> {
        let mut watch = Watch::default();
        let pace = &mut watch.pace(self, pace);
        Ok(match self.semiring {
            Semiring::Ranks => graph.least_cost(pace)?,
            Semiring::Sums => 0.0 - graph.log_partition(pace)?,
        })
    }
}
