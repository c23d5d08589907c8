//! The user's program: reading it, handing it to the compiler, and showing its mistakes.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ranked_compiler::diagnostic::Diagnostic;
use ranked_compiler::expand::Mode;
use ranked_compiler::files::{self, Refusal, SourceFile};
use ranked_compiler::source::Span;
use ranked_compiler::{Options, Output, Stage};
use serde_json::json;

/// A main file, and how it is to be compiled.
#[derive(Hash)]
pub struct Program {
    /// What messages call it.
    pub name: String,
    /// Where it was read from, if it is a file.
    pub path: Option<PathBuf>,
    text: String,
    purpose: Purpose,
    optimise: bool,
    explain: bool,
}

/// What comes after the top level.
#[derive(Clone, Copy, Hash)]
pub enum Purpose {
    /// The submodule `main`.
    Run,
    /// The submodule `test`.
    Test,
    /// Requests for what the program provides.
    Serve,
}

/// What the compiler made of a program.
pub struct Compiled {
    /// The Rust, or the listing of an earlier stage.
    pub text: String,
    /// The files that the program required.
    pub required: Vec<SourceFile>,
}

impl Program {
    /// The program in a file, or on standard input if the path is `-`.
    pub fn read(path: &Path, purpose: Purpose, optimise: bool) -> Result<Self> {
        if path == Path::new("-") {
            let text = files::read_source(io::stdin()).context("cannot read standard input")?;
            return Ok(Self::new("<stdin>", text, purpose, optimise));
        }
        let SourceFile { path, text } = read_file(path)?;
        let program = Self::new(&path.to_string_lossy(), text, purpose, optimise);
        Ok(Self { path: Some(path), ..program })
    }

    /// The program given with `-e`.
    pub fn expression(text: String, purpose: Purpose, optimise: bool) -> Self {
        Self::new("<expression>", text, purpose, optimise)
    }

    fn new(name: &str, text: String, purpose: Purpose, optimise: bool) -> Self {
        Self { name: name.to_owned(), path: None, text, purpose, optimise, explain: false }
    }

    /// The same program, compiled to record its exceptions if `explain` says so.
    pub fn explained(self, explain: bool) -> Self {
        Self { explain, ..self }
    }

    /// Runs the compiler as far as `stage`.
    pub fn compile(&self, stage: Stage) -> Result<Compiled, Refusal> {
        let (text, required) = self.translate(stage, |output| match output {
            Output::Listing(listing) => listing,
            Output::Rust(module) => module.to_source(),
        })?;
        Ok(Compiled { text, required })
    }

    /// Runs the whole compiler for its diagnostics alone.
    pub fn check(&self) -> Result<(), Refusal> {
        self.translate(Stage::Rust, drop).map(drop)
    }

    fn translate<T>(
        &self,
        emit: Stage,
        finish: impl FnOnce(Output) -> T,
    ) -> Result<(T, Vec<SourceFile>), Refusal> {
        let mode = match self.purpose {
            Purpose::Run => Mode::Run,
            Purpose::Test => Mode::Test,
            Purpose::Serve => Mode::Serve,
        };
        let options = Options { mode, optimise: self.optimise, explain: self.explain, emit };
        files::translate(self.name.clone(), self.text.clone(), &options, |output, _| Ok(finish(output)))
    }
}

/// Whether a file of this name is taken to hold a program.
pub fn is_source_name(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "rks" || ending == "rkt")
}

/// Reads a source file. An error names it.
pub fn read_file(path: &Path) -> Result<SourceFile> {
    SourceFile::read(path.to_owned()).with_context(|| format!("cannot read {}", path.display()))
}

/// One line of JSON for each mistake.
pub fn json_lines(Refusal { diagnostics, sources, .. }: &Refusal) -> String {
    let located = |span: Span, message: &str| {
        let (line, column) = sources.position(span);
        let (end_line, end_column) = sources.position(Span { start: span.end, ..span });
        json!({
            "file": sources[span.file].path,
            "line": line,
            "column": column,
            "end_line": end_line,
            "end_column": end_column,
            "message": message,
        })
    };
    let line = |diagnostic: &Diagnostic| {
        let mut object = located(diagnostic.span, &diagnostic.message);
        let labels = diagnostic.labels.iter().filter(|(span, _)| !sources[span.file].built_in);
        object["labels"] = labels.map(|(span, label)| located(*span, label)).collect();
        object["hint"] = json!(diagnostic.hint);
        format!("{object}\n")
    };
    diagnostics.iter().map(line).collect()
}
