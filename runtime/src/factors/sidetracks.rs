//! The assignments of an eliminated problem, cheapest first (after Eppstein, "Finding the k shortest
//! paths", 1998).
//!
//! From the root down, the messages tell exactly what each state of each variable costs. The best
//! assignment takes the cheapest every time. Any other is a list of *sidetracks*, such as "the second
//! cheapest at x, then the third at y", and costs what they add. It comes from the list without its last
//! step. Only two lists wait in the heap for each assignment given: its first child and its next sibling.

use std::collections::BinaryHeap;

use super::eliminate::Elimination;
use super::lists::{Cheapest, number_of, sort_by_number};
use super::meter::{Meter, Outcome};
use super::problem::IMPOSSIBLE;
use super::solutions::{Enumerator, Step};

/// An assignment: that of its parent, but with a dearer state at one position of the order.
#[derive(Clone, Copy)]
struct Node {
    parent: Option<usize>,
    position: usize,
    /// How many states are preferred there.
    choice: u32,
    extra: f64,
    cost: f64,
}

/// A bucket under the current states of its separator.
#[derive(Clone, Copy, Default)]
struct Local {
    choice: u32,
    /// What the next state would add.
    extra: f64,
    /// The last visit in which its own state changed.
    changed: u64,
}

pub(super) struct Sidetracks {
    elimination: Elimination,
    /// Positions before this one are not projected, and always take their cheapest state.
    hidden: usize,
    nodes: Vec<Node>,
    heap: BinaryHeap<Cheapest<usize>>,
    states: Vec<u32>,
    locals: Vec<Local>,
    visits: u64,
    line: Vec<f64>,
}

impl Sidetracks {
    pub fn new(elimination: Elimination, hidden: usize) -> Self {
        let (count, cost) = (elimination.tree.order.len(), elimination.cost);
        Self {
            elimination,
            hidden,
            nodes: vec![Node { parent: None, position: count - 1, choice: 0, extra: 0.0, cost }],
            heap: (cost < IMPOSSIBLE).then_some(Cheapest(cost, 0)).into_iter().collect(),
            states: vec![0; count],
            locals: vec![Local::default(); count],
            visits: 0,
            line: Vec::new(),
        }
    }

    /// Makes a node's assignment the current one. Only buckets that see a change are evaluated again.
    fn visit(&mut self, node: usize) {
        self.visits += 1;
        let path = std::iter::successors(Some(self.nodes[node]), |node| Some(self.nodes[node.parent?]));
        let mut path: Vec<Node> = path.collect();
        let tree = &self.elimination.tree;
        for (position, &variable) in tree.order.iter().enumerate().rev() {
            let mut choice = 0;
            while let Some(node) = path.pop_if(|node| node.position == position) {
                choice = node.choice;
            }
            let changed = |other: &u32| self.locals[*other as usize].changed == self.visits;
            if self.visits > 1
                && self.locals[variable as usize].choice == choice
                && !tree.separator(variable).iter().any(changed)
            {
                continue;
            }
            self.elimination.costs(variable, &self.states, &mut self.line);
            let (state, extra) = nth_cheapest(&self.line, choice as usize);
            let local = &mut self.locals[variable as usize];
            (local.choice, local.extra) = (choice, extra);
            if std::mem::replace(&mut self.states[variable as usize], state) != state {
                local.changed = self.visits;
            }
        }
    }

    /// Visits `parent`, and queues its cheapest child that comes `after` the one given.
    fn queue_child(&mut self, parent: usize, after: Option<Node>) {
        self.visit(parent);
        let after = after.map(|node| (node.extra, node.position));
        let order = &self.elimination.tree.order;
        let mut best = (IMPOSSIBLE, 0);
        for (position, &variable) in
            order[..=self.nodes[parent].position].iter().enumerate().skip(self.hidden)
        {
            let child = (self.locals[variable as usize].extra, position);
            if child.0 < best.0 && Some(child) > after {
                best = child;
            }
        }
        let (extra, position) = best;
        if extra < IMPOSSIBLE {
            let (cost, choice) =
                (self.nodes[parent].cost + extra, self.locals[order[position] as usize].choice + 1);
            self.heap.push(Cheapest(cost, self.nodes.len()));
            self.nodes.push(Node { parent: Some(parent), position, choice, extra, cost });
        }
    }
}

impl Enumerator for Sidetracks {
    fn next(&mut self, bound: f64, meter: &mut Meter) -> Outcome<Step> {
        let Some(&Cheapest(cost, index)) = self.heap.peek() else { return Ok(Step::End) };
        if cost > bound {
            return Ok(Step::Beyond(cost));
        }
        meter.spend(100 + 20 * self.states.len())?;
        self.heap.pop();
        let node = self.nodes[index];
        if let Some(parent) = node.parent {
            self.queue_child(parent, Some(node));
        }
        self.queue_child(index, None);
        Ok(Step::Found(cost))
    }

    fn states(&self) -> &[u32] {
        &self.states
    }
}

/// The state that has `n` others before it, and how much dearer the one after it is.
fn nth_cheapest(costs: &[f64], n: usize) -> (u32, f64) {
    if n == 0 {
        let (mut best, mut least, mut second) = (0, IMPOSSIBLE, IMPOSSIBLE);
        for (state, &cost) in costs.iter().enumerate() {
            if cost < least {
                (best, least, second) = (state, cost, least);
            } else if cost < second {
                second = cost;
            }
        }
        return (best as u32, second - least);
    }
    let mut states: Vec<usize> = (0..costs.len()).collect();
    sort_by_number(&mut states, |&state| number_of(costs[state]));
    (states[n] as u32, states.get(n + 1).map_or(IMPOSSIBLE, |&next| costs[next]) - costs[states[n]])
}
