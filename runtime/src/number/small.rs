//! Fractions whose halves fit in 32 bits, as most do. Nothing that two of them make overflows a word.

use std::cmp::Ordering;

use num_integer::Integer;
use num_rational::BigRational;
use num_traits::ToPrimitive;

use super::Number;
use crate::value::Value;

/// An exact number in lowest terms, with a positive denominator.
#[derive(Clone, Copy)]
pub(super) struct SmallFraction {
    numer: i64,
    denom: i64,
}

impl SmallFraction {
    /// Both numbers, if they are exact and small enough.
    #[inline]
    pub fn both(p: Number, q: Number) -> Option<(Self, Self)> {
        Some((Self::of(p)?, Self::of(q)?))
    }

    #[inline]
    fn of(number: Number) -> Option<Self> {
        let (numer, denom) = match number {
            Number::Small(n) => (n.to_i32()?, 1),
            Number::Ratio(q) => (q.numer().to_i32()?, q.denom().to_i32()?),
            Number::Big(_) | Number::Float(_) => return None,
        };
        Some(Self { numer: numer.into(), denom: denom.into() })
    }

    pub fn plus(self, other: Self) -> Value {
        reduced(self.numer * other.denom + other.numer * self.denom, self.denom * other.denom)
    }

    pub fn minus(self, other: Self) -> Value {
        self.plus(Self { numer: -other.numer, ..other })
    }

    pub fn times(self, other: Self) -> Value {
        reduced(self.numer * other.numer, self.denom * other.denom)
    }

    /// `other` is not zero.
    pub fn over(self, other: Self) -> Value {
        reduced(self.numer * other.denom * other.numer.signum(), self.denom * other.numer.abs())
    }

    pub fn compare(self, other: Self) -> Ordering {
        (self.numer * other.denom).cmp(&(other.numer * self.denom))
    }
}

fn reduced(numer: i64, denom: i64) -> Value {
    let common = small_gcd(numer.unsigned_abs(), denom.unsigned_abs()) as i64;
    let (numer, denom) = if common == 1 { (numer, denom) } else { (numer / common, denom / common) };
    if denom == 1 { numer.into() } else { Value::new(BigRational::new_raw(numer.into(), denom.into())) }
}

/// The float nearest to `q`. Small halves are floats themselves, so one division rounds rightly.
pub(super) fn to_f64(q: &BigRational) -> f64 {
    match SmallFraction::of(Number::Ratio(q)) {
        Some(SmallFraction { numer, denom }) => numer as f64 / denom as f64,
        None => q.to_f64().unwrap_or(f64::NAN),
    }
}

/// The greatest common divisor. One division first saves the binary method most of its steps.
pub(crate) fn small_gcd(m: u64, n: u64) -> u64 {
    let (less, more) = (m.min(n), m.max(n));
    more.checked_rem(less).map_or(more, |rest| rest.gcd(&less))
}
