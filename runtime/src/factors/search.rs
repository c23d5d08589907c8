//! The assignments of a wide problem with soft tables, cheapest first (Lawler's partition, 1972).
//!
//! Each assignment that is given leaves *detours*: keep it down to some variable, take another state
//! there, and do the best below. A detour waits under its mini-bucket bound, and is searched only when
//! that is the least, and only as far as it takes to tell whether it beats the best one known.

use std::collections::BinaryHeap;

use super::branch::Brancher;
use super::lists::Cheapest;
use super::meter::{Meter, Outcome};
use super::optimise::Contender;
use super::problem::{IMPOSSIBLE, cheapest};
use super::solutions::{Enumerator, Step};

/// An assignment that was given, a position in the order, and the state to take there.
type Detour = (u32, u32, u32);

struct Given {
    states: Vec<u32>,
    /// For each variable, the cost of all outside its subtree.
    outside: Vec<f64>,
}

pub(super) struct Search {
    brancher: Brancher,
    /// Positions before this one are not projected.
    hidden: usize,
    given: Vec<Given>,
    /// The detours of the last one given are still to be queued, at the positions before this.
    unqueued: usize,
    bounded: BinaryHeap<Cheapest<Detour>>,
    solved: BinaryHeap<Cheapest<Detour>>,
}

impl Search {
    pub fn new(brancher: Brancher, hidden: usize) -> Self {
        Self {
            brancher,
            hidden,
            given: Vec::new(),
            unqueued: 0,
            bounded: BinaryHeap::new(),
            solved: BinaryHeap::new(),
        }
    }

    /// Follows the bounds down from the root, and reports what that shows. Gives the cost reached.
    fn dive(&mut self, meter: &mut Meter) -> Outcome<f64> {
        let tree = self.brancher.tree.clone();
        for &variable in tree.order.iter().rev() {
            let bounds = self.brancher.bounds(variable, meter)?;
            let state = cheapest(bounds);
            if tree.parent(variable).is_none() {
                meter.raise(bounds[state as usize]);
            }
            if bounds[state as usize] == IMPOSSIBLE {
                return Ok(IMPOSSIBLE);
            }
            self.brancher.states[variable as usize] = state;
        }
        let cost = self.brancher.problem.cost(&self.brancher.states);
        meter.offer(cost, &self.brancher.states);
        Ok(cost)
    }

    /// Finds a cheapest assignment of all, if one costs less than `limit`.
    fn optimum(&mut self, limit: f64, meter: &mut Meter) -> Outcome<Step> {
        let root = *self.brancher.tree.order.last().expect("a problem has variables");
        let reached = self.dive(meter)?;
        // The margin is for costs that round when added in another order.
        let found =
            self.brancher.solve(root, None, limit.min(reached + 1e-9 * (1.0 + reached.abs())), meter)?;
        Ok(match found.state {
            Some(state) if found.cost < limit => {
                self.brancher.states[root as usize] = state;
                self.brancher.complete(root, meter)?;
                Step::Found(found.cost)
            }
            _ if found.cost == IMPOSSIBLE => Step::End,
            _ => Step::Beyond(found.cost),
        })
    }

    /// Records the current assignment, whose variables before `position` are at their best.
    fn give(&mut self, cost: f64, position: usize) -> Step {
        let Brancher { problem, tree, states, .. } = &self.brancher;
        let mut inside = vec![0.0; states.len()];
        for &variable in &tree.order {
            let terms = tree
                .terms
                .of(variable)
                .iter()
                .map(|&term| problem.entry(&problem.terms[term as usize], states));
            inside[variable as usize] =
                terms.chain(tree.children.of(variable).iter().map(|&child| inside[child as usize])).sum();
        }
        self.given.push(Given {
            states: states.clone(),
            outside: inside.into_iter().map(|inside| cost - inside).collect(),
        });
        self.unqueued = position;
        Step::Found(cost)
    }

    fn queue_detours(&mut self, meter: &mut Meter) -> Outcome<()> {
        let (number, tree) = (self.given.len() - 1, self.brancher.tree.clone());
        let Given { states, outside } = &self.given[number];
        self.brancher.states.clone_from(states);
        while self.unqueued > self.hidden {
            let variable = tree.order[self.unqueued - 1];
            let bounds = self.brancher.bounds(variable, meter)?;
            self.unqueued -= 1;
            for (bound, state) in bounds
                .iter()
                .zip(0..)
                .filter(|&(&bound, state)| bound < IMPOSSIBLE && state != states[variable as usize])
            {
                self.bounded.push(Cheapest(
                    outside[variable as usize] + bound,
                    (number as u32, self.unqueued as u32, state),
                ));
            }
        }
        Ok(())
    }

    /// Goes to the start of a detour. Gives its variable, and the cost outside that one's subtree.
    fn take(&mut self, (number, position, state): Detour) -> (u32, f64) {
        let (given, variable) = (&self.given[number as usize], self.brancher.tree.order[position as usize]);
        self.brancher.states.clone_from(&given.states);
        self.brancher.states[variable as usize] = state;
        (variable, given.outside[variable as usize])
    }
}

impl Enumerator for Search {
    fn next(&mut self, bound: f64, meter: &mut Meter) -> Outcome<Step> {
        self.brancher.pin(None);
        if self.given.is_empty() {
            return Ok(match self.optimum(bound.next_up(), meter)? {
                Step::Found(cost) => self.give(cost, self.brancher.states.len()),
                other => other,
            });
        }
        self.queue_detours(meter)?;
        let least = |heap: &BinaryHeap<Cheapest<Detour>>| heap.peek().map_or(IMPOSSIBLE, |top| top.0);
        loop {
            let limit = least(&self.solved).min(bound.next_up());
            let Some(&Cheapest(_, detour)) = self.bounded.peek().filter(|top| top.0 < limit) else { break };
            let (variable, outside) = self.take(detour);
            let found = self.brancher.solve(variable, Some(detour.2), limit - outside, meter)?;
            self.bounded.pop();
            match found.state {
                Some(_) => self.solved.push(Cheapest(outside + found.cost, detour)),
                None if found.cost < IMPOSSIBLE => {
                    self.bounded.push(Cheapest((outside + found.cost).max(limit), detour))
                }
                None => {}
            }
        }
        let Some(&Cheapest(cost, detour)) = self.solved.peek().filter(|top| top.0 <= bound) else {
            let floor = least(&self.solved).min(least(&self.bounded));
            return Ok(if floor < IMPOSSIBLE { Step::Beyond(floor) } else { Step::End });
        };
        let (variable, _) = self.take(detour);
        self.brancher.complete(variable, meter)?;
        self.solved.pop();
        Ok(self.give(cost, detour.1 as usize))
    }

    fn states(&self) -> &[u32] {
        &self.brancher.states
    }
}

impl Contender for Search {
    fn cheapest_with(
        &mut self,
        variable: u32,
        state: u32,
        below: f64,
        meter: &mut Meter,
    ) -> Outcome<Option<(f64, Vec<u32>)>> {
        self.brancher.pin(Some((variable, state)));
        Ok(match self.optimum(below, meter)? {
            Step::Found(cost) => Some((cost, self.brancher.states.clone())),
            Step::Beyond(_) | Step::End => None,
        })
    }
}
