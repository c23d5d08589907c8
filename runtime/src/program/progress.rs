//! How far the search has come, kept where the threads that look after a program can read it.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use crate::search::Rank;

static STEPS: AtomicU64 = AtomicU64::new(0);
/// The least rank of a row that is still to be printed. It is infinite between rankings.
static FLOOR: AtomicU64 = AtomicU64::new(Rank::INFINITE.get());

thread_local! {
    /// Whether this thread runs a whole program, as no thread of a Rust host does.
    static IS_FOLLOWED: Cell<bool> = const { Cell::new(false) };
}

/// The progress at one moment.
#[derive(Clone, Copy)]
pub(super) struct Progress {
    /// The steps that all searches have taken.
    pub(super) steps: u64,
    /// If a ranking is being printed, the rank below which all its rows have been.
    pub(super) floor: Option<Rank>,
}

impl Progress {
    pub(super) fn now() -> Self {
        let floor = Some(FLOOR.load(SeqCst)).filter(|&floor| floor != Rank::INFINITE.get());
        Self { steps: STEPS.load(SeqCst), floor: floor.map(Rank::new) }
    }
}

/// Records the progress of this thread from now on.
pub(super) fn follow() {
    IS_FOLLOWED.set(true);
}

pub(super) fn note_steps(steps: u64) {
    STEPS.store(steps, SeqCst);
}

/// Marks the time in which a ranking is printed.
pub(crate) struct Printing {
    /// Whether it counts: a ranking that is printed in the course of another's search does not.
    is_outermost: bool,
}

impl Printing {
    pub(crate) fn begin() -> Self {
        let printing = Self { is_outermost: IS_FOLLOWED.get() && Progress::now().floor.is_none() };
        printing.reach(Rank::ZERO);
        printing
    }

    /// Notes that every row below `rank` has been printed.
    pub(crate) fn reach(&self, rank: Rank) {
        if self.is_outermost {
            FLOOR.store(rank.get(), SeqCst);
        }
    }
}

impl Drop for Printing {
    fn drop(&mut self) {
        self.reach(Rank::INFINITE);
    }
}
