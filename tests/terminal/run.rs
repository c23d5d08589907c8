//! `rksc run`, and the executables that `rksc build` makes.

use std::process::Command;

use tempfile::TempDir;

use crate::{CTRL_C, Terminal, common, visible};

/// Its argument says what it does. A `stuck` ranking has one value, and never gets past rank 7.
const PROGRAM: &str = r#"
(define (spin n) (if (< n 0) n (spin (bitwise-xor n 1))))
(define (dither n) (either (if (< n 0) n (failure)) or (dither (+ n 1))))
(define (stuck how) (nrm 'near exc 7 (begin (displayln "stuck") (how 0))))
(define deadline (+ (current-inexact-milliseconds) 2500))
(define (wait n) (if (< (current-inexact-milliseconds) deadline) (surprise 0 (wait (+ n 1))) 'late))
(case (vector-ref (current-command-line-arguments) 0)
  [("slow") (nrm 'early exc 3 (wait 0))]
  [("table") (stuck dither)]
  [("loop") (stuck spin)]
  [("assoc") (rf->assoc (stuck dither))]
  [("rank") (rank-of number? (stuck spin))])
"#;

fn run(task: &str) -> Command {
    let mut command = common::rksc();
    command.args(["run", "-e", PROGRAM, "--", task]);
    command
}

#[test]
fn a_long_search_shows_its_progress_between_the_answers() {
    let mut terminal = Terminal::start(run("table"));
    assert!(!terminal.until("0     near\r\n").contains("searching"));
    assert_eq!(visible(&terminal.until("searching: rank 7, ")), "stuck\n");
    let (_, rest) = terminal.0.exp_regex(r"^[\d.]+( million)? states, [\d.]+ [KMG]iB, \d+ s").unwrap();
    assert!(!rest.ends_with(" 0 s"), "it came too early: {rest}");
    terminal.press(CTRL_C);
    let (status, rest) = terminal.end();
    assert_eq!((status, &*visible(&rest)), (130, "stopped: interrupted; no further answer below rank 7\n"));

    let mut terminal = Terminal::start(run("slow"));
    terminal.until("0     early\r\n");
    let (status, rest) = terminal.end();
    assert_eq!((status, &*visible(&rest)), (0, "3     late\nDone\n"));
}

#[test]
fn ctrl_c_says_how_far_any_question_came() {
    let folder = TempDir::new().unwrap();
    let executable = folder.path().join("model");
    assert!(common::rksc().args(["build", "-e", PROGRAM, "-o"]).arg(&executable).status().unwrap().success());
    let built = |task| {
        let mut command = Command::new(&executable);
        command.arg(task);
        command
    };
    for command in [run("loop"), run("assoc"), run("rank"), built("table"), built("rank")] {
        let mut terminal = Terminal::start(command);
        terminal.until("stuck\r\n");
        terminal.press(CTRL_C);
        let (status, rest) = terminal.end();
        assert_eq!(
            (status, &*visible(&rest)),
            (130, "stopped: interrupted; no further answer below rank 7\n")
        );
    }
}

#[test]
fn mistakes_have_colour_only_where_it_is_wanted() {
    let check = |no_colour: &str| {
        let mut command = common::rksc();
        command.args(["run", "-e", "(oops)"]).env("NO_COLOR", no_colour);
        command.env_remove("CLICOLOR").env_remove("CLICOLOR_FORCE");
        command
    };
    let (coloured, plain) = (Terminal::start(check("")).end(), Terminal::start(check("1")).end());
    assert!(coloured.1.contains("\x1b["), "{coloured:?}");
    assert_eq!(plain, (1, visible(&coloured.1)));
    assert_eq!(String::from_utf8(check("").output().unwrap().stderr).unwrap(), plain.1);
}
