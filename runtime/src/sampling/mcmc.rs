//! `mcmc`: a ranking in; its values with their shares, and how far to trust those, out.
//!
//! The chains start from independent runs and take turns. The first quarter of each is a warm-up,
//! in which the moves are tuned and nothing is counted.

use std::fmt;

use rand::RngExt;

use super::chain::{Acceptance, Chain, Effort};
use super::diagnostics::{Mixing, mixing};
use super::generator;
use super::runner::code;
use super::tally::Tally;
use crate::number::to_f64;
use crate::program::standing::Standing;
use crate::raise::Result;
use crate::value::Value;

/// The steps of one turn.
const TURN: u64 = 4096;
/// The fewest and the most times that a long chain is counted.
const COUNTS: (u64, u64) = (8, 250_000);
/// The diagnostics look at this many of the likeliest values, and of the elements of a list.
const WATCHED: usize = 8;
/// Above this R-hat the chains disagree, and below this effective size they are too short.
const DOUBTFUL: Mixing = Mixing { r_hat: 1.05, effective: 100.0 };

/// What the chains have found.
pub(crate) struct Estimate {
    /// The values and their shares, likeliest first.
    pub(crate) shares: Vec<(Value, f64)>,
    /// The share of the built-in moves that was accepted.
    pub(crate) acceptance: f64,
    /// The same for the proposer's.
    proposer_acceptance: Option<f64>,
    /// The worst R-hat of the log weight and of the values.
    pub(crate) r_hat: f64,
    /// Their least effective sample size.
    pub(crate) effective: f64,
    chains: usize,
    steps: u64,
}

/// A chain, and what it has been at each count: the position of its value, and its log weight.
struct Counted {
    chain: Chain,
    positions: Vec<u32>,
    scores: Vec<f64>,
    has_moved: bool,
}

/// Estimates the posterior of `ranking`.
pub(crate) fn mcmc(ranking: &Value, effort: &Effort) -> Result<Estimate> {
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
    Ok(Estimate::of(&chains, tally, effort))
}

impl Counted {
    fn new(mut chain: Chain) -> Self {
        (chain.is_warming, chain.acceptance) = (false, Default::default());
        Self { chain, positions: Vec::new(), scores: Vec::new(), has_moved: true }
    }

    fn count(&mut self, tally: &mut Tally) -> Result<()> {
        let position = match self.positions.last() {
            Some(&position) if !self.has_moved => {
                tally.add_at(position, 1.0);
                position
            }
            _ => tally.add(&self.chain.answer()?, 1.0),
        };
        self.positions.push(position);
        self.scores.push(self.chain.trace.score);
        self.has_moved = false;
        Ok(())
    }
}

impl Estimate {
    fn of(chains: &[Counted], tally: Tally, effort: &Effort) -> Self {
        let mut series =
            vec![("log weight".to_owned(), chains.iter().map(|chain| chain.scores.clone()).collect())];
        for (name, numbers) in quantities(&tally) {
            let of_chain = |chain: &Counted| chain.positions.iter().map(|&at| numbers[at as usize]).collect();
            series.push((name, chains.iter().map(of_chain).collect::<Vec<Vec<_>>>()));
        }
        let all_agree = Mixing { r_hat: 1.0, effective: (chains.len() * chains[0].scores.len()) as f64 };
        let Mixing { r_hat, effective } =
            series.iter().filter_map(|(_, it)| mixing(it)).fold(all_agree, Mixing::worst);
        let rate = |kind: usize| {
            let add = |(all, good), Acceptance(proposed, accepted)| (all + proposed, good + accepted);
            let (all, good) = chains.iter().map(|counted| counted.chain.acceptance[kind]).fold((0, 0), add);
            good as f64 / all.max(1) as f64
        };
        Self {
            shares: tally.into_shares(),
            acceptance: rate(0),
            proposer_acceptance: effort.proposer.as_ref().map(|_| rate(1)),
            r_hat,
            effective,
            chains: effort.chains,
            steps: effort.steps,
        }
    }
}

/// Numbers by which to watch the chains, each with its name and its amount for each row.
fn quantities(tally: &Tally) -> Vec<(String, Vec<f64>)> {
    let number = |value: &Value| match value {
        truth if truth.is(&Value::TRUE) || truth.is(&Value::FALSE) => Some(f64::from(truth.is_true())),
        other => to_f64(other),
    };
    let over_rows =
        |amount: &dyn Fn(&Value) -> Option<f64>| tally.rows.iter().map(|(value, _)| amount(value)).collect();
    if let Some(numbers) = over_rows(&number) {
        return vec![("value".to_owned(), numbers)];
    }
    let element = |index: usize| {
        let numbers: Option<_> = over_rows(&|value| number(value.elements().nth(index)?));
        Some((format!("element {index}"), numbers?))
    };
    let mut quantities: Vec<_> = (0..WATCHED).filter_map(element).collect();
    if quantities.is_empty() {
        let mut likeliest: Vec<_> = (0..tally.rows.len()).collect();
        likeliest.sort_by(|&a, &b| tally.rows[b].1.total_cmp(&tally.rows[a].1));
        quantities.extend(likeliest.into_iter().take(WATCHED).map(|row| {
            let is_it = (0..tally.rows.len()).map(|other| f64::from(other == row)).collect();
            (format!("is {}", tally.rows[row].0.brief()), is_it)
        }));
    }
    quantities
}

/// How far to trust it.
impl fmt::Display for Estimate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { acceptance, r_hat, effective, chains, steps, .. } = self;
        let plural = if *chains == 1 { "" } else { "s" };
        write!(out, "{chains} chain{plural} of {steps} steps, {:.0}% accepted", 100.0 * acceptance)?;
        if let Some(acceptance) = self.proposer_acceptance {
            write!(out, " ({:.1}% of the proposer's)", 100.0 * acceptance)?;
        }
        write!(out, ", effective sample size {effective:.0}, R-hat {r_hat:.2}")?;
        if *r_hat > DOUBTFUL.r_hat {
            out.write_str(
                "; the chains disagree, so do not trust this answer: take more steps, or give a proposer",
            )
        } else if *effective < DOUBTFUL.effective {
            out.write_str("; that is too few samples to trust: take more steps")
        } else {
            Ok(())
        }
    }
}
