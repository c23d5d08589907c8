//! Promises: computations that run at most once. Streams are made of them too.
//!
//! When the thunk of `lazy` returns another promise, the outer one takes over its work and the inner
//! one is left pointing at the outer. So a chain of any length is forced by a loop, in constant space.

use std::cell::RefCell;
use std::fmt;

use crate::primitive::primitives;
use crate::procedure;
use crate::raise::{Cause, Fault, Raise, Result};
use crate::value::{Opaque, Value};

/// A promise, or a stream that may not have been computed yet.
pub(super) struct Promise {
    kind: Kind,
    state: RefCell<State>,
}

/// What programs take a [`Promise`] for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Promise,
    Stream,
}

/// How far a [`Promise`] has got.
#[derive(Clone)]
pub(super) enum State {
    /// A thunk that returns the result.
    Delayed(Value),
    /// A thunk that returns the result, or a promise of the same kind for it.
    Lazy(Value),
    Running,
    Done(Value),
    Failed(Raise),
    /// Another promise has taken over the work.
    Moved(Value),
}

impl Kind {
    /// A new promise of this kind.
    pub fn make(self, state: State) -> Value {
        Value::opaque(Promise { kind: self, state: RefCell::new(state) })
    }

    /// The promise, if `value` is one of this kind.
    pub fn of(self, value: &Value) -> Option<&Promise> {
        value.as_opaque::<Promise>().filter(|promise| promise.kind == self)
    }

    /// The result of `value` if it is a promise of this kind, and otherwise `value` itself.
    pub fn force(self, value: &Value) -> Result {
        let mut current = value.clone();
        while let Some(promise) = self.of(&current) {
            let state = promise.state.borrow().clone();
            match state {
                State::Done(result) => return Ok(result),
                State::Failed(raise) => return Err(raise),
                State::Running => return Err(reentrant()),
                State::Moved(heir) => current = heir,
                State::Delayed(thunk) => promise.run(&thunk, State::Done)?,
                State::Lazy(thunk) => promise.run(&thunk, |result| self.take_over(result, &current))?,
            }
        }
        Ok(current)
    }

    /// The state of `heir`, whose lazy thunk has returned `result`.
    fn take_over(self, mut result: Value, heir: &Value) -> State {
        while let Some(inner) = self.of(&result) {
            let state = inner.state.borrow().clone();
            match state {
                State::Moved(next) => result = next,
                State::Running => return State::Failed(reentrant()),
                State::Done(_) | State::Failed(_) => return state,
                State::Delayed(_) | State::Lazy(_) => return inner.state.replace(State::Moved(heir.clone())),
            }
        }
        State::Done(result)
    }
}

impl Promise {
    /// Calls the thunk and keeps what comes of it. After an escape, it can be called again.
    fn run(&self, thunk: &Value, settle: impl FnOnce(Value) -> State) -> Result<()> {
        let before = self.state.replace(State::Running);
        let after = match procedure::call(thunk, &[]) {
            Ok(result) => settle(result),
            Err(raise) if matches!(raise.cause(), Cause::Fault(..) | Cause::Raised(_)) => {
                State::Failed(raise)
            }
            Err(jump) => {
                self.state.replace(before);
                return Err(jump);
            }
        };
        self.state.replace(after);
        Ok(())
    }

    /// The state of the promise that does this one's work.
    fn progress(&self) -> State {
        let mut state = self.state.borrow().clone();
        while let State::Moved(heir) = &state
            && let Some(next) = self.kind.of(heir).map(|heir| heir.state.borrow().clone())
        {
            state = next;
        }
        state
    }
}

impl Opaque for Promise {
    fn describe(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(if self.kind == Kind::Stream { "#<stream>" } else { "#<promise>" })
    }

    fn each_held(&self, visit: &mut dyn FnMut(&Value)) {
        match &*self.state.borrow() {
            State::Delayed(value) | State::Lazy(value) | State::Done(value) | State::Moved(value) => {
                visit(value)
            }
            State::Running | State::Failed(_) => {}
        }
    }

    fn let_go(&self) {
        self.state.replace(State::Running);
    }
}

#[cold]
fn reentrant() -> Raise {
    Raise::message(Fault::Fail, "force: reentrant promise").with_hint("its value depends on itself")
}

fn progress_of(promise: &Value) -> Result<State> {
    Kind::Promise.of(promise).map(Promise::progress).ok_or_else(|| Raise::contract("promise?", promise))
}

primitives!(
    /// A promise of what the thunk returns.
    #[scheme("#%delay", Delays)]
    fn delay(thunk: &Value) -> Value {
        Kind::Promise.make(State::Delayed(thunk.clone()))
    }

    /// A promise of what the thunk returns, forced.
    #[scheme("#%lazy", Delays)]
    fn lazy(thunk: &Value) -> Value {
        Kind::Promise.make(State::Lazy(thunk.clone()))
    }

    /// The result of a promise, which is computed the first time. Any other value is returned as it is.
    #[scheme("force", Forces)]
    fn force(promise: &Value) -> Result {
        Kind::Promise.force(promise)
    }

    /// Whether `value` is a promise.
    #[scheme("promise?", Pure)]
    fn is_promise(value: &Value) -> bool {
        Kind::Promise.of(value).is_some()
    }

    /// Whether a promise has returned or raised.
    #[scheme("promise-forced?", Impure)]
    fn is_promise_forced(promise: &Value) -> Result<bool> {
        Ok(matches!(progress_of(promise)?, State::Done(_) | State::Failed(_)))
    }

    /// Whether a promise is being forced now.
    #[scheme("promise-running?", Impure)]
    fn is_promise_running(promise: &Value) -> Result<bool> {
        Ok(matches!(progress_of(promise)?, State::Running))
    }
);
