//! The four operations, integer division and comparison, on any mixture of numbers.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_integer::Integer;

use super::Number::{self, Big, Float, Ratio, Small};
use super::small::SmallFraction;
use super::{Fraction, check_bits, with_exactness};
use crate::primitive::Argument;
use crate::raise::{Fault, Raise, Result};
use crate::value::Value;

/// Every integer of smaller magnitude is also a float.
const EXACT_IN_FLOAT: u64 = 1 << f64::MANTISSA_DIGITS;

/// `a + b`.
#[inline]
pub fn add(a: &Value, b: &Value) -> Result {
    operate(a, b, |m, n| Some(m + n), |x, y| x + y, add_mixed)
}

/// `a - b`.
#[inline]
pub fn subtract(a: &Value, b: &Value) -> Result {
    operate(a, b, |m, n| Some(m - n), |x, y| x - y, subtract_mixed)
}

/// `a * b`.
#[inline]
pub fn multiply(a: &Value, b: &Value) -> Result {
    operate(a, b, i64::checked_mul, |x, y| x * y, multiply_mixed)
}

/// `a / b`.
#[inline]
pub fn divide(a: &Value, b: &Value) -> Result {
    operate(a, b, |m, n| (m.checked_rem(n)? == 0).then(|| m / n), |x, y| x / y, divide_mixed)
}

/// `-a`.
pub fn negate(a: &Value) -> Result {
    subtract(&Value::small(0), a)
}

/// Tries the two cases that need no allocation, then `mixed`.
#[inline(always)]
fn operate(
    a: &Value,
    b: &Value,
    small: impl Fn(i64, i64) -> Option<i64>,
    float: impl Fn(f64, f64) -> f64,
    mixed: fn(&Value, &Value) -> Result,
) -> Result {
    if let (Some(m), Some(n)) = (a.as_small(), b.as_small()) {
        if let Some(result) = small(m, n) {
            return Ok(result.into());
        }
    } else if let (Some(x), Some(y)) = (a.as_float(), b.as_float()) {
        return Ok(float(x, y).into());
    }
    mixed(a, b)
}

fn add_mixed(a: &Value, b: &Value) -> Result {
    Ok(match (Number::expect(a)?, Number::expect(b)?) {
        (Small(0), _) => b.clone(),
        (_, Small(0)) => a.clone(),
        (Float(x), n) | (n, Float(x)) if x.is_infinite() && n.is_exact() => x.into(),
        (Float(x), n) | (n, Float(x)) => (x + n.to_f64()).into(),
        (Big(m), Big(n)) => (m + n).into(),
        (Big(m), Small(n)) | (Small(n), Big(m)) => (m + n).into(),
        (p, q) => exactly(p, q, SmallFraction::plus, |p, q| p.join(&q, |m, n| m + n))?,
    })
}

fn subtract_mixed(a: &Value, b: &Value) -> Result {
    Ok(match (Number::expect(a)?, Number::expect(b)?) {
        (_, Float(y)) => add_mixed(a, &(-y).into())?,
        (Float(x), q) if x.is_finite() => (x - q.to_f64()).into(),
        (Float(_), _) => a.clone(),
        (Big(m), Big(n)) => (m - n).into(),
        (Big(m), Small(n)) => (m - n).into(),
        (Small(m), Big(n)) => (m - n).into(),
        (p, q) => exactly(p, q, SmallFraction::minus, |p, q| p.join(&q, |m, n| m - n))?,
    })
}

fn multiply_mixed(a: &Value, b: &Value) -> Result {
    Ok(match (Number::expect(a)?, Number::expect(b)?) {
        (Small(0), _) | (_, Small(0)) => Value::small(0),
        (Float(x), Small(n)) | (Small(n), Float(x)) => (x * n as f64).into(),
        (p @ Float(_), q) | (p, q @ Float(_)) => scale(p, q, |x, y| x * y, |p, q| p.times(&q))?,
        (Small(m), Small(n)) => BigInt::from(i128::from(m) * i128::from(n)).into(),
        (Big(m), Small(n)) | (Small(n), Big(m)) => check_bits(m.bits()).map(|()| m * n)?.into(),
        (Big(m), Big(n)) => check_bits(m.bits() + n.bits()).map(|()| m * n)?.into(),
        (p, q) => exactly(p, q, SmallFraction::times, |p, q| p.times(&q))?,
    })
}

fn divide_mixed(a: &Value, b: &Value) -> Result {
    let over = |p: Fraction, q: Fraction| p.times(&q.reciprocal());
    match (Number::expect(a)?, Number::expect(b)?) {
        (_, Small(0)) => Err(division_by_zero()),
        (Small(0), _) => Ok(Value::small(0)),
        (p @ Float(_), q) | (p, q @ Float(_)) => scale(p, q, |x, y| x / y, over),
        (p, q) => exactly(p, q, SmallFraction::over, over),
    }
}

/// Works on the exact values of two numbers, in machine words if they fit.
#[inline(always)]
fn exactly<T>(
    p: Number,
    q: Number,
    small: impl Fn(SmallFraction, SmallFraction) -> T,
    any: impl Fn(Fraction, Fraction) -> Result<T>,
) -> Result<T> {
    match SmallFraction::both(p, q) {
        Some((p, q)) => Ok(small(p, q)),
        None => any(p.to_fraction()?, q.to_fraction()?),
    }
}

/// The product or quotient of a float and an exact number. An exact number beyond the range of
/// floats can still give a result within it.
fn scale(
    p: Number,
    q: Number,
    float: fn(f64, f64) -> f64,
    exact: fn(Fraction, Fraction) -> Result,
) -> Result {
    let (x, y) = (p.to_f64(), q.to_f64());
    let is_lost = |n, x: f64| matches!(n, Big(_) | Ratio(_)) && !x.is_normal();
    if !is_lost(p, x) && !is_lost(q, y) {
        Ok(float(x, y).into())
    } else if p.is_rational() && q.is_rational() && p.sign() != 0.0 && q.sign() != 0.0 {
        Ok(with_exactness(exact(p.to_fraction()?, q.to_fraction()?)?, false))
    } else {
        Ok(float(p.sign(), q.sign()).into())
    }
}

/// `a / b` for integers, rounded toward zero.
pub fn quotient(a: &Value, b: &Value) -> Result {
    match integer_operands(a, b)? {
        (Small(m), Small(n)) => Ok((m / n).into()),
        (Small(0), _) => Ok(Value::small(0)),
        (p @ Float(_), q) | (p, q @ Float(_)) => Ok((p.to_f64() / q.to_f64()).trunc().into()),
        (p, q) => Ok((&*p.to_fraction()?.numer / &*q.to_fraction()?.numer).into()),
    }
}

/// What [`quotient`] leaves over. It has the sign of `a`.
pub fn remainder(a: &Value, b: &Value) -> Result {
    left_over(a, b, |m, n| m % n, |m, n| m % n)
}

/// What is left over when `a / b` is rounded down. It has the sign of `b`.
pub fn modulo(a: &Value, b: &Value) -> Result {
    left_over(a, b, |m, n| m.mod_floor(&n), BigInt::mod_floor)
}

#[inline(always)]
fn left_over(
    a: &Value,
    b: &Value,
    small: fn(i64, i64) -> i64,
    big: fn(&BigInt, &BigInt) -> BigInt,
) -> Result {
    match integer_operands(a, b)? {
        (Small(m), Small(n)) => Ok(small(m, n).into()),
        (Small(0), _) | (_, Small(1 | -1)) => Ok(Value::small(0)),
        (p, q) => {
            let exact = big(&p.to_fraction()?.numer, &q.to_fraction()?.numer);
            Ok(with_exactness(exact.into(), p.is_exact() && q.is_exact()))
        }
    }
}

#[inline]
fn integer_operands<'a>(a: &'a Value, b: &'a Value) -> Result<(Number<'a>, Number<'a>)> {
    if b.as_small() == Some(0) {
        return Err(division_by_zero());
    }
    match (Number::integer(a)?, Number::integer(b)?) {
        (_, Float(0.0)) => Err(Raise::fault(Fault::DivideByZero, format_args!("undefined for {b:?}"))),
        operands => Ok(operands),
    }
}

pub(super) fn division_by_zero() -> Raise {
    Raise::fault(Fault::DivideByZero, "division by zero")
}

/// How `a` compares with `b`, exactly. Nothing compares with NaN.
#[inline]
pub fn compare(a: &Value, b: &Value) -> Result<Option<Ordering>> {
    if let (Some(m), Some(n)) = (a.as_small(), b.as_small()) {
        Ok(Some(m.cmp(&n)))
    } else if let (Some(x), Some(y)) = (a.as_float(), b.as_float()) {
        Ok(x.partial_cmp(&y))
    } else {
        compare_mixed(a, b)
    }
}

fn compare_mixed(a: &Value, b: &Value) -> Result<Option<Ordering>> {
    Ok(match (Number::real(a)?, Number::real(b)?) {
        (Small(m), Float(y)) if m.unsigned_abs() < EXACT_IN_FLOAT => (m as f64).partial_cmp(&y),
        (Float(x), Small(n)) if n.unsigned_abs() < EXACT_IN_FLOAT => x.partial_cmp(&(n as f64)),
        (Float(x), _) if !x.is_finite() => x.partial_cmp(&0.0),
        (_, Float(y)) if !y.is_finite() => 0.0.partial_cmp(&y),
        (Big(m), Big(n)) => Some(m.cmp(n)),
        (p @ Big(_), Small(_)) => p.sign().partial_cmp(&0.0),
        (Small(_), q @ Big(_)) => 0.0.partial_cmp(&q.sign()),
        (p, q) => Some(exactly(p, q, SmallFraction::compare, |p, q| Ok(p.compare(&q)))?),
    })
}
