//! Writing files, without harm to those that are there.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use ranked_compiler::files::SourceFile;
use tempfile::NamedTempFile;

use crate::program::{Program, is_source_name};

/// The permissions of an executable, before the user's umask.
pub const EXECUTABLE: u32 = 0o777;
/// The permissions of any other file, before the user's umask.
pub const PLAIN: u32 = 0o666;

/// Fails if `path` is one of the files that the program was made from, or the source of another.
pub fn refuse_source(path: &Path, program: &Program, required: &[SourceFile]) -> Result<()> {
    let Ok(target) = path.canonicalize() else { return Ok(()) };
    let mut sources = program.path.iter().chain(required.iter().map(|file| &file.path));
    ensure!(
        !sources.any(|source| source.canonicalize().is_ok_and(|source| source == target)),
        "{} is a source file of the program, and would be overwritten: give another name with -o",
        path.display()
    );
    ensure!(
        !is_source_name(&target),
        "{} is a source file, and would be overwritten: give another name with -o",
        path.display()
    );
    Ok(())
}

/// Writes a file whole or not at all.
pub fn whole(path: &Path, content: &[u8], permissions: u32) -> Result<()> {
    replace(path, content, permissions).with_context(|| format!("cannot write {}", path.display()))
}

fn replace(path: &Path, content: &[u8], permissions: u32) -> io::Result<()> {
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        // A device or a pipe is written to, not replaced.
        return fs::write(path, content);
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let mut file = replacement(&path, permissions)?;
    file.as_file_mut().write_all(content)?;
    file.persist(path)?;
    Ok(())
}

/// A temporary file that can take the place of `path`, which is absolute.
pub fn replacement(
    path: &Path,
    #[cfg_attr(not(unix), expect(unused))] permissions: u32,
) -> io::Result<NamedTempFile> {
    // Renaming would replace such a file all the same.
    if path.metadata().is_ok_and(|found| found.permissions().readonly()) {
        return Err(io::Error::other("it is write-protected"));
    }
    let folder = path.parent().filter(|folder| folder.is_dir());
    let folder = folder.ok_or_else(|| io::Error::other("there is no such folder"))?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(permissions));
    // The name of the temporary file, which its errors carry, would mean nothing to the user.
    builder.tempfile_in(folder).map_err(|error| error.kind().into())
}
