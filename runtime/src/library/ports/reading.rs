//! Reading bytes, characters, lines and data from ports.

use super::{InputPort, OutputPort};
use crate::library::bytes::Bytes;
use crate::primitive::{Argument, Procedure, arguments, primitives};
use crate::raise::Result;
use crate::read::{self, Input};
use crate::value::Value;

/// The byte sequences that end a line, the longest first.
#[derive(Clone, Copy)]
pub(super) struct LineMode(&'static [&'static [u8]]);

impl LineMode {
    const LINEFEED: Self = Self(&[b"\n"]);

    /// A list of the lines that are left.
    pub fn read_all(self, input: &mut Input) -> Result {
        let mut lines = Vec::new();
        while let Some(line) = input.read_line(self.0)? {
            lines.push(Value::decoded(line));
        }
        Ok(Value::list(lines))
    }
}

arguments! {
    LineMode: "(or/c 'linefeed 'return 'return-linefeed 'any 'any-one)" => |value| match value.as_symbol()? {
        "linefeed" => Some(LineMode::LINEFEED),
        "return" => Some(LineMode(&[b"\r"])),
        "return-linefeed" => Some(LineMode(&[b"\r\n"])),
        "any" => Some(LineMode(&[b"\r\n", b"\n", b"\r"])),
        "any-one" => Some(LineMode(&[b"\n", b"\r"])),
        _ => None,
    };
}

/// A list of what `reader`, or else `read`, gets from `port` until it ends.
pub(super) fn read_to_list(reader: Option<Procedure>, port: &Value) -> Result {
    let mut data = Vec::new();
    loop {
        let datum = match reader {
            Some(reader) => reader.call(&[port])?,
            None => InputPort::reading(Some(Argument::expect(port)?), |input| read::next(input, true))?,
        };
        if datum.is(&Value::EOF) {
            return Ok(Value::list(data));
        }
        data.push(datum);
    }
}

fn or_eof(read: Option<impl Into<Value>>) -> Value {
    read.map_or(Value::EOF, Into::into)
}

/// Up to `count` characters that start `skip` bytes on, and the bytes that they take up.
fn string_ahead(input: &mut Input, count: usize, skip: usize) -> Result<(Value, usize)> {
    let (mut chars, mut length) = (Vec::new(), 0);
    while chars.len() < count
        && let Some((c, size)) = input.char_at(skip + length)?
    {
        chars.push(c);
        length += size;
    }
    Ok((if length == 0 && count > 0 { Value::EOF } else { Value::string(chars) }, length))
}

primitives!(
    /// The value of `eof`.
    #[scheme("#%eof", Pure)]
    fn eof() -> Value {
        Value::EOF
    }

    /// Whether `value` is `eof`.
    #[scheme("eof-object?", Pure)]
    #[inline]
    fn is_eof_object(value: &Value) -> bool {
        value.is(&Value::EOF)
    }

    /// Reads a datum in the syntax that `write` writes, or returns `eof`.
    #[scheme("read", Impure)]
    fn read_datum(port: Option<&InputPort>) -> Result {
        InputPort::reading(port, |input| read::next(input, true))
    }

    /// Reads a line and returns it without its ending, or returns `eof`. `mode` says what ends a
    /// line: `'linefeed` (the default), `'return`, `'return-linefeed`, `'any` or `'any-one`.
    #[scheme("read-line", Impure)]
    fn read_line(port: Option<&InputPort>, mode: Option<LineMode>) -> Result {
        let endings = mode.unwrap_or(LineMode::LINEFEED).0;
        InputPort::reading(port, |input| Ok(or_eof(input.read_line(endings)?.map(Value::decoded))))
    }

    /// As `read-line`, but returns a byte string.
    #[scheme("read-bytes-line", Impure)]
    fn read_bytes_line(port: Option<&InputPort>, mode: Option<LineMode>) -> Result {
        let endings = mode.unwrap_or(LineMode::LINEFEED).0;
        InputPort::reading(port, |input| Ok(or_eof(input.read_line(endings)?.map(Bytes::fresh))))
    }

    /// Reads a character, or returns `eof`.
    #[scheme("read-char", Impure)]
    fn read_char(port: Option<&InputPort>) -> Result {
        InputPort::reading(port, |input| input.read_char().map(or_eof))
    }

    /// The character that starts `skip` bytes on, or `eof`. It stays in the port.
    #[scheme("peek-char", Impure)]
    fn peek_char(port: Option<&InputPort>, skip: Option<usize>) -> Result {
        InputPort::reading(port, |input| Ok(or_eof(input.char_at(skip.unwrap_or(0))?.map(|(c, _)| c))))
    }

    /// Reads a byte, or returns `eof`.
    #[scheme("read-byte", Impure)]
    fn read_byte(port: Option<&InputPort>) -> Result {
        InputPort::reading(port, |input| Ok(or_eof(input.read_bytes(1)?.first().copied().map(usize::from))))
    }

    /// The byte that is `skip` bytes on, or `eof`. It stays in the port.
    #[scheme("peek-byte", Impure)]
    fn peek_byte(port: Option<&InputPort>, skip: Option<usize>) -> Result {
        let skip = skip.unwrap_or(0);
        InputPort::reading(port, |input| {
            Ok(or_eof(input.ahead(skip + 1)?.get(skip).copied().map(usize::from)))
        })
    }

    /// Reads up to `count` characters, or returns `eof` if there are none.
    #[scheme("read-string", Impure)]
    fn read_string(count: usize, port: Option<&InputPort>) -> Result {
        InputPort::reading(port, |input| {
            let (string, length) = string_ahead(input, count, 0)?;
            input.advance(length);
            Ok(string)
        })
    }

    /// Up to `count` characters that start `skip` bytes on, or `eof`. They stay in the port.
    #[scheme("peek-string", Impure)]
    fn peek_string(count: usize, skip: usize, port: Option<&InputPort>) -> Result {
        InputPort::reading(port, |input| Ok(string_ahead(input, count, skip)?.0))
    }

    /// Reads up to `count` bytes, or returns `eof` if there are none.
    #[scheme("read-bytes", Impure)]
    fn read_bytes(count: usize, port: Option<&InputPort>) -> Result {
        InputPort::reading(port, |input| {
            let bytes = input.read_bytes(count)?;
            Ok(if bytes.is_empty() && count > 0 { Value::EOF } else { Bytes::fresh(bytes) })
        })
    }

    /// Reads all the text that is left in `port`.
    #[scheme("#%port->string", Impure)]
    fn port_to_string(port: &InputPort) -> Result {
        InputPort::reading(Some(port), |input| input.read_bytes(usize::MAX).map(Value::decoded))
    }

    /// Reads all the bytes that are left in `port`.
    #[scheme("port->bytes", Impure)]
    fn port_to_bytes(port: Option<&InputPort>) -> Result {
        InputPort::reading(port, |input| input.read_bytes(usize::MAX).map(Bytes::fresh))
    }

    /// Reads all the lines that are left in `port`.
    #[scheme("#%port->lines", Impure)]
    fn port_to_lines(port: &InputPort, mode: LineMode) -> Result {
        InputPort::reading(Some(port), |input| mode.read_all(input))
    }

    /// A list of what `reader`, by default `read`, gets from `port` before `eof`.
    #[scheme("port->list", Impure)]
    fn port_to_list(reader: Option<Procedure>, port: Option<&Value>) -> Result {
        read_to_list(reader, &port.cloned().unwrap_or_else(|| super::CURRENT_INPUT.with(|port| port.get())))
    }

    /// Copies all that is left in `source` to `target`.
    #[scheme("copy-port", Impure)]
    fn copy_port(source: &InputPort, target: &OutputPort) -> Result<()> {
        InputPort::reading(Some(source), |input| {
            while let count @ 1.. = input.ahead(1)?.len() {
                target.write(input.read_bytes(count)?)?;
            }
            Ok(())
        })
    }
);
