//! Exploring in rounds of growing length, until what is left cannot matter.

use super::equations::Semiring;
use super::explorer::Explorer;
use super::tally::Tally;
use super::worlds::Worlds;
use crate::graph::plan::Demand;
use crate::raise::Result;
use crate::search::Shared;
use crate::value::identity;

/// The steps of the first round. Most small models are over by then.
const FIRST_ROUND: u64 = 1 << 10;
/// All that is started over may take this many times the steps of the longest try, or of this many.
const MOST_WASTE: u64 = 8;
const LEAST_TRY: u64 = 1 << 14;

/// An exploration that stops now and then to take a [`Tally`].
pub(super) struct Rounds {
    ranking: Shared,
    demand: Demand,
    explorer: Explorer,
    /// How often equal objects had been taken for one another when it began.
    confusions: u64,
    /// The step at which the round ends.
    end: u64,
    /// The steps of the explorations that had to start over: of all, and of the longest.
    waste: (u64, u64),
}

impl Rounds {
    pub(super) fn new(ranking: &Shared, demand: Demand, semiring: Semiring) -> Result<Self> {
        let explorer = Explorer::new(ranking.code()?, demand, semiring, Worlds::default());
        Ok(Self {
            ranking: ranking.clone(),
            demand,
            explorer,
            confusions: identity::confusions(),
            end: FIRST_ROUND,
            waste: (0, LEAST_TRY),
        })
    }

    /// The steps taken, those that were wasted included.
    pub(super) fn steps(&self) -> u64 {
        self.waste.0 + self.explorer.steps_taken
    }

    pub(super) fn is_parsing(&self) -> bool {
        self.explorer.is_parsing
    }

    /// Explores up to the step `limit`, or to the end of the round, when it has a tally.
    pub(super) fn advance(&mut self, limit: u64) -> Result<Option<Tally>> {
        while self.steps() < limit {
            let is_over = !self.explorer.step()?;
            if self.explorer.worlds.is_spoilt() || identity::latest_mistake() > self.confusions {
                self.start_over()?;
            } else if is_over || self.explorer.steps_taken >= self.end && !self.explorer.dives.is_on() {
                let (tally, steps) = (self.explorer.tally()?, self.explorer.steps_taken);
                // A tally takes time too, so they are few until the end is in sight.
                self.end = steps + if tally.is_near_end() { steps / 4 } else { steps };
                return Ok(Some(tally));
            }
        }
        Ok(None)
    }

    fn start_over(&mut self) -> Result<()> {
        let (steps, semiring) = (self.explorer.steps_taken, self.explorer.equations.semiring);
        self.waste = (self.waste.0 + steps, self.waste.1.max(steps));
        let worlds = self.explorer.worlds.renew(self.waste.0 > MOST_WASTE * self.waste.1);
        self.explorer = Explorer::new(self.ranking.code()?, self.demand, semiring, worlds);
        (self.confusions, self.end) = (identity::confusions(), FIRST_ROUND);
        Ok(())
    }
}
