//! The files that are open in the editor. The compiler sees them in place of what is on disk.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use lsp_types::{Location, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use ranked_compiler::expand::{Loaded, Loader};
use ranked_compiler::files::{self, FileLoader};
use ranked_compiler::source::{FileId, Sources, Span};

use super::text;

/// The open files, by their addresses.
#[derive(Default)]
pub struct Documents(BTreeMap<Uri, Document>);

/// An open file.
pub struct Document {
    /// Where it is saved, or else its address.
    pub path: String,
    /// What the editor holds.
    pub text: String,
    /// The editor's number for that text.
    pub version: i32,
    /// The identities of the files that it asked for when it was last checked.
    pub required: BTreeSet<String>,
    /// Whether its mistakes are to be looked for again.
    is_stale: bool,
}

impl Documents {
    /// The file at `uri`, if it is open.
    pub fn get(&self, uri: &Uri) -> Option<&Document> {
        self.0.get(uri)
    }

    /// The same, to change.
    pub fn get_mut(&mut self, uri: &Uri) -> Option<&mut Document> {
        self.0.get_mut(uri)
    }

    /// Opens a file, or replaces its text.
    pub fn set(&mut self, uri: Uri, version: i32, text: String) {
        let path = path_of(&uri).unwrap_or_else(|| uri.to_string());
        let text = text.strip_prefix('\u{feff}').map_or(text.clone(), str::to_owned);
        self.mark_users_of(&path);
        self.0.insert(uri, Document { path, text, version, required: BTreeSet::new(), is_stale: true });
    }

    /// Leaves a file to what is on disk.
    pub fn close(&mut self, uri: &Uri) {
        if let Some(closed) = self.0.remove(uri) {
            self.mark_users_of(&closed.path);
        }
    }

    /// Has every file checked again, since files on disk may have changed.
    pub fn mark_all_stale(&mut self) {
        self.0.values_mut().for_each(|document| document.is_stale = true);
    }

    /// A file that is due to be checked, and now no longer is.
    pub fn take_stale(&mut self) -> Option<Uri> {
        self.0
            .iter_mut()
            .find_map(|(uri, document)| std::mem::take(&mut document.is_stale).then(|| uri.clone()))
    }

    /// What finds required files for the compiler.
    pub fn loader(&self) -> OpenFirst<'_> {
        OpenFirst { documents: self, requested: BTreeSet::new() }
    }

    /// Where `span` is, under the address that the editor has for its file, if it has one.
    pub fn location(&self, span: Span, sources: &Sources) -> Option<Location> {
        Some(Location::new(self.address(&sources[span.file].path)?, text::range(span, sources)))
    }

    /// The address of the file at `path`.
    pub fn address(&self, path: &str) -> Option<Uri> {
        self.at(path).map(|(uri, _)| uri.clone()).or_else(|| uri_of(&identity(path)))
    }

    fn at(&self, path: &str) -> Option<(&Uri, &Document)> {
        let wanted = identity(path);
        self.0.iter().find(|(_, document)| identity(&document.path) == wanted)
    }

    fn mark_users_of(&mut self, path: &str) {
        let changed = identity(path);
        self.0.values_mut().for_each(|document| document.is_stale |= document.required.contains(&changed));
    }
}

impl Document {
    /// Sources that hold just this file.
    pub fn sources(&self) -> (FileId, Sources) {
        self.sources_with(self.text.clone())
    }

    /// The same, as if it held `text`.
    pub fn sources_with(&self, text: String) -> (FileId, Sources) {
        let mut sources = Sources::default();
        (sources.add(self.path.clone(), text, false), sources)
    }
}

/// Finds a required file among the open ones, or else on disk.
pub struct OpenFirst<'a> {
    documents: &'a Documents,
    /// The identities of the files that were asked for, found or not.
    pub requested: BTreeSet<String>,
}

impl Loader for OpenFirst<'_> {
    fn load(&mut self, from: &str, request: &str) -> io::Result<Loaded> {
        let path = files::beside(from, request).display().to_string();
        self.requested.insert(identity(&path));
        match self.documents.at(&path) {
            Some((_, document)) => Ok(Loaded { path, text: document.text.clone() }),
            None => FileLoader::default().load(from, request),
        }
    }

    fn identity(&mut self, path: &str) -> String {
        identity(path)
    }
}

/// Text that is the same for all paths to one file, even one that has not been saved yet.
fn identity(path: &str) -> String {
    let path = Path::new(path);
    let in_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_folder).unwrap_or_else(|| PathBuf::from(path)).display().to_string()
}

fn path_of(uri: &Uri) -> Option<String> {
    uri.scheme().filter(|scheme| scheme.eq_lowercase("file"))?;
    let path = percent_decode_str(uri.path().as_str()).decode_utf8().ok()?;
    // A drive's letter comes after a slash.
    Some(path.strip_prefix('/').filter(|_| cfg!(windows)).unwrap_or(&path).to_owned())
}

fn uri_of(path: &str) -> Option<Uri> {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
    let path = match cfg!(windows) {
        true => format!("/{}", path.trim_start_matches(r"\\?\").replace('\\', "/")),
        false => path.to_owned(),
    };
    format!("file://{}", utf8_percent_encode(&path, ESCAPED)).parse().ok()
}
