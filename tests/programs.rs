//! Runs each `NAME.rks` or `NAME.rkt` in `tests/programs` and `examples` that has an expectation beside it.
//!
//! - `NAME.out` is its standard output. The order of rows inside one rank is not compared.
//! - `NAME.err` says that it exits with status 1. Each line is text that its standard error holds,
//!   or else a regular expression that it matches. `FILE` stands for the program's path.
//!
//! A file with neither is there for others to require. `cargo test --test programs WORD` runs the
//! programs whose paths contain the word.

mod common;

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use regex::Regex;
use walkdir::WalkDir;

const FOLDERS: [&str; 2] = ["tests/programs", "examples"];

fn main() -> ExitCode {
    let mut arguments = Arguments::from_args();
    arguments.test_threads.get_or_insert(2);
    let files = FOLDERS.into_iter().flat_map(|folder| WalkDir::new(folder).sort_by_file_name());
    let trials = files
        .map(|entry| entry.expect("the folder can be listed").into_path())
        .filter(|path| path.extension().is_some_and(|ending| ending == "rks" || ending == "rkt"))
        .filter(|path| ["out", "err"].iter().any(|ending| path.with_extension(ending).exists()))
        .map(|path| Trial::test(path.display().to_string(), move || check(&path)));
    libtest_mimic::run(&arguments, trials.collect()).exit_code()
}

fn check(program: &Path) -> Result<(), Failed> {
    let run = common::rksc().arg("run").arg(program).output()?;
    let stderr = String::from_utf8_lossy(&run.stderr);
    let expected = |ending| fs::read_to_string(program.with_extension(ending)).ok();

    let patterns = expected("err");
    if run.status.code() != Some(patterns.is_some().into()) {
        return Err(format!("{}\n{stderr}", run.status).into());
    }
    let path = program.display().to_string();
    for pattern in patterns.iter().flat_map(|patterns| patterns.lines()) {
        let matches =
            Regex::new(&pattern.replace("FILE", &regex::escape(&path))).is_ok_and(|it| it.is_match(&stderr));
        if !matches && !stderr.contains(&pattern.replace("FILE", &path)) {
            return Err(format!("standard error lacks `{pattern}`:\n{stderr}").into());
        }
    }
    expected("out").map_or(Ok(()), |wanted| compare(&wanted, &String::from_utf8_lossy(&run.stdout)))
}

fn compare(wanted: &str, printed: &str) -> Result<(), Failed> {
    let (wanted, printed) = (with_ties_sorted(wanted), with_ties_sorted(printed));
    match (0..wanted.len().max(printed.len())).find(|&line| wanted.get(line) != printed.get(line)) {
        Some(line) => Err(format!(
            "line {}:\n  wanted  {:?}\n  printed {:?}",
            line + 1,
            wanted.get(line),
            printed.get(line)
        )
        .into()),
        None => Ok(()),
    }
}

/// The lines of an output, with the rows of each rank in order. Whether a table ends in `Done` or
/// in `...` depends on looking ahead, so the two count as one.
fn with_ties_sorted(output: &str) -> Vec<&str> {
    let mut lines: Vec<_> = output.lines().collect();
    let mut first_row = None;
    for index in 0..lines.len() {
        if lines[index] == "------------" {
            first_row = Some(index + 1);
        } else if let Some(first) = first_row.take_if(|_| matches!(lines[index], "Done" | "...")) {
            lines[index] = "Done";
            let same_rank = |a: &&str, b: &&str| a.split(' ').next() == b.split(' ').next();
            lines[first..index].chunk_by_mut(same_rank).for_each(<[_]>::sort_unstable);
        }
    }
    lines
}
