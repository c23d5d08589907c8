//! Reading, rewriting and building the expressions of a session.

use ranked_runtime::primitive::{Effect, Primitive};
use ranked_runtime::value::Store;
use ranked_runtime::{Value, session};

use crate::ast::{Clause, Expr, Item, Kind, Lambda, Ranked, Var};
use crate::primitives::named;
use crate::source::Span;

impl Expr {
    /// Visits the outermost parts whose code may run later: lambdas and ranked forms.
    pub(super) fn each_deferred<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        match self.kind {
            Kind::Lambda(_) | Kind::Ranked(_) => visit(self),
            _ => self.each_child(|child| child.each_deferred(visit)),
        }
    }

    /// The variable that this reads or assigns.
    pub(super) fn mention(&self) -> Option<Var> {
        if let Kind::Var(var) | Kind::Set(var, _) = self.kind { Some(var) } else { None }
    }

    /// Whether it mentions `var` outside of any lambda.
    pub(super) fn needs_at_once(&self, var: Var) -> bool {
        let mut needs = self.mention() == Some(var);
        if !matches!(self.kind, Kind::Lambda(_)) {
            self.each_child(|child| needs |= child.needs_at_once(var));
        }
        needs
    }

    /// Whether it is a call of the primitive `name`.
    pub(super) fn is_call_of(&self, name: &str) -> bool {
        matches!(&self.kind, Kind::Call(operator, _)
            if matches!(operator.kind, Kind::Primitive(primitive) if primitive.name() == name))
    }

    /// The kind of data that it changes, if it is a primitive of the library's.
    pub(super) fn changes(&self) -> Option<Store> {
        match self.kind {
            Kind::Primitive(primitive @ &Primitive { effect: Effect::Changes(store), .. }) => {
                (primitive.name() != "#%cell-set!").then_some(store)
            }
            _ => None,
        }
    }

    /// Whether it makes the type of a struct.
    pub(crate) fn makes_type(&self) -> bool {
        self.is_call_of("#%make-struct-type")
    }

    /// Has `change` see this expression and all inside it, inner ones first.
    pub(super) fn rewrite(&mut self, change: &mut impl FnMut(&mut Self)) {
        let children: Vec<&mut Self> = match &mut self.kind {
            Kind::Constant(_) | Kind::Var(_) | Kind::Primitive(_) => Vec::new(),
            Kind::Set(_, value) => vec![value],
            Kind::If(parts) => parts.iter_mut().collect(),
            Kind::Call(operator, operands) => operands.iter_mut().chain([&mut **operator]).collect(),
            Kind::Lambda(lambda) => lambda.clauses.iter_mut().map(|clause| &mut clause.body).collect(),
            Kind::Let(bindings, body) => {
                bindings.iter_mut().map(|(_, value)| value).chain([&mut **body]).collect()
            }
            Kind::Block(items, result) => {
                items.iter_mut().map(Item::expr_mut).chain([&mut **result]).collect()
            }
            Kind::Ranked(form) => match &mut **form {
                Ranked::Truth(only) | Ranked::EitherOf(only) | Ranked::Normalise(only) => vec![only],
                Ranked::Cut(first, second) | Ranked::Limit(first, second) => vec![first, second],
                Ranked::Choice(_, arms) => arms.iter_mut().flat_map(|(rank, arm)| [rank, arm]).collect(),
                Ranked::Let(bindings, body) => {
                    bindings.iter_mut().map(|(_, source)| source).chain([body]).collect()
                }
            },
        };
        children.into_iter().for_each(|child| child.rewrite(change));
        change(self);
    }
}

impl Item {
    pub(super) fn expr_mut(&mut self) -> &mut Expr {
        match self {
            Self::Define(_, expr) | Self::Run(expr) => expr,
        }
    }
}

/// Makes expressions that have one place.
#[derive(Clone, Copy)]
pub(super) struct Builder(pub(super) Span);

impl Builder {
    pub(super) fn of(self, kind: Kind) -> Expr {
        Expr { kind, span: self.0 }
    }

    pub(super) fn constant(self, value: Value) -> Expr {
        self.of(Kind::Constant(value))
    }

    /// A call of a primitive of the session or of the library.
    pub(super) fn call(self, name: &str, operands: Vec<Expr>) -> Expr {
        self.apply(primitive(name), operands)
    }

    pub(super) fn apply(self, primitive: &'static Primitive, operands: Vec<Expr>) -> Expr {
        self.of(Kind::Call(Box::new(self.of(Kind::Primitive(primitive))), operands))
    }

    /// A procedure with no required parameters.
    pub(super) fn lambda(self, rest: Option<Var>, body: Expr) -> Expr {
        self.of(Kind::Lambda(Lambda {
            name: None,
            clauses: vec![Clause { parameters: Vec::new(), rest, body }],
        }))
    }
}

pub(super) fn primitive(name: &str) -> &'static Primitive {
    session::primitives().iter().find(|own| own.name() == name).unwrap_or_else(|| named(name))
}
