//! Finds an order of elimination that keeps the tables small.
//!
//! The trees that hang from the graph go first, leaf by leaf. The rest is ordered by min-fill (Kjærulff,
//! "Triangulation of graphs", 1990): next is the variable whose neighbours lack the fewest edges among
//! them. The counts are kept up to date edge by edge, so a sparse graph takes nearly linear time. While
//! elimination would cost much more than ordering does, other weights and tie-breaks are tried, and a
//! breadth-first order (Cuthill and McKee), which does better on lattices.

use std::collections::BinaryHeap;
use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::lists::Lists;
use super::meter::{Interrupt, Log, Meter, Outcome};
use super::problem::Problem;
use super::tree::Tree;

const MOST_ATTEMPTS: u64 = 64;

/// The tree of a problem that only elimination can solve.
pub(super) fn narrow_tree(problem: &Problem, meter: &mut Meter) -> Outcome<Rc<Tree>> {
    let mut orders = Orders::new(Vec::new());
    // An order that is somewhat too wide is finished, since another attempt may fit.
    orders.improve(problem, meter.log.room * 1e3, meter.log.room, meter)?;
    orders.describe(problem, meter.log);
    orders.narrowest().filter(|tree| tree.entries <= meter.log.room).cloned().ok_or(Interrupt::TooWide)
}

/// The attempts to order one problem.
pub(super) struct Orders {
    /// The best by min-fill.
    pub best: Option<Rc<Tree>>,
    /// The breadth-first one, if it is cheaper. It is a path, and so of no use to search.
    front: Option<Rc<Tree>>,
    /// The variables that go after all others. May be empty.
    late: Vec<bool>,
    attempts: u64,
    spent: f64,
    /// Where an attempt was given up: the variable, its neighbours, and the entries of its bucket.
    obstacle: Option<(u32, usize, f64)>,
}

impl Orders {
    pub fn new(late: Vec<bool>) -> Self {
        Self { best: None, front: None, late, attempts: 0, spent: 0.0, obstacle: None }
    }

    /// Looks for an order if there is none, and then for better ones while that pays and `effort` lasts.
    /// An attempt is given up at a message of more than `most` entries.
    pub fn improve(&mut self, problem: &Problem, most: f64, effort: f64, meter: &mut Meter) -> Outcome<()> {
        let (count, enough) = (problem.sizes.len(), self.spent + effort);
        let pays = |this: &Self| {
            let is_dear = |tree: &Rc<Tree>| tree.work > 3.0 * this.spent * (1.0 + 1.0 / this.attempts as f64);
            this.best.is_none()
                || this.attempts < MOST_ATTEMPTS
                    && this.spent < enough
                    && this.narrowest().is_some_and(is_dear)
        };
        if !pays(self) {
            return Ok(());
        }
        meter.spend(100 * count)?;
        let neighbours = neighbours(problem);
        let peeled = peel(&neighbours, count, |variable| self.late.get(variable as usize) == Some(&true));
        if peeled.len() == count {
            (self.best, self.attempts) = (Some(Rc::new(Tree::new(problem, peeled))), MOST_ATTEMPTS);
            return Ok(());
        }
        while pays(self) {
            let (start, most) = (meter.work(), self.best.as_ref().map_or(most, |best| best.work));
            let mut graph = Graph::new(problem, &self.late, self.attempts);
            match graph.order(&neighbours, peeled.clone(), most, meter)? {
                Ok(order) => {
                    let tree = Tree::new(problem, order);
                    self.best =
                        self.best.take().filter(|best| best.work <= tree.work).or(Some(Rc::new(tree)));
                }
                Err(variable) => {
                    let node = &graph.nodes[variable as usize];
                    self.obstacle =
                        Some((variable, node.degree as usize, (node.bits + node.own_bits).exp2().round()));
                }
            }
            self.attempts += 1;
            self.spent += (meter.work() - start) as f64;
            let work = self.best.as_ref().map_or(f64::INFINITY, |best| best.work);
            if self.attempts == 1 && self.late.is_empty() && work > self.spent {
                let order = front(&neighbours, count, peeled.clone());
                self.front = Tree::within(problem, order, work.min(8.0 * meter.log.room)).map(Rc::new);
            }
            if self.best.is_none() {
                break;
            }
        }
        Ok(())
    }

    /// The tree that is cheapest to eliminate.
    pub fn narrowest(&self) -> Option<&Rc<Tree>> {
        self.best.iter().chain(&self.front).min_by(|a, b| a.work.total_cmp(&b.work))
    }

    /// Records the width of the best order, or of the one that was given up.
    pub fn describe(&self, problem: &Problem, log: &mut Log) {
        if let Some(tree) = self.narrowest() {
            tree.describe(problem, log);
        } else if let Some((variable, width, entries)) = self.obstacle {
            let term = problem.terms.iter().rfind(|term| term.scope.contains(&variable));
            log.note_width(width, entries, term.and_then(|term| term.origin));
        }
    }
}

fn neighbours(problem: &Problem) -> Lists {
    let incidence = problem.incidence();
    let count = problem.sizes.len();
    let (mut seen_from, mut pairs) = (vec![u32::MAX; count], Vec::with_capacity(2 * count));
    for variable in 0..count as u32 {
        seen_from[variable as usize] = variable;
        for &other in incidence.of(variable).iter().flat_map(|&term| &problem.terms[term as usize].scope) {
            if std::mem::replace(&mut seen_from[other as usize], variable) != variable {
                pairs.push((variable, other));
            }
        }
    }
    Lists::new(count, pairs.iter().copied())
}

/// The variables that can go while each has at most one neighbour left.
fn peel(neighbours: &Lists, count: usize, is_late: impl Fn(u32) -> bool) -> Vec<u32> {
    let mut degrees: Vec<usize> = (0..count as u32).map(|variable| neighbours.of(variable).len()).collect();
    let mut order = Vec::with_capacity(count);
    for late in [false, true] {
        let is_due = |variable: &u32| is_late(*variable) == late;
        let mut leaves: Vec<u32> =
            (0..count as u32).filter(is_due).filter(|&v| degrees[v as usize] <= 1).collect();
        while let Some(leaf) = leaves.pop() {
            order.push(leaf);
            for other in neighbours.of(leaf) {
                degrees[*other as usize] -= 1;
                if degrees[*other as usize] == 1 && is_due(other) {
                    leaves.push(*other);
                }
            }
        }
        if order.len() < (0..count as u32).filter(is_due).count() {
            break;
        }
    }
    order
}

/// Completes `order` by a front that moves breadth first from one end of the graph to the other.
fn front(neighbours: &Lists, count: usize, order: Vec<u32>) -> Vec<u32> {
    let mut gone = vec![false; count];
    order.iter().for_each(|&variable| gone[variable as usize] = true);
    let from = |start: u32| {
        let (mut seen, mut reached, mut next) = (gone.clone(), vec![start], 0);
        seen[start as usize] = true;
        while let Some(&variable) = reached.get(next) {
            next += 1;
            reached.extend(
                neighbours
                    .of(variable)
                    .iter()
                    .filter(|&&other| !std::mem::replace(&mut seen[other as usize], true)),
            );
        }
        reached
    };
    let anywhere = gone.iter().position(|&gone| !gone).expect("some variable is left") as u32;
    let far = (0..2).fold(anywhere, |start, _| from(start).pop().unwrap_or(start));
    [order, from(far)].concat()
}

#[derive(Clone, Default)]
struct Node {
    /// May still hold variables that are gone.
    neighbours: Vec<u32>,
    degree: u32,
    gone: bool,
    weight: f64,
    /// The logarithm of the number of its states.
    own_bits: f64,
    /// The sums of the neighbours' weights and bits.
    around: f64,
    bits: f64,
    /// The sum of the products of weights, over the pairs of neighbours that have no edge.
    fill: f64,
    /// The score under which it is in the heap. It is out of date while the node is `touched`.
    score: f32,
    touched: bool,
}

struct Graph<'a> {
    nodes: Vec<Node>,
    edges: FxHashSet<(u32, u32)>,
    touched: Vec<u32>,
    late: &'a [bool],
    attempt: u64,
}

impl<'a> Graph<'a> {
    fn new(problem: &Problem, late: &'a [bool], attempt: u64) -> Self {
        let node = |&size: &u32| {
            let weight = if attempt.is_multiple_of(2) { f64::from(size) } else { 1.0 };
            Node { weight, own_bits: f64::from(size).log2(), ..Node::default() }
        };
        let edges = FxHashSet::with_capacity_and_hasher(4 * problem.sizes.len(), FxBuildHasher);
        Self { nodes: problem.sizes.iter().map(node).collect(), edges, touched: Vec::new(), late, attempt }
    }

    /// Completes `order`, or gives the variable whose message would have more than `most` entries.
    fn order(
        &mut self,
        neighbours: &Lists,
        mut order: Vec<u32>,
        most: f64,
        meter: &mut Meter,
    ) -> Outcome<Result<Vec<u32>, u32>> {
        order.iter().for_each(|&variable| self.nodes[variable as usize].gone = true);
        for variable in 0..self.nodes.len() as u32 {
            if !self.nodes[variable as usize].gone {
                self.touch(variable);
                for &other in neighbours.of(variable) {
                    if other < variable && !self.nodes[other as usize].gone {
                        meter.spend(self.connect(variable, other))?;
                    }
                }
            }
        }
        let most_bits = most.log2();
        // The early variables and the late, each packed under its score so that the least comes first.
        let mut heaps = [BinaryHeap::new(), BinaryHeap::new()];
        loop {
            meter.spend(100 + 30 * self.touched.len())?;
            while let Some(variable) = self.touched.pop() {
                let score = self.score(variable);
                let node = &mut self.nodes[variable as usize];
                node.touched = false;
                // A score that rises is put right when it comes to the top.
                if score < node.score || node.score == 0.0 {
                    node.score = score;
                    let late = self.late.get(variable as usize).is_some_and(|&late| late);
                    heaps[usize::from(late)].push(u64::from(!score.to_bits()) << 32 | u64::from(variable));
                }
            }
            let Some(top) = heaps.iter_mut().find_map(BinaryHeap::pop) else {
                return Ok(Ok(order));
            };
            let (score, variable) = (f32::from_bits(!(top >> 32) as u32), top as u32);
            let node = &self.nodes[variable as usize];
            if node.gone || node.score != score {
                continue;
            }
            if self.score(variable) > score {
                self.nodes[variable as usize].score = 0.0;
                self.touch(variable);
            } else if node.bits > most_bits {
                return Ok(Err(variable));
            } else {
                self.eliminate(variable, meter)?;
                order.push(variable);
            }
        }
    }

    /// Positive. The fill counts most, then the size of the message.
    fn score(&self, variable: u32) -> f32 {
        let node = &self.nodes[variable as usize];
        let noise = match self.attempt {
            0 | 1 => 0.0,
            attempt => (FxBuildHasher.hash_one((attempt, variable)) % 1024) as f64 / 1024.0,
        };
        ((node.fill + 1.0) * (1.0 + noise / 2.0) + node.bits / 128.0) as f32
    }

    fn touch(&mut self, variable: u32) {
        if !std::mem::replace(&mut self.nodes[variable as usize].touched, true) {
            self.touched.push(variable);
        }
    }

    /// Adds an edge unless it is there, and gives the work that this took.
    fn connect(&mut self, a: u32, b: u32) -> usize {
        if !self.edges.insert((a.min(b), a.max(b))) {
            return 5;
        }
        let (few, many) =
            if self.nodes[a as usize].degree < self.nodes[b as usize].degree { (a, b) } else { (b, a) };
        let product = self.nodes[a as usize].weight * self.nodes[b as usize].weight;
        let mut others = std::mem::take(&mut self.nodes[few as usize].neighbours);
        others.retain(|&other| !self.nodes[other as usize].gone);
        let mut common = 0.0;
        for &other in &others {
            if self.edges.contains(&(other.min(many), other.max(many))) {
                common += self.nodes[other as usize].weight;
                self.nodes[other as usize].fill -= product;
                self.touch(other);
            }
        }
        let work = 40 + 8 * others.len();
        self.nodes[few as usize].neighbours = others;
        for (end, other) in [(a, b), (b, a)] {
            let Node { weight, own_bits, .. } = self.nodes[other as usize];
            let node = &mut self.nodes[end as usize];
            node.fill += weight * (node.around - common);
            node.around += weight;
            node.bits += own_bits;
            node.degree += 1;
            node.neighbours.push(other);
        }
        work
    }

    fn eliminate(&mut self, variable: u32, meter: &mut Meter) -> Outcome<()> {
        let mut others = self.nodes[variable as usize].neighbours.clone();
        others.retain(|&other| !self.nodes[other as usize].gone);
        for (at, &a) in others.iter().enumerate() {
            if self.nodes[variable as usize].fill == 0.0 {
                break;
            }
            meter.spend(others[..at].iter().map(|&b| self.connect(a, b)).sum())?;
        }
        let Node { weight, own_bits, around, .. } = self.nodes[variable as usize];
        self.nodes[variable as usize].gone = true;
        for other in others {
            let node = &mut self.nodes[other as usize];
            node.around -= weight;
            node.fill -= weight * (node.around - (around - node.weight));
            node.bits -= own_bits;
            node.degree -= 1;
            self.touch(other);
        }
        Ok(())
    }
}
