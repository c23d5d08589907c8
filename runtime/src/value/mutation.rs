//! What the search has to know about mutation: which data can change, and whether any has.

use std::cell::Cell;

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
