//! What each piece of code can reach by name: the effects written there, and the variables.
//!
//! Whatever else it can run comes to it as a value. So the runtime can tell whether a closure or a
//! state is pure, from this and from the values that it holds ([`ranked_runtime::graph::Reach`]).
//!
//! ```text
//! (define (step x) ((hash-ref rules x) x))      pure, if all that `x` and `rules` hold is
//! ```

use std::collections::BTreeSet;

use ranked_runtime::graph::Purity;
use ranked_runtime::primitive::{Gives, Primitive};

use super::effects::{purity_of_op, purity_of_primitive};
use super::links::{Links, Unit, named_by};
use crate::ast::Var;
use crate::code::{Kind, Op, Procedure, ProcedureId};
use crate::cps::{BlockId, Expr, How, Program, Step};

/// Code that names more variables than this is taken to do anything.
const MAX_VARIABLES: usize = 256;

/// A variable that outlives the code which reads it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Variable {
    /// A global.
    Global(Var),
    /// The cell of a session with this number.
    Cell(usize),
}

/// What one piece of code can reach by name.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Reach {
    /// Whether any of it is impure.
    pub is_impure: bool,
    /// Whether any of it reads a world variable.
    pub is_worldly: bool,
    /// The variables that it reads.
    pub variables: BTreeSet<Variable>,
}

impl Reach {
    fn add(&mut self, other: &Self) {
        self.is_impure |= other.is_impure;
        self.is_worldly |= other.is_worldly;
        self.variables.extend(&other.variables);
        if self.variables.len() > MAX_VARIABLES || self.is_impure && self.is_worldly {
            *self = Self { is_impure: true, is_worldly: true, variables: BTreeSet::new() };
        }
    }
}

/// The reach of all the code in a program.
pub struct Reaches {
    links: Links,
    by_cycle: Vec<Reach>,
    /// The graph of what is run, and for each cycle of it whether that may be an impure value.
    runs: (Links, Vec<bool>),
}

impl Reaches {
    /// The reaches of `program`.
    pub fn of(program: &Program) -> Self {
        let links = Links::of(program, |expr| match expr.kind {
            Kind::Op(Op::Closure(id), _) => {
                program.tables.procedures[id.0].functions().map(Unit::Function).collect()
            }
            _ => named_by(expr).into_iter().collect(),
        });
        let own = program.units().map(|(unit, body)| {
            let mut reach = Reach::default();
            body.each_expr(&mut |_, expr| reach.add(&own_reach(program, expr)));
            (unit, reach)
        });
        Self { by_cycle: links.gather(own, Reach::add), links, runs: runs_impure_values(program) }
    }

    /// Whether a block may be given an impure procedure, and call it.
    pub fn may_run_impure_value(&self, block: BlockId) -> bool {
        self.runs.1[self.runs.0.cycle(Unit::Block(block))]
    }

    /// The reach of a block.
    pub fn of_block(&self, block: BlockId) -> &Reach {
        &self.by_cycle[self.links.cycle(Unit::Block(block))]
    }

    /// The reach of a procedure.
    pub fn of_procedure(&self, program: &Program, id: ProcedureId) -> Reach {
        let mut reach = Reach { is_impure: is_impure_value(program, id), ..Reach::default() };
        for function in program.tables.procedures[id.0].functions() {
            reach.add(&self.by_cycle[self.links.cycle(Unit::Function(function))]);
        }
        reach
    }
}

fn runs_impure_values(program: &Program) -> (Links, Vec<bool>) {
    let links = Links::of(program, |expr| program.run_by(expr));
    let is_impure = |expr: &Expr| {
        let callees = expr.atoms().into_iter().filter_map(|atom| program.callees.get(&atom.local()?));
        own_reach(program, expr).is_impure || callees.flatten().any(|&id| is_impure_value(program, id))
    };
    let own = program.units().map(|(unit, body)| {
        let mut found = false;
        body.each_expr(&mut |_, expr| found |= is_impure(expr));
        (unit, found)
    });
    let unknown = [Unit::AnyProcedure, Unit::AnyThunk].map(|unit| (unit, true));
    let by_cycle = links.gather(own.chain(unknown), |all, one| *all |= one);
    (links, by_cycle)
}

fn own_reach(program: &Program, expr: &Expr) -> Reach {
    let variable = match (&expr.kind, expr.primitive()) {
        (Kind::Op(Op::Global(global), _), _) => Some(Variable::Global(*global)),
        (_, Some(("#%cell-ref", [cell, _]))) => {
            cell.constant().and_then(|cell| cell.as_small()?.try_into().ok()).map(Variable::Cell)
        }
        _ => None,
    };
    let is_impure = match expr.kind {
        Kind::Op(Op::Closure(id), _) => is_impure_value(program, id),
        Kind::Op(Op::Primitive(primitive), _) => is_impure(program, primitive),
        Kind::Op(op, _) => purity_of_op(op, &program.tables.variables) == Purity::Impure,
        Kind::If(..) | Kind::Join(_) | Kind::Special(_) => false,
    };
    let is_worldly = matches!(expr.kind, Kind::Special(Step::Go(How::Recall(_), _)));
    Reach { is_impure, is_worldly, variables: variable.into_iter().collect() }
}

fn is_impure_value(program: &Program, id: ProcedureId) -> bool {
    matches!(program.tables.procedures[id.0], Procedure::Primitive(primitive) if is_impure(program, primitive))
}

fn is_impure(program: &Program, primitive: &Primitive) -> bool {
    primitive.gives == Gives::Parameter || purity_of_primitive(primitive, &program.changes) == Purity::Impure
}
