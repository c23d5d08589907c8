//! The CPS program: plain [code](crate::code) in direct style, and ranked code cut into blocks.
//!
//! A block has a continuation, `k`, and returns nothing: each way through it ends in a step.
//!
//! ```text
//! special ::= (ranking target)                 in direct code: a block as a value
//!           | (done) | (pass atom) | (give atom) | (each atom) | (choice-of atom 'datum …)
//!           | (later atom arm body)            leaves the arm to wait, then goes on
//!           | (bind target body)               runs the body with the block in front of k
//!           | (how target)                     goes on to a block
//! target  ::= (block atom …)
//! ```

use std::collections::BTreeSet;

use ranked_runtime::Value;
use ranked_runtime::graph::{Measure, Purity};
use rustc_hash::FxHashMap;

use crate::analyse::{Effect, Reaches};
use crate::ast::Var;
use crate::code::{self, Atom, ProcedureId, Special, Tables};
use crate::source::Span;

/// A CPS program. Every function and block in it can be reached.
pub struct Program {
    /// Its variables and procedures.
    pub tables: Tables,
    /// Indexed by [`FunctionId`](code::FunctionId).
    pub functions: Vec<Function>,
    /// Indexed by [`BlockId`].
    pub blocks: Vec<Block>,
    /// For each variable that is applied, the procedures that it can be, if they are all known.
    pub callees: FxHashMap<Var, Vec<ProcedureId>>,
    /// The procedures that any other call may reach.
    pub unknown_callees: BTreeSet<ProcedureId>,
    /// The thunks of its promises, streams and sequences.
    pub thunks: Vec<ProcedureId>,
    /// The kinds of data that it changes.
    pub changes: Vec<ranked_runtime::value::Store>,
    /// Whether it tells the searches what it reads and changes.
    pub is_watched: bool,
    /// What its code can reach by name, if the runtime may have to know.
    pub reaches: Option<Reaches>,
}

/// A function of a CPS program.
pub type Function = code::Function<Step>;
/// A body of a CPS program.
pub type Body = code::Body<Step>;
/// An expression of a CPS program.
pub type Expr = code::Expr<Step>;

/// The number of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlockId(pub usize);

/// A piece of ranked code.
#[derive(Debug)]
pub struct Block {
    /// A name for it, after the function that it is part of.
    pub name: String,
    /// Its live variables.
    pub variables: Vec<Var>,
    /// The variable that it binds, if it follows a binding.
    pub value: Option<Var>,
    /// The code.
    pub body: Body,
    /// What it does besides giving values.
    pub effect: Effect,
    /// Whether it pays to merge the arrivals at it. If it binds nothing: whether it is the code of a
    /// ranking, or of a `limit`, that can lead to another like it.
    pub merges: bool,
    /// Whether it is impure only if some procedure that it is given is.
    pub is_open: bool,
    /// Its place.
    pub span: Span,
}

impl Block {
    /// Whether it gives one value at no extra rank, unless it raises.
    pub fn is_certain(&self) -> bool {
        !self
            .body
            .tail
            .any_tail(|end| !matches!(end.kind, code::Kind::Special(Step::Pass(_)) | code::Kind::Op(..)))
    }

    /// Whether the search may take liberties with it, in some states at least.
    pub fn may_be_pure(&self) -> bool {
        self.is_open || self.effect.purity != Purity::Impure
    }
}

/// A block, and the values of its variables.
#[derive(Clone, Debug)]
pub struct Target {
    /// The block.
    pub block: BlockId,
    /// The values.
    pub variables: Vec<Atom>,
}

/// A step of the search.
#[derive(Debug)]
pub enum Step {
    /// The ranking that a block gives, as a value.
    Ranking(Target),
    /// Gives nothing.
    Done,
    /// Gives this very value.
    Pass(Atom),
    /// Gives the values of a ranking, or a plain value.
    Give(Atom),
    /// Gives each element of a list, or each outcome of a distribution.
    Each(Atom),
    /// Gives each constant with the weight that a list has for it.
    ChoiceOf(Measure, Atom, Vec<(Value, Span)>),
    /// Leaves an arm to wait, with a weight, then goes on. The span is the arm's.
    Later(Measure, Atom, Arm, Body, Span),
    /// Runs the body, and then the block on each value that it gives.
    Bind(Target, Body),
    /// Goes on to a block.
    Go(How, Target),
}

/// An arm that waits.
#[derive(Debug)]
pub enum Arm {
    /// Code.
    Block(Target),
    /// A value that is no ranking.
    Plain(Atom),
    /// A value that may be a ranking.
    Value(Atom),
}

/// A way to go on to a block. Each is one of the runtime's `End`s.
#[derive(Debug)]
pub enum How {
    /// Just run it.
    Enter,
    /// Merge with equal calls that have the same continuation.
    Jump,
    /// Table it.
    Call,
    /// Table it if none of its arguments is only carried, and otherwise jump.
    Share,
    /// Normalise its values.
    Normalise,
    /// Normalise its values, and cut them at this rank.
    Cut(Atom),
    /// Normalise its values, and take this many.
    Limit(Atom),
    /// Give void if it has a value.
    Probe,
    /// Use it as the prior of this world variable.
    Recall(Atom),
}

impl How {
    /// The operand, if it has one.
    pub fn operand(&self) -> Option<&Atom> {
        match self {
            Self::Enter | Self::Jump | Self::Call | Self::Share | Self::Normalise | Self::Probe => None,
            Self::Cut(operand) | Self::Limit(operand) | Self::Recall(operand) => Some(operand),
        }
    }

    /// Its name.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Enter => "enter",
            Self::Jump => "jump",
            Self::Call => "call",
            Self::Share => "share",
            Self::Normalise => "normalise",
            Self::Cut(_) => "cut",
            Self::Limit(_) => "limit",
            Self::Probe => "probe",
            Self::Recall(_) => "recall",
        }
    }
}

impl Special for Step {
    fn atoms(&self) -> Vec<&Atom> {
        match self {
            Self::Done => Vec::new(),
            Self::Pass(atom) | Self::Give(atom) | Self::Each(atom) | Self::ChoiceOf(_, atom, _) => vec![atom],
            Self::Ranking(target) | Self::Bind(target, _) => target.variables.iter().collect(),
            Self::Later(_, rank, Arm::Block(target), ..) => target.variables.iter().chain([rank]).collect(),
            Self::Later(_, rank, Arm::Plain(value) | Arm::Value(value), ..) => vec![rank, value],
            Self::Go(how, target) => target.variables.iter().chain(how.operand()).collect(),
        }
    }

    fn bodies(&self) -> Vec<&Body> {
        if let Self::Later(.., body, _) | Self::Bind(_, body) = self { vec![body] } else { Vec::new() }
    }

    fn bound(&self) -> Vec<Var> {
        Vec::new()
    }
}
