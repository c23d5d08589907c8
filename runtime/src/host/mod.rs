//! What a Rust program sees of a model: [`Ranking`], its [`Budget`] and [`Error`], and the
//! conversions [`IntoValue`] and [`FromValue`].
//!
//! The two functions here are what `ranked!` and `compile_file` generate calls to.

mod budget;
mod combinators;
mod convert;
mod deserialize;
mod error;
mod explain;
mod inquiry;
mod ranking;
mod serialize;
mod splice;

pub use budget::Budget;
pub use convert::{FromValue, IntoValue, Pure, Symbol};
pub use error::{Error, ErrorKind, Location};
pub use ranking::{Chains, Estimate, Iter, Ranked, Ranking};
#[doc(hidden)]
pub use splice::Splice;

use crate::library::ports::flush_all;
use crate::stack::on_large_stack;
use crate::value::Value;
use crate::{procedure, raise};

/// Runs a model's top level, the first time on each thread, and returns one of its values.
pub type Getter = fn() -> raise::Result;

/// Calls a model's function or, without `arguments`, reads a model's variable.
#[doc(hidden)]
pub fn enter<const N: usize>(
    getter: Getter,
    arguments: Option<[Result<Value, Error>; N]>,
) -> Result<Ranking, Error> {
    let arguments =
        arguments.map(|arguments| arguments.into_iter().collect::<Result<Vec<_>, _>>()).transpose()?;
    apply(getter, arguments.as_deref())
}

/// Evaluates the body of a `ranked!`, whose questions report any error.
#[doc(hidden)]
pub fn evaluate<const N: usize>(getter: Getter, splices: [Result<Value, Error>; N]) -> Ranking {
    enter(getter, Some(splices)).unwrap_or_else(Ranking::from)
}

fn apply(getter: Getter, arguments: Option<&[Value]>) -> Result<Ranking, Error> {
    run(|| {
        let value = getter()?;
        Ok(Ranking::lift(match arguments {
            Some(arguments) => procedure::call(&value, &arguments.iter().collect::<Vec<_>>())?,
            None => value,
        }))
    })
}

/// Runs Scheme code for the host, and leaves none of the model's output in a buffer.
fn run<T>(code: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    on_large_stack(|| {
        crate::search::expect_sums();
        let result = code();
        let flushed = flush_all();
        result.and_then(|result| Ok(flushed.map(|()| result)?))
    })
}
