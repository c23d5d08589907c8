//! The assignments of a whole graph, cheapest first, from those of its components.
//!
//! The best is the best of each. For the rest, the components are the leaves of a balanced tree, and each
//! fork lazily merges the sums of its two sides' costs (Huang and Chiang, "Better k-best parsing", 2005).

use std::collections::BinaryHeap;
use std::rc::Rc;

use super::lists::{Cheapest, scatter};
use super::meter::{Lift, Log, Meter, Outcome, Setting};
use super::problem::{Goal, IMPOSSIBLE};
use super::simplify::{Component, Reduction, simplify};
use super::{FactorGraph, Halt, Pace, optimise};

/// The answer to a request for one more assignment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Next<'a> {
    /// Its cost, and the state of every variable.
    Found(f64, &'a [u32]),
    /// Any that are left cost at least this, which is more than the bound.
    Beyond(f64),
    /// None is left.
    End,
}

/// A [`Next`] without the states.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Step {
    Found(f64),
    Beyond(f64),
    End,
}

impl Step {
    /// Adds `offset` to the answer to a request whose bound was `bound - offset`.
    fn shifted(self, offset: f64, bound: f64) -> Self {
        match self {
            Step::Found(cost) => Step::Found(cost + offset),
            Step::Beyond(floor) => Step::Beyond((floor + offset).max(bound.next_up())),
            Step::End => Step::End,
        }
    }
}

/// The assignments of one component, cheapest first. After an interrupt it can be asked again.
pub(super) trait Enumerator {
    fn next(&mut self, bound: f64, meter: &mut Meter) -> Outcome<Step>;

    /// The assignment that was found last.
    fn states(&self) -> &[u32];
}

/// The assignments of a [`FactorGraph`], cheapest first.
pub struct Solutions {
    log: Log,
    stage: Stage,
}

enum Stage {
    Given(FactorGraph, Vec<bool>),
    Simplified(Box<Product>),
    Impossible,
}

impl Solutions {
    pub(super) fn new(graph: FactorGraph, projected: Vec<bool>) -> Self {
        Self { log: Log::new(&graph), stage: Stage::Given(graph, projected) }
    }

    /// The next assignment, if it costs no more than `bound`.
    /// After [`Halt::Stopped`] it can be asked again, and does the interrupted step over.
    /// That may be a whole elimination, so a caller that stops it in turns must let the turns grow.
    pub fn next(&mut self, bound: f64, pace: Pace) -> Result<Next<'_>, Halt> {
        let stage = &mut self.stage;
        let step = self.log.run(pace, |meter| {
            if let Stage::Given(graph, projected) = stage {
                *stage = match simplify(graph, Goal::Least, projected, meter)? {
                    Some((reduction, components)) => {
                        Stage::Simplified(Box::new(Product::new(reduction, components)))
                    }
                    None => Stage::Impossible,
                };
            }
            let Stage::Simplified(product) = stage else { return Ok(Step::End) };
            let step = product.next(bound, meter)?;
            if let Step::Found(cost) | Step::Beyond(cost) = step {
                meter.log.lower = cost;
            }
            Ok(step)
        })?;
        Ok(match (step, &self.stage) {
            (Step::Found(cost), Stage::Simplified(product)) => Next::Found(cost, &product.states),
            (Step::Beyond(floor), _) => Next::Beyond(floor),
            _ => Next::End,
        })
    }
}

struct Product {
    reduction: Rc<Reduction>,
    /// The components whose best is still to be found, from last to first.
    waiting: Vec<Component>,
    /// The enumerator of the last of those, once it is chosen.
    current: Option<Box<dyn Enumerator>>,
    leaves: Vec<Stream>,
    root: Option<Stream>,
    /// The best of the components so far, and its cost.
    best: Vec<u32>,
    least: f64,
    given: usize,
    states: Vec<u32>,
}

impl Product {
    fn new(reduction: Reduction, mut waiting: Vec<Component>) -> Self {
        waiting.reverse();
        let (best, least) = (reduction.blank(), reduction.cost);
        Self {
            reduction: Rc::new(reduction),
            waiting,
            current: None,
            leaves: Vec::new(),
            root: None,
            best,
            least,
            given: 0,
            states: Vec::new(),
        }
    }

    fn lift(&self, last: &Component) -> Lift {
        let (reduction, others, variables) =
            (self.reduction.clone(), self.best.clone(), last.variables.clone());
        Box::new(move |own| {
            let mut states = others.clone();
            scatter(own, &variables, &mut states);
            reduction.lift(&mut states);
            states
        })
    }

    fn next(&mut self, bound: f64, meter: &mut Meter) -> Outcome<Step> {
        while let Some(component) = self.waiting.last() {
            if meter.log.setting.is_none() {
                let lift = (self.waiting.len() == 1).then(|| self.lift(component));
                meter.log.setting = Some(Setting { offset: self.least, lift });
            }
            let enumerator = match &mut self.current {
                Some(enumerator) => enumerator,
                none => none.insert(optimise::enumerator(component.problem.clone(), &component.kept, meter)?),
            };
            let least = match enumerator.next(bound - self.least, meter)? {
                Step::Found(least) => least,
                other => return Ok(other.shifted(self.least, bound)),
            };
            scatter(enumerator.states(), &component.variables, &mut self.best);
            self.least += least;
            (meter.log.lower, meter.log.best, meter.log.setting) = (self.least, None, None);
            if let (Some(Component { variables, kept, .. }), Some(enumerator)) =
                (self.waiting.pop(), self.current.take())
                && kept.contains(&true)
            {
                let source = Source::Leaf { enumerator, variables, least, changes: vec![Vec::new()] };
                self.leaves.push(Stream { extras: vec![0.0], source });
            }
        }
        let step = if self.given == 0 {
            if self.least > bound { Step::Beyond(self.least) } else { Step::Found(self.least) }
        } else {
            if self.root.is_none() {
                self.root = Stream::join(std::mem::take(&mut self.leaves));
            }
            let Some(root) = &mut self.root else { return Ok(Step::End) };
            root.get(self.given, bound - self.least, &self.best, meter)?.shifted(self.least, bound)
        };
        if let Step::Found(_) = step {
            self.states.clone_from(&self.best);
            self.root.iter().for_each(|root| root.write(self.given, &mut self.states));
            self.reduction.lift(&mut self.states);
            self.given += 1;
        }
        Ok(step)
    }
}

/// The assignments of some components, with what each costs beyond their best.
struct Stream {
    extras: Vec<f64>,
    source: Source,
}

enum Source {
    Leaf {
        enumerator: Box<dyn Enumerator>,
        variables: Vec<u32>,
        least: f64,
        /// Where each assignment differs from the best.
        changes: Vec<Vec<(u32, u32)>>,
    },
    Fork {
        sides: Box<[Stream; 2]>,
        pairs: Vec<[usize; 2]>,
        /// Pairs to come, and whether their cost is known or only a floor.
        heap: BinaryHeap<Cheapest<(bool, [usize; 2])>>,
    },
}

impl Stream {
    fn join(mut streams: Vec<Stream>) -> Option<Stream> {
        if streams.len() <= 1 {
            return streams.pop();
        }
        let right = Self::join(streams.split_off(streams.len() / 2))?;
        let heap = [[0, 1], [1, 0]].map(|pair| Cheapest(0.0, (false, pair))).into();
        let sides = Box::new([Self::join(streams)?, right]);
        Some(Stream { extras: vec![0.0], source: Source::Fork { sides, pairs: vec![[0, 0]], heap } })
    }

    /// The extra cost of assignment number `index`. All before it have been found.
    fn get(&mut self, index: usize, bound: f64, best: &[u32], meter: &mut Meter) -> Outcome<Step> {
        if index == self.extras.len() {
            match self.source.next(bound, best, meter)? {
                Step::Found(extra) => self.extras.push(extra),
                other => return Ok(other),
            }
        }
        Ok(Step::Found(self.extras[index]))
    }

    fn write(&self, index: usize, states: &mut [u32]) {
        match &self.source {
            _ if index == 0 => {}
            Source::Leaf { changes, .. } => {
                changes[index].iter().for_each(|&(variable, state)| states[variable as usize] = state)
            }
            Source::Fork { sides, pairs, .. } => {
                sides.iter().zip(pairs[index]).for_each(|(side, index)| side.write(index, states))
            }
        }
    }
}

impl Source {
    fn next(&mut self, bound: f64, best: &[u32], meter: &mut Meter) -> Outcome<Step> {
        match self {
            Source::Leaf { enumerator, variables, least, changes } => {
                let step = enumerator.next(bound + *least, meter)?;
                if let Step::Found(_) = step {
                    let states = variables.iter().copied().zip(enumerator.states().iter().copied());
                    changes
                        .push(states.filter(|&(variable, state)| best[variable as usize] != state).collect());
                }
                Ok(step.shifted(-*least, bound))
            }
            Source::Fork { sides, pairs, heap } => loop {
                let Some(&Cheapest(extra, (known, pair @ [left, right]))) = heap.peek() else {
                    return Ok(Step::End);
                };
                if extra > bound {
                    return Ok(Step::Beyond(extra));
                }
                if known {
                    heap.pop();
                    heap.push(Cheapest(extra, (false, [left, right + 1])));
                    heap.extend((right == 0).then_some(Cheapest(extra, (false, [left + 1, 0]))));
                    pairs.push(pair);
                    return Ok(Step::Found(extra));
                }
                let (side, offset) = if right > 0 { (1, sides[0].extras[left]) } else { (0, 0.0) };
                let step = sides[side].get(pair[side], bound - offset, best, meter)?.shifted(offset, bound);
                heap.pop();
                match step {
                    Step::Found(extra) => heap.push(Cheapest(extra, (true, pair))),
                    Step::Beyond(floor) if floor < IMPOSSIBLE => heap.push(Cheapest(floor, (false, pair))),
                    Step::Beyond(_) | Step::End => {}
                }
            },
        }
    }
}
