//! A queue of tasks by rank: depth first among ties, but fair.

use std::collections::{BTreeMap, VecDeque};

use super::Rank;

/// Ties are taken in rounds of this many turns.
const ROUND: u32 = 1 << 13;
/// The last turns of each round go breadth first.
const BROAD_TURNS: u32 = ROUND / 32;

/// Tasks by rank.
pub(super) struct Agenda<T> {
    /// The rank of `ties`. All of `later` is above it.
    rank: Rank,
    ties: Ties<T>,
    later: BTreeMap<Rank, Ties<T>>,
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
        Self { rank: Rank::ZERO, ties: Ties::default(), later: BTreeMap::new(), turn: 0, broad: false }
    }

    /// The least rank of any task.
    #[inline]
    pub(super) fn floor(&self) -> Rank {
        if !self.ties.is_empty() {
            return self.rank;
        }
        self.later.first_key_value().map_or(Rank::INFINITE, |(&rank, _)| rank)
    }

    /// Adds a task, to run before the others of its rank.
    #[inline]
    pub(super) fn push(&mut self, rank: Rank, task: T) {
        if self.broad && rank == self.rank {
            self.ties.broad.push_back(task);
        } else {
            self.ties_at(rank).deep.push_back(task);
        }
    }

    /// Adds a task, to run after the others of its rank.
    pub(super) fn push_behind(&mut self, rank: Rank, task: T) {
        if self.broad && rank == self.rank {
            self.ties.broad.push_back(task);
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
    fn ties_at(&mut self, rank: Rank) -> &mut Ties<T> {
        if rank > self.rank {
            return self.later.entry(rank).or_default();
        }
        if rank < self.rank {
            // Something that was parked has been released, and catches up.
            if !self.ties.is_empty() {
                self.later.insert(self.rank, std::mem::take(&mut self.ties));
            }
            self.start(rank);
        }
        &mut self.ties
    }

    fn start(&mut self, rank: Rank) {
        self.rank = rank;
        self.broad = false;
    }

    /// Takes a task of the least rank, if that is at most `bound`.
    #[inline]
    pub(super) fn pop(&mut self, bound: Rank) -> Option<(Rank, T)> {
        if self.ties.is_empty() {
            let Some(next) = self.later.first_entry() else {
                // Many agendas stay empty for good, so give the memory back.
                *self = Self { rank: self.rank, ..Self::new() };
                return None;
            };
            if *next.key() > bound {
                return None;
            }
            let (rank, ties) = next.remove_entry();
            self.ties = ties;
            self.start(rank);
        } else if self.rank > bound {
            return None;
        }
        self.turn = (self.turn + 1) % ROUND;
        let Ties { deep, broad } = &mut self.ties;
        if self.turn == ROUND - BROAD_TURNS {
            broad.extend(deep.pop_front());
        }
        self.broad = deep.is_empty() || self.turn >= ROUND - BROAD_TURNS && !broad.is_empty();
        let task = if self.broad { broad.pop_front() } else { deep.pop_back() };
        // With nothing deep left to be fair to, dive again from here.
        self.broad &= !deep.is_empty();
        task.map(|task| (self.rank, task))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_come_in_order_and_ties_newest_first() {
        let mut agenda = Agenda::new();
        for (rank, task) in [(2, 'a'), (1, 'b'), (1, 'c'), (9, 'd')] {
            agenda.push(Rank::new(rank), task);
        }
        let order: String = std::iter::from_fn(|| agenda.pop(Rank::new(2))).map(|(_, task)| task).collect();
        assert_eq!((order.as_str(), agenda.floor()), ("cba", Rank::new(9)));
    }

    #[test]
    fn a_shallow_node_of_an_endless_tree_of_ties_is_reached() {
        let mut agenda = Agenda::new();
        agenda.push(Rank::ZERO, 1_u64);
        let found = (0..1_000_000).any(|_| {
            let (_, node) = agenda.pop(Rank::ZERO).unwrap();
            agenda.push(Rank::ZERO, node.saturating_mul(2).saturating_add(1));
            agenda.push(Rank::ZERO, node.saturating_mul(2));
            node == 0b111_0110
        });
        assert!(found);
    }
}
