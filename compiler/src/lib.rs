//! Compiles Ranked Scheme to Rust.

mod analyse;
pub mod ast;
mod check;
mod code;
mod cps;
pub mod diagnostic;
pub mod editor;
pub mod embed;
pub mod expand;
pub mod files;
mod flat;
mod flatten;
mod generate;
mod listing;
mod lower;
mod primitives;
pub mod read;
pub mod session;
mod sexp;
mod simplify;
pub mod source;
mod walk;

use proc_macro2::{Ident, TokenStream};

pub use embed::{BuildError, compile_file, compile_file_as};

use diagnostic::Diagnostic;
use expand::{Loader, Mode};
use source::{FileId, Sources, Span};

/// How to compile a program.
pub struct Options {
    /// What it is compiled for.
    pub mode: Mode,
    /// Whether the search may merge, table and prune.
    pub optimise: bool,
    /// Whether answers record the exceptions that they take, even if the program never asks.
    pub explain: bool,
    /// The stage to stop after.
    pub emit: Stage,
}

/// A stage of the compiler, named for what it makes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    /// The forms of the main file.
    Syntax,
    /// The expanded program.
    Ast,
    /// The program with its closures made explicit.
    Flat,
    /// The ranked code in continuation-passing style.
    Cps,
    /// Rust.
    Rust,
}

impl Stage {
    /// Every stage, in order.
    pub const ALL: [Self; 5] = [Self::Syntax, Self::Ast, Self::Flat, Self::Cps, Self::Rust];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Syntax => "syntax",
            Self::Ast => "ast",
            Self::Flat => "flat",
            Self::Cps => "cps",
            Self::Rust => "rust",
        }
    }
}

/// What the compiler made.
pub enum Output {
    /// A stage before the last, printed.
    Listing(String),
    /// The program in Rust.
    Rust(Module),
}

/// Generated Rust.
pub struct Module {
    /// Its items. To run or to test, they include `fn main`.
    pub items: TokenStream,
    /// What a Rust host can use.
    pub exports: Vec<Export>,
}

/// A value that a program provides to a Rust host.
pub struct Export {
    /// The name that it is provided under.
    pub name: String,
    /// Where it is defined.
    pub span: Span,
    /// The names of its parameters, if it is a procedure that takes a fixed number.
    pub parameters: Option<Vec<String>>,
    /// The private function that runs the top level, once on each thread, and returns the value.
    pub getter: Ident,
}

impl Module {
    /// The text of a Rust file.
    pub fn to_source(&self) -> String {
        format_rust(self.items.clone())
    }
}

/// Lays out Rust items for people to read.
pub fn format_rust(items: TokenStream) -> String {
    prettyplease::unparse(&syn::parse2(items).expect("the compiler generates valid Rust"))
}

/// Compiles the program that starts at `main`, adding to `sources` the files that it uses.
/// Call it inside [`on_large_stack`](ranked_runtime::stack::on_large_stack).
pub fn compile(
    main: FileId,
    sources: &mut Sources,
    loader: &mut dyn Loader,
    options: &Options,
) -> Result<Output, Vec<Diagnostic>> {
    if options.emit == Stage::Syntax {
        let forms = read::file(main, sources).map_err(|mistake| vec![mistake])?;
        return Ok(Output::Listing(forms.iter().map(|form| format!("{form}\n")).collect()));
    }
    let program = expand::program(main, sources, loader, options.mode.clone())?;
    reject(check::mistakes(&program, sources))?;
    if options.emit == Stage::Ast {
        return Ok(Output::Listing(program.to_string()));
    }
    translate(program, sources, options)
}

/// The stages that follow expansion.
fn translate(program: ast::Program, sources: &Sources, options: &Options) -> Result<Output, Vec<Diagnostic>> {
    let program = flatten::flatten(&simplify::simplify(program));
    let analysis = analyse::analyse(&program, sources, options);
    if options.emit == Stage::Flat {
        return Ok(Output::Listing(program.to_string()));
    }
    let program = lower::lower(&program, &analysis, options.optimise);
    if options.emit == Stage::Cps {
        return Ok(Output::Listing(program.to_string()));
    }
    Ok(Output::Rust(generate::generate(&program, sources, options)))
}

fn reject(mistakes: Vec<Diagnostic>) -> Result<(), Vec<Diagnostic>> {
    if mistakes.is_empty() { Ok(()) } else { Err(mistakes) }
}
