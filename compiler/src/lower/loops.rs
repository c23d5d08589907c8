//! Functions that tail-call each other become one function, in which those calls are a loop.
//!
//! ```text
//! (function (ping n) … (pong n))   →   (function (ping n) (both 0 n))
//! (function (pong n) … (ping m))       (function (both which n)
//!                                        (if (eq? which 0) … (jump both 1 n)  … (jump both 0 m)))
//! ```
//!
//! A cycle that is too large for one function is left to the runtime's trampoline.

use ranked_runtime::Value;
use rustc_hash::FxHashMap;

use super::direct::looping;
use super::{Job, Lowering, Steps};
use crate::analyse::Cycles;
use crate::ast::Var;
use crate::code::{Atom, FunctionId, Kind, Op};
use crate::cps::{Body, Expr, Function};
use crate::flat::{self, MAX_SIZE};
use crate::primitives::named;

/// The functions of one cycle of tail calls.
#[derive(Default)]
pub(super) struct Loop {
    members: Vec<FunctionId>,
    /// The most parameters that any of them has.
    width: usize,
    /// The function that they become, once one of them is needed.
    merged: Option<FunctionId>,
}

/// The cycles that become loops, by their numbers.
pub(super) fn find(program: &flat::Program, cycles: &Cycles) -> FxHashMap<usize, Loop> {
    let mut loops = FxHashMap::<_, Loop>::default();
    for (id, function) in (0..).map(FunctionId).zip(&program.functions) {
        let Loop { members, width, .. } = loops.entry(cycles.cycle(id)).or_default();
        members.push(id);
        *width = function.parameters.len().max(*width);
    }
    let size =
        |members: &[FunctionId]| members.iter().map(|id| program.functions[id.0].body.size()).sum::<usize>();
    loops.retain(|_, Loop { members, .. }| members.len() > 1 && size(members) <= MAX_SIZE);
    loops
}

fn number(n: usize) -> Atom {
    Atom::Constant(Value::small(n as i64))
}

impl Loop {
    /// The operands of the merged function that stand for a call of `member`.
    pub(super) fn operands(&self, member: FunctionId, mut operands: Vec<Atom>) -> Vec<Atom> {
        operands.resize(self.width, Atom::Constant(Value::VOID));
        operands.insert(0, number(self.members.partition_point(|other| other.0 < member.0)));
        operands
    }
}

impl Lowering<'_> {
    /// The body of `id`, if it is a member of a loop: a call of the merged function.
    pub(super) fn entry_to_loop(&mut self, id: FunctionId) -> Option<Body> {
        let (cycle, source) = (self.analysis.tail_recursion.cycle(id), &self.source.functions[id.0]);
        let found = self.loops.get_mut(&cycle)?;
        let merged = *found.merged.get_or_insert_with(|| {
            let merged = FunctionId(self.functions.len());
            self.functions.push(None);
            self.waiting.push(Job::Loop(cycle, merged));
            merged
        });
        let operands = found.operands(id, source.parameters.iter().copied().map(Atom::Local).collect());
        Some(Body::new(Steps::new(), Expr::op(Op::Call(merged), operands, source.body.tail.span)))
    }

    /// The merged function of a cycle.
    pub(super) fn merged_loop(&mut self, cycle: usize) -> Function {
        let (members, width) = (self.loops[&cycle].members.clone(), self.loops[&cycle].width);
        let first = &self.source.functions[members[0].0];
        let (name, span) = (format!("{} and others", first.name), first.body.tail.span);
        let (label, which) = (self.tables.temporary(&name, span), self.tables.temporary("which", span));
        let arguments: Vec<_> = (0..width).map(|_| self.tables.temporary("argument", span)).collect();
        let mut body = self.member(members[0], label, &arguments);
        for (index, &member) in members.iter().enumerate().skip(1) {
            let mut steps = Steps::new();
            let test = Expr::op(Op::Primitive(named("eq?")), vec![Atom::Local(which), number(index)], span);
            let kind = Kind::If(self.name(test, &mut steps), self.member(member, label, &arguments), body);
            body = Body::new(steps, Expr { kind, span });
        }
        let parameters: Vec<_> = [which].into_iter().chain(arguments).collect();
        Function { name, body: looping(label, &parameters, body), parameters, is_piece: false }
    }

    fn member(&mut self, id: FunctionId, label: Var, arguments: &[Var]) -> Body {
        let flat::Function { parameters, body, .. } = &self.source.functions[id.0];
        self.current = id;
        let copy = |&argument| Expr::op(Op::Copy, vec![Atom::Local(argument)], body.tail.span);
        let mut lowered = self.plain_body(body, Some((id, label)));
        lowered.steps.splice(..0, parameters.iter().copied().zip(arguments.iter().map(copy)));
        lowered
    }
}
