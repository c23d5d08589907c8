//! The grammar of the command line, and its help texts.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use ranked_compiler::Stage;

use crate::program::Purpose;

/// Compiles and runs Ranked Scheme: Racket with ranked programming
#[derive(Parser)]
#[command(name = "rksc", version, after_help = "Try: rksc run -e '(nrm \"dry\" exc \"wet\")'")]
pub enum Command {
    /// Compile a program if need be, then run it
    Run {
        #[command(flatten)]
        program: ProgramOptions,
        /// Report the work that the search did, on standard error
        #[arg(long)]
        stats: bool,
        #[command(flatten)]
        settings: crate::settings::Settings,
        #[command(flatten)]
        explaining: crate::explain::Explaining,
        /// Run again whenever the program, or a file that it requires, is saved
        #[arg(long, conflicts_with = "expression")]
        watch: bool,
        /// The program's own arguments
        #[arg(value_name = "ARGS")]
        words: Vec<OsString>,
        /// More of them, which may start with `-`
        #[arg(last = true, value_name = "MORE")]
        arguments: Vec<OsString>,
    },
    /// Enter definitions and expressions one at a time
    #[cfg(unix)]
    Repl {
        /// A program to run first, whose definitions the session then has
        file: Option<PathBuf>,
        #[command(flatten)]
        settings: crate::settings::Settings,
    },
    /// Answer calls of the functions that a program provides, as lines of JSON
    #[command(mut_arg("json", |json| json.hide(true)))]
    #[command(mut_arg("probabilities", |probabilities| probabilities.hide(true)))]
    #[command(mut_arg("top", |top| top.help("Answer with at most N rows, unless a request says otherwise [default: 10]")))]
    #[command(mut_arg("max_rank", |rank| rank.help("Answer with the rows up to rank R, unless a request says otherwise")))]
    #[command(mut_arg("timeout", |time| time.help("Give up on a request after this long, unless its budget says otherwise")))]
    Serve {
        #[command(flatten)]
        program: ProgramOptions,
        #[command(flatten)]
        settings: crate::settings::Settings,
        /// The program's own arguments
        #[arg(last = true, value_name = "ARGS")]
        arguments: Vec<OsString>,
    },
    /// Make an executable that needs neither rksc nor Rust
    Build {
        #[command(flatten)]
        program: ProgramOptions,
        /// Where to put it [default: the file's name without its ending]
        #[arg(short, long, value_name = "EXE")]
        output: Option<PathBuf>,
        #[command(flatten)]
        product: Product,
        /// Use this machine's vector instructions, which older processors lack
        #[arg(long)]
        native: bool,
    },
    /// Translate a program to Rust, or show an earlier stage of the compiler
    Compile {
        #[command(flatten)]
        program: ProgramOptions,
        /// Where to write it [default: standard output]
        #[arg(short, long, value_name = "PATH")]
        output: Option<PathBuf>,
        /// The stage to stop after
        #[arg(long, value_name = "STAGE", default_value = Stage::Rust.name(), value_parser = stage())]
        emit: Stage,
        #[command(flatten)]
        product: Product,
    },
    /// Report the mistakes in programs, without building them
    Check {
        /// The programs; `-` is standard input
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Print each mistake as one line of JSON, on standard output
        #[arg(long)]
        json: bool,
    },
    /// Run the `test` submodule of each file
    Test {
        /// The programs
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        #[command(flatten)]
        tuning: Tuning,
    },
    /// Be the language server of an editor, on standard input and output
    Lsp {
        /// Changes nothing; some editors always pass it
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print the manual's entry for a built-in name
    Doc {
        /// A procedure or a form, such as `observe`
        #[arg(required_unless_present = "all", allow_hyphen_values = true)]
        name: Option<String>,
        /// Print the whole reference, as Markdown
        #[arg(long, conflicts_with = "name")]
        all: bool,
    },
    /// Show or clear the cache of built programs
    Cache {
        #[command(subcommand)]
        action: Option<CacheAction>,
    },
    /// Print a script that completes rksc's arguments in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// What to do with the cache.
#[derive(Subcommand)]
pub enum CacheAction {
    /// Say where the cache is and what it holds (the default)
    Show,
    /// Delete all that it holds
    Clear,
}

/// Which program to compile, and how.
#[derive(Args)]
pub struct ProgramOptions {
    /// The program; `-` is standard input
    #[arg(required_unless_present = "expression")]
    pub file: Option<PathBuf>,
    /// The text of the program, in place of a file
    #[arg(short, long, value_name = "EXPR", conflicts_with = "file", allow_hyphen_values = true)]
    pub expression: Option<String>,
    #[command(flatten)]
    pub tuning: Tuning,
    /// Whether it is to record its exceptions.
    #[arg(skip)]
    pub explain: bool,
}

/// What an executable is to do.
#[derive(Args)]
pub struct Product {
    /// Make a program that answers requests, as `rksc serve` does
    #[arg(long)]
    serve: bool,
}

impl Product {
    /// What comes after its top level.
    pub fn purpose(&self) -> Purpose {
        if self.serve { Purpose::Serve } else { Purpose::Run }
    }
}

/// Switches of the compiler.
#[derive(Args)]
pub struct Tuning {
    /// Turn off the optimisations of the search; no rank changes
    #[arg(long, alias = "no-optimize")]
    pub no_optimise: bool,
}

fn stage() -> impl TypedValueParser<Value = Stage> {
    PossibleValuesParser::new(Stage::ALL.iter().map(|stage| stage.name()))
        .try_map(|name| Stage::ALL.iter().copied().find(|stage| stage.name() == name).ok_or("no such stage"))
}
