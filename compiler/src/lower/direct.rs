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
use crate::source::Span;

/// The function that an expression is in tail position of, and the label of its start.
type Tail = Option<(FunctionId, Var)>;

impl Lowering<'_> {
    pub(super) fn function(&mut self, id: FunctionId) -> Function {
        let flat::Function { name, parameters, body, is_piece } = &self.source.functions[id.0];
        self.name.clone_from(name);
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
            Kind::Op(Op::Apply, operands) => {
                self.callees.extend(operands[0].local().zip(self.analysis.effects.callees(&operands[0])));
                Kind::Op(Op::Apply, operands.clone())
            }
            Kind::Op(op, operands) => Kind::Op(*op, operands.clone()),
            Kind::If(test, yes, no) => {
                Kind::If(test.clone(), self.plain_body(yes, tail), self.plain_body(no, tail))
            }
            Kind::Join(Join { label, parameters, target, entry }) => {
                self.ranked_labels.remove(label);
                let (target, entry) = (self.plain_body(target, tail), self.plain_body(entry, tail));
                Kind::Join(Join { label: *label, parameters: parameters.clone(), target, entry })
            }
            Kind::Special(Ranked::Asked(body)) if !self.analysis.rankings.is_ranked(&body.tail) => {
                Kind::Op(Op::Copy, vec![self.evaluate(body, steps)])
            }
            Kind::Special(form) => return self.as_value(expr, form, steps),
        };
        Expr { kind, span }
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

    /// The ranking as a value. An operand that is not pure has to be evaluated now.
    fn as_value(&mut self, expr: &flat::Expr, form: &Ranked, steps: &mut Steps) -> Expr {
        let effects = &self.analysis.effects;
        let urgent: Vec<_> =
            form.eager().into_iter().filter(|operand| effects.at_once(operand) != Purity::Pure).collect();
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
