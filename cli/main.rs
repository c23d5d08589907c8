//! The `rksc` command.

fn main() {}
