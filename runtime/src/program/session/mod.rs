//! The process that runs the entries of `rksc repl`, and what lasts from one to the next.
//!
//! Each entry is a small program in a shared library of its own. All of them, and the worker that
//! loads them, are linked to one copy of this runtime, so they have one heap.

pub(super) mod hashes;
pub(super) mod identities;
mod last;
pub mod library;
mod protocol;
#[cfg(unix)]
mod system;
#[cfg(unix)]
mod worker;

pub use identities::name_primitives;
pub use protocol::{ENTRY_POINT, Outcome, Request, file_name};
#[cfg(unix)]
pub use worker::serve;

use crate::primitive::Primitive;

/// The primitives that only entries use.
pub fn primitives() -> &'static [Primitive] {
    library::PRIMITIVES
}
