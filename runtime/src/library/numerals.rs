//! Numbers as strings, and strings as numbers.

use num_bigint::BigInt;

use crate::number::{self, Fraction, Number, Rounding, check_bits};
use crate::primitive::{Scalar, primitives};
use crate::raise::{Fault, Raise, Result};
use crate::value::Value;

primitives!(
    /// The digits of `number`. `radix` is 2, 8, 10 or 16, and 10 if left out; a float takes only 10.
    #[scheme("number->string", Makes(Strings))]
    fn to_string(number: Number, radix: Option<&Value>) -> Result<String> {
        let radix = match radix.map(|radix| (radix, radix.as_small())) {
            None | Some((_, Some(10))) => 10,
            Some((_, Some(radix @ (2 | 8 | 16)))) if number.is_exact() => radix as u32,
            Some((_, Some(2 | 8 | 16))) => {
                return Err(Raise::fault(Fault::Contract, "inexact numbers can only be printed in base 10"));
            }
            Some((other, _)) => return Err(Raise::contract("(or/c 2 8 10 16)", other)),
        };
        Ok(number::to_string(&number.into(), radix))
    }

    /// `number` in decimal, rounded to `places` digits after the point; 2 if that is left out.
    #[scheme("real->decimal-string", Makes(Strings))]
    fn to_decimal_string(number: &Value, places: Option<usize>) -> Result<String> {
        let (number, places) = (Number::rational(number)?, places.unwrap_or(2));
        check_bits((places as u64).saturating_mul(4))?;
        let Fraction { numer, denom } = number.to_fraction()?;
        let scaled = Fraction::reduce(&*numer * BigInt::from(10).pow(places as u32), denom.into_owned());
        let digits = scaled.round(Rounding::HalfToEven).magnitude().to_string();
        let digits = "0".repeat((places + 1).saturating_sub(digits.len())) + &digits;
        let (whole, fraction) = digits.split_at(digits.len() - places);
        let sign = if number.sign().is_sign_negative() { "-" } else { "" };
        Ok(format!("{sign}{whole}.{fraction}"))
    }

    /// The number that `text` spells, or `#f`. `radix` is from 2 to 16, and 10 if left out.
    #[scheme("string->number", Pure)]
    fn from_string(text: String, radix: Option<&Value>) -> Result<Scalar> {
        let radix = match radix.map(|radix| (radix, radix.as_small())) {
            None => 10,
            Some((_, Some(radix @ 2..=16))) => radix as u32,
            Some((other, _)) => return Err(Raise::contract("(integer-in 2 16)", other)),
        };
        Ok(Scalar(number::parse(&text, radix).unwrap_or(Value::FALSE)))
    }
);
