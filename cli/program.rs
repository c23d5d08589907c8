//! The user's program: reading it, handing it to the compiler, and showing its mistakes.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ranked_compiler::diagnostic::Diagnostic;
use ranked_compiler::expand::Mode;
use ranked_compiler::files::{self, FileLoader, SourceFile};
use ranked_compiler::source::{Sources, Span};
use ranked_compiler::{Options, Output, Stage};
use ranked_runtime::stack::on_large_stack;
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
}

/// Which submodule runs after the top level.
#[derive(Clone, Copy, Hash)]
pub enum Purpose {
    /// `main`.
    Run,
    /// `test`.
    Test,
}

/// What the compiler made of a program.
pub struct Compiled {
    /// The Rust, or the listing of an earlier stage.
    pub text: String,
    /// The files that the program required.
    pub required: Vec<SourceFile>,
}

/// Why the compiler refused a program.
#[derive(Debug)]
pub struct Mistakes {
    diagnostics: Vec<Diagnostic>,
    sources: Sources,
}

impl Program {
    /// The program in a file, or on standard input if the path is `-`.
    pub fn read(path: &Path, purpose: Purpose, optimise: bool) -> Result<Self> {
        if path == Path::new("-") {
            let text = files::read_source(io::stdin()).context("cannot read standard input")?;
            return Ok(Self { name: "<stdin>".to_owned(), path: None, text, purpose, optimise });
        }
        let name = path.display().to_string();
        let file = SourceFile::read(path.to_owned()).with_context(|| format!("cannot read {name}"))?;
        Ok(Self { name, path: Some(file.path), text: file.text, purpose, optimise })
    }

    /// The program given with `-e`.
    pub fn expression(text: String, optimise: bool) -> Self {
        Self { name: "<expression>".to_owned(), path: None, text, purpose: Purpose::Run, optimise }
    }

    /// Runs the compiler as far as `stage`.
    pub fn compile(&self, stage: Stage) -> Result<Compiled, Mistakes> {
        let (text, required) = self.translate(stage, |output| match output {
            Output::Listing(listing) => listing,
            Output::Rust(module) => module.to_source(),
        })?;
        Ok(Compiled { text, required })
    }

    /// Runs the whole compiler for its diagnostics alone.
    pub fn check(&self) -> Result<(), Mistakes> {
        self.translate(Stage::Rust, drop).map(drop)
    }

    fn translate<T>(
        &self,
        emit: Stage,
        finish: impl FnOnce(Output) -> T,
    ) -> Result<(T, Vec<SourceFile>), Mistakes> {
        let mode = match self.purpose {
            Purpose::Run => Mode::Run,
            Purpose::Test => Mode::Test,
        };
        let options = Options { mode, optimise: self.optimise, emit };
        let mut sources = Sources::default();
        let main = sources.add(self.name.clone(), self.text.clone(), false);
        let mut loader = FileLoader::default();
        match on_large_stack(|| {
            ranked_compiler::compile(main, &mut sources, &mut loader, &options).map(finish)
        }) {
            Ok(result) => Ok((result, loader.loaded)),
            Err(diagnostics) => Err(Mistakes { diagnostics, sources }),
        }
    }
}

impl Mistakes {
    /// One line of JSON for each mistake.
    pub fn json_lines(&self) -> String {
        let line = |diagnostic: &Diagnostic| {
            let mut object = self.located(diagnostic.span, &diagnostic.message);
            object["labels"] =
                diagnostic.labels.iter().map(|(span, label)| self.located(*span, label)).collect();
            object["hint"] = json!(diagnostic.hint);
            format!("{object}\n")
        };
        self.diagnostics.iter().map(line).collect()
    }

    fn located(&self, span: Span, message: &str) -> serde_json::Value {
        let (line, column) = self.sources.position(span);
        let (end_line, end_column) = self.sources.position(Span { start: span.end, ..span });
        json!({
            "file": self.sources[span.file].path,
            "line": line,
            "column": column,
            "end_line": end_line,
            "end_column": end_column,
            "message": message,
        })
    }
}

impl fmt::Display for Mistakes {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostics
            .iter()
            .try_for_each(|diagnostic| writeln!(out, "{}", diagnostic.render(&self.sources, true)))
    }
}

impl std::error::Error for Mistakes {}
