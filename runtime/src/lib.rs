//! The runtime of Ranked Scheme: values, rankings, the search and the library.

mod heap;
pub mod library;
pub mod number;
pub mod ops;
pub mod primitive;
mod print;
pub mod procedure;
mod program;
pub mod raise;
pub mod read;
pub mod search;
pub mod stack;
pub mod value;

pub use value::Value;
