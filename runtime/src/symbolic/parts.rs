//! Taking containers apart, and making their like of other parts. Pairs are left to the callers.

use smallvec::SmallVec;

use crate::graph::State;
use crate::search::Shared;
use crate::value::{Boxed, Gc, Sense, Slot, StructType, Table, Value, Vector, View};

pub(super) type Parts = SmallVec<[Value; 8]>;

/// The values inside `value`, if it is a container that code can put an unknown in.
pub(super) fn parts(value: &Value) -> Option<Parts> {
    Some(match value.view() {
        View::Vector(vector) => vector.iter().collect(),
        View::Box(boxed) => [boxed.slot.get()].into_iter().collect(),
        View::Struct(instance) => instance.fields.iter().cloned().collect(),
        View::Values(results) => results.fields.iter().cloned().collect(),
        View::Procedure(procedure) => procedure.fields.iter().cloned().collect(),
        View::Table(table) if !table.is_set => {
            let mut values = Parts::new();
            table.each(&mut |entry| values.push(entry.value.clone()));
            values
        }
        _ if value.is_ranking() => Shared::of(value.clone()).pure_code()?.fields().iter().cloned().collect(),
        _ => return None,
    })
}

/// A container like `value` that holds `parts`, unless a program could tell it from the original.
pub(super) fn rebuild(value: &Value, parts: Parts) -> Option<Value> {
    let is_copy_alike = || self::parts(value).is_some_and(|own| copy(value, own).same(value, Sense::State));
    let is_alike = match value.view() {
        View::Table(table) => !table.is_mutable(),
        View::Values(_) | View::Internal => true,
        // A cell may be part of a cycle.
        View::Box(_) => false,
        _ => is_copy_alike(),
    };
    is_alike.then(|| copy(value, parts))
}

fn copy(value: &Value, parts: Parts) -> Value {
    match value.view() {
        View::Vector(&Vector { mutable, .. }) => {
            Value::new(Vector { slots: parts.into_iter().map(Slot::new).collect(), mutable })
        }
        View::Struct(instance) => Gc::<Gc<StructType>>::record(instance.head.clone(), parts).into(),
        View::Values(_) => Value::values(parts),
        View::Procedure(procedure) => Value::procedure(procedure.head, parts),
        View::Table(table) => {
            let entries = table.entries().into_iter().zip(parts).filter(|((_, old), new)| !old.is(new));
            entries.fold(Table::clone(table), |table, ((key, _), new)| table.adding(&key, new)).into()
        }
        _ => {
            debug_assert!(value.get::<Boxed>().is_none());
            let code = Shared::of(value.clone()).pure_code().expect("it has parts");
            State::record(*code, parts).into_ranking()
        }
    }
}
