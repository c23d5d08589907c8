//! The `ranked!` macro.
