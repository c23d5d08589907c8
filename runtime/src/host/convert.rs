//! Which Rust types cross into Scheme and back.

use std::cell::RefCell;
use std::error::Error as StdError;
use std::fmt;
use std::marker::PhantomData;
use std::ops::DerefMut;

use serde::de::{DeserializeOwned, Deserializer};
use serde::{Deserialize, Serialize, Serializer};

use super::deserialize::Reader;
use super::inquiry::Inquiry;
use super::serialize::{SYMBOL, Writer};
use super::{Error, Ranking};
use crate::graph::Reach;
use crate::procedure::{Arity, Code};
use crate::raise::{self, Fault, Raise};
use crate::stack::on_large_stack;
use crate::value::{Opaque, Value};

/// A Rust value that can go into a model: anything that implements `Serialize`, a closure of up to
/// six parameters, a [`Ranking`], a [`Value`], or a `Result` of one of these.
///
/// The compiler infers `Marker`, which only keeps those cases apart.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot go into a ranked model",
    note = "derive `serde::Serialize` for data; give a closure's parameters their types, and make it `move`"
)]
pub trait IntoValue<Marker> {
    /// The value as Scheme sees it.
    fn into_value(self) -> Result<Value, Error>;
}

/// A Rust type that can come out of a model: anything that implements `Deserialize` without
/// borrowing, a [`Ranking`], or a [`Value`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot come out of a ranked model",
    note = "derive `serde::Deserialize` for it, and use `String` for `&str`"
)]
pub trait FromValue: Sized {
    /// Reads a Scheme value, or says where in it the mismatch is.
    fn from_value(value: &Value) -> Result<Self, Error>;
}

/// The marker of data that serde converts.
pub struct Data;
/// The marker of what is Scheme's already.
pub struct Native;
/// The marker of a `Result`.
pub struct Fallible<Marker>(PhantomData<Marker>);

impl<T: Serialize> IntoValue<Data> for T {
    fn into_value(self) -> Result<Value, Error> {
        on_large_stack(|| self.serialize(Writer))
    }
}

impl<T: DeserializeOwned> FromValue for T {
    fn from_value(value: &Value) -> Result<Self, Error> {
        on_large_stack(|| Inquiry::settle(|inquiry| T::deserialize(Reader::new(value, inquiry))))
    }
}

#[diagnostic::do_not_recommend]
impl IntoValue<Native> for Value {
    fn into_value(self) -> Result<Value, Error> {
        Ok(self)
    }
}

impl FromValue for Value {
    fn from_value(value: &Value) -> Result<Self, Error> {
        Ok(value.clone())
    }
}

#[diagnostic::do_not_recommend]
impl IntoValue<Native> for &Ranking {
    fn into_value(self) -> Result<Value, Error> {
        Ok(self.shared()?.clone().into())
    }
}

#[diagnostic::do_not_recommend]
impl IntoValue<Native> for Ranking {
    fn into_value(self) -> Result<Value, Error> {
        (&self).into_value()
    }
}

impl FromValue for Ranking {
    fn from_value(value: &Value) -> Result<Self, Error> {
        Ok(Self::lift(value.clone()))
    }
}

#[diagnostic::do_not_recommend]
impl<T: IntoValue<Marker>, Marker, E: IntoError<Way>, Way> IntoValue<Fallible<(Marker, Way)>>
    for Result<T, E>
{
    fn into_value(self) -> Result<Value, Error> {
        self.map_err(E::into_error)?.into_value()
    }
}

/// A `Result` with an error in it, or a closure that returns one.
pub trait Raising<Marker>: IntoValue<Marker> {}

impl<T: IntoValue<Marker>, Marker, E: IntoError<Way>, Way> Raising<Fallible<(Marker, Way)>> for Result<T, E> {}

/// An error, or a box that holds any error, as `anyhow::Error` is too. `Way` keeps those apart.
pub trait IntoError<Way> {
    /// The error as the model is to raise it.
    fn into_error(self) -> Error;
}

impl<E: StdError + 'static> IntoError<Native> for E {
    fn into_error(self) -> Error {
        ours(&self)
    }
}

macro_rules! boxed_errors {
    ($($Content:ty),*) => {$(
        // `Deref` would also take in an `Arc`, which is an error itself.
        impl<E: DerefMut<Target = $Content>> IntoError<Box<$Content>> for E {
            fn into_error(self) -> Error {
                ours(&*self)
            }
        }
    )*};
}

boxed_errors!(dyn StdError, dyn StdError + Send, dyn StdError + Send + Sync);

/// An error of ours stays what it is, so that a spent budget passes through a closure.
fn ours(error: &(dyn StdError + 'static)) -> Error {
    error.downcast_ref().cloned().unwrap_or_else(|| Error::new(error))
}

/// A Scheme symbol. A plain string goes into a model as a string.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol<Name = String>(pub Name);

impl<Name: AsRef<str>> Serialize for Symbol<Name> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct(SYMBOL, self.0.as_ref())
    }
}

impl<'de> Deserialize<'de> for Symbol {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self)
    }
}

/// A closure that has no side effects, and gives equal results for equal arguments.
///
/// A search may skip or repeat its calls, and so can merge and table the code that makes them. Any
/// other closure is called once for each run that reaches it.
#[derive(Clone, Copy, Debug)]
pub struct Pure<F>(pub F);

type Body = dyn FnMut(&[&Value]) -> raise::Result;

/// What the procedure that stands for a Rust closure captures.
struct Closure(RefCell<Box<Body>>);

impl Opaque for Closure {
    fn describe(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("#<rust-closure>")
    }
}

const CLOSURE_NAME: &str = "rust-closure";

impl Closure {
    const fn code(arity: &'static [Arity], reach: &'static Reach) -> Code {
        Code { name: CLOSURE_NAME, arity, entry: Self::enter, tail_calls: false, rebuilt: false, reach }
    }

    fn enter(captured: &[Value], arguments: &[&Value]) -> raise::Result {
        let Self(body) = captured[0].as_opaque().expect("the procedure captured its closure");
        let reentered = |_| Raise::message(Fault::Fail, "a Rust closure was called while it was running");
        body.try_borrow_mut().map_err(reentered)?(arguments)
    }
}

macro_rules! closures {
    ($($count:literal: ($($argument:ident: $Type:ident),*);)*) => {$(
        impl<F, R, Marker, $($Type: FromValue),*> IntoValue<fn($($Type),*) -> (R, Marker)> for F
        where
            F: FnMut($($Type),*) -> R + 'static,
            R: IntoValue<Marker>,
        {
            fn into_value(mut self) -> Result<Value, Error> {
                static CODE: Code = Closure::code(&[Arity::exactly($count)], &Reach::EFFECTS);
                let body = move |arguments: &[&Value]| match arguments {
                    [$($argument),*] => {
                        let result = self($($Type::from_value($argument).map_err(Error::into_raise)?),*);
                        result.into_value().map_err(Error::into_raise)
                    }
                    _ => Err(CODE.wrong_arity(arguments.len())),
                };
                Ok(Value::procedure(&CODE, [Value::opaque(Closure(RefCell::new(Box::new(body))))]))
            }
        }

        impl<F, R, Marker, $($Type: FromValue),*> IntoValue<Pure<fn($($Type),*) -> (R, Marker)>> for Pure<F>
        where
            F: Fn($($Type),*) -> R + 'static,
            R: IntoValue<Marker>,
        {
            fn into_value(self) -> Result<Value, Error> {
                static CODE: Code = Closure::code(&[Arity::exactly($count)], &Reach::NOTHING);
                let procedure = IntoValue::<fn($($Type),*) -> (R, Marker)>::into_value(self.0)?;
                let captured = procedure.as_procedure().expect("a closure becomes a procedure").fields();
                Ok(Value::procedure(&CODE, captured.iter().cloned()))
            }
        }

        impl<F, R, Marker, $($Type: FromValue),*> Raising<fn($($Type),*) -> (R, Marker)> for F
        where
            F: FnMut($($Type),*) -> R + 'static,
            R: Raising<Marker>,
        {
        }
    )*};
}

closures! {
    0: ();
    1: (a: A);
    2: (a: A, b: B);
    3: (a: A, b: B, c: C);
    4: (a: A, b: B, c: C, d: D);
    5: (a: A, b: B, c: C, d: D, e: E);
    6: (a: A, b: B, c: C, d: D, e: E, g: G);
}
