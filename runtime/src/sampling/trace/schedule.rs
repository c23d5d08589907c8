//! The order in which nodes are run again.
//!
//! Any order gives the same run in the end, but only that of the model itself runs each node once.
//! So nodes are numbered in that order now and then, and a new one shares the time of its parent.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::arena::Id;
use super::{Ending, Trace};

/// The nodes that are to be run.
#[derive(Default)]
pub(super) struct Schedule {
    /// The time of each node, and whether it waits here.
    nodes: Vec<(u32, bool)>,
    /// Most nodes come in order: each is due before the one that came before it.
    stack: Vec<Id>,
    others: BinaryHeap<Reverse<(u32, Id)>>,
    /// How many nodes have been added to the run since it was numbered.
    pub(super) unnumbered: usize,
}

impl Schedule {
    pub(super) fn time(&self, id: Id) -> u32 {
        self.nodes[id as usize].0
    }

    pub(super) fn set_time(&mut self, id: Id, time: u32) {
        if self.nodes.len() <= id as usize {
            self.nodes.resize(id as usize + 1, (0, false));
        }
        self.nodes[id as usize].0 = time;
    }

    pub(super) fn add(&mut self, id: Id) {
        let (time, is_waiting) = &mut self.nodes[id as usize];
        let time = *time;
        if std::mem::replace(is_waiting, true) {
            return;
        }
        if self.stack.last().is_none_or(|&top| time <= self.time(top)) {
            self.stack.push(id);
        } else {
            self.others.push(Reverse((time, id)));
        }
    }

    pub(super) fn take(&mut self) -> Option<Id> {
        let top = self.stack.last().map_or(u32::MAX, |&top| self.time(top));
        let id = match self.others.peek() {
            Some(Reverse((time, _))) if *time < top => self.others.pop()?.0.1,
            _ => self.stack.pop()?,
        };
        self.nodes[id as usize].1 = false;
        Some(id)
    }

    pub(super) fn clear(&mut self) {
        while self.take().is_some() {}
    }

    /// Whether it pays to number a run of this size again.
    pub(super) fn is_blurred(&self, size: usize) -> bool {
        self.unnumbered > size / 2
    }
}

impl Trace {
    /// The nodes in the order of a run. A variable comes where it is first read.
    pub(super) fn in_order(&self) -> Vec<Id> {
        let (mut pending, mut order) = (vec![self.root], Vec::with_capacity(self.size()));
        let mut are_read = vec![false; self.variables.arena.bound()];
        while let Some(id) = pending.pop() {
            order.push(id);
            pending.extend(&self.nodes[id].children);
            if let Ending::Reads(variable) = self.nodes[id].end
                && !std::mem::replace(&mut are_read[variable as usize], true)
            {
                pending.extend(self.variables.arena[variable].body);
            }
        }
        order
    }

    pub(super) fn renumber(&mut self) {
        (0..).zip(self.in_order()).for_each(|(time, id)| self.schedule.set_time(id, time));
        self.schedule.unnumbered = 0;
    }
}
