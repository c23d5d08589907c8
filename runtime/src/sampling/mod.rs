//! The approximate questions: a ranking in; draws, or values with their shares, out.
//!
//! ```text
//! blocks ── runner ─┬─ simulation ─┬─ draws       `sample`
//!           law     │              └─ particles   `particle-filter`
//!                   └─ trace ── moves ── chain ──┬─ mcmc      `mcmc`
//!                                                └─ anneal    `best-seen`
//! ```
//!
//! All of them follow one run at a time. The `runner` turns a block into a choice under a `law`. A
//! `simulation` makes each choice and forgets it; a `trace` keeps them, so that one can be changed.

mod anneal;
mod chain;
mod diagnostics;
mod draws;
mod estimate;
mod exact;
mod law;
mod mcmc;
mod moves;
mod objects;
mod particles;
mod proposer;
mod runner;
mod simulation;
mod tally;
mod trace;

pub(crate) use anneal::best_seen;
pub(crate) use chain::Effort;
pub(crate) use draws::sample;
pub(crate) use mcmc::mcmc;
pub(crate) use particles::particle_filter;
pub(crate) use runner::Request;
#[cfg(feature = "host")]
pub(crate) use {
    estimate::{Estimate, Record},
    mcmc::run_chains,
};

use rand::SeedableRng;

use crate::raise::{Fault, Raise, Result};
use crate::search::spend;

/// A named algorithm, so that a seed means the same on every platform.
type Generator = rand::rngs::Xoshiro256PlusPlus;

fn generator(seed: u64) -> Generator {
    Generator::seed_from_u64(seed)
}

/// Adds a block to `work`, and now and then gives a budget its say.
#[inline]
fn count_block(work: &mut u64) -> Result<()> {
    const SLICE: u64 = 1024;
    *work += 1;
    if work.is_multiple_of(SLICE) { spend(SLICE) } else { Ok(()) }
}

#[cold]
fn no_run() -> Raise {
    Raise::fault(Fault::Fail, "found no run of positive weight").with_hint(
        "the evidence is impossible, or too unlikely to be met by chance; weigh a reading with `gives` of the distribution itself",
    )
}

#[cold]
fn inner_observe() -> Raise {
    Raise::fault(Fault::Contract, "cannot normalise an inner `observe` of this model")
        .with_hint("to condition the whole model, write the test as `#:when` in `rlet*`, or with `gives`")
}

#[cold]
fn endless_run() -> Raise {
    Raise::fault(Fault::Fail, "a run of the model does not seem to end")
}
