//! How far a port has got: in bytes, or once it counts lines, in lines, columns and characters.

use crate::value::Value;

const TAB_STOP: usize = 8;

/// The place of the next byte of a port.
#[derive(Clone, Copy, Default)]
pub(super) struct Location {
    /// How many bytes have passed, or characters if lines are counted. A return and a linefeed are one.
    passed: usize,
    /// From 1, if lines are counted.
    line: Option<usize>,
    column: usize,
    after_return: bool,
}

impl Location {
    pub fn counts_lines(&self) -> bool {
        self.line.is_some()
    }

    /// Starts afresh on line 1, unless lines are counted already.
    pub fn count_lines(&mut self) {
        if !self.counts_lines() {
            *self = Self { line: Some(1), ..Self::default() };
        }
    }

    pub fn pass(&mut self, bytes: &[u8]) {
        let Some(line) = &mut self.line else { return self.skip(bytes.len()) };
        for &byte in bytes {
            let after_return = std::mem::replace(&mut self.after_return, byte == b'\r');
            match byte {
                0x80..0xc0 => continue,
                b'\n' if after_return => continue,
                b'\n' | b'\r' => (*line, self.column) = (*line + 1, 0),
                b'\t' => self.column = (self.column + 1).next_multiple_of(TAB_STOP),
                _ => self.column += 1,
            }
            self.passed += 1;
        }
    }

    /// Passes `count` bytes of a port that does not count lines.
    pub fn skip(&mut self, count: usize) {
        self.passed += count;
    }

    /// What `port-next-location` returns.
    pub fn to_values(self) -> Value {
        let [line, column] =
            self.line.map_or([Value::FALSE, Value::FALSE], |line| [line.into(), self.column.into()]);
        Value::values([line, column, (self.passed + 1).into()])
    }
}
