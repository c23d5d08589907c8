//! A program's constants and globals.

use std::cell::RefCell;

use crate::procedure::Code;
use crate::raise::Result;
use crate::value::{Slot, Store, Value, declare_changes};

/// One thread's copy of a program's constants, procedures and global variables, in that order.
pub struct Slots<const N: usize> {
    slots: [Slot; N],
    /// How the top level ended, once it has begun.
    outcome: RefCell<Option<Result<()>>>,
}

impl<const N: usize> Slots<N> {
    /// Slots in which nothing is defined yet.
    pub const fn new() -> Self {
        Self { slots: [const { Slot::new(Value::UNDEFINED) }; N], outcome: RefCell::new(None) }
    }

    /// What a slot holds.
    #[inline]
    pub fn get(&self, index: usize) -> Value {
        self.slots[index].get()
    }

    /// Replaces what a slot holds.
    #[inline]
    pub fn set(&self, index: usize, value: Value) -> Value {
        self.slots[index].set(value);
        Value::VOID
    }

    /// Loads the constants and runs the top level, the first time only.
    pub fn start(
        &self,
        changes: &[Store],
        constants: &str,
        procedures: &[&'static Code],
        top_level: &[fn() -> Result],
    ) -> Result<()> {
        if let Some(outcome) = &*self.outcome.borrow() {
            return outcome.clone();
        }
        self.outcome.replace(Some(Ok(())));
        declare_changes(changes);
        let outcome = load(&self.slots, constants, procedures, top_level);
        self.outcome.replace(Some(outcome.clone()));
        outcome
    }
}

fn load(
    slots: &[Slot],
    constants: &str,
    procedures: &[&'static Code],
    top_level: &[fn() -> Result],
) -> Result<()> {
    let constants = crate::read::datum(constants)?;
    let procedures = procedures.iter().map(|code| super::session::closure(code));
    slots
        .iter()
        .zip(constants.elements().cloned().chain(procedures))
        .for_each(|(slot, value)| slot.set(value));
    top_level.iter().try_for_each(|part| part().map(drop))
}

impl<const N: usize> Default for Slots<N> {
    fn default() -> Self {
        Self::new()
    }
}
