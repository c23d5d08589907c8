//! Converting a splice of `ranked!`, whose type is known where the macro stands.
//!
//! A `Result` whose error is both an `Error` and `Serialize` has two [`IntoValue`]s, and a bound
//! cannot prefer one. Method lookup can: `Splice::new(x).convert()` finds the method of [`Splice`]
//! if `x` is [`Raising`], and else goes on to that of [`Ordinary`].

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Deref;

use super::convert::Raising;
use super::{Error, IntoValue};
use crate::value::Value;

/// A Rust value on its way into a model.
pub struct Splice<T, Marker>(Ordinary<T, Marker>);

/// The same, if it is no `Result` with an error in it, nor a closure that returns one.
pub struct Ordinary<T, Marker>(Cell<Option<T>>, PhantomData<Marker>);

impl<T, Marker> Splice<T, Marker> {
    /// Holds `value` until it is converted.
    pub fn new(value: T) -> Self {
        Self(Ordinary(Cell::new(Some(value)), PhantomData))
    }
}

impl<T: Raising<Marker>, Marker> Splice<T, Marker> {
    /// The value as Scheme sees it.
    pub fn convert(&self) -> Result<Value, Error> {
        self.0.convert()
    }
}

impl<T, Marker> Deref for Splice<T, Marker> {
    type Target = Ordinary<T, Marker>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T, Marker> Ordinary<T, Marker> {
    /// The value as Scheme sees it.
    pub fn convert(&self) -> Result<Value, Error>
    where
        T: IntoValue<Marker>,
    {
        self.0.take().expect("a splice is converted once").into_value()
    }
}
