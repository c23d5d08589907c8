//! `sample`: a ranking in; independent draws from its posterior out.
//!
//! A simulated run is kept with the probability of its weight, which makes the draws exact. Where
//! that is slow, or weights above 1 leave it no bound, the draws are made from the exact sums.

use super::runner::code;
use super::simulation::{Run, Simulation};
use super::{exact, generator, no_run};
use crate::graph::State;
use crate::program::standing::Standing;
use crate::raise::{Fault, Raise, Result};
use crate::value::Value;

/// The blocks that may go to rejected runs before summing is tried: at first, and for each draw.
const PATIENCE: (u64, u64) = (200_000, 2_000);
/// The same for a model that cannot be summed, before the question is given up.
const ENDURANCE: (u64, u64) = (100_000_000, 100_000_000);
/// Weights above 1 count as constant once this many runs have agreed on them.
const WITNESSES: usize = 200;

/// Why rejection has stopped.
enum Halt {
    Slow,
    Stuck(Raise),
}

/// `count` independent draws from the posterior of `ranking`.
pub(crate) fn sample(count: usize, ranking: &Value, seed: u64) -> Result<Vec<Value>> {
    let state = code(ranking.clone())?;
    let mut simulation = Simulation::new(generator(seed));
    let mut draws = Vec::new();
    let Some(halt) = reject(&mut simulation, &state, count, &mut draws, PATIENCE)? else { return Ok(draws) };
    if let Some(draws) = exact::draws(&state, count, &mut simulation.random)? {
        return if draws.is_empty() { Err(no_run()) } else { Ok(draws) };
    }
    let halt = match halt {
        Halt::Slow => reject(&mut simulation, &state, count, &mut draws, ENDURANCE)?,
        stuck => Some(stuck),
    };
    match halt {
        None => Ok(draws),
        Some(Halt::Slow) => Err(no_run()),
        Some(Halt::Stuck(raise)) => Err(raise),
    }
}

fn reject(
    simulation: &mut Simulation,
    state: &State,
    count: usize,
    draws: &mut Vec<Value>,
    (mut allowance, for_each): (u64, u64),
) -> Result<Option<Halt>> {
    let standing = Standing::begin("sampling");
    let (mut excess, mut said) = (None, 0);
    while draws.len() < count || excess.is_some_and(|excess| excess > 0.0) && draws.len() < WITNESSES {
        let (mut run, before) = (Run::on_trial(&mut simulation.random), simulation.work);
        let value = match simulation.run(state.clone(), &mut run, None) {
            Err(raise) if simulation.is_stuck => return Ok(Some(Halt::Stuck(raise))),
            outcome => outcome?,
        };
        if simulation.has_density
            || value.is_some() && (*excess.get_or_insert(run.excess) - run.excess).abs() > 1e-9
        {
            return Ok(Some(Halt::Stuck(unbounded())));
        }
        match (value, allowance.checked_sub(simulation.work - before)) {
            (Some(value), _) => {
                draws.push(value);
                allowance = allowance.saturating_add(for_each.max(10 * (simulation.work - before)));
            }
            (None, Some(left)) => allowance = left,
            (None, None) => return Ok(Some(Halt::Slow)),
        }
        if simulation.work >= said {
            said = simulation.work + 100_000;
            standing.say(format_args!("{} of {count} draws are made", draws.len()));
        }
    }
    draws.truncate(count);
    Ok(None)
}

#[cold]
fn unbounded() -> Raise {
    Raise::fault(
        Fault::Contract,
        "cannot draw exactly from continuous choices that a density or `either` weighs",
    )
    .with_hint("`mcmc` and `particle-filter` estimate such a posterior")
}
