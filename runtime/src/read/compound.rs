//! What the data between two brackets make. The compiler's reader goes by these rules too.

use crate::value::{Equivalence, Slot, Table, Value, Vector};

/// A kind of datum that is written with brackets.
#[derive(Clone, Copy)]
pub enum Compound {
    /// `(item …)`.
    List,
    /// `#(item …)`.
    Vector,
    /// `#s(name field …)`.
    Prefab,
    /// `#hash((key . value) …)`, and its kin.
    Hash(Equivalence),
}

impl Compound {
    /// The datum with these items, or what is wrong with them. `mutable` is for a vector.
    pub fn of(
        self,
        items: impl IntoIterator<Item = Value, IntoIter: DoubleEndedIterator + AsRef<[Value]>>,
        mutable: bool,
    ) -> Result<Value, &'static str> {
        let mut items = items.into_iter();
        Ok(match self {
            Self::List => Value::list(items),
            Self::Vector => Value::new(Vector { slots: items.map(Slot::new).collect(), mutable }),
            Self::Prefab => {
                let name = items.next();
                let name = name.as_ref().and_then(Value::as_symbol).ok_or("expected a name after `#s(`")?;
                Value::prefab(name, items.collect())
            }
            Self::Hash(keys) if items.as_ref().iter().all(Value::is_pair) => {
                let entry = |item: Value| item.as_pair().map(|pair| (pair.car.clone(), pair.cdr.clone()));
                Table::immutable(keys, items.filter_map(entry)).into()
            }
            Self::Hash(_) => return Err("expected `(key . value)` in a hash table"),
        })
    }
}

/// The elements and the tail of a list that has a dot after each of these counts of items, if that
/// is allowed. `(a b . c)` has the tail `c`, and `(a . f . b)` is `(f a b)`.
pub fn undot<T>(mut items: Vec<T>, dots: &[usize]) -> Option<(Vec<T>, Option<T>)> {
    let mut tail = None;
    match *dots {
        [] => {}
        [dot] if dot > 0 && dot + 1 == items.len() => tail = items.pop(),
        [dot, second] if dot > 0 && second == dot + 1 && second < items.len() => {
            items[..second].rotate_right(1)
        }
        _ => return None,
    }
    Some((items, tail))
}
