//! Runs many cases as one program, and tells what each of them printed.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::common;
use crate::generator::{SUFFIX, Term};

/// What a case printed, on either stream.
pub type Lines = Vec<String>;

/// When a program that should take a second or two is taken to run for ever.
const PATIENCE: Duration = Duration::from_secs(120);

/// What every program starts with. Its output is flushed at each case, so that a crash or an endless
/// search is blamed on the right one.
const HEADER: &str = r#"(struct rec (at log) #:transparent)
(define (start-case) (printf "\n--\n") (flush-output))
(define (print-rows rows)
  (for-each (lambda (row) (displayln (string-replace (format "~s ~s" (cdr row) (car row)) "\n" "\\n"))) rows)
  (displayln "end"))
(define-syntax-rule (show-rows ranking) (print-rows (rf->assoc ranking)))
"#;

/// The text of a program that runs these cases. `helpers` defines `show`, and whatever else they use.
pub fn program(helpers: &str, cases: &[Term]) -> String {
    // Shrinkings of one case share its names, so each gets a further suffix.
    let numbered = cases.iter().enumerate().map(|(number, case)| {
        format!("(start-case)\n{}\n", case.to_string().replace(SUFFIX, &format!("{SUFFIX}{number}.")))
    });
    format!("{HEADER}{helpers}{}", numbered.collect::<String>())
}

/// What each case prints once `rksc` has built the program. If it cannot, the first prints why.
pub fn by_rksc(program: &str, options: &[&str]) -> Vec<Lines> {
    let folder = tempfile::tempdir().expect("a folder can be made");
    let (source, executable) = (folder.path().join("cases.rks"), folder.path().join("cases"));
    fs::write(&source, program).expect("the program can be written");
    let build = common::rksc().arg("build").args(options).arg(source).arg("-o").arg(&executable).output();
    let build = build.expect("rksc starts");
    if !build.status.success() {
        return vec![vec![String::from_utf8_lossy(&build.stderr).into_owned()]];
    }
    run(Command::new(executable), folder.path())
}

/// Whether Racket is installed, with the package.
pub fn has_racket() -> bool {
    static FOUND: LazyLock<bool> = LazyLock::new(|| {
        let probe = Command::new("racket").args(["-n", "-l", "ranked-programming"]).output();
        probe.is_ok_and(|probe| probe.status.success())
    });
    *FOUND
}

/// What each case prints in Racket.
pub fn by_racket(program: &str) -> Vec<Lines> {
    let folder = tempfile::tempdir().expect("a folder can be made");
    let source = folder.path().join("cases.rkt");
    fs::write(&source, format!("#lang racket\n(require ranked-programming)\n{program}"))
        .expect("the program can be written");
    let mut racket = Command::new("racket");
    // Racket's interpreter starts sooner than its compiler, and has no optimiser to go wrong.
    racket.arg(source).env("PLT_LINKLET_COMPILE_QUICK", "1");
    run(racket, folder.path())
}

fn run(mut command: Command, folder: &Path) -> Vec<Lines> {
    let path = folder.join("log");
    let log = File::create(&path).expect("the log can be made");
    command.stdin(Stdio::null()).stderr(log.try_clone().expect("the log can be shared")).stdout(log);
    let (mut child, start) = (command.spawn().expect("the program starts"), Instant::now());
    while child.try_wait().expect("the program can be waited for").is_none() {
        if start.elapsed() > PATIENCE {
            child.kill().expect("the program can be ended");
        }
        sleep(Duration::from_millis(10));
    }
    let log = fs::read_to_string(path).expect("the log can be read");
    let cases = log.strip_prefix("\n--\n").unwrap_or(&log).split("\n--\n");
    cases.map(|case| with_ties_sorted(case.lines().map(str::to_owned).collect())).collect()
}

/// Sorts the rows inside each rank, and no others: ranks that come out of order stay so.
pub fn with_ties_sorted(mut lines: Lines) -> Lines {
    let rank = |line: &str| line.split(' ').next().and_then(|rank| rank.parse::<u64>().ok());
    lines.chunk_by_mut(|a, b| rank(a).is_some() && rank(a) == rank(b)).for_each(<[_]>::sort);
    lines
}
