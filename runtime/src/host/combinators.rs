//! Building rankings in Rust. Nothing here searches: closures run when a question needs them.

use super::{Error, FromValue, IntoValue, Pure, Ranking};
use crate::graph::Rank;
use crate::procedure;
use crate::search::combinators::{bind, choice, either, normalise, truth};
use crate::value::Value;

impl Ranking {
    /// Truth, `!value`: that value at rank 0, and nothing else.
    pub fn certain<Marker>(value: impl IntoValue<Marker>) -> Self {
        Self::new(value.into_value().map(truth))
    }

    /// `(failure)`: everything is impossible.
    pub fn failure() -> Self {
        Self::new(Ok(choice([])))
    }

    /// `(either-of values)`: each value at rank 0. A ranking among them adds its own values.
    pub fn either<Marker>(values: impl IntoIterator<Item = impl IntoValue<Marker>>) -> Self {
        Self::new(values.into_iter().map(IntoValue::into_value).collect::<Result<Vec<_>, _>>().map(either))
    }

    /// `(assoc->rf pairs)`: each value at the least rank that is paired with it.
    pub fn from_ranks<Marker>(pairs: impl IntoIterator<Item = (impl IntoValue<Marker>, u64)>) -> Self {
        let arms =
            pairs.into_iter().map(|(value, rank)| Ok((Rank::new(rank), constant(value.into_value()?)?)));
        Self::new(arms.collect::<Result<Vec<_>, _>>().map(choice))
    }

    /// Ranked choice, `(nrm normal exc rank exceptional)`. Either arm may be a ranking or a plain
    /// value. `exceptional` is not called until everything less surprising has been found.
    pub fn normally<Marker, Arm: IntoValue<ArmMarker>, ArmMarker>(
        normal: impl IntoValue<Marker>,
        rank: u64,
        mut exceptional: impl FnMut() -> Arm + 'static,
    ) -> Self {
        let exceptional = move || exceptional().into_value();
        let arms = || {
            Ok([(Rank::ZERO, constant(normal.into_value()?)?), (Rank::new(rank), exceptional.into_value()?)])
        };
        Self::new(arms().map(choice))
    }

    /// Ranked let, `(rlet ((x self)) (body x))`: the values of each ranking that `body` returns,
    /// with the two ranks added up.
    pub fn and_then<T: FromValue>(&self, body: impl FnMut(T) -> Self + 'static) -> Self {
        self.map(body)
    }

    /// `($ function self)`: each result, at the least rank of a value that gives it.
    pub fn map<T: FromValue, U: IntoValue<Marker>, Marker>(
        &self,
        function: impl FnMut(T) -> U + 'static,
    ) -> Self {
        self.derive(|source| Ok(bind(source, function.into_value()?)))
    }

    /// Observation, `(observe predicate self)`: the values that satisfy `predicate`, normalised.
    pub fn observe<T: FromValue>(&self, mut predicate: impl FnMut(T) -> bool + 'static) -> Self {
        let keep = move |value: Value| -> Result<Value, Error> {
            Ok(if predicate(T::from_value(&value)?) { truth(value) } else { choice([]) }.into())
        };
        self.derive(|source| Ok(normalise(bind(source, keep.into_value()?))))
    }

    /// Ranked procedure call, `($ self arguments …)`, where the values of this ranking are
    /// procedures. The arguments are a tuple, or `()` for none.
    pub fn call<Marker>(&self, arguments: impl IntoValue<Marker>) -> Self {
        self.derive(|source| {
            let arguments = arguments.into_value()?;
            if arguments.as_list().is_none() && !arguments.is(&Value::VOID) {
                return Err(Error::mismatch(
                    "the arguments of a call are a tuple: write one as `(argument,)`",
                ));
            }
            let apply = move |procedure: Value| -> Result<Value, Error> {
                Ok(procedure::call(&procedure, &arguments.elements().collect::<Vec<_>>())?)
            };
            Ok(bind(source, apply.into_value()?))
        })
    }
}

/// A procedure of no arguments that returns `value`.
fn constant(value: Value) -> Result<Value, Error> {
    Pure(move || value.clone()).into_value()
}
