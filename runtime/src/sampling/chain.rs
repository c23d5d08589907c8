//! A Markov chain over the runs of a model, by Metropolis and Hastings.
//!
//! Most steps change one choice. Some change a few at once, some split or merge objects, and some
//! propose a whole new run, so that every run can be reached. Those that cost as much as the whole
//! model are rare in proportion.

use rand::RngExt;

use super::law::Law;
use super::moves::{Scales, nudge, split_or_merge};
use super::proposer::Proposer;
use super::trace::{Change, Site, Trace};
use super::{Generator, count_block, no_run};
use crate::graph::State;
use crate::raise::Result;
use crate::value::Value;

/// The search for a first run may take this many blocks, and so many more for each that it keeps.
const SEEKING: (u64, u64) = (3_000_000, 1_000);
/// For so many tries, a failure is taken to follow the choices that were made last.
const GUESSES: u32 = 16;
/// The share of the steps that go to a proposer, if there is one.
const PROPOSED: f64 = 0.5;

/// The share of the built-in moves that draw several choices again.
const SEVERAL: f64 = 0.06;
/// The share of the others that also draw again each choice whose law they change.
const REGROWN: f64 = 0.1;
/// How much more often objects are split or merged than a whole run is proposed.
const SPLITS: f64 = 100.0;

/// What a question asks of its chains.
#[derive(Clone)]
pub(crate) struct Effort {
    /// The steps of each chain.
    pub(crate) steps: u64,
    pub(crate) chains: usize,
    pub(crate) seed: u64,
    /// A procedure of no arguments that returns a ranking of moves.
    pub(crate) proposer: Option<Value>,
}

/// How many moves were proposed, and how many of them accepted.
#[derive(Clone, Copy, Default)]
pub(super) struct Acceptance(pub(super) u64, pub(super) u64);

/// One chain.
pub(super) struct Chain {
    model: State,
    has_ranks: bool,
    pub(super) trace: Trace,
    random: Generator,
    proposer: Option<Proposer>,
    scales: Scales,
    /// While it holds, the moves adapt, and the chain need not keep the posterior.
    pub(super) is_warming: bool,
    /// The chance of a move that costs as much as a whole run.
    rarely: f64,
    /// What the changes of the log weight are divided by.
    pub(super) temperature: f64,
    /// The change of the log weight that the latest possible move proposed.
    pub(super) latest: f64,
    /// Of the built-in moves, and of those of the proposer.
    pub(super) acceptance: [Acceptance; 2],
}

impl Chain {
    /// A chain at some run of positive weight.
    pub(super) fn start(
        model: &State,
        has_ranks: bool,
        effort: &Effort,
        mut random: Generator,
    ) -> Result<Self> {
        let trace = first_run(model, has_ranks, Vec::new(), &mut random)?;
        Ok(Self {
            model: model.clone(),
            has_ranks,
            trace,
            proposer: effort.proposer.clone().map(|procedure| Proposer::new(procedure, &mut random)),
            random,
            scales: Scales::default(),
            is_warming: true,
            rarely: 0.0,
            temperature: 1.0,
            latest: 0.0,
            acceptance: Default::default(),
        })
    }

    /// The value of the present run.
    pub(super) fn answer(&mut self) -> Result {
        self.trace.answer(&self.model)
    }

    /// Takes one step, and says whether it has moved.
    pub(super) fn step(&mut self) -> Result<bool> {
        if self.is_warming {
            self.rarely = (0.5 / self.trace.size() as f64).min(0.05);
        }
        let is_proposed = self.proposer.is_some() && self.random.random_bool(PROPOSED);
        let has_moved = match &mut self.proposer {
            Some(proposer) if is_proposed => {
                let ratio = proposer.propose(&mut self.trace)?;
                self.consider(ratio, |_| 0.0)?.0
            }
            _ if self.trace.sites() == 0 => true,
            _ => self.built_in_move()?,
        };
        let Acceptance(proposed, accepted) = &mut self.acceptance[usize::from(is_proposed)];
        (*proposed, *accepted) = (*proposed + 1, *accepted + u64::from(has_moved));
        if self.trace.census.has_late_listing {
            let listed = self.trace.census.listed.clone();
            self.trace = first_run(&self.model, self.has_ranks, listed, &mut self.random)?;
            return Ok(true);
        }
        Ok(has_moved)
    }

    fn built_in_move(&mut self) -> Result<bool> {
        let (sites, site) = (self.trace.sites(), self.any_site());
        // The chance of picking the same choices in the new run, over that in the old.
        let picked = |count: usize| {
            move |change: &Change| match change.sites {
                0 => 0.0,
                more => count as f64 * (sites as f64 / (sites as f64 + more as f64)).ln(),
            }
        };
        let (law, kind) = (&site.choice.law, self.random.random::<f64>());
        if kind < self.rarely {
            return self.restart();
        }
        if kind < (SPLITS * self.rarely).min(0.3) && matches!(law, Law::Objects(pools) if pools.are_abstract)
        {
            let ratio = split_or_merge(&mut self.trace, &site, &mut self.random);
            // The reverse move has to find the same choices of objects.
            let select =
                |change: &Change| if change.draws_objects { f64::NEG_INFINITY } else { picked(1)(change) };
            return Ok(self.consider(ratio, select)?.0);
        }
        if self.random.random_bool(SEVERAL) {
            self.trace.order(&site, None);
            let mut count = 1;
            while count == 1 || self.random.random_bool(0.4) {
                let other = self.any_site();
                self.trace.order(&other, None);
                count += 1;
            }
            return Ok(self.consider(Some(0.0), picked(count))?.0);
        }
        self.trace.orders.regrows = self.random.random_bool(REGROWN);
        if self.random.random_bool(law.share_of_nudges()) {
            let scale = if law.continuous().is_some() { self.scales.of(&site) } else { 1.0 };
            let is_tuned = self.is_warming && law.continuous().is_some() && !self.trace.orders.regrows;
            let ratio = nudge(&mut self.trace, &site, scale, &mut self.random);
            let (has_moved, chance) = self.consider(ratio, picked(1))?;
            if is_tuned {
                self.scales.tune(&site, chance);
            }
            return Ok(has_moved);
        }
        self.trace.order(&site, None);
        Ok(self.consider(Some(0.0), picked(1))?.0)
    }

    fn any_site(&mut self) -> Site {
        self.trace.site(self.random.random_range(0..self.trace.sites()))
    }

    /// Carries out the orders that have been given, and keeps the new run or the old. Says which,
    /// and what the chance of the new was.
    fn consider(&mut self, ratio: Option<f64>, selection: impl Fn(&Change) -> f64) -> Result<(bool, f64)> {
        let change = ratio.map(|_| self.trace.update(&mut self.random)).transpose()?;
        let change = change.filter(|change| change.is_possible);
        let chance = change.as_ref().zip(ratio).map_or(0.0, |(change, ratio)| {
            self.latest = change.score;
            chance(change.score / self.temperature + change.correction + ratio + selection(change))
        });
        let is_accepted = chance == 1.0 || self.random.random::<f64>() < chance;
        self.trace.settle(change.as_ref().filter(|_| is_accepted));
        Ok((is_accepted, chance))
    }

    /// Proposes a run that is drawn afresh.
    fn restart(&mut self) -> Result<bool> {
        let mut fresh = Trace::new(self.model.clone(), self.has_ranks, self.trace.census.listed.clone());
        let change = fresh.update(&mut self.random)?;
        self.trace.work += fresh.work;
        if !change.is_possible || fresh.census.has_late_listing {
            return Ok(false);
        }
        fresh.settle(Some(&change));
        let gain = fresh.importance(self.temperature) - self.trace.importance(self.temperature);
        let is_accepted = self.random.random::<f64>() < chance(gain);
        if is_accepted {
            self.trace.become_run(fresh);
        }
        Ok(is_accepted)
    }
}

fn chance(log_ratio: f64) -> f64 {
    if log_ratio >= 0.0 {
        1.0
    } else if log_ratio < 0.0 {
        log_ratio.exp()
    } else {
        0.0
    }
}

/// A run of positive weight. Where one fails, its latest choices are drawn again, and now and then
/// many of them.
fn first_run(model: &State, has_ranks: bool, listed: Vec<Value>, random: &mut Generator) -> Result<Trace> {
    let mut trace = Trace::new(model.clone(), has_ranks, listed);
    trace.orders.is_seeking = true;
    let (mut largest, mut setbacks) = (0, 0u32);
    loop {
        let change = trace.update(random)?;
        if trace.census.has_late_listing {
            return first_run(model, has_ranks, trace.census.listed, random);
        }
        let is_no_worse = change.failures <= 0 && (change.nodes >= 0 || random.random_bool(0.05));
        let is_kept = change.is_whole && (change.is_possible || is_no_worse || largest == 0);
        trace.settle(Some(&change).filter(|_| is_kept));
        if change.is_possible {
            trace.stop_seeking();
            return Ok(trace);
        }
        setbacks = if trace.size() > largest { 0 } else { setbacks + 1 };
        largest = largest.max(trace.size());
        if trace.sites() == 0 || trace.work > SEEKING.0 + SEEKING.1 * largest as u64 {
            return Err(no_run());
        }
        let reach = f64::from(setbacks + 2).powf(random.random::<f64>().powi(2)) as usize;
        let sites = match setbacks {
            ..GUESSES => (trace.sites().saturating_sub(reach)..trace.sites()).collect(),
            _ => {
                trace.work += trace.size() as u64 / 16;
                trace.sites_before_failure()
            }
        };
        for &index in sites.iter().rev().take(reach) {
            trace.order(&trace.site(index), None);
        }
        count_block(&mut trace.work)?;
    }
}
