//! The commands of a session, which start with a comma.

use std::env;
use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};

/// What `,help` prints.
pub const HELP: &str = "\
Enter a definition or an expression. It may take several lines.

,more [N]      Print N more rows of the last ranking, or ten
,why [N]       Explain the rows of the last ranking, or the first N
,doc NAME      Print the manual's entry for a built-in name
,load [FILE]   Run a file in this session, or the last one again
,help          Print this
,quit          Leave, as Ctrl-D does

Tab completes a name. Ctrl-C stops an entry, and leaves all as it was before it.
";

const ROWS: usize = 10;

/// A command, with its operand.
pub enum Command<'a> {
    More(usize),
    Why(Option<usize>),
    Doc(&'a str),
    Load(Option<PathBuf>),
    Help,
    Quit,
}

/// The name of each command, with its comma.
pub fn names() -> impl Iterator<Item = &'static str> {
    HELP.lines().filter(|line| is_command(line)).filter_map(|line| line.split(' ').next())
}

/// Whether `text` is meant as a command.
pub fn is_command(text: &str) -> bool {
    text.trim_start().starts_with(',')
}

impl<'a> Command<'a> {
    /// The command that `text` is, unless it is Scheme.
    pub fn parse(text: &'a str) -> Option<Result<Self>> {
        is_command(text).then(|| Self::of(text.trim()))
    }

    fn of(text: &'a str) -> Result<Self> {
        let (name, operand) = text
            .split_once(char::is_whitespace)
            .map_or((text, None), |(name, rest)| (name, Some(rest.trim())));
        let count = || {
            let count = operand.map(|count| count.parse().ok().filter(|&count| count > 0).ok_or(count));
            count.transpose().map_err(|given| anyhow!("`{name}` takes a number of rows, not `{given}`"))
        };
        Ok(match name {
            ",more" => Self::More(count()?.unwrap_or(ROWS)),
            ",why" => Self::Why(count()?),
            ",doc" => Self::Doc(operand.ok_or_else(|| anyhow!("of which name? Write `,doc NAME`"))?),
            ",load" => Self::Load(operand.map(path)),
            ",help" | ",?" => Self::Help,
            ",quit" | ",exit" => Self::Quit,
            _ => bail!("`{name}` is not a command: `,help` lists them"),
        })
    }
}

/// A path as it would be typed in a shell, or dropped on a terminal.
fn path(operand: &str) -> PathBuf {
    let operand = operand.trim_matches(['"', '\'']);
    let at_home = operand.strip_prefix("~/").and_then(|rest| Some(env::home_dir()?.join(rest)));
    at_home.unwrap_or_else(|| operand.into())
}
