//! Walking the expanded program.

use ranked_runtime::Value;
use ranked_runtime::procedure::Arity;

use crate::ast::{Clause, Expr, Item, Kind, Program, Ranked};

impl Program {
    /// Visits every expression, outer ones first.
    pub fn each_part<'a>(&'a self, mut visit: impl FnMut(&'a Expr)) {
        self.items.iter().for_each(|item| item.expr().each_part(&mut visit));
    }
}

impl Item {
    /// The expression that the item evaluates.
    pub fn expr(&self) -> &Expr {
        match self {
            Self::Define(_, expr) | Self::Run(expr) => expr,
        }
    }
}

impl Clause {
    /// How many arguments it takes.
    pub fn arity(&self) -> Arity {
        let count = self.parameters.len();
        if self.rest.is_some() { Arity::at_least(count) } else { Arity::exactly(count) }
    }

    /// Whether it takes `count` arguments and no other number.
    pub fn takes_exactly(&self, count: usize) -> bool {
        self.arity() == Arity::exactly(count)
    }
}

impl Expr {
    /// The constant, if it is one that can be an element of quoted data.
    pub fn constant(&self) -> Option<&Value> {
        let Kind::Constant(value) = &self.kind else { return None };
        Some(value).filter(|value| ![Value::VOID, Value::EOF, Value::UNDEFINED].contains(value))
    }

    /// Its only value as an R-expression, if that is such a constant.
    pub fn datum(&self) -> Option<&Value> {
        let Kind::Ranked(form) = &self.kind else { return self.constant() };
        if let Ranked::Truth(value) = &**form { value.constant() } else { None }
    }

    /// Visits this expression and all inside it, outer ones first.
    pub fn each_part<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.each_child(|child| child.each_part(visit));
    }

    /// Visits each expression directly inside this one.
    pub fn each_child<'a>(&'a self, mut visit: impl FnMut(&'a Self)) {
        match &self.kind {
            Kind::Constant(_) | Kind::Var(_) | Kind::Primitive(_) => {}
            Kind::Set(_, value) => visit(value),
            Kind::If(parts) => parts.iter().for_each(visit),
            Kind::Call(operator, operands) => [&**operator].into_iter().chain(operands).for_each(visit),
            Kind::Lambda(lambda) => lambda.clauses.iter().for_each(|clause| visit(&clause.body)),
            Kind::Let(bindings, body) => {
                bindings.iter().map(|(_, value)| value).chain([&**body]).for_each(visit)
            }
            Kind::Block(items, result) => items.iter().map(Item::expr).chain([&**result]).for_each(visit),
            Kind::Ranked(form) => match &**form {
                Ranked::Truth(only) | Ranked::EitherOf(only) | Ranked::Normalise(only) => visit(only),
                Ranked::Cut(first, second) | Ranked::Limit(first, second) => {
                    [first, second].into_iter().for_each(visit)
                }
                Ranked::Choice(_, arms) => arms.iter().flat_map(|(rank, arm)| [rank, arm]).for_each(visit),
                Ranked::Let(bindings, body) => {
                    bindings.iter().map(|(_, source)| source).chain([body]).for_each(visit)
                }
            },
        }
    }
}
