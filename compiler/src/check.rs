//! Mistakes that can be seen without running the program.

use ranked_runtime::procedure::Arity;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analyse::Analysis;
use crate::ast::{self, Clause, Item, Var};
use crate::code::{Kind, Op};
use crate::diagnostic::Diagnostic;
use crate::flat;
use crate::source::{Sources, Span};

/// Calls of known procedures with the wrong number of arguments. A program that can catch errors
/// may make such a call on purpose, so there it is left for run time.
pub fn arities(program: &ast::Program, sources: &Sources) -> Vec<Diagnostic> {
    let mut check = Arities { program, lambdas: FxHashMap::default(), mistakes: Vec::new(), catches: false };
    check.define_all(&program.items);
    program.items.iter().for_each(|item| check.expr(item.expr()));
    check.mistakes.retain(|mistake| !check.catches && !sources[mistake.span.file].built_in);
    check
        .mistakes
        .iter_mut()
        .for_each(|mistake| mistake.labels.retain(|(span, _)| !sources[span.file].built_in));
    check.mistakes
}

struct Arities<'a> {
    program: &'a ast::Program,
    lambdas: FxHashMap<Var, &'a [Clause]>,
    mistakes: Vec<Diagnostic>,
    catches: bool,
}

impl<'a> Arities<'a> {
    fn define(&mut self, var: Var, value: &'a ast::Expr) {
        if let (ast::Kind::Lambda(lambda), false) =
            (&value.kind, self.program.variables[var.0 as usize].assigned)
        {
            self.lambdas.insert(var, &lambda.clauses);
        }
    }

    fn define_all(&mut self, items: &'a [Item]) {
        for item in items {
            if let Item::Define(var, value) = item {
                self.define(*var, value);
            }
        }
    }

    fn expr(&mut self, expr: &'a ast::Expr) {
        match &expr.kind {
            ast::Kind::Primitive(primitive) => {
                self.catches |= matches!(primitive.name(), "#%catch" | "#%check" | "#%test-case")
            }
            ast::Kind::Let(bindings, _) => bindings.iter().for_each(|(var, value)| self.define(*var, value)),
            ast::Kind::Block(items, _) => self.define_all(items),
            ast::Kind::Call(operator, operands) => {
                self.mistakes.extend(self.call(operator, operands.len(), expr.span))
            }
            _ => {}
        }
        expr.each_child(|child| self.expr(child));
    }

    fn call(&self, operator: &ast::Expr, given: usize, span: Span) -> Option<Diagnostic> {
        match operator.kind {
            ast::Kind::Primitive(primitive) => {
                wrong_count(primitive.name(), &[primitive.arity()], given, span)
            }
            ast::Kind::Var(var) => {
                let arities: Vec<_> = self.lambdas.get(&var)?.iter().map(Clause::arity).collect();
                let variable = &self.program.variables[var.0 as usize];
                Some(
                    wrong_count(&variable.name, &arities, given, span)?
                        .with_label(variable.span, "it is defined here"),
                )
            }
            _ => None,
        }
    }
}

fn wrong_count(name: &str, arities: &[Arity], given: usize, span: Span) -> Option<Diagnostic> {
    if arities.iter().any(|arity| arity.includes(given)) {
        return None;
    }
    let expected = arities.iter().map(Arity::to_string).collect::<Vec<_>>().join(" or ");
    let noun = if expected == "1" || expected == "at least 1" { "argument" } else { "arguments" };
    let hint = if arities.iter().all(|arity| given < arity.min) {
        "add what is missing"
    } else {
        "check the parentheses around its operands"
    };
    Some(
        Diagnostic::new(span, format!("`{name}` takes {expected} {noun}, but is given {given}"))
            .with_hint(hint),
    )
}

/// Tests that are sure to be rankings. Such a test would always count as true.
pub fn ranked_tests(program: &flat::Program, analysis: &Analysis, sources: &Sources) -> Vec<Diagnostic> {
    let rankings = &analysis.rankings;
    let mut certain: FxHashMap<Var, Span> = FxHashMap::default();
    let mut globals = FxHashSet::default();
    let mut mistakes = Vec::new();
    for function in &program.functions {
        function.body.each_expr(&mut |var, expr| {
            let operand =
                expr.atoms().first().and_then(|atom| atom.local()).and_then(|var| certain.get(&var)).copied();
            let is_certain = match expr.kind {
                Kind::Op(Op::Global(global), _) => globals.contains(&global),
                Kind::Op(Op::SetGlobal(global, _), _) => {
                    globals.extend((operand.is_some() && !program.tables[global].assigned).then_some(global));
                    false
                }
                _ => rankings.is_certain(expr),
            };
            certain.extend(var.filter(|_| is_certain).map(|var| (var, expr.span)));
            // In `(or ranking other)` the ranking is a result, and not only a test.
            let is_test = match &expr.kind {
                Kind::If(test, yes, _) => {
                    yes.tail.atoms().first().and_then(|atom| atom.local()) != test.local()
                        || !matches!(yes.tail.kind, Kind::Op(Op::Copy, _))
                }
                _ => expr.primitive().is_some_and(|(name, _)| name == "not"),
            };
            mistakes.extend(operand.filter(|span| is_test && !sources[span.file].built_in));
        });
    }
    let explain = |span| {
        Diagnostic::new(span, "a ranking is used as a test")
            .with_hint("test each of its values instead: `(rlet* ((x ranking)) (if x … …))`")
    };
    mistakes.into_iter().map(explain).collect()
}
