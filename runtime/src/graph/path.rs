//! Ways into a value.

use std::fmt;

use crate::value::{Gc, StructType, Tuple, Value};

/// A way into a value, one hexadecimal digit for each step, the first step lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Path(pub u64);

/// The step to the first field of a struct. Those to the others follow it.
const FIRST_FIELD: u64 = 6;

impl Path {
    /// The value itself.
    pub const HERE: Self = Self(0);
    /// The first half of a pair.
    pub const CAR: Self = Self(1);
    /// The second half of a pair.
    pub const CDR: Self = Self(2);
    /// The last element of a list.
    pub const LAST: Self = Self(3);
    /// The elements before that. Code can put a list there, but the search never looks there.
    pub const FRONT: Self = Self(4);
    /// Every element of a list, where the path starts a use. Some element, where it ends one.
    pub const EACH: Self = Self(5);
    pub(crate) const MAX_STEPS: u32 = 15;

    /// A field of a struct, or one of several values, if it is among the first few.
    pub fn field(index: usize) -> Option<Self> {
        Some(Self(FIRST_FIELD + index as u64)).filter(|path| path.steps() == 1)
    }

    pub(crate) fn steps(self) -> u32 {
        (u64::BITS - self.0.leading_zeros()).div_ceil(4)
    }

    fn each_step(self) -> impl Iterator<Item = Self> {
        (0..self.steps()).map(move |index| Self(self.0 >> (4 * index) & 0xf))
    }

    pub(crate) fn first(self, steps: u32) -> Self {
        Self(self.0 & ((1 << (4 * steps)) - 1))
    }

    /// This path and then `rest`, unless that is too long.
    pub fn then(self, rest: Self) -> Option<Self> {
        (self.steps() + rest.steps() <= Self::MAX_STEPS).then(|| self.then_some_of(rest))
    }

    pub(crate) fn then_some_of(self, rest: Self) -> Self {
        Self(self.0 | rest.0 << (4 * self.steps())).first(Self::MAX_STEPS)
    }

    /// What is left of this path after `start`, if it starts so.
    pub fn after(self, start: Self) -> Option<Self> {
        (self.first(start.steps()) == start).then(|| Self(self.0 >> (4 * start.steps())))
    }

    fn split_first(self) -> (Self, Self) {
        (Self(self.0 & 0xf), Self(self.0 >> 4))
    }

    /// The way to the first list of which it takes each element, and the way into those.
    #[inline]
    pub(crate) fn around_each(self) -> Option<(Self, Self)> {
        let index = self.each_step().position(|step| step == Self::EACH)? as u32;
        Some((self.first(index), Self(self.0 >> (4 * index) >> 4)))
    }

    /// What is left of the two after as much as may lead to the same place.
    pub(crate) fn past_common(mut self, mut other: Self) -> (Self, Self) {
        while self != Self::HERE && other != Self::HERE {
            let ((this, these), (that, those)) = (self.split_first(), other.split_first());
            (self, other) = match (this, that) {
                _ if this == that => (these, those),
                (Self::EACH, Self::CAR | Self::LAST) | (Self::CAR | Self::LAST, Self::EACH) => (these, those),
                (Self::EACH, Self::CDR | Self::FRONT) => (self, those),
                (Self::CDR | Self::FRONT, Self::EACH) => (these, other),
                _ => break,
            };
        }
        (self, other)
    }

    /// So many `cdr`s lead far into a list.
    const FAR: usize = 3;

    /// The part of the list at this path that is far from its start.
    pub(crate) fn far_tail(self) -> Self {
        std::iter::repeat_n(Self::CDR, Self::FAR).fold(self, Self::then_some_of)
    }

    /// The same path, but to each element where it goes far into a list. If it ends in the middle of
    /// a list, it leads to that list instead, and says so.
    pub(crate) fn blurred(self) -> (Self, bool) {
        let (mut blurred, mut run) = (Self::HERE, 0);
        let with_run = |path, run| std::iter::repeat_n(Self::CDR, run).fold(path, Self::then_some_of);
        for step in self.each_step() {
            (blurred, run) = match step {
                Self::CDR => (blurred, run + 1),
                Self::CAR if run >= Self::FAR => (blurred.then_some_of(Self::EACH), 0),
                Self::EACH => (blurred.then_some_of(step), 0),
                _ => (with_run(blurred, run).then_some_of(step), 0),
            };
        }
        if run >= Self::FAR { (blurred, true) } else { (with_run(blurred, run), false) }
    }

    /// The list, if it leads to each of its elements.
    pub(crate) fn list_of_each(self) -> Option<Self> {
        let list = self.first(self.steps().checked_sub(1)?);
        (list.then_some_of(Self::EACH) == self).then_some(list)
    }

    /// Whether it leads to a stretch of a list, whose length counts towards that of the whole.
    pub(crate) fn is_stretch(self) -> bool {
        self.each_step().all(|step| matches!(step, Self::CDR | Self::FRONT))
    }

    /// Whether the two part by going into one list from opposite ends, and so may meet again.
    pub(crate) fn may_cross(self, other: Self) -> bool {
        let parting = self.each_step().zip(other.each_step()).find(|(this, that)| this != that);
        parting.is_some_and(|(this, that)| {
            matches!((this.min(that), this.max(that)), (Self::CAR | Self::CDR, Self::LAST | Self::FRONT))
        })
    }

    /// The part at the end of the path, or else the part at which the path breaks off.
    #[inline]
    pub(crate) fn follow(self, mut value: &Value) -> Result<&Value, &Value> {
        let mut steps = self.0;
        while steps != 0 {
            let part = match Self(steps & 0xf) {
                Self::CAR => value.as_pair().map(|pair| &pair.car),
                Self::CDR => value.as_pair().map(|pair| &pair.cdr),
                Self::LAST => value.elements().last(),
                Self::FRONT | Self::EACH => None,
                Self(step) => fields(value).and_then(|fields| fields.get((step - FIRST_FIELD) as usize)),
            };
            value = part.ok_or(value)?;
            steps >>= 4;
        }
        Ok(value)
    }
}

#[inline]
fn fields(value: &Value) -> Option<&[Value]> {
    value.as_gc::<Gc<StructType>>().map(Gc::fields).or_else(|| value.as_gc::<Tuple>().map(Gc::fields))
}

impl fmt::Display for Path {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::HERE {
            return out.write_str(".");
        }
        self.each_step().try_for_each(|step| match step {
            Self::CAR => out.write_str(".car"),
            Self::CDR => out.write_str(".cdr"),
            Self::LAST => out.write_str(".last"),
            Self::FRONT => out.write_str(".front"),
            Self::EACH => out.write_str(".each"),
            Self(step) => write!(out, ".{}", step - FIRST_FIELD),
        })
    }
}
