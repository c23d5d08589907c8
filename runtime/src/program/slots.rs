//! A program's constants and globals.

use std::cell::{OnceCell, RefCell};
use std::ops::Index;
use std::rc::Rc;

use super::session::{hashes, identities};
use crate::procedure::Code;
use crate::raise::Result;
use crate::value::{Slot, Store, Value, declare_changes};

/// One thread's copy of a program's constants, procedures and global variables, in that order.
pub struct Slots<const N: usize> {
    slots: [Slot; N],
    fixed: OnceCell<Fixed<N>>,
    /// How the top level ended, once it has begun.
    outcome: RefCell<Option<Result<()>>>,
}

/// The slots that never change, which can be borrowed without counting a reference to each.
#[derive(Clone)]
pub struct Fixed<const N: usize>(Rc<[OnceCell<Value>; N]>);

impl<const N: usize> Index<usize> for Fixed<N> {
    type Output = Value;

    #[inline]
    fn index(&self, index: usize) -> &Value {
        self.0[index].get().unwrap_or(const { &Value::UNDEFINED })
    }
}

impl<const N: usize> Slots<N> {
    /// Slots in which nothing is defined yet.
    pub const fn new() -> Self {
        Self {
            slots: [const { Slot::new(Value::UNDEFINED) }; N],
            fixed: OnceCell::new(),
            outcome: RefCell::new(None),
        }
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

    /// Fills a slot for good.
    pub fn fix(&self, index: usize, value: Value) -> Value {
        self.fixed().0[index].get_or_init(|| value.clone());
        self.set(index, value)
    }

    /// The slots that have been filled for good, or will be.
    #[inline]
    pub fn fixed(&self) -> Fixed<N> {
        self.fixed.get_or_init(|| Fixed(Rc::new([const { OnceCell::new() }; N]))).clone()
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
        hashes::prepare_for(changes);
        declare_changes(changes);
        let outcome = load(&|index, value| self.fix(index, value), constants, procedures, top_level);
        self.outcome.replace(Some(outcome.clone()));
        outcome
    }
}

fn load(
    fix: &dyn Fn(usize, Value) -> Value,
    constants: &str,
    procedures: &[&'static Code],
    top_level: &[fn() -> Result],
) -> Result<()> {
    let constants = crate::read::datum(constants)?;
    let procedures = procedures.iter().map(|code| identities::closure(code));
    constants
        .elements()
        .map(identities::constant)
        .chain(procedures)
        .enumerate()
        .for_each(|(index, value)| drop(fix(index, value)));
    top_level.iter().try_for_each(|part| part().map(drop))
}

impl<const N: usize> Default for Slots<N> {
    fn default() -> Self {
        Self::new()
    }
}
