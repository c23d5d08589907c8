//! Printing a ranking or a posterior, row by row: as a table, or as JSON lines.

use rustc_hash::FxHashMap;

use super::json;
use super::ports::write_output;
use crate::ask::sums::{Posterior, posterior};
use crate::explain::Rounded;
use crate::explain::tables::{under_failure, under_row};
use crate::graph::Rank;
use crate::program::progress::Printing;
use crate::program::settings::Settings;
use crate::raise::{Cause, Fault, Result};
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
    let style = Style::current();
    let ranking = Shared::of(ranking.clone());
    let printing = Printing::begin(&ranking);
    if count > 0 && ranking.least_rank()? == Rank::INFINITE {
        return style.frame(&format!("Failure (empty ranking)\n{}", under_failure(&ranking)));
    }
    let shares = shares(&ranking)?;
    style.frame(match shares {
        Some(_) => "Rank  Probability  Value\n-------------------------\n",
        None => "Rank  Value\n------------\n",
    })?;
    for index in 0..count {
        match ranking.row(index, up_to)? {
            Row::Found(value, rank) => {
                let share = shares.as_ref().map(|shares| shares.get(&value).copied().unwrap_or_default());
                style.row(&value, Some(rank), share)?;
                style.frame(&under_row(&ranking, index, &value, rank)?)?;
                printing.reach(rank);
            }
            Row::Beyond => break,
            Row::End => return style.frame("Done\n"),
        }
    }
    style.frame("...\n")
}

/// The probability of each value, if they are to be shown and the model has any.
fn shares(ranking: &Shared) -> Result<Option<FxHashMap<Value, f64>>> {
    match Settings::current().probabilities.then(|| posterior(ranking)).transpose() {
        // Such as a degree of surprise. If it is a mistake, the search reports it when it gets there.
        Err(error) if matches!(error.cause(), Cause::Fault(Fault::Contract, _)) => Ok(None),
        rows => Ok(rows?.map(|rows| rows.into_iter().collect())),
    }
}

/// Prints the likeliest values, with their probabilities.
pub(super) fn print_posterior(rows: &Posterior) -> Result<()> {
    let style = Style::current();
    if rows.is_empty() {
        return style.frame("Failure (empty ranking)\n");
    }
    style.frame("Probability  Value\n-------------------\n")?;
    rows.iter().take(ROWS).try_for_each(|(value, share)| style.row(value, None, Some(*share)))?;
    style.frame(if rows.len() > ROWS { "...\n" } else { "Done\n" })
}

/// One row, as a JSON object.
pub(crate) fn json_row(value: &Value, rank: Rank) -> Result<String> {
    Style::Json.line(value, Some(rank), None)
}

#[derive(Clone, Copy)]
enum Style {
    Table,
    Json,
}

impl Style {
    fn current() -> Self {
        if Settings::current().json { Self::Json } else { Self::Table }
    }

    fn row(self, value: &Value, rank: Option<Rank>, share: Option<f64>) -> Result<()> {
        write_output(&(self.line(value, rank, share)? + "\n"))
    }

    fn line(self, value: &Value, rank: Option<Rank>, share: Option<f64>) -> Result<String> {
        Ok(match self {
            Self::Table => {
                let rank = rank.map(|rank| format!("{rank:<5} ")).unwrap_or_default();
                let share = share.map(|share| format!("{:<12} ", Rounded(share))).unwrap_or_default();
                format!("{rank}{share}{value}")
            }
            Self::Json => {
                let rank = rank.map(|rank| format!(r#""rank":{rank},"#)).unwrap_or_default();
                let share = share.map(|share| format!(r#""probability":{share:?},"#)).unwrap_or_default();
                format!(r#"{{{rank}{share}"value":{}}}"#, json::approximate(value)?)
            }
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
