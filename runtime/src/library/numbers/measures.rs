//! Sizes of collections, positions in them, and hash codes.

use crate::library::callbacks::Sameness;
use crate::library::dicts::Dict;
use crate::library::lists::{each_row, position};
use crate::library::sets::Set;
use crate::library::vectors;
use crate::primitive::{Procedure, Rest, primitives};
use crate::raise::{Raise, Result};
use crate::value::{Equivalence, List, Sense, Table, Value, Vector};

primitives!(
    /// How many elements `list` has.
    #[scheme("length", Pure)]
    fn length(list: &Value) -> Result<usize> {
        list.length().ok_or_else(|| Raise::contract("list?", list))
    }

    /// At how many positions `test` holds of the elements of the lists.
    #[scheme("count", Pure)]
    fn count(test: Procedure, list: List, lists: Rest) -> Result<usize> {
        let mut count = 0;
        each_row(list, lists, |row| test.call(row).map(|verdict| count += usize::from(verdict.is_true())))?;
        Ok(count)
    }

    /// The position of the first element that is `value`, or `#f`. `same` is `equal?` if left out.
    #[scheme("index-of", Pure)]
    fn index_of(list: List, value: &Value, same: Option<Sameness>) -> Result {
        let same = same.unwrap_or_default();
        Ok(or_false(position(list.value, |element| same.holds(element, value))?.map(|(at, _)| at)))
    }

    /// The position of the first element of which `test` holds, or `#f`.
    #[scheme("index-where", Pure)]
    fn index_where(list: List, test: Procedure) -> Result {
        Ok(or_false(position(list.value, |element| test.holds(element))?.map(|(at, _)| at)))
    }

    /// How many elements `vector` has.
    #[scheme("vector-length", Pure)]
    #[inline]
    fn vector_length(vector: &Vector) -> usize {
        vector.slots.len()
    }

    /// At how many positions `test` holds of the elements of the vectors.
    #[scheme("vector-count", Pure)]
    fn vector_count(test: Procedure, vector: &Vector, vectors: Rest) -> Result<usize> {
        let mut count = 0;
        vectors::each_row(vector, vectors, &mut |_, row| {
            test.call(row).map(|verdict| count += usize::from(verdict.is_true()))
        })?;
        Ok(count)
    }

    /// The position of the first element that is `equal?` to `value`, or `#f`.
    #[scheme("vector-member", Pure)]
    fn vector_member(value: &Value, vector: &Vector) -> Value {
        or_false(vector.iter().position(|element| element == *value))
    }

    /// The position of the first element that is `eqv?` to `value`, or `#f`.
    #[scheme("vector-memv", Pure)]
    fn vector_memv(value: &Value, vector: &Vector) -> Value {
        or_false(vector.iter().position(|element| element.is_eqv(value)))
    }

    /// The position of the first element that is `eq?` to `value`, or `#f`.
    #[scheme("vector-memq", Pure)]
    fn vector_memq(value: &Value, vector: &Vector) -> Value {
        or_false(vector.iter().position(|element| element.is_eq(value)))
    }

    /// How many keys `table` has.
    #[scheme("hash-count", Pure)]
    fn hash_count(table: &Table) -> usize {
        table.len()
    }

    /// The position of the first entry of `table`, or `#f` if it is empty.
    #[scheme("hash-iterate-first", Pure)]
    fn hash_first(table: &Table) -> Value {
        or_false((!table.is_empty()).then_some(0))
    }

    /// The position after `position` in `table`, or `#f` if that was the last.
    #[scheme("hash-iterate-next", Pure)]
    fn hash_next(table: &Table, position: usize) -> Value {
        or_false(Some(position + 1).filter(|&next| next < table.len()))
    }

    /// How many members `set` has.
    #[scheme("set-count", Pure)]
    fn set_count(set: Set) -> usize {
        set.len()
    }

    /// How many entries `dict` has.
    #[scheme("dict-count", Pure)]
    fn dict_count(dict: Dict) -> usize {
        dict.len()
    }

    /// An integer on which `equal?` values agree.
    #[scheme("equal-hash-code" | "equal-secondary-hash-code", Pure)]
    fn equal_hash_code(value: &Value) -> u64 {
        value.hash_in(Sense::Equal).into()
    }

    /// An integer on which `eqv?` values agree, and so `eq?` ones too.
    #[scheme("eqv-hash-code" | "eq-hash-code", Pure)]
    fn eqv_hash_code(value: &Value) -> u64 {
        Equivalence::Eqv.code(value).into()
    }
);

fn or_false(position: Option<usize>) -> Value {
    position.map_or(Value::FALSE, Value::from)
}
