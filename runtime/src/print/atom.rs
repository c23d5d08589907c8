//! Printing the values that have no parts to print.

use std::fmt::{self, Write};

use unicode_general_category::{GeneralCategory, get_general_category};

use crate::library::bytes::Bytes;
use crate::library::chars::is_graphic;
use crate::library::paths::Path;
use crate::number;
use crate::read::lexeme::{ESCAPES, character_name, is_delimiter};
use crate::value::{Opaque, Value, View};

/// Appends `value` as `display` shows it.
pub(super) fn display(out: &mut String, value: &Value) -> fmt::Result {
    match value.view() {
        View::Str(string) => out.extend(string.chars().iter()),
        View::Char(c) => out.push(c),
        View::Symbol(symbol) => out.push_str(&symbol.0),
        View::Keyword(keyword) => out.extend(["#:", &keyword.0]),
        _ => match (value.as_opaque::<Bytes>(), value.as_opaque::<Path>()) {
            (Some(bytes), _) => out.push_str(&String::from_utf8_lossy(&bytes.get())),
            (_, Some(path)) => write!(out, "{}", path.0.display())?,
            _ => write(out, value)?,
        },
    }
    Ok(())
}

/// Appends `value` as `write` shows it.
pub(super) fn write(out: &mut String, value: &Value) -> fmt::Result {
    match value.view() {
        View::Null => out.write_str("()"),
        View::Void => out.write_str("#<void>"),
        View::Eof => out.write_str("#<eof>"),
        View::Bool(truth) => out.write_str(if truth { "#t" } else { "#f" }),
        View::Small(n) => write!(out, "{n}"),
        View::Float(_) | View::Big(_) | View::Ratio(_) => out.write_str(&number::to_string(value, 10)),
        View::Char(c) => match character_name(c) {
            Some(name) => write!(out, "#\\{name}"),
            None if is_graphic(c) => write!(out, "#\\{c}"),
            None => write!(out, "#{}", Code(c)),
        },
        View::Str(string) => write!(out, "{}", Quoted(&string.chars())),
        View::Symbol(symbol) => name(out, &symbol.0, reads_as_something_else(&symbol.0)),
        View::Keyword(keyword) => {
            out.push_str("#:");
            name(out, &keyword.0, false)
        }
        View::Procedure(_) => match crate::library::procedures::name(value).filter(|name| !name.is_empty()) {
            Some(name) => write!(out, "#<procedure:{name}>"),
            None => out.write_str("#<procedure>"),
        },
        View::Struct(instance) => write!(out, "#<{}>", instance.head.name),
        View::StructType(struct_type) => write!(out, "#<struct-type:{}>", struct_type.name),
        View::Opaque(opaque) => write!(out, "{}", Described(&**opaque)),
        View::Values(_) => out.write_str("#<values>"),
        View::Internal => out.write_str("#<ranking>"),
        View::Pair(_) | View::Vector(_) | View::Box(_) | View::Table(_) => unreachable!("these have parts"),
    }
}

/// Shows characters as a string literal.
struct Quoted<'a>(&'a [char]);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_char('"')?;
        for &c in self.0 {
            match escape_letter(c) {
                Some(letter) => write!(out, "\\{letter}")?,
                None if is_graphic(c) || get_general_category(c) == GeneralCategory::SpaceSeparator => {
                    out.write_char(c)?;
                }
                None => Code(c).fmt(out)?,
            }
        }
        out.write_char('"')
    }
}

/// What follows the backslash, if a string literal escapes `c` by one letter.
pub(crate) fn escape_letter(c: char) -> Option<char> {
    ESCAPES.iter().find(|&&(_, meant)| meant == c).map(|&(letter, _)| letter)
}

/// Shows a character as an escape with its code point.
struct Code(char);

impl fmt::Display for Code {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match u32::from(self.0) {
            code @ ..=0xffff => write!(out, "\\u{code:04X}"),
            code => write!(out, "\\U{code:08X}"),
        }
    }
}

struct Described<'a>(&'a dyn Opaque);

impl fmt::Display for Described<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.describe(out)
    }
}

fn reads_as_something_else(name: &str) -> bool {
    match name.as_bytes() {
        [] | b"." | b"+i" | b"-i" => true,
        [b'#', rest @ ..] => !rest.starts_with(b"%"),
        [b'0'..=b'9' | b'+' | b'-' | b'.', ..] => number::parse(name, 10).is_some(),
        _ => false,
    }
}

/// Writes the name of a symbol or keyword so that it reads back.
fn name(out: &mut String, name: &str, ambiguous: bool) -> fmt::Result {
    let special = |c| is_delimiter(c) || matches!(c, '|' | '\\');
    if !ambiguous && !name.contains(special) {
        return out.write_str(name);
    }
    if !name.contains('|') {
        return write!(out, "|{name}|");
    }
    for (index, c) in name.char_indices() {
        if special(c) || ambiguous && index == 0 {
            out.push('\\');
        }
        out.push(c);
    }
    Ok(())
}
