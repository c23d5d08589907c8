//! What is needed of each expression, and where its sort is sure not to do.
//!
//! ```text
//! (define (bus sky) (if (eq? sky 'rain) 'late 'on-time))     every use of `sky` compares it,
//! (bus (nrm 'dry exc 'rain))                                 so this operand is compared
//! ```
//!
//! A variable needs something only if all its uses do, since a use may be guarded by another.

use ranked_runtime::Value;
use ranked_runtime::graph::{Measure, Rank};
use ranked_runtime::primitive::Primitive;
use rustc_hash::FxHashMap;

use super::sorts::{Sort, Sorts};
use crate::ast::{Expr, Item, Kind, Program, Ranked, Var};
use crate::primitives::{keeps_nothing, module};
use crate::source::{Sources, Span};

/// What a form does with an operand.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Want {
    /// Computes with it, or takes it apart.
    Plain,
    Test,
    Comparison,
    /// Turns it into text.
    Text,
    /// Prints it, as a table if it is a ranking.
    Shown,
    Rank,
    Count,
    Procedure,
}

impl Want {
    /// Whether the wrong operand is an error at run time too.
    pub(super) fn raises(self) -> bool {
        matches!(self, Self::Plain | Self::Test | Self::Rank | Self::Count | Self::Procedure)
    }

    fn refuses(self, sort: Sort) -> bool {
        match (self, sort) {
            (Self::Shown, _) => sort.stray().is_some(),
            (_, Sort::Ranking(_)) | (Self::Text, Sort::Holder(_)) => true,
            (Self::Rank | Self::Count, Sort::Constant(value)) => Rank::read(value).is_none(),
            (Self::Rank | Self::Count, Sort::Procedure(_)) => true,
            (Self::Procedure, Sort::Constant(_) | Sort::Plain) => true,
            _ => false,
        }
    }
}

/// A want, and the place of the form that has it.
#[derive(Clone, Copy)]
pub(super) struct Need {
    pub(super) want: Want,
    pub(super) form: Span,
}

/// An expression whose sort is sure not to meet a need.
pub(super) struct Clash<'a> {
    pub(super) expr: &'a Expr,
    pub(super) sort: Sort<'a>,
    pub(super) need: Need,
}

/// What becomes of a value.
#[derive(Clone, Copy)]
enum Use {
    /// Anything may.
    Free,
    Needed(Need),
    /// `define` or `let` names it.
    Named(Var),
    /// It is passed for a parameter, by the call at this place.
    Passed(Var, Span),
}

pub(super) fn clashes<'a>(program: &'a Program, sources: &Sources, sorts: &mut Sorts<'a>) -> Vec<Clash<'a>> {
    let (of_variables, needs) = Default::default();
    let mut uses = Uses { program, sources, sorts, all: Vec::new(), of_variables, needs };
    uses.items(&program.items);
    std::mem::take(&mut uses.all).into_iter().filter_map(|(expr, usage)| uses.clash(expr, usage)).collect()
}

struct Uses<'a, 'b> {
    program: &'a Program,
    sources: &'b Sources,
    sorts: &'b mut Sorts<'a>,
    /// Every use that is not free.
    all: Vec<(&'a Expr, Use)>,
    of_variables: FxHashMap<Var, Vec<Use>>,
    needs: FxHashMap<Var, Option<Need>>,
}

impl<'a> Uses<'a, '_> {
    fn items(&mut self, items: &'a [Item]) {
        for item in items {
            match item {
                Item::Define(var, value) => self.visit(value, Use::Named(*var)),
                Item::Run(expr) => self.visit(expr, Use::Free),
            }
        }
    }

    fn visit(&mut self, expr: &'a Expr, usage: Use) {
        self.all.extend((!matches!(usage, Use::Free)).then_some((expr, usage)));
        let needed = |want| Use::Needed(Need { want, form: expr.span });
        match &expr.kind {
            Kind::Var(var) => self.of_variables.entry(*var).or_default().push(usage),
            Kind::If(parts) => {
                let [test, yes, no] = &**parts;
                self.visit(test, needed(Want::Test));
                // In `(or x other)`, x is a result only once it has passed as a test.
                let is_tested = test.variable().is_some() && test.variable() == yes.variable();
                self.visit(yes, if is_tested { needed(Want::Test) } else { Use::Free });
                self.visit(no, Use::Free);
            }
            Kind::Let(bindings, body) => {
                bindings.iter().for_each(|(var, value)| self.visit(value, Use::Named(*var)));
                self.visit(body, Use::Free);
            }
            Kind::Block(items, result) => {
                self.items(items);
                self.visit(result, Use::Free);
            }
            Kind::Call(operator, operands) => self.call(operator, operands, expr.span),
            Kind::Ranked(form) => {
                let mut with = |first, want, second| {
                    self.visit(first, needed(want));
                    self.visit(second, Use::Free);
                };
                match &**form {
                    Ranked::Choice(measure, arms) => {
                        let want = if *measure == Measure::Chance { Want::Plain } else { Want::Rank };
                        arms.iter().for_each(|(weight, arm)| with(weight, want, arm));
                    }
                    Ranked::Cut(rank, ranking) => with(rank, Want::Rank, ranking),
                    Ranked::Limit(count, ranking) => with(count, Want::Count, ranking),
                    Ranked::EitherOf(list) => self.visit(list, needed(Want::Plain)),
                    Ranked::Truth(_) | Ranked::Let(..) | Ranked::Normalise(_) => self.inside(expr),
                }
            }
            Kind::Constant(_) | Kind::Primitive(_) | Kind::Set(..) | Kind::Lambda(_) => self.inside(expr),
        }
    }

    fn inside(&mut self, expr: &'a Expr) {
        expr.each_child(|child| self.visit(child, Use::Free));
    }

    fn call(&mut self, operator: &'a Expr, operands: &'a [Expr], form: Span) {
        let needed = |want| Use::Needed(Need { want, form });
        if let Kind::Primitive(primitive) = operator.kind {
            // An optional parameter is compared with this, to see whether it was given.
            let is_missing =
                |expr: &Expr| matches!(&expr.kind, Kind::Constant(it) if it.is(&Value::UNDEFINED));
            for (position, operand) in operands.iter().enumerate() {
                let want = want(primitive, position).filter(|_| !operands.last().is_some_and(is_missing));
                self.visit(operand, want.map_or(Use::Free, needed));
            }
            return;
        }
        self.visit(operator, needed(Want::Procedure));
        let parameters = self.sorts.callee(operator, operands.len()).map_or(&[][..], |it| &it.parameters);
        for (position, operand) in operands.iter().enumerate() {
            self.visit(operand, parameters.get(position).map_or(Use::Free, |&var| Use::Passed(var, form)));
        }
    }

    fn clash(&mut self, expr: &'a Expr, usage: Use) -> Option<Clash<'a>> {
        let (need, sort) = (self.need(usage)?, self.sorts.sort(expr));
        // A named ranking is wrong where it is used. Other data is wrong where it is written, since
        // `(define hook #f)` and `(when hook (hook))` go together.
        let is_the_place = match sort {
            Sort::Constant(_) | Sort::Plain => expr.variable().is_none(),
            _ => !matches!(usage, Use::Named(_)),
        };
        (is_the_place && need.want.refuses(sort)).then_some(Clash { expr, sort, need })
    }

    fn need(&mut self, usage: Use) -> Option<Need> {
        match usage {
            Use::Free => None,
            Use::Needed(need) => Some(need),
            Use::Named(var) => self.need_of(var),
            Use::Passed(var, call) => self.need_of(var).map(|need| {
                if self.sources[need.form.file].built_in { Need { form: call, ..need } } else { need }
            }),
        }
    }

    /// What all the uses of a variable agree on. Passing it on as itself, in a loop, is no use.
    fn need_of(&mut self, var: Var) -> Option<Need> {
        if let Some(&known) = self.needs.get(&var) {
            return known;
        }
        self.needs.insert(var, None);
        let uses =
            self.of_variables.remove(&var).filter(|_| !self.program.variables[var.0 as usize].assigned)?;
        let uses = uses.into_iter().filter(|usage| !matches!(usage, Use::Passed(to, _) if *to == var));
        let needs = uses.map(|usage| self.need(usage).filter(|need| need.want != Want::Shown));
        let need = needs.collect::<Option<Vec<_>>>()?.into_iter().reduce(|first, other| {
            if first.want == other.want { first } else { Need { want: Want::Plain, ..first } }
        });
        self.needs.insert(var, need);
        need
    }
}

/// What a primitive does with its operand at `position`, if a ranking will not do there.
fn want(primitive: &Primitive, position: usize) -> Option<Want> {
    Some(match (primitive.name(), position) {
        ("#%print-results", _) | ("#%pr-first" | "#%pr-until", 1) => Want::Shown,
        ("#%pr-first", _) | ("#%explain", 1) => Want::Count,
        ("#%pr-until", _) => Want::Rank,
        ("not", _) => Want::Test,
        ("eq?" | "eqv?" | "equal?", _)
        | ("member" | "memq" | "memv" | "assoc" | "assq" | "assv", 0)
        | ("hash-ref", 1) => Want::Comparison,
        ("car" | "cdr" | "cadr" | "first" | "second" | "third" | "rest" | "last" | "reverse", _)
        | ("list-ref" | "vector-ref" | "#%sequence-start", _)
        | ("#%struct-ref" | "#%struct-is?", 1) => Want::Plain,
        _ if module(primitive).any(|part| matches!(part, "writing" | "format")) => Want::Text,
        ("void" | "ranking?" | "rank?", _) => return None,
        (name, _) if keeps_nothing(primitive) && !name.starts_with("#%") => Want::Plain,
        _ => return None,
    })
}
