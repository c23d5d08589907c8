//! Unknown objects stay interchangeable after they are met.
//!
//! If no variable of the code holds an object, then all that tells the objects apart is what the
//! world says of each. So two worlds that say the same things, of whichever objects, have the same
//! future up to the labels, and runs in them can meet:
//!
//! ```text
//! colour(Ball#1) = Blue, colour(Ball#2) = Green      is like      Green, Blue
//! ```
//!
//! Fourteen draws from an urn then leave a hundred worlds for each number of balls, and not 2^14.
//! If labels come to be seen, in an answer or by the code, the exploration starts over without this.

use std::cell::Cell;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::explorer::Explorer;
use super::frames::{FrameId, Next};
use super::frontier::Runs;
use super::tables::TableId;
use super::worlds::function;
use crate::collector::Holds;
use crate::graph::{Block, State};
use crate::search::{Memo, world};
use crate::value::{Gc, Sense, StructType, Value, View};

/// Data with more parts than this is taken to hold objects.
const MOST_PARTS: usize = 1 << 12;
/// What data with more parts than this holds is remembered.
const FEW_PARTS: usize = 32;

thread_local!(static LABELS_SEEN: Cell<u64> = const { Cell::new(0) });

/// Says that the running code depends on the labels of objects.
pub(crate) fn note_labels_seen() {
    LABELS_SEEN.set(LABELS_SEEN.get() + 1);
}

/// A value as a key, in the sense in which states are compared.
struct Exactly(Value);

impl PartialEq for Exactly {
    fn eq(&self, other: &Self) -> bool {
        self.0.same(&other.0, Sense::State)
    }
}

impl Eq for Exactly {}

impl std::hash::Hash for Exactly {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        hasher.write_u32(self.0.hash_in(Sense::State));
    }
}

/// What an entry of a world says: the number of the object that it is about, if any, and that of
/// the entry with the label left out. It is `None` if it may be about several.
type Statement = Option<(Option<u32>, u32)>;

pub(super) struct Symmetry {
    /// The struct of objects, once one has been met.
    kind: Option<Gc<StructType>>,
    is_allowed: bool,
    is_used: bool,
    labels_seen: u64,
    /// By the address of some large data, which is kept with it, whether it may hold objects.
    holders: FxHashMap<usize, (Value, bool)>,
    /// The addresses of the functions of the variables in `statements`, which hold no objects.
    functions: FxHashSet<usize>,
    /// By the address of an entry, which is kept with it.
    statements: FxHashMap<usize, (Value, Statement)>,
    /// Numbers for objects and for entries without their labels, and for bags of those numbers.
    numbers: FxHashMap<Exactly, u32>,
    bags: FxHashMap<Box<[u32]>, u32>,
    likenesses: FxHashMap<Exactly, Option<u32>>,
}

impl Default for Symmetry {
    fn default() -> Self {
        Self {
            kind: None,
            is_allowed: true,
            is_used: false,
            labels_seen: LABELS_SEEN.get(),
            holders: FxHashMap::default(),
            functions: FxHashSet::default(),
            statements: FxHashMap::default(),
            numbers: FxHashMap::default(),
            bags: FxHashMap::default(),
            likenesses: FxHashMap::default(),
        }
    }
}

impl Symmetry {
    pub(super) fn renew(&self, is_strict: bool) -> Self {
        Self { is_allowed: self.is_allowed() && !is_strict, ..Self::default() }
    }

    fn is_allowed(&self) -> bool {
        self.is_allowed && self.labels_seen == LABELS_SEEN.get()
    }

    #[inline]
    pub(super) fn is_spoilt(&self) -> bool {
        self.is_used && !self.is_allowed()
    }

    pub(super) fn forbid(&mut self) {
        self.is_allowed = false;
    }

    /// Learns the struct of objects from the variable `(eof . object)`, which says that one is met.
    #[inline]
    pub(super) fn notice(&mut self, variable: &Value) {
        if self.kind.is_none() {
            let met = variable.as_pair().filter(|met| met.car.is(&Value::EOF));
            self.kind = met.and_then(|met| met.cdr.get::<Gc<StructType>>()).cloned();
        }
    }

    /// Takes note of an answer of the question.
    pub(super) fn show(&mut self, answer: &Value) {
        if self.kind.is_some() && self.is_allowed && self.may_hold(answer) {
            self.forbid();
        }
    }

    /// The fields of an object but its label, if that is a number.
    fn as_object<'a>(&self, value: &'a Value) -> Option<&'a [Value]> {
        let instance = value.as_gc::<Gc<StructType>>()?;
        let (label, fields) = instance.fields().split_last()?;
        ((**instance).as_value().is(self.kind.as_ref()?.as_value()) && label.as_small().is_some())
            .then_some(fields)
    }

    fn may_hold(&mut self, value: &Value) -> bool {
        if value.references().is_none() {
            return false;
        }
        if let Some(&(_, holds)) = self.holders.get(&value.bits()) {
            return holds;
        }
        let (mut pending, mut parts) = (SmallVec::<[Value; FEW_PARTS]>::from_iter([value.clone()]), 0);
        let holds = loop {
            let Some(part) = pending.pop() else { break false };
            parts += 1;
            if self.functions.contains(&part.bits()) {
                continue;
            }
            if parts > MOST_PARTS
                || self.as_object(&part).is_some()
                || !each_part(&part, &mut |part| pending.extend(part.references().map(|_| part.clone())))
            {
                break true;
            }
        };
        if parts > FEW_PARTS {
            self.holders.insert(value.bits(), (value.clone(), holds));
        }
        holds
    }

    /// A number that just the worlds like `world` have, unless its objects are related to each other.
    fn likeness(&mut self, world: &Value) -> Option<u32> {
        if let Some(&known) = self.likenesses.get(&Exactly(world.clone())) {
            return known;
        }
        let mut statements = Vec::new();
        world::each_entry(world, &mut |entry| statements.push(self.statement(entry)));
        let likeness = statements.into_iter().collect::<Option<Vec<_>>>().map(|mut statements| {
            statements.sort_unstable();
            let descriptions = statements.chunk_by(|a, b| a.0 == b.0);
            let mut bags: Vec<_> =
                descriptions.map(|same| self.bag(same.iter().map(|&(_, said)| said).collect())).collect();
            bags.sort_unstable();
            self.bag(bags.into())
        });
        self.likenesses.insert(Exactly(world.clone()), likeness);
        likeness
    }

    fn statement(&mut self, entry: &Value) -> Statement {
        if let Some(&(_, known)) = self.statements.get(&entry.bits()) {
            return known;
        }
        self.functions.extend(entry.as_pair().map(|entry| function(&entry.car).bits()));
        let mut subject = None;
        let statement = self.unlabelled(entry, &mut subject, FEW_PARTS);
        let statement = statement.map(|said| (subject.map(|object| self.number(object)), self.number(said)));
        self.statements.insert(entry.bits(), (entry.clone(), statement));
        statement
    }

    /// `value` with no label on its `subject`, unless it may hold another object too.
    fn unlabelled(&mut self, value: &Value, subject: &mut Option<Value>, depth: usize) -> Option<Value> {
        if let Some(pair) = value.as_pair().filter(|_| depth > 0) {
            let car = self.unlabelled(&pair.car, subject, depth - 1)?;
            return Some(Value::cons(car, self.unlabelled(&pair.cdr, subject, depth - 1)?));
        }
        let Some(fields) = self.as_object(value) else {
            return (!self.may_hold(value)).then(|| value.clone());
        };
        let is_alone = subject.get_or_insert_with(|| value.clone()).same(value, Sense::State)
            && !fields.iter().any(|field| self.may_hold(field));
        is_alone.then(|| Value::cons(Value::UNDEFINED, Value::list(fields.iter().cloned())))
    }

    fn number(&mut self, value: Value) -> u32 {
        let next = self.numbers.len() as u32;
        *self.numbers.entry(Exactly(value)).or_insert(next)
    }

    fn bag(&mut self, sorted: Box<[u32]>) -> u32 {
        let next = self.bags.len() as u32;
        *self.bags.entry(sorted).or_insert(next)
    }
}

/// Shows all that `value` holds. Returns false if that cannot be told.
fn each_part(value: &Value, visit: &mut dyn FnMut(&Value)) -> bool {
    match value.view() {
        View::Pair(pair) => [&pair.car, &pair.cdr].into_iter().for_each(visit),
        View::Procedure(record) => record.fields.iter().for_each(visit),
        View::Struct(record) => record.fields.iter().for_each(visit),
        View::Values(record) => record.fields.iter().for_each(visit),
        View::Box(boxed) => visit(&boxed.slot.get()),
        View::Vector(vector) => vector.iter().for_each(|element| visit(&element)),
        View::Table(table) => {
            table.each(&mut |entry| [&entry.key, &entry.value].into_iter().for_each(&mut *visit))
        }
        View::Opaque(_) => return false,
        View::Internal => match (value.as_gc::<&Block>(), value.get::<Memo>()) {
            (Some(state), _) => state.fields().iter().for_each(visit),
            (_, Some(ranking)) => ranking.each_held(visit),
            _ => return false,
        },
        _ => {}
    }
    true
}

impl Explorer {
    /// Joins `runs` to those that have made `call` with their frame, in a world that is like theirs.
    /// If they are the first, they go on from a new node.
    pub(super) fn meet_in_like_worlds(&mut self, runs: Runs, call: &State) -> Option<Runs> {
        // What the callers of a table hold is not known, so only the question's own runs are free.
        let is_free = self.worlds.symmetry.kind.is_some()
            && self.worlds.symmetry.is_allowed()
            && self.frames[runs.frame].table == TableId::ROOT
            && !self.holds_objects(runs.frame)
            && !call.fields().iter().any(|variable| self.worlds.symmetry.may_hold(variable));
        let likeness = is_free.then(|| self.worlds.symmetry.likeness(&runs.world)).flatten();
        self.worlds.symmetry.is_used |= likeness.is_some();
        let likeness = likeness.map_or_else(|| runs.world.clone(), |number| u64::from(number).into());
        self.meet_at_call(runs, call, &likeness)
    }

    fn holds_objects(&mut self, innermost: FrameId) -> bool {
        let (mut unknown, mut id) = (SmallVec::<[_; 8]>::new(), innermost);
        let mut holds = loop {
            match (self.frames[id].holds_objects.get(), self.frames[id].next) {
                (Some(holds), _) => break holds,
                (None, Next::Return) => break false,
                (None, Next::Bind(then) | Next::Remember(then)) => {
                    unknown.push(std::mem::replace(&mut id, then))
                }
            }
        };
        for frame in unknown.into_iter().rev().map(|id| &self.frames[id]) {
            holds =
                holds || frame.state.fields().iter().any(|variable| self.worlds.symmetry.may_hold(variable));
            frame.holds_objects.set(Some(holds));
        }
        holds
    }
}
