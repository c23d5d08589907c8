//! `particle-filter`: the parts of an `rfold` in; its last values, with their shares, out.
//!
//! This is the bootstrap filter of Gordon, Salmond and Smith. Each particle is a run with its own
//! world. When the weights have grown uneven, the particles are resampled systematically.

use std::fmt;

use rand::RngExt;

use super::runner::code;
use super::simulation::{Run, Simulation};
use super::tally::Tally;
use super::{Generator, generator, no_run};
use crate::procedure::call;
use crate::program::standing::Standing;
use crate::raise::Result;
use crate::value::Value;

/// Fewer effective particles than this are too few to trust.
const FEW: f64 = 50.0;

/// What a particle filter has found.
pub(crate) struct Filtered {
    /// The last values and their shares, likeliest first.
    pub(crate) shares: Vec<(Value, f64)>,
    particles: usize,
    /// The least effective number of particles after any element.
    pub(crate) effective: f64,
    resamplings: usize,
}

type Particle = (Value, Run);

/// Estimates the posterior of `(rfold step initial elements)`.
pub(crate) fn particle_filter(
    step: &Value,
    initial: &Value,
    elements: &[Value],
    count: usize,
    seed: u64,
) -> Result<Filtered> {
    let standing = Standing::begin("filtering");
    let mut simulation = Simulation::new(generator(seed));
    let mut filtered =
        Filtered { shares: Vec::new(), particles: count, effective: f64::INFINITY, resamplings: 0 };
    let (start, mut particles) = (code(initial.clone())?, Vec::new());
    for _ in 0..count {
        let mut run = Run::NEW;
        particles.extend(simulation.run(start.clone(), &mut run, None)?.map(|value| (value, run)));
    }
    let mut weights = filtered.weigh(&particles)?;
    for (done, element) in elements.iter().enumerate() {
        if effective(&weights) < count as f64 / 2.0 {
            particles = resample(&particles, &weights, count, &mut simulation.random);
            filtered.resamplings += 1;
        }
        let mut moved = Vec::with_capacity(particles.len());
        for (value, mut run) in particles {
            let state = code(call(step, &[element, &value])?)?;
            moved.extend(simulation.run(state, &mut run, None)?.map(|value| (value, run)));
        }
        particles = moved;
        weights = filtered.weigh(&particles)?;
        if done % 16 == 0 {
            standing.say(format_args!(
                "after {} of {} elements, {}",
                done + 1,
                elements.len(),
                tally(&particles, &weights)
            ));
        }
    }
    filtered.shares = Tally::shares(tally(&particles, &weights).rows);
    Ok(filtered)
}

impl Filtered {
    /// The weights of the particles, relative to the greatest.
    fn weigh(&mut self, particles: &[Particle]) -> Result<Vec<f64>> {
        let most = particles.iter().map(|(_, run)| run.weight).reduce(f64::max).ok_or_else(no_run)?;
        let weights: Vec<_> = particles.iter().map(|(_, run)| (run.weight - most).exp()).collect();
        self.effective = self.effective.min(effective(&weights));
        Ok(weights)
    }
}

/// How many particles of equal weight would be as good.
fn effective(weights: &[f64]) -> f64 {
    weights.iter().sum::<f64>().powi(2) / weights.iter().map(|weight| weight * weight).sum::<f64>()
}

fn resample(particles: &[Particle], weights: &[f64], count: usize, random: &mut Generator) -> Vec<Particle> {
    let copies_per_weight = count as f64 / weights.iter().sum::<f64>();
    let (mut chosen, mut due) = (Vec::with_capacity(count), random.random::<f64>());
    for ((value, run), weight) in particles.iter().zip(weights) {
        due += weight * copies_per_weight;
        chosen.resize((due as usize).min(count), (value.clone(), run.restarted()));
    }
    chosen
}

fn tally(particles: &[Particle], weights: &[f64]) -> Tally {
    let mut tally = Tally::default();
    for ((value, _), &weight) in particles.iter().zip(weights).filter(|&(_, &weight)| weight > 0.0) {
        tally.add(value, weight);
    }
    tally
}

/// How far to trust it.
impl fmt::Display for Filtered {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { particles, effective, resamplings, .. } = self;
        write!(out, "{particles} particles, at least {effective:.0} of them effective at every element")?;
        write!(out, ", resampled {resamplings} time{}", if *resamplings == 1 { "" } else { "s" })?;
        if *effective < FEW {
            out.write_str("; that is too few to trust: use more particles")
        } else {
            Ok(())
        }
    }
}
