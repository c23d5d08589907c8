//! Scheme values from Rust's own types. Numbers come out canonical: one value, one form.

use num_bigint::BigInt;
use num_rational::BigRational;

use super::Value;

impl From<i64> for Value {
    #[inline]
    fn from(n: i64) -> Self {
        if (Self::SMALL_MIN..=Self::SMALL_MAX).contains(&n) {
            Self::small(n)
        } else {
            Self::new(BigInt::from(n))
        }
    }
}

impl From<u64> for Value {
    #[inline]
    fn from(n: u64) -> Self {
        i64::try_from(n).map_or_else(|_| Self::new(BigInt::from(n)), Self::from)
    }
}

impl From<usize> for Value {
    #[inline]
    fn from(n: usize) -> Self {
        Self::from(n as u64)
    }
}

impl From<BigInt> for Value {
    fn from(n: BigInt) -> Self {
        i64::try_from(&n).map_or_else(|_| Self::new(n), Self::from)
    }
}

impl From<&BigInt> for Value {
    fn from(n: &BigInt) -> Self {
        i64::try_from(n).map_or_else(|_| Self::new(n.clone()), Self::from)
    }
}

impl From<BigRational> for Value {
    fn from(q: BigRational) -> Self {
        if q.is_integer() { q.into_raw().0.into() } else { Self::new(q) }
    }
}

impl From<f64> for Value {
    #[inline]
    fn from(x: f64) -> Self {
        Self::float(x)
    }
}

impl From<bool> for Value {
    #[inline(always)]
    fn from(truth: bool) -> Self {
        if truth { Self::TRUE } else { Self::FALSE }
    }
}

impl From<char> for Value {
    #[inline]
    fn from(c: char) -> Self {
        Self::char(c)
    }
}

impl From<()> for Value {
    #[inline]
    fn from((): ()) -> Self {
        Self::VOID
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        // The characters are counted beforehand, so the string is allocated once.
        if text.is_ascii() {
            return Self::string(text.bytes().map(char::from));
        }
        let mut chars = Vec::with_capacity(text.chars().count());
        text.chars().for_each(|c| chars.push(c));
        Self::string(chars)
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}
