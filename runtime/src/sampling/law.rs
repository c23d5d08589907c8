//! What one choice picks among, and how to draw from that.
//!
//! An outcome has a *weight*, which the model gives it, and a *share*, with which it is drawn. They
//! differ where the weights do not add up to 1: under `either`, or once evidence has ruled arms out.

use std::mem::discriminant;
use std::rc::Rc;

use rand::RngExt;
use rand_distr::{Beta, Binomial, Exp1, Gamma, Poisson, StandardNormal};

use super::Generator;
use super::objects::{Pool, Pools};
use crate::graph::{Continuous, Count, Distribution};
use crate::value::{Gc, Value};

/// The alternatives of a choice.
#[derive(Clone)]
pub(super) enum Law {
    /// A built-in distribution, and the total of its probabilities.
    BuiltIn(Gc<Distribution>, f64),
    /// The share and the log weight of each arm. An outcome is an index.
    Arms(Rc<[(f64, f64)]>),
    /// The objects of `one-of`.
    Objects(Pools),
}

const CHECKED: &str = "a distribution has checked its parameters";

impl Law {
    pub(super) fn built_in(distribution: Gc<Distribution>) -> Self {
        let mass = match &*distribution {
            Distribution::Categorical(table) => table.probabilities.iter().map(|p| p.get()).sum(),
            _ => 1.0,
        };
        Self::BuiltIn(distribution, mass)
    }

    /// Arms with these log weights, not all of which are impossible.
    pub(super) fn arms(weights: impl Iterator<Item = f64> + Clone) -> Self {
        let most = weights.clone().fold(f64::NEG_INFINITY, f64::max);
        let share = |weight: f64| if weight.is_finite() { (weight - most).exp().max(1e-300) } else { 0.0 };
        let mut arms: Rc<[_]> = weights.map(|weight| (share(weight), weight)).collect();
        let total: f64 = arms.iter().map(|arm| arm.0).sum();
        Rc::get_mut(&mut arms).into_iter().flatten().for_each(|arm| arm.0 /= total);
        Self::Arms(arms)
    }

    /// An outcome. `name` says which object an individual of a pool is, counting from 0.
    pub(super) fn draw(&self, random: &mut Generator, name: impl FnOnce(Pool, usize) -> Value) -> Value {
        match self {
            Self::Arms(arms) => position(arms.iter().map(|arm| arm.0), random.random()).into(),
            Self::Objects(pools) => {
                let (pool, individual) = pools.individual(random.random_range(0..pools.total()));
                name(pool, individual)
            }
            Self::BuiltIn(distribution, mass) => match &**distribution {
                Distribution::Flip([yes, _]) => (random.random::<f64>() < yes.get()).into(),
                Distribution::Categorical(table) => {
                    let shares = table.probabilities.iter().map(|p| p.get());
                    table.support.values[position(shares, random.random::<f64>() * mass)].clone()
                }
                Distribution::Count(count) => draw_count(*count, random).into(),
                Distribution::Continuous(continuous) => draw_real(*continuous, random).into(),
            },
        }
    }

    /// The logarithms of the weight and of the share of `outcome`.
    pub(super) fn weigh(&self, outcome: &Value) -> (f64, f64) {
        match self {
            Self::Arms(arms) => match outcome.as_small().and_then(|index| arms.get(index as usize)) {
                Some(&(share, weight)) => (weight, share.ln()),
                None => (f64::NEG_INFINITY, f64::NEG_INFINITY),
            },
            Self::Objects(pools) => {
                let weight =
                    if pools.offers(outcome) { -(pools.total() as f64).ln() } else { f64::NEG_INFINITY };
                (weight, weight)
            }
            Self::BuiltIn(distribution, mass) => {
                let weight = match &**distribution {
                    Distribution::Continuous(continuous) => continuous.log_density_at(outcome),
                    discrete => discrete.probability_of(outcome).ln(),
                };
                (weight, if *mass == 1.0 { weight } else { weight - mass.ln() })
            }
        }
    }

    /// The logarithm of the weight over the share, which is the same for every outcome.
    pub(super) fn log_mass(&self, outcome: &Value) -> f64 {
        match self {
            Self::Arms(_) => {
                let (weight, share) = self.weigh(outcome);
                weight - share
            }
            Self::BuiltIn(_, mass) if *mass != 1.0 => mass.ln(),
            Self::BuiltIn(..) | Self::Objects(_) => 0.0,
        }
    }

    /// Whether `outcome` can be drawn.
    pub(super) fn allows(&self, outcome: &Value) -> bool {
        self.weigh(outcome).0 > f64::NEG_INFINITY
    }

    pub(super) fn continuous(&self) -> Option<Continuous> {
        let Self::BuiltIn(distribution, _) = self else { return None };
        if let Distribution::Continuous(continuous) = **distribution { Some(continuous) } else { None }
    }

    /// Whether an outcome of the one means anything to the other.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        discriminant(self) == discriminant(other)
            && self.continuous().is_some() == other.continuous().is_some()
    }

    /// Whether the two draw alike.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        use Distribution::{Categorical, Continuous, Count, Flip};
        match (self, other) {
            (Self::Arms(these), Self::Arms(those)) => these == those,
            (Self::Objects(these), Self::Objects(those)) => these == those,
            (Self::BuiltIn(this, _), Self::BuiltIn(that, _)) => match (&**this, &**that) {
                (Flip(these), Flip(those)) => these == those,
                (Continuous(this), Continuous(that)) => this == that,
                (Count(this), Count(that)) => {
                    discriminant(this) == discriminant(that) && moments(*this) == moments(*that)
                }
                (Categorical(this), Categorical(that)) => {
                    std::ptr::eq(this, that)
                        || this.probabilities == that.probabilities
                            && this.support.values == that.support.values
                }
                _ => false,
            },
            _ => false,
        }
    }

    /// How often a move should go to a [neighbour](Self::neighbour), rather than draw again.
    pub(super) fn share_of_nudges(&self) -> f64 {
        match self {
            Self::Objects(_) => 0.0,
            Self::Arms(_) => 0.5,
            Self::BuiltIn(distribution, _) => match **distribution {
                Distribution::Categorical(_) => 0.5,
                // Always to turn a coin over could make the chain periodic.
                Distribution::Flip(_) | Distribution::Count(_) | Distribution::Continuous(_) => 0.85,
            },
        }
    }

    /// An outcome near this one, from which this one is as likely to be proposed. A real number
    /// moves by about `scale` deviations. The result may be outside the support.
    pub(super) fn neighbour(&self, outcome: &Value, scale: f64, random: &mut Generator) -> Option<Value> {
        let mut other_than =
            |index: usize, count: usize| (count > 1).then(|| (index + random.random_range(1..count)) % count);
        match self {
            Self::Objects(_) => None,
            Self::Arms(arms) => other_than(outcome.as_small()? as usize, arms.len()).map(Value::from),
            Self::BuiltIn(distribution, _) => match &**distribution {
                Distribution::Flip(_) => Some((!outcome.is_true()).into()),
                Distribution::Categorical(table) => {
                    // A value that is listed twice would be proposed twice as often.
                    let only = |value| <[u32; 1]>::try_from(&table.support.positions(value)[..]).ok();
                    let values = &table.support.values;
                    let other = &values[other_than(only(outcome)?[0] as usize, values.len())?];
                    only(other).map(|_| other.clone())
                }
                Distribution::Count(count) => {
                    let reach = (1.0 + 2.0 * moments(*count).1.sqrt()).powf(random.random()) as i64;
                    Some(
                        outcome
                            .as_small()?
                            .saturating_add(if random.random() { reach } else { -reach })
                            .into(),
                    )
                }
                Distribution::Continuous(continuous) => {
                    let noise: f64 = random.sample(StandardNormal);
                    Some((outcome.as_float()? + noise * scale * deviation(*continuous)).into())
                }
            },
        }
    }
}

/// The position of the share in which `point` lies. If rounding leaves it in none, the last above 0.
pub(super) fn position(shares: impl Iterator<Item = f64>, mut point: f64) -> usize {
    let mut last = 0;
    for (index, share) in shares.enumerate().filter(|&(_, share)| share > 0.0) {
        (last, point) = (index, point - share);
        if point < 0.0 {
            break;
        }
    }
    last
}

fn draw_count(count: Count, random: &mut Generator) -> u64 {
    match count {
        Count::Binomial(trials, [success, _]) => {
            random.sample(Binomial::new(trials, success.get()).expect(CHECKED))
        }
        Count::Poisson(0.0) => 0,
        Count::Poisson(mean) => random.sample(Poisson::new(mean).expect(CHECKED)) as u64,
        Count::Geometric([success, _]) => (random.sample::<f64, _>(Exp1) / -(-success.get()).ln_1p()) as u64,
    }
}

/// A draw, which is kept off the ends of the support, where a density may be infinite.
fn draw_real(continuous: Continuous, random: &mut Generator) -> f64 {
    match continuous {
        Continuous::Gaussian(mean, deviation) => mean + deviation * random.sample::<f64, _>(StandardNormal),
        Continuous::Uniform(low, high) => {
            let part: f64 = random.random();
            (low * (1.0 - part) + high * part).clamp(low, high)
        }
        Continuous::Exponential(rate) => random.sample::<f64, _>(Exp1) / rate,
        Continuous::Gamma(shape, scale) => {
            random.sample(Gamma::new(shape, scale).expect(CHECKED)).max(f64::MIN_POSITIVE)
        }
        Continuous::Beta(a, b) => {
            random.sample(Beta::new(a, b).expect(CHECKED)).clamp(f64::MIN_POSITIVE, 1f64.next_down())
        }
    }
}

/// The mean and the variance.
fn moments(count: Count) -> (f64, f64) {
    match count {
        Count::Binomial(trials, [p, q]) => (trials as f64 * p.get(), trials as f64 * p.get() * q.get()),
        Count::Poisson(mean) => (mean, mean),
        Count::Geometric([p, q]) => (q.get() / p.get(), q.get() / p.get().powi(2)),
    }
}

fn deviation(continuous: Continuous) -> f64 {
    match continuous {
        Continuous::Gaussian(_, deviation) => deviation,
        Continuous::Uniform(low, high) => (high - low) / 12f64.sqrt(),
        Continuous::Exponential(rate) => 1.0 / rate,
        Continuous::Gamma(shape, scale) => shape.sqrt() * scale,
        Continuous::Beta(a, b) => (a * b / (a + b + 1.0)).sqrt() / (a + b),
    }
}
