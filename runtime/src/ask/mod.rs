//! Answering a question: choosing an evaluator, and running it under the limits of the program.

mod race;
pub(crate) mod sums;
