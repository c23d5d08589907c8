//! Consuming a ranking that is a value.
//!
//! One with a single owner is spliced into the search that consumes it. One with several is
//! searched apart, and each consumer follows its answers with a cursor. That search has to find
//! whole values, which can be exponentially many where the parts that a consumer needs are few. So
//! such a consumer may instead run pure code itself, as a scope, where it merges on those parts.

use super::engine::{Found, Stop, Work};
use super::limits::Quota;
use super::pace::{Pace, steps};
use super::scopes::{Purpose, ScopeId, depends_on_itself};
use super::thresholds::thresholds;
use super::{Cont, Search, Shared};
use crate::collector::holds;
use crate::graph::{Purity, Rank};
use crate::raise::Result;
use crate::value::Value;

/// A consumer's place in a shared ranking.
pub(super) struct Cursor {
    k: Cont,
    ranking: Shared,
    /// The rank at which the consumer began to read.
    base: Rank,
    position: usize,
    /// The steps that it has made the search take.
    steps: u64,
    limit: Option<Quota>,
}

impl Search {
    /// Gives `k` the values of `ranking`.
    pub(super) fn consume(&mut self, k: &Cont, ranking: Value) -> Result<()> {
        let ranking = Shared::of(ranking);
        let memo = &*ranking.0;
        if let Some(code) = Shared::sole_code(ranking.0.as_value()) {
            ranking.give_up();
            return if code.merges { self.call(k, code) } else { self.run(k, code, Value::VOID) };
        }
        // Code that is not pure runs again only if it really can read the world.
        match memo.worldly_code().filter(|code| code.purity() == Purity::Pure || code.reaches_worlds()) {
            Some(code) if code.purity() == Purity::Impure => return self.once_in_each_world(k, ranking),
            Some(code) => return self.call(k, code.clone()),
            None => {}
        }
        if std::ptr::from_ref(memo).addr() == self.identity {
            if self[ScopeId::ROOT].shift.is_none() {
                return Err(depends_on_itself());
            }
            self.subscribe_to_self(k, &memo.answers.borrow());
        } else if let Some(code) = memo.repeatable_code().filter(|code| code.merges) {
            return self.call(k, code.clone());
        } else if k.0.demand.is_partial()
            && let Some(code) = memo.lend(self.began)
        {
            self.open_scope(k, code, Purpose::Share);
        } else {
            self.start_cursor(k, ranking, None);
        }
        Ok(())
    }

    pub(super) fn start_cursor(&mut self, k: &Cont, ranking: Shared, limit: Option<Quota>) {
        let cursor = Cursor { k: k.clone(), ranking, base: self.here.rank, position: 0, steps: 0, limit };
        self.queue(Rank::ZERO, Work::Follow(Box::new(cursor)));
    }

    /// Gives the cursor's next answer if it is due, or else searches for one.
    pub(super) fn follow(
        &mut self,
        mut cursor: Box<Cursor>,
        bound: Rank,
        pace: Pace<'_>,
    ) -> Result<Option<Stop>> {
        let from = (self.here.scope, self.here.rank);
        let ranking = cursor.ranking.clone();
        let memo = &*ranking.0;
        let mut stop = Stop::Answered;
        if memo.answers.borrow().len() == cursor.position {
            if cursor.is_slow() && self.take_over(&cursor) {
                return Ok(None);
            }
            pace.owner.floor.set(self[ScopeId::ROOT].outward(self.clock));
            let bound = bound.min(self[from.0].floor()) - cursor.base + cursor.shift();
            let before = steps();
            stop = memo.advance(bound, pace.nested(memo))?;
            cursor.steps += steps() - before;
            // Two searches would each wait for the other. Inside one, a cycle ends.
            if pace.owner.reentered.take() && self.take_over(&cursor) {
                return Ok(None);
            }
        }
        let answer = memo.answers.borrow().get(cursor.position).cloned();
        match answer.filter(|_| cursor.next_rank() <= from.1) {
            Some(answer) => self.deliver(cursor, answer).map(|()| None),
            None => {
                if memo.floor.get() == Rank::INFINITE && memo.least().is_none() {
                    ranking
                        .culprits()
                        .iter()
                        .for_each(|culprit| self.verdicts.add(culprit.test, culprit.removed));
                }
                Ok(self.requeue(from, cursor.next_rank(), self.task(Work::Follow(cursor)), stop))
            }
        }
    }

    /// Runs the code of the cursor's ranking in this search, if it may. Says whether it does.
    fn take_over(&mut self, cursor: &Cursor) -> bool {
        let Some(code) = cursor.ranking.0.repeatable_code().filter(|_| cursor.limit.is_none()) else {
            return false;
        };
        cursor.ranking.0.note_width();
        self.here.rank = cursor.base;
        self.open_scope(&cursor.k, code.clone(), Purpose::Share);
        true
    }

    fn deliver(&mut self, mut cursor: Box<Cursor>, Found { mut value, history, .. }: Found) -> Result<()> {
        cursor.position += 1;
        let mut world = None;
        if let Some(pair) = value.as_pair().filter(|_| cursor.limit.as_ref().is_some_and(Quota::seeks_worlds))
        {
            (world, value) = (Some(pair.cdr.clone()), pair.car.clone());
        }
        let is_kept = cursor.limit.as_mut().is_none_or(|limit| limit.keeps_distinct(&value));
        let (k, history) = (cursor.k.clone(), self.here.history.then(&history.less(cursor.shift())));
        if cursor.limit.as_ref().is_none_or(|limit| !limit.is_met()) {
            self.queue(cursor.next_rank() - self.here.rank, Work::Follow(cursor));
        }
        self.here.history = history;
        if let Some(world) = world {
            self.here.world = world;
        }
        if is_kept { self.pass(&k, value) } else { Ok(()) }
    }
}

impl Cursor {
    /// Whether the consumer has long been getting whole values of which it needs only parts.
    fn is_slow(&self) -> bool {
        self.position > 0
            && self.steps > thresholds().patience
            && self.ranking.0.floor.get() != Rank::INFINITE
            && self.k.0.demand.is_partial()
    }

    /// What to subtract from the ranks. Until `limit` knows, it is more than any of them.
    fn shift(&self) -> Rank {
        self.limit.as_ref().map_or(Rank::ZERO, |_| self.ranking.0.least().unwrap_or(Rank::new(u64::MAX)))
    }

    /// The least rank at which the consumer can get its next value.
    fn next_rank(&self) -> Rank {
        let memo = &self.ranking.0;
        let rank = memo.answers.borrow().get(self.position).map_or(memo.floor.get(), |found| found.rank);
        self.base + (rank - self.shift())
    }
}

holds!(Cursor: k, ranking;);
