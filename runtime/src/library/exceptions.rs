//! The built-in `exn` struct types, and the instance that stands for an error from the runtime.

use std::fmt;

use crate::heap::prepare_thread;
use crate::primitive::{Argument, Rest, primitives};
use crate::raise::{Fault, Raise, Result};
use crate::value::{Gc, Opaque, Str, StructType, Symbol, Value};

/// Each type with its parent, which is listed before it.
const HIERARCHY: &[(&str, &str)] = &[
    ("exn", ""),
    ("exn:break", "exn"),
    ("exn:fail", "exn"),
    ("exn:fail:contract", "exn:fail"),
    ("exn:fail:contract:arity", "exn:fail:contract"),
    ("exn:fail:contract:continuation", "exn:fail:contract"),
    ("exn:fail:contract:divide-by-zero", "exn:fail:contract"),
    ("exn:fail:contract:variable", "exn:fail:contract"),
    ("exn:fail:filesystem", "exn:fail"),
    ("exn:fail:out-of-memory", "exn:fail"),
    ("exn:fail:read", "exn:fail"),
    ("exn:fail:user", "exn:fail"),
    ("exn:misc:match", "exn:fail"),
    ("exn:test:check", "exn:fail"),
];

thread_local! {
    static TYPES: Vec<Gc<StructType>> = make_types();
}

fn make_types() -> Vec<Gc<StructType>> {
    prepare_thread();
    let mut types: Vec<Gc<StructType>> = Vec::new();
    for &(name, parent) in HIERARCHY {
        let parent = types.iter().find(|known| &*known.name == parent).cloned();
        let fields = if parent.is_none() { 2 } else { 0 };
        types.push(Gc::new(StructType::plain(name, parent, fields)));
    }
    types
}

fn type_named(name: &str) -> Gc<StructType> {
    let found = TYPES.with(|types| types.iter().find(|known| &*known.name == name).cloned());
    found.expect("only built-in exception types are asked for")
}

/// An instance of the built-in type `name`.
pub(super) fn exception(name: &str, message: &str) -> Value {
    Gc::record(type_named(name), [message.into(), Value::opaque(Marks)]).into()
}

/// What a handler sees of an error from the runtime.
pub(super) fn of_fault(fault: Fault, message: &str) -> Value {
    let name = match fault {
        Fault::Fail => "exn:fail",
        Fault::Contract => "exn:fail:contract",
        Fault::Arity => "exn:fail:contract:arity",
        Fault::DivideByZero => "exn:fail:contract:divide-by-zero",
        Fault::Variable => "exn:fail:contract:variable",
        Fault::Continuation => "exn:fail:contract:continuation",
        Fault::Filesystem => "exn:fail:filesystem",
        Fault::Read => "exn:fail:read",
        Fault::User => "exn:fail:user",
        Fault::OutOfMemory => "exn:fail:out-of-memory",
        Fault::Match => "exn:misc:match",
    };
    exception(name, message)
}

/// The message of `value`, if it is an instance of the built-in type `name`.
pub(super) fn message_in<'a>(value: &'a Value, name: &str) -> Option<&'a Value> {
    value.instance_of(type_named(name).as_value())?.first()
}

fn field(exception: &Value, index: usize) -> Result {
    let fields = exception.instance_of(type_named("exn").as_value());
    fields.map(|fields| fields[index].clone()).ok_or_else(|| Raise::contract("exn?", exception))
}

/// A set of continuation marks. Nothing sets a mark, so it is always empty.
struct Marks;

impl Opaque for Marks {
    fn describe(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("#<continuation-mark-set>")
    }
}

primitives!(
    /// The built-in exception type with this name.
    #[scheme("#%exception-type", Pure)]
    fn exception_type(name: &Symbol) -> Result {
        let known = HIERARCHY.iter().find(|(known, _)| *known == &*name.0);
        let (name, _) = known.ok_or_else(|| Raise::fault(Fault::Contract, "no such exception type"))?;
        Ok(type_named(name).into())
    }

    /// The guard of `exn`, on behalf of the constructor `name`.
    #[scheme("#%exception-guard", Pure)]
    fn exception_guard(message: &Value, marks: &Value, name: &Symbol) -> Result {
        <&Str>::expect(message).map_err(|raise| raise.within(&name.0))?;
        if marks.as_opaque::<Marks>().is_none() {
            return Err(Raise::contract("continuation-mark-set?", marks).within(&name.0));
        }
        Ok(Value::values([message.clone(), marks.clone()]))
    }

    /// What the constructor of an exception takes after its message.
    #[scheme("current-continuation-marks" | "continuation-marks", Pure)]
    fn current_continuation_marks(_ignored: Rest) -> Value {
        Value::opaque(Marks)
    }

    /// Whether `value` came from `current-continuation-marks`.
    #[scheme("continuation-mark-set?", Pure)]
    fn is_continuation_mark_set(value: &Value) -> bool {
        value.as_opaque::<Marks>().is_some()
    }

    /// The message of an exception.
    #[scheme("exn-message", Pure)]
    fn exn_message(exception: &Value) -> Result {
        field(exception, 0)
    }

    /// The continuation marks of an exception.
    #[scheme("exn-continuation-marks", Pure)]
    fn exn_continuation_marks(exception: &Value) -> Result {
        field(exception, 1)
    }

    /// Whether `value` is an exception.
    #[scheme("exn?", Pure)]
    fn is_exn(value: &Value) -> bool {
        message_in(value, "exn").is_some()
    }

    /// Whether `value` is the exception of an interrupt, which never reaches a handler here.
    #[scheme("exn:break?", Pure)]
    fn is_exn_break(value: &Value) -> bool {
        message_in(value, "exn:break").is_some()
    }

    /// Whether `value` is an error.
    #[scheme("exn:fail?", Pure)]
    fn is_exn_fail(value: &Value) -> bool {
        message_in(value, "exn:fail").is_some()
    }

    /// Whether `value` is an error about an unfit argument.
    #[scheme("exn:fail:contract?", Pure)]
    fn is_exn_fail_contract(value: &Value) -> bool {
        message_in(value, "exn:fail:contract").is_some()
    }

    /// Whether `value` is an error about a number of arguments or results.
    #[scheme("exn:fail:contract:arity?", Pure)]
    fn is_exn_fail_contract_arity(value: &Value) -> bool {
        message_in(value, "exn:fail:contract:arity").is_some()
    }

    /// Whether `value` is an error about a jump to a continuation.
    #[scheme("exn:fail:contract:continuation?", Pure)]
    fn is_exn_fail_contract_continuation(value: &Value) -> bool {
        message_in(value, "exn:fail:contract:continuation").is_some()
    }

    /// Whether `value` is an error about a division by zero.
    #[scheme("exn:fail:contract:divide-by-zero?", Pure)]
    fn is_exn_fail_contract_divide_by_zero(value: &Value) -> bool {
        message_in(value, "exn:fail:contract:divide-by-zero").is_some()
    }

    /// Whether `value` is an error about a variable used before its definition.
    #[scheme("exn:fail:contract:variable?", Pure)]
    fn is_exn_fail_contract_variable(value: &Value) -> bool {
        message_in(value, "exn:fail:contract:variable").is_some()
    }

    /// Whether `value` is an error about a file.
    #[scheme("exn:fail:filesystem?", Pure)]
    fn is_exn_fail_filesystem(value: &Value) -> bool {
        message_in(value, "exn:fail:filesystem").is_some()
    }

    /// Whether `value` is an error about a limit on memory.
    #[scheme("exn:fail:out-of-memory?", Pure)]
    fn is_exn_fail_out_of_memory(value: &Value) -> bool {
        message_in(value, "exn:fail:out-of-memory").is_some()
    }

    /// Whether `value` is an error about text that cannot be read.
    #[scheme("exn:fail:read?", Pure)]
    fn is_exn_fail_read(value: &Value) -> bool {
        message_in(value, "exn:fail:read").is_some()
    }

    /// Whether `value` is an error from `raise-user-error`.
    #[scheme("exn:fail:user?", Pure)]
    fn is_exn_fail_user(value: &Value) -> bool {
        message_in(value, "exn:fail:user").is_some()
    }

    /// Whether `value` is the error of a `match` in which no clause fits.
    #[scheme("exn:misc:match?", Pure)]
    fn is_exn_misc_match(value: &Value) -> bool {
        message_in(value, "exn:misc:match").is_some()
    }

    /// Whether `value` is the failure of a check.
    #[scheme("exn:test:check?", Pure)]
    fn is_exn_test_check(value: &Value) -> bool {
        message_in(value, "exn:test:check").is_some()
    }
);
