//! Racket, as the reference for the programs of `plain.txt` and `mixed.txt`.

use std::fs;
use std::io::Write;
use std::process::Command;

use crate::routes::{self, Lines};

/// Whether Racket is installed, with this library. If not, says that the test is skipped.
pub fn has(library: &str) -> bool {
    let probe = Command::new("racket").args(["-n", "-l", library]).output();
    let is_there = probe.is_ok_and(|probe| probe.status.success());
    if !is_there {
        let test = std::thread::current().name().unwrap_or("a test").to_owned();
        // The harness would hide what `eprintln!` writes.
        let notice = format!("{test} is SKIPPED: it needs Racket, with `{library}`\n");
        std::io::stderr().write_all(notice.as_bytes()).expect("the notice can be written");
    }
    is_there
}

/// What each case prints, when all of them follow `helpers` in one module that requires `library`.
pub fn run(library: &str, helpers: &str, cases: &[String]) -> Vec<Lines> {
    let folder = tempfile::tempdir().expect("a folder can be made");
    let source = folder.path().join("cases.rkt");
    // Shrinkings of one case share its names, so each has a scope of its own.
    let body: String =
        cases.iter().map(|case| format!("(displayln \"--\") (let () {case} (void))\n")).collect();
    fs::write(&source, format!("#lang racket\n(require {library})\n{helpers}{body}"))
        .expect("it can be written");
    // Racket's interpreter starts sooner than its compiler, and has no optimiser to go wrong.
    let lines = routes::lines(Command::new("racket").arg(source).env("PLT_LINKLET_COMPILE_QUICK", "1"));
    let printed: Vec<_> = lines.split(|line| line == "--").skip(1).map(<[_]>::to_vec).collect();
    assert_eq!(printed.len(), cases.len(), "Racket stopped: {:?}", &lines[lines.len().saturating_sub(9)..]);
    printed
}
