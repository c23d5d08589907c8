//! Calls of known procedures with the wrong number of arguments.

use ranked_runtime::procedure::Arity;

use super::sorts::Sorts;
use crate::ast::{Clause, Expr, Kind, Program};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

pub(super) fn mistakes(program: &Program, sorts: &Sorts) -> Vec<Diagnostic> {
    let call = |operator: &Expr, given, span| match operator.kind {
        Kind::Primitive(primitive) => wrong_count(primitive.name(), &[primitive.arity()], given, span),
        Kind::Var(var) => {
            let Kind::Lambda(lambda) = &sorts.definition(var)?.kind else { return None };
            let arities: Vec<_> = lambda.clauses.iter().map(Clause::arity).collect();
            let variable = &program.variables[var.0 as usize];
            let mistake = wrong_count(&variable.name, &arities, given, span)?;
            Some(mistake.with_label(variable.span, "it is defined here"))
        }
        _ => None,
    };
    let mut mistakes = Vec::new();
    program.each_part(|expr| {
        if let Kind::Call(operator, operands) = &expr.kind {
            mistakes.extend(call(operator, operands.len(), expr.span));
        }
    });
    mistakes
}

fn wrong_count(name: &str, arities: &[Arity], given: usize, span: Span) -> Option<Diagnostic> {
    if arities.iter().any(|arity| arity.includes(given)) {
        return None;
    }
    let expected = arities.iter().map(Arity::to_string).collect::<Vec<_>>().join(" or ");
    let noun = if expected == "1" || expected == "at least 1" { "argument" } else { "arguments" };
    let hint = if name == "either-of" {
        "it takes one list; for separate arms, write (either arm or arm ...)"
    } else if arities.iter().all(|arity| given < arity.min) {
        "add what is missing"
    } else {
        "check the parentheses around its operands"
    };
    Some(
        Diagnostic::new(span, format!("`{name}` takes {expected} {noun}, but is given {given}"))
            .with_hint(hint),
    )
}
