//! The inner loop of elimination: multiplies tables, and adds the product up into smaller ones.
//!
//! The product is never stored. It is made a block at a time, where a block spans the last few variables.
//! Within a block a table is constant, contiguous, or read through a list of offsets, so that the loops
//! are long and simple even when every variable has two states.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::meter::{Meter, Outcome};
use super::problem::{Entries, Goal, IMPOSSIBLE, Problem, Scope};

const BLOCK: usize = 256;
/// How many sums are kept side by side, for the compiler to put in vector registers.
const LANES: usize = 8;

pub(super) trait Semiring {
    const ZERO: f64;
    const ONE: f64;
    fn plus(a: f64, b: f64) -> f64;
    fn times(a: f64, b: f64) -> f64;
}

/// Weights, summed.
pub(super) struct SumProduct;
/// Costs, minimised.
pub(super) struct MinSum;
/// Costs that stand for weights, summed.
pub(super) struct LogSum;

impl Semiring for SumProduct {
    const ZERO: f64 = 0.0;
    const ONE: f64 = 1.0;
    fn plus(a: f64, b: f64) -> f64 {
        a + b
    }
    fn times(a: f64, b: f64) -> f64 {
        a * b
    }
}

impl Semiring for MinSum {
    const ZERO: f64 = IMPOSSIBLE;
    const ONE: f64 = 0.0;
    fn plus(a: f64, b: f64) -> f64 {
        // Unlike `f64::min`, this is one instruction.
        if a < b { a } else { b }
    }
    fn times(a: f64, b: f64) -> f64 {
        a + b
    }
}

impl Semiring for LogSum {
    const ZERO: f64 = IMPOSSIBLE;
    const ONE: f64 = 0.0;
    fn plus(a: f64, b: f64) -> f64 {
        Goal::Sum.either(a, b)
    }
    fn times(a: f64, b: f64) -> f64 {
        a + b
    }
}

pub(super) type Input<'a> = (&'a [u32], &'a Entries);
pub(super) type Output<'a> = (&'a [u32], &'a mut [f64]);

/// How a table lies across a block.
#[derive(Clone, Copy)]
enum Access {
    Constant,
    Contiguous,
    /// By the offsets that start here.
    Scattered(usize),
}

/// Buffers that one sweep leaves to the next.
#[derive(Default)]
pub(super) struct Sweeper {
    block: Vec<f64>,
    offsets: Vec<usize>,
    accesses: Vec<Access>,
    /// For each variable outside the block, its stride in each table.
    strides: Vec<usize>,
    starts: Vec<usize>,
    /// Large matrices that many terms share, and their transposes.
    transposes: FxHashMap<usize, (Entries, Vec<f64>)>,
}

impl Sweeper {
    /// Adds to each output the product of the inputs, over all states of the `variables` that it lacks.
    pub fn sweep<S: Semiring>(
        &mut self,
        problem: &Problem,
        variables: &[u32],
        inputs: &[Input],
        outputs: &mut [Output],
        meter: &mut Meter,
    ) -> Outcome<()> {
        let mut larger = inputs.iter().filter(|(scope, entries)| scope.len() > 1 || entries.listed.is_some());
        if let (Some(&(&[row, column], matrix)), None) = (larger.next(), larger.next())
            && matrix.listed.is_none()
            && variables.len() == 2
            && outputs.iter().all(|(scope, _)| scope.len() == 1)
        {
            self.matrix::<S>(problem, [row, column], matrix, inputs, outputs);
            return meter.spend(100 + matrix.values.len() / 4);
        }

        // The sparsest listed table drives the outermost loop, which then skips all that it rules out.
        let density = |at: usize| inputs[at].1.values.len() as f64 / problem.volume(inputs[at].0);
        let listed = (0..inputs.len()).filter(|&at| inputs[at].1.listed.is_some());
        let driver = listed.min_by(|&a, &b| density(a).total_cmp(&density(b)));
        let driven = driver.map_or(&[][..], |at| inputs[at].0);
        let free: SmallVec<[u32; 16]> = variables.iter().copied().filter(|v| !driven.contains(v)).collect();
        let (mut split, mut length) = (free.len(), 1);
        while split > 0 && (length < 8 || length * problem.size(free[split - 1]) <= BLOCK) {
            split -= 1;
            length *= problem.size(free[split]);
        }
        let (outer, inner) = free.split_at(split);
        let scopes = inputs.iter().map(|input| input.0).chain(outputs.iter().map(|output| output.0));
        self.lay_out(problem, scopes, driven.iter().chain(outer), inner);
        self.block.resize(length, 0.0);

        let tables = self.accesses.len();
        let mut counters = Scope::from_elem(0, outer.len());
        for entry in 0..driver.map_or(1, |at| inputs[at].1.values.len()) {
            self.starts.clear();
            self.starts.resize(tables, 0);
            let mut factor = S::ONE;
            if let Some((_, Entries { values, listed: Some(listed) })) = driver.map(|at| inputs[at]) {
                factor = values[entry];
                let mut index = listed[entry];
                for (axis, &variable) in driven.iter().enumerate().rev() {
                    self.advance(axis, (index % problem.size(variable)) as isize);
                    index /= problem.size(variable);
                }
            }
            'blocks: loop {
                meter.spend(tables * (5 + length / 2))?;
                if self.multiply::<S>(factor, inputs, driver) {
                    self.add_up::<S>(outputs);
                }
                for (axis, counter) in counters.iter_mut().enumerate().rev() {
                    let size = problem.sizes[outer[axis] as usize];
                    *counter += 1;
                    if *counter < size {
                        self.advance(driven.len() + axis, 1);
                        continue 'blocks;
                    }
                    *counter = 0;
                    self.advance(driven.len() + axis, 1 - size as isize);
                }
                break;
            }
        }
        Ok(())
    }

    fn lay_out<'a>(
        &mut self,
        problem: &Problem,
        scopes: impl Iterator<Item = &'a [u32]> + Clone,
        outer: impl Iterator<Item = &'a u32>,
        inner: &[u32],
    ) {
        self.strides.clear();
        outer.for_each(|&variable| {
            self.strides.extend(scopes.clone().map(|scope| problem.stride(scope, variable)))
        });
        self.accesses.clear();
        self.offsets.clear();
        for scope in scopes {
            self.accesses.push(if !scope.iter().any(|variable| inner.contains(variable)) {
                Access::Constant
            } else if scope.ends_with(inner) {
                Access::Contiguous
            } else {
                let first = self.offsets.len();
                self.offsets.push(0);
                for &variable in inner.iter().rev() {
                    let (stride, run) = (problem.stride(scope, variable), self.offsets.len() - first);
                    for state in 1..problem.size(variable) {
                        self.offsets.extend_from_within(first..first + run);
                        self.offsets[first + state * run..]
                            .iter_mut()
                            .for_each(|offset| *offset += state * stride);
                    }
                }
                Access::Scattered(first)
            });
        }
    }

    #[inline]
    fn advance(&mut self, axis: usize, states: isize) {
        let strides = &self.strides[axis * self.starts.len()..];
        for (start, &stride) in self.starts.iter_mut().zip(strides) {
            *start = start.wrapping_add_signed(states * stride as isize);
        }
    }

    /// Fills the block with the product. Gives false, and does not, if it is plainly all zero.
    #[inline]
    fn multiply<S: Semiring>(&mut self, mut factor: f64, inputs: &[Input], driver: Option<usize>) -> bool {
        let placed = || {
            let placed = inputs.iter().zip(&self.accesses).zip(&self.starts).enumerate();
            placed
                .filter(|(at, _)| Some(*at) != driver)
                .map(|(_, ((input, &access), &start))| (input.1, access, start))
        };
        for (entries, access, start) in placed() {
            if let Access::Constant = access {
                factor = S::times(factor, entries.get(start).unwrap_or(S::ZERO));
            }
        }
        if factor == S::ZERO {
            return false;
        }
        let block = &mut self.block[..];
        block.fill(factor);
        for (entries, access, start) in placed() {
            match (access, entries.listed.is_some()) {
                (Access::Constant, _) => {}
                (Access::Contiguous, false) => scale::<S>(block, entries.values[start..].iter().copied()),
                (Access::Contiguous, true) => {
                    scale::<S>(block, (start..).map(|at| entries.get(at).unwrap_or(S::ZERO)))
                }
                (Access::Scattered(first), false) => {
                    let values = &entries.values[start..];
                    scale::<S>(block, self.offsets[first..].iter().map(|&offset| values[offset]));
                }
                (Access::Scattered(first), true) => {
                    let offsets = self.offsets[first..].iter();
                    scale::<S>(block, offsets.map(|&offset| entries.get(start + offset).unwrap_or(S::ZERO)));
                }
            }
        }
        true
    }

    #[inline]
    fn add_up<S: Semiring>(&self, outputs: &mut [Output]) {
        let first = self.accesses.len() - outputs.len();
        for (((_, values), access), &start) in
            outputs.iter_mut().zip(&self.accesses[first..]).zip(&self.starts[first..])
        {
            let values = &mut values[start..];
            match *access {
                Access::Constant => {
                    values[0] = S::plus(values[0], dot::<S>(&self.block, &self.block, |a, _| a))
                }
                Access::Contiguous => {
                    values.iter_mut().zip(&self.block).for_each(|(sum, &x)| *sum = S::plus(*sum, x))
                }
                Access::Scattered(first) => {
                    for (&x, &offset) in self.block.iter().zip(&self.offsets[first..]) {
                        values[offset] = S::plus(values[offset], x);
                    }
                }
            }
        }
    }

    /// The sweep over one matrix and some vectors, as each step along a chain or a tree is.
    fn matrix<S: Semiring>(
        &mut self,
        problem: &Problem,
        axes: [u32; 2],
        entries: &Entries,
        inputs: &[Input],
        outputs: &mut [Output],
    ) {
        let (matrix, [height, width]) = (&*entries.values, axes.map(|variable| problem.size(variable)));
        self.block.clear();
        self.block.resize(2 * (height + width), S::ONE);
        let (weights, sums) = self.block.split_at_mut(height + width);
        let (by_row, by_column) = weights.split_at_mut(height);
        for (scope, entries) in inputs.iter().filter(|(scope, _)| scope.len() == 1) {
            scale::<S>(if scope[0] == axes[0] { by_row } else { by_column }, entries.values.iter().copied());
        }
        let (of_rows, of_columns) = sums.split_at_mut(height);
        if outputs.iter().any(|(scope, _)| scope[0] == axes[0]) {
            if matrix.len() >= BLOCK && Rc::strong_count(&entries.values) >= 16 {
                let transpose =
                    || (0..matrix.len()).map(|at| matrix[at % height * width + at / height]).collect();
                let (_, transpose) = self
                    .transposes
                    .entry(entries.identity())
                    .or_insert_with(|| (entries.clone(), transpose()));
                combine_rows::<S>(transpose, by_column, of_rows);
            } else {
                let rows = of_rows.iter_mut().zip(matrix.chunks_exact(width));
                rows.for_each(|(sum, row)| *sum = dot::<S>(row, by_column, S::times));
            }
            scale::<S>(of_rows, by_row.iter().copied());
        }
        if outputs.iter().any(|(scope, _)| scope[0] == axes[1]) {
            combine_rows::<S>(matrix, by_row, of_columns);
            scale::<S>(of_columns, by_column.iter().copied());
        }
        for (scope, values) in outputs {
            let sums = if scope[0] == axes[0] { &*of_rows } else { &*of_columns };
            values.iter_mut().zip(sums).for_each(|(value, &sum)| *value = S::plus(*value, sum));
        }
    }
}

/// Multiplies `line` by the entries of a table for each state of `variable`, given the other `states`.
#[inline]
pub(super) fn scale_by_line<S: Semiring>(
    problem: &Problem,
    (scope, entries): Input,
    variable: u32,
    states: &[u32],
    line: &mut [f64],
) {
    match (problem.line(scope, variable, states), &entries.listed) {
        ((start, 1), None) => scale::<S>(line, entries.values[start..].iter().copied()),
        ((start, step), _) => {
            scale::<S>(line, (0..).map(|state| entries.get(start + state * step).unwrap_or(S::ZERO)))
        }
    }
}

#[inline]
fn scale<S: Semiring>(values: &mut [f64], factors: impl Iterator<Item = f64>) {
    values.iter_mut().zip(factors).for_each(|(value, factor)| *value = S::times(*value, factor));
}

/// The sum of `term` over the pairs of two slices of one length.
#[inline]
pub(super) fn dot<S: Semiring>(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let rest = a_rest.iter().zip(b_rest).fold(S::ZERO, |sum, (&a, &b)| S::plus(sum, term(a, b)));
    if a_chunks.is_empty() {
        return rest;
    }
    let mut sums = [S::ZERO; LANES];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        (0..LANES).for_each(|lane| sums[lane] = S::plus(sums[lane], term(a[lane], b[lane])));
    }
    sums.into_iter().fold(rest, S::plus)
}

/// The weighted sum of a matrix's rows.
fn combine_rows<S: Semiring>(matrix: &[f64], weights: &[f64], into: &mut [f64]) {
    match into.len() {
        16.. => combine_strips::<S, 16>(matrix, weights, into),
        4.. => combine_strips::<S, 4>(matrix, weights, into),
        _ => combine_strips::<S, 1>(matrix, weights, into),
    }
}

/// Goes `N` columns at a time. The last strip may overlap the one before.
fn combine_strips<S: Semiring, const N: usize>(matrix: &[f64], weights: &[f64], into: &mut [f64]) {
    let width = into.len();
    for start in (0..width).step_by(N).map(|start| start.min(width - N)) {
        let mut sums = [S::ZERO; N];
        for (row, &weight) in matrix.chunks_exact(width).zip(weights) {
            let strip = &row[start..start + N];
            (0..N).for_each(|lane| sums[lane] = S::plus(sums[lane], S::times(strip[lane], weight)));
        }
        into[start..start + N].copy_from_slice(&sums);
    }
}
