//! What a program that explains itself tells the search about its source.
//!
//! ```text
//! (rlet* ([x (nrm a exc b)] #:when (ok? x)) x)
//! →  steps.bind_named(AFTER_X.with([]), &Binding { name: "x", source: &SITE__0 });
//!    steps.surprise(Rank::new(1), Arm::Value(b))?; steps.explain_arm(&SITE__1); …
//!    if is_ok(x) { steps.verdict(&SITE__2, true); … } else { steps.verdict(&SITE__2, false); … }
//! ```

use std::cell::RefCell;

use indexmap::IndexSet;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Generator;
use crate::ast::Var;
use crate::code::{Atom, Kind, Op};
use crate::cps::{Block, Body, Expr, Program, Step};
use crate::primitives::module;
use crate::source::{Sources, Span};

/// The tests of a program, and the sites that its code has named so far.
#[derive(Default)]
pub(super) struct Notes {
    /// The branches of each test: its place, and whether the branch rules the candidate out.
    branches: FxHashMap<*const Body, (Span, bool)>,
    /// The joins that only rule the candidate out. A pattern that does not fit jumps to one.
    failing_joins: FxHashSet<Var>,
    /// For each arm, the name of the function that it is in.
    owners: FxHashMap<Span, String>,
    sites: RefCell<IndexSet<Span>>,
}

impl Notes {
    /// The notes for `program`, if they are `wanted` or it asks for explanations itself.
    pub(super) fn of(program: &Program, sources: &Sources, mut wanted: bool) -> Option<Self> {
        let bodies = program.functions.iter().map(|function| &function.body);
        for body in bodies.chain(program.blocks.iter().map(|block| &block.body)) {
            body.each_expr(&mut |_, expr| wanted |= asks_for_explanations(expr));
        }
        let mut notes = wanted.then(Self::default)?;
        for block in &program.blocks {
            block.body.each_expr(&mut |_, expr| match &expr.kind {
                Kind::Join(join) if notes.fails(&join.target) => drop(notes.failing_joins.insert(join.label)),
                Kind::If(test, yes, no) => notes.add_test(test_span(test, program, sources), [yes, no]),
                Kind::Special(Step::Each(_)) => notes.add_arm(expr.span, block),
                Kind::Special(Step::Later(.., arm)) => notes.add_arm(*arm, block),
                Kind::Special(Step::ChoiceOf(.., arms)) => {
                    arms.iter().for_each(|&(_, arm)| notes.add_arm(arm, block))
                }
                _ => {}
            });
        }
        Some(notes)
    }

    fn add_arm(&mut self, arm: Span, block: &Block) {
        self.owners.insert(arm, block.name.split(' ').next().unwrap_or_default().to_owned());
    }

    fn fails(&self, body: &Body) -> bool {
        match &body.tail.kind {
            Kind::Op(Op::Jump(label), _) => self.failing_joins.contains(label),
            kind => matches!(kind, Kind::Special(Step::Done)),
        }
    }

    fn add_test(&mut self, test: Option<Span>, branches: [&Body; 2]) {
        let Some(failure) = branches.into_iter().find(|branch| self.fails(branch)) else { return };
        let span = test.unwrap_or(failure.tail.span);
        self.branches.extend(branches.map(|branch| (std::ptr::from_ref(branch), (span, self.fails(branch)))));
    }

    fn site(&self, span: Span) -> Ident {
        site_name(self.sites.borrow_mut().insert_full(span).0)
    }
}

fn asks_for_explanations(expr: &Expr) -> bool {
    matches!(expr.kind, Kind::Op(Op::Primitive(primitive), _) if module(primitive).eq(["explanations"]))
}

/// The place of the expression that computed `test`, unless that is a variable of the user's.
fn test_span(test: &Atom, program: &Program, sources: &Sources) -> Option<Span> {
    test.local().filter(|&var| !is_written(var, program, sources)).map(|var| program.tables[var].span)
}

/// Whether the user has written this variable's name, rather than a macro or the compiler.
fn is_written(var: Var, program: &Program, sources: &Sources) -> bool {
    let variable = &program.tables[var];
    !sources[variable.span.file].built_in && sources.text(variable.span) == variable.name
}

fn site_name(index: usize) -> Ident {
    format_ident!("SITE__{index}")
}

impl Generator<'_> {
    /// The last argument of a step that records the arm at `span`.
    pub(super) fn arm_note(&self, span: Span) -> Option<TokenStream> {
        let site = self.notes.as_ref()?.site(span);
        Some(quote!(&#site))
    }

    /// The last argument of a step that records what `block` binds to the values of `source`.
    pub(super) fn binding_note(&self, block: &Block, source: &Body) -> Option<TokenStream> {
        let var = block.value.filter(|&var| is_written(var, self.program, self.sources))?;
        let (name, site) = (&self.program.tables[var].name, self.notes.as_ref()?.site(source.tail.span));
        Some(quote!(const { &Binding { name: #name, source: &#site } }))
    }

    /// The statement with which `body` starts if it is a branch of a test.
    pub(super) fn branch_note(&self, body: &Body) -> Option<TokenStream> {
        let notes = self.notes.as_ref()?;
        let &(span, fails) = notes.branches.get(&std::ptr::from_ref(body))?;
        let (site, has_passed) = (notes.site(span), !fails);
        Some(quote!(steps.verdict(&#site, #has_passed);))
    }

    /// The fact that says which test to blame for what the equalities of `block` rule out early.
    pub(super) fn test_note(&self, block: &Block) -> Option<TokenStream> {
        let notes = self.notes.as_ref()?;
        let mut first = None;
        block.body.each_expr(&mut |_, expr| {
            let mut branches = expr.bodies().into_iter().map(std::ptr::from_ref);
            first = first.or_else(|| branches.find_map(|branch| notes.branches.get(&branch)));
        });
        let site = notes.site(first.map_or(block.span, |&(span, _)| span));
        Some(quote!(Fact::TestedAt(&#site)))
    }

    /// The definitions of the sites.
    pub(super) fn sites(&self) -> Option<TokenStream> {
        let notes = self.notes.as_ref()?;
        let site = |(index, &span): (usize, &Span)| {
            let owner = notes.owners.get(&span).filter(|_| self.sources[span.file].built_in);
            let text = owner.map_or(self.sources.text(span), String::as_str);
            let (name, place) = (site_name(index), self.optional_place(span));
            quote!(static #name: Site = Site { place: #place, text: #text };)
        };
        Some(notes.sites.borrow().iter().enumerate().map(site).collect())
    }
}
