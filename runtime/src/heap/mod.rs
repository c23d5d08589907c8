//! How a value is laid out in memory. All of the crate's `unsafe` code is in this module.
//!
//! A [`Value`] is one word, whose low three bits say what it is:
//!
//! | bits  | meaning                                            |
//! |-------|----------------------------------------------------|
//! | `xx1` | an integer of 63 bits                              |
//! | `110` | a float of everyday magnitude                      |
//! | `010` | a character, a boolean, another constant or an unknown |
//! | `100` | a pointer to a pair                                |
//! | `000` | a pointer to any other object, which names its kind |
//!
//! Pairs and objects are counted references into a pool that belongs to one thread, so a value is
//! neither `Send` nor `Sync`.
#![allow(unsafe_code)]

mod allocator;
mod lend;
mod object;
mod pool;
mod slot;
mod word;

pub use allocator::Allocator;
pub(crate) use lend::{lend_watch, with_borrowed_watch};
pub use object::{Gc, Head, Object, Record, View};
pub(crate) use pool::prepare_thread;
pub use slot::Slot;
pub use word::{Lent, Pair, Value};
