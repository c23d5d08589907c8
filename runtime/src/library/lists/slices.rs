//! Elements and stretches of a list, by position.

use super::{Few, NON_EMPTY, copy_onto, position, two};
use crate::library::callbacks::Sameness;
use crate::primitive::{Procedure, primitives};
use crate::raise::{Fault, Raise, Result};
use crate::value::{List, Pair, Value};

primitives!(
    /// The first element of `list`.
    #[scheme("first", Pure, Spine)]
    #[inline]
    fn first(list: &Value) -> Result {
        Ok(head(list)?.car.clone())
    }

    /// `list` without its first element.
    #[scheme("rest", Pure, Spine)]
    #[inline]
    fn rest(list: &Value) -> Result {
        Ok(head(list)?.cdr.clone())
    }

    /// The second element of `list`.
    #[scheme("second", Pure, Spine)]
    #[inline]
    fn second(list: &Value) -> Result {
        ordinal(list, 1)
    }

    /// The third element of `list`.
    #[scheme("third", Pure, Spine)]
    #[inline]
    fn third(list: &Value) -> Result {
        ordinal(list, 2)
    }

    /// The fourth element of `list`.
    #[scheme("fourth", Pure, Spine)]
    #[inline]
    fn fourth(list: &Value) -> Result {
        ordinal(list, 3)
    }

    /// The fifth element of `list`.
    #[scheme("fifth", Pure, Spine)]
    fn fifth(list: &Value) -> Result {
        ordinal(list, 4)
    }

    /// The sixth element of `list`.
    #[scheme("sixth", Pure, Spine)]
    fn sixth(list: &Value) -> Result {
        ordinal(list, 5)
    }

    /// The seventh element of `list`.
    #[scheme("seventh", Pure, Spine)]
    fn seventh(list: &Value) -> Result {
        ordinal(list, 6)
    }

    /// The eighth element of `list`.
    #[scheme("eighth", Pure, Spine)]
    fn eighth(list: &Value) -> Result {
        ordinal(list, 7)
    }

    /// The ninth element of `list`.
    #[scheme("ninth", Pure, Spine)]
    fn ninth(list: &Value) -> Result {
        ordinal(list, 8)
    }

    /// The tenth element of `list`.
    #[scheme("tenth", Pure, Spine)]
    fn tenth(list: &Value) -> Result {
        ordinal(list, 9)
    }

    /// The last element of `list`.
    #[scheme("last", Pure, Spine)]
    fn last(list: &Value) -> Result {
        let mut elements = list.elements();
        let last = elements.by_ref().last().filter(|_| elements.rest().is_null());
        last.cloned().ok_or_else(|| Raise::contract(NON_EMPTY, list))
    }

    /// The last pair along the `cdr`s of `pair`.
    #[scheme("last-pair", Pure, Spine)]
    fn last_pair(pair: &Value) -> Result {
        let before = pairs_in(pair).checked_sub(1).ok_or_else(|| Raise::contract("pair?", pair))?;
        after(pair, before).cloned()
    }

    /// The element at `index`, counting from 0.
    #[scheme("list-ref", Pure, Spine Atom)]
    fn list_ref(list: &Value, index: usize) -> Result {
        Ok(pair_at(list, index)?.car.clone())
    }

    /// `list` after `index` pairs.
    #[scheme("list-tail", Pure, Spine Atom)]
    fn list_tail(list: &Value, index: usize) -> Result {
        skip(list, index).cloned().ok_or_else(|| bad_index(list, index))
    }

    /// A copy of `list` with `value` at `index`.
    #[scheme("list-set", Pure, Spine Atom Not)]
    fn list_set(list: &Value, index: usize, value: &Value) -> Result {
        Ok(copy_onto(list, index, Value::cons(value.clone(), pair_at(list, index)?.cdr.clone())))
    }

    /// A copy of `list` in which `update` has been applied to the element at `index`.
    #[scheme("list-update", Pure, Spine Atom Maps)]
    fn list_update(list: &Value, index: usize, update: Procedure) -> Result {
        let pair = pair_at(list, index)?;
        Ok(copy_onto(list, index, Value::cons(update.value(&[&pair.car])?, pair.cdr.clone())))
    }

    /// The first `count` elements.
    #[scheme("take", Pure, Spine Atom)]
    fn take(list: &Value, count: usize) -> Result {
        before(list, count)
    }

    /// All but the first `count` elements.
    #[scheme("drop", Pure, Spine Atom)]
    fn drop_first(list: &Value, count: usize) -> Result {
        after(list, count).cloned()
    }

    /// Two values: what `take` and `drop` give.
    #[scheme("split-at", Pure, Spine Atom)]
    fn split_at(list: &Value, count: usize) -> Result {
        split(list, count)
    }

    /// The last `count` elements.
    #[scheme("take-right", Pure, Spine Atom)]
    fn take_right(list: &Value, count: usize) -> Result {
        after(list, from_right(list, count)?).cloned()
    }

    /// All but the last `count` elements.
    #[scheme("drop-right", Pure, Spine Atom)]
    fn drop_right(list: &Value, count: usize) -> Result {
        before(list, from_right(list, count)?)
    }

    /// Two values: what `drop-right` and `take-right` give.
    #[scheme("split-at-right", Pure)]
    fn split_at_right(list: &Value, count: usize) -> Result {
        split(list, from_right(list, count)?)
    }

    /// The elements at the start of `list` of which `test` holds.
    #[scheme("takef", Pure)]
    fn take_while(list: &Value, test: Procedure) -> Result {
        before(list, run_end(list, test)?)
    }

    /// `list` from the first element of which `test` does not hold.
    #[scheme("dropf", Pure)]
    fn drop_while(list: &Value, test: Procedure) -> Result {
        after(list, run_end(list, test)?).cloned()
    }

    /// Two values: what `takef` and `dropf` give.
    #[scheme("splitf-at", Pure)]
    fn split_while(list: &Value, test: Procedure) -> Result {
        split(list, run_end(list, test)?)
    }

    /// The elements at the end of `list` of which `test` holds.
    #[scheme("takef-right", Pure)]
    fn take_right_while(list: &Value, test: Procedure) -> Result {
        after(list, run_start(list, test)?).cloned()
    }

    /// `list` up to the last element of which `test` does not hold.
    #[scheme("dropf-right", Pure)]
    fn drop_right_while(list: &Value, test: Procedure) -> Result {
        before(list, run_start(list, test)?)
    }

    /// Two values: what `dropf-right` and `takef-right` give.
    #[scheme("splitf-at-right", Pure)]
    fn split_right_while(list: &Value, test: Procedure) -> Result {
        split(list, run_start(list, test)?)
    }

    /// Whether `list` starts with the elements of `prefix`. `same` is `equal?` if left out.
    #[scheme("list-prefix?", Pure)]
    fn is_prefix(prefix: List, list: List, same: Option<Sameness>) -> Result<bool> {
        Ok(common_prefix(prefix, list, same)? == prefix.length())
    }

    /// The longest list that both lists start with. `same` is `equal?` if left out.
    #[scheme("take-common-prefix", Pure)]
    fn take_common_prefix(a: List, b: List, same: Option<Sameness>) -> Result {
        before(a.value, common_prefix(a, b, same)?)
    }

    /// Two values: each list without what both start with.
    #[scheme("drop-common-prefix", Pure)]
    fn drop_common_prefix(a: List, b: List, same: Option<Sameness>) -> Result {
        let count = common_prefix(a, b, same)?;
        Ok(two(after(a.value, count)?.clone(), after(b.value, count)?.clone()))
    }

    /// Three values: what both lists start with, and the rest of each.
    #[scheme("split-common-prefix", Pure)]
    fn split_common_prefix(a: List, b: List, same: Option<Sameness>) -> Result {
        let (count, a, b) = (common_prefix(a, b, same)?, a.value, b.value);
        Ok(Value::values([before(a, count)?, after(a, count)?.clone(), after(b, count)?.clone()]))
    }
);

#[inline]
fn head(list: &Value) -> Result<&Pair> {
    list.as_pair().ok_or_else(|| Raise::contract(NON_EMPTY, list))
}

#[inline]
fn ordinal(list: &Value, index: usize) -> Result {
    list.elements().nth(index).cloned().ok_or_else(|| too_few(list))
}

#[cold]
fn too_few(list: &Value) -> Raise {
    match list.is_list() {
        true => Raise::fault(Fault::Contract, format!("list contains too few elements\n  list: {list:?}")),
        false => Raise::contract("list?", list),
    }
}

fn pairs_in(list: &Value) -> usize {
    list.elements().count()
}

#[inline]
fn skip(list: &Value, count: usize) -> Option<&Value> {
    (0..count).try_fold(list, |rest, _| Some(&rest.as_pair()?.cdr))
}

#[inline]
fn pair_at(list: &Value, index: usize) -> Result<&Pair> {
    skip(list, index).and_then(Value::as_pair).ok_or_else(|| bad_index(list, index))
}

#[cold]
fn bad_index(list: &Value, index: usize) -> Raise {
    let problem = if list.is_list() { "too large for list" } else { "reaches a non-pair" };
    Raise::fault(Fault::Contract, format_args!("index {problem}\n  index: {index}\n  in: {list:?}"))
}

#[cold]
fn too_short(list: &Value, count: usize) -> Raise {
    Raise::contract(&format!("a list with at least {count} elements"), list)
}

fn after(list: &Value, count: usize) -> Result<&Value> {
    skip(list, count).ok_or_else(|| too_short(list, count))
}

fn before(list: &Value, count: usize) -> Result {
    after(list, count).map(|_| copy_onto(list, count, Value::NULL))
}

fn split(list: &Value, count: usize) -> Result {
    Ok(two(before(list, count)?, after(list, count)?.clone()))
}

fn from_right(list: &Value, count: usize) -> Result<usize> {
    pairs_in(list).checked_sub(count).ok_or_else(|| too_short(list, count))
}

/// How many elements at the start pass `test`.
fn run_end(list: &Value, test: Procedure) -> Result<usize> {
    passing(&mut list.elements(), test)
}

/// How many elements come before those at the end that pass `test`.
fn run_start(list: &Value, test: Procedure) -> Result<usize> {
    let elements: Few<&Value> = list.elements().collect();
    Ok(elements.len() - passing(&mut elements.iter().rev().copied(), test)?)
}

fn passing(elements: &mut dyn Iterator<Item = &Value>, test: Procedure) -> Result<usize> {
    let mut count = 0;
    while let Some(element) = elements.next()
        && test.holds(element)?
    {
        count += 1;
    }
    Ok(count)
}

/// For how many elements two lists agree.
fn common_prefix(a: List, b: List, same: Option<Sameness>) -> Result<usize> {
    let same = same.unwrap_or_default();
    let mut others = b.into_iter();
    let differs = |element| others.next().map_or(Ok(true), |other| Ok(!same.holds(element, other)?));
    Ok(position(a.value, differs)?.map_or(a.length(), |(at, _)| at))
}
