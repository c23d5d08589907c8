//! The files of a program, and places in them.

/// The files of one program.
#[derive(Debug, Default)]
pub struct Sources {
    files: Vec<File>,
}

/// One file.
#[derive(Debug)]
pub struct File {
    /// The path, as the user gave it.
    pub path: String,
    /// The text.
    pub text: String,
    /// Whether it is part of the prelude, to which no message should point.
    pub built_in: bool,
    line_starts: Vec<u32>,
    /// The bytes that do not start a character, so that a column is found without counting.
    inner_bytes: Vec<u32>,
}

/// The number of a file among its [`Sources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// A range of bytes in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The file.
    pub file: FileId,
    /// The first byte.
    pub start: u32,
    /// The byte after the last.
    pub end: u32,
}

impl Sources {
    /// Adds a file, less any byte order mark.
    pub fn add(&mut self, path: String, mut text: String, built_in: bool) -> FileId {
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        let after_newlines = text.match_indices('\n').map(|(at, _)| at as u32 + 1);
        let line_starts = std::iter::once(0).chain(after_newlines).collect();
        let inner_bytes = if text.is_ascii() {
            Vec::new()
        } else {
            (0..text.len() as u32).filter(|&at| !text.is_char_boundary(at as usize)).collect()
        };
        self.files.push(File { path, text, built_in, line_starts, inner_bytes });
        FileId(self.files.len() as u32 - 1)
    }

    /// The text that `span` covers.
    pub fn text(&self, span: Span) -> &str {
        &self[span.file].text[span.start as usize..span.end as usize]
    }

    /// Where `span` starts, as `FILE:LINE:COLUMN`.
    pub fn place(&self, span: Span) -> String {
        let (line, column) = self.position(span);
        format!("{}:{line}:{column}", self[span.file].path)
    }

    /// The lines of the comment just above the line on which `span` starts, less their semicolons.
    pub fn comment_above(&self, span: Span) -> Vec<&str> {
        let before = &self[span.file].text[..span.start as usize];
        let lines = before.rsplit('\n').skip(1).map_while(|line| line.trim_start().strip_prefix(';'));
        let mut comment: Vec<_> = lines.map(|line| line.trim_start_matches(';').trim()).collect();
        comment.reverse();
        comment
    }

    /// The line and the column at which `span` starts, counted from 1.
    pub fn position(&self, span: Span) -> (u32, u32) {
        let file = &self[span.file];
        let line = file.line_starts.partition_point(|&start| start <= span.start);
        let characters = |end: u32| end - file.inner_bytes.partition_point(|&at| at < end) as u32;
        (line as u32, characters(span.start) - characters(file.line_starts[line - 1]) + 1)
    }
}

impl std::ops::Index<FileId> for Sources {
    type Output = File;

    fn index(&self, id: FileId) -> &File {
        &self.files[id.0 as usize]
    }
}
