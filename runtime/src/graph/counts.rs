//! Distributions over the natural numbers.
//!
//! The obvious formulas subtract logarithms of factorials, and lose nine digits when the count is
//! a million. These are the saddle-point forms of Loader, "Fast and Accurate Computation of
//! Binomial Probabilities".

use std::f64::consts::TAU;

use super::Probability;

/// A distribution over the natural numbers that falls away on both sides of its mode.
#[derive(Clone, Copy, Debug)]
pub enum Count {
    /// The number of successes in so many trials, with the chances of success and of failure.
    Binomial(u64, [Probability; 2]),
    /// The number of independent events, given their mean.
    Poisson(f64),
    /// The number of failures before a success, with the chances of success and of failure.
    Geometric([Probability; 2]),
}

impl Count {
    /// A likeliest count.
    pub fn mode(self) -> u64 {
        match self {
            Self::Binomial(trials, [success, _]) => trials.min(((trials + 1) as f64 * success.get()) as u64),
            Self::Poisson(mean) => mean as u64,
            Self::Geometric(_) => 0,
        }
    }

    /// The probability of `count`.
    pub fn probability(self, count: u64) -> Probability {
        let k = count as f64;
        Probability::from_ln(match self {
            Self::Binomial(trials, _) if count > trials => f64::NEG_INFINITY,
            Self::Binomial(trials, [success, failure]) if count == 0 || count == trials => {
                power([success, failure], k) + power([failure, success], (trials - count) as f64)
            }
            Self::Binomial(trials, [success, failure]) => {
                let n = trials as f64;
                stirling_error(n)
                    - stirling_error(k)
                    - stirling_error(n - k)
                    - deviance(k, n * success.get(), n.ln() + success.ln())
                    - deviance(n - k, n * failure.get(), n.ln() + failure.ln())
                    - 0.5 * (TAU * k * (n - k) / n).ln()
            }
            Self::Poisson(mean) if count == 0 => -mean,
            Self::Poisson(mean) => -stirling_error(k) - deviance(k, mean, mean.ln()) - 0.5 * (TAU * k).ln(),
            Self::Geometric([success, failure]) => success.ln() + power([failure, success], k),
        })
    }
}

/// The logarithm of `base` to the power `exponent`. Near 1, its complement is the more exact.
fn power([base, complement]: [Probability; 2], exponent: f64) -> f64 {
    match (exponent, complement.get()) {
        (0.0, _) => 0.0,
        (_, small @ ..0.5) => exponent * (-small).ln_1p(),
        _ => exponent * base.ln(),
    }
}

/// How far the logarithm of `n!` is above Stirling's formula.
fn stirling_error(n: f64) -> f64 {
    if n < 16.0 {
        return libm::lgamma(n + 1.0) - (n + 0.5) * n.ln() + n - 0.5 * TAU.ln();
    }
    let series = [1.0 / 12.0, -1.0 / 360.0, 1.0 / 1260.0, -1.0 / 1680.0, 1.0 / 1188.0];
    series.iter().rfold(0.0, |rest, term| term + rest / (n * n)) / n
}

/// `k·ln(k / mean) + mean − k`, without cancellation near the mean.
fn deviance(k: f64, mean: f64, ln_mean: f64) -> f64 {
    if (k - mean).abs() >= 0.1 * (k + mean) {
        return k * (k.ln() - ln_mean) + mean - k;
    }
    let ratio = (k - mean) / (k + mean);
    let series: f64 = (1..10).map(|j| ratio.powi(2 * j + 1) / f64::from(2 * j + 1)).sum();
    (k - mean) * ratio + 2.0 * k * series
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_distributions_add_up_to_one() {
        let chances = [0.3, 0.7].map(Probability::new);
        for count in [
            Count::Poisson(1e6),
            Count::Poisson(2.5),
            Count::Binomial(3_000_000, chances),
            Count::Binomial(7, chances),
            Count::Geometric(chances),
        ] {
            let near = count.mode().saturating_sub(10_000)..count.mode() + 10_000;
            let total: f64 = near.map(|k| count.probability(k).get()).sum();
            assert!((total - 1.0).abs() < 1e-12, "{count:?} adds up to {total}");
        }
    }
}
