//! What the search has to know about mutation: which data can change, and whether any has.

use std::cell::Cell;

use super::watch::note_read;
use super::{Value, View};
use crate::library::bytes::Bytes;

/// A kind of data that a program may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Store {
    /// Vectors.
    Vectors,
    /// Strings and byte strings.
    Strings,
    /// Boxes, and the mutable fields of structs.
    Boxes,
    /// Mutable hash tables and sets.
    Tables,
}

thread_local! {
    static CHANGEABLE: Cell<u8> = const { Cell::new(0) };
    static EPOCH: Cell<u64> = const { Cell::new(0) };
}

impl Store {
    /// Whether any program on this thread changes such data. In a program with no `vector-set!`,
    /// a vector is as good as immutable.
    #[inline]
    pub fn can_change(self) -> bool {
        CHANGEABLE.get() & 1 << self as u8 != 0
    }
}

impl Value {
    /// Whether it is mutable data of a kind that the program changes.
    pub(crate) fn can_change(&self) -> bool {
        match self.view() {
            View::Str(string) => string.mutable && Store::Strings.can_change(),
            View::Vector(vector) => vector.mutable && Store::Vectors.can_change(),
            View::Box(boxed) => boxed.mutable && Store::Boxes.can_change(),
            View::Table(table) => table.is_mutable() && Store::Tables.can_change(),
            View::Opaque(_) => Store::Strings.can_change() && self.as_opaque::<Bytes>().is_some(),
            _ => false,
        }
    }

    /// Tells the searches that are recording that this is read, if it can change.
    pub(crate) fn note_if_changeable(&self) {
        if self.can_change() {
            note_read(self);
        }
    }
}

/// Says, before a program starts, which kinds of data it changes.
pub fn declare_changes(stores: &[Store]) {
    CHANGEABLE.set(stores.iter().fold(CHANGEABLE.get(), |set, &store| set | 1 << store as u8));
}

/// Notes that a variable, a parameter or some data has been changed.
#[inline]
pub fn note_change() {
    EPOCH.set(EPOCH.get().wrapping_add(1));
}

/// A number that stays the same for as long as nothing is changed.
#[inline]
pub fn epoch() -> u64 {
    EPOCH.get()
}
