//! CSV, as spreadsheets and people write it. Every cell is text.

mod formulas;
mod rows;
mod sheet;

use csv_core::WriterBuilder;

use super::document::Document;
use super::ports::{InputPort, OutputPort};
use crate::primitive::{Argument, arguments, primitives};
use crate::raise::Result;
use crate::value::{Equivalence, List, Symbol, Table, Value, View};
use sheet::Sheet;

/// What stands between two cells.
#[derive(Clone, Copy)]
struct Separator(u8);

/// A separator, or `#f` for the one that the text suggests.
struct AnySeparator(Option<Separator>);

arguments! {
    Separator: "an ASCII character other than a quote or a line end" => |value| {
        let byte = u8::try_from(value.as_char()?).ok()?;
        (byte.is_ascii() && !b"\"\r\n".contains(&byte)).then_some(Separator(byte))
    };
    AnySeparator: "#f, or an ASCII character other than a quote or a line end" => |value| match value.is_true() {
        true => Separator::read(value).map(|separator| AnySeparator(Some(separator))),
        false => Some(AnySeparator(None)),
    };
}

fn write_row(out: &mut String, row: List, Separator(separator): Separator, verbatim: bool) {
    let rules = WriterBuilder::new().delimiter(separator).build();
    for (index, cell) in row.into_iter().enumerate() {
        let mut text = if matches!(cell.view(), View::Void) { String::new() } else { cell.to_string() };
        if !verbatim {
            formulas::disarm(&mut text);
        }
        out.extend((index > 0).then_some(char::from(separator)));
        // Quotes also keep spaces at the ends, an empty row, and what could be taken for a separator.
        let is_lone_blank = text.is_empty() && row.length() == 1;
        let is_padded = text.trim().len() < text.len();
        if rules.should_quote(text.as_bytes())
            || is_padded
            || is_lone_blank
            || text.contains(rows::SEPARATORS)
        {
            out.extend(["\"", &text.replace('"', "\"\""), "\""]);
        } else {
            out.push_str(&text);
        }
    }
    out.push('\n');
}

primitives!(
    /// The rows that are left in `port`, as lists.
    #[scheme("#%read-csv", Impure)]
    fn read_csv(port: &InputPort, separator: AnySeparator, has_header: bool) -> Result {
        let document = Document::read(port)?;
        let rows = match has_header {
            true => Sheet::of(&document, separator.0, &[])?.rows,
            false => rows::split(&document, separator.0.unwrap_or_else(|| rows::separator(&document)))?,
        };
        Ok(Value::list(rows.iter().map(|row| Value::list(row.cells.iter().map(|cell| Value::from(&**cell))))))
    }

    /// The rows below the header, as tables of the `columns`, or of all columns if that is empty.
    #[scheme("#%read-csv-records", Impure)]
    fn read_csv_records(port: &InputPort, separator: AnySeparator, columns: List) -> Result {
        let wanted = columns.into_iter().map(|column| Ok(&*<&Symbol>::expect(column)?.0));
        let (wanted, document) = (wanted.collect::<Result<Vec<_>>>()?, Document::read(port)?);
        let sheet = Sheet::of(&document, separator.0, &wanted)?;
        let columns = sheet.columns(&wanted)?;
        Ok(Value::list(sheet.rows.iter().skip(1).map(|row| {
            let cells = columns.iter().map(|(name, at)| (name.clone(), Value::from(&*row.cells[*at])));
            Table::immutable(Equivalence::Eq, cells).into()
        })))
    }

    /// Writes `rows`, which are lists, to `port`.
    #[scheme("#%write-csv", Impure)]
    fn write_csv(rows: List, port: &OutputPort, separator: Separator, verbatim: bool) -> Result<()> {
        let mut out = String::new();
        for row in rows {
            write_row(&mut out, List::expect(row)?, separator, verbatim);
        }
        port.write(out.as_bytes())
    }
);
