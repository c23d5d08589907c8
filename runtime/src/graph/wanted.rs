//! Pushing tests down.
//!
//! In `(observe (λ (x) (equal? (car x) seen)) e)` only a value of `e` whose `car` is `seen` survives.
//! If `e` ends in `(cons (cons bit bits) faults)`, then `bit` has to be the `car` of `seen` and `bits`
//! its `cdr`, and each can be tested where it is bound.

use std::cmp::Ordering;
use std::rc::Rc;

use smallvec::SmallVec;

use super::demand::Path;
use super::plan::with_part;
use super::{Site, State};
use crate::number;
use crate::raise::Result;
use crate::value::{Sense, Value};

/// Something that holds of the value bound by a block, whenever the block gives a result.
#[derive(Clone, Copy, Debug)]
pub enum Fact {
    /// This part of it is that part of the result.
    Becomes(Path, Path),
    /// This part of it is `equal?` to that part of some known data.
    Equals(Path, Known, Path),
    /// This part of it is `=` to that part of some known data.
    EqualsNumber(Path, Known, Path),
    /// The block is the test of a `gives`, and the fact before this one is its equality.
    Gives,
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
    /// What a pure primitive makes of parts of known data.
    Computed(fn(&[&Value]) -> Result, &'static [(Known, Path)]),
}

impl Known {
    /// The part at `path`. Where that breaks off or fails, nothing is known, and the test decides.
    pub(super) fn part(self, path: Path, state: &State) -> Option<Value> {
        let whole = match self {
            Self::Variable(index) => return path.follow(&state.fields()[index]).ok().cloned(),
            Self::Fixed(data) => Some(data()).filter(|data| !data.is(&Value::UNDEFINED))?,
            Self::Computed(primitive, operands) => {
                let operands = operands.iter().map(|&(known, path)| known.part(path, state));
                let operands = operands.collect::<Option<SmallVec<[_; 4]>>>()?;
                primitive(&operands.iter().collect::<SmallVec<[_; 4]>>()).ok()?
            }
        };
        path.follow(&whole).ok().cloned()
    }
}

/// Parts that a value must have, or it will be ruled out.
#[derive(Clone, Default)]
pub(crate) struct Wanted(Option<Rc<[Part]>>);

/// One part that a value must have.
pub(crate) struct Part {
    path: Path,
    pub(crate) value: Value,
    /// Whether any number will do that is `=` to the value.
    pub(crate) is_numeric: bool,
    /// The test that wants it, if explanations are recorded.
    pub(crate) test: Option<&'static Site>,
}

impl Part {
    /// Whether `found` will not do.
    #[inline]
    pub(crate) fn rejects(&self, found: &Value) -> bool {
        if self.is_numeric && found.bits() & self.value.bits() & 1 == 0 {
            return number::compare(found, &self.value).is_ok_and(|order| order != Some(Ordering::Equal));
        }
        *found != self.value
    }
}

impl Wanted {
    /// Just `value`.
    pub(crate) fn exactly(value: Value) -> Self {
        Self(Some(Rc::new([Part { path: Path::HERE, value, is_numeric: false, test: None }])))
    }

    fn parts(&self) -> &[Part] {
        self.0.as_deref().unwrap_or_default()
    }

    /// What is wanted of the value that `state` binds, if `self` is wanted of its result.
    #[inline]
    pub(crate) fn through(&self, state: &State) -> Self {
        // The compiler lists the equalities first.
        match state.facts.first() {
            Some(Fact::Equals(..) | Fact::EqualsNumber(..)) => self.derive(state),
            Some(Fact::Becomes(..)) if self.0.is_some() => self.derive(state),
            _ => Self(None),
        }
    }

    fn derive(&self, state: &State) -> Self {
        let mut parts = Vec::new();
        let own = if let Some(&Fact::TestedAt(test)) = state.facts.last() { Some(test) } else { None };
        for &fact in state.facts {
            match fact {
                Fact::Equals(path, known, inside) | Fact::EqualsNumber(path, known, inside) => {
                    let is_numeric = matches!(fact, Fact::EqualsNumber(..));
                    parts.extend(known.part(inside, state).map(|value| Part {
                        path,
                        value,
                        is_numeric,
                        test: own,
                    }));
                }
                Fact::Gives | Fact::TestedAt(_) => {}
                Fact::Becomes(part, to) => parts.extend(self.parts().iter().filter_map(|wanted| {
                    let (path, value) = match to.after(wanted.path) {
                        Some(further) => (part, further.follow(&wanted.value).ok()?),
                        None => (part.then(wanted.path.after(to)?)?, &wanted.value),
                    };
                    Some(Part { path, value: value.clone(), ..*wanted })
                })),
            }
        }
        Self((!parts.is_empty()).then(|| parts.into()))
    }

    /// What the whole value has to be, if that is known.
    #[inline]
    pub(crate) fn whole(&self) -> Option<&Part> {
        self.parts().iter().find(|wanted| wanted.path == Path::HERE)
    }

    /// A part that rules `value` out.
    #[inline]
    pub(crate) fn unmet_by(&self, value: &Value) -> Option<&Part> {
        self.parts().iter().find(|wanted| wanted.path.follow(value).is_ok_and(|part| wanted.rejects(part)))
    }

    pub(crate) fn hash(&self, hash: u32) -> u32 {
        self.parts().iter().fold(hash, |hash, part| with_part(hash, &part.value))
    }

    pub(crate) fn same(&self, other: &Self) -> bool {
        let (these, those) = (self.parts(), other.parts());
        these.len() == those.len()
            && these.iter().zip(those).all(|(a, b)| {
                (a.path, a.is_numeric) == (b.path, b.is_numeric) && a.value.same(&b.value, Sense::State)
            })
    }
}
