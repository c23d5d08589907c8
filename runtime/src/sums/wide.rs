//! Weights that neither underflow nor overflow: a float, with a second exponent beside it.

use std::cmp::Ordering;
use std::f64::consts::LN_2;
use std::iter::Sum;
use std::ops::{Add, Div, Mul};

use crate::graph::Probability;

/// A number from zero to infinity: `mantissa` · 2^(512 · `scale`).
///
/// The mantissa is from 2^−256 up to 2^256, so weights of everyday sizes add as floats do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Wide {
    mantissa: f64,
    scale: i64,
}

const BITS: i64 = 512;
const UNIT: f64 = power_of_two(BITS);
const LOW: f64 = power_of_two(-BITS / 2);
const HIGH: f64 = power_of_two(BITS / 2);
/// The scale of infinity. Its number of bits, and the sum of several such, still fit a word.
const UTMOST: i64 = 1 << 50;

const fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

impl Wide {
    pub(crate) const ZERO: Self = Self { mantissa: 0.0, scale: -UTMOST };
    pub(crate) const ONE: Self = Self { mantissa: 1.0, scale: 0 };
    pub(crate) const INFINITE: Self = Self { mantissa: f64::INFINITY, scale: UTMOST };

    /// The number `x`, which is not negative.
    #[inline]
    pub(crate) fn new(x: f64) -> Self {
        Self::scaled(x, 0)
    }

    /// The number with this natural logarithm.
    pub(crate) fn from_ln(logarithm: f64) -> Self {
        let scale = (logarithm / (BITS as f64 * LN_2)).round();
        if scale.abs() < UTMOST as f64 {
            Self::scaled((logarithm - scale * BITS as f64 * LN_2).exp(), scale as i64)
        } else if scale > 0.0 {
            Self::INFINITE
        } else {
            Self::ZERO
        }
    }

    #[inline]
    fn scaled(mantissa: f64, scale: i64) -> Self {
        if (LOW..HIGH).contains(&mantissa) {
            Self { mantissa, scale }
        } else {
            Self::rescaled(mantissa, scale)
        }
    }

    /// Zero times infinity is zero: no run gets there.
    #[cold]
    fn rescaled(mantissa: f64, scale: i64) -> Self {
        match mantissa {
            f64::INFINITY => Self::INFINITE,
            _ if mantissa >= HIGH => Self::scaled(mantissa / UNIT, scale + 1),
            _ if mantissa > 0.0 && scale > -UTMOST => Self::scaled(mantissa * UNIT, scale - 1),
            _ => Self::ZERO,
        }
    }

    #[inline]
    pub(crate) fn is_zero(self) -> bool {
        self.mantissa == 0.0
    }

    pub(crate) fn is_infinite(self) -> bool {
        self.mantissa == f64::INFINITY
    }

    /// The nearest float.
    pub(crate) fn get(self) -> f64 {
        libm::scalbn(self.mantissa, (self.scale.clamp(-4, 4) * BITS) as i32)
    }

    /// The natural logarithm.
    pub(crate) fn ln(self) -> f64 {
        self.mantissa.ln() + (self.scale * BITS) as f64 * LN_2
    }

    /// The logarithm to base two, rounded down.
    #[inline]
    pub(crate) fn magnitude(self) -> i64 {
        self.scale * BITS + (self.mantissa.to_bits() >> 52) as i64 - 1023
    }

    #[inline]
    pub(crate) fn max(self, other: Self) -> Self {
        if other > self { other } else { self }
    }

    /// Whether the two differ by at most this share of either.
    pub(crate) fn is_near(self, other: Self, tolerance: f64) -> bool {
        self == other || ((self / other).get() - 1.0).abs() <= tolerance
    }
}

impl From<Probability> for Wide {
    #[inline]
    fn from(probability: Probability) -> Self {
        let p = probability.get();
        if p >= f64::MIN_POSITIVE { Self::new(p) } else { Self::from_ln(probability.ln()) }
    }
}

impl Add for Wide {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        let (large, small) = if self.scale >= other.scale { (self, other) } else { (other, self) };
        match large.scale - small.scale {
            0 => Self::scaled(large.mantissa + small.mantissa, large.scale),
            1 => Self::scaled(large.mantissa + small.mantissa / UNIT, large.scale),
            _ => large,
        }
    }
}

impl Mul for Wide {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        Self::scaled(self.mantissa * other.mantissa, self.scale + other.scale)
    }
}

impl Div for Wide {
    type Output = Self;

    #[inline]
    fn div(self, other: Self) -> Self {
        Self::scaled(self.mantissa / other.mantissa, self.scale - other.scale)
    }
}

impl Sum for Wide {
    fn sum<I: Iterator<Item = Self>>(weights: I) -> Self {
        weights.fold(Self::ZERO, Add::add)
    }
}

impl PartialOrd for Wide {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        (self.scale, self.mantissa).partial_cmp(&(other.scale, other.mantissa))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_million_factors_do_not_underflow() {
        let product = (0..1_000_000).fold(Wide::ONE, |product, _| product * Wide::new(0.3));
        assert!((product.ln() / (1e6 * 0.3f64.ln()) - 1.0).abs() < 1e-12);
        assert!(((product + product + product) / product).is_near(Wide::new(3.0), 1e-15));
        assert!(Wide::ZERO < product && product.get() == 0.0);
        assert!(Wide::from_ln(product.ln()).is_near(product, 1e-9));
    }

    #[test]
    fn neighbours_of_different_scales_add_up() {
        let (above, below) = (Wide::new(LOW), Wide::new(LOW / 2.0));
        assert_eq!((above + below).get(), LOW * 1.5);
        assert_eq!(above.magnitude() - below.magnitude(), 1);
    }

    #[test]
    fn zero_and_infinity_keep_their_places() {
        assert_eq!(Wide::ZERO * Wide::INFINITE, Wide::ZERO);
        assert_eq!(Wide::ONE + Wide::INFINITE, Wide::INFINITE);
        assert_eq!((Wide::ZERO + Wide::ZERO).ln(), f64::NEG_INFINITY);
        assert_eq!(Wide::from_ln(f64::NEG_INFINITY), Wide::ZERO);
    }
}
