//! Bodies: bindings, branches and joins.
//!
//! Code is written from the end backwards, so that at each use of a variable it is known whether
//! another follows. The last use moves the value, which is what lets a ranking have one owner.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use rustc_hash::{FxHashMap, FxHashSet};
use syn::Lifetime;

use super::names::Names;
use super::operations::is_test;
use super::slots::literal;
use super::unknowns::Unknowns;
use super::{Generator, LocalNames};
use crate::ast::Var;
use crate::code::{Atom, FunctionId, Join, Kind, Op};
use crate::cps::{Body, Expr, Step};

/// The Rust type that an expression is to have.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Want {
    /// `Value`.
    Value,
    /// `bool`.
    Bool,
    /// The `Result` of a function.
    Return,
    /// The `Result<End>` of a block.
    Step,
}

/// How to jump to a join, and what is live there.
struct Label {
    live: FxHashSet<Var>,
    name: Lifetime,
    /// The variable through which a loop passes its parameters. None for a jump forward.
    next: Option<Ident>,
}

/// Writes one function.
pub(super) struct Writer<'a> {
    pub(super) generator: &'a Generator<'a>,
    /// Whether the code names its `steps`.
    pub(super) takes_steps: bool,
    /// Whether it borrows a constant, or a global that is never assigned.
    borrows_fixed: bool,
    names: Names<'a>,
    locals: LocalNames,
    /// The variables that are kept as a Rust `bool`.
    booleans: FxHashSet<Var>,
    /// The variables that are borrowed: parameters, globals, and the halves of such pairs.
    lent: FxHashSet<Var>,
    /// The variables that may hold an unknown. None if the code never runs among unknowns.
    pub(super) unknowns: Option<Unknowns>,
    /// In a wide block, the field of the state that holds each variable.
    pub(super) fields: FxHashMap<Var, usize>,
    /// Whether the code hands on any of those fields unread.
    pub(super) gathers: bool,
    /// A function whose calls go to its unrolled twin.
    pub(super) twin: Option<(FunctionId, Ident)>,
    /// The variables that the code written so far, which runs later, reads.
    live: FxHashSet<Var>,
    labels: FxHashMap<Var, Label>,
}

impl<'a> Writer<'a> {
    pub(super) fn new(generator: &'a Generator<'a>) -> Self {
        Self {
            generator,
            takes_steps: false,
            borrows_fixed: false,
            names: Names::inside(&generator.names),
            locals: LocalNames::default(),
            booleans: FxHashSet::default(),
            lent: FxHashSet::default(),
            unknowns: None,
            fields: FxHashMap::default(),
            gathers: false,
            twin: None,
            live: FxHashSet::default(),
            labels: FxHashMap::default(),
        }
    }

    pub(super) fn for_body(
        generator: &'a Generator<'a>,
        parameters: &[Var],
        lent: &[bool],
        body: &Body,
    ) -> Self {
        let mut writer = Self::new(generator);
        writer.lent.extend(parameters.iter().zip(lent).filter(|&(_, &is_lent)| is_lent).map(|(&var, _)| var));
        parameters.iter().for_each(|&parameter| _ = writer.name(parameter));
        writer.survey(body);
        writer
    }

    /// Names the variables in the order in which they are bound, and finds the booleans.
    fn survey(&mut self, body: &Body) {
        for (var, expr) in
            body.steps.iter().map(|(var, expr)| (Some(*var), expr)).chain([(None, &*body.tail)])
        {
            expr.bodies().into_iter().for_each(|inner| self.survey(inner));
            let Some(var) = var else { continue };
            self.name(var);
            if !expr.any_tail(|end| !self.is_boolean(end)) {
                self.booleans.insert(var);
            } else if matches!(expr.primitive(), Some(("car" | "cdr", [pair])) if self.is_lent(pair))
                || matches!(expr.kind, Kind::Op(Op::Global(global), _) if !self.generator.program.tables[global].assigned)
            {
                self.lent.insert(var);
            }
        }
    }

    /// The statement that has to start the code that has been written, if that borrows from the slots.
    pub(super) fn borrow_fixed(&self) -> Option<TokenStream> {
        self.borrows_fixed.then(|| quote!(let fixed = SLOTS.with(Slots::fixed);))
    }

    fn is_lent(&self, atom: &Atom) -> bool {
        atom.local().is_some_and(|var| self.lent.contains(&var))
    }

    fn is_boolean(&self, end: &Expr) -> bool {
        match &end.kind {
            Kind::Op(Op::Copy, operands) => self.is_boolean_atom(&operands[0]),
            Kind::Op(Op::Jump(_), _) => true,
            _ => is_test(end),
        }
    }

    pub(super) fn is_boolean_atom(&self, atom: &Atom) -> bool {
        match atom {
            Atom::Local(var) => self.booleans.contains(var),
            Atom::Constant(value) => *value == value.is_true().into(),
        }
    }

    fn name(&mut self, var: Var) -> Ident {
        self.locals
            .entry(var)
            .or_insert_with(|| self.names.fresh(&self.generator.program.tables[var].name))
            .clone()
    }

    /// What binds `var`. No code before this can read it.
    fn pattern(&mut self, var: Var) -> TokenStream {
        self.name_if_read(var).map_or(quote!(_), |name| quote!(#name))
    }

    /// The name of `var`, if the code reads it.
    pub(super) fn name_if_read(&mut self, var: Var) -> Option<Ident> {
        self.live.remove(&var).then(|| self.name(var))
    }

    pub(super) fn patterns(&mut self, variables: &[Var]) -> Vec<TokenStream> {
        variables.iter().map(|&var| self.pattern(var)).collect()
    }

    /// The atom as a `Value` that the receiver keeps.
    pub(super) fn owned(&mut self, atom: &Atom) -> TokenStream {
        if let Atom::Constant(value) = atom {
            return self.generator.constant(value);
        }
        let is_needed_later =
            atom.local().is_some_and(|var| self.live.contains(&var) && !self.booleans.contains(&var));
        let value = self.receiver(atom);
        if self.is_lent(atom) {
            quote!(#value.to_value())
        } else if is_needed_later {
            quote!(#value.clone())
        } else {
            value
        }
    }

    pub(super) fn all_owned(&mut self, atoms: &[Atom]) -> Vec<TokenStream> {
        let mut operands: Vec<_> = atoms.iter().rev().map(|atom| self.owned(atom)).collect();
        operands.reverse();
        operands
    }

    /// The operands of a function that borrows those marked in `lent`.
    pub(super) fn operands(&mut self, atoms: &[Atom], lent: &[bool]) -> Vec<TokenStream> {
        // What is lent is noted first, so that it is not moved into the same call.
        let mut operands = vec![TokenStream::new(); atoms.len()];
        for index in (0..atoms.len()).filter(|&index| lent[index]) {
            let value = self.receiver(&atoms[index]);
            operands[index] = if self.is_lent(&atoms[index]) { value } else { quote!(#value.lend()) };
        }
        for index in (0..atoms.len()).rev().filter(|&index| !lent[index]) {
            operands[index] = self.owned(&atoms[index]);
        }
        operands
    }

    /// The atom as a `&Value`.
    pub(super) fn borrowed(&mut self, atom: &Atom) -> TokenStream {
        let value = self.receiver(atom);
        quote!(&#value)
    }

    /// The atom as a `Value` to call a method on.
    pub(super) fn receiver(&mut self, atom: &Atom) -> TokenStream {
        match atom {
            Atom::Constant(value) => literal(value).unwrap_or_else(|| {
                let index = self.generator.constant_slot(value);
                self.borrows_fixed = true;
                quote!(fixed[#index])
            }),
            Atom::Local(var) => {
                self.live.insert(*var);
                let name = self.name(*var);
                if self.booleans.contains(var) { quote!(Value::from(#name)) } else { quote!(#name) }
            }
        }
    }

    /// Whether the atom may be, or hold, an unknown.
    pub(super) fn may_be_unknown(&self, atom: &Atom) -> bool {
        self.unknowns.as_ref().is_some_and(|unknowns| unknowns.has(atom)) && !self.is_boolean_atom(atom)
    }

    /// The atom as a `Value` to call a method on, which is no unknown.
    pub(super) fn known(&mut self, atom: &Atom) -> TokenStream {
        let value = self.receiver(atom);
        if self.may_be_unknown(atom) { quote!(#value.known()) } else { value }
    }

    /// The atom as a `bool`.
    pub(super) fn truth(&mut self, atom: &Atom) -> TokenStream {
        match atom {
            Atom::Constant(value) => {
                let truth = value.is_true();
                quote!(#truth)
            }
            Atom::Local(var) if self.booleans.contains(var) => {
                self.live.insert(*var);
                let name = self.name(*var);
                quote!(#name)
            }
            Atom::Local(_) => {
                let value = self.known(atom);
                quote!(#value.is_true())
            }
        }
    }

    /// Statements, and then an expression.
    pub(super) fn body(&mut self, body: &Body, want: Want) -> TokenStream {
        let tail = self.expr(&body.tail, want);
        let steps = self.steps(body);
        let note = self.generator.branch_note(body);
        self.takes_steps |= note.is_some();
        quote!(#note #steps #tail)
    }

    fn steps(&mut self, body: &Body) -> TokenStream {
        let statement = |(var, expr): &(Var, Expr)| {
            let pattern = self.pattern(*var);
            if let (true, Kind::Op(Op::Global(global), _)) = (self.lent.contains(var), &expr.kind) {
                let slot = &self.generator.global_names[global];
                self.borrows_fixed = true;
                return quote!(let #pattern = fixed[#slot].lend(););
            }
            if let (true, Some((half, [pair]))) = (self.lent.contains(var), expr.primitive()) {
                let (half, pair, at) =
                    (format_ident!("{half}"), self.receiver(pair), self.generator.at(expr.span));
                return quote!(let #pattern = #pair.#half()#at?;);
            }
            let (want, of_type) = if self.booleans.contains(var) {
                (Want::Bool, quote!(bool))
            } else {
                (Want::Value, quote!(Value))
            };
            let value = self.expr(expr, want);
            // An endless loop has no type of its own.
            let is_endless = !expr.any_tail(|end| !matches!(end.kind, Kind::Op(Op::Jump(_), _)));
            if is_endless { quote!(let #pattern: #of_type = #value;) } else { quote!(let #pattern = #value;) }
        };
        body.steps.iter().rev().map(statement).collect::<Vec<_>>().into_iter().rev().collect()
    }

    fn expr(&mut self, expr: &Expr, want: Want) -> TokenStream {
        match &expr.kind {
            Kind::Op(Op::Jump(label), operands) => self.jump(*label, operands),
            Kind::Op(op, operands) => self.operation(*op, operands, expr.span, want),
            Kind::If(test, yes, no) => {
                let after = self.live.clone();
                let no = self.body(no, want);
                let live_in_no = std::mem::replace(&mut self.live, after);
                let yes = self.body(yes, want);
                self.live.extend(live_in_no);
                let test = self.truth(test);
                quote!(if #test { #yes } else { #no })
            }
            Kind::Join(join) => self.join(join, want),
            Kind::Special(step @ Step::Ranking(_)) if want == Want::Return => {
                let ranking = self.step(step, expr.span);
                quote!(Ok(#ranking))
            }
            Kind::Special(step) => self.step(step, expr.span),
        }
    }

    fn lifetime(&mut self, name: &str) -> Lifetime {
        let name = self.names.fresh(name);
        Lifetime::new(&format!("'{name}"), name.span())
    }

    fn jump(&mut self, label: Var, operands: &[Atom]) -> TokenStream {
        self.live.clone_from(&self.labels[&label].live);
        let operands = self.all_owned(operands);
        match &self.labels[&label] {
            Label { name, next: Some(next), .. } => quote!(#next = [#(#operands),*]; continue #name),
            Label { name, next: None, .. } => quote!(break #name [#(#operands),*]),
        }
    }

    /// ```text
    /// 'done: {
    ///     let mut next = 'label: { break 'done { entry } };      a jump here is a `break`
    ///     'label: loop { let [x, …] = next; break 'label { target } }      and here a `continue`
    /// }
    /// ```
    fn join(&mut self, join: &Join<Step>, want: Want) -> TokenStream {
        let after = self.live.clone();
        let name = self.lifetime(&self.generator.program.tables[join.label].name);
        let is_jump_here =
            |end: &Expr| matches!(end.kind, Kind::Op(Op::Jump(label), _) if label == join.label);
        let mut is_loop = false;
        join.target.each_expr(&mut |_, expr| is_loop |= is_jump_here(expr));
        let next = self.names.fresh("next");
        if is_loop {
            // What comes from outside the loop is needed again on the next turn.
            let mut live = after.clone();
            live.extend(
                join.target.free_variables().into_iter().filter(|var| !join.parameters.contains(var)),
            );
            live.extend(self.labels.values().flat_map(|outer| &outer.live));
            self.labels.insert(join.label, Label { live, name: name.clone(), next: Some(next.clone()) });
        }
        let target = self.body(&join.target, want);
        let parameters = self.patterns(&join.parameters);
        let count = Literal::usize_unsuffixed(parameters.len());
        // A turn that takes steps cannot be taken again.
        let (before, turn) = match (&self.unknowns, want) {
            (Some(_), Want::Step) if is_loop => (None, quote!({ rt::check_fuel()?; #next })),
            (Some(_), _) if is_loop => {
                let turn = self.names.fresh("turn");
                (Some(quote!(let mut #turn = Turn::default();)), quote!(#turn.next(#next)?))
            }
            _ => (None, quote!(#next)),
        };
        let (binding, target) = if is_loop {
            (
                quote!(mut #next),
                quote!(#before #name: loop { let [#(#parameters),*] = #turn; break #name ({ #target }); }),
            )
        } else {
            (quote!([#(#parameters),*]), target)
        };
        let live = std::mem::replace(&mut self.live, after);
        self.labels.insert(join.label, Label { live, name: name.clone(), next: None });
        let code = match &join.entry.tail.kind {
            Kind::Op(_, operands) if is_jump_here(&join.entry.tail) => {
                self.live.clone_from(&self.labels[&join.label].live);
                let (operands, steps) = (self.all_owned(operands), self.steps(&join.entry));
                quote!({ #steps let #binding: [Value; #count] = [#(#operands),*]; #target })
            }
            _ => {
                let (done, entry) = (self.lifetime("done"), self.body(&join.entry, want));
                quote!(#done: { let #binding: [Value; #count] = #name: { break #done ({ #entry }) }; #target })
            }
        };
        self.labels.remove(&join.label);
        code
    }
}
