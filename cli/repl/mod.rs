//! `rksc repl`: reads entries, has each compiled, and has the worker run it.

mod commands;
mod input;
mod worker;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use ranked_compiler::diagnostic::Diagnostic;
use ranked_compiler::files::{FileLoader, SourceFile, render_all};
use ranked_compiler::read::Syntax;
use ranked_compiler::session::{Report, Session};
use ranked_compiler::source::Sources;
use ranked_runtime::session::{Outcome, Request};
use ranked_runtime::stack::on_large_stack;

use crate::program::read_file;
use crate::settings::Settings;
use crate::{manual, output, report};
use commands::{Command, HELP};
use input::Input;
use worker::Worker;

struct Repl<'a> {
    session: Session<'a>,
    worker: Worker,
    /// How many entries there have been.
    entries: usize,
    /// The file that was last loaded.
    file: Option<PathBuf>,
}

/// Runs a session, which starts with the definitions of `file`.
pub fn repl(file: Option<PathBuf>, settings: &Settings) -> Result<ExitCode> {
    let file = file.as_deref().map(read_file).transpose()?;
    let worker = Worker::start(settings)?;
    let mut input = Input::open()?;
    let (mut sources, mut loader) = (Sources::default(), FileLoader::default());
    on_large_stack(|| {
        let mut repl =
            Repl { session: Session::new(&mut sources, &mut loader), worker, entries: 0, file: None };
        let mut outcome = file.map_or(Outcome::Done, |file| repl.load(file));
        loop {
            if let Outcome::Exit(status) = outcome {
                return Ok(status.into());
            }
            let Some(text) = input.next(repl.session.names())? else { return Ok(ExitCode::SUCCESS) };
            outcome = repl.take(text).unwrap_or_else(|error| {
                report(&error);
                Outcome::Failed
            });
        }
    })
}

impl Repl<'_> {
    fn take(&mut self, text: String) -> Result<Outcome> {
        let Some(command) = Command::parse(&text).transpose()? else { return Ok(self.entry(text)) };
        match command {
            Command::Help => output::print(HELP)?,
            Command::Doc(name) => output::print(manual::entry(name)?)?,
            Command::More(count) => return Ok(self.worker.ask(Request::More(count))),
            Command::Why(count) => return Ok(self.worker.ask(Request::Why(count))),
            Command::Load(path) => {
                let path = path.or_else(|| self.file.clone()).context("which file? Write `,load FILE`")?;
                return Ok(self.load(read_file(&path)?));
            }
            Command::Quit => return Ok(Outcome::Exit(0)),
        }
        Ok(Outcome::Done)
    }

    /// Runs each form in turn, so one may define again what another has. The first to fail is the last.
    fn entry(&mut self, text: String) -> Outcome {
        let Some(forms) = self.read(format!("<entry {}>", self.entries + 1), text) else {
            self.entries += 1;
            return Outcome::Failed;
        };
        self.entries += usize::from(!forms.is_empty());
        let mut outcomes = forms.chunks(1).map(|form| self.run(form));
        outcomes.find(|&outcome| outcome != Outcome::Done).unwrap_or(Outcome::Done)
    }

    /// Runs a file as one entry, so its definitions see each other as they do under `rksc run`.
    fn load(&mut self, SourceFile { path, text }: SourceFile) -> Outcome {
        let forms = self.read(path.display().to_string(), text);
        self.file = Some(path);
        forms.map_or(Outcome::Failed, |forms| self.run(&forms))
    }

    fn read(&mut self, path: String, text: String) -> Option<Vec<Syntax>> {
        self.session.read(path, text).map_err(|mistake| self.complain(&[mistake])).ok()
    }

    fn run(&mut self, forms: &[Syntax]) -> Outcome {
        match self.session.enter(forms, &mut |module| self.worker.run(&module)) {
            Ok(Report { outcome, warnings }) => {
                warnings.iter().filter(|_| outcome == Outcome::Done).for_each(|warning| self.warn(warning));
                outcome
            }
            Err(mistakes) => {
                self.complain(&mistakes);
                Outcome::Failed
            }
        }
    }

    fn complain(&self, mistakes: &[Diagnostic]) {
        output::tell(render_all(mistakes, self.session.sources(), true));
    }

    fn warn(&self, Diagnostic { message, span, hint, .. }: &Diagnostic) {
        let hint = hint.as_ref().map_or_else(String::new, |hint| format!("; {hint}"));
        output::tell(format_args!("note: {}: {message}{hint}\n", self.session.sources().place(*span)));
    }
}
