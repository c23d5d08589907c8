//! The loader that reads required files from disk.

use std::path::Path;
use std::{fs, io};

use super::{Loaded, Loader};

/// Finds a required file relative to the one that requires it.
#[derive(Clone, Copy, Debug, Default)]
pub struct FileSystem;

impl Loader for FileSystem {
    fn load(&mut self, from: &str, request: &str) -> io::Result<Loaded> {
        let path = Path::new(from).with_file_name("").join(request);
        Ok(Loaded { text: fs::read_to_string(&path)?, path: path.display().to_string() })
    }

    fn identity(&mut self, path: &str) -> String {
        fs::canonicalize(path).map_or_else(|_| path.to_owned(), |path| path.display().to_string())
    }
}
