//! The entries that a table had at one moment, read by position without being copied.
//!
//! As in Racket, a loop over a mutable table sees new values, and passes over keys that have gone.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

use super::tree::{Stretch, Tree};
use super::{Entry, Storage, Table};
use crate::value::{Gc, Opaque, Value, epoch};

/// What a loop over a table or a set walks along.
pub(crate) struct Listing {
    pub table: Gc<Table>,
    entries: Entries,
}

enum Entries {
    /// Those of a mutable table, and when they were taken.
    Row(Rc<Vec<Entry>>, u64),
    /// Those of an immutable table, and the ones around the last that was read.
    Tree(Tree, RefCell<Option<Stretch>>),
}

impl Listing {
    pub fn of(table: &Gc<Table>) -> Self {
        let entries = match &table.storage {
            Storage::Mutable(index) => Entries::Row(index.borrow().entries().clone(), epoch()),
            Storage::Immutable(tree) => Entries::Tree(tree.clone(), RefCell::default()),
        };
        Self { table: table.clone(), entries }
    }

    pub fn len(&self) -> usize {
        match &self.entries {
            Entries::Row(row, _) => row.len(),
            Entries::Tree(tree, _) => tree.len(),
        }
    }

    /// The next position after `position` whose key is still there, or else the length.
    pub fn next(&self, position: usize) -> usize {
        let Some(row) = self.outdated() else { return position + 1 };
        (position + 1..row.len()).find(|&next| self.table.contains(&row[next].key)).unwrap_or(row.len())
    }

    pub fn key(&self, position: usize) -> Value {
        self.at(position, |entry| entry.key.clone())
    }

    /// The value that the key at `position` has now.
    pub fn value(&self, position: usize) -> Value {
        let current = self.outdated().and_then(|row| self.table.get(&row[position].key));
        current.unwrap_or_else(|| self.at(position, |entry| entry.value.clone()))
    }

    /// The entries, if the table has changed since they were taken.
    #[inline]
    fn outdated(&self) -> Option<&[Entry]> {
        match (&self.entries, &self.table.storage) {
            (Entries::Row(row, _), Storage::Mutable(index)) if !Rc::ptr_eq(row, index.borrow().entries()) => {
                Some(row)
            }
            _ => None,
        }
    }

    /// What `pick` takes from the entry at `position`, which is below the length.
    #[inline]
    pub fn at<T>(&self, position: usize, pick: impl FnOnce(&Entry) -> T) -> T {
        match &self.entries {
            Entries::Row(row, _) => pick(&row[position]),
            Entries::Tree(tree, near) => {
                let mut near = near.borrow_mut();
                near.take_if(|near| position.wrapping_sub(near.start) >= near.entries.len());
                let near = near.get_or_insert_with(|| tree.stretch_at(position));
                pick(&near.entries[position - near.start])
            }
        }
    }
}

impl Opaque for Listing {
    fn describe(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("#<sequence>")
    }

    fn content(&self) -> Option<Value> {
        let table = self.table.as_value().clone();
        Some(match self.entries {
            Entries::Row(_, epoch) => Value::cons(table, epoch.into()),
            Entries::Tree(..) => table,
        })
    }
}
