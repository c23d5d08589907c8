//! Compiles Ranked Scheme to Rust.

pub mod ast;
pub mod diagnostic;
pub mod source;
