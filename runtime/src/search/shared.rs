//! Rankings as values: each is searched as far as it is asked, once, and keeps its answers.

use std::cell::{Cell, OnceCell, RefCell};

use super::engine::{Found, Stop};
use super::pace::{Pace, consult_watch};
use super::race::as_rival;
use super::scopes::{ScopeId, depends_on_itself};
use super::thresholds::thresholds;
use super::{History, Search, Verdict, combinators, journal};
use crate::collector::{Holds, Visit, holds};
use crate::graph::{Purity, Rank, State, Twin};
use crate::program::standing::Remark;
use crate::raise::{Cause, Fault, Raise, Result};
use crate::value::{Gc, Value, epoch};

/// A ranking. Clones share one search and its answers.
#[derive(Clone)]
pub struct Shared(pub(super) Gc<Memo>);

/// What a ranking holds.
pub struct Memo {
    pub(super) answers: RefCell<Vec<Found>>,
    /// No further answer has a lower rank.
    pub(super) floor: Cell<Rank>,
    progress: Cell<Progress>,
    /// The code, if it can be run again: in each world, or for a consumer that needs less of it.
    pub(super) code: Option<State>,
    /// Code that cannot, as a [journal] keeps it for a second evaluator.
    kept: OnceCell<State>,
    /// That of its code, and of the rankings that are part of it.
    pub(super) purity: Purity,
    /// Whether it is part of the code of another ranking, which holds a reference to it.
    is_part: Cell<bool>,
    /// Whether it has been found to have far more values than a consumer needs.
    is_wide: Cell<bool>,
    /// When the ranking was made, as changes count.
    epoch: u64,
    /// When the search began that has run the code for itself, if one has.
    borrower: Cell<Option<u64>>,
    /// Whether its own search has come back to it through another ranking.
    pub(super) reentered: Cell<bool>,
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

impl Value {
    /// Whether this is a ranking.
    #[inline]
    pub fn is_ranking(&self) -> bool {
        self.as_gc::<Memo>().is_some()
    }

    /// Whether this is the only reference to a ranking, but for that of code which is kept.
    #[inline]
    pub(crate) fn is_sole_ranking(&self) -> bool {
        self.get::<Memo>()
            .is_some_and(|memo| self.is_unique() || memo.is_part.get() && self.references() == Some(2))
    }

    /// The code, if this is a pure ranking on a cycle. It is known by that, so that the cycle ends.
    #[inline]
    pub(crate) fn recurring_code(&self) -> Option<&State> {
        self.get::<Memo>()
            .filter(|memo| memo.purity != Purity::Impure)?
            .code
            .as_ref()
            .filter(|code| code.merges)
    }

    /// The variables of two such rankings, if they are the same but for those.
    pub(crate) fn same_recurrence<'a>(&'a self, other: &'a Self) -> Option<(&'a [Self], &'a [Self])> {
        let (this, that) = (self.recurring_code()?, other.recurring_code()?);
        let made = |ranking: &Self| {
            ranking.get::<Memo>().filter(|memo| memo.purity != Purity::Pure).map(|memo| memo.epoch)
        };
        (std::ptr::eq(**this, **that) && made(self) == made(other)).then(|| (this.fields(), that.fields()))
    }
}

impl State {
    /// The ranking that it gives, as a value. Nothing runs until that is asked for.
    pub fn into_ranking(self) -> Value {
        Shared::lazy(self).into()
    }
}

impl From<Shared> for Value {
    fn from(ranking: Shared) -> Self {
        ranking.0.into()
    }
}

impl Shared {
    pub(super) fn lazy(state: State) -> Self {
        // A ranking that only this one holds is part of its code, and has to be as repeatable.
        let parts = || state.fields().iter().filter(|field| field.is_unique()).filter_map(Value::get::<Memo>);
        let purity = parts().fold(state.purity(), |purity, part| purity.max(part.purity));
        let is_unjudged = matches!(state.twin, Twin::Unjudged(_)) && !state.owns_ranking();
        let code = (state.worldly || purity != Purity::Impure || is_unjudged).then(|| state.clone());
        if purity != Purity::Impure {
            // Code may run once in each world, but a ranking that cannot read the world only once.
            let runs_as_often = |part: &&Memo| !state.worldly || part.worldly_code().is_some();
            parts().filter(runs_as_often).for_each(|part| part.is_part.set(true));
        }
        Self::new(Progress::Fresh(state), code, purity)
    }

    /// The values of `state` in `world`. If it `keeps_worlds`, each is paired with the extension of
    /// that world in which it is found.
    pub(super) fn in_world(state: State, world: Value, keeps_worlds: bool) -> Self {
        Self::new(
            Progress::Searching(Box::new(Search::new(state, world, keeps_worlds))),
            None,
            Purity::Impure,
        )
    }

    fn new(progress: Progress, code: Option<State>, purity: Purity) -> Self {
        Self(Gc::new(Memo {
            answers: RefCell::default(),
            floor: Cell::default(),
            progress: Cell::new(progress),
            code,
            purity,
            is_part: Cell::default(),
            is_wide: Cell::default(),
            kept: OnceCell::new(),
            epoch: epoch(),
            borrower: Cell::default(),
            reentered: Cell::default(),
        }))
    }

    /// The ranking that `value` is or, for a plain value, its truth.
    pub fn of(value: Value) -> Self {
        value.as_gc().cloned().map_or_else(|| combinators::truth(value), Self)
    }

    /// Code that gives its values to another evaluator, and repeats no effect of an earlier one.
    pub(crate) fn code(&self) -> Result<State> {
        if let Some(code) =
            self.0.code.clone().map(State::judged).filter(|code| matches!(code.twin, Twin::Judged))
        {
            return Ok(code);
        }
        self.0.keep_code();
        self.0.kept.get().map(journal::copy).or_else(|| self.0.code.clone()).ok_or_else(|| {
            Raise::message(
                Fault::Fail,
                "this ranking was searched before any probability question was expected",
            )
        })
    }

    /// Its code as it was compiled, for an evaluator that runs it again and again, effects and all.
    pub(crate) fn bare_code(&self) -> Result<State> {
        let code = self
            .0
            .code
            .clone()
            .or_else(|| self.0.kept.get().map(journal::bare))
            .or_else(|| self.0.fresh_code());
        code.map_or_else(|| self.code(), Ok)
    }

    /// Its code, if it reads the world. That runs afresh in each world.
    pub(crate) fn worldly_code(&self) -> Option<&State> {
        self.0.worldly_code()
    }

    /// The code of `ranking`, if this is its only owner and it has not been searched.
    pub(crate) fn sole_code(ranking: &Value) -> Option<State> {
        ranking.get::<Memo>().filter(|_| ranking.is_sole_ranking())?.fresh_code()
    }

    /// Lets go of a ranking whose code is to run elsewhere. If that is the end of it, it has no parts.
    pub(super) fn give_up(self) {
        if self.0.as_value().is_unique() {
            let fields = self.0.code.iter().flat_map(State::fields);
            fields.filter_map(Value::get::<Memo>).for_each(|part| part.is_part.set(false));
        }
    }

    /// The code, if it is pure and may run again.
    pub(crate) fn pure_code(&self) -> Option<State> {
        self.0.pure_code()
    }

    /// The row at `index`, least surprising first. Nothing above the rank `up_to` is searched.
    pub fn row(&self, index: usize, up_to: Rank) -> Result<Row> {
        crate::symbolic::expect_none()?;
        let (up_to, mut remark) = (up_to.as_bound(), None);
        loop {
            let least = self.0.least();
            if let Some(Found { value, rank, .. }) = self.0.answers.borrow().get(index) {
                let rank = *rank - least.unwrap_or_default();
                return Ok(if rank <= up_to { Row::Found(value.clone(), rank) } else { Row::Beyond });
            }
            match self.0.advance(up_to + least.unwrap_or(Rank::INFINITE), Pace::slice(&self.0))? {
                Stop::Answered => {}
                Stop::Busy => {
                    remark = remark.or_else(|| self.0.remark());
                    consult_watch()?;
                }
                Stop::Reached if self.0.floor.get() == Rank::INFINITE => return Ok(Row::End),
                Stop::Reached => return Ok(Row::Beyond),
                Stop::Blocked => return Err(depends_on_itself()),
            }
        }
    }

    /// Searches lazily for about so many steps. Gives all the rows, if there are no more to find.
    pub(crate) fn search_on(&self, steps: u64) -> Result<Option<Vec<(Value, Rank)>>> {
        let pace = Pace::of(&self.0, steps);
        loop {
            match as_rival(|| self.0.advance(Rank::INFINITE, pace))? {
                Stop::Answered => {}
                Stop::Busy => return Ok(None),
                Stop::Reached => break,
                Stop::Blocked => return Err(depends_on_itself()),
            }
        }
        let least = self.0.least().unwrap_or_default();
        Ok(Some(
            self.0.answers.borrow().iter().map(|found| (found.value.clone(), found.rank - least)).collect(),
        ))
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
        self.0.with_progress(|progress| {
            if let Progress::Done(culprits) = progress { culprits.to_vec() } else { Vec::new() }
        })
    }
}

impl Memo {
    /// The code, if it has to be run in each world.
    pub(super) fn worldly_code(&self) -> Option<&State> {
        self.code.as_ref().filter(|code| code.worldly)
    }

    /// The code, if nobody could tell that it has run a second time.
    pub(super) fn repeatable_code(&self) -> Option<&State> {
        let is_unchanged = || {
            self.epoch == epoch()
                || self.with_progress(
                    |progress| matches!(progress, Progress::Searching(search) if search.changes() == 0),
                )
        };
        self.code
            .as_ref()
            .filter(|_| self.purity == Purity::Pure || self.purity == Purity::Reads && is_unchanged())
    }

    /// Why the search is on its own, if grounding has been given up.
    fn remark(&self) -> Option<Remark> {
        self.with_progress(|progress| match progress {
            Progress::Searching(search) => Some(search.obstacle()?.remark()),
            _ => None,
        })
    }

    /// Notes that a consumer has given up on its answers.
    pub(super) fn note_width(&self) {
        self.is_wide.set(self.answers.borrow().len() >= thresholds().wide);
    }

    /// The code, if it is pure and may run again.
    pub(super) fn pure_code(&self) -> Option<State> {
        let code = self.code.clone().or_else(|| self.fresh_code())?.judged();
        let is_current = || {
            self.epoch == epoch()
                || self.with_progress(|progress| match progress {
                    Progress::Searching(search) => search.changes() == 0,
                    Progress::Fresh(_) | Progress::Running => true,
                    Progress::Done(_) | Progress::Failed(_) => false,
                })
        };
        (code.purity() == Purity::Pure || code.purity() == Purity::Reads && is_current()).then_some(code)
    }

    /// The code, if the search has not begun.
    pub(super) fn fresh_code(&self) -> Option<State> {
        self.with_progress(
            |progress| if let Progress::Fresh(code) = progress { Some(code.clone()) } else { None },
        )
    }

    /// The code, if it is pure and the search that `began` then is the only one to have wanted it,
    /// or if its answers have been found too many to read.
    pub(super) fn lend(&self, began: u64) -> Option<State> {
        if self.is_wide.get() {
            return self.repeatable_code().cloned();
        }
        let is_free = self.borrower.get().is_none_or(|borrower| borrower == began);
        let code = self.fresh_code().filter(|_| is_free && self.purity == Purity::Pure)?;
        self.borrower.set(Some(began));
        Some(code)
    }

    /// Keeps code that has not run and cannot simply be run again, and leaves a copy to be searched.
    fn keep_code(&self) {
        let can_repeat = self.code.as_ref().is_some_and(|code| code.purity() != Purity::Impure);
        match self.progress.take() {
            Progress::Fresh(code) if !can_repeat && self.kept.get().is_none() => {
                let kept = self.kept.get_or_init(|| journal::keep(code));
                self.progress.set(Progress::Fresh(journal::copy(kept)));
            }
            progress => self.progress.set(progress),
        }
    }

    fn with_progress<T>(&self, look: impl FnOnce(&Progress) -> T) -> T {
        let progress = self.progress.take();
        let seen = look(&progress);
        self.progress.set(progress);
        seen
    }

    pub(super) fn least(&self) -> Option<Rank> {
        self.answers.borrow().first().map(|found| found.rank)
    }

    /// The rank that the search has reached, which is normalised once it has an answer.
    pub(super) fn reached(&self) -> Rank {
        let clock = self.with_progress(|progress| {
            if let Progress::Searching(search) = progress { search.clock } else { Rank::ZERO }
        });
        self.least().map_or(clock, |least| self.floor.get() - least)
    }

    /// Searches for one more answer, of rank at most `bound`.
    pub(super) fn advance(&self, bound: Rank, pace: Pace<'_>) -> Result<Stop> {
        if journal::are_sums_expected() {
            self.keep_code();
        }
        let mut search = match self.progress.take() {
            Progress::Fresh(state) => Box::new(Search::new(state, Value::NULL, false)),
            Progress::Searching(search) => search,
            Progress::Running => {
                self.reentered.set(true);
                return Ok(if self.floor.get() > bound { Stop::Reached } else { Stop::Blocked });
            }
            done @ Progress::Done(_) => {
                self.progress.set(done);
                return Ok(Stop::Reached);
            }
            Progress::Failed(raise) => {
                let raise = self.fail(raise);
                return if self.floor.get() > bound { Ok(Stop::Reached) } else { Err(raise) };
            }
        };
        let _unwinding = FailOnPanic(self);
        search.identity = std::ptr::from_ref(self).addr();
        let stop = self.advance_safely(&mut search, bound, pace).map_err(|raise| {
            // Up to the rank at which it has failed, the ranking is as good as ever.
            self.floor.set(self.floor.get().max(search[ScopeId::ROOT].outward(search.clock)));
            self.fail(raise)
        })?;
        self.answers.borrow_mut().extend(search.found.take());
        self.floor.set(search.race.floor().unwrap_or_default().max(search.floor()));
        let is_done = self.floor.get() == Rank::INFINITE;
        self.progress.set(if is_done {
            Progress::Done(search.verdicts.culprits())
        } else {
            Progress::Searching(search)
        });
        Ok(stop)
    }

    /// Drops the search and the answers of a ranking that nothing can reach.
    pub(crate) fn let_go(&self) {
        drop((self.progress.take(), self.answers.take()));
    }

    /// Like a promise, a ranking that has raised raises again each time it is asked.
    fn fail(&self, raise: Raise) -> Raise {
        // An escape is over once it has been taken, and the search with it.
        let again = match raise.cause() {
            Cause::Escape { .. } => {
                Raise::message(Fault::Continuation, "the search of this ranking was ended by an escape")
            }
            _ => raise.clone(),
        };
        self.progress.set(Progress::Failed(again));
        raise
    }
}

/// A search is lost if a closure of the host's panics in it. The ranking has to say so from then on.
struct FailOnPanic<'a>(&'a Memo);

impl Drop for FailOnPanic<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() && self.0.with_progress(|progress| matches!(progress, Progress::Running))
        {
            self.0.fail(Raise::message(Fault::Fail, "the search of this ranking was ended by a panic"));
        }
    }
}

impl Search {
    /// The least rank that a further answer can have.
    pub(super) fn floor(&self) -> Rank {
        let root = &self[ScopeId::ROOT];
        root.outward(if self.cyclic {
            self.least_work(ScopeId::ROOT).0
        } else if self.behind.is_empty() {
            root.floor()
        } else {
            self.clock
        })
    }
}

holds!(Shared: 0;);

impl Holds for Memo {
    fn each_held(&self, visit: Visit<'_>) {
        self.answers.each_held(visit);
        self.code.each_held(visit);
        self.kept.get().inspect(|kept| kept.each_held(visit));
        self.with_progress(|progress| match progress {
            Progress::Fresh(state) => state.each_held(visit),
            Progress::Searching(search) => search.each_held(visit),
            Progress::Running | Progress::Done(_) | Progress::Failed(_) => {}
        });
    }
}
