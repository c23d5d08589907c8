//! Forms with very many parts, which would each be one huge function if they were taken as they are.
//!
//! ```text
//! (f e1 … e900)                 →   (apply f (list* e1 … (append (part-1) … (part-14) '())))
//! (choice [r1 e1] … [r90 e90])  →   (rlet ([arm (choice-of (list r1 … r90) 0 … 89)])
//!                                     (if (< arm 45) … (if (eq? arm 88) e89 e90)))
//! ```

use ranked_runtime::Value;
use ranked_runtime::graph::Measure;

use super::{Flattener, Steps};
use crate::ast::{self, Var};
use crate::code::{Atom, Kind, Op};
use crate::flat::{Body, Expr, Ranked};
use crate::primitives::named;
use crate::source::Span;

/// A call with more operands than this gets them as one list.
const MAX_OPERANDS: usize = 128;
/// How many operands one part of such a list has.
const PART: usize = 32;
/// The analyses tell this many leading elements of a list apart.
const TRACKED: usize = 14;
/// Up to this many arms are told apart by a chain of tests, which rustc makes a jump table.
const CHAIN: usize = 32;

type Arm = (ast::Expr, ast::Expr);

fn primitive(name: &str, operands: Vec<Atom>, span: Span) -> Expr {
    Expr::op(Op::Primitive(named(name)), operands, span)
}

/// The list of `elements`, if they are all constants.
fn as_data(elements: &[&ast::Expr]) -> Option<Atom> {
    let data: Option<Vec<_>> = elements.iter().map(|element| element.constant().cloned()).collect();
    Some(Atom::Constant(Value::list(data?)))
}

fn number(n: usize) -> Atom {
    Atom::Constant(Value::small(n as i64))
}

impl<'a> Flattener<'a> {
    /// Whether a call has very many operands, and no parameter for each.
    pub(super) fn is_wide(&self, operator: &ast::Expr, operands: &[ast::Expr]) -> bool {
        let lambda =
            if let ast::Kind::Var(var) = operator.kind { self.census.lambdas.get(&var) } else { None };
        operands.len() > MAX_OPERANDS
            && lambda.is_none_or(|lambda| {
                !lambda.clauses.iter().any(|clause| clause.takes_exactly(operands.len()))
            })
    }

    /// A call that [is wide](Self::is_wide).
    pub(super) fn wide_call(
        &mut self,
        operator: &'a ast::Expr,
        operands: &'a [ast::Expr],
        span: Span,
        steps: &mut Steps,
    ) -> Expr {
        let is_list = matches!(operator.kind, ast::Kind::Primitive(called) if called.name() == "list");
        let procedure = (!is_list).then(|| self.atom(operator, steps));
        let (first, rest) = operands.split_at(TRACKED);
        let mut elements = self.atoms(first, steps);
        let rest = self.long_list(&rest.iter().collect::<Vec<_>>(), span, steps);
        elements.push(self.name(rest, steps));
        let list = primitive("list*", elements, span);
        let Some(procedure) = procedure else { return list };
        primitive("apply", vec![procedure, self.name(list, steps)], span)
    }

    /// A new list of `elements`, which are evaluated in order.
    fn long_list(&mut self, elements: &[&'a ast::Expr], span: Span, steps: &mut Steps) -> Expr {
        let mut parts = Vec::new();
        if let Some(data) = as_data(elements) {
            parts.push(data);
        } else if elements.len() <= PART {
            return primitive("list", self.atoms(elements.iter().copied(), steps), span);
        } else {
            for part in elements.chunks(elements.len().div_ceil(PART).max(PART)) {
                let mut inner = Steps::new();
                let list = self.long_list(part, span, &mut inner);
                let call = self.outline("elements".to_owned(), Body::new(inner, list));
                parts.push(self.name(call, steps));
            }
        }
        // `append` copies all but its last list.
        parts.push(Atom::Constant(Value::NULL));
        primitive("append", parts, span)
    }

    /// A choice with more than [`MAX_ARMS`](crate::flat::MAX_ARMS).
    pub(super) fn wide_choice(
        &mut self,
        measure: Measure,
        arms: &'a [Arm],
        span: Span,
        steps: &mut Steps,
    ) -> Ranked {
        let ranks: Vec<_> = arms.iter().map(|(rank, _)| rank).collect();
        let ranks = as_data(&ranks).unwrap_or_else(|| {
            let list = self.long_list(&ranks, span, steps);
            self.name(list, steps)
        });
        if let Some(data) = arms.iter().map(|(_, arm)| Some((arm.datum()?.clone(), arm.span))).collect() {
            return Ranked::ChoiceOf(measure, ranks, data);
        }
        let numbers = arms.iter().zip(0..).map(|((_, arm), n)| (Value::small(n), arm.span)).collect();
        let source = Expr { kind: Kind::Special(Ranked::ChoiceOf(measure, ranks, numbers)), span };
        let chosen = self.tables.temporary("arm", span);
        Ranked::Let(vec![(chosen, Body::new(Steps::new(), source))], self.dispatch(chosen, 0, arms))
    }

    /// The arm with the number `chosen`, among `arms`, which are numbered from `first`.
    fn dispatch(&mut self, chosen: Var, first: usize, arms: &'a [Arm]) -> Body {
        let (test, bound, count) = match arms.len() {
            1 => return self.body(&arms[0].1),
            ..=CHAIN => ("eq?", first, 1),
            all => ("<", first + all / 2, all / 2),
        };
        let (mut steps, span) = (Steps::new(), arms[0].1.span);
        let test = self.name(primitive(test, vec![Atom::Local(chosen), number(bound)], span), &mut steps);
        let (yes, no) = arms.split_at(count);
        let kind =
            Kind::If(test, self.dispatch(chosen, first, yes), self.dispatch(chosen, first + count, no));
        Body::new(steps, Expr { kind, span })
    }
}
