//! Turns a factor graph into independent, smaller problems, and their solutions back into its own.
//!
//! The variables lose the states that cannot matter, and the tables are cut down to match. A variable
//! that the question does not ask for, and that only one factor mentions, is eliminated there and then.
//! If it was barren, a constant is left, and its parents may be next.

use std::hash::Hasher;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHasher};

use super::FactorGraph;
use super::domains::{Domains, Pruner};
use super::lists::sort_by_number;
use super::meter::{Interrupt, Meter, Outcome};
use super::problem::{Entries, Goal, IMPOSSIBLE, Problem, Scope, Term, Total};
use super::restrict::{Pieces, split};

/// Larger tables are not compared with each other.
const MOST_TO_SHARE: usize = 512;

/// A connected part of the simplified graph, with its variables numbered from 0.
pub(super) struct Component {
    pub problem: Rc<Problem>,
    /// Each variable's number in the whole.
    pub variables: Vec<u32>,
    /// Which variables the question asks for.
    pub kept: Vec<bool>,
}

/// What the components leave out.
pub(super) struct Reduction {
    pub cost: f64,
    domains: Domains,
    /// The sizes of all variables, and the one term of each that was eliminated.
    leaves: Problem,
    eliminated: Vec<u32>,
}

impl Reduction {
    /// The given states that a variable's states in its component stand for.
    pub fn states(&self, variable: usize) -> &[u32] {
        self.domains.of(variable)
    }

    /// An assignment for the components to write their states into.
    pub fn blank(&self) -> Vec<u32> {
        vec![0; self.leaves.sizes.len()]
    }

    /// Makes the components' states into an assignment of the given graph, at the least cost.
    pub fn lift(&self, states: &mut Vec<u32>) {
        for (&variable, term) in self.eliminated.iter().zip(&self.leaves.terms).rev() {
            let (start, step) = self.leaves.line(&term.scope, variable, states);
            let cost = |state: usize| term.costs.get(start + state * step).unwrap_or(IMPOSSIBLE);
            let best = (0..self.leaves.size(variable)).min_by(|&a, &b| cost(a).total_cmp(&cost(b)));
            states[variable as usize] = best.expect("a variable has states") as u32;
        }
        states.truncate(self.domains.len());
        for (variable, state) in states.iter_mut().enumerate() {
            *state = self.domains.of(variable)[*state as usize];
        }
    }
}

/// Gives nothing if it finds that no assignment is possible. The components come smallest first.
pub(super) fn simplify(
    graph: &FactorGraph,
    goal: Goal,
    kept: &[bool],
    meter: &mut Meter,
) -> Outcome<Option<(Reduction, Vec<Component>)>> {
    let mut pruner = Pruner::new(graph);
    pruner.join_definitions();
    if !pruner.propagate(meter)? {
        return Ok(None);
    }
    let corrections = pruner.merge(goal, kept, meter)?;
    let sizes = (0..kept.len()).map(|variable| pruner.domains.of(variable).len() as u32).collect();
    let terms = Vec::with_capacity(graph.factors.len());
    let mut whole = Whole { problem: Problem { sizes, terms }, cost: Total::default() };
    for term in corrections {
        match *term.costs.values {
            [cost] => whole.cost.add(cost),
            _ => whole.problem.terms.push(term),
        }
    }
    let (mut cut, mut shared) = (FxHashMap::default(), FxHashMap::default());
    for (index, factor) in graph.factors.iter().enumerate() {
        meter.spend(50)?;
        let scope: Scope = factor.scope.iter().map(|variable| variable.0).collect();
        let key = pruner.key(index);
        if let Some(pieces) = key.as_ref().and_then(|key| cut.get(key)) {
            whole.add(pieces, &scope, Some(factor.origin));
            continue;
        }
        let mut pieces = pruner.view(index).pieces(goal, meter).inspect_err(|&interrupt| {
            if interrupt == Interrupt::TooWide {
                meter.log.structure.variables = kept.len();
                meter.log.note_width(scope.len() - 1, whole.problem.volume(&scope), Some(factor.origin));
            }
        })?;
        if pieces.fresh.is_empty() {
            for (axes, costs) in &mut pieces.parts {
                share(
                    &mut shared,
                    axes.iter().map(|&axis| whole.problem.sizes[scope[axis as usize] as usize]).collect(),
                    costs,
                );
            }
        }
        whole.add(&pieces, &scope, Some(factor.origin));
        cut.extend(key.map(|key| (key, pieces)));
    }
    if whole.cost.get() == IMPOSSIBLE || whole.problem.sizes.contains(&0) {
        return Ok(None);
    }
    let mut kept = kept.to_vec();
    kept.resize(whole.problem.sizes.len(), false);
    let (eliminated, terms) = whole.eliminate_leaves(goal, &kept, meter)?;
    let cost = whole.cost.get();
    let leaves = Problem { sizes: whole.problem.sizes.clone(), terms };
    eliminated.iter().for_each(|&variable| whole.problem.sizes[variable as usize] = 1);
    let components = components(whole.problem, &kept);
    meter.log.structure.components = components.len();
    meter.log.structure.variables = components.iter().map(|component| component.variables.len()).sum();
    Ok((cost < IMPOSSIBLE)
        .then_some((Reduction { cost, domains: pruner.domains, leaves, eliminated }, components)))
}

/// Replaces a table by an earlier one that is equal. Tables that differed often are, once cut down.
fn share(earlier: &mut FxHashMap<u64, (Scope, Entries)>, shape: Scope, costs: &mut Entries) {
    if shape.len() > 1 && costs.listed.is_none() && costs.values.len() <= MOST_TO_SHARE {
        let mut hasher = FxHasher::default();
        shape.iter().for_each(|&size| hasher.write_u32(size));
        costs.values.iter().for_each(|cost| hasher.write_u64(cost.to_bits() >> 32));
        let known = earlier.entry(hasher.finish()).or_insert_with(|| (shape.clone(), costs.clone()));
        if known.0 == shape && known.1.values == costs.values {
            *costs = known.1.clone();
        }
    }
}

struct Whole {
    problem: Problem,
    cost: Total,
}

impl Whole {
    fn add(&mut self, pieces: &Pieces, scope: &[u32], origin: Option<u32>) {
        self.cost.add(pieces.constant);
        let first_fresh = self.problem.sizes.len() as u32;
        self.problem.sizes.extend(&pieces.fresh);
        let variable = |&axis: &u32| {
            scope.get(axis as usize).copied().unwrap_or_else(|| first_fresh + axis - scope.len() as u32)
        };
        for (axes, costs) in &pieces.parts {
            self.problem.terms.push(Term {
                scope: axes.iter().map(variable).collect(),
                costs: costs.clone(),
                origin,
            });
        }
    }

    /// Gives the variables that were eliminated, and the term of each.
    fn eliminate_leaves(
        &mut self,
        goal: Goal,
        kept: &[bool],
        meter: &mut Meter,
    ) -> Outcome<(Vec<u32>, Vec<Term>)> {
        // How many terms mention each variable, and the exclusive or of their numbers: with one, its number.
        let mut mentions = vec![(0u32, 0usize); kept.len()];
        let mention = |mentions: &mut [(u32, usize)], term: &Term, index: usize, change: i32| {
            for &variable in &term.scope {
                let (count, terms) = &mut mentions[variable as usize];
                (*count, *terms) = (count.wrapping_add_signed(change), *terms ^ index);
            }
        };
        self.problem
            .terms
            .iter()
            .enumerate()
            .for_each(|(index, term)| mention(&mut mentions, term, index, 1));
        let mut candidates: Vec<u32> =
            (0..kept.len() as u32).filter(|&v| mentions[v as usize].0 == 1).collect();
        let (mut eliminated, mut removed, mut results) = (Vec::new(), Vec::new(), FxHashMap::default());
        while let Some(variable) = candidates.pop() {
            let (count, index) = mentions[variable as usize];
            if kept[variable as usize] || count != 1 {
                continue;
            }
            let term = self.problem.terms[index].clone();
            let rest: Scope = term.scope.iter().copied().filter(|&other| other != variable).collect();
            let volume = self.problem.volume(&rest);
            if volume > 4.0 * term.costs.values.len() as f64 {
                continue;
            }
            let (stride, size) = (self.problem.stride(&term.scope, variable), self.problem.size(variable));
            let mut work = 100;
            let pieces = results.entry((term.costs.identity(), stride, size)).or_insert_with(|| {
                work += 20 * term.costs.values.len();
                let mut costs = vec![IMPOSSIBLE; volume as usize];
                for (index, cost) in term.costs.possible() {
                    let either = &mut costs[index / (stride * size) * stride + index % stride];
                    *either = goal.either(*either, cost);
                }
                let shape = rest.iter().map(|&other| self.problem.sizes[other as usize]).collect();
                split(goal, costs, shape, (0..rest.len() as u32).collect())
            });
            meter.spend(work)?;
            mention(&mut mentions, &term, index, -1);
            self.problem.terms[index].scope.clear();
            let first_new = self.problem.terms.len();
            self.add(pieces, &rest, term.origin);
            for (index, term) in self.problem.terms.iter().enumerate().skip(first_new) {
                mention(&mut mentions, term, index, 1);
            }
            candidates.extend(rest);
            eliminated.push(variable);
            removed.push(term);
        }
        self.problem.terms.retain(|term| !term.scope.is_empty());
        Ok((eliminated, removed))
    }
}

fn components(whole: Problem, kept: &[bool]) -> Vec<Component> {
    fn root(parents: &mut [u32], mut variable: u32) -> usize {
        while parents[variable as usize] != variable {
            parents[variable as usize] = parents[parents[variable as usize] as usize];
            variable = parents[variable as usize];
        }
        variable as usize
    }
    let count = whole.sizes.len();
    let mut parents: Vec<u32> = (0..count as u32).collect();
    let mut open: Vec<bool> = whole.sizes.iter().map(|&size| size > 1).collect();
    for term in &whole.terms {
        for &variable in &term.scope {
            open[variable as usize] = true;
            let (a, b) = (root(&mut parents, term.scope[0]), root(&mut parents, variable));
            parents[a.max(b)] = a.min(b) as u32;
        }
    }
    // Each variable's component, and its number there. A root is the first of its component.
    let mut places = vec![(0, 0); count];
    let mut parts: Vec<(Problem, Vec<u32>)> = Vec::new();
    for variable in (0..count).filter(|&variable| open[variable]) {
        let root = root(&mut parents, variable as u32);
        if root == variable {
            places[root].0 = parts.len() as u32;
            parts.push(Default::default());
        }
        let (problem, variables) = &mut parts[places[root].0 as usize];
        places[variable] = (places[root].0, variables.len() as u32);
        variables.push(variable as u32);
        problem.sizes.push(whole.sizes[variable]);
    }
    let renumber =
        |term: &mut Term| term.scope.iter_mut().for_each(|variable| *variable = places[*variable as usize].1);
    if let [(only, _)] = &mut parts[..] {
        only.terms = whole.terms;
        only.terms.iter_mut().for_each(renumber);
    } else {
        for mut term in whole.terms {
            let (problem, _) = &mut parts[places[term.scope[0] as usize].0 as usize];
            renumber(&mut term);
            problem.terms.push(term);
        }
    }
    sort_by_number(&mut parts, |(_, variables)| variables.len() as u64);
    let component = |(problem, variables): (Problem, Vec<u32>)| {
        let kept = variables.iter().map(|&variable| kept[variable as usize]).collect();
        Component { problem: Rc::new(problem), variables, kept }
    };
    parts.into_iter().map(component).collect()
}
