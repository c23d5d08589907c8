//! Which values each thing holds.

use std::cell::RefCell;
use std::collections::VecDeque;

use hashbrown::HashTable;

use crate::graph::Block;
use crate::library::streams::StreamCell;
use crate::search::{Event, Frame, Memo};
use crate::value::{Gc, Object, Value, View};

/// What is shown each value.
pub(crate) type Visit<'a> = &'a mut dyn FnMut(&Value);

/// Something that holds values.
pub(crate) trait Holds {
    /// Shows each reference that this alone owns. To leave one out only keeps a cycle from being
    /// freed, but to show one twice could have a value emptied while it is in use.
    fn each_held(&self, visit: Visit<'_>);
}

/// Says that a struct holds what the named fields do.
macro_rules! holds {
    ($($type:ty: $($field:tt),+;)+) => {$(
        impl $crate::collector::Holds for $type {
            fn each_held(&self, visit: $crate::collector::Visit<'_>) {
                $($crate::collector::Holds::each_held(&self.$field, visit);)+
            }
        }
    )+};
}
pub(crate) use holds;

impl Holds for Value {
    fn each_held(&self, visit: Visit<'_>) {
        visit(self);
    }
}

impl<T: Object> Holds for Gc<T> {
    fn each_held(&self, visit: Visit<'_>) {
        visit(self.as_value());
    }
}

impl<T: Holds> Holds for Box<T> {
    fn each_held(&self, visit: Visit<'_>) {
        T::each_held(self, visit);
    }
}

impl<T: Holds> Holds for RefCell<T> {
    fn each_held(&self, visit: Visit<'_>) {
        self.try_borrow().iter().for_each(|content| content.each_held(visit));
    }
}

macro_rules! collections {
    ($($collection:ident),+) => {$(
        impl<T: Holds> Holds for $collection<T> {
            fn each_held(&self, visit: Visit<'_>) {
                self.iter().for_each(|item| item.each_held(visit));
            }
        }
    )+};
}
collections!(Option, Vec, VecDeque, HashTable);

impl Value {
    /// Shows what this pair or object holds. Immutable tables share their parts, and show none.
    pub(crate) fn each_part(&self, visit: Visit<'_>) {
        match self.view() {
            View::Pair(pair) => [&pair.car, &pair.cdr].into_iter().for_each(visit),
            View::Procedure(record) => record.fields.iter().for_each(visit),
            View::Struct(record) => record.fields.iter().for_each(visit),
            View::Box(boxed) => visit(&boxed.slot.get()),
            View::Vector(vector) => vector.iter().for_each(|element| visit(&element)),
            View::Table(table) if table.is_mutable() => {
                table.each(&mut |entry| [&entry.key, &entry.value].into_iter().for_each(&mut *visit));
            }
            View::Opaque(opaque) => opaque.each_held(visit),
            View::Internal => {
                self.as_gc::<&Block>().into_iter().flat_map(Gc::fields).for_each(&mut *visit);
                self.get::<Memo>().inspect(|ranking| ranking.each_held(visit));
                self.get::<Frame>().inspect(|frame| frame.each_held(visit));
                self.get::<Event>().inspect(|event| event.each_held(visit));
                self.get::<StreamCell>().inspect(|cell| cell.each_held(visit));
            }
            _ => {}
        }
    }

    /// Empties an object that nothing can reach, if it is of a kind that can close a cycle.
    pub(super) fn let_go(&self) {
        match self.view() {
            View::Box(boxed) => boxed.slot.set(Self::VOID),
            View::Vector(vector) => vector.slots.iter().for_each(|slot| slot.set(Self::VOID)),
            View::Table(table) => table.clear(),
            View::Opaque(opaque) => opaque.let_go(),
            _ => self.get::<Memo>().into_iter().for_each(Memo::let_go),
        }
    }
}
