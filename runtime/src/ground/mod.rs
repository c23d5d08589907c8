//! Grounding: from a model to a factor graph, which is then solved by its structure.
//!
//! The model runs once, and not once for each way through its choices. A choice becomes a variable,
//! and its value an [unknown](crate::symbolic), which code can store and pass on. A block that looks
//! at unknowns is run for each of their states, and that table is a factor:
//!
//! ```text
//! (rlet* ([rain (flip 0.2)]                   x₁           a factor over x₁
//!         [wet (flip (if rain 0.9 0.1))]      x₂           a factor over x₁, x₂
//!         #:when wet)                                      a factor over x₂
//!   (list rain))                              (⟨x₁⟩)
//! ```
//!
//! So it makes no difference whether a choice is kept in a world variable, a list or a table: only
//! what reads it depends on it. This is the lazy evaluation of Pfeffer's IBAL. The body of a world
//! variable is grounded once, and counts only in the runs that read it, as in the contingent
//! Bayesian networks of Milch and others.
//!
//! - `runs` follows one run, and `tree` collects all those of a block; `tables` makes factors of them.
//! - `paths` merges the runs again, and `grounder` takes them to the end of each body.
//! - `repeats` knows the steps that have been taken before, and so need only one run.
//! - `model` puts the graph together, and `hazards` finds out whether any run meets an error.
//! - `ranks` and `marginals` answer questions, and `explain` says why an answer has its rank.
//!
//! Not every model can be grounded, and it cannot be told beforehand whether grounding ends. So it
//! is always raced against an evaluator that works on whole states.

mod explain;
mod grounder;
mod hazards;
mod marginals;
mod model;
mod obstacle;
mod paths;
mod ranks;
mod repeats;
mod report;
mod runs;
mod share;
mod tables;
mod thresholds;
mod tree;

use std::ops::ControlFlow;

pub(crate) use marginals::Grounded;
pub(crate) use obstacle::{Kind, Obstacle};
pub(crate) use ranks::{Next, Ranked, Rest};
pub(crate) use report::{Route, report};
pub(crate) use share::{Effort, Share};

use crate::factors;
use crate::graph::Probability;
use crate::raise::Raise;

/// What the costs of a model mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Semiring {
    /// Ranks, of which the least counts.
    Ranks,
    /// Negative natural logarithms of weights, which add up.
    Sums,
}

impl Semiring {
    #[inline]
    fn cost(self, probability: Probability) -> f64 {
        match self {
            Self::Ranks => probability.rank().cost(),
            Self::Sums => 0.0 - probability.ln(),
        }
    }

    /// The cost of taking one way or another.
    fn either(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Sums if a.max(b).is_finite() => a.min(b) - (-(a - b).abs()).exp().ln_1p(),
            Self::Ranks | Self::Sums => a.min(b),
        }
    }
}

/// Why a question has no answer by this route.
pub(crate) enum Halt {
    /// The [`Pace`] has said so.
    Stopped,
    /// The model does something that grounding cannot follow, or is too wide.
    Obstructed(Obstacle),
    /// Some run reaches code that had to be stopped. With more fuel, it may end.
    OutOfFuel,
    /// Some run raises, and so does the question.
    Raised(Raise),
}

/// Is told of further effort, and says whether to go on.
pub(crate) type Pace<'a> = &'a mut dyn FnMut(Effort) -> ControlFlow<()>;

/// How many turns and calls plain code may take in one run.
#[derive(Clone, Copy)]
pub(crate) struct Fuel {
    each: u64,
    /// More, for as long as no run has used it all. A model may have thousands of endless arms.
    reserve: u64,
}

impl Fuel {
    /// The fuel of a grounding, if so many have run out before.
    pub(crate) fn of_attempt(failures: u32) -> Self {
        let scale = 32_u64.saturating_pow(failures);
        Self { each: scale.saturating_mul(1 << 12), reserve: scale.saturating_mul(1 << 21) }
    }

    fn of_run(self) -> u64 {
        self.each.saturating_add(self.reserve)
    }

    fn run_out(&mut self) {
        self.reserve = 0;
    }
}

impl From<factors::Halt> for Halt {
    fn from(halt: factors::Halt) -> Self {
        match halt {
            factors::Halt::Stopped => Self::Stopped,
            factors::Halt::TooWide(structure) => Kind::Wide(Box::new(report::Shape(structure, None))).into(),
        }
    }
}
