//! The main loop: take the least surprising task and run it.

use rustc_hash::FxHashSet;

use super::agenda::Agenda;
use super::cont::Next;
use super::cursors::Cursor;
use super::draws::Drawing;
use super::gauges::Gauges;
use super::pace::{Pace, steps};
use super::race::Race;
use super::scopes::{Purpose, Scope, ScopeId};
use super::tables::{ReaderId, Tables};
use super::thresholds::{Thresholds, thresholds};
use super::trail::{ArrivalId, Trail, Trails};
use super::verdicts::Verdicts;
use super::{Cont, History, stats};
use crate::collector::{Holds, Visit, holds};
use crate::graph::plan::Demand;
use crate::graph::wanted::Wanted;
use crate::graph::{Rank, State, Steps};
use crate::raise::Result;
use crate::stack::check_stack;
use crate::value::Value;
use crate::value::identity::confusions;
use crate::value::watch::Watch;

/// The search for the values of one ranking.
pub(super) struct Search {
    /// The root, then one for each form that normalises.
    pub(super) scopes: Vec<Scope>,
    pub(super) tables: Tables,
    pub(super) trails: Trails,
    pub(super) gauges: Gauges,
    pub(super) thresholds: &'static Thresholds,
    /// Whether it keeps the counts for `--stats`.
    pub(super) is_counted: bool,
    /// The task that is running.
    pub(super) here: Here,
    /// The greatest rank that the root has reached.
    pub(super) clock: Rank,
    /// The rank of the root's latest task. It is below the clock while something catches up.
    pub(super) now: Rank,
    /// Scopes that have work below a rank at which they said they had none, with that rank.
    pub(super) behind: Vec<(ScopeId, Rank)>,
    /// Whether the scopes have been found to consume each other in a cycle.
    pub(super) cyclic: bool,
    /// Counts the turns that tied scopes take in a cycle.
    pub(super) turns: usize,
    /// The address of the ranking that this searches, by which it knows itself.
    pub(super) identity: usize,
    /// The step at which it began, by which the rankings that it has borrowed know it.
    pub(super) began: u64,
    /// The answer that the running task has found.
    pub(super) found: Option<Found>,
    pub(super) verdicts: Verdicts,
    /// What the block that has just run did on its way.
    pub(super) steps: Steps,
    /// Whether each answer is paired with its world.
    pub(super) keeps_worlds: bool,
    /// The changeable data that its pure code has read.
    pub(super) watch: Option<Watch>,
    /// Whether it has let one run stand for another.
    pub(super) has_merged: bool,
    /// How often such data had changed when it last stopped.
    pub(super) changes_seen: u64,
    /// How often one object had stood for an equal one when it began.
    pub(super) confusions: u64,
    /// The values of an earlier search, if this one has had to start again.
    pub(super) delivered: FxHashSet<Value>,
    /// Whether it has read a world variable.
    pub(super) has_worlds: bool,
    /// The continuation of the whole search.
    pub(super) answer: Cont,
    pub(super) race: Race,
}

/// An answer of a whole search.
#[derive(Clone)]
pub(super) struct Found {
    pub(super) value: Value,
    /// Not normalised.
    pub(super) rank: Rank,
    pub(super) history: History,
}

/// Where the running task stands.
pub(super) struct Here {
    pub(super) scope: ScopeId,
    /// The rank so far, counted from the start of the scope.
    pub(super) rank: Rank,
    pub(super) trail: Trail,
    pub(super) world: Value,
    pub(super) history: History,
    /// How many blocks the task has run, each called from the one before.
    pub(super) blocks: u32,
}

/// Something on an agenda.
pub(super) struct Task {
    pub(super) work: Work,
    pub(super) trail: Trail,
    pub(super) world: Value,
    pub(super) history: History,
}

impl Task {
    /// `work` with no past.
    #[inline]
    pub(super) fn new(work: Work) -> Self {
        Self { work, trail: Trail::NONE, world: Value::NULL, history: History::EMPTY }
    }
}

pub(super) enum Work {
    /// Run a block.
    Run(Cont, State, Value),
    /// Give a value, or the values of a ranking.
    Give(Cont, Value),
    /// Give a value as it is.
    Pass(Cont, Value),
    /// Give each element of a list.
    Each(Cont, Value),
    /// Give the next outcome of a distribution.
    Draw(Box<Drawing>),
    /// Give the next answer of a table.
    Read(ReaderId),
    /// Drive a scope that was entered at this rank.
    Drive(ScopeId, Rank),
    /// Give the next answer of a shared ranking, driving its search if need be.
    Follow(Box<Cursor>),
    /// Take up an arrival that was parked or dropped.
    Release(ArrivalId),
}

/// Why a search has stopped.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stop {
    /// It has a new answer.
    Answered,
    /// It has nothing more to do up to the bound.
    Reached,
    /// Its slice is over.
    Busy,
    /// It needs more of a ranking that is itself waiting for this search.
    Blocked,
}

impl Search {
    pub(super) fn new(state: State, world: Value, keeps_worlds: bool) -> Self {
        let mut agenda = Agenda::new();
        let answer = Cont::new(Next::Answer, Demand::of_question(), Wanted::default(), keeps_worlds);
        let work = Work::Run(answer.clone(), state, Value::VOID);
        agenda.push(Rank::ZERO, Task { world, ..Task::new(work) });
        Self {
            scopes: vec![Scope::new(agenda, Purpose::Share)],
            tables: Tables::default(),
            trails: Trails::default(),
            gauges: Gauges::default(),
            thresholds: thresholds(),
            is_counted: stats::are_wanted(),
            here: Here {
                scope: ScopeId::ROOT,
                rank: Rank::ZERO,
                trail: Trail::NONE,
                world: Value::NULL,
                history: History::EMPTY,
                blocks: 0,
            },
            clock: Rank::ZERO,
            now: Rank::ZERO,
            behind: Vec::new(),
            cyclic: false,
            turns: 0,
            identity: 0,
            began: steps(),
            found: None,
            verdicts: Verdicts::default(),
            steps: Steps::default(),
            keeps_worlds,
            watch: None,
            has_merged: false,
            changes_seen: 0,
            confusions: confusions(),
            delivered: FxHashSet::default(),
            has_worlds: false,
            answer,
            race: Race::default(),
        }
    }

    /// Runs the tasks of `scope`, up to the rank `bound`, until it has a new answer.
    pub(super) fn advance(&mut self, scope: ScopeId, bound: Rank, pace: Pace<'_>) -> Result<Stop> {
        check_stack()?;
        self[scope].running = true;
        let answers = self[scope].answers;
        let stop = loop {
            if !pace.step() {
                break Stop::Busy;
            }
            let stop = if self.cyclic {
                self.step_among_cycles(scope, bound, pace)?
            } else if scope == ScopeId::ROOT && !self.behind.is_empty() {
                self.catch_up(pace)?
            } else {
                self.step(scope, bound, pace)?
            };
            if self[scope].answers != answers {
                break Stop::Answered;
            }
            if let Some(stop) = stop {
                break stop;
            }
        };
        let scope = &mut self[scope];
        scope.running = false;
        scope.promised = scope.floor();
        Ok(stop)
    }

    /// Runs one task of `scope`.
    #[inline]
    pub(super) fn step(&mut self, scope: ScopeId, bound: Rank, pace: Pace<'_>) -> Result<Option<Stop>> {
        let (bound, thresholds) = (bound.min(self[scope].ceiling), self.thresholds);
        let Some((rank, Task { work, trail, world, history })) = self[scope].agenda.pop(bound, thresholds)
        else {
            return Ok(Some(Stop::Reached));
        };
        if rank > Rank::MAX {
            return Err(Rank::overflow());
        }
        if scope == ScopeId::ROOT {
            (self.now, self.clock) = (rank, self.clock.max(rank));
        }
        self.here = Here { scope, rank, trail, world, history, blocks: 0 };
        match work {
            Work::Run(k, state, value) => self.run_now(&k, state, value)?,
            Work::Give(k, value) => self.give(&k, value)?,
            Work::Pass(k, value) => self.pass(&k, value)?,
            Work::Each(k, list) => self.each(&k, &list)?,
            Work::Draw(drawing) => self.draw_next(drawing)?,
            Work::Read(reader) => self.read(reader)?,
            Work::Drive(inner, base) => return self.drive(inner, base, bound, pace),
            Work::Follow(cursor) => return self.follow(cursor, bound, pace),
            Work::Release(arrival) => self.release(arrival)?,
        }
        Ok(None)
    }

    /// `work` as the rest of the running task.
    #[inline]
    pub(super) fn task(&self, work: Work) -> Task {
        Task {
            work,
            trail: self.here.trail,
            world: self.here.world.clone(),
            history: self.here.history.clone(),
        }
    }

    /// Goes on with `work` when the search has become `surprise` more surprising.
    #[inline]
    pub(super) fn queue(&mut self, surprise: Rank, work: Work) {
        let (rank, task) = (self.here.rank + surprise, self.task(work));
        let scope = self.here.scope;
        self[scope].push(rank, task);
    }

    /// Puts back the task that drove an inner search, whose next answer has at least rank `floor`.
    pub(super) fn requeue(
        &mut self,
        from: (ScopeId, Rank),
        floor: Rank,
        task: Task,
        stop: Stop,
    ) -> Option<Stop> {
        let (scope, rank) = from;
        let scope = &mut self[scope];
        if floor <= scope.ceiling {
            match stop {
                Stop::Busy => scope.agenda.push_unfinished(floor, task),
                _ => scope.agenda.push_behind(floor, task),
            }
        }
        (stop == Stop::Blocked && floor <= rank).then_some(stop)
    }
}

holds! {
    Search: scopes, tables, trails, here, found, answer;
    Found: value, history;
    Here: world, history;
    Task: work, world, history;
}

impl Holds for Work {
    fn each_held(&self, visit: Visit<'_>) {
        match self {
            Self::Run(k, state, value) => {
                [k.0.as_value(), state.as_value(), value].into_iter().for_each(visit)
            }
            Self::Give(k, value) | Self::Pass(k, value) | Self::Each(k, value) => {
                [k.0.as_value(), value].into_iter().for_each(visit);
            }
            Self::Follow(cursor) => cursor.each_held(visit),
            Self::Draw(drawing) => drawing.each_held(visit),
            Self::Read(_) | Self::Drive(..) | Self::Release(_) => {}
        }
    }
}
