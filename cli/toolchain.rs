//! Finding the Rust toolchain. What `rustc` says about itself is cached, so that running a program
//! that is already built starts no other process.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::cache::{self, Area, Cache};

const OLDEST: &str = env!("CARGO_PKG_RUST_VERSION");

/// A Rust compiler that is new enough.
#[derive(Hash, PartialEq, Serialize, Deserialize)]
pub struct Toolchain {
    /// The compiler itself, past rustup's proxy.
    pub rustc: PathBuf,
    /// The target that it builds for by default.
    pub host: String,
    /// The output of `rustc -vV`.
    version: String,
    /// The stamp of `rustc` when it said that.
    stamp: String,
    /// Whether `rustc` may be a shim, which stays the same while the compiler behind it changes.
    may_be_shim: bool,
}

impl Toolchain {
    /// The compiler that `$RUSTC` names, or else the `rustc` on the path, as it was last seen.
    /// That is enough to find what has been built.
    pub fn remembered(cache: &Cache) -> Result<Self> {
        Self::find(cache, |_| true)
    }

    /// The same compiler as it is now, to build with.
    pub fn current(cache: &Cache) -> Result<Self> {
        Self::find(cache, |known| !known.may_be_shim)
    }

    fn find(cache: &Cache, trust: fn(&Self) -> bool) -> Result<Self> {
        let rustc = tool("RUSTC", "rustc")?;
        let rustup_home = env::var_os("RUSTUP_HOME").map(PathBuf::from);
        let rustup_home = rustup_home.or_else(|| Some(env::home_dir()?.join(".rustup"))).unwrap_or_default();
        let choice = (env::var_os("RUSTUP_TOOLCHAIN"), cache::stamp(&rustup_home.join("settings.toml")));
        let record = cache.path(Area::Toolchains, &cache::key((&rustc, cache::stamp(&rustc), choice)));
        let mut known = cache::read::<Self>(&record);
        if let Some(known) = known.take_if(|known| known.stamp == cache::stamp(&known.rustc) && trust(known))
        {
            return Ok(known);
        }
        let toolchain = Self::examine(rustc, cache.folder())?;
        if known.as_ref() != Some(&toolchain) {
            cache.write(&record, &serde_json::to_string(&toolchain)?)?;
        }
        Ok(toolchain)
    }

    /// The cargo that belongs to this compiler.
    pub fn cargo(&self) -> Result<PathBuf> {
        let sibling = self.rustc.with_file_name(executable("cargo"));
        if sibling.is_file() { Ok(sibling) } else { tool("CARGO", "cargo") }
    }

    /// The folder of the standard library, as asked from within `folder`.
    #[cfg(unix)]
    pub fn libraries(&self, folder: &Path) -> Result<PathBuf> {
        Ok(ask(&self.rustc, "--print=target-libdir", folder)?.trim_end().into())
    }

    /// Asks from within `folder`, so that no `rust-toolchain.toml` near the program has a say.
    fn examine(mut rustc: PathBuf, folder: &Path) -> Result<Self> {
        let version = ask(&rustc, "-vV", folder)?;
        let field = |name| {
            let value = version.lines().find_map(|line| line.strip_prefix(name));
            value.with_context(|| format!("{} is not a Rust compiler", rustc.display()))
        };
        let (release, host) = (field("release: ")?, field("host: ")?.to_owned());
        ensure!(
            numbers(release) >= numbers(OLDEST),
            "rksc needs Rust {OLDEST} or later, and {} is {release}: run `rustup update`, or see https://rustup.rs",
            rustc.display()
        );
        let mut may_be_shim = true;
        if rustc.with_file_name(executable("rustup")).is_file() {
            let sysroot = ask(&rustc, "--print=sysroot", folder)?;
            let real = Path::new(sysroot.trim_end()).join("bin").join(executable("rustc"));
            if real.is_file() {
                (rustc, may_be_shim) = (real, false);
            }
        }
        Ok(Self { stamp: cache::stamp(&rustc), rustc, host, version, may_be_shim })
    }
}

/// The fault of the machine, which the user can mend, that the log of a failed build shows.
pub fn machine_fault(log: &str) -> Option<&'static str> {
    if log.contains("No space left") || log.contains("quota exceeded") {
        Some(
            "the disk that holds the cache is full: try `rksc cache clear`, or set RKSC_CACHE to another folder",
        )
    } else if log.contains("error[E0514]") {
        Some("the Rust toolchain has changed since this rksc started: start it again")
    } else if log.contains("error: linker `") {
        Some(
            "rustc cannot find a linker: install a C toolchain, such as `build-essential` or the Xcode tools",
        )
    } else if log.contains("error: linking with `") {
        // A linker that runs out of disk may only crash.
        Some(
            "the linker failed: the disk that holds the cache may be full (try `rksc cache clear`), or the C toolchain broken",
        )
    } else {
        None
    }
}

fn ask(rustc: &Path, question: &str, folder: &Path) -> Result<String> {
    let broken = || format!("{} does not work (see https://rustup.rs to install Rust)", rustc.display());
    let answer = Command::new(rustc).arg(question).current_dir(folder).output().with_context(broken)?;
    ensure!(answer.status.success(), "{}:\n{}", broken(), String::from_utf8_lossy(&answer.stderr).trim_end());
    Ok(String::from_utf8_lossy(&answer.stdout).into_owned())
}

/// The program that `variable` names, or else the one called `name`.
fn tool(variable: &str, name: &str) -> Result<PathBuf> {
    let wanted = PathBuf::from(env::var_os(variable).unwrap_or_else(|| executable(name).into()));
    let found = if wanted.components().nth(1).is_some() {
        wanted.is_file().then(|| wanted.clone())
    } else {
        let folders = env::var_os("PATH").unwrap_or_default();
        env::split_paths(&folders).map(|folder| folder.join(&wanted)).find(|path| path.is_file())
    };
    let found = found.with_context(|| {
        let wanted = wanted.display();
        format!("cannot find `{wanted}`: rksc builds programs with Rust {OLDEST} or later; get it from https://rustup.rs")
    })?;
    Ok(std::path::absolute(found)?)
}

fn executable(name: &str) -> String {
    format!("{name}{}", env::consts::EXE_SUFFIX)
}

/// The parts of a version, for comparing: `1.90.0-nightly` gives 1, 90, 0.
fn numbers(version: &str) -> Vec<u32> {
    version.split(['.', '-']).map_while(|part| part.parse().ok()).collect()
}
