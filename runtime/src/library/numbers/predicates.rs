//! Questions about booleans and collections that are answered by yes or no.

use crate::library::callbacks::Sameness;
use crate::library::dicts::Dict;
use crate::library::lists::slices::common_prefix;
use crate::library::sets::Set;
use crate::library::tables::has_keys_of;
use crate::primitive::{Argument, primitives};
use crate::raise::{Raise, Result};
use crate::value::{Boxed, Equivalence, Gc, List, Table, Value, Vector, View};

primitives!(
    /// Whether `value` is `#t` or `#f`.
    #[scheme("boolean?", Pure)]
    #[inline]
    fn is_boolean(value: &Value) -> bool {
        !value.is_true() || value.is(&Value::TRUE)
    }

    /// Whether two booleans are the same.
    #[scheme("boolean=?", Pure)]
    fn same_boolean(a: &Value, b: &Value) -> Result<bool> {
        match [a, b].into_iter().find(|value| !matches!(value.view(), View::Bool(_))) {
            Some(other) => Err(Raise::contract("boolean?", other)),
            None => Ok(a.is(b)),
        }
    }

    /// Whether `value` is the void value.
    #[scheme("void?", Pure)]
    #[inline]
    fn is_void(value: &Value) -> bool {
        value.is(&Value::VOID)
    }

    /// Whether `value` is a string, vector, box or hash table that cannot be changed.
    #[scheme("immutable?", Pure)]
    fn is_immutable(value: &Value) -> bool {
        match value.view() {
            View::Str(string) => !string.mutable,
            View::Vector(vector) => !vector.mutable,
            View::Box(boxed) => !boxed.mutable,
            View::Table(table) => !table.is_set && !table.is_mutable(),
            _ => false,
        }
    }

    /// Whether `value` is a chain of pairs that ends in the empty list.
    #[scheme("list?", Pure)]
    #[inline]
    fn is_list(value: &Value) -> bool {
        value.is_list()
    }

    /// Whether `list` starts with the elements of `prefix`. `same` is `equal?` if left out.
    #[scheme("list-prefix?", Pure)]
    fn is_prefix(prefix: List, list: List, same: Option<Sameness>) -> Result<bool> {
        Ok(common_prefix(prefix, list, same)? == prefix.length())
    }

    /// Whether `value` is a vector.
    #[scheme("vector?", Pure)]
    #[inline]
    fn is_vector(value: &Value) -> bool {
        value.get::<Vector>().is_some()
    }

    /// Whether `vector` has no elements.
    #[scheme("vector-empty?", Pure)]
    fn is_vector_empty(vector: &Vector) -> bool {
        vector.slots.is_empty()
    }

    /// Whether `value` is a box.
    #[scheme("box?", Pure)]
    #[inline]
    fn is_box(value: &Value) -> bool {
        value.get::<Boxed>().is_some()
    }

    /// Whether `value` is a hash table.
    #[scheme("hash?", Pure)]
    fn is_hash(value: &Value) -> bool {
        value.get::<Table>().is_some_and(|table| !table.is_set)
    }

    /// Whether `table` compares keys with `equal?`.
    #[scheme("hash-equal?", Pure)]
    fn is_hash_equal(table: &Table) -> bool {
        table.equivalence == Equivalence::Equal
    }

    /// Whether `table` compares keys with `eqv?`.
    #[scheme("hash-eqv?", Pure)]
    fn is_hash_eqv(table: &Table) -> bool {
        table.equivalence == Equivalence::Eqv
    }

    /// Whether `table` compares keys with `eq?`.
    #[scheme("hash-eq?", Pure)]
    fn is_hash_eq(table: &Table) -> bool {
        table.equivalence == Equivalence::Eq
    }

    /// Whether `table` has no keys.
    #[scheme("hash-empty?", Pure)]
    fn is_hash_empty(table: &Table) -> bool {
        table.is_empty()
    }

    /// Whether `key` has a value in `table`.
    #[scheme("hash-has-key?", Pure)]
    fn hash_has_key(table: &Table, key: &Value) -> bool {
        table.contains(key)
    }

    /// Whether every key of `part` is a key of `whole`.
    #[scheme("hash-keys-subset?", Pure)]
    fn is_keys_subset(part: &Gc<Table>, whole: &Table) -> bool {
        has_keys_of(whole, part)
    }

    /// Whether `value` is an immutable set.
    #[scheme("set?", Pure)]
    fn is_set(value: &Value) -> bool {
        value.get::<Table>().is_some_and(|table| table.is_set && !table.is_mutable())
    }

    /// Whether `value` is a mutable set.
    #[scheme("set-mutable?", Pure)]
    fn is_mutable_set(value: &Value) -> bool {
        value.get::<Table>().is_some_and(|table| table.is_set && table.is_mutable())
    }

    /// Whether the set procedures take `value`: whether it is a set or a list.
    #[scheme("generic-set?", Pure)]
    fn is_generic_set(value: &Value) -> bool {
        Set::read(value).is_some()
    }

    /// Whether `value` is a set that compares members with `equal?`.
    #[scheme("set-equal?", Pure)]
    fn is_set_equal(value: &Value) -> bool {
        value.get::<Table>().is_some_and(|table| table.is_set && table.equivalence == Equivalence::Equal)
    }

    /// Whether `value` is a set that compares members with `eqv?`.
    #[scheme("set-eqv?", Pure)]
    fn is_set_eqv(value: &Value) -> bool {
        value.get::<Table>().is_some_and(|table| table.is_set && table.equivalence == Equivalence::Eqv)
    }

    /// Whether `value` is a set that compares members with `eq?`.
    #[scheme("set-eq?", Pure)]
    fn is_set_eq(value: &Value) -> bool {
        value.get::<Table>().is_some_and(|table| table.is_set && table.equivalence == Equivalence::Eq)
    }

    /// Whether `set` has no members.
    #[scheme("set-empty?", Pure)]
    fn is_set_empty(set: Set) -> bool {
        set.is_empty()
    }

    /// Whether `value` is a member of `set`.
    #[scheme("set-member?", Pure)]
    fn is_member(set: Set, value: &Value) -> bool {
        set.contains(value)
    }

    /// Whether every member of `part` is a member of `whole`.
    #[scheme("subset?", Pure)]
    fn is_subset(part: Set, whole: Set) -> Result<bool> {
        part.is_subset(whole)
    }

    /// Whether `whole` has every member of `part`, and more.
    #[scheme("proper-subset?", Pure)]
    fn is_proper_subset(part: Set, whole: Set) -> Result<bool> {
        Ok(part.is_subset(whole)? && !whole.is_subset(part)?)
    }

    /// Whether two sets have the same members.
    #[scheme("set=?", Pure)]
    fn same_set(a: Set, b: Set) -> Result<bool> {
        Ok(a.is_subset(b)? && b.is_subset(a)?)
    }

    /// Whether `value` is a hash table, a vector or a list of pairs.
    #[scheme("dict?", Pure)]
    fn is_dict(value: &Value) -> bool {
        Dict::read(value).is_some()
    }

    /// Whether `dict` has no entries.
    #[scheme("dict-empty?", Pure)]
    fn is_dict_empty(dict: Dict) -> bool {
        dict.len() == 0
    }

    /// Whether `key` has a value in `dict`.
    #[scheme("dict-has-key?", Pure)]
    fn dict_has_key(dict: Dict, key: &Value) -> bool {
        dict.get(key).is_some()
    }
);
