//! Rankings as tests, in the flat program.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analyse::Analysis;
use crate::ast::Var;
use crate::code::{Kind, Op};
use crate::diagnostic::Diagnostic;
use crate::flat;
use crate::source::{Sources, Span};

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
