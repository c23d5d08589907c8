//! Facts about a program, each kind a value of its own.
//!
//! Lowering reads an [`Analysis`] of the flat program. Generation reads the [`Demands`] and the
//! [`Equalities`] of the CPS program, which tell the search what to merge on and what to test early.

mod callees;
mod calls;
mod demands;
mod effects;
mod equalities;
mod grounding;
mod handlers;
mod lending;
mod links;
mod plurals;
mod raises;
mod rankings;
mod reaches;

pub use calls::Cycles;
pub use demands::Demands;
pub use effects::{Effect, Effects};
pub use equalities::{Data, Equalities, Test, is_gives};
pub use grounding::Grounding;
pub use lending::Lending;
pub use links::{Links, Unit};
pub use raises::Raises;
pub use rankings::Rankings;
pub use reaches::{Reach, Reaches, Variable};

use rustc_hash::FxHashSet;

use crate::Options;
use crate::ast::Var;
use crate::code::FunctionId;
use crate::expand::Mode;
use crate::flat::{Function, Program};
use crate::source::Sources;

/// What is known about a flat program.
pub struct Analysis {
    /// Which functions call each other.
    pub recursion: Cycles,
    /// Which functions call each other in tail position.
    pub tail_recursion: Cycles,
    /// Where rankings can be.
    pub rankings: Rankings,
    /// What code does besides giving values.
    pub effects: Effects,
    /// Which rankings need no normalising.
    pub grounding: Grounding,
    /// The functions that may run inside a handler.
    pub handled: FxHashSet<FunctionId>,
    /// The variables that may be bound to several values by mistake.
    pub plurals: FxHashSet<Var>,
    /// Whether other programs may run its code.
    pub is_library: bool,
    /// Whether a search may have to know what it reads and changes.
    pub is_watched: bool,
}

/// Analyses `program`. Unless it is to be optimised, all code is taken to be impure.
pub fn analyse(program: &Program, sources: &Sources, options: &Options) -> Analysis {
    let recursion = Cycles::of_calls(&program.functions);
    let rankings = Rankings::of(program);
    let effects = Effects::of(program, &rankings, options.optimise);
    let is_library = matches!(options.mode, Mode::Library) || !program.tables.exports.is_empty();
    let grounding = Grounding::of(program, &recursion, &rankings);
    Analysis {
        recursion,
        tail_recursion: Cycles::of_tail_calls(&program.functions),
        handled: handlers::find(program, &effects.callees),
        plurals: plurals::find(program, &effects.callees, sources),
        is_library,
        is_watched: is_library || effects.has_searches,
        rankings,
        effects,
        grounding,
    }
}

/// Repeats `round` until it reports that nothing has changed.
pub fn until_stable(mut round: impl FnMut() -> bool) {
    while round() {}
}

/// The functions of `program`, forwards and backwards by turns. Facts pass along a chain of calls in
/// one sweep if it goes their way, so a long chain then needs few rounds, whichever way it runs.
fn sweeps<'a>(program: &'a Program) -> impl FnMut() -> Vec<(FunctionId, &'a Function)> {
    let mut order: Vec<_> = (0..).map(FunctionId).zip(&program.functions).collect();
    move || {
        order.reverse();
        order.clone()
    }
}
