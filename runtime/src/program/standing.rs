//! What an evaluator knows of its answer before it has finished, such as bounds or the best so far.
//!
//! The evaluator puts it in words now and then. They are shown on the status line, in the message
//! of a stop, and in the error of a budget that has run out.

use std::cell::RefCell;
use std::fmt::Display;
use std::sync::{Mutex, PoisonError};

use super::progress;

/// The words of an evaluator that is at work.
#[derive(Clone)]
pub(super) struct Report {
    /// What it is doing, such as `summing`.
    pub(super) activity: &'static str,
    /// What it knows so far.
    pub(super) known: Option<String>,
}

thread_local!(static OWN: RefCell<Option<Report>> = const { RefCell::new(None) });
/// A copy for the threads that look after a program.
static FOLLOWED: Mutex<Option<Report>> = Mutex::new(None);

/// Marks the time in which an evaluator works on a question.
pub(crate) struct Standing {
    /// `None` if it works in the course of another, whose question is the one that the user asked.
    activity: Option<&'static str>,
}

impl Standing {
    /// Begins an `activity`, which is a word such as `summing`.
    pub(crate) fn begin(activity: &'static str) -> Self {
        let activity = OWN.with_borrow(Option::is_none).then_some(activity);
        if let Some(activity) = activity {
            publish(Some(Report { activity, known: None }));
        }
        Self { activity }
    }

    /// Replaces what is known by a clause such as `the probability is between 0.2 and 0.3`.
    /// This costs about as much as `format!`.
    pub(crate) fn say(&self, known: impl Display) {
        if let Some(activity) = self.activity {
            publish(Some(Report { activity, known: Some(known.to_string()) }));
        }
    }
}

impl Drop for Standing {
    fn drop(&mut self) {
        if self.activity.is_some() {
            publish(None);
        }
    }
}

fn publish(report: Option<Report>) {
    if progress::is_followed() {
        FOLLOWED.lock().unwrap_or_else(PoisonError::into_inner).clone_from(&report);
    }
    OWN.set(report);
}

/// The report from the thread that runs the program. Any thread may ask.
pub(super) fn followed() -> Option<Report> {
    FOLLOWED.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

/// `message`, and after it what this thread's evaluator knows.
pub(crate) fn with_known(message: &str) -> String {
    OWN.with_borrow(|report| match report.as_ref().and_then(|report| report.known.as_ref()) {
        Some(known) => format!("{message}; {known}"),
        None => message.to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_outermost_evaluator_is_heard() {
        let outer = Standing::begin("sampling");
        outer.say("10 draws are made");
        Standing::begin("summing").say("the probability is below 0.5");
        assert_eq!(with_known("stopped"), "stopped; 10 draws are made");
        drop(outer);
        assert_eq!(with_known("stopped"), "stopped");
    }
}
