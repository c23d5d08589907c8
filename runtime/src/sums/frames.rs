//! Continuations, and the nodes at which runs meet.
//!
//! A frame is a block that waits for a value, and the frame after it. Frames that agree on all that
//! will be read are one frame, so a node needs only a frame, a world, and what is read of a value.

use std::cell::Cell;
use std::ops::Index;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::Wide;
use super::equations::{Node, Term};
use super::explorer::Explorer;
use super::frontier::{Runs, Task, Work};
use super::tables::TableId;
use crate::graph::demand::Use;
use crate::graph::plan::{Concern, Demand, Plan};
use crate::graph::wanted::Wanted;
use crate::graph::{Block, End, Purity, State};
use crate::search::world;
use crate::value::{Sense, Value, epoch, mix};

#[derive(Clone, Copy, PartialEq)]
pub(super) struct FrameId(u32);

pub(super) struct Frame {
    pub(super) state: State,
    pub(super) plan: &'static Plan,
    pub(super) wanted: Wanted,
    pub(super) table: TableId,
    pub(super) next: Next,
    /// Whether it, or a frame after it, may hold an unknown object.
    pub(super) holds_objects: Cell<Option<bool>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Next {
    /// Run the block, and go on with this frame.
    Bind(FrameId),
    /// Make the value that of the world variable which the state holds, and go on with this frame.
    Remember(FrameId),
    /// Add the value to the table.
    Return,
}

#[derive(Default)]
pub(super) struct Frames(Vec<Frame>);

impl Frames {
    /// The frame of the results of `table`.
    pub(super) fn add_return(&mut self, table: TableId, demand: Demand, wanted: Wanted) -> FrameId {
        let state = RETURN.with([]);
        self.add(Frame {
            plan: state.plan(demand),
            state,
            wanted,
            table,
            next: Next::Return,
            holds_objects: Cell::default(),
        })
    }

    #[inline]
    fn add(&mut self, frame: Frame) -> FrameId {
        self.0.push(frame);
        FrameId(self.0.len() as u32 - 1)
    }

    /// Drops `first`, and all since.
    pub(super) fn truncate(&mut self, first: FrameId) {
        self.0.truncate(first.0 as usize);
    }
}

impl Index<FrameId> for Frames {
    type Output = Frame;

    #[inline]
    fn index(&self, id: FrameId) -> &Frame {
        &self.0[id.0 as usize]
    }
}

static RETURN: Block =
    Block::built_in(Purity::Pure, &[("result", 1, &[Use::RESULT])], |_, _, value| Ok(End::Pass(value)));
static REMEMBER: Block =
    Block::built_in(Purity::Pure, &[("variable", 2, &[Use::ALL])], |_, _, value| Ok(End::Pass(value)));
static IGNORE: Block = Block::built_in(Purity::Pure, &[("value", 1, &[])], |_, _, _| Ok(End::Done));

/// The demand of a question that reads no part of a value.
pub(super) fn no_demand() -> Demand {
    IGNORE.with([]).plan(Demand::everything()).value
}

/// The frames and nodes of one table, by what they stand for.
#[derive(Default)]
pub(super) struct Meetings {
    frames: HashTable<(u32, FrameId)>,
    nodes: HashTable<Arrival>,
}

impl Meetings {
    /// Their memory, unless it is so large that a small table would be slow to empty it again.
    pub(super) fn emptied(mut self) -> Option<Self> {
        const LARGEST_SPARE: usize = 1 << 10;
        self.frames.clear();
        self.nodes.clear();
        (self.frames.capacity().max(self.nodes.capacity()) <= LARGEST_SPARE).then_some(self)
    }
}

/// The first arrival at a node.
struct Arrival {
    hash: u32,
    node: Node,
    key: Key,
    /// The value that the frame is given or, for a call, the state.
    value: Value,
    world: Value,
}

#[derive(Clone, Copy, PartialEq)]
struct Key {
    frame: FrameId,
    kind: Kind,
    era: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Value,
    Call { is_under_gives: bool },
}

/// A number that changes whenever `state` could come to do something else.
#[inline]
pub(super) fn era(state: &State) -> u64 {
    if state.purity() == Purity::Reads { epoch() } else { 0 }
}

/// A table finds the place by the low bits, and tells neighbours apart by the high ones.
#[inline]
pub(super) fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

#[inline]
pub(super) fn with_world(hash: u32, world: &Value) -> u32 {
    if world.is_null() { hash } else { mix(hash, world.hash_in(Sense::State).into()) }
}

/// Whether the two are one block, with variables that `plan` cannot tell apart.
#[inline]
pub(super) fn same_state(plan: &Plan, a: &State, b: &State) -> bool {
    std::ptr::eq(**a, **b)
        && plan.same(Concern::Needed, (a.fields(), &Value::VOID), (b.fields(), &Value::VOID))
}

#[inline]
pub(super) fn hash_state(plan: &Plan, state: &State) -> u32 {
    mix(plan.hash(Concern::Needed, (state.fields(), &Value::VOID)), plan.number as u64)
}

impl Explorer {
    /// What the rest of the runs read of a value that is given to `frame`.
    #[inline]
    pub(super) fn demand(&self, frame: FrameId) -> Demand {
        self.frames[frame].plan.value
    }

    /// The frame that binds a value, runs `body`, and goes on with `then`.
    pub(super) fn bind(&mut self, then: FrameId, body: State) -> FrameId {
        self.frame(then, Next::Bind(then), body, Wanted::through)
    }

    /// The frame that gives `variable` its value, and goes on with `then`.
    pub(super) fn remember(&mut self, then: FrameId, variable: Value) -> FrameId {
        self.frame(then, Next::Remember(then), REMEMBER.with([variable]), |wanted, _| wanted.clone())
    }

    #[inline]
    fn frame(
        &mut self,
        then: FrameId,
        next: Next,
        state: State,
        wanted: impl Fn(&Wanted, &State) -> Wanted,
    ) -> FrameId {
        let (plan, table) = (state.plan(self.demand(then)), self.frames[then].table);
        let add = |frames: &mut Frames, state| {
            let wanted = wanted(&frames[then].wanted, &state);
            frames.add(Frame { state, plan, wanted, table, next, holds_objects: Cell::default() })
        };
        if state.purity() == Purity::Impure || self.dives.is_on() && !self.habits.of(plan).frames.is_on() {
            return add(&mut self.frames, state);
        }
        let hash = mix(hash_state(plan, &state), then.0.into());
        let is_same = |&(other, id): &(u32, FrameId)| {
            other == hash && self.frames[id].next == next && same_state(plan, &self.frames[id].state, &state)
        };
        match self.tables.open(table).meetings.frames.entry(spread(hash), is_same, |&(hash, _)| spread(hash))
        {
            Entry::Occupied(known) => {
                self.habits.of(plan).frames.hit();
                known.get().1
            }
            Entry::Vacant(place) => place.insert((hash, add(&mut self.frames, state))).get().1,
        }
    }

    /// Gives the frame of `runs` a value that weighs `weight` more.
    #[inline]
    pub(super) fn pass_weighed(&mut self, runs: &Runs, weight: Wide, value: Value) {
        if !weight.is_zero() {
            self.pass(runs, runs.term.times(weight), value);
        }
    }

    /// Gives the frame of `runs` a value, which weighs `term`.
    pub(super) fn pass(&mut self, runs: &Runs, term: Term, value: Value) {
        self.steps_taken += 1;
        let Frame { state, plan, wanted, table, next, .. } = &self.frames[runs.frame];
        let (plan, table, next) = (*plan, *table, *next);
        if wanted.unmet_by(&value).is_some() {
            return;
        }
        if let Next::Remember(frame) = next {
            let world = world::extend(&runs.world, &state.fields()[0], &value);
            return self.pass(&Runs { frame, world, ..*runs }, term, value);
        }
        if let Next::Bind(frame) = next
            && self.dives.is_on()
            && state.purity() != Purity::Impure
            && !self.habits.of(plan).nodes.is_on()
        {
            let runs = Runs {
                term,
                frame,
                world: runs.world.clone(),
                depth: runs.depth + 1,
                is_under_gives: false,
                ..*runs
            };
            return self.frontier.push_due(Task { runs, work: Work::Run(state.clone(), value) });
        }
        let is_answer = next == Next::Return && table == TableId::ROOT;
        let world = if is_answer { const { &Value::NULL } } else { &runs.world };
        let key = Key { frame: runs.frame, kind: Kind::Value, era: era(state) };
        // What the user can see comes once for each value that is not `equal?` to an earlier one.
        let is_seen = state.purity() == Purity::Impure || is_answer && plan.value.is_whole(Concern::Needed);
        let node = if is_seen {
            let hash = value.hash_in(Sense::Equal);
            self.meet(key, hash, &value, world, term, |first| *first == value)
        } else {
            let hash = plan.hash(Concern::Needed, (&[], &value));
            self.meet(key, hash, &value, world, term, |first| {
                plan.same(Concern::Needed, (&[], first), (&[], &value))
            })
        };
        let Some(node) = node else { return self.habits.of(plan).nodes.hit() };
        let runs = Runs { world: world.clone(), is_under_gives: false, ..*runs }.beyond(node);
        match next {
            Next::Bind(frame) => {
                let state = self.frames[runs.frame].state.clone();
                self.schedule(Runs { frame, ..runs }, Work::Run(state, value));
            }
            _ => self.add_answer(table, runs, value),
        }
    }

    /// Joins `runs` to those that have made `call` with their frame, in a world that `likeness`
    /// stands for. If they are the first, they go on from a new node.
    pub(super) fn meet_at_call(&mut self, runs: Runs, call: &State, likeness: &Value) -> Option<Runs> {
        let plan = call.plan(self.demand(runs.frame));
        let kind = Kind::Call { is_under_gives: runs.is_under_gives };
        let key = Key { frame: runs.frame, kind, era: era(call) };
        let is_same = |first: &Value| first.as_gc().is_some_and(|first| same_state(plan, first, call));
        let node = self.meet(key, hash_state(plan, call), call.as_value(), likeness, runs.term, is_same)?;
        Some(runs.beyond(node))
    }

    /// Adds an edge to the node for an arrival, and returns the node if it is new.
    #[inline]
    fn meet(
        &mut self,
        key: Key,
        hash: u32,
        value: &Value,
        world: &Value,
        term: Term,
        is_same: impl Fn(&Value) -> bool,
    ) -> Option<Node> {
        let hash = with_world(mix(hash, key.frame.0.into()), world);
        let is_first = |first: &Arrival| {
            first.hash == hash
                && first.key == key
                && is_same(&first.value)
                && first.world.same(world, Sense::State)
        };
        let nodes = &mut self.tables.open(self.frames[key.frame].table).meetings.nodes;
        if let Some(first) = nodes.find(spread(hash), is_first) {
            self.equations.add_edge(first.node, term);
            return None;
        }
        let node = self.equations.add_node();
        self.equations.add_edge(node, term);
        let arrival = Arrival { hash, node, key, value: value.clone(), world: world.clone() };
        nodes.insert_unique(spread(hash), arrival, |arrival| spread(arrival.hash));
        Some(node)
    }
}

impl Runs {
    /// The same runs, and all that meet them at `node`.
    #[inline]
    pub(super) fn beyond(self, node: Node) -> Self {
        Self { term: Term::of(node), depth: self.depth + 1, ..self }
    }
}
