//! What an editor asks about a file: its mistakes, the names in scope at a place, and its outline.
//!
//! The file need not parse. Its forms are then [guessed at](crate::read), and all three go on working.

use ranked_runtime::stack::on_large_stack;

use crate::check;
use crate::diagnostic::Diagnostic;
use crate::expand::Loader;
pub use crate::expand::survey::Binder;
use crate::expand::survey::{Reach, Survey, survey};
use crate::read::{self, Syntax};
use crate::source::{FileId, Sources, Span};

/// The mistakes that a run of `main` would be refused for, and those of its other submodules.
pub fn mistakes(main: FileId, sources: &mut Sources, loader: &mut dyn Loader) -> Vec<Diagnostic> {
    on_large_stack(|| {
        let mut mistakes: Vec<Diagnostic> = Vec::new();
        // A program with tests in it is checked less strictly, so it is first taken without them.
        for reach in [Reach::Main, Reach::Submodules] {
            let Survey { program, damage, is_partial, .. } = survey(main, sources, loader, reach);
            let mut found = program.map_or_else(|all| all, |program| check::mistakes(&program, sources));
            if let Some((cause, guessed)) = damage {
                found.retain(|mistake| !guessed.iter().any(|part| holds(*part, mistake.span)));
                found.insert(0, cause);
            }
            let identity = |mistake: &Diagnostic| (sources.place(mistake.span), mistake.message.clone());
            let known: Vec<_> = mistakes.iter().map(identity).collect();
            mistakes.extend(found.into_iter().filter(|mistake| !known.contains(&identity(mistake))));
            if !is_partial {
                break;
            }
        }
        mistakes
    })
}

fn holds(whole: Span, part: Span) -> bool {
    whole.file == part.file && (whole.start..whole.end).contains(&part.start)
}

/// The user's own names that are in scope at the byte `cursor` of `main`, the innermost first.
pub fn names_at(cursor: u32, main: FileId, sources: &mut Sources, loader: &mut dyn Loader) -> Vec<Binder> {
    on_large_stack(|| survey(main, sources, loader, Reach::Cursor(cursor)).visible)
}

/// A definition or a submodule, as an outline lists it.
pub struct Heading {
    /// The name.
    pub name: String,
    /// What it names.
    pub sort: Sort,
    /// The place of the name.
    pub span: Span,
    /// The place of the whole form.
    pub form: Span,
    /// The definitions in its body.
    pub inner: Vec<Heading>,
}

/// What a [`Heading`] names.
#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    /// A procedure.
    Procedure,
    /// Any other value.
    Variable,
    /// A macro.
    Syntax,
    /// A struct.
    Struct,
    /// A submodule.
    Module,
}

/// An outline goes this many bodies deep.
const DEEPEST: usize = 8;

/// The definitions of a file, as they are written: any form whose name starts with `define` is one.
pub fn outline(file: FileId, sources: &Sources) -> Vec<Heading> {
    on_large_stack(|| {
        read::salvage(file, sources).0.iter().flat_map(|form| headings(form, DEEPEST)).collect()
    })
}

fn headings(form: &Syntax, depth: usize) -> Vec<Heading> {
    let within = |body: &Syntax, depth| body.elements().flat_map(|form| headings(form, depth)).collect();
    let (Some(head), Some(([_, target], body))) = (form.head_name(), form.split()) else { return Vec::new() };
    let is_lambda =
        || body.elements().any(|it| matches!(it.head_name(), Some("lambda" | "λ" | "case-lambda")));
    let sort = match head {
        _ if depth == 0 => return Vec::new(),
        "begin" => return within(form, depth),
        "module" | "module+" => Sort::Module,
        "struct" | "define-struct" => Sort::Struct,
        "define-syntax" | "define-syntax-rule" => Sort::Syntax,
        "define-values" => Sort::Variable,
        _ if !head.starts_with("define") => return Vec::new(),
        _ if target.as_pair().is_some() || is_lambda() => Sort::Procedure,
        _ => Sort::Variable,
    };
    let names: Vec<_> = match head {
        "define-values" => target.elements().collect(),
        _ => Vec::from_iter(std::iter::successors(Some(target), |outer| Some(outer.as_pair()?.0)).last()),
    };
    let heading = |name: &Syntax| {
        let inner = if sort == Sort::Syntax { Vec::new() } else { within(body, depth - 1) };
        Some(Heading { name: name.as_name()?.to_owned(), sort, span: name.span, form: form.span, inner })
    };
    names.into_iter().filter_map(heading).collect()
}
