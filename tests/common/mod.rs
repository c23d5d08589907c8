//! What the tests of the `rksc` binary share.

use std::path::Path;
use std::process::{Command, Stdio};

/// `rksc`, with a cache under `target/` that all tests share.
pub fn rksc() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rksc"));
    command.env("RKSC_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache")).stdin(Stdio::null());
    command
}
