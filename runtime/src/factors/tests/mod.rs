//! Every solver and question against brute force, on seeded random graphs.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use super::*;

mod large;

/// The graph as it is, with each method forced, and with no room to eliminate.
fn variants(graph: &FactorGraph) -> impl Iterator<Item = ((Option<Method>, usize), FactorGraph)> {
    let forced =
        [Method::Elimination, Method::Search, Method::Clauses].map(|method| (Some(method), graph.memory));
    [(None, graph.memory), (None, 0)]
        .into_iter()
        .chain(forced)
        .map(|(forced, memory)| ((forced, memory), FactorGraph { forced, memory, ..graph.clone() }))
}

fn go_on(_: &Progress) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

/// SplitMix64.
struct Random(u64);

impl Random {
    fn below(&mut self, count: u32) -> u32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % u64::from(count)) as u32
    }

    fn uniform(&mut self) -> f64 {
        f64::from(self.below(1 << 30)) / f64::from(1 << 30)
    }

    fn cost(&mut self, style: u32) -> f64 {
        match (style, self.below(12)) {
            (0..3, 0) | (1, 1..4) => IMPOSSIBLE,
            (2, 1..9) => 0.0,
            (3, _) => f64::from(self.below(4096)) / 1024.0,
            (4, _) => f64::from(self.below(4) * 300),
            _ => f64::from(self.below(4)),
        }
    }

    /// Disjoint rows: some leaves of a random decision tree.
    fn rows(&mut self, shape: &[u32], states: &mut SmallVec<[u32; 4]>, style: u32, rows: &mut Vec<Row>) {
        let axis = self.below(shape.len() as u32 + 1) as usize;
        if axis == shape.len() || states[axis] != ANY {
            return rows.push(Row { states: states.clone(), cost: self.cost(style) });
        }
        for state in 0..shape[axis] {
            if self.below(shape[axis] + 1) < 3 {
                states[axis] = state;
                self.rows(shape, states, style, rows);
            }
        }
        states[axis] = ANY;
    }

    fn table(&mut self, shape: &[u32], style: u32) -> Table {
        let volume = shape.iter().product::<u32>();
        match (self.below(5), shape.split_last()) {
            (0, Some((&last, _))) => {
                let results: Vec<u32> = (0..volume / last).map(|_| self.below(last)).collect();
                let row = |(result, mut index): (&u32, u32)| {
                    let mut states = SmallVec::from_elem(*result, shape.len());
                    for axis in (0..shape.len() - 1).rev() {
                        (states[axis], index) = (index % shape[axis], index / shape[axis]);
                    }
                    Row { states, cost: 0.0 }
                };
                Table::Sparse { rows: results.iter().zip(0..).map(row).collect(), default: IMPOSSIBLE }
            }
            (1 | 2, _) => {
                let mut rows = Vec::new();
                self.rows(shape, &mut SmallVec::from_elem(ANY, shape.len()), style, &mut rows);
                Table::Sparse { rows, default: if self.below(3) == 0 { IMPOSSIBLE } else { 0.0 } }
            }
            _ => Table::Dense((0..volume).map(|_| self.cost(style)).collect()),
        }
    }

    /// A graph with few enough assignments to list, and some of its variables.
    fn graph(&mut self) -> (FactorGraph, Vec<Variable>) {
        let mut graph = FactorGraph::default();
        let (largest, room, style) =
            ([2, 2, 3, 4, 9, 30][self.below(6) as usize], 4 << self.below(11), self.below(5));
        while graph.sizes.iter().product::<u32>() * 2 <= room {
            let size = if self.below(12) == 0 { 1 } else { 2 + self.below(largest - 1) };
            graph.variable(size.min(2 * room / graph.sizes.iter().product::<u32>()));
        }
        let count = graph.sizes.len() as u32;
        let mut tables: BTreeMap<Vec<u32>, Rc<Table>> = BTreeMap::new();
        for origin in 0..self.below(2 * count + 2) {
            let mut scope: SmallVec<[Variable; 4]> = SmallVec::new();
            for _ in 0..[0, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 30][self.below(12) as usize] {
                scope.extend(Some(Variable(self.below(count))).filter(|variable| !scope.contains(variable)));
            }
            let shape: Vec<u32> = scope.iter().map(|&variable| graph.size(variable)).collect();
            if !tables.contains_key(&shape) || self.below(3) > 0 {
                tables.insert(shape.clone(), Rc::new(self.table(&shape, style)));
            }
            graph.add(Factor { scope, table: tables[&shape].clone(), origin });
        }
        let share = self.below(5);
        (graph, (0..count).filter(|_| self.below(4) < share).map(Variable).collect())
    }
}

fn cost_of(graph: &FactorGraph, states: &[u32]) -> f64 {
    let cost = |factor: &Factor| {
        let own = factor.scope.iter().map(|variable| (states[variable.0 as usize], graph.size(*variable)));
        match &*factor.table {
            Table::Dense(costs) => costs[own.fold(0, |index, (state, size)| index * size + state) as usize],
            Table::Sparse { rows, default } => {
                let matches = |row: &&Row| {
                    own.clone().zip(&row.states).all(|((own, _), &state)| state == ANY || state == own)
                };
                rows.iter().find(matches).map_or(*default, |row| row.cost)
            }
        }
    };
    graph.factors.iter().map(cost).sum()
}

/// Every possible assignment, with its cost.
fn brute_force(graph: &FactorGraph) -> Vec<(Vec<u32>, f64)> {
    let assignment = |mut index: u32| {
        let states: Vec<u32> = graph.sizes.iter().map(|&size| (index % size, index /= size).0).collect();
        let cost = cost_of(graph, &states);
        (cost < IMPOSSIBLE).then_some((states, cost))
    };
    (0..graph.sizes.iter().product()).filter_map(assignment).collect()
}

/// The cost of all assignments, and of those with each state of each variable.
fn costs_by_state(graph: &FactorGraph, variables: &[Variable], goal: Goal) -> (f64, Vec<Vec<f64>>) {
    let mut rows: Vec<Vec<f64>> =
        variables.iter().map(|&v| vec![IMPOSSIBLE; graph.size(v) as usize]).collect();
    let mut total = IMPOSSIBLE;
    for (states, cost) in brute_force(graph) {
        total = goal.either(total, cost);
        for (row, variable) in rows.iter_mut().zip(variables) {
            let entry = &mut row[states[variable.0 as usize] as usize];
            *entry = goal.either(*entry, cost);
        }
    }
    (total, rows)
}

/// Seeded graphs: `count` of them, times `RKSC_TEST_SCALE` if that is set.
fn graphs(count: u64) -> impl Iterator<Item = (u64, FactorGraph, Vec<Variable>)> {
    let count = count * std::env::var("RKSC_TEST_SCALE").map_or(1, |text| text.parse().unwrap());
    (0..count)
        .map(|seed| (seed, Random(seed).graph()))
        .map(|(seed, (graph, variables))| (seed, graph, variables))
}

#[track_caller]
fn assert_close(got: f64, right: f64, case: impl std::fmt::Debug) {
    assert!(
        got == right || (got - right).abs() < 1e-9 * right.abs().max(1.0) && right.is_finite(),
        "{case:?}: {got} for {right}"
    );
}

#[test]
fn sums_agree_with_brute_force() {
    for (seed, graph, variables) in graphs(200) {
        let (total, costs) = costs_by_state(&graph, &variables, Goal::Sum);
        let (log_partition, rows) = graph.marginals(&variables, &mut go_on).unwrap();
        assert_close(log_partition, -total, seed);
        assert_close(graph.log_partition(&mut go_on).unwrap(), -total, seed);
        for (got, cost) in rows.concat().into_iter().zip(costs.concat()) {
            assert_close(got, if cost < IMPOSSIBLE { (total - cost).exp() } else { 0.0 }, seed);
        }
    }
}

#[test]
fn samples_follow_the_marginals() {
    for (seed, graph, variables) in graphs(20) {
        let (log_partition, rows) = graph.marginals(&variables, &mut go_on).unwrap();
        let mut random = Random(seed);
        let samples = graph.sample(1000, &mut || random.uniform(), &mut go_on).unwrap();
        assert_eq!(samples.len(), if log_partition.is_finite() { 1000 } else { 0 });
        assert!(samples.iter().all(|states| cost_of(&graph, states) < IMPOSSIBLE), "{seed}");
        for (variable, row) in variables.iter().zip(rows) {
            for (probability, state) in row.into_iter().zip(0..) {
                let hits = samples.iter().filter(|states| states[variable.0 as usize] == state).count();
                assert!((hits as f64 / 1000.0 - probability).abs() < 0.09, "{seed}");
            }
        }
    }
}

#[test]
fn least_costs_agree_with_brute_force() {
    for (seed, graph, variables) in graphs(80) {
        let (least, rows) = costs_by_state(&graph, &variables, Goal::Least);
        for (method, graph) in variants(&graph) {
            assert_eq!(graph.least_cost(&mut go_on), Ok(least), "{seed} {method:?}");
            assert_eq!(graph.min_marginals(&variables, &mut go_on).unwrap(), rows, "{seed} {method:?}");
        }
    }
}

#[test]
fn solutions_come_in_order_and_once_each_whatever_the_bounds_and_stops() {
    for (seed, graph, variables) in graphs(80) {
        let project =
            |states: &[u32]| -> Vec<u32> { variables.iter().map(|v| states[v.0 as usize]).collect() };
        let mut all = BTreeMap::new();
        for (states, cost) in brute_force(&graph) {
            let least = all.entry(project(&states)).or_insert(cost);
            *least = cost.min(*least);
        }
        let mut costs: Vec<f64> = all.values().copied().collect();
        costs.sort_by(f64::total_cmp);
        for (method, graph) in variants(&graph) {
            let (mut random, mut left, mut given, mut stops) = (Random(seed), all.clone(), 0, 0);
            let mut solutions = graph.clone().into_solutions(&variables);
            while given < 60 {
                let due = costs.get(given).copied().unwrap_or(IMPOSSIBLE);
                let bound = [IMPOSSIBLE, due, due.min(5.0) - 0.5, due + 1.0][random.below(4) as usize];
                let mut pace = |_: &Progress| {
                    if stops < 20 && random.below(4) == 0 {
                        ControlFlow::Break(())
                    } else {
                        ControlFlow::Continue(())
                    }
                };
                match solutions.next(bound, &mut pace) {
                    Ok(Next::Found(cost, states)) => {
                        assert!(
                            cost == due && cost <= bound && cost == cost_of(&graph, states),
                            "{seed} {method:?}"
                        );
                        assert_eq!(left.remove(&project(states)), Some(cost), "{seed} {method:?}");
                        given += 1;
                    }
                    Ok(Next::Beyond(floor)) => assert!(bound < floor && floor <= due, "{seed} {method:?}"),
                    Ok(Next::End) => break,
                    Err(Halt::Stopped) => stops += 1,
                    Err(halt) => panic!("{seed} {method:?}: {halt:?}"),
                }
            }
            assert_eq!(given, costs.len().min(60), "{seed} {method:?}");
        }
    }
}
