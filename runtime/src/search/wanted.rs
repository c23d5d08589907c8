//! Pushing tests down.
//!
//! In `(observe (λ (x) (equal? (car x) seen)) e)` only a value of `e` whose `car` is `seen` survives.
//! If `e` ends in `(cons (cons bit bits) faults)`, then `bit` has to be the `car` of `seen` and `bits`
//! its `cdr`, and each can be tested where it is bound.

use std::rc::Rc;

use super::State;
use super::demand::Path;
use super::plan::with_part;
use crate::value::{Sense, Value};

/// Something that holds of the value bound by a block, whenever the block gives a result.
#[derive(Clone, Copy, Debug)]
pub enum Fact {
    /// This part of it is that part of the result.
    Becomes(Path, Path),
    /// This part of it is `equal?` to that part of some known data.
    Equals(Path, Known, Path),
}

/// Data that is known before a value is bound.
#[derive(Clone, Copy, Debug)]
pub enum Known {
    /// The live variable with this index.
    Variable(usize),
    /// A constant, or a global that is never assigned.
    Fixed(fn() -> Value),
}

/// Parts that a value must have, or it will be ruled out.
#[derive(Clone, Default)]
pub(super) struct Wanted(Option<Rc<[(Path, Value)]>>);

impl Wanted {
    fn parts(&self) -> &[(Path, Value)] {
        self.0.as_deref().unwrap_or_default()
    }

    /// What is wanted of the value that `state` binds, if `self` is wanted of its result.
    #[inline]
    pub(super) fn through(&self, state: &State) -> Self {
        // The compiler lists the equalities first.
        match state.facts.first() {
            Some(Fact::Equals(..)) => self.derive(state),
            Some(Fact::Becomes(..)) if self.0.is_some() => self.derive(state),
            _ => Self(None),
        }
    }

    fn derive(&self, state: &State) -> Self {
        let mut parts = Vec::new();
        // Where a path breaks off nothing is derived, and the test itself rules the value out.
        let mut want = |part, path: Path, whole: &Value| {
            parts.extend(path.follow(whole).ok().map(|value| (part, value.clone())))
        };
        for &fact in state.facts {
            match fact {
                Fact::Equals(part, Known::Variable(index), path) => want(part, path, &state.fields()[index]),
                Fact::Equals(part, Known::Fixed(data), path) => {
                    Some(data())
                        .filter(|data| !data.is(&Value::UNDEFINED))
                        .inspect(|data| want(part, path, data));
                }
                Fact::Becomes(part, to) => {
                    for (wanted, value) in self.parts() {
                        if let Some(further) = to.after(*wanted) {
                            want(part, further, value);
                        } else if let Some(part) = wanted.after(to).and_then(|deeper| part.then(deeper)) {
                            want(part, Path::HERE, value);
                        }
                    }
                }
            }
        }
        Self((!parts.is_empty()).then(|| parts.into()))
    }

    #[inline]
    pub(super) fn accepts(&self, value: &Value) -> bool {
        self.parts().iter().all(|(path, wanted)| path.follow(value).ok().is_none_or(|part| part == wanted))
    }

    pub(super) fn hash(&self, hash: u32) -> u32 {
        self.parts().iter().fold(hash, |hash, (_, value)| with_part(hash, value))
    }

    pub(super) fn same(&self, other: &Self) -> bool {
        let (these, those) = (self.parts(), other.parts());
        these.len() == those.len()
            && these.iter().zip(those).all(|(a, b)| a.0 == b.0 && a.1.same(&b.1, Sense::State))
    }
}
