//! Limits on how long a question may search.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::{Error, ErrorKind};
use crate::program::standing::with_known;
use crate::search::with_watch;

/// How much one question may spend. A new budget has no limits.
///
/// A search that passes a limit stops with an [`Error`], and keeps the answers that it has found.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Budget {
    steps: Option<u64>,
    time: Option<Duration>,
    cancel: Option<Arc<AtomicBool>>,
}

impl Budget {
    /// No limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops after about this many steps of the search, at the same point on every run.
    pub fn steps(self, steps: u64) -> Self {
        Self { steps: Some(steps), ..self }
    }

    /// Stops once this much time has passed since the question was asked.
    pub fn time(self, time: Duration) -> Self {
        Self { time: Some(time), ..self }
    }

    /// Stops when `flag` is true. Any thread may set it.
    pub fn cancel_on(self, flag: Arc<AtomicBool>) -> Self {
        Self { cancel: Some(flag), ..self }
    }

    /// Runs `code`, and counts every search that it starts on this thread as one question.
    /// A ranking with a budget of its own keeps to that instead.
    pub fn cover<T>(&self, code: impl FnOnce() -> T) -> T {
        self.meter().watch(code)
    }

    /// Starts a question.
    pub(super) fn meter(&self) -> Meter<'_> {
        Meter {
            budget: self,
            steps: 0,
            deadline: self.time.and_then(|time| Instant::now().checked_add(time)),
        }
    }
}

/// What one question has spent.
pub(super) struct Meter<'a> {
    budget: &'a Budget,
    steps: u64,
    deadline: Option<Instant>,
}

impl Meter<'_> {
    /// Runs one part of the question.
    pub(super) fn watch<T>(&mut self, code: impl FnOnce() -> T) -> T {
        if let Budget { steps: None, time: None, cancel: None } = self.budget {
            return code();
        }
        let (result, taken) = with_watch(&mut |steps| self.allow(steps).map_err(Error::into_raise), code);
        self.steps += taken.max(1);
        result
    }

    /// Fails if the question may not take `more` steps.
    pub(super) fn allow(&self, more: u64) -> Result<(), Error> {
        let (kind, message) = if self.budget.cancel.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed))
        {
            (ErrorKind::Cancelled, "the search was cancelled")
        } else if self.budget.steps.is_some_and(|limit| self.steps + more > limit) {
            (ErrorKind::OutOfSteps, "the search ran out of steps")
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            (ErrorKind::OutOfTime, "the search ran out of time")
        } else {
            return Ok(());
        };
        Err(Error::of_kind(kind, with_known(message)))
    }
}
