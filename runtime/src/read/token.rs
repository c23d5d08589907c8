//! Cutting input into the tokens of Racket's syntax for data.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::compound::Compound;
use super::input::Input;
use super::lexeme;
use crate::library::bytes::Bytes;
use crate::library::regexps::{Regexp, Syntax};
use crate::library::strings;
use crate::number;
use crate::raise::Result;
use crate::value::{Equivalence, Value};

pub(super) enum Token {
    Atom(Value),
    /// The start of a compound, with the bracket that is to close it.
    Open(Compound, char),
    Close(char),
    Prefix(Prefix),
    Dot,
    End,
}

/// What is done with the next datum.
#[derive(Clone, Copy)]
pub(super) enum Prefix {
    /// It follows this symbol in a list.
    Quote(&'static str),
    Box,
    Discard,
}

/// A token of the kinds that make up most data. Unlike a [`Token`], it fits in two registers.
pub(super) enum Common {
    Atom(Value),
    Open,
    Close,
    Dot,
}

/// Reads the next token straight from the buffer, if it is a common one and all of it is there.
/// `mutable` is for a string.
#[inline(always)]
pub(super) fn common(input: &mut Input, mutable: bool) -> Option<Common> {
    let start = input.pending().iter().position(|byte| !byte.is_ascii_whitespace())?;
    let rest = &input.pending()[start..];
    let ends_word = |next: Option<&u8>| matches!(next, Some(b' ' | b'\n' | b'\r' | b'\t' | b'(' | b')'));
    let (token, length) = match rest {
        [b'(', ..] => (Common::Open, 1),
        [b')', ..] => (Common::Close, 1),
        [b'"', body @ ..] => {
            let length = body.iter().position(|byte| matches!(byte, b'"' | b'\\'))?;
            let text = str::from_utf8(&body[..length]).ok().filter(|_| body[length] == b'"')?;
            (Common::Atom(string_value(text, mutable)), length + 2)
        }
        [b'|', body @ ..] => {
            let length =
                body.iter().position(|&byte| byte == b'|').filter(|&end| ends_word(body.get(end + 1)))?;
            (Common::Atom(Value::symbol(str::from_utf8(&body[..length]).ok()?)), length + 2)
        }
        _ => {
            let length = rest.iter().position(|&byte| !IS_PLAIN[usize::from(byte)]);
            let length = length.filter(|&end| end > 0 && ends_word(rest.get(end)))?;
            let token = match &rest[..length] {
                b"." => Common::Dot,
                b"#t" => Common::Atom(Value::TRUE),
                b"#f" => Common::Atom(Value::FALSE),
                [b'#', ..] => return None,
                word => {
                    let word = str::from_utf8(word).ok()?;
                    Common::Atom(number::parse(word, 10).unwrap_or_else(|| Value::symbol(word)))
                }
            };
            (token, length)
        }
    };
    input.advance(start + length);
    Some(token)
}

/// Whether each byte is a character that stands for itself in a symbol or a number.
static IS_PLAIN: [bool; 256] = {
    let (mut is_plain, mut byte) = ([false; 256], b'!');
    while byte <= b'~' {
        is_plain[byte as usize] = !lexeme::is_delimiter(byte as char) && !matches!(byte, b'|' | b'\\');
        byte += 1;
    }
    is_plain
};

/// The next token, of any kind.
pub(super) fn next(input: &mut Input, mutable: bool) -> Result<Token> {
    loop {
        let Some(c) = input.read_char()? else { return Ok(Token::End) };
        return Ok(match c {
            _ if lexeme::is_blank(c) => continue,
            ';' => {
                input.read_line(&[b"\n", b"\r"])?;
                continue;
            }
            '#' if accept(input, '|')? => {
                skip_block_comment(input)?;
                continue;
            }
            '#' => after_hash(input)?,
            ')' | ']' | '}' => Token::Close(c),
            '"' => Token::Atom(string_value(&string(input)?, mutable)),
            '\'' => Token::Prefix(Prefix::Quote("quote")),
            '`' => Token::Prefix(Prefix::Quote("quasiquote")),
            ',' if accept(input, '@')? => Token::Prefix(Prefix::Quote("unquote-splicing")),
            ',' => Token::Prefix(Prefix::Quote("unquote")),
            _ => match closer(c) {
                Some(close) => Token::Open(Compound::List, close),
                None => plain(&word(input, c)?),
            },
        });
    }
}

/// Equal strings that are not `mutable` are one string.
fn string_value(text: &str, mutable: bool) -> Value {
    thread_local! {
        static CONSTANTS: RefCell<FxHashMap<String, Value>> = RefCell::default();
    }
    let make = || strings::constant(text.chars());
    match mutable {
        true => text.into(),
        false => {
            CONSTANTS.with_borrow_mut(|constants| constants.entry(text.into()).or_insert_with(make).clone())
        }
    }
}

fn plain(word: &str) -> Token {
    if word == "." {
        return Token::Dot;
    }
    Token::Atom(number::parse(word, 10).unwrap_or_else(|| Value::symbol(&lexeme::symbol_name(word))))
}

fn after_hash(input: &mut Input) -> Result<Token> {
    match input.read_char_if(|c| matches!(c, ';' | '&' | '\'' | '\\'))? {
        Some(';') => return Ok(Token::Prefix(Prefix::Discard)),
        Some('&') => return Ok(Token::Prefix(Prefix::Box)),
        Some('\'') => return Ok(Token::Prefix(Prefix::Quote("syntax"))),
        Some(_) => return character(input).map(Token::Atom),
        None => {}
    }
    let word = word(input, '#')?;
    let compound = match &*word {
        "#" => Some(Compound::Vector),
        "#s" => Some(Compound::Prefab),
        "#hash" => Some(Compound::Hash(Equivalence::Equal)),
        "#hasheqv" => Some(Compound::Hash(Equivalence::Eqv)),
        "#hasheq" => Some(Compound::Hash(Equivalence::Eq)),
        _ => None,
    };
    if let Some(compound) = compound
        && let Some(close) = input.peek_char()?.and_then(closer)
    {
        input.advance(1);
        return Ok(Token::Open(compound, close));
    }
    Ok(Token::Atom(match &*word {
        "#t" | "#T" | "#true" => Value::TRUE,
        "#f" | "#F" | "#false" => Value::FALSE,
        "#" if accept(input, '"')? => bytes(input)?,
        "#rx" if accept(input, '"')? => Regexp::compile(&string(input)?, Syntax::Plain)?,
        "#px" if accept(input, '"')? => Regexp::compile(&string(input)?, Syntax::Perl)?,
        _ if word.starts_with("#:") => Value::keyword(&lexeme::symbol_name(&word[2..])),
        _ if word.starts_with("#%") => Value::symbol(&lexeme::symbol_name(&word)),
        _ => number::parse(&word, 10).ok_or_else(|| input.error(unreadable(&word)))?,
    }))
}

/// What is wrong with a word that starts with `#`.
fn unreadable(word: &str) -> String {
    let inexact = word.to_ascii_lowercase().replacen("#e", "#i", 1);
    match number::parse(&inexact, 10) {
        Some(_) => format!("`{word}` has no exact value, or an exponent past the limit of 100000"),
        None => format!("bad syntax `{word}`"),
    }
}

fn closer(open: char) -> Option<char> {
    match open {
        '(' => Some(')'),
        '[' => Some(']'),
        '{' => Some('}'),
        _ => None,
    }
}

fn accept(input: &mut Input, wanted: char) -> Result<bool> {
    Ok(input.read_char_if(|c| c == wanted)?.is_some())
}

/// The next character of a token that cannot end here.
fn inside(input: &mut Input, expected: &str) -> Result<char> {
    input.read_char()?.ok_or_else(|| input.error(format_args!("expected {expected} before the end")))
}

/// The token that starts with `first`, as it is spelt.
fn word(input: &mut Input, first: char) -> Result<String> {
    let (mut word, mut barred, mut next) = (String::new(), false, Some(first));
    while let Some(c) = next {
        word.push(c);
        barred ^= c == '|';
        if c == '\\' && !barred {
            word.push(inside(input, "a character after `\\`")?);
        }
        next = match barred {
            true => Some(inside(input, "a closing `|`")?),
            false => input.read_char_if(|c| !lexeme::is_delimiter(c))?,
        };
    }
    Ok(word)
}

fn character(input: &mut Input) -> Result {
    let first = inside(input, "a character after `#\\`")?;
    let mut spelling = String::from(first);
    while let Some(c) = input.read_char_if(|c| first.is_alphanumeric() && c.is_alphanumeric())? {
        spelling.push(c);
    }
    let meant = lexeme::character(&spelling).map(Value::char);
    meant.ok_or_else(|| input.error(format_args!("bad character constant `#\\{spelling}`")))
}

fn string(input: &mut Input) -> Result<String> {
    const CLOSE: &str = "a closing `\"`";
    let mut body = String::new();
    loop {
        match inside(input, CLOSE)? {
            '"' => return lexeme::unescape(&body).map_err(|problem| input.error(problem)),
            '\\' => body.extend(['\\', inside(input, CLOSE)?]),
            c => body.push(c),
        }
    }
}

fn bytes(input: &mut Input) -> Result {
    match string(input)?.chars().map(u8::try_from).collect() {
        Ok(bytes) => Ok(Bytes::constant(bytes)),
        Err(_) => Err(input.error("a character is out of range for a byte string")),
    }
}

fn skip_block_comment(input: &mut Input) -> Result<()> {
    let mut depth = 1_usize;
    while depth > 0 {
        match inside(input, "a closing `|#`")? {
            '|' if accept(input, '#')? => depth -= 1,
            '#' if accept(input, '|')? => depth += 1,
            _ => {}
        }
    }
    Ok(())
}
