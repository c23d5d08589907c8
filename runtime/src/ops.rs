//! What generated code calls: the fast paths of the commonest primitives, and variables.
//!
//! Each function here is inlined many times over, so each is a tag test and a call.

use std::cmp::Ordering;

use crate::collector::suspect;
pub use crate::graph::demand::{Depth, Path, Use};
pub use crate::graph::{
    Arm, Binding, Block, End, Fact, Known, Measure, Plans, Purity, Rank, Reach, Site, State, Steps, Twin,
};
use crate::number;
pub use crate::procedure::{Arity, Code, call, finish, tail_call};
pub use crate::program::{Slots, main};
use crate::raise::{Fault, Raise};
pub use crate::raise::{Place, Result, Source};
pub use crate::stack::check_stack;
pub use crate::symbolic::{Look, Turn, are_equal, check_fuel, looking};
use crate::value::{Boxed, Pair, Slot};
pub use crate::value::{Lent, Store, Value};

/// Gives an error its place in the source.
pub trait At {
    /// See [`Raise::at`].
    #[must_use]
    fn at(self, source: &'static Source, line: u32, column: u32) -> Self;
}

impl<T> At for Result<T> {
    #[inline(always)]
    fn at(self, source: &'static Source, line: u32, column: u32) -> Self {
        match self {
            Ok(result) => Ok(result),
            Err(raise) => Err(raise.at(source, line, column)),
        }
    }
}

/// Each fast path works on twice its operands, so that the machine sees when the result overflows.
macro_rules! arithmetic {
    ($($name:literal $function:ident => $small:expr $(, $float:tt)?;)*) => {$(
        #[doc = concat!("`", $name, "` of two numbers.")]
        #[inline(always)]
        pub fn $function(a: &Value, b: &Value) -> Result {
            #[cold]
            #[inline(never)]
            fn general(a: Lent<'_>, b: Lent<'_>) -> Result {
                let (a, b) = (a.known(), b.known());
                $(if let (Some(x), Some(y)) = (a.as_float(), b.as_float()) {
                    return Ok(Value::float(x $float y));
                })?
                number::$function(&a, &b).map_err(|raise| raise.within($name))
            }
            let small: fn(i64, i64) -> Option<i64> = $small;
            if a.bits() & b.bits() & 1 == 1
                && let Some(twice) = small(a.bits() as i64 - 1, b.bits() as i64 - 1)
            {
                return Ok(Value::half_of(twice));
            }
            // Taking the result apart here lets the fast path skip the caller's test for an error.
            let result = general(a.lend(), b.lend())?;
            Ok(result)
        }
    )*};
}

arithmetic! {
    "+" add => i64::checked_add, +;
    "-" subtract => i64::checked_sub, -;
    "*" multiply => |a, b| a.checked_mul(b >> 1), *;
    "quotient" quotient => |a, b| a.checked_div(b)?.checked_mul(2);
    "remainder" remainder => i64::checked_rem;
    "modulo" modulo => |a, b| if a >= 0 && b > 0 { Some((a as u64 % b as u64) as i64) } else { None };
}

macro_rules! comparisons {
    ($($name:literal $function:ident => $operator:tt;)*) => {$(
        #[doc = concat!("`", $name, "` of two numbers.")]
        #[inline(always)]
        pub fn $function(a: &Value, b: &Value) -> Result<bool> {
            #[cold]
            #[inline(never)]
            fn general(a: Lent<'_>, b: Lent<'_>) -> Result<usize> {
                let (a, b) = (a.known(), b.known());
                if let (Some(x), Some(y)) = (a.as_float(), b.as_float()) {
                    return Ok((x $operator y).into());
                }
                let order = number::compare(&a, &b).map_err(|raise| raise.within($name))?;
                Ok(order.is_some_and(|order| order $operator Ordering::Equal).into())
            }
            if a.bits() & b.bits() & 1 == 1 {
                return Ok((a.bits() as i64) $operator (b.bits() as i64));
            }
            // A word comes back in a register. A `bool` would make the fast path go through memory too.
            Ok(general(a.lend(), b.lend())? != 0)
        }
    )*};
}

comparisons! {
    "=" equals => ==;
    "<" less => <;
    ">" greater => >;
    "<=" at_most => <=;
    ">=" at_least => >=;
}

impl Lent<'_> {
    /// `car`, borrowed from the pair.
    #[inline]
    pub fn car(self) -> Result<Self> {
        match self.pair() {
            Some(pair) => Ok(pair.car.lend()),
            None => Ok(known_pair("car", self)?.car.lend()),
        }
    }

    /// `cdr`, borrowed from the pair.
    #[inline]
    pub fn cdr(self) -> Result<Self> {
        match self.pair() {
            Some(pair) => Ok(pair.cdr.lend()),
            None => Ok(known_pair("cdr", self)?.cdr.lend()),
        }
    }
}

/// `car`.
#[inline]
pub fn car(pair: &Value) -> Result {
    pair.lend().car().map(Lent::to_value)
}

/// `cdr`.
#[inline]
pub fn cdr(pair: &Value) -> Result {
    pair.lend().cdr().map(Lent::to_value)
}

#[cold]
#[inline(never)]
fn known_pair<'a>(primitive: &str, given: Lent<'a>) -> Result<&'a Pair> {
    let given = given.known();
    given.pair().ok_or_else(|| Raise::contract("pair?", &given).within(primitive))
}

/// `list`.
#[inline]
pub fn list<const N: usize>(mut elements: [Value; N]) -> Value {
    fn take_all(elements: &mut [Value]) -> Value {
        Value::list(elements.iter_mut().map(|element| std::mem::replace(element, Value::NULL)))
    }
    let list = take_all(&mut elements);
    std::mem::forget(elements);
    list
}

/// The list that a rest parameter gets.
pub fn rest(arguments: &[&Value]) -> Value {
    Value::list(arguments.iter().copied().cloned())
}

/// The result of a `set!`, which the search is told of.
#[inline]
pub fn changed(result: Value) -> Value {
    crate::value::note_change();
    result
}

/// The cell of a local variable that is assigned, or is captured before it is defined.
pub fn cell(content: Value) -> Value {
    Value::boxed(content)
}

#[inline]
fn with_slot<T>(cell: &Value, visit: impl FnOnce(&Slot) -> T) -> T {
    visit(&cell.known().get::<Boxed>().expect("the variable is kept in a cell").slot)
}

/// What a cell holds.
#[inline]
pub fn read_cell(cell: &Value) -> Value {
    with_slot(cell, Slot::get)
}

/// Gives a cell its first value. Code that came before holds the cell, and the value may hold that code.
pub fn define_cell(cell: &Value, content: Value) -> Value {
    suspect(&content);
    with_slot(cell, |slot| slot.set(content));
    Value::VOID
}

/// Replaces what a cell holds.
#[inline]
pub fn write_cell(cell: &Value, content: Value) -> Value {
    if content.as_procedure().is_some() {
        suspect(&content);
    }
    with_slot(cell, |slot| slot.set(content));
    Value::VOID
}

/// The value of the variable `name`, unless its definition has not run yet.
#[inline]
pub fn defined(value: Value, name: &str) -> Result {
    #[cold]
    fn undefined(name: &str) -> Raise {
        Raise::message(Fault::Variable, format_args!("{name}: undefined;\n cannot use before initialization"))
            .with_hint(format_args!("move the definition of `{name}` above this use"))
    }
    if value.is(const { &Value::UNDEFINED }) { Err(undefined(name)) } else { Ok(value) }
}
