//! The cheapest assignments that differ in some variables, where those cannot be eliminated last (Yanover
//! and Weiss, "Finding the M most probable configurations using loopy belief propagation", 2003).
//!
//! The assignments are partitioned into cells, each with one that was given. A cell's min-marginals show
//! its next best: the cheapest state `x = s` that the given one lacks. That splits the cell into
//! `x = s` and `x ≠ s`. Each assignment takes three eliminations, however many ties the others hide.

use std::collections::BinaryHeap;
use std::rc::Rc;

use super::eliminate::Elimination;
use super::lists::Cheapest;
use super::meter::{Meter, Outcome};
use super::problem::{Goal, IMPOSSIBLE, Problem};
use super::solutions::{Enumerator, Step};
use super::tree::Tree;

struct Cell {
    /// Each says whether a variable has a state or lacks it.
    conditions: Vec<(u32, u32, bool)>,
    given: Vec<u32>,
}

pub(super) struct Partition {
    problem: Rc<Problem>,
    tree: Rc<Tree>,
    projected: Vec<bool>,
    cells: Vec<Cell>,
    /// The cells whose next best is still to be found.
    unexamined: Vec<usize>,
    /// For the others: the cell, and the variable and state that lead to it.
    heap: BinaryHeap<Cheapest<(usize, u32, u32)>>,
    /// The least cost, until the first assignment is given.
    first: Option<f64>,
}

impl Partition {
    pub fn new(elimination: Elimination, projected: Vec<bool>) -> Self {
        let first = Some(elimination.cost).filter(|&cost| cost < IMPOSSIBLE);
        let cells =
            Vec::from_iter(first.map(|_| Cell { conditions: Vec::new(), given: elimination.cheapest() }));
        let Elimination { problem, tree, .. } = elimination;
        let unexamined = (0..cells.len()).collect();
        Self { problem, tree, projected, cells, unexamined, heap: BinaryHeap::new(), first }
    }

    fn eliminate(&self, conditions: &[(u32, u32, bool)], meter: &mut Meter) -> Outcome<Elimination> {
        let mut problem = Problem::clone(&self.problem);
        for &(variable, state, has) in conditions {
            problem.confine(variable, |other| (other == state) == has);
        }
        let tree = Tree::new(&problem, self.tree.order.clone());
        Elimination::new(Goal::Least, Rc::new(problem), Rc::new(tree), meter)
    }
}

impl Enumerator for Partition {
    fn next(&mut self, bound: f64, meter: &mut Meter) -> Outcome<Step> {
        if let Some(cost) = self.first {
            return Ok(self.first.take_if(|_| cost <= bound).map_or(Step::Beyond(cost), Step::Found));
        }
        while let Some(&index) = self.unexamined.last() {
            let cell = &self.cells[index];
            let elimination = self.eliminate(&cell.conditions, meter)?;
            let least = elimination.cost;
            let beliefs = elimination.into_beliefs(&self.projected, meter)?;
            let others = beliefs.iter().zip(0u32..).flat_map(|(extras, variable)| {
                let states =
                    extras.iter().zip(0..).filter(move |(_, state)| *state != cell.given[variable as usize]);
                states.map(move |(extra, state)| Cheapest(least + extra, (index, variable, state)))
            });
            self.heap.extend(others.max().filter(|best| best.0 < IMPOSSIBLE));
            self.unexamined.pop();
        }
        let Some(&Cheapest(cost, (index, variable, state))) = self.heap.peek() else { return Ok(Step::End) };
        if cost > bound {
            return Ok(Step::Beyond(cost));
        }
        let conditions = [&self.cells[index].conditions[..], &[(variable, state, true)]].concat();
        let given = self.eliminate(&conditions, meter)?.cheapest();
        self.heap.pop();
        self.cells[index].conditions.push((variable, state, false));
        self.unexamined.extend([index, self.cells.len()]);
        self.cells.push(Cell { conditions, given });
        Ok(Step::Found(cost))
    }

    fn states(&self) -> &[u32] {
        &self.cells[self.cells.len() - 1].given
    }
}
