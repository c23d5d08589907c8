//! The bucket tree of an order of elimination (Dechter, "Bucket elimination", 1999).
//!
//! Each term waits in the bucket of its first variable to go. Eliminating that variable leaves a message
//! over the bucket's *separator*, which waits likewise, in the bucket's parent.

use super::lists::{Lists, sort_by_number};
use super::meter::Log;
use super::problem::{Problem, Scope};
use super::restrict::PRICE_OF_LISTED;

/// A variable stands for its bucket.
pub(super) struct Tree {
    pub order: Vec<u32>,
    /// In the order of elimination, so that the first is the parent.
    pub separators: Vec<Scope>,
    pub terms: Lists,
    pub children: Lists,
    /// Roughly what elimination would take, in the units of the meter.
    pub work: f64,
    /// The entries of all messages.
    pub entries: f64,
}

impl Tree {
    pub fn new(problem: &Problem, order: Vec<u32>) -> Self {
        Self::within(problem, order, f64::INFINITY).expect("there is no limit")
    }

    /// Gives up once the work passes `most`.
    pub fn within(problem: &Problem, order: Vec<u32>, most: f64) -> Option<Self> {
        let count = order.len();
        let mut positions = vec![0; count];
        order.iter().zip(0u32..).for_each(|(&variable, position)| positions[variable as usize] = position);
        let position = |variable: &u32| positions[*variable as usize];
        let first = |scope: &Scope| scope.iter().copied().min_by_key(position).expect("a term has variables");
        let terms = Lists::new(count, problem.terms.iter().map(|term| first(&term.scope)).zip(0..));

        let mut separators = vec![Scope::new(); count];
        let (mut work, mut entries) = (0.0, 0.0);
        // For each variable, the last bucket that met it, and how many messages it gets.
        let (mut met_by, mut messages) = (vec![u32::MAX; count], vec![0; count]);
        for &variable in &order {
            let mut separator = std::mem::take(&mut separators[variable as usize]);
            let mut density = 1.0;
            for term in terms.of(variable).iter().map(|&term| &problem.terms[term as usize]) {
                separator.extend(term.scope.iter().copied().filter(|&other| other != variable));
                if term.costs.listed.is_some() {
                    let listed = PRICE_OF_LISTED * term.costs.values.len() as f64;
                    density = (listed / problem.volume(&term.scope)).min(density);
                }
            }
            separator.retain(|other| std::mem::replace(&mut met_by[*other as usize], variable) != variable);
            sort_by_number(&mut separator, |variable| position(variable).into());
            if let Some((&parent, rest)) = separator.split_first() {
                separators[parent as usize].extend_from_slice(rest);
                messages[parent as usize] += 1;
            }
            let volume = problem.volume(&separator);
            entries += volume;
            let tables = (terms.of(variable).len() + messages[variable as usize]) as f64;
            work += volume * (1.0 + density * problem.size(variable) as f64 * (0.5 + tables / 4.0));
            if work > most {
                return None;
            }
            separators[variable as usize] = separator;
        }
        let edges = order.iter().filter_map(|&child| Some((*separators[child as usize].first()?, child)));
        let children = Lists::new(count, edges);
        Some(Self { order, separators, terms, children, work, entries })
    }

    pub fn separator(&self, variable: u32) -> &[u32] {
        &self.separators[variable as usize]
    }

    pub fn parent(&self, variable: u32) -> Option<u32> {
        self.separator(variable).first().copied()
    }

    /// Records the width, and the largest bucket.
    pub fn describe(&self, problem: &Problem, log: &mut Log) {
        for &variable in &self.order {
            let separator = self.separator(variable);
            let entries = problem.volume(separator) * problem.size(variable) as f64;
            let origin = (entries > log.structure.entries).then(|| self.origin(problem, variable));
            log.note_width(separator.len(), entries, origin.flatten());
        }
    }

    /// The origin of the largest term in a bucket or, if it holds only messages, in the nearest one below.
    fn origin(&self, problem: &Problem, mut variable: u32) -> Option<u32> {
        loop {
            let terms = self.terms.of(variable).iter().map(|&term| &problem.terms[term as usize]);
            if let Some(term) =
                terms.filter(|term| term.origin.is_some()).max_by_key(|term| term.costs.values.len())
            {
                return term.origin;
            }
            variable =
                *self.children.of(variable).iter().max_by_key(|&&child| self.separator(child).len())?;
        }
    }
}
