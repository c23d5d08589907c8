//! Drawing from a distribution. A wide one is listed outward from its mode, as far as it matters.

use super::Wide;
use super::explorer::Explorer;
use super::frontier::{Runs, Work};
use crate::graph::{Count, Distribution};
use crate::raise::Result;
use crate::value::Gc;

/// A count with no more outcomes than this is listed at once.
const FEW: usize = 64;

/// The counts from one on, away from the mode.
pub(super) struct Slope {
    count: Count,
    next: u64,
    step: i64,
    /// The probabilities of the next count and of the one after it.
    probabilities: [Wide; 2],
}

impl Slope {
    fn new(count: Count, next: u64, step: i64, probability: Wide) -> Option<Self> {
        let after = next.checked_add_signed(step).map_or(Wide::ZERO, |after| count.probability(after).into());
        (!probability.is_zero()).then_some(Self { count, next, step, probabilities: [probability, after] })
    }

    /// A bound on the probability of all its counts. They fall ever faster, or as fast.
    pub(super) fn mass(&self) -> Wide {
        let [next, after] = self.probabilities;
        let bound = next / Wide::new((1.0 - (after / next).get()).max(0.0));
        if bound < Wide::ONE { bound } else { Wide::ONE }
    }

    pub(super) fn is_endless(&self) -> bool {
        self.step > 0 && !matches!(self.count, Count::Binomial(..))
    }
}

impl Explorer {
    /// Passes on the outcomes of `distribution` that can be accepted.
    pub(super) fn draw(&mut self, runs: &Runs, distribution: &Gc<Distribution>) -> Result<()> {
        let wanted = &self.frames[runs.frame].wanted;
        let outcomes = distribution.outcomes_for(wanted);
        match **distribution {
            Distribution::Continuous(continuous) => {
                let given = wanted.whole().filter(|_| runs.is_under_gives);
                let given = given.ok_or_else(Distribution::no_exact_draws)?.value.clone();
                self.can_gain = true;
                self.pass_weighed(runs, Wide::from_ln(continuous.log_density_at(&given)), given);
            }
            Distribution::Count(count) if outcomes.size_hint().1.is_none_or(|most| most > FEW) => {
                for (first, step) in [(count.mode() + 1, 1), (count.mode(), -1)] {
                    self.await_slope(runs, Slope::new(count, first, step, count.probability(first).into()));
                }
            }
            _ => outcomes.for_each(|(value, probability)| self.pass_weighed(runs, probability.into(), value)),
        }
        Ok(())
    }

    pub(super) fn descend(&mut self, runs: &Runs, slope: &Slope) {
        let &Slope { count, next, step, probabilities: [probability, after] } = slope;
        self.await_slope(runs, Slope::new(count, next.wrapping_add_signed(step), step, after));
        self.pass_weighed(runs, probability, next.into());
    }

    fn await_slope(&mut self, runs: &Runs, slope: Option<Slope>) {
        if let Some(slope) = slope {
            self.stop_diving();
            self.schedule(runs.clone(), Work::Descend(Box::new(slope)));
        }
    }
}
