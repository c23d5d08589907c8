//! Every way of choosing from lists. The results share their tails where their order allows.

use super::check_length;
use crate::primitive::{Argument, Rest, primitives};
use crate::raise::Result;
use crate::value::{List, Value};

primitives!(
    /// Every list of one element from each of the `lists`. The last varies fastest.
    #[scheme("cartesian-product", Pure)]
    fn cartesian_product(lists: Rest) -> Result {
        let lists = lists.iter().map(|list| List::expect(list)).collect::<Result<Vec<_>>>()?;
        let count = lists.iter().fold(1, |count, list| list.length().saturating_mul(count));
        if count == 0 {
            return Ok(Value::NULL);
        }
        check_length(count)?;
        Ok(Value::list(lists.iter().rfold(vec![Value::NULL], |tails, list| {
            let with_head =
                |head| tails.iter().map(move |tail| Value::cons(Value::clone(head), tail.clone()));
            list.into_iter().flat_map(with_head).collect()
        })))
    }

    /// Every sublist of `list`, or every one of `size` elements.
    #[scheme("combinations", Pure)]
    fn combinations(list: List, size: Option<usize>) -> Result {
        let elements: Vec<_> = list.into_iter().collect();
        match size {
            None => subsets(&elements),
            Some(size) if size > elements.len() => Ok(Value::NULL),
            Some(size) => subsets_of_size(&elements, size),
        }
    }

    /// Every ordering of the elements of `list`.
    #[scheme("permutations", Pure)]
    fn permutations(list: List) -> Result {
        check_length((1..=list.length()).fold(1, usize::saturating_mul))?;
        let mut orderings = Value::NULL;
        permute(&mut list.into_iter().collect(), Value::NULL, &mut orderings);
        Ok(orderings)
    }
);

/// In the order of binary counting, with the first element as the lowest bit.
fn subsets(elements: &[&Value]) -> Result {
    check_length(elements.iter().fold(1, |count, _| count.saturating_mul(2)))?;
    Ok(Value::list(elements.iter().rfold(vec![Value::NULL], |tails, &element| {
        tails.into_iter().flat_map(|tail| [tail.clone(), Value::cons(element.clone(), tail)]).collect()
    })))
}

/// In the dictionary order of the positions.
fn subsets_of_size(elements: &[&Value], size: usize) -> Result {
    let slack = elements.len() - size;
    let mut count = 1;
    for taken in 0..size.min(slack) {
        count = count * (elements.len() - taken) / (taken + 1);
        check_length(count)?;
    }
    check_length(count * size)?;
    let mut chosen: Vec<usize> = (0..size).collect();
    let mut subsets = Vec::with_capacity(count);
    loop {
        subsets.push(Value::list(chosen.iter().map(|&at| elements[at].clone())));
        let Some(moved) = (0..size).rfind(|&slot| chosen[slot] < slack + slot) else {
            return Ok(Value::list(subsets));
        };
        let first = chosen[moved] + 1;
        chosen[moved..].iter_mut().zip(first..).for_each(|(slot, at)| *slot = at);
    }
}

/// Pushes onto `orderings` each ordering of `unused`, followed by `tail`. The limit on their number
/// keeps the recursion shallow.
fn permute(unused: &mut Vec<&Value>, tail: Value, orderings: &mut Value) {
    for at in 0..unused.len() {
        let element = unused.remove(at);
        permute(unused, Value::cons(element.clone(), tail.clone()), orderings);
        unused.insert(at, element);
    }
    if unused.is_empty() {
        *orderings = Value::cons(tail, orderings.clone());
    }
}
