//! Exact arithmetic on numbers of any size.

use std::borrow::Cow;
use std::cmp::Ordering;

use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::float::FloatCore;
use num_traits::{One, Signed, ToPrimitive, Zero};

use super::small_gcd;
use crate::raise::{Fault, Raise, Result};
use crate::value::Value;

/// The most bits that a product, a power or a shift may have: about twenty million digits.
pub const MAX_BITS: u64 = 1 << 26;

/// Refuses to make a number of `bits` bits, if that is too many.
pub(crate) fn check_bits(bits: u64) -> Result<()> {
    if bits <= MAX_BITS {
        return Ok(());
    }
    let problem = format_args!("out of memory;\n an exact number may have at most {MAX_BITS} bits");
    Err(Raise::fault(Fault::OutOfMemory, problem))
}

/// An exact number in lowest terms, with a positive denominator.
pub(crate) struct Fraction<'a> {
    pub numer: Cow<'a, BigInt>,
    pub denom: Cow<'a, BigInt>,
}

/// Which neighbouring integer to take.
#[derive(Clone, Copy)]
pub(crate) enum Rounding {
    Down,
    Up,
    TowardZero,
    HalfToEven,
}

impl<'a> Fraction<'a> {
    pub fn whole(numer: Cow<'a, BigInt>) -> Self {
        Self { numer, denom: Cow::Owned(BigInt::one()) }
    }

    /// `numer / denom`, where `denom` is not zero.
    pub fn reduce(numer: BigInt, denom: BigInt) -> Self {
        let common = gcd(&numer, &denom) * denom.signum();
        let (numer, denom) = if common.is_one() { (numer, denom) } else { (numer / &common, denom / common) };
        Self { numer: Cow::Owned(numer), denom: Cow::Owned(denom) }
    }

    /// The value of `x`, unless it is infinite or NaN.
    pub fn of_float(x: f64) -> Option<Self> {
        let (mantissa, exponent, sign) = x.is_finite().then(|| x.integer_decode())?;
        let Some(odd) = mantissa.checked_shr(mantissa.trailing_zeros()) else {
            return Some(Self::whole(Cow::Owned(BigInt::ZERO)));
        };
        let exponent = i32::from(exponent) + mantissa.trailing_zeros() as i32;
        let numer = BigInt::from(odd as i64 * i64::from(sign)) << exponent.max(0);
        Some(Self { numer: Cow::Owned(numer), denom: Cow::Owned(BigInt::one() << (-exponent).max(0)) })
    }

    /// The size of the larger half.
    pub fn bits(&self) -> u64 {
        self.numer.bits().max(self.denom.bits())
    }

    /// The sum or the difference, as `join` decides. Only a factor that the denominators share can
    /// cancel, so no divisor of two long numbers is sought unless both operands are long.
    pub fn join(&self, other: &Self, join: fn(BigInt, BigInt) -> BigInt) -> Result {
        check_bits(self.denom.bits() + other.denom.bits())?;
        let shared = gcd(&self.denom, &other.denom);
        let own = without(&self.denom, &shared);
        let numer = join(&*self.numer * &*without(&other.denom, &shared), &*other.numer * &*own);
        let common = gcd(&numer, &shared);
        let denom = Cow::Owned(&*own * &*without(&other.denom, &common));
        Ok(Fraction { numer: without(&numer, &common), denom }.into())
    }

    /// The product. Each numerator is first cancelled against the other denominator.
    pub fn times(&self, other: &Self) -> Result {
        check_bits(self.bits() + other.bits())?;
        let (g, h) = (gcd(&self.numer, &other.denom), gcd(&other.numer, &self.denom));
        let numer = Cow::Owned(&*without(&self.numer, &g) * &*without(&other.numer, &h));
        let denom = Cow::Owned(&*without(&self.denom, &h) * &*without(&other.denom, &g));
        Ok(Self { numer, denom }.into())
    }

    /// One over this, which is not zero.
    pub fn reciprocal(self) -> Self {
        if self.numer.is_negative() {
            Self { numer: Cow::Owned(-&*self.denom), denom: Cow::Owned(-&*self.numer) }
        } else {
            Self { numer: self.denom, denom: self.numer }
        }
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        (&*self.numer * &*other.denom).cmp(&(&*other.numer * &*self.denom))
    }

    pub fn round(&self, rounding: Rounding) -> BigInt {
        let (floor, rest) = self.numer.div_mod_floor(&self.denom);
        let up = !rest.is_zero()
            && match rounding {
                Rounding::Down => false,
                Rounding::Up => true,
                Rounding::TowardZero => floor.is_negative(),
                Rounding::HalfToEven => match (rest << 1_u8).cmp(&self.denom) {
                    Ordering::Equal => floor.is_odd(),
                    side => side.is_gt(),
                },
            };
        floor + u32::from(up)
    }
}

impl From<Fraction<'_>> for Value {
    fn from(q: Fraction) -> Self {
        BigRational::new_raw(q.numer.into_owned(), q.denom.into_owned()).into()
    }
}

/// `n` divided by one of its factors.
fn without<'a>(n: &'a BigInt, factor: &BigInt) -> Cow<'a, BigInt> {
    if factor.is_one() { Cow::Borrowed(n) } else { Cow::Owned(n / factor) }
}

/// The greatest common divisor, by Euclid's method: unlike the binary one, it is quick when one
/// operand is much the smaller.
pub(crate) fn gcd(a: &BigInt, b: &BigInt) -> BigInt {
    let (mut a, mut b) = (Cow::Borrowed(a.magnitude()), Cow::Borrowed(b.magnitude()));
    while !b.is_zero() {
        if b.is_one() {
            return BigInt::one();
        }
        if let (Some(m), Some(n)) = (a.to_u64(), b.to_u64()) {
            return small_gcd(m, n).into();
        }
        let rest = &*a % &*b;
        (a, b) = (b, Cow::Owned(rest));
    }
    a.into_owned().into()
}
