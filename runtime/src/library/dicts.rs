//! Dictionaries: hash tables, vectors and lists of pairs under one set of names. Those that change
//! a dictionary in place are in the prelude.

use super::callbacks::Fallback;
use super::lists::{copy_onto, keep, position, to_list};
use super::tables::{self, Pairs, alternating, entries_of};
use crate::primitive::{Argument, Procedure, Rest, arguments, primitives};
use crate::raise::Result;
use crate::value::{Table, Value, Vector};

/// Anything that counts as a dictionary.
#[derive(Clone, Copy)]
enum Dict<'a> {
    Hashed(&'a Table),
    Indexed(&'a Vector),
    Listed(Pairs<'a>),
}

arguments! {
    Dict<'a>: "dict?" => |value| {
        let hashed = Argument::read(value).map(Dict::Hashed);
        hashed.or_else(|| value.get().map(Dict::Indexed)).or_else(|| Pairs::read(value).map(Dict::Listed))
    };
}

primitives!(
    /// Whether `value` is a hash table, a vector or a list of pairs.
    #[scheme("dict?", Pure)]
    fn is_dict(value: &Value) -> bool {
        Dict::read(value).is_some()
    }

    /// How many entries `dict` has.
    #[scheme("dict-count", Pure)]
    fn dict_count(dict: Dict) -> usize {
        dict.len()
    }

    /// Whether `dict` has no entries.
    #[scheme("dict-empty?", Pure)]
    fn is_dict_empty(dict: Dict) -> bool {
        dict.len() == 0
    }

    /// Whether `key` has a value in `dict`.
    #[scheme("dict-has-key?", Pure)]
    fn dict_has_key(dict: Dict, key: &Value) -> bool {
        dict.get(key).is_some()
    }

    /// The value of `key`. If it has none, `otherwise`, which is called if it is a procedure; without
    /// `otherwise`, an error.
    #[scheme("dict-ref", Pure)]
    fn dict_ref(dict: &Value, key: &Value, otherwise: Option<Fallback>) -> Result {
        // A list is checked only as far as it is searched, as by `assoc`.
        match dict.elements().map_while(Value::as_pair).find(|pair| pair.car == *key) {
            Some(pair) => Ok(pair.cdr.clone()),
            None => Dict::expect(dict)?.get(key).map_or_else(|| Fallback::for_key(otherwise, key), Ok),
        }
    }

    /// A list of pairs or an immutable table like `dict`, in which `key` has `value`.
    #[scheme("dict-set", Pure)]
    fn set(dict: &Value, key: &Value, value: &Value) -> Result {
        let Dict::Listed(Pairs(list)) = Dict::expect(dict)? else { return tables::set(&[dict, key, value]) };
        let found = position(dict, |pair| Ok(has_key(pair, key)))?;
        let (at, rest) = found.map_or((list.length(), Value::NULL), |(at, tail)| {
            (at, tail.as_pair().map_or(Value::NULL, |pair| pair.cdr.clone()))
        });
        Ok(copy_onto(dict, at, Value::cons(Value::cons(key.clone(), value.clone()), rest)))
    }

    /// `dict-set` for any number of alternating keys and values.
    #[scheme("dict-set*", Pure)]
    fn set_many(dict: &Value, keys_and_values: Rest) -> Result {
        alternating(keys_and_values)?.try_fold(dict.clone(), |dict, (key, value)| set(&[&dict, &key, &value]))
    }

    /// A dictionary like `dict` in which `update` has been applied to what `dict-ref` gives.
    #[scheme("dict-update", Pure)]
    fn update(dict: &Value, key: &Value, update: Procedure, otherwise: Option<Fallback>) -> Result {
        let old = Dict::expect(dict)?.get(key).map_or_else(|| Fallback::for_key(otherwise, key), Ok)?;
        set(&[dict, key, &update.value(&[&old])?])
    }

    /// A list of pairs or an immutable table like `dict`, without `key`.
    #[scheme("dict-remove", Pure)]
    fn remove(dict: &Value, key: &Value) -> Result {
        match Dict::expect(dict)? {
            Dict::Listed(Pairs(list)) => keep(list, |pair| Ok(!has_key(pair, key))),
            Dict::Hashed(_) | Dict::Indexed(_) => tables::remove(&[dict, key]),
        }
    }

    /// The keys of `dict`.
    #[scheme("dict-keys", Pure)]
    fn keys(dict: Dict) -> Value {
        Value::list(dict.entries().into_iter().map(|(key, _)| key))
    }

    /// The values of `dict`.
    #[scheme("dict-values", Pure)]
    fn values(dict: Dict) -> Value {
        Value::list(dict.entries().into_iter().map(|(_, value)| value))
    }

    /// A pair of each key and its value.
    #[scheme("dict->list", Pure)]
    fn to_pairs(dict: Dict) -> Value {
        Value::list(dict.entries().into_iter().map(|(key, value)| Value::cons(key, value)))
    }

    /// A list of what `procedure` gives for each key and its value.
    #[scheme("dict-map", Pure)]
    fn map(dict: Dict, procedure: Procedure) -> Result {
        map_entries(&dict.entries(), procedure)
    }

    /// Calls `procedure` with each key and its value.
    #[scheme("dict-for-each", Pure)]
    fn for_each(dict: Dict, procedure: Procedure) -> Result<()> {
        map_entries(&dict.entries(), procedure).map(drop)
    }
);

impl Dict<'_> {
    fn len(self) -> usize {
        match self {
            Self::Hashed(table) => table.len(),
            Self::Indexed(vector) => vector.slots.len(),
            Self::Listed(Pairs(list)) => list.length(),
        }
    }

    fn get(self, key: &Value) -> Option<Value> {
        match self {
            Self::Hashed(table) => table.get(key),
            Self::Indexed(vector) => Some(vector.slots.get(usize::read(key)?)?.get()),
            Self::Listed(Pairs(list)) => {
                Some(list.into_iter().find(|p| has_key(p, key))?.as_pair()?.cdr.clone())
            }
        }
    }

    fn entries(self) -> Vec<(Value, Value)> {
        match self {
            Self::Hashed(table) => table.entries(),
            Self::Indexed(vector) => (0_usize..).map(Value::from).zip(vector.iter()).collect(),
            Self::Listed(pairs) => entries_of(Some(pairs)).collect(),
        }
    }
}

fn map_entries(entries: &[(Value, Value)], procedure: Procedure) -> Result {
    entries.iter().map(|(key, value)| procedure.call(&[key, value])).collect::<Result<_>>().map(to_list)
}

fn has_key(pair: &Value, key: &Value) -> bool {
    pair.as_pair().is_some_and(|pair| pair.car == *key)
}
