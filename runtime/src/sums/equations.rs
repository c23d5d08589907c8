//! The graph as equations: each node weighs the sum of its edges, and each edge a constant times
//! the weights of two sources.
//!
//! ```text
//! (define (line) (dist (0.4 'gone) (0.6 (rlet* ([a (line)] [b (line)]) 'gone))))
//!
//! after-a = 0.6 · gone        gone = 0.4 + after-a · gone
//! ```
//!
//! They are solved by strongly connected components (Tarjan), sources first, and only as far as they
//! bear on the nodes that are asked for. So a cycle that no run leaves is never solved at all.

use std::cell::OnceCell;

use smallvec::SmallVec;

use super::Wide;
use super::cycles::{Cycle, Monomial, RARE};
use crate::raise::Result;

/// How the weights of alternatives combine.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Semiring {
    /// They add up.
    Sum,
    /// The greatest counts.
    Best,
}

impl Semiring {
    #[inline]
    pub(super) fn add(self, a: Wide, b: Wide) -> Wide {
        if self == Self::Sum { a + b } else { a.max(b) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Node(u32);

impl Node {
    /// Where every run starts. It weighs 1.
    pub(super) const START: Self = Self(0);

    fn index(self) -> usize {
        self.0 as usize
    }
}

/// A constant times the weights of two nodes.
#[derive(Clone, Copy)]
pub(super) struct Term {
    pub(super) factor: Wide,
    pub(super) sources: [Node; 2],
}

impl Term {
    /// The weight of one node.
    #[inline]
    pub(super) fn of(node: Node) -> Self {
        Self::product(node, Node::START)
    }

    #[inline]
    pub(super) fn product(a: Node, b: Node) -> Self {
        Self { factor: Wide::ONE, sources: [a, b] }
    }

    #[inline]
    pub(super) fn times(self, factor: Wide) -> Self {
        Self { factor: self.factor * factor, ..self }
    }
}

struct Vertex {
    /// Exact once it is solved. Until then each new edge adds what its sources weigh at that time.
    weight: Wide,
    /// The edges into it.
    edges: SmallVec<[Term; 1]>,
}

/// How many nodes there were at some time.
#[derive(Clone, Copy)]
pub(super) struct Mark(usize);

impl Mark {
    /// The time before any but the start.
    pub(super) const START: Self = Self(1);
}

pub(super) struct Equations {
    pub(super) semiring: Semiring,
    nodes: Vec<Vertex>,
    /// Those that weigh the reciprocal of their sum, in order.
    divisors: Vec<Node>,
    walk: Walk,
}

/// The state of Tarjan's algorithm, kept for its memory.
#[derive(Default)]
struct Walk {
    /// For each node since the mark: `UNSEEN`, `SOLVED`, or its place in `unsolved`.
    places: Vec<u32>,
    unsolved: Vec<Node>,
    path: Vec<Visit>,
    /// The source, the target and the factor of each rare edge with one source, in order.
    rare_edges: OnceCell<Vec<(Node, Node, Wide)>>,
}

const UNSEEN: u32 = u32::MAX - 1;
const SOLVED: u32 = u32::MAX;

struct Visit {
    node: Node,
    /// The next edge to follow.
    edge: usize,
    /// The least place of a source that it is known to reach.
    low: u32,
    /// The sum of the edges so far, which is of use if it is in no cycle.
    sum: Wide,
}

impl Equations {
    pub(super) fn new(semiring: Semiring) -> Self {
        let start = Vertex { weight: Wide::ONE, edges: SmallVec::new() };
        Self { semiring, nodes: vec![start], divisors: Vec::new(), walk: Walk::default() }
    }

    /// A node with no edges yet.
    #[inline]
    pub(super) fn add_node(&mut self) -> Node {
        self.nodes.push(Vertex { weight: Wide::ZERO, edges: SmallVec::new() });
        Node(self.nodes.len() as u32 - 1)
    }

    /// A node that weighs the reciprocal of its sum, or nothing if that is zero.
    pub(super) fn add_divisor(&mut self) -> Node {
        let node = self.add_node();
        self.nodes[node.index()].weight = Wide::ONE;
        self.divisors.push(node);
        node
    }

    #[inline]
    fn is_divisor(&self, node: Node) -> bool {
        self.divisors.binary_search(&node).is_ok()
    }

    #[inline]
    pub(super) fn add_edge(&mut self, target: Node, term: Term) {
        let weight = self.weigh(term);
        let vertex = &mut self.nodes[target.index()];
        vertex.weight = self.semiring.add(vertex.weight, weight);
        vertex.edges.push(term);
    }

    /// Adds to the sum of a divisor, which keeps its weight until it is solved.
    pub(super) fn add_to_divisor(&mut self, divisor: Node, term: Term) {
        self.nodes[divisor.index()].edges.push(term);
    }

    /// A node that weighs `term`.
    pub(super) fn node_for(&mut self, term: Term) -> Node {
        if term.factor == Wide::ONE && term.sources[1] == Node::START {
            return term.sources[0];
        }
        let node = self.add_node();
        self.add_edge(node, term);
        node
    }

    #[inline]
    pub(super) fn weight(&self, node: Node) -> Wide {
        self.nodes[node.index()].weight
    }

    #[inline]
    pub(super) fn weigh(&self, Term { factor, sources: [a, b] }: Term) -> Wide {
        let weight = factor * self.weight(a);
        if b == Node::START { weight } else { weight * self.weight(b) }
    }

    pub(super) fn mark(&self) -> Mark {
        Mark(self.nodes.len())
    }

    /// Drops the nodes since `mark`, which no older node has as a source.
    pub(super) fn truncate(&mut self, mark: Mark) {
        self.nodes.truncate(mark.0);
        while self.divisors.pop_if(|divisor| divisor.index() >= mark.0).is_some() {}
    }

    /// Takes away the edges into `node`.
    pub(super) fn clear(&mut self, node: Node) {
        self.nodes[node.index()] = Vertex { weight: Wide::ZERO, edges: SmallVec::new() };
    }

    /// Makes the weights of `targets` exact, and of their sources, given those from before `mark`.
    pub(super) fn solve(&mut self, mark: Mark, targets: impl Iterator<Item = Node>) -> Result<()> {
        let mut walk = std::mem::take(&mut self.walk);
        walk.rare_edges.take();
        walk.places.clear();
        walk.places.resize(self.nodes.len() - mark.0, UNSEEN);
        for target in targets {
            if walk.place(target, mark) == UNSEEN {
                self.solve_from(target, mark, &mut walk)?;
            }
        }
        self.walk = walk;
        Ok(())
    }

    fn solve_from(&mut self, target: Node, mark: Mark, walk: &mut Walk) -> Result<()> {
        let mut visit = walk.visit(target, mark);
        'visits: loop {
            for &term in &self.nodes[visit.node.index()].edges[visit.edge..] {
                let places = term.sources.map(|source| walk.place(source, mark));
                if let Some(unseen) = places.iter().position(|&place| place == UNSEEN) {
                    let inner = walk.visit(term.sources[unseen], mark);
                    walk.path.push(std::mem::replace(&mut visit, inner));
                    continue 'visits;
                }
                visit.low = visit.low.min(places[0]).min(places[1]);
                visit.sum = self.semiring.add(visit.sum, self.weigh(term));
                visit.edge += 1;
            }
            let place = walk.place(visit.node, mark);
            if visit.low >= place {
                if visit.low == SOLVED {
                    let weight = if self.is_divisor(visit.node) { reciprocal(visit.sum) } else { visit.sum };
                    self.nodes[visit.node.index()].weight = weight;
                } else {
                    self.solve_cycle(place, mark, walk)?;
                }
                for node in walk.unsolved.drain(place as usize..) {
                    walk.places[node.index() - mark.0] = SOLVED;
                }
                visit.low = SOLVED;
            }
            let Some(outer) = walk.path.pop() else { return Ok(()) };
            visit = Visit { low: outer.low.min(visit.low), ..outer };
        }
    }

    fn rare_edges(&self, mark: Mark) -> Vec<(Node, Node, Wide)> {
        let mut rare = Vec::new();
        for (target, vertex) in (mark.0 as u32..).map(Node).zip(&self.nodes[mark.0..]) {
            let edges = vertex
                .edges
                .iter()
                .filter(|term| term.sources[1] == Node::START && term.factor < Wide::new(RARE));
            rare.extend(edges.map(|term| (term.sources[0], target, term.factor)));
        }
        rare.sort_by_key(|edge| edge.0);
        rare
    }

    /// Solves the component that is unsolved from the place `first` on.
    fn solve_cycle(&mut self, first: u32, mark: Mark, walk: &Walk) -> Result<()> {
        let members = &walk.unsolved[first as usize..];
        let monomial = |term: &Term| {
            let mut monomial = Monomial { factor: term.factor, unknowns: [None; 2] };
            for source in term.sources {
                match walk.place(source, mark) {
                    SOLVED => monomial.factor = monomial.factor * self.weight(source),
                    place => monomial.unknowns = [Some(place - first), monomial.unknowns[0]],
                }
            }
            monomial
        };
        let rare_edges = walk.rare_edges.get_or_init(|| self.rare_edges(mark));
        let is_member = |node| (first..UNSEEN).contains(&walk.place(node, mark));
        let mut cycle = Cycle::default();
        for &member in members {
            let from = rare_edges[rare_edges.partition_point(|edge| edge.0 < member)..].iter();
            let exits = from.take_while(|edge| edge.0 == member).filter(|edge| !is_member(edge.1));
            let terms = self.nodes[member.index()].edges.iter().map(monomial);
            cycle.add_equation(terms, self.is_divisor(member), exits.map(|edge| edge.2).sum());
        }
        for (member, weight) in members.iter().zip(cycle.solve(self.semiring)?) {
            self.nodes[member.index()].weight = weight;
        }
        Ok(())
    }
}

impl Walk {
    #[inline]
    fn visit(&mut self, node: Node, mark: Mark) -> Visit {
        self.places[node.index() - mark.0] = self.unsolved.len() as u32;
        self.unsolved.push(node);
        Visit { node, edge: 0, low: SOLVED, sum: Wide::ZERO }
    }

    #[inline]
    fn place(&self, node: Node, mark: Mark) -> u32 {
        node.index().checked_sub(mark.0).map_or(SOLVED, |index| self.places[index])
    }
}

/// What normalising multiplies by. Nothing stays nothing, and what has no bound gets none.
pub(super) fn reciprocal(total: Wide) -> Wide {
    if total.is_zero() || total.is_infinite() { total } else { Wide::ONE / total }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The weights of nodes 1 to `count`, given edges as (target, factor, sources).
    fn solved(semiring: Semiring, count: u32, edges: &[(u32, f64, [u32; 2])]) -> Vec<f64> {
        let mut equations = Equations::new(semiring);
        let nodes: Vec<_> = (0..count).map(|_| equations.add_node()).collect();
        for &(target, factor, sources) in edges {
            equations.add_edge(Node(target), Term { factor: Wide::new(factor), sources: sources.map(Node) });
        }
        assert!(equations.solve(Mark::START, nodes.iter().copied()).is_ok());
        nodes.into_iter().map(|node| equations.weight(node).get()).collect()
    }

    fn assert_near(found: f64, expected: f64, tolerance: f64) {
        assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
    }

    #[test]
    fn an_edge_that_comes_late_reaches_all_that_follows() {
        let edges = [(1, 0.25, [0, 0]), (2, 0.5, [1, 1]), (3, 0.5, [0, 0]), (1, 0.5, [3, 0])];
        assert_eq!(solved(Semiring::Sum, 3, &edges), [0.5, 0.125, 0.5]);
        assert_eq!(solved(Semiring::Best, 3, &edges), [0.25, 0.03125, 0.5]);
    }

    #[test]
    fn a_fair_walk_leaves_by_each_end_in_proportion() {
        let mut edges = vec![(200, 1.0, [0, 0]), (1000, 0.5, [999, 0])];
        edges.extend((1..999).flat_map(|at| [(at + 1, 0.5, [at, 0]), (at, 0.5, [at + 1, 0])]));
        assert_near(solved(Semiring::Sum, 1000, &edges)[999], 0.2, 1e-11);
    }

    #[test]
    fn a_cycle_that_is_seldom_left_loses_no_digits() {
        let edges = [(1, 1.0, [0, 0]), (2, 0.3, [1, 0]), (1, 0.7 - 4e-20, [1, 0]), (1, 1.0, [2, 0])];
        let weights =
            solved(Semiring::Sum, 4, &[&edges[..], &[(3, 1e-20, [1, 0]), (4, 3e-20, [1, 0])]].concat());
        assert_near(weights[2], 0.25, 1e-14);
    }

    #[test]
    fn a_branching_process_has_its_least_solution() {
        let extinction =
            |dies: f64| solved(Semiring::Sum, 1, &[(1, dies, [0, 0]), (1, 1.0 - dies, [1, 1])])[0];
        assert_near(extinction(0.25), 1.0 / 3.0, 1e-14);
        assert_near(extinction(0.75), 1.0, 1e-14);
        assert_near(extinction(0.5), 1.0, 1e-7);
    }

    #[test]
    fn a_critical_cycle_with_rounded_weights_is_solved() {
        let edges = [(1, 0.1, [0, 0]), (1, 0.8, [2, 0]), (1, 0.1, [1, 2]), (2, 1.0, [1, 0])];
        assert_near(solved(Semiring::Sum, 2, &edges)[0], 1.0, 1e-7);
    }

    #[test]
    fn a_cycle_that_keeps_all_its_weight_is_infinite() {
        let edges = [(1, 1.0, [0, 0]), (1, 1.0, [1, 0]), (2, 1.0, [0, 0]), (2, 1.0, [2, 2])];
        assert_eq!(solved(Semiring::Sum, 2, &edges), [f64::INFINITY; 2]);
        assert_eq!(solved(Semiring::Best, 2, &edges), [1.0; 2]);
    }
}
