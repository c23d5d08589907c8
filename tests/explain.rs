//! Explanations: under a table, as Scheme data, on a page, and in Rust.

mod common;

use std::fs;
use std::path::Path;
use std::process::Output;

use ranked_macros::ranked;
use ranked_runtime::{Error, Ranking};
use tempfile::TempDir;

fn folder() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/explain"))
}

fn rksc(arguments: &[&str]) -> Output {
    common::rksc().current_dir(folder()).args(arguments).output().unwrap()
}

fn printed(arguments: &[&str]) -> String {
    let output = rksc(arguments);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn expected(name: &str) -> String {
    fs::read_to_string(folder().join(name)).unwrap()
}

#[test]
fn rows_show_their_exceptions_and_a_page_draws_them() {
    assert_eq!(printed(&["run", "--explain", "garden.rks"]), expected("garden.out"));

    let pages = TempDir::new().unwrap();
    let path = pages.path().join("garden.html");
    let tables = printed(&["run", "--report", path.to_str().unwrap(), "garden.rks"]);
    let explained = expected("garden.out");
    assert!(tables.lines().eq(explained.lines().filter(|line| !line.starts_with(' '))), "{tables}");

    let page = fs::read_to_string(path).unwrap();
    assert_eq!(page.matches("<section>").count(), 6);
    assert!(page.contains("<details name=answer data-sites=\"0\"><summary><code>(#f #t wet)</code>"));
    assert!(page.contains("[hose (nrm #f exc </span><span data-sites=\"0\">#t</span>"));
    assert!(page.contains("<code>&lt;/script&gt;&lt;img src=x&gt;</code>") && !page.contains("<img"));
}

#[test]
fn the_costs_add_up_however_the_search_got_there() {
    assert_eq!(printed(&["run", "sums.rks"]), expected("sums.out"));
}

#[test]
fn nothing_is_recorded_unless_it_is_asked_for() {
    assert!(!printed(&["compile", "garden.rks"]).contains("Site"));
    assert!(printed(&["compile", "sums.rks"]).contains("Site"));
}

#[test]
fn a_page_needs_a_fitting_name_and_a_folder() {
    for (page, problem) in [("sums.rks", "ends in .html"), ("nowhere/page.html", "no such folder")] {
        let output = rksc(&["run", "--report", page, "garden.rks"]);
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains(problem));
    }
}

#[test]
fn rust_gets_the_exceptions_of_a_model_that_records_them() -> Result<(), Error> {
    let model = ranked! {
        (record-explanations)
        (observe positive? (rlet* ([faults (nrm 0 exc 2 (nrm 1 exc 3 2))]) (* 10 faults)))
    };
    let (row, why) = &model.explain::<i64>(2)?[1];
    let costs: Vec<_> = why.exceptions.iter().map(|exception| exception.cost).collect();
    assert_eq!((row.value, row.rank, &costs[..], why.subtracted, why.unrecorded), (20, 3, &[2, 3][..], 2, 0));
    let last = &why.exceptions[1];
    assert_eq!((last.arm.text, &last.variable), ("2", &Some(("faults", 2_i64.into()))));

    let in_rust = Ranking::normally(0, 4, move || model.clone());
    let (row, why) = &in_rust.explain::<i64>(3)?[2];
    assert_eq!((row.rank, why.exceptions.len(), why.subtracted, why.unrecorded), (7, 2, 2, 4));
    Ok(())
}
