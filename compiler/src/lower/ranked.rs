//! R-expressions, in continuation-passing style.

use ranked_runtime::graph::{Measure, Purity, Rank};

use super::{Lowering, Steps, special};
use crate::ast::Var;
use crate::code::{Atom, FunctionId, Join, Kind, Op};
use crate::cps::{Arm, Block, Body, Expr, How, Step, Target};
use crate::flat::{self, Ranked};
use crate::primitives::named;
use crate::source::Span;

/// Where an R-expression stands in its function.
#[derive(Clone, Copy)]
pub(super) struct Position {
    /// Whether a binding is waiting for its values.
    is_operand: bool,
    /// Whether the search has not branched since the function, or the scope, began.
    is_first: bool,
}

impl Position {
    pub(super) const START: Self = Self { is_operand: false, is_first: true };

    fn later(self) -> Self {
        Self { is_first: false, ..self }
    }
}

/// Where the values of a binding come from.
enum Source<'a> {
    Code(&'a flat::Body),
    Value(Atom, Span),
}

fn is_rank(atom: &Atom, rank: Rank) -> bool {
    atom.constant().and_then(Rank::read) == Some(rank)
}

impl Lowering<'_> {
    pub(super) fn entry_block(&mut self, id: FunctionId) -> Block {
        let flat::Function { name, parameters, body, .. } = &self.source.functions[id.0];
        self.current = id;
        Block {
            name: format!("{name} ranked"),
            variables: parameters.clone(),
            value: None,
            body: self.ranked_body(body, Position::START),
            effect: self.analysis.effects.of_function(id),
            merges: false,
            is_open: false,
            span: body.steps.first().map_or(body.tail.span, |(_, first)| first.span),
        }
    }

    fn ranked_body(&mut self, body: &flat::Body, position: Position) -> Body {
        let mut steps = Steps::new();
        let end = self.ranked_inline(body, position, &mut steps);
        Body::new(steps, end)
    }

    fn ranked_inline(&mut self, body: &flat::Body, position: Position, steps: &mut Steps) -> Expr {
        if let Some(value) = self.hoisted.get(&std::ptr::from_ref(body)) {
            return self.give(value.clone(), &body.tail);
        }
        self.plain_steps(body, steps);
        self.ranked(&body.tail, position, steps)
    }

    fn body_as_block(&mut self, role: &str, body: &flat::Body, position: Position) -> Target {
        let lowered = self.ranked_body(body, position);
        self.block(role, None, lowered, self.analysis.effects.of_body(body), body.tail.span)
    }

    /// Gives `value`, which is the result of `expr`.
    fn give(&self, value: Atom, expr: &flat::Expr) -> Expr {
        special(
            if self.analysis.rankings.may_be(expr) { Step::Give(value) } else { Step::Pass(value) },
            expr.span,
        )
    }

    pub(super) fn ranked(&mut self, expr: &flat::Expr, position: Position, steps: &mut Steps) -> Expr {
        let span = expr.span;
        let leaves = |end: &flat::Expr| matches!(end.kind, Kind::Op(Op::Jump(label), _) if self.ranked_labels.contains(&label));
        if !self.analysis.rankings.is_ranked(expr) && !expr.any_tail(leaves) {
            let value = self.plain(expr, None, steps);
            let value = self.name(value, steps);
            return self.give(value, expr);
        }
        let kind = match &expr.kind {
            Kind::Op(Op::Call(callee), operands) => {
                let target = Target { block: self.entry(*callee), variables: operands.clone() };
                Kind::Special(Step::Go(self.how_to_call(*callee, position), target))
            }
            Kind::Op(jump, operands) => Kind::Op(*jump, operands.clone()),
            Kind::If(test, yes, no) => {
                self.guard_test(test, span, steps);
                Kind::If(test.clone(), self.ranked_body(yes, position), self.ranked_body(no, position))
            }
            Kind::Join(Join { label, parameters, target, entry }) => {
                self.ranked_labels.insert(*label);
                let (target, entry) = (self.ranked_body(target, position), self.ranked_body(entry, position));
                self.ranked_labels.remove(label);
                Kind::Join(Join { label: *label, parameters: parameters.clone(), target, entry })
            }
            Kind::Special(form) => return self.form(form, position, span, steps),
        };
        Expr { kind, span }
    }

    fn how_to_call(&self, callee: FunctionId, position: Position) -> How {
        let recursion = &self.analysis.recursion;
        let binds = || {
            let mut found = false;
            self.source.functions[callee.0].body.each_expr(&mut |_, expr| {
                found |= matches!(expr.kind, Kind::Special(Ranked::Let(..) | Ranked::Tabled(_)))
            });
            found
        };
        match (position.is_operand, recursion.is_recursive(callee)) {
            (true, true) if self.tabled_cycles.contains(&recursion.cycle(callee)) => How::Call,
            (true, is_recursive) if is_recursive || binds() => How::Share,
            (_, true) => How::Jump,
            (_, false) => How::Enter,
        }
    }

    fn form(&mut self, form: &Ranked, position: Position, span: Span, steps: &mut Steps) -> Expr {
        let step = match form {
            Ranked::Truth(value) => Step::Pass(value.clone()),
            Ranked::EitherOf(list) => Step::Each(list.clone()),
            Ranked::ChoiceOf(measure, weights, arms) => {
                Step::ChoiceOf(*measure, weights.clone(), arms.clone())
            }
            Ranked::Choice(measure, arms) => {
                return self.choice((*measure, arms), None, position, span, steps);
            }
            Ranked::Let(bindings, body) => return self.ranked_let(bindings, body, position, span, steps),
            Ranked::Normalise(body) => return self.normalise(body, position, span, steps),
            Ranked::Cut(rank, body) => {
                Step::Go(How::Cut(rank.clone()), self.body_as_block("cut", body, Position::START))
            }
            Ranked::Limit(count, body) => {
                Step::Go(How::Limit(count.clone()), self.body_as_block("limited", body, Position::START))
            }
            Ranked::Probe(body) => Step::Go(How::Probe, self.body_as_block("probed", body, Position::START)),
            Ranked::Recall(variable, prior) => {
                let position = Position { is_operand: true, is_first: false };
                Step::Go(How::Recall(variable.clone()), self.body_as_block("prior", prior, position))
            }
            Ranked::Asked(body) | Ranked::Tabled(body) => return self.ranked_inline(body, position, steps),
        };
        special(step, span)
    }

    /// A first arm at rank 0 runs at once, unless `first` has run it already. The others wait.
    fn choice(
        &mut self,
        (measure, arms): (Measure, &[(Atom, flat::Body)]),
        first: Option<Expr>,
        position: Position,
        span: Span,
        steps: &mut Steps,
    ) -> Expr {
        // A sum has to meet one of the degrees of surprise, to refuse it.
        let may_start = measure == Measure::Tie || measure == Measure::Surprise && arms.len() > 1;
        let (now, waiting) = match (first, arms) {
            (Some(given), [_, others @ ..]) => (Body::new(Vec::new(), given), others),
            (_, [(rank, normal), others @ ..]) if may_start && is_rank(rank, Rank::ZERO) => {
                (self.ranked_body(normal, position.later()), others)
            }
            _ => (Body::new(Vec::new(), special(Step::Done, span)), arms),
        };
        // The agenda starts the arm that it got last, so the last arm is the outermost.
        let body = waiting.iter().fold(now, |rest, (rank, arm)| {
            Body::new(
                Vec::new(),
                special(
                    Step::Later(measure, rank.clone(), self.arm(arm, position.later()), rest, arm.tail.span),
                    span,
                ),
            )
        });
        steps.extend(body.steps);
        *body.tail
    }

    fn arm(&mut self, arm: &flat::Body, position: Position) -> Arm {
        match (&arm.steps[..], &arm.tail.kind) {
            ([], Kind::Op(Op::Copy, value)) if self.analysis.rankings.holds(&value[0]) => {
                Arm::Value(value[0].clone())
            }
            ([], Kind::Op(Op::Copy, value)) => Arm::Plain(value[0].clone()),
            ([], Kind::Special(Ranked::Truth(value))) if !self.analysis.rankings.holds(value) => {
                Arm::Plain(value.clone())
            }
            _ => Arm::Block(self.body_as_block("arm", arm, position)),
        }
    }

    fn normalise(&mut self, body: &flat::Body, position: Position, span: Span, steps: &mut Steps) -> Expr {
        let analysis = self.analysis;
        // To a sum, which no degree of surprise reaches, normalising is never idle.
        let may_skip =
            self.optimise && matches!(body.tail.kind, Kind::Special(Ranked::Choice(Measure::Surprise, _)));
        if may_skip && analysis.grounding.is_grounded(body, &analysis.rankings) {
            return self.ranked_inline(body, position, steps);
        }
        let go = |how, target| Body::new(Vec::new(), special(Step::Go(how, target), span));
        if let Kind::Special(Ranked::Choice(measure, arms)) = &body.tail.kind
            && let Some((rank, normal)) = arms.first()
            && may_skip
            && is_rank(rank, Rank::ZERO)
            && !analysis.rankings.is_ranked(&normal.tail)
            && !self.hoisted.contains_key(&std::ptr::from_ref(body))
        {
            // Whether the normal arm is a plain value, and so at rank 0, can be seen at run time.
            self.plain_steps(body, steps);
            let value = self.evaluate(normal, steps);
            let choice = self.choice(
                (*measure, arms),
                Some(special(Step::Give(value.clone()), span)),
                position,
                span,
                steps,
            );
            let target = self.block(
                "choice",
                None,
                Body::new(Vec::new(), choice),
                analysis.effects.of_body(body),
                span,
            );
            let is_ranking = self.name(Expr::op(Op::Primitive(named("ranking?")), vec![value], span), steps);
            let kind = Kind::If(is_ranking, go(How::Normalise, target.clone()), go(How::Enter, target));
            return Expr { kind, span };
        }
        *go(How::Normalise, self.body_as_block("normalised", body, Position::START)).tail
    }

    fn ranked_let(
        &mut self,
        bindings: &[(Var, flat::Body)],
        body: &flat::Body,
        position: Position,
        span: Span,
        steps: &mut Steps,
    ) -> Expr {
        let sources: Vec<_> = bindings
            .iter()
            .filter_map(|(var, source)| Some((*var, self.source_of(*var, source, bindings.len(), steps)?)))
            .collect();
        if sources.is_empty() {
            return self.ranked_inline(body, position, steps);
        }
        let effects = &self.analysis.effects;
        let (mut rest, mut effect) = (self.ranked_body(body, position.later()), effects.of_body(body));
        for (index, (var, source)) in sources.into_iter().enumerate().rev() {
            let is_first = position.is_first && index == 0;
            let variable = self.tables[var].clone();
            let target =
                self.block(&format!("after {}", variable.name), Some(var), rest, effect, variable.span);
            let values = match source {
                Source::Code(code) => {
                    effect = effect.and(effects.of_body(code));
                    self.ranked_body(code, Position { is_operand: true, is_first })
                }
                Source::Value(value, span) => {
                    effect.worldly |= effects.has_worlds;
                    Body::new(Vec::new(), special(Step::Give(value), span))
                }
            };
            // A table has merged its answers already, and nothing before it could have differed.
            if let (true, Kind::Special(Step::Go(How::Call, _)), Some(block)) =
                (is_first, &values.tail.kind, &mut self.blocks[target.block.0])
            {
                block.merges = false;
            }
            rest = Body::new(Vec::new(), special(Step::Bind(target, values), span));
        }
        *rest.tail
    }

    /// The source of a binding, or None if it has one plain value, which is then bound here.
    fn source_of<'b>(
        &mut self,
        var: Var,
        source: &'b flat::Body,
        bindings: usize,
        steps: &mut Steps,
    ) -> Option<Source<'b>> {
        let (rankings, effects, span) = (&self.analysis.rankings, &self.analysis.effects, source.tail.span);
        let can_wait = || match effects.at_once(source) {
            Purity::Pure => true,
            Purity::Reads => effects.searches_are_pure || self.is_vouched_recursion(source),
            Purity::Impure => false,
        };
        let value = match (self.hoisted.get(&std::ptr::from_ref(source)), &source.tail.kind) {
            (Some(value), _) => value.clone(),
            (None, Kind::Special(Ranked::Truth(value))) => {
                self.plain_steps(source, steps);
                steps.push((var, Expr::op(Op::Copy, vec![value.clone()], span)));
                return None;
            }
            _ if rankings.is_ranked(&source.tail) && (bindings == 1 || can_wait()) => {
                return Some(Source::Code(source));
            }
            _ => self.evaluate(source, steps),
        };
        if rankings.may_be(&source.tail) {
            return Some(Source::Value(value, span));
        }
        steps.push((var, Expr::op(Op::Copy, vec![value], span)));
        None
    }
}
