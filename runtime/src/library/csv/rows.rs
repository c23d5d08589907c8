//! Cutting text into rows and cells, and finding the separator that does it best.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};
use rustc_hash::FxHashMap;

use super::{Separator, formulas};
use crate::library::document::Document;
use crate::raise::Result;

/// Of two that fit alike, the later is meant: `1,5;2,5` has two cells.
pub(super) const SEPARATORS: [char; 4] = ['|', ',', ';', '\t'];
/// How many rows the separator is judged by.
const SAMPLE: usize = 200;

/// A row that is not blank.
pub(super) struct Row {
    /// Where it starts in the document.
    pub offset: usize,
    /// Spaces around a cell are no part of it, unless they are inside its quotes.
    pub cells: Vec<Box<str>>,
}

impl Row {
    /// How many cells it has up to the last that is not empty.
    pub fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }
}

/// Every row.
pub(super) fn split(document: &Document, separator: Separator) -> Result<Vec<Row>> {
    Rows::new(document, separator).collect()
}

/// The first rows, up to any fault.
pub(super) fn sample(document: &Document, separator: Separator) -> impl Iterator<Item = Row> {
    Rows::new(document, separator).map_while(Result::ok).take(SAMPLE)
}

/// The separator that a line `sep=;` declares, or else the one that gives most rows one length.
pub(super) fn separator(document: &Document) -> Separator {
    let agreement = |separator: Separator| {
        let mut lengths = FxHashMap::<usize, usize>::default();
        sample(document, separator).for_each(|row| *lengths.entry(row.cells.len()).or_default() += 1);
        let alone = lengths.remove(&1).unwrap_or(0);
        // In a single column, a few cells may have a comma in them.
        lengths.into_values().max().filter(|&alike| alike >= alone || alike > SAMPLE / 20)
    };
    let candidates = SEPARATORS.into_iter().map(|c| Separator(c as u8));
    let best = || candidates.filter_map(|it| Some((agreement(it)?, it))).max_by_key(|&(alike, _)| alike);
    declared(&document.text).or_else(|| Some(best()?.1)).unwrap_or(Separator(b','))
}

fn declared(text: &str) -> Option<Separator> {
    match *text.as_bytes() {
        [b's', b'e', b'p', b'=', separator, b'\n', ..] => Some(Separator(separator)),
        _ => None,
    }
}

struct Rows<'a> {
    document: &'a Document,
    separator: Separator,
    reader: Reader,
    offset: usize,
    /// Room for the text of a cell.
    buffer: Vec<u8>,
}

impl<'a> Rows<'a> {
    fn new(document: &'a Document, separator: Separator) -> Self {
        let reader = ReaderBuilder::new().delimiter(separator.0).build();
        let offset = if declared(&document.text).is_some() { "sep=;\n".len() } else { 0 };
        Self { document, separator, reader, offset, buffer: vec![0; document.text.len() + 1] }
    }

    /// The next cell, and whether it ends its row.
    fn cell(&mut self) -> Result<(Box<str>, bool)> {
        let text = &self.document.text[self.offset..];
        let indent = text.len() - text.trim_start_matches(' ').len();
        let is_quoted = text[indent..].starts_with('"') && (indent == 0 || self.separator.0 != b' ');
        let start = self.offset + if is_quoted { indent } else { 0 };
        let input = &self.document.text.as_bytes()[start..];
        let (mut result, read, length) = match input {
            [] => (ReadFieldResult::InputEmpty, 0, 0),
            _ => self.reader.read_field(input, &mut self.buffer),
        };
        self.offset = start + read;
        if result == ReadFieldResult::InputEmpty {
            (result, ..) = self.reader.read_field(b"\n", &mut self.buffer[length..]);
        }
        let ReadFieldResult::Field { record_end } = result else {
            return Err(self.document.error(start, "a cell starts with a quote that is never closed"));
        };
        let cell = String::from_utf8_lossy(&self.buffer[..length]);
        if !is_quoted {
            return Ok((formulas::restore(cell.trim()).into(), record_end));
        }
        let spelling =
            self.document.text[start..self.offset].trim_end_matches([self.separator.0.into(), '\n']);
        let closed = spelling.trim_end_matches(' ');
        if !closed.ends_with('"') {
            let problem = "a cell goes on after its closing quote; a quote inside quotes is written twice";
            return Err(self.document.error(start, problem));
        }
        Ok((formulas::restore(&cell[..length - (spelling.len() - closed.len())]).into(), record_end))
    }

    fn row(&mut self) -> Result<Option<Row>> {
        loop {
            let rest = self.document.text[self.offset..].trim_start_matches('\n');
            self.offset = self.document.text.len() - rest.len();
            if rest.is_empty() {
                return Ok(None);
            }
            let (mut row, mut is_over) = (Row { offset: self.offset, cells: Vec::new() }, false);
            while !is_over {
                let cell;
                (cell, is_over) = self.cell()?;
                row.cells.push(cell);
            }
            // A row of one empty cell is told from a blank one by its quotes.
            if row.width() > 0 || row.cells.len() == 1 && rest.starts_with('"') {
                return Ok(Some(row));
            }
        }
    }
}

impl Iterator for Rows<'_> {
    type Item = Result<Row>;

    fn next(&mut self) -> Option<Self::Item> {
        self.row().transpose()
    }
}
