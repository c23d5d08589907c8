//! The words, marks and numbers of a network's file.

use std::fmt::Display;

use crate::library::document::Document;
use crate::raise::{Raise, Result};

/// A place in a file, which is always at the start of a token or at the end.
pub(super) struct Scanner<'a> {
    pub document: &'a Document,
    pub offset: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(document: &'a Document) -> Self {
        let mut scanner = Self { document, offset: 0 };
        scanner.advance(0);
        scanner
    }

    pub fn rest(&self) -> &'a str {
        &self.document.text[self.offset..]
    }

    /// Passes over `length` bytes, and then any white space and comments. An open comment is a token.
    pub fn advance(&mut self, length: usize) {
        let mut rest = &self.rest()[length..];
        loop {
            rest = rest.trim_ascii_start();
            rest = match rest.as_bytes() {
                [b'/', b'/', ..] => rest.split_once('\n').map_or("", |(_, after)| after),
                [b'/', b'*', ..] if rest[2..].contains("*/") => {
                    rest[2..].split_once("*/").unwrap_or_default().1
                }
                [0x80..=0xff, ..] if rest.starts_with(char::is_whitespace) => rest.trim_start(),
                _ => break self.offset = self.document.text.len() - rest.len(),
            };
        }
    }

    /// Reads `mark`, if it is next.
    pub fn accept(&mut self, mark: u8) -> bool {
        let is_next = self.rest().as_bytes().first() == Some(&mark);
        if is_next {
            self.advance(1);
        }
        is_next
    }

    pub fn expect(&mut self, mark: u8) -> Result<()> {
        if self.accept(mark) { Ok(()) } else { Err(self.expected(format_args!("`{}`", char::from(mark)))) }
    }

    /// The word that is next, without any quotes, and its length with them.
    fn peek(&self) -> Option<(&'a str, usize)> {
        let rest = self.rest();
        if let Some(quoted) = rest.strip_prefix('"') {
            let (word, _) = quoted.split_once('"').filter(|(word, _)| !word.contains('\n'))?;
            return Some((word, word.len() + 2));
        }
        let bytes = rest.as_bytes();
        let ends = |at: usize| match bytes[at] {
            b'+' | b'-' | b'.' | b'0'..=b'9' | b'a'..=b'z' => false,
            ..=b' ' | b',' | b';' | b'(' | b')' | b'{' | b'}' | b'[' | b']' | b'|' => true,
            b'/' => matches!(bytes.get(at + 1), Some(b'/' | b'*')),
            0xc0.. => rest[at..].starts_with(char::is_whitespace),
            _ => false,
        };
        let length = (0..bytes.len()).find(|&at| ends(at)).unwrap_or(bytes.len());
        (length > 0).then(|| (&rest[..length], length))
    }

    /// Reads the next word, if `meaning` makes something of it.
    pub fn word<T>(&mut self, meaning: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let (word, length) = self.peek()?;
        meaning(word).inspect(|_| self.advance(length))
    }

    /// Reads `keyword`, in any case, if it is next.
    pub fn keyword(&mut self, keyword: &str) -> bool {
        self.word(|word| word.eq_ignore_ascii_case(keyword).then_some(())).is_some()
    }

    /// Reads a number that is finite and not negative, if one is next.
    pub fn weight(&mut self) -> Option<f64> {
        self.word(|word| word.parse().ok().filter(|weight| (0.0..f64::INFINITY).contains(weight)))
    }

    #[cold]
    pub fn expected(&self, what: impl Display) -> Raise {
        let found = match (self.peek(), self.rest().chars().next()) {
            (Some((word, _)), _) => format!("`{}`", String::from_iter(word.chars().take(40))),
            _ if self.rest().starts_with("/*") => "a comment that is never closed".to_owned(),
            (None, Some(mark)) => format!("`{mark}`"),
            (None, None) => "the end of the file".to_owned(),
        };
        let offset = self.offset.min(self.document.text.trim_end().len());
        self.document.error(offset, format_args!("expected {what}, found {found}"))
    }
}
