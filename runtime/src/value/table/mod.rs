//! Hash tables and sets, mutable and immutable.
//!
//! Every key has a 32-bit *code*, on which equivalent keys agree. An immutable table is a persistent
//! tree in the order of the codes, so equal tables list their entries alike, however they were built.
//! A mutable table lists its entries as they were added. No order depends on an address.

mod index;
mod listing;
mod order;
mod tree;

use std::cell::RefCell;

use super::{Sense, Value, View, mix};
use index::Index;
pub(crate) use listing::Listing;
use tree::Tree;

/// When two keys are one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Equivalence {
    /// `equal?`.
    Equal,
    /// `eqv?`.
    Eqv,
    /// `eq?`.
    Eq,
}

impl Equivalence {
    /// Whether it holds between `a` and `b`.
    #[inline]
    pub fn holds(self, a: &Value, b: &Value) -> bool {
        match self {
            Self::Equal => a == b,
            Self::Eqv => a.is_eqv(b),
            Self::Eq => a.is_eq(b),
        }
    }

    /// A number on which equivalent keys agree. It keeps small integers and characters in order.
    #[inline]
    pub(crate) fn code(self, key: &Value) -> u32 {
        if let Some(n) = key.as_small().and_then(|n| i32::try_from(n).ok()) {
            n.cast_unsigned() ^ 1 << 31
        } else if let Some(c) = key.as_char() {
            c.into()
        } else if self == Self::Equal || key.as_procedure().is_some() || !self.uses_address(key) {
            key.hash_in(Sense::Equal)
        } else {
            key.tell_apart();
            mix(0, key.bits() as u64)
        }
    }

    #[inline]
    fn entry(self, key: &Value, value: Value) -> Entry {
        Entry { key: key.clone(), value, code: self.code(key), age: 0 }
    }

    /// The test for the entry of `key`.
    #[inline(always)]
    fn is_key(self, key: &Value) -> impl Fn(&Entry) -> bool {
        move |entry| entry.key.is(key) || self.holds(&entry.key, key)
    }

    /// Whether the code of `key` may differ from one run to the next.
    fn uses_address(self, key: &Value) -> bool {
        match key.view() {
            View::Procedure(_) => true,
            View::Symbol(_) | View::Keyword(_) | View::Float(_) | View::Big(_) | View::Ratio(_) => false,
            _ => self != Self::Equal && key.hash_cache().is_some(),
        }
    }
}

/// A hash table, or a set: a table whose values are all `#t`.
pub struct Table {
    /// When two keys are one.
    pub equivalence: Equivalence,
    /// Whether programs see it as a set.
    pub is_set: bool,
    storage: Storage,
}

enum Storage {
    Immutable(Tree),
    /// It is borrowed mutably only while no key is hashed or compared, for a key may hold the table.
    Mutable(Box<RefCell<Index>>),
}

/// A key with its value.
#[derive(Clone)]
pub(crate) struct Entry {
    pub key: Value,
    pub value: Value,
    pub code: u32,
    /// In a tree, how many keys were added before this one.
    age: u32,
}

impl Table {
    /// An immutable hash table. Of two pairs with one key, the later counts.
    pub fn immutable(equivalence: Equivalence, pairs: impl IntoIterator<Item = (Value, Value)>) -> Self {
        let entry = |((key, value), age)| Entry { code: equivalence.code(&key), key, value, age };
        let entries = pairs.into_iter().zip(0..).map(entry).collect();
        Self { equivalence, is_set: false, storage: Storage::Immutable(Tree::of(entries, equivalence)) }
    }

    /// A mutable hash table. Of two pairs with one key, the later counts.
    pub fn mutable(equivalence: Equivalence, pairs: impl IntoIterator<Item = (Value, Value)>) -> Self {
        let empty = Self { equivalence, is_set: false, storage: Storage::Mutable(Box::default()) };
        pairs.into_iter().fold(empty, |table, (key, value)| table.adding(&key, value))
    }

    /// A set of the `members`.
    pub fn set(equivalence: Equivalence, mutable: bool, members: impl IntoIterator<Item = Value>) -> Self {
        let pairs = members.into_iter().map(|member| (member, Value::TRUE));
        let table =
            if mutable { Self::mutable(equivalence, pairs) } else { Self::immutable(equivalence, pairs) };
        Self { is_set: true, ..table }
    }

    /// An empty table of the same kind.
    #[must_use]
    pub fn emptied(&self) -> Self {
        Self { is_set: self.is_set, ..Self::set(self.equivalence, self.is_mutable(), []) }
    }

    /// Whether it can be changed in place.
    #[inline]
    pub fn is_mutable(&self) -> bool {
        matches!(self.storage, Storage::Mutable(_))
    }

    /// How many keys it has.
    #[inline]
    pub fn len(&self) -> usize {
        match &self.storage {
            Storage::Immutable(tree) => tree.len(),
            Storage::Mutable(index) => index.borrow().entries().len(),
        }
    }

    /// Whether it has no keys.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The value of `key`.
    pub fn get(&self, key: &Value) -> Option<Value> {
        self.find(key, |entry| entry.value.clone())
    }

    /// What `pick` takes from the entry of `key`.
    #[inline]
    pub(crate) fn find<T>(&self, key: &Value, pick: impl FnOnce(&Entry) -> T) -> Option<T> {
        let code = self.equivalence.code(key);
        let is_key = self.equivalence.is_key(key);
        match &self.storage {
            Storage::Immutable(tree) => tree.with_code(code).find(|&e| is_key(e)).map(pick),
            Storage::Mutable(index) => {
                let index = index.borrow();
                index.find(code, is_key).map(|at| pick(&index.entries()[at]))
            }
        }
    }

    /// Whether `key` has a value.
    pub fn contains(&self, key: &Value) -> bool {
        self.find(key, |_| ()).is_some()
    }

    /// The keys and their values as they are now, in an order that is the same on every run.
    pub fn entries(&self) -> Vec<(Value, Value)> {
        let mut pairs = Vec::with_capacity(self.len());
        self.each(&mut |entry| pairs.push((entry.key.clone(), entry.value.clone())));
        pairs
    }

    /// The keys as they are now, in the order of [`entries`](Self::entries).
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = Value> + use<> {
        let mut keys = Vec::with_capacity(self.len());
        self.each(&mut |entry| keys.push(entry.key.clone()));
        keys.into_iter()
    }

    /// The entries sorted by key if all keys are simple, as Racket prints them.
    pub fn sorted_entries(&self) -> Vec<(Value, Value)> {
        let mut pairs = self.entries();
        order::sort(&mut pairs);
        pairs
    }

    /// Shows each entry to `visit`, which must not change the table.
    pub(crate) fn each(&self, visit: &mut dyn FnMut(&Entry)) {
        match &self.storage {
            Storage::Immutable(tree) => tree.each(visit),
            Storage::Mutable(index) => index.borrow().entries().iter().for_each(visit),
        }
    }

    /// The entry with this code, unless there are several.
    pub(crate) fn only_with_code(&self, code: u32) -> Option<Entry> {
        fn only<'a>(mut entries: impl Iterator<Item = &'a Entry>) -> Option<Entry> {
            entries.next().filter(|_| entries.next().is_none()).cloned()
        }
        match &self.storage {
            Storage::Immutable(tree) => only(tree.with_code(code)),
            Storage::Mutable(index) => only(index.borrow().with_code(code)),
        }
    }

    /// Gives `key` a value. A mutable table changes in place; an immutable one returns its successor.
    pub fn insert(&self, key: &Value, value: Value) -> Option<Self> {
        let Storage::Mutable(index) = &self.storage else { return Some(self.clone().adding(key, value)) };
        let entry = self.equivalence.entry(key, value);
        let found = index.borrow().find(entry.code, self.equivalence.is_key(key));
        index.borrow_mut().put(found, entry);
        None
    }

    /// Takes `key` out. A mutable table changes in place; an immutable one returns its successor,
    /// if it had the key.
    pub fn remove(&self, key: &Value) -> Option<Self> {
        let code = self.equivalence.code(key);
        let is_key = self.equivalence.is_key(key);
        match &self.storage {
            Storage::Immutable(tree) => tree.without(code, &is_key).map(|tree| self.successor(tree)),
            Storage::Mutable(index) => {
                let found = index.borrow().find(code, is_key)?;
                index.borrow_mut().remove(found);
                None
            }
        }
    }

    /// This table after [`insert`](Self::insert).
    #[must_use]
    pub fn adding(mut self, key: &Value, value: Value) -> Self {
        let keys = self.equivalence;
        match &mut self.storage {
            Storage::Immutable(tree) => {
                tree.insert(keys.entry(key, value), &keys.is_key(key), keys.uses_address(key))
            }
            Storage::Mutable(_) => drop(self.insert(key, value)),
        }
        self
    }

    /// Takes every key out of a mutable table.
    pub fn clear(&self) {
        if let Storage::Mutable(index) = &self.storage {
            index.take();
        }
    }

    fn successor(&self, tree: Tree) -> Self {
        Self { storage: Storage::Immutable(tree), ..*self }
    }
}

impl Clone for Table {
    fn clone(&self) -> Self {
        match &self.storage {
            Storage::Immutable(tree) => self.successor(tree.clone()),
            Storage::Mutable(index) => Self { storage: Storage::Mutable(index.clone()), ..*self },
        }
    }
}

impl From<Table> for Value {
    fn from(table: Table) -> Self {
        Self::new(table)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::value::Gc;

    fn listed(table: &Gc<Table>) -> Vec<Value> {
        let listing = Listing::of(table);
        (0..listing.len()).map(|position| listing.key(position)).collect()
    }

    /// Keys from a fixed scramble of the numbers below 1000.
    fn scrambled(count: u32) -> impl Iterator<Item = i64> {
        (0..count).map(|step| i64::from(mix(0, step.into()) % 1000))
    }

    #[test]
    fn both_storages_agree_with_a_reference_map() {
        for mut table in [Table::immutable(Equivalence::Equal, []), Table::mutable(Equivalence::Equal, [])] {
            let mut reference = BTreeMap::new();
            for (step, n) in scrambled(20_000).enumerate() {
                let key = Value::from(n);
                assert_eq!(table.get(&key), reference.get(&n).copied().map(Value::from));
                // Long phases of growth and of shrinking split nodes and empty them.
                if step / 5000 % 2 == 0 {
                    table = table.adding(&key, step.into());
                    reference.insert(n, step);
                } else {
                    table = table.remove(&key).unwrap_or(table);
                    reference.remove(&n);
                }
                assert_eq!(table.len(), reference.len());
                if step % 500 == 0 {
                    assert_eq!(listed(&Gc::new(table.clone())), Vec::from_iter(table.keys()));
                }
            }
            let expected: Vec<_> = reference.into_iter().map(|(n, step)| (n.into(), step.into())).collect();
            assert_eq!(table.sorted_entries(), expected);
        }
    }

    #[test]
    fn a_table_built_at_once_is_the_one_built_key_by_key() {
        for count in [0, 1, 16, 17, 300, 5000] {
            let pairs = || scrambled(count).zip(0_i64..).map(|(n, step)| (Value::from(n), Value::from(step)));
            let add = |table: Table, (key, value)| table.adding(&key, value);
            let at_once = Table::immutable(Equivalence::Equal, pairs());
            let by_key = pairs().fold(Table::immutable(Equivalence::Equal, []), add);
            assert_eq!(listed(&Gc::new(at_once.clone())), Vec::from_iter(by_key.keys()));
            assert!(pairs().all(|(key, _)| at_once.get(&key) == by_key.get(&key)));
            assert_eq!(pairs().fold(at_once, add).entries(), by_key.entries());
        }
    }

    #[test]
    fn equal_immutable_tables_hash_and_list_alike() {
        let keys: Vec<_> =
            scrambled(300).map(|n| Value::list([Value::from(n), Value::from("key")])).collect();
        let forward = Table::set(Equivalence::Equal, false, keys.iter().cloned());
        let backward = Table::set(Equivalence::Equal, false, keys.iter().rev().cloned());
        assert_eq!(forward.entries(), backward.entries());
        let (forward, backward) = (Value::from(forward), Value::from(backward));
        assert_eq!(forward.hash_in(Sense::Equal), backward.hash_in(Sense::Equal));
        assert_eq!(forward, backward);
    }

    #[test]
    fn keys_hashed_by_address_are_listed_as_they_were_added() {
        let keys: Vec<_> = (0..100).map(|n| Value::boxed(Value::small(n))).collect();
        let set = Table::set(Equivalence::Eq, false, keys.iter().cloned());
        assert_eq!(set.keys().collect::<Vec<_>>(), keys);
        assert_eq!(listed(&Gc::new(set)), keys);
    }

    #[test]
    fn keys_with_one_code_stay_apart() {
        crate::value::declare_changes(&[crate::value::Store::Boxes]);
        // A hash does not look this deep into data that can change.
        let buried = |n| (0..8).fold(Value::small(n), |inner, _| Value::boxed(inner));
        let pairs = || (0..100).flat_map(|n| [(buried(n), n.into()), (n.into(), Value::FALSE)]);
        let table = Table::immutable(Equivalence::Equal, pairs());
        assert!((0..100).all(|n| table.get(&buried(n)) == Some(n.into())));
        assert_eq!(Value::from(table), Table::immutable(Equivalence::Equal, pairs().rev()).into());
    }
}
