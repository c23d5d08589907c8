//! Where rankings can be.
//!
//! This is a flow analysis with one bit for each variable and each function's result, and one for
//! all data and unknown calls together. Most programs never put a ranking in data.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{sweeps, until_stable};
use crate::ast::Var;
use crate::code::{Atom, FunctionId, Kind, Op};
use crate::flat::{Expr, Program, Ranked};
use crate::primitives::{keeps_nothing, may_return_ranking, only_raises};

/// Which variables and results may be rankings.
#[derive(Default)]
pub struct Rankings {
    variables: FxHashSet<Var>,
    /// The functions that may return one.
    returned: FxHashSet<FunctionId>,
    /// The functions that may end in a ranked form.
    ranked: FxHashSet<FunctionId>,
    /// Whether one may be in data, or pass through an unknown call.
    in_data: bool,
}

impl Rankings {
    pub(super) fn of(program: &Program) -> Self {
        // A host can pass rankings in.
        let is_open = program
            .tables
            .exports
            .iter()
            .any(|export| export.parameters.as_ref().is_none_or(|all| !all.is_empty()));
        let mut rankings = Self { in_data: is_open, ..Self::default() };
        let mut labels = FxHashMap::default();
        let mut sweep = sweeps(program);
        until_stable(|| {
            let before = rankings.size();
            for (id, function) in sweep() {
                function.body.each_expr(&mut |var, expr| rankings.follow(program, &mut labels, var, expr));
                let tail = &*function.body.tail;
                rankings.returned.extend(rankings.may_be(tail).then_some(id));
                rankings.ranked.extend(rankings.is_ranked(tail).then_some(id));
            }
            rankings.size() != before
        });
        rankings
    }

    fn size(&self) -> usize {
        self.variables.len() + self.returned.len() + self.ranked.len() + usize::from(self.in_data)
    }

    fn follow<'a>(
        &mut self,
        program: &'a Program,
        labels: &mut FxHashMap<Var, &'a [Var]>,
        var: Option<Var>,
        expr: &'a Expr,
    ) {
        self.variables.extend(var.filter(|_| self.may_be(expr)));
        match &expr.kind {
            Kind::Join(join) => drop(labels.insert(join.label, &join.parameters)),
            Kind::Op(Op::Jump(label), operands) => self.pass(operands, labels[label]),
            Kind::Op(Op::Call(callee), operands) => {
                self.pass(operands, &program.functions[callee.0].parameters)
            }
            Kind::Op(Op::SetGlobal(global, _), operands) => self.pass(operands, &[*global]),
            Kind::Op(Op::Closure(procedure), _) => {
                for function in program.tables.procedures[procedure.0].functions() {
                    self.in_data |= self.returned.contains(&function);
                }
            }
            Kind::Op(Op::Primitive(primitive), _) if keeps_nothing(primitive) => {}
            Kind::Op(Op::Primitive(_) | Op::Apply | Op::Cell(_) | Op::SetCell(_), _)
            | Kind::Special(Ranked::Truth(_)) => {
                self.in_data |= expr.atoms().into_iter().any(|atom| self.holds(atom));
            }
            Kind::Special(Ranked::Let(bindings, _)) if self.in_data => {
                self.variables.extend(bindings.iter().map(|&(var, _)| var))
            }
            _ => {}
        }
        if self.in_data && self.variables.insert(Var(u32::MAX)) {
            // Only now can an unknown call pass a ranking. The marker makes this happen once.
            for procedure in &program.tables.procedures {
                self.variables.extend(
                    procedure.functions().flat_map(|function| &program.functions[function.0].parameters),
                );
            }
        }
    }

    fn pass(&mut self, operands: &[Atom], parameters: &[Var]) {
        for (operand, &parameter) in operands.iter().zip(parameters) {
            self.variables.extend(self.holds(operand).then_some(parameter));
        }
    }

    /// Whether the atom may be a ranking.
    pub fn holds(&self, atom: &Atom) -> bool {
        atom.local().is_some_and(|var| self.variables.contains(&var))
    }

    /// Whether the result may be a ranking.
    pub fn may_be(&self, expr: &Expr) -> bool {
        expr.any_tail(|end| match &end.kind {
            Kind::Op(Op::Copy | Op::Defined(_), operands) => self.holds(&operands[0]),
            Kind::Op(Op::Global(global), _) => self.variables.contains(global),
            Kind::Op(Op::Call(callee), _) => self.returned.contains(callee),
            Kind::Op(Op::Primitive(primitive), _) => {
                self.in_data && may_return_ranking(primitive) && !only_raises(end)
            }
            Kind::Op(Op::Apply | Op::ReadCell(_), _) => self.in_data,
            Kind::Op(Op::Closure(_) | Op::Jump(_) | Op::SetGlobal(..) | Op::Cell(_) | Op::SetCell(_), _) => {
                false
            }
            Kind::If(..) | Kind::Join(_) | Kind::Special(_) => true,
        })
    }

    /// Whether it may end in a ranked form, which the search can then run without making a value.
    pub fn is_ranked(&self, expr: &Expr) -> bool {
        expr.any_tail(|end| match end.kind {
            Kind::Op(Op::Call(callee), _) => self.ranked.contains(&callee),
            Kind::Op(..) => false,
            Kind::If(..) | Kind::Join(_) | Kind::Special(_) => true,
        })
    }
}
