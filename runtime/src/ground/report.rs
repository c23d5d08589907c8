//! What a user is told of how a question is solved, and the switches with which tests force a route.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt;
use std::ops::ControlFlow;
use std::sync::LazyLock;

use super::model::Model;
use super::{Effort, Obstacle, Pace, Semiring};
use crate::factors::{Method, Progress, Structure};
use crate::graph::Rank;
use crate::program::standing::{Remark, Standing};
use crate::raise::Place;

/// The solver's work is in nanoseconds, and effort in about the time of a block.
const WORK_PER_EFFORT: u64 = 64;
/// The status line is told of a solver that has done this much work since it last was.
const WORK_PER_WORD: u64 = 20_000_000;
/// `--stats` lists so many different solved graphs.
const MOST_REPORTS: usize = 20;

/// Which evaluator and which solver answer, if a test says.
#[derive(Clone, Copy)]
pub(crate) struct Route {
    /// Whether to ground wherever that can be done, or never.
    pub(crate) grounds: Option<bool>,
    pub(super) method: Option<Method>,
}

impl Route {
    /// What `RKSC_EVALUATOR` and `RKSC_SOLVER` say.
    pub(crate) fn forced() -> Self {
        static ROUTE: LazyLock<Route> = LazyLock::new(|| Route {
            grounds: match std::env::var("RKSC_EVALUATOR").as_deref() {
                Ok("factors") => Some(true),
                Ok("states") => Some(false),
                _ => None,
            },
            method: match std::env::var("RKSC_SOLVER").as_deref() {
                Ok("elimination") => Some(Method::Elimination),
                Ok("search") => Some(Method::Search),
                Ok("clauses") => Some(Method::Clauses),
                _ => None,
            },
        });
        *ROUTE
    }
}

/// A graph's structure, in the user's terms.
#[derive(Clone)]
pub(crate) struct Shape(pub(super) Structure, pub(super) Option<Place>);

impl fmt::Display for Shape {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(Structure { variables, components, width, entries, method, .. }, place) = self;
        let method = match method {
            Method::Elimination => "elimination",
            Method::Search => "bounded search",
            Method::Clauses => "clause learning",
        };
        write!(
            out,
            "{method}: {variables} variables, {components} components, width {width}, largest factor "
        )?;
        if *entries < 1e7 { write!(out, "{entries}") } else { write!(out, "{entries:.1e}") }?;
        place.map_or(Ok(()), |place| write!(out, " at {place}"))
    }
}

thread_local! {
    static SOLVED: RefCell<Vec<Shape>> = const { RefCell::new(Vec::new()) };
    static OBSTACLES: RefCell<BTreeSet<String>> = const { RefCell::new(BTreeSet::new()) };
}

/// For `--stats`: a line for each of the latest graphs that have been solved, and for each obstacle.
pub(crate) fn report() -> String {
    let solved = SOLVED.take().into_iter().map(|shape| format!("solved by {shape}"));
    solved.chain(OBSTACLES.take()).map(|line| line + "\n").collect()
}

impl Obstacle {
    /// The same, once `--stats` has been told to list it.
    pub(crate) fn listed(self) -> Self {
        if crate::search::stats::are_wanted() {
            OBSTACLES.with_borrow_mut(|all| all.len() < MOST_REPORTS && all.insert(self.to_string()));
        }
        self
    }

    /// Has the status line and a stop tell of it, for as long as the remark lives.
    pub(crate) fn remark(&self) -> Remark {
        Remark::new(self.to_string())
    }
}

/// Listens to one solver.
#[derive(Default)]
pub(super) struct Watch {
    /// The work that the pace has been told of, and the status line.
    counted: u64,
    said: u64,
}

impl Watch {
    /// The pace for a solver of a graph of `model`.
    pub(super) fn pace<'a>(
        &'a mut self,
        model: &'a Model,
        pace: Pace<'a>,
    ) -> impl FnMut(&Progress) -> ControlFlow<()> + 'a {
        let mut standing = None;
        move |progress| {
            let place =
                progress.structure.origin.and_then(|origin| model.factors.get(origin as usize)?.origin);
            let shape = || Shape(progress.structure.clone(), place);
            if crate::search::stats::are_wanted() {
                SOLVED.with_borrow_mut(|solved| {
                    if self.counted > 0 || solved.last().is_some_and(|last| last.0 == *progress.structure) {
                        solved.pop();
                    }
                    solved.drain(..solved.len().saturating_sub(MOST_REPORTS - 1));
                    solved.push(shape());
                });
            }
            if progress.work >= self.said + WORK_PER_WORD {
                self.said = progress.work;
                let standing = standing.get_or_insert_with(|| Standing::begin("solving"));
                let lower = Rank::from_cost(progress.lower.max(0.0));
                match (model.semiring, progress.best) {
                    (Semiring::Sums, _) => standing.say(format_args!("{}", shape())),
                    (Semiring::Ranks, None) => {
                        standing.say(format_args!("{}; the least rank is at least {lower}", shape()))
                    }
                    (Semiring::Ranks, Some((cost, _))) => {
                        let best = Rank::from_cost(cost);
                        standing.say(format_args!(
                            "{}; the least rank is from {lower} to {best} (unproven)",
                            shape()
                        ));
                    }
                }
            }
            let effort = progress.work.saturating_sub(self.counted) / WORK_PER_EFFORT;
            self.counted = progress.work.max(1);
            pace(Effort {
                is_unbounded: progress.structure.method != Method::Elimination,
                ..Effort::of(effort)
            })
        }
    }
}
