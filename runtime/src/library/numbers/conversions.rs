//! Rounding, exactness, and numbers from text.

use crate::number::{self, Fraction, Number, Rounding, with_exactness};
use crate::primitive::{Argument, primitives};
use crate::raise::Result;
use crate::value::Value;

primitives!(
    /// The greatest integer that is at most `number`; a float if `number` is one.
    #[scheme("floor" | "flfloor", Pure)]
    fn floor(number: &Value) -> Result {
        rounded(Number::real(number)?, Rounding::Down)
    }

    /// The least integer that is at least `number`; a float if `number` is one.
    #[scheme("ceiling" | "flceiling", Pure)]
    fn ceiling(number: &Value) -> Result {
        rounded(Number::real(number)?, Rounding::Up)
    }

    /// `number` without its fractional part; a float if `number` is one.
    #[scheme("truncate" | "fltruncate", Pure)]
    fn truncate(number: &Value) -> Result {
        rounded(Number::real(number)?, Rounding::TowardZero)
    }

    /// The integer nearest to `number`, or the even one of two; a float if `number` is one.
    #[scheme("round" | "flround", Pure)]
    fn round(number: &Value) -> Result {
        rounded(Number::real(number)?, Rounding::HalfToEven)
    }

    /// `floor`, but always exact.
    #[scheme("exact-floor", Pure)]
    fn exact_floor(number: &Value) -> Result {
        exact(&rounded(Number::rational(number)?, Rounding::Down)?)
    }

    /// `ceiling`, but always exact.
    #[scheme("exact-ceiling", Pure)]
    fn exact_ceiling(number: &Value) -> Result {
        exact(&rounded(Number::rational(number)?, Rounding::Up)?)
    }

    /// `truncate`, but always exact.
    #[scheme("exact-truncate", Pure)]
    fn exact_truncate(number: &Value) -> Result {
        exact(&rounded(Number::rational(number)?, Rounding::TowardZero)?)
    }

    /// `round`, but always exact.
    #[scheme("exact-round", Pure)]
    fn exact_round(number: &Value) -> Result {
        exact(&rounded(Number::rational(number)?, Rounding::HalfToEven)?)
    }

    /// The float nearest to `number`.
    #[scheme("exact->inexact" | "real->double-flonum" | "->fl" | "fx->fl", Pure)]
    #[inline]
    fn to_inexact(number: Number) -> f64 {
        number.to_f64()
    }

    /// The exact number that `number` stands for. The infinities and NaN have none.
    #[scheme("inexact->exact" | "fl->exact-integer" | "fl->fx", Pure)]
    fn to_exact(number: &Value) -> Result {
        exact(number)
    }

    /// The upper half of `number` as a fraction in lowest terms.
    #[scheme("numerator", Pure)]
    fn numerator(number: &Value) -> Result {
        match Number::rational(number)? {
            Number::Ratio(q) => Ok(q.numer().into()),
            n if n.is_integer() => Ok(number.clone()),
            n => Ok(with_exactness(n.to_fraction()?.numer.into_owned().into(), n.is_exact())),
        }
    }

    /// The lower half of `number` as a fraction in lowest terms. It is positive.
    #[scheme("denominator", Pure)]
    fn denominator(number: &Value) -> Result {
        match Number::rational(number)? {
            Number::Ratio(q) => Ok(q.denom().into()),
            n => Ok(with_exactness(n.to_fraction()?.denom.into_owned().into(), n.is_exact())),
        }
    }

    /// The simplest fraction that is within `tolerance` of `number`; a float if either is one.
    #[scheme("rationalize", Pure)]
    fn rationalize(number: &Value, tolerance: &Value) -> Result {
        let is_exact = Number::rational(number)?.is_exact() & Number::rational(tolerance)?.is_exact();
        let (centre, radius) = (exact(number)?, super::arithmetic::abs(&[&exact(tolerance)?])?);
        let simplest = simplest_between(number::subtract(&centre, &radius)?, number::add(&centre, &radius)?)?;
        Ok(with_exactness(simplest, is_exact))
    }
);

fn rounded(number: Number, rounding: Rounding) -> Result {
    Ok(match (number, rounding) {
        (Number::Float(x), Rounding::Down) => x.floor().into(),
        (Number::Float(x), Rounding::Up) => x.ceil().into(),
        (Number::Float(x), Rounding::TowardZero) => x.trunc().into(),
        (Number::Float(x), Rounding::HalfToEven) => x.round_ties_even().into(),
        (Number::Ratio(_), _) => number.to_fraction()?.round(rounding).into(),
        (Number::Small(_) | Number::Big(_), _) => number.into(),
    })
}

fn exact(number: &Value) -> Result {
    match Number::expect(number)? {
        Number::Float(x) if x.fract() == 0.0 && x.abs() < i64::MAX as f64 => Ok((x as i64).into()),
        float @ Number::Float(_) => float.to_fraction().map(Fraction::into),
        _ => Ok(number.clone()),
    }
}

/// The fraction with the smallest terms in a closed interval, found as a continued fraction.
fn simplest_between(mut low: Value, mut high: Value) -> Result {
    let one = Value::small(1);
    let mut terms = Vec::new();
    let last = loop {
        let (least, most) = (ceiling(&[&low])?, floor(&[&high])?);
        if number::compare(&least, &most)?.is_some_and(|order| order.is_le()) {
            let nearest_zero = super::arithmetic::max(&[&least, &Value::small(0)])?;
            break super::arithmetic::min(&[&nearest_zero, &most])?;
        }
        let invert = |end| number::divide(&one, &number::subtract(end, &most)?);
        (low, high) = (invert(&high)?, invert(&low)?);
        terms.push(most);
    };
    terms.iter().try_rfold(last, |rest, term| number::add(term, &number::divide(&one, &rest)?))
}
