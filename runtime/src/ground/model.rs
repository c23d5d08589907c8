//! The factors of a grounded model, and the graph in which each counts only where its body is read.
//!
//! A world variable that some runs do not read gets a switch. While that is off, its factors cost
//! nothing and leave their variables in the first state; a read turns it on. No switch is needed for
//! a variable that every run reads, or for one that is *harmless*: to give it a value costs nothing
//! in all, so nobody can tell that it has one.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::explain::Record;
use super::grounder::Grounder;
use super::paths::Path;
use super::report::Route;
use super::tables::{Cubes, Scope};
use super::tree::Cause;
use super::{Fuel, Halt, Kind, Pace, Semiring};
use crate::factors::{self, ANY, Factor, FactorGraph, Row, Table};
use crate::graph::{Purity, Rank, State};
use crate::raise::Place;
use crate::symbolic::{self, Literal, Unknowns, Variable};
use crate::value::Value;

/// The code of the question, or that of one world variable.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Body(pub(super) usize);

impl Body {
    pub(super) const QUESTION: Self = Self(0);
}

pub(super) struct BodyFacts {
    /// The world variable and its value.
    pub(super) variable: Value,
    pub(super) value: Option<Value>,
    /// Whether every run was reading it when it was grounded.
    pub(super) is_sure: bool,
    /// Whether it costs something, or rules a run out.
    is_lossy: bool,
}

pub(super) struct Model {
    pub(super) semiring: Semiring,
    pub(super) unknowns: Unknowns,
    pub(super) factors: Vec<Owned>,
    pub(super) bodies: Vec<BodyFacts>,
    pub(super) reads: Vec<Read>,
    pub(super) hazards: Vec<Hazard>,
    /// Where the outermost form ends that normalises at the very start, and what it cuts or limits to.
    pub(super) normalised: Option<Mark>,
    pub(super) cut: Rank,
    pub(super) limit: Option<usize>,
    pub(super) records: Vec<Record>,
}

/// A factor of some body.
pub(super) struct Owned {
    pub(super) scope: Scope,
    pub(super) table: Rc<Table>,
    /// Whether it chooses the last variable of its scope.
    has_child: bool,
    pub(super) body: Body,
    pub(super) origin: Option<Place>,
}

/// A body reads another, in the runs in which the literals of `cube` hold.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Read {
    pub(super) body: Body,
    pub(super) reader: Body,
    pub(super) cube: Vec<Literal>,
}

/// A moment of the grounding.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Mark {
    pub(super) factors: usize,
    reads: usize,
}

/// Something that goes wrong in the runs that have come to `mark`, and in which `cube` holds.
pub(super) struct Hazard {
    pub(super) body: Body,
    pub(super) mark: Mark,
    pub(super) cube: Vec<Literal>,
    /// No run gets there for less.
    pub(super) cost: f64,
    /// Whether the graph has been asked about that.
    pub(super) is_checked: bool,
    pub(super) cause: Cause,
}

impl Model {
    /// The model of `code`, and the path on which its runs end, if any do.
    pub(super) fn of(
        code: State,
        semiring: Semiring,
        fuel: Fuel,
        may_wait: bool,
        pace: Pace,
    ) -> Result<(Self, Option<Path>), Halt> {
        if code.purity() == Purity::Impure {
            return Err(Halt::from(Kind::Effects).near(code.place));
        }
        let mut model = Self {
            semiring,
            unknowns: Unknowns::default(),
            factors: Vec::new(),
            bodies: Vec::new(),
            reads: Vec::new(),
            hazards: Vec::new(),
            normalised: None,
            cut: Rank::INFINITE,
            limit: None,
            records: Vec::new(),
        };
        model.add_body(Value::VOID, true);
        let end = model.extend(fuel, pace, |grounder| grounder.ground(code, may_wait))?;
        Ok((model, end))
    }

    /// Grounds more of the question.
    pub(super) fn extend<T>(&mut self, fuel: Fuel, pace: Pace, ground: impl FnOnce(&mut Grounder) -> T) -> T {
        let mut unknowns = std::mem::take(&mut self.unknowns);
        let result = symbolic::among(&mut unknowns, || ground(&mut Grounder::new(self, fuel, pace)));
        unknowns.begin_block(None, false);
        self.unknowns = unknowns;
        result
    }

    pub(super) fn add_body(&mut self, variable: Value, is_sure: bool) -> Body {
        self.bodies.push(BodyFacts { variable, value: None, is_sure, is_lossy: false });
        Body(self.bodies.len() - 1)
    }

    pub(super) fn end_body(&mut self, body: Body, value: Option<Value>) {
        self.bodies[body.0].value = value;
    }

    pub(super) fn add(
        &mut self,
        scope: Scope,
        table: Rc<Table>,
        child: Option<Variable>,
        body: Body,
        origin: Option<Place>,
    ) {
        let has_child = child.is_some() && scope.last().copied() == child;
        self.factors.push(Owned { scope, table, has_child, body, origin });
    }

    /// Whether it is still worth finding out if `body` costs anything.
    pub(super) fn may_be_harmless(&self, body: Body) -> bool {
        !self.bodies[body.0].is_sure && !self.bodies[body.0].is_lossy
    }

    pub(super) fn note_loss(&mut self, body: Body) {
        self.bodies[body.0].is_lossy = true;
    }

    /// Whether nothing has been chosen, paid or read.
    pub(super) fn is_blank(&self) -> bool {
        self.factors.is_empty() && self.bodies.len() == 1
    }

    pub(super) fn mark(&self) -> Mark {
        Mark { factors: self.factors.len(), reads: self.reads.len() }
    }

    /// The graph of the runs up to `mark`, among those that read `body`.
    pub(super) fn graph(&self, mark: Mark, body: Body) -> FactorGraph {
        let (factors, reads) = (&self.factors[..mark.factors], &self.reads[..mark.reads]);
        let mut graph = Graph { graph: FactorGraph::default(), switched: FxHashMap::default() };
        graph.graph.force(Route::forced().method);
        // A variable that no factor has chosen yet is no part of these runs.
        let mut is_chosen = vec![false; self.unknowns.sizes().len()];
        factors
            .iter()
            .flat_map(|factor| &factor.scope)
            .for_each(|&variable| is_chosen[variable as usize] = true);
        for (size, is_chosen) in self.unknowns.sizes().zip(is_chosen) {
            graph.graph.variable(if is_chosen { size } else { 1 });
        }
        let switches: Vec<_> =
            self.need_switches(reads, body).map(|needs| needs.then(|| graph.graph.variable(2).0)).collect();
        for (origin, factor) in (0..).zip(factors) {
            match switches[factor.body.0] {
                Some(switch) => graph.add_switched(switch, factor, origin),
                None => graph.add(&factor.scope, factor.table.clone(), origin),
            }
        }
        let mut reads: Vec<_> = reads.iter().filter(|read| switches[read.body.0].is_some()).collect();
        reads.sort_unstable();
        reads.dedup();
        let mut reads = reads.chunk_by(|a, b| a.body == b.body).peekable();
        for (body, switch) in
            switches.iter().enumerate().filter_map(|(body, switch)| Some((Body(body), (*switch)?)))
        {
            let own = reads.next_if(|reads| reads[0].body == body).unwrap_or_default().iter();
            let cubes = own.map(|read| {
                read.cube.iter().copied().chain(switches[read.reader.0].map(|on| (on, 1))).collect()
            });
            match self.semiring {
                Semiring::Ranks => cubes.for_each(|cube: Vec<_>| graph.imply(&cube, switch)),
                Semiring::Sums => graph.equate(cubes, switch),
            }
        }
        graph.graph
    }

    fn need_switches(&self, reads: &[Read], read_by_all: Body) -> impl Iterator<Item = bool> {
        let mut is_sure: Vec<_> = self.bodies.iter().map(|body| body.is_sure).collect();
        is_sure[read_by_all.0] = true;
        // A body has made all its reads before it is read itself.
        reads
            .iter()
            .rev()
            .for_each(|read| is_sure[read.body.0] |= is_sure[read.reader.0] && read.cube.is_empty());
        let mut is_lossy: Vec<_> = self.bodies.iter().map(|body| body.is_lossy).collect();
        reads
            .iter()
            .for_each(|read| is_lossy[read.reader.0] |= is_lossy[read.body.0] && !is_sure[read.body.0]);
        is_sure.into_iter().zip(is_lossy).map(|(is_sure, is_lossy)| is_lossy && !is_sure)
    }
}

struct Graph {
    graph: FactorGraph,
    /// The tables that have been given a switch, by the originals and the sizes of their children.
    switched: FxHashMap<(*const Table, Option<u32>), Rc<Table>>,
}

/// The origin of a factor that belongs to no place.
const NOWHERE: u32 = u32::MAX;

impl Graph {
    fn add(&mut self, scope: &[Variable], table: Rc<Table>, origin: u32) {
        self.graph.add(Factor {
            scope: scope.iter().copied().map(factors::Variable).collect(),
            table,
            origin,
        });
    }

    fn size(&self, variable: Variable) -> u32 {
        self.graph.size(factors::Variable(variable))
    }

    fn add_switched(&mut self, switch: Variable, factor: &Owned, origin: u32) {
        let child = factor.scope.last().filter(|_| factor.has_child).map(|&child| self.size(child));
        let make = || match &*factor.table {
            Table::Dense(costs) => {
                let off = (0..costs.len()).map(|at| {
                    if child.is_none_or(|size| at % size as usize == 0) { 0.0 } else { f64::INFINITY }
                });
                Table::Dense(off.chain(costs.iter().copied()).collect())
            }
            Table::Sparse { rows, default } => {
                let mut off = Row {
                    states: [0].into_iter().chain(factor.scope.iter().map(|_| ANY)).collect(),
                    cost: 0.0,
                };
                off.states.last_mut().filter(|_| child.is_some()).into_iter().for_each(|state| *state = 0);
                let on = |row: &Row| Row {
                    states: [1].into_iter().chain(row.states.iter().copied()).collect(),
                    cost: row.cost,
                };
                Table::Sparse {
                    rows: [off].into_iter().chain(rows.iter().map(on)).collect(),
                    default: *default,
                }
            }
        };
        let table = self
            .switched
            .entry((Rc::as_ptr(&factor.table), child))
            .or_insert_with(|| Rc::new(make()))
            .clone();
        self.add(&[switch].into_iter().chain(factor.scope.iter().copied()).collect::<Scope>(), table, origin);
    }

    /// Turns `switch` on where `cube` holds. To have it on elsewhere only costs more.
    fn imply(&mut self, cube: &[Literal], switch: Variable) {
        let scope: Scope = cube.iter().map(|&(variable, _)| variable).chain([switch]).collect();
        let mut cubes = Cubes::over(&scope);
        cubes.add(cube.iter().copied().chain([(switch, 0)]), f64::INFINITY);
        self.add(&scope, cubes.finish(0.0), NOWHERE);
    }

    /// Has `switch` on just where one of `cubes` holds, by a chain of variables that say if one has so far.
    fn equate(&mut self, cubes: impl ExactSizeIterator<Item = Vec<Literal>>, switch: Variable) {
        let (count, mut so_far) = (cubes.len(), None);
        for (index, cube) in cubes.enumerate() {
            let next = if index + 1 == count { switch } else { self.graph.variable(2).0 };
            let scope: Scope =
                cube.iter().map(|&(variable, _)| variable).chain(so_far).chain([next]).collect();
            let not_yet = so_far.map(|so_far| (so_far, 0));
            let mut table = Cubes::over(&scope);
            so_far.inspect(|&so_far| table.add([(so_far, 1), (next, 1)], 0.0));
            table.add(cube.iter().copied().chain(not_yet).chain([(next, 1)]), 0.0);
            table.add_complement(
                &cube,
                &Vec::from_iter(not_yet.into_iter().chain([(next, 0)])),
                |variable| self.size(variable),
            );
            self.add(&scope, table.finish(f64::INFINITY), NOWHERE);
            so_far = Some(next);
        }
        if count == 0 {
            self.add(&[switch], Rc::new(Table::Dense(vec![0.0, f64::INFINITY])), NOWHERE);
        }
    }
}
