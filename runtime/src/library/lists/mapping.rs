//! Calling a procedure on every element. Where several lists are taken, they have one length, and
//! the procedure gets one element of each.

use std::ops::ControlFlow::{Break, Continue};

use super::building::concatenate;
use super::{Few, each_row, keep, rows_until, to_list, two};
use crate::ops::add;
use crate::primitive::{Procedure, Rest, primitives};
use crate::raise::Result;
use crate::symbolic::merged;
use crate::value::{List, Value};

/// This many elements are mapped by recursion, which needs no buffer.
const SHORT: usize = 16;

primitives!(
    /// A list of what `procedure` gives for the elements of the lists at each position.
    #[scheme("map", Pure, Maps Spine)]
    fn map(procedure: Procedure, list: List, lists: Rest) -> Result {
        if lists.is_empty() {
            map_short(procedure, list, SHORT)
        } else {
            map_buffered(procedure, list, lists)
        }
    }

    /// Like `map`, but appends the results.
    #[scheme("append-map", Pure)]
    fn append_map(procedure: Procedure, list: List, lists: Rest) -> Result {
        let mut results = Few::new();
        map_into(&mut results, procedure, list, lists)?;
        concatenate(&results.iter().collect::<Few<_>>())
    }

    /// Like `map`, but leaves out each `#f`.
    #[scheme("filter-map", Pure)]
    fn filter_map(procedure: Procedure, list: List, lists: Rest) -> Result {
        let mut results = Few::new();
        map_into(&mut results, procedure, list, lists)?;
        results.iter().try_for_each(|result| result.as_test().map(drop))?;
        results.retain(|result| result.is_true());
        Ok(to_list(results))
    }

    /// Like `map`, but only for the effect.
    #[scheme("for-each", Pure, Calls Spine)]
    fn for_each(procedure: Procedure, list: List, lists: Rest) -> Result<()> {
        each_row(list, lists, |row| procedure.call(row).map(drop))
    }

    /// `#f` as soon as `test` gives that; otherwise its last result, or `#t` for empty lists.
    #[scheme("andmap", Pure, Calls Spine)]
    fn andmap(test: Procedure, list: List, lists: Rest) -> Result {
        first_verdict(false, test, list, lists)
    }

    /// The first result of `test` that is not `#f`, or `#f`.
    #[scheme("ormap", Pure, Calls Spine)]
    fn ormap(test: Procedure, list: List, lists: Rest) -> Result {
        first_verdict(true, test, list, lists)
    }

    /// Combines the elements from left to right. `combine` gets the elements, then the result so
    /// far, which starts as `initial`.
    #[scheme("foldl", Pure, Maps Not Spine)]
    fn foldl(combine: Procedure, initial: &Value, list: List, lists: Rest) -> Result {
        let mut so_far = initial.clone();
        each_row(list, lists, |row| step(combine, row, &so_far).map(|next| so_far = next))?;
        Ok(so_far)
    }

    /// Like `foldl`, but from right to left.
    #[scheme("foldr", Pure, Maps Not Spine)]
    fn foldr(combine: Procedure, initial: &Value, list: List, lists: Rest) -> Result {
        let mut cells: Few<&Value> = Few::new();
        each_row(list, lists, |row| {
            row.iter().for_each(|&element| cells.push(element));
            Ok(())
        })?;
        cells.rchunks(lists.len() + 1).try_fold(initial.clone(), |so_far, row| step(combine, row, &so_far))
    }

    /// At how many positions `test` holds of the elements of the lists.
    #[scheme("count", Pure, Top Spine)]
    fn count(test: Procedure, list: List, lists: Rest) -> Result {
        let mut count = Value::small(0);
        each_row(list, lists, |row| {
            let next = || add(&count, &Value::small(test.call(row)?.known().as_test()?.into()));
            merged(next).map(|next| count = next)
        })?;
        Ok(count)
    }

    /// The elements of which `test` holds.
    #[scheme("filter", Pure, Calls Spine)]
    fn filter(test: Procedure, list: List) -> Result {
        keep(list, |element| test.holds(element))
    }

    /// The elements of which `test` does not hold.
    #[scheme("filter-not" | "remf*", Pure, Calls Spine)]
    fn filter_not(test: Procedure, list: List) -> Result {
        keep(list, |element| Ok(!test.holds(element)?))
    }

    /// Two values: what `filter` and `filter-not` give.
    #[scheme("partition", Pure, Calls Spine)]
    fn partition(test: Procedure, list: List) -> Result {
        let (mut passed, mut failed) = (Few::new(), Few::new());
        for element in list {
            if test.holds(element)? { &mut passed } else { &mut failed }.push(element.clone());
        }
        Ok(two(to_list(passed), to_list(failed)))
    }
);

fn map_short(procedure: Procedure, list: List, room: usize) -> Result {
    let Some(pair) = list.value.as_pair() else { return Ok(Value::NULL) };
    if room == 0 {
        return map_buffered(procedure, list, &[]);
    }
    Ok(Value::cons(
        procedure.value(&[&pair.car])?,
        map_short(procedure, List { value: &pair.cdr }, room - 1)?,
    ))
}

/// Out of line, so that a recursion through `map` does not carry the buffer in every frame.
#[inline(never)]
fn map_buffered(procedure: Procedure, list: List, lists: Rest) -> Result {
    let mut results = Few::new();
    map_into(&mut results, procedure, list, lists)?;
    Ok(to_list(results))
}

#[inline]
fn map_into(results: &mut Few<Value>, procedure: Procedure, list: List, lists: Rest) -> Result<()> {
    each_row(list, lists, |row| procedure.value(row).map(|result| results.push(result)))
}

/// The first result of `test` whose truth is `decisive`, or else the last.
fn first_verdict(decisive: bool, test: Procedure, list: List, lists: Rest) -> Result {
    let mut verdict = Value::from(!decisive);
    rows_until(list, lists, |row| {
        verdict = test.call(row)?;
        Ok(if verdict.as_test()? == decisive { Break(()) } else { Continue(()) })
    })?;
    Ok(verdict)
}

#[inline]
fn step(combine: Procedure, row: Rest, so_far: &Value) -> Result {
    match *row {
        [element] => combine.value(&[element, so_far]),
        _ => combine.value(&row.iter().copied().chain([so_far]).collect::<Few<_>>()),
    }
}
