//! One run of a model, kept so that a change to some of its choices costs only what it changes.
//!
//! A *node* is one run of a block. Its children are the bodies that it binds and the block that it
//! goes on to, and each knows where its value goes. A world variable has a tree of its own for as
//! long as a node reads it, so a trace is a partial world in the sense of Milch and Russell,
//! "General-Purpose MCMC Inference over Relational Structures".
//!
//! ```text
//! (rlet* ([a (flip 0.3)] [b (flip (if a 0.9 0.1))] [c (flip (if b 0.9 0.1))] …) …)
//! ```
//!
//! If `a` changes, the node that binds it runs again and finds `b` as it was, at a new weight. The
//! node that binds `b` then has the same inputs, and nothing after it is run. Choices are found
//! again by their address, as in Wingate, Stuhlmüller and Goodman, "Lightweight Implementations of
//! Probabilistic Programming Languages", so the new run does not depend on the order of the work.
//!
//! A move gives its orders, calls [`Trace::update`], and then [settles](Trace::settle).

mod arena;
mod census;
mod labels;
mod replay;
mod schedule;
mod update;
mod variables;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::arena::{Arena, Id};
use self::census::Census;
use self::schedule::Schedule;
use self::variables::Variables;
use super::Generator;
use super::exact::Exact;
use super::law::Law;
use super::runner::{Goal, Runner};
use crate::graph::plan::{Demand, Plan};
use crate::graph::{Block, State, Steps};
use crate::raise::{Raise, Result};
use crate::value::Value;

/// How many nodes a move may run, on average, only to carry its change to the answer.
const CARRIED_PER_MOVE: isize = 4;

/// A run that can be changed.
pub(super) struct Trace {
    root: Id,
    nodes: Arena<Node>,
    variables: Variables,
    pub(super) census: Census,
    schedule: Schedule,
    runner: Runner,
    /// Whether degrees of surprise weigh, as they do in a rank question.
    has_ranks: bool,
    exact: Exact,
    /// The value of the run, and what that was at the last settlement.
    answer: [Option<Value>; 2],
    /// Whether the answer may differ from the true one in parts that decide no weight.
    is_stale: bool,
    /// Whether the latest answer had objects in it.
    shows_objects: bool,
    /// How many more nodes may be run only to keep it up to date.
    may_carry: isize,
    /// The nodes that make a choice, and the place of each node in that list.
    sites: Vec<Id>,
    places: Vec<u32>,
    /// The log weight of the run.
    pub(super) score: f64,
    /// The nodes that have failed, or are still without their input.
    blocked: isize,
    /// The blocks that have been run.
    pub(super) work: u64,
    pub(super) orders: Orders,
    /// The choices of the old run whose nodes are gone, by their addresses.
    dropped: FxHashMap<u64, Rc<Choice>>,
    /// Whether the first run has not yet come to a choice.
    is_before_choices: bool,
}

#[derive(Clone)]
struct Node {
    state: State,
    /// The value that it binds, once that has come.
    input: Option<Value>,
    goal: Goal,
    /// What the continuation looks at, and so what has to be compared.
    demand: Demand,
    plan: &'static Plan,
    output: Output,
    /// A hash of the blocks that lead here.
    address: u64,
    /// The bodies that it binds, outermost first, and then the block that it goes on to.
    children: SmallVec<[Id; 4]>,
    weight: f64,
    choice: Option<Rc<Choice>>,
    end: Ending,
}

/// Where the value of a node goes.
#[derive(Clone, Copy, PartialEq)]
enum Output {
    Answer,
    Body(Id),
    Variable(Id),
}

#[derive(Clone)]
enum Ending {
    /// It has not been run, or it has failed.
    Blocked,
    Raised(Raise),
    Reads(Id),
    /// It gives the objects of the pool of which this is the last.
    Lists(Value),
    Other,
}

/// A choice that has been made.
pub(super) struct Choice {
    pub(super) law: Law,
    pub(super) outcome: Value,
    /// The logarithm of the chance of drawing it.
    share: f64,
    origin: Origin,
    /// What making it adds to the logarithm of the proposal ratio.
    credit: f64,
}

/// How a choice came by its outcome.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Drawn,
    Kept,
    Set,
}

/// What a move asks for.
#[derive(Default)]
pub(super) struct Orders {
    /// Choices by their addresses, each with its new outcome, unless it is to be drawn again.
    choices: FxHashMap<u64, Option<Value>>,
    /// Whether a choice whose law changes is drawn again, and not kept.
    pub(super) regrows: bool,
    /// Whether this is still the search for a first run, in which evidence sets world variables.
    pub(super) is_seeking: bool,
}

/// A choice, as a move sees it.
#[derive(Clone)]
pub(super) struct Site {
    id: Id,
    pub(super) address: u64,
    pub(super) block: &'static Block,
    pub(super) choice: Rc<Choice>,
}

/// How the new run differs from the old.
#[derive(Default)]
pub(super) struct Change {
    /// The change in the log weight.
    pub(super) score: f64,
    /// What the choices that were drawn and dropped add to the logarithm of the proposal ratio.
    /// It is `-inf` if the move cannot be reversed, or an order was not carried out.
    pub(super) correction: f64,
    pub(super) sites: isize,
    pub(super) nodes: isize,
    blocked: isize,
    /// The change in the number of nodes that have failed.
    pub(super) failures: isize,
    /// Whether it takes no more objects than there are, without which it cannot be kept.
    pub(super) is_whole: bool,
    /// Whether the new run has a positive weight.
    pub(super) is_possible: bool,
    /// Whether a choice of an object has been drawn or dropped.
    pub(super) draws_objects: bool,
}

impl Trace {
    /// A run of `state` that is still to be updated. The objects of the `listed` types are concrete.
    pub(super) fn new(state: State, has_ranks: bool, listed: Vec<Value>) -> Self {
        let mut trace = Self {
            root: 0,
            nodes: Arena::new(),
            variables: Variables::new(),
            census: Census::new(listed),
            schedule: Schedule::default(),
            runner: Runner::new(if has_ranks { Steps::default() } else { Steps::for_sums() }),
            has_ranks,
            exact: Exact::default(),
            answer: [None, None],
            is_stale: false,
            shows_objects: false,
            may_carry: 50 * CARRIED_PER_MOVE,
            sites: Vec::new(),
            places: Vec::new(),
            score: 0.0,
            blocked: 0,
            work: 0,
            orders: Orders::default(),
            dropped: FxHashMap::default(),
            is_before_choices: true,
        };
        trace.root = trace.add(
            Node::new(state, Goal::default(), Demand::of_question(), Output::Answer, 0),
            Some(Value::VOID),
            0,
        );
        trace
    }

    /// How many blocks the run has.
    pub(super) fn size(&self) -> usize {
        self.nodes.len()
    }

    /// How many choices it has.
    pub(super) fn sites(&self) -> usize {
        self.sites.len()
    }

    /// The choice at `index`. Until choices are dropped, they are in the order of their making.
    pub(super) fn site(&self, index: usize) -> Site {
        let id = self.sites[index];
        let Node { address, plan, choice, .. } = &self.nodes[id];
        Site {
            id,
            address: *address,
            block: plan.block,
            choice: choice.clone().expect("a site has a choice"),
        }
    }

    /// The indices of the choices that come before the first failure, in order.
    pub(super) fn sites_before_failure(&self) -> Vec<usize> {
        let order = self.in_order();
        let end = order.iter().position(|&id| self.nodes[id].has_failed()).map_or(order.len(), |at| at + 1);
        let sites = order[..end].iter().filter(|&&id| self.nodes[id].choice.is_some());
        sites.map(|&id| self.places[id as usize] as usize).collect()
    }

    /// The logarithm of its weight over the chance of drawing it.
    pub(super) fn importance(&self, temperature: f64) -> f64 {
        self.score / temperature - (0..self.sites()).map(|index| self.site(index).choice.share).sum::<f64>()
    }

    /// Takes over the run of another trace of the same model.
    pub(super) fn become_run(&mut self, other: Self) {
        let exact = std::mem::take(&mut self.exact);
        *self = Self {
            exact,
            work: self.work,
            is_stale: self.is_stale || other.is_stale,
            shows_objects: self.shows_objects,
            may_carry: self.may_carry,
            ..other
        };
    }

    /// Orders an outcome for a choice, or with none, a new draw.
    pub(super) fn order(&mut self, site: &Site, outcome: Option<Value>) {
        if outcome.is_some() {
            self.census.note_ordered(&site.choice);
        }
        self.orders.choices.insert(site.address, outcome);
        self.schedule.add(site.id);
    }

    /// Carries out the orders, and whatever follows from them.
    pub(super) fn update(&mut self, random: &mut Generator) -> Result<Change> {
        self.propagate(random)?;
        self.is_before_choices = false;
        let (mut change, mut obeyed, mut raised, mut waiting) = (Change::default(), 0, None, 0);
        for (id, before, after) in self.nodes.changes() {
            for (node, sign) in [(before, -1), (after, 1)] {
                let Some(node) = node else { continue };
                change.score += sign as f64 * node.weight;
                change.nodes += sign;
                change.sites += sign * isize::from(node.choice.is_some());
                change.blocked += sign * isize::from(node.is_blocked());
                change.failures += sign * isize::from(node.has_failed());
            }
            match after {
                Some(Node { end: Ending::Raised(raise), .. }) => {
                    waiting += 1;
                    let time = self.schedule.time(id);
                    raised = raised.filter(|&(earliest, _)| earliest <= time).or(Some((time, raise)));
                }
                Some(Node { input: None, .. }) => waiting += 1,
                _ => {}
            }
            let [old, new] = [before, after].map(|node| node.and_then(|node| node.choice.as_ref()));
            if old.map(Rc::as_ptr) != new.map(Rc::as_ptr) {
                change.correction += old.map_or(0.0, |old| old.share) + new.map_or(0.0, |new| new.credit);
                let is_ordered = |node: &Node| self.orders.choices.contains_key(&node.address);
                obeyed += usize::from(
                    new.is_some_and(|new| new.origin != Origin::Kept) && after.is_some_and(is_ordered),
                );
                self.census.note(old.map(Rc::as_ref), new.map(Rc::as_ref));
            }
        }
        let Some((objects, draws_objects)) = self.census.correction() else { return Ok(change) };
        let blocked = self.blocked + change.blocked;
        // An error counts only if nothing has failed, which might have come before it.
        if let Some((_, raise)) = raised.filter(|_| blocked <= waiting) {
            return Err(raise.clone());
        }
        (change.draws_objects, change.is_whole) = (draws_objects, true);
        change.is_possible = blocked == 0 && self.answer[0].is_some();
        let is_obeyed = obeyed == self.orders.choices.len() && self.variables.are_as_ordered();
        change.correction += if is_obeyed { objects + self.variables.credit } else { f64::NEG_INFINITY };
        Ok(change)
    }

    /// Keeps the new run, or with no `change` goes back to the old one.
    pub(super) fn settle(&mut self, change: Option<&Change>) {
        if let Some(change) = change {
            self.score += change.score;
            self.blocked += change.blocked;
            self.answer[1] = self.answer[0].clone();
            self.list_sites();
        } else {
            self.answer[0] = self.answer[1].clone();
        }
        self.nodes.settle(change.is_some());
        self.census.settle(change.is_some());
        self.settle_variables(change.is_some());
        self.schedule.clear();
        self.may_carry += CARRIED_PER_MOVE;
        self.orders.regrows = false;
        forget(&mut self.orders.choices);
        forget(&mut self.dropped);
        if change.is_some() && self.schedule.is_blurred(self.size()) {
            self.renumber();
        }
    }

    fn list_sites(&mut self) {
        self.places.resize(self.nodes.bound(), 0);
        for (id, before, after) in self.nodes.changes() {
            self.schedule.unnumbered += usize::from(before.is_none());
            match [before, after].map(|node| node.is_some_and(|node| node.choice.is_some())) {
                [false, true] => {
                    self.places[id as usize] = self.sites.len() as u32;
                    self.sites.push(id);
                }
                [true, false] => {
                    let place = self.places[id as usize];
                    self.sites.swap_remove(place as usize);
                    self.sites.get(place as usize).inspect(|&&moved| self.places[moved as usize] = place);
                }
                _ => {}
            }
        }
    }
}

/// Empties a table. A large one gives up its room, or emptying it would cost every later move.
fn forget<K, V>(table: &mut FxHashMap<K, V>) {
    if table.capacity() > 256 { *table = FxHashMap::default() } else { table.clear() }
}

impl Node {
    fn is_blocked(&self) -> bool {
        matches!(self.end, Ending::Blocked | Ending::Raised(_))
    }

    fn has_failed(&self) -> bool {
        self.is_blocked() && self.input.is_some()
    }

    fn new(state: State, goal: Goal, demand: Demand, output: Output, address: u64) -> Self {
        let (plan, children) = (state.plan(demand), SmallVec::new());
        Self {
            state,
            input: None,
            goal,
            demand,
            plan,
            output,
            address,
            children,
            weight: 0.0,
            choice: None,
            end: Ending::Blocked,
        }
    }
}
