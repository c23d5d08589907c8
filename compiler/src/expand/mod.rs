//! The expander: files of [`Syntax`] in, one [`Program`] out, free of macros and modules.
//!
//! ```text
//! (define (f x) (unless x 1))   ⇒   (define f (lambda (x) (if x (void) 1)))
//! ```
//!
//! Hygiene is by renaming, after Clinger and Rees, "Macros That Work" (POPL 1991): see `scope`.
//! A mistake is noted and its form replaced by a constant, so that one run finds them all.

mod body;
mod call;
mod directives;
mod entries;
mod expression;
mod formals;
mod forms;
mod interface;
mod left_out;
mod macros;
mod manual;
mod modes;
mod module;
mod nest;
mod pattern;
mod prelude;
mod print;
mod procedure;
mod quote;
mod scope;
pub(crate) mod survey;
mod template;
mod unbound;

use std::io;
use std::rc::Rc;

use ranked_runtime::Value;
use rustc_hash::FxHashMap;

pub(crate) use entries::Entries;
pub use manual::{Chapter, Entry, manual};

use crate::ast::{Expr, Item, Kind, Program, Var, Variable};
use crate::diagnostic::Diagnostic;
use crate::read::{Id, Syntax};
use crate::source::{FileId, Sources, Span};

/// How deeply expressions may nest once their macros are expanded.
pub const MAX_DEPTH: u32 = 50_000;
/// How many forms the macros of one program may write.
pub const MAX_WORK: usize = 10_000_000;

/// What a program is compiled for.
#[derive(Clone, Debug, PartialEq)]
pub enum Mode {
    /// To run it and its `main` submodule, printing the value of each top-level expression.
    Run,
    /// To run it and its `test` submodule, and report on the checks.
    Test,
    /// To answer requests for what it provides, which come as lines of JSON.
    Serve,
    /// For a Rust host to call what it provides.
    Library,
    /// For a Rust host to call as one procedure, the sole export, whose body is the file.
    Expression {
        /// The names of that procedure's parameters.
        parameters: Vec<String>,
    },
}

/// Finds the files that a program requires.
pub trait Loader {
    /// The file that `(require "request")` means in the file at the path `from`.
    ///
    /// # Errors
    /// If it cannot be read as text.
    fn load(&mut self, from: &str, request: &str) -> io::Result<Loaded>;

    /// Text that is the same for all paths to one file.
    fn identity(&mut self, path: &str) -> String {
        path.to_owned()
    }
}

/// A required file.
pub struct Loaded {
    /// The path to show in messages.
    pub path: String,
    /// The text.
    pub text: String,
}

/// Expands the program that starts at `main`, adding to `sources` the files that it uses.
/// Call it inside [`on_large_stack`](ranked_runtime::stack::on_large_stack).
///
/// # Errors
/// Every independent mistake, in the order of the source.
pub fn program(
    main: FileId,
    sources: &mut Sources,
    loader: &mut dyn Loader,
    mode: Mode,
) -> std::result::Result<Program, Vec<Diagnostic>> {
    let mut expander = Expander::new(sources, loader, mode);
    let exports = expander.main(main);
    expander.finish(exports)
}

type Result<T> = std::result::Result<T, Diagnostic>;

struct Expander<'a> {
    sources: &'a mut Sources,
    loader: &'a mut dyn Loader,
    mode: Mode,
    prelude: prelude::Prelude,
    scopes: scope::Scopes,
    modules: module::Modules,
    variables: Vec<Variable>,
    /// For each variable, whether some expression names it.
    referenced: Vec<bool>,
    /// For a procedure defined with optional or keyword parameters, the one that does its work.
    cores: FxHashMap<Var, (Var, Rc<formals::Formals>)>,
    /// For a variable that holds another under a contract, that other.
    originals: FxHashMap<Var, Var>,
    /// The top-level items of the user's modules.
    items: Vec<Item>,
    errors: Errors,
    /// Only while an editor asks about a cursor.
    lookout: Option<survey::Lookout>,
    depth: u32,
    work: usize,
}

#[derive(Default)]
struct Errors {
    ordinary: Vec<Diagnostic>,
    /// Each name that has no binding, once.
    unbound: FxHashMap<String, Diagnostic>,
    /// Whether a definition failed, so that unbound names may be its consequence.
    lost_definition: bool,
    /// A mistake after which nothing else that is found can be trusted.
    fatal: Option<Diagnostic>,
}

impl Errors {
    /// Fails with the mistakes that are worth reporting, in the order of the source, if there are any.
    fn check(self) -> std::result::Result<(), Vec<Diagnostic>> {
        let Self { ordinary: mut errors, unbound, lost_definition, fatal } = self;
        if let Some(fatal) = fatal {
            return Err(vec![fatal]);
        }
        if !lost_definition {
            errors.extend(unbound.into_values());
        }
        errors.sort_by(|a, b| (a.span, &a.message).cmp(&(b.span, &b.message)));
        errors.dedup_by(|a, b| a.span == b.span && a.message == b.message);
        crate::reject(errors)
    }
}

impl<'a> Expander<'a> {
    fn new(sources: &'a mut Sources, loader: &'a mut dyn Loader, mode: Mode) -> Self {
        Self {
            prelude: prelude::Prelude::new(sources),
            scopes: scope::Scopes::new(),
            modules: module::Modules::default(),
            sources,
            loader,
            mode,
            variables: Vec::new(),
            referenced: Vec::new(),
            cores: FxHashMap::default(),
            originals: FxHashMap::default(),
            items: Vec::new(),
            errors: Errors::default(),
            lookout: None,
            depth: 0,
            work: 0,
        }
    }

    fn finish(mut self, exports: Vec<(String, Var)>) -> std::result::Result<Program, Vec<Diagnostic>> {
        std::mem::take(&mut self.errors).check()?;
        let mut items = self.prelude.take_items();
        items.append(&mut self.items);
        self.drop_unused_wrappers(&mut items);
        Ok(Program { variables: self.variables, items, exports })
    }

    /// The result, or nothing once its error has been noted.
    fn recover<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.errors.ordinary.push(error)).ok()
    }

    /// Makes `error` the only one to be reported, and stops the expansion.
    fn fatal(&mut self, error: Diagnostic) -> Diagnostic {
        self.errors.fatal.get_or_insert(error).clone()
    }

    /// Counts `work` against the limit that ends a runaway macro.
    fn spend(&mut self, work: usize, span: Span) -> Result<()> {
        self.work += work;
        if self.work > MAX_WORK {
            let message = format!("macro expansion does not end: it has written over {MAX_WORK} forms");
            return Err(self.fatal(Diagnostic::new(span, message).with_hint(RUNAWAY)));
        }
        self.errors.fatal.clone().map_or(Ok(()), Err)
    }

    /// Runs `step` one level deeper, within the limits.
    fn nested<T>(&mut self, span: Span, step: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH || ranked_runtime::stack::check_stack().is_err() {
            let message = format!("after macro expansion, forms are nested more than {} deep", self.depth);
            return Err(self.fatal(Diagnostic::new(span, message).with_hint(RUNAWAY)));
        }
        self.spend(1, span)?;
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        result
    }

    /// A variable that no identifier names yet.
    fn variable(&mut self, name: &str, span: Span) -> Var {
        self.variables.push(Variable { name: name.to_owned(), span, assigned: false });
        self.referenced.push(false);
        Var(self.variables.len() as u32 - 1)
    }

    fn name_of(&self, var: Var) -> String {
        self.variables[var.0 as usize].name.clone()
    }
}

const RUNAWAY: &str = "look for a macro that uses itself without getting nearer to a base case";

fn identifier(form: &Syntax) -> Result<&Id> {
    form.as_id().ok_or_else(|| Diagnostic::new(form.span, "expected a name here"))
}

fn expr(kind: Kind, span: Span) -> Expr {
    Expr { kind, span }
}

fn constant(value: impl Into<Value>, span: Span) -> Expr {
    expr(Kind::Constant(value.into()), span)
}

fn call(operator: Expr, operands: Vec<Expr>, span: Span) -> Expr {
    expr(Kind::Call(Box::new(operator), operands), span)
}

/// `(let bindings body)`, or just the body if there are none.
fn let_in(bindings: Vec<(Var, Expr)>, body: Expr, span: Span) -> Expr {
    if bindings.is_empty() { body } else { expr(Kind::Let(bindings, Box::new(body)), span) }
}

/// `(block items result)`, or just the result if there are none.
fn block(items: Vec<Item>, result: Expr, span: Span) -> Expr {
    if items.is_empty() { result } else { expr(Kind::Block(items, Box::new(result)), span) }
}
