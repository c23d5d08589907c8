//! From a decision tree to the tables of factors.
//!
//! Mostly the tree is one table, over all that it looks at. Where its branches look at different
//! variables, that table would tie them all together for nothing. So then each branch is a factor of
//! its own, which costs nothing elsewhere: the context-specific independence of Boutilier and others.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Semiring;
use super::thresholds::thresholds;
use super::tree::{Leaf, Tree};
use crate::factors::{ANY, Row, Table};
use crate::graph::Distribution;
use crate::symbolic::{Literal, Unknowns, Variable};
use crate::value::Gc;

pub(super) type Scope = SmallVec<[Variable; 4]>;

/// The cubes of a sparse table, over a scope that is known.
pub(super) struct Cubes<'a> {
    scope: &'a [Variable],
    rows: Vec<Row>,
}

impl<'a> Cubes<'a> {
    pub(super) fn over(scope: &'a [Variable]) -> Self {
        Self { scope, rows: Vec::new() }
    }

    /// Gives a cost to all the entries in which the literals hold.
    pub(super) fn add(&mut self, literals: impl IntoIterator<Item = Literal>, cost: f64) {
        let mut states = SmallVec::from_elem(ANY, self.scope.len());
        for (variable, state) in literals {
            let position = self.scope.iter().position(|&own| own == variable).expect("it is in the scope");
            states[position] = state;
        }
        self.rows.push(Row { states, cost });
    }

    /// Gives no cost to the entries in which `cube` does not hold, but `also` does.
    pub(super) fn add_complement(
        &mut self,
        cube: &[Literal],
        also: &[Literal],
        size: impl Fn(Variable) -> u32,
    ) {
        for (at, &(variable, state)) in cube.iter().enumerate() {
            for other in (0..size(variable)).filter(|&other| other != state) {
                self.add(cube[..at].iter().chain(also).copied().chain([(variable, other)]), 0.0);
            }
        }
    }

    pub(super) fn finish(self, default: f64) -> Rc<Table> {
        Rc::new(Table::Sparse { rows: self.rows, default })
    }
}

/// The tables that have been made of rows alone, by those rows. A chain has the same at every step.
#[derive(Default)]
pub(super) struct SharedTables(FxHashMap<Vec<usize>, (Rows, Vec<Gc<Distribution>>)>);

/// A table over one variable and a new one, and what is known of it.
#[derive(Clone)]
pub(super) struct Rows {
    pub(super) table: Rc<Table>,
    pub(super) possible: Rc<[bool]>,
    pub(super) is_lossless: bool,
}

impl SharedTables {
    /// The table of a tree that looks at one variable, of this `size`, and ends in long rows.
    pub(super) fn get(&mut self, tree: &Tree, size: usize, width: usize, semiring: Semiring) -> Option<Rows> {
        let mut key = vec![0; Some(size).filter(|size| size * width >= thresholds().worth_sharing)?];
        for leaf in &tree.leaves {
            let (&[(_, state)], row) =
                (tree.decisions(leaf), leaf.row.as_ref().filter(|row| row.cost == 0.0)?)
            else {
                return None;
            };
            key[state as usize] =
                row.table.as_ref().filter(|table| !table.as_value().is_unique())?.as_value().bits();
        }
        let make = || {
            let mut costs = vec![f64::INFINITY; size * width];
            for leaf in &tree.leaves {
                let start = tree.decisions(leaf)[0].1 as usize * width;
                tree.each_way(leaf, semiring, |state, cost| costs[start + state as usize] = cost);
            }
            let rows = Rows {
                possible: tree.possible(width, semiring).into(),
                is_lossless: tree.is_lossless(semiring),
                table: Rc::new(Table::Dense(costs)),
            };
            (rows, tree.leaves.iter().filter_map(|leaf| leaf.row.as_ref()?.table.clone()).collect())
        };
        Some(self.0.entry(key).or_insert_with(make).0.clone())
    }
}

impl Tree {
    /// For each of `count` states of the new variable, whether some leaf leads to it.
    pub(super) fn possible(&self, count: usize, semiring: Semiring) -> Vec<bool> {
        let mut possible = vec![false; count];
        self.leaves
            .iter()
            .for_each(|leaf| self.each_way(leaf, semiring, |state, _| possible[state as usize] = true));
        possible
    }

    /// Whether to come through it costs nothing in all, wherever a run comes from.
    pub(super) fn is_lossless(&self, semiring: Semiring) -> bool {
        let is_free = |leaf| {
            let mut total = 0.0;
            self.each_way(leaf, semiring, |_, cost| {
                total += if semiring == Semiring::Sums { (-cost).exp() } else { f64::from(cost == 0.0) }
            });
            if semiring == Semiring::Sums { (total - 1.0).abs() < 1e-14 } else { total > 0.0 }
        };
        !self.has_gaps && self.leaves.iter().all(is_free)
    }
}

/// Makes the factors of a tree, whose ways lead to the states of `child`, if it has one.
pub(super) struct Tabulator<'a> {
    pub(super) tree: &'a Tree,
    pub(super) child: Option<Variable>,
    pub(super) semiring: Semiring,
    pub(super) unknowns: &'a Unknowns,
}

impl Tabulator<'_> {
    pub(super) fn factors(&self, emit: &mut dyn FnMut(Scope, Rc<Table>)) {
        self.subtree(&self.tree.leaves, 0, emit);
    }

    /// The factors of `leaves`, which share their first `depth` decisions.
    fn subtree(&self, leaves: &[Leaf], depth: usize, emit: &mut dyn FnMut(Scope, Rc<Table>)) {
        let scope = self.scope(leaves);
        let prefix = leaves.first().map_or(&[][..], |leaf| &self.tree.decisions(leaf)[..depth]);
        let decision = |leaf: &Leaf| self.tree.decisions(leaf).get(depth).copied();
        let branches = || leaves.chunk_by(|a, b| decision(a) == decision(b));
        let is_split = scope.len() > depth + 2
            && branches()
                .all(|branch| self.size(&self.scope(branch)) * thresholds().split_gain <= self.size(&scope));
        let Some((root, _)) = leaves.first().and_then(decision).filter(|_| is_split) else {
            let scope: Scope = scope.into_iter().chain(self.child).collect();
            return emit(scope.clone(), self.table(&scope, leaves, prefix));
        };
        if branches().count() < self.unknowns.size(root) as usize {
            let scope: Scope = prefix.iter().map(|&(variable, _)| variable).chain([root]).collect();
            let mut cubes = Cubes::over(&scope);
            cubes.add_complement(prefix, &[], |variable| self.unknowns.size(variable));
            branches()
                .for_each(|branch| cubes.add(self.tree.decisions(&branch[0])[..=depth].iter().copied(), 0.0));
            let table = cubes.finish(f64::INFINITY);
            emit(scope, table);
        }
        branches().for_each(|branch| self.subtree(branch, depth + 1, emit));
    }

    fn scope(&self, leaves: &[Leaf]) -> Scope {
        let (mut scope, mut last) = (Scope::new(), &[][..]);
        for decisions in leaves.iter().map(|leaf| self.tree.decisions(leaf)) {
            for (at, &(variable, _)) in decisions.iter().enumerate() {
                if last.get(at).is_none_or(|known: &Literal| known.0 != variable)
                    && !scope.contains(&variable)
                {
                    scope.push(variable);
                }
            }
            last = decisions;
        }
        scope
    }

    fn size(&self, scope: &[Variable]) -> f64 {
        scope.iter().map(|&variable| f64::from(self.unknowns.size(variable))).product()
    }

    fn table(&self, scope: &[Variable], leaves: &[Leaf], prefix: &[Literal]) -> Rc<Table> {
        let given =
            |leaf: &Leaf| leaf.entries.len() + leaf.row.as_ref().map_or(0, |row| row.support.values.len());
        let given = leaves.iter().map(given).sum::<usize>() as f64;
        if prefix.is_empty() && self.size(scope) <= thresholds().small.max(thresholds().density * given) {
            return self.dense(scope, leaves);
        }
        let mut cubes = Cubes::over(scope);
        cubes.add_complement(prefix, &[], |variable| self.unknowns.size(variable));
        for leaf in leaves {
            let decisions = self.tree.decisions(leaf).iter().copied();
            self.tree.each_way(leaf, self.semiring, |state, cost| {
                cubes.add(decisions.clone().chain(self.child.map(|child| (child, state))), cost)
            });
        }
        cubes.finish(f64::INFINITY)
    }

    fn dense(&self, scope: &[Variable], leaves: &[Leaf]) -> Rc<Table> {
        let mut strides: SmallVec<[usize; 4]> = SmallVec::from_elem(0, scope.len());
        let mut size = 1;
        for (stride, &variable) in strides.iter_mut().zip(scope).rev() {
            *stride = size;
            size *= self.unknowns.size(variable) as usize;
        }
        let parents = scope.len() - usize::from(self.child.is_some());
        let (mut costs, mut starts) = (vec![f64::INFINITY; size], SmallVec::<[usize; 8]>::new());
        for leaf in leaves {
            starts.clear();
            starts.push(0);
            let decisions = self.tree.decisions(leaf);
            for (&variable, &stride) in scope[..parents].iter().zip(&strides) {
                if let Some(&(_, state)) = decisions.iter().find(|(own, _)| *own == variable) {
                    starts.iter_mut().for_each(|start| *start += state as usize * stride);
                } else {
                    let states = 0..self.unknowns.size(variable) as usize;
                    starts = states
                        .flat_map(|state| starts.iter().map(move |start| start + state * stride))
                        .collect();
                }
            }
            self.tree.each_way(leaf, self.semiring, |state, cost| {
                let offset = if self.child.is_some() { state as usize } else { 0 };
                starts.iter().for_each(|start| costs[start + offset] = cost);
            });
        }
        Rc::new(Table::Dense(costs))
    }
}
