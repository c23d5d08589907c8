//! Reading what can be read of a file that is being edited.
//!
//! A bracket in the first column is taken to start a top-level form, so that damage stays in one
//! of them. There, whatever cannot be read is left out, and whatever is open at the end is closed:
//!
//! ```text
//! (define (f x) (+ x       ⇒   (define (f x) (+ x))
//! (define y 2)                 (define y 2)
//! ```

use super::grammar::Rule;
use super::{Open, Reader, Syntax, file, forms, tokens};
use crate::source::{FileId, Sources, Span};

/// The forms of a file, and the parts of it whose forms are only a guess.
pub(crate) fn salvage(id: FileId, sources: &Sources) -> (Vec<Syntax>, Vec<Span>) {
    if let Ok(forms) = file(id, sources) {
        return (forms, Vec::new());
    }
    let text = &sources[id].text;
    let cuts = || text.match_indices("\n(").map(|(newline, _)| newline as u32 + 1);
    let parts = [0].into_iter().chain(cuts()).zip(cuts().chain([text.len() as u32]));
    let (mut all, mut damaged) = (Vec::new(), Vec::new());
    for part in parts.map(|(start, end)| Span { file: id, start, end }) {
        all.extend(forms(part, sources).unwrap_or_else(|_| {
            damaged.push(part);
            guess(part, sources)
        }));
    }
    (all, damaged)
}

fn guess(part: Span, sources: &Sources) -> Vec<Syntax> {
    let mut reader = Reader::new(sources);
    for (rule, span) in tokens(part, sources).into_iter().flatten() {
        match rule {
            Rule::close => reader.close_anyhow(span.end),
            _ => drop(reader.take(rule, span)),
        }
    }
    while !reader.open.is_empty() {
        reader.close_anyhow(part.end);
    }
    reader.forms
}

impl Reader<'_> {
    /// Ends the innermost list, whatever its bracket, less any prefix that still waits for a datum.
    fn close_anyhow(&mut self, end: u32) {
        while let Some(Open { token, list }) = self.open.pop() {
            if let Some(list) = list {
                return drop(self.deliver_list(token, list, end));
            }
        }
    }
}
