//! Tabled calls: a call is explored once, from the weight 1, and each caller multiplies its own
//! weight by that of each answer. This is Stolcke's probabilistic Earley parser, for any code.
//!
//! A form that normalises is a table too, whose callers also divide by its total.

use hashbrown::HashTable;
use smallvec::SmallVec;

use super::Wide;
use super::equations::{Node, Term};
use super::explorer::Explorer;
use super::frames::{FrameId, Meetings, era, hash_state, same_state, spread, with_world};
use super::frontier::{Runs, Work};
use crate::graph::State;
use crate::graph::plan::{Concern, Demand, Plan};
use crate::graph::wanted::Wanted;
use crate::value::{Sense, Value};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct TableId(u32);

impl TableId {
    /// The table of the question.
    pub(super) const ROOT: Self = Self(0);
}

/// What the callers of a table get.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// Its answers as they are.
    Call,
    /// Its answers, divided by their total.
    Normalise,
}

pub(super) struct Answer {
    pub(super) value: Value,
    /// Its world, if the call reads the world.
    pub(super) world: Option<Value>,
}

enum Table {
    Open(Box<Open>),
    /// All its answers, with their final weights.
    Finished(Box<[(Answer, Wide)]>),
}

/// A table that may get more answers, or heavier ones.
pub(super) struct Open {
    pub(super) meetings: Meetings,
    pub(super) answers: Vec<(Answer, Node)>,
    /// The indices of the answers that readers have been given, with their depths.
    published: Vec<(usize, u32)>,
    /// The callers. The term of each is one node.
    pub(super) readers: Vec<Runs>,
    is_worldly: bool,
    /// The weight of its runs that are at the frontier. It has edges only while that is assessed.
    pub(super) unknown: Node,
    /// If it normalises, one over the weight of its published answers and of the unknown.
    pub(super) divisor: Option<Node>,
    /// About what its callers weigh, from the start of the question.
    pub(super) context: Wide,
}

/// A call that has been made.
struct Call {
    hash: u32,
    key: Key,
    /// A call that has only been followed where it stands has none.
    table: Option<TableId>,
}

/// What a table answers.
pub(super) struct Key {
    state: State,
    plan: &'static Plan,
    wanted: Wanted,
    world: Value,
    era: u64,
    purpose: Purpose,
    is_under_gives: bool,
}

impl Key {
    #[inline]
    fn hash(&self) -> u32 {
        with_world(self.wanted.hash(hash_state(self.plan, &self.state)), &self.world)
    }

    #[inline]
    fn same(&self, other: &Self) -> bool {
        std::ptr::eq(self.plan, other.plan)
            && (self.era, self.purpose, self.is_under_gives)
                == (other.era, other.purpose, other.is_under_gives)
            && same_state(self.plan, &self.state, &other.state)
            && self.wanted.same(&other.wanted)
            && self.world.same(&other.world, Sense::State)
    }
}

#[derive(Default)]
pub(super) struct Tables {
    tables: Vec<Table>,
    /// Those that are open, oldest first.
    pub(super) unfinished: Vec<TableId>,
    calls: HashTable<Call>,
    /// The memory of those that have been finished.
    spare: Vec<Meetings>,
}

impl Tables {
    #[inline]
    pub(super) fn open(&mut self, id: TableId) -> &mut Open {
        match &mut self.tables[id.0 as usize] {
            Table::Open(open) => open,
            Table::Finished(_) => unreachable!("no run is left in a finished table"),
        }
    }

    /// Takes out the open tables from `first` on, each of which is then to be [finished](Self::finish).
    pub(super) fn take_from(&mut self, first: TableId) -> SmallVec<[(TableId, Box<Open>); 1]> {
        let start = self.unfinished.partition_point(|&id| id < first);
        let take = |id: TableId| match std::mem::replace(
            &mut self.tables[id.0 as usize],
            Table::Finished(Box::default()),
        ) {
            Table::Open(open) => (id, open),
            Table::Finished(_) => unreachable!("it is listed as unfinished"),
        };
        self.unfinished.drain(start..).map(take).collect()
    }

    pub(super) fn finish(&mut self, id: TableId, answers: Box<[(Answer, Wide)]>, meetings: Meetings) {
        self.tables[id.0 as usize] = Table::Finished(answers);
        self.spare.extend(meetings.emptied());
    }

    #[inline]
    fn call(&mut self, hash: u32, key: &Key) -> Option<&mut Call> {
        self.calls.find_mut(spread(hash), |call| call.hash == hash && call.key.same(key))
    }

    fn add_call(&mut self, hash: u32, key: Key, table: Option<TableId>) {
        self.calls.insert_unique(spread(hash), Call { hash, key, table }, |call| spread(call.hash));
    }

    /// Whether this is the first time that a call is made.
    pub(super) fn is_first_call(&mut self, key: Key) -> bool {
        let hash = key.hash();
        let is_first = self.call(hash, &key).is_none();
        if is_first {
            self.add_call(hash, key, None);
        }
        is_first
    }
}

impl Explorer {
    /// Code that reads no world variable runs in the empty world, so all worlds can share it.
    #[inline]
    pub(super) fn key(&self, runs: &Runs, state: State, purpose: Purpose) -> Key {
        let is_call = purpose == Purpose::Call;
        Key {
            plan: state.plan(self.demand(runs.frame)),
            wanted: if is_call { self.frames[runs.frame].wanted.clone() } else { Wanted::default() },
            world: if state.is_worldly() { runs.world.clone() } else { Value::NULL },
            era: era(&state),
            is_under_gives: is_call && runs.is_under_gives,
            purpose,
            state,
        }
    }

    /// Gives `runs` the answers of `call`, which is explored only the first time if it can be shared.
    pub(super) fn table(&mut self, runs: Runs, call: State, purpose: Purpose) {
        let can_share = call.can_share();
        let key = self.key(&runs, call, purpose);
        let (hash, id) = (if can_share { key.hash() } else { 0 }, TableId(self.tables.tables.len() as u32));
        let known = if can_share { self.tables.call(hash, &key) } else { None };
        let is_new = known.is_none();
        if let Some(call) = known
            && let table = *call.table.get_or_insert(id)
            && table != id
        {
            return self.read(&runs, table);
        }
        let mark = self.equations.mark();
        let context = self.context(runs.frame) * self.equations.weigh(runs.term);
        let is_worldly = key.state.is_worldly();
        let frame = self.add_table(self.demand(runs.frame), key.wanted.clone(), purpose, is_worldly, context);
        let inner = Runs { frame, world: key.world.clone(), is_under_gives: key.is_under_gives, ..runs };
        let call = key.state.clone();
        if can_share && is_new {
            self.tables.add_call(hash, key, Some(id));
        }
        self.dive(runs, frame, mark);
        self.schedule(inner.beyond(Node::START), Work::Run(call, Value::VOID));
    }

    /// Adds a table, and returns the frame of its results.
    pub(super) fn add_table(
        &mut self,
        demand: Demand,
        wanted: Wanted,
        purpose: Purpose,
        is_worldly: bool,
        context: Wide,
    ) -> FrameId {
        let (id, unknown) = (TableId(self.tables.tables.len() as u32), self.equations.add_node());
        let divisor = (purpose == Purpose::Normalise).then(|| self.equations.add_divisor());
        divisor.inspect(|&divisor| self.equations.add_to_divisor(divisor, Term::of(unknown)));
        self.tables.unfinished.push(id);
        self.tables.tables.push(Table::Open(Box::new(Open {
            meetings: self.tables.spare.pop().unwrap_or_default(),
            answers: Vec::new(),
            published: Vec::new(),
            readers: Vec::new(),
            is_worldly,
            unknown,
            divisor,
            context,
        })));
        self.frames.add_return(id, demand, wanted)
    }

    #[inline]
    pub(super) fn context(&mut self, frame: FrameId) -> Wide {
        self.tables.open(self.frames[frame].table).context
    }

    /// Gives `runs` the answers of a table, those to come included.
    pub(super) fn read(&mut self, runs: &Runs, id: TableId) {
        let mut index = 0;
        while let Table::Finished(answers) = &self.tables.tables[id.0 as usize] {
            let Some((Answer { value, world }, weight)) = answers.get(index) else { return };
            let (value, term) = (value.clone(), runs.term.times(*weight));
            match world.clone() {
                Some(world) => self.pass(&Runs { world, ..*runs }, term, value),
                None => self.pass(runs, term, value),
            }
            index += 1;
        }
        self.wait_for(id);
        let mut node = self.equations.node_for(runs.term);
        if let Some(divisor) = self.tables.open(id).divisor {
            node = self.equations.node_for(Term::product(node, divisor));
        }
        let reader = runs.clone().beyond(node);
        for index in 0..self.tables.open(id).published.len() {
            let published = self.tables.open(id).published[index];
            self.deliver(&reader, id, published);
        }
        self.tables.open(id).readers.push(reader);
    }

    /// Adds a new answer, at whose node `runs` stand.
    pub(super) fn add_answer(&mut self, id: TableId, runs: Runs, value: Value) {
        if id == TableId::ROOT && self.demand(runs.frame).is_whole(Concern::Needed) {
            self.worlds.symmetry.show(&value);
        }
        let table = self.tables.open(id);
        let (index, world) = (table.answers.len(), table.is_worldly.then(|| runs.world.clone()));
        table.answers.push((Answer { value, world }, runs.term.sources[0]));
        if id != TableId::ROOT {
            self.schedule(runs, Work::Publish(index));
        }
    }

    pub(super) fn publish(&mut self, runs: &Runs, index: usize) {
        let id = self.frames[runs.frame].table;
        let table = self.tables.open(id);
        table.published.push((index, runs.depth));
        table.divisor.inspect(|&divisor| self.equations.add_to_divisor(divisor, runs.term));
        let readers = std::mem::take(&mut table.readers);
        readers.iter().for_each(|reader| self.deliver(reader, id, (index, runs.depth)));
        self.tables.open(id).readers = readers;
    }

    #[inline]
    fn deliver(&mut self, reader: &Runs, id: TableId, (index, depth): (usize, u32)) {
        let (Answer { value, world }, node) = &self.tables.open(id).answers[index];
        let (value, term) = (value.clone(), Term::product(reader.term.sources[0], *node));
        let world = world.as_ref().unwrap_or(&reader.world).clone();
        self.pass(&Runs { world, depth: reader.depth.max(depth), ..*reader }, term, value);
    }
}
