//! Forgetting hashes that were remembered on the promise that a kind of data never changes.
//!
//! A whole program says at its start what it changes. In a session, any entry may add to that.

use rustc_hash::FxHashSet;

use super::library::cell_contents;
use crate::library::bytes::Bytes;
use crate::value::{Store, Value, View};

/// Has all that the session's variables hold hashed anew, if any of `changes` is the first of its kind.
pub(in crate::program) fn prepare_for(changes: &[Store]) {
    if changes.iter().all(|store| store.can_change()) {
        return;
    }
    let (mut waiting, mut seen) = (cell_contents(), FxHashSet::default());
    while let Some(value) = waiting.pop() {
        if let Some(cache) = value.hash_cache()
            && seen.insert(value.bits())
            && add_parts(&value, &mut waiting)
        {
            cache.set(0);
        }
    }
}

/// Adds the parts of `value` to `parts`. Returns whether its hash follows its content.
fn add_parts(value: &Value, parts: &mut Vec<Value>) -> bool {
    match value.view() {
        View::Pair(pair) => parts.extend([pair.car.clone(), pair.cdr.clone()]),
        View::Vector(vector) => parts.extend(vector.slots.iter().map(|slot| slot.get())),
        View::Box(boxed) => parts.push(boxed.slot.get()),
        View::Table(table) => table.each(&mut |entry| parts.extend([entry.key.clone(), entry.value.clone()])),
        View::Str(_) => {}
        View::Struct(instance) => {
            parts.extend_from_slice(instance.fields);
            return instance.head.transparent;
        }
        View::Procedure(procedure) => {
            parts.extend_from_slice(procedure.fields);
            return false;
        }
        _ => return value.as_opaque::<Bytes>().is_some(),
    }
    true
}
