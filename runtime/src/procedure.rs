//! Calling a procedure that is only known at run time, with proper tail calls.
//!
//! A tail call is not made where it stands. It is left in a thread-local, the caller returns
//! `Value::PENDING`, and the nearest call that is not in tail position makes it.

use std::cell::Cell;
use std::fmt;
use std::mem::ManuallyDrop;

use crate::graph::Reach;
use crate::library::lists::Few;
use crate::raise::{Fault, Raise, Result};
use crate::value::{Gc, Value};

/// The code of a procedure.
pub struct Code {
    /// The name that it prints with; empty if it has none.
    pub name: &'static str,
    /// The numbers of arguments that it takes.
    pub arity: &'static [Arity],
    /// Runs it on what it captured and on its arguments, whose number it checks.
    pub entry: fn(captured: &[Value], arguments: &[&Value]) -> Result,
    /// Whether `entry` may return what [`tail_call`] returned.
    pub tail_calls: bool,
    /// Whether closures that captured the very same values count as one procedure.
    pub rebuilt: bool,
    /// What it can reach besides what it has captured and is given.
    pub reach: &'static Reach,
}

/// A range of argument counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Arity {
    /// The fewest.
    pub min: usize,
    /// The most, if there is a limit.
    pub max: Option<usize>,
}

impl Arity {
    /// Just `count`.
    pub const fn exactly(count: usize) -> Self {
        Self { min: count, max: Some(count) }
    }

    /// `count` or more.
    pub const fn at_least(count: usize) -> Self {
        Self { min: count, max: None }
    }

    /// Whether `count` is in the range.
    #[inline]
    pub fn includes(self, count: usize) -> bool {
        count >= self.min && self.max.is_none_or(|max| count <= max)
    }
}

impl fmt::Display for Arity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.max {
            None => write!(out, "at least {}", self.min),
            Some(max) if max == self.min => write!(out, "{max}"),
            Some(max) => write!(out, "{} to {max}", self.min),
        }
    }
}

impl Code {
    /// The error for a call with `given` arguments.
    #[cold]
    pub fn wrong_arity(&self, given: usize) -> Raise {
        Raise::arity(self.name, self.arity, given)
    }
}

impl Raise {
    /// The procedure `name` was called with the wrong number of arguments.
    #[cold]
    pub fn arity(name: &str, arity: &[Arity], given: usize) -> Self {
        let name = if name.is_empty() { "#<procedure>" } else { name };
        let expected = arity.iter().map(Arity::to_string).collect::<Vec<_>>().join(" or ");
        let problem = "arity mismatch;\n the expected number of arguments does not match the given number";
        Self::message(
            Fault::Arity,
            format_args!("{name}: {problem}\n  expected: {expected}\n  given: {given}"),
        )
    }
}

impl Value {
    /// A new procedure.
    pub fn procedure(
        code: &'static Code,
        captured: impl IntoIterator<Item = Self, IntoIter: ExactSizeIterator>,
    ) -> Self {
        Gc::record(code, captured).into()
    }

    /// The procedure, if it is one.
    #[inline(always)]
    pub fn as_procedure(&self) -> Option<&Gc<&'static Code>> {
        self.as_gc()
    }
}

/// A pending call with up to this many arguments needs no list of them.
const FEW: usize = 4;

/// A tail call that is still to be made. It holds values only from `postpone` to `bounce`.
struct Pending {
    procedure: Cell<ManuallyDrop<Value>>,
    count: Cell<usize>,
    /// The arguments, or in the first place a list of them if they are more.
    arguments: [Cell<ManuallyDrop<Value>>; FEW],
}

thread_local! {
    static PENDING: Pending = const {
        Pending { procedure: vacant(), count: Cell::new(0), arguments: [const { vacant() }; FEW] }
    };
}

const fn vacant() -> Cell<ManuallyDrop<Value>> {
    Cell::new(ManuallyDrop::new(Value::NULL))
}

fn take(place: &Cell<ManuallyDrop<Value>>) -> Value {
    ManuallyDrop::into_inner(place.replace(ManuallyDrop::new(Value::NULL)))
}

/// Calls `procedure` and returns its result.
#[inline]
pub fn call(procedure: &Value, arguments: &[&Value]) -> Result {
    finish(start(procedure, arguments))
}

/// Calls `procedure` in tail position. The result must go straight to [`finish`], or be returned
/// to a caller that does that.
#[inline]
pub fn tail_call(procedure: &Value, arguments: &[&Value]) -> Result {
    if procedure.as_procedure().is_none_or(|code| !code.tail_calls) {
        // The chain of tail calls ends here, so one more frame does no harm.
        return start(procedure, arguments);
    }
    postpone(procedure, arguments)
}

fn postpone(procedure: &Value, arguments: &[&Value]) -> Result {
    PENDING.with(|pending| {
        pending.procedure.set(ManuallyDrop::new(procedure.clone()));
        pending.count.set(arguments.len());
        let values = arguments.iter().copied().cloned();
        if arguments.len() <= FEW {
            pending
                .arguments
                .iter()
                .zip(values)
                .for_each(|(place, value)| place.set(ManuallyDrop::new(value)));
        } else {
            pending.arguments[0].set(ManuallyDrop::new(Value::list(values)));
        }
    });
    Ok(Value::PENDING)
}

/// Makes the tail calls that `result` stands for, if any.
#[inline]
pub fn finish(result: Result) -> Result {
    match result {
        Ok(value) if value.is(const { &Value::PENDING }) => bounce(),
        result => result,
    }
}

#[inline(always)]
fn start(procedure: &Value, arguments: &[&Value]) -> Result {
    match procedure.as_procedure() {
        Some(code) => (code.entry)(code.fields(), arguments),
        None => start_other(procedure, arguments),
    }
}

fn bounce() -> Result {
    loop {
        let (procedure, count, held) = PENDING.with(|pending| {
            (take(&pending.procedure), pending.count.get(), pending.arguments.each_ref().map(take))
        });
        let result = match held.each_ref().get(..count) {
            Some(arguments) => start(&procedure, arguments)?,
            None => start(&procedure, &held[0].elements().collect::<Few<_>>())?,
        };
        if !result.is(const { &Value::PENDING }) {
            return Ok(result);
        }
    }
}

#[cold]
fn start_other(given: &Value, arguments: &[&Value]) -> Result {
    match given.known().as_procedure() {
        Some(code) => (code.entry)(code.fields(), arguments),
        None => Err(not_a_procedure(&given.known())),
    }
}

#[cold]
fn not_a_procedure(given: &Value) -> Raise {
    if given.is_ranking() {
        return Raise::message(Fault::Contract, "a ranking is called as a procedure").with_hint(
            "`observe` and `rank-of` take the predicate first; to call each value of a ranking, write `($ ranking …)`",
        );
    }
    let problem = "not a procedure;\n expected a procedure that can be applied to arguments";
    Raise::message(Fault::Contract, format_args!("application: {problem}\n  given: {}", given.brief()))
}
