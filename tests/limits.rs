//! Limits, signals, output for scripts and `--watch`, as a user meets them.
#![cfg(unix)]

mod common;

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

/// One program serves most tests, so it is built once. Its argument says what it does.
const PROGRAM: &str = r#"
(define (from n) (nrm n exc (from (+ n 1))))
(define kept '())
(define (grow n) (set! kept (cons n kept)) (nrm n exc (grow (+ n 1))))
(define (few) (observe (lambda (n) (< n 3)) (from 0)))
(define (spin n) (if (< n 0) n (spin (bitwise-xor n 1))))
(define (hoard items) (if (null? items) items (hoard (cons (make-vector 50 0) items))))
(define (stubbornly thunk) (with-handlers ([(lambda (_) #t) (lambda (_) (displayln "caught"))]) (thunk)))
(struct spot (x [y #:mutable]) #:transparent)
(struct mark spot (label) #:transparent)
(struct secret (x))
(define (cycle) (let ([v (make-vector 1 0)]) (vector-set! v 0 v) v))
(case (vector-ref (current-command-line-arguments) 0)
  [("endless") (from 0)]
  [("few") (stubbornly (lambda () (pr-all (few))))]
  [("none") (observe negative? (from 0))]
  [("far") (observe negative? (grow 0))]
  [("gap") (pr (nrm 'near exc 7 (observe negative? (grow 0))))]
  [("spin") (displayln "spinning") (stubbornly (lambda () (spin 0)))]
  [("hoard") (stubbornly (lambda () (length (hoard '(0)))))]
  [("vast") (displayln "so far") (stubbornly (lambda () (vector-length (make-vector 100000000 0))))]
  [("kinds") (pr (! (list 'a "b\n" 1.5 1/2 #t (void) (vector 1) (hash 'k '()) (set 2) '(1 . 2) +inf.0)))
             (pr (! (list (mark 1 2 'here) (secret 1) '#s(bare 1) (rf->assoc (nrm '(1 2) exc 'b)))))
             (pr (failure))
             (pr (! (cycle)))
             'plain]
  [("refuse") (raise-user-error 'tool "no such file: ~a" "x.bif")]
  [("relay") (with-handlers ([exn:fail? raise]) (raise-user-error "try again"))])
"#;

const HEADING: &str = "Rank  Value\n------------\n";

fn run(flags: &[&str], task: &str) -> Command {
    let mut command = common::rksc();
    command.args(["run", "-e", PROGRAM]).args(flags).args(["--", task]);
    command
}

/// The standard output and standard error of a command that must exit with `status`.
#[track_caller]
fn ends_with(status: i32, command: &mut Command) -> (String, String) {
    let run = command.output().unwrap();
    let [stdout, stderr] = [run.stdout, run.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(run.status.code(), Some(status), "{stderr}");
    (stdout, stderr.replace("Building the runtime (first run only)\n", ""))
}

/// A process that is still running, with both its outputs in one pipe.
struct Running {
    child: Child,
    output: BufReader<std::io::PipeReader>,
}

impl Running {
    fn start(mut command: Command) -> Self {
        let (reader, writer) = std::io::pipe().unwrap();
        command.stdout(Stdio::from(writer.try_clone().unwrap())).stderr(writer);
        Self { child: command.spawn().unwrap(), output: BufReader::new(reader) }
    }

    #[track_caller]
    fn wait_for(&mut self, phrase: &str) {
        let found = self.output.by_ref().lines().any(|line| line.unwrap().contains(phrase));
        assert!(found, "the output ended without {phrase:?}");
    }

    /// The rest of the output after `signal`, which must itself end the process, for a shell to see.
    #[track_caller]
    fn end(mut self, signal: Signal) -> String {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
        let rest = std::io::read_to_string(&mut self.output).unwrap();
        assert_eq!(self.child.wait().unwrap().signal(), Some(signal.as_raw()), "{rest}");
        rest
    }
}

#[test]
fn top_and_max_rank_choose_the_rows() {
    let rows = |flags| ends_with(0, &mut run(flags, "endless")).0;
    assert_eq!(rows(&["--top", "2"]), format!("{HEADING}0     0\n1     1\n...\n"));
    assert_eq!(rows(&["--top", "5", "--max-rank", "0"]), format!("{HEADING}0     0\n...\n"));
    assert!(rows(&["--max-rank", "12"]).ends_with("12    12\n...\n"));
}

#[test]
#[cfg(target_os = "linux")]
fn memory_that_the_system_refuses_stops_the_program_and_loses_no_output() {
    let folder = TempDir::new().unwrap();
    let executable = folder.path().join("program");
    ends_with(0, common::rksc().args(["build", "-e", PROGRAM, "-o"]).arg(&executable));
    let mut limited = Command::new("sh");
    let (stdout, stderr) =
        ends_with(125, limited.args(["-c", "ulimit -v 700000; exec \"$0\" vast"]).arg(executable));
    assert_eq!(
        (&*stdout, &*stderr),
        ("so far\n", "stopped: out of memory: the system refused 762 MiB more\n")
    );
}

#[test]
fn json_has_one_line_for_each_row() {
    let (stdout, _) = ends_with(0, run(&[], "endless").env("RKSC_JSON", "1").env("RKSC_TOP", "2"));
    assert_eq!(stdout, "{\"rank\":0,\"value\":0}\n{\"rank\":1,\"value\":1}\n");
    let expected = [
        r#"{"rank":0,"value":["a","b\n",1.5,"1/2",true,null,[1],{"k":[]},[2],[1,2],"+inf.0"]}"#,
        r##"{"rank":0,"value":[{"label":"here","x":1,"y":2},"#<secret>",[1],[[[1,2],0],["b",1]]]}"##,
        r##"{"rank":0,"value":"#0=#(#0#)"}"##,
        r#"{"value":"plain"}"#,
    ];
    assert_eq!(Vec::from_iter(ends_with(0, &mut run(&["--json"], "kinds")).0.lines()), expected);
}

#[test]
fn a_bad_setting_is_refused() {
    let (_, stderr) = ends_with(2, &mut run(&["--timeout", "soon"], "endless"));
    assert!(stderr.contains("--timeout") && stderr.contains("expected a time"), "{stderr}");
    let (_, stderr) = ends_with(2, run(&[], "endless").env("RKSC_MAX_MEMORY", "0"));
    assert!(stderr.contains("RKSC_MAX_MEMORY: expected a size"), "{stderr}");
}

#[test]
fn a_signal_keeps_the_answers_so_far() {
    for (signal, word) in [(Signal::INT, "interrupted"), (Signal::TERM, "terminated")] {
        let mut program = Running::start(run(&[], "few"));
        program.wait_for("2     2");
        let rest = program.end(signal);
        assert!(rest.starts_with(&format!("stopped: {word}; no further answer below rank ")), "{rest}");
        assert_eq!(rest.lines().count(), 1, "{rest}");
    }
}

#[test]
fn a_plain_loop_is_stopped_too() {
    let mut program = Running::start(run(&[], "spin"));
    program.wait_for("spinning");
    assert_eq!(program.end(Signal::INT), "stopped: interrupted\n");
}

#[test]
fn an_impossible_observation_runs_out_of_time() {
    let (stdout, stderr) = ends_with(124, &mut run(&["--timeout", "300ms"], "none"));
    assert_eq!(stdout, "");
    assert!(stderr.starts_with("stopped: the time limit of 0.3 s is reached"), "{stderr}");
}

#[test]
fn a_stop_says_how_far_the_search_came() {
    // The memory limit, unlike a time, is not reached until the search is well under way.
    let (stdout, stderr) = ends_with(125, &mut run(&["--max-memory", "40M"], "gap"));
    assert_eq!(stdout, format!("{HEADING}0     near\n"));
    assert!(stderr.contains("; no further answer below rank 7\n"), "{stderr}");
    let (_, stderr) = ends_with(125, &mut run(&["--max-memory", "40M"], "far"));
    assert!(stderr.contains("note: before normalising, the search had come to rank "), "{stderr}");
    assert!(stderr.contains("hint: --stats"), "{stderr}");
}

#[test]
fn a_hoarder_runs_out_of_memory() {
    let (stdout, stderr) = ends_with(125, &mut run(&["--max-memory", "40M"], "hoard"));
    assert_eq!(stdout, "");
    assert!(stderr.starts_with("stopped: the memory limit of 40 MiB is reached\n"), "{stderr}");
}

#[test]
#[cfg(target_os = "linux")]
fn memory_is_capped_by_default() {
    let folder = TempDir::new().unwrap();
    let executable = folder.path().join("model");
    ends_with(0, common::rksc().args(["build", "-e", PROGRAM, "-o"]).arg(&executable));
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"ulimit -v 1500000 && exec "$0" hoard"#]).arg(executable);
    let (_, stderr) = ends_with(125, &mut shell);
    assert!(stderr.starts_with("stopped: the memory limit of "), "{stderr}");
}

#[test]
fn a_user_error_is_its_message_alone() {
    assert_eq!(ends_with(1, &mut run(&[], "refuse")).1, "tool: no such file: x.bif\n");
    assert_eq!(ends_with(1, &mut run(&[], "relay")).1, "try again\n");
}

#[test]
fn watch_runs_again_when_a_required_file_is_saved() {
    let folder = TempDir::new().unwrap();
    let save = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    save("main.rks", "(require \"part.rks\") (displayln word) (let spin () (spin))");
    save("part.rks", "(define word 'mended)");
    let mut command = common::rksc();
    command.current_dir(&folder).args(["run", "--watch", "main.rks"]);
    let mut watcher = Running::start(command);
    watcher.wait_for("[watching main.rks");
    save("part.rks", "(provide word) (define word 'mended)");
    watcher.wait_for("mended");
    save("main.rks", "(oops");
    watcher.wait_for("stopped: terminated");
    watcher.wait_for("main.rks:1:1");
    watcher.end(Signal::INT);
}
