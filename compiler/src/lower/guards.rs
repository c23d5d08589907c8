//! The steps that go around an operation, for the sake of errors and of the search.
//!
//! ```text
//! (if t …)            →   (#%expect-test t) (if t …)               if t may be a ranking
//! [x (two)]           →   [x (two)] (#%expect-one x)               if it may give several values
//! (vector-ref v 0)    →   (#%note-reads v) (vector-ref v 0)        if a search may be watching
//! ```
//!
//! The analyses show where none is needed, which is nearly everywhere in a plain program.

use ranked_runtime::Value;

use super::{Lowering, Steps};
use crate::ast::Var;
use crate::code::{Atom, Op, Write};
use crate::cps::Expr;
use crate::primitives::{calls, named, watch_of};
use crate::source::Span;

impl Lowering<'_> {
    fn guard(&mut self, name: &str, operands: Vec<Atom>, span: Span, steps: &mut Steps) {
        if !operands.is_empty() {
            let var = self.tables.temporary("guard", span);
            steps.push((var, Expr::op(Op::Primitive(named(name)), operands, span)));
        }
    }

    /// Refuses `test`, should it be a ranking.
    pub(super) fn guard_test(&mut self, test: &Atom, span: Span, steps: &mut Steps) {
        if self.analysis.rankings.holds(test) {
            self.guard("#%expect-test", vec![test.clone()], span, steps);
        }
    }

    /// Refuses what `var` has just been bound to, should it be several values or none.
    pub(super) fn guard_binding(&mut self, var: Var, span: Span, steps: &mut Steps) {
        if self.analysis.plurals.contains(&var) {
            self.guard("#%expect-one", vec![Atom::Local(var)], span, steps);
        }
    }

    /// The operation, after the steps that have to go before it.
    pub(super) fn guarded(&mut self, op: Op, operands: &[Atom], span: Span, steps: &mut Steps) -> Expr {
        let (expr, effects) = (Expr::op(op, operands.to_vec(), span), &self.analysis.effects);
        if let Some(("not", [test])) = expr.primitive() {
            self.guard_test(test, span, steps);
        }
        if self.analysis.is_watched {
            self.guard_data(op, operands, span, steps);
        }
        if !effects.is_told_apart(&expr) {
            return expr;
        }
        let made = self.name(expr, steps);
        Expr::op(Op::Primitive(named("#%told-apart")), vec![made], span)
    }

    /// Tells the searches which changeable data and variables are read, and which are changed.
    fn guard_data(&mut self, op: Op, operands: &[Atom], span: Span, steps: &mut Steps) {
        // A string constant is one object, and so can stand for a global.
        let token =
            |var: Var| vec![Atom::Constant(Value::from(format!("{} {}", self.tables[var].name, var.0)))];
        let (name, operands) = match op {
            Op::Global(var) if self.tables[var].assigned => ("#%note-variable", token(var)),
            Op::ReadCell(var) if self.tables[var].assigned => ("#%note-variable", operands.to_vec()),
            Op::SetGlobal(var, Write::Assign) => ("#%note-change", token(var)),
            Op::SetCell(Write::Assign) => ("#%note-change", operands[..1].to_vec()),
            // The number of a session's cell does too.
            Op::Primitive(primitive) if primitive.name() == "#%cell-ref" => {
                ("#%note-variable", operands[..1].to_vec())
            }
            Op::Primitive(primitive) if primitive.name() == "#%cell-set!" => {
                ("#%note-change", operands[..1].to_vec())
            }
            Op::Primitive(primitive) => {
                let Some(name) = watch_of(primitive, &self.analysis.effects.changes) else { return };
                let data = operands.iter().enumerate().filter(|&(position, _)| !calls(primitive, position));
                let data = data.map(|(_, operand)| operand.clone());
                let operands = match name {
                    "#%note-read-at" | "#%note-change-at" => data.take(2).collect(),
                    "#%note-change" => data.take(1).collect(),
                    _ => data.filter(|operand| operand.local().is_some()).collect(),
                };
                (name, operands)
            }
            _ => return,
        };
        self.guard(name, operands, span, steps);
    }
}
