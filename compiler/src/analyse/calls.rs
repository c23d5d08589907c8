//! Cycles of calls: the strongly connected components of a call graph, by Tarjan's algorithm.

use crate::code::{Expr, Function, FunctionId, Kind, Op, Special};

/// Which functions lie on a cycle together.
pub struct Cycles {
    component: Vec<usize>,
    recursive: Vec<bool>,
    /// Every function, after all that it calls outside its own cycle.
    order: Vec<FunctionId>,
}

fn callee<X>(expr: &Expr<X>) -> Option<usize> {
    if let Kind::Op(Op::Call(FunctionId(callee)), _) = expr.kind { Some(callee) } else { None }
}

impl Cycles {
    /// The cycles of calls in any position.
    pub fn of_calls<X: Special>(functions: &[Function<X>]) -> Self {
        Self::of(functions, |function, callees| {
            function.body.each_expr(&mut |_, expr| callees.extend(callee(expr)))
        })
    }

    /// The cycles of tail calls.
    pub fn of_tail_calls<X>(functions: &[Function<X>]) -> Self {
        Self::of(functions, |function, callees| {
            function.body.tail.each_tail(&mut |expr| callees.extend(callee(expr)))
        })
    }

    fn of<X>(functions: &[Function<X>], list_callees: impl Fn(&Function<X>, &mut Vec<usize>)) -> Self {
        let mut edges = vec![Vec::new(); functions.len()];
        functions.iter().zip(&mut edges).for_each(|(function, callees)| list_callees(function, callees));
        Self::of_edges(&edges)
    }

    /// The cycles of any graph, whose nodes are numbered as if they were functions.
    pub(super) fn of_edges(edges: &[Vec<usize>]) -> Self {
        let unset = vec![UNSET; edges.len()];
        let mut tarjan =
            Tarjan { edges, depth: unset.clone(), component: unset, stack: Vec::new(), order: Vec::new() };
        (0..edges.len()).for_each(|node| _ = tarjan.visit(node));
        let Tarjan { component, order, .. } = tarjan;
        let is_recursive = |(node, callees): (usize, &Vec<usize>)| {
            callees.iter().any(|&callee| component[callee] == component[node])
        };
        Self { recursive: edges.iter().enumerate().map(is_recursive).collect(), component, order }
    }

    /// Whether the function can call itself.
    pub fn is_recursive(&self, function: FunctionId) -> bool {
        self.recursive[function.0]
    }

    /// A number that the functions of one cycle share.
    pub fn cycle(&self, function: FunctionId) -> usize {
        self.component[function.0]
    }

    /// Every function, callees first as far as cycles allow. An analysis converges fastest so.
    pub fn bottom_up(&self) -> impl Iterator<Item = FunctionId> {
        self.order.iter().copied()
    }
}

const UNSET: usize = usize::MAX;

struct Tarjan<'a> {
    edges: &'a [Vec<usize>],
    /// Where each node stands, or stood, on the stack.
    depth: Vec<usize>,
    component: Vec<usize>,
    stack: Vec<usize>,
    order: Vec<FunctionId>,
}

impl Tarjan<'_> {
    /// The lowest place on the stack that `node` reaches.
    fn visit(&mut self, node: usize) -> usize {
        if self.depth[node] != UNSET {
            return if self.component[node] == UNSET { self.depth[node] } else { UNSET };
        }
        let depth = self.stack.len();
        self.depth[node] = depth;
        self.stack.push(node);
        let lowest = self.edges[node].iter().fold(depth, |lowest, &callee| lowest.min(self.visit(callee)));
        if lowest < depth {
            return lowest;
        }
        for member in self.stack.drain(depth..).rev() {
            self.component[member] = node;
            self.order.push(FunctionId(member));
        }
        UNSET
    }
}
