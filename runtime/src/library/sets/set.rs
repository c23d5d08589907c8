//! The operations that a hashed set and a list have in common.

use crate::library::lists::{Few, keep, to_list};
use crate::library::tables::{has_keys_of, successor};
use crate::primitive::{Argument, Rest, arguments};
use crate::raise::{Fault, Raise, Result};
use crate::value::Equivalence::{self, Equal};
use crate::value::{Gc, List, Listing, Table, Value};

/// Anything that counts as a set.
#[derive(Clone, Copy)]
pub(super) enum Set<'a> {
    Hashed(&'a Gc<Table>),
    Listed(List<'a>),
}

arguments! {
    Set<'a>: "generic-set?" => |value| match value.as_gc::<Table>() {
        Some(table) => table.is_set.then_some(Set::Hashed(table)),
        None => value.as_list().map(Set::Listed),
    };
}

/// A way to make one set of two.
#[derive(Clone, Copy)]
pub(super) enum Operation {
    Union,
    Intersection,
    Difference,
    SymmetricDifference,
}

/// Applies `operation` from the left. A mutable `first` is changed and returned.
pub(super) fn combine(first: Set, others: Rest, operation: Operation) -> Result {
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

    pub fn members(self) -> Few<Value> {
        match self {
            Self::Hashed(table) => table.keys().collect(),
            Self::Listed(list) => list.into_iter().cloned().collect(),
        }
    }

    /// A list of one item for each member. As in Racket, a table is listed backward.
    pub fn list(self, mut items: Few<Value>) -> Value {
        if let Self::Hashed(_) = self {
            items.reverse();
        }
        to_list(items)
    }

    pub fn first(self) -> Result {
        let first = match self {
            Self::Hashed(table) => (!table.is_empty()).then(|| Listing::of(table).key(0)),
            Self::Listed(list) => list.into_iter().next().cloned(),
        };
        first.ok_or_else(|| Raise::contract("(and/c generic-set? (not/c set-empty?))", self.value()))
    }

    pub fn emptied(self) -> Value {
        self.value().get::<Table>().map_or(Value::NULL, |table| table.emptied().into())
    }

    /// The set with one more member. Here and below, a mutable set is changed and returned.
    pub fn with(self, member: &Value) -> Value {
        match self {
            Self::Hashed(table) => successor(table, table.insert(member, Value::TRUE)),
            Self::Listed(list) if self.contains(member) => list.value.clone(),
            Self::Listed(list) => Value::cons(member.clone(), list.value.clone()),
        }
    }

    pub fn without(self, member: &Value) -> Result {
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
