//! The user's private store of built runtimes and programs, and the bound on its size.
//!
//! ```text
//! store/lock               shared by whoever uses the store; exclusive to delete from it
//! store/toolchains/KEY     what a `rustc` said about itself
//! store/runtimes/KEY/      the runtime's sources, and cargo's build of them
//! store/programs/KEY       an executable, or the record that leads to one
//! store/builds/NAME/       a build in progress, or one that failed
//! ```
//!
//! Any part may be deleted between runs. Files appear by renaming, so none is seen half written.

mod keys;
mod lock;
#[cfg(unix)]
mod privacy;

use std::env;
use std::fs::{self, DirBuilder, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use etcetera::BaseStrategy;
use serde::de::DeserializeOwned;
use walkdir::WalkDir;

use crate::{output, save};
pub use keys::{key, stamp};
pub use lock::{Claim, Lock};

const MEGABYTE: u64 = 1_000_000;
const DEFAULT_LIMIT: u64 = 1000 * MEGABYTE;
/// Without locks, only an entry that has gone unused for this long is taken to be in nobody's hands.
const SURELY_IDLE: Duration = Duration::from_secs(24 * 3600);

/// The store, locked against deletion for as long as this lives.
pub struct Cache {
    store: PathBuf,
    limit: u64,
    lock: Lock,
}

/// A part of the store.
#[derive(Clone, Copy, PartialEq)]
pub enum Area {
    /// Descriptions of toolchains.
    Toolchains,
    /// Built runtimes.
    Runtimes,
    /// Built programs.
    Programs,
    /// Working folders of `rustc`.
    Builds,
}

impl Area {
    const ALL: [Self; 4] = [Self::Toolchains, Self::Runtimes, Self::Programs, Self::Builds];

    fn name(self) -> &'static str {
        match self {
            Self::Toolchains => "toolchains",
            Self::Runtimes => "runtimes",
            Self::Programs => "programs",
            Self::Builds => "builds",
        }
    }
}

/// A file or folder that is kept or deleted as a whole.
struct Entry {
    path: PathBuf,
    area: Area,
    bytes: u64,
    used: SystemTime,
}

impl Cache {
    /// Opens the store, and makes it if it is not there.
    pub fn open() -> Result<Self> {
        let root = match env::var_os("RKSC_CACHE").filter(|folder| !folder.is_empty()) {
            Some(folder) => std::path::absolute(folder)?,
            None => etcetera::choose_base_strategy()
                .context("there is no home folder for the cache: set RKSC_CACHE to a folder")?
                .cache_dir()
                .join("rksc"),
        };
        let limit = match env::var("RKSC_CACHE_MB") {
            Ok(text) => {
                text.parse::<u64>().context("RKSC_CACHE_MB must be a whole number")?.saturating_mul(MEGABYTE)
            }
            Err(_) => DEFAULT_LIMIT,
        };
        let store = root.join("store");
        let lock = enter(&store).with_context(|| unusable(&store))?;
        Ok(Self { store, limit, lock })
    }

    /// The folder of the store.
    pub fn folder(&self) -> &Path {
        &self.store
    }

    /// The path of an entry, which need not exist.
    pub fn path(&self, area: Area, name: &str) -> PathBuf {
        self.store.join(area.name()).join(name)
    }

    /// Runs an operation on the store, and explains its failure.
    pub fn attempt<T>(&self, operation: impl FnOnce() -> io::Result<T>) -> Result<T> {
        operation().with_context(|| unusable(&self.store))
    }

    /// Writes a file of the store, whole or not at all.
    pub fn write(&self, path: &Path, content: &str) -> Result<()> {
        self.attempt(|| fs::create_dir_all(path.parent().unwrap_or(&self.store)))?;
        save::whole(path, content.as_bytes(), save::PLAIN).with_context(|| unusable(&self.store))
    }

    /// Deletes what has gone unused for longest, until the store is within its limit. The latest
    /// runtime always stays. If anyone else is using the store, this is left to a later build.
    pub fn trim(&self) {
        let claim = self.lock.try_take();
        if claim != Claim::Busy {
            let mut entries = self.entries();
            entries.sort_by_key(|entry| entry.used);
            let mut bytes: u64 = entries.iter().map(|entry| entry.bytes).sum();
            if let Some(latest) = entries.iter().rposition(|entry| entry.area == Area::Runtimes) {
                entries.remove(latest);
            }
            for entry in entries {
                let is_idle = claim == Claim::Held || entry.used.elapsed().is_ok_and(|age| age > SURELY_IDLE);
                if bytes > self.limit && is_idle && entry.delete().is_ok() {
                    bytes -= entry.bytes;
                }
            }
        }
        self.lock.share();
    }

    /// Deletes everything, once nobody else is known to be using the store.
    pub fn clear(self) -> Result<()> {
        if self.lock.try_take() == Claim::Busy {
            output::tell("Waiting for another rksc to finish with the cache\n");
            self.lock.take();
        }
        self.attempt(|| self.entries().iter().try_for_each(Entry::delete))
    }

    /// Where the store is and how large, as a table.
    pub fn summary(&self) -> String {
        let entries = self.entries();
        let size_of = |area| entries.iter().filter(|entry| entry.area == area).map(|entry| entry.bytes).sum();
        let sizes = [Area::Runtimes, Area::Programs, Area::Builds].map(|area| (area.name(), size_of(area)));
        let rows = sizes.into_iter().chain([("limit", self.limit)]);
        let rows = rows.map(|(name, bytes)| format!("{name:<9} {:.1} MB\n", bytes as f64 / MEGABYTE as f64));
        format!("folder    {}\n{}", self.store.display(), rows.collect::<String>())
    }

    fn entries(&self) -> Vec<Entry> {
        let in_area = |area: Area| {
            let children = fs::read_dir(self.store.join(area.name())).into_iter().flatten().flatten();
            children.filter_map(move |child| {
                let files = WalkDir::new(child.path()).into_iter().flatten();
                let bytes = files.filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum();
                Some(Entry { path: child.path(), area, bytes, used: child.metadata().ok()?.modified().ok()? })
            })
        };
        Area::ALL.into_iter().flat_map(in_area).collect()
    }
}

impl Entry {
    fn delete(&self) -> io::Result<()> {
        if self.path.is_dir() { fs::remove_dir_all(&self.path) } else { fs::remove_file(&self.path) }
    }
}

/// Makes the store private, and takes the shared lock.
fn enter(store: &Path) -> io::Result<Lock> {
    let mut folder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    folder.recursive(true).create(store)?;
    #[cfg(unix)]
    privacy::keep_private(store)?;
    let lock = Lock::open(&store.join("lock"))?;
    lock.share();
    Ok(lock)
}

fn unusable(store: &Path) -> String {
    format!("cannot use the cache at {} (set RKSC_CACHE to use another folder)", store.display())
}

/// Reads a record of the store. One that is missing or damaged is simply not there.
pub fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

/// Whether a file that was built is still there, at the size that it had.
pub fn is_intact(path: &Path, bytes: u64) -> bool {
    path.metadata().is_ok_and(|file| file.len() == bytes)
}

/// Notes that an entry has just been used, if the store can be written.
pub fn touch(path: &Path) {
    let _ = File::open(path).and_then(|entry| entry.set_modified(SystemTime::now()));
}
