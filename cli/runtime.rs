//! Building the embedded runtime, once for each toolchain and kind of processor, into the cache.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::cache::{self, Area, Cache, Claim, Lock};
use crate::notice::Notice;
use crate::processor::Processors;
use crate::toolchain::{Toolchain, machine_fault};

/// The path and the text of each file of the runtime's package.
static FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/runtime_files.rs"));

/// Given as arguments, which outrank the user's own settings for cargo.
const PROFILE: [&str; 5] = ["opt-level=3", "panic='abort'", "debug=false", "lto=false", "incremental=false"];

/// A built runtime.
#[derive(Serialize, Deserialize)]
pub struct Runtime {
    /// The path and the size of each library, the runtime's own last.
    libraries: Vec<(PathBuf, u64)>,
}

impl Runtime {
    /// The runtime for this toolchain, built now if the cache lacks any part of it.
    pub fn get(cache: &Cache, toolchain: &Toolchain, processors: Processors) -> Result<Self> {
        // Cargo's paths are absolute, so a cache that has been moved or copied starts afresh.
        let mut folder = cache.path(
            Area::Runtimes,
            &cache::key((FILES, PROFILE, toolchain, processors.flag(), cache.folder())),
        );
        let record = folder.join("libraries.json");
        let ready = || cache::read::<Self>(&record).filter(|runtime| runtime.damaged().next().is_none());
        cache::touch(&folder);
        if let Some(runtime) = ready() {
            return Ok(runtime);
        }

        let _notice = Notice::start();
        let lock =
            cache.attempt(|| fs::create_dir_all(&folder).and_then(|()| Lock::open(&folder.join("lock"))))?;
        let claim = lock.take();
        if let Some(runtime) = ready() {
            return Ok(runtime);
        }
        if claim == Claim::Unknown {
            // Nothing would keep two builds in one folder apart, so each has its own.
            folder = cache.attempt(|| TempDir::with_prefix_in("build-", &folder))?.keep();
        } else if cache::read::<Self>(&record).is_some_and(|runtime| runtime.damaged().any(Path::exists)) {
            // Cargo rebuilds a library that is missing, but would trust one that was cut short.
            cache.attempt(|| fs::remove_dir_all(folder.join("target")))?;
        }
        unpack(cache, &folder)?;
        let runtime = Self::build(cache, toolchain, processors, &folder)?;
        cache.write(&record, &serde_json::to_string(&runtime)?)?;
        Ok(runtime)
    }

    /// The arguments that let `rustc` link a program to this runtime.
    pub fn link_arguments(&self) -> Vec<OsString> {
        self.libraries.last().map_or_else(Vec::new, |(own, _)| self.link_arguments_through(own))
    }

    /// The same, with the crate at `wrapper` standing in for the runtime's own.
    pub fn link_arguments_through(&self, wrapper: &Path) -> Vec<OsString> {
        let option = |name: &str, path: &Path| [name.as_ref(), path.as_os_str()].into_iter().collect();
        let folders: BTreeSet<_> = self.libraries.iter().filter_map(|(path, _)| path.parent()).collect();
        let own = option("--extern=ranked_runtime=", wrapper);
        folders.into_iter().map(|folder| option("-Ldependency=", folder)).chain([own]).collect()
    }

    fn damaged(&self) -> impl Iterator<Item = &Path> {
        self.libraries.iter().filter(|(path, bytes)| !cache::is_intact(path, *bytes)).map(|(path, _)| &**path)
    }

    fn build(cache: &Cache, toolchain: &Toolchain, processors: Processors, folder: &Path) -> Result<Self> {
        let mut complaint = String::new();
        for network in [Some("--offline"), None] {
            // Cargo writes to files, not pipes, so it can finish its work even if rksc is killed.
            let mut messages = cache.attempt(|| tempfile::tempfile_in(folder))?;
            let mut log = cache.attempt(|| tempfile::tempfile_in(folder))?;
            let mut cargo = cargo_build(toolchain, processors, folder)?;
            cargo.args(network).stdout(messages.try_clone()?).stderr(log.try_clone()?);
            if cargo.status().context("cannot start cargo")?.success() {
                return Self::from_messages(&read_back(&mut messages)?);
            }
            complaint = read_back(&mut log)?;
            if let Some(fault) = machine_fault(&complaint) {
                bail!("cannot build the runtime, which needs about 200 MB of disk: {fault}");
            }
        }
        bail!(
            "cargo could not build the runtime in {}\n\
             (the first build needs the network, to fetch a few crates, and about 200 MB of disk):\n{}",
            folder.display(),
            complaint.trim_end()
        )
    }

    /// Reads cargo's reports of what it built, in which a crate follows those that it needs.
    fn from_messages(messages: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Artifact {
            filenames: Vec<PathBuf>,
        }

        let artifacts = messages.lines().filter_map(|line| serde_json::from_str::<Artifact>(line).ok());
        let files = artifacts.flat_map(|artifact| artifact.filenames);
        let libraries = files.filter(|path| path.extension().is_some_and(|ending| ending == "rlib"));
        let libraries = libraries.map(|path| path.metadata().map(|file| (path, file.len())));
        Ok(Self { libraries: libraries.collect::<io::Result<_>>()? })
    }
}

/// Writes out the package. Files that are right stay untouched, so cargo keeps its earlier work.
fn unpack(cache: &Cache, folder: &Path) -> Result<()> {
    for (name, text) in FILES {
        let path = folder.join(name);
        if !fs::read(&path).is_ok_and(|found| found == text.as_bytes()) {
            cache.write(&path, text)?;
        }
    }
    Ok(())
}

fn cargo_build(toolchain: &Toolchain, processors: Processors, folder: &Path) -> Result<Command> {
    let flags: Vec<_> = ["--cap-lints=allow"].into_iter().chain(processors.flag()).collect();
    let mut cargo = Command::new(toolchain.cargo()?);
    cargo
        .args(["build", "--release", "--quiet", "--message-format=json-render-diagnostics"])
        .args(["--target-dir=target", "--target", &toolchain.host])
        .args(PROFILE.map(|setting| format!("--config=profile.release.{setting}")))
        .current_dir(folder)
        .env("RUSTC", &toolchain.rustc)
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .stdin(Stdio::null());
    Ok(cargo)
}

fn read_back(file: &mut File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
