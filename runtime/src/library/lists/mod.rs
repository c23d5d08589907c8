//! Lists, and the ways of walking and building them that their primitives share.

pub mod building;
pub mod combinations;
pub mod compositions;
pub mod mapping;
pub mod ordering;
pub mod search;
pub mod slices;

use std::ops::ControlFlow;

use smallvec::SmallVec;

use crate::primitive::{Argument, Procedure, Rest};
use crate::raise::{Fault, Raise, Result};
use crate::value::{List, Value};

/// The most elements that one call may put in a list or a vector.
pub const MAX_LENGTH: usize = 1 << 27;

const NON_EMPTY: &str = "(and/c list? (not/c empty?))";

/// A buffer that stays off the heap while it is short.
pub(crate) type Few<T> = SmallVec<[T; 16]>;

/// Refuses to make `length` elements, if that is too many.
#[inline]
pub(crate) fn check_length(length: usize) -> Result<()> {
    if length <= MAX_LENGTH { Ok(()) } else { Err(too_long()) }
}

#[cold]
fn too_long() -> Raise {
    let problem = format!("out of memory;\n a list or vector may be made with at most {MAX_LENGTH} elements");
    Raise::fault(Fault::OutOfMemory, problem)
}

#[inline]
pub(crate) fn to_list(mut elements: Few<Value>) -> Value {
    let mut list = Value::NULL;
    while let Some(element) = elements.pop() {
        list = Value::cons(element, list);
    }
    list
}

/// What `element` gives for each index below `length`.
pub(crate) fn tabulate(length: usize, element: Procedure) -> Result<Vec<Value>> {
    check_length(length)?;
    let mut elements = Vec::with_capacity(length);
    for index in 0..length as i64 {
        elements.push(element.value(&[&Value::small(index)])?);
    }
    Ok(elements)
}

pub(crate) fn two(first: Value, second: Value) -> Value {
    Value::values([first, second])
}

/// The first `count` elements of `list`, which has that many, followed by `tail`.
pub(crate) fn copy_onto(list: &Value, count: usize, tail: Value) -> Value {
    fn recurse(list: &Value, count: usize, tail: Value) -> Value {
        match list.as_pair() {
            Some(pair) if count > 0 => Value::cons(pair.car.clone(), recurse(&pair.cdr, count - 1, tail)),
            _ => tail,
        }
    }
    const SHORT: usize = 64;

    if count <= SHORT {
        return recurse(list, count, tail);
    }
    let mut elements = Vec::with_capacity(count);
    elements.extend(list.elements().take(count));
    Value::list_onto(elements.into_iter().cloned(), tail)
}

/// The elements that pass `test`.
#[inline]
pub(crate) fn keep(list: List, mut test: impl FnMut(&Value) -> Result<bool>) -> Result {
    let mut kept = Few::new();
    for element in list {
        if test(element)? {
            kept.push(element.clone());
        }
    }
    Ok(to_list(kept))
}

/// Where the first element that passes `test` is, and the list from there. The list has to be
/// proper only as far as it is searched.
#[inline]
pub(crate) fn position<'a>(
    list: &'a Value,
    mut test: impl FnMut(&'a Value) -> Result<bool>,
) -> Result<Option<(usize, &'a Value)>> {
    let (mut at, mut tail) = (0, list);
    while let Some(pair) = tail.as_pair() {
        if test(&pair.car)? {
            return Ok(Some((at, tail)));
        }
        (at, tail) = (at + 1, &pair.cdr);
    }
    if tail.is_null() { Ok(None) } else { Err(improper(list)) }
}

#[cold]
fn improper(list: &Value) -> Raise {
    Raise::fault(Fault::Contract, format_args!("not a proper list\n  in: {list:?}"))
}

/// Shows `visit` the elements of lists of one length, position by position.
#[inline]
pub(crate) fn each_row<'a>(
    first: List<'a>,
    others: Rest<'a>,
    mut visit: impl FnMut(&[&'a Value]) -> Result<()>,
) -> Result<()> {
    rows_until(first, others, |row| visit(row).map(ControlFlow::Continue))
}

/// Like [`each_row`], but `visit` may stop it.
#[inline]
fn rows_until<'a>(
    first: List<'a>,
    others: Rest<'a>,
    mut visit: impl FnMut(&[&'a Value]) -> Result<ControlFlow<()>>,
) -> Result<()> {
    if !others.is_empty() {
        return wide_rows_until(first, others, &mut visit);
    }
    for element in first {
        if visit(&[element])?.is_break() {
            break;
        }
    }
    Ok(())
}

#[inline(never)]
fn wide_rows_until<'a>(
    first: List<'a>,
    others: Rest<'a>,
    visit: &mut dyn FnMut(&[&'a Value]) -> Result<ControlFlow<()>>,
) -> Result<()> {
    let others = others.iter().map(|other| List::expect(other)).collect::<Result<Few<_>>>()?;
    let length = first.length();
    if let Some(other) = others.iter().map(|other| other.length()).find(|&other| other != length) {
        let lengths = format!("first list length: {length}\n  other list length: {other}");
        return Err(Raise::fault(Fault::Contract, format!("all lists must have same size\n  {lengths}")));
    }
    if let [second] = others[..] {
        for (a, b) in first.into_iter().zip(second) {
            if visit(&[a, b])?.is_break() {
                break;
            }
        }
        return Ok(());
    }
    let mut columns: Few<_> = [first].into_iter().chain(others).map(List::into_iter).collect();
    let mut row = Few::from_elem(first.value, columns.len());
    let (columns, row) = (&mut columns[..], &mut row[..]);
    for _ in 0..length {
        row.iter_mut()
            .zip(columns.iter_mut().filter_map(Iterator::next))
            .for_each(|(cell, next)| *cell = next);
        if visit(row)?.is_break() {
            break;
        }
    }
    Ok(())
}
