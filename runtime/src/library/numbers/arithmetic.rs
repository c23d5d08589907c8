//! Arithmetic and comparison.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_traits::{Signed, Zero};

use crate::number::{self, Fraction, Number, small_gcd, with_exactness};
use crate::primitive::{Argument, Rest, primitives};
use crate::raise::Result;
use crate::value::Value;

primitives!(
    /// The sum of the numbers; 0 if there are none.
    #[scheme("+" | "fl+" | "fx+", Pure, Folds)]
    fn add(numbers: Rest) -> Result {
        reduce(0, numbers, crate::ops::add)
    }

    /// `first` minus the others, or with no others its negation.
    #[scheme("-" | "fl-" | "fx-", Pure)]
    fn subtract(first: &Value, others: Rest) -> Result {
        if others.is_empty() { number::negate(first) } else { fold(first, others, number::subtract) }
    }

    /// The product of the numbers; 1 if there are none. An exact 0 makes it an exact 0.
    #[scheme("*" | "fl*" | "fx*", Pure, Folds)]
    fn multiply(numbers: Rest) -> Result {
        reduce(1, numbers, number::multiply)
    }

    /// `first` divided by the others, or with no others its reciprocal. Exact numbers give an
    /// exact fraction.
    #[scheme("/" | "fl/", Pure)]
    #[inline]
    fn divide(first: &Value, others: Rest) -> Result {
        match others {
            [] => number::divide(&Value::small(1), first),
            _ => fold(first, others, number::divide),
        }
    }

    /// `number` plus one.
    #[scheme("add1", Pure)]
    #[inline]
    fn add1(number: &Value) -> Result {
        number::add(number, &Value::small(1))
    }

    /// `number` minus one.
    #[scheme("sub1", Pure)]
    #[inline]
    fn sub1(number: &Value) -> Result {
        number::subtract(number, &Value::small(1))
    }

    /// `number` times itself.
    #[scheme("sqr", Pure)]
    #[inline]
    fn sqr(number: &Value) -> Result {
        number::multiply(number, number)
    }

    /// The integer `dividend` divided by the integer `divisor`, rounded toward zero.
    #[scheme("quotient" | "fxquotient", Pure)]
    fn quotient(dividend: &Value, divisor: &Value) -> Result {
        number::quotient(dividend, divisor)
    }

    /// What `quotient` leaves over. It has the sign of `dividend`.
    #[scheme("remainder" | "fxremainder", Pure)]
    fn remainder(dividend: &Value, divisor: &Value) -> Result {
        number::remainder(dividend, divisor)
    }

    /// What is left over when the quotient is rounded down. It has the sign of `divisor`.
    #[scheme("modulo" | "fxmodulo", Pure)]
    fn modulo(dividend: &Value, divisor: &Value) -> Result {
        number::modulo(dividend, divisor)
    }

    /// `number` without its sign.
    #[scheme("abs" | "magnitude" | "flabs" | "fxabs", Pure)]
    #[inline]
    fn abs(number: &Value) -> Result {
        match Number::real(number)? {
            Number::Small(n) => Ok(n.abs().into()),
            Number::Float(x) => Ok(x.abs().into()),
            n if n.sign().is_sign_negative() => number::negate(number),
            _ => Ok(number.clone()),
        }
    }

    /// 1, 0 or -1, as `number` is above, at or below zero; a float if `number` is one.
    #[scheme("sgn", Pure)]
    fn sgn(number: &Value) -> Result {
        let n = Number::real(number)?;
        Ok(match n.sign().partial_cmp(&0.0) {
            None | Some(Ordering::Equal) => number.clone(),
            Some(side) => with_exactness(Value::small(side as i64), n.is_exact()),
        })
    }

    /// Whether the numbers all have one value, exact or not.
    #[scheme("=" | "fl=" | "fx=", Pure)]
    fn equal(first: &Value, others: Rest) -> Result<bool> {
        Number::expect(first)?;
        others.iter().try_for_each(|other| Number::expect(other).map(drop))?;
        chain(first, others, Ordering::is_eq)
    }

    /// Whether each number is less than the next.
    #[scheme("<" | "fl<" | "fx<", Pure)]
    #[inline]
    fn less(first: &Value, others: Rest) -> Result<bool> {
        chain(first, others, Ordering::is_lt)
    }

    /// Whether each number is greater than the next.
    #[scheme(">" | "fl>" | "fx>", Pure)]
    #[inline]
    fn greater(first: &Value, others: Rest) -> Result<bool> {
        chain(first, others, Ordering::is_gt)
    }

    /// Whether each number is at most the next.
    #[scheme("<=" | "fl<=" | "fx<=", Pure)]
    #[inline]
    fn at_most(first: &Value, others: Rest) -> Result<bool> {
        chain(first, others, Ordering::is_le)
    }

    /// Whether each number is at least the next.
    #[scheme(">=" | "fl>=" | "fx>=", Pure)]
    #[inline]
    fn at_least(first: &Value, others: Rest) -> Result<bool> {
        chain(first, others, Ordering::is_ge)
    }

    /// The greatest of the numbers; a float if any of them is one.
    #[scheme("max" | "flmax" | "fxmax", Pure, Folds)]
    #[inline]
    fn max(first: &Value, others: Rest) -> Result {
        extreme(first, others, Ordering::Greater)
    }

    /// The least of the numbers; a float if any of them is one.
    #[scheme("min" | "flmin" | "fxmin", Pure, Folds)]
    #[inline]
    fn min(first: &Value, others: Rest) -> Result {
        extreme(first, others, Ordering::Less)
    }

    /// The greatest common divisor of the numbers; 0 if there are none.
    #[scheme("gcd", Pure)]
    fn gcd(numbers: Rest) -> Result {
        fold(&Value::small(0), numbers, |a, b| match (a.as_small(), b.as_small()) {
            (Some(m), Some(n)) => Ok(small_gcd(m.unsigned_abs(), n.unsigned_abs()).into()),
            _ => by_halves(a, b, number::gcd, big_lcm),
        })
    }

    /// The least common multiple of the numbers; 1 if there are none.
    #[scheme("lcm", Pure)]
    fn lcm(numbers: Rest) -> Result {
        let Some(first) = numbers.first() else { return Ok(Value::small(1)) };
        fold(first, numbers, |a, b| match (a.as_small(), b.as_small()) {
            (Some(m @ 1..), Some(n @ 1..)) => {
                number::multiply(a, &Value::small(n / small_gcd(m as u64, n as u64) as i64))
            }
            _ => by_halves(a, b, big_lcm, number::gcd),
        })
    }
);

#[inline(always)]
fn fold(first: &Value, others: Rest, operation: impl Fn(&Value, &Value) -> Result) -> Result {
    others.iter().try_fold(first.clone(), |so_far, next| operation(&so_far, next))
}

#[inline(always)]
fn reduce(unit: i64, numbers: Rest, operation: impl Fn(&Value, &Value) -> Result) -> Result {
    match numbers {
        [] => Ok(Value::small(unit)),
        [only] => Number::expect(only).map(|_| (*only).clone()),
        [first, others @ ..] => fold(first, others, operation),
    }
}

/// Whether every two neighbours compare as wanted. All are checked to be numbers either way.
#[inline(always)]
fn chain<'a>(mut last: &'a Value, others: Rest<'a>, wanted: impl Fn(Ordering) -> bool) -> Result<bool> {
    let mut holds = true;
    if others.is_empty() {
        Number::real(last)?;
    }
    for next in others {
        holds &= number::compare(last, next)?.is_some_and(&wanted);
        last = next;
    }
    Ok(holds)
}

/// The number that is furthest to one `side`.
#[inline(always)]
fn extreme(first: &Value, others: Rest, side: Ordering) -> Result {
    let [second] = others else { return extreme_of_any(first, others, side) };
    let of_small = || Some(first.as_small()?.cmp(&second.as_small()?));
    match of_small().or_else(|| first.as_float()?.partial_cmp(&second.as_float()?)) {
        Some(order) => Ok(if order == side { first } else { second }.clone()),
        None => extreme_of_any(first, others, side),
    }
}

fn extreme_of_any<'a>(mut best: &'a Value, others: Rest<'a>, side: Ordering) -> Result {
    let mut is_exact = Number::real(best)?.is_exact();
    for next in others {
        is_exact &= next.as_float().is_none();
        match number::compare(best, next)? {
            Some(order) if order == side => {}
            None if best.as_float().is_some_and(f64::is_nan) => {}
            _ => best = next,
        }
    }
    Ok(with_exactness(best.clone(), is_exact))
}

type BigOperation = fn(&BigInt, &BigInt) -> BigInt;

/// Combines the numerators by `above` and the denominators by `below`.
fn by_halves(a: &Value, b: &Value, above: BigOperation, below: BigOperation) -> Result {
    let (a, b) = (Number::rational(a)?, Number::rational(b)?);
    let (p, q) = (a.to_fraction()?, b.to_fraction()?);
    let exact = Fraction::reduce(above(&p.numer, &q.numer), below(&p.denom, &q.denom));
    Ok(with_exactness(exact.into(), a.is_exact() && b.is_exact()))
}

fn big_lcm(m: &BigInt, n: &BigInt) -> BigInt {
    if m.is_zero() { BigInt::ZERO } else { (m / number::gcd(m, n) * n).abs() }
}
