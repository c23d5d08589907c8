//! Byte strings.

use std::cell::{Ref, RefCell};
use std::fmt::{self, Write};

use super::chars::in_order;
use super::strings::{Span, allowed_length, bad_index};
use crate::primitive::{Argument, Rest, arguments, primitives};
use crate::print::escape_letter;
use crate::raise::{Fault, Raise, Result};
use crate::value::{List, Opaque, Value};

/// A byte string.
pub(crate) struct Bytes {
    bytes: RefCell<Box<[u8]>>,
    mutable: bool,
}

impl Bytes {
    /// A new mutable byte string.
    pub fn fresh(bytes: impl Into<Box<[u8]>>) -> Value {
        Value::opaque(Self { bytes: RefCell::new(bytes.into()), mutable: true })
    }

    /// A new immutable byte string.
    pub fn constant(bytes: Box<[u8]>) -> Value {
        Value::opaque(Self { bytes: RefCell::new(bytes), mutable: false })
    }

    #[inline]
    pub fn get(&self) -> Ref<'_, [u8]> {
        Ref::map(self.bytes.borrow(), |bytes| &**bytes)
    }
}

impl Opaque for Bytes {
    fn describe(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes = self.get();
        out.write_str("#\"")?;
        for (index, &byte) in bytes.iter().enumerate() {
            match (escape_letter(byte.into()), byte, bytes.get(index + 1)) {
                (Some(letter), ..) => write!(out, "\\{letter}"),
                (_, b' '..=b'~', _) => out.write_char(byte.into()),
                (.., Some(b'0'..=b'7')) => write!(out, "\\{byte:03o}"),
                _ => write!(out, "\\{byte:o}"),
            }?;
        }
        out.write_char('"')
    }
}

impl Value {
    /// A new mutable string from UTF-8, with U+FFFD for what is malformed.
    pub(crate) fn decoded(bytes: &[u8]) -> Self {
        Self::from(&*String::from_utf8_lossy(bytes))
    }
}

arguments! {
    &'a Bytes: "bytes?" => |value| value.as_opaque();
    u8: "byte?" => |value| value.as_small()?.try_into().ok();
}

fn of_values<'a>(values: impl Iterator<Item = &'a Value>) -> Result {
    values.map(u8::expect).collect::<Result<Vec<_>>>().map(Bytes::fresh)
}

fn part(bytes: &Value, span: Span) -> Result<Vec<u8>> {
    let all = <&Bytes>::expect(bytes)?.get();
    Ok(all[span.within(all.len(), bytes)?].to_vec())
}

primitives!(
    /// Whether `value` is a byte string.
    #[scheme("bytes?", Pure)]
    fn is_bytes(value: &Value) -> bool {
        value.as_opaque::<Bytes>().is_some()
    }

    /// Whether `value` is an integer from 0 to 255.
    #[scheme("byte?", Pure)]
    fn is_byte(value: &Value) -> bool {
        u8::read(value).is_some()
    }

    /// A byte string of the arguments.
    #[scheme("bytes", Makes(Strings))]
    fn bytes(bytes: Rest) -> Result {
        of_values(bytes.iter().copied())
    }

    /// A byte string of `length` copies of `byte`.
    #[scheme("make-bytes", Makes(Strings))]
    fn make_bytes(length: usize, byte: Option<u8>) -> Result {
        Ok(Bytes::fresh(vec![byte.unwrap_or(0); allowed_length(length)?]))
    }

    /// How many bytes `bytes` has.
    #[scheme("bytes-length", Pure)]
    #[inline]
    fn bytes_length(bytes: &Bytes) -> usize {
        bytes.get().len()
    }

    /// The byte at `index`, counting from 0.
    #[scheme("bytes-ref", Pure)]
    #[inline]
    fn bytes_ref(bytes: &Value, index: usize) -> Result<usize> {
        let all = <&Bytes>::expect(bytes)?.get();
        all.get(index).map(|&byte| byte.into()).ok_or_else(|| bad_index(index, all.len(), bytes))
    }

    /// Replaces the byte at `index`.
    #[scheme("bytes-set!", Changes(Strings))]
    #[inline]
    fn bytes_set(bytes: &Value, index: usize, byte: u8) -> Result<()> {
        let target = bytes.as_opaque::<Bytes>().filter(|target| target.mutable);
        let target = target.ok_or_else(|| Raise::contract("mutable-bytevector?", bytes))?;
        if index >= target.get().len() {
            return Err(bad_index(index, target.get().len(), bytes));
        }
        target.bytes.borrow_mut()[index] = byte;
        Ok(())
    }

    /// The bytes from `start` up to `end`, or to the end of `bytes`.
    #[scheme("subbytes", Makes(Strings))]
    fn subbytes(bytes: &Value, start: usize, end: Option<usize>) -> Result {
        part(bytes, Span { start: Some(start), end }).map(Bytes::fresh)
    }

    /// A mutable copy of `bytes`.
    #[scheme("bytes-copy", Makes(Strings))]
    fn bytes_copy(bytes: &Bytes) -> Value {
        Bytes::fresh(&*bytes.get())
    }

    /// The byte strings, joined.
    #[scheme("bytes-append", Makes(Strings))]
    fn bytes_append(parts: Rest) -> Result {
        let mut joined = Vec::new();
        for part in parts {
            let part = <&Bytes>::expect(part)?.get();
            allowed_length(joined.len() + part.len())?;
            joined.extend_from_slice(&part);
        }
        Ok(Bytes::fresh(joined))
    }

    /// A list of the bytes.
    #[scheme("bytes->list", Pure)]
    fn bytes_to_list(bytes: &Bytes) -> Value {
        Value::list(bytes.get().iter().map(|&byte| Value::small(byte.into())))
    }

    /// A byte string of the elements of `list`.
    #[scheme("list->bytes", Makes(Strings))]
    fn list_to_bytes(list: List) -> Result {
        of_values(list.into_iter())
    }

    /// Whether the byte strings are all the same.
    #[scheme("bytes=?", Pure)]
    fn bytes_equal(first: &Bytes, others: Rest) -> Result<bool> {
        in_order(first, others, |a, b| *a.get() == *b.get())
    }

    /// Whether the byte strings increase.
    #[scheme("bytes<?", Pure)]
    fn bytes_less(first: &Bytes, others: Rest) -> Result<bool> {
        in_order(first, others, |a, b| *a.get() < *b.get())
    }

    /// Whether the byte strings decrease.
    #[scheme("bytes>?", Pure)]
    fn bytes_greater(first: &Bytes, others: Rest) -> Result<bool> {
        in_order(first, others, |a, b| *a.get() > *b.get())
    }

    /// `string` in UTF-8.
    #[scheme("string->bytes/utf-8", Makes(Strings))]
    fn string_to_utf8(string: String) -> Value {
        Bytes::fresh(string.into_bytes())
    }

    /// How many bytes `string` takes in UTF-8.
    #[scheme("string-utf-8-length", Pure)]
    fn string_utf8_length(string: String) -> usize {
        string.len()
    }

    /// The text of the UTF-8 from `start` to `end`. A malformed byte becomes `stand-in`, or is an
    /// error if that is `#f`.
    #[scheme("bytes->string/utf-8", Makes(Strings))]
    fn utf8_to_string(
        bytes: &Value,
        stand_in: Option<&Value>,
        start: Option<usize>,
        end: Option<usize>,
    ) -> Result<String> {
        let stand_in = stand_in.filter(|given| given.is_true()).map(char::expect).transpose()?;
        let mut text = String::new();
        for chunk in part(bytes, Span { start, end })?.utf8_chunks() {
            text.push_str(chunk.valid());
            for _ in chunk.invalid() {
                text.push(stand_in.ok_or_else(|| {
                    let problem = "byte string is not a well-formed UTF-8 encoding";
                    Raise::fault(Fault::Contract, format_args!("{problem}\n  byte string: {}", bytes.brief()))
                })?);
            }
        }
        Ok(text)
    }

    /// A byte for each character of `string`, whose code points must be below 256.
    #[scheme("string->bytes/latin-1", Makes(Strings))]
    fn string_to_latin1(string: String) -> Result {
        let bytes: Option<Vec<u8>> = string.chars().map(|c| c.try_into().ok()).collect();
        bytes
            .map(Bytes::fresh)
            .ok_or_else(|| Raise::fault(Fault::Contract, "string cannot be encoded in Latin-1"))
    }

    /// A character for each byte.
    #[scheme("bytes->string/latin-1", Makes(Strings))]
    fn latin1_to_string(bytes: &Bytes) -> Value {
        Value::string(bytes.get().iter().copied().map(char::from))
    }
);
