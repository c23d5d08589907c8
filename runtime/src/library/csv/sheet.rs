//! Finding the table among the rows: its header, its width and its columns.

use super::Separator;
use super::rows::{self, Row, SEPARATORS};
use crate::library::document::Document;
use crate::raise::Result;
use crate::value::Value;

/// Rows of one length, of which the first, if there are any, is the header.
pub(super) struct Sheet<'a> {
    document: &'a Document,
    pub rows: Vec<Row>,
}

impl<'a> Sheet<'a> {
    /// The header is the first row that has the `wanted` columns, or without any, that is no title.
    pub fn of(document: &'a Document, separator: Option<Separator>, wanted: &[&str]) -> Result<Self> {
        let found =
            |row: &Row| wanted.iter().filter(|name| row.cells.iter().any(|it| are_alike(it, name))).count();
        let is_header = |row: &Row| found(row) == wanted.len();
        let separator = separator.unwrap_or_else(|| {
            let likeliest = rows::separator(document);
            let mut all = [likeliest].into_iter().chain(SEPARATORS.map(|c| Separator(c as u8)));
            all.find(|&it| rows::sample(document, it).any(|row| is_header(&row))).unwrap_or(likeliest)
        });
        let mut rows = rows::split(document, separator)?;
        let header = match wanted {
            [] => rows.iter().position(|row| row.width() > 1).filter(|&at| is_title(&rows, at)).unwrap_or(0),
            _ if rows.is_empty() => return Err(document.error(0, "the file is empty, and has no header")),
            _ => rows.iter().position(is_header).ok_or_else(|| {
                let nearest = rows.iter().rev().max_by_key(|row| (found(row), row.width() > 1));
                let cells = nearest.map_or(&[][..], |row| &row.cells);
                let lacking = wanted.iter().filter(|name| !cells.iter().any(|it| are_alike(it, name)));
                let lacking = Vec::from_iter(lacking.map(|name| format!("`{name}`"))).join(" or ");
                let problem = format!("the header has no column {lacking}; it has: {}", cells.join(", "));
                document.error(nearest.map_or(0, |row| row.offset), problem)
            })?,
        };
        rows.drain(..header);
        let mut sheet = Self { document, rows };
        sheet.square()?;
        Ok(sheet)
    }

    /// Drops the empty cells past the header.
    fn square(&mut self) -> Result<()> {
        let Some(header) = self.rows.first() else { return Ok(()) };
        let width = header.width().max(1);
        if let Some(odd) = self.rows.iter().find(|row| row.cells.len() < width || row.width() > width) {
            let (count, names) =
                (odd.width().max(odd.cells.len().min(width)), header.cells[..width].join(", "));
            let cells = if count == 1 { "cell" } else { "cells" };
            let problem = format!("this row has {count} {cells}, but the header has {width}: {names}");
            return Err(self.document.error(odd.offset, problem));
        }
        self.rows.iter_mut().for_each(|row| row.cells.truncate(width));
        Ok(())
    }

    /// The symbol and the position of each of the `wanted` columns, or without any, of every column.
    pub fn columns(&self, wanted: &[&str]) -> Result<Vec<(Value, usize)>> {
        let Some(header) = self.rows.first() else { return Ok(Vec::new()) };
        let column = |name: &str, fits: fn(&str, &str) -> bool| {
            let mut places = (0..header.cells.len()).filter(|&at| fits(&header.cells[at], name));
            let only = places.next().filter(|_| places.next().is_none()).map(|at| (Value::symbol(name), at));
            only.ok_or_else(|| {
                self.document.error(header.offset, format_args!("two columns are called `{name}`"))
            })
        };
        match wanted {
            [] => header.cells.iter().map(|name| column(name, |a, b| a == b)).collect(),
            _ => wanted.iter().map(|name| column(name, are_alike)).collect(),
        }
    }
}

/// Whether the first `count` rows, which have one cell each, are few enough to be a title.
fn is_title(rows: &[Row], count: usize) -> bool {
    count <= rows[count..].iter().filter(|row| row.cells.len() > 1).count()
}

/// Whether two names of a column differ only in case, spaces, `-` and `_`.
fn are_alike(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|&c| !c.is_whitespace() && !"-_".contains(c)).flat_map(char::to_lowercase)
    }
    letters(a).eq(letters(b))
}
