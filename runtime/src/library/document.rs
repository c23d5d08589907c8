//! The whole text of a data file, however it was saved, and the errors that point into it.

use std::fmt::Display;

use super::ports::InputPort;
use crate::raise::{Fault, Raise, Result};

/// Text that has no byte order mark, and whose lines end in `\n`.
pub(super) struct Document {
    name: Box<str>,
    pub text: String,
}

/// How files that are no plain text start, and what to say of each.
const SIGNATURES: [(&[u8], &str); 3] = [
    (b"\x1f\x8b", "this is compressed; unpack it first"),
    (b"PK\x03\x04", "this is a workbook or another zip archive; save it as text"),
    (b"\xd0\xcf\x11\xe0", "this is a workbook; save it as text"),
];

impl Document {
    /// All that is left in `port`, which must be UTF-8.
    pub fn read(port: &InputPort) -> Result<Self> {
        InputPort::reading(Some(port), |input| {
            let name = input.name.clone();
            let bytes = input.read_bytes(usize::MAX)?;
            let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
            let mut text = valid.trim_start_matches('\u{feff}').to_owned();
            if text.contains('\r') {
                text = text.replace("\r\n", "\n").replace('\r', "\n");
            }
            let document = Self { name, text };
            match SIGNATURES.iter().find(|(signature, _)| bytes.starts_with(signature)) {
                Some((_, problem)) => Err(document.error(0, problem)),
                None if bytes[..bytes.len().min(4)].contains(&0) || bytes.starts_with(b"\xff\xfe") => {
                    Err(document.error(0, "this looks like UTF-16; save it as UTF-8"))
                }
                None if valid.len() < bytes.len() => {
                    Err(document.error(document.text.len(), "this is not UTF-8; save it as UTF-8"))
                }
                None => match document.text.find('\0') {
                    Some(offset) => {
                        Err(document.error(offset, "this line has a NUL character, which is no text"))
                    }
                    None => Ok(document),
                },
            }
        })
    }

    /// The error for a fault in the line that holds the byte at `offset`.
    #[cold]
    pub fn error(&self, offset: usize, problem: impl Display) -> Raise {
        let line = 1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        Raise::message(Fault::User, format_args!("{}:{line}: {problem}", self.name))
    }
}
