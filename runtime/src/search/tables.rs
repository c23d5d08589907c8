//! Tabling: a pure call is searched once, and every caller reads its answers.
//!
//! A table's tasks share the agenda of the scope that called it, at the rank of the first call,
//! which is the cheapest. This is weighted Earley deduction, so left recursion ends. A call that was
//! parked can be cheaper still. The table would answer it too late, so it starts another.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::cont::Next;
use super::engine::{Found, Task, Work};
use super::merge::{Arrival, spread, with_context};
use super::scopes::{Purpose, ScopeId};
use super::stats::Event;
use super::trail::Trail;
use super::{Cont, History, Search};
use crate::collector::holds;
use crate::graph::demand::Use;
use crate::graph::plan::{Concern, Plan};
use crate::graph::wanted::Wanted;
use crate::graph::{Block, End, Purity, Rank, State};
use crate::raise::Result;
use crate::value::{Sense, Value, mix};

#[derive(Clone, Copy, PartialEq)]
pub(super) struct TableId(u32);

#[derive(Clone, Copy)]
pub(super) struct ReaderId(u32);

const NONE: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Tables {
    tables: Vec<Table>,
    runs: Vec<Run>,
    readers: Vec<Reader>,
    calls: HashTable<Call>,
    /// The answers of the whole search, once it has met its own ranking.
    own: Option<TableId>,
}

/// Whose tasks a table's are.
#[derive(Clone, Copy)]
pub(super) enum Host {
    /// Those of the scope that first called it, at this rank.
    Caller(Rank),
    /// Those of a scope of its own.
    Scope(ScopeId),
}

struct Table {
    host: Host,
    /// The plan of the call, if its results are merged.
    site: Option<&'static Plan>,
    /// Whether an answer brings its own world, or leaves the reader's as it is.
    worldly: bool,
    /// The first run, which links to the others.
    runs: u32,
    /// The readers of the first run, as a linked list.
    readers: u32,
}

/// Answers in order of rank. One that was parked can come late, and then starts another run.
struct Run {
    answers: Vec<Answer>,
    /// The readers that have read them all, as a linked list.
    waiting: u32,
    next: u32,
}

struct Answer {
    value: Value,
    rank: Rank,
    trail: Trail,
    world: Value,
    history: History,
}

#[derive(Clone)]
struct Reader {
    k: Cont,
    scope: ScopeId,
    /// The rank of the call.
    base: Rank,
    trail: Trail,
    /// The reader's world, unless the answers bring theirs.
    world: Option<Value>,
    history: History,
    run: u32,
    position: u32,
    next_waiting: u32,
    next_reader: u32,
}

/// Where a table's code runs.
#[derive(Clone, Copy, PartialEq, Hash)]
pub(super) enum Setting {
    /// In the scope that calls it.
    Call(ScopeId),
    /// In a scope of its own.
    Scope(Purpose),
}

/// What a table answers.
pub(super) struct Key {
    pub(super) state: State,
    setting: Setting,
    pub(super) plan: &'static Plan,
    pub(super) wanted: Wanted,
    pub(super) context: Value,
    /// Whether the callers may read what it settles.
    pub(super) reads_world: bool,
}

struct Call {
    hash: u32,
    table: TableId,
    key: Key,
}

impl Key {
    fn brings_worlds(&self) -> bool {
        self.state.worldly && self.setting != Setting::Scope(Purpose::Probe)
    }

    fn hash(&self) -> u32 {
        let hash = self.plan.hash(Concern::Needed, (self.state.fields(), &Value::VOID));
        with_context(
            self.wanted.hash(mix(hash, FxBuildHasher.hash_one((self.plan.number, self.setting)))),
            &self.context,
        )
    }

    fn same(&self, other: &Self) -> bool {
        std::ptr::eq(self.plan, other.plan)
            && (self.setting, self.reads_world) == (other.setting, other.reads_world)
            && self.wanted.same(&other.wanted)
            && self.context.same(&other.context, Sense::State)
            && self.plan.same(
                Concern::Needed,
                (self.state.fields(), &Value::VOID),
                (other.state.fields(), &Value::VOID),
            )
    }
}

/// Stands for the return from a call, where results are merged like arrivals anywhere else.
static RETURN: Block =
    Block::built_in(Purity::Pure, &[("result", 1, &[Use::RESULT])], |_, _, value| Ok(End::Pass(value)));

/// How to compare the results that are given to `k`.
#[inline]
pub(super) fn result_plan(k: &Cont) -> &'static Plan {
    RETURN.plan(k.0.demand)
}

impl Tables {
    /// The table for `key`, and whether it is new.
    pub(super) fn find_or_add(&mut self, key: Key, host: Host) -> (TableId, bool) {
        let hash = key.hash();
        if let Ok(call) = self.calls.find_entry(spread(hash), |call| call.hash == hash && call.key.same(&key))
        {
            let table = call.get().table;
            match (self.tables[table.0 as usize].host, host) {
                (Host::Caller(first), Host::Caller(rank)) if rank < first => drop(call.remove()),
                _ => return (table, false),
            }
        }
        let table = self.add(host, Some(key.plan), key.brings_worlds());
        self.calls.insert_unique(spread(hash), Call { hash, table, key }, |call| spread(call.hash));
        (table, true)
    }

    /// A table that no other call will find.
    pub(super) fn add_private(&mut self, key: Key, host: Host) -> TableId {
        self.add(host, (key.state.purity != Purity::Impure).then_some(key.plan), key.brings_worlds())
    }

    fn add(&mut self, host: Host, site: Option<&'static Plan>, worldly: bool) -> TableId {
        let runs = self.add_run();
        self.tables.push(Table { host, site, worldly, runs, readers: NONE });
        TableId(self.tables.len() as u32 - 1)
    }

    fn add_run(&mut self) -> u32 {
        self.runs.push(Run { answers: Vec::new(), waiting: NONE, next: NONE });
        self.runs.len() as u32 - 1
    }

    pub(super) fn is_empty(&self) -> bool {
        self.tables.is_empty()
    }

    pub(super) fn host(&self, table: TableId) -> Host {
        self.tables[table.0 as usize].host
    }
}

impl Search {
    /// A call that is not a tail call. If it is pure, it is searched only the first time.
    /// A call through a value may turn out to be a tail call after all.
    pub(super) fn call(&mut self, k: &Cont, call: State) -> Result<()> {
        if !call.can_share() {
            return self.run(k, call, Value::VOID);
        }
        if matches!(k.0.next, Next::Return(_) | Next::Answer) {
            return self.jump(k, call);
        }
        let key = self.key(k, call.clone(), Setting::Call(self.here.scope), k.0.wanted.clone());
        let (plan, reads_world) = (key.plan, key.reads_world);
        let (table, is_new) = self.tables.find_or_add(key, Host::Caller(self.here.rank));
        self.count(plan, if is_new { Event::Tabled } else { Event::Reused });
        self.subscribe(k, table);
        if !is_new {
            self.has_merged = true;
            return Ok(());
        }
        self.here.trail = Trail::NONE;
        self.here.world = self.world_for(&call);
        self.here.history = History::EMPTY;
        self.run(
            &Cont::new(Next::Return(table), k.0.demand, k.0.wanted.clone(), reads_world),
            call,
            Value::VOID,
        )
    }

    /// A call that is not a tail call, of a function that needs no table to end. It gets one unless
    /// some argument is only carried, since a table would keep apart what merging brings together.
    pub(super) fn share(&mut self, k: &Cont, call: State) -> Result<()> {
        if call.plan(k.0.demand).carries { self.jump(k, call) } else { self.call(k, call) }
    }

    pub(super) fn key(&self, k: &Cont, state: State, setting: Setting, wanted: Wanted) -> Key {
        let context = self.context_in(&self.world_for(&state), state.purity());
        let reads_world = state.worldly && k.0.reads_world && setting != Setting::Scope(Purpose::Probe);
        Key { plan: state.plan(k.0.demand), state, setting, wanted, context, reads_world }
    }

    /// Code that reads no world variable runs in the empty world, so all worlds can share it.
    pub(super) fn world_for(&self, state: &State) -> Value {
        if state.worldly { self.here.world.clone() } else { Value::NULL }
    }

    /// Has `k` read the answers of `table`, those to come included.
    pub(super) fn subscribe(&mut self, k: &Cont, table: TableId) {
        let id = self.tables.readers.len() as u32;
        let table = &mut self.tables.tables[table.0 as usize];
        let reader = Reader {
            k: k.clone(),
            scope: self.here.scope,
            base: self.here.rank,
            trail: self.here.trail,
            world: (!table.worldly).then(|| self.here.world.clone()),
            history: self.here.history.clone(),
            run: table.runs,
            position: 0,
            next_waiting: NONE,
            next_reader: std::mem::replace(&mut table.readers, id),
        };
        let mut run = self.tables.runs[reader.run as usize].next;
        self.add_reader(reader);
        while run != NONE {
            self.add_reader(Reader { run, ..self.tables.readers[id as usize].clone() });
            run = self.tables.runs[run as usize].next;
        }
    }

    fn add_reader(&mut self, reader: Reader) {
        self.tables.readers.push(Reader { position: 0, ..reader });
        self.await_answer(self.tables.readers.len() as u32 - 1);
    }

    /// Puts a reader on the agenda for its next answer, or has it wait for one.
    #[inline]
    fn await_answer(&mut self, id: u32) {
        let reader = &mut self.tables.readers[id as usize];
        let run = &mut self.tables.runs[reader.run as usize];
        match run.answers.get(reader.position as usize) {
            Some(answer) => {
                let (scope, rank) = (reader.scope, reader.base + answer.rank);
                self.wake(scope, rank, Task::new(Work::Read(ReaderId(id))));
            }
            None => reader.next_waiting = std::mem::replace(&mut run.waiting, id),
        }
    }

    pub(super) fn read(&mut self, ReaderId(id): ReaderId) -> Result<()> {
        let reader = &mut self.tables.readers[id as usize];
        let answer = &self.tables.runs[reader.run as usize].answers[reader.position as usize];
        reader.position += 1;
        self.here.trail = self.trails.join(reader.trail, answer.trail);
        self.here.world = reader.world.as_ref().unwrap_or(&answer.world).clone();
        self.here.history = reader.history.then(&answer.history);
        let (k, value) = (reader.k.clone(), answer.value.clone());
        self.await_answer(id);
        self.pass(&k, value)
    }

    /// Takes a result of the call whose continuation is `k`.
    pub(super) fn tabulate(&mut self, k: &Cont, table: TableId, value: Value) {
        let arrival = Arrival { k, state: None, value: &value };
        let site = self.tables.tables[table.0 as usize].site;
        if site.is_none_or(|site| self.admit(arrival, result_plan(k), site)) {
            self.append_result(k, value);
        }
    }

    pub(super) fn append_result(&mut self, k: &Cont, mut value: Value) {
        let Next::Return(table) = k.0.next else { unreachable!("a result belongs to a table") };
        let rank = self.here.rank;
        let (rank, history) = match self.tables.host(table) {
            Host::Caller(base) => (rank - base, self.here.history.clone()),
            Host::Scope(scope) => {
                if !self[scope].keeps(&value) {
                    return;
                }
                let shifted = self[scope].count_answer(rank);
                if self[scope].is_probe() {
                    (value, self.here.history) = (Value::VOID, History::EMPTY);
                }
                (shifted, self.here.history.less(rank - shifted))
            }
        };
        self.append(
            table,
            Answer { value, rank, trail: self.here.trail, world: self.here.world.clone(), history },
        );
    }

    fn append(&mut self, table: TableId, answer: Answer) {
        let Table { runs: mut index, readers, .. } = self.tables.tables[table.0 as usize];
        while self.tables.runs[index as usize].answers.last().is_some_and(|last| last.rank > answer.rank) {
            if self.tables.runs[index as usize].next == NONE {
                self.tables.runs[index as usize].next = self.start_run(readers);
            }
            index = self.tables.runs[index as usize].next;
        }
        let run = &mut self.tables.runs[index as usize];
        run.answers.push(answer);
        let mut waiting = std::mem::replace(&mut run.waiting, NONE);
        while waiting != NONE {
            let next = self.tables.readers[waiting as usize].next_waiting;
            self.await_answer(waiting);
            waiting = next;
        }
    }

    fn start_run(&mut self, mut readers: u32) -> u32 {
        let run = self.tables.add_run();
        while readers != NONE {
            let reader = self.tables.readers[readers as usize].clone();
            readers = reader.next_reader;
            self.add_reader(Reader { run, ..reader });
        }
        run
    }

    /// Has `k` read the answers of this very search, of which `so_far` have been delivered.
    pub(super) fn subscribe_to_self(&mut self, k: &Cont, so_far: &[Found]) {
        if self.tables.own.is_none() {
            self.tables.own = Some(self.tables.add(Host::Scope(ScopeId::ROOT), None, false));
            so_far.iter().for_each(|found| self.tell_self_readers(found));
        }
        self.subscribe(k, self.tables.own.expect("the table has just been made"));
    }

    pub(super) fn tell_self_readers(&mut self, found: &Found) {
        if let Some(table) = self.tables.own {
            let Found { value, rank, history } = found.clone();
            self.append(table, Answer { value, rank, trail: Trail::NONE, world: Value::NULL, history });
        }
    }
}

holds! {
    Tables: runs, readers, calls;
    Run: answers;
    Answer: value, world, history;
    Reader: k, world, history;
    Call: key;
    Key: state, context;
}
