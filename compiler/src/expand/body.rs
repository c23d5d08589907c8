//! Sequences of definitions and expressions: the body of a procedure or of a module.
//!
//! They are expanded in two passes. The first finds the definitions and binds their names; the
//! second expands the expressions, in which all of those names are then in scope.

use std::rc::Rc;

use super::formals::Formals;
use super::forms::Form;
use super::procedure::name_procedure;
use super::scope::{Binding, built_in};
use super::{Expander, Result, block, constant, identifier, left_out};
use crate::ast::{Expr, Item, Var};
use crate::diagnostic::Diagnostic;
use crate::read::Syntax;
use crate::source::Span;

/// What the first pass leaves for the second.
pub enum Pending {
    Define(Var, Init),
    Run(Syntax),
}

/// The value of a definition.
pub enum Init {
    Expression(Syntax),
    /// All the values of an expression, of which there must be so many.
    Values(usize, Syntax),
    /// One of the values that a variable holds.
    Component(Var, usize),
    /// The procedure with this body that takes every argument by position.
    Core(Rc<Formals>, Syntax),
    /// The procedure that passes its optional and keyword arguments on to a core.
    Wrapper(Rc<Formals>, Var),
}

impl Expander<'_> {
    /// Expands the list `forms`, which is the body of the form at `span`.
    pub(super) fn body(&mut self, forms: &Syntax, span: Span) -> Result<Expr> {
        self.in_frame(|this| {
            let mut pending = Vec::new();
            let sound = forms.elements().fold(true, |sound, form| this.scan(form, &mut pending) & sound);
            let ends_in_expression = matches!(pending.last(), Some(Pending::Run(_)));
            let mut items: Vec<_> = pending.into_iter().map(|pending| this.item(pending)).collect();
            match items.pop() {
                Some(Item::Run(result)) if ends_in_expression => {
                    this.drop_unused_wrappers(&mut items);
                    Ok(block(items, result, span))
                }
                _ if !sound => Ok(constant((), span)),
                _ => Err(Diagnostic::new(span, "this body has no expression to give its result")
                    .with_hint("end it with an expression, after any definitions")),
            }
        })
    }

    /// The first pass over one form. Returns whether it was free of mistakes.
    pub(super) fn scan(&mut self, form: &Syntax, pending: &mut Vec<Pending>) -> bool {
        let result = self.nested(form.span, |this| this.try_scan(form, pending));
        self.errors.lost_definition |= result.is_err() && form.head_name().is_some_and(looks_like_definition);
        self.recover(result).unwrap_or(false)
    }

    fn try_scan(&mut self, form: &Syntax, pending: &mut Vec<Pending>) -> Result<bool> {
        let (form, core) = self.unfold(form)?;
        let Some(core) = core else {
            pending.push(Pending::Run(form));
            return Ok(true);
        };
        let malformed = || core.malformed(form.span);
        let (_, operands) = form.as_pair().filter(|_| form.is_list()).ok_or_else(malformed)?;
        match core {
            Form::Begin => {
                return Ok(operands.elements().fold(true, |sound, form| self.scan(form, pending) & sound));
            }
            Form::Define => {
                let (name, value) = uncurry(operands, form.span).ok_or_else(malformed)?;
                let var = self.bind_variable(name)?;
                self.define(var, value, pending)?;
            }
            Form::DefineChecked => {
                let [name, original, value] = operands.exactly().ok_or_else(malformed)?;
                let original = self.resolve(identifier(original)?);
                let var = self.bind_variable(name)?;
                self.originals.extend(original.and_then(|it| it.variable()).map(|original| (var, original)));
                self.define(var, value.clone(), pending)?;
            }
            Form::DefineValues => {
                let [names, value] =
                    operands.exactly().filter(|[names, _]| names.is_list()).ok_or_else(malformed)?;
                self.define_values(names, value, pending)?;
            }
            Form::DefineInline => {
                let [name, rules, value] = operands.exactly().ok_or_else(malformed)?;
                let transformer = self.transformer(name, rules)?;
                let var = self.variable(identifier(name)?.name.as_str(), name.span);
                self.bind(name, Binding::Inline(transformer, var))?;
                self.define(var, value.clone(), pending)?;
            }
            Form::DefineSyntax if operands.as_pair().is_some_and(|(name, _)| name.as_pair().is_some()) => {
                return Err(self.fatal(left_out::procedural_macro(form.span)));
            }
            Form::DefineSyntax => {
                let [name, rules] = operands.exactly().ok_or_else(malformed)?;
                let transformer = self.transformer(name, rules)?;
                self.bind(name, Binding::Macro(transformer))?;
            }
            Form::DefineSyntaxRule => self.define_syntax_rule(&form)?,
            Form::Require if self.scopes.at_top() => self.require(operands)?,
            Form::Provide if self.scopes.at_top() => self.note_provide(operands),
            Form::Module | Form::ModulePlus if self.scopes.at_top() => self.declare_submodule(core, &form)?,
            _ => pending.push(Pending::Run(form)),
        }
        Ok(true)
    }

    fn define(&mut self, var: Var, value: Syntax, pending: &mut Vec<Pending>) -> Result<()> {
        if let Some(([head, formals], body)) = value.split()
            && body.is_list()
            && !Formals::is_plain(formals)
            && self.means(head, Form::Lambda)
        {
            let formals = Rc::new(Formals::parse(formals)?);
            let core = self.variable(&self.name_of(var), self.variables[var.0 as usize].span);
            self.cores.insert(var, (core, formals.clone()));
            pending
                .push(Pending::Define(core, Init::Core(formals.clone(), body.datum.clone().at(value.span))));
            pending.push(Pending::Define(var, Init::Wrapper(formals, core)));
        } else {
            pending.push(Pending::Define(var, Init::Expression(value)));
        }
        Ok(())
    }

    fn define_values(&mut self, names: &Syntax, value: &Syntax, pending: &mut Vec<Pending>) -> Result<()> {
        if let Some([name]) = names.exactly() {
            let var = self.bind_variable(name)?;
            return self.define(var, value.clone(), pending);
        }
        let results = self.variable("results", names.span);
        pending.push(Pending::Define(results, Init::Values(names.pairs(), value.clone())));
        for (index, name) in names.elements().enumerate() {
            pending.push(Pending::Define(self.bind_variable(name)?, Init::Component(results, index)));
        }
        Ok(())
    }

    /// The second pass over one form.
    pub(super) fn item(&mut self, pending: Pending) -> Item {
        match pending {
            Pending::Run(form) => Item::Run(self.expression(&form)),
            Pending::Define(var, init) => Item::Define(var, self.initial_value(var, init)),
        }
    }

    /// Expands the value that `var` is defined as.
    pub(super) fn initial_value(&mut self, var: Var, init: Init) -> Expr {
        let span = self.variables[var.0 as usize].span;
        let mut value = match init {
            Init::Expression(form) => self.expression(&form),
            Init::Values(count, form) => {
                let results = self.expression(&form);
                return self.expect_values(count, results);
            }
            Init::Component(results, index) => self.component(results, index, span),
            Init::Core(formals, body) => {
                let core = self.core(&formals, &body, body.span);
                self.recover(core).unwrap_or_else(|| constant((), span))
            }
            Init::Wrapper(formals, core) => self.wrapper(&formals, core, span),
        };
        name_procedure(&mut value, &self.variables[var.0 as usize].name);
        value
    }

    /// Removes the wrappers of the procedures whose every use became a call of their core.
    pub(super) fn drop_unused_wrappers(&self, items: &mut Vec<Item>) {
        items.retain(|item| {
            !matches!(item, Item::Define(var, _) if !self.referenced[var.0 as usize] && self.cores.contains_key(var))
        });
    }
}

/// Whether a form that starts with `name` was probably meant to bind something.
pub fn looks_like_definition(name: &str) -> bool {
    name.contains("def") || name.starts_with("stru") || name.starts_with("req")
}

/// The name and the value of a `define`: `((f x) y) e` gives `f` and `(lambda (x) (lambda (y) e))`.
fn uncurry(operands: &Syntax, span: Span) -> Option<(&Syntax, Syntax)> {
    let (mut target, body) = operands.as_pair()?;
    let mut body = body.clone();
    while let Some((inner, formals)) = target.as_pair() {
        let lambda = Syntax::list_onto([built_in("lambda", span), formals.clone()], body, span);
        (target, body) = (inner, Syntax::list([lambda], span));
    }
    body.exactly().map(|[value]| (target, value.clone()))
}
