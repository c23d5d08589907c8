//! What the runs of one block come to: a decision tree over the variables that it looks at.

use std::ops::Range;
use std::rc::Rc;

use super::Semiring;
use super::model::Body;
use super::paths::{At, Path, Stack};
use crate::graph::{Distribution, Site, Support};
use crate::raise::Raise;
use crate::search::History;
use crate::symbolic::{Distinct, Guard, Literal};
use crate::value::Gc;

/// The leaves of a decision tree, in order. Each is one run.
#[derive(Default)]
pub(super) struct Tree {
    pub(super) literals: Vec<Literal>,
    pub(super) entries: Vec<Entry>,
    pub(super) leaves: Vec<Leaf>,
    /// The paths that the entries lead to.
    pub(super) outcomes: Distinct<Path>,
    /// The row that the run which is going on has ended in.
    pub(super) row: Option<Row>,
    /// What the runs have done besides, each with the number of its leaf. A read has the depth it was made at.
    pub(super) reads: Vec<(usize, usize, Body)>,
    pub(super) mishaps: Vec<(usize, Mishap)>,
    /// Whether some combination was ruled out without a run.
    pub(super) has_gaps: bool,
}

#[derive(Clone)]
pub(super) struct Leaf {
    /// The decisions that lead to it.
    pub(super) literals: Range<usize>,
    /// Where it goes on, at what cost: by entries, or by a row.
    pub(super) entries: Range<usize>,
    pub(super) row: Option<Row>,
}

#[derive(Clone)]
pub(super) struct Entry {
    pub(super) outcome: u32,
    pub(super) cost: f64,
    pub(super) history: History,
}

/// A choice among the values of a table or a list, which are returned to one stack.
#[derive(Clone)]
pub(super) struct Row {
    pub(super) support: Rc<Support>,
    /// None if the values cost nothing.
    pub(super) table: Option<Gc<Distribution>>,
    pub(super) stack: Stack,
    pub(super) site: Option<&'static Site>,
    /// What has been paid on the way.
    pub(super) cost: f64,
    pub(super) history: History,
}

/// An arm that has raised, or had to be stopped. It counts only if some run gets there.
pub(super) struct Mishap {
    pub(super) cost: f64,
    pub(super) cause: Cause,
}

#[derive(Clone)]
pub(super) enum Cause {
    Raised(Raise),
    OutOfFuel,
    /// It reads a world variable whose value is being worked out.
    Cycle,
}

impl Row {
    /// The cost of each value.
    pub(super) fn costs(&self, semiring: Semiring) -> impl Iterator<Item = f64> {
        let probabilities = match self.table.as_deref() {
            Some(Distribution::Categorical(table)) => &table.probabilities[..],
            _ => &[],
        };
        (0..self.support.values.len())
            .map(move |at| self.cost + probabilities.get(at).map_or(0.0, |&p| semiring.cost(p)))
    }

    /// The history of a run that takes the value with this total `cost`.
    pub(super) fn history(&self, cost: f64) -> History {
        super::explain::after(&self.history, self.site, cost - self.cost)
    }
}

impl Tree {
    pub(super) fn clear(&mut self) {
        self.literals.clear();
        self.entries.clear();
        self.leaves.clear();
        self.outcomes.clear();
        self.reads.clear();
        self.mishaps.clear();
        (self.row, self.has_gaps) = (None, false);
    }

    pub(super) fn decisions(&self, leaf: &Leaf) -> &[Literal] {
        &self.literals[leaf.literals.clone()]
    }

    /// Has the run which is going on lead to `path`.
    pub(super) fn add(&mut self, path: Path, cost: f64, history: History) {
        let outcome = self.outcomes.number(path, Path::hash, Path::same);
        self.entries.push(Entry { outcome, cost, history });
    }

    /// Ends a run that has made these `decisions`, and whose entries began at `start`.
    pub(super) fn end_run(
        &mut self,
        decisions: impl Iterator<Item = Literal>,
        start: usize,
        semiring: Semiring,
    ) {
        let first = self.literals.len();
        self.literals.extend(decisions);
        let entries = self.combine(start, semiring);
        self.leaves.push(Leaf { literals: first..self.literals.len(), entries, row: self.row.take() });
    }

    /// Forgets the run which is going on.
    pub(super) fn drop_run(&mut self, start: usize) {
        let leaf = self.leaves.len();
        self.entries.truncate(start);
        self.row = None;
        self.reads.retain(|&(own, ..)| own != leaf);
        self.mishaps.retain(|&(own, _)| own != leaf);
    }

    /// Leaves one entry for each outcome among those from `start`.
    fn combine(&mut self, start: usize, semiring: Semiring) -> Range<usize> {
        if !self.entries[start..].is_sorted_by(|a, b| a.outcome < b.outcome) {
            let mut own = self.entries.split_off(start);
            own.sort_by(|a, b| a.outcome.cmp(&b.outcome).then(a.cost.total_cmp(&b.cost)));
            own.dedup_by(|later, first| {
                let is_same = later.outcome == first.outcome;
                if is_same {
                    first.cost = semiring.either(first.cost, later.cost);
                }
                is_same
            });
            self.entries.append(&mut own);
        }
        start..self.entries.len()
    }

    /// The row that stands for all, if every run that goes on ends in the same values.
    pub(super) fn common_row(&self) -> Option<&Row> {
        let mut rows = self.leaves.iter().filter_map(|leaf| leaf.row.as_ref());
        let first = rows.next().filter(|_| self.entries.is_empty())?;
        rows.all(|row| Rc::ptr_eq(&row.support, &first.support) && row.stack.same(&first.stack))
            .then_some(first)
    }

    /// Turns each row into entries.
    pub(super) fn spell_out_rows(&mut self, semiring: Semiring) {
        for index in 0..self.leaves.len() {
            let Some(row) = self.leaves[index].row.take() else { continue };
            let start = self.entries.len();
            self.add_row(&row, semiring);
            self.leaves[index].entries = self.combine(start, semiring);
        }
    }

    pub(super) fn add_row(&mut self, row: &Row, semiring: Semiring) {
        for (value, cost) in
            row.support.values.iter().zip(row.costs(semiring)).filter(|(_, cost)| cost.is_finite())
        {
            self.add(
                Path { stack: row.stack.clone(), at: At::Return(value.clone()) },
                cost,
                row.history(cost),
            );
        }
    }

    /// The first `depth` decisions of a leaf, once for each state of the guard's variable that they hold for.
    /// That variable comes first.
    pub(super) fn guarded(&self, leaf: usize, depth: usize, guard: Option<&Guard>) -> Vec<Vec<Literal>> {
        let decisions = self.decisions(&self.leaves[leaf]);
        let decisions = &decisions[..depth.min(decisions.len())];
        let Some(Guard { variable, allows }) = guard else { return vec![decisions.to_vec()] };
        let decided = decisions.iter().find(|(own, _)| own == variable);
        let states = (0..)
            .zip(allows.iter())
            .filter(|&(state, &allowed)| allowed && decided.is_none_or(|own| own.1 == state));
        let others = || decisions.iter().copied().filter(|(own, _)| own != variable);
        states.map(|(state, _)| [(*variable, state)].into_iter().chain(others()).collect()).collect()
    }

    /// Makes it the tree of a whole front: the runs of the path that `guard` selects, and for each
    /// state of its variable that selects another path, a leaf that leads to that.
    pub(super) fn widen<'a>(&mut self, guard: &Guard, others: impl Iterator<Item = (u32, &'a Path)>) {
        let mut leaves = Vec::new();
        for index in 0..self.leaves.len() {
            for decisions in self.guarded(index, usize::MAX, Some(guard)) {
                let first = self.literals.len();
                self.literals.extend(decisions);
                leaves.push(Leaf { literals: first..self.literals.len(), ..self.leaves[index].clone() });
            }
        }
        self.leaves = leaves;
        for (state, path) in others {
            let (first, start) = (self.literals.len(), self.entries.len());
            self.literals.push((guard.variable, state));
            self.add(path.clone(), 0.0, History::EMPTY);
            self.leaves.push(Leaf { literals: first..first + 1, entries: start..start + 1, row: None });
        }
        let literals = &self.literals;
        self.leaves.sort_by_key(|leaf| literals[leaf.literals.start].1);
    }

    /// Shows the state of the new variable, and the cost, of each way on from `leaf`.
    #[inline]
    pub(super) fn each_way(&self, leaf: &Leaf, semiring: Semiring, mut visit: impl FnMut(u32, f64)) {
        self.entries[leaf.entries.clone()].iter().for_each(|entry| visit(entry.outcome, entry.cost));
        for (state, cost) in (0..).zip(leaf.row.iter().flat_map(|row| row.costs(semiring))) {
            if cost.is_finite() {
                visit(state, cost);
            }
        }
    }
}
