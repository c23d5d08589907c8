//! Writes a problem as clauses, and its costs as weights on literals.
//!
//! A variable with two states is one atom. Any other has an atom for each state, of which exactly one
//! holds. What a table rules out is covered by cubes, each as large as it can be, and a cube is a clause:
//! `z = x and y` gives `x ∨ ¬z`, `y ∨ ¬z` and `¬x ∨ ¬y ∨ z`. Each distinct cost of a table has a literal
//! "at least this much", which weighs the step up from the cost below.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::ANY;
use super::lists::{number_of, sort_by_number};
use super::meter::{Meter, Outcome};
use super::problem::{Entries, IMPOSSIBLE, Problem, Scope};
use super::restrict::{each_index, states_at, volume};
use super::sat::{Literal, Solver};

/// Cubes are not widened in a table with more entries.
const MOST_TO_WIDEN: usize = 1 << 14;

pub(super) struct Encoding {
    /// For each variable, the literal of each state.
    pub states: Vec<SmallVec<[Literal; 2]>>,
    /// What every assignment costs.
    pub constant: f64,
    /// What it costs more if a literal holds.
    pub penalties: Vec<(Literal, f64)>,
}

impl Encoding {
    /// The literal that says that a variable is as in `states`.
    pub fn literal(&self, variable: u32, states: &[u32]) -> Literal {
        self.states[variable as usize][states[variable as usize] as usize]
    }

    /// The clause that says that one of `variables` is not as in `states`.
    pub fn unlike(&self, variables: &[u32], states: &[u32]) -> Vec<Literal> {
        variables.iter().map(|&variable| !self.literal(variable, states)).collect()
    }

    /// The assignment that a solver has found.
    pub fn read(&self, solver: &Solver, states: &mut Vec<u32>) {
        states.clear();
        states.extend(self.states.iter().map(|literals| match literals[..] {
            [_, second] => u32::from(solver.holds(second)),
            _ => literals.iter().position(|&literal| solver.holds(literal)).expect("one state holds") as u32,
        }));
    }
}

/// Each item is an axis and a state, and whether the axis is to have that state or to lack it.
type Clause = SmallVec<[(u32, u32, bool); 4]>;

/// The clauses of one table.
#[derive(Default)]
struct Template {
    hard: Vec<Clause>,
    /// By ascending cost: the clauses that fail where it is that cost, and never where it is less.
    soft: Vec<(f64, Vec<Clause>)>,
    least: f64,
}

pub(super) fn encode(problem: &Problem, solver: &mut Solver, meter: &mut Meter) -> Outcome<Encoding> {
    let mut states: Vec<_> = problem.sizes.iter().rev().map(|&size| one_of(size, solver)).collect();
    states.reverse();
    let (mut constant, mut penalties) = (0.0, Vec::new());
    let mut templates = FxHashMap::default();
    for term in &problem.terms {
        let template = match templates.entry(term.costs.identity()) {
            std::collections::hash_map::Entry::Occupied(known) => known.into_mut(),
            std::collections::hash_map::Entry::Vacant(place) => {
                let shape: Scope =
                    term.scope.iter().map(|&variable| problem.sizes[variable as usize]).collect();
                place.insert(Template::new(&term.costs, &shape, meter)?)
            }
        };
        meter.spend(
            100 * (template.hard.len() + template.soft.iter().map(|level| level.1.len()).sum::<usize>()),
        )?;
        let literals = |clause: &Clause| -> SmallVec<[Literal; 8]> {
            let literal = |&(axis, state, has): &(u32, u32, bool)| {
                let literal = states[term.scope[axis as usize] as usize][state as usize];
                if has { literal } else { !literal }
            };
            clause.iter().map(literal).collect()
        };
        template.hard.iter().for_each(|clause| solver.add(&literals(clause)));
        constant += template.least;
        let (mut cost_below, mut literal_below) = (template.least, None);
        for (cost, clauses) in &template.soft {
            let reached = match (&template.soft[..], &clauses[..]) {
                ([_], [clause]) if clause.len() == 1 => !literals(clause)[0],
                _ => {
                    let reached = solver.literal();
                    for mut clause in clauses.iter().map(literals) {
                        clause.push(reached);
                        solver.add(&clause);
                    }
                    reached
                }
            };
            if let Some(below) = literal_below.replace(reached) {
                solver.add(&[!reached, below]);
            }
            penalties.push((reached, cost - std::mem::replace(&mut cost_below, *cost)));
        }
    }
    Ok(Encoding { states, constant, penalties })
}

/// Literals of which exactly one holds.
fn one_of(size: u32, solver: &mut Solver) -> SmallVec<[Literal; 2]> {
    if size == 2 {
        let second = solver.literal();
        return smallvec![!second, second];
    }
    let states: SmallVec<[Literal; 2]> = (0..size).map(|_| solver.literal()).collect();
    solver.add(&states);
    if size <= 5 {
        for (at, &state) in states.iter().enumerate() {
            states[..at].iter().for_each(|&other| solver.add(&[!state, !other]));
        }
        return states;
    }
    // A ladder of literals "this state or an earlier one", which also lets clauses speak of ranges.
    let mut earlier = states[0];
    for &state in &states[1..] {
        let so_far = solver.literal();
        for clause in
            [&[!earlier, !state][..], &[!earlier, so_far], &[!state, so_far], &[!so_far, earlier, state]]
        {
            solver.add(clause);
        }
        earlier = so_far;
    }
    states
}

impl Template {
    fn new(costs: &Entries, shape: &[u32], meter: &mut Meter) -> Outcome<Self> {
        meter.spend(100 * costs.values.len())?;
        let mut entries: Vec<(Scope, f64)> =
            costs.possible().map(|(index, cost)| (states_at(index, shape), cost)).collect();
        let widens = costs.listed.is_none() && costs.values.len() <= MOST_TO_WIDEN;
        let mut cover = Cover {
            costs,
            shape,
            covered: vec![false; if widens { costs.values.len() } else { 0 }],
            work: 0,
        };
        let mut template =
            Self { least: entries.iter().map(|entry| entry.1).fold(IMPOSSIBLE, f64::min), ..Self::default() };

        // Each beginning of a possible entry allows only some states of the next axis.
        for axis in 0..shape.len() {
            for group in entries.chunk_by(|a, b| a.0[..axis] == b.0[..axis]) {
                let mut allowed: Scope = group.iter().map(|entry| entry.0[axis]).collect();
                allowed.dedup();
                if allowed.len() < shape[axis] as usize {
                    let mut cube = group[0].0.clone();
                    cube[axis..].fill(ANY);
                    template.hard.extend(cover.clause(cube, Some((axis, &allowed)), IMPOSSIBLE));
                    meter.spend(std::mem::take(&mut cover.work))?;
                }
            }
        }
        if shape.iter().any(|&size| size > 2) && !template.hard.is_empty() {
            template.add_supports(&entries, shape);
        }
        entries.retain(|entry| entry.1 > template.least);
        sort_by_number(&mut entries, |entry| !number_of(entry.1));
        for level in entries.chunk_by(|a, b| a.1 == b.1) {
            let clauses = level.iter().filter_map(|(states, cost)| cover.clause(states.clone(), None, *cost));
            template.soft.push((level[0].1, clauses.collect()));
            meter.spend(std::mem::take(&mut cover.work))?;
        }
        template.soft.reverse();
        Ok(template)
    }

    /// For each pair of axes, says which states of one go with each state of the other (Gent's support
    /// encoding). That follows from the other clauses, but not by propagation.
    fn add_supports(&mut self, entries: &[(Scope, f64)], shape: &[u32]) {
        let impossible = volume(shape) - entries.len() as f64;
        let mut known: FxHashSet<Clause> = self.hard.iter().cloned().collect();
        for (from, to) in (0..shape.len())
            .flat_map(|from| (0..shape.len()).map(move |to| (from, to)))
            .filter(|(a, b)| a != b)
        {
            if impossible < volume(shape) / f64::from(shape[from]) / f64::from(shape[to]) {
                continue;
            }
            let mut pairs: Vec<(u32, u32)> =
                entries.iter().map(|(states, _)| (states[from], states[to])).collect();
            sort_by_number(&mut pairs, |&(from, to)| u64::from(from) << 32 | u64::from(to));
            pairs.dedup();
            for group in pairs.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() < shape[to] as usize) {
                let mut clause: Clause = smallvec![(from as u32, group[0].0, false)];
                require(&mut clause, to, &group.iter().map(|pair| pair.1).collect::<Scope>(), shape[to]);
                sort_by_number(&mut clause, |item| item.0.into());
                if known.insert(clause.clone()) {
                    self.hard.push(clause);
                }
            }
        }
    }
}

/// Adds that an axis has one of the `allowed` states.
fn require(clause: &mut Clause, axis: usize, allowed: &[u32], size: u32) {
    if allowed.len() + 1 == size as usize {
        let missing = allowed.iter().zip(0..).take_while(|(state, place)| **state == *place).count();
        clause.push((axis as u32, missing as u32, false));
    } else {
        clause.extend(allowed.iter().map(|&state| (axis as u32, state, true)));
    }
}

/// Covers a table's entries with cubes, from the dearest down.
struct Cover<'a> {
    costs: &'a Entries,
    shape: &'a [u32],
    /// Empty if cubes are not to be widened.
    covered: Vec<bool>,
    work: usize,
}

/// An axis, and the states that a cube leaves out there.
type Exception<'a> = Option<(usize, &'a [u32])>;

impl Cover<'_> {
    /// The clause against a cube, widened over entries that cost at least `cost`. None if it is covered.
    fn clause(&mut self, mut cube: Scope, exception: Exception, cost: f64) -> Option<Clause> {
        if !self.covered.is_empty() {
            let mut indices = self.indices(&cube, exception);
            if indices.iter().all(|&index| self.covered[index]) {
                return None;
            }
            for axis in 0..cube.len() {
                let state = std::mem::replace(&mut cube[axis], ANY);
                if state != ANY {
                    let wider = self.indices(&cube, exception);
                    if wider.iter().all(|&index| self.costs.values[index] >= cost) {
                        indices = wider
                    } else {
                        cube[axis] = state
                    }
                }
            }
            indices.into_iter().for_each(|index| self.covered[index] = true);
        }
        let fixed = cube.iter().zip(0..).filter(|(state, _)| **state != ANY);
        let mut clause: Clause = fixed.map(|(&state, axis)| (axis, state, false)).collect();
        if let Some((axis, allowed)) = exception {
            require(&mut clause, axis, allowed, self.shape[axis]);
        }
        Some(clause)
    }

    fn indices(&mut self, cube: &[u32], exception: Exception) -> SmallVec<[usize; 16]> {
        let mut indices = SmallVec::new();
        let mut add = |cube: &[u32]| each_index(cube, self.shape, 0, &mut |index| indices.push(index));
        match exception {
            None => add(cube),
            Some((axis, allowed)) => {
                let mut slice = Scope::from_slice(cube);
                for state in (0..self.shape[axis]).filter(|state| allowed.binary_search(state).is_err()) {
                    slice[axis] = state;
                    add(&slice);
                }
            }
        }
        self.work += 30 + 4 * indices.len();
        indices
    }
}
