//! Scopes that consume each other in a cycle.
//!
//! There no scope can promise a floor without asking itself. So once a cycle has been found, scopes
//! stop driving each other, and the least surprising task is looked for among all of them.

use rustc_hash::FxHashMap;

use super::Search;
use super::engine::Stop;
use super::pace::Pace;
use super::scopes::{ScopeId, depends_on_itself};
use crate::graph::Rank;
use crate::raise::Result;

/// How many tasks of one scope run before the next look.
const BURST: usize = 32;

impl Search {
    /// Runs the least surprising tasks that can lead to an answer of `scope`.
    pub(super) fn step_among_cycles(
        &mut self,
        scope: ScopeId,
        bound: Rank,
        pace: Pace<'_>,
    ) -> Result<Option<Stop>> {
        if scope != ScopeId::ROOT && self[scope].shift.is_some() {
            return Ok(Some(Stop::Reached));
        }
        let (rank, mut owners) = self.least_work(scope);
        if owners.is_empty() || rank > bound {
            return Ok(Some(Stop::Reached));
        }
        // Tied scopes take turns.
        self.turns += 1;
        let (owner, is_inner) = owners.swap_remove(self.turns % owners.len());
        if is_inner && self[owner].shift.is_none() {
            if self[owner].running {
                return Err(depends_on_itself());
            }
            let stop = self.advance(owner, Rank::INFINITE, pace.nested(pace.owner))?;
            self[owner].is_empty |= stop == Stop::Reached;
            return Ok((stop == Stop::Blocked).then_some(stop));
        }
        let (floor, answers) = (self[owner].floor(), self[owner].answers);
        for _ in 0..BURST {
            match self.step(owner, floor, pace)? {
                None if self[owner].answers == answers => {}
                Some(Stop::Blocked) => return Ok(Some(Stop::Blocked)),
                _ => break,
            }
        }
        Ok(None)
    }

    /// The least rank, as `top` counts, of any work below it, and the scopes that have such work,
    /// each with whether it was reached as an inner scope.
    pub(super) fn least_work(&self, top: ScopeId) -> (Rank, Vec<(ScopeId, bool)>) {
        let signed = Rank::units;
        let mut least = (signed(Rank::INFINITE), Vec::new());
        let mut offer = |rank: i128, owner| {
            if rank < least.0 {
                least = (rank, Vec::new());
            }
            if rank == least.0 && !least.1.contains(&owner) {
                least.1.push(owner);
            }
        };
        // For each scope: what to add to its ranks, and the greatest of them that cuts let through.
        let mut best = FxHashMap::<ScopeId, (i128, i128)>::default();
        let mut open = std::collections::VecDeque::from([(top, 0, signed(self[top].ceiling))]);
        while let Some((id, offset, ceiling)) = open.pop_front() {
            let scope = &self[id];
            if signed(scope.floor()) <= ceiling {
                offer(offset + signed(scope.floor()), (id, false));
            }
            for &(inner, base) in scope.inner.iter().filter(|&&(_, base)| signed(base) <= ceiling) {
                let Some(shift) = self[inner].shift else {
                    if !self[inner].is_empty {
                        offer(offset + signed(base), (inner, true));
                    }
                    continue;
                };
                let step = signed(base) - signed(shift);
                let (offset, ceiling) = (offset + step, (ceiling - step).min(signed(self[inner].ceiling)));
                let known = best.entry(inner).or_insert((i128::MAX, i128::MIN));
                if offset < known.0 || ceiling > known.1 {
                    *known = (offset.min(known.0), ceiling.max(known.1));
                    open.push_back((inner, offset, ceiling));
                }
            }
        }
        let rank = if least.1.is_empty() { Rank::INFINITE } else { Rank::from_units(least.0) };
        (rank, least.1)
    }
}
