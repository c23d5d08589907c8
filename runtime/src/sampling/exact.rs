//! What the samplers leave to the exact evaluators: draws past unlikely evidence, and the total
//! weight by which an inner `observe` divides.

use rand::RngExt;
use rustc_hash::FxHashMap;

use super::Generator;
use super::law::position;
use super::runner::PER_RANK;
use crate::ask::sums::{self, log_likelihood, posterior};
use crate::graph::{Distribution, State};
use crate::raise::{Cause, Raise, Result};
use crate::search::Shared;
use crate::value::{Sense, Value};

/// The most answers that are kept. A continuous parameter makes every question a new one.
const MOST_KEPT: usize = 1 << 16;

/// The answers about the code under forms that normalise, by its block and the hash of its variables.
#[derive(Default)]
pub(super) struct Exact(FxHashMap<(usize, u32), (State, Known)>);

#[derive(Default)]
struct Known {
    log_total: Option<f64>,
    posterior: Option<Vec<(Value, f64)>>,
}

impl Exact {
    fn known(&mut self, body: &State) -> &mut Known {
        if self.0.len() > MOST_KEPT {
            self.0.clear();
        }
        let hash = body.fields().iter().fold(0, crate::graph::plan::with_part);
        let key = (std::ptr::from_ref(**body).addr(), hash);
        let entry = self.0.entry(key).or_insert_with(|| (body.clone(), Known::default()));
        if !entry.0.fields().iter().zip(body.fields()).all(|(a, b)| a.same(b, Sense::State)) {
            *entry = (body.clone(), Known::default());
        }
        &mut entry.1
    }

    /// Whether a draw from `body` is only a look-up.
    pub(super) fn knows(&mut self, body: &State) -> bool {
        !self.0.is_empty() && self.known(body).posterior.is_some()
    }

    /// The logarithm of what normalising `body` divides by, if that can be told from `body` alone.
    pub(super) fn log_total(&mut self, body: &State, has_ranks: bool) -> Result<Option<f64>> {
        if body.is_worldly() {
            return Ok(None);
        }
        let known = self.known(body);
        if known.log_total.is_none() && has_ranks {
            known.log_total = Some(ranking(body).least_rank()?.cost() * PER_RANK);
        } else if known.log_total.is_none() {
            known.log_total = if_discrete(log_likelihood(&ranking(body)))?;
        }
        Ok(known.log_total)
    }

    /// A draw from `body`, or none if that is impossible; unless it makes continuous choices.
    pub(super) fn draw(&mut self, body: &State, random: &mut Generator) -> Result<Option<Option<Value>>> {
        let known = self.known(body);
        if known.posterior.is_none() {
            known.posterior = if_discrete(posterior(&ranking(body)))?;
        }
        Ok(known.posterior.as_ref().map(|rows| draw(rows, random)))
    }
}

/// Draws from `model`, or none if that is impossible; unless it makes continuous choices.
pub(super) fn draws(model: &State, count: usize, random: &mut Generator) -> Result<Option<Vec<Value>>> {
    let found = if_discrete(sums::draws(&ranking(model), count, &mut || random.random()))?;
    Ok(found
        .map(|found| found.unwrap_or_else(|rows| (0..count).map_while(|_| draw(&rows, random)).collect())))
}

fn draw(rows: &[(Value, f64)], random: &mut Generator) -> Option<Value> {
    rows.get(position(rows.iter().map(|row| row.1), random.random())).map(|row| row.0.clone())
}

fn ranking(code: &State) -> Shared {
    Shared::of(code.clone().into_ranking())
}

fn if_discrete<T>(answer: Result<T>) -> Result<Option<T>> {
    let message = |raise: &Raise| {
        if let Cause::Fault(_, message) = raise.cause() { Some(message.clone()) } else { None }
    };
    match answer {
        Err(raise) if message(&raise) == message(&Distribution::no_exact_draws()) => Ok(None),
        answer => answer.map(Some),
    }
}
