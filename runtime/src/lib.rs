//! The runtime of Ranked Scheme: values, rankings, the search and the library.

mod ask;
mod collector;
pub mod explain;
pub mod factors;
pub mod graph;
mod ground;
mod heap;
#[cfg(feature = "host")]
pub mod host;
pub mod library;
pub mod number;
pub mod ops;
pub mod primitive;
mod print;
pub mod procedure;
mod program;
pub mod raise;
pub mod read;
mod sampling;
pub mod search;
pub mod stack;
mod sums;
pub mod symbolic;
pub mod value;

pub use explain::{Exception, Explanation};
pub use heap::Allocator;
#[cfg(feature = "host")]
pub use host::{
    Budget, Chains, Error, ErrorKind, Estimate, FromValue, IntoValue, Pure, Ranked, Ranking, Symbol,
};
pub use program::{server, session, settings};
pub use value::Value;
