//! Forms that normalise, such as observation (§3.3).
//!
//! Such a form cannot say the rank of any value before it has found its first, so it is a *scope*
//! with an agenda of its own. Its answers go into a table. The scope that consumes them holds a task
//! that drives it, at the least rank that its next answer can have.

use std::ops::{Index, IndexMut};

use super::agenda::Agenda;
use super::cont::Next;
use super::engine::{Stop, Task, Work};
use super::limits::Quota;
use super::pace::Pace;
use super::stats::Event;
use super::tables::{Host, Setting};
use super::{Cont, Search};
use crate::collector::holds;
use crate::graph::wanted::Wanted;
use crate::graph::{Rank, State};
use crate::raise::{Fault, Raise, Result};
use crate::value::Value;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ScopeId(u32);

impl ScopeId {
    pub(super) const ROOT: Self = Self(0);

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a scope is for.
#[derive(Clone, Copy, PartialEq, Hash)]
pub(super) enum Purpose {
    /// To search a ranking once for all its consumers.
    Share,
    /// To normalise one, and cut it at this rank.
    Normalise(Rank),
    /// To learn whether one has a value at all.
    Probe,
    /// To normalise one, and keep so many values. It may have to find each in all its worlds.
    Limit { count: usize, seeks_worlds: bool },
}

pub(super) struct Scope {
    pub(super) agenda: Agenda<Task>,
    /// What is subtracted from each rank. A scope that normalises learns it from its first answer.
    pub(super) shift: Option<Rank>,
    purpose: Purpose,
    /// The greatest rank of a task that is worth running.
    pub(super) ceiling: Rank,
    /// The floor that its consumers last saw.
    pub(super) promised: Rank,
    pub(super) answers: u64,
    pub(super) running: bool,
    /// Whether it is known to have no answer at all. Only a search among cycles needs to know.
    pub(super) is_empty: bool,
    /// The scopes that it consumes, and the ranks at which it entered them.
    pub(super) inner: Vec<(ScopeId, Rank)>,
    /// The scope that entered it last, and at which rank.
    entered: Option<(ScopeId, Rank)>,
    /// The values that a `limit` has kept.
    quota: Option<Box<Quota>>,
}

/// Every finite rank is below this, so that the search meets a sum that overflows, and reports it.
const NO_CEILING: Rank = Rank::new(u64::MAX);

impl Scope {
    pub(super) fn new(agenda: Agenda<Task>, purpose: Purpose) -> Self {
        Self {
            agenda,
            shift: (purpose == Purpose::Share).then_some(Rank::ZERO),
            purpose,
            ceiling: NO_CEILING,
            promised: Rank::ZERO,
            answers: 0,
            running: false,
            is_empty: false,
            inner: Vec::new(),
            entered: None,
            quota: match purpose {
                Purpose::Limit { count, seeks_worlds } => Some(Box::new(Quota::new(count, seeks_worlds))),
                Purpose::Share | Purpose::Normalise(_) | Purpose::Probe => None,
            },
        }
    }

    #[inline]
    pub(super) fn push(&mut self, rank: Rank, task: Task) {
        if rank <= self.ceiling {
            self.agenda.push(rank, task);
        }
    }

    pub(super) fn is_probe(&self) -> bool {
        self.purpose == Purpose::Probe
    }

    /// Whether it has had all the answers that it wants, and takes no more tasks.
    pub(super) fn is_closed(&self) -> bool {
        self.is_probe() && self.answers > 0 || self.quota.as_ref().is_some_and(|quota| quota.is_met())
    }

    /// Whether `value` is to be an answer.
    pub(super) fn keeps(&mut self, value: &Value) -> bool {
        self.quota.as_mut().is_none_or(|quota| quota.keeps(value))
    }

    /// The least rank of a task that is worth running.
    pub(super) fn floor(&self) -> Rank {
        Some(self.agenda.floor()).filter(|&floor| floor <= self.ceiling).unwrap_or(Rank::INFINITE)
    }

    /// The least rank that an answer can have if it comes of a task of rank `floor`.
    pub(super) fn outward(&self, floor: Rank) -> Rank {
        floor - self.shift.unwrap_or(NO_CEILING)
    }

    /// The greatest rank of a task that can give an answer of rank `bound`.
    pub(super) fn inward(&self, bound: Rank) -> Rank {
        bound + self.shift.unwrap_or(Rank::INFINITE)
    }

    /// Counts an answer found at `rank`, and gives its rank after the shift.
    pub(super) fn count_answer(&mut self, rank: Rank) -> Rank {
        self.answers += 1;
        let shift = *self.shift.get_or_insert(rank);
        if let Purpose::Normalise(cut) = self.purpose {
            self.ceiling = self.ceiling.min(shift + cut);
        } else if self.is_closed() {
            (self.agenda, self.inner) = (Agenda::new(), Vec::new());
        }
        rank - shift
    }
}

impl Index<ScopeId> for Search {
    type Output = Scope;

    #[inline]
    fn index(&self, id: ScopeId) -> &Scope {
        &self.scopes[id.index()]
    }
}

impl IndexMut<ScopeId> for Search {
    #[inline]
    fn index_mut(&mut self, id: ScopeId) -> &mut Scope {
        &mut self.scopes[id.index()]
    }
}

impl Search {
    /// Gives `k` the values of `body`, less their least rank, up to the rank `cut`.
    pub(super) fn normalise(&mut self, k: &Cont, cut: Rank, body: State) -> Result<()> {
        if self.is_whole_search(k) {
            let root = &mut self[ScopeId::ROOT];
            let cut = if let Purpose::Normalise(outer) = root.purpose { outer.min(cut) } else { cut };
            (root.shift, root.purpose) = (None, Purpose::Normalise(cut));
            return self.run(k, body, Value::VOID);
        }
        self.open_scope(k, body, Purpose::Normalise(cut));
        Ok(())
    }

    /// Gives `k` void, in its own world and at no extra rank, if `body` has any value.
    pub(super) fn probe(&mut self, k: &Cont, body: State) -> Result<()> {
        self.open_scope(k, body, Purpose::Probe);
        Ok(())
    }

    /// Gives `k` the values of `body` through a scope.
    pub(super) fn open_scope(&mut self, k: &Cont, body: State, purpose: Purpose) {
        let can_share = body.can_share();
        let key = self.key(k, body.clone(), Setting::Scope(purpose), Wanted::default());
        let (plan, reads_world, host) =
            (key.plan, key.reads_world, Host::Scope(ScopeId(self.scopes.len() as u32)));
        let (table, is_new) = if can_share {
            self.tables.find_or_add(key, host)
        } else {
            (self.tables.add_private(key, host), true)
        };

        self.count(plan, if is_new { Event::Tabled } else { Event::Reused });
        self.has_merged |= !is_new;
        if is_new {
            let world = self.world_for(&body);
            let work = Work::Run(
                Cont::new(Next::Return(table), k.0.demand, Wanted::default(), reads_world),
                body,
                Value::VOID,
            );
            let mut agenda = Agenda::new();
            agenda.push(Rank::ZERO, Task { world, ..Task::new(work) });
            self.scopes.push(Scope::new(agenda, purpose));
        }
        let Host::Scope(inner) = self.tables.host(table) else { unreachable!("the key is that of a scope") };
        let (outer, base) = (self.here.scope, self.here.rank);
        // An earlier entry from the same scope is already driving it, and at least as far.
        if self[inner].entered.is_none_or(|(from, at)| from != outer || at > base) {
            self[inner].entered = Some((outer, base));
            self[outer].inner.push((inner, base));
            self.queue(Rank::ZERO, Work::Drive(inner, base));
        }
        self.subscribe(k, table);
    }

    /// Whether the values given to `k` from here are the only answers that the search will have.
    fn is_whole_search(&self, k: &Cont) -> bool {
        let root = &self[ScopeId::ROOT];
        matches!(k.0.next, Next::Answer)
            && self.here.rank == Rank::ZERO
            && k.0.seen.get().is_none()
            && root.agenda.floor() == Rank::INFINITE
            && self.tables.is_empty()
    }

    /// Advances `inner` for as long as nothing outside it is less surprising.
    pub(super) fn drive(
        &mut self,
        inner: ScopeId,
        base: Rank,
        bound: Rank,
        pace: Pace<'_>,
    ) -> Result<Option<Stop>> {
        if self[inner].running && self[inner].shift.is_none() {
            return Err(depends_on_itself());
        }
        self.cyclic |= self[inner].running;
        if self.cyclic {
            return Ok(None);
        }
        let from = (self.here.scope, self.here.rank);
        let bound = self[inner].inward(bound.min(self[from.0].floor()) - base);
        let stop = self.advance(inner, bound, pace.nested(pace.owner))?;
        let floor = base + self[inner].outward(self[inner].promised);
        let task = Task::new(Work::Drive(inner, base));
        Ok(self.requeue(from, floor, task, stop))
    }

    /// Adds a task to any scope. It may be below the floor that the scope has promised, if it comes
    /// of an arrival that was parked.
    #[inline]
    pub(super) fn wake(&mut self, id: ScopeId, rank: Rank, task: Task) {
        let scope = &mut self[id];
        if scope.is_closed() {
            return;
        }
        scope.push(rank, task);
        if rank < scope.promised && !scope.running && id != ScopeId::ROOT {
            let promised = std::mem::take(&mut scope.promised);
            self.behind.push((id, promised));
        }
    }

    /// Brings a scope back up to the floor that it has promised.
    pub(super) fn catch_up(&mut self, pace: Pace<'_>) -> Result<Option<Stop>> {
        let Some((scope, promised)) = self.behind.pop() else { return Ok(None) };
        loop {
            match self.advance(scope, promised.before(), pace.nested(pace.owner))? {
                Stop::Answered if !self.cyclic => {}
                Stop::Answered | Stop::Reached => return Ok(None),
                stop @ (Stop::Busy | Stop::Blocked) => {
                    self.behind.push((scope, promised));
                    return Ok(Some(stop));
                }
            }
        }
    }
}

#[cold]
pub(super) fn depends_on_itself() -> Raise {
    Raise::message(Fault::Fail, "the least rank of a ranking depends on itself").with_hint(
        "`observe`, `nrm/exc` and `cut` need their own first value; in a cycle of functions use `nrm` and `#:when`",
    )
}

holds!(Scope: agenda;);
