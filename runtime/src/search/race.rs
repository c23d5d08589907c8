//! The race between the lazy search and the [solver of a grounded model](crate::ground).
//!
//! Most questions are over at once, and a model may be infinite, so the search has a head start.
//! When it has gone on for long without an answer, the model is grounded, while the search keeps a
//! small share of the time. Whichever has an answer gives it, and the other leaves that value out.
//! Should the solver have to give up, the search goes on from where it was.

use std::cell::Cell;
use std::ops::ControlFlow;

use super::agenda::Agenda;
use super::engine::{Found, Stop, Task, Work};
use super::pace::{Pace, spend, steps};
use super::scopes::ScopeId;
use super::shared::Memo;
use super::stats::Event;
use super::{Cont, History, Search, Shared, are_tiny};
use crate::graph::{Rank, State};
use crate::ground::{self, Effort, Fuel, Halt, Kind, Next, Obstacle, Ranked, Rest, Route, Share};
use crate::raise::Result;
use crate::sums::Optimum;
use crate::value::Value;

/// The head start, in steps, of a model with world variables or probabilities, and of any other.
/// The search is mostly at its best on the others, whose ranks are small.
const SHORT_START: u64 = 1 << 10;
const LONG_START: u64 = 1 << 15;
/// The first grounding may take this much effort, and each further one four times as much.
const FIRST_EFFORT: u64 = 1 << 29;
/// On a model of small ranks alone, one block in this many is doubtful, so that the two get about equal
/// time. If the search merges well it has probably found a dynamic program, and gets most of the time.
/// On a dense model, such a search gets equal time with a solver that may take exponentially long.
const SPARSE_DOUBT: u64 = 32;
const MERGING_DOUBT: u64 = 1;
/// The steps that the evaluator of states takes at a time.
const STATES_SLICE: u64 = 1 << 10;
/// Each counts for this many blocks, so that at first the search gets half as many.
const STATES_WEIGHT: u64 = 64;
/// The most steps in which the rest of a run has to show that it costs nothing.
const TRIAL: u64 = 1 << 20;

thread_local! {
    /// Whether a search is running beside a grounding, which covers the rankings that it consumes.
    static IS_RIVAL: Cell<bool> = const { Cell::new(false) };
}

/// How a search stands in the race.
#[derive(Default)]
pub(super) struct Race {
    /// The steps since the latest answer or attempt.
    idle: u64,
    /// How often the search has won, grounding has taken too long, or code has run out of fuel.
    wins: u32,
    overruns: u32,
    fuel_failures: u32,
    /// Why grounding is not tried again.
    obstacle: Option<Obstacle>,
    /// How many more answers there may be, if grounding has found the whole question under a `limit`.
    answers_left: Option<usize>,
    /// The arrivals that the search has compared with earlier ones, and those that it has set aside.
    arrivals: Cell<(u64, u64)>,
    share: Share,
    solving: Option<Box<Solving>>,
}

/// Runs `search` so that no ranking in it is grounded.
pub(super) fn as_rival<T>(search: impl FnOnce() -> T) -> T {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            IS_RIVAL.set(self.0);
        }
    }
    let _restore = Restore(IS_RIVAL.replace(true));
    search()
}

/// Another evaluator, and a search that finishes the runs which that finds.
struct Solving {
    solutions: Solutions,
    search: Search,
    /// The code of the question, until the first solution has been found.
    code: Option<State>,
}

impl Solving {
    fn cut(&self) -> Rank {
        if let Solutions::Factors(solutions) = &self.solutions { solutions.cut() } else { Rank::INFINITE }
    }

    fn floor(&self) -> Rank {
        Some(self.solutions.floor().min(self.search.floor()))
            .filter(|&floor| floor <= self.cut())
            .unwrap_or(Rank::INFINITE)
    }

    /// Whether the first solution is what a form that normalises would subtract: `rest` adds nothing.
    fn sets_the_scale(&mut self, rest: &Rest, owner: &Memo) -> bool {
        let Some((code, rest)) = self.code.take().and_then(|code| Some((code, rest.normalised()?))) else {
            return true;
        };
        let mut trial = Search::finishing(code);
        trial.finish(Rank::ZERO, rest);
        matches!(as_rival(|| trial.advance_root(Rank::ZERO, Pace::of(owner, TRIAL))), Ok(Stop::Answered))
    }
}

enum Solutions {
    Factors(Box<Ranked>),
    /// For a model that cannot be grounded: states whose worlds forget, and how many rows have been given.
    States(Box<Optimum>, usize),
}

impl Solutions {
    fn floor(&self) -> Rank {
        match self {
            Self::Factors(solutions) => solutions.floor(),
            Self::States(optimum, given) => {
                optimum.rows().get(*given).map_or(optimum.floor(), |&(_, rank)| rank)
            }
        }
    }

    fn next(&mut self, bound: Rank, pace: ground::Pace) -> std::result::Result<Next, Halt> {
        let (optimum, given) = match self {
            Self::Factors(solutions) => return solutions.next(bound, pace),
            Self::States(optimum, given) => (optimum, given),
        };
        if let Some((value, rank)) = optimum.rows().get(*given) {
            *given += 1;
            return Ok(Next::Found(
                *rank,
                Rest { frames: Vec::new(), start: Err(value.clone()), history: History::EMPTY },
            ));
        }
        optimum.advance(STATES_SLICE).map_err(|_| Kind::Unfollowed)?;
        _ = pace(Effort::of(STATES_SLICE * STATES_WEIGHT));
        Ok(Next::NotYet)
    }
}

impl Race {
    #[inline]
    pub(super) fn note(&self, event: Event) {
        let (visited, merged) = self.arrivals.get();
        match event {
            Event::Visited => self.arrivals.set((visited + 1, merged)),
            Event::Merged | Event::Parked => self.arrivals.set((visited, merged + 1)),
            Event::Tabled | Event::Reused => {}
        }
    }

    fn merges_well(&self) -> bool {
        let (visited, merged) = self.arrivals.get();
        3 * merged > visited
    }

    /// The least rank that a further answer can have, if the solver knows better than the search.
    pub(super) fn floor(&self) -> Option<Rank> {
        if self.answers_left == Some(0) {
            return Some(Rank::INFINITE);
        }
        self.solving.as_ref().map(|solving| solving.floor())
    }
}

/// The lazy search, while another evaluator has the lead.
struct Rival<'a> {
    search: &'a mut Search,
    owner: &'a Memo,
    bound: Rank,
    /// The effort at which the other is stopped.
    most_effort: u64,
    /// What has ended the other's turn.
    outcome: Option<Result<Stop>>,
}

impl Rival<'_> {
    fn pace(&mut self, effort: Effort) -> ControlFlow<()> {
        let doubt = match self.search.race.merges_well() {
            true if self.search.is_dense() && effort.is_unbounded => effort.blocks / SPARSE_DOUBT,
            _ if self.search.is_dense() => 0,
            true => effort.blocks / MERGING_DOUBT,
            false => effort.blocks / SPARSE_DOUBT,
        };
        if spend(effort.blocks.min(1 << 15) / 8).is_err() {
            self.outcome = Some(Ok(Stop::Busy));
        } else if let Some(due) = self
            .search
            .race
            .share
            .steps_for(Effort { doubtful: effort.doubtful + doubt, ..effort })
            .filter(|_| self.outcome.is_none())
        {
            let stop = as_rival(|| self.search.advance_root(self.bound, Pace::of(self.owner, due)));
            self.outcome = Some(stop).filter(|stop| !matches!(stop, Ok(Stop::Busy)));
        }
        let share = &self.search.race.share;
        let is_over =
            self.most_effort != u64::MAX && (share.effort() > self.most_effort || share.is_past_forcing());
        if self.outcome.is_some() || is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

impl Search {
    fn advance_root(&mut self, bound: Rank, pace: Pace<'_>) -> Result<Stop> {
        self.advance(ScopeId::ROOT, self[ScopeId::ROOT].inward(bound), pace)
    }

    /// Whether it has met world variables or probabilities.
    fn is_dense(&self) -> bool {
        self.has_worlds || self.steps.has_met_chance()
    }

    /// What has kept it from being grounded, if it looks like a model that should have been.
    pub(super) fn obstacle(&self) -> Option<&Obstacle> {
        self.race.obstacle.as_ref().filter(|obstacle| self.is_dense() || obstacle.kind.is_width())
    }

    /// Looks for one more answer, of rank at most `bound`, in whichever way gets there first.
    pub(super) fn race(&mut self, bound: Rank, pace: Pace<'_>) -> Result<Stop> {
        let stop = self.take_turn(bound, pace)?;
        if let (Stop::Answered, Some(left)) = (stop, &mut self.race.answers_left) {
            *left -= 1;
        }
        Ok(stop)
    }

    fn take_turn(&mut self, bound: Rank, pace: Pace<'_>) -> Result<Stop> {
        if self.race.solving.is_none() && self.is_time_to_ground() {
            let stop = self.ground(bound, pace.owner)?;
            self.race.idle = 0;
            if let Some(stop) = stop {
                return Ok(stop);
            }
        }
        if let Some(solving) = self.race.solving.take() {
            return self.solve(solving, bound, pace);
        }
        let before = steps();
        let pace = if self.race.idle < SHORT_START && self.race.obstacle.is_none() {
            pace.at_most(SHORT_START)
        } else {
            pace
        };
        let stop = self.advance_root(bound, pace)?;
        self.race.idle = if stop == Stop::Answered { 0 } else { self.race.idle + (steps() - before) };
        Ok(stop)
    }

    fn is_time_to_ground(&self) -> bool {
        let Race { idle, wins, overruns, .. } = self.race;
        let head_start = match self.is_dense() {
            _ if are_tiny() => 4,
            true => SHORT_START,
            false => LONG_START,
        };
        let is_due = match Route::forced().grounds {
            Some(grounds) => grounds && overruns == 0,
            None => idle >= head_start << (2 * wins + 8 * overruns).min(40),
        };
        is_due && self.race.obstacle.is_none() && !IS_RIVAL.get()
    }

    /// Tries to ground the model. Gives the stop that the search has come to meanwhile, if any.
    fn ground(&mut self, bound: Rank, owner: &Memo) -> Result<Option<Stop>> {
        let Some(code) = owner.pure_code().filter(|_| self.changes() == 0) else {
            return self.give_up(Kind::Effects.into()).map(|()| None);
        };
        self.race.share = Share::default();
        let (fuel, most_effort) =
            (Fuel::of_attempt(self.race.fuel_failures), FIRST_EFFORT << (2 * self.race.overruns).min(30));
        let watch = self.watch.get_or_insert_default().clone();
        let mut rival = Rival { search: self, owner, bound, most_effort, outcome: None };
        let grounded = watch.record(|| Ranked::new(code.clone(), fuel, &mut |effort| rival.pace(effort)));
        let solutions = match (rival.outcome, grounded) {
            (Some(stop), _) => {
                self.race.wins += u32::from(!matches!(stop, Ok(Stop::Busy)));
                return stop.map(Some);
            }
            (None, Ok(solutions)) => {
                self.race.answers_left = solutions.limit().map(|count| count - owner.answers.borrow().len());
                if self.race.answers_left == Some(0) {
                    return Ok(Some(Stop::Reached));
                }
                Solutions::Factors(Box::new(solutions))
            }
            (None, Err(Halt::Obstructed(obstacle)))
                if !obstacle.kind.is_width() && self.has_worlds && self.here.history.is_empty() =>
            {
                self.race.obstacle = Some(obstacle.listed());
                let Ok(optimum) = Optimum::new(&Shared::lazy(code.clone())) else {
                    return Ok(None);
                };
                Solutions::States(Box::new(optimum), 0)
            }
            (None, Err(halt)) => return self.give_up(halt).map(|()| None),
        };
        let mut search = Search::finishing(code.clone());
        (search.watch, self.has_merged) = (Some(watch), true);
        owner.answers.borrow().iter().for_each(|found| search.skip(found));
        self.race.solving = Some(Box::new(Solving { solutions, search, code: Some(code) }));
        Ok(None)
    }

    fn give_up(&mut self, halt: Halt) -> Result<()> {
        match halt {
            Halt::Stopped => self.race.overruns += 1,
            Halt::OutOfFuel if self.race.fuel_failures < 2 => self.race.fuel_failures += 1,
            Halt::OutOfFuel => return self.give_up(Kind::Endless.into()),
            Halt::Obstructed(obstacle) => self.race.obstacle = Some(obstacle.listed()),
            Halt::Raised(raise) => return Err(raise),
        }
        Ok(())
    }

    /// Runs the solver, and finishes the runs that it finds, until one gives a new value.
    fn solve(&mut self, mut solving: Box<Solving>, bound: Rank, pace: Pace<'_>) -> Result<Stop> {
        let bound = bound.min(solving.cut());
        let stop = loop {
            let floor = solving.solutions.floor();
            match solving.search.advance_root(bound.min(floor), pace)? {
                Stop::Reached if floor <= bound && floor != Rank::INFINITE => {}
                stop => break stop,
            }
            let bound = bound.min(solving.search.floor());
            let mut rival =
                Rival { search: self, owner: pace.owner, bound, most_effort: u64::MAX, outcome: None };
            let next = solving.solutions.next(bound, &mut |effort| rival.pace(effort));
            let outcome = rival.outcome;
            match next {
                Ok(Next::Found(rank, rest)) if solving.sets_the_scale(&rest, pace.owner) => {
                    solving.search.finish(rank, rest)
                }
                Ok(Next::Found(..)) => {
                    return self
                        .give_up(Kind::Normalises.into())
                        .map(|()| outcome.unwrap_or(Ok(Stop::Busy)))?;
                }
                Ok(Next::NotYet) if outcome.is_none() => break Stop::Busy,
                Ok(Next::NotYet) | Err(Halt::Stopped) => {}
                Err(halt) => return self.give_up(halt).map(|()| outcome.unwrap_or(Ok(Stop::Busy)))?,
            }
            if let Some(stop) = outcome {
                // The search has had its turn, and so the solver must not repeat its answer.
                self.found.iter().for_each(|found| solving.search.skip(found));
                self.race.solving = Some(solving);
                return stop.map(|stop| if stop == Stop::Answered { stop } else { Stop::Busy });
            }
        };
        if let Some(found) = solving.search.found.take() {
            self.skip(&found);
            self.found = Some(found);
        }
        self.race.solving = Some(solving);
        Ok(stop)
    }

    /// A search with nothing to do yet, for the same question as that of `code`.
    fn finishing(code: State) -> Self {
        let mut search = Self::new(code, Value::NULL, false);
        search[ScopeId::ROOT].agenda = Agenda::new();
        // No form that normalises may take itself for the whole of this search.
        search.answer.0.seen.get_or_init(Box::default);
        search
    }

    /// Has the search leave out a value that has been found in another way.
    fn skip(&mut self, found: &Found) {
        let (answer, world) = (self.answer.clone(), std::mem::replace(&mut self.here.world, Value::NULL));
        self.here.trail = super::trail::Trail::NONE;
        self.is_first_value(&answer, &found.value);
        self.here.world = world;
    }

    /// Puts what is left of a run on the agenda.
    fn finish(&mut self, rank: Rank, Rest { frames, start, history }: Rest) {
        let k: Cont = frames.into_iter().fold(self.answer.clone(), |k, frame| self.bind(&k, frame));
        let work = match start {
            Ok(state) => Work::Run(k, state, Value::VOID),
            Err(value) => Work::Pass(k, value),
        };
        self[ScopeId::ROOT].push(rank, Task { history, ..Task::new(work) });
    }
}
