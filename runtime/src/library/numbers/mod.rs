//! The primitives that return nothing but numbers and booleans.
//!
//! The compiler relies on this: no result from this module is, or holds, a ranking or a procedure.

pub mod arithmetic;
pub mod bitwise;
pub mod classes;
pub mod conversions;
pub mod functions;
pub mod measures;
pub mod predicates;
pub mod random;
