//! What the solvers work on: a connected factor graph whose tables can be indexed.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::lists::{Lists, sort_by_number};

pub(super) const IMPOSSIBLE: f64 = f64::INFINITY;

pub(super) type Scope = SmallVec<[u32; 4]>;

/// What becomes of the alternatives when a variable is eliminated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Goal {
    Sum,
    Least,
}

impl Goal {
    /// The cost of either of two alternatives.
    #[inline]
    pub fn either(self, a: f64, b: f64) -> f64 {
        let (low, high) = if a < b { (a, b) } else { (b, a) };
        // Beyond this gap, the dearer one is lost in rounding.
        if self == Goal::Sum && high - low < 40.0 { low - (low - high).exp().ln_1p() } else { low }
    }
}

/// A table, with the last variable changing fastest.
#[derive(Clone, Debug)]
pub(super) struct Entries {
    pub values: Rc<[f64]>,
    /// The indices of the values, ascending, if the table lists only its possible entries.
    pub listed: Option<Rc<[usize]>>,
}

impl FromIterator<f64> for Entries {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        Self { values: values.into_iter().collect(), listed: None }
    }
}

impl Entries {
    pub fn listing(mut entries: Vec<(usize, f64)>) -> Self {
        sort_by_number(&mut entries, |entry| entry.0 as u64);
        Self {
            values: entries.iter().map(|entry| entry.1).collect(),
            listed: Some(entries.iter().map(|entry| entry.0).collect()),
        }
    }

    /// The same for all tables that share their storage, for as long as one of them lives.
    pub fn identity(&self) -> usize {
        self.values.as_ptr() as usize
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<f64> {
        match &self.listed {
            None => Some(self.values[index]),
            Some(listed) => listed.binary_search(&index).ok().map(|at| self.values[at]),
        }
    }

    /// The indices and costs of the possible entries.
    pub fn possible(&self) -> impl Iterator<Item = (usize, f64)> {
        let index = |at| self.listed.as_ref().map_or(at, |listed| listed[at]);
        self.values
            .iter()
            .enumerate()
            .filter(|(_, cost)| **cost < IMPOSSIBLE)
            .map(move |(at, &cost)| (index(at), cost))
    }
}

/// A factor of a [`Problem`]. Its scope is not empty.
#[derive(Clone, Debug)]
pub(super) struct Term {
    pub scope: Scope,
    pub costs: Entries,
    pub origin: Option<u32>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Problem {
    pub sizes: Vec<u32>,
    pub terms: Vec<Term>,
}

impl Problem {
    pub fn size(&self, variable: u32) -> usize {
        self.sizes[variable as usize] as usize
    }

    /// The number of assignments of `scope`, which may be astronomical.
    pub fn volume(&self, scope: &[u32]) -> f64 {
        scope.iter().map(|&variable| self.size(variable) as f64).product()
    }

    /// Where a table over `scope` keeps the entry for `states` with `variable` at 0, and how far
    /// it is from there to each further state.
    #[inline]
    pub fn line(&self, scope: &[u32], variable: u32, states: &[u32]) -> (usize, usize) {
        let (mut start, mut step, mut stride) = (0, 0, 1);
        for &other in scope.iter().rev() {
            if other == variable {
                step = stride;
            } else {
                start += stride * states[other as usize] as usize;
            }
            stride *= self.size(other);
        }
        (start, step)
    }

    /// The distance between neighbouring states of `variable` in a table over `scope`; 0 if it is not there.
    pub fn stride(&self, scope: &[u32], variable: u32) -> usize {
        let axis = scope.iter().position(|&other| other == variable);
        axis.map_or(0, |axis| scope[axis + 1..].iter().map(|&other| self.size(other)).product())
    }

    pub fn entry(&self, term: &Term, states: &[u32]) -> f64 {
        let index = term.scope.iter().fold(0, |index, &v| index * self.size(v) + states[v as usize] as usize);
        term.costs.get(index).unwrap_or(IMPOSSIBLE)
    }

    pub fn cost(&self, states: &[u32]) -> f64 {
        self.terms.iter().map(|term| self.entry(term, states)).sum()
    }

    /// Rules out the states of `variable` that are not `allowed`.
    pub fn confine(&mut self, variable: u32, allowed: impl Fn(u32) -> bool) {
        let costs =
            (0..self.sizes[variable as usize]).map(|state| if allowed(state) { 0.0 } else { IMPOSSIBLE });
        self.terms.push(Term { scope: Scope::from_slice(&[variable]), costs: costs.collect(), origin: None });
    }

    /// For each variable, the terms that mention it.
    pub fn incidence(&self) -> Lists {
        let terms = self.terms.iter().zip(0..);
        Lists::new(
            self.sizes.len(),
            terms.flat_map(|(term, index)| term.scope.iter().map(move |&v| (v, index))),
        )
    }

    /// The variables whose states follow from those of the `known` ones, and these.
    pub fn determined(&self, known: &[bool]) -> Vec<bool> {
        let mut known = known.to_vec();
        if known.iter().all(|&flag| flag == known[0]) {
            return known;
        }
        let incidence = self.incidence();
        let unknown = |term: &Term| term.scope.iter().filter(|&&v| !known[v as usize]).count();
        let mut missing: Vec<usize> = self.terms.iter().map(unknown).collect();
        let mut ready: Vec<usize> = (0..missing.len()).filter(|&index| missing[index] == 1).collect();
        let mut functions = FxHashMap::default();
        while let Some(index) = ready.pop() {
            let Term { scope, costs, .. } = &self.terms[index];
            let Some(&variable) = scope.iter().find(|&&v| !known[v as usize]) else { continue };
            let (stride, size) = (self.stride(scope, variable), self.size(variable));
            if *functions
                .entry((costs.identity(), stride))
                .or_insert_with(|| is_function(costs, stride, size))
            {
                known[variable as usize] = true;
                for &other in incidence.of(variable) {
                    missing[other as usize] -= 1;
                    if missing[other as usize] == 1 {
                        ready.push(other as usize);
                    }
                }
            }
        }
        known
    }
}

/// Whether the other variables of a table leave at most one state to the variable with this stride and size.
pub(super) fn is_function(costs: &Entries, stride: usize, size: usize) -> bool {
    let mut lines = rustc_hash::FxHashSet::default();
    costs.possible().all(|(index, _)| lines.insert(index - index / stride % size * stride))
}

/// The first state with the least cost.
#[inline]
pub(super) fn cheapest(costs: &[f64]) -> u32 {
    (1..costs.len()).fold(0, |best, state| if costs[state] < costs[best] { state } else { best }) as u32
}

/// A sum of many costs, compensated for rounding (Neumaier).
#[derive(Clone, Copy, Default)]
pub(super) struct Total {
    sum: f64,
    lost: f64,
}

impl From<f64> for Total {
    fn from(sum: f64) -> Self {
        Self { sum, lost: 0.0 }
    }
}

impl Total {
    pub fn add(&mut self, cost: f64) {
        let sum = self.sum + cost;
        if sum.is_finite() {
            let (large, small) =
                if self.sum.abs() < cost.abs() { (cost, self.sum) } else { (self.sum, cost) };
            self.lost += (large - sum) + small;
        }
        self.sum = sum;
    }

    pub fn get(self) -> f64 {
        self.sum + self.lost
    }
}
