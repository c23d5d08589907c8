//! The command line as a user meets it: each subcommand, the cache, and faults around us.
#![cfg(unix)]

mod common;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;
use walkdir::WalkDir;

/// A folder to work in, with a space and an accent in its name.
struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::with_prefix("rksc é ").unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    /// A shell script that stands in for `rustc`.
    fn script(&self, name: &str, body: &str) -> PathBuf {
        // A child writes it, as a file that another thread's fork holds open cannot be run.
        let write = r#"printf '#!/bin/sh\n%s\n' "$1" >"$0" && chmod +x "$0""#;
        succeeds(Command::new("sh").args(["-c", write]).arg(self.path(name)).arg(body));
        self.path(name)
    }

    fn rksc(&self, arguments: &[&str]) -> Command {
        let mut command = common::rksc();
        command.current_dir(&self.0).args(arguments);
        command
    }

    /// The same, with a cache of its own in this folder.
    fn isolated(&self, arguments: &[&str]) -> Command {
        let mut command = self.rksc(arguments);
        command.env("RKSC_CACHE", self.path("cache"));
        command
    }
}

/// The standard output of a command that must succeed.
#[track_caller]
fn succeeds(command: &mut Command) -> String {
    let run = command.output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    String::from_utf8(run.stdout).unwrap()
}

/// Checks that a command exits with status 1 and says each of `phrases`. Returns its standard output.
#[track_caller]
fn fails(command: &mut Command, phrases: &[&str]) -> String {
    let run = command.output().unwrap();
    let stderr = String::from_utf8_lossy(&run.stderr);
    assert_eq!(run.status.code(), Some(1), "{stderr}");
    assert!(phrases.iter().all(|phrase| stderr.contains(phrase)), "{stderr}");
    assert!(!stderr.contains('\x1b'), "colour off a terminal: {stderr}");
    String::from_utf8(run.stdout).unwrap()
}

#[test]
fn runs_an_expression_with_arguments_and_passes_on_its_status() {
    let program = "(write (current-command-line-arguments)) (exit 7)";
    let run = Folder::with(&[]).rksc(&["run", "-e", program, "--", "a b", "--c"]).output().unwrap();
    assert_eq!((run.status.code(), &*run.stdout), (Some(7), &br#"#("a b" "--c")"#[..]));
}

#[test]
fn runs_standard_input() {
    let folder = Folder::with(&[("sum.rks", "(+ 1 2)")]);
    let input = fs::File::open(folder.path("sum.rks")).unwrap();
    assert_eq!(succeeds(folder.rksc(&["run", "-"]).stdin(input)), "3\n");
}

#[test]
fn sees_an_edit_to_a_required_file() {
    let folder = Folder::with(&[("main.rks", r#"(require "part.rks") n"#)]);
    for n in [1, 2, 1] {
        folder.write("part.rks", format!("(provide n) (define n {n})"));
        assert_eq!(succeeds(&mut folder.rksc(&["run", "main.rks"])), format!("{n}\n"));
    }
    fails(&mut folder.rksc(&["build", "main.rks", "-o", "./part.rks"]), &["part.rks is a source file"]);
    fs::remove_file(folder.path("part.rks")).unwrap();
    fails(&mut folder.rksc(&["run", "main.rks"]), &["main.rks:1:", "part.rks"]);
}

#[test]
fn builds_an_executable_that_stands_alone() {
    let folder = Folder::with(&[("sum.rks", "(+ 1 2)")]);
    succeeds(&mut folder.rksc(&["build", "sum.rks"]));
    assert_eq!(succeeds(Command::new(folder.path("sum")).env_clear()), "3\n");
    fails(&mut folder.rksc(&["build", "sum.rks", "-o", "no/such"]), &["cannot write no/such"]);
}

#[test]
fn compiles_to_the_same_rust_each_time_and_spares_the_source() {
    let source = "(define (twice n) (* 2 n)) (display (map twice (read)))";
    let folder = Folder::with(&[("twice.rks", source)]);
    let rust = succeeds(&mut folder.rksc(&["compile", "twice.rks"]));
    assert!(rust.contains("fn main()"), "{rust}");
    succeeds(&mut folder.rksc(&["compile", "twice.rks", "-o", "twice.rs"]));
    assert_eq!(fs::read_to_string(folder.path("twice.rs")).unwrap(), rust);
    for stage in ["syntax", "ast", "flat", "cps"] {
        assert!(succeeds(&mut folder.rksc(&["compile", "twice.rks", "--emit", stage])).contains("display"));
    }

    std::os::unix::fs::symlink("twice.rks", folder.path("link")).unwrap();
    fails(&mut folder.rksc(&["compile", "twice.rks", "-o", "link"]), &["is a source file"]);
    assert_eq!(fs::read_to_string(folder.path("twice.rks")).unwrap(), source);
}

#[test]
fn checks_without_a_toolchain() {
    let folder = Folder::with(&[("good.rks", "1"), ("bad.rks", "(define speed 1)\n(+ sped 1)")]);
    assert_eq!(succeeds(folder.rksc(&["check", "good.rks"]).env("PATH", "")), "");
    fails(
        &mut folder.rksc(&["check", "bad.rks", "none.rks", "good.rks"]),
        &["bad.rks:2:4", "cannot read none.rks"],
    );

    let json = fails(&mut folder.rksc(&["check", "--json", "bad.rks"]), &[]);
    let mistake: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!(["line", "column", "end_column"].map(|key| mistake[key].as_u64()), [2, 4, 8].map(Some));
    assert!(mistake["hint"].as_str().unwrap().contains("speed"));
}

#[test]
fn names_the_cause_when_a_source_is_not_utf8() {
    let folder = Folder::with(&[]);
    folder.write("wide.rks", b"\xff\xfe1\0");
    fails(&mut folder.rksc(&["check", "wide.rks"]), &["wide.rks", "UTF-16"]);
    folder.write("latin.rks", b"1\n\"caf\xe9\"");
    fails(&mut folder.rksc(&["check", "latin.rks"]), &["latin.rks", "line 2, column 5", "UTF-8"]);
}

#[test]
fn tests_every_file_and_fails_if_one_does() {
    let module = |n| format!("(module+ test (require rackunit)\n  (check-equal? (+ 1 1) {n}))");
    let folder = Folder::with(&[("right.rks", &module(2)), ("wrong.rks", &module(3))]);
    succeeds(&mut folder.rksc(&["test", "right.rks"]));
    fails(&mut folder.rksc(&["test", "wrong.rks", "right.rks"]), &["wrong.rks:2:", "wrong.rks: failed"]);
}

#[test]
fn explains_a_missing_or_old_toolchain() {
    let folder = Folder::with(&[]);
    let run = || folder.isolated(&["run", "-e", "1"]);
    fails(run().env("PATH", "").env_remove("RUSTC"), &["cannot find `rustc`", "rustup.rs"]);
    let old = folder.script("old", "echo 'host: x'; echo 'release: 1.9.0'");
    fails(run().env("RUSTC", old), &["is 1.9.0", "rustup update"]);
}

#[test]
fn refuses_a_cache_that_is_unusable_or_not_private() {
    let folder = Folder::with(&[("file", "")]);
    fails(
        folder.rksc(&["run", "-e", "1"]).env("RKSC_CACHE", "file"),
        &["cannot use the cache", "RKSC_CACHE"],
    );

    succeeds(&mut folder.isolated(&["cache"]));
    let store = folder.path("cache/store");
    assert_eq!(store.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    fs::set_permissions(store, PermissionsExt::from_mode(0o777)).unwrap();
    fails(&mut folder.isolated(&["run", "-e", "1"]), &["another user"]);
}

/// One story, because each fresh cache costs a build of the runtime.
#[test]
fn the_cache_survives_what_happens_to_it() {
    let folder = Folder::with(&[]);
    let rustc = r#"
        here=$(dirname "$0"); echo "$*" >>"$here/calls"
        case "$*" in *program.rs) if [ -e "$here/reject" ]; then echo E0308 >&2; exit 1; fi; esac
        exec rustc "$@""#;
    let rustc = folder.script("logging-rustc", rustc);
    let run = |program: &str| {
        let mut command = folder.isolated(&["run", "-e", program]);
        command.env("RUSTC", &rustc);
        command
    };
    let calls = || fs::read_to_string(folder.path("calls")).unwrap_or_default();
    let files = |part: &str| {
        let all = WalkDir::new(folder.path("cache")).into_iter().map(|entry| entry.unwrap().into_path());
        all.filter(|path| path.is_file() && path.to_str().unwrap().contains(part)).collect::<Vec<_>>()
    };

    // The first run is killed in mid-build. Then several start at once, and share the rest of it.
    let mut first = run("1").stderr(Stdio::null()).spawn().unwrap();
    while !calls().contains("--crate-type lib") && first.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    first.kill().unwrap();
    first.wait().unwrap();
    std::thread::scope(|scope| {
        for program in ["1", "1", "2"] {
            scope.spawn(move || assert_eq!(succeeds(&mut run(program)).trim(), program));
        }
    });
    assert_eq!(calls().matches("--crate-name ranked_runtime").count(), 1);

    // An unchanged program starts no compiler.
    let before = calls();
    assert_eq!(succeeds(&mut run("1")), "1\n");
    assert_eq!(calls(), before);

    // Executables are cut short, and a library goes missing.
    files("/programs/")
        .iter()
        .filter(|path| path.extension().is_none())
        .for_each(|path| fs::write(path, "").unwrap());
    fs::remove_file(&files("release/libranked_runtime.rlib")[0]).unwrap();
    assert_eq!(succeeds(&mut run("1")), "1\n");

    // Past its limit it forgets the programs, but not the runtime.
    assert_eq!(succeeds(run("3").env("RKSC_CACHE_MB", "0")), "3\n");
    assert_eq!(files("/programs/").len(), 2, "one executable and its record");
    assert_eq!(calls().matches("--crate-name ranked_runtime").count(), 1);

    folder.write("reject", "");
    fails(&mut run("4"), &["bug of rksc", "program.rs", "rustc.log"]);
    assert!(fs::read_to_string(&files("rustc.log")[0]).unwrap().contains("E0308"));

    succeeds(&mut folder.isolated(&["cache", "clear"]));
    assert_eq!(files(""), [folder.path("cache/store/lock")]);
    assert!(succeeds(&mut folder.isolated(&["cache", "show"])).contains("programs  0.0 MB"));
}

#[test]
fn documents_primitives_and_syntax() {
    let doc = |name| {
        let mut command = common::rksc();
        command.args(["doc", name]);
        command
    };
    assert!(succeeds(&mut doc("cons")).starts_with("(cons car cdr)\n"));
    assert!(succeeds(&mut doc("when")).starts_with("(when "));
    assert!(succeeds(&mut doc("-")).starts_with("(- "));
    fails(&mut doc("string-apend"), &["string-append"]);
}

#[test]
fn completes_in_a_shell() {
    assert!(succeeds(common::rksc().args(["completions", "bash"])).contains("--no-optimise"));
}

#[test]
fn the_reference_is_current() {
    let page = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/reference.md")).unwrap();
    let current = page == succeeds(common::rksc().args(["doc", "--all"]));
    assert!(current, "regenerate it: cargo run -q -- doc --all > docs/reference.md");
}
