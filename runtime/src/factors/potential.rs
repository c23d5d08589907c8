//! Tables that stay exact however small their weights are.
//!
//! For sums, a table holds weights, scaled so that the greatest is 1, and knows its least positive one.
//! Tables are multiplied as weights only if the product of those cannot underflow. Otherwise that one
//! product is made with logarithms. For least costs, a table always holds costs.

use std::rc::Rc;

use smallvec::SmallVec;

use super::meter::{Meter, Outcome};
use super::problem::{Entries, Goal, IMPOSSIBLE, Problem};
use super::sweep::{Input, LogSum, MinSum, Output, Semiring, SumProduct, Sweeper, dot};

/// Weights stay above this, which leaves room to scale them by the size of any table.
const SMALLEST: f64 = 1e-280;

#[derive(Clone)]
pub(super) struct Potential {
    pub entries: Entries,
    /// The least positive weight, or 0 if the entries are costs.
    least: f64,
}

pub(super) type Operand<'a> = (&'a [u32], &'a Potential);

impl Potential {
    pub fn of_costs(entries: Entries) -> Self {
        Self { entries, least: 0.0 }
    }

    pub fn holds_weights(&self) -> bool {
        self.least > 0.0
    }

    fn values_mut(&mut self) -> &mut [f64] {
        Rc::make_mut(&mut self.entries.values)
    }

    /// Scales the greatest weight to 1, and gives the cost that was taken out.
    pub fn normalise(&mut self) -> f64 {
        let values = &*self.entries.values;
        if self.holds_weights() {
            let greatest = -dot::<MinSum>(values, values, |weight, _| -weight);
            let least =
                dot::<MinSum>(values, values, |weight, _| if weight > 0.0 { weight } else { IMPOSSIBLE });
            if greatest <= 0.0 {
                return IMPOSSIBLE;
            }
            if least >= SMALLEST * greatest {
                let scale = greatest.recip();
                self.values_mut().iter_mut().for_each(|weight| *weight *= scale);
                self.least = least * scale;
                return -greatest.ln();
            }
            *self = Self::of_costs(self.costs());
            return self.normalise();
        }
        let cheapest = dot::<MinSum>(values, values, |cost, _| cost);
        let dearest =
            -dot::<MinSum>(values, values, |cost, _| if cost < IMPOSSIBLE { -cost } else { IMPOSSIBLE });
        if cheapest < IMPOSSIBLE {
            let least = (cheapest - dearest).exp();
            if least >= SMALLEST {
                self.values_mut().iter_mut().for_each(|cost| *cost = (cheapest - *cost).exp());
                self.least = least;
            } else {
                self.values_mut().iter_mut().for_each(|cost| *cost -= cheapest);
            }
        }
        cheapest
    }

    pub fn costs(&self) -> Entries {
        match self.holds_weights() {
            true => Entries {
                values: self.entries.values.iter().map(|weight| -weight.ln()).collect(),
                ..self.entries.clone()
            },
            false => self.entries.clone(),
        }
    }

    /// The share of each entry in the total weight.
    pub fn probabilities(&self) -> Vec<f64> {
        let mut weights = self.entries.values.to_vec();
        if !self.holds_weights() {
            let cheapest = dot::<MinSum>(&weights, &weights, |cost, _| cost);
            weights.iter_mut().for_each(|cost| *cost = (cheapest - *cost).exp());
        }
        let total = dot::<SumProduct>(&weights, &weights, |weight, _| weight);
        weights.iter_mut().for_each(|weight| *weight /= total);
        weights
    }

    /// Takes a factor out of a product that it went into. What was impossible stays so.
    pub fn divide(&mut self, factor: &Potential) {
        if self.holds_weights() {
            let weights = self.values_mut().iter_mut().zip(&*factor.entries.values);
            weights.for_each(|(weight, factor)| *weight /= factor.max(f64::MIN_POSITIVE));
        } else {
            let factor = factor.costs();
            let costs = self.values_mut().iter_mut().zip(&*factor.values);
            costs.for_each(|(cost, factor)| *cost -= factor.min(f64::MAX));
        }
    }
}

/// Whether the product of these can be made with weights.
pub(super) fn fit_as_weights<'a>(potentials: impl Iterator<Item = &'a Potential>) -> bool {
    potentials.map(|potential| potential.least).product::<f64>() >= SMALLEST
}

/// The product of `operands` over `variables`, summed or minimised down to each of `scopes`.
pub(super) fn contract(
    goal: Goal,
    problem: &Problem,
    variables: &[u32],
    operands: &[Operand],
    scopes: &[&[u32]],
    sweeper: &mut Sweeper,
    meter: &mut Meter,
) -> Outcome<SmallVec<[Potential; 2]>> {
    let as_weights = goal == Goal::Sum && fit_as_weights(operands.iter().map(|operand| operand.1));
    let (zero, least) = if as_weights { (SumProduct::ZERO, SMALLEST) } else { (MinSum::ZERO, 0.0) };
    let blank = |scope: &&[u32]| Potential {
        entries: std::iter::repeat_n(zero, problem.volume(scope) as usize).collect(),
        least,
    };
    let mut results: SmallVec<[Potential; 2]> = scopes.iter().map(blank).collect();
    let mut outputs: SmallVec<[Output; 2]> =
        scopes.iter().copied().zip(results.iter_mut().map(Potential::values_mut)).collect();
    if goal == Goal::Sum && !as_weights {
        let costs: Vec<Entries> = operands.iter().map(|operand| operand.1.costs()).collect();
        let inputs: Vec<Input> = operands.iter().map(|operand| operand.0).zip(&costs).collect();
        sweeper.sweep::<LogSum>(problem, variables, &inputs, &mut outputs, meter)?;
    } else {
        let inputs: SmallVec<[Input; 6]> =
            operands.iter().map(|(scope, potential)| (*scope, &potential.entries)).collect();
        let sweep = if as_weights { Sweeper::sweep::<SumProduct> } else { Sweeper::sweep::<MinSum> };
        sweep(sweeper, problem, variables, &inputs, &mut outputs, meter)?;
    }
    drop(outputs);
    Ok(results)
}
