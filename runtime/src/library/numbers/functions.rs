//! Powers, logarithms and trigonometry.

use std::f64::consts::{LN_10, PI};

use crate::number::Number::Small;
use crate::number::{self, Number, complex_result, with_exactness};
use crate::primitive::{arguments, primitives};
use crate::raise::{Fault, Raise, Result};
use crate::value::Value;

arguments! {
    f64: "flonum?" => |value| value.as_float();
}

primitives!(
    /// `base` to the power `exponent`; exact if `base` is exact and `exponent` an exact integer.
    #[scheme("expt", Pure)]
    fn expt(base: Number, exponent: Number) -> Result {
        number::expt(base, exponent)
    }

    /// The square root; exact if `number` is an exact square.
    #[scheme("sqrt", Pure)]
    fn sqrt(number: Number) -> Result {
        number::sqrt(number)
    }

    /// The square root of `integer`, rounded down.
    #[scheme("integer-sqrt", Pure)]
    fn integer_sqrt(integer: &Value) -> Result {
        match Number::integer(integer)? {
            n if n.sign() < 0.0 => Err(complex_result()),
            Small(n) => Ok(n.isqrt().into()),
            n => Ok(with_exactness(n.to_fraction()?.numer.sqrt().into(), n.is_exact())),
        }
    }

    /// Euler's number to the power `number`.
    #[scheme("exp" | "flexp", Pure)]
    fn exp(number: Number) -> Value {
        exact_at(number, 0, 1, f64::exp)
    }

    /// The logarithm of `number`: the natural one, unless `base` is given.
    #[scheme("log", Pure)]
    fn log(number: Number, base: Option<Number>) -> Result {
        let natural =
            |n| if let Small(1) = n { Ok(Value::small(0)) } else { number::ln(n).map(Value::float) };
        match base {
            Some(base) => number::divide(&natural(number)?, &natural(base)?),
            None => natural(number),
        }
    }

    /// The greatest integer `n` such that 10 to the power `n` is at most `number`.
    #[scheme("order-of-magnitude", Pure)]
    fn order_of_magnitude(number: &Value) -> Result<i64> {
        let n = Number::of(number).filter(|n| n.is_rational() && n.sign() > 0.0);
        let n = n.ok_or_else(|| Raise::contract("(and/c rational? positive?)", number))?;
        let nearest = (number::ln(n)? / LN_10).round() as i64;
        let order = number::compare(number, &number::expt(Small(10), Small(nearest))?)?;
        Ok(nearest - i64::from(order.is_some_and(|order| order.is_lt())))
    }

    /// The sine of an angle in radians.
    #[scheme("sin" | "flsin", Pure)]
    fn sin(number: Number) -> Value {
        exact_at(number, 0, 0, f64::sin)
    }

    /// The cosine of an angle in radians.
    #[scheme("cos" | "flcos", Pure)]
    fn cos(number: Number) -> Value {
        exact_at(number, 0, 1, f64::cos)
    }

    /// The tangent of an angle in radians.
    #[scheme("tan" | "fltan", Pure)]
    fn tan(number: Number) -> Value {
        exact_at(number, 0, 0, f64::tan)
    }

    /// The angle whose sine is `number`.
    #[scheme("asin" | "flasin", Pure)]
    fn asin(number: Number) -> Result {
        Ok(exact_at(within_one(number)?, 0, 0, f64::asin))
    }

    /// The angle whose cosine is `number`.
    #[scheme("acos" | "flacos", Pure)]
    fn acos(number: Number) -> Result {
        Ok(exact_at(within_one(number)?, 1, 0, f64::acos))
    }

    /// The angle whose tangent is `y`, or with `x` the angle of the point (`x`, `y`).
    #[scheme("atan" | "flatan", Pure)]
    fn atan(y: Number, x: Option<Number>) -> Result {
        match (y, x) {
            (_, None) => Ok(exact_at(y, 0, 0, f64::atan)),
            (Small(0), Some(Small(0))) => {
                Err(Raise::fault(Fault::DivideByZero, "undefined for values 0 and 0"))
            }
            (Small(0), Some(x)) if x.sign().is_sign_positive() && !x.sign().is_nan() => Ok(Value::small(0)),
            (_, Some(x)) => Ok(y.to_f64().atan2(x.to_f64()).into()),
        }
    }

    /// The hyperbolic sine.
    #[scheme("sinh", Pure)]
    fn sinh(number: Number) -> Value {
        exact_at(number, 0, 0, f64::sinh)
    }

    /// The hyperbolic cosine.
    #[scheme("cosh", Pure)]
    fn cosh(number: Number) -> f64 {
        number.to_f64().cosh()
    }

    /// The hyperbolic tangent.
    #[scheme("tanh", Pure)]
    fn tanh(number: Number) -> Value {
        exact_at(number, 0, 0, f64::tanh)
    }

    /// An angle in degrees, converted to radians.
    #[scheme("degrees->radians", Pure)]
    fn to_radians(degrees: &Value) -> Result {
        number::multiply(degrees, &(PI / 180.0).into())
    }

    /// An angle in radians, converted to degrees.
    #[scheme("radians->degrees", Pure)]
    fn to_degrees(radians: &Value) -> Result {
        number::multiply(radians, &(180.0 / PI).into())
    }

    /// The square root of a float; `+nan.0` if it is negative.
    #[scheme("flsqrt", Pure)]
    #[inline]
    fn float_sqrt(float: f64) -> f64 {
        float.sqrt()
    }

    /// The natural logarithm of a float; `+nan.0` if it is negative.
    #[scheme("fllog", Pure)]
    fn float_log(float: f64) -> f64 {
        float.ln()
    }

    /// One float to the power of another; `+nan.0` where that is not real.
    #[scheme("flexpt", Pure)]
    fn float_expt(base: f64, exponent: f64) -> f64 {
        base.powf(exponent)
    }
);

/// A function whose only exact result is `result`, at the exact integer `point`.
fn exact_at(number: Number, point: i64, result: i64, function: fn(f64) -> f64) -> Value {
    match number {
        Small(n) if n == point => Value::small(result),
        _ => function(number.to_f64()).into(),
    }
}

fn within_one(number: Number) -> Result<Number> {
    if number.to_f64().abs() > 1.0 { Err(complex_result()) } else { Ok(number) }
}
