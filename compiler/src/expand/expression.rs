//! Expressions: variables, and the core forms that bind and branch.

use ranked_runtime::graph::Measure;

use super::forms::Form;
use super::procedure::name_procedure;
use super::scope::{Binding, Origin, built_in};
use super::{Expander, Result, block, call, constant, expr, identifier, let_in};
use crate::ast::{Expr, Item, Kind, Ranked, Var};
use crate::diagnostic::Diagnostic;
use crate::read::{Datum, Id, Shape, Syntax};
use crate::source::Span;

/// The two halves of each `[target value]` of a binding form.
type Clauses<'a> = Vec<[&'a Syntax; 2]>;

impl Expander<'_> {
    /// Expands an expression, noting any mistakes.
    pub(super) fn expression(&mut self, form: &Syntax) -> Expr {
        self.look_around(form.span);
        let result = self.nested(form.span, |this| this.try_expression(form));
        self.recover(result).unwrap_or_else(|| constant((), form.span))
    }

    fn try_expression(&mut self, form: &Syntax) -> Result<Expr> {
        let (form, core) = self.unfold(form)?;
        match (&form.datum, core) {
            (Datum::Pair(pair), Some(core)) if form.is_list() => self.core_form(core, &pair.cdr, form.span),
            (_, Some(core)) => Err(core.malformed(form.span)),
            (Datum::Pair(pair), None) => self.application(&pair.car, &pair.cdr, form.span),
            (Datum::Id(id), None) => self.reference(id, form.span),
            (Datum::Null, None) => Err(Diagnostic::new(form.span, "`()` is a call with no procedure in it")
                .with_hint("the empty list is written `'()`")),
            (Datum::Atom(_), None) if form.as_keyword().is_some() => {
                Err(Diagnostic::new(form.span, format!("the keyword `{form}` is not an expression"))
                    .with_hint(format!("as a value, it is written `'{form}`")))
            }
            (Datum::Compound(Shape::Truth, parts), None) => Ok(self.expression(parts)),
            (Datum::Atom(_) | Datum::Compound(..), None) => self.quoted(&form, None),
        }
    }

    fn reference(&mut self, id: &Id, span: Span) -> Result<Expr> {
        match self.resolve(id) {
            Some(binding) => self.value_of(&binding, id, span),
            None => Ok(match super::unbound::as_truth(id, span) {
                Some(truth) => self.expression(&truth),
                None => self.unbound(id, span),
            }),
        }
    }

    /// The expression for `id`, which has this binding.
    pub(super) fn value_of(&mut self, binding: &Binding, id: &Id, span: Span) -> Result<Expr> {
        let hint = match binding {
            Binding::Variable(var) | Binding::Inline(_, var) => return Ok(self.use_variable(*var, span)),
            Binding::Primitive(primitive) => return Ok(expr(Kind::Primitive(primitive), span)),
            Binding::Form(form) => form.hint(),
            Binding::Macro(transformer) => self.usage(transformer),
        };
        Err(Diagnostic::new(span, format!("`{}` is syntax, and cannot be used as a value", id.name))
            .with_hint(hint))
    }

    /// A reference to `var`. This is what draws a definition of the prelude into the program.
    pub(super) fn use_variable(&mut self, var: Var, span: Span) -> Expr {
        self.referenced[var.0 as usize] = true;
        self.include(var).map_or_else(|| expr(Kind::Var(var), span), |value| constant(value, span))
    }

    /// A call of the built-in procedure `name`.
    pub(super) fn call_built_in(&mut self, name: &str, operands: Vec<Expr>, span: Span) -> Expr {
        call(self.expression(&built_in(name, span)), operands, span)
    }

    fn core_form(&mut self, core: Form, operands: &Syntax, span: Span) -> Result<Expr> {
        let malformed = || core.malformed(span);
        let ranked = |form| expr(Kind::Ranked(Box::new(form)), span);
        let misplaced = |place| Diagnostic::new(span, format!("`{}` is only allowed {place}", core.name()));
        Ok(match core {
            Form::Quote | Form::Quasiquote => {
                let [datum] = operands.exactly().ok_or_else(malformed)?;
                Expr { span, ..self.quoted(datum, (core == Form::Quasiquote).then_some(0))? }
            }
            Form::If if operands.pairs() == 2 => {
                return Err(Diagnostic::new(span, "this `if` has no else branch")
                    .with_hint("write (if test then else), or (when test body ...+)"));
            }
            Form::If => expr(Kind::If(Box::new(self.operands(core, operands, span)?)), span),
            Form::Begin => {
                let mut steps: Vec<_> = operands.elements().map(|form| self.expression(form)).collect();
                let result = steps.pop().ok_or_else(malformed)?;
                block(steps.into_iter().map(Item::Run).collect(), result, span)
            }
            Form::Set => {
                let [name, value] = operands.exactly().ok_or_else(malformed)?;
                self.assignment(name, value, span)?
            }
            Form::Lambda => {
                let (formals, body) = operands.as_pair().ok_or_else(malformed)?;
                self.lambda(formals, body, span)?
            }
            Form::CaseLambda => self.case_lambda(operands, span)?,
            Form::Let if operands.head_name().is_some() => self.named_let(operands, span)?,
            Form::Let => {
                let (bindings, body) = self.bindings(core, operands, span)?;
                let_in(bindings, body, span)
            }
            Form::Letrec => self.letrec(operands, span)?,
            Form::LetValues => self.let_values(operands, span)?,
            Form::LetSyntax => self.let_syntax(operands, span)?,
            Form::Here => constant(self.sources.place(span), span),

            Form::Truth => self.operands(core, operands, span).map(|[value]| ranked(Ranked::Truth(value)))?,
            Form::EitherOf => {
                self.operands(core, operands, span).map(|[list]| ranked(Ranked::EitherOf(list)))?
            }
            Form::Normalise => {
                self.operands(core, operands, span).map(|[of]| ranked(Ranked::Normalise(of)))?
            }
            Form::Cut => {
                self.operands(core, operands, span).map(|[rank, of]| ranked(Ranked::Cut(rank, of)))?
            }
            Form::Limit => {
                self.operands(core, operands, span).map(|[count, of]| ranked(Ranked::Limit(count, of)))?
            }
            Form::Choice | Form::Surprise | Form::Dist => {
                let measure = match core {
                    Form::Surprise => Measure::Surprise,
                    Form::Dist => Measure::Chance,
                    _ => Measure::Tie,
                };
                let arms = operands.elements().map(|arm| self.operands(core, arm, span).map(Into::into));
                ranked(Ranked::Choice(measure, arms.collect::<Result<_>>()?))
            }
            Form::RankedLet => {
                let (bindings, body) = self.bindings(core, operands, span)?;
                ranked(Ranked::Let(bindings, body))
            }

            Form::Define
            | Form::DefineValues
            | Form::DefineSyntax
            | Form::DefineSyntaxRule
            | Form::DefineChecked
            | Form::DefineInline => {
                self.errors.lost_definition = true;
                return Err(Diagnostic::new(
                    span,
                    "a definition is not allowed where an expression is expected",
                )
                .with_hint("put it and its uses inside (let () ...)"));
            }
            Form::Require | Form::Provide | Form::Module | Form::ModulePlus => {
                return Err(misplaced("at the top level of a file"));
            }
            Form::Unquote | Form::UnquoteSplicing => {
                return Err(misplaced("inside a quasiquote")
                    .with_hint("operands are separated by spaces, not commas"));
            }
            Form::Else
            | Form::Arrow
            | Form::Equal
            | Form::CustomWrite
            | Form::Wildcard
            | Form::Ellipsis
            | Form::SyntaxRules => {
                return Err(misplaced("as a part of another form").with_hint(core.hint()));
            }
            Form::WithNames
            | Form::Numbered
            | Form::SyntaxError
            | Form::IfIdentifier
            | Form::IfEllipsis
            | Form::IfKeyword
            | Form::IfAmong => return Err(malformed()),
        })
    }

    /// Expands a list of just `N` expressions.
    fn operands<const N: usize>(&mut self, core: Form, operands: &Syntax, span: Span) -> Result<[Expr; N]> {
        let operands = operands.exactly().ok_or_else(|| core.malformed(span))?;
        Ok(operands.map(|operand| self.expression(operand)))
    }

    /// Expands the value that `name` is about to get.
    fn named_value(&mut self, name: &Syntax, value: &Syntax) -> Expr {
        let mut value = self.expression(value);
        name_procedure(&mut value, name.as_name().unwrap_or_default());
        value
    }

    fn assignment(&mut self, name: &Syntax, value: &Syntax, span: Span) -> Result<Expr> {
        let id = identifier(name)?;
        let value = self.named_value(name, value);
        let refusal =
            |what| Diagnostic::new(name.span, format!("`{}` {what}, so `set!` cannot change it", id.name));
        match self.locate(id, self.scopes.current()) {
            None => Ok(self.unbound(id, name.span)),
            Some((Binding::Variable(var), Origin::Defined)) => {
                let assignment = self.assign(var, value, span);
                Ok(self.redirect_core(var, assignment))
            }
            Some((_, Origin::Defined)) => Err(refusal("is not a variable")),
            Some((_, Origin::BuiltIn)) => {
                Err(refusal("is built in").with_hint("define a variable of that name"))
            }
            Some((_, Origin::Required)) => Err(refusal("belongs to another module")
                .with_hint("have that module provide a procedure that changes it")),
        }
    }

    /// `(set! var value)`.
    pub(super) fn assign(&mut self, var: Var, value: Expr, span: Span) -> Expr {
        self.variables[var.0 as usize].assigned = true;
        self.use_variable(var, span);
        expr(Kind::Set(var, Box::new(value)), span)
    }

    /// Expands `([name value] …) body …`, where the values do not see the names.
    fn bindings(&mut self, core: Form, operands: &Syntax, span: Span) -> Result<(Vec<(Var, Expr)>, Expr)> {
        let (clauses, body) = clauses(core, operands, span)?;
        let values: Vec<_> = clauses.iter().map(|[name, value]| self.named_value(name, value)).collect();
        let hint = match core {
            Form::RankedLet => "the bindings of `rlet` do not see each other; write `rlet*`",
            _ => "the bindings of `let` do not see each other; write `let*`",
        };
        for [name, value] in &clauses {
            let later = Span { start: value.span.end, end: clauses[clauses.len() - 1][1].span.end, ..span };
            self.explain_unbound(name, later, hint);
        }
        self.in_frame(|this| {
            let vars =
                clauses.iter().map(|[name, _]| this.bind_variable(name)).collect::<Result<Vec<_>>>()?;
            Ok((vars.into_iter().zip(values).collect(), this.body(body, span)?))
        })
    }

    /// `(let loop ([x e] …) body)` becomes `(block (define loop (lambda (x …) body)) (loop e …))`.
    fn named_let(&mut self, operands: &Syntax, span: Span) -> Result<Expr> {
        let (name, operands) = operands.as_pair().ok_or_else(|| Form::Let.malformed(span))?;
        let (clauses, body) = clauses(Form::Let, operands, span)?;
        let values = clauses.iter().map(|[_, value]| self.expression(value)).collect();
        let formals = Syntax::list(clauses.iter().map(|&[name, _]| name.clone()), span);
        self.in_frame(|this| {
            let var = this.bind_variable(name)?;
            let mut procedure = this.plain_lambda(&formals, body, span)?;
            name_procedure(&mut procedure, &this.name_of(var));
            let start = call(this.use_variable(var, name.span), values, span);
            Ok(block(vec![Item::Define(var, procedure)], start, span))
        })
    }

    fn letrec(&mut self, operands: &Syntax, span: Span) -> Result<Expr> {
        let (clauses, body) = clauses(Form::Letrec, operands, span)?;
        self.in_frame(|this| {
            let vars =
                clauses.iter().map(|[name, _]| this.bind_variable(name)).collect::<Result<Vec<_>>>()?;
            let items = vars.into_iter().zip(clauses);
            let items =
                items.map(|(var, [name, value])| Item::Define(var, this.named_value(name, value))).collect();
            Ok(block(items, this.body(body, span)?, span))
        })
    }

    fn let_values(&mut self, operands: &Syntax, span: Span) -> Result<Expr> {
        let (clauses, body) = clauses(Form::LetValues, operands, span)?;
        let values: Vec<_> = clauses.iter().map(|[_, value]| self.expression(value)).collect();
        self.in_frame(|this| {
            let (mut bindings, mut components) = (Vec::new(), Vec::new());
            for ([names, _], value) in clauses.into_iter().zip(values) {
                if !names.is_list() {
                    return Err(Form::LetValues.malformed(names.span));
                }
                let vars =
                    names.elements().map(|name| this.bind_variable(name)).collect::<Result<Vec<_>>>()?;
                match (&vars[..], value.kind) {
                    (_, Kind::Call(operator, results))
                        if operator.is_primitive("values") && results.len() == vars.len() =>
                    {
                        bindings.extend(vars.into_iter().zip(results));
                    }
                    (&[var], kind) => bindings.push((var, expr(kind, value.span))),
                    (_, kind) => {
                        let results = this.variable("results", names.span);
                        bindings.push((results, this.expect_values(vars.len(), expr(kind, value.span))));
                        let indexed = vars.into_iter().enumerate();
                        components
                            .extend(indexed.map(|(index, var)| (var, this.component(results, index, span))));
                    }
                }
            }
            Ok(let_in(bindings, let_in(components, this.body(body, span)?, span), span))
        })
    }

    /// Checks that `results` returns `count` values.
    pub(super) fn expect_values(&mut self, count: usize, results: Expr) -> Expr {
        let span = results.span;
        self.call_built_in("#%expect-values", vec![constant(count, span), results], span)
    }

    /// One of the values that the variable `results` holds.
    pub(super) fn component(&mut self, results: Var, index: usize, span: Span) -> Expr {
        let results = self.use_variable(results, span);
        self.call_built_in("#%values-ref", vec![results, constant(index, span)], span)
    }

    fn let_syntax(&mut self, operands: &Syntax, span: Span) -> Result<Expr> {
        let (clauses, body) = clauses(Form::LetSyntax, operands, span)?;
        let macros =
            clauses.iter().map(|[name, rules]| self.transformer(name, rules)).collect::<Result<Vec<_>>>()?;
        self.in_frame(|this| {
            for ([name, _], transformer) in clauses.into_iter().zip(macros) {
                this.bind(name, Binding::Macro(transformer))?;
            }
            this.body(body, span)
        })
    }
}

/// Takes `([target value] …) body …` apart.
fn clauses(core: Form, operands: &Syntax, span: Span) -> Result<(Clauses<'_>, &Syntax)> {
    let (list, body) =
        operands.as_pair().filter(|(list, _)| list.is_list()).ok_or_else(|| core.malformed(span))?;
    let clauses = list.elements().map(|clause| {
        clause.exactly().ok_or_else(|| {
            Diagnostic::new(clause.span, "a binding is a name and one value, in brackets of their own")
                .with_hint(core.hint())
        })
    });
    Ok((clauses.collect::<Result<_>>()?, body))
}

impl Expr {
    /// Whether this is the primitive `name`.
    pub(super) fn is_primitive(&self, name: &str) -> bool {
        matches!(self.kind, Kind::Primitive(primitive) if primitive.name() == name)
    }
}
