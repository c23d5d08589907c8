//! Hash tables. A procedure that is called back may use or change the same table.

use super::callbacks::Fallback;
use super::lists::{Few, to_list, two};
use crate::primitive::{Procedure, Rest, arguments, primitives};
use crate::raise::{Fault, Raise, Result};
use crate::value::Equivalence::{Eq, Equal, Eqv};
use crate::value::{Gc, List, Listing, Table, Value};

/// An immutable hash table.
#[derive(Clone, Copy)]
struct Immutable<'a>(&'a Gc<Table>);

/// A mutable hash table.
#[derive(Clone, Copy)]
struct Mutable<'a>(&'a Gc<Table>);

/// A list of pairs.
#[derive(Clone, Copy)]
pub(super) struct Pairs<'a>(pub List<'a>);

arguments! {
    &'a Table: "hash?" => |value| value.get::<Table>().filter(|table| !table.is_set);
    &'a Gc<Table>: "hash?" => |value| value.as_gc::<Table>().filter(|table| !table.is_set);
    Immutable<'a>: "(and/c hash? immutable?)" => |value| with_mutability(value, false).map(Immutable);
    Mutable<'a>: "(and/c hash? (not/c immutable?))" => |value| with_mutability(value, true).map(Mutable);
    Pairs<'a>: "(listof pair?)" => |value| {
        value.as_list().filter(|list| list.into_iter().all(Value::is_pair)).map(Pairs)
    };
}

primitives!(
    /// Whether `value` is a hash table.
    #[scheme("hash?", Pure, Top)]
    fn is_hash(value: &Value) -> bool {
        value.get::<Table>().is_some_and(|table| !table.is_set)
    }

    /// Whether `table` compares keys with `equal?`.
    #[scheme("hash-equal?", Pure)]
    fn is_hash_equal(table: &Table) -> bool {
        table.equivalence == Equal
    }

    /// Whether `table` compares keys with `eqv?`.
    #[scheme("hash-eqv?", Pure)]
    fn is_hash_eqv(table: &Table) -> bool {
        table.equivalence == Eqv
    }

    /// Whether `table` compares keys with `eq?`.
    #[scheme("hash-eq?", Pure)]
    fn is_hash_eq(table: &Table) -> bool {
        table.equivalence == Eq
    }

    /// An immutable table of alternating keys and values. It compares keys with `equal?`.
    #[scheme("hash", Pure)]
    fn hash(keys_and_values: Rest) -> Result<Table> {
        Ok(Table::immutable(Equal, alternating(keys_and_values)?))
    }

    /// An immutable table of the `pairs`. It compares keys with `equal?`.
    #[scheme("make-immutable-hash", Pure, Keys)]
    fn make_immutable_hash(pairs: Option<Pairs>) -> Table {
        Table::immutable(Equal, entries_of(pairs))
    }

    /// A new mutable table of the `pairs`. It compares keys with `equal?`, and keeps them alive
    /// whichever name made it.
    #[scheme("make-hash" | "make-weak-hash", Makes(Tables))]
    fn make_hash(pairs: Option<Pairs>) -> Table {
        Table::mutable(Equal, entries_of(pairs))
    }

    /// An immutable table of alternating keys and values. It compares keys with `eqv?`.
    #[scheme("hasheqv", Pure)]
    fn hasheqv(keys_and_values: Rest) -> Result<Table> {
        Ok(Table::immutable(Eqv, alternating(keys_and_values)?))
    }

    /// An immutable table of the `pairs`. It compares keys with `eqv?`.
    #[scheme("make-immutable-hasheqv", Pure, Keys)]
    fn make_immutable_hasheqv(pairs: Option<Pairs>) -> Table {
        Table::immutable(Eqv, entries_of(pairs))
    }

    /// A new mutable table of the `pairs`. It compares keys with `eqv?`, and keeps them alive whichever
    /// name made it.
    #[scheme("make-hasheqv" | "make-weak-hasheqv", Makes(Tables))]
    fn make_hasheqv(pairs: Option<Pairs>) -> Table {
        Table::mutable(Eqv, entries_of(pairs))
    }

    /// An immutable table of alternating keys and values. It compares keys with `eq?`.
    #[scheme("hasheq", Pure)]
    fn hasheq(keys_and_values: Rest) -> Result<Table> {
        Ok(Table::immutable(Eq, alternating(keys_and_values)?))
    }

    /// An immutable table of the `pairs`. It compares keys with `eq?`.
    #[scheme("make-immutable-hasheq", Pure, Keys)]
    fn make_immutable_hasheq(pairs: Option<Pairs>) -> Table {
        Table::immutable(Eq, entries_of(pairs))
    }

    /// A new mutable table of the `pairs`. It compares keys with `eq?`, and keeps them alive whichever
    /// name made it.
    #[scheme("make-hasheq" | "make-weak-hasheq", Makes(Tables))]
    fn make_hasheq(pairs: Option<Pairs>) -> Table {
        Table::mutable(Eq, entries_of(pairs))
    }

    /// How many keys `table` has.
    #[scheme("hash-count", Pure, Top)]
    fn hash_count(table: &Table) -> usize {
        table.len()
    }

    /// Whether `table` has no keys.
    #[scheme("hash-empty?", Pure, Top)]
    fn is_hash_empty(table: &Table) -> bool {
        table.is_empty()
    }

    /// Whether `key` has a value in `table`.
    #[scheme("hash-has-key?", Pure, Top Whole)]
    fn hash_has_key(table: &Table, key: &Value) -> bool {
        table.contains(key)
    }

    /// Whether every key of `part` is a key of `whole`.
    #[scheme("hash-keys-subset?", Pure)]
    fn is_keys_subset(part: &Gc<Table>, whole: &Table) -> bool {
        has_keys_of(whole, part)
    }

    /// The value of `key`. If it has none, `otherwise`, which is called if it is a procedure; without
    /// `otherwise`, an error.
    #[scheme("hash-ref", Pure, Top Whole Top)]
    fn hash_ref(table: &Table, key: &Value, otherwise: Option<Fallback>) -> Result {
        table.get(key).map_or_else(|| Fallback::for_key(otherwise, key), Ok)
    }

    /// The value of `key`. If it has none, it is first given `otherwise`, which is called if it is a
    /// procedure.
    #[scheme("hash-ref!", Changes(Tables))]
    fn ref_or_insert(table: Mutable, key: &Value, otherwise: Fallback) -> Result {
        if let Some(value) = table.0.get(key) {
            return Ok(value);
        }
        let value = otherwise.produce()?;
        table.0.insert(key, value.clone());
        Ok(value)
    }

    /// A table like `table` in which `key` has `value`.
    #[scheme("hash-set", Pure, Top Whole Not)]
    fn set(table: Immutable, key: &Value, value: &Value) -> Value {
        successor(table.0, table.0.insert(key, value.clone()))
    }

    /// Gives `key` the `value`.
    #[scheme("hash-set!", Changes(Tables))]
    fn set_in_place(table: Mutable, key: &Value, value: &Value) {
        table.0.insert(key, value.clone());
    }

    /// `hash-set` for any number of alternating keys and values.
    #[scheme("hash-set*", Pure)]
    fn set_many(table: Immutable, keys_and_values: Rest) -> Result<Table> {
        Ok(alternating(keys_and_values)?.fold(Table::clone(table.0), |table, (k, v)| table.adding(&k, v)))
    }

    /// `hash-set!` for any number of alternating keys and values.
    #[scheme("hash-set*!", Changes(Tables))]
    fn set_many_in_place(table: Mutable, keys_and_values: Rest) -> Result<()> {
        for (key, value) in alternating(keys_and_values)? {
            table.0.insert(&key, value);
        }
        Ok(())
    }

    /// A table like `table` in which `update` has been applied to what `hash-ref` gives.
    #[scheme("hash-update", Pure, Top Whole Maps Top)]
    fn update(table: Immutable, key: &Value, update: Procedure, otherwise: Option<Fallback>) -> Result {
        Ok(successor(table.0, updated(table.0, key, update, otherwise)?))
    }

    /// Gives `key` the result of applying `update` to what `hash-ref` gives.
    #[scheme("hash-update!", Changes(Tables))]
    fn update_in_place(
        table: Mutable,
        key: &Value,
        update: Procedure,
        otherwise: Option<Fallback>,
    ) -> Result<()> {
        updated(table.0, key, update, otherwise).map(drop)
    }

    /// A table like `table` without `key`.
    #[scheme("hash-remove", Pure, Top Whole)]
    fn remove(table: Immutable, key: &Value) -> Value {
        successor(table.0, table.0.remove(key))
    }

    /// Takes `key` out of `table`.
    #[scheme("hash-remove!", Changes(Tables))]
    fn remove_in_place(table: Mutable, key: &Value) {
        table.0.remove(key);
    }

    /// An empty immutable table that compares keys as `table` does.
    #[scheme("hash-clear", Pure)]
    fn clear(table: Immutable) -> Table {
        table.0.emptied()
    }

    /// Takes every key out of `table`.
    #[scheme("hash-clear!", Changes(Tables))]
    fn clear_in_place(table: Mutable) {
        table.0.clear();
    }

    /// A new mutable table with the entries of `table`.
    #[scheme("hash-copy", Makes(Tables))]
    fn copy(table: &Table) -> Table {
        if table.is_mutable() { table.clone() } else { Table::mutable(table.equivalence, table.entries()) }
    }

    /// An empty table of the same kind as `table`.
    #[scheme("hash-copy-clear", Makes(Tables))]
    fn copy_clear(table: &Table) -> Table {
        table.emptied()
    }

    /// The keys of `table`. With `sorted`, in order if they are all numbers, characters, symbols,
    /// strings or the like.
    #[scheme("hash-keys", Pure, Top)]
    fn keys(table: &Table, sorted: Option<bool>) -> Value {
        listed(table, sorted, |key, _| key.clone())
    }

    /// The values of `table`, in the order of `hash-keys`.
    #[scheme("hash-values", Pure, Top)]
    fn values(table: &Table, sorted: Option<bool>) -> Value {
        listed(table, sorted, |_, value| value.clone())
    }

    /// A pair of each key and its value, in the order of `hash-keys`.
    #[scheme("hash->list", Pure, Top)]
    fn to_pairs(table: &Table, sorted: Option<bool>) -> Value {
        listed(table, sorted, |key, value| Value::cons(key.clone(), value.clone()))
    }

    /// A list of what `procedure` gives for each key and its value, in the order of `hash-keys`.
    #[scheme("hash-map", Pure)]
    fn map(table: &Gc<Table>, procedure: Procedure, sorted: Option<bool>) -> Result {
        let mut results = Few::new();
        each_entry(table, sorted, &mut |entry| procedure.value(entry).map(|result| results.push(result)))?;
        Ok(to_list(results))
    }

    /// Calls `procedure` with each key and its value, in the order of `hash-keys`.
    #[scheme("hash-for-each", Pure)]
    fn for_each(table: &Gc<Table>, procedure: Procedure, sorted: Option<bool>) -> Result<()> {
        each_entry(table, sorted, &mut |entry| procedure.call(entry).map(drop))
    }

    /// A table of the same kind, of the two values that `procedure` gives for each key and its value.
    #[scheme("hash-map/copy", Makes(Tables))]
    fn map_copy(table: &Table, procedure: Procedure) -> Result<Table> {
        let mut copy = table.emptied();
        for (key, value) in &table.entries() {
            copy = match procedure.call(&[key, value])?.results() {
                [key, value] => copy.adding(key, value.clone()),
                results => return Err(Raise::result_count(2, results.len())),
            };
        }
        Ok(copy)
    }

    /// The position of the first entry of `table`, or `#f` if it is empty.
    #[scheme("hash-iterate-first", Pure)]
    fn hash_first(table: &Table) -> Option<usize> {
        (!table.is_empty()).then_some(0)
    }

    /// The position after `position` in `table`, or `#f` if that was the last.
    #[scheme("hash-iterate-next", Pure)]
    fn hash_next(table: &Table, position: usize) -> Option<usize> {
        Some(position + 1).filter(|&next| next < table.len())
    }

    /// The key at a position from `hash-iterate-first` or `hash-iterate-next`.
    #[scheme("hash-iterate-key", Pure)]
    fn key_at(table: &Gc<Table>, position: usize) -> Result {
        entry_at(table, position).map(|(key, _)| key)
    }

    /// The value at `position`.
    #[scheme("hash-iterate-value", Pure)]
    fn value_at(table: &Gc<Table>, position: usize) -> Result {
        entry_at(table, position).map(|(_, value)| value)
    }

    /// A pair of the key and the value at `position`.
    #[scheme("hash-iterate-pair", Pure)]
    fn pair_at(table: &Gc<Table>, position: usize) -> Result {
        entry_at(table, position).map(|(key, value)| Value::cons(key, value))
    }

    /// Two values: the key and the value at `position`.
    #[scheme("hash-iterate-key+value", Pure)]
    fn both_at(table: &Gc<Table>, position: usize) -> Result {
        entry_at(table, position).map(|(key, value)| two(key, value))
    }
);

#[inline]
fn with_mutability(value: &Value, mutable: bool) -> Option<&Gc<Table>> {
    value.as_gc::<Table>().filter(|table| !table.is_set && table.is_mutable() == mutable)
}

/// The table that an update made, or `table` itself if it made none.
pub(super) fn successor(table: &Gc<Table>, made: Option<Table>) -> Value {
    made.map_or_else(|| table.as_value().clone(), Value::from)
}

/// Whether every key of `part` is a key of `whole`.
pub(super) fn has_keys_of(whole: &Table, part: &Gc<Table>) -> bool {
    let keys = Listing::of(part);
    (0..keys.len()).all(|position| keys.at(position, |entry| whole.contains(&entry.key)))
}

pub(super) fn entries_of(pairs: Option<Pairs>) -> impl Iterator<Item = (Value, Value)> {
    let pairs = pairs.into_iter().flat_map(|pairs| pairs.0).filter_map(Value::as_pair);
    pairs.map(|pair| (pair.car.clone(), pair.cdr.clone()))
}

pub(super) fn alternating(keys_and_values: Rest) -> Result<impl Iterator<Item = (Value, Value)>> {
    match keys_and_values.as_chunks() {
        (pairs, []) => Ok(pairs.iter().map(|&[key, value]| (key.clone(), value.clone()))),
        (_, [key, ..]) => {
            let problem = "key does not have a value (i.e., an odd number of arguments were provided)";
            Err(Raise::fault(Fault::Contract, format_args!("{problem}\n  key: {key:?}")))
        }
    }
}

fn updated(
    table: &Table,
    key: &Value,
    update: Procedure,
    otherwise: Option<Fallback>,
) -> Result<Option<Table>> {
    // `update` may change the table, so the key is looked up again. The table's own copy of it is
    // found without comparing contents.
    let (key, old) = match table.find(key, |entry| (entry.key.clone(), entry.value.clone())) {
        Some(entry) => entry,
        None => (key.clone(), Fallback::for_key(otherwise, key)?),
    };
    Ok(table.insert(&key, update.value(&[&old])?))
}

/// Shows `visit` each key and its value.
fn each_entry(
    table: &Gc<Table>,
    sorted: Option<bool>,
    visit: &mut dyn FnMut(Rest) -> Result<()>,
) -> Result<()> {
    if sorted == Some(true) {
        return table.sorted_entries().iter().try_for_each(|(key, value)| visit(&[key, value]));
    }
    let (listing, mut position) = (Listing::of(table), 0);
    while position < listing.len() {
        visit(&[&listing.key(position), &listing.value(position)])?;
        position = listing.next(position);
    }
    Ok(())
}

fn listed(table: &Table, sorted: Option<bool>, pick: fn(&Value, &Value) -> Value) -> Value {
    let mut picked = Few::new();
    if sorted == Some(true) {
        picked.extend(table.sorted_entries().iter().map(|(key, value)| pick(key, value)));
    } else {
        table.each(&mut |entry| picked.push(pick(&entry.key, &entry.value)));
    }
    to_list(picked)
}

fn entry_at(table: &Gc<Table>, position: usize) -> Result<(Value, Value)> {
    if position >= table.len() {
        return Err(Raise::fault(Fault::Contract, format_args!("no element at index\n  index: {position}")));
    }
    Ok(Listing::of(table).at(position, |entry| (entry.key.clone(), entry.value.clone())))
}
