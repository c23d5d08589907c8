//! Degrees of surprise.

use std::fmt;
use std::ops::{Add, Sub};

use num_bigint::{BigInt, Sign};

use crate::raise::{Fault, Raise, Result};
use crate::value::Value;

/// A degree of surprise: a natural number up to [`Rank::MAX`], or infinity for the impossible.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rank(u64);

impl Rank {
    /// Not surprising at all.
    pub const ZERO: Self = Self(0);
    /// The greatest finite rank, 2^62.
    pub const MAX: Self = Self(1 << 62);
    /// Impossible.
    pub const INFINITE: Self = Self(u64::MAX);
    /// Where finite sums stop growing. Anything past `MAX` is an error once the search reaches it.
    const OVERFLOW: u64 = u64::MAX >> 1;

    /// The rank `n`.
    pub const fn new(n: u64) -> Self {
        Self(if n < Self::OVERFLOW { n } else { Self::OVERFLOW })
    }

    /// The number.
    pub const fn get(self) -> u64 {
        self.0
    }

    /// The rank that a Scheme value stands for, if any.
    #[inline]
    pub fn read(value: &Value) -> Option<Self> {
        match value.as_small() {
            Some(n) => u64::try_from(n).ok().map(Self),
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
    pub(super) fn overflow() -> Raise {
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
        if self.max(other) == Self::INFINITE { Self::INFINITE } else { Self::new(self.0 + other.0) }
    }
}

/// Stops at zero, and leaves infinity as it is.
impl Sub for Rank {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        if self == Self::INFINITE { self } else { Self(self.0.saturating_sub(other.0)) }
    }
}

impl From<Rank> for Value {
    fn from(rank: Rank) -> Self {
        if rank == Rank::INFINITE { f64::INFINITY.into() } else { rank.0.into() }
    }
}

impl fmt::Display for Rank {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::INFINITE { out.pad("+inf.0") } else { self.0.fmt(out) }
    }
}
