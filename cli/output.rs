//! Writing to standard output and standard error.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use anyhow::{Context, Result};

/// Writes to standard output. A reader that has gone, as after `| head`, is no fault.
pub fn print(text: impl AsRef<[u8]>) -> Result<()> {
    match io::stdout().write_all(text.as_ref()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Writes to standard error, with colour only where it is wanted.
pub fn tell(message: impl Display) {
    // If this fails there is nowhere left to say so.
    let _ = anstream::stderr().write_all(message.to_string().as_bytes());
}
