//! What an expression is sure to give, as far as its definitions show. Parameters are unknown.

use ranked_runtime::Value;
use ranked_runtime::primitive::Primitive;
use rustc_hash::FxHashMap;

use crate::ast::{Clause, Expr, Item, Kind, Lambda, Program, Ranked, Var};
use crate::primitives::keeps_nothing;
use crate::source::Span;

/// What a value is sure to be.
#[derive(Clone, Copy)]
pub(super) enum Sort<'a> {
    /// Anything.
    Unknown,
    /// There is none: the code raises, or calls itself again.
    Never,
    Constant(&'a Value),
    /// A number, a truth value or some text, which is computed.
    Plain,
    /// A procedure, with its code unless it is a primitive.
    Procedure(Option<&'a Lambda>),
    /// Data with a ranking in it, which was written at this place.
    Holder(Span),
    /// A ranking. If some of its values hold another, this is the place of that.
    Ranking(Option<Span>),
}

impl Sort<'_> {
    /// The place of a ranking that printing this would show as `#<ranking>`.
    pub(super) fn stray(self) -> Option<Span> {
        match self {
            Self::Holder(span) => Some(span),
            Self::Ranking(stray) => stray,
            _ => None,
        }
    }

    /// The place of a ranking that would be in data made of this, which is written at `span`.
    fn stray_as_part(self, span: Span) -> Option<Span> {
        if let Self::Ranking(_) = self { Some(span) } else { self.stray() }
    }

    /// The sort of a value that is one or the other.
    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Never, only) | (only, Self::Never) => only,
            (Self::Ranking(a), Self::Ranking(b)) => Self::Ranking(a.or(b)),
            (Self::Holder(span), Self::Holder(_)) => Self::Holder(span),
            (Self::Holder(span), Self::Constant(end)) | (Self::Constant(end), Self::Holder(span))
                if end.is(&Value::NULL) =>
            {
                Self::Holder(span)
            }
            _ => Self::Unknown,
        }
    }
}

/// Where a variable gets its value.
#[derive(Clone, Copy)]
enum Origin<'a> {
    /// From `define` or `let`.
    Definition(&'a Expr),
    /// From a ranked let.
    Source(&'a Expr),
}

/// Finds sorts on demand. What depends on itself counts as unknown, unless by a direct tail call.
pub(super) struct Sorts<'a> {
    /// Only of variables that are never assigned.
    origins: FxHashMap<Var, Origin<'a>>,
    variables: FxHashMap<Var, Sort<'a>>,
    results: FxHashMap<*const Clause, Sort<'a>>,
}

impl<'a> Sorts<'a> {
    pub(super) fn of(program: &'a Program) -> Self {
        let definitions = |items: &'a [Item]| {
            items.iter().filter_map(|item| match item {
                Item::Define(var, value) => Some((*var, Origin::Definition(value))),
                Item::Run(_) => None,
            })
        };
        let mut origins: FxHashMap<_, _> = definitions(&program.items).collect();
        program.each_part(|expr| match &expr.kind {
            Kind::Block(items, _) => origins.extend(definitions(items)),
            Kind::Let(bindings, _) => {
                origins.extend(bindings.iter().map(|(var, value)| (*var, Origin::Definition(value))))
            }
            Kind::Ranked(form) => {
                if let Ranked::Let(bindings, _) = &**form {
                    origins.extend(bindings.iter().map(|(var, source)| (*var, Origin::Source(source))));
                }
            }
            _ => {}
        });
        origins.retain(|var, _| !program.variables[var.0 as usize].assigned);
        Self { origins, variables: FxHashMap::default(), results: FxHashMap::default() }
    }

    /// The expression that `define` or `let` gives the variable for good.
    pub(super) fn definition(&self, var: Var) -> Option<&'a Expr> {
        if let Origin::Definition(value) = self.origins.get(&var)? { Some(value) } else { None }
    }

    /// The clause that a call of `operator` with `count` operands is sure to run.
    pub(super) fn callee(&mut self, operator: &'a Expr, count: usize) -> Option<&'a Clause> {
        let Sort::Procedure(Some(lambda)) = self.sort(operator) else { return None };
        lambda.clauses.iter().find(|clause| clause.arity().includes(count))
    }

    pub(super) fn sort(&mut self, expr: &'a Expr) -> Sort<'a> {
        self.tail(expr, None)
    }

    /// The sort of `expr`, which gives its result to the clause `owner`, if to any.
    fn tail(&mut self, expr: &'a Expr, owner: Option<&'a Clause>) -> Sort<'a> {
        match &expr.kind {
            Kind::Constant(value) => Sort::Constant(value),
            Kind::Var(var) => self.variable(*var),
            Kind::Primitive(_) => Sort::Procedure(None),
            Kind::Lambda(lambda) => Sort::Procedure(Some(lambda)),
            Kind::Set(..) => Sort::Unknown,
            Kind::If(parts) => self.tail(&parts[1], owner).or(self.tail(&parts[2], owner)),
            Kind::Let(_, result) | Kind::Block(_, result) => self.tail(result, owner),
            Kind::Ranked(form) => Sort::Ranking(self.stray_in(form)),
            Kind::Call(operator, operands) => match operator.kind {
                Kind::Primitive(primitive) => self.primitive(primitive, operands),
                _ => match self.callee(operator, operands.len()) {
                    Some(clause) if owner.is_some_and(|owner| std::ptr::eq(owner, clause)) => Sort::Never,
                    Some(clause) => self.result(clause),
                    None => Sort::Unknown,
                },
            },
        }
    }

    fn variable(&mut self, var: Var) -> Sort<'a> {
        let Some(&origin) = self.origins.get(&var) else { return Sort::Unknown };
        if let Some(&known) = self.variables.get(&var) {
            return known;
        }
        self.variables.insert(var, Sort::Unknown);
        let sort = match origin {
            Origin::Definition(value) => self.sort(value),
            Origin::Source(source) => self.sort(source).stray().map_or(Sort::Unknown, Sort::Holder),
        };
        self.variables.insert(var, sort);
        sort
    }

    fn result(&mut self, clause: &'a Clause) -> Sort<'a> {
        if let Some(&known) = self.results.get(&(clause as _)) {
            return known;
        }
        self.results.insert(clause, Sort::Unknown);
        let sort = self.tail(&clause.body, Some(clause));
        self.results.insert(clause, sort);
        sort
    }

    fn primitive(&mut self, primitive: &Primitive, operands: &'a [Expr]) -> Sort<'a> {
        let stray = match (primitive.name(), operands) {
            ("#%recall", _) => return Sort::Ranking(None),
            ("#%asked" | "#%tabled" | "#%probe", [marked]) => return self.sort(marked),
            ("error" | "raise" | "#%no-match", _) => return Sort::Never,
            ("cons" | "list" | "list*" | "vector", parts) => {
                parts.iter().find_map(|part| self.sort(part).stray_as_part(part.span))
            }
            ("map", [procedure, lists @ ..]) => (self.callee(procedure, lists.len()))
                .and_then(|clause| self.result(clause).stray_as_part(procedure.span)),
            (name, _) if keeps_nothing(primitive) && !name.starts_with("#%") => return Sort::Plain,
            _ => None,
        };
        stray.map_or(Sort::Unknown, Sort::Holder)
    }

    /// The place of a ranking that some value of `form` holds.
    fn stray_in(&mut self, form: &'a Ranked) -> Option<Span> {
        match form {
            Ranked::EitherOf(_) => None,
            Ranked::Choice(_, arms) => arms.iter().find_map(|(_, arm)| self.sort(arm).stray()),
            Ranked::Truth(inner)
            | Ranked::Let(_, inner)
            | Ranked::Normalise(inner)
            | Ranked::Cut(_, inner)
            | Ranked::Limit(_, inner) => self.sort(inner).stray(),
        }
    }
}
