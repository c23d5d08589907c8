//! Random ranked programs must print the same when optimised, with `--no-optimise`, and by brute force.
//!
//! A difference is shrunk, and reported as a whole program. For a longer run:
//!
//! ```text
//! RANDOM_SEED=7 RANDOM_COUNT=1000 cargo test --test random_programs -- --nocapture
//! ```

#[path = "../common/mod.rs"]
mod common;
mod formulas;
mod generator;
mod scheme;

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use generator::{Generator, Term};

/// How many cases share one compilation.
const BATCH: usize = 12;
/// The longest case, in characters. Longer ones cost more to compile than they find.
const LONGEST: usize = 900;
/// A case with less work than this gives the search nothing to merge.
const LEAST_WORK: usize = 300;
/// When a case that should take a millisecond is taken to run for ever.
const PATIENCE: Duration = Duration::from_secs(3);

/// How the text of a case shows that it has a cycle, or makes a `mem` inside a ranking.
const CYCLE: &[&str] = &["cycle"];
const LOCAL_MEM: &[&str] = &["() (define-random", "() (define mem"];

/// What each program starts with. Of the cases that follow, it asks the questions of the one that its
/// argument names, so that a crash or an endless search is blamed on the right one.
const HEADER: &str = r#"(struct rec (at log) #:transparent)
(define asking? #t)
(define (start-case name) (set! asking? (equal? (current-command-line-arguments) (vector name))))
(define (print-rows rows)
  (for-each (lambda (row) (printf "~s ~s\n" (cdr row) (car row))) rows)
  (displayln "end"))
(define-syntax-rule (show-rows ranking) (when asking? (print-rows (rf->assoc ranking))))
(define-syntax-rule (show answer) (when asking? (printf "= ~s\n" answer)))
"#;

#[test]
fn the_search_agrees_with_the_formulas() {
    let mut generator = Generator::new(setting("RANDOM_SEED", 1));
    let count = setting("RANDOM_COUNT", 24) as usize;
    for done in (0..count).step_by(BATCH) {
        // A cycle ends only if it is tabled. A function that makes a `mem` is not, and nor is one that
        // might call such a function. So the two take turns.
        let barred = if (done / BATCH).is_multiple_of(2) { LOCAL_MEM } else { CYCLE };
        let drawn = std::iter::repeat_with(|| generator.case())
            .filter(|term| size(term) <= LONGEST && !has(term, barred));
        let worthwhile =
            drawn.filter_map(Case::new).filter(|case| case.expected.len() > 3 && case.work >= LEAST_WORK);
        let cases: Vec<_> = worthwhile.take(BATCH.min(count - done)).collect();
        // Unoptimised, nothing is tabled, so a cycle does not end.
        let acyclic: Vec<_> = cases.iter().filter(|case| !has(&case.term, CYCLE)).cloned().collect();
        for (cases, options) in [(&cases, &[][..]), (&acyclic, &["--no-optimise"])] {
            if let Some(failure) = first_failure(cases, options) {
                let Failure { batch, culprit, printed } =
                    shrink(without_bystanders(failure, options), options, &mut generator);
                let (program, expected) = (program(&batch), &batch[culprit].expected);
                panic!(
                    "\n{program};; case {culprit}, options {options:?}\n;; expected {expected:?}\n;; printed  {printed:?}\n"
                );
            }
        }
        println!("{} programs agree", done + cases.len());
    }
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name)
        .map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} is not a number")))
}

fn has(term: &Term, marks: &[&str]) -> bool {
    let text = term.to_string();
    marks.iter().any(|mark| text.contains(mark))
}

fn size(term: &Term) -> usize {
    term.to_string().len()
}

#[derive(Clone)]
struct Case {
    term: Term,
    expected: Vec<String>,
    /// How many rows brute force went through.
    work: usize,
}

impl Case {
    fn new(term: Term) -> Option<Self> {
        let (lines, work) = formulas::output(&term.to_string())?;
        Some(Self { term, expected: with_ties_sorted(lines), work })
    }
}

struct Failure {
    /// The cases that were compiled together. The analyses see them all, so any of them may matter.
    batch: Vec<Case>,
    culprit: usize,
    printed: Vec<String>,
}

/// A failure that no single step makes smaller.
fn shrink(mut failure: Failure, options: &[&str], generator: &mut Generator) -> Failure {
    loop {
        let culprit = &failure.batch[failure.culprit].term;
        let mut terms = generator.shrinkings(culprit);
        terms.retain(|term| size(term) < size(culprit));
        terms.sort_by_cached_key(|term| (size(term), term.to_string()));
        terms.dedup_by_key(|term| term.to_string());
        let cases: Vec<_> = terms.into_iter().filter_map(Case::new).collect();
        match cases.chunks(BATCH).find_map(|cases| first_failure(cases, options)) {
            Some(smaller) => failure = smaller,
            None => return without_bystanders(failure, options),
        }
    }
}

/// The failure, with only the cases that it needs.
fn without_bystanders(mut failure: Failure, options: &[&str]) -> Failure {
    if let Some(alone) = first_failure(&failure.batch[failure.culprit..=failure.culprit], options) {
        return alone;
    }
    for index in (0..failure.batch.len()).rev() {
        if failure.batch.len() > 1 {
            let mut others = failure.batch.clone();
            others.remove(index);
            failure = first_failure(&others, options).unwrap_or(failure);
        }
    }
    failure
}

fn program(cases: &[Case]) -> String {
    // Shrinkings of one case share its names, so each gets a further suffix.
    let numbered = cases.iter().enumerate().map(|(number, case)| {
        format!("(start-case \"{number}\")\n{}\n", case.term.to_string().replace('_', &format!("_{number}.")))
    });
    HEADER.to_owned() + &numbered.collect::<String>()
}

fn first_failure(cases: &[Case], options: &[&str]) -> Option<Failure> {
    let folder = tempfile::tempdir().expect("a folder can be made");
    let (source, executable) = (folder.path().join("cases.rks"), folder.path().join("cases"));
    fs::write(&source, program(cases)).expect("the program can be written");
    let build = common::rksc().arg("build").args(options).arg(source).arg("-o").arg(&executable).output();
    let build = build.expect("rksc starts");
    if !build.status.success() {
        let printed = vec![String::from_utf8_lossy(&build.stderr).into_owned()];
        return Some(Failure { batch: cases.to_vec(), culprit: 0, printed });
    }
    cases.iter().enumerate().find_map(|(number, case)| {
        let printed = with_ties_sorted(run(&executable, number));
        (printed != case.expected).then(|| Failure { batch: cases.to_vec(), culprit: number, printed })
    })
}

/// The lines that one case prints, on either stream.
fn run(executable: &Path, number: usize) -> Vec<String> {
    let path = executable.with_extension("log");
    let log = File::create(&path).expect("the log can be made");
    let mut command = Command::new(executable);
    command.arg(number.to_string()).stderr(log.try_clone().expect("the log can be shared")).stdout(log);
    let (mut child, start) = (command.spawn().expect("the program starts"), Instant::now());
    while child.try_wait().expect("the program can be waited for").is_none() {
        if start.elapsed() > PATIENCE {
            child.kill().expect("the program can be ended");
        }
        sleep(Duration::from_millis(2));
    }
    fs::read_to_string(path).expect("the log can be read").lines().map(str::to_owned).collect()
}

/// Sorts the rows inside each rank, and no others: ranks that come out of order stay so.
fn with_ties_sorted(mut lines: Vec<String>) -> Vec<String> {
    let rank = |line: &str| line.split(' ').next().and_then(|rank| rank.parse::<u64>().ok());
    lines.chunk_by_mut(|a, b| rank(a).is_some() && rank(a) == rank(b)).for_each(<[_]>::sort);
    lines
}
