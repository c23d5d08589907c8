//! Plain code, in direct style. A ranked form in it becomes a value that holds a block.
//!
//! A function's tail call of itself becomes a loop, since Rust has no tail calls. One to another
//! function of its cycle does too (`loops`), or else goes through the runtime's trampoline.

use ranked_runtime::graph::Purity;
use ranked_runtime::procedure::Arity;

use super::ranked::Position;
use super::{Lowering, Steps, special};
use crate::ast::Var;
use crate::code::{Atom, FunctionId, Join, Kind, Op, Procedure, ProcedureId};
use crate::cps::{Body, Expr, Function, Step};
use crate::flat::{self, Ranked};
use crate::primitives::calls;
use crate::source::Span;

/// The function that an expression is in tail position of, and the label of its start.
type Tail = Option<(FunctionId, Var)>;

impl Lowering<'_> {
    pub(super) fn function(&mut self, id: FunctionId) -> Function {
        let flat::Function { name, parameters, body, is_piece } = &self.source.functions[id.0];
        self.current = id;
        let body = self.entry_to_loop(id).unwrap_or_else(|| {
            let label = self.tables.temporary(name, body.tail.span);
            looping(label, parameters, self.plain_body(body, Some((id, label))))
        });
        Function { name: name.clone(), parameters: parameters.clone(), body, is_piece: *is_piece }
    }

    pub(super) fn plain_body(&mut self, body: &flat::Body, tail: Tail) -> Body {
        let mut steps = Steps::new();
        self.plain_steps(body, &mut steps);
        let end = self.plain(&body.tail, tail, &mut steps);
        Body::new(steps, end)
    }

    pub(super) fn plain_steps(&mut self, body: &flat::Body, steps: &mut Steps) {
        for (var, expr) in &body.steps {
            let lowered = self.plain(expr, None, steps);
            steps.push((*var, lowered));
            self.guard_binding(*var, expr.span, steps);
        }
    }

    /// Evaluates `body` here and now.
    pub(super) fn evaluate(&mut self, body: &flat::Body, steps: &mut Steps) -> Atom {
        self.plain_steps(body, steps);
        let value = self.plain(&body.tail, None, steps);
        self.name(value, steps)
    }

    pub(super) fn plain(&mut self, expr: &flat::Expr, tail: Tail, steps: &mut Steps) -> Expr {
        let span = expr.span;
        let kind = match &expr.kind {
            Kind::Op(Op::Call(callee), operands) => {
                return self.plain_call(*callee, operands.clone(), tail, span, steps);
            }
            Kind::Op(op, operands) => {
                let is_called = |&(position, _): &(usize, _)| match op {
                    Op::Primitive(primitive) => calls(primitive, position),
                    _ => matches!(op, Op::Apply) && position == 0,
                };
                operands
                    .iter()
                    .enumerate()
                    .filter(is_called)
                    .for_each(|(_, called)| self.note_callees(called));
                return self.guarded(*op, operands, span, steps);
            }
            Kind::If(test, yes, no) => {
                self.guard_test(test, span, steps);
                Kind::If(test.clone(), self.plain_body(yes, tail), self.plain_body(no, tail))
            }
            Kind::Join(Join { label, parameters, target, entry }) => {
                self.ranked_labels.remove(label);
                let (target, entry) = (self.plain_body(target, tail), self.plain_body(entry, tail));
                Kind::Join(Join { label: *label, parameters: parameters.clone(), target, entry })
            }
            // Effects before the first choice, such as a local `define-random`, may leave a pure ranking.
            Kind::Special(Ranked::Asked(body))
                if !self.analysis.rankings.is_ranked(&body.tail)
                    || self.analysis.effects.of_body(body).purity == Purity::Impure =>
            {
                Kind::Op(Op::Copy, vec![self.evaluate(body, steps)])
            }
            // What it reads, it has to read now.
            Kind::Special(Ranked::Tabled(body))
                if self.analysis.effects.of_expr(expr).purity != Purity::Pure =>
            {
                self.plain_steps(body, steps);
                return self.plain(&body.tail, None, steps);
            }
            Kind::Special(form) => return self.as_value(expr, form, steps),
        };
        Expr { kind, span }
    }

    fn note_callees(&mut self, procedure: &Atom) {
        let effects = &self.analysis.effects;
        match effects.callees(procedure) {
            Some(known) => self.callees.extend(procedure.local().map(|var| (var, known))),
            None => self.unknown_callees.extend(effects.named_callees(procedure)),
        }
    }

    fn plain_call(
        &mut self,
        callee: FunctionId,
        mut operands: Vec<Atom>,
        tail: Tail,
        span: Span,
        steps: &mut Steps,
    ) -> Expr {
        let cycles = &self.analysis.tail_recursion;
        let inside_cycle = tail.filter(|&(caller, _)| cycles.cycle(caller) == cycles.cycle(callee));
        match (inside_cycle, self.loops.get(&cycles.cycle(callee))) {
            (Some((_, start)), Some(merged)) => {
                Expr::op(Op::Jump(start), merged.operands(callee, operands), span)
            }
            (Some((caller, start)), None) if caller == callee => Expr::op(Op::Jump(start), operands, span),
            (Some(_), None) => {
                let bouncer = self.bouncer(callee);
                operands.insert(0, self.name(Expr::op(Op::Closure(bouncer), Vec::new(), span), steps));
                self.callees.extend(operands[0].local().map(|operator| (operator, vec![bouncer])));
                Expr::op(Op::Apply, operands, span)
            }
            (None, _) => Expr::op(Op::Call(self.direct_form(callee)), operands, span),
        }
    }

    fn bouncer(&mut self, source: FunctionId) -> ProcedureId {
        let flat::Function { name, parameters, .. } = &self.source.functions[source.0];
        let clauses = vec![(Arity::exactly(parameters.len()), self.direct_form(source))];
        *self.bouncers.entry(source).or_insert_with(|| {
            self.tables.procedures.push(Procedure::Lambda {
                name: name.clone(),
                clauses,
                captured: Vec::new(),
                rebuilt: false,
            });
            ProcedureId(self.tables.procedures.len() - 1)
        })
    }

    /// The ranking as a value. An operand that is not pure has to be evaluated now, and so has one
    /// whose error a handler may be waiting for.
    fn as_value(&mut self, expr: &flat::Expr, form: &Ranked, steps: &mut Steps) -> Expr {
        let effects = &self.analysis.effects;
        // Two recursive operands would take exponential time, where a table takes linear.
        let forks = form.eager().into_iter().filter(|operand| self.recurs(operand)).count() > 1;
        let is_handled = self.analysis.handled.contains(&self.current);
        let is_urgent = |operand: &&flat::Body| match effects.at_once(operand) {
            Purity::Pure => is_handled && may_fail_at_once(operand) && !(forks && self.recurs(operand)),
            Purity::Reads => !self.is_vouched_recursion(operand),
            Purity::Impure => true,
        };
        let urgent: Vec<_> = form.eager().into_iter().filter(is_urgent).collect();
        for &operand in &urgent {
            let value = self.evaluate(operand, steps);
            self.hoisted.insert(operand, value);
        }
        let mut inner = Steps::new();
        let end = self.ranked(expr, Position::START, &mut inner);
        for operand in urgent {
            self.hoisted.remove(&std::ptr::from_ref(operand));
        }
        let effect =
            if let Ranked::Asked(body) = form { effects.of_body(body) } else { effects.of_expr(expr) };
        special(
            Step::Ranking(self.block("ranking", None, Body::new(inner, end), effect, expr.span)),
            expr.span,
        )
    }

    /// Whether `operand` ends in a call that leads back to the current function.
    fn recurs(&self, operand: &flat::Body) -> bool {
        let cycles = &self.analysis.recursion;
        operand.tail.any_tail(|end| {
            matches!(end.kind, Kind::Op(Op::Call(callee), _) if cycles.cycle(callee) == cycles.cycle(self.current))
        })
    }

    /// Whether `operand` is a recursive call in a `define/tabled`, which is always left to the table.
    pub(super) fn is_vouched_recursion(&self, operand: &flat::Body) -> bool {
        matches!(self.source.functions[self.current.0].body.tail.kind, Kind::Special(Ranked::Tabled(_)))
            && self.recurs(operand)
    }
}

/// Whether evaluating `body` may raise, leaving aside the arms that wait.
fn may_fail_at_once(body: &flat::Body) -> bool {
    body.steps.iter().map(|(_, step)| step).chain([&*body.tail]).any(|expr| match &expr.kind {
        Kind::Op(op, _) => !matches!(op, Op::Copy | Op::Closure(_) | Op::Global(_)),
        Kind::Special(form) => form.eager().into_iter().any(may_fail_at_once),
        Kind::If(..) | Kind::Join(_) => true,
    })
}

/// `body`, in which a jump to `label` starts it again with new `parameters`.
pub(super) fn looping(label: Var, parameters: &[Var], body: Body) -> Body {
    if !body.tail.any_tail(|end| matches!(end.kind, Kind::Op(Op::Jump(to), _) if to == label)) {
        return body;
    }
    let span = body.tail.span;
    let start = Expr::op(Op::Jump(label), parameters.iter().copied().map(Atom::Local).collect(), span);
    let join =
        Join { label, parameters: parameters.to_vec(), target: body, entry: Body::new(Vec::new(), start) };
    Body::new(Vec::new(), Expr { kind: Kind::Join(join), span })
}
