//! Exact arithmetic on numbers of any size.

use std::borrow::Cow;
use std::cmp::Ordering;

use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive, Zero};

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

    /// The size of the larger half.
    pub fn bits(&self) -> u64 {
        self.numer.bits().max(self.denom.bits())
    }

    /// The sum or the difference, as `join` decides.
    pub fn join(&self, other: &Self, join: fn(BigInt, BigInt) -> BigInt) -> Result {
        check_bits(self.denom.bits() + other.denom.bits())?;
        let numer = join(&*self.numer * &*other.denom, &*other.numer * &*self.denom);
        Ok(Self::reduce(numer, &*self.denom * &*other.denom).into())
    }

    pub fn times(&self, other: &Self) -> Result {
        check_bits(self.bits() + other.bits())?;
        Ok(Self::reduce(&*self.numer * &*other.numer, &*self.denom * &*other.denom).into())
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

/// The greatest common divisor, by Euclid's method: unlike the binary one, it is quick when one
/// operand is much the smaller.
pub(crate) fn gcd(a: &BigInt, b: &BigInt) -> BigInt {
    let (mut a, mut b) = (Cow::Borrowed(a.magnitude()), Cow::Borrowed(b.magnitude()));
    while !b.is_zero() {
        if let (Some(m), Some(n)) = (a.to_u64(), b.to_u64()) {
            return m.gcd(&n).into();
        }
        let rest = &*a % &*b;
        (a, b) = (b, Cow::Owned(rest));
    }
    a.into_owned().into()
}
