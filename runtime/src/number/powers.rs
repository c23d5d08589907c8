//! Powers, roots and logarithms, which are exact where they can be and never complex.

use std::borrow::Cow;
use std::f64::consts::LN_2;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::ToPrimitive;

use super::Number::{self, Big, Float, Ratio, Small};
use super::arithmetic::division_by_zero;
use super::{Fraction, check_bits, with_exactness};
use crate::raise::{Fault, Raise, Result};
use crate::value::Value;

/// The error for an operation whose result is off the real line.
pub(crate) fn complex_result() -> Raise {
    Raise::fault(Fault::Contract, "the result would be complex, and complex numbers are left out")
}

/// `base` to the power `exponent`.
pub(crate) fn expt(base: Number, exponent: Number) -> Result {
    match (base, exponent) {
        (_, Small(0)) | (Small(1), _) => Ok(Value::small(1)),
        (_, Ratio(half)) if half.numer().to_i64() == Some(1) && half.denom().to_i64() == Some(2) => {
            sqrt(base)
        }
        (Small(0), _) if exponent.sign() > 0.0 => Ok(Value::small(0)),
        (Small(0), _) if exponent.sign() < 0.0 => {
            let problem = format!("undefined for values 0 and {:?}", Value::from(exponent));
            Err(Raise::fault(Fault::DivideByZero, problem))
        }
        (Small(-1), Small(n)) => Ok(Value::small(if n.is_even() { 1 } else { -1 })),
        (Small(-1), Big(n)) => Ok(Value::small(if n.is_even() { 1 } else { -1 })),
        (Float(x), Small(n)) => Ok(signed_power(x, exponent, n.is_even())),
        (Float(x), Big(n)) => Ok(signed_power(x, exponent, n.is_even())),
        (Float(_), _) | (_, Float(_) | Ratio(_)) => float_power(base, exponent),
        (Small(m), Small(n @ 0..64)) => match m.checked_pow(n as u32) {
            Some(power) => Ok(power.into()),
            None => exact_power(base.to_fraction()?, n),
        },
        (_, Small(n)) => exact_power(base.to_fraction()?, n),
        (_, Big(_)) => exact_power(base.to_fraction()?, i64::MAX),
    }
}

/// A large integer loses its parity on becoming a float, so the sign is settled apart.
fn signed_power(base: f64, exponent: Number, is_even: bool) -> Value {
    let magnitude = base.abs().powf(exponent.to_f64());
    Value::float(if is_even { magnitude } else { magnitude.copysign(base) })
}

fn float_power(base: Number, exponent: Number) -> Result {
    let (x, y) = (base.to_f64(), exponent.to_f64());
    if x < 0.0 && exponent.is_rational() && !exponent.is_integer() {
        return Err(complex_result());
    }
    if base.is_exact() && base.sign() > 0.0 && !x.is_normal() {
        return Ok((ln(base)? * y).exp().into());
    }
    Ok(x.powf(y).into())
}

fn exact_power(base: Fraction, exponent: i64) -> Result {
    let count = exponent.unsigned_abs();
    check_bits((base.bits() - 1).saturating_mul(count))?;
    let base = if exponent < 0 { base.reciprocal() } else { base };
    let power = |n: &BigInt| Cow::Owned(n.pow(count as u32));
    Ok(Fraction { numer: power(&base.numer), denom: power(&base.denom) }.into())
}

/// The square root, which is exact if the operand is an exact square.
pub(crate) fn sqrt(n: Number) -> Result {
    match n {
        _ if n.sign() < 0.0 => Err(complex_result()),
        Float(x) => Ok(x.sqrt().into()),
        Small(m) if m.isqrt().pow(2) == m => Ok(m.isqrt().into()),
        Small(m) => Ok((m as f64).sqrt().into()),
        Big(_) | Ratio(_) => {
            let q = n.to_fraction()?;
            let square = &*q.numer * &*q.denom;
            let root = square.sqrt();
            let is_exact = &root * &root == square;
            if !is_exact && n.to_f64().is_normal() {
                return Ok(n.to_f64().sqrt().into());
            }
            Ok(with_exactness(Fraction::reduce(root, q.denom.into_owned()).into(), is_exact))
        }
    }
}

/// The natural logarithm, also of exact numbers beyond the range of floats.
pub(crate) fn ln(n: Number) -> Result<f64> {
    let of_big = |n: &BigInt| {
        let excess = n.bits().saturating_sub(f64::MAX_EXP as u64 - 1);
        Big(&(n >> excess)).to_f64().ln() + excess as f64 * LN_2
    };
    match n {
        Small(0) => Err(division_by_zero()),
        _ if n.sign() < 0.0 => Err(complex_result()),
        Big(m) => Ok(of_big(m)),
        Ratio(q) if !n.to_f64().is_normal() => Ok(of_big(q.numer()) - of_big(q.denom())),
        _ => Ok(n.to_f64().ln()),
    }
}
