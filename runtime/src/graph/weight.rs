//! What an arm weighs: nothing, a degree of surprise, or a probability.

use std::f64::consts::LN_10;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive};

use super::Rank;
use crate::number::to_f64;
use crate::raise::{Fault, Raise, Result};
use crate::value::Value;

/// The probabilities of one choice may miss 1 by this much, as rounded tables do.
const MOST_MASS: f64 = 1.001;

/// What the numbers on the arms of a choice are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    /// All zero: no arm is preferred, and in a sum each counts once.
    Tie,
    /// Ranks.
    Surprise,
    /// Probabilities.
    Chance,
}

/// The weight of one arm.
#[derive(Clone, Copy, Debug)]
pub enum Weight {
    /// It costs nothing, and in a sum it counts once.
    Tie,
    /// A degree of surprise, which no sum accepts.
    Surprise(Rank),
    /// A probability above zero.
    Chance(Probability),
}

impl Weight {
    /// What it costs a rank question.
    #[inline]
    pub fn rank(self) -> Rank {
        match self {
            Self::Tie => Rank::ZERO,
            Self::Surprise(rank) => rank,
            Self::Chance(probability) => probability.rank(),
        }
    }
}

/// A probability. One that is too small for a float is kept as its logarithm, which is negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Probability(f64);

/// Below this, a float has too little room left to be multiplied.
const TINY: f64 = 1e-300;

impl Probability {
    /// That of the impossible.
    pub const ZERO: Self = Self(0.0);

    /// The probability `p`, which is from 0 to 1.
    #[inline]
    pub fn new(p: f64) -> Self {
        Self(if p >= TINY || p == 0.0 { p.abs() } else { p.ln() })
    }

    /// The probability with this natural logarithm.
    pub fn from_ln(logarithm: f64) -> Self {
        let p = logarithm.min(0.0).exp();
        Self(if p >= TINY || logarithm == f64::NEG_INFINITY { p } else { logarithm })
    }

    /// The probability that a Scheme value stands for, if any.
    #[inline]
    pub fn read(value: &Value) -> Option<Self> {
        if let Some(p) = value.as_float() {
            return (0.0..=1.0).contains(&p).then(|| Self::new(p));
        }
        match (to_f64(value).filter(|p| (0.0..=1.0).contains(p))?, value.get::<BigRational>()) {
            (_, Some(exact)) if exact.is_negative() || *exact > BigRational::one() => None,
            (..TINY, Some(exact)) => Some(Self::from_ln(ln(exact.numer()) - ln(exact.denom()))),
            (p, _) => Some(Self::new(p)),
        }
    }

    /// The probability that a Scheme value stands for.
    #[inline]
    pub fn of(value: &Value) -> Result<Self> {
        Self::read(value).ok_or_else(|| not_a_probability(value))
    }

    /// Whether it is that of the impossible.
    #[inline]
    pub fn is_zero(self) -> bool {
        self.0 == 0.0
    }

    /// The nearest float, which may be zero.
    #[inline]
    pub fn get(self) -> f64 {
        if self.0 < 0.0 { self.0.exp() } else { self.0 }
    }

    /// Its natural logarithm.
    #[inline]
    pub fn ln(self) -> f64 {
        if self.0 < 0.0 { self.0 } else { self.0.ln() }
    }

    /// Its cost, −1000·log10 p.
    #[inline]
    pub fn rank(self) -> Rank {
        Rank::from_cost(self.ln() * (-1000.0 / LN_10))
    }
}

/// The natural logarithm of a positive integer of any size.
fn ln(n: &BigInt) -> f64 {
    let dropped = n.bits().saturating_sub(64);
    (n >> dropped).to_f64().unwrap_or(f64::NAN).ln() + dropped as f64 * std::f64::consts::LN_2
}

#[cold]
fn not_a_probability(value: &Value) -> Raise {
    Raise::contract("(real-in 0 1)", value).with_hint("a probability is from 0 to 1")
}

/// Fails if the probabilities of one choice add up to `mass`, and that is too much.
#[inline]
pub(super) fn check_mass(mass: f64) -> Result<()> {
    #[cold]
    fn too_much() -> Raise {
        Raise::fault(Fault::Contract, "the probabilities add up to more than 1")
            .with_hint("divide them by their total; for alternatives that each count in full, use `either`")
    }
    if mass > MOST_MASS + 1e-12 { Err(too_much()) } else { Ok(()) }
}
