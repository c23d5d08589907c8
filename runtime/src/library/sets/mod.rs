//! Sets. A list counts as an immutable set that compares with `equal?`.

mod set;

use crate::primitive::{Argument, Procedure, Rest, arguments, primitives};
use crate::raise::{Raise, Result};
use crate::value::Equivalence::{Eq, Equal, Eqv};
use crate::value::{Gc, List, Table, Value};
use set::{Operation, Set, combine};

/// A set that is never changed in place.
struct Immutable<'a>(Set<'a>);

/// A set that is.
struct Mutable<'a>(&'a Gc<Table>);

arguments! {
    Immutable<'a>: "(or/c set? list?)" => |value| {
        Set::read(value).filter(|_| Mutable::read(value).is_none()).map(Immutable)
    };
    Mutable<'a>: "set-mutable?" => |value| {
        value.as_gc::<Table>().filter(|table| table.is_set && table.is_mutable()).map(Mutable)
    };
}

primitives!(
    /// Whether `value` is an immutable set.
    #[scheme("set?", Pure)]
    fn is_set(value: &Value) -> bool {
        value.get::<Table>().is_some_and(|table| table.is_set && !table.is_mutable())
    }

    /// Whether `value` is a mutable set.
    #[scheme("set-mutable?", Pure)]
    fn is_mutable_set(value: &Value) -> bool {
        value.get::<Table>().is_some_and(|table| table.is_set && table.is_mutable())
    }

    /// Whether the set procedures take `value`: whether it is a set or a list.
    #[scheme("generic-set?", Pure)]
    fn is_generic_set(value: &Value) -> bool {
        Set::read(value).is_some()
    }

    /// Whether `value` is a set that compares members with `equal?`.
    #[scheme("set-equal?", Pure)]
    fn is_set_equal(value: &Value) -> bool {
        value.get::<Table>().is_some_and(|table| table.is_set && table.equivalence == Equal)
    }

    /// Whether `value` is a set that compares members with `eqv?`.
    #[scheme("set-eqv?", Pure)]
    fn is_set_eqv(value: &Value) -> bool {
        value.get::<Table>().is_some_and(|table| table.is_set && table.equivalence == Eqv)
    }

    /// Whether `value` is a set that compares members with `eq?`.
    #[scheme("set-eq?", Pure)]
    fn is_set_eq(value: &Value) -> bool {
        value.get::<Table>().is_some_and(|table| table.is_set && table.equivalence == Eq)
    }

    /// An immutable set of the `members`, which it compares with `equal?`.
    #[scheme("set", Pure)]
    fn set(members: Rest) -> Table {
        Table::set(Equal, false, members.iter().copied().cloned())
    }

    /// `set` of the elements of `list`.
    #[scheme("list->set", Pure)]
    fn list_to_set(list: List) -> Table {
        Table::set(Equal, false, list.into_iter().cloned())
    }

    /// A new mutable set of the `members`, which it compares with `equal?`.
    #[scheme("mutable-set" | "weak-set", Makes(Tables))]
    fn mutable_set(members: Rest) -> Table {
        Table::set(Equal, true, members.iter().copied().cloned())
    }

    /// `mutable-set` of the elements of `list`.
    #[scheme("list->mutable-set" | "list->weak-set", Makes(Tables))]
    fn list_to_mutable_set(list: List) -> Table {
        Table::set(Equal, true, list.into_iter().cloned())
    }

    /// An immutable set of the `members`, which it compares with `eqv?`.
    #[scheme("seteqv", Pure)]
    fn seteqv(members: Rest) -> Table {
        Table::set(Eqv, false, members.iter().copied().cloned())
    }

    /// `seteqv` of the elements of `list`.
    #[scheme("list->seteqv", Pure)]
    fn list_to_seteqv(list: List) -> Table {
        Table::set(Eqv, false, list.into_iter().cloned())
    }

    /// A new mutable set of the `members`, which it compares with `eqv?`.
    #[scheme("mutable-seteqv" | "weak-seteqv", Makes(Tables))]
    fn mutable_seteqv(members: Rest) -> Table {
        Table::set(Eqv, true, members.iter().copied().cloned())
    }

    /// `mutable-seteqv` of the elements of `list`.
    #[scheme("list->mutable-seteqv" | "list->weak-seteqv", Makes(Tables))]
    fn list_to_mutable_seteqv(list: List) -> Table {
        Table::set(Eqv, true, list.into_iter().cloned())
    }

    /// An immutable set of the `members`, which it compares with `eq?`.
    #[scheme("seteq", Pure)]
    fn seteq(members: Rest) -> Table {
        Table::set(Eq, false, members.iter().copied().cloned())
    }

    /// `seteq` of the elements of `list`.
    #[scheme("list->seteq", Pure)]
    fn list_to_seteq(list: List) -> Table {
        Table::set(Eq, false, list.into_iter().cloned())
    }

    /// A new mutable set of the `members`, which it compares with `eq?`.
    #[scheme("mutable-seteq" | "weak-seteq", Makes(Tables))]
    fn mutable_seteq(members: Rest) -> Table {
        Table::set(Eq, true, members.iter().copied().cloned())
    }

    /// `mutable-seteq` of the elements of `list`.
    #[scheme("list->mutable-seteq" | "list->weak-seteq", Makes(Tables))]
    fn list_to_mutable_seteq(list: List) -> Table {
        Table::set(Eq, true, list.into_iter().cloned())
    }

    /// How many members `set` has.
    #[scheme("set-count", Pure)]
    fn set_count(set: Set) -> usize {
        set.len()
    }

    /// Whether `set` has no members.
    #[scheme("set-empty?", Pure)]
    fn is_set_empty(set: Set) -> bool {
        set.is_empty()
    }

    /// Whether `value` is a member of `set`.
    #[scheme("set-member?", Pure)]
    fn is_member(set: Set, value: &Value) -> bool {
        set.contains(value)
    }

    /// Whether every member of `part` is a member of `whole`.
    #[scheme("subset?", Pure)]
    fn is_subset(part: Set, whole: Set) -> Result<bool> {
        part.is_subset(whole)
    }

    /// Whether `whole` has every member of `part`, and more.
    #[scheme("proper-subset?", Pure)]
    fn is_proper_subset(part: Set, whole: Set) -> Result<bool> {
        Ok(part.is_subset(whole)? && !whole.is_subset(part)?)
    }

    /// Whether two sets have the same members.
    #[scheme("set=?", Pure)]
    fn same_set(a: Set, b: Set) -> Result<bool> {
        Ok(a.is_subset(b)? && b.is_subset(a)?)
    }

    /// A set like `set` of which `value` is a member.
    #[scheme("set-add", Pure)]
    fn add(set: Immutable, value: &Value) -> Value {
        set.0.with(value)
    }

    /// Makes `value` a member of `set`.
    #[scheme("set-add!", Changes(Tables))]
    fn add_in_place(set: Mutable, value: &Value) {
        set.0.insert(value, Value::TRUE);
    }

    /// A set like `set` without `value`.
    #[scheme("set-remove", Pure)]
    fn remove(set: Immutable, value: &Value) -> Result {
        set.0.without(value)
    }

    /// Takes `value` out of `set`.
    #[scheme("set-remove!", Changes(Tables))]
    fn remove_in_place(set: Mutable, value: &Value) {
        set.0.remove(value);
    }

    /// An empty set of the same kind.
    #[scheme("set-clear", Pure)]
    fn clear(set: Immutable) -> Value {
        set.0.emptied()
    }

    /// Takes every member out of `set`.
    #[scheme("set-clear!", Changes(Tables))]
    fn clear_in_place(set: Mutable) {
        set.0.clear();
    }

    /// A new mutable set with the members of `set`, which is no list.
    #[scheme("set-copy", Makes(Tables))]
    fn copy(set: Set) -> Result<Table> {
        match set {
            Set::Hashed(table) => Ok(Table::set(table.equivalence, true, table.keys())),
            Set::Listed(list) => Err(Raise::contract("(or/c set? set-mutable?)", list.value)),
        }
    }

    /// An empty set of the same kind, which may be a mutable one.
    #[scheme("set-copy-clear", Makes(Tables))]
    fn copy_clear(set: Set) -> Value {
        set.emptied()
    }

    /// One member of `set`: the same one each time.
    #[scheme("set-first", Pure)]
    fn first(set: Set) -> Result {
        set.first()
    }

    /// `set` without what `set-first` gives.
    #[scheme("set-rest", Pure)]
    fn rest(set: Immutable) -> Result {
        set.0.without(&set.0.first()?)
    }

    /// The members of `set`.
    #[scheme("set->list", Pure)]
    fn set_to_list(set: Set) -> Value {
        set.list(set.members())
    }

    /// A list of what `procedure` gives for each member.
    #[scheme("set-map", Pure)]
    fn map(set: Set, procedure: Procedure) -> Result {
        Ok(set.list(set.members().iter().map(|member| procedure.value(&[member])).collect::<Result<_>>()?))
    }

    /// Calls `procedure` with each member.
    #[scheme("set-for-each", Pure)]
    fn for_each(set: Set, procedure: Procedure) -> Result<()> {
        set.members().iter().try_for_each(|member| procedure.call(&[member]).map(drop))
    }

    /// The members of any of the sets.
    #[scheme("set-union", Pure)]
    fn union(set: Immutable, others: Rest) -> Result {
        combine(set.0, others, Operation::Union)
    }

    /// Changes `set` into what `set-union` would give.
    #[scheme("set-union!", Changes(Tables))]
    fn union_in_place(set: Mutable, others: Rest) -> Result<()> {
        combine(Set::Hashed(set.0), others, Operation::Union).map(drop)
    }

    /// The members that all of the sets have.
    #[scheme("set-intersect", Pure)]
    fn intersect(set: Immutable, others: Rest) -> Result {
        combine(set.0, others, Operation::Intersection)
    }

    /// Changes `set` into what `set-intersect` would give.
    #[scheme("set-intersect!", Changes(Tables))]
    fn intersect_in_place(set: Mutable, others: Rest) -> Result<()> {
        combine(Set::Hashed(set.0), others, Operation::Intersection).map(drop)
    }

    /// The members of `set` that none of the others has.
    #[scheme("set-subtract", Pure)]
    fn subtract(set: Immutable, others: Rest) -> Result {
        combine(set.0, others, Operation::Difference)
    }

    /// Changes `set` into what `set-subtract` would give.
    #[scheme("set-subtract!", Changes(Tables))]
    fn subtract_in_place(set: Mutable, others: Rest) -> Result<()> {
        combine(Set::Hashed(set.0), others, Operation::Difference).map(drop)
    }

    /// The members that an odd number of the sets have.
    #[scheme("set-symmetric-difference", Pure)]
    fn symmetric_difference(set: Immutable, others: Rest) -> Result {
        combine(set.0, others, Operation::SymmetricDifference)
    }

    /// Changes `set` into what `set-symmetric-difference` would give.
    #[scheme("set-symmetric-difference!", Changes(Tables))]
    fn symmetric_difference_in_place(set: Mutable, others: Rest) -> Result<()> {
        combine(Set::Hashed(set.0), others, Operation::SymmetricDifference).map(drop)
    }
);
