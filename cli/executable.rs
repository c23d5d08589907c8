//! From a program to its executable: found in the cache, or else built by `rustc`.
//!
//! Which files a program requires is known only after compiling it. So its main file leads to a
//! record that lists them, and the main file and their present content lead to the executable.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use anyhow::Result;
use ranked_compiler::Stage;
use ranked_compiler::files::SourceFile;
use serde::{Deserialize, Serialize};

use crate::cache::{self, Area, Cache};
use crate::processor::Processors;
use crate::program::Program;
use crate::runtime::Runtime;
use crate::toolchain::Toolchain;
use crate::workshop::Workshop;

/// A built program, which stays in the cache for as long as this lives.
pub struct Executable {
    /// Where it is.
    pub path: PathBuf,
    /// The files that it was made from, besides the main one.
    pub required: Vec<SourceFile>,
    /// What the program calls itself.
    #[cfg_attr(not(unix), expect(dead_code))]
    name: String,
    _cache: Cache,
}

/// What the last build of a main file read and made.
#[derive(Serialize, Deserialize)]
struct Record {
    required: Vec<PathBuf>,
    bytes: u64,
}

impl Executable {
    /// The executable of `program`. If nothing has changed, this neither compiles nor starts a process.
    pub fn of(program: &Program, processors: Processors) -> Result<Self> {
        let tools = Cache::open().and_then(|cache| Ok((Toolchain::remembered(&cache)?, cache)));
        // A mistake in the program is worth knowing even where it cannot be built.
        let (toolchain, cache) =
            tools.map_err(|fault| program.check().map_or_else(Into::into, |()| fault))?;
        let this_rksc = cache::stamp(&env::current_exe()?);
        let key = |toolchain: &Toolchain| cache::key((&this_rksc, toolchain, processors.flag(), program));
        let record_for = |key: &str| cache.path(Area::Programs, &format!("{key}.json"));
        let path_for = |key: &str, required: &[SourceFile]| {
            cache.path(Area::Programs, &(cache::key((key, required)) + env::consts::EXE_SUFFIX))
        };

        let known = key(&toolchain);
        if let Some(record) = cache::read::<Record>(&record_for(&known))
            && let Ok(required) =
                record.required.into_iter().map(SourceFile::read).collect::<io::Result<Vec<_>>>()
            && let path = path_for(&known, &required)
            && cache::is_intact(&path, record.bytes)
        {
            cache::touch(&path);
            cache::touch(&record_for(&known));
            return Ok(Self { path, required, name: program.name.clone(), _cache: cache });
        }

        let compiled = program.compile(Stage::Rust)?;
        let toolchain = Toolchain::current(&cache)?;
        cache.trim();
        let key = key(&toolchain);
        let path = path_for(&key, &compiled.required);
        let bytes = build(&compiled.text, &path, &cache, &toolchain, processors)?;
        let record =
            Record { required: compiled.required.iter().map(|file| file.path.clone()).collect(), bytes };
        cache.write(&record_for(&key), &serde_json::to_string(&record)?)?;
        Ok(Self { path, required: compiled.required, name: program.name.clone(), _cache: cache })
    }

    /// The command that runs it, under the name of its source where the system allows that.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.path);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::arg0(&mut command, &self.name);
        command
    }

    /// What to say if the system refuses to run it.
    pub fn cannot_start(&self) -> String {
        cannot_start(&self.path)
    }
}

/// What to say if the system refuses to run an executable in the cache.
pub fn cannot_start(path: &Path) -> String {
    format!("cannot start {} (set RKSC_CACHE to a folder where programs may run)", path.display())
}

/// Builds `rust` into `path`, and returns the executable's size.
fn build(
    rust: &str,
    path: &Path,
    cache: &Cache,
    toolchain: &Toolchain,
    processors: Processors,
) -> Result<u64> {
    let runtime = Runtime::get(cache, toolchain, processors)?;
    let workshop = Workshop::open(cache, toolchain, processors)?;
    let made = workshop.folder().join(format!("program{}", env::consts::EXE_SUFFIX));
    workshop.build("program", rust, &runtime.link_arguments(), &made)?;
    cache.attempt(|| {
        let bytes = made.metadata()?.len();
        fs::create_dir_all(cache.path(Area::Programs, ""))?;
        fs::rename(made, path).map(|()| bytes)
    })
}
