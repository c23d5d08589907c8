//! A buffered source of bytes that can be looked into as far as need be, and read as UTF-8.

use std::io::{ErrorKind, Read};

use crate::raise::{Fault, Raise, Result};

const BLOCK: usize = 1 << 16;
/// The most that is held at once, so that an endless device does not use up the memory.
const MOST_BYTES: usize = 1 << 30;

/// What an input port reads from.
pub(crate) struct Input {
    /// What errors call it.
    pub name: Box<str>,
    buffer: Vec<u8>,
    /// How much of the buffer has been read.
    position: usize,
    /// How many lines ended before the start of the buffer.
    earlier_lines: usize,
    /// Where more bytes come from, until they run out.
    source: Option<Box<dyn Read>>,
}

impl Input {
    pub fn of_bytes(bytes: Vec<u8>) -> Self {
        Self { name: "string".into(), buffer: bytes, position: 0, earlier_lines: 0, source: None }
    }

    pub fn of_source(name: &str, source: Box<dyn Read>) -> Self {
        Self { name: name.into(), source: Some(source), ..Self::of_bytes(Vec::new()) }
    }

    /// The bytes that have arrived and have not been read.
    #[inline]
    pub fn pending(&self) -> &[u8] {
        &self.buffer[self.position..]
    }

    /// Passes over the first `count` pending bytes.
    #[inline]
    pub fn advance(&mut self, count: usize) {
        self.position += count;
    }

    /// Waits for more bytes. False if there are none.
    pub fn fill(&mut self) -> Result<bool> {
        let Some(source) = &mut self.source else { return Ok(false) };
        self.earlier_lines += count_lines(&self.buffer[..self.position]);
        self.buffer.drain(..std::mem::take(&mut self.position));
        let held = self.buffer.len();
        if held >= MOST_BYTES {
            let limit = MOST_BYTES >> 30;
            return Err(Raise::fault(
                Fault::OutOfMemory,
                format_args!("cannot read over {limit} GiB at once"),
            ));
        }
        self.buffer.resize(held + BLOCK, 0);
        let outcome = source.read(&mut self.buffer[held..]);
        self.buffer.truncate(held + outcome.as_ref().unwrap_or(&0));
        match outcome {
            Ok(0) => self.source = None,
            Err(error) if error.kind() != ErrorKind::Interrupted => {
                let message = format!("error reading from {}\n  system error: {error}", self.name);
                return Err(Raise::fault(Fault::Filesystem, message));
            }
            _ => {}
        }
        Ok(self.source.is_some())
    }

    /// The pending bytes, once there are `count` of them or no more are to come.
    #[inline]
    pub fn ahead(&mut self, count: usize) -> Result<&[u8]> {
        while self.pending().len() < count && self.fill()? {}
        Ok(self.pending())
    }

    /// The character that starts `skip` bytes on, and its length. A stray byte is U+FFFD.
    #[inline]
    pub fn char_at(&mut self, skip: usize) -> Result<Option<(char, usize)>> {
        let Some(&lead) = self.ahead(skip + 1)?.get(skip) else { return Ok(None) };
        if lead.is_ascii() {
            return Ok(Some((lead.into(), 1)));
        }
        let length = lead.leading_ones() as usize;
        let bytes = self.ahead(skip + length)?.get(skip..skip + length);
        let decoded = bytes.and_then(|bytes| str::from_utf8(bytes).ok()?.chars().next());
        Ok(Some(decoded.map_or((char::REPLACEMENT_CHARACTER, 1), |c| (c, length))))
    }

    pub fn peek_char(&mut self) -> Result<Option<char>> {
        Ok(self.char_at(0)?.map(|(c, _)| c))
    }

    /// Reads the next character if it passes `test`.
    pub fn read_char_if(&mut self, test: impl FnOnce(char) -> bool) -> Result<Option<char>> {
        let Some((c, length)) = self.char_at(0)?.filter(|&(c, _)| test(c)) else { return Ok(None) };
        self.advance(length);
        Ok(Some(c))
    }

    pub fn read_char(&mut self) -> Result<Option<char>> {
        self.read_char_if(|_| true)
    }

    /// Reads `count` bytes, or all that are left if they are fewer.
    pub fn read_bytes(&mut self, count: usize) -> Result<&[u8]> {
        let (count, start) = (self.ahead(count)?.len().min(count), self.position);
        self.advance(count);
        Ok(&self.buffer[start..self.position])
    }

    /// Reads a line and the first of `endings` that fits after it, and returns the line.
    pub fn read_line(&mut self, endings: &[&[u8]]) -> Result<Option<&[u8]>> {
        let mut length = 0;
        let ending = 'search: loop {
            let unseen = &self.ahead(length + 1)?[length..];
            if unseen.is_empty() {
                break 0;
            }
            let Some(offset) = unseen.iter().position(|byte| matches!(byte, b'\n' | b'\r')) else {
                length += unseen.len();
                continue;
            };
            length += offset;
            for ending in endings {
                // The first test keeps a terminal from being asked for a byte too many.
                if self.pending()[length] == ending[0]
                    && self.ahead(length + ending.len())?[length..].starts_with(ending)
                {
                    break 'search ending.len();
                }
            }
            length += 1;
        };
        let line = self.read_bytes(length + ending)?;
        Ok((!line.is_empty()).then_some(&line[..length]))
    }

    /// The error for faulty text on the line that has been reached.
    #[cold]
    pub fn error(&self, problem: impl std::fmt::Display) -> Raise {
        let line = 1 + self.earlier_lines + count_lines(&self.buffer[..self.position]);
        Raise::fault(Fault::Read, format_args!("{problem}\n  at: line {line} of {}", self.name))
    }
}

fn count_lines(bytes: &[u8]) -> usize {
    // Sums of bytes are made many at once.
    let in_chunk = |chunk: &[u8]| chunk.iter().map(|&byte| u8::from(byte == b'\n')).sum::<u8>();
    bytes.chunks(u8::MAX.into()).map(|chunk| usize::from(in_chunk(chunk))).sum()
}
