//! Ranks from the same graph: each node weighs its best run, and not the sum of its runs.
//!
//! The lazy search cannot forget a world variable, since it may not start over. This can, so it is
//! worth trying where that search makes no headway. It takes pure models of probabilities only.

use std::f64::consts::LN_10;

use rustc_hash::FxHashSet;

use super::Wide;
use super::equations::Semiring;
use super::rounds::Rounds;
use crate::graph::Rank;
use crate::graph::plan::Demand;
use crate::raise::Result;
use crate::search::Shared;
use crate::value::Value;

/// The least ranks of the values of a ranking, which can be worked out in slices.
pub(crate) struct Optimum {
    rounds: Rounds,
    rows: Vec<(Value, Rank)>,
    values: FxHashSet<Value>,
    floor: Rank,
}

impl Optimum {
    pub(crate) fn new(ranking: &Shared) -> Result<Self> {
        let rounds = Rounds::new(ranking, Demand::everything(), Semiring::Best)?;
        Ok(Self { rounds, rows: Vec::new(), values: FxHashSet::default(), floor: Rank::ZERO })
    }

    /// Takes about so many more steps, or fewer if it learns something. It fails at impure code, at a
    /// degree of surprise, and at an error that the lazy search may never meet. None of those is the
    /// user's to see: it is then of no more use.
    pub(crate) fn advance(&mut self, steps: u64) -> Result<()> {
        let Some(tally) = self.rounds.advance(self.rounds.steps().saturating_add(steps))? else {
            return Ok(());
        };
        let rank = |weight: Wide| Rank::from_cost(weight.ln() * (-1000.0 / LN_10));
        self.floor = self.floor.max(rank(tally.unknown));
        let rows = tally.rows.into_iter().map(|(value, weight)| (value, rank(weight)));
        let known = self.rows.len();
        self.rows
            .extend(rows.filter(|(value, rank)| *rank <= self.floor && self.values.insert(value.clone())));
        self.rows[known..].sort_by_key(|&(_, rank)| rank);
        Ok(())
    }

    /// The first rows, least surprising first and not normalised. They only ever gain more.
    pub(crate) fn rows(&self) -> &[(Value, Rank)] {
        &self.rows
    }

    /// No further row has a lower rank. It is infinite if there is none.
    pub(crate) fn floor(&self) -> Rank {
        self.floor
    }
}
