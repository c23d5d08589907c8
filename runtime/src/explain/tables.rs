//! What `--explain` and `--report` do with the tables that a program prints.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use super::figures::Figure;
use super::report::{Report, Row};
use super::text::verdict_lines;
use crate::graph::Rank;
use crate::program::settings::Settings;
use crate::raise::Result;
use crate::search::Shared;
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
    let written = spare_other_files(path).and_then(|()| fs::write(path, report.to_string()));
    written.map_err(|error| format!("cannot write {}: {error}", path.display()))
}

/// Fails if a page at `path` would overwrite something that is no page. The content tells, since a
/// link can give a model or its data any name.
pub fn spare_other_files(path: &Path) -> io::Result<()> {
    let mut start = Vec::new();
    if path.is_file() {
        File::open(path)?.take(100).read_to_end(&mut start)?;
    }
    match String::from_utf8_lossy(&start).trim_start_matches('\u{feff}').trim_start().chars().next() {
        None | Some('<') => Ok(()),
        Some(_) => Err(io::Error::other("it would overwrite a file that is not a web page")),
    }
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

/// Draws the answer of a probability question, if there is to be a page and it has room.
pub(crate) fn draw(figure: impl FnOnce() -> Figure) {
    if PATH.get().is_some() && report().make_room() {
        let figure = figure();
        report().add_figure(figure);
    }
}

/// Draws an empty ranking, and gives the lines that go under it.
pub(crate) fn under_failure(ranking: &Shared) -> String {
    let culprits = ranking.culprits();
    if PATH.get().is_some() {
        report().add(0, Row::failure(&culprits));
    }
    let shown = verdict_lines(&culprits).into_iter().filter(|_| Settings::current().explain);
    shown.map(|line| format!("        {line}\n")).collect()
}
