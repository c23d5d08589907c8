//! The history of a solution, for a program that explains itself.
//!
//! The tree of each step that has a named arm is kept. A solution picks one leaf of each.

use super::Semiring;
use super::model::{Body, Model};
use super::paths::{At, Stack};
use super::tree::{Entry, Leaf, Tree};
use crate::graph::{Binding, Rank, Site};
use crate::search::History;
use crate::symbolic::{Literal, Variable, whole};
use crate::value::Value;

/// A step that may take an exception.
pub(super) struct Record {
    body: Body,
    child: Option<Variable>,
    literals: Vec<Literal>,
    leaves: Vec<Leaf>,
    entries: Vec<Entry>,
    /// For each outcome, the variable that it gives a value, and the value.
    bound: Vec<Option<(&'static Binding, Value)>>,
}

/// `history`, and then the arm at `site`, if that is to be explained and has a cost.
#[inline]
pub(super) fn after(history: &History, site: Option<&'static Site>, cost: f64) -> History {
    match site {
        Some(site) if cost > 0.0 => history.then(&History::exception(site, Rank::from_cost(cost))),
        _ => history.clone(),
    }
}

fn binding(stack: &Stack) -> Option<&'static Binding> {
    stack.top()?.binding
}

impl Model {
    /// Keeps `tree`, if a solution can take an exception in it.
    pub(super) fn explain(&mut self, tree: &Tree, child: Option<Variable>, body: Body) {
        let mut rows = tree.leaves.iter().filter_map(|leaf| leaf.row.as_ref());
        let has_arms = tree.entries.iter().any(|entry| !entry.history.is_empty())
            || rows.any(|row| row.site.is_some() || !row.history.is_empty());
        if has_arms && self.semiring == Semiring::Ranks {
            let bound = tree.outcomes.items.iter().map(|path| match &path.at {
                At::Return(value) => Some((binding(&path.stack)?, value.clone())),
                At::Start(..) | At::Loop(_) => None,
            });
            let (literals, leaves, entries) =
                (tree.literals.clone(), tree.leaves.clone(), tree.entries.clone());
            self.records.push(Record { body, child, literals, leaves, entries, bound: bound.collect() });
        }
    }

    /// The exceptions that a solution takes. Its `states` have been given to the unknowns.
    pub(super) fn history(&self, states: &[u32]) -> History {
        if self.records.is_empty() {
            return History::EMPTY;
        }
        let holds =
            |cube: &[Literal]| cube.iter().all(|&(variable, state)| states[variable as usize] == state);
        let mut is_read = vec![false; self.bodies.len()];
        is_read[Body::QUESTION.0] = true;
        self.reads
            .iter()
            .rev()
            .for_each(|read| is_read[read.body.0] |= is_read[read.reader.0] && holds(&read.cube));
        let of_record = |record: &Record| {
            let leaf = record.leaves.iter().find(|leaf| holds(&record.literals[leaf.literals.clone()]))?;
            let state = record.child.map(|child| states[child as usize]);
            let (history, bound) = if let Some((row, state)) = leaf.row.as_ref().zip(state) {
                let cost = row.costs(Semiring::Ranks).nth(state as usize)?;
                (
                    row.history(cost),
                    binding(&row.stack).map(|binding| (binding, row.support.values[state as usize].clone())),
                )
            } else {
                let entry = record.entries[leaf.entries.clone()]
                    .iter()
                    .find(|entry| state.is_none_or(|state| state == entry.outcome))?;
                (entry.history.clone(), record.bound[entry.outcome as usize].clone())
            };
            let (history, facts) =
                (Some(history).filter(|history| !history.is_empty())?, &self.bodies[record.body.0]);
            Some(match (bound, &facts.value) {
                (Some((binding, value)), _) => history.bound(binding, whole(&value)),
                (None, Some(value)) => history.recalled(facts.variable.clone(), whole(value)),
                (None, None) => history,
            })
        };
        let taken = self.records.iter().filter(|record| is_read[record.body.0]).filter_map(of_record);
        taken.fold(History::EMPTY, |so_far, next| so_far.then(&next))
    }
}
