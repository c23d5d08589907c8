//! What each [`Mode`] makes of the main file: which submodules run, and what others can call.

use super::module::ModuleId;
use super::procedure::procedure;
use super::{Expander, Mode, Result, call, constant};
use crate::ast::{Clause, Expr, Item, Kind, Var};
use crate::diagnostic::Diagnostic;
use crate::read::{Context, Id, Name, Syntax};
use crate::source::{FileId, Span};

impl Expander<'_> {
    /// Expands the main file as the mode says, and returns the exports.
    pub(super) fn main(&mut self, file: FileId) -> Vec<(String, Var)> {
        let span = Span { file, start: 0, end: 0 };
        let Ok(module) = self.declare_file(file) else { return Vec::new() };
        self.modules.loading.push((module, file));
        match self.mode.clone() {
            Mode::Run => self.run_with_submodule(module, "main"),
            Mode::Test => {
                self.run_with_submodule(module, "test");
                let finish = self.call_built_in("#%finish-tests", Vec::new(), span);
                self.items.push(Item::Run(finish));
            }
            Mode::Serve => self.serve(module, span),
            Mode::Library => {
                let values = self.provided_values(module, span);
                return values.into_iter().map(|(name, value)| self.export(name.as_str(), value)).collect();
            }
            Mode::Expression { parameters } => {
                let procedure = self.as_procedure(module, &parameters, span);
                return Vec::from_iter(self.recover(procedure).map(|value| self.export("expression", value)));
            }
        }
        Vec::new()
    }

    pub(super) fn run_with_submodule(&mut self, module: ModuleId, name: &str) {
        self.instantiate(module);
        if let Some(&submodule) = self.modules[module].submodules.get(&Name::new(name)) {
            self.instantiate(submodule);
        }
    }

    /// Ends the top level with `(#%serve (list (cons 'name name) …))`.
    fn serve(&mut self, module: ModuleId, span: Span) {
        let values = self.provided_values(module, span);
        if values.is_empty() && self.modules[module].exports.is_some() {
            let hint = "name the functions that requests may call: (provide name ...)";
            self.errors
                .ordinary
                .push(Diagnostic::new(span, "this file provides nothing to serve").with_hint(hint));
        }
        let entry = |(name, value): (Name, Expr)| {
            self.call_built_in("cons", vec![constant(name.symbol(), span), value], span)
        };
        let entries = values.into_iter().map(entry).collect();
        let entries = self.call_built_in("list", entries, span);
        let serve = self.call_built_in("#%serve", vec![entries], span);
        self.items.push(Item::Run(serve));
    }

    /// Expands `module`, and gives what it provides, but for the macros.
    fn provided_values(&mut self, module: ModuleId, span: Span) -> Vec<(Name, Expr)> {
        self.instantiate(module);
        let exports = self.modules[module].exports.clone().unwrap_or_default();
        let values = exports.into_iter().filter_map(|(name, binding)| {
            let id = Id { name, context: Context::SOURCE };
            let value = self.value_of(&binding, &id, span).ok()?;
            Some((id.name, value))
        });
        values.collect()
    }

    fn export(&mut self, name: &str, value: Expr) -> (String, Var) {
        let value = match value.kind {
            Kind::Var(var) => match self.with_original_parameters(var) {
                Some(procedure) => procedure,
                None => return (name.to_owned(), var),
            },
            _ => value,
        };
        let var = self.variable(name, value.span);
        self.items.push(Item::Define(var, value));
        (name.to_owned(), var)
    }

    /// For a procedure under a contract, one that calls it and has the parameters and the place of
    /// the original, from which a host's function takes its own.
    fn with_original_parameters(&mut self, checked: Var) -> Option<Expr> {
        let original =
            std::iter::successors(Some(checked), |var| self.originals.get(var).copied()).skip(1).last()?;
        let names: Vec<_> = self.items.iter().find_map(|item| match item {
            Item::Define(var, Expr { kind: Kind::Lambda(lambda), .. }) if *var == original => {
                let [Clause { parameters, rest: None, .. }] = &lambda.clauses[..] else { return None };
                Some(parameters.iter().map(|&parameter| self.name_of(parameter)).collect())
            }
            _ => None,
        })?;
        let span = self.variables[original.0 as usize].span;
        let parameters: Vec<_> = names.iter().map(|name| self.variable(name, span)).collect();
        let operands = parameters.iter().map(|&parameter| self.use_variable(parameter, span)).collect();
        let body = call(self.use_variable(checked, span), operands, span);
        Some(procedure(vec![Clause { parameters, rest: None, body }], span))
    }

    /// The procedure whose body is the whole of `module`, but for its `require` forms.
    fn as_procedure(&mut self, module: ModuleId, parameters: &[String], span: Span) -> Result<Expr> {
        let forms = self.modules[module].forms.take().unwrap_or_default();
        let span = forms.last().map_or(span, |result| result.span);
        let (requires, body): (Vec<_>, Vec<_>) =
            forms.into_iter().partition(|form| form.head_name() == Some("require"));
        self.modules[module].forms = Some(requires);
        self.instantiate(module);
        let formals =
            Syntax::list(parameters.iter().map(|name| Id::new(name, Context::SOURCE).at(span)), span);
        self.in_module(module, |this| this.plain_lambda(&formals, &Syntax::list(body, span), span))
    }
}
