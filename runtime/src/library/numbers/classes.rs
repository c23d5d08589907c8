//! What kind of number a value is.

use num_integer::Integer as _;

use crate::number::{Integer, Number};
use crate::primitive::{Argument, primitives};
use crate::raise::Result;
use crate::value::Value;

primitives!(
    /// Whether `value` is a number. Every number is real.
    #[scheme("number?" | "real?" | "complex?", Pure, Top)]
    #[inline]
    fn is_number(value: &Value) -> bool {
        Number::of(value).is_some()
    }

    /// Whether `value` is a number other than the infinities and NaN.
    #[scheme("rational?", Pure)]
    fn is_rational(value: &Value) -> bool {
        Number::of(value).is_some_and(Number::is_rational)
    }

    /// Whether `value` is a whole number, exact or not.
    #[scheme("integer?", Pure)]
    #[inline]
    fn is_integer(value: &Value) -> bool {
        Number::of(value).is_some_and(Number::is_integer)
    }

    /// Whether `value` is an exact integer.
    #[scheme("exact-integer?", Pure)]
    #[inline]
    fn is_exact_integer(value: &Value) -> bool {
        Integer::read(value).is_some()
    }

    /// Whether `value` is an exact integer from 0 up.
    #[scheme("exact-nonnegative-integer?" | "natural?", Pure)]
    #[inline]
    fn is_natural(value: &Value) -> bool {
        Number::of(value).is_some_and(|n| n.is_exact() && n.is_integer() && n.sign() >= 0.0)
    }

    /// Whether `value` is an exact integer from 1 up.
    #[scheme("exact-positive-integer?", Pure)]
    #[inline]
    fn is_exact_positive_integer(value: &Value) -> bool {
        Number::of(value).is_some_and(|n| n.is_exact() && n.is_integer() && n.sign() > 0.0)
    }

    /// Whether `value` is a whole number above zero.
    #[scheme("positive-integer?", Pure)]
    fn is_positive_integer(value: &Value) -> bool {
        Number::of(value).is_some_and(|n| n.is_integer() && n.sign() > 0.0)
    }

    /// Whether `value` is a whole number below zero.
    #[scheme("negative-integer?", Pure)]
    fn is_negative_integer(value: &Value) -> bool {
        Number::of(value).is_some_and(|n| n.is_integer() && n.sign() < 0.0)
    }

    /// Whether `value` is a whole number from zero up.
    #[scheme("nonnegative-integer?", Pure)]
    fn is_nonnegative_integer(value: &Value) -> bool {
        Number::of(value).is_some_and(|n| n.is_integer() && n.sign() >= 0.0)
    }

    /// Whether `value` is a whole number from zero down.
    #[scheme("nonpositive-integer?", Pure)]
    fn is_nonpositive_integer(value: &Value) -> bool {
        Number::of(value).is_some_and(|n| n.is_integer() && n.sign() <= 0.0)
    }

    /// Whether `value` is an exact integer of at most 61 bits, as Racket's fixnums are.
    #[scheme("fixnum?", Pure)]
    fn is_fixnum(value: &Value) -> bool {
        value.as_small().is_some_and(|n| matches!(n >> 60, 0 | -1))
    }

    /// Whether `value` is a float.
    #[scheme("flonum?" | "double-flonum?" | "inexact-real?", Pure)]
    #[inline]
    fn is_float(value: &Value) -> bool {
        value.as_float().is_some()
    }

    /// Whether `number` is an exact integer or fraction.
    #[scheme("exact?", Pure)]
    fn is_exact(number: Number) -> bool {
        number.is_exact()
    }

    /// Whether `number` is a float.
    #[scheme("inexact?", Pure)]
    fn is_inexact(number: Number) -> bool {
        !number.is_exact()
    }

    /// Whether `number` is zero.
    #[scheme("zero?", Pure)]
    #[inline]
    fn is_zero(number: Number) -> bool {
        number.sign() == 0.0
    }

    /// Whether `number` is above zero.
    #[scheme("positive?", Pure)]
    #[inline]
    fn is_positive(number: &Value) -> Result<bool> {
        Ok(Number::real(number)?.sign() > 0.0)
    }

    /// Whether `number` is below zero.
    #[scheme("negative?", Pure)]
    #[inline]
    fn is_negative(number: &Value) -> Result<bool> {
        Ok(Number::real(number)?.sign() < 0.0)
    }

    /// Whether `integer` is a multiple of two.
    #[scheme("even?", Pure)]
    #[inline]
    fn is_even(integer: &Value) -> Result<bool> {
        halves_evenly(integer)
    }

    /// Whether `integer` is no multiple of two.
    #[scheme("odd?", Pure)]
    #[inline]
    fn is_odd(integer: &Value) -> Result<bool> {
        Ok(!halves_evenly(integer)?)
    }

    /// Whether `number` is `+nan.0`.
    #[scheme("nan?", Pure)]
    fn is_nan(number: &Value) -> Result<bool> {
        Ok(Number::real(number)?.sign().is_nan())
    }

    /// Whether `number` is `+inf.0` or `-inf.0`.
    #[scheme("infinite?", Pure)]
    fn is_infinite(number: &Value) -> Result<bool> {
        Ok(Number::real(number)?.sign().is_infinite())
    }
);

#[inline]
fn halves_evenly(integer: &Value) -> Result<bool> {
    integer.as_small().map_or_else(|| large_halves_evenly(integer), |n| Ok(n.is_even()))
}

fn large_halves_evenly(integer: &Value) -> Result<bool> {
    Ok(Number::integer(integer)?.to_fraction()?.numer.is_even())
}
