//! Compiling a session: entries that run one after another, each on what the earlier ones left.
//!
//! Only variables live on at run time, in numbered cells. A function is remembered as code, and is
//! compiled into every *unit* that reaches it. A unit is thus a whole program, and is optimised as one.
//!
//! ```text
//! (define n 2)            ⇒   (cell-set! 7 2)
//! (define (f x) (* n x))  ⇒   nothing to run
//! (f 3)                   ⇒   (define n (cell-ref 7))  (define (f x) (* n x))  (show (f 3))
//! ```
//!
//! Two things cross between units and so break the view of the whole. A closure that is kept must
//! see later definitions: `escape` finds those, and `link` has them call through cells. And kept code
//! may run in the middle of a later unit: `outside` tells the analyses what it may do. Data crosses
//! too: `sharing` keeps a unit from changing what an earlier search took to be unchanging.

mod cells;
mod escape;
mod ledger;
mod link;
mod outside;
mod sharing;
mod tree;

use quote::{format_ident, quote};
use ranked_runtime::session::{ENTRY_POINT, Outcome};

use crate::ast::{Item, Kind, Program, Var};
use crate::diagnostic::Diagnostic;
use crate::expand::{Entries, Loader, Mode};
use crate::read::Syntax;
use crate::source::Sources;
use crate::{Module, Options, Output, Stage, check, reject, translate};
use ledger::{BuiltIns, Ledger};
use link::Linker;

/// The compiler's side of a session. Use it inside [`on_large_stack`](ranked_runtime::stack::on_large_stack).
pub struct Session<'a> {
    entries: Entries<'a>,
    built_ins: BuiltIns,
    ledger: Ledger,
}

/// What became of an entry.
pub struct Report {
    /// How the last unit that ran ended.
    pub outcome: Outcome,
    /// What will be a mistake if the functions that it defines are called as things stand.
    pub warnings: Vec<Diagnostic>,
}

impl<'a> Session<'a> {
    /// A session in which nothing is defined.
    pub fn new(sources: &'a mut Sources, loader: &'a mut dyn Loader) -> Self {
        Self {
            entries: Entries::new(sources, loader),
            built_ins: BuiltIns::default(),
            ledger: Ledger::default(),
        }
    }

    /// The texts that mistakes point into.
    pub fn sources(&self) -> &Sources {
        self.entries.sources()
    }

    /// The names that are in scope, the built-in ones too.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.visible()
    }

    /// The forms in `text`, which messages call `path`.
    pub fn read(&mut self, path: String, text: String) -> Result<Vec<Syntax>, Diagnostic> {
        self.entries.read(path, text)
    }

    /// Compiles `forms` as one entry, and has `run` run each unit of it until one does not end well.
    /// If the first is refused or undone, the entry defines nothing.
    pub fn enter(
        &mut self,
        forms: &[Syntax],
        run: &mut dyn FnMut(Module) -> Outcome,
    ) -> Result<Report, Vec<Diagnostic>> {
        let entry = self.entries.expand(forms);
        self.built_ins.extend(self.entries.take_built_ins());
        let entry = entry?;
        let mut ledger = self.ledger.clone();
        entry.unbound.iter().for_each(|&(var, _)| _ = ledger.names.entry(var).or_default());
        let (functions, steps) = ledger.define(entry.items, &self.entries);

        let (early, late): (Vec<_>, Vec<_>) = entry
            .unbound
            .into_iter()
            .partition(|&(var, _)| steps.iter().any(|step| step.expr().needs_at_once(var)));
        reject(early.into_iter().map(|(_, mistake)| mistake).collect())?;
        let mut warnings: Vec<_> = late.into_iter().map(|(_, mistake)| mistake).collect();
        let whole = self.linker(&mut ledger).assemble(steps.clone(), &functions).0;
        // This holds even if the entry is refused, so that what it needs can be defined to suit it.
        self.ledger.outside.foresee(&whole);
        ledger.outside.changes = self.ledger.outside.changes.clone();
        let defined = self.linker(&mut ledger).assemble(Vec::new(), &functions).0;
        let is_here = |mistake: &Diagnostic| {
            forms.iter().any(|form| {
                form.span.file == mistake.span.file
                    && (form.span.start..form.span.end).contains(&mistake.span.start)
            })
        };
        warnings.extend(check::mistakes(&defined, self.sources()).into_iter().filter(is_here));

        // Debts and questions get units of their own, since a unit must allow for all that it keeps.
        let mut units: Vec<_> = steps.chunk_by(|a, b| is_definition(a) == is_definition(b)).collect();
        if ledger.has_debts() {
            units.insert(0, &[]);
        }
        let (mut outcome, mut has_run) = (Ok(Outcome::Done), units.is_empty());
        for unit in units {
            let mut after = ledger.clone();
            outcome = self.compile(&mut after, unit).map(&mut *run);
            if let Ok(ending @ (Outcome::Done | Outcome::Failed)) = outcome {
                after.settle(if ending == Outcome::Done { unit } else { &[] });
                (ledger, has_run) = (after, true);
            }
            if !matches!(outcome, Ok(Outcome::Done)) {
                break;
            }
        }
        if has_run {
            self.ledger = ledger;
            self.entries.keep(matches!(outcome, Ok(Outcome::Done)));
        }
        outcome.map(|outcome| Report { outcome, warnings })
    }

    fn linker<'s>(&'s self, ledger: &'s mut Ledger) -> Linker<'s> {
        Linker {
            ledger,
            built_ins: &self.built_ins,
            variables: self.entries.variables(),
            sources: self.sources(),
        }
    }

    /// The Rust of one unit: a library that exports its entry point.
    fn compile(&self, ledger: &mut Ledger, unit: &[Item]) -> Result<Module, Vec<Diagnostic>> {
        let mut linker = self.linker(ledger);
        reject(check::mistakes(&linker.assemble(unit.to_vec(), &[]).0, self.sources()))?;
        let program = linker.link(unit).map_err(|mistake| vec![mistake])?;
        let primitives = primitive_names(&program);
        let options = Options { mode: Mode::Library, optimise: true, explain: true, emit: Stage::Rust };
        let Output::Rust(mut module) = translate(program, self.sources(), &options)? else {
            unreachable!("the last stage was asked for")
        };
        let entry_point = format_ident!("{ENTRY_POINT}");
        module.items.extend(quote! {
            #[unsafe(no_mangle)]
            pub fn #entry_point() -> ranked_runtime::raise::Result<()> {
                ranked_runtime::session::name_primitives(&[#(#primitives),*]);
                program::start()
            }
        });
        Ok(module)
    }
}

fn is_definition(item: &Item) -> bool {
    matches!(item, Item::Define(..))
}

/// The variables that `steps` define.
fn defined(steps: &[Item]) -> impl Iterator<Item = Var> {
    steps.iter().filter_map(|step| if let Item::Define(var, _) = step { Some(*var) } else { None })
}

/// The names of the primitives in `program`, but for any that a lambda of it has too.
fn primitive_names(program: &Program) -> Vec<&'static str> {
    let (mut names, mut taken) = (Vec::new(), Vec::new());
    program.each_part(|part| match &part.kind {
        Kind::Primitive(primitive) => names.push(primitive.name()),
        Kind::Lambda(lambda) => taken.extend(lambda.name.as_deref()),
        _ => {}
    });
    names.sort_unstable();
    names.dedup();
    names.retain(|name| !taken.contains(name));
    names
}

/// The number of the cell of a variable, or of a definition.
fn number(var: Var) -> ranked_runtime::Value {
    (var.0 as usize).into()
}
