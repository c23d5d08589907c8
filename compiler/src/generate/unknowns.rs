//! Which code has to allow for [unknowns](ranked_runtime::symbolic), and where.
//!
//! Only code that ranked code can call ever meets one, and there only in what comes from its
//! parameters. All other code is written as if there were none.
//!
//! ```text
//! (define (dry? day) (null? (hash-ref showers day)))
//! →  let t = rt::looking(library::tables::hash_ref, &[Look::Not, Look::Whole], &[&showers, &day])?;
//!    t.is_null()                                   what a global holds is never unknown
//! ```

use ranked_runtime::primitive::{Gives, Primitive};
use ranked_runtime::symbolic::Look;
use rustc_hash::FxHashSet;

use crate::ast::Var;
use crate::code::{Atom, FunctionId, Kind, Op};
use crate::cps::{Body, Expr, Program};
use crate::primitives::is_higher_order;

/// The functions and procedures that ranked code can call.
pub(super) struct Reached {
    functions: Vec<bool>,
    pub(super) procedures: bool,
}

impl Reached {
    pub(super) fn of(program: &Program) -> Self {
        let mut reached = Self { functions: vec![false; program.functions.len()], procedures: false };
        let mut open: Vec<_> = program.blocks.iter().map(|block| &block.body).collect();
        // Another program may call what this one hands out.
        let mut calls_any = !program.tables.exports.is_empty();
        loop {
            let mut called = Vec::new();
            while let Some(body) = open.pop() {
                body.each_expr(&mut |_, expr| match expr.kind {
                    Kind::Op(Op::Call(callee), _) => called.push(callee),
                    Kind::Op(Op::Apply, _) => calls_any = true,
                    Kind::Op(Op::Primitive(primitive), _) => calls_any |= is_higher_order(primitive),
                    _ => {}
                });
            }
            if calls_any && !std::mem::replace(&mut reached.procedures, true) {
                called.extend(program.tables.procedures.iter().flat_map(|procedure| procedure.functions()));
            }
            called.retain(|callee| !std::mem::replace(&mut reached.functions[callee.0], true));
            if called.is_empty() {
                return reached;
            }
            open.extend(called.iter().map(|callee| &program.functions[callee.0].body));
        }
    }

    pub(super) fn includes(&self, function: FunctionId) -> bool {
        self.functions[function.0]
    }
}

/// The variables of one function or block that may be, or hold, an unknown.
#[derive(Default)]
pub(super) struct Unknowns(FxHashSet<Var>);

impl Unknowns {
    pub(super) fn of(parameters: impl IntoIterator<Item = Var>, body: &Body) -> Self {
        let mut unknowns = Self(parameters.into_iter().collect());
        unknowns.follow(body);
        unknowns
    }

    pub(super) fn has(&self, atom: &Atom) -> bool {
        atom.local().is_some_and(|var| self.0.contains(&var))
    }

    fn follow(&mut self, body: &Body) {
        for (var, expr) in
            body.steps.iter().map(|(var, expr)| (Some(*var), expr)).chain([(None, &*body.tail)])
        {
            if let Kind::Join(join) = &expr.kind {
                self.0.extend(&join.parameters);
            }
            expr.bodies().into_iter().for_each(|inner| self.follow(inner));
            self.0.extend(var.filter(|_| expr.any_tail(|end| self.may_give(end))));
        }
    }

    fn may_give(&self, end: &Expr) -> bool {
        match &end.kind {
            Kind::Op(Op::Primitive(primitive), operands) => {
                self.looks(primitive, operands).zip(operands).any(|(look, operand)| match look {
                    Look::Folds => operands.len() > 2,
                    _ if primitive.gives == Gives::Scalar => false,
                    Look::Atom | Look::Whole => false,
                    _ => self.has(operand),
                })
            }
            Kind::Op(Op::Jump(_), _) => false,
            // A cell gets its content later.
            Kind::Op(Op::Cell(_), _) => true,
            _ => end.atoms().into_iter().any(|atom| self.has(atom)),
        }
    }

    /// How far each operand has to be made known for `primitive`.
    pub(super) fn looks(&self, primitive: &Primitive, operands: &[Atom]) -> impl Iterator<Item = Look> {
        let is_any = operands.iter().any(|operand| self.has(operand));
        operands.iter().enumerate().map(move |(position, operand)| match primitive.look(position) {
            // A procedure may be given unknowns from the other operands.
            look @ (Look::Calls | Look::Maps | Look::Folds) if is_any => look,
            look if self.has(operand) => look,
            _ => Look::Not,
        })
    }
}
