//! Sets. A list counts as an immutable set that compares with `equal?`.

use super::lists::{Few, keep, to_list};
use super::tables::{has_keys_of, successor};
use crate::primitive::{Argument, Procedure, Rest, arguments, primitives};
use crate::raise::{Fault, Raise, Result};
use crate::value::Equivalence::{self, Eq, Equal, Eqv};
use crate::value::{Gc, List, Listing, Table, Value};

/// Anything that counts as a set.
#[derive(Clone, Copy)]
pub(crate) enum Set<'a> {
    Hashed(&'a Gc<Table>),
    Listed(List<'a>),
}

/// A set that is never changed in place.
struct Immutable<'a>(Set<'a>);

/// A set that is.
struct Mutable<'a>(&'a Gc<Table>);

arguments! {
    Set<'a>: "generic-set?" => |value| match value.as_gc::<Table>() {
        Some(table) => table.is_set.then_some(Set::Hashed(table)),
        None => value.as_list().map(Set::Listed),
    };
    Immutable<'a>: "(or/c set? list?)" => |value| {
        Set::read(value).filter(|_| Mutable::read(value).is_none()).map(Immutable)
    };
    Mutable<'a>: "set-mutable?" => |value| {
        value.as_gc::<Table>().filter(|table| table.is_set && table.is_mutable()).map(Mutable)
    };
}

primitives!(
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
        Ok(set.list(set.members().iter().map(|member| procedure.call(&[member])).collect::<Result<_>>()?))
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

#[derive(Clone, Copy)]
enum Operation {
    Union,
    Intersection,
    Difference,
    SymmetricDifference,
}

fn combine(first: Set, others: Rest, operation: Operation) -> Result {
    let mut result = first.value().clone();
    for other in others {
        let (set, other) = (Set::expect(&result)?, Set::expect(other)?);
        set.check_alike(other)?;
        result = match (operation, set, other) {
            (Operation::Union, ..) if set.can_swap_with(other) && set.len() < other.len() => {
                other.joined(set)
            }
            (Operation::Union, ..) => set.joined(other),
            (Operation::SymmetricDifference, ..) => set.revise(other, |set, m| !set.contains(m))?,
            (Operation::Difference, Set::Hashed(_), _) if other.len() < set.len() => {
                set.revise(other, |_, _| false)?
            }
            (Operation::Difference, ..) => set.retain(&|member| !other.contains(member)),
            (Operation::Intersection, ..) if set.can_swap_with(other) && other.len() < set.len() => {
                other.retain(&|member| set.contains(member))
            }
            (Operation::Intersection, ..) => set.retain(&|member| other.contains(member)),
        };
    }
    Ok(result)
}

impl<'a> Set<'a> {
    pub fn len(self) -> usize {
        match self {
            Self::Hashed(table) => table.len(),
            Self::Listed(list) => list.length(),
        }
    }

    pub fn is_empty(self) -> bool {
        match self {
            Self::Hashed(table) => table.is_empty(),
            Self::Listed(list) => list.value.is_null(),
        }
    }

    pub fn contains(self, value: &Value) -> bool {
        match self {
            Self::Hashed(table) => table.contains(value),
            Self::Listed(list) => list.into_iter().any(|member| member == value),
        }
    }

    pub fn is_subset(self, whole: Self) -> Result<bool> {
        self.check_alike(whole)?;
        Ok(match (self, whole) {
            (Self::Hashed(part), Self::Hashed(whole)) => has_keys_of(whole, part),
            _ => self.value().elements().all(|member| whole.contains(member)),
        })
    }

    fn value(self) -> &'a Value {
        match self {
            Self::Hashed(table) => table.as_value(),
            Self::Listed(list) => list.value,
        }
    }

    fn equivalence(self) -> Option<Equivalence> {
        self.value().get::<Table>().map(|table| table.equivalence)
    }

    fn check_alike(self, other: Self) -> Result<()> {
        if self.equivalence() == other.equivalence() {
            return Ok(());
        }
        let (a, b) = (self.value(), other.value());
        let problem = "set arguments have incompatible equivalence predicates";
        Err(Raise::fault(
            Fault::Contract,
            format!("{problem}\n  first set: {a:?}\n  incompatible set: {b:?}"),
        ))
    }

    fn members(self) -> Few<Value> {
        match self {
            Self::Hashed(table) => table.keys().collect(),
            Self::Listed(list) => list.into_iter().cloned().collect(),
        }
    }

    /// A list of one item for each member. As in Racket, a table is listed backward.
    fn list(self, mut items: Few<Value>) -> Value {
        if let Self::Hashed(_) = self {
            items.reverse();
        }
        to_list(items)
    }

    fn first(self) -> Result {
        let first = match self {
            Self::Hashed(table) => {
                (!table.is_empty()).then(|| Listing::of(table).at(0, |entry| entry.key.clone()))
            }
            Self::Listed(list) => list.into_iter().next().cloned(),
        };
        first.ok_or_else(|| Raise::contract("(and/c generic-set? (not/c set-empty?))", self.value()))
    }

    fn emptied(self) -> Value {
        self.value().get::<Table>().map_or(Value::NULL, |table| table.emptied().into())
    }

    /// The set with one more member. Here and below, a mutable set is changed and returned.
    fn with(self, member: &Value) -> Value {
        match self {
            Self::Hashed(table) => successor(table, table.insert(member, Value::TRUE)),
            Self::Listed(list) if self.contains(member) => list.value.clone(),
            Self::Listed(list) => Value::cons(member.clone(), list.value.clone()),
        }
    }

    fn without(self, member: &Value) -> Result {
        match self {
            Self::Hashed(table) => Ok(successor(table, table.remove(member))),
            Self::Listed(list) => keep(list, |other| Ok(other != member)),
        }
    }

    /// The set with the members of `other` too.
    fn joined(self, other: Self) -> Value {
        let members = other.members();
        match self {
            Self::Hashed(table) if !table.is_mutable() => {
                members.iter().fold(Table::clone(table), |set, member| set.adding(member, Value::TRUE)).into()
            }
            _ => members.iter().fold(self.value().clone(), |so_far, member| {
                Set::read(&so_far).expect("a set stays a set").with(member)
            }),
        }
    }

    /// Whether both are immutable tables, so that either can be the start of a result.
    fn can_swap_with(self, other: Self) -> bool {
        [self, other].iter().all(|set| matches!(set, Set::Hashed(table) if !table.is_mutable()))
    }

    /// The set in which each member of `other` is present or not, as `belongs` says.
    fn revise(self, other: Self, belongs: fn(Set, &Value) -> bool) -> Result {
        other.members().iter().try_fold(self.value().clone(), |so_far, member| {
            let set = Set::expect(&so_far)?;
            if belongs(set, member) { Ok(set.with(member)) } else { set.without(member) }
        })
    }

    /// The set of those members that pass `test`. As in Racket, a list comes out reversed.
    fn retain(self, test: &dyn Fn(&Value) -> bool) -> Value {
        let mut kept = self.members();
        kept.retain(|member| test(member));
        let Self::Hashed(table) = self else {
            let distinct = Table::set(Equal, true, kept);
            return Value::list(distinct.keys().rev());
        };
        if !table.is_mutable() {
            return Table::set(table.equivalence, false, kept).into();
        }
        table.clear();
        for member in &kept {
            table.insert(member, Value::TRUE);
        }
        self.value().clone()
    }
}
