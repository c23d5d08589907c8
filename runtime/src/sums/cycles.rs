//! The least solution of equations that depend on each other.
//!
//! Newton's method from zero climbs to it (Etessami and Yannakakis, "Recursive Markov Chains,
//! Stochastic Grammars, and Monotone Systems of Nonlinear Equations"), and gains a bit at each step
//! even where the cycle is critical. Linear equations take one step. No term is of a degree above
//! two, so what a step leaves over is the quadratic part of that step, and needs no subtraction:
//!
//! ```text
//! x = ½ + ½x²        x: 0, ½, ¾, ⅞, …        left over: ½, ⅛, 1/32, …
//! ```

use super::Wide;
use super::elimination::Linear;
use super::equations::{Semiring, reciprocal};
use crate::raise::{Fault, Raise, Result};

/// A step of this size, relative to the solution, is rounding.
const ROUNDING: f64 = 1e-15;
/// Rounding can make a critical cycle diverge, but only once the steps are smaller than this.
const CRITICAL: f64 = 1e-6;
/// An edge with a factor below this is rare: 1 less the others would give few of its digits.
pub(super) const RARE: f64 = 1e-4;
const MOST_NEWTON_STEPS: usize = 200;
const MOST_SWEEPS: usize = 100_000;

/// A constant times up to two unknowns. If there is one, it is the first.
pub(super) struct Monomial {
    pub(super) factor: Wide,
    pub(super) unknowns: [Option<u32>; 2],
}

impl Monomial {
    fn at(&self, point: &[Wide]) -> Wide {
        self.unknowns
            .iter()
            .flatten()
            .fold(self.factor, |product, &unknown| product * point[unknown as usize])
    }
}

/// One equation for each unknown.
#[derive(Default)]
pub(super) struct Cycle {
    monomials: Vec<Monomial>,
    /// The monomials of each, and whether the unknown is the reciprocal of their sum.
    equations: Vec<(std::ops::Range<usize>, bool)>,
    /// For each unknown, the share of its weight that leaves the cycle by [rare](RARE) edges.
    exits: Vec<Wide>,
}

impl Cycle {
    pub(super) fn add_equation(
        &mut self,
        monomials: impl Iterator<Item = Monomial>,
        is_divisor: bool,
        exits: Wide,
    ) {
        self.exits.push(exits);
        let start = self.monomials.len();
        self.monomials.extend(monomials);
        self.equations.push((start..self.monomials.len(), is_divisor));
    }

    pub(super) fn solve(&self, semiring: Semiring) -> Result<Vec<Wide>> {
        let divides = self.equations.iter().any(|&(_, is_divisor)| is_divisor);
        if semiring == Semiring::Sum && !divides { Ok(self.newton()) } else { self.iterate(semiring) }
    }

    fn sums(&self) -> impl Iterator<Item = &[Monomial]> {
        self.equations.iter().map(|(range, _)| &self.monomials[range.clone()])
    }

    /// For each equation, the sum of its terms of one degree.
    fn part(&self, degree: usize, point: &[Wide]) -> Vec<Wide> {
        let is_of_degree = |term: &&Monomial| term.unknowns.iter().flatten().count() == degree;
        self.sums().map(|terms| terms.iter().filter(is_of_degree).map(|term| term.at(point)).sum()).collect()
    }

    fn newton(&self) -> Vec<Wide> {
        let mut point = vec![Wide::ZERO; self.equations.len()];
        let (mut left_over, mut last_step) = (self.part(0, &point), f64::INFINITY);
        let is_linear = self.monomials.iter().all(|term| term.unknowns[1].is_none());
        for _ in 0..MOST_NEWTON_STEPS {
            if last_step <= ROUNDING || left_over.iter().all(|weight| weight.is_zero()) {
                break;
            }
            let tangent = self.tangent(&point);
            let losses = is_linear.then(|| tangent.losses(&self.exits)).flatten();
            let step = match tangent.solve(left_over, losses) {
                Some(step) => step,
                None if last_step <= CRITICAL => break,
                None => return vec![Wide::INFINITE; point.len()],
            };
            last_step = 0.0;
            for (weight, &change) in point.iter_mut().zip(&step) {
                *weight = *weight + change;
                last_step = last_step.max((change / *weight).get());
            }
            left_over = self.part(2, &step);
        }
        point
    }

    /// The derivatives at `point`.
    fn tangent(&self, point: &[Wide]) -> Linear {
        let slopes = |term: &Monomial| match term.unknowns {
            [Some(a), Some(b)] => {
                [Some((a, term.factor * point[b as usize])), Some((b, term.factor * point[a as usize]))]
            }
            [only, _] => [only.map(|only| (only, term.factor)), None],
        };
        Linear::new(self.sums().map(|terms| terms.iter().flat_map(slopes).flatten()))
    }

    /// Applies the equations until nothing changes. That is how the best run is found, and the
    /// weights of an `observe` that depends on itself.
    fn iterate(&self, semiring: Semiring) -> Result<Vec<Wide>> {
        let mut point = vec![Wide::ZERO; self.equations.len()];
        for _ in 0..MOST_SWEEPS.max(2 * point.len()) {
            let mut is_settled = true;
            for (unknown, (terms, is_divisor)) in self.equations.iter().enumerate().rev() {
                let terms = self.monomials[terms.clone()].iter();
                let sum = terms.fold(Wide::ZERO, |sum, term| semiring.add(sum, term.at(&point)));
                let weight = if *is_divisor { reciprocal(sum) } else { sum };
                is_settled &= weight.is_near(point[unknown], 10.0 * ROUNDING);
                point[unknown] = weight;
            }
            if is_settled {
                return Ok(point);
            }
        }
        Err(Raise::message(
            Fault::Fail,
            "the total weight of an `observe` depends on itself, and does not settle",
        )
        .with_hint("in a cycle of functions, rule runs out with `#:when`"))
    }
}
