//! Where tokens are in their file.
//!
//! This is all that the readers need of rustc and cannot get from `proc_macro2`, so the fuzzer runs
//! them with a module of its own in place of this one.

use proc_macro::Span;

/// A line and a column, from 1.
pub type Position = (usize, usize);

/// The position of the first character.
pub fn start(span: Span) -> Position {
    (span.line(), span.column())
}

/// The position just after the last character.
pub fn end(span: Span) -> Position {
    start(span.end())
}
