//! Sources as editors save them, by each way in which one can reach the compiler.

use std::fs::File;
use std::sync::atomic::{AtomicUsize, Ordering};

use ranked_compiler::{BuildError, compile_file_as};

use crate::folder::{Folder, fails, succeeds};

const CLEAN: &str = "; A comment.\n(provide f)\n(define (f x)\n  (nrm x exc \"a\nb\"))\n(f 1)\n";

/// The ways to save a text that must not change its meaning.
fn savings(clean: &str) -> Vec<String> {
    let respelt = [("\n", "\r\n"), (" ", "\t"), (" ", "\u{a0}")].map(|(old, new)| clean.replace(old, new));
    respelt.into_iter().chain([format!("\u{feff}{clean}"), clean.trim_end().to_owned()]).collect()
}

fn folder_with(content: impl AsRef<[u8]>) -> Folder {
    let folder = Folder::with(&[("main.rks", "(require \"é é.rks\") (f 2)")]);
    folder.write("é é.rks", content);
    folder
}

/// Compiles the source as a build script does, under a name that no other folder's has.
fn build(folder: &Folder) -> Result<(), BuildError> {
    static BUILT: AtomicUsize = AtomicUsize::new(0);
    compile_file_as(folder.path("é é.rks"), &format!("source_{}", BUILT.fetch_add(1, Ordering::Relaxed)))
}

#[test]
fn a_source_means_the_same_however_it_was_saved() {
    let expanded = |text: &str| {
        let folder = folder_with(text);
        // Cargo gives a test the `OUT_DIR` that it gave the package's build script.
        build(&folder).unwrap();
        ["é é.rks", "main.rks", "-"].map(|file| {
            let input = File::open(folder.path("é é.rks")).unwrap();
            succeeds(folder.rksc(&["compile", file, "--emit", "ast"]).stdin(input))
        })
    };
    let clean = expanded(CLEAN);
    for saved in savings(CLEAN) {
        assert_eq!(expanded(&saved), clean, "{saved:?}");
    }
}

#[test]
fn a_source_that_cannot_be_read_has_the_cause_named() {
    let faulty: [(&[u8], &str); 3] = [
        (b"\xff\xfe1\0", "UTF-16"),
        (b"(list\n\"caf\xe9\")", "line 2, column 5 is not UTF-8"),
        ("(list “dry”)".as_bytes(), "curly quote"),
    ];
    for (content, cause) in faulty {
        let folder = folder_with(content);
        let input = File::open(folder.path("é é.rks")).unwrap();
        fails(folder.rksc(&["check", "-"]).stdin(input), &[cause]);
        for file in ["é é.rks", "main.rks"] {
            fails(&mut folder.rksc(&["check", file]), &["é é.rks", cause]);
        }
        let complaint = build(&folder).unwrap_err().to_string();
        assert!(complaint.contains("é é.rks") && complaint.contains(cause), "{complaint}");
    }
}

#[test]
fn a_session_reads_its_input_and_its_files_as_sources() {
    let folder = folder_with("\u{feff}(define\u{a0}n\r\n\t20)");
    folder.write("wide.rks", b"\xff\xfe1\0");
    let entries = "\u{feff},load ~/é é.rks\r\n,load 'wide.rks'\r\n(+ n\r\n1)\r\n";
    folder.write("entries", [entries.as_bytes(), b"\"caf\xe9\""].concat());
    let mut repl = folder.rksc(&["repl"]);
    repl.stdin(File::open(folder.path("entries")).unwrap());
    // Rust's own tools must still be found when the home folder is this one.
    for (variable, place) in [("RUSTUP_HOME", ".rustup"), ("CARGO_HOME", ".cargo")] {
        repl.env(
            variable,
            std::env::var_os(variable).unwrap_or(std::env::home_dir().unwrap().join(place).into()),
        );
    }
    repl.env("HOME", folder.path(""));
    assert_eq!(fails(&mut repl, &["wide.rks: it is encoded as UTF-16", "column 5 is not UTF-8"]), "21\n");
}
