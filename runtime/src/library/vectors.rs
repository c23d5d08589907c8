//! Vectors.

use std::cmp::Ordering;
use std::ops::Range;

use super::callbacks::Key;
use super::lists::ordering::sorted;
use super::lists::search::best;
use super::lists::{Few, check_length, tabulate, two};
use crate::primitive::{Argument, Procedure, Rest, arguments, primitives};
use crate::raise::{Fault, Raise, Result};
use crate::value::{Gc, List, Slot, Value, Vector, note_change};

/// A vector, with the value that an error shows.
type Shown<'a> = &'a Gc<Vector>;

/// A vector that may be changed.
#[derive(Clone, Copy)]
struct Mutable<'a>(Shown<'a>);

arguments! {
    Shown<'a>: "vector?" => |value| value.as_gc();
    Mutable<'a>: "(and/c vector? (not/c immutable?))" => |value| {
        value.as_gc::<Vector>().filter(|vector| vector.mutable).map(Mutable)
    };
}

primitives!(
    /// Whether `value` is a vector.
    #[scheme("vector?", Pure, Top)]
    #[inline]
    fn is_vector(value: &Value) -> bool {
        value.get::<Vector>().is_some()
    }

    /// A new mutable vector of the arguments.
    #[scheme("vector", Makes(Vectors), Not)]
    fn vector(elements: Rest) -> Value {
        Value::vector(elements.iter().copied().cloned())
    }

    /// An immutable vector of the arguments.
    #[scheme("vector-immutable", Pure, Not)]
    fn vector_immutable(elements: Rest) -> Value {
        immutable(elements.iter().copied().cloned())
    }

    /// A new vector of `length` times `fill`, which is 0 if left out.
    #[scheme("make-vector", Makes(Vectors), Atom Not)]
    fn make_vector(length: usize, fill: Option<&Value>) -> Result {
        check_length(length)?;
        Ok(Value::vector(std::iter::repeat_n(fill.cloned().unwrap_or(Value::small(0)), length)))
    }

    /// A new vector of what `element` gives for each index below `length`.
    #[scheme("build-vector", Makes(Vectors), Atom Maps)]
    fn build_vector(length: usize, element: Procedure) -> Result {
        tabulate(length, element).map(Value::vector)
    }

    /// A new vector of the elements of `list`.
    #[scheme("list->vector", Makes(Vectors), Spine)]
    fn from_list(list: List) -> Value {
        let mut elements = Vec::with_capacity(list.length());
        elements.extend(list.into_iter().cloned());
        Value::vector(elements)
    }

    /// A new vector of the elements of `list` from last to first, and then of `room` times `fill`.
    #[scheme("#%reversed->vector", Makes(Vectors), Spine Atom Not)]
    fn from_reversed(list: &Value, room: usize, fill: &Value) -> Result {
        check_length(room)?;
        let mut elements: Vec<_> = std::iter::repeat_n(fill, room).chain(list.elements()).cloned().collect();
        elements.reverse();
        Ok(Value::vector(elements))
    }

    /// A list of the elements of `vector`.
    #[scheme("vector->list", Pure, Top)]
    fn to_list(vector: &Vector) -> Value {
        Value::list(vector.iter())
    }

    /// The elements from `start` up to `end`, as multiple values.
    #[scheme("vector->values", Pure)]
    fn to_values(vector: Shown, start: Option<usize>, end: Option<usize>) -> Result {
        Ok(Value::values(stretch(vector, start, end)?.iter().map(Slot::get)))
    }

    /// An immutable vector with the elements of `vector`.
    #[scheme("vector->immutable-vector", Pure, Top)]
    fn to_immutable(vector: Shown) -> Value {
        if vector.mutable { immutable(vector.iter()) } else { vector.as_value().clone() }
    }

    /// How many elements `vector` has.
    #[scheme("vector-length", Pure, Top)]
    #[inline]
    fn vector_length(vector: &Vector) -> usize {
        vector.slots.len()
    }

    /// Whether `vector` has no elements.
    #[scheme("vector-empty?", Pure)]
    fn is_vector_empty(vector: &Vector) -> bool {
        vector.slots.is_empty()
    }

    /// The element at `index`, counting from 0.
    #[scheme("vector-ref", Pure, Top Atom)]
    #[inline]
    fn vector_ref(vector: Shown, index: usize) -> Result {
        slot(vector, index).map(Slot::get)
    }

    /// Puts `value` at `index`.
    #[scheme("vector-set!", Changes(Vectors))]
    #[inline]
    fn vector_set(vector: Mutable, index: usize, value: &Value) -> Result<()> {
        slot(vector.0, index).map(|slot| slot.set(value.clone()))
    }

    /// `vector-set!` for any number of alternating indexes and values.
    #[scheme("vector-set*!", Changes(Vectors))]
    fn set_many(vector: Mutable, indexes_and_values: Rest) -> Result<()> {
        super::tables::alternating(indexes_and_values)?
            .try_for_each(|(index, value)| slot(vector.0, usize::expect(&index)?).map(|slot| slot.set(value)))
    }

    /// Puts `value` at every index.
    #[scheme("vector-fill!", Changes(Vectors))]
    fn fill(vector: Mutable, value: &Value) {
        vector.0.slots.iter().for_each(|slot| slot.set(value.clone()));
    }

    /// A new vector of the elements from `start` up to, but without, `end`; all of them if those are
    /// left out.
    #[scheme("vector-copy", Makes(Vectors), Top)]
    fn copy(vector: Shown, start: Option<usize>, end: Option<usize>) -> Result {
        stretch(vector, start, end).map(copied)
    }

    /// Copies the elements of `source` from `start` up to `end` into `target`, from index `at`. The two
    /// may overlap.
    #[scheme("vector-copy!", Changes(Vectors))]
    fn copy_into(
        target: Mutable,
        at: usize,
        source: Shown,
        start: Option<usize>,
        end: Option<usize>,
    ) -> Result<()> {
        let elements: Vec<_> = stretch(source, start, end)?.iter().map(Slot::get).collect();
        let room = stretch(target.0, Some(at), None)?;
        if room.len() < elements.len() {
            return Err(Raise::fault(Fault::Contract, "not enough room in target vector"));
        }
        overwrite(room, elements);
        Ok(())
    }

    /// A new vector of the elements of all the `vectors`.
    #[scheme("vector-append", Makes(Vectors), Top)]
    fn append(vectors: Rest) -> Result {
        let vectors = all_vectors(vectors)?;
        check_length(vectors.iter().map(|vector| vector.slots.len()).sum())?;
        Ok(Value::vector(vectors.iter().flat_map(|vector| vector.iter())))
    }

    /// A new vector of the first `count` elements.
    #[scheme("vector-take", Makes(Vectors))]
    fn take(vector: Shown, count: usize) -> Result {
        halves(vector, count, false).map(|(front, _)| copied(front))
    }

    /// A new vector of all but the first `count` elements.
    #[scheme("vector-drop", Makes(Vectors))]
    fn drop_first(vector: Shown, count: usize) -> Result {
        halves(vector, count, false).map(|(_, back)| copied(back))
    }

    /// Two values: what `vector-take` and `vector-drop` give.
    #[scheme("vector-split-at", Makes(Vectors))]
    fn split_at(vector: Shown, count: usize) -> Result {
        halves(vector, count, false).map(|(front, back)| two(copied(front), copied(back)))
    }

    /// A new vector of the last `count` elements.
    #[scheme("vector-take-right", Makes(Vectors))]
    fn take_right(vector: Shown, count: usize) -> Result {
        halves(vector, count, true).map(|(_, back)| copied(back))
    }

    /// A new vector of all but the last `count` elements.
    #[scheme("vector-drop-right", Makes(Vectors))]
    fn drop_right(vector: Shown, count: usize) -> Result {
        halves(vector, count, true).map(|(front, _)| copied(front))
    }

    /// Two values: what `vector-drop-right` and `vector-take-right` give.
    #[scheme("vector-split-at-right", Makes(Vectors))]
    fn split_at_right(vector: Shown, count: usize) -> Result {
        halves(vector, count, true).map(|(front, back)| two(copied(front), copied(back)))
    }

    /// A new vector of what `procedure` gives for the elements of the vectors at each index.
    #[scheme("vector-map", Makes(Vectors), Maps Top)]
    fn map(procedure: Procedure, vector: &Vector, vectors: Rest) -> Result {
        let mut results = Vec::with_capacity(vector.slots.len());
        each_row(vector, vectors, &mut |_, row| procedure.value(row).map(|result| results.push(result)))?;
        Ok(Value::vector(results))
    }

    /// Like `vector-map`, but puts the results into `vector` and returns that.
    #[scheme("vector-map!", Changes(Vectors))]
    fn map_in_place(procedure: Procedure, vector: Mutable, vectors: Rest) -> Result {
        each_row(vector.0, vectors, &mut |slot, row| {
            slot.set(procedure.value(row)?);
            note_change();
            Ok(())
        })?;
        Ok(vector.0.as_value().clone())
    }

    /// A new vector of the elements of which `test` holds.
    #[scheme("vector-filter", Makes(Vectors))]
    fn filter(test: Procedure, vector: &Vector) -> Result {
        filtered(test, vector, true)
    }

    /// A new vector of the elements of which `test` does not hold.
    #[scheme("vector-filter-not", Makes(Vectors))]
    fn filter_not(test: Procedure, vector: &Vector) -> Result {
        filtered(test, vector, false)
    }

    /// At how many positions `test` holds of the elements of the vectors.
    #[scheme("vector-count", Pure)]
    fn vector_count(test: Procedure, vector: &Vector, vectors: Rest) -> Result<usize> {
        let mut count = 0;
        each_row(vector, vectors, &mut |_, row| test.test(row).map(|holds| count += usize::from(holds)))?;
        Ok(count)
    }

    /// The position of the first element that is `equal?` to `value`, or `#f`.
    #[scheme("vector-member", Pure)]
    fn vector_member(value: &Value, vector: &Vector) -> Option<usize> {
        vector.iter().position(|element| element == *value)
    }

    /// The position of the first element that is `eqv?` to `value`, or `#f`.
    #[scheme("vector-memv", Pure)]
    fn vector_memv(value: &Value, vector: &Vector) -> Option<usize> {
        vector.iter().position(|element| element.is_eqv(value))
    }

    /// The position of the first element that is `eq?` to `value`, or `#f`.
    #[scheme("vector-memq", Pure)]
    fn vector_memq(value: &Value, vector: &Vector) -> Option<usize> {
        vector.iter().position(|element| element.is_eq(value))
    }

    /// The first element for which `score` gives the least number.
    #[scheme("vector-argmin", Pure)]
    fn argmin(score: Procedure, vector: &Vector) -> Result {
        best(score, &Value::list(vector.iter()), Ordering::Less)
    }

    /// The first element for which `score` gives the greatest number.
    #[scheme("vector-argmax", Pure)]
    fn argmax(score: Procedure, vector: &Vector) -> Result {
        best(score, &Value::list(vector.iter()), Ordering::Greater)
    }

    /// `vector-sort`, with the key as a plain argument.
    #[scheme("#%vector-sort", Makes(Vectors))]
    fn sort(vector: Shown, less: Procedure, key: Key, start: Option<usize>, end: Option<usize>) -> Result {
        Ok(Value::vector(sorted_slots(stretch(vector, start, end)?, less, key)?))
    }

    /// `vector-sort!`, with the key as a plain argument.
    #[scheme("#%vector-sort!", Changes(Vectors))]
    fn sort_in_place(
        vector: Mutable,
        less: Procedure,
        key: Key,
        start: Option<usize>,
        end: Option<usize>,
    ) -> Result<()> {
        let slots = stretch(vector.0, start, end)?;
        sorted_slots(slots, less, key).map(|elements| overwrite(slots, elements))
    }
);

fn immutable(elements: impl Iterator<Item = Value>) -> Value {
    Value::new(Vector { slots: elements.map(Slot::new).collect(), mutable: false })
}

fn copied(slots: &[Slot]) -> Value {
    Value::vector(slots.iter().map(Slot::get))
}

fn overwrite(slots: &[Slot], elements: Vec<Value>) {
    slots.iter().zip(elements).for_each(|(slot, element)| slot.set(element));
}

#[inline]
fn slot(vector: Shown<'_>, index: usize) -> Result<&Slot> {
    vector.slots.get(index).ok_or_else(|| out_of_range("index", index, 0..vector.slots.len(), vector))
}

#[cold]
fn out_of_range(role: &str, index: usize, valid: Range<usize>, vector: Shown) -> Raise {
    let (remark, range) = match valid.clone().next_back() {
        Some(last) => ("", format!("\n  valid range: [{}, {last}]", valid.start)),
        None => (" for empty vector", String::new()),
    };
    let vector = vector.as_value();
    let problem = format!("{role} is out of range{remark}\n  {role}: {index}{range}\n  vector: {vector:?}");
    Raise::fault(Fault::Contract, problem)
}

fn stretch(vector: Shown<'_>, start: Option<usize>, end: Option<usize>) -> Result<&[Slot]> {
    let len = vector.slots.len();
    let (start, end) = (start.unwrap_or(0), end.unwrap_or(len));
    if start > len {
        return Err(out_of_range("starting index", start, 0..len + 1, vector));
    }
    vector.slots.get(start..end).ok_or_else(|| out_of_range("ending index", end, start..len + 1, vector))
}

fn halves(vector: Shown<'_>, count: usize, from_right: bool) -> Result<(&[Slot], &[Slot])> {
    let len = vector.slots.len();
    let others = len.checked_sub(count).ok_or_else(|| out_of_range("index", count, 0..len + 1, vector))?;
    Ok(vector.slots.split_at(if from_right { others } else { count }))
}

fn all_vectors(values: Rest<'_>) -> Result<Few<&Vector>> {
    values.iter().map(|&value| Argument::expect(value)).collect()
}

type RowVisitor<'a> = &'a mut dyn FnMut(&Slot, Rest) -> Result<()>;

/// Shows `visit` each slot of `first`, with the elements of all the vectors at that index.
fn each_row(first: &Vector, others: Rest, visit: RowVisitor) -> Result<()> {
    let others = all_vectors(others)?;
    if others.iter().any(|other| other.slots.len() != first.slots.len()) {
        return Err(Raise::fault(Fault::Contract, "all vectors must have same size"));
    }
    first.slots.iter().enumerate().try_for_each(|(at, slot)| {
        if others.is_empty() {
            return visit(slot, &[&slot.get()]);
        }
        let row: Few<Value> = [first].iter().chain(&others).map(|vector| vector.slots[at].get()).collect();
        visit(slot, &row.iter().collect::<Few<_>>())
    })
}

fn filtered(test: Procedure, vector: &Vector, wanted: bool) -> Result {
    let mut kept = Vec::new();
    for element in vector.iter() {
        if test.holds(&element)? == wanted {
            kept.push(element);
        }
    }
    Ok(Value::vector(kept))
}

fn sorted_slots(slots: &[Slot], less: Procedure, key: Key) -> Result<Vec<Value>> {
    let elements: Few<Value> = slots.iter().map(Slot::get).collect();
    Ok(sorted(&elements.iter().collect::<Few<_>>(), less, key)?.collect())
}
