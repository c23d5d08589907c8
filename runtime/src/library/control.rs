//! Raising and catching, escaping continuations, `dynamic-wind` and `exit`.
//!
//! Each of these jumps is a [`Raise`] that is returned through the frames in between.

use std::cell::Cell;
use std::fmt;

use super::exceptions;
use crate::graph::Reach;
use crate::primitive::{Procedure, Tail, primitives};
use crate::procedure::{Arity, Code};
use crate::raise::{Cause, Fault, Raise, Result};
use crate::value::{Opaque, Value};

/// What to tell the user about a raised value that nothing caught.
pub fn message_of(raised: &Value) -> String {
    match exceptions::message_in(raised, "exn") {
        Some(message) => message.to_string(),
        None => format!("uncaught exception: {}", raised.brief()),
    }
}

/// The value that a handler is given. An escape or an exit passes all handlers by.
pub(super) fn catchable(raise: &Raise) -> Option<Value> {
    match raise.cause() {
        Cause::Fault(fault, message) => Some(exceptions::of_fault(*fault, message)),
        Cause::Raised(value) => Some(value.clone()),
        Cause::Escape { .. } | Cause::Exit(_) => None,
    }
}

/// A caught [`Raise`], kept so that it can go on with its place and its hint.
struct Flight(Raise);

impl Opaque for Flight {
    fn describe(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("#<raise>")
    }
}

/// The call of `call/ec` that a continuation returns from.
struct Extent {
    running: Cell<bool>,
}

impl Opaque for Extent {
    fn describe(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("#<continuation>")
    }
}

static CONTINUATION: Code = Code {
    name: "",
    arity: &[Arity::at_least(0)],
    entry: escape,
    tail_calls: false,
    rebuilt: false,
    reach: &Reach::NOTHING,
};

fn is_running(extent: &Value) -> &Cell<bool> {
    &extent.as_opaque::<Extent>().expect("a continuation holds its extent").running
}

fn escape(captured: &[Value], results: &[&Value]) -> Result {
    let target = captured[0].clone();
    if !is_running(&target).get() {
        let message = "continuation application: attempt to jump into an escape continuation";
        return Err(Raise::message(Fault::Continuation, message).with_hint(
            "re-entrant `call/cc` is not supported: a continuation can only leave a running call",
        ));
    }
    Err(Raise::new(Cause::Escape { target, result: Value::values(results.iter().copied().cloned()) }))
}

/// Runs `body` with a continuation that leaves it.
pub(super) fn with_escape(body: impl FnOnce(&Value) -> Result) -> Result {
    let extent = Value::opaque(Extent { running: Cell::new(true) });
    let outcome = body(&Value::procedure(&CONTINUATION, [extent.clone()]));
    is_running(&extent).set(false);
    outcome.or_else(|raise| match raise.cause() {
        Cause::Escape { target, result } if target.is(&extent) => Ok(result.clone()),
        _ => Err(raise),
    })
}

primitives!(
    /// Passes any value to the nearest handler that accepts it.
    #[scheme("raise", Pure)]
    fn raise(value: &Value, _barrier: Option<bool>) -> Result {
        Err(Raise::new(Cause::Raised(value.clone())))
    }

    /// Calls `body`. If that raises, calls `handler` with the value and with what `#%resume` takes.
    #[scheme("#%catch", Pure)]
    fn catch(body: Procedure, handler: Procedure) -> Tail {
        match body.call(&[]) {
            Err(raise) => match catchable(&raise) {
                Some(raised) => handler.tail_call(&[&raised, &Value::opaque(Flight(raise))]),
                None => Tail(Err(raise)),
            },
            returned => Tail(returned),
        }
    }

    /// Lets what `#%catch` caught go on.
    #[scheme("#%resume", Pure)]
    fn resume(flight: &Value) -> Result {
        Err(flight
            .as_opaque()
            .map_or_else(|| Raise::contract("raise?", flight), |Flight(raise)| raise.clone()))
    }

    /// Calls `body` with a continuation: a procedure that makes this call return its arguments at
    /// once. It is an error to use it after this call has returned.
    #[scheme("call/ec" | "call-with-escape-continuation" | "call/cc" | "call-with-current-continuation", Pure)]
    fn call_with_escape(body: Procedure) -> Result {
        with_escape(|continuation| body.call(&[continuation]))
    }

    /// Whether `value` is a continuation.
    #[scheme("continuation?", Pure)]
    fn is_continuation(value: &Value) -> bool {
        value.as_procedure().is_some_and(|code| std::ptr::eq(**code, &CONTINUATION))
    }

    /// Calls the three thunks in turn, and returns what `body` does. `after` runs even if `body`
    /// raises or escapes.
    #[scheme("dynamic-wind", Pure)]
    fn dynamic_wind(before: Procedure, body: Procedure, after: Procedure) -> Result {
        before.call(&[])?;
        let outcome = body.call(&[]);
        if !outcome.as_ref().is_err_and(|raise| matches!(raise.cause(), Cause::Exit(_))) {
            after.call(&[])?;
        }
        outcome
    }

    /// Ends the program. Its status is `status` if that is from 1 to 255, and otherwise 0.
    #[scheme("exit", Impure)]
    fn exit(status: Option<&Value>) -> Result {
        let status = status.and_then(|status| status.as_small()?.try_into().ok());
        Err(Raise::new(Cause::Exit(status.unwrap_or(0))))
    }
);
