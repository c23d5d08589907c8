//! Finding elements of a list, and removing them.

use std::cmp::Ordering;

use super::{Few, NON_EMPTY, copy_onto, keep, position, to_list};
use crate::library::callbacks::Sameness::{self, Builtin};
use crate::number::{self, Number};
use crate::primitive::{Procedure, primitives};
use crate::raise::{Fault, Raise, Result};
use crate::value::Equivalence::{Eq, Eqv};
use crate::value::{List, Value};

primitives!(
    /// `list` from the first element that is `value`, or `#f`. `same` is `equal?` if left out.
    #[scheme("member", Pure)]
    fn member(value: &Value, list: &Value, same: Option<Sameness>) -> Result {
        match same {
            None => tail_where(list, |element| Ok(value == element)),
            Some(same) => tail_where(list, |element| same.holds(value, element)),
        }
    }

    /// `member` with `eqv?`.
    #[scheme("memv", Pure)]
    fn memv(value: &Value, list: &Value) -> Result {
        tail_where(list, |element| Ok(value.is_eqv(element)))
    }

    /// `member` with `eq?`.
    #[scheme("memq", Pure)]
    fn memq(value: &Value, list: &Value) -> Result {
        tail_where(list, |element| Ok(value.is_eq(element)))
    }

    /// `list` from the first element of which `test` holds, or `#f`.
    #[scheme("memf", Pure, Calls Spine)]
    fn memf(test: Procedure, list: &Value) -> Result {
        tail_where(list, |element| test.holds(element))
    }

    /// The first element of which `test` holds, or `#f`.
    #[scheme("findf", Pure, Calls Spine)]
    fn findf(test: Procedure, list: &Value) -> Result {
        element_where(list, |element| test.holds(element))
    }

    /// The first of the `pairs` whose `car` is `key`, or `#f`. `same` is `equal?` if left out.
    #[scheme("assoc", Pure, Whole Keys Calls)]
    fn assoc(key: &Value, pairs: &Value, same: Option<Sameness>) -> Result {
        match same {
            None => pair_where(pairs, |other| Ok(key == other)),
            Some(same) => pair_where(pairs, |other| same.holds(key, other)),
        }
    }

    /// `assoc` with `eqv?`.
    #[scheme("assv", Pure, Whole Keys)]
    fn assv(key: &Value, pairs: &Value) -> Result {
        pair_where(pairs, |other| Ok(key.is_eqv(other)))
    }

    /// `assoc` with `eq?`.
    #[scheme("assq", Pure, Whole Keys)]
    fn assq(key: &Value, pairs: &Value) -> Result {
        pair_where(pairs, |other| Ok(key.is_eq(other)))
    }

    /// The first of the `pairs` of whose `car` `test` holds, or `#f`.
    #[scheme("assf", Pure)]
    fn assf(test: Procedure, pairs: &Value) -> Result {
        pair_where(pairs, |key| test.holds(key))
    }

    /// The position of the first element that is `value`, or `#f`. `same` is `equal?` if left out.
    #[scheme("index-of", Pure)]
    fn index_of(list: List, value: &Value, same: Option<Sameness>) -> Result<Option<usize>> {
        let same = same.unwrap_or_default();
        Ok(position(list.value, |element| same.holds(element, value))?.map(|(at, _)| at))
    }

    /// The position of the first element of which `test` holds, or `#f`.
    #[scheme("index-where", Pure)]
    fn index_where(list: List, test: Procedure) -> Result<Option<usize>> {
        Ok(position(list.value, |element| test.holds(element))?.map(|(at, _)| at))
    }

    /// The positions of the elements that are `value`. `same` is `equal?` if left out.
    #[scheme("indexes-of", Pure)]
    fn indexes_of(list: List, value: &Value, same: Option<Sameness>) -> Result {
        positions(list, &|element| same.unwrap_or_default().holds(element, value))
    }

    /// The positions of the elements of which `test` holds.
    #[scheme("indexes-where", Pure)]
    fn indexes_where(list: List, test: Procedure) -> Result {
        positions(list, &|element| test.holds(element))
    }

    /// The first element for which `score` gives the least number.
    #[scheme("argmin", Pure)]
    fn argmin(score: Procedure, list: &Value) -> Result {
        best(score, list, Ordering::Less)
    }

    /// The first element for which `score` gives the greatest number.
    #[scheme("argmax", Pure)]
    fn argmax(score: Procedure, list: &Value) -> Result {
        best(score, list, Ordering::Greater)
    }

    /// `list` without the first element that is `value`. `same` is `equal?` if left out.
    #[scheme("remove", Pure)]
    fn remove(value: &Value, list: List, same: Option<Sameness>) -> Result {
        let same = same.unwrap_or_default();
        without_first(list, |element| same.holds(value, element))
    }

    /// `remove` with `eqv?`.
    #[scheme("remv", Pure)]
    fn remv(value: &Value, list: List) -> Result {
        without_first(list, |element| Ok(value.is_eqv(element)))
    }

    /// `remove` with `eq?`.
    #[scheme("remq", Pure)]
    fn remq(value: &Value, list: List) -> Result {
        without_first(list, |element| Ok(value.is_eq(element)))
    }

    /// `list` without the first element of which `test` holds.
    #[scheme("remf", Pure)]
    fn remf(test: Procedure, list: List) -> Result {
        without_first(list, |element| test.holds(element))
    }

    /// `list` without any element that is among `unwanted`. `same` is `equal?` if left out.
    #[scheme("remove*", Pure)]
    fn remove_all(unwanted: List, list: List, same: Option<Sameness>) -> Result {
        without_any(unwanted, list, same.unwrap_or_default())
    }

    /// `remove*` with `eqv?`.
    #[scheme("remv*", Pure)]
    fn remv_all(unwanted: List, list: List) -> Result {
        without_any(unwanted, list, Builtin(Eqv))
    }

    /// `remove*` with `eq?`.
    #[scheme("remq*", Pure)]
    fn remq_all(unwanted: List, list: List) -> Result {
        without_any(unwanted, list, Builtin(Eq))
    }
);

#[inline]
fn tail_where(list: &Value, test: impl FnMut(&Value) -> Result<bool>) -> Result {
    Ok(position(list, test)?.map_or(Value::FALSE, |(_, tail)| tail.clone()))
}

#[inline]
fn element_where(list: &Value, test: impl FnMut(&Value) -> Result<bool>) -> Result {
    let found = position(list, test)?.and_then(|(_, tail)| tail.as_pair());
    Ok(found.map_or(Value::FALSE, |pair| pair.car.clone()))
}

#[inline]
fn pair_where(pairs: &Value, test: impl Fn(&Value) -> Result<bool>) -> Result {
    element_where(pairs, |element| test(&element.as_pair().ok_or_else(|| non_pair(element, pairs))?.car))
}

#[cold]
fn non_pair(element: &Value, list: &Value) -> Raise {
    Raise::fault(
        Fault::Contract,
        format!("non-pair found in list\n  non-pair: {element:?}\n  list: {list:?}"),
    )
}

fn positions(list: List, test: &dyn Fn(&Value) -> Result<bool>) -> Result {
    let mut found = Few::new();
    for (at, element) in list.into_iter().enumerate() {
        if test(element)? {
            found.push(at.into());
        }
    }
    Ok(to_list(found))
}

/// The first element whose score is furthest to one `side`.
pub(crate) fn best(score: Procedure, list: &Value, side: Ordering) -> Result {
    let mut leader: Option<(&Value, Value)> = None;
    for element in list.as_list().into_iter().flatten() {
        let points = score.call(&[element])?;
        Number::real(&points)?;
        match &leader {
            Some((_, record)) if number::compare(&points, record)? != Some(side) => {}
            _ => leader = Some((element, points)),
        }
    }
    leader.map(|(element, _)| element.clone()).ok_or_else(|| Raise::contract(NON_EMPTY, list))
}

fn without_first(list: List, test: impl FnMut(&Value) -> Result<bool>) -> Result {
    let found = position(list.value, test)?.and_then(|(at, tail)| Some((at, tail.as_pair()?)));
    Ok(found.map_or_else(|| list.value.clone(), |(at, pair)| copy_onto(list.value, at, pair.cdr.clone())))
}

fn without_any(unwanted: List, list: List, same: Sameness) -> Result {
    keep(list, |element| Ok(position(unwanted.value, |other| same.holds(other, element))?.is_none()))
}
