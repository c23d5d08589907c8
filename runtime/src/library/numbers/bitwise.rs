//! Exact integers as endless strings of bits, in two's complement.

use std::borrow::Cow;

use num_bigint::BigInt;
use num_traits::{Signed, Zero};

use crate::number::Integer::{self, Big, Small};
use crate::number::{self, check_bits};
use crate::primitive::{Argument, Rest, primitives};
use crate::raise::{Fault, Raise, Result};
use crate::value::Value;

primitives!(
    /// The bits that are set in all of the integers.
    #[scheme("bitwise-and" | "fxand", Pure)]
    #[inline]
    fn and(integers: Rest) -> Result {
        combine(-1, integers, |m, n| m & n, |m, n| m & n)
    }

    /// The bits that are set in any of the integers.
    #[scheme("bitwise-ior" | "fxior", Pure)]
    #[inline]
    fn or(integers: Rest) -> Result {
        combine(0, integers, |m, n| m | n, |m, n| m | n)
    }

    /// The bits that are set in an odd number of the integers.
    #[scheme("bitwise-xor" | "fxxor", Pure)]
    #[inline]
    fn xor(integers: Rest) -> Result {
        combine(0, integers, |m, n| m ^ n, |m, n| m ^ n)
    }

    /// `integer` with every bit flipped.
    #[scheme("bitwise-not" | "fxnot", Pure)]
    #[inline]
    fn not(integer: Integer) -> Value {
        match integer {
            Small(n) => Value::small(!n),
            Big(n) => (!n).into(),
        }
    }

    /// Whether the bit at `index` is set. The lowest bit has index 0.
    #[scheme("bitwise-bit-set?", Pure)]
    #[inline]
    fn is_bit_set(integer: Integer, index: usize) -> bool {
        match integer {
            Small(n) => n >> index.min(63) & 1 == 1,
            Big(n) => n.bit(index as u64),
        }
    }

    /// The bits from `start` up to, but without, `end`, as a natural number.
    #[scheme("bitwise-bit-field", Pure)]
    fn bit_field(integer: Integer, start: usize, end: usize) -> Result {
        let backward = || Raise::fault(Fault::Contract, "ending index is smaller than starting index");
        let width = end.checked_sub(start).ok_or_else(backward)?;
        check_bits(width as u64)?;
        Ok(((&*integer.to_big() >> start) & ((BigInt::from(1) << width) - 1_u8)).into())
    }

    /// `integer` times 2 to the power `places`, rounded down.
    #[scheme("arithmetic-shift" | "fxlshift", Pure)]
    #[inline]
    fn shift(integer: Integer, places: Integer) -> Result {
        match (integer, places) {
            (Small(n), Small(places @ ..=0)) => Ok(Value::small(n >> places.unsigned_abs().min(63))),
            (Small(n), Small(places @ ..63)) if n << places >> places == n => Ok((n << places).into()),
            _ => shift_big(integer, places),
        }
    }

    /// `integer` divided by 2 to the power `places`, rounded down.
    #[scheme("fxrshift", Pure)]
    fn shift_right(integer: &Value, places: &Value) -> Result {
        shift(&[integer, &number::negate(places)?])
    }

    /// How many bits `integer` needs, besides its sign.
    #[scheme("integer-length", Pure)]
    fn length(integer: Integer) -> u64 {
        match integer {
            Small(n) => (i64::BITS - (n ^ n >> 63).leading_zeros()).into(),
            Big(n) if n.is_negative() => (!n).bits(),
            Big(n) => n.bits(),
        }
    }

    /// How many bits of `natural` are set.
    #[scheme("fxpopcount", Pure)]
    fn count_ones(natural: usize) -> u64 {
        natural.count_ones().into()
    }
);

type BigOperation = fn(&BigInt, &BigInt) -> BigInt;

#[inline(always)]
fn combine(unit: i64, integers: Rest, small: impl Fn(i64, i64) -> i64, big: BigOperation) -> Result {
    match integers.iter().try_fold(unit, |so_far, next| Some(small(so_far, next.as_small()?))) {
        Some(result) => Ok(Value::small(result)),
        None => combine_big(integers, big),
    }
}

fn combine_big(integers: Rest, operation: BigOperation) -> Result {
    let (first, others) = integers.split_first().expect("some operand is not small");
    let step = |so_far: Cow<BigInt>, next: &&Value| {
        Ok(Cow::Owned(operation(&so_far, &Integer::expect(next)?.to_big())))
    };
    Ok(others.iter().try_fold(Integer::expect(first)?.to_big(), step)?.into_owned().into())
}

fn shift_big(integer: Integer, places: Integer) -> Result {
    let n = integer.to_big();
    let places = match places {
        Small(places) => places,
        Big(places) if places.is_negative() => Value::SMALL_MIN,
        Big(_) => Value::SMALL_MAX,
    };
    if places <= 0 || n.is_zero() {
        return Ok((&*n >> places.unsigned_abs()).into());
    }
    check_bits(n.bits() + places.unsigned_abs())?;
    Ok((&*n << places).into())
}
