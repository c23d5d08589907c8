//! Past each limit of `docs/limits.md` comes a clear refusal, within a cap on memory and time. The
//! limits of the reader and the expander are also tested in `compiler/tests/front_end/scale.rs`.
#![cfg(target_os = "linux")]

mod common;

use std::ffi::OsStr;
use std::fs::{self, File};
use std::process::Command;

/// An expression that passes a limit, and what its error says.
const EXCESSES: [(&str, &str); 10] = [
    ("(let deeper () (add1 (deeper)))", "recursion too deep"),
    ("(least-rank (surprise (expt 2 62) (surprise 1 'x)))", "more than 2^62"),
    ("(expt 3 huge)", "at most 67108864 bits"),
    ("(arithmetic-shift 1 huge)", "at most 67108864 bits"),
    ("(sqr (arithmetic-shift 1 40000000))", "at most 67108864 bits"),
    ("(read (open-input-string \"#e1e999999999\"))", "limit of 100000"),
    ("(make-vector huge)", "at most 134217728 elements"),
    ("(range huge)", "at most 134217728 elements"),
    ("(make-string huge)", "limit: 268435456"),
    ("(make-bytes huge)", "limit: 268435456"),
];

/// What a command prints, given 2 GB of address space and 30 s of processor time. The stack can then
/// take 512 MB, which is near the default limit on memory, so that limit is raised.
fn capped(command: &[&OsStr]) -> String {
    let shell = ["-c", "ulimit -v 2000000 && ulimit -t 30 && exec \"$@\" 2>&1", "sh"];
    let run = Command::new("sh").args(shell).args(command).env("RKSC_MAX_MEMORY", "1G").output().unwrap();
    String::from_utf8(run.stdout).unwrap()
}

#[test]
fn at_run_time() {
    let folder = tempfile::tempdir().unwrap();
    let (source, executable) = (folder.path().join("excess.rks"), folder.path().join("excess"));
    let attempts =
        EXCESSES.map(|(excess, _)| format!("(with-handlers ([exn:fail? exn-message]) {excess})\n"));
    fs::write(&source, format!("(define huge (expt 10 12))\n{}", attempts.concat())).unwrap();
    assert!(common::rksc().arg("build").arg(source).arg("-o").arg(&executable).status().unwrap().success());

    let printed = capped(&[executable.as_ref()]);
    assert_eq!(printed.lines().count(), EXCESSES.len(), "{printed}");
    for (line, (excess, complaint)) in printed.lines().zip(EXCESSES) {
        assert!(line.contains(complaint), "{excess} gives {line}");
    }
}

#[test]
fn at_compile_time() {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("excess.rks");
    let is_refused = |complaint: &str| {
        let printed = capped(&[common::rksc().get_program(), "check".as_ref(), source.as_ref()]);
        assert!(printed.contains(complaint), "{printed}");
    };
    File::create(&source).unwrap().set_len(1 << 32).unwrap();
    is_refused("larger than 64 MiB");
    for (text, complaint) in [
        (&*"(".repeat(10_001), "nested more than 10000 deep"),
        ("(define-syntax-rule (f) (list (f))) (f)", "after macro expansion, forms are nested more than"),
        ("(define-syntax-rule (f x ...) (f x ... x ...)) (f 1)", "over 10000000 forms"),
        ("#e1e999999999", "limit of 100000"),
    ] {
        fs::write(&source, text).unwrap();
        is_refused(complaint);
    }
}
