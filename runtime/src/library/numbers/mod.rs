//! The primitives that take and return nothing but numbers and booleans.
//!
//! The compiler relies on this: none of them reads data that can change, or keeps an argument.

pub mod arithmetic;
pub mod bitwise;
pub mod classes;
pub mod conversions;
pub mod functions;
