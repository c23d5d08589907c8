//! Keeping constants and primitives `eq?` to themselves, although each entry makes its own.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use crate::procedure::Code;
use crate::value::Value;

thread_local! {
    /// The names that mean primitives in the entry that is running. A whole program has no such list.
    static PRIMITIVE_NAMES: Cell<Option<&'static [&'static str]>> = const { Cell::new(None) };
    /// The first value that was written in each way.
    static ORIGINALS: RefCell<FxHashMap<String, Value>> = RefCell::default();
}

/// Says which names, among the procedures of the entry that is about to start, are of primitives.
pub fn name_primitives(names: &'static [&'static str]) {
    PRIMITIVE_NAMES.set(Some(names));
}

/// The value to use for a constant.
pub(in crate::program) fn constant(value: &Value) -> Value {
    if PRIMITIVE_NAMES.get().is_some() { original(value.clone()) } else { value.clone() }
}

/// The value to use for a procedure that captures nothing.
pub(in crate::program) fn closure(code: &'static Code) -> Value {
    let value = Value::procedure(code, []);
    if PRIMITIVE_NAMES.get().is_some_and(|names| names.contains(&code.name)) {
        original(value)
    } else {
        value
    }
}

fn original(value: Value) -> Value {
    let written = value.written().to_string();
    ORIGINALS.with_borrow_mut(|originals| originals.entry(written).or_insert(value).clone())
}
