//! Sorting a list, and telling which of its elements are alike.

use super::{Few, keep, to_list};
use crate::library::callbacks::{Fallback, Key, Sameness};
use crate::primitive::{Procedure, primitives};
use crate::raise::Result;
use crate::value::{List, Table, Value};

/// Up to this many elements are compared with each other instead of being hashed.
const UNHASHED: usize = 16;

primitives!(
    /// `sort`, with the key as a plain argument.
    #[scheme("#%sort", Pure)]
    fn sort(list: List, less: Procedure, key: Key) -> Result {
        if is_sorted(list, less, key)? {
            return Ok(list.value.clone());
        }
        Ok(Value::list(sorted(&list.into_iter().collect::<Few<_>>(), less, key)?))
    }

    /// `remove-duplicates`, with plain arguments.
    #[scheme("#%remove-duplicates", Pure)]
    fn remove_duplicates(list: List, same: Sameness, key: Key) -> Result {
        let mut classes = Classes::new(same, list);
        keep(list, |element| Ok(classes.find_or_add(key.of(element)?)?.is_none()))
    }

    /// `check-duplicates`, with plain arguments.
    #[scheme("#%check-duplicates", Pure)]
    fn check_duplicates(list: List, same: Sameness, key: Key, otherwise: Fallback) -> Result {
        let mut classes = Classes::new(same, list);
        for element in list {
            if classes.find_or_add(key.of(element)?)?.is_some() {
                return Ok(element.clone());
            }
        }
        otherwise.produce()
    }

    /// Lists of the elements for which `key` gives the same, in the order in which each list's
    /// first element comes. `same` is `equal?` if left out.
    #[scheme("group-by", Pure)]
    fn group_by(key: Procedure, list: List, same: Option<Sameness>) -> Result {
        let mut classes = Classes::new(same.unwrap_or_default(), list);
        let mut groups: Vec<Vec<Value>> = Vec::new();
        for element in list {
            match classes.find_or_add(key.value(&[element])?)? {
                Some(class) => groups[class].push(element.clone()),
                None => groups.push(vec![element.clone()]),
            }
        }
        Ok(to_list(groups.into_iter().map(Value::list).collect()))
    }
);

/// The distinct values seen so far, numbered from 0.
enum Classes<'a> {
    Compared(Sameness<'a>, Few<Value>),
    Hashed(Table),
}

impl<'a> Classes<'a> {
    fn new(same: Sameness<'a>, elements: List) -> Self {
        match same {
            Sameness::Builtin(equivalence) if elements.into_iter().nth(UNHASHED).is_some() => {
                Self::Hashed(Table::mutable(equivalence, []))
            }
            _ => Self::Compared(same, Few::new()),
        }
    }

    /// The number of an earlier value like this one. If there is none, this one is added.
    fn find_or_add(&mut self, value: Value) -> Result<Option<usize>> {
        match self {
            Self::Compared(same, seen) => {
                for (class, earlier) in seen.iter().enumerate() {
                    if same.holds(&value, earlier)? {
                        return Ok(Some(class));
                    }
                }
                seen.push(value);
            }
            Self::Hashed(table) => {
                if let Some(class) = table.get(&value) {
                    return Ok(class.as_small().map(|class| class as usize));
                }
                table.insert(&value, table.len().into());
            }
        }
        Ok(None)
    }
}

/// Whether a list that needs no keys is in order already. Most that are not show it at once.
fn is_sorted(list: List, less: Procedure, key: Key) -> Result<bool> {
    if !key.is_whole() {
        return Ok(false);
    }
    for (earlier, later) in list.into_iter().zip(list.into_iter().skip(1)) {
        if less.test(&[later, earlier])? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The elements in order, ties as they came. Each key is computed once.
pub(crate) fn sorted(
    elements: &[&Value],
    less: Procedure,
    key: Key,
) -> Result<impl DoubleEndedIterator<Item = Value>> {
    let mut order: Few<usize> = (0..elements.len()).collect();
    if elements.len() > 1 {
        let keys: Few<Value> = elements.iter().map(|element| key.of(element)).collect::<Result<_>>()?;
        let keys = keys.as_slice();
        let less = |a: usize, b: usize| less.test(&[&keys[a], &keys[b]]);
        merge_sort(&mut order, &mut Few::new(), &less)?;
    }
    Ok(order.into_iter().map(|at| elements[at].clone()))
}

/// Rust's own sorts may panic if the comparison is no order, and cannot stop when it raises.
fn merge_sort(
    items: &mut [usize],
    spare: &mut Few<usize>,
    less: &impl Fn(usize, usize) -> Result<bool>,
) -> Result<()> {
    let middle = items.len() / 2;
    if middle == 0 {
        return Ok(());
    }
    merge_sort(&mut items[..middle], spare, less)?;
    merge_sort(&mut items[middle..], spare, less)?;
    if items.len() > 8 && !less(items[middle], items[middle - 1])? {
        return Ok(());
    }
    spare.clear();
    spare.extend_from_slice(&items[..middle]);
    let (mut next, mut right) = (0, middle);
    for &left in spare.as_slice() {
        while right < items.len() && less(items[right], left)? {
            items[next] = items[right];
            (next, right) = (next + 1, right + 1);
        }
        items[next] = left;
        next += 1;
    }
    Ok(())
}
