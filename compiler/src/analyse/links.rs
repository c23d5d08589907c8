//! The graph of a CPS program: which of its functions and blocks lead to which.
//!
//! One more node stands for all the procedures that an unknown call may reach, one for all the thunks
//! that may be forced, and one for all the rankings that are values.

use super::Cycles;
use crate::code::{Atom, FunctionId, Kind, Op, Procedure, ProcedureId};
use crate::cps::{Arm, BlockId, Body, Expr, Program, Step};
use crate::primitives::{calls, forces, is_higher_order};

/// A node of the graph.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Unit {
    /// A block.
    Block(BlockId),
    /// A function.
    Function(FunctionId),
    /// Any procedure that an unknown call may reach.
    AnyProcedure,
    /// Any thunk of a promise, a stream or a sequence.
    AnyThunk,
    /// Any ranking that is a value.
    AnyRanking,
}

impl Program {
    /// Its functions and blocks, with their code.
    pub fn units(&self) -> impl Iterator<Item = (Unit, &Body)> {
        let functions = (0..).map(FunctionId).zip(&self.functions);
        let blocks = (0..).map(BlockId).zip(&self.blocks);
        let functions = functions.map(|(id, function)| (Unit::Function(id), &function.body));
        functions.chain(blocks.map(|(id, block)| (Unit::Block(id), &block.body)))
    }

    /// What `expr` itself may call or go on to, leaving aside the code inside it.
    pub fn run_by(&self, expr: &Expr) -> Vec<Unit> {
        let applied = |procedure: &Atom| match procedure.local().map(|var| self.callees.get(&var)) {
            Some(Some(known)) => known.iter().flat_map(|&id| self.of_procedure(id)).collect(),
            Some(None) => vec![Unit::AnyProcedure],
            None => Vec::new(),
        };
        match &expr.kind {
            Kind::Op(Op::Apply, operands) => applied(&operands[0]),
            Kind::Op(Op::Primitive(primitive), _) if forces(primitive) => vec![Unit::AnyThunk],
            Kind::Op(Op::Primitive(primitive), operands) => {
                let called = operands.iter().enumerate().filter(|&(position, _)| calls(primitive, position));
                called.flat_map(|(_, procedure)| applied(procedure)).collect()
            }
            _ => named_by(expr).into_iter().collect(),
        }
    }

    fn of_procedure(&self, id: ProcedureId) -> Vec<Unit> {
        match &self.tables.procedures[id.0] {
            Procedure::Primitive(primitive) if is_higher_order(primitive) => vec![Unit::AnyProcedure],
            procedure => procedure.functions().map(Unit::Function).collect(),
        }
    }
}

/// The function or the block that `expr` itself names.
pub(super) fn named_by(expr: &Expr) -> Option<Unit> {
    match &expr.kind {
        Kind::Op(Op::Call(function), _) => Some(Unit::Function(*function)),
        Kind::Special(
            Step::Ranking(target)
            | Step::Bind(target, _)
            | Step::Go(_, target)
            | Step::Later(_, _, Arm::Block(target), ..),
        ) => Some(Unit::Block(target.block)),
        _ => None,
    }
}

/// The graph, with the edges that one analysis cares about.
pub struct Links {
    functions: usize,
    edges: Vec<Vec<usize>>,
    cycles: Cycles,
}

impl Links {
    /// The graph in which each expression leads to the units that `successors` lists.
    pub fn of(program: &Program, successors: impl Fn(&Expr) -> Vec<Unit>) -> Self {
        let functions = program.functions.len();
        let mut edges = vec![Vec::new(); 3 + functions + program.blocks.len()];
        let mut link = |from, to| edges[index(from, functions)].push(index(to, functions));
        for (unit, body) in program.units() {
            body.each_expr(&mut |_, expr| {
                successors(expr).into_iter().for_each(|next| link(unit, next));
                if let Kind::Special(Step::Ranking(target)) = &expr.kind {
                    link(Unit::AnyRanking, Unit::Block(target.block));
                }
            });
        }
        let unknown = program.unknown_callees.iter().flat_map(|&id| program.of_procedure(id));
        unknown.for_each(|unit| link(Unit::AnyProcedure, unit));
        program
            .thunks
            .iter()
            .flat_map(|&id| program.of_procedure(id))
            .for_each(|unit| link(Unit::AnyThunk, unit));
        link(Unit::AnyProcedure, Unit::AnyThunk);
        Self { functions, cycles: Cycles::of_edges(&edges), edges }
    }

    /// Whether the two lie on a cycle, given that one leads to the other.
    pub fn go_round(&self, a: Unit, b: Unit) -> bool {
        self.cycle(a) == self.cycle(b)
    }

    /// A number that the units of one cycle share.
    pub(super) fn cycle(&self, unit: Unit) -> usize {
        self.cycles.cycle(FunctionId(index(unit, self.functions)))
    }

    /// For each [`cycle`](Self::cycle), the facts of all the units that it reaches, joined by `add`.
    pub(super) fn gather<T: Default>(
        &self,
        own: impl IntoIterator<Item = (Unit, T)>,
        add: impl Fn(&mut T, &T),
    ) -> Vec<T> {
        let mut facts: Vec<_> = self.edges.iter().map(|_| T::default()).collect();
        own.into_iter().for_each(|(unit, fact)| add(&mut facts[self.cycle(unit)], &fact));
        for node in self.cycles.bottom_up() {
            let cycle = self.cycles.cycle(node);
            let mut fact = std::mem::take(&mut facts[cycle]);
            for &next in &self.edges[node.0] {
                add(&mut fact, &facts[self.cycles.cycle(FunctionId(next))]);
            }
            facts[cycle] = fact;
        }
        facts
    }
}

fn index(unit: Unit, functions: usize) -> usize {
    match unit {
        Unit::AnyProcedure => 0,
        Unit::AnyRanking => 1,
        Unit::AnyThunk => 2,
        Unit::Function(id) => 3 + id.0,
        Unit::Block(id) => 3 + functions + id.0,
    }
}
