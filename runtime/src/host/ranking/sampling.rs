//! The approximate questions.

use std::fmt;

use serde::Serialize;

use super::probabilities::with_probabilities;
use super::{Ranked, Ranking};
use crate::host::{Error, FromValue, IntoValue};
use crate::sampling::{self, Effort, Record};
use crate::value::Value;

/// How many Markov chains to run, and for how long.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Chains {
    steps: u64,
    count: usize,
    seed: u64,
}

/// The answer of an approximate question. It prints as the line that says how far to trust it.
#[derive(Clone, Debug)]
pub struct Estimate<T> {
    /// Each value with its share, likeliest first.
    pub shares: Vec<(T, f64)>,
    /// The effective number of samples, or the least effective number of particles.
    pub effective: f64,
    /// For chains, the worst R-hat. They disagree if it is above 1.05.
    pub r_hat: Option<f64>,
    /// For chains, the share of the built-in moves that was accepted.
    pub acceptance: Option<f64>,
    trust: String,
}

impl Chains {
    /// Four chains from the seed 0, each of so many steps, or of one if that is 0.
    pub fn new(steps: u64) -> Self {
        Self { steps: steps.max(1), count: 4, seed: 0 }
    }

    /// So many chains, or one if that is 0.
    pub fn count(self, count: usize) -> Self {
        Self { count: count.max(1), ..self }
    }

    /// Chains from this seed.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// [`Ranking::mcmc`], with a thread for each chain. A ranking stays on its thread, so each calls
    /// `model` for its own.
    pub fn on_threads<T>(self, model: impl Fn() -> Ranking + Sync) -> Result<Estimate<T>, Error>
    where
        T: FromValue + Serialize + Send,
    {
        let run_chain = |chain: usize| {
            let effort =
                Self { count: 1, seed: self.seed.rotate_left(32) ^ chain as u64, ..self }.effort(None);
            model().ask(
                |ranking| sampling::run_chains(&ranking.clone().into(), &effort),
                |record| record.map(T::from_value),
            )
        };
        let records: Vec<_> = std::thread::scope(|scope| {
            let threads: Vec<_> =
                (0..self.count).map(|chain| scope.spawn(move || run_chain(chain))).collect();
            threads
                .into_iter()
                .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        });
        let records = records.into_iter().map(|record| record?.map(|value| value.into_value()));
        Estimate::of_chains(Record::joined(records.collect::<Result<_, _>>()?).estimate(&self.effort(None)))
    }

    fn effort(self, proposer: Option<Value>) -> Effort {
        Effort { steps: self.steps, chains: self.count, seed: self.seed, proposer }
    }
}

/// Each of these gives the same answer for the same seed. One that its [`Budget`](crate::Budget) stops
/// gives an error with the estimate so far.
impl Ranking {
    /// So many independent draws from the exact posterior.
    pub fn sample<T: FromValue>(&self, count: usize, seed: u64) -> Result<Vec<T>, Error> {
        let convert = |draws: Vec<Value>| draws.iter().map(T::from_value).collect();
        self.ask(|ranking| sampling::sample(count, &ranking.clone().into(), seed), convert)
    }

    /// An estimate of the [`posterior`](Self::posterior), by Metropolis-Hastings.
    pub fn mcmc<T: FromValue>(&self, chains: Chains) -> Result<Estimate<T>, Error> {
        self.run_chains(&chains.effort(None))
    }

    /// The same, with a proposer: a closure of no parameters that returns a ranking of lists of changes.
    pub fn mcmc_with<T: FromValue, Marker>(
        &self,
        proposer: impl IntoValue<Marker>,
        chains: Chains,
    ) -> Result<Estimate<T>, Error> {
        self.run_chains(&chains.effort(Some(proposer.into_value()?)))
    }

    fn run_chains<T: FromValue>(&self, effort: &Effort) -> Result<Estimate<T>, Error> {
        self.ask(|ranking| sampling::mcmc(&ranking.clone().into(), effort), Estimate::of_chains)
    }

    /// The least surprising run that the chains see while they cool. Its rank is not normalised.
    pub fn best_seen<T: FromValue>(&self, chains: Chains) -> Result<Ranked<T>, Error> {
        self.ask(
            |ranking| sampling::best_seen(&ranking.clone().into(), &chains.effort(None), None),
            |(value, rank)| Ok(Ranked { value: T::from_value(&value)?, rank: rank.get() }),
        )
    }

    /// An estimate of the posterior of `(rfold step self elements)`. The closure `step` takes an
    /// element and a state, and returns a ranking of the next states.
    pub fn particle_filter<T: FromValue, Step, Element>(
        &self,
        step: impl IntoValue<Step>,
        elements: impl IntoIterator<Item = impl IntoValue<Element>>,
        particles: usize,
        seed: u64,
    ) -> Result<Estimate<T>, Error> {
        let step = step.into_value()?;
        let elements = elements.into_iter().map(IntoValue::into_value).collect::<Result<Vec<_>, _>>()?;
        self.ask(
            |start| {
                sampling::particle_filter(&step, &start.clone().into(), &elements, particles.max(1), seed)
            },
            |filtered| {
                let (trust, effective) = (filtered.to_string(), filtered.effective);
                let shares = with_probabilities(filtered.shares)?;
                Ok(Estimate { shares, effective, r_hat: None, acceptance: None, trust })
            },
        )
    }
}

impl<T: FromValue> Estimate<T> {
    fn of_chains(found: sampling::Estimate) -> Result<Self, Error> {
        let (trust, r_hat, acceptance) = (found.to_string(), Some(found.r_hat), Some(found.acceptance));
        Ok(Self {
            shares: with_probabilities(found.shares)?,
            effective: found.effective,
            r_hat,
            acceptance,
            trust,
        })
    }
}

impl<T> fmt::Display for Estimate<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.trust)
    }
}
