//! Pushing tests down.
//!
//! In `(observe (λ (x) (equal? (car x) seen)) e)` only a value of `e` whose `car` is `seen` survives.
//! If `e` ends in `(cons (cons bit bits) faults)`, then `bit` has to be the `car` of `seen` and `bits`
//! its `cdr`, and each can be tested where it is bound.

use std::rc::Rc;

use super::State;
use super::demand::Path;
use super::plan::with_part;
use crate::explain::Site;
use crate::value::{Sense, Value};

/// Something that holds of the value bound by a block, whenever the block gives a result.
#[derive(Clone, Copy, Debug)]
pub enum Fact {
    /// This part of it is that part of the result.
    Becomes(Path, Path),
    /// This part of it is `equal?` to that part of some known data.
    Equals(Path, Known, Path),
    /// The equalities are those of this test. Only a program that explains itself says so, last.
    TestedAt(&'static Site),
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
pub(super) struct Wanted(Option<Rc<[Part]>>);

/// One part that a value must have.
pub(super) struct Part {
    path: Path,
    value: Value,
    /// The test that wants it, if explanations are recorded.
    pub(super) test: Option<&'static Site>,
}

impl Wanted {
    fn parts(&self) -> &[Part] {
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
        let own = if let Some(&Fact::TestedAt(test)) = state.facts.last() { Some(test) } else { None };
        // Where a path breaks off nothing is derived, and the test itself rules the value out.
        let mut want = |part, path: Path, whole: &Value, test| {
            parts.extend(path.follow(whole).ok().map(|value| Part { path: part, value: value.clone(), test }))
        };
        for &fact in state.facts {
            match fact {
                Fact::Equals(part, Known::Variable(index), path) => {
                    want(part, path, &state.fields()[index], own)
                }
                Fact::Equals(part, Known::Fixed(data), path) => {
                    Some(data())
                        .filter(|data| !data.is(&Value::UNDEFINED))
                        .inspect(|data| want(part, path, data, own));
                }
                Fact::TestedAt(_) => {}
                Fact::Becomes(part, to) => {
                    for Part { path: wanted, value, test } in self.parts() {
                        if let Some(further) = to.after(*wanted) {
                            want(part, further, value, *test);
                        } else if let Some(part) = wanted.after(to).and_then(|deeper| part.then(deeper)) {
                            want(part, Path::HERE, value, *test);
                        }
                    }
                }
            }
        }
        Self((!parts.is_empty()).then(|| parts.into()))
    }

    /// A part that rules `value` out.
    #[inline]
    pub(super) fn unmet_by(&self, value: &Value) -> Option<&Part> {
        self.parts().iter().find(|wanted| wanted.path.follow(value).is_ok_and(|part| *part != wanted.value))
    }

    pub(super) fn hash(&self, hash: u32) -> u32 {
        self.parts().iter().fold(hash, |hash, part| with_part(hash, &part.value))
    }

    pub(super) fn same(&self, other: &Self) -> bool {
        let (these, those) = (self.parts(), other.parts());
        these.len() == those.len()
            && these.iter().zip(those).all(|(a, b)| a.path == b.path && a.value.same(&b.value, Sense::State))
    }
}
