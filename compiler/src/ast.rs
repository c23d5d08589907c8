//! The expanded program: no macros or modules are left, and every name is resolved.
//!
//! ```text
//! program ::= item …
//! item    ::= (define x e) | e
//! e       ::= 'datum | x | primitive | (set! x e) | (if e e e) | (e e …)
//!           | (lambda [(x … . x) e] …) | (let ([x e] …) e) | (block item … e)
//!           | (! e) | (either-of e) | (choice measure [e e] …) | (rlet ([x e] …) e)
//!           | (normalise e) | (cut e e) | (limit e e)
//! ```
//!
//! Each variable is bound exactly once.

use ranked_runtime::Value;
use ranked_runtime::graph::Measure;
use ranked_runtime::primitive::Primitive;

use crate::source::Span;

/// A whole program, with the files that it requires and the parts of the prelude that it uses.
#[derive(Debug)]
pub struct Program {
    /// What is known of each variable, indexed by [`Var`].
    pub variables: Vec<Variable>,
    /// The top-level items, in the order in which they run. Their variables are the globals.
    pub items: Vec<Item>,
    /// The globals that a Rust host can call, with the names that they are provided under.
    pub exports: Vec<(String, Var)>,
}

/// A variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(pub u32);

/// What is known of a variable.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Its name in the source. Others may have the same.
    pub name: String,
    /// Where it is bound.
    pub span: Span,
    /// Whether some `set!` names it.
    pub assigned: bool,
}

/// A step of a block or of the top level. A definition is in scope in the whole of it.
#[derive(Clone, Debug)]
pub enum Item {
    /// Gives the variable its value.
    Define(Var, Expr),
    /// Evaluates an expression and ignores the result.
    Run(Expr),
}

/// An expression and its place. What a prelude macro wrote has the place of the macro's use.
#[derive(Clone, Debug)]
pub struct Expr {
    /// The expression.
    pub kind: Kind,
    /// Its place.
    pub span: Span,
}

/// The forms of expression.
#[derive(Clone, Debug)]
pub enum Kind {
    /// A datum that can be written and read back, or void, eof or `Value::UNDEFINED`.
    Constant(Value),
    /// A variable.
    Var(Var),
    /// A primitive, as an operator or as a value.
    Primitive(&'static Primitive),
    /// An assignment.
    Set(Var, Box<Expr>),
    /// The test and the two branches.
    If(Box<[Expr; 3]>),
    /// The operator and the operands, evaluated from left to right.
    Call(Box<Expr>, Vec<Expr>),
    /// A procedure.
    Lambda(Lambda),
    /// Bindings that do not see each other, and the body.
    Let(Vec<(Var, Expr)>, Box<Expr>),
    /// Definitions and effects in order, as in `letrec*`, and then the result.
    Block(Vec<Item>, Box<Expr>),
    /// A form that makes a ranking.
    Ranked(Box<Ranked>),
}

/// A procedure. A call runs the first clause that takes its number of arguments.
#[derive(Clone, Debug)]
pub struct Lambda {
    /// The name that it prints with.
    pub name: Option<String>,
    /// The clauses.
    pub clauses: Vec<Clause>,
}

/// One clause of a procedure.
#[derive(Clone, Debug)]
pub struct Clause {
    /// The required parameters.
    pub parameters: Vec<Var>,
    /// The parameter that gets a list of further arguments.
    pub rest: Option<Var>,
    /// The body.
    pub body: Expr,
}

/// The forms from which every ranking is made. Only the arms of a choice and the body of a ranked
/// let wait; every other operand is evaluated when the form is.
#[derive(Clone, Debug)]
pub enum Ranked {
    /// `(#%truth e)`: the value of `e`, at rank 0.
    Truth(Expr),
    /// `(#%either-of e)`: each element of a list at rank 0, or each outcome of a distribution.
    EitherOf(Expr),
    /// The values of each arm, with its weight: `(#%choice [0 arm] …)`, `(#%surprise [rank arm] …)`
    /// or `(#%dist [probability arm] …)`.
    Choice(Measure, Vec<(Expr, Expr)>),
    /// `(#%rlet ([x e] …) body)`: the body for each combination of values, whose ranks add up.
    Let(Vec<(Var, Expr)>, Expr),
    /// `(#%normalise e)`: the ranking less its least rank.
    Normalise(Expr),
    /// `(#%cut rank e)`: of the normalised ranking, the values up to a rank.
    Cut(Expr, Expr),
    /// `(#%limit count e)`: of the normalised ranking, the first values.
    Limit(Expr, Expr),
}
