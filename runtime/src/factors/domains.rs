//! Narrows the variables of a graph to the states that matter.
//!
//! Arc consistency (Mackworth's AC-3) removes each state that some factor rules out whatever the other
//! variables do: given `x or y = 0`, both lose the state 1. Then states that no factor tells apart are
//! merged (Freuder's interchangeability), if the question does not ask for their variable.
//!
//! Sets of states are interned, so that a shared table is examined once for each combination of sets.

use std::collections::VecDeque;
use std::hash::Hasher;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;

use super::lists::{Lists, sort_by_number};
use super::meter::{Meter, Outcome};
use super::problem::{Goal, IMPOSSIBLE, Scope, Term};
use super::restrict::View;
use super::{ANY, Factor, FactorGraph, Table};

/// A variable with fewer states is not searched for interchangeable ones.
const FEWEST_TO_MERGE: usize = 6;
/// A table with more entries or rows is known by its address.
const MOST_TO_COMPARE: usize = 32;
/// Tables with more entries are not compared with the definitions of their variables.
const MOST_TO_JOIN: usize = 256;

/// A table, and the sets of states that its variables have left. Wider tables are not remembered.
pub(super) type Key = [u32; KEY];
const KEY: usize = 8;

/// What is known of one distinct table.
struct Facts {
    table: Rc<Table>,
    uses: u32,
    stored: usize,
    /// Whether some entry is impossible.
    hard: bool,
}

impl Facts {
    fn of(table: Rc<Table>) -> Self {
        let (stored, hard) = match &*table {
            Table::Dense(costs) => (costs.len(), costs.contains(&IMPOSSIBLE)),
            Table::Sparse { rows, default } => {
                (rows.len(), *default == IMPOSSIBLE || rows.iter().any(|row| row.cost == IMPOSSIBLE))
            }
        };
        Self { table, uses: 0, stored, hard }
    }

    /// Whether it would cost more to cut this table down for each of its factors than to leave it whole.
    fn is_bulky(&self) -> bool {
        self.uses >= 16 && self.stored >= 256
    }
}

/// The states that each variable has left, in ascending order.
#[derive(Default)]
pub(super) struct Domains {
    sets: Vec<Rc<[u32]>>,
    numbers: FxHashMap<Rc<[u32]>, u32>,
    current: Vec<u32>,
}

impl Domains {
    pub fn of(&self, variable: usize) -> &[u32] {
        &self.sets[self.current[variable] as usize]
    }

    pub fn len(&self) -> usize {
        self.current.len()
    }

    fn intern(&mut self, states: &[u32]) -> u32 {
        self.numbers.get(states).copied().unwrap_or_else(|| {
            let (set, number) = (Rc::<[u32]>::from(states), self.sets.len() as u32);
            self.sets.push(set.clone());
            self.numbers.insert(set, number);
            number
        })
    }
}

pub(super) struct Pruner<'a> {
    graph: &'a FactorGraph,
    pub domains: Domains,
    /// Each variable's set of all its states.
    whole: Vec<u32>,
    /// For each factor, the number of its table.
    tables: Vec<u32>,
    facts: Vec<Facts>,
    incidence: Lists,
}

impl<'a> Pruner<'a> {
    pub fn new(graph: &'a FactorGraph) -> Self {
        let mut domains = Domains::default();
        let mut by_size = FxHashMap::default();
        let all = |&size| *by_size.entry(size).or_insert_with(|| domains.intern(&Vec::from_iter(0..size)));
        let whole: Vec<u32> = graph.sizes.iter().map(all).collect();
        domains.current = whole.clone();

        let (tables, facts) = distinct_tables(graph);
        let factors = graph.factors.iter().zip(0..);
        let pairs = factors.flat_map(|(factor, index)| factor.scope.iter().map(move |v| (v.0, index)));
        Self { graph, domains, whole, tables, facts, incidence: Lists::new(graph.sizes.len(), pairs) }
    }

    /// What to remember work on a factor under, if other factors have the same table.
    pub fn key(&self, factor: usize) -> Option<Key> {
        let scope = &self.graph.factors[factor].scope;
        (self.facts_of(factor).uses > 1 && scope.len() < KEY).then(|| {
            let mut key = [self.tables[factor]; KEY];
            key[1..].iter_mut().zip(scope).for_each(|(set, v)| *set = self.domains.current[v.0 as usize]);
            key
        })
    }

    pub fn view(&self, factor: usize) -> View<'_> {
        let (scope, table) = (&self.graph.factors[factor].scope, &*self.facts_of(factor).table);
        View {
            table,
            sizes: scope.iter().map(|&variable| self.graph.size(variable)).collect(),
            domains: scope.iter().map(|variable| self.domains.of(variable.0 as usize)).collect(),
        }
    }

    fn facts_of(&self, factor: usize) -> &Facts {
        &self.facts[self.tables[factor] as usize]
    }

    /// Rules out in each small table what an earlier one rules out for several of its variables together,
    /// if that one defines one of them. Arc consistency compares one variable at a time, and would miss it.
    pub fn join_definitions(&mut self) {
        let factors = &self.graph.factors;
        let mut definitions = vec![None; self.graph.sizes.len()];
        let mut joined = FxHashMap::default();
        for (index, Factor { scope, table, .. }) in factors.iter().enumerate() {
            if scope.len() < 2 || !matches!(&**table, Table::Dense(costs) if costs.len() <= MOST_TO_JOIN) {
                continue;
            }
            for earlier in scope.iter().filter_map(|variable| definitions[variable.0 as usize]) {
                let Factor { scope: theirs, .. } = &factors[earlier];
                if theirs.iter().filter(|variable| scope.contains(variable)).count() < 2 {
                    continue;
                }
                let axis =
                    |variable| scope.iter().position(|own| own == variable).map_or(ANY, |axis| axis as u32);
                let key =
                    (self.tables[index], self.tables[earlier], theirs.iter().map(axis).collect::<Scope>());
                let number = *joined.entry(key).or_insert_with_key(|(own, _, axes)| {
                    let Some(costs) = self.view(index).semijoin(&self.view(earlier), axes) else {
                        return *own;
                    };
                    self.facts.push(Facts::of(Rc::new(Table::Dense(costs))));
                    self.facts.len() as u32 - 1
                });
                self.facts[self.tables[index] as usize].uses -= 1;
                self.facts[number as usize].uses += 1;
                self.tables[index] = number;
            }
            if self.facts_of(index).hard {
                definitions[scope[scope.len() - 1].0 as usize].get_or_insert(index);
            }
        }
    }

    /// Enforces arc consistency. Gives false if that shows that no assignment is possible.
    pub fn propagate(&mut self, meter: &mut Meter) -> Outcome<bool> {
        let factors = &self.graph.factors;
        let mut queued: Vec<bool> = (0..factors.len()).map(|factor| self.facts_of(factor).hard).collect();
        // Evidence goes first, so that the larger tables are met already narrowed.
        let (unary, larger): (VecDeque<_>, VecDeque<_>) = (0..factors.len())
            .filter(|&factor| queued[factor])
            .partition(|&factor| factors[factor].scope.len() == 1);
        let mut queue = unary;
        queue.extend(larger);
        let mut revised: FxHashMap<Key, Scope> = FxHashMap::default();
        while let Some(factor) = queue.pop_front() {
            queued[factor] = false;
            meter.spend(40)?;
            let scope = &factors[factor].scope;
            let share = |v: &super::Variable| {
                self.domains.of(v.0 as usize).len() as f64 / f64::from(self.graph.size(*v))
            };
            if self.facts_of(factor).is_bulky()
                && scope.len() > 1
                && scope.iter().map(share).product::<f64>() > 1.0 / 16.0
            {
                continue;
            }
            let key = self.key(factor);
            let sets = match key.as_ref().and_then(|key| revised.get(key)) {
                Some(sets) => sets.clone(),
                None => {
                    meter.spend(200 + self.facts_of(factor).stored)?;
                    let supported = self.view(factor).supported();
                    let intern = |(states, variable): (&Option<Scope>, &super::Variable)| match states {
                        Some(states) => self.domains.intern(states),
                        None => self.domains.current[variable.0 as usize],
                    };
                    let sets: Scope = supported.iter().zip(scope).map(intern).collect();
                    revised.extend(key.map(|key| (key, sets.clone())));
                    sets
                }
            };
            for (variable, set) in scope.iter().zip(sets) {
                if std::mem::replace(&mut self.domains.current[variable.0 as usize], set) == set {
                    continue;
                }
                if self.domains.of(variable.0 as usize).is_empty() {
                    return Ok(false);
                }
                for other in self.incidence.of(variable.0).iter().map(|&other| other as usize) {
                    if other != factor
                        && !queued[other]
                        && self.facts_of(other).hard
                        && factors[other].scope.len() > 1
                    {
                        queued[other] = true;
                        queue.push_back(other);
                    }
                }
            }
        }
        self.keep_bulky_tables_shared();
        Ok(!self.graph.sizes.contains(&0))
    }

    /// Gives a variable its states back where losing a few would only multiply a bulky table.
    /// The factors that ruled them out still do.
    fn keep_bulky_tables_shared(&mut self) {
        for (index, factor) in self.graph.factors.iter().enumerate() {
            if self.facts_of(index).is_bulky() && factor.scope.len() > 1 {
                for variable in factor.scope.iter().map(|variable| variable.0 as usize) {
                    if self.domains.of(variable).len() > (self.graph.sizes[variable] as usize / 4).max(1) {
                        self.domains.current[variable] = self.whole[variable];
                    }
                }
            }
        }
    }

    /// Keeps the cheapest of each class of states that only unary factors tell apart.
    /// For sums, gives the terms that make up for the others' weight.
    pub fn merge(&mut self, goal: Goal, kept: &[bool], meter: &mut Meter) -> Outcome<Vec<Term>> {
        let mut corrections = Vec::new();
        let mut distinctions: FxHashMap<_, Option<Vec<(u32, u32)>>> = FxHashMap::default();
        'variables: for variable in (0..kept.len()).filter(|&variable| !kept[variable]) {
            let states = self.domains.of(variable);
            if states.len() < FEWEST_TO_MERGE {
                continue;
            }
            let (mut unary, mut axes) = (SmallVec::<[usize; 4]>::new(), SmallVec::<[_; 4]>::new());
            for factor in self.incidence.of(variable as u32).iter().map(|&factor| factor as usize) {
                let scope = &self.graph.factors[factor].scope;
                if scope.len() == 1 {
                    unary.push(factor);
                    continue;
                }
                let axis = scope.iter().position(|v| v.0 as usize == variable).expect("incident");
                let key = (self.tables[factor], axis);
                if distinctions.entry(key).or_insert_with(|| classes(&self.view(factor), axis)).is_none() {
                    continue 'variables;
                }
                axes.push(key);
            }
            meter.spend(10 * states.len() + 200 * axes.len())?;

            let mut class_of = vec![0; self.graph.sizes[variable] as usize];
            let (mut count, mut refined) = (1, FxHashMap::default());
            for key in axes {
                refined.clear();
                for &(state, class) in distinctions[&key].iter().flatten() {
                    let fresh = count + refined.len();
                    class_of[state as usize] =
                        *refined.entry((class_of[state as usize], class)).or_insert(fresh);
                }
                count += refined.len();
            }
            let mut costs = vec![0.0; states.len()];
            for factor in unary {
                costs.iter_mut().zip(self.view(factor).dense()).for_each(|(sum, cost)| *sum += cost);
            }
            // For each class: its cheapest state, the cost of that, and the cost of the whole class.
            let mut merged = vec![(ANY, IMPOSSIBLE, IMPOSSIBLE); count];
            for (&state, cost) in states.iter().zip(costs) {
                let (cheapest, least, total) = &mut merged[class_of[state as usize]];
                *total = goal.either(*total, cost);
                if cost < *least || *cheapest == ANY {
                    (*cheapest, *least) = (state, cost);
                }
            }
            merged.retain(|class| class.0 != ANY);
            sort_by_number(&mut merged, |class| class.0.into());
            if goal == Goal::Sum && merged.len() < states.len() {
                let costs = merged
                    .iter()
                    .map(|&(_, least, total)| if least < IMPOSSIBLE { total - least } else { 0.0 });
                corrections.push(Term {
                    scope: Scope::from_slice(&[variable as u32]),
                    costs: costs.collect(),
                    origin: None,
                });
            }
            self.domains.current[variable] =
                self.domains.intern(&merged.iter().map(|class| class.0).collect::<Scope>());
        }
        Ok(corrections)
    }
}

/// Gives factors one number if they have the same table, or equal small ones, over variables of the same sizes.
fn distinct_tables(graph: &FactorGraph) -> (Vec<u32>, Vec<Facts>) {
    let (mut facts, mut seen) = (Vec::new(), FxHashMap::<u64, (&Factor, u32)>::default());
    let sizes =
        |factor: &'_ Factor| factor.scope.iter().map(|&variable| graph.size(variable)).collect::<Scope>();
    let mut numbers = Vec::with_capacity(graph.factors.len());
    for factor in &graph.factors {
        let (mut hasher, shape) = (FxHasher::default(), sizes(factor));
        shape.iter().for_each(|&size| hasher.write_u32(size));
        match &*factor.table {
            Table::Dense(costs) if costs.len() <= MOST_TO_COMPARE => {
                costs.iter().for_each(|cost| hasher.write_u64(cost.to_bits() >> 32))
            }
            Table::Sparse { rows, .. } if rows.len() <= MOST_TO_COMPARE => rows.iter().for_each(|row| {
                row.states.iter().for_each(|&state| hasher.write_u32(state));
                hasher.write_u64(row.cost.to_bits() >> 32);
            }),
            _ => hasher.write_usize(Rc::as_ptr(&factor.table) as usize),
        }
        let fresh = facts.len() as u32;
        let (first, known) = *seen.entry(hasher.finish()).or_insert((factor, fresh));
        let is_same = known != fresh
            && (Rc::ptr_eq(&first.table, &factor.table) || first.table == factor.table)
            && sizes(first) == shape;
        if !is_same {
            facts.push(Facts::of(factor.table.clone()));
        }
        let number = if is_same { known } else { fresh };
        facts[number as usize].uses += 1;
        numbers.push(number);
    }
    (numbers, facts)
}

/// Sorts the states of one axis by the slice of the table that each selects. One class, which is large
/// if any is, is left out. Gives nothing if all slices differ.
fn classes(view: &View, axis: usize) -> Option<Vec<(u32, u32)>> {
    let size = view.sizes[axis] as usize;
    let mut slices: FxHashMap<u32, SmallVec<[u64; 4]>> = FxHashMap::default();
    match view.table {
        Table::Dense(costs) => {
            let stride: usize = view.sizes[axis + 1..].iter().map(|&size| size as usize).product();
            for (run, state) in costs.chunks(stride).zip((0..size as u32).cycle()) {
                slices.entry(state).or_default().extend(run.iter().map(|cost| cost.to_bits()));
            }
        }
        Table::Sparse { rows, .. } => {
            for row in rows.iter().filter(|row| row.states[axis] != ANY) {
                let others = row.states.iter().enumerate().filter(|(at, _)| *at != axis);
                let slice = slices.entry(row.states[axis]).or_default();
                slice.extend(others.map(|(_, &state)| u64::from(state)).chain([row.cost.to_bits()]));
            }
        }
    }
    let (mut numbers, mut members) = (FxHashMap::default(), Vec::new());
    let mut classes: Vec<(u32, u32)> = Vec::with_capacity(slices.len());
    for (&state, slice) in &slices {
        let class = *numbers.entry(slice).or_insert(members.len());
        members.resize(numbers.len(), 0);
        members[class] += 1;
        classes.push((state, class as u32));
    }
    if slices.len() == size {
        let largest =
            (0..members.len()).max_by_key(|&class| members[class]).filter(|&class| members[class] > 1)?;
        classes.retain(|&(_, class)| class as usize != largest);
    }
    Some(classes)
}
