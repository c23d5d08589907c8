//! Which functions may run inside a handler, or inside `let/ec`.
//!
//! A ranking that such a function returns may be searched outside. So an operand of it must not be
//! put off, however pure: its error would miss the handler.
//!
//! ```text
//! (with-handlers ([exn:fail? …]) ($ + (hash-ref prices item) (tip)))     `hash-ref` runs at once
//! ```

use rustc_hash::FxHashSet;

use super::callees::{Callee, Callees};
use crate::code::{Atom, FunctionId, Kind, Op};
use crate::flat::{Body, Program};
use crate::primitives::{calls, catches};

pub(super) fn find(program: &Program, callees: &Callees) -> FxHashSet<FunctionId> {
    let mut search =
        Search { program, callees, found: FxHashSet::default(), waiting: Vec::new(), has_stored: false };
    for function in &program.functions {
        function.body.each_expr(&mut |_, expr| {
            if let Kind::Op(Op::Primitive(primitive), operands) = &expr.kind
                && catches(primitive)
            {
                operands.iter().take(1).for_each(|body| search.apply(body));
            }
        });
    }
    while let Some(function) = search.waiting.pop() {
        search.body(&program.functions[function.0].body);
    }
    search.found
}

struct Search<'a> {
    program: &'a Program,
    callees: &'a Callees,
    found: FxHashSet<FunctionId>,
    waiting: Vec<FunctionId>,
    /// Whether all that has been put in data has been found.
    has_stored: bool,
}

impl Search<'_> {
    fn call(&mut self, function: FunctionId) {
        self.waiting.extend(self.found.insert(function).then_some(function));
    }

    fn apply(&mut self, procedure: &Atom) {
        let (procedures, callees) = (&self.program.tables.procedures, self.callees);
        for callee in callees.of_atom(procedure) {
            let reached = match callee {
                Callee::Known(id) => vec![id],
                Callee::Stored if !std::mem::replace(&mut self.has_stored, true) => {
                    callees.stored().collect()
                }
                Callee::Stored | Callee::Parameter | Callee::Object(..) => continue,
            };
            reached.iter().flat_map(|id| procedures[id.0].functions()).for_each(|id| self.call(id));
        }
    }

    /// Follows what runs when `body` is evaluated, and not the arms that wait.
    fn body(&mut self, body: &Body) {
        for expr in body.steps.iter().map(|(_, step)| step).chain([&*body.tail]) {
            match &expr.kind {
                Kind::Op(Op::Call(function), _) => self.call(*function),
                Kind::Op(Op::Apply, operands) => self.apply(&operands[0]),
                Kind::Op(Op::Primitive(primitive), operands) => {
                    let called =
                        operands.iter().enumerate().filter(|&(position, _)| calls(primitive, position));
                    called.for_each(|(_, procedure)| self.apply(procedure));
                }
                Kind::Special(form) => form.eager().into_iter().for_each(|operand| self.body(operand)),
                Kind::Op(..) | Kind::If(..) | Kind::Join(_) => {
                    expr.bodies().into_iter().for_each(|inner| self.body(inner))
                }
            }
        }
    }
}
