//! From [CPS](crate::cps) to Rust that depends on the runtime alone.
//!
//! ```text
//! (define (twice x) (* 2 x))   →   fn twice(x: Value) -> Result {
//!                                      rt::multiply(&Value::small(2), &x).at(&MAIN, 1, 19)
//!                                  }
//! ```

mod blocks;
mod body;
mod layout;
mod names;
mod notes;
mod operations;
mod parts;
mod procedures;
mod reaches;
mod slots;
mod unknowns;

use std::cell::RefCell;
use std::collections::BTreeMap;

use indexmap::IndexSet;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use rustc_hash::FxHashMap;

use self::body::Writer;
use self::layout::Layouts;
use self::names::Names;
use self::notes::Notes;
use self::unknowns::Reached;
use crate::analyse::{Cycles, Demands, Equalities, Lending, Raises, Reach};
use crate::ast::Var;
use crate::code::{Kind, Op, Procedure, ProcedureId};
use crate::cps::Program;
use crate::expand::Mode;
use crate::source::{FileId, Sources, Span};
use crate::{Export, Module, Options};

/// The Rust for `program`, with a `main` if it is to be an executable.
pub fn generate(program: &Program, sources: &Sources, options: &Options) -> Module {
    let (generator, exports) = Generator::new(program, sources, options.explain);
    let code = parts::in_modules(generator.functions().chain(generator.blocks()));
    let procedures: Vec<_> =
        (0..program.tables.procedures.len()).map(|index| generator.procedure(ProcedureId(index))).collect();
    let getters: Vec<_> = exports
        .iter()
        .zip(&program.tables.exports)
        .map(|(export, own)| generator.getter(&export.getter, own.value))
        .collect();
    // These come last, since the code above is what shows which files and constants are needed.
    let (sites, files, slots) = (generator.sites(), generator.files(), generator.slots());
    let reaches = generator.reach_items();
    let getter_names = exports.iter().map(|export| &export.getter);
    let runner = match options.mode {
        Mode::Run | Mode::Test => Some(quote!(ops)),
        Mode::Serve => Some(quote!(server)),
        Mode::Library | Mode::Expression { .. } => None,
    };
    let main = runner.map(|runner| {
        quote! {
            #[global_allocator]
            static ALLOCATOR: ranked_runtime::Allocator = ranked_runtime::Allocator;
            fn main() { ranked_runtime::#runner::main(program::start) }
        }
    });
    // Lints pass over the output of a macro, and a crate that forbids one refuses even to allow it.
    let allowances = (!matches!(options.mode, Mode::Expression { .. })).then(|| quote! {
        #[allow(dead_code, unreachable_code, unreachable_patterns, unused_braces, unused_imports, unused_labels, unused_parens, unused_variables, clippy::all, clippy::pedantic, clippy::nursery)]
    });
    let items = quote! {
        #main
        #(use program::#getter_names;)*
        #allowances
        mod program {
            use ranked_runtime::library;
            use ranked_runtime::ops::{
                self as rt, Arity, Arm, At, Binding, Block, Code, Depth, End, Fact, Known, Lent, Look, Measure, Path, Place,
                Plans, Purity, Rank, Result, Site, Slots, Source, State, Steps, Store, Turn, Use, Value,
            };
            #code #(#procedures)* #(#getters)* #slots #reaches #sites #files
        }
    };
    Module { items, exports }
}

struct Generator<'a> {
    program: &'a Program,
    sources: &'a Sources,
    demands: Demands,
    layouts: Layouts,
    equalities: Equalities,
    recursion: Cycles,
    lending: Lending,
    reached: Reached,
    /// Only if the program is to explain itself.
    notes: Option<Notes>,
    /// Which functions may return a tail call that is still to be made.
    bounces: Vec<bool>,
    /// Which functions rustc is not to inline.
    stays_apart: Vec<bool>,
    names: Names<'static>,
    function_names: Vec<Ident>,
    block_names: Vec<Ident>,
    procedure_names: Vec<Ident>,
    global_names: BTreeMap<Var, Ident>,
    /// The procedures that capture nothing, in the order of their slots.
    shared_closures: IndexSet<ProcedureId>,
    /// The constants as they are written, in the order of their slots.
    constants: RefCell<IndexSet<String>>,
    quoted_files: RefCell<IndexSet<FileId>>,
    reaches: RefCell<IndexSet<Reach>>,
}

impl<'a> Generator<'a> {
    fn new(program: &'a Program, sources: &'a Sources, explain: bool) -> (Self, Vec<Export>) {
        let tables = &program.tables;
        let mut names = Names::top();
        let export = |own: &crate::code::Exported| Export {
            name: own.name.clone(),
            span: own.span,
            parameters: own.parameters.clone(),
            getter: names.fresh(&format!("scheme value of {}", own.name)),
        };
        let exports = tables.exports.iter().map(export).collect();
        let function_names = program.functions.iter().map(|function| names.fresh(&function.name)).collect();
        let block_names = program.blocks.iter().map(|block| names.fresh(&block.name)).collect();
        let procedure_name = |procedure: &Procedure| match procedure {
            Procedure::Primitive(primitive) => names.fresh_upper(&format!("{} code", primitive.function)),
            Procedure::Lambda { name, .. } => names.fresh_upper(&format!("{name} code")),
        };
        let procedure_names = tables.procedures.iter().map(procedure_name).collect();
        let mut global_names = BTreeMap::new();
        for function in &program.functions {
            function.body.each_expr(&mut |_, expr| {
                if let Kind::Op(Op::SetGlobal(global, _), _) = expr.kind {
                    global_names
                        .entry(global)
                        .or_insert_with(|| names.fresh_upper(&format!("{} slot", tables[global].name)));
                }
            });
        }
        let captures = |id: &ProcedureId| matches!(&tables.procedures[id.0], Procedure::Lambda { captured, .. } if !captured.is_empty());
        let raises = Raises::of(program, sources);
        let (demands, recursion) = (Demands::of(program, &raises), Cycles::of_calls(&program.functions));
        let generator = Self {
            program,
            sources,
            layouts: Layouts::of(program, &demands),
            demands,
            equalities: Equalities::of(program, &raises),
            stays_apart: parts::not_inlined(program, &recursion),
            recursion,
            notes: Notes::of(program, sources, explain),
            lending: Lending::of(program),
            reached: Reached::of(program),
            bounces: bouncing_functions(program),
            names,
            function_names,
            block_names,
            procedure_names,
            global_names,
            shared_closures: (0..tables.procedures.len())
                .map(ProcedureId)
                .filter(|id| !captures(id))
                .collect(),
            constants: RefCell::default(),
            quoted_files: RefCell::default(),
            reaches: RefCell::default(),
        };
        (generator, exports)
    }

    fn getter(&self, name: &Ident, value: Op) -> TokenStream {
        let value = Writer::new(self).operand_free(value);
        quote!(pub(super) fn #name() -> Result { start()?; Ok(#value) })
    }

    /// The file, line and column of `span`, unless it is in the prelude.
    fn place(&self, span: Span) -> Option<(Ident, Literal, Literal)> {
        if self.sources[span.file].built_in {
            return None;
        }
        let (index, _) = self.quoted_files.borrow_mut().insert_full(span.file);
        let (line, column) = self.sources.position(span);
        Some((file_name(index), Literal::u32_unsuffixed(line), Literal::u32_unsuffixed(column)))
    }

    /// The `Option<Place>` of `span`.
    fn optional_place(&self, span: Span) -> TokenStream {
        self.place(span).map_or(
            quote!(None),
            |(file, line, column)| quote!(Some(Place { source: &#file, line: #line, column: #column })),
        )
    }

    /// A call that gives an error the place of `span`.
    fn at(&self, span: Span) -> Option<TokenStream> {
        self.place(span).map(|(file, line, column)| quote!(.at(&#file, #line, #column)))
    }

    fn files(&self) -> TokenStream {
        let file = |(index, id): (usize, &FileId)| {
            let (name, path, text) = (file_name(index), &self.sources[*id].path, &self.sources[*id].text);
            quote!(static #name: Source = Source { path: #path, text: #text };)
        };
        self.quoted_files.borrow().iter().enumerate().map(file).collect()
    }
}

/// [`Names`] never gives two underscores in a row.
fn file_name(index: usize) -> Ident {
    format_ident!("FILE__{index}")
}

fn bouncing_functions(program: &Program) -> Vec<bool> {
    let mut bounces = vec![false; program.functions.len()];
    // No cycle of direct tail calls is left, so one pass from the callees up is enough.
    for id in Cycles::of_tail_calls(&program.functions).bottom_up() {
        bounces[id.0] = program.functions[id.0].body.tail.any_tail(|end| match end.kind {
            Kind::Op(Op::Apply, _) => true,
            Kind::Op(Op::Primitive(primitive), _) => primitive.tail_calls,
            Kind::Op(Op::Call(callee), _) => bounces[callee.0],
            _ => false,
        });
    }
    bounces
}

type LocalNames = FxHashMap<Var, Ident>;
