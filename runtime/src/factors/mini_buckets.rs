//! Lower bounds on the messages of a tree that is too wide (Dechter and Rish, "Mini-buckets", 2003).
//!
//! A bucket whose table would be too large is split, and each part eliminates the variable for itself:
//! `min (f + g) ≥ min f + min g`. Cost is first shifted among the parts until they agree on the variables
//! that they share (moment matching: Ihler, Flerova, Dechter and Otten, 2012), which tightens the bound.

use smallvec::SmallVec;

use super::lists::{Lists, sort_by_number};
use super::meter::{Meter, Outcome};
use super::problem::{Entries, IMPOSSIBLE, Problem, Scope};
use super::sweep::{Input, MinSum, Sweeper, scale_by_line};
use super::tree::Tree;

/// Shifts are multiples of this, so that sums of ranks stay exact.
const GRAIN: f64 = 1.0 / (1 << 20) as f64;

pub(super) struct Bounds {
    messages: Vec<(Scope, Entries)>,
    /// For each bucket, the messages that leave its subtree.
    leaving: Lists,
    /// For each bucket, whether nothing in its subtree was split.
    pub exact: Vec<bool>,
    /// Whether all costs are whole, so that a bound can be rounded up.
    whole: bool,
}

/// A part of a bucket: its variables in the order of elimination, and its tables.
struct Part<'a> {
    variables: Scope,
    inputs: SmallVec<[Input<'a>; 6]>,
}

impl Bounds {
    /// No part spans more than `most` entries, unless one table does.
    pub fn new(problem: &Problem, tree: &Tree, most: f64, meter: &mut Meter) -> Outcome<Self> {
        let count = problem.sizes.len();
        let mut messages: Vec<(Scope, Entries)> = Vec::new();
        let (mut arrived, mut leaving) = (vec![Scope::new(); count], Vec::new());
        let mut exact = vec![true; count];
        let mut sweeper = Sweeper::default();
        for &variable in &tree.order {
            let terms = tree.terms.of(variable).iter().map(|&term| &problem.terms[term as usize]);
            let received = arrived[variable as usize].iter().map(|&message| &messages[message as usize]);
            let inputs = terms
                .map(|term| (&term.scope[..], &term.costs))
                .chain(received.map(|(scope, costs)| (&scope[..], costs)));
            let parts = partition(problem, variable, tree.separator(variable), inputs.collect(), most);
            meter.spend(500 * parts.len())?;
            exact[variable as usize] =
                parts.len() <= 1 && tree.children.of(variable).iter().all(|&child| exact[child as usize]);

            let mut minimise = |variables: &[u32], inputs: &[Input], scope: &[u32]| {
                let mut costs = vec![IMPOSSIBLE; problem.volume(scope) as usize];
                sweeper
                    .sweep::<MinSum>(problem, variables, inputs, &mut [(scope, &mut costs)], meter)
                    .map(|()| costs)
            };
            let mut shared = parts.first().map_or_else(Scope::new, |part| part.variables.clone());
            shared.retain(|variable| parts.iter().all(|part| part.variables.contains(variable)));
            let marginals = parts
                .iter()
                .filter(|_| parts.len() > 1)
                .map(|part| minimise(&part.variables, &part.inputs, &shared));
            let shifts = shifts(marginals.collect::<Outcome<_>>()?);
            let mut sent = Vec::new();
            for (at, mut part) in parts.into_iter().enumerate() {
                part.inputs.extend(shifts.get(at).map(|shift| (&shared[..], shift)));
                let scope = Scope::from_slice(&part.variables[1..]);
                let costs = minimise(&part.variables, &part.inputs, &scope)?;
                sent.push((scope, costs.into_iter().collect()));
            }
            for message in sent {
                let (number, target) = (messages.len() as u32, message.0.first().copied());
                let path = std::iter::successors(Some(variable), |&bucket| tree.parent(bucket));
                leaving
                    .extend(path.take_while(|&bucket| Some(bucket) != target).map(|bucket| (bucket, number)));
                target.into_iter().for_each(|target| arrived[target as usize].push(number));
                messages.push(message);
            }
        }
        let whole =
            problem.terms.iter().all(|term| term.costs.possible().all(|(_, cost)| cost.fract() == 0.0));
        Ok(Self { messages, leaving: Lists::new(count, leaving.iter().copied()), exact, whole })
    }

    /// Fills a line of zeros with a bound on the subtree of `child`, for each state of its `parent`.
    /// Gives the work that this took.
    pub fn below(
        &self,
        problem: &Problem,
        child: u32,
        parent: u32,
        states: &[u32],
        line: &mut [f64],
    ) -> usize {
        let mut work = 0;
        for (scope, costs) in self.leaving.of(child).iter().map(|&message| &self.messages[message as usize]) {
            scale_by_line::<MinSum>(problem, (scope, costs), parent, states, line);
            work += 10 + 2 * scope.len() + line.len();
        }
        if self.whole {
            line.iter_mut().for_each(|bound| *bound = bound.ceil());
        }
        work
    }
}

/// Puts each table, from the largest down, in the part that it adds least to.
fn partition<'a>(
    problem: &Problem,
    variable: u32,
    separator: &[u32],
    mut inputs: Vec<Input<'a>>,
    most: f64,
) -> Vec<Part<'a>> {
    sort_by_number(&mut inputs, |input| !(input.0.len() as u64));
    let mut parts: Vec<Part> = Vec::new();
    for input in inputs {
        let growth = |part: &Part| -> f64 {
            input
                .0
                .iter()
                .filter(|other| !part.variables.contains(other))
                .map(|&other| problem.size(other) as f64)
                .product()
        };
        let fits =
            |part: &&mut Part| growth(part) == 1.0 || growth(part) * problem.volume(&part.variables) <= most;
        match parts.iter_mut().filter(fits).min_by(|a, b| growth(a).total_cmp(&growth(b))) {
            Some(part) => {
                let added: Scope =
                    input.0.iter().copied().filter(|other| !part.variables.contains(other)).collect();
                part.variables.extend(added);
                part.inputs.push(input);
            }
            None => parts.push(Part { variables: input.0.into(), inputs: SmallVec::from_slice(&[input]) }),
        }
    }
    for part in &mut parts {
        let later = separator.iter().copied().filter(|other| part.variables.contains(other));
        part.variables = std::iter::once(variable).chain(later).collect();
    }
    parts
}

/// What to add to each part to bring its min-marginal to the mean of all. The shifts add up to nothing.
fn shifts(mut marginals: Vec<Vec<f64>>) -> Vec<Entries> {
    let count = marginals.len() as f64;
    for index in 0..marginals.first().map_or(0, Vec::len) {
        let total: f64 = marginals.iter().map(|marginal| marginal[index]).sum();
        let share = (total / count / GRAIN).floor() * GRAIN;
        for (at, marginal) in marginals.iter_mut().enumerate() {
            let target = if at == 0 { total - share * (count - 1.0) } else { share };
            marginal[index] = if total < IMPOSSIBLE { target - marginal[index] } else { IMPOSSIBLE };
        }
    }
    marginals.into_iter().map(Entries::from_iter).collect()
}
