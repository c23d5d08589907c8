//! Procedures, and the removal of optional and keyword parameters.
//!
//! Such a procedure becomes a *core*, which takes its positional parameters, then its keyword ones,
//! then the list of the rest, and a *wrapper*. An argument that is left out is passed as undefined.
//!
//! ```text
//! (lambda (a [b 1]) e)   ⇒   (let ([core (lambda (a b?) (let ([b (if (eq? b? undefined) 1 b?)]) e))])
//!                              (lambda [(a) (core a undefined)] [(a b) (core a b)]))
//! ```
//!
//! With keywords, the wrapper is made at run time by `#%keyword-procedure`.

use ranked_runtime::Value;

use super::formals::{Formals, Parameter};
use super::forms::Form;
use super::{Expander, Result, block, call, constant, expr, let_in};
use crate::ast::{Clause, Expr, Item, Kind, Lambda, Var};
use crate::read::Syntax;
use crate::source::Span;

impl Expander<'_> {
    pub(super) fn lambda(&mut self, formals: &Syntax, body: &Syntax, span: Span) -> Result<Expr> {
        if Formals::is_plain(formals) {
            return self.plain_lambda(formals, body, span);
        }
        let formals = Formals::parse(formals)?;
        let (var, core) = (self.variable("core", span), self.core(&formals, body, span)?);
        Ok(let_in(vec![(var, core)], self.wrapper(&formals, var, span), span))
    }

    /// A procedure whose parameters are all plain names.
    pub(super) fn plain_lambda(&mut self, formals: &Syntax, body: &Syntax, span: Span) -> Result<Expr> {
        Ok(procedure(vec![self.clause(formals, body, span)?], span))
    }

    pub(super) fn case_lambda(&mut self, clauses: &Syntax, span: Span) -> Result<Expr> {
        let clauses = clauses.elements().map(|clause| match clause.as_pair() {
            Some((formals, body)) if body.is_list() => self.clause(formals, body, clause.span),
            _ => Err(Form::CaseLambda.malformed(clause.span)),
        });
        Ok(procedure(clauses.collect::<Result<_>>()?, span))
    }

    fn clause(&mut self, formals: &Syntax, body: &Syntax, span: Span) -> Result<Clause> {
        self.in_frame(|this| {
            let mut names = formals.elements();
            let parameters = names.by_ref().map(|name| this.bind_variable(name)).collect::<Result<_>>()?;
            let rest = (!names.rest().is_null()).then(|| this.bind_variable(names.rest())).transpose()?;
            Ok(Clause { parameters, rest, body: this.body(body, span)? })
        })
    }

    /// The core of a procedure. Each default sees the parameters before it.
    pub(super) fn core(&mut self, formals: &Formals, body: &Syntax, span: Span) -> Result<Expr> {
        self.in_frame(|this| {
            let (mut parameters, mut by_keyword, mut defaults) = (Vec::new(), Vec::new(), Vec::new());
            for Parameter { keyword, name, default } in &formals.parameters {
                let given = if let Some(default) = default {
                    let given = this.variable(name.as_name().unwrap_or_default(), name.span);
                    let value = this.or_default(given, default);
                    defaults.push((this.bind_variable(name)?, value));
                    given
                } else {
                    this.bind_variable(name)?
                };
                if keyword.is_some() { &mut by_keyword } else { &mut parameters }.push(given);
            }
            parameters.append(&mut by_keyword);
            parameters.extend(formals.rest.as_ref().map(|rest| this.bind_variable(rest)).transpose()?);
            let body = this.body(body, span)?;
            let body = defaults.into_iter().rfold(body, |body, default| let_in(vec![default], body, span));
            Ok(procedure(vec![Clause { parameters, rest: None, body }], span))
        })
    }

    fn or_default(&mut self, given: Var, default: &Syntax) -> Expr {
        let span = default.span;
        let given = self.use_variable(given, span);
        let is_missing =
            self.call_built_in("eq?", vec![given.clone(), constant(Value::UNDEFINED, span)], span);
        expr(Kind::If(Box::new([is_missing, self.expression(default), given])), span)
    }

    /// The procedure that takes arguments as `formals` says, and calls `core`.
    pub(super) fn wrapper(&mut self, formals: &Formals, core: Var, span: Span) -> Expr {
        let core = self.use_variable(core, span);
        let (required, positional) = (formals.required(), formals.positional().count());
        if formals.has_keywords() {
            let mandatory = formals.keywords().filter(|parameter| parameter.default.is_none());
            let signature = [
                required.into(),
                positional.into(),
                formals.rest.is_some().into(),
                keyword_list(formals.keywords()),
                keyword_list(mandatory),
            ];
            let operands = std::iter::once(core).chain(signature.map(|part| constant(part, span))).collect();
            return self.call_built_in("#%keyword-procedure", operands, span);
        }
        let clauses = (required..=positional).map(|count| {
            let (parameters, mut operands) =
                self.relay(formals.positional().take(count).map(|each| &each.name));
            operands.resize(positional, constant(Value::UNDEFINED, span));
            let (rest, further) = self.relay(formals.rest.iter().filter(|_| count == positional));
            if formals.rest.is_some() {
                operands.push(further.into_iter().next().unwrap_or_else(|| constant(Value::NULL, span)));
            }
            Clause { parameters, rest: rest.first().copied(), body: call(core.clone(), operands, span) }
        });
        procedure(clauses.collect(), span)
    }

    /// New variables with these names, and a reference to each.
    fn relay<'s>(&mut self, names: impl Iterator<Item = &'s Syntax>) -> (Vec<Var>, Vec<Expr>) {
        let relayed = names.map(|name| {
            let var = self.variable(name.as_name().unwrap_or_default(), name.span);
            (var, self.use_variable(var, name.span))
        });
        relayed.unzip()
    }

    /// Calls of a keyword procedure by name go straight to its core. So an `assignment` to that
    /// name also replaces the core, by one that calls the new value.
    pub(super) fn redirect_core(&mut self, var: Var, assignment: Expr) -> Expr {
        let Some((core, formals)) =
            self.cores.get(&var).filter(|(_, formals)| formals.has_keywords()).cloned()
        else {
            return assignment;
        };
        let span = assignment.span;
        let (positional, arguments) = self.relay(formals.positional().map(|parameter| &parameter.name));
        let (by_keyword, values) = self.relay(formals.keywords().map(|parameter| &parameter.name));
        let (rest, mut further) = self.relay(formals.rest.iter());
        let mut operands =
            vec![self.use_variable(var, span), constant(keyword_list(formals.keywords()), span)];
        operands.push(self.call_built_in("list", values, span));
        operands.extend(arguments);
        operands.push(further.pop().unwrap_or_else(|| constant(Value::NULL, span)));
        let body = self.call_built_in("keyword-apply", operands, span);
        let clause = Clause { parameters: [positional, by_keyword, rest].concat(), rest: None, body };
        let redirection = self.assign(core, procedure(vec![clause], span), span);
        block(vec![Item::Run(assignment)], redirection, span)
    }
}

fn keyword_list<'a>(parameters: impl Iterator<Item = &'a Parameter>) -> Value {
    Value::list(parameters.filter_map(|parameter| parameter.keyword.clone()).collect::<Vec<_>>())
}

pub fn procedure(clauses: Vec<Clause>, span: Span) -> Expr {
    expr(Kind::Lambda(Lambda { name: None, clauses }), span)
}

/// Gives `name` to the procedure that `value` evidently makes, unless it has one.
pub fn name_procedure(value: &mut Expr, name: &str) {
    match &mut value.kind {
        Kind::Lambda(lambda) => _ = lambda.name.get_or_insert_with(|| name.to_owned()),
        Kind::Let(bindings, body) => match (&mut bindings[..], &body.kind) {
            ([(_, core)], Kind::Call(operator, _)) if operator.is_primitive("#%keyword-procedure") => {
                name_procedure(core, name);
            }
            _ => name_procedure(body, name),
        },
        Kind::Block(_, result) => name_procedure(result, name),
        _ => {}
    }
}
