//! Explanations: under a table, as Scheme data, on a page, and in Rust.

mod common;

use std::fs;
use std::path::Path;

use ranked_macros::ranked;
use ranked_runtime::{Error, Ranking};
use tempfile::TempDir;

fn folder() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/explain"))
}

fn printed(arguments: &[&str]) -> String {
    let output = common::rksc().current_dir(folder()).args(arguments).output().unwrap();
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
    assert!(page.contains("<title>Rankings of garden.rks</title>"));
    assert_eq!(page.matches("<section>").count(), 7);
    assert!(page.contains("<details name=answer data-sites=\"0\"><summary><code>(#f #t wet)</code>"));
    assert!(page.contains("[hose (nrm #f exc </span><span data-sites=\"0\">#t</span>"));
    assert!(page.contains("<code>&lt;/script&gt;&lt;img src=x&gt;</code>") && !page.contains("<img"));
}

/// What `visitor.js` sees on the page of a program, in a real browser.
#[cfg(unix)]
fn visit(program: &str) -> serde_json::Value {
    let pages = TempDir::new().unwrap();
    let page = pages.path().join("page.html");
    printed(&["run", "--report", page.to_str().unwrap(), program]);
    let visited =
        format!("{}<script>{}</script>", fs::read_to_string(&page).unwrap(), expected("visitor.js"));
    fs::write(&page, visited).unwrap();

    let browser = std::process::Command::new("chromium")
        .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"])
        .args(["--disable-background-networking", "--disable-component-update"])
        .args(rustix::process::geteuid().is_root().then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", pages.path().join("profile").display()))
        .args(["--virtual-time-budget=10000", "--dump-dom"])
        .arg(format!("file://{}", page.display()))
        .output()
        .expect("chromium is on the path");
    let document = String::from_utf8_lossy(&browser.stdout);
    let seen = document.split_once("<output>").and_then(|(_, rest)| rest.split_once("</output>"));
    serde_json::from_str(seen.unwrap_or_else(|| panic!("{browser:?}")).0).unwrap()
}

#[test]
#[cfg(unix)]
#[ignore = "needs chromium; .ci/run runs it"]
fn choosing_an_answer_in_a_browser_marks_its_exceptions() {
    use serde_json::json;

    let seen = visit("garden.rks");
    let answer = |value: &str, marks: &[&str]| json!({"value": value, "marks": marks, "open": 1});
    let answers = [
        answer("(#f #t wet)", &["3: #t"]),
        answer("(#t #f wet)", &["2: #t"]),
        answer("(#t #t wet)", &["2: #t", "3: #t"]),
        answer("Failure (empty ranking)", &["10: (equal? (third x) 'snowy)"]),
        answer("Failure (empty ranking)", &["11: (> n 9)"]),
        answer("Failure (empty ranking)", &["12: (even? n)"]),
        answer("<b>&amp;\"'<!--", &["16: (flip 0.9)"]),
        answer("</script><img src=x>", &["16: (flip 0.9)"]),
        answer("é", &[]),
        answer("ü", &[]),
        answer("Failure (empty ranking)", &[]),
    ];
    assert_eq!(seen["answers"], json!(answers));
    assert_eq!(seen["source"], expected("garden.rks"));
    assert_eq!(seen["markupInText"], 0);
}

#[test]
fn the_costs_add_up_however_the_search_got_there() {
    assert_eq!(printed(&["run", "sums.rks"]), expected("sums.out"));
}

#[test]
fn nothing_is_recorded_unless_it_is_asked_for() {
    assert!(!printed(&["compile", "garden.rks"]).contains("Site {"));
    assert!(printed(&["compile", "sums.rks"]).contains("Site {"));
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
