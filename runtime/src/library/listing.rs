//! Printing a ranking, row by row: as a table, or as JSON lines.

use super::json;
use super::ports::write_output;
use crate::explain::tables::{under_failure, under_row};
use crate::graph::Rank;
use crate::program::progress::Printing;
use crate::program::settings::Settings;
use crate::raise::Result;
use crate::search::{Row, Shared};
use crate::value::Value;

/// How many rows a top-level ranking shows, unless the settings say otherwise.
const ROWS: usize = 10;

/// Prints the result of a top-level expression.
pub(super) fn print_result(result: &Value) -> Result<()> {
    let Settings { json, top, max_rank, .. } = Settings::current();
    if result.is_ranking() {
        let count = top.unwrap_or(if max_rank.is_some() { usize::MAX } else { ROWS });
        print_table(result, count, max_rank.unwrap_or(Rank::INFINITE))
    } else if json {
        write_output(&format!("{{\"value\":{}}}\n", json::approximate(result)?))
    } else {
        write_output(&(result.printed()? + "\n"))
    }
}

/// Prints each row as soon as it is found. As in the package, void prints nothing.
pub(super) fn print_table(ranking: &Value, count: usize, up_to: Rank) -> Result<()> {
    if ranking.is(&Value::VOID) {
        return Ok(());
    }
    let style = if Settings::current().json { Style::Json } else { Style::Table };
    let ranking = Shared::of(ranking.clone());
    let printing = Printing::begin(&ranking);
    if count > 0 && ranking.least_rank()? == Rank::INFINITE {
        return style.frame(&format!("Failure (empty ranking)\n{}", under_failure(&ranking)));
    }
    style.frame("Rank  Value\n------------\n")?;
    for index in 0..count {
        match ranking.row(index, up_to)? {
            Row::Found(value, rank) => {
                style.row(&value, rank)?;
                style.frame(&under_row(&ranking, index, &value, rank)?)?;
                printing.reach(rank);
            }
            Row::Beyond => break,
            Row::End => return style.frame("Done\n"),
        }
    }
    style.frame("...\n")
}

/// One row, as a JSON object.
pub(crate) fn json_row(value: &Value, rank: Rank) -> Result<String> {
    Ok(format!("{{\"rank\":{rank},\"value\":{}}}", json::approximate(value)?))
}

#[derive(Clone, Copy)]
enum Style {
    Table,
    Json,
}

impl Style {
    fn row(self, value: &Value, rank: Rank) -> Result<()> {
        write_output(&match self {
            Self::Table => format!("{rank:<5} {value}\n"),
            Self::Json => json_row(value, rank)? + "\n",
        })
    }

    /// Prints what stands around the rows, which JSON does without.
    fn frame(self, text: &str) -> Result<()> {
        match self {
            Self::Table => write_output(text),
            Self::Json => Ok(()),
        }
    }
}
