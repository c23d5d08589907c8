//! Compiles Ranked Scheme to Rust.

pub mod ast;
pub mod diagnostic;
pub mod expand;
pub mod read;
pub mod source;
