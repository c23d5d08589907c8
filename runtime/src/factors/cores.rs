//! Minimises a problem that is wide and mostly logical, by raising a bound from cores (OLL: Andres,
//! Kaufmann, Matheis and Schaub, "Unsatisfiability-based optimization in clasp", 2012).
//!
//! Assume that nothing with a cost happens. If that fails because one of `a`, `b` and `c` must, the bound
//! rises by their least weight, and what now costs that weight is that *two* of them happen. Once the
//! assumptions can hold, every model costs just the bound. Each one given is ruled out by a clause, and
//! when none is left the bound rises again. Heavy weights are assumed first.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::encode::{Encoding, encode};
use super::meter::{Meter, Outcome};
use super::optimise::Contender;
use super::problem::{IMPOSSIBLE, Problem};
use super::sat::{Literal, Solver, Verdict};
use super::solutions::{Enumerator, Step};

/// After so many assignments of one cost, the rest of them are sought apart.
const LONG_STREAK: usize = 8;

#[derive(Clone)]
struct Penalty {
    literal: Literal,
    weight: f64,
    /// If it says that a counter has reached a number, these two.
    count: Option<(usize, usize)>,
}

/// A node of a totalizer (Bailleux and Boufkhad, 2003), whose outputs are made as they are needed.
#[derive(Clone)]
struct Counter {
    /// `outputs[n - 1]` holds if `n` of the inputs do.
    outputs: Vec<Literal>,
    inputs: usize,
    halves: [usize; 2],
}

/// A search for the other assignments that cost just the bound. The assumptions are facts in it, which
/// makes it much quicker, but it gives no core at its end.
#[derive(Clone)]
struct Ties {
    solver: Solver,
    /// The projected variables that those facts leave open, and the literals that differ from the rest.
    open: Vec<u32>,
    fixed: Vec<Literal>,
    /// What rules out each assignment found, among the open variables.
    clauses: Vec<Vec<Literal>>,
    /// What any other assignment costs at least.
    floor: f64,
}

#[derive(Clone)]
pub(super) struct Cores {
    problem: Rc<Problem>,
    encoding: Rc<Encoding>,
    projected: Rc<[u32]>,
    solver: Solver,
    penalties: Vec<Penalty>,
    places: FxHashMap<Literal, usize>,
    counters: Vec<Counter>,
    /// Cores whose counters wait until the assumptions hold, so that cores overlap less.
    uncounted: Vec<(Vec<Literal>, f64)>,
    /// Lighter penalties are not assumed away yet.
    stratum: f64,
    lower: f64,
    /// Whether `states` has been given, and is still to be ruled out.
    given: bool,
    /// How many have been given since the bound last rose.
    streak: usize,
    ties: Option<Ties>,
    states: Vec<u32>,
}

impl Cores {
    pub fn new(problem: Rc<Problem>, projected: &[bool], meter: &mut Meter) -> Outcome<Self> {
        let mut solver = Solver::default();
        let encoding = Rc::new(encode(&problem, &mut solver, meter)?);
        let mut this = Self {
            problem,
            encoding: encoding.clone(),
            projected: (0..projected.len() as u32).filter(|&variable| projected[variable as usize]).collect(),
            solver,
            penalties: Vec::new(),
            places: FxHashMap::default(),
            counters: Vec::new(),
            uncounted: Vec::new(),
            stratum: IMPOSSIBLE,
            lower: encoding.constant,
            given: false,
            streak: 0,
            ties: None,
            states: Vec::new(),
        };
        encoding.penalties.iter().for_each(|&(literal, weight)| this.penalise(literal, weight, None));
        this.restart_strata();
        this.assume();
        Ok(this)
    }

    fn penalise(&mut self, literal: Literal, weight: f64, count: Option<(usize, usize)>) {
        let place = *self.places.entry(literal).or_insert_with(|| {
            self.penalties.push(Penalty { literal, weight: 0.0, count });
            self.penalties.len() - 1
        });
        self.penalties[place].weight += weight;
    }

    fn assume(&mut self) {
        let heavy = self.penalties.iter().filter(|penalty| penalty.weight >= self.stratum);
        self.solver.assume(heavy.map(|penalty| !penalty.literal).collect());
    }

    fn restart_strata(&mut self) {
        self.stratum = IMPOSSIBLE;
        self.widen_stratum();
    }

    /// Takes in the next lighter penalties, if there are any.
    fn widen_stratum(&mut self) -> bool {
        let weights = self.penalties.iter().map(|penalty| penalty.weight);
        let heaviest = weights.filter(|&weight| weight < self.stratum).fold(0.0, f64::max);
        if heaviest > 0.0 {
            self.stratum = heaviest * 0.7;
        }
        heaviest > 0.0
    }

    /// Pays for one of the literals of a core, of which some must hold.
    fn relax(&mut self, core: Vec<Literal>) {
        let weight =
            core.iter().map(|literal| self.penalties[self.places[literal]].weight).fold(IMPOSSIBLE, f64::min);
        self.lower += weight;
        for literal in &core {
            let penalty = &mut self.penalties[self.places[literal]];
            penalty.weight -= weight;
            if let Some((counter, count)) = penalty.count {
                self.penalise_count(counter, count + 1, weight);
            }
        }
        self.solver.add(&core);
        if core.len() > 1 {
            self.uncounted.push((core, weight));
        }
    }

    fn penalise_count(&mut self, counter: usize, count: usize, weight: f64) {
        if count <= self.counters[counter].inputs {
            self.extend(counter, count);
            self.penalise(self.counters[counter].outputs[count - 1], weight, Some((counter, count)));
        }
    }

    fn counter(&mut self, inputs: &[Literal]) -> usize {
        let counter = match inputs.split_at(inputs.len() / 2) {
            ([], _) => Counter { outputs: inputs.to_vec(), inputs: 1, halves: [0, 0] },
            (left, right) => Counter {
                outputs: Vec::new(),
                inputs: inputs.len(),
                halves: [self.counter(left), self.counter(right)],
            },
        };
        self.counters.push(counter);
        self.counters.len() - 1
    }

    /// Makes a counter's outputs, up to `most`.
    fn extend(&mut self, counter: usize, most: usize) {
        let Counter { inputs, halves, .. } = self.counters[counter];
        for count in self.counters[counter].outputs.len() + 1..=most.min(inputs) {
            halves.into_iter().for_each(|half| self.extend(half, count));
            let output = self.solver.literal();
            let [left, right] = halves.map(|half| &self.counters[half].outputs);
            for on_left in count.saturating_sub(right.len())..=count.min(left.len()) {
                let reasons = left[..on_left].last().into_iter().chain(right[..count - on_left].last());
                self.solver.add(
                    &reasons.map(|&reason| !reason).chain([output]).collect::<smallvec::SmallVec<[_; 3]>>(),
                );
            }
            self.counters[counter].outputs.push(output);
        }
    }

    /// Rules out the assignment that was given, and perhaps looks for another of the same cost apart.
    fn next_tie(&mut self, bound: f64, meter: &mut Meter) -> Outcome<Option<Step>> {
        if std::mem::take(&mut self.given) {
            let weights = self.penalties.iter().map(|penalty| penalty.weight);
            let floor = self.lower + weights.filter(|&weight| weight > 0.0).fold(IMPOSSIBLE, f64::min);
            let clause = self.encoding.unlike(&self.projected, &self.states);
            self.solver.exclude(&clause);
            if bound < floor || self.streak >= LONG_STREAK {
                let solver = self.solver.committed();
                let is_open = |&variable: &u32| !solver.holds(self.encoding.literal(variable, &self.states));
                let (open, fixed): (Vec<u32>, Vec<u32>) = self.projected.iter().copied().partition(is_open);
                let fixed = self.encoding.unlike(&fixed, &self.states);
                self.ties = Some(Ties { solver, open, fixed, clauses: Vec::new(), floor });
            }
        }
        let Some(ties) = &mut self.ties else { return Ok(None) };
        if bound < self.lower {
            return Ok(Some(Step::Beyond(self.lower)));
        } else if let Verdict::Satisfied = ties.solver.solve(meter)? {
            self.encoding.read(&ties.solver, &mut self.states);
            let clause = self.encoding.unlike(&ties.open, &self.states);
            ties.solver.exclude(&clause);
            ties.clauses.push(clause);
            return Ok(Some(Step::Found(self.lower)));
        } else if ties.floor == IMPOSSIBLE {
            return Ok(Some(Step::End));
        } else if bound < ties.floor {
            return Ok(Some(Step::Beyond(ties.floor)));
        }
        for clause in &ties.clauses {
            self.solver.add(&[&clause[..], &ties.fixed].concat());
        }
        self.ties = None;
        Ok(None)
    }
}

impl Enumerator for Cores {
    fn next(&mut self, bound: f64, meter: &mut Meter) -> Outcome<Step> {
        let mut stale = self.streak > 0;
        if let Some(step) = self.next_tie(bound, meter)? {
            return Ok(step);
        }
        loop {
            meter.raise(self.lower);
            if self.lower == IMPOSSIBLE {
                return Ok(Step::End);
            } else if self.lower > bound {
                return Ok(Step::Beyond(self.lower));
            }
            meter.spend(5 * (self.penalties.len() + self.problem.sizes.len()))?;
            match self.solver.solve(meter)? {
                Verdict::Core(core) => {
                    self.relax(core.into_iter().map(|assumption| !assumption).collect());
                    self.streak = 0;
                    if std::mem::take(&mut stale) {
                        self.restart_strata();
                    }
                }
                Verdict::Satisfied => {
                    self.encoding.read(&self.solver, &mut self.states);
                    let cost = if self.uncounted.is_empty() && !self.widen_stratum() {
                        (self.given, self.streak) = (true, self.streak + 1);
                        return Ok(Step::Found(self.lower));
                    } else {
                        self.problem.cost(&self.states)
                    };
                    meter.offer(cost, &self.states);
                    for (core, weight) in std::mem::take(&mut self.uncounted) {
                        let counter = self.counter(&core);
                        self.penalise_count(counter, 2, weight);
                    }
                }
            }
            self.assume();
        }
    }

    fn states(&self) -> &[u32] {
        &self.states
    }
}

impl Contender for Cores {
    fn cheapest_with(
        &mut self,
        variable: u32,
        state: u32,
        below: f64,
        meter: &mut Meter,
    ) -> Outcome<Option<(f64, Vec<u32>)>> {
        meter.spend(self.solver.size())?;
        let mut pinned = Self { given: false, ..self.clone() };
        pinned.solver.add(&[self.encoding.states[variable as usize][state as usize]]);
        pinned.restart_strata();
        pinned.assume();
        Ok(match pinned.next(below.next_down(), meter)? {
            Step::Found(cost) => Some((cost, pinned.states)),
            Step::Beyond(_) | Step::End => None,
        })
    }
}
