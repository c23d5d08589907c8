//! The flags of `rksc run` that ask why. The program is then compiled to record its exceptions.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::{self, PathBuf};

use clap::Args;
use ranked_runtime::explain::spare_other_files;
use ranked_runtime::settings::{EXPLAIN, REPORT};

use crate::save;

/// Which explanations to give.
#[derive(Args)]
pub struct Explaining {
    /// Show under each row the exceptions that it took
    #[arg(long, conflicts_with = "json")]
    explain: bool,
    /// Draw each ranking, and the exceptions in the source, on one web page
    #[arg(long, value_name = "FILE.html", value_parser = page)]
    report: Option<PathBuf>,
}

impl Explaining {
    /// Whether any are asked for.
    pub fn is_wanted(&self) -> bool {
        self.explain || self.report.is_some()
    }

    /// The variables to set, with their values.
    pub fn variables(&self) -> impl Iterator<Item = (&'static str, OsString)> {
        let explain = self.explain.then(|| (EXPLAIN.variable, "1".into()));
        explain.into_iter().chain(self.report.as_ref().map(|path| (REPORT.variable, path.into())))
    }
}

/// Refuses, before the program has run, a page that could not be written.
fn page(text: &str) -> Result<PathBuf, String> {
    let path = REPORT.parse(text)?;
    path::absolute(path).and_then(writable).map_err(|error| error.to_string())
}

fn writable(path: PathBuf) -> io::Result<PathBuf> {
    spare_other_files(&path)?;
    if !path.exists() {
        save::replacement(&path, save::PLAIN)?;
    } else if path.is_file() || path.is_dir() {
        File::options().append(true).open(&path)?;
    }
    Ok(path)
}
