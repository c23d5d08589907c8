//! The moves that suit any model: a trace in; orders for some of its choices out.
//!
//! Each returns the logarithm of its own proposal ratio, or nothing if it has no move to offer. The
//! trace accounts for whatever else is drawn and dropped.

use std::f64::consts::LN_2;

use rand::RngExt;
use rustc_hash::FxHashMap;

use super::Generator;
use super::law::Law;
use super::trace::{Site, Trace};

/// The share of steps of a real number that should be accepted.
const BEST_ACCEPTANCE: f64 = 0.44;

/// How far real numbers move: a factor for each block times one for each choice, with the number
/// of times that it has been tuned.
#[derive(Default)]
pub(super) struct Scales(FxHashMap<u64, (f64, u32)>);

impl Scales {
    fn keys(site: &Site) -> [u64; 2] {
        [std::ptr::from_ref(site.block).addr() as u64, site.address]
    }

    pub(super) fn of(&self, site: &Site) -> f64 {
        Self::keys(site).iter().filter_map(|key| self.0.get(key)).map(|scale| scale.0).sum::<f64>().exp()
    }

    /// A step of Robbins and Monro, after a move that had this chance of being accepted.
    pub(super) fn tune(&mut self, site: &Site, acceptance: f64) {
        for key in Self::keys(site) {
            let (logarithm, tunings) = self.0.entry(key).or_default();
            *tunings += 1;
            *logarithm += (acceptance - BEST_ACCEPTANCE) / f64::from(*tunings).sqrt();
        }
    }
}

/// Orders an outcome near the present one.
pub(super) fn nudge(trace: &mut Trace, site: &Site, scale: f64, random: &mut Generator) -> Option<f64> {
    let law = &site.choice.law;
    let outcome = law.neighbour(&site.choice.outcome, scale, random).filter(|outcome| law.allows(outcome))?;
    trace.order(site, Some(outcome));
    Some(0.0)
}

/// Splits the object that `site` has taken, or merges another into it, after Jain and Neal, "A
/// Split-Merge Markov Chain Monte Carlo Procedure for the Dirichlet Process Mixture Model". Half
/// the time the size of the pool follows, so that the objects left over stay as many.
pub(super) fn split_or_merge(trace: &mut Trace, site: &Site, random: &mut Generator) -> Option<f64> {
    let Law::Objects(pools) = &site.choice.law else { return None };
    let object = &site.choice.outcome;
    let pool = pools.of(object).filter(|_| pools.are_abstract)?;
    let is_peer = |other: &Site| {
        other.address != site.address
            && matches!(other.choice.law, Law::Objects(_))
            && pool.holds(&other.choice.outcome)
    };
    let mut peers: Vec<_> = (0..trace.sites()).map(|index| trace.site(index)).filter(is_peer).collect();
    if peers.is_empty() {
        return None;
    }
    let partner = peers.swap_remove(random.random_range(0..peers.len()));
    let other = &partner.choice.outcome;
    let splits = other == object;
    peers.retain(|peer| [object, other].contains(&&peer.choice.outcome));
    let goal = if splits { trace.census.unmet(object).ok()? } else { object.clone() };
    trace.order(&partner, Some(goal.clone()));
    for peer in &peers {
        if if splits { random.random() } else { peer.choice.outcome == *other } {
            trace.order(peer, Some(goal.clone()));
        }
    }
    if random.random() {
        let size = if splits { pool.size() + 1 } else { pool.size() - 1 };
        trace.order_variable(&pool.key(), Some(size.into()));
    }
    Some(peers.len() as f64 * if splits { LN_2 } else { -LN_2 })
}
