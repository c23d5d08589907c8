//! `mcmc`: a ranking in; its values with their shares, and how far to trust those, out.
//!
//! The chains start from independent runs and take turns. The first quarter of each is a warm-up,
//! in which the moves are tuned and nothing is counted.

use rand::RngExt;

use super::chain::{Chain, Effort};
use super::estimate::{Counts, Estimate, Record};
use super::generator;
use super::runner::code;
use super::tally::Tally;
use crate::program::standing::Standing;
use crate::raise::Result;
use crate::value::Value;

/// The steps of one turn.
const TURN: u64 = 4096;
/// The fewest and the most times that a long chain is counted.
const COUNTS: (u64, u64) = (8, 250_000);

/// A chain that is being counted.
struct Counted {
    chain: Chain,
    counts: Counts,
    has_moved: bool,
}

/// Estimates the posterior of `ranking`.
pub(crate) fn mcmc(ranking: &Value, effort: &Effort) -> Result<Estimate> {
    Ok(run_chains(ranking, effort)?.estimate(effort))
}

/// What the chains on `ranking` count.
pub(crate) fn run_chains(ranking: &Value, effort: &Effort) -> Result<Record> {
    let standing = Standing::begin("running chains");
    let (model, mut seeds) = (code(ranking.clone())?, generator(effort.seed));
    let start = |_| Chain::start(&model, false, effort, generator(seeds.random()));
    let mut chains = (0..effort.chains).map(start).collect::<Result<Vec<_>>>()?;
    let (warm_up, work) = (effort.steps / 4, chains.iter().map(|chain| chain.trace.work).sum::<u64>());
    for done in (0..warm_up).step_by(TURN as usize) {
        standing.say(format_args!("warming up, at step {done} of {}", effort.steps));
        for chain in &mut chains {
            (done..warm_up.min(done + TURN)).try_for_each(|_| chain.step().map(drop))?;
        }
    }
    // Counts are spaced so that getting the answers takes no more work than the steps do.
    let work = chains.iter().map(|chain| chain.trace.work).sum::<u64>().saturating_sub(work);
    chains.iter_mut().try_for_each(|chain| chain.answer().map(drop))?;
    let cost = chains.iter().map(|chain| chain.trace.cost_of_answer() as u64).sum::<u64>();
    let left = effort.steps - warm_up;
    let stride =
        (cost.saturating_mul(warm_up) / work.max(1)).min(left / COUNTS.0).max(left.div_ceil(COUNTS.1));
    let (mut chains, mut tally) =
        (chains.into_iter().map(Counted::new).collect::<Vec<_>>(), Tally::default());
    for done in (0..left).step_by(TURN as usize) {
        standing.say(format_args!("after {} of {} steps, {tally}", warm_up + done, effort.steps));
        for counted in &mut chains {
            for step in done..left.min(done + TURN) {
                counted.has_moved |= counted.chain.step()?;
                if (left - 1 - step).is_multiple_of(stride) {
                    counted.count(&mut tally)?;
                }
            }
        }
    }
    let counts = |Counted { chain, counts, .. }| Counts { acceptance: chain.acceptance, ..counts };
    Ok(Record { values: tally.into_values(), chains: chains.into_iter().map(counts).collect() })
}

impl Counted {
    fn new(mut chain: Chain) -> Self {
        (chain.is_warming, chain.acceptance) = (false, Default::default());
        Self { chain, counts: Counts::default(), has_moved: true }
    }

    fn count(&mut self, tally: &mut Tally) -> Result<()> {
        let position = match self.counts.positions.last() {
            Some(&position) if !self.has_moved => {
                tally.add_at(position, 1.0);
                position
            }
            _ => tally.add(&self.chain.answer()?, 1.0),
        };
        self.counts.positions.push(position);
        self.counts.scores.push(self.chain.trace.score);
        self.has_moved = false;
        Ok(())
    }
}
