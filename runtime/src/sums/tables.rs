//! Tabled calls: a call is explored once, from the weight 1, and each caller multiplies its own
//! weight by that of each answer. This is Stolcke's probabilistic Earley parser, for any code.
//!
//! A form that normalises is a table too, whose callers also divide by its total.

use smallvec::SmallVec;

use super::Wide;
use super::equations::{Node, Term};
use super::explorer::Explorer;
use super::frames::{FrameId, Meetings};
use super::frontier::{Runs, Work};
use crate::graph::plan::{Concern, Demand};
use crate::graph::wanted::Wanted;
use crate::graph::{Block, State};
use crate::value::Value;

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

/// Where a question reads nothing of the values, a table has one answer at most.
type Answers = SmallVec<[(Answer, Wide); 1]>;

enum Table {
    Open(Box<Open>),
    /// All its answers, with their final weights.
    Finished(Answers),
}

/// A table that may get more answers, or heavier ones.
pub(super) struct Open {
    pub(super) meetings: Meetings,
    pub(super) answers: Vec<(Answer, Node)>,
    /// The indices of the answers that readers have been given, with their depths in this table.
    published: Vec<(usize, u32)>,
    /// The callers. The term of each is one node.
    pub(super) readers: Vec<Runs>,
    is_worldly: bool,
    /// The user's code that it calls, unless that reads the world.
    function: Option<&'static Block>,
    /// The depth at which its runs start.
    depth: u32,
    /// The weight of its runs that are at the frontier. It has edges only while that is assessed.
    pub(super) unknown: Node,
    /// If it normalises, one over the weight of its published answers and of the unknown.
    pub(super) divisor: Option<Node>,
    /// About what its callers weigh, from the start of the question.
    pub(super) context: Wide,
}

#[derive(Default)]
pub(super) struct Tables {
    tables: Vec<Table>,
    /// Those that are open, oldest first.
    pub(super) unfinished: Vec<TableId>,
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
            Table::Finished(Answers::new()),
        ) {
            Table::Open(open) => (id, open),
            Table::Finished(_) => unreachable!("it is listed as unfinished"),
        };
        self.unfinished.drain(start..).map(take).collect()
    }

    pub(super) fn finish(&mut self, id: TableId, answers: Answers, meetings: Meetings) {
        self.tables[id.0 as usize] = Table::Finished(answers);
        self.spare.extend(meetings.emptied());
    }
}

impl Explorer {
    /// Gives `runs` the answers of `call`, which is explored only the first time if it can be shared.
    pub(super) fn table(&mut self, mut runs: Runs, call: State, purpose: Purpose) {
        let function = call.place.is_some().then_some(*call).filter(|_| !call.is_worldly());
        if !self.is_parsing
            && let Some((own, called)) =
                self.tables.open(self.frames[runs.frame].table).function.zip(function)
            && std::ptr::eq(own, called)
        {
            self.is_parsing = std::mem::replace(&mut runs.has_recurred, true);
        }
        let (can_share, id) = (call.can_share(), TableId(self.tables.tables.len() as u32));
        let key = self.key(&runs, call, purpose);
        if can_share
            && let table = self.calls.table(&key, id)
            && table != id
        {
            return self.read(&runs, table);
        }
        let mark = self.equations.mark();
        let context = self.context(runs.frame) * self.equations.weigh(runs.term);
        let is_worldly = key.state.is_worldly();
        let frame = self.add_table(self.demand(runs.frame), key.wanted, purpose, is_worldly, context);
        let inner =
            Runs { frame, world: key.world, is_under_gives: key.is_under_gives, has_recurred: false, ..runs };
        let table = self.tables.open(id);
        (table.depth, table.function) = (runs.depth, function);
        self.dive(runs, frame, mark);
        self.schedule(inner.beyond(Node::START), Work::Run(key.state, Value::VOID));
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
            depth: 0,
            function: None,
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
        let depth = runs.depth.saturating_sub(table.depth);
        table.published.push((index, depth));
        table.divisor.inspect(|&divisor| self.equations.add_to_divisor(divisor, runs.term));
        let readers = std::mem::take(&mut table.readers);
        readers.iter().for_each(|reader| self.deliver(reader, id, (index, depth)));
        self.tables.open(id).readers = readers;
    }

    #[inline]
    fn deliver(&mut self, reader: &Runs, id: TableId, (index, depth): (usize, u32)) {
        let (Answer { value, world }, node) = &self.tables.open(id).answers[index];
        let (value, term) = (value.clone(), Term::product(reader.term.sources[0], *node));
        let world = world.as_ref().unwrap_or(&reader.world).clone();
        self.pass(
            &Runs { world, depth: reader.depth.saturating_add(depth).min(u32::MAX / 2), ..*reader },
            term,
            value,
        );
    }
}
