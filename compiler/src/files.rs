//! Compiling programs whose files are on disk. The stages themselves do no input.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use ranked_runtime::stack::on_large_stack;

use crate::diagnostic::Diagnostic;
use crate::expand::{Loaded, Loader};
use crate::source::{FileId, Sources};
use crate::{Options, Output, compile};

/// Compiles the main file `text`, known as `path`, and hands the output to `finish`, on a stack that
/// is deep enough for it. Also returns the files that the program required.
pub fn translate<T>(
    path: String,
    text: String,
    options: &Options,
    finish: impl FnOnce(Output, &Sources) -> Result<T, Vec<Diagnostic>>,
) -> Result<(T, Vec<SourceFile>), Refusal> {
    translate_with(FileLoader::default(), path, text, options, finish)
}

/// The same, with this `loader`.
pub(crate) fn translate_with<T>(
    mut loader: FileLoader,
    path: String,
    text: String,
    options: &Options,
    finish: impl FnOnce(Output, &Sources) -> Result<T, Vec<Diagnostic>>,
) -> Result<(T, Vec<SourceFile>), Refusal> {
    let mut sources = Sources::default();
    let main = sources.add(path, text, false);
    match on_large_stack(|| finish(compile(main, &mut sources, &mut loader, options)?, &sources)) {
        Ok(result) => Ok((result, loader.loaded)),
        Err(diagnostics) => Err(Refusal { diagnostics, sources, main, required: loader.loaded }),
    }
}

/// Why the compiler refused a program. It displays without colour, or with it as `{:#}`.
#[derive(Debug)]
pub struct Refusal {
    /// The mistakes.
    pub diagnostics: Vec<Diagnostic>,
    /// The files that they point into.
    pub sources: Sources,
    /// The file that the program starts at.
    pub main: FileId,
    /// The files that it had required by then.
    pub required: Vec<SourceFile>,
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let colour = out.alternate();
        out.write_str(&render_all(&self.diagnostics, &self.sources, colour))
    }
}

impl std::error::Error for Refusal {}

/// The first hundred `mistakes`, and how many more there are.
pub fn render_all(mistakes: &[Diagnostic], sources: &Sources, colour: bool) -> String {
    let (shown, rest) = mistakes.split_at(mistakes.len().min(100));
    let rest = match rest.len() {
        0 => None,
        1 => Some("and 1 more mistake".to_owned()),
        count => Some(format!("and {count} more mistakes")),
    };
    shown.iter().map(|mistake| mistake.render(sources, colour)).chain(rest).map(|text| text + "\n").collect()
}

/// A file that has been read.
#[derive(Clone, Debug, Hash)]
pub struct SourceFile {
    /// Where it is.
    pub path: PathBuf,
    /// What it holds.
    pub text: String,
}

/// The most that a source file may hold.
const MOST_MEGABYTES: u64 = 64;

impl SourceFile {
    /// Reads the file at `path`.
    pub fn read(path: PathBuf) -> io::Result<Self> {
        Ok(Self { text: read_source(fs::File::open(&path)?)?, path })
    }
}

/// Reads a program's text. If it is not UTF-8, the error says what it seems to be instead.
pub fn read_source(input: impl Read) -> io::Result<String> {
    let refuse = |problem: String| io::Error::new(io::ErrorKind::InvalidData, problem);
    let mut bytes = Vec::new();
    if input.take((MOST_MEGABYTES << 20) + 1).read_to_end(&mut bytes)? as u64 > MOST_MEGABYTES << 20 {
        return Err(refuse(format!("it is larger than {MOST_MEGABYTES} MiB, the limit for a source file")));
    }
    if let [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [_, 0, _, 0, ..] | [0, _, 0, _, ..] = bytes[..] {
        return Err(refuse("it is encoded as UTF-16; save it as UTF-8".to_owned()));
    }
    String::from_utf8(bytes).map_err(|error| {
        let (before, after) = error.as_bytes().split_at(error.utf8_error().valid_up_to());
        let before = String::from_utf8_lossy(before);
        let line = before.matches('\n').count() + 1;
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        refuse(format!(
            "the byte {:#04X} at line {line}, column {column} is not UTF-8; \
             if the file is in Latin-1 or the like, save it as UTF-8",
            after[0]
        ))
    })
}

/// The path that `(require "request")` means in the file at `from`.
pub fn beside(from: impl AsRef<Path>, request: &str) -> PathBuf {
    from.as_ref().with_file_name("").join(request)
}

/// Reads the files that a program requires, and remembers them.
#[derive(Debug, Default)]
pub struct FileLoader {
    loaded: Vec<SourceFile>,
    /// Where each file really is, by the path that it is known as, if that may differ.
    on_disk: HashMap<String, PathBuf>,
}

impl FileLoader {
    /// A loader for a main file that is known as `path`, but is at `real`. The files that it
    /// requires are found beside the one, and are known as if they were beside the other.
    pub(crate) fn remapped(path: String, real: PathBuf) -> Self {
        Self { loaded: Vec::new(), on_disk: HashMap::from([(path, real)]) }
    }

    fn real<'a>(&'a self, path: &'a str) -> &'a Path {
        self.on_disk.get(path).map_or(Path::new(path), PathBuf::as_path)
    }
}

impl Loader for FileLoader {
    fn load(&mut self, from: &str, request: &str) -> io::Result<Loaded> {
        let file = SourceFile::read(beside(self.real(from), request))?;
        let loaded = Loaded { path: beside(from, request).display().to_string(), text: file.text.clone() };
        self.on_disk.insert(loaded.path.clone(), file.path.clone());
        self.loaded.push(file);
        Ok(loaded)
    }

    fn identity(&mut self, path: &str) -> String {
        fs::canonicalize(self.real(path)).map_or_else(|_| path.to_owned(), |path| path.display().to_string())
    }
}
