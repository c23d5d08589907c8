//! Reading data from text.

pub mod lexeme;
