//! AND/OR branch and bound, with caching (Marinescu and Dechter, 2009).
//!
//! This finds one entry of a message that is too large to make whole. It tries the states of a bucket's
//! variable, most promising first, and under each solves the children one by one, since they are
//! independent. Mini-buckets bound what is not solved yet. A result is kept under the separator's states.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::meter::{Meter, Outcome};
use super::mini_buckets::Bounds;
use super::problem::{IMPOSSIBLE, Problem, cheapest};
use super::sweep::{MinSum, scale_by_line};
use super::tree::Tree;

/// The room that a cached result takes, in entries.
const ENTRIES_PER_RESULT: f64 = 16.0;

/// What a subtree costs at least. If that is exact, also the state of its root that achieves it.
#[derive(Clone, Copy)]
pub(super) struct Found {
    pub cost: f64,
    pub state: Option<u32>,
}

/// A bucket, the pin that holds in its subtree, and the states of its separator as one number.
type Context = (u32, u32, [u64; 2]);

/// A bucket that is being searched.
struct Frame {
    variable: u32,
    context: Option<Context>,
    /// Where its lines start: one for the bounds of the states not yet tried, and one for each child.
    lines: usize,
    /// Only what costs less is of interest.
    limit: f64,
    best: Found,
    /// The bound of the state being tried, and the next child to solve under it.
    total: f64,
    child: usize,
}

pub(super) struct Brancher {
    pub problem: Rc<Problem>,
    pub tree: Rc<Tree>,
    pub states: Vec<u32>,
    bounds: Bounds,
    cache: FxHashMap<Context, Found>,
    /// A variable that may take one state only.
    pin: Option<(u32, u32)>,
    /// How many pins there have been. For the buckets at and above the current one, that; elsewhere 0.
    pins: u32,
    pinned: Vec<u32>,
    lines: Vec<f64>,
}

impl Brancher {
    pub fn new(problem: Rc<Problem>, tree: Rc<Tree>, most: f64, meter: &mut Meter) -> Outcome<Self> {
        let bounds = Bounds::new(&problem, &tree, most, meter)?;
        let (states, pinned) = (vec![0; problem.sizes.len()], vec![0; problem.sizes.len()]);
        Ok(Self {
            problem,
            tree,
            states,
            bounds,
            cache: FxHashMap::default(),
            pin: None,
            pins: 0,
            pinned,
            lines: Vec::new(),
        })
    }

    pub fn pin(&mut self, pin: Option<(u32, u32)>) {
        self.pin = pin;
        self.pins += 1;
        self.pinned.fill(0);
        for bucket in std::iter::successors(pin.map(|pin| pin.0), |&bucket| self.tree.parent(bucket)) {
            self.pinned[bucket as usize] = self.pins;
        }
    }

    /// A bound on the subtree of `variable` for each of its states, given the states above.
    pub fn bounds(&mut self, variable: u32, meter: &mut Meter) -> Outcome<&[f64]> {
        self.lines.clear();
        self.push_lines(variable, None, meter)?;
        Ok(&self.lines[..self.problem.size(variable)])
    }

    fn push_lines(&mut self, variable: u32, only: Option<u32>, meter: &mut Meter) -> Outcome<()> {
        let (problem, start, size) = (&*self.problem, self.lines.len(), self.problem.size(variable));
        let children = self.tree.children.of(variable);
        self.lines.resize(start + size * (1 + children.len()), 0.0);
        let (totals, lines) = self.lines[start..].split_at_mut(size);
        let mut work = 60;
        for term in self.tree.terms.of(variable).iter().map(|&term| &problem.terms[term as usize]) {
            scale_by_line::<MinSum>(problem, (&term.scope, &term.costs), variable, &self.states, totals);
            work += 10 + size;
        }
        for (&child, line) in children.iter().zip(lines.chunks_mut(size)) {
            work += self.bounds.below(problem, child, variable, &self.states, line);
            totals.iter_mut().zip(line).for_each(|(total, bound)| *total += *bound);
        }
        if let Some(only) = only.or(self.pin.filter(|pin| pin.0 == variable).map(|pin| pin.1)) {
            totals
                .iter_mut()
                .zip(0..)
                .filter(|(_, state)| *state != only)
                .for_each(|(total, _)| *total = IMPOSSIBLE);
        }
        meter.spend(work)
    }

    fn context(&self, variable: u32) -> Option<Context> {
        let digit = |number: u128, &other: &u32| {
            number
                .checked_mul(self.problem.size(other) as u128)?
                .checked_add(u128::from(self.states[other as usize]))
        };
        let number = self.tree.separator(variable).iter().try_fold(0, digit)?;
        Some((variable, self.pinned[variable as usize], [number as u64, (number >> 64) as u64]))
    }

    /// Whether a separator's states can come again: not if they tell those of the parent's whole bucket.
    fn recurs(&self, variable: u32) -> bool {
        let width = |bucket| self.tree.separator(bucket).len();
        self.tree.parent(variable).is_none_or(|parent| width(variable) <= width(parent))
    }

    /// Starts on a bucket, unless the cache has the answer.
    fn enter(
        &mut self,
        variable: u32,
        only: Option<u32>,
        limit: f64,
        stack: &mut Vec<Frame>,
        meter: &mut Meter,
    ) -> Outcome<Option<Found>> {
        let context = self.context(variable).filter(|_| only.is_none());
        let known = context.and_then(|context| self.cache.get(&context).copied());
        if let Some(known) = known.filter(|known| known.state.is_some() || known.cost >= limit) {
            return Ok(Some(known));
        }
        let (lines, best) = (self.lines.len(), Found { cost: IMPOSSIBLE, state: None });
        self.push_lines(variable, only, meter)?;
        stack.push(Frame { variable, context, lines, limit, best, total: IMPOSSIBLE, child: 0 });
        Ok(None)
    }

    /// The least cost of the subtree of `variable`, given the states above, and perhaps `only` one of its
    /// own. If that is not below `limit`, it may give a mere bound, which is not either.
    pub fn solve(
        &mut self,
        variable: u32,
        only: Option<u32>,
        limit: f64,
        meter: &mut Meter,
    ) -> Outcome<Found> {
        self.lines.clear();
        let mut stack = Vec::new();
        let mut returned = self.enter(variable, only, limit, &mut stack, meter)?;
        while let Some(frame) = stack.last_mut() {
            let (variable, size) = (frame.variable, self.problem.size(frame.variable));
            let state = self.states[variable as usize];
            let bound_of = |child: usize| self.lines[frame.lines + size * (1 + child) + state as usize];
            if let Some(found) = returned.take() {
                frame.total += found.cost - bound_of(frame.child - 1);
                if found.state.is_none() {
                    frame.total = frame.total.max(frame.limit);
                }
            }
            if frame.total < frame.limit {
                if let Some(&child) = self.tree.children.of(variable).get(frame.child) {
                    let limit = frame.limit - (frame.total - bound_of(frame.child));
                    frame.child += 1;
                    if !self.bounds.exact[child as usize] || self.pinned[child as usize] != 0 {
                        returned = self.enter(child, None, limit, &mut stack, meter)?;
                    }
                    continue;
                }
                (frame.best, frame.limit) = (Found { cost: frame.total, state: Some(state) }, frame.total);
            }
            let untried = &mut self.lines[frame.lines..][..size];
            let next = cheapest(untried);
            frame.best.cost = frame.best.cost.min(frame.total);
            (frame.total, frame.child) = (std::mem::replace(&mut untried[next as usize], IMPOSSIBLE), 0);
            if frame.total < frame.limit {
                self.states[variable as usize] = next;
                continue;
            }
            let found = Found { cost: frame.best.cost.min(frame.total), ..frame.best };
            self.lines.truncate(frame.lines);
            if let Some(context) = frame.context.filter(|_| found.state.is_some() || self.recurs(variable)) {
                if self.cache.len() as f64 > (meter.log.room / ENTRIES_PER_RESULT).max(1024.0) {
                    self.cache.clear();
                }
                self.cache.insert(context, found);
            }
            stack.pop();
            returned = Some(found);
        }
        Ok(returned.expect("the first frame returns last"))
    }

    /// Gives the variables below `top` their cheapest states.
    pub fn complete(&mut self, top: u32, meter: &mut Meter) -> Outcome<()> {
        let mut pending = self.tree.children.of(top).to_vec();
        while let Some(variable) = pending.pop() {
            let found = self.solve(variable, None, IMPOSSIBLE, meter)?;
            self.states[variable as usize] = found.state.expect("the states above are possible");
            pending.extend(self.tree.children.of(variable));
        }
        Ok(())
    }
}
