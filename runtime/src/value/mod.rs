//! Scheme's data, and how it is compared and hashed.

mod containers;
mod convert;
mod equal;
mod hash;
pub(crate) mod identity;
mod list;
mod mutation;
mod structs;
mod table;
mod text;
pub(crate) mod watch;

use std::any::Any;
use std::fmt;

pub use crate::heap::{Gc, Head, Lent, Object, Pair, Record, Slot, Value, View};
pub use containers::{Boxed, Tuple, Vector};
pub use equal::Sense;
pub use hash::mix;
pub use list::{Elements, List};
pub use mutation::{Store, declare_changes, epoch, note_change};
pub use structs::StructType;
pub(crate) use table::Listing;
pub use table::{Equivalence, Table};
pub(crate) use text::encoded;
pub use text::{Keyword, Str, Symbol};

/// A kind of value that programs cannot take apart, such as a port or a promise.
pub trait Opaque: Any {
    /// Writes the value as Racket does, for example `#<promise>`.
    fn describe(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result;

    /// Shows the values that it alone holds, if it can be part of a cycle.
    fn each_held(&self, _visit: &mut dyn FnMut(&Value)) {}

    /// Drops those values, once nothing can reach it.
    fn let_go(&self) {}

    /// What decides whether two of this kind are `equal?`. Without it, their identity does.
    fn content(&self) -> Option<Value> {
        None
    }
}

impl Value {
    /// Wraps a port, a promise or the like.
    pub fn opaque(payload: impl Opaque) -> Self {
        Self::new::<Box<dyn Opaque>>(Box::new(payload))
    }

    /// What [`opaque`](Self::opaque) wrapped, if it is a `T`.
    #[inline]
    pub fn as_opaque<T: Opaque>(&self) -> Option<&T> {
        let payload: &dyn Any = &**self.get::<Box<dyn Opaque>>()?;
        payload.downcast_ref()
    }

    /// Whether the two are one word: the same immediate, or the same place in memory.
    #[inline(always)]
    pub fn is(&self, other: &Self) -> bool {
        self.bits() == other.bits()
    }

    /// Whether nothing is `equal?` to this but the very same word.
    pub fn is_unique_word(&self) -> bool {
        matches!(
            self.view(),
            View::Null | View::Void | View::Bool(_) | View::Char(_) | View::Small(_) | View::Symbol(_)
        )
    }

    /// Whether this is anything but `#f`.
    #[inline(always)]
    pub fn is_true(&self) -> bool {
        !self.is(const { &Self::FALSE })
    }

    /// Whether this is the empty list.
    #[inline(always)]
    pub fn is_null(&self) -> bool {
        self.is(const { &Self::NULL })
    }

    /// Whether this is a pair.
    #[inline(always)]
    pub fn is_pair(&self) -> bool {
        self.as_pair().is_some()
    }

    pub(crate) fn view_immediate(&self) -> View<'_> {
        if let Some(x) = self.as_float() {
            View::Float(x)
        } else if let Some(c) = self.as_char() {
            View::Char(c)
        } else if self.is_null() {
            View::Null
        } else if !self.is_true() || self.is(&Self::TRUE) {
            View::Bool(self.is_true())
        } else if self.is(&Self::VOID) {
            View::Void
        } else if self.is(&Self::EOF) {
            View::Eof
        } else {
            View::Internal
        }
    }
}
