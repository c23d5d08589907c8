//! Cycles that pass through rankings as values: combinators, folds, data, and forms that name theirs.
//!
//! Only a table ends such a cycle. A call on it whose result is searched at once gets a block of its
//! own, which is tabled. A ranking that is made on it is marked, so that its consumers table it, and
//! so is the body of a `limit`.
//!
//! ```text
//! (block (arm p i) [r (apply p i)] (give r))   →   (block (arm p i) (call (knot p i)))
//!                                                  (block (knot p i) [r (apply p i)] (give r))
//! ```

use super::special;
use crate::analyse::{Links, Unit};
use crate::code::{Atom, Kind};
use crate::cps::{Block, BlockId, Body, Expr, How, Program, Step, Target};

pub(super) fn tie(program: &mut Program) {
    let links = Links::of(program, |expr| program.run_by(expr));
    let (mut recurring, mut calls) = (Vec::new(), rustc_hash::FxHashSet::default());
    for (unit, body) in program.units() {
        body.each_expr(&mut |var, expr| match &expr.kind {
            Kind::Special(Step::Ranking(target) | Step::Go(How::Limit(_), target)) => {
                recurring.extend(links.go_round(unit, Unit::Block(target.block)).then_some(target.block));
            }
            Kind::Op(..) if matches!(unit, Unit::Block(_)) => {
                calls.extend(
                    var.filter(|_| program.run_by(expr).iter().any(|&next| links.go_round(unit, next))),
                );
            }
            _ => {}
        });
    }
    recurring.into_iter().for_each(|block| program.blocks[block.0].merges = true);

    let (first, mut knots) = (program.blocks.len(), Vec::new());
    for Block { name, body, effect, .. } in &mut program.blocks {
        each_end(body, &mut |end| {
            let (Kind::Special(Step::Give(Atom::Local(given))), span) = (&end.tail.kind, end.tail.span)
            else {
                return;
            };
            let Some(call) = end.steps.pop_if(|(var, _)| var == given && calls.contains(var)) else { return };
            let give = std::mem::replace(&mut *end.tail, special(Step::Done, span));
            let body = Body::new(vec![call], give);
            let variables = Vec::from_iter(body.free_variables());
            let block = BlockId(first + knots.len());
            let target = Target { block, variables: variables.iter().copied().map(Atom::Local).collect() };
            *end.tail = special(Step::Go(How::Call, target), span);
            let (name, effect) = (format!("{name} knot"), *effect);
            knots.push(Block {
                name,
                variables,
                value: None,
                body,
                effect,
                merges: false,
                is_open: false,
                span,
            });
        });
    }
    program.blocks.extend(knots);
}

/// Visits each body that ends `body` with a step of the search.
fn each_end(body: &mut Body, visit: &mut impl FnMut(&mut Body)) {
    let Expr { kind, .. } = &mut *body.tail;
    match kind {
        Kind::If(_, yes, no) => [yes, no].into_iter().for_each(|branch| each_end(branch, visit)),
        Kind::Join(join) => {
            [&mut join.entry, &mut join.target].into_iter().for_each(|part| each_end(part, visit))
        }
        Kind::Special(Step::Later(.., rest, _) | Step::Bind(_, rest)) => each_end(rest, visit),
        Kind::Op(..) | Kind::Special(_) => visit(body),
    }
}
