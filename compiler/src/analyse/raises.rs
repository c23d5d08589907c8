//! Which code may raise or escape on purpose.
//!
//! The search may skip pure work that cannot matter, with the errors of its primitives. But a test
//! that guards the user's `raise`, `error` or escape does matter.
//!
//! ```text
//! (when (= (* a b) 6) (return a))      inspects a and b, although no result depends on them
//! ```

use super::links::{Links, Unit};
use crate::code::{Kind, Op, Procedure};
use crate::cps::{Arm, Body, Expr, Program, Step};
use crate::primitives::{calls, escapes, is_raise};
use crate::source::Sources;

/// Which units of a program may raise or escape.
pub struct Raises<'a> {
    program: &'a Program,
    sources: &'a Sources,
    links: Links,
    by_cycle: Vec<bool>,
}

impl<'a> Raises<'a> {
    /// The facts of `program`. What the prelude raises counts as an error of a primitive.
    pub fn of(program: &'a Program, sources: &'a Sources) -> Self {
        let links = Links::of(program, |expr| successors(program, expr));
        let mut raises = Self { program, sources, links, by_cycle: Vec::new() };
        let mut own = Vec::new();
        for (unit, body) in program.units() {
            body.each_expr(&mut |_, expr| {
                own.extend(raises.is_own(expr).then_some(unit));
                let is_exit =
                    matches!(expr.kind, Kind::Op(Op::Primitive(primitive), _) if escapes(primitive));
                own.extend(is_exit.then_some(Unit::AnyProcedure));
            });
        }
        let is_exit = |procedure: &Procedure| matches!(procedure, Procedure::Primitive(primitive) if is_raise(primitive) || escapes(primitive));
        own.extend(program.tables.procedures.iter().any(is_exit).then_some(Unit::AnyProcedure));
        raises.by_cycle =
            raises.links.gather(own.into_iter().map(|unit| (unit, true)), |all, one| *all |= one);
        raises
    }

    /// Whether `expr` calls `raise` or one of its kin, by name or as a known value.
    fn is_own(&self, expr: &Expr) -> bool {
        let is_raising = |operand: &crate::code::Atom| {
            let known = operand.local().and_then(|var| self.program.callees.get(&var));
            known.into_iter().flatten().any(|id| {
                matches!(self.program.tables.procedures[id.0], Procedure::Primitive(primitive) if is_raise(primitive))
            })
        };
        match &expr.kind {
            Kind::Op(Op::Apply, operands) => is_raising(&operands[0]),
            Kind::Op(Op::Primitive(primitive), operands) => {
                is_raise(primitive) && !self.sources[expr.span.file].built_in
                    || operands
                        .iter()
                        .enumerate()
                        .any(|(at, operand)| calls(primitive, at) && is_raising(operand))
            }
            _ => false,
        }
    }

    /// Whether `expr` itself may raise, leaving aside the code inside it.
    pub(super) fn at(&self, expr: &Expr) -> bool {
        self.is_own(expr)
            || successors(self.program, expr).into_iter().any(|unit| self.by_cycle[self.links.cycle(unit)])
    }

    /// Whether `expr`, or any code inside it, may raise.
    pub(super) fn within(&self, expr: &Expr) -> bool {
        self.at(expr) || expr.bodies().into_iter().any(|body| self.within_body(body))
    }

    pub(super) fn within_body(&self, body: &Body) -> bool {
        body.steps.iter().any(|(_, step)| self.within(step)) || self.within(&body.tail)
    }
}

fn successors(program: &Program, expr: &Expr) -> Vec<Unit> {
    match expr.kind {
        Kind::Special(Step::Give(_) | Step::Later(_, _, Arm::Value(_), ..)) => vec![Unit::AnyRanking],
        _ => program.run_by(expr),
    }
}
