//! Bucket elimination (Dechter, 1999), for sums and for least costs.
//!
//! On the way up the tree, each bucket multiplies its terms and its children's messages, and eliminates
//! its variable: `m(b) = Σₐ f(a, b) g(a)`. That gives the cost of the whole. The way down gives every
//! variable's marginal, by Hugin's rule: a child gets the bucket's belief, divided by its own message.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::meter::{Meter, Outcome};
use super::potential::{Operand, Potential, contract, fit_as_weights};
use super::problem::{Goal, IMPOSSIBLE, Problem, Total, cheapest};
use super::sweep::{MinSum, SumProduct, Sweeper, scale_by_line};
use super::tree::Tree;

pub(super) struct Elimination {
    pub problem: Rc<Problem>,
    pub tree: Rc<Tree>,
    /// The least cost, or the cost that stands for the total weight.
    pub cost: f64,
    goal: Goal,
    terms: Vec<Potential>,
    /// What each bucket sent to its parent.
    messages: Vec<Option<Potential>>,
}

impl Elimination {
    pub fn new(goal: Goal, problem: Rc<Problem>, tree: Rc<Tree>, meter: &mut Meter) -> Outcome<Self> {
        let mut total = Total::default();
        let (mut terms, mut converted) = (Vec::with_capacity(problem.terms.len()), FxHashMap::default());
        for costs in problem.terms.iter().map(|term| &term.costs) {
            let convert = || {
                let mut potential = Potential::of_costs(costs.clone());
                let cost = if goal == Goal::Sum { potential.normalise() } else { 0.0 };
                (potential, cost)
            };
            let (potential, cost) = match goal == Goal::Sum && Rc::strong_count(&costs.values) > 1 {
                true => converted.entry(costs.identity()).or_insert_with(convert).clone(),
                false => convert(),
            };
            meter.spend(20)?;
            total.add(cost);
            terms.push(potential);
        }
        let messages = vec![None; problem.sizes.len()];
        let mut this = Self { problem, tree, cost: IMPOSSIBLE, goal, terms, messages };
        let mut sweeper = Sweeper::default();
        for position in 0..this.tree.order.len() {
            if total.get() == IMPOSSIBLE {
                break;
            }
            let variable = this.tree.order[position];
            let separator = this.tree.separator(variable);
            let mut message =
                this.contract(variable, None, &[separator], &mut sweeper, meter)?.swap_remove(0);
            match goal {
                Goal::Sum => total.add(message.normalise()),
                Goal::Least if separator.is_empty() => total.add(message.entries.values[0]),
                Goal::Least => {}
            }
            this.messages[variable as usize] = Some(message);
        }
        this.cost = total.get();
        Ok(this)
    }

    fn operands(&self, variable: u32) -> impl Iterator<Item = Operand<'_>> + Clone {
        let term = |&term: &u32| (&self.problem.terms[term as usize].scope[..], &self.terms[term as usize]);
        let message = |&child: &u32| {
            (self.tree.separator(child), self.messages[child as usize].as_ref().expect("children go first"))
        };
        self.tree
            .terms
            .of(variable)
            .iter()
            .map(term)
            .chain(self.tree.children.of(variable).iter().map(message))
    }

    /// The product of a bucket, and of what comes from `above` it, reduced to each of `scopes`.
    fn contract(
        &self,
        variable: u32,
        above: Option<&Potential>,
        scopes: &[&[u32]],
        sweeper: &mut Sweeper,
        meter: &mut Meter,
    ) -> Outcome<SmallVec<[Potential; 2]>> {
        let separator = self.tree.separator(variable);
        let mut variables = SmallVec::<[u32; 16]>::from_slice(&[variable]);
        variables.extend_from_slice(separator);
        let mut operands = SmallVec::<[Operand; 6]>::new();
        self.operands(variable)
            .chain(above.map(|above| (separator, above)))
            .for_each(|operand| operands.push(operand));
        contract(self.goal, &self.problem, &variables, &operands, scopes, sweeper, meter)
    }

    /// For each `wanted` variable, the probability of each state, or what it costs beyond the least.
    pub fn into_beliefs(mut self, wanted: &[bool], meter: &mut Meter) -> Outcome<Vec<Vec<f64>>> {
        let mut beliefs = vec![Vec::new(); wanted.len()];
        if self.cost == IMPOSSIBLE {
            return Ok(beliefs);
        }
        let mut needed = wanted.to_vec();
        for &variable in &self.tree.order {
            if let Some(parent) = self.tree.parent(variable) {
                needed[parent as usize] |= needed[variable as usize];
            }
        }
        let mut sweeper = Sweeper::default();
        for &variable in self.tree.order.iter().rev().filter(|&&variable| needed[variable as usize]) {
            // A bucket's message has by now been replaced by its parent's answer.
            let above =
                self.messages[variable as usize].take().filter(|_| !self.tree.separator(variable).is_empty());
            let children =
                self.tree.children.of(variable).iter().copied().filter(|&child| needed[child as usize]);
            let own = &[variable][..];
            let mut scopes: SmallVec<[&[u32]; 2]> =
                children.clone().map(|child| self.tree.separator(child)).collect();
            if scopes.is_empty() {
                scopes.push(own);
            }
            let results = self.contract(variable, above.as_ref(), &scopes, &mut sweeper, meter)?;
            if wanted[variable as usize] {
                let smallest =
                    scopes.iter().copied().zip(&results).min_by_key(|result| result.1.entries.values.len());
                let (scope, mut belief) =
                    smallest.map(|(scope, belief)| (scope, belief.clone())).expect("one at least");
                if scope != own {
                    belief = contract(
                        self.goal,
                        &self.problem,
                        scope,
                        &[(scope, &belief)],
                        &[own],
                        &mut sweeper,
                        meter,
                    )?
                    .swap_remove(0);
                }
                beliefs[variable as usize] = match self.goal {
                    Goal::Sum => belief.probabilities(),
                    Goal::Least => belief.entries.values.iter().map(|cost| cost - self.cost).collect(),
                };
            }
            for (child, mut result) in children.zip(results) {
                let message = self.messages[child as usize].as_mut().expect("children go first");
                result.divide(message);
                if self.goal == Goal::Sum {
                    result.normalise();
                }
                *message = result;
            }
        }
        Ok(beliefs)
    }

    /// The least cost of a bucket and all below it for each state of its variable, given the later `states`.
    pub fn costs(&self, variable: u32, states: &[u32], line: &mut Vec<f64>) {
        line.clear();
        line.resize(self.problem.size(variable), 0.0);
        self.operands(variable).for_each(|(scope, potential)| {
            scale_by_line::<MinSum>(&self.problem, (scope, &potential.entries), variable, states, line);
        });
    }

    /// A cheapest assignment.
    pub fn cheapest(&self) -> Vec<u32> {
        let (mut states, mut line) = (vec![0; self.problem.sizes.len()], Vec::new());
        for &variable in self.tree.order.iter().rev() {
            self.costs(variable, &states, &mut line);
            states[variable as usize] = cheapest(&line);
        }
        states
    }

    /// Draws an assignment by its weight, from the root down.
    pub fn sample(
        &self,
        states: &mut [u32],
        uniform: &mut dyn FnMut() -> f64,
        meter: &mut Meter,
    ) -> Outcome<()> {
        let (mut weights, mut factors) = (Vec::new(), Vec::new());
        for &variable in self.tree.order.iter().rev() {
            let size = self.problem.size(variable);
            meter.spend(50 + 4 * size)?;
            let scale = |(scope, potential): Operand, line: &mut [f64]| match potential.holds_weights() {
                true => scale_by_line::<SumProduct>(
                    &self.problem,
                    (scope, &potential.entries),
                    variable,
                    states,
                    line,
                ),
                false => scale_by_line::<MinSum>(
                    &self.problem,
                    (scope, &potential.entries),
                    variable,
                    states,
                    line,
                ),
            };
            weights.clear();
            if fit_as_weights(self.operands(variable).map(|operand| operand.1)) {
                weights.resize(size, 1.0);
                self.operands(variable).for_each(|operand| scale(operand, &mut weights));
            } else {
                let mut costs = vec![0.0; size];
                for operand in self.operands(variable) {
                    let as_weights = operand.1.holds_weights();
                    factors.clear();
                    factors.resize(size, if as_weights { 1.0 } else { 0.0 });
                    scale(operand, &mut factors);
                    costs
                        .iter_mut()
                        .zip(&factors)
                        .for_each(|(cost, &x)| *cost += if as_weights { -x.ln() } else { x });
                }
                weights = Potential::of_costs(costs.into_iter().collect()).probabilities();
            }
            let mut left = uniform() * weights.iter().sum::<f64>();
            for (state, &weight) in weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0) {
                states[variable as usize] = state as u32;
                left -= weight;
                if left < 0.0 {
                    break;
                }
            }
        }
        Ok(())
    }
}
