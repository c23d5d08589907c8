//! Where entries come from: a line editor on a terminal, and otherwise plain lines.

use std::collections::BTreeSet;
use std::io::{self, BufRead, IsTerminal};
use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context as _, Result};
use etcetera::BaseStrategy;
use ranked_compiler::files::read_source;
use ranked_compiler::read;
use ranked_compiler::source::Sources;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Behavior, CompletionType, Config, Context, Editor, Helper};

use super::commands;
use crate::output;

const HISTORY_ENTRIES: usize = 1000;

/// A source of entries.
pub enum Input {
    Terminal { editor: Box<Editor<Names, FileHistory>>, history: Option<PathBuf> },
    Lines,
}

impl Input {
    /// The editor, if standard input is a terminal.
    pub fn open() -> Result<Self> {
        if !io::stdin().is_terminal() {
            return Ok(Self::Lines);
        }
        let config = Config::builder()
            .completion_type(CompletionType::List)
            .behavior(if io::stdout().is_terminal() { Behavior::Stdio } else { Behavior::PreferTerm })
            .max_history_size(HISTORY_ENTRIES)?;
        let mut editor = Editor::with_config(config.build()).context("cannot use the terminal")?;
        // There is no history at first, and a session can do without.
        let history = history_path().inspect(|path| drop(editor.load_history(path)));
        output::tell(format_args!("Ranked Scheme {}. Enter ,help for help.\n", env!("CARGO_PKG_VERSION")));
        Ok(Self::Terminal { editor: Box::new(editor), history })
    }

    /// The next entry, or nothing at the end. `names` are offered as completions.
    pub fn next<'a>(&mut self, names: impl Iterator<Item = &'a str>) -> Result<Option<String>> {
        let Self::Terminal { editor, history } = self else { return next_lines() };
        editor.set_helper(Some(Names(
            names.chain(commands::names().map(|name| -> &str { name })).map(str::to_owned).collect(),
        )));
        let mut text = String::new();
        // On a terminal that it cannot edit, the editor gives single lines.
        while text.is_empty() || is_unfinished(&text) {
            match editor.readline(if text.is_empty() { "> " } else { "" }) {
                Ok(line) => text += &(line + "\n"),
                Err(ReadlineError::Interrupted) => text.clear(),
                Err(ReadlineError::Eof) => return Ok(None),
                Err(error) => return Err(error).context("cannot read the terminal"),
            }
        }
        editor.add_history_entry(text.trim_end())?;
        if let Some(Err(error)) = history.as_ref().map(|path| editor.append_history(path)) {
            output::tell(format_args!("note: the history is not being saved: {error}\n"));
            *history = None;
        }
        Ok(Some(text))
    }
}

fn next_lines() -> Result<Option<String>> {
    let (mut bytes, mut text) = (Vec::new(), None);
    while text.as_deref().is_none_or(is_unfinished)
        && io::stdin().lock().read_until(b'\n', &mut bytes).context("cannot read standard input")? > 0
    {
        let so_far = read_source(&*bytes).context("cannot read the next entry")?;
        text = Some(so_far.trim_start_matches('\u{feff}').to_owned());
    }
    Ok(text)
}

/// The file that `RKSC_HISTORY` names, which may be none, or else one among the user's state.
fn history_path() -> Option<PathBuf> {
    if let Some(path) = env::var_os("RKSC_HISTORY") {
        return Some(path.into()).filter(|path: &PathBuf| !path.as_os_str().is_empty());
    }
    let folder = etcetera::choose_base_strategy().ok()?.state_dir()?.join("rksc");
    fs::create_dir_all(&folder).ok().map(|()| folder.join("history"))
}

/// Whether all that is wrong with `text` is that it ends too soon.
fn is_unfinished(text: &str) -> bool {
    let mut sources = Sources::default();
    let file = sources.add(String::new(), text.to_owned(), false);
    !commands::is_command(text)
        && read::file(file, &sources).is_err_and(|mistake| {
            mistake.message.ends_with("is never closed")
                || mistake.span.end as usize >= text.trim_end().len()
                    && mistake.message.starts_with("a datum is missing")
        })
}

/// The names that can be completed.
pub struct Names(BTreeSet<String>);

impl Completer for Names {
    type Candidate = String;

    fn complete(&self, line: &str, end: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<String>)> {
        let before = line[..end].trim_end_matches(|c: char| !c.is_whitespace() && !"()[]{}'`\",".contains(c));
        let start = if before.trim_start() == "," { before.len() - 1 } else { before.len() };
        let word = &line[start..end];
        if word.is_empty() {
            return Ok((start, vec!["  ".to_owned()]));
        }
        Ok((start, self.0.iter().filter(|name| name.starts_with(word)).cloned().collect()))
    }
}

impl Validator for Names {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        Ok(if is_unfinished(context.input()) {
            ValidationResult::Incomplete
        } else {
            ValidationResult::Valid(None)
        })
    }
}

impl Hinter for Names {
    type Hint = String;
}

impl Highlighter for Names {}

impl Helper for Names {}
