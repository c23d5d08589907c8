//! A place whose value can be replaced through a shared reference.

use std::cell::Cell;

use super::Value;

/// One element of a vector, the content of a box, or an assigned variable.
pub struct Slot(Cell<Value>);

impl Slot {
    /// A slot that holds `value`.
    pub const fn new(value: Value) -> Self {
        Self(Cell::new(value))
    }

    /// What the slot holds now.
    #[inline]
    pub fn get(&self) -> Value {
        // SAFETY: cloning only bumps a count, so nothing can write to the cell meanwhile.
        unsafe { (*self.0.as_ptr()).clone() }
    }

    /// Replaces what the slot holds.
    #[inline]
    pub fn set(&self, value: Value) {
        self.0.set(value);
    }
}
