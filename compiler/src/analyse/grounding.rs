//! Which rankings are sure to have a value at rank 0, so that normalising them changes nothing.
//!
//! `nrm/exc` normalises, and is everywhere. But `(nrm/exc 1 2)` needs no search of its own, and
//! nor does `(nrm/exc (f (cdr xs)) …)` if `f` is grounded. A function may assume that of itself only
//! if it cannot call itself in a cycle, since the ranking of such a cycle may be empty.

use std::cmp::Ordering;

use ranked_runtime::graph::{Measure, Rank};
use rustc_hash::FxHashMap;

use super::{Cycles, Rankings, until_stable};
use crate::ast::Var;
use crate::code::{Atom, FunctionId, Kind, Op};
use crate::flat::{Body, Expr, Function, Program, Ranked};
use crate::primitives::selection;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Unknown,
    /// It has a value.
    Inhabited,
    /// It has a value at rank 0.
    Grounded,
}

/// How well each function is grounded.
pub struct Grounding(Vec<Level>);

impl Grounding {
    pub(super) fn of(program: &Program, recursion: &Cycles, rankings: &Rankings) -> Self {
        let mut grounding = Self(vec![Level::Unknown; program.functions.len()]);
        for id in recursion.bottom_up() {
            let function = &program.functions[id.0];
            if recursion.is_recursive(id) && never_cycles(id, function, recursion) {
                grounding.0[id.0] = Level::Grounded;
            }
            until_stable(|| {
                let level = grounding.of_body(&function.body, rankings);
                std::mem::replace(&mut grounding.0[id.0], level) != level
            });
        }
        grounding
    }

    /// Whether `body` is sure to have a value at rank 0.
    pub fn is_grounded(&self, body: &Body, rankings: &Rankings) -> bool {
        self.of_body(body, rankings) == Level::Grounded
    }

    fn of_body(&self, body: &Body, rankings: &Rankings) -> Level {
        let mut least = Level::Grounded;
        body.tail.each_tail(&mut |end| least = least.min(self.of_end(end, rankings)));
        least
    }

    fn of_end(&self, end: &Expr, rankings: &Rankings) -> Level {
        let of_body = |body| self.of_body(body, rankings);
        let rank = |atom: &Atom| atom.constant().and_then(Rank::read).unwrap_or(Rank::INFINITE);
        let form = match &end.kind {
            _ if !rankings.may_be(end) => return Level::Grounded,
            Kind::Op(Op::Call(callee), _) => return self.0[callee.0],
            Kind::Special(form) => form,
            Kind::Op(..) | Kind::If(..) | Kind::Join(_) => return Level::Unknown,
        };
        match form {
            Ranked::Truth(_) => Level::Grounded,
            Ranked::EitherOf(list) if list.constant().is_some_and(|list| list.is_pair()) => Level::Grounded,
            Ranked::Choice(Measure::Chance, _) | Ranked::ChoiceOf(Measure::Chance, ..) => Level::Unknown,
            Ranked::Choice(_, arms) => {
                arms.iter().fold(Level::Unknown, |best, (surprise, arm)| match rank(surprise) {
                    _ if best == Level::Grounded => best,
                    Rank::ZERO => best.max(of_body(arm)),
                    Rank::INFINITE => best,
                    _ => best.max(of_body(arm).min(Level::Inhabited)),
                })
            }
            Ranked::ChoiceOf(_, ranks, _) => {
                let least = ranks.constant().and_then(|ranks| ranks.elements().filter_map(Rank::read).min());
                match least.unwrap_or(Rank::INFINITE) {
                    Rank::ZERO => Level::Grounded,
                    Rank::INFINITE => Level::Unknown,
                    _ => Level::Inhabited,
                }
            }
            Ranked::Let(bindings, body) => {
                bindings.iter().map(|(_, source)| of_body(source)).fold(of_body(body), Level::min)
            }
            Ranked::Normalise(body) | Ranked::Cut(_, body) if of_body(body) != Level::Unknown => {
                Level::Grounded
            }
            Ranked::Recall(_, body) | Ranked::Asked(body) | Ranked::Tabled(body) => of_body(body),
            Ranked::EitherOf(_)
            | Ranked::Normalise(_)
            | Ranked::Cut(..)
            | Ranked::Limit(..)
            | Ranked::Probe(_) => Level::Unknown,
        }
    }
}

/// Whether the function recurs only by calling itself, and each such call moves one of a set of
/// parameters in a direction of its own while leaving none of them behind where it was.
fn never_cycles(id: FunctionId, function: &Function, recursion: &Cycles) -> bool {
    // For each variable: the parameter that it comes from, and how it compares with it.
    let mut origins: FxHashMap<Var, (Var, Ordering)> =
        function.parameters.iter().map(|&var| (var, (var, Ordering::Equal))).collect();
    let (mut calls, mut is_mutual) = (Vec::new(), false);
    function.body.each_expr(&mut |var, expr| {
        let origin = |atom: &Atom| origins.get(&atom.local()?).copied();
        if let Kind::Op(Op::Call(callee), operands) = &expr.kind {
            is_mutual |= *callee != id && recursion.cycle(*callee) == recursion.cycle(id);
            let movement = |(operand, &parameter)| {
                origin(operand).filter(|&(from, _)| from == parameter).map(|(_, way)| way)
            };
            calls.extend(
                (*callee == id)
                    .then(|| operands.iter().zip(&function.parameters).map(movement).collect::<Vec<_>>()),
            );
        }
        let moved = step(expr).and_then(|(operand, way)| {
            origin(operand).filter(|&(_, so_far)| so_far != way.reverse()).map(|(from, _)| (from, way))
        });
        origins.extend(var.zip(moved));
    });
    let is_steady = |&position: &usize| {
        [Ordering::Less, Ordering::Greater]
            .iter()
            .any(|&wrong| calls.iter().all(|call| call[position].is_some_and(|way| way != wrong)))
    };
    let steady: Vec<_> = (0..function.parameters.len()).filter(is_steady).collect();
    !is_mutual
        && calls.iter().all(|call| steady.iter().any(|&position| call[position] != Some(Ordering::Equal)))
}

/// The operand of `expr`, if the result is sure to be smaller or greater than it.
fn step(expr: &Expr) -> Option<(&Atom, Ordering)> {
    let is_positive = |atom: &Atom| atom.constant().and_then(|n| n.as_small()).is_some_and(|n| n > 0);
    match expr.primitive()? {
        ("add1", [n]) => Some((n, Ordering::Greater)),
        ("sub1", [n]) => Some((n, Ordering::Less)),
        ("+", [n, by] | [by, n]) if is_positive(by) => Some((n, Ordering::Greater)),
        ("-", [n, by]) if is_positive(by) => Some((n, Ordering::Less)),
        _ => selection(expr).filter(|(_, path)| path.0 != 0).map(|(whole, _)| (whole, Ordering::Less)),
    }
}
