//! Parameters that may or may not be a procedure to call back.

use crate::primitive::{Argument, Procedure};
use crate::raise::{Fault, Raise, Result};
use crate::value::{Equivalence, Value};

impl Procedure<'_> {
    /// Whether it gives anything but `#f` for `value`.
    #[inline]
    pub(crate) fn holds(self, value: &Value) -> Result<bool> {
        self.test(&[value])
    }

    /// The same, for any number of arguments.
    #[inline]
    pub(crate) fn test(self, arguments: &[&Value]) -> Result<bool> {
        self.call(arguments)?.as_test()
    }

    /// Its result, which has to be one value.
    #[inline]
    pub(crate) fn value(self, arguments: &[&Value]) -> Result {
        let result = self.call(arguments)?;
        result.expect_one().map(|()| result)
    }
}

/// What to use for a missing key: a thunk to call, or any other value as it is.
#[derive(Clone, Copy)]
pub(crate) struct Fallback<'a>(&'a Value);

impl<'a> Argument<'a> for Fallback<'a> {
    const EXPECTED: &'static str = "any/c";
    const CALLED: bool = true;

    #[inline]
    fn read(value: &'a Value) -> Option<Self> {
        Some(Self(value))
    }
}

impl Fallback<'_> {
    #[inline]
    pub fn produce(self) -> Result {
        Procedure::read(self.0).map_or_else(|| Ok(self.0.clone()), |thunk| thunk.call(&[]))
    }

    /// What stands in for the value of `key`. With no fallback, that is an error.
    #[inline]
    pub fn for_key(fallback: Option<Self>, key: &Value) -> Result {
        fallback.map_or_else(|| Err(no_value(key)), Self::produce)
    }
}

#[cold]
fn no_value(key: &Value) -> Raise {
    Raise::fault(Fault::Contract, format_args!("no value found for key\n  key: {key:?}"))
}

/// The part of an element that counts: what a procedure extracts, or for `#f` all of it.
#[derive(Clone, Copy)]
pub(crate) struct Key<'a>(Option<Procedure<'a>>);

impl<'a> Argument<'a> for Key<'a> {
    const EXPECTED: &'static str = "(or/c procedure? #f)";
    const CALLED: bool = true;

    fn read(value: &'a Value) -> Option<Self> {
        let procedure = Procedure::read(value);
        (procedure.is_some() || !value.is_true()).then_some(Self(procedure))
    }
}

impl Key<'_> {
    pub fn is_whole(self) -> bool {
        self.0.is_none()
    }

    pub fn of(self, element: &Value) -> Result {
        self.0.map_or_else(|| Ok(element.clone()), |key| key.value(&[element]))
    }
}

/// When two values count as one. The prelude passes a built-in test by its name, so that it can be
/// hashed.
#[derive(Clone, Copy)]
pub(crate) enum Sameness<'a> {
    Builtin(Equivalence),
    Custom(Procedure<'a>),
}

impl Default for Sameness<'_> {
    fn default() -> Self {
        Self::Builtin(Equivalence::Equal)
    }
}

impl<'a> Argument<'a> for Sameness<'a> {
    const EXPECTED: &'static str = "procedure?";
    const CALLED: bool = true;

    fn read(value: &'a Value) -> Option<Self> {
        match value.as_symbol() {
            Some("#%equal?") => Some(Self::Builtin(Equivalence::Equal)),
            Some("#%eqv?") => Some(Self::Builtin(Equivalence::Eqv)),
            Some("#%eq?") => Some(Self::Builtin(Equivalence::Eq)),
            _ => Procedure::read(value).map(Self::Custom),
        }
    }
}

impl Sameness<'_> {
    #[inline]
    pub fn holds(self, a: &Value, b: &Value) -> Result<bool> {
        match self {
            Self::Builtin(equivalence) => Ok(equivalence.holds(a, b)),
            Self::Custom(procedure) => procedure.test(&[a, b]),
        }
    }
}
