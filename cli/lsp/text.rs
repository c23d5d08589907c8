//! Places in text. The compiler counts bytes, and the protocol counts lines and units of UTF-16.

use std::ops::Range as Bytes;

use lsp_types::{Position, Range};
use ranked_compiler::source::{Sources, Span};

/// The range that `span` covers.
pub fn range(span: Span, sources: &Sources) -> Range {
    let position = |byte: u32| {
        let (line, column) = sources.position(Span { start: byte, ..span });
        let before = sources[span.file].text[..byte as usize].chars().rev().take(column as usize - 1);
        Position::new(line - 1, before.map(|c| c.len_utf16() as u32).sum())
    };
    Range::new(position(span.start), position(span.end))
}

/// The byte at `position`. One past the end of its line, or of the text, counts as that end.
pub fn offset(position: Position, text: &str) -> usize {
    let start: usize = text.split_inclusive('\n').take(position.line as usize).map(str::len).sum();
    let mut units = 0;
    let before = text[start..].chars().take_while(|&c| {
        units += c.len_utf16();
        units <= position.character as usize && c != '\r' && c != '\n'
    });
    start + before.map(char::len_utf8).sum::<usize>()
}

/// The name that touches the byte `at`. It is empty if none does.
pub fn word(at: usize, text: &str) -> Bytes<usize> {
    let is_in_name = |c: char| !c.is_whitespace() && !"()[]{}\"'`,;".contains(c);
    let start = text[..at].trim_end_matches(is_in_name).len();
    let end = text.len() - text[at..].trim_start_matches(is_in_name).len();
    let is_spliced = start < end && text[..start].ends_with(',') && text[start..].starts_with('@');
    start + usize::from(is_spliced)..end
}

/// The content of the string that holds the byte `at`, if it stands on one line.
pub fn string(at: usize, text: &str) -> Option<&str> {
    let line_start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    let mut end = line_start;
    let mut pieces = text[line_start..].lines().next()?.split('"').enumerate();
    let found = pieces.find(|(_, piece)| {
        end += piece.len() + 1;
        at < end
    });
    found.filter(|(index, _)| index % 2 == 1).map(|(_, content)| content)
}
