//! The built-in distributions. Each checks its parameters, and gives what `#%either-of` draws from.

use crate::graph::{Continuous, Count, Distribution, Probability};
use crate::number::{subtract, to_f64};
use crate::primitive::primitives;
use crate::raise::{Raise, Result};
use crate::value::Value;

/// The most trials, and the greatest mean.
const LARGEST_COUNT: f64 = 1e9;

primitives!(
    /// `#t` with the probability `p`.
    #[scheme("#%flip", Pure)]
    fn flip(p: &Value) -> Result {
        Ok(Value::new(Distribution::Flip(chances(p)?)))
    }

    /// Each value with its probability.
    #[scheme("#%categorical", Pure)]
    fn categorical(values: &Value, probabilities: &Value) -> Result {
        Distribution::categorical(values, Some(probabilities)).map(Value::from)
    }

    /// Each element with the same probability.
    #[scheme("#%uniform", Pure)]
    fn uniform(elements: &Value) -> Result {
        if !elements.is_pair() || elements.as_list().is_none() {
            return Err(Raise::contract("a non-empty list", elements));
        }
        Distribution::categorical(elements, None).map(Value::from)
    }

    /// The number of successes.
    #[scheme("#%binomial", Pure)]
    fn binomial(trials: &Value, p: &Value) -> Result {
        let count = trials.as_small().filter(|count| (0..=LARGEST_COUNT as i64).contains(count));
        let count =
            count.ok_or_else(|| Raise::contract("a number of trials from 0 to 1000000000", trials))?;
        Ok(Value::new(Distribution::Count(Count::Binomial(count as u64, chances(p)?))))
    }

    /// The number of events.
    #[scheme("#%poisson", Pure)]
    fn poisson(mean: &Value) -> Result {
        let mean = real(mean, "a mean from 0 to 1000000000", |mean| (0.0..=LARGEST_COUNT).contains(&mean))?;
        Ok(Value::new(Distribution::Count(Count::Poisson(mean))))
    }

    /// The number of failures.
    #[scheme("#%geometric", Pure)]
    fn geometric(p: &Value) -> Result {
        if Probability::read(p).is_none_or(Probability::is_zero) {
            return Err(Raise::contract("a probability above 0 and at most 1", p));
        }
        Ok(Value::new(Distribution::Count(Count::Geometric(chances(p)?))))
    }

    /// The normal distribution.
    #[scheme("#%gaussian", Pure)]
    fn gaussian(mean: &Value, deviation: &Value) -> Result {
        continuous(Continuous::Gaussian(
            real(mean, "a finite mean", |_| true)?,
            positive(deviation, "a finite deviation above 0")?,
        ))
    }

    /// The even density on an interval.
    #[scheme("#%uniform-real", Pure)]
    fn uniform_real(low: &Value, high: &Value) -> Result {
        let low = real(low, "a finite low end", |_| true)?;
        continuous(Continuous::Uniform(
            low,
            real(high, "a finite high end above the low one", |high| high > low)?,
        ))
    }

    /// The time until an event.
    #[scheme("#%exponential", Pure)]
    fn exponential(rate: &Value) -> Result {
        continuous(Continuous::Exponential(positive(rate, "a finite rate above 0")?))
    }

    /// The gamma distribution.
    #[scheme("#%gamma", Pure)]
    fn gamma(shape: &Value, scale: &Value) -> Result {
        continuous(Continuous::Gamma(positive(shape, SHAPE)?, positive(scale, "a finite scale above 0")?))
    }

    /// The beta distribution.
    #[scheme("#%beta", Pure)]
    fn beta(a: &Value, b: &Value) -> Result {
        continuous(Continuous::Beta(positive(a, SHAPE)?, positive(b, SHAPE)?))
    }
);

const SHAPE: &str = "a finite shape above 0";

/// The probability `p` and its complement, which is exact if `p` is.
#[inline]
fn chances(p: &Value) -> Result<[Probability; 2]> {
    let success = Probability::of(p)?;
    let failure = match p.as_float() {
        Some(p) => Probability::new(1.0 - p),
        None => Probability::of(&subtract(&Value::small(1), p)?)?,
    };
    Ok([success, failure])
}

fn real(value: &Value, expected: &str, fits: impl Fn(f64) -> bool) -> Result<f64> {
    to_f64(value).filter(|&x| x.is_finite() && fits(x)).ok_or_else(|| Raise::contract(expected, value))
}

fn positive(value: &Value, expected: &str) -> Result<f64> {
    real(value, expected, |x| x > 0.0)
}

fn continuous(distribution: Continuous) -> Result {
    Ok(Value::new(Distribution::Continuous(distribution)))
}
