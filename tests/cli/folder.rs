//! A folder to run `rksc` in, and what to expect of a run.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::common;

/// A folder to work in, with a space and an accent in its name.
pub struct Folder(TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::with_prefix("rksc é ").unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    /// A shell script that stands in for a tool.
    pub fn script(&self, name: &str, body: &str) -> PathBuf {
        // A child writes it, as a file that another thread's fork holds open cannot be run.
        let write = r#"printf '#!/bin/sh\n%s\n' "$1" >"$0" && chmod +x "$0""#;
        succeeds(Command::new("sh").args(["-c", write]).arg(self.path(name)).arg(body));
        self.path(name)
    }

    pub fn rksc(&self, arguments: &[&str]) -> Command {
        let mut command = common::rksc();
        command.current_dir(&self.0).args(arguments);
        command
    }

    /// The same, with a cache of its own in this folder.
    pub fn isolated(&self, arguments: &[&str]) -> Command {
        let mut command = self.rksc(arguments);
        command.env("RKSC_CACHE", self.path("cache"));
        command
    }
}

/// The standard output of a command that must succeed.
#[track_caller]
pub fn succeeds(command: &mut Command) -> String {
    let run = command.output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    String::from_utf8(run.stdout).unwrap()
}

/// Checks that a command exits with status 1 and says each of `phrases`. Returns its standard output.
#[track_caller]
pub fn fails(command: &mut Command, phrases: &[&str]) -> String {
    let run = command.output().unwrap();
    let stderr = String::from_utf8_lossy(&run.stderr);
    assert_eq!(run.status.code(), Some(1), "{stderr}");
    assert!(phrases.iter().all(|phrase| stderr.contains(phrase)), "{stderr}");
    assert!(!stderr.contains('\x1b'), "colour off a terminal: {stderr}");
    String::from_utf8(run.stdout).unwrap()
}
