//! `rksc repl`. `UPDATE_SESSIONS=1` writes the output of each `sessions/NAME.in` to its `NAME.out`.

use std::fs::{self, File};
use std::path::Path;

use tempfile::TempDir;

use crate::{CTRL_C, Terminal, common, visible};

/// The line editor turns bracketed paste on as it starts to read, and off once it has an entry.
const PROMPT: &str = "\x1b[?2004h";
const ACCEPTED: &str = "\x1b[?2004l";

impl Terminal {
    /// A session in `folder`, at its first prompt.
    fn repl(folder: &TempDir, arguments: &[&str]) -> Self {
        let mut command = common::rksc();
        command.arg("repl").args(arguments).current_dir(folder).env("RKSC_HISTORY", "history");
        let mut terminal = Self::start(command);
        terminal.until(PROMPT);
        terminal
    }

    fn submit(&mut self, keys: &str) {
        self.press(&format!("{keys}\r"));
        self.until(ACCEPTED);
        self.until("\n");
    }

    /// What is printed between an entry and the next prompt.
    #[track_caller]
    fn enter(&mut self, keys: &str) -> String {
        self.submit(keys);
        visible(&self.until(PROMPT))
    }

    /// What is printed after Ctrl-C is pressed at `phrase`.
    #[track_caller]
    fn interrupt(&mut self, keys: &str, phrase: &str) -> String {
        self.submit(keys);
        self.until(phrase);
        self.press(CTRL_C);
        visible(&self.until(PROMPT))
    }
}

/// Pipes a session in, and compares all that it prints.
#[track_caller]
fn replay(name: &str) {
    let folder = Path::new("tests/terminal/sessions");
    let (reader, writer) = std::io::pipe().unwrap();
    let mut child = common::rksc()
        .args(["repl", "--max-memory", "500M"])
        .current_dir(folder)
        .stdin(File::open(folder.join(name).with_extension("in")).unwrap())
        .stdout(writer.try_clone().unwrap())
        .stderr(writer)
        .spawn()
        .unwrap();
    let printed =
        std::io::read_to_string(reader).unwrap().replace("Building the runtime (first run only)\n", "");
    assert!(child.wait().unwrap().success(), "{printed}");
    let expected = folder.join(name).with_extension("out");
    if std::env::var_os("UPDATE_SESSIONS").is_some() {
        fs::write(&expected, &printed).unwrap();
    }
    assert!(printed == fs::read_to_string(expected).unwrap(), "it printed:\n{printed}");
}

#[test]
fn definitions_last_and_can_be_replaced() {
    replay("definitions");
}

#[test]
fn rankings_are_optimised_across_entries() {
    replay("rankings");
}

#[test]
fn a_first_change_of_data_gives_no_wrong_result() {
    replay("changes");
}

#[test]
fn an_empty_session_ends_in_silence() {
    let run = common::rksc().arg("repl").output().unwrap();
    let stderr = String::from_utf8_lossy(&run.stderr).replace("Building the runtime (first run only)\n", "");
    assert_eq!((run.status.code(), &*run.stdout, &*stderr), (Some(0), &b""[..], ""));
}

#[test]
fn the_manual_shows_what_a_session_prints() {
    let page = fs::read_to_string("docs/repl.md").unwrap();
    let folder = TempDir::new().unwrap();
    let mut repl = Terminal::repl(&folder, &[]);
    let blocks = page.split("```console").skip(1).map(|block| block.split("```").next().unwrap());
    let exchanges: Vec<_> = blocks.flat_map(|block| block.trim_end().split("\n> ").skip(1)).collect();
    assert!(!exchanges.is_empty());
    for exchange in exchanges {
        let (entry, shown) = exchange.split_once('\n').unwrap_or((exchange, ""));
        assert_eq!(repl.enter(entry).trim_end(), shown, "{entry}");
    }
}

#[test]
fn the_editor_continues_completes_and_remembers() {
    let folder = TempDir::new().unwrap();
    let mut repl = Terminal::repl(&folder, &[]);
    assert_eq!(repl.enter("(define (my-greeting) ; (\r  \"one)\rtwo\")"), "");
    assert_eq!(repl.enter("(display (string-upc\t (my-g\t)))"), "ONE)\nTWO\n");
    assert!(repl.enter(",do\t observe-r").starts_with("(observe-r "));
    assert!(repl.enter(",help").contains(",more"));
    assert_eq!(repl.enter(",more"), "no entry has given a ranking yet\n");
    assert_eq!(repl.enter(",more x"), "error: `,more` takes a number of rows, not `x`\n");
    assert!(repl.enter("(car '(1)))").contains("<entry 3>:1:11"));
    assert_eq!(repl.enter("(* 6 7)"), "42\n");
    repl.press("\x04");
    assert_eq!(repl.end().0, 0);

    let mut repl = Terminal::repl(&folder, &[]);
    // The arrow recalls the last entry, and Ctrl-A goes to its start.
    repl.submit("\x1b[A)\x01(exit ");
    assert_eq!(repl.end().0, 42);
}

#[test]
fn a_stop_loses_nothing() {
    let folder = TempDir::new().unwrap();
    let model = "(define (from n) (nrm n exc (from (+ n 1))))
                 (define (spin n) (if (< n 0) n (spin (bitwise-xor n 1))))
                 (define (hoard items) (hoard (cons (make-vector 50 0) items)))
                 (define notes (box '(first)))
                 (define few (observe (lambda (n) (< n 2)) (from 0)))
                 (define (answer) 42)";
    fs::write(folder.path().join("model.rks"), model).unwrap();
    let mut repl = Terminal::repl(&folder, &["model.rks", "--max-memory", "400M"]);

    repl.press("(answer (");
    repl.press(CTRL_C);
    repl.until(PROMPT);
    let spinning = "(define answer (begin (set-box! notes '()) (displayln 'spinning) (spin 0)))";
    assert_eq!(repl.interrupt(spinning, "spinning\r\n"), "stopped: interrupted\n");
    let stopped = repl.interrupt("few", "1     1\r\n");
    assert!(stopped.starts_with("stopped: interrupted; no further answer below rank "), "{stopped}");
    assert!(repl.enter("(hoard '())").starts_with("stopped: the memory limit of 400 MiB is reached\n"));
    assert_eq!(repl.enter("(list (answer) (unbox notes) (best few))"), "'(42 (first) (0))\n");

    fs::write(folder.path().join("model.rks"), "(define (answer) 43)").unwrap();
    assert_eq!(repl.enter(",load"), "");
    repl.submit("(list (answer) (read-line))");
    repl.press("typed\n");
    assert_eq!(visible(&repl.until(PROMPT)), "'(43 \"typed\")\n");
}
