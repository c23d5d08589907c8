//! Probability questions as JSON, beside ranks, on a page, at a stop, and in Rust.

mod common;

use std::cell::Cell;
use std::fs;
use std::process::Output;
use std::rc::Rc;

use ranked_macros::ranked;
use ranked_runtime::{Budget, Error, ErrorKind, Ranked, Ranking};
use tempfile::TempDir;

/// One program for all the runs, which is compiled once. With an argument, it never ends.
const MODEL: &str = r#"
(define sky (dist (0.5 "<sun>") (0.25 "rain") (0.25 "rain")))
(define (drift n) (if (< n 0) #t (weigh 1 (drift (+ n 1)))))
(when (< 0 (vector-length (current-command-line-arguments)))
  (probability values (dist (0.25 #t) (0.25 #f) (0.5 (drift 0)))))
(pr-posterior (weigh 0.5 (dist (0.75 1) (0.25 2))))
sky
(nrm 1 exc 2)
(length (marginals ($ list sky 'calm)))
"#;

fn run(flags: &[&str], folder: &TempDir, arguments: &[&str]) -> Output {
    fs::write(folder.path().join("sky.rks"), MODEL).unwrap();
    let mut command = common::rksc();
    command
        .current_dir(folder)
        .arg("run")
        .args(flags)
        .args(["sky.rks", "--"])
        .args(arguments)
        .output()
        .unwrap()
}

#[test]
fn probabilities_reach_every_kind_of_output() {
    let folder = TempDir::new().unwrap();
    let printed = |flags| String::from_utf8(run(flags, &folder, &[]).stdout).unwrap();

    let lines = printed(&["--json", "--probabilities"]);
    let expected = [
        r#"{"probability":0.75,"value":1}"#,
        r#"{"probability":0.25,"value":2}"#,
        r#"{"rank":0,"probability":0.5,"value":"<sun>"}"#,
        r#"{"rank":301,"probability":0.5,"value":"rain"}"#,
        r#"{"rank":0,"value":1}"#,
        r#"{"rank":1,"value":2}"#,
        r#"{"value":2}"#,
    ];
    assert!(lines.lines().eq(expected), "{lines}");

    let tables = printed(&["--probabilities", "--report", "sky.html"]);
    assert!(
        tables.contains("Rank  Probability  Value\n-------------------------\n0     0.500000     <sun>\n"),
        "{tables}"
    );
    let page = fs::read_to_string(folder.path().join("sky.html")).unwrap();
    assert!(page.contains(r#"<code>1</code><b>0.750000</b><span class=bar style="width:75.0%">"#), "{page}");
    assert!(page.contains(r#"<tr><th>&lt;sun&gt;<td style="--shade:0.500" title="0.500000"><td>"#), "{page}");

    let stopped = run(&["--timeout", "300ms"], &folder, &["endless"]);
    let message = String::from_utf8_lossy(&stopped.stderr);
    assert!(message.contains("the probability is between 0.25 and 0.75"), "{message}");
}

#[test]
fn a_host_asks_typed_questions() -> Result<(), Error> {
    let dice = ranked! { ($ list (uniform (list 1 2)) (dist (0.75 1) (0.25 4))) };
    let sum = dice.map(|(a, b): (i64, i64)| a + b);
    assert_eq!(sum.expectation()?, 3.25);
    assert_eq!(sum.probability(|n: i64| n > 3)?, 0.25);
    assert_eq!(sum.observe(|n: i64| n == 5).posterior::<i64>()?, [(5, 1.0)]);
    assert_eq!(dice.marginals::<i64>()?[1], [(1, 0.75), (4, 0.25)]);
    assert_eq!(dice.marginal_ranks::<i64>()?[1][1], Ranked { value: 4, rank: 477 });
    assert_eq!(Ranking::from_probabilities([("a", 0.25), ("a", 0.25)]).log_likelihood()?, 0.5f64.ln());
    assert!(Ranking::from_probabilities([(1, 0.75), (2, 0.75)]).expectation().is_err());
    assert_eq!(Ranking::either([1, 3]).expectation()?, 2.0);
    assert!(Ranking::from_ranks([(1, 0), (2, 1)]).posterior::<i64>().is_err());
    Ok(())
}

#[test]
fn a_closure_of_the_host_runs_once_for_both_kinds_of_question() -> Result<(), Error> {
    let calls = Rc::new(Cell::new(0));
    let counter = calls.clone();
    let squares = Ranking::from_probabilities([(1, 0.75), (3, 0.25)]).map(move |n: i64| {
        counter.set(counter.get() + 1);
        n * n
    });
    assert_eq!(squares.best::<i64>()?, [1]);
    assert_eq!((squares.expectation()?, squares.top::<i64>(5)?.len(), calls.get()), (3.0, 2, 2));
    Ok(())
}

#[test]
fn a_budget_that_runs_out_gives_the_bounds() {
    let endless =
        ranked!("(define (up n) (if (< n 0) n (weigh 1 (up (+ n 1))))) (dist (0.5 1) (0.5 (up 0)))");
    let error = endless.with_budget(Budget::new().steps(20_000)).log_likelihood().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OutOfSteps);
    assert!(error.to_string().contains("the log-likelihood is between -0.693147"), "{error}");
}
