//! Printing a ranking, row by row.

use super::ports::write_output;
use crate::raise::Result;
use crate::search::{Rank, Row, Shared};
use crate::value::Value;

/// How many rows a top-level ranking shows.
const ROWS: usize = 10;

/// Prints the result of a top-level expression.
pub(super) fn print_result(result: &Value) -> Result<()> {
    if result.is_ranking() {
        print_table(result, ROWS, Rank::INFINITE)
    } else {
        write_output(&(result.printed()? + "\n"))
    }
}

/// Prints each row as soon as it is found. As in the package, void prints nothing.
pub(super) fn print_table(ranking: &Value, count: usize, up_to: Rank) -> Result<()> {
    if ranking.is(&Value::VOID) {
        return Ok(());
    }
    let ranking = Shared::of(ranking.clone());
    if count > 0 && ranking.least_rank()? == Rank::INFINITE {
        return write_output("Failure (empty ranking)\n");
    }
    write_output("Rank  Value\n------------\n")?;
    for index in 0..count {
        match ranking.row(index, up_to)? {
            Row::Found(value, rank) => write_output(&format!("{rank:<5} {value}\n"))?,
            Row::Beyond => break,
            Row::End => return write_output("Done\n"),
        }
    }
    write_output("...\n")
}
