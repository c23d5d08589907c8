//! The evaluator of sums: it decides when a tally is the answer.

use super::Wide;
use super::equations::Semiring;
use super::frames::no_demand;
use super::rounds::Rounds;
use super::tally::Tally;
use crate::graph::plan::Demand;
use crate::raise::{Fault, Raise, Result};
use crate::search::Shared;

/// The share of the answer that may be missing. It leaves room for rounding below the promised 1e-9.
const TOLERANCE: f64 = 2e-10;
/// A model may be finite, and then all its values and errors should be found. So once the answer is
/// close enough, it is explored until it has taken this many times the steps, and at least so many.
const PATIENCE: u64 = 4;
const LEAST_PATIENCE: u64 = 1 << 16;
/// One that leaves less than this share unknown within those least steps is taken to be infinite.
const NEGLIGIBLE: f64 = 1e-300;

/// What a question needs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Goal {
    /// The total weight, and nothing of the values.
    Total,
    /// The weight of each value.
    Values,
    /// The same, and so exactly that their mean is right.
    Mean,
}

/// The sum of the runs of a ranking, which can be worked out in slices.
pub(crate) struct Sums {
    rounds: Rounds,
    goal: Goal,
    /// The latest tally.
    latest: Option<Tally>,
    /// The step since which every tally has been close enough.
    close_since: Option<u64>,
}

impl Sums {
    pub(crate) fn new(ranking: &Shared, goal: Goal) -> Result<Self> {
        let demand = if goal == Goal::Total { no_demand() } else { Demand::everything() };
        Ok(Self {
            rounds: Rounds::new(ranking, demand, Semiring::Sum)?,
            goal,
            latest: None,
            close_since: None,
        })
    }

    /// Takes about so many more steps, and returns the answer if it then has it. After an answer or
    /// an error it is of no more use.
    pub(crate) fn advance(&mut self, steps: u64) -> Result<Option<Tally>> {
        let limit = self.rounds.steps().saturating_add(steps);
        while let Some(tally) = self.rounds.advance(limit)? {
            if tally.total.is_infinite() && (tally.unknown.is_zero() || self.rounds.steps() > LEAST_PATIENCE)
            {
                return Err(infinite());
            }
            if tally.unknown.is_zero() || self.is_final(&tally)? {
                return Ok(Some(tally));
            }
            self.latest = Some(tally);
        }
        Ok(None)
    }

    /// Whether it has met a recursion that branches, as a grammar does. Tables suit those best.
    pub(crate) fn is_parsing(&self) -> bool {
        self.rounds.is_parsing()
    }

    /// What is known so far.
    pub(crate) fn latest(&self) -> Option<&Tally> {
        self.latest.as_ref()
    }

    fn is_final(&mut self, tally: &Tally) -> Result<bool> {
        if !self.is_close(tally)? {
            self.close_since = None;
            return Ok(false);
        }
        let steps = self.rounds.steps();
        let since = *self.close_since.get_or_insert(steps);
        let is_negligible = steps < LEAST_PATIENCE && tally.unknown < tally.total * Wide::new(NEGLIGIBLE);
        let is_infinite = tally.is_endless || is_negligible || steps >= LEAST_PATIENCE.max(PATIENCE * since);
        let has_bound = tally.is_bounded && self.goal != Goal::Mean;
        Ok(is_infinite && (has_bound || self.has_settled(tally)?))
    }

    /// Whether the unknown runs cannot matter, if they gain no weight and give no greater values.
    fn is_close(&self, tally: &Tally) -> Result<bool> {
        let mut error = tally.unknown / tally.total;
        if self.goal == Goal::Mean {
            let (mean, greatest) = tally.mean()?;
            error = error.max(error * greatest / Wide::new(mean.abs().max(1.0)));
        }
        Ok(!tally.total.is_infinite() && error.get() <= TOLERANCE)
    }

    /// Whether the last round has changed nothing that matters.
    fn has_settled(&self, tally: &Tally) -> Result<bool> {
        let Some(before) = &self.latest else { return Ok(false) };
        if self.goal == Goal::Mean {
            let (mean, earlier) = (tally.mean()?.0, before.mean()?.0);
            if (mean - earlier).abs() > TOLERANCE * mean.abs().max(1.0) {
                return Ok(false);
            }
        }
        Ok(tally.total.is_near(before.total, TOLERANCE) && tally.unknown <= before.unknown)
    }
}

#[cold]
fn infinite() -> Raise {
    Raise::fault(Fault::Contract, "the weights of the runs add up to infinity").with_hint(
        "each arm of `either` counts in full, so a cycle through it has endless runs to one value; use `dist`",
    )
}
