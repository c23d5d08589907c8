//! Factor graphs, and the solvers that answer questions about them.
//!
//! A [`FactorGraph`] has variables with finitely many states, and tables of *costs* over a few of them
//! each. An assignment costs the sum of its entries, and is impossible if that is infinite. For ranks
//! we minimise the cost. For probabilities a cost is `-ln(weight)`, and we sum the weights.
//! Nothing here knows of values or programs.
//!
//! 1. `simplify` puts the evidence in, and leaves independent components (`domains`, `restrict`, `problem`).
//! 2. `order` finds an order of elimination for each, which tells how wide it is (`tree`).
//! 3. A narrow component is solved by `eliminate`, in either semiring (`sweep`, `potential`).
//! 4. For a wide one, `optimise` lets two methods take turns: `search` with bounds (`branch`,
//!    `mini_buckets`), and clause learning (`cores`, `encode`, `sat`). Both only minimise.
//! 5. `solutions` puts the components' assignments together, cheapest first (`sidetracks`, `partition`).

mod branch;
mod cores;
mod domains;
mod eliminate;
mod encode;
mod lists;
mod meter;
mod mini_buckets;
mod optimise;
mod order;
mod partition;
mod potential;
mod problem;
mod restrict;
mod sat;
mod search;
mod sidetracks;
mod simplify;
mod solutions;
mod sweep;
#[cfg(test)]
mod tests;
mod tree;

use std::rc::Rc;

use smallvec::SmallVec;

use eliminate::Elimination;
use meter::{Log, Meter, Outcome};
pub use meter::{Pace, Progress};
use problem::{Goal, IMPOSSIBLE, Total};
use simplify::{Component, simplify};
pub use solutions::{Next, Solutions};

/// A variable of a [`FactorGraph`], numbered from 0. So are its states.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variable(pub u32);

/// In a [`Row`], every state of a variable.
pub const ANY: u32 = u32::MAX;

/// A cost for each assignment of some variables.
#[derive(Clone, Debug, PartialEq)]
pub enum Table {
    /// Every cost, with the last variable changing fastest.
    Dense(Vec<f64>),
    /// The costs that differ from a default.
    Sparse {
        /// No assignment matches two of these.
        rows: Vec<Row>,
        /// The cost of an assignment that matches no row.
        default: f64,
    },
}

/// The cost of all assignments that match a pattern.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// A state, or [`ANY`], for each variable of the scope.
    pub states: SmallVec<[u32; 4]>,
    /// Infinite if these assignments are impossible.
    pub cost: f64,
}

/// A table, applied to variables.
#[derive(Clone, Debug)]
pub struct Factor {
    /// Distinct variables.
    pub scope: SmallVec<[Variable; 4]>,
    /// Work on a table is done once for all the factors that share it.
    pub table: Rc<Table>,
    /// The caller's name for this factor, which a [`Structure`] gives back.
    pub origin: u32,
}

/// A way to solve a component.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Method {
    /// Bucket elimination. Sums are always found in this way.
    #[default]
    Elimination,
    /// AND/OR branch and bound, with mini-buckets.
    Search,
    /// Clause learning, with a bound that cores raise.
    Clauses,
}

/// What is known of a graph once the evidence is in.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Structure {
    /// The variables that are still open.
    pub variables: usize,
    /// The independent parts that they form.
    pub components: usize,
    /// The most neighbours that a variable has when it is eliminated.
    /// Where the search for an order was given up, the width so far.
    pub width: usize,
    /// The entries of the largest factor that elimination builds, or would build.
    pub entries: f64,
    /// The origin of the largest given factor that goes into that one.
    pub origin: Option<u32>,
    /// How the hardest component is solved.
    pub method: Method,
}

/// Why a question has no answer.
#[derive(Clone, Debug, PartialEq)]
pub enum Halt {
    /// The caller's [`Pace`] said so.
    Stopped,
    /// The tables would pass the limit on memory.
    TooWide(Structure),
}

/// Variables, and factors over them.
#[derive(Clone, Debug)]
pub struct FactorGraph {
    sizes: Vec<u32>,
    factors: Vec<Factor>,
    forced: Option<Method>,
    memory: usize,
}

impl Default for FactorGraph {
    fn default() -> Self {
        Self { sizes: Vec::new(), factors: Vec::new(), forced: None, memory: 1 << 30 }
    }
}

impl FactorGraph {
    /// Adds a variable with `size` states.
    pub fn variable(&mut self, size: u32) -> Variable {
        self.sizes.push(size);
        Variable(self.sizes.len() as u32 - 1)
    }

    /// How many states a variable has.
    pub fn size(&self, variable: Variable) -> u32 {
        self.sizes[variable.0 as usize]
    }

    /// Adds a factor over variables of this graph.
    pub fn add(&mut self, factor: Factor) {
        debug_assert!(match &*factor.table {
            Table::Dense(costs) =>
                costs.len() == factor.scope.iter().map(|&v| self.size(v) as usize).product(),
            Table::Sparse { rows, .. } => rows.iter().all(|row| row.states.len() == factor.scope.len()),
        });
        self.factors.push(factor);
    }

    /// Minimises by this method whatever the structure, for tests. Search and clause learning still hand
    /// over to each other when an answer is long in coming: either can be lost on a small graph.
    pub fn force(&mut self, method: Option<Method>) {
        self.forced = method;
    }

    /// Sets how many bytes of tables a component may take. The default is 1 GiB.
    pub fn limit_memory(&mut self, bytes: usize) {
        self.memory = bytes;
    }

    /// The logarithm of the total weight of all assignments.
    pub fn log_partition(&self, pace: Pace) -> Result<f64, Halt> {
        Ok(self.marginals(&[], pace)?.0)
    }

    /// The logarithm of the total weight, and the distribution of each of `variables`.
    /// If no assignment is possible, every probability is 0.
    pub fn marginals(&self, variables: &[Variable], pace: Pace) -> Result<(f64, Vec<Vec<f64>>), Halt> {
        let (cost, rows) = Log::new(self).run(pace, |meter| self.beliefs(Goal::Sum, variables, meter))?;
        Ok((0.0 - cost, rows))
    }

    /// The cost of the cheapest assignment.
    pub fn least_cost(&self, pace: Pace) -> Result<f64, Halt> {
        Ok(match self.clone().into_solutions(&[]).next(IMPOSSIBLE, pace)? {
            Next::Found(cost, _) => cost,
            Next::Beyond(_) | Next::End => IMPOSSIBLE,
        })
    }

    /// For each state of each of `variables`, the cost of the cheapest assignment that has it.
    pub fn min_marginals(&self, variables: &[Variable], pace: Pace) -> Result<Vec<Vec<f64>>, Halt> {
        let (least, mut rows) =
            Log::new(self).run(pace, |meter| self.beliefs(Goal::Least, variables, meter))?;
        rows.iter_mut().flatten().for_each(|cost| *cost += least);
        Ok(rows)
    }

    /// Draws `count` assignments by their weights, or none if none is possible.
    /// `uniform` gives numbers from 0 up to 1.
    pub fn sample(
        &self,
        count: usize,
        uniform: &mut dyn FnMut() -> f64,
        pace: Pace,
    ) -> Result<Vec<Vec<u32>>, Halt> {
        Log::new(self).run(pace, |meter| {
            let kept = vec![true; self.sizes.len()];
            let Some((reduction, components)) = simplify(self, Goal::Sum, &kept, meter)? else {
                return Ok(Vec::new());
            };
            let mut samples = vec![reduction.blank(); count];
            for Component { problem, variables, .. } in components {
                let tree = order::narrow_tree(&problem, meter)?;
                let mut states = vec![0; variables.len()];
                let elimination = Elimination::new(Goal::Sum, problem, tree, meter)?;
                if elimination.cost == IMPOSSIBLE {
                    return Ok(Vec::new());
                }
                for sample in &mut samples {
                    elimination.sample(&mut states, uniform, meter)?;
                    lists::scatter(&states, &variables, sample);
                }
            }
            samples.iter_mut().for_each(|sample| reduction.lift(sample));
            Ok(samples)
        })
    }

    /// The assignments in order of cost. Of those that agree on `projection`, only a cheapest is given.
    pub fn into_solutions(self, projection: &[Variable]) -> Solutions {
        let kept = self.flags(projection);
        Solutions::new(self, kept)
    }

    /// The cost of the whole graph, and for each state of `variables` its probability or its extra cost.
    fn beliefs(
        &self,
        goal: Goal,
        variables: &[Variable],
        meter: &mut Meter,
    ) -> Outcome<(f64, Vec<Vec<f64>>)> {
        let (certain, never) = match goal {
            Goal::Sum => (1.0, 0.0),
            Goal::Least => (0.0, IMPOSSIBLE),
        };
        let nothing =
            || (IMPOSSIBLE, variables.iter().map(|&v| vec![never; self.size(v) as usize]).collect());
        let Some((reduction, components)) = simplify(self, goal, &self.flags(variables), meter)? else {
            return Ok(nothing());
        };
        let mut total = Total::from(reduction.cost);
        let mut found = vec![Vec::new(); reduction.blank().len()];
        for Component { problem, variables, kept } in components {
            let (cost, rows) = match goal {
                Goal::Least => optimise::min_marginals(problem, &kept, meter)?,
                Goal::Sum => {
                    let tree = order::narrow_tree(&problem, meter)?;
                    let elimination = Elimination::new(goal, problem, tree, meter)?;
                    (elimination.cost, elimination.into_beliefs(&kept, meter)?)
                }
            };
            if cost == IMPOSSIBLE {
                return Ok(nothing());
            }
            total.add(cost);
            variables.iter().zip(rows).for_each(|(&variable, row)| found[variable as usize] = row);
        }
        let mut rows: Vec<Vec<f64>> = Vec::with_capacity(variables.len());
        let mut places = vec![None; self.sizes.len()];
        for &variable in variables {
            let index = variable.0 as usize;
            let (states, size) = (reduction.states(index), self.size(variable) as usize);
            let belief = std::mem::take(&mut found[index]);
            rows.push(match places[index].replace(rows.len()) {
                Some(earlier) => rows[earlier].clone(),
                None if belief.len() == size => belief,
                None => {
                    let mut row = vec![never; size];
                    lists::scatter(
                        if states.len() == 1 { std::slice::from_ref(&certain) } else { &belief },
                        states,
                        &mut row,
                    );
                    row
                }
            });
        }
        Ok((total.get(), rows))
    }

    fn flags(&self, variables: &[Variable]) -> Vec<bool> {
        let mut flags = vec![false; self.sizes.len()];
        variables.iter().for_each(|variable| flags[variable.0 as usize] = true);
        flags
    }
}
