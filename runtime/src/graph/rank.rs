//! Degrees of surprise.
//!
//! The cost of a probability is no whole number, so a rank below 2^43 has twenty binary places.
//! The larger ones are whole, and follow them in the same word, so ranks compare as integers do.

use std::fmt;
use std::ops::{Add, Sub};

use num_bigint::{BigInt, Sign};

use crate::raise::{Fault, Raise, Result};
use crate::value::Value;

/// A degree of surprise: a number up to [`Rank::MAX`], or infinity for the impossible.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rank(u64);

const PLACES: u32 = 20;
const HALF: u64 = 1 << (PLACES - 1);
/// The word of the first rank that has no fraction, and that rank.
const WHOLE_WORD: u64 = 1 << 63;
const WHOLE: u64 = WHOLE_WORD >> PLACES;

impl Rank {
    /// Not surprising at all.
    pub const ZERO: Self = Self(0);
    /// The greatest finite rank, 2^62.
    pub const MAX: Self = Self::new(1 << 62);
    /// Impossible.
    pub const INFINITE: Self = Self(u64::MAX);
    /// Where finite sums stop growing. Anything past `MAX` is an error once the search reaches it.
    const OVERFLOW: u64 = u64::MAX >> 1;

    /// The rank `n`.
    pub const fn new(n: u64) -> Self {
        match n {
            ..WHOLE => Self(n << PLACES),
            WHOLE..Self::OVERFLOW => Self(n - WHOLE + WHOLE_WORD),
            _ => Self(Self::OVERFLOW - WHOLE + WHOLE_WORD),
        }
    }

    /// The rank that is nearest to `cost`.
    #[inline]
    pub(crate) fn from_cost(cost: f64) -> Self {
        match cost {
            f64::INFINITY => Self::INFINITE,
            _ if cost < WHOLE as f64 => Self((cost * f64::from(1 << PLACES) + 0.5) as u64),
            _ => Self::new(cost as u64),
        }
    }

    /// The rank as a float, with its fraction.
    pub(crate) fn cost(self) -> f64 {
        if self == Self::INFINITE { f64::INFINITY } else { self.units() as f64 / f64::from(1 << PLACES) }
    }

    /// The nearest whole number, which is what a user sees.
    pub const fn get(self) -> u64 {
        match self.0 {
            ..WHOLE_WORD => (self.0 + HALF) >> PLACES,
            u64::MAX => u64::MAX,
            word => word - WHOLE_WORD + WHOLE,
        }
    }

    /// The greatest rank that is shown as this one.
    #[inline]
    pub(crate) fn as_bound(self) -> Self {
        if self.0 < WHOLE_WORD - HALF { Self(Self::new(self.get()).0 + HALF - 1) } else { self }
    }

    /// The greatest rank below this one, which is finite and not zero.
    pub(crate) fn before(self) -> Self {
        Self(self.0.saturating_sub(1))
    }

    /// The rank in units of its last binary place.
    pub(crate) fn units(self) -> i128 {
        if self.0 < WHOLE_WORD { self.0.into() } else { i128::from(self.get()) << PLACES }
    }

    /// The rank of so many [`units`](Self::units), or zero if they are negative.
    pub(crate) fn from_units(units: i128) -> Self {
        match u64::try_from(units.max(0)) {
            Ok(word @ ..WHOLE_WORD) => Self(word),
            _ => Self::new(((units + i128::from(HALF)) >> PLACES).try_into().unwrap_or(u64::MAX)),
        }
    }

    /// The rank that a Scheme value stands for, if any.
    #[inline]
    pub fn read(value: &Value) -> Option<Self> {
        match value.as_small() {
            Some(n) => u64::try_from(n).ok().map(Self::new),
            None if value.as_float() == Some(f64::INFINITY) => Some(Self::INFINITE),
            None => {
                let n = value.get::<BigInt>().filter(|n| n.sign() == Sign::Plus)?;
                Some(Self::new(n.try_into().unwrap_or(u64::MAX)))
            }
        }
    }

    /// The rank that a Scheme value stands for.
    #[inline]
    pub fn of(value: &Value) -> Result<Self> {
        Self::read(value).ok_or_else(|| not_a_rank(value))
    }

    #[cold]
    pub(crate) fn overflow() -> Raise {
        Raise::message(Fault::Contract, "rank too large: the ranks add up to more than 2^62")
            .with_hint("use +inf.0 for what is impossible")
    }
}

#[cold]
fn not_a_rank(value: &Value) -> Raise {
    let hint = if value.as_float().is_some_and(|x| x >= 0.0) {
        "a rank is a whole number: round it with `exact-round`, or give probabilities to `dist`"
    } else {
        "a rank is a degree of surprise: 0, 1, 2, … or +inf.0"
    };
    Raise::contract("rank?", value).within("rank").with_hint(hint)
}

impl Add for Rank {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        #[cold]
        fn large(a: Rank, b: Rank) -> Rank {
            if a.max(b) == Rank::INFINITE { Rank::INFINITE } else { Rank::from_units(a.units() + b.units()) }
        }
        match self.0.checked_add(other.0) {
            Some(word @ ..WHOLE_WORD) => Self(word),
            _ => large(self, other),
        }
    }
}

/// Stops at zero, and leaves infinity as it is.
impl Sub for Rank {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        match self.0 {
            ..WHOLE_WORD => Self(self.0.saturating_sub(other.0)),
            u64::MAX => self,
            _ => Self::from_units(self.units() - other.units()),
        }
    }
}

impl From<Rank> for Value {
    fn from(rank: Rank) -> Self {
        if rank == Rank::INFINITE { f64::INFINITY.into() } else { rank.get().into() }
    }
}

impl fmt::Display for Rank {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::INFINITE { out.pad("+inf.0") } else { self.get().fmt(out) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fractions_add_up_and_are_rounded_only_when_shown() {
        let total = (0..5000).fold(Rank::ZERO, |total, _| total + Rank::from_cost(0.43451));
        assert_eq!((Rank::from_cost(0.43451).get(), total.get()), (0, 2173));
        assert!(Rank::from_cost(2.499) <= Rank::new(2).as_bound());
        assert!(Rank::from_cost(2.5) > Rank::new(2).as_bound());
    }

    #[test]
    fn whole_ranks_stay_exact_up_to_the_greatest() {
        let (below, above) = (Rank::new(WHOLE - 1), Rank::new(WHOLE + 1));
        assert!(below < above && above < Rank::MAX && Rank::MAX + Rank::new(1) < Rank::INFINITE);
        assert_eq!((below + Rank::new(2), above - Rank::new(2)), (above, below));
        assert_eq!((Rank::MAX - Rank::new(1)).get(), (1 << 62) - 1);
    }
}
