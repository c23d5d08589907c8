//! Embeds the runtime's sources, because an installed `rksc` has no checkout beside it.
//!
//! Writes `$OUT_DIR/runtime_files.rs`: a list of `(path, text)` that is a package of its own.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use toml::{Table, Value, toml};
use walkdir::WalkDir;

fn main() -> Result<(), Box<dyn Error>> {
    let runtime = PathBuf::from(env::var("DEP_RANKED_RUNTIME_FOLDER")?);
    let manifest = standalone(&read(&runtime.join("Cargo.toml"))?.parse()?);
    let mut files = vec![
        ("Cargo.toml".to_owned(), manifest.to_string()),
        // Cargo prunes the lock file to what the runtime needs, and keeps the versions.
        ("Cargo.lock".to_owned(), read(Path::new("Cargo.lock"))?),
    ];
    println!("cargo::rerun-if-changed={}", runtime.join("src").display());
    for entry in WalkDir::new(runtime.join("src")).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            files.push((entry.path().strip_prefix(&runtime)?.display().to_string(), read(entry.path())?));
        }
    }
    fs::write(Path::new(&env::var("OUT_DIR")?).join("runtime_files.rs"), format!("&{files:?}"))?;
    Ok(())
}

fn read(path: &Path) -> Result<String, String> {
    println!("cargo::rerun-if-changed={}", path.display());
    fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))
}

/// A manifest that needs no workspace, and leaves out every optional dependency.
fn standalone(original: &Table) -> Table {
    let version = env!("CARGO_PKG_VERSION");
    let mut manifest = toml! {
        [package]
        name = "ranked-runtime"
        version = version
        edition = "2024"

        [workspace]
    };
    if let Some(Value::Table(mut dependencies)) = original.get("dependencies").cloned() {
        dependencies.retain(|_, dependency| dependency.get("optional") != Some(&Value::Boolean(true)));
        manifest.insert("dependencies".to_owned(), dependencies.into());
    }
    manifest.extend(original.get("target").map(|target| ("target".to_owned(), target.clone())));
    manifest
}
