//! The flat program: first-order [code](crate::code) in which rankings are still expressions.
//!
//! ```text
//! special ::= (! atom) | (either-of atom) | (choice [atom body] …) | (choice-of atom 'datum …)
//!           | (rlet ([x body] …) body) | (normalise body) | (cut atom body) | (limit atom body)
//!           | (probe body) | (recall atom body) | (asked body) | (tabled body)
//! ```

use ranked_runtime::Value;
use ranked_runtime::graph::Measure;

use crate::ast::Var;
use crate::code::{self, Atom, Special, Tables};
use crate::source::Span;

/// The most arms that a [`Ranked::Choice`] has.
pub const MAX_ARMS: usize = 32;
/// A function with more expressions than this is cut up. That costs it some speed, so few are.
pub const MAX_SIZE: usize = 600;

/// A flat program. Every function in it can be reached.
#[derive(Debug)]
pub struct Program {
    /// Its variables and procedures.
    pub tables: Tables,
    /// Indexed by [`FunctionId`](code::FunctionId).
    pub functions: Vec<Function>,
}

/// A function of a flat program.
pub type Function = code::Function<Ranked>;
/// A body of a flat program.
pub type Body = code::Body<Ranked>;
/// An expression of a flat program.
pub type Expr = code::Expr<Ranked>;

/// A form that makes a ranking. Each body in it is an R-expression.
#[derive(Debug)]
pub enum Ranked {
    /// The value, at rank 0.
    Truth(Atom),
    /// Each element of a list, at rank 0, or each outcome of a distribution.
    EitherOf(Atom),
    /// Arms, which wait, with their weights.
    Choice(Measure, Vec<(Atom, Body)>),
    /// A list of weights, and the constant that has each.
    ChoiceOf(Measure, Atom, Vec<(Value, Span)>),
    /// Sources that do not see each other, and a body, which waits.
    Let(Vec<(Var, Body)>, Body),
    /// The ranking less its least rank.
    Normalise(Body),
    /// The same, up to a rank.
    Cut(Atom, Body),
    /// The first values of the normalised ranking.
    Limit(Atom, Body),
    /// Void at rank 0 if the ranking has a value, and otherwise nothing. The world stays as it is.
    Probe(Body),
    /// A world variable, and its prior, which waits.
    Recall(Atom, Body),
    /// The operand of a question: its values are asked for at once.
    Asked(Body),
    /// Code that the user vouches to be pure.
    Tabled(Body),
}

impl Ranked {
    /// The operands that are evaluated when the form is.
    pub fn eager(&self) -> Vec<&Body> {
        match self {
            Self::Let(bindings, _) => bindings.iter().map(|(_, source)| source).collect(),
            Self::Normalise(body) | Self::Cut(_, body) | Self::Limit(_, body) | Self::Probe(body) => {
                vec![body]
            }
            _ => Vec::new(),
        }
    }

    pub(crate) fn bodies_mut(&mut self) -> Vec<&mut Body> {
        match self {
            Self::Truth(_) | Self::EitherOf(_) | Self::ChoiceOf(..) => Vec::new(),
            Self::Choice(_, arms) => arms.iter_mut().map(|(_, arm)| arm).collect(),
            Self::Let(bindings, body) => {
                bindings.iter_mut().map(|(_, source)| source).chain([body]).collect()
            }
            Self::Normalise(body)
            | Self::Cut(_, body)
            | Self::Limit(_, body)
            | Self::Recall(_, body)
            | Self::Probe(body)
            | Self::Asked(body)
            | Self::Tabled(body) => vec![body],
        }
    }
}

impl Special for Ranked {
    fn atoms(&self) -> Vec<&Atom> {
        match self {
            Self::Truth(atom)
            | Self::EitherOf(atom)
            | Self::ChoiceOf(_, atom, _)
            | Self::Cut(atom, _)
            | Self::Limit(atom, _)
            | Self::Recall(atom, _) => vec![atom],
            Self::Choice(_, arms) => arms.iter().map(|(rank, _)| rank).collect(),
            Self::Let(..) | Self::Normalise(_) | Self::Probe(_) | Self::Asked(_) | Self::Tabled(_) => {
                Vec::new()
            }
        }
    }

    fn bodies(&self) -> Vec<&Body> {
        match self {
            Self::Truth(_) | Self::EitherOf(_) | Self::ChoiceOf(..) => Vec::new(),
            Self::Choice(_, arms) => arms.iter().map(|(_, arm)| arm).collect(),
            Self::Let(bindings, body) => bindings.iter().map(|(_, source)| source).chain([body]).collect(),
            Self::Normalise(body)
            | Self::Cut(_, body)
            | Self::Limit(_, body)
            | Self::Recall(_, body)
            | Self::Probe(body)
            | Self::Asked(body)
            | Self::Tabled(body) => vec![body],
        }
    }

    fn bound(&self) -> Vec<Var> {
        if let Self::Let(bindings, _) = self {
            bindings.iter().map(|&(var, _)| var).collect()
        } else {
            Vec::new()
        }
    }
}
