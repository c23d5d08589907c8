//! Running `rustc` on generated code, in a folder of the cache.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::{fmt, fs};

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::cache::{Area, Cache};
use crate::processor::Processors;
use crate::toolchain::{Toolchain, machine_fault};

const RUSTC_FLAGS: &[&str] = &[
    "--edition=2024",
    "--cap-lints=allow",
    "-Copt-level=2",
    "-Cpanic=abort",
    "-Cstrip=symbols",
    "-Cembed-bitcode=no",
];

/// Generated code with more bytes than this is large.
const LARGE: usize = 1 << 20;
/// An incremental build leaves inlining to LLVM. That of rustc itself takes quadratic time on a long
/// chain of calls. The number of units is the one that other builds have.
const FLAGS_IF_LARGE: &[&str] = &["-Cincremental=incremental", "-Ccodegen-units=16"];

/// A folder to build in. It is deleted when this is dropped.
pub struct Workshop {
    folder: TempDir,
    rustc: PathBuf,
    processors: Processors,
}

/// A run of `rustc` that did not succeed.
#[derive(Debug)]
pub struct Failure {
    /// How it ended.
    pub status: ExitStatus,
    explanation: String,
}

impl Workshop {
    /// Makes a new folder.
    pub fn open(cache: &Cache, toolchain: &Toolchain, processors: Processors) -> Result<Self> {
        let builds = cache.path(Area::Builds, "");
        let folder = cache.attempt(|| {
            fs::create_dir_all(&builds).and_then(|()| TempDir::with_prefix_in("build-", builds))
        })?;
        Ok(Self { folder, rustc: toolchain.rustc.clone(), processors })
    }

    /// Where it is.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Builds `rust`, as the crate `name`, into the file `product`.
    pub fn build(&self, name: &str, rust: &str, arguments: &[OsString], product: &Path) -> Result<()> {
        let source = format!("{name}.rs");
        fs::write(self.folder().join(&source), rust).with_context(|| {
            format!("cannot write to {} (try `rksc cache clear`)", self.folder().display())
        })?;
        let outcome = Command::new(&self.rustc)
            .args(RUSTC_FLAGS)
            .args(self.processors.flag())
            .args(if rust.len() > LARGE { FLAGS_IF_LARGE } else { &[] })
            .args(arguments)
            .args([source.as_ref(), Path::new("-o"), product])
            .current_dir(self.folder())
            .stdin(Stdio::null())
            .output()
            .with_context(|| format!("cannot start {}", self.rustc.display()))?;
        if outcome.status.success() {
            return Ok(());
        }
        let log = String::from_utf8_lossy(&outcome.stderr);
        let explanation =
            format!("{}\n  {}", problem(outcome.status, &log), self.keep_evidence(&source, &log));
        Err(Failure { status: outcome.status, explanation }.into())
    }

    /// Moves `source`, with the log, to a folder that stays, and says where that is.
    fn keep_evidence(&self, source: &str, log: &str) -> String {
        let kept = TempDir::with_prefix_in("failed-", self.folder().with_file_name("")).and_then(|folder| {
            fs::rename(self.folder().join(source), folder.path().join(source))?;
            fs::write(folder.path().join("rustc.log"), log).map(|()| folder.keep())
        });
        kept.map_or_else(
            |_| format!("rustc said: {log}"),
            |folder| {
                let (rust, log) = (folder.join(source), folder.join("rustc.log"));
                format!("the Rust is kept in {}\n  what rustc said is in {}", rust.display(), log.display())
            },
        )
    }
}

/// Tells faults of the machine from faults of ours.
fn problem(status: ExitStatus, log: &str) -> &'static str {
    machine_fault(log).unwrap_or(if status.code().is_none() {
        "rustc was stopped by a signal, perhaps for lack of memory"
    } else {
        "rustc rejected the Rust that rksc generated. This is a bug of rksc, not of your program"
    })
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.explanation)
    }
}

impl std::error::Error for Failure {}
