//! Histories: the exceptions that a task has taken on its way.
//!
//! A history travels with its task but is part of no key, so the search merges and tables exactly
//! as it would without. Whatever starts afresh (a table, a scope, a shared ranking, the source of a
//! variable) starts with an empty history, which is joined to that of each consumer. Code that was
//! not compiled to explain itself takes none of the steps here, and all its histories stay empty.

use super::cont::Next;
use super::engine::{Task, Work};
use super::{Cont, Search};
use crate::collector::{Holds, Visit, holds};
use crate::graph::{Binding, Site};
use crate::graph::{Rank, State};
use crate::value::Value;

/// A tree of events, whose parts are shared with other histories.
#[derive(Clone)]
pub(crate) struct History(Value);

/// The root of a history.
pub(crate) enum Event {
    /// An arm was taken at this cost.
    Exception(&'static Site, Rank),
    /// Normalising took this much from the rank of a history.
    Shift(History, Rank),
    /// A history gave a variable its value.
    Bound(History, &'static Binding, Value),
    /// A history gave a world variable its value.
    Recalled(History, Value, Value),
    /// A variable waits for its value, after this history.
    Waiting(History, &'static Binding),
    /// One history, and then another.
    Both(History, History),
}

impl History {
    pub(crate) const EMPTY: Self = Self(Value::NULL);

    #[inline(never)]
    fn of(event: Event) -> Self {
        Self(Value::new(event))
    }

    /// This history, as that of the value of a variable.
    pub(crate) fn bound(self, binding: &'static Binding, value: Value) -> Self {
        Self::of(Event::Bound(self, binding, value))
    }

    /// This history, as that of the value of a world variable.
    pub(crate) fn recalled(self, variable: Value, value: Value) -> Self {
        Self::of(Event::Recalled(self, variable, value))
    }

    /// The history of one arm.
    pub(crate) fn exception(arm: &'static Site, cost: Rank) -> Self {
        Self::of(Event::Exception(arm, cost))
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_null()
    }

    #[inline]
    pub(crate) fn event(&self) -> Option<&Event> {
        self.0.get()
    }

    /// This history, and then `later`.
    #[inline]
    pub(crate) fn then(&self, later: &Self) -> Self {
        if later.is_empty() {
            self.clone()
        } else if self.is_empty() {
            later.clone()
        } else {
            Self::of(Event::Both(self.clone(), later.clone()))
        }
    }

    /// This history, once normalising has subtracted `shift`.
    #[inline]
    pub(crate) fn less(&self, shift: Rank) -> Self {
        if self.is_empty() || shift == Rank::ZERO {
            self.clone()
        } else {
            Self::of(Event::Shift(self.clone(), shift))
        }
    }
}

impl Search {
    /// Puts an arm on the agenda. If it has a `site`, it is to be explained.
    #[inline]
    pub(super) fn queue_arm(&mut self, surprise: Rank, work: Work, site: Option<&'static Site>) {
        match site {
            _ if surprise == Rank::INFINITE => {}
            Some(site) if surprise != Rank::ZERO => self.queue_exception(surprise, work, site),
            _ => self.queue(surprise, work),
        }
    }

    fn queue_exception(&mut self, surprise: Rank, work: Work, site: &'static Site) {
        let history = self.here.history.then(&History::exception(site, surprise));
        let (scope, rank, task) = (self.here.scope, self.here.rank, Task { history, ..self.task(work) });
        self[scope].push(rank + surprise, task);
    }

    /// [`bind`](Self::bind), for a variable that explanations name.
    pub(super) fn bind_at(&mut self, k: &Cont, body: State, binding: &'static Binding) -> Cont {
        let before = std::mem::replace(&mut self.here.history, History::EMPTY);
        self.bind_after(k, body, History::of(Event::Waiting(before, binding)))
    }

    /// Takes up the history that `k` has put aside, now that its variable has a value.
    #[cold]
    pub(super) fn note_value(&mut self, k: &Cont, value: &Value) {
        if let Next::Bind { waiting, .. } = &k.0.next
            && let Some(Event::Waiting(before, binding)) = waiting.event()
        {
            let source = std::mem::replace(&mut self.here.history, before.clone());
            if !source.is_empty() {
                self.here.history = before.then(&source.bound(binding, value.clone()));
            }
        }
    }
}

holds!(History: 0;);

impl Holds for Event {
    fn each_held(&self, visit: Visit<'_>) {
        match self {
            Self::Exception(..) => {}
            Self::Recalled(History(history), variable, value) => {
                [history, variable, value].into_iter().for_each(visit)
            }
            Self::Shift(history, _) | Self::Waiting(history, _) => history.each_held(visit),
            Self::Bound(History(first), _, second) | Self::Both(History(first), History(second)) => {
                [first, second].into_iter().for_each(visit);
            }
        }
    }
}
