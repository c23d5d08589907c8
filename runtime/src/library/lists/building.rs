//! Making lists and joining them.

use std::cmp::Ordering;

use super::{Few, check_length, copy_onto, tabulate, to_list};
use crate::number::{self, Number};
use crate::primitive::{Argument, Procedure, Rest, primitives};
use crate::raise::{Raise, Result};
use crate::value::{List, Value};

primitives!(
    /// A list of the arguments, except that the last one is its tail.
    #[scheme("list*", Pure, Not)]
    fn list_star(first: &Value, more: Rest) -> Value {
        match more.split_last() {
            Some((&tail, middle)) => {
                Value::cons(first.clone(), Value::list_onto(middle.iter().copied().cloned(), tail.clone()))
            }
            None => first.clone(),
        }
    }

    /// A list of `length` times `fill`.
    #[scheme("make-list", Pure, Atom Not)]
    fn make_list(length: usize, fill: &Value) -> Result {
        check_length(length)?;
        Ok(Value::list(std::iter::repeat_n(fill.clone(), length)))
    }

    /// A list of what `element` gives for each index below `length`.
    #[scheme("build-list", Pure, Atom Maps)]
    fn build_list(length: usize, element: Procedure) -> Result {
        tabulate(length, element).map(Value::list)
    }

    /// The numbers from `start` up to, but without, `end`, `step` apart. `step` is 1 if left out.
    /// With one argument, the numbers from 0 up to that.
    #[scheme("range", Pure)]
    fn range(start: &Value, end: Option<&Value>, step: Option<&Value>) -> Result {
        match end {
            Some(end) => progression(start, end, step, false),
            None => progression(&Value::small(0), start, None, false),
        }
    }

    /// Like `range`, but with `end` if a step lands on it.
    #[scheme("inclusive-range", Pure)]
    fn inclusive_range(start: &Value, end: &Value, step: Option<&Value>) -> Result {
        progression(start, end, step, true)
    }

    /// The elements of all the `lists`. The last is shared, and need not be a list.
    #[scheme("append", Pure, Spine)]
    fn append(lists: Rest) -> Result {
        concatenate(lists)
    }

    /// Like `append`, but the last argument is a list of further lists.
    #[scheme("append*", Pure)]
    fn append_star(first: &Value, more: Rest) -> Result {
        let mut lists: Few<&Value> = [first].iter().chain(more).copied().collect();
        let last = lists.pop().unwrap_or(first);
        lists.extend(List::expect(last)?);
        concatenate(&lists)
    }

    /// The elements in the opposite order.
    #[scheme("reverse", Pure, Spine)]
    fn reverse(list: &Value) -> Result {
        let mut elements = list.elements();
        let reversed =
            elements.by_ref().fold(Value::NULL, |rest, element| Value::cons(element.clone(), rest));
        if elements.rest().is_null() { Ok(reversed) } else { Err(Raise::contract("list?", list)) }
    }

    /// The leaves of a tree of pairs, from left to right, without the empty lists.
    #[scheme("flatten", Pure)]
    fn flatten(tree: &Value) -> Result {
        let (mut leaves, mut count) = (Value::NULL, 0);
        let mut pending = Few::from_slice(&[tree]);
        while let Some(tree) = pending.pop() {
            if let Some(pair) = tree.as_pair() {
                pending.push(&pair.car);
                pending.push(&pair.cdr);
            } else if !tree.is_null() {
                count += 1;
                check_length(count)?;
                leaves = Value::cons(tree.clone(), leaves);
            }
        }
        Ok(leaves)
    }

    /// The elements of `list`, with those of `between` in each gap but the last, which gets those
    /// of `before_last`.
    #[scheme("#%add-between", Pure)]
    fn add_between(list: List, between: List, before_last: List) -> Result {
        let length = list.length();
        check_length(length.saturating_mul(between.length()))?;
        let mut elements = Few::new();
        for (at, element) in list.into_iter().enumerate() {
            if at > 0 {
                elements.extend(if at + 1 == length { before_last } else { between }.into_iter().cloned());
            }
            elements.push(element.clone());
        }
        Ok(to_list(elements))
    }
);

pub(super) fn concatenate(lists: Rest) -> Result {
    let Some((&last, others)) = lists.split_last() else { return Ok(Value::NULL) };
    let mut length = 0;
    others.iter().try_rfold(last.clone(), |tail, list| {
        let count = list.length().ok_or_else(|| Raise::contract("list?", list))?;
        length += count;
        check_length(length)?;
        Ok(copy_onto(list, count, tail))
    })
}

/// Evenly spaced small integers.
#[derive(Clone, Copy)]
pub(crate) struct Steps {
    pub start: i64,
    pub step: i64,
    pub count: usize,
}

impl Steps {
    /// Those from `start` to `end`, if all three are small integers and `step` is not zero.
    pub fn between(start: &Value, end: &Value, step: &Value, inclusive: bool) -> Option<Self> {
        let (start, step) = (start.as_small()?, step.as_small().filter(|&step| step != 0)?);
        let span = (end.as_small()? - start) * step.signum() - i64::from(!inclusive);
        let count = if span < 0 { 0 } else { (span / step.abs()) as usize + 1 };
        (count <= Value::SMALL_MAX as usize).then_some(Self { start, step, count })
    }

    #[inline]
    pub fn at(self, index: usize) -> Value {
        Value::small(self.start + index as i64 * self.step)
    }
}

fn progression(start: &Value, end: &Value, step: Option<&Value>, inclusive: bool) -> Result {
    let step = step.unwrap_or(const { &Value::small(1) });
    if let Some(steps) = Steps::between(start, end, step, inclusive) {
        check_length(steps.count)?;
        return Ok(Value::list((0..steps.count).map(|index| steps.at(index))));
    }
    let (_, _, stride) = (Number::real(start)?, Number::real(end)?, Number::real(step)?);
    let span = Number::real(&number::subtract(end, start)?)?.to_f64();
    check_length((span / stride.to_f64()) as usize)?;
    let short_of_end = if stride.sign() < 0.0 { Ordering::Greater } else { Ordering::Less };
    let (mut elements, mut next) = (Few::new(), start.clone());
    while number::compare(&next, end)?.is_some_and(|side| side == short_of_end || inclusive && side.is_eq()) {
        check_length(elements.len())?;
        elements.push(next.clone());
        next = number::add(&next, step)?;
    }
    Ok(to_list(elements))
}
