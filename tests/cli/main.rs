//! The command line as a user meets it: each subcommand, and the files that it reads and writes.
#![cfg(unix)]

mod cache;
#[path = "../common/mod.rs"]
mod common;
mod folder;
mod sources;

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

use folder::{Folder, fails, succeeds};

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
fn run_may_be_left_out() {
    let folder = Folder::with(&[("sum.rks", "(+ 1 2)")]);
    assert_eq!(succeeds(&mut folder.rksc(&["sum.rks"])), "3\n");
    fails(&mut folder.rksc(&["sun.rks"]), &["cannot read sun.rks"]);
    fails(&mut folder.rksc(&["-e", "(oops)"]), &["<expression>:1:2"]);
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
    fails(
        &mut folder.rksc(&["build", "sum.rks", "-o", "no/such"]),
        &["cannot write no/such", "no such folder"],
    );

    folder.write("kept", "precious");
    fs::set_permissions(folder.path("kept"), PermissionsExt::from_mode(0o444)).unwrap();
    fails(&mut folder.rksc(&["build", "sum.rks", "-o", "kept"]), &["cannot write kept", "write-protected"]);
    assert_eq!(fs::read_to_string(folder.path("kept")).unwrap(), "precious");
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

    symlink("twice.rks", folder.path("link")).unwrap();
    fails(&mut folder.rksc(&["compile", "twice.rks", "-o", "link"]), &["is a source file"]);
    fails(&mut folder.rksc(&["compile", "-e", "1", "-o", "twice.rks"]), &["is a source file"]);
    fs::hard_link(folder.path("twice.rks"), folder.path("other-name")).unwrap();
    succeeds(&mut folder.rksc(&["compile", "twice.rks", "-o", "other-name"]));
    assert_eq!(fs::read_to_string(folder.path("twice.rks")).unwrap(), source);
    fails(&mut folder.rksc(&["compile", "twice.rks", "-o", "."]), &["cannot write ."]);
}

#[test]
fn a_page_overwrites_only_a_page() {
    let model = "(record-explanations) (! 1)";
    let folder = Folder::with(&[("model.rks", model), ("old.html", "<p>")]);
    symlink("model.rks", folder.path("link.html")).unwrap();
    fs::hard_link(folder.path("model.rks"), folder.path("same.html")).unwrap();
    fs::create_dir(folder.path("folder.html")).unwrap();
    for (page, problem) in [
        ("model.rks", "ends in .html"),
        ("link.html", "not a web page"),
        ("same.html", "not a web page"),
        ("folder.html", "directory"),
        ("nowhere/page.html", "no such folder"),
    ] {
        let run = folder.rksc(&["run", "--report", page, "model.rks"]).output().unwrap();
        assert_eq!(run.status.code(), Some(2), "{page}");
        assert!(String::from_utf8_lossy(&run.stderr).contains(problem), "{run:?}");
    }

    succeeds(&mut folder.rksc(&["build", "model.rks"]));
    let mut built = Command::new(folder.path("model"));
    fails(built.env("RKSC_REPORT", folder.path("link.html")), &["not a web page"]);
    succeeds(built.env("RKSC_REPORT", folder.path("old.html")));
    assert!(fs::read_to_string(folder.path("old.html")).unwrap().contains("Ranking 1"));
    assert_eq!(fs::read_to_string(folder.path("model.rks")).unwrap(), model);
}

#[test]
fn runs_as_a_script() {
    let script = "#!/usr/bin/env -S rksc run\n(write (current-command-line-arguments))";
    let folder = Folder::with(&[("text", script)]);
    symlink(common::rksc().get_program(), folder.path("rksc")).unwrap();
    let run = r#"cp text script && chmod +x script && PATH="$PWD:$PATH" ./script -- a b"#;
    let mut shell = Command::new("sh");
    shell.args(["-c", run]).current_dir(folder.path("")).env("RKSC_CACHE", common::cache());
    assert_eq!(succeeds(&mut shell), r#"#("a" "b")"#);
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
fn tests_every_file_and_fails_if_one_does() {
    let module = |n| format!("(module+ test (require rackunit)\n  (check-equal? (+ 1 1) {n}))");
    let folder = Folder::with(&[("right.rks", &module(2)), ("wrong.rks", &module(3))]);
    succeeds(&mut folder.rksc(&["test", "right.rks"]));
    fails(&mut folder.rksc(&["test", "wrong.rks", "right.rks"]), &["wrong.rks:2:", "wrong.rks: failed"]);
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
    fails(&mut doc("exc"), &["try nrm"]);
    fails(&mut doc("#:when"), &["try rlet*"]);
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
