//! `best-seen`: a ranking in; the value and the rank of the best run that a chain has seen out.
//!
//! This is simulated annealing on the chain of `mcmc`. Ranks have no scale of their own, so the
//! first steps measure what a move changes, and the temperature falls from about that.

use rand::RngExt;

use super::chain::{Chain, Effort};
use super::generator;
use super::runner::{PER_RANK, code};
use crate::graph::Rank;
use crate::program::standing::Standing;
use crate::raise::Result;
use crate::value::Value;

/// The steps that measure the moves.
const PROBES: usize = 200;
/// The first temperature over the median change of a move, and the last over the first.
const COOLING: (f64, f64) = (0.7, 0.04);

/// The value of the least surprising run that was seen, and its rank, which is not normalised.
/// At first a run that is worse by the rank `heat` is taken one time in ten.
pub(crate) fn best_seen(ranking: &Value, effort: &Effort, heat: Option<f64>) -> Result<(Value, Rank)> {
    let standing = Standing::begin("annealing");
    let (model, mut seeds) = (code(ranking.clone())?, generator(effort.seed));
    let mut best = (Value::VOID, f64::NEG_INFINITY);
    let rank = |score: f64| Rank::from_cost((score / PER_RANK).max(0.0));
    for _ in 0..effort.chains {
        let mut chain = Chain::start(&model, true, effort, generator(seeds.random()))?;
        let (mut changes, mut scale, mut due) = (Vec::new(), 0.0, 0);
        for step in 0..=effort.steps {
            // While the chain climbs, it is asked for its answer only as often as its steps pay for.
            let is_due = chain.trace.work >= due || step == effort.steps;
            if chain.trace.score > best.1 + 1e-9 && is_due {
                best = (chain.answer()?, chain.trace.score);
                due = chain.trace.work + (chain.trace.cost_of_answer() as u64).saturating_sub(1000);
                standing.say(format_args!(
                    "the best run so far gives {} at rank {}",
                    best.0.brief(),
                    rank(best.1)
                ));
            }
            if changes.len() < PROBES && chain.latest.abs() > 1e-9 {
                let change = std::mem::take(&mut chain.latest).abs();
                changes.insert(changes.partition_point(|&other| other < change), change);
                scale = changes[changes.len() / 2];
            }
            let share = step as f64 / effort.steps as f64;
            let first = heat.map_or(scale * COOLING.0, |rank| rank / 1000.0);
            chain.temperature = (first * COOLING.1.powf(share)).max(1e-9);
            if step < effort.steps {
                chain.step()?;
            }
        }
    }
    Ok((best.0, rank(best.1)))
}
