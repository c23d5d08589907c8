//! First-order code, which the flat and the CPS program share. They differ in their special forms.
//!
//! ```text
//! body ::= (let [x expr] … expr)
//! expr ::= (op atom …) | (if atom body body) | (join (label x …) body in body) | special
//! atom ::= x | 'datum
//! ```
//!
//! There are no nested procedures. A function that was one takes its free variables as further
//! parameters, under the same names. A join is a local function that is only ever jumped to.

use std::collections::BTreeSet;

use ranked_runtime::Value;
use ranked_runtime::primitive::Primitive;
use ranked_runtime::procedure::Arity;

use crate::ast::{Var, Variable};
use crate::source::Span;

/// What both programs say about their variables and procedures.
#[derive(Clone, Debug, Default)]
pub struct Tables {
    /// Indexed by [`Var`].
    pub variables: Vec<Variable>,
    /// The procedures that are used as values.
    pub procedures: Vec<Procedure>,
    /// The functions that make up the top level, in order.
    pub top_level: Vec<FunctionId>,
    /// What a Rust host can get at.
    pub exports: Vec<Exported>,
    /// The variables that stand for the results of code that is run for its effect.
    pub discarded: BTreeSet<Var>,
}

impl Tables {
    /// A new local variable.
    pub fn temporary(&mut self, name: &str, span: Span) -> Var {
        self.variables.push(Variable { name: name.to_owned(), span, assigned: false });
        Var(self.variables.len() as u32 - 1)
    }
}

impl std::ops::Index<Var> for Tables {
    type Output = Variable;

    fn index(&self, var: Var) -> &Variable {
        &self.variables[var.0 as usize]
    }
}

/// A value that a Rust host can get at.
#[derive(Clone, Debug)]
pub struct Exported {
    /// The name that it is provided under.
    pub name: String,
    /// Where it is defined.
    pub span: Span,
    /// Its parameters, if it is a procedure with a fixed number of them.
    pub parameters: Option<Vec<String>>,
    /// How to get it: an operation with no operands.
    pub value: Op,
}

/// The number of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionId(pub usize);

/// The number of a procedure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProcedureId(pub usize);

/// A function, which is called by name.
#[derive(Debug)]
pub struct Function<X> {
    /// Its name in the source.
    pub name: String,
    /// Its own parameters, then its free variables.
    pub parameters: Vec<Var>,
    /// The body.
    pub body: Body<X>,
    /// Whether it has been cut out of a function that was too large, and has to stay out of it.
    pub is_piece: bool,
}

/// Code that can be made a value.
#[derive(Clone, Debug)]
pub enum Procedure {
    /// A primitive.
    Primitive(&'static Primitive),
    /// A lambda.
    Lambda {
        /// The name that it prints with.
        name: String,
        /// The function for each number of arguments. Further arguments come as one list.
        clauses: Vec<(Arity, FunctionId)>,
        /// The free variables of all the clauses.
        captured: Vec<Var>,
        /// Whether its closure is built anew each time that its name is used.
        rebuilt: bool,
    },
}

impl Procedure {
    /// The functions that a call of it can run.
    pub fn functions(&self) -> impl Iterator<Item = FunctionId> {
        let clauses = if let Self::Lambda { clauses, .. } = self { &clauses[..] } else { &[] };
        clauses.iter().map(|&(_, function)| function)
    }

    /// The function that a call with `count` arguments runs, and how many of them it names.
    pub fn clause(&self, count: usize) -> Option<(usize, FunctionId)> {
        let Self::Lambda { clauses, .. } = self else { return None };
        clauses
            .iter()
            .find(|(arity, _)| arity.includes(count))
            .map(|&(arity, function)| (arity.min, function))
    }

    /// Whether it can be called with `count` arguments.
    pub fn takes(&self, count: usize) -> bool {
        match self {
            Self::Primitive(primitive) => primitive.arity().includes(count),
            Self::Lambda { clauses, .. } => clauses.iter().any(|(arity, _)| arity.includes(count)),
        }
    }
}

/// Bindings in order, then a result.
#[derive(Debug)]
pub struct Body<X> {
    /// The bindings.
    pub steps: Vec<(Var, Expr<X>)>,
    /// The result.
    pub tail: Box<Expr<X>>,
}

/// An expression and its place.
#[derive(Debug)]
pub struct Expr<X> {
    /// The expression.
    pub kind: Kind<X>,
    /// Its place.
    pub span: Span,
}

/// The forms of expression.
#[derive(Debug)]
pub enum Kind<X> {
    /// An operation on values that have been computed.
    Op(Op, Vec<Atom>),
    /// A test and two branches.
    If(Atom, Body<X>, Body<X>),
    /// Code that may jump to a label.
    Join(Join<X>),
    /// A form of this stage's own.
    Special(X),
}

/// A label with its code, and the code that is run first.
#[derive(Debug)]
pub struct Join<X> {
    /// The label.
    pub label: Var,
    /// What a jump binds.
    pub parameters: Vec<Var>,
    /// What a jump runs. It may jump to the label again.
    pub target: Body<X>,
    /// What is run first.
    pub entry: Body<X>,
}

/// A value that needs no computing.
#[derive(Clone, Debug)]
pub enum Atom {
    /// A local variable.
    Local(Var),
    /// A constant.
    Constant(Value),
}

impl Atom {
    /// The variable, if it is one.
    pub fn local(&self) -> Option<Var> {
        if let Self::Local(var) = self { Some(*var) } else { None }
    }

    /// The constant, if it is one.
    pub fn constant(&self) -> Option<&Value> {
        if let Self::Constant(value) = self { Some(value) } else { None }
    }
}

/// What can be done to operands.
#[derive(Clone, Copy, Debug)]
pub enum Op {
    /// The operand itself.
    Copy,
    /// Calls a primitive.
    Primitive(&'static Primitive),
    /// Calls a function.
    Call(FunctionId),
    /// Calls the first operand on the others.
    Apply,
    /// Makes a procedure a value. The operands are what it captures.
    Closure(ProcedureId),
    /// Goes on at a join. Always in tail position with respect to it.
    Jump(Var),
    /// Reads a global.
    Global(Var),
    /// Gives a global its first value, or a new one.
    SetGlobal(Var, Write),
    /// Makes the cell of this variable.
    Cell(Var),
    /// Reads the cell of this variable.
    ReadCell(Var),
    /// Gives the cell in the first operand its first value, or a new one.
    SetCell(Write),
    /// The operand, unless it shows that this variable is not defined yet.
    Defined(Var),
}

/// Why a variable is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Write {
    /// Its definition runs.
    Define,
    /// `set!`.
    Assign,
}

/// What generic code has to know about a stage's special forms.
pub trait Special: Sized {
    /// The operands.
    fn atoms(&self) -> Vec<&Atom>;
    /// The code inside.
    fn bodies(&self) -> Vec<&Body<Self>>;
    /// The variables that it binds.
    fn bound(&self) -> Vec<Var>;
}

impl<X> Expr<X> {
    /// An operation.
    pub fn op(op: Op, operands: Vec<Atom>, span: Span) -> Self {
        Self { kind: Kind::Op(op, operands), span }
    }

    /// The name and the operands, if this calls a primitive.
    pub fn primitive(&self) -> Option<(&'static str, &[Atom])> {
        if let Kind::Op(Op::Primitive(primitive), operands) = &self.kind {
            Some((primitive.name(), operands))
        } else {
            None
        }
    }

    /// Visits each expression that can give this one its result. Jumps are among them.
    pub fn each_tail<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        match &self.kind {
            Kind::If(_, first, second) | Kind::Join(Join { target: first, entry: second, .. }) => {
                first.tail.each_tail(visit);
                second.tail.each_tail(visit);
            }
            Kind::Op(..) | Kind::Special(_) => visit(self),
        }
    }

    /// Whether `test` holds of some expression that can give this one its result.
    pub fn any_tail(&self, mut test: impl FnMut(&Self) -> bool) -> bool {
        let mut found = false;
        self.each_tail(&mut |tail| found = found || test(tail));
        found
    }
}

impl<X: Special> Expr<X> {
    /// The operands, not counting those of the code inside.
    pub fn atoms(&self) -> Vec<&Atom> {
        match &self.kind {
            Kind::Op(_, operands) => operands.iter().collect(),
            Kind::If(test, ..) => vec![test],
            Kind::Join(_) => Vec::new(),
            Kind::Special(form) => form.atoms(),
        }
    }

    /// The code inside.
    pub fn bodies(&self) -> Vec<&Body<X>> {
        match &self.kind {
            Kind::Op(..) => Vec::new(),
            Kind::If(_, yes, no) => vec![yes, no],
            Kind::Join(join) => vec![&join.entry, &join.target],
            Kind::Special(form) => form.bodies(),
        }
    }
}

impl<X> Body<X> {
    /// Bindings in order, then a result.
    pub fn new(steps: Vec<(Var, Expr<X>)>, tail: Expr<X>) -> Self {
        Self { steps, tail: Box::new(tail) }
    }
}

impl<X: Special> Body<X> {
    /// Visits every expression, outer ones first, with the variable that it is bound to.
    pub fn each_expr<'a>(&'a self, visit: &mut impl FnMut(Option<Var>, &'a Expr<X>)) {
        for (var, expr) in
            self.steps.iter().map(|(var, expr)| (Some(*var), expr)).chain([(None, &*self.tail)])
        {
            visit(var, expr);
            expr.bodies().into_iter().for_each(|body| body.each_expr(visit));
        }
    }

    /// The number of its expressions.
    pub fn size(&self) -> usize {
        let mut size = 0;
        self.each_expr(&mut |_, _| size += 1);
        size
    }

    /// The local variables that it reads, and those that it binds.
    pub fn variables(&self) -> (BTreeSet<Var>, BTreeSet<Var>) {
        let (mut read, mut bound) = (BTreeSet::new(), BTreeSet::new());
        self.each_expr(&mut |var, expr| {
            bound.extend(var);
            read.extend(expr.atoms().into_iter().filter_map(Atom::local));
            match &expr.kind {
                Kind::Join(join) => bound.extend(&join.parameters),
                Kind::Special(form) => bound.extend(form.bound()),
                Kind::Op(..) | Kind::If(..) => {}
            }
        });
        (read, bound)
    }

    /// The local variables that it reads and does not bind.
    pub fn free_variables(&self) -> BTreeSet<Var> {
        let (read, bound) = self.variables();
        &read - &bound
    }
}
