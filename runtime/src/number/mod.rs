//! The numeric tower: integers of any size, exact fractions and floats, under Racket's rules.
//!
//! Every exact number has one form, the narrowest that holds it. An operation with an inexact
//! operand gives an inexact result, unless an exact operand settles the result alone, as zero does
//! in a product. Errors are nameless: see [`Raise::within`].

mod arithmetic;
mod exact;
mod powers;
mod small;
mod text;

use std::borrow::Cow;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive};

use crate::primitive::arguments;
use crate::raise::{Fault, Raise, Result};
use crate::value::Value;

pub use arithmetic::{add, compare, divide, modulo, multiply, negate, quotient, remainder, subtract};
pub use exact::MAX_BITS;
pub(crate) use exact::{Fraction, Rounding, check_bits, gcd};
pub(crate) use powers::{complex_result, expt, ln, sqrt};
pub(crate) use small::small_gcd;
pub use text::{parse, to_string};

/// A number taken apart.
#[derive(Clone, Copy)]
pub(crate) enum Number<'a> {
    Small(i64),
    Big(&'a BigInt),
    Ratio(&'a BigRational),
    Float(f64),
}

/// An exact integer of any size.
#[derive(Clone, Copy)]
pub(crate) enum Integer<'a> {
    Small(i64),
    Big(&'a BigInt),
}

arguments! {
    Number<'a>: "number?" => |value| Number::of(value);
    Integer<'a>: "exact-integer?" => |value| match value.as_small() {
        Some(n) => Some(Integer::Small(n)),
        None => value.get().map(Integer::Big),
    };
}

/// The float nearest to `value`, if it is a number.
#[inline]
pub fn to_f64(value: &Value) -> Option<f64> {
    Number::of(value).map(Number::to_f64)
}

impl<'a> Number<'a> {
    #[inline]
    pub fn of(value: &'a Value) -> Option<Self> {
        if let Some(n) = value.as_small() {
            return Some(Self::Small(n));
        }
        if let Some(x) = value.as_float() {
            return Some(Self::Float(x));
        }
        value.get().map(Self::Big).or_else(|| value.get().map(Self::Ratio))
    }

    /// The number, or the error of an operation that is only defined on the real line.
    #[inline]
    pub fn real(value: &'a Value) -> Result<Self> {
        Self::of(value).ok_or_else(|| Raise::contract("real?", value))
    }

    /// The number, if it is neither infinite nor NaN.
    pub fn rational(value: &'a Value) -> Result<Self> {
        Self::of(value).filter(|n| n.is_rational()).ok_or_else(|| Raise::contract("rational?", value))
    }

    /// The number, if it is a whole one, exact or not.
    #[inline]
    pub fn integer(value: &'a Value) -> Result<Self> {
        Self::of(value).filter(|n| n.is_integer()).ok_or_else(|| Raise::contract("integer?", value))
    }

    #[inline]
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Small(n) => n as f64,
            Self::Big(n) => n.to_f64().unwrap_or(f64::NAN),
            Self::Ratio(q) => small::to_f64(q),
            Self::Float(x) => x,
        }
    }

    /// The exact value, which the infinities and NaN lack.
    pub fn to_fraction(self) -> Result<Fraction<'a>> {
        Ok(match self {
            Self::Small(n) => Fraction::whole(Cow::Owned(n.into())),
            Self::Big(n) => Fraction::whole(Cow::Borrowed(n)),
            Self::Ratio(q) => Fraction { numer: Cow::Borrowed(q.numer()), denom: Cow::Borrowed(q.denom()) },
            Self::Float(x) => {
                let problem = || format!("no exact representation for {:?}", Value::float(x));
                Fraction::of_float(x).ok_or_else(|| Raise::fault(Fault::Contract, problem()))?
            }
        })
    }

    #[inline]
    pub fn is_exact(self) -> bool {
        !matches!(self, Self::Float(_))
    }

    pub fn is_rational(self) -> bool {
        !matches!(self, Self::Float(x) if !x.is_finite())
    }

    #[inline]
    pub fn is_integer(self) -> bool {
        match self {
            Self::Small(_) | Self::Big(_) => true,
            Self::Ratio(_) => false,
            Self::Float(x) => x.fract() == 0.0,
        }
    }

    /// A float that is zero, above zero, below zero or NaN just when this number is.
    #[inline]
    pub fn sign(self) -> f64 {
        let of_big = |n: &BigInt| if n.is_negative() { -1.0 } else { 1.0 };
        match self {
            Self::Small(n) => n as f64,
            Self::Big(n) => of_big(n),
            Self::Ratio(q) => of_big(q.numer()),
            Self::Float(x) => x,
        }
    }
}

impl From<Number<'_>> for Value {
    #[inline]
    fn from(number: Number) -> Self {
        match number {
            Number::Small(n) => Self::small(n),
            Number::Big(n) => Self::new(n.clone()),
            Number::Ratio(q) => Self::new(q.clone()),
            Number::Float(x) => Self::float(x),
        }
    }
}

impl<'a> Integer<'a> {
    pub fn to_big(self) -> Cow<'a, BigInt> {
        match self {
            Self::Small(n) => Cow::Owned(n.into()),
            Self::Big(n) => Cow::Borrowed(n),
        }
    }
}

/// `exact` as it is, or the float nearest to it.
pub(crate) fn with_exactness(exact: Value, stays_exact: bool) -> Value {
    if stays_exact { exact } else { to_f64(&exact).map_or(exact, Value::float) }
}
