//! A queue of tasks by rank: depth first among ties, but fair.

use std::collections::{BTreeMap, VecDeque};

use super::thresholds::Thresholds;
use crate::collector::{Holds, Visit};
use crate::graph::Rank;

/// Most agendas hold no more waiting tasks than this, and a short list is then faster than a tree.
const FEW: usize = 16;

/// Tasks by rank.
pub(super) struct Agenda<T> {
    /// The rank of `ties`. All other tasks are above it.
    rank: Rank,
    ties: Ties<T>,
    /// The other tasks, the next to run last, unless they are in `many`.
    few: Vec<(Rank, T)>,
    many: BTreeMap<Rank, Ties<T>>,
    turn: u32,
    /// Whether the task that is running came from `broad`, where its offspring then go too.
    broad: bool,
}

/// The tasks of one rank.
struct Ties<T> {
    /// Newest first.
    deep: VecDeque<T>,
    /// Oldest first. Each round moves the oldest deep task here, so none waits for ever.
    broad: VecDeque<T>,
}

impl<T> Default for Ties<T> {
    fn default() -> Self {
        Self { deep: VecDeque::new(), broad: VecDeque::new() }
    }
}

impl<T> Ties<T> {
    fn is_empty(&self) -> bool {
        self.deep.is_empty() && self.broad.is_empty()
    }
}

impl<T> Agenda<T> {
    pub(super) fn new() -> Self {
        Self {
            rank: Rank::ZERO,
            ties: Ties::default(),
            few: Vec::new(),
            many: BTreeMap::new(),
            turn: 0,
            broad: false,
        }
    }

    /// The least rank of any task.
    #[inline]
    pub(super) fn floor(&self) -> Rank {
        if !self.ties.is_empty() {
            self.rank
        } else if let Some(&(rank, _)) = self.few.last() {
            rank
        } else {
            self.many.first_key_value().map_or(Rank::INFINITE, |(&rank, _)| rank)
        }
    }

    /// Adds a task, to run before the others of its rank.
    #[inline]
    pub(super) fn push(&mut self, rank: Rank, task: T) {
        if self.broad && rank == self.rank {
            self.ties.broad.push_back(task);
        } else if self.is_one_of_few(rank) {
            self.few.insert(self.few.partition_point(|&(other, _)| other >= rank), (rank, task));
        } else {
            self.ties_at(rank).deep.push_back(task);
        }
    }

    /// Adds a task, to run after the others of its rank.
    pub(super) fn push_behind(&mut self, rank: Rank, task: T) {
        if self.broad && rank == self.rank {
            self.ties.broad.push_back(task);
        } else if self.is_one_of_few(rank) {
            self.few.insert(self.few.partition_point(|&(other, _)| other > rank), (rank, task));
        } else {
            self.ties_at(rank).deep.push_front(task);
        }
    }

    /// Puts back a task that has had a long turn and is not finished.
    pub(super) fn push_unfinished(&mut self, rank: Rank, task: T) {
        self.ties_at(rank).broad.push_back(task);
        if std::mem::take(&mut self.broad) {
            self.turn = 0;
        }
    }

    #[inline]
    fn is_one_of_few(&self, rank: Rank) -> bool {
        rank > self.rank && self.many.is_empty() && self.few.len() < FEW
    }

    #[inline]
    fn ties_at(&mut self, rank: Rank) -> &mut Ties<T> {
        if rank > self.rank {
            return self.tree().entry(rank).or_default();
        }
        if rank < self.rank {
            self.go_back_to(rank);
        }
        &mut self.ties
    }

    /// The tree, with all the tasks that wait.
    #[inline]
    fn tree(&mut self) -> &mut BTreeMap<Rank, Ties<T>> {
        if !self.few.is_empty() {
            for (rank, task) in self.few.drain(..) {
                self.many.entry(rank).or_default().deep.push_back(task);
            }
        }
        &mut self.many
    }

    /// Something that was parked has been released, and catches up.
    fn go_back_to(&mut self, rank: Rank) {
        let Ties { deep, broad } = &mut self.ties;
        if self.many.is_empty() && broad.is_empty() && self.few.len() + deep.len() <= FEW {
            self.few.extend(deep.drain(..).map(|task| (self.rank, task)));
        } else if !self.ties.is_empty() {
            let (rank, ties) = (self.rank, std::mem::take(&mut self.ties));
            self.tree().insert(rank, ties);
        }
        (self.rank, self.broad) = (rank, false);
    }

    /// Makes the least surprising of the tasks that wait the ties, if their rank is at most `bound`.
    #[inline]
    fn go_on(&mut self, bound: Rank) -> Option<()> {
        let rank = if let Some(&(rank, _)) = self.few.last() {
            let count = self.few.iter().rev().take_while(|task| task.0 == rank).count();
            let due = (rank <= bound).then(|| self.few.drain(self.few.len() - count..))?;
            due.for_each(|(_, task)| self.ties.deep.push_back(task));
            rank
        } else if let Some(next) = self.many.first_entry() {
            let (rank, ties) = Some(next).filter(|next| *next.key() <= bound)?.remove_entry();
            self.ties = ties;
            rank
        } else {
            // Many agendas stay empty for good, so give the memory back.
            *self = Self { rank: self.rank, ..Self::new() };
            return None;
        };
        (self.rank, self.broad) = (rank, false);
        Some(())
    }

    /// Takes a task of the least rank, if that is at most `bound`.
    #[inline]
    pub(super) fn pop(&mut self, bound: Rank, thresholds: &Thresholds) -> Option<(Rank, T)> {
        if self.ties.is_empty() {
            self.go_on(bound)?;
        } else if self.rank > bound {
            return None;
        }
        self.turn = (self.turn + 1) & (thresholds.round - 1);
        let first_broad = thresholds.round - thresholds.broad_turns;
        let Ties { deep, broad } = &mut self.ties;
        if self.turn == first_broad {
            broad.extend(deep.pop_front());
        }
        self.broad = deep.is_empty() || self.turn >= first_broad && !broad.is_empty();
        let task = if self.broad { broad.pop_front() } else { deep.pop_back() };
        // With nothing deep left to be fair to, dive again from here.
        self.broad &= !deep.is_empty();
        task.map(|task| (self.rank, task))
    }
}

impl<T: Holds> Holds for Agenda<T> {
    fn each_held(&self, visit: Visit<'_>) {
        self.few.iter().for_each(|(_, task)| task.each_held(visit));
        let all = self.many.values().chain([&self.ties]);
        all.flat_map(|ties| [&ties.deep, &ties.broad]).for_each(|tasks| tasks.each_held(visit));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::thresholds::thresholds;

    #[test]
    fn ranks_come_in_order_and_ties_newest_first() {
        let mut agenda = Agenda::new();
        for (rank, task) in [(2, 'a'), (1, 'b'), (1, 'c'), (9, 'd')] {
            agenda.push(Rank::new(rank), task);
        }
        let order: String =
            std::iter::from_fn(|| agenda.pop(Rank::new(2), thresholds())).map(|(_, task)| task).collect();
        assert_eq!((order.as_str(), agenda.floor()), ("cba", Rank::new(9)));
    }

    #[test]
    fn the_order_is_the_same_however_many_tasks_wait() {
        for count in [FEW as u64 / 2, FEW as u64 * 3] {
            let mut agenda = Agenda::new();
            let rank = |task: u64| Rank::new(1 + task * 7 % 5);
            (0..count).for_each(|task| agenda.push(rank(task), task));
            agenda.push_behind(rank(1), count + 1);
            let mut expected: Vec<_> = (0..count).rev().map(|task| (rank(task), task)).collect();
            expected.push((rank(1), count + 1));
            expected.sort_by_key(|&(rank, _)| rank);
            let first = agenda.pop(Rank::MAX, thresholds());
            agenda.push(Rank::ZERO, count);
            assert_eq!(agenda.pop(Rank::MAX, thresholds()), Some((Rank::ZERO, count)));
            let rest = std::iter::from_fn(|| agenda.pop(Rank::MAX, thresholds()));
            assert_eq!(first.into_iter().chain(rest).collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn a_shallow_node_of_an_endless_tree_of_ties_is_reached() {
        let mut agenda = Agenda::new();
        agenda.push(Rank::ZERO, 1_u64);
        let found = (0..1_000_000).any(|_| {
            let (_, node) = agenda.pop(Rank::ZERO, thresholds()).unwrap();
            agenda.push(Rank::ZERO, node.saturating_mul(2).saturating_add(1));
            agenda.push(Rank::ZERO, node.saturating_mul(2));
            node == 0b111_0110
        });
        assert!(found);
    }
}
