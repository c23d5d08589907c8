//! How far the search has come, kept where the threads that look after a program can read it.

use std::cell::{Cell, RefCell};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::standing::{self, Report};
use crate::graph::Rank;
use crate::search::Shared;

static STEPS: AtomicU64 = AtomicU64::new(0);
static REACHED: AtomicU64 = AtomicU64::new(0);
/// Infinite while no question is being answered.
static FLOOR: AtomicU64 = AtomicU64::new(Rank::INFINITE.get());

thread_local! {
    static IS_FOLLOWED: Cell<bool> = const { Cell::new(false) };
    /// The ranking that is being printed or asked about, and how many of its rows have been taken.
    static PRINTED: RefCell<Option<(Shared, usize)>> = const { RefCell::new(None) };
}

/// The progress at one moment.
pub(super) struct Progress {
    /// The steps that all searches have taken.
    pub(super) steps: u64,
    /// The rank that the search has reached. Before its first answer, that is not normalised.
    pub(super) reached: Rank,
    /// If a ranking is being printed or asked about, the rank below which all its rows have been taken.
    pub(super) floor: Option<Rank>,
    /// The words of an evaluator other than the best-first search, if one is at work.
    pub(super) report: Option<Report>,
}

impl Progress {
    pub(super) fn now() -> Self {
        let floor = Some(FLOOR.load(Acquire)).filter(|&floor| floor != Rank::INFINITE.get());
        Self {
            steps: STEPS.load(Acquire),
            reached: Rank::new(REACHED.load(Acquire)),
            floor: floor.map(Rank::new),
            report: standing::followed(),
        }
    }

    /// Whether a question is being answered.
    pub(super) fn is_asking(&self) -> bool {
        self.floor.is_some() || self.report.is_some()
    }
}

/// Records the progress of this thread from now on.
pub(super) fn follow() {
    IS_FOLLOWED.set(true);
}

/// Whether this thread runs a whole program, as no thread of a Rust host does.
pub(super) fn is_followed() -> bool {
    IS_FOLLOWED.get()
}

/// Records a pulse of the search.
pub(super) fn note(steps: u64, reached: Rank) {
    STEPS.store(steps, Release);
    // Another evaluator, which takes turns with the search, has no rank to tell.
    if reached > Rank::ZERO {
        REACHED.store(reached.get(), Release);
    }
    raise_floor();
}

fn raise_floor() {
    let floor = PRINTED.with_borrow(|printed| printed.as_ref().map(|(ranking, rows)| ranking.floor(*rows)));
    if let Some(floor) = floor.filter(|&floor| floor != Rank::INFINITE) {
        FLOOR.store(floor.get().max(FLOOR.load(Acquire)), Release);
    }
}

/// Marks the time in which a ranking is printed, or a question takes its rows.
pub(crate) struct Printing {
    /// Whether it counts: a question that is asked in the course of another's search does not.
    is_outermost: bool,
}

impl Printing {
    pub(crate) fn begin(ranking: &Shared) -> Self {
        Self::resume(ranking, 0)
    }

    /// Like `begin`, when so many `rows` have been printed before.
    pub(super) fn resume(ranking: &Shared, rows: usize) -> Self {
        let is_outermost = is_followed() && PRINTED.with_borrow(Option::is_none);
        if is_outermost {
            PRINTED.set(Some((ranking.clone(), rows)));
            REACHED.store(0, Release);
            FLOOR.store(0, Release);
            raise_floor();
        }
        Self { is_outermost }
    }

    /// Notes that one more row, of this rank, has been taken.
    pub(crate) fn reach(&self, rank: Rank) {
        if self.is_outermost {
            PRINTED.with_borrow_mut(|printed| printed.iter_mut().for_each(|(_, rows)| *rows += 1));
            FLOOR.store(rank.get(), Release);
            // The next arm may never come to a pulse, so what is known of its rank is noted now.
            raise_floor();
            REACHED.store(FLOOR.load(Acquire), Release);
        }
    }
}

impl Drop for Printing {
    fn drop(&mut self) {
        if self.is_outermost {
            FLOOR.store(Rank::INFINITE.get(), Release);
            PRINTED.set(None);
        }
    }
}
