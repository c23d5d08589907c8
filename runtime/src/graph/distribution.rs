//! The built-in distributions: their outcomes in order, and the weight of any one of them.

use std::f64::consts::TAU;

use libm::lgamma;
use smallvec::SmallVec;

use super::wanted::{Part, Wanted};
use super::{Categorical, Count, Probability};
use crate::number::to_f64;
use crate::raise::{Fault, Raise};
use crate::value::{Gc, Value};

/// A distribution that an evaluator can score without listing it.
pub enum Distribution {
    /// `#t` and `#f`, with these probabilities.
    Flip([Probability; 2]),
    /// A table.
    Categorical(Categorical),
    /// Natural numbers.
    Count(Count),
    /// Real numbers.
    Continuous(Continuous),
}

/// A distribution with a density.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Continuous {
    /// With a mean and a standard deviation.
    Gaussian(f64, f64),
    /// From a low end to a high one.
    Uniform(f64, f64),
    /// With a rate.
    Exponential(f64),
    /// With a shape and a scale.
    Gamma(f64, f64),
    /// With two shapes.
    Beta(f64, f64),
}

impl Continuous {
    /// The natural logarithm of the density at `x`.
    pub fn log_density(self, x: f64) -> f64 {
        let power = |base: f64, exponent: f64| if exponent == 0.0 { 0.0 } else { exponent * base.ln() };
        match self {
            _ if !x.is_finite() => f64::NEG_INFINITY,
            Self::Gaussian(mean, deviation) => {
                -0.5 * (((x - mean) / deviation).powi(2) + TAU.ln()) - deviation.ln()
            }
            Self::Uniform(low, high) if (low..=high).contains(&x) => -(high - low).ln(),
            Self::Exponential(rate) if x >= 0.0 => rate.ln() - rate * x,
            Self::Gamma(shape, scale) if x >= 0.0 => {
                power(x, shape - 1.0) - x / scale - lgamma(shape) - shape * scale.ln()
            }
            Self::Beta(a, b) if (0.0..=1.0).contains(&x) => {
                power(x, a - 1.0) + power(1.0 - x, b - 1.0) + lgamma(a + b) - lgamma(a) - lgamma(b)
            }
            _ => f64::NEG_INFINITY,
        }
    }

    /// The same at a Scheme value. What is no real number is outside the support.
    pub fn log_density_at(self, value: &Value) -> f64 {
        to_f64(value).map_or(f64::NEG_INFINITY, |x| self.log_density(x))
    }
}

type Outcome = (Value, Probability);

impl Distribution {
    /// The probability of drawing a value that is `equal?` to this one.
    pub fn probability_of(&self, value: &Value) -> Probability {
        match &self.matches(value)[..] {
            [(_, only)] => *only,
            several => Probability::new(several.iter().map(|(_, probability)| probability.get()).sum()),
        }
    }

    /// The outcomes that are `equal?` to `value`, likeliest first. A table may have several.
    pub(crate) fn matches(&self, value: &Value) -> SmallVec<[Outcome; 2]> {
        let only =
            |probability: Option<Probability>| probability.map(|p| (value.clone(), p)).into_iter().collect();
        let mut found: SmallVec<[Outcome; 2]> = match self {
            Self::Flip(chances) => only(
                [Value::TRUE, Value::FALSE].iter().position(|side| side.is(value)).map(|side| chances[side]),
            ),
            Self::Categorical(table) => {
                table.support.positions(value).into_iter().map(|position| table.outcome(position)).collect()
            }
            Self::Count(count) => {
                only(value.as_small().and_then(|k| k.try_into().ok()).map(|k| count.probability(k)))
            }
            Self::Continuous(_) => SmallVec::new(),
        };
        found.retain(|(_, probability)| !probability.is_zero());
        if found.len() > 1 {
            found.sort_by_key(|(_, probability)| probability.rank());
        }
        found
    }

    /// The one value among the outcomes that `wanted` accepts, if that can be told without a search.
    fn only_candidate(&self, wanted: &Part) -> Option<Value> {
        let are_integers = match self {
            _ if !wanted.is_numeric => return Some(wanted.value.clone()),
            Self::Categorical(table) => table.support.are_integers(),
            Self::Count(_) => true,
            Self::Flip(_) | Self::Continuous(_) => false,
        };
        let nearest = wanted.value.as_small().or_else(|| Some(to_f64(&wanted.value)? as i64));
        nearest.filter(|_| are_integers).map(Value::from)
    }

    /// The error of a rank question that reaches a continuous distribution.
    #[cold]
    pub(super) fn no_ranks() -> Raise {
        Raise::message(Fault::Contract, "a rank question has reached a continuous distribution").with_hint(
            "`gaussian-surprise` ranks a reading; `sample`, `mcmc` and `particle-filter` can draw from a continuous distribution",
        )
    }

    /// The error of an exact probability question that would have to draw from a continuous one.
    #[cold]
    pub(crate) fn no_exact_draws() -> Raise {
        Raise::message(Fault::Contract, "an exact question cannot draw from a continuous distribution")
            .with_hint("weigh a reading with `(gives distribution reading)`, or ask with `sample`, `mcmc` or `particle-filter`")
    }
}

impl Categorical {
    fn outcome(&self, position: u32) -> Outcome {
        (self.support.values[position as usize].clone(), self.probabilities[position as usize])
    }
}

impl Gc<Distribution> {
    /// The outcomes that can happen, likeliest first. A continuous distribution lists none.
    pub fn outcomes(&self) -> Outcomes {
        Outcomes(match &**self {
            Distribution::Flip([yes, no]) => {
                let mut sides = [(Value::TRUE, *yes), (Value::FALSE, *no)];
                sides.rotate_left(usize::from(yes.get() < no.get()));
                Cursor::Listed(
                    sides.into_iter().filter(|(_, p)| !p.is_zero()).collect::<SmallVec<_>>().into_iter(),
                )
            }
            Distribution::Categorical(_) => Cursor::Table(self.clone(), 0),
            &Distribution::Count(count) => {
                let side = |k| (k, count.probability(k));
                Cursor::Outward(count, [count.mode(), count.mode() + 1].map(side))
            }
            Distribution::Continuous(_) => Cursor::Listed(SmallVec::new().into_iter()),
        })
    }

    /// The same, but where the whole value is `wanted`, only those that can be it.
    pub(crate) fn outcomes_for(&self, wanted: &Wanted) -> Outcomes {
        match wanted.whole().and_then(|wanted| self.only_candidate(wanted)) {
            Some(value) => Outcomes(Cursor::Listed(self.matches(&value).into_iter())),
            None => self.outcomes(),
        }
    }
}

/// Values with their probabilities, likeliest first. There may be no end to them.
pub struct Outcomes(Cursor);

enum Cursor {
    Listed(smallvec::IntoIter<[Outcome; 2]>),
    /// How many of a table have been given.
    Table(Gc<Distribution>, usize),
    /// The next count on each side of the mode.
    Outward(Count, [(u64, Probability); 2]),
}

impl Iterator for Outcomes {
    type Item = Outcome;

    fn next(&mut self) -> Option<Outcome> {
        match &mut self.0 {
            Cursor::Listed(outcomes) => outcomes.next(),
            Cursor::Table(distribution, given) => {
                let Distribution::Categorical(table) = &**distribution else {
                    unreachable!("it was made of a table")
                };
                let position = *table.order().get(*given)?;
                *given += 1;
                Some(table.outcome(position))
            }
            Cursor::Outward(count, [below, above]) => {
                let (side, step) = if below.1.ln() >= above.1.ln() { (below, -1) } else { (above, 1) };
                let (k, probability) = Some(*side).filter(|(_, probability)| !probability.is_zero())?;
                *side =
                    k.checked_add_signed(step).map_or((0, Probability::ZERO), |k| (k, count.probability(k)));
                Some((k.into(), probability))
            }
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let most = match &self.0 {
            Cursor::Listed(outcomes) => Some(outcomes.len()),
            Cursor::Table(distribution, given) => match &**distribution {
                Distribution::Categorical(table) => Some(table.probabilities.len() - given),
                _ => None,
            },
            Cursor::Outward(Count::Binomial(trials, _), _) => Some(*trials as usize + 1),
            Cursor::Outward(..) => None,
        };
        (0, most)
    }
}
