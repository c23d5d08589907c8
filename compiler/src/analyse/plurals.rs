//! Where several values, or none, may come back to code that takes one.
//!
//! ```text
//! (define (two) (values 1 2))      (vector (two))                 has to be checked
//!                                  (let-values ([(a b) (two)]) …) counts them itself
//! ```
//!
//! The prelude hands several values about as one on purpose, so only the user's code is checked.

use rustc_hash::FxHashSet;

use super::callees::{Callee, Callees};
use super::{sweeps, until_stable};
use crate::ast::Var;
use crate::code::{Atom, FunctionId, Kind, Op, Procedure, ProcedureId};
use crate::flat::{Expr, Program};
use crate::primitives::{calls, forces, gives_several, is_higher_order, takes_several};
use crate::source::Sources;

/// The variables whose values have to be counted.
pub(super) fn find(program: &Program, callees: &Callees, sources: &Sources) -> FxHashSet<Var> {
    let mut plurals = Plurals {
        program,
        callees,
        functions: Default::default(),
        variables: Default::default(),
        is_any_stored: !program.tables.exports.is_empty(),
    };
    let (mut sweep, mut counted) = (sweeps(program), FxHashSet::default());
    until_stable(|| {
        let before = plurals.size();
        for (id, function) in sweep() {
            function.body.each_expr(&mut |var, expr| {
                if let Kind::Op(Op::Primitive(primitive), operands) = &expr.kind
                    && takes_several(primitive)
                {
                    counted.extend(operands.iter().filter_map(Atom::local));
                }
                plurals
                    .variables
                    .extend(var.filter(|_| !sources[expr.span.file].built_in && plurals.may_be(expr)));
            });
            plurals.functions.extend(plurals.may_be(&function.body.tail).then_some(id));
        }
        plurals.is_any_stored |= callees.stored().chain(callees.delayed()).any(|id| plurals.of_procedure(id));
        plurals.size() != before
    });
    plurals.variables.retain(|var| !counted.contains(var) && !program.tables.discarded.contains(var));
    plurals.variables
}

struct Plurals<'a> {
    program: &'a Program,
    callees: &'a Callees,
    /// The functions that may return several values.
    functions: FxHashSet<FunctionId>,
    /// The variables that may stand for several.
    variables: FxHashSet<Var>,
    /// Whether a procedure that comes out of data may return several.
    is_any_stored: bool,
}

impl Plurals<'_> {
    fn size(&self) -> usize {
        self.functions.len() + self.variables.len() + usize::from(self.is_any_stored)
    }

    fn may_be(&self, expr: &Expr) -> bool {
        expr.any_tail(|end| match &end.kind {
            Kind::Op(Op::Primitive(primitive), operands) if primitive.name() == "#%any-values" => {
                operands[0].local().is_some_and(|var| self.variables.contains(&var))
            }
            Kind::Op(Op::Call(callee), _) => self.functions.contains(callee),
            Kind::Op(Op::Apply, operands) => self.of_calling(&operands[0]),
            Kind::Op(Op::Primitive(primitive), operands) => {
                let passes_on = |(position, operand)| calls(primitive, position) && self.of_calling(operand);
                gives_several(primitive) && !matches!(end.primitive(), Some(("values", [_])))
                    || forces(primitive) && self.is_any_stored
                    || operands.iter().enumerate().any(passes_on)
            }
            Kind::Op(..) | Kind::If(..) | Kind::Join(_) | Kind::Special(_) => false,
        })
    }

    fn of_calling(&self, procedure: &Atom) -> bool {
        self.callees.of_atom(procedure).into_iter().any(|callee| match callee {
            Callee::Known(id) => self.of_procedure(id),
            Callee::Stored => self.is_any_stored,
            Callee::Parameter | Callee::Object(..) => false,
        })
    }

    fn of_procedure(&self, id: ProcedureId) -> bool {
        match &self.program.tables.procedures[id.0] {
            Procedure::Primitive(primitive) => {
                gives_several(primitive) || is_higher_order(primitive) && self.is_any_stored
            }
            lambda @ Procedure::Lambda { .. } => lambda.functions().any(|id| self.functions.contains(&id)),
        }
    }
}
