//! Parameters: procedures that hold a value, which `parameterize` replaces for a while.
//!
//! A built-in parameter is a [`Parameter`] in a thread-local. A `#%` primitive returns it, and the
//! prelude gives it its name.

use std::fmt;
use std::rc::Rc;

use crate::graph::Reach;
use crate::heap::prepare_thread;
use crate::primitive::{Gives, Procedure, Rest, Returned, primitives};
use crate::procedure::{self, Arity, Code};
use crate::raise::{Raise, Result};
use crate::value::watch::{note_read, note_write};
use crate::value::{Opaque, Slot, Value, note_change};

/// A parameter. Its clones share one value.
#[derive(Clone)]
pub struct Parameter(Rc<Setting>);

struct Setting {
    value: Slot,
    guard: Guard,
}

/// What a new value has to pass.
enum Guard {
    None,
    /// A procedure that returns the value to use.
    Converts(Value),
    /// A test in Rust, with the names for its error.
    Accepts {
        name: &'static str,
        expected: &'static str,
        test: fn(&Value) -> bool,
    },
}

impl Parameter {
    /// The built-in parameter `name`, which takes the values that pass `test`. `expected` is the
    /// predicate that an error names.
    pub fn built_in(
        name: &'static str,
        initial: Value,
        expected: &'static str,
        test: fn(&Value) -> bool,
    ) -> Self {
        prepare_thread();
        Self::new(initial, Guard::Accepts { name, expected, test })
    }

    fn new(initial: Value, guard: Guard) -> Self {
        Self(Rc::new(Setting { value: Slot::new(initial), guard }))
    }

    /// A parameter whose later values are replaced by what the procedure `guard` returns for them.
    pub fn guarded(initial: Value, guard: Value) -> Self {
        Self::new(initial, Guard::Converts(guard))
    }

    /// Its value now.
    #[inline]
    pub fn get(&self) -> Value {
        self.0.value.get()
    }

    /// Runs `body` with `value` as its value. The guard is not asked.
    pub fn with<T>(&self, value: Value, body: impl FnOnce() -> T) -> T {
        let outer = self.replace(value);
        let result = body();
        self.replace(outer);
        result
    }

    pub(super) fn replace(&self, value: Value) -> Value {
        let old = self.get();
        self.0.value.set(value);
        note_change();
        old
    }

    fn admit(&self, value: &Value) -> Result {
        match &self.0.guard {
            Guard::Converts(guard) => procedure::call(guard, &[value]),
            Guard::Accepts { name, expected, test } if !test(value) => {
                Err(Raise::contract(expected, value).within(name))
            }
            Guard::Accepts { .. } | Guard::None => Ok(value.clone()),
        }
    }

    fn of(value: &Value) -> Option<&Self> {
        let procedure = value.as_procedure().filter(|code| std::ptr::eq(***code, &CODE))?;
        procedure.fields()[0].as_opaque()
    }
}

/// Scheme code sees it as the procedure that reads and sets it.
impl Returned for Parameter {
    const GIVES: Gives = Gives::Parameter;

    fn into_result(self) -> Result {
        Ok(Value::procedure(&CODE, [Value::opaque(self)]))
    }
}

impl Opaque for Parameter {
    fn describe(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("#<parameter>")
    }
}

static CODE: Code = Code {
    name: "parameter-procedure",
    arity: &[Arity { min: 0, max: Some(1) }],
    entry: read_or_set,
    tail_calls: false,
    rebuilt: false,
    reach: &Reach::EFFECTS,
};

fn read_or_set(captured: &[Value], arguments: &[&Value]) -> Result {
    let parameter: &Parameter = captured[0].as_opaque().expect("a parameter procedure holds a parameter");
    match arguments {
        [] => {
            note_read(&captured[0]);
            Ok(parameter.get())
        }
        [value] => {
            note_write(&captured[0]);
            parameter.replace(parameter.admit(value)?);
            Ok(Value::VOID)
        }
        _ => Err(CODE.wrong_arity(arguments.len())),
    }
}

primitives!(
    /// A new parameter. Each later value is replaced by what `guard` returns for it.
    #[scheme("make-parameter", Impure)]
    fn make_parameter(initial: &Value, guard: Option<&Value>, _name: Option<&Value>) -> Result<Parameter> {
        match guard.filter(|guard| guard.is_true()) {
            None => Ok(Parameter::new(initial.clone(), Guard::None)),
            Some(guard) if guard.as_procedure().is_some() => {
                Ok(Parameter::guarded(initial.clone(), guard.clone()))
            }
            Some(other) => Err(Raise::contract("(or/c procedure? #f)", other)),
        }
    }

    /// Whether `value` is a parameter.
    #[scheme("parameter?", Pure)]
    fn is_parameter(value: &Value) -> bool {
        Parameter::of(value).is_some()
    }

    /// Calls `body` with each parameter set to the value that follows it.
    #[scheme("#%parameterize", Impure)]
    fn parameterize(body: Procedure, settings: Rest) -> Result {
        let mut swapped = Vec::new();
        for [parameter, value] in settings.as_chunks().0 {
            let place = parameter.as_procedure().and_then(|procedure| procedure.fields().first());
            let (parameter, place) = Parameter::of(parameter)
                .zip(place)
                .ok_or_else(|| Raise::contract("parameter?", parameter).within("parameterize"))?;
            swapped.push((parameter, place, parameter.admit(value)?));
        }
        let swap = |(parameter, place, value): &mut (&Parameter, &Value, Value)| {
            note_write(place);
            *value = parameter.replace(value.clone());
        };
        swapped.iter_mut().for_each(swap);
        let result = body.call(&[]);
        swapped.iter_mut().rev().for_each(swap);
        result
    }
);
