//! Lazy k-best: what was parked is released when it is known to lead to an answer.
//!
//! Arrivals that differ only in what they carry face the same ranks from there on. So only the
//! first goes on, and leaves a *mark*; each task knows the marks on its way, its *trail*. When a task
//! reaches an answer, every mark on its trail learns the rank of that answer. An arrival parked at
//! such a mark, `d` ranks behind the first, leads to an answer `d` ranks later, and is released
//! just then. Its own trail learns that rank in turn.
//!
//! The idea is that of Eppstein, "Finding the k Shortest Paths", and of Huang and Chiang, "Better
//! k-best Parsing".

use super::changes::data_has_changed;
use super::engine::{Task, Work};
use super::merge::Arrival;
use super::scopes::ScopeId;
use super::tables::result_plan;
use super::{Cont, History, Search};
use crate::collector::holds;
use crate::graph::plan::Plan;
use crate::graph::{Rank, State};
use crate::raise::Result;
use crate::value::Value;

/// The last mark on a task's way, if any.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Trail(u32);

impl Trail {
    pub(super) const NONE: Self = Self(u32::MAX);
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct ArrivalId(u32);

const NO_ARRIVAL: ArrivalId = ArrivalId(u32::MAX);

struct Mark {
    /// The rank of the first arrival, in its scope.
    rank: Rank,
    /// The rank of the first answer that it led to. Infinite until there is one.
    leads_to: Rank,
    /// The trails that led here: two where an answer of a table met a caller.
    before: [Trail; 2],
    /// The later arrivals, as a linked list.
    waiting: ArrivalId,
}

/// An arrival that came after the first.
struct Latecomer {
    rank: Rank,
    trail: Trail,
    next: ArrivalId,
    /// None for an exact duplicate, which only passes on what it learns.
    parked: Option<Box<Parked>>,
}

struct Parked {
    scope: ScopeId,
    mark: Trail,
    site: &'static Plan,
    k: Cont,
    state: Option<State>,
    value: Value,
    world: Value,
    history: History,
    /// How often data had changed that the search has read.
    changes: u64,
}

#[derive(Default)]
pub(super) struct Trails {
    marks: Vec<Mark>,
    latecomers: Vec<Latecomer>,
    /// Places in `latecomers` that can be used again.
    vacant: Vec<ArrivalId>,
    learning: Vec<Trail>,
}

impl Trails {
    fn mark(&mut self, rank: Rank, before: [Trail; 2]) -> Trail {
        let index = u32::try_from(self.marks.len()).expect("memory runs out before the marks do");
        self.marks.push(Mark { rank, leads_to: Rank::INFINITE, before, waiting: NO_ARRIVAL });
        Trail(index)
    }

    /// Whether nothing on the trail is waiting to learn.
    #[inline]
    fn is_settled(&self, trail: Trail) -> bool {
        trail == Trail::NONE || self.marks[trail.0 as usize].leads_to != Rank::INFINITE
    }

    /// A trail that goes back along both.
    #[inline]
    pub(super) fn join(&mut self, a: Trail, b: Trail) -> Trail {
        if self.is_settled(a) {
            if b == Trail::NONE { a } else { b }
        } else if self.is_settled(b) {
            a
        } else {
            self.mark(Rank::ZERO, [a, b])
        }
    }

    fn store(&mut self, latecomer: Latecomer) -> ArrivalId {
        if let Some(id) = self.vacant.pop() {
            self.latecomers[id.0 as usize] = latecomer;
            return id;
        }
        self.latecomers.push(latecomer);
        ArrivalId(self.latecomers.len() as u32 - 1)
    }
}

impl Search {
    /// Leaves a mark at which later arrivals can be parked.
    pub(super) fn leave_mark(&mut self) -> Trail {
        self.here.trail = self.trails.mark(self.here.rank, [self.here.trail, Trail::NONE]);
        self.here.trail
    }

    /// Leaves a mark where later arrivals are only dropped. Their trails still have to learn.
    #[inline]
    pub(super) fn extend_trail(&mut self) -> Trail {
        if self.trails.is_settled(self.here.trail) { Trail::NONE } else { self.leave_mark() }
    }

    /// Drops the running task, which is a duplicate of the one that left `mark`.
    #[inline]
    pub(super) fn rejoin(&mut self, mark: Trail) {
        if self.trails.is_settled(self.here.trail) {
            return;
        }
        if mark == Trail::NONE {
            // There is nothing to learn from. To release too soon costs time, but is never wrong.
            return self.learn(self.here.trail, self.now);
        }
        self.wait(mark, None);
    }

    /// Lets the running task past `mark` if, were it parked there, it would be released at once.
    #[inline]
    pub(super) fn overtake(&mut self, mark: Trail) -> bool {
        let Mark { rank, leads_to, .. } = self.trails.marks[mark.0 as usize];
        let is_due = self.here.scope == ScopeId::ROOT && leads_to <= rank;
        if is_due {
            self.learn(self.here.trail, self.here.rank);
            self.here.trail = mark;
        }
        is_due
    }

    /// Sets the running task aside until `mark` has led to an answer.
    pub(super) fn park(&mut self, mark: Trail, arrival: Arrival<'_>, site: &'static Plan) {
        let Arrival { k, state, value } = arrival;
        let (scope, world, history) = (self.here.scope, self.here.world.clone(), self.here.history.clone());
        let parked = Parked {
            scope,
            mark,
            site,
            k: k.clone(),
            state: state.cloned(),
            value: value.clone(),
            world,
            history,
            changes: self.changes(),
        };
        self.wait(mark, Some(Box::new(parked)));
    }

    fn wait(&mut self, mark: Trail, parked: Option<Box<Parked>>) {
        let Mark { waiting: next, leads_to, .. } = self.trails.marks[mark.0 as usize];
        let id = self.trails.store(Latecomer { rank: self.here.rank, trail: self.here.trail, next, parked });
        if leads_to == Rank::INFINITE {
            self.trails.marks[mark.0 as usize].waiting = id;
        } else {
            self.schedule(mark, id);
        }
    }

    fn schedule(&mut self, mark: Trail, id: ArrivalId) {
        let mark = &self.trails.marks[mark.0 as usize];
        let due = mark.leads_to + self.trails.latecomers[id.0 as usize].rank - mark.rank;
        self[ScopeId::ROOT].push(due, Task::new(Work::Release(id)));
    }

    /// Tells the marks on `trail` that they lead to an answer of rank `rank`.
    #[inline]
    pub(super) fn learn(&mut self, trail: Trail, rank: Rank) {
        if !self.trails.is_settled(trail) {
            self.settle(trail, rank);
        }
    }

    fn settle(&mut self, trail: Trail, rank: Rank) {
        let mut next = Some(trail);
        while let Some(trail) = next.take().or_else(|| self.trails.learning.pop()) {
            if self.trails.is_settled(trail) {
                continue;
            }
            let mark = &mut self.trails.marks[trail.0 as usize];
            mark.leads_to = rank;
            let ([first, second], mut waiting) = (mark.before, mark.waiting);
            next = Some(first);
            self.trails.learning.extend((second != Trail::NONE).then_some(second));
            while waiting != NO_ARRIVAL {
                self.schedule(trail, waiting);
                waiting = self.trails.latecomers[waiting.0 as usize].next;
            }
        }
    }

    /// Takes up a later arrival, now that the answer it leads to is due.
    pub(super) fn release(&mut self, id: ArrivalId) -> Result<()> {
        let latecomer = &mut self.trails.latecomers[id.0 as usize];
        let (rank, trail, parked) = (latecomer.rank, latecomer.trail, latecomer.parked.take());
        self.trails.vacant.push(id);
        self.learn(trail, self.here.rank);
        let Some(parked) = parked else { return Ok(()) };
        let Parked { scope, mark, site, k, state, value, world, history, changes } = *parked;
        if changes != self.changes() {
            return Err(data_has_changed());
        }
        self.here.history = history;
        (self.here.scope, self.here.rank, self.here.trail, self.here.world) = (scope, rank, mark, world);
        let plan = if state.is_some() { site } else { result_plan(&k) };
        if !self.is_new(Arrival { k: &k, state: state.as_ref(), value: &value }, plan, site) {
            return Ok(());
        }
        match state {
            Some(state) => self.wake(scope, rank, self.task(Work::Run(k, state, value))),
            None => self.append_result(&k, value),
        }
        Ok(())
    }
}

holds! {
    Trails: latecomers;
    Latecomer: parked;
    Parked: k, state, value, world, history;
}
