//! What `--explain` and `--report` do with the tables that a program prints.

use std::fs;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use super::report::{Report, Row};
use crate::program::settings::Settings;
use crate::raise::Result;
use crate::search::{Rank, Shared};
use crate::value::Value;

/// Where the page is to go, if there is to be one.
static PATH: OnceLock<PathBuf> = OnceLock::new();
/// The page so far. Whichever thread ends the process writes it.
static REPORT: Mutex<Report> = Mutex::new(Report::new());

fn report() -> MutexGuard<'static, Report> {
    REPORT.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Has the tables from here on drawn on a page.
pub(crate) fn start_report(path: PathBuf) {
    PATH.get_or_init(|| path);
}

/// Writes the page, if there is to be one, or says why that failed.
pub(crate) fn finish_report() -> std::result::Result<(), String> {
    let Some(path) = PATH.get() else { return Ok(()) };
    // The lock is kept, in case two threads end the process at once.
    let report = report();
    fs::write(path, report.to_string()).map_err(|error| format!("cannot write {}: {error}", path.display()))
}

/// Draws the row at `index` of a table, and gives the lines that go under it.
pub(crate) fn under_row(ranking: &Shared, index: usize, value: &Value, rank: Rank) -> Result<String> {
    let (shows, draws) = (Settings::current().explain, PATH.get().is_some());
    if !shows && !draws {
        return Ok(String::new());
    }
    let explanation = ranking.explanation(index)?;
    if draws {
        // Printing a value can run the program's own code, so it comes before the lock.
        let row = Row::answer(value, rank, &explanation);
        report().add(index, row);
    }
    Ok(if shows { explanation.to_string() } else { String::new() })
}

/// Draws an empty ranking, and gives the lines that go under it.
pub(crate) fn under_failure(ranking: &Shared) -> String {
    let culprits = ranking.culprits();
    if PATH.get().is_some() {
        report().add(0, Row::failure(&culprits));
    }
    let shown = culprits.iter().filter(|_| Settings::current().explain);
    shown.map(|culprit| format!("        {culprit}\n")).collect()
}
