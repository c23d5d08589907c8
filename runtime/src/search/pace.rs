//! Slices of work: a nested search stops now and then, for fairness and for the host's budget.

use std::cell::Cell;

use super::shared::Memo;
use super::thresholds::thresholds;
use crate::graph::Rank;
use crate::heap::with_borrowed_watch;
use crate::raise::Result;

/// The steps added for each level of nesting, which pay for unwinding and coming back.
const PER_LEVEL: u64 = 16;

thread_local! {
    static STEPS: Cell<u64> = const { Cell::new(0) };
    static PULSE: Cell<Option<Pulse>> = const { Cell::new(None) };
}

/// A listener to the search, and the step at which it is next called.
#[derive(Clone, Copy)]
struct Pulse {
    listener: fn(u64, Rank),
    due: u64,
}

/// Where a search stands within the question that drives it.
#[derive(Clone, Copy)]
pub(super) struct Pace<'a> {
    /// The ranking that is being searched.
    pub(super) owner: &'a Memo,
    /// The step at which the slice is over.
    end: u64,
}

impl<'a> Pace<'a> {
    /// A new slice.
    pub(super) fn slice(owner: &'a Memo) -> Self {
        pulse(|| owner.reached());
        Self { owner, end: STEPS.get() + thresholds().slice }
    }

    /// A slice of so many steps.
    pub(super) fn of(owner: &'a Memo, steps: u64) -> Self {
        Self { owner, end: STEPS.get() + steps }
    }

    /// The same slice, but with no more than so many steps left.
    pub(super) fn at_most(self, steps: u64) -> Self {
        Self { end: self.end.min(STEPS.get() + steps), ..self }
    }

    /// The same slice, one level further in.
    pub(super) fn nested(self, owner: &Memo) -> Pace<'_> {
        Pace { owner, end: self.end + PER_LEVEL }
    }

    /// Counts a step, unless the slice is over.
    #[inline]
    pub(super) fn step(self) -> bool {
        let steps = STEPS.get();
        if steps < self.end {
            STEPS.set(steps + 1);
        }
        steps < self.end
    }
}

fn pulse(reached: impl FnOnce() -> Rank) {
    let steps = STEPS.get();
    if let Some(Pulse { listener, .. }) = PULSE.get().filter(|pulse| steps >= pulse.due) {
        PULSE.set(Some(Pulse { listener, due: steps + thresholds().slice }));
        listener(steps, reached());
    }
}

/// Counts the steps of another evaluator, which should report every few thousand. It fails if a
/// watch does.
pub(crate) fn spend(steps: u64) -> Result<()> {
    STEPS.set(STEPS.get() + steps);
    pulse(|| Rank::ZERO);
    consult_watch()
}

/// Runs `code`, calling `watch` every few thousand steps of any search with the number of steps
/// since `code` began. If it fails, so does the question, which can be asked again later.
/// Returns the result and the steps taken.
pub fn with_watch<T>(watch: &mut dyn FnMut(u64) -> Result<()>, code: impl FnOnce() -> T) -> (T, u64) {
    let start = STEPS.get();
    (crate::heap::lend_watch(&mut || watch(STEPS.get() - start), code), STEPS.get() - start)
}

/// Calls `listener` every few thousand steps from now on, with the steps so far and the rank
/// reached. Unlike a watch, it also hears of questions that are answered within one slice.
pub(crate) fn on_pulse(listener: fn(u64, Rank)) {
    PULSE.set(Some(Pulse { listener, due: STEPS.get() + thresholds().slice }));
}

/// The steps that all searches on this thread have taken.
pub(crate) fn steps() -> u64 {
    STEPS.get()
}

pub(super) fn consult_watch() -> Result<()> {
    with_borrowed_watch(|watch| watch()).unwrap_or(Ok(()))
}
