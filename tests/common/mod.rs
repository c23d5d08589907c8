//! What the tests of the `rksc` binary share.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// `rksc`, with the shared cache and no input. One runtime serves both `run` and `build`.
pub fn rksc() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rksc"));
    command.env("RKSC_CACHE", cache()).env("RKSC_PORTABLE", "1").stdin(Stdio::null());
    command
}

/// The cache that all tests share, under `target/`.
pub fn cache() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache")
}
