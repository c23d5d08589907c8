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

thread_local! {
    static OWN: RefCell<Option<Report>> = const { RefCell::new(None) };
    static REMARK: RefCell<Option<String>> = const { RefCell::new(None) };
}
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

/// Says why a question takes long, after whatever its evaluator knows. It holds the remark before it.
pub(crate) struct Remark(Option<String>);

impl Remark {
    pub(crate) fn new(words: String) -> Self {
        let earlier = REMARK.replace(Some(words));
        publish(OWN.take());
        Self(earlier)
    }
}

impl Drop for Remark {
    fn drop(&mut self) {
        REMARK.set(self.0.take());
        publish(OWN.take());
    }
}

fn publish(report: Option<Report>) {
    OWN.set(report);
    if progress::is_followed() {
        *FOLLOWED.lock().unwrap_or_else(PoisonError::into_inner) = own();
    }
}

/// The report of this thread, with its remark.
fn own() -> Option<Report> {
    let report = OWN.with_borrow(Clone::clone);
    let Some(remark) = REMARK.with_borrow(Clone::clone) else { return report };
    let Report { activity, known } = report.unwrap_or(Report { activity: "searching", known: None });
    Some(Report { activity, known: Some(known.map_or(remark.clone(), |known| format!("{known}; {remark}"))) })
}

/// The report from the thread that runs the program. Any thread may ask.
pub(super) fn followed() -> Option<Report> {
    FOLLOWED.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

/// `message`, and after it what this thread's evaluator knows.
pub(crate) fn with_known(message: &str) -> String {
    own()
        .and_then(|report| report.known)
        .map_or_else(|| message.to_owned(), |known| format!("{message}; {known}"))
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
