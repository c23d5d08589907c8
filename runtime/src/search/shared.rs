//! Rankings as values.
//!
//! A ranking with one owner is spliced into the search that consumes it. One with several is
//! searched once, keeps its answers, and each consumer follows them with a cursor.

use std::cell::{Cell, RefCell};

use super::engine::{Found, Stop, Work};
use super::pace::{Pace, consult_watch, steps};
use super::plan::Demand;
use super::scopes::{ScopeId, depends_on_itself};
use super::{Cont, History, Purity, Rank, Search, State, Verdict, combinators};
use crate::raise::{Raise, Result};
use crate::value::{Gc, Value, epoch};

/// A ranking. Clones share one search and its answers.
#[derive(Clone)]
pub struct Shared(Gc<Memo>);

/// What a ranking holds.
pub struct Memo {
    answers: RefCell<Vec<Found>>,
    /// No further answer has a lower rank.
    floor: Cell<Rank>,
    progress: Cell<Progress>,
    /// The code, if it can be run again: in each world, or for a consumer that needs less of it.
    code: Option<State>,
    /// When the ranking was made, as changes count.
    epoch: u64,
}

#[derive(Default)]
enum Progress {
    Fresh(State),
    Searching(Box<Search>),
    #[default]
    Running,
    /// With the tests to blame, should it have no answer.
    Done(Box<[Verdict]>),
    Failed(Raise),
}

/// The answer to a request for one row of a ranking.
pub enum Row {
    /// The value and its normalised rank.
    Found(Value, Rank),
    /// If there is such a row, it lies beyond the rank that was asked for.
    Beyond,
    /// The ranking has fewer rows.
    End,
}

/// A consumer's place in a shared ranking.
pub(super) struct Cursor {
    k: Cont,
    ranking: Shared,
    /// The rank at which the consumer began to read.
    base: Rank,
    position: usize,
    /// The steps that it has made the search take.
    steps: u64,
    /// Where to stop, for `limit`, which also normalises.
    limit: Option<usize>,
    /// Whether each answer brings the world that it was found in.
    brings_world: bool,
}

impl Value {
    /// Whether this is a ranking.
    #[inline]
    pub fn is_ranking(&self) -> bool {
        self.as_gc::<Memo>().is_some()
    }
}

impl From<Shared> for Value {
    fn from(ranking: Shared) -> Self {
        ranking.0.into()
    }
}

impl Shared {
    pub(super) fn lazy(state: State) -> Self {
        // To keep a ranking that the code holds would stop it from being spliced.
        let can_repeat = state.purity != Purity::Impure && !state.fields().iter().any(Value::is_ranking);
        let code = (state.worldly || can_repeat).then(|| state.clone());
        let progress = Cell::new(Progress::Fresh(state));
        Self(Gc::new(Memo {
            answers: RefCell::default(),
            floor: Cell::default(),
            progress,
            code,
            epoch: epoch(),
        }))
    }

    /// The ranking that `value` is or, for a plain value, its truth.
    pub fn of(value: Value) -> Self {
        value.as_gc().cloned().map_or_else(|| combinators::truth(value), Self)
    }

    /// The row at `index`, least surprising first. Nothing above the rank `up_to` is searched.
    pub fn row(&self, index: usize, up_to: Rank) -> Result<Row> {
        loop {
            let least = self.0.least();
            if let Some(Found { value, rank, .. }) = self.0.answers.borrow().get(index) {
                let rank = *rank - least.unwrap_or_default();
                return Ok(if rank <= up_to { Row::Found(value.clone(), rank) } else { Row::Beyond });
            }
            match self.0.advance(up_to + least.unwrap_or(Rank::INFINITE), Pace::slice(&self.0))? {
                Stop::Answered => {}
                Stop::Busy => consult_watch()?,
                Stop::Reached if self.0.floor.get() == Rank::INFINITE => return Ok(Row::End),
                Stop::Reached => return Ok(Row::Beyond),
                Stop::Blocked => return Err(depends_on_itself()),
            }
        }
    }

    /// The least normalised rank that the row at `index` can have, as far as is known without searching.
    pub(crate) fn floor(&self, index: usize) -> Rank {
        let rank = self.0.answers.borrow().get(index).map_or(self.0.floor.get(), |found| found.rank);
        self.0.least().map_or(Rank::ZERO, |least| rank - least)
    }

    /// What normalising subtracts: the rank of the first value, or infinity if there is none.
    pub fn least_rank(&self) -> Result<Rank> {
        self.row(0, Rank::ZERO)?;
        Ok(self.0.least().unwrap_or(Rank::INFINITE))
    }

    /// The history and the normalised rank of the row at `index`, which has been found.
    pub(crate) fn history(&self, index: usize) -> (History, Rank) {
        let (found, least) = (&self.0.answers.borrow()[index], self.0.least().unwrap_or_default());
        (found.history.less(least), found.rank - least)
    }

    /// The tests that ruled out the last candidates, once the search is over.
    pub(crate) fn culprits(&self) -> Vec<Verdict> {
        let progress = self.0.progress.take();
        let culprits = if let Progress::Done(culprits) = &progress { culprits.to_vec() } else { Vec::new() };
        self.0.progress.set(progress);
        culprits
    }
}

impl Memo {
    fn worldly_code(&self) -> Option<&State> {
        self.code.as_ref().filter(|code| code.worldly)
    }

    fn least(&self) -> Option<Rank> {
        self.answers.borrow().first().map(|found| found.rank)
    }

    /// The rank that the search has reached, which is normalised once it has an answer.
    pub(super) fn reached(&self) -> Rank {
        let progress = self.progress.take();
        let clock = if let Progress::Searching(search) = &progress { search.clock } else { Rank::ZERO };
        self.progress.set(progress);
        self.least().map_or(clock, |least| self.floor.get() - least)
    }

    /// Searches for one more answer, of rank at most `bound`.
    fn advance(&self, bound: Rank, pace: Pace<'_>) -> Result<Stop> {
        let mut search = match self.progress.take() {
            Progress::Fresh(state) => Box::new(Search::new(state)),
            Progress::Searching(search) => search,
            Progress::Running => {
                return Ok(if self.floor.get() > bound { Stop::Reached } else { Stop::Blocked });
            }
            done @ Progress::Done(_) => {
                self.progress.set(done);
                return Ok(Stop::Reached);
            }
            Progress::Failed(raise) => return Err(self.fail(raise)),
        };
        search.identity = std::ptr::from_ref(self).addr();
        let bound = search[ScopeId::ROOT].inward(bound);
        let stop = search.advance(ScopeId::ROOT, bound, pace).map_err(|raise| self.fail(raise))?;
        self.answers.borrow_mut().extend(search.found.take());
        self.floor.set(search.floor());
        let is_done = self.floor.get() == Rank::INFINITE;
        self.progress.set(if is_done {
            Progress::Done(search.verdicts.culprits())
        } else {
            Progress::Searching(search)
        });
        Ok(stop)
    }

    /// Like a promise, a ranking that has raised raises again each time it is asked.
    fn fail(&self, raise: Raise) -> Raise {
        self.progress.set(Progress::Failed(raise.clone()));
        raise
    }
}

impl Search {
    /// The least rank that a further answer can have.
    fn floor(&self) -> Rank {
        let root = &self[ScopeId::ROOT];
        root.outward(if self.cyclic {
            self.least_work(ScopeId::ROOT).0
        } else if self.behind.is_empty() {
            root.floor()
        } else {
            self.clock
        })
    }

    /// Gives `k` the values of `ranking`.
    pub(super) fn consume(&mut self, k: &Cont, ranking: Value) -> Result<()> {
        let ranking = Shared::of(ranking);
        let memo = &*ranking.0;
        if ranking.0.as_value().is_unique() {
            match memo.progress.take() {
                Progress::Fresh(state) => {
                    drop(ranking);
                    return self.run(k, state, Value::VOID);
                }
                started => memo.progress.set(started),
            }
        }
        if let Some(state) = memo.worldly_code() {
            return self.call(k, state.clone());
        }
        if std::ptr::from_ref(memo).addr() == self.identity {
            if self[ScopeId::ROOT].shift.is_none() {
                return Err(depends_on_itself());
            }
            self.subscribe_to_self(k, &memo.answers.borrow());
        } else {
            self.start_cursor(k, ranking, None, false);
        }
        Ok(())
    }

    /// Gives `k` the first `count` values of `body`, less their least rank.
    /// With no count, it only probes: `k` gets some value if there is any, and stays in its world.
    pub fn limit(&mut self, k: &Cont, count: &Value, body: State) -> Result<()> {
        if count.is(&Value::UNDEFINED) {
            self.start_cursor(k, self.search_apart(body), Some(1), false);
            return Ok(());
        }
        let count = Rank::read(count)
            .ok_or_else(|| Raise::contract("exact-nonnegative-integer?", count).within("limit"))?;
        if count != Rank::ZERO {
            let brings_world = body.worldly;
            self.start_cursor(k, self.search_apart(body), Some(count.get() as usize), brings_world);
        }
        Ok(())
    }

    fn start_cursor(&mut self, k: &Cont, ranking: Shared, limit: Option<usize>, brings_world: bool) {
        let cursor = Cursor {
            k: k.clone(),
            ranking,
            base: self.here.rank,
            position: 0,
            steps: 0,
            limit,
            brings_world,
        };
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
            if let Some(code) = cursor.code_to_repeat() {
                self.here.rank = cursor.base;
                self.open_scope(&cursor.k, code.clone(), None);
                return Ok(None);
            }
            pace.owner.floor.set(self[ScopeId::ROOT].outward(self.clock));
            let bound = bound.min(self[from.0].floor()) - cursor.base + cursor.shift();
            let before = steps();
            stop = memo.advance(bound, pace.nested(memo))?;
            cursor.steps += steps() - before;
        }
        let answer = memo.answers.borrow().get(cursor.position).cloned();
        let Some(Found { value, history, .. }) = answer.filter(|_| cursor.next_rank() <= from.1) else {
            if cursor.position == 0 && memo.floor.get() == Rank::INFINITE && memo.least().is_none() {
                ranking
                    .culprits()
                    .iter()
                    .for_each(|culprit| self.verdicts.add(culprit.test, culprit.removed));
            }
            return Ok(self.requeue(from, cursor.next_rank(), self.task(Work::Follow(cursor)), stop));
        };
        cursor.position += 1;
        let history = self.here.history.then(&history.less(cursor.shift()));
        let (k, has_world) = (cursor.k.clone(), cursor.brings_world);
        if cursor.limit != Some(cursor.position) {
            self.queue(cursor.next_rank() - from.1, Work::Follow(cursor));
        }
        self.here.history = history;
        let value = if has_world { self.enter_world_of(&value) } else { value };
        self.pass(&k, value).map(|()| None)
    }
}

/// For how many steps a consumer drives a shared search before it may start one of its own.
const PATIENCE: u64 = 20_000;

impl Cursor {
    /// The ranking's code, if the consumer had better run it again. Whole values can be exponentially
    /// many where the parts that it needs are few, and nobody can tell that pure code has run twice.
    fn code_to_repeat(&self) -> Option<&State> {
        let memo = &self.ranking.0;
        let is_long = self.position > 0
            && self.steps > PATIENCE
            && self.limit.is_none()
            && memo.floor.get() != Rank::INFINITE;
        let is_partial =
            || self.k.0.demand != Demand::everything() && self.k.0.demand != Demand::of_question();
        memo.code
            .as_ref()
            .filter(|code| is_long && is_partial() && (code.purity == Purity::Pure || memo.epoch == epoch()))
    }

    /// What to subtract from the ranks. Until `limit` knows, it is more than any of them.
    fn shift(&self) -> Rank {
        self.limit.map_or(Rank::ZERO, |_| self.ranking.0.least().unwrap_or(Rank::new(u64::MAX)))
    }

    /// The least rank at which the consumer can get its next value.
    fn next_rank(&self) -> Rank {
        let memo = &self.ranking.0;
        let rank = memo.answers.borrow().get(self.position).map_or(memo.floor.get(), |found| found.rank);
        self.base + (rank - self.shift())
    }
}
