//! Graphs that are too large to list, whose answers are known in closed form or from another solver.

use super::*;

fn add(graph: &mut FactorGraph, scope: &[Variable], table: impl Into<Rc<Table>>) {
    let origin = graph.factors.len() as u32;
    graph.add(Factor { scope: scope.into(), table: table.into(), origin });
}

fn sparse<const N: usize>(rows: impl IntoIterator<Item = ([u32; N], f64)>, default: f64) -> Table {
    let rows = rows.into_iter().map(|(states, cost)| Row { states: states[..].into(), cost }).collect();
    Table::Sparse { rows, default }
}

fn variables(graph: &mut FactorGraph, count: usize, size: u32) -> Vec<Variable> {
    (0..count).map(|_| graph.variable(size)).collect()
}

/// The costs of up to `count` solutions within `bound`, and the structure at the end.
fn cheapest(graph: &FactorGraph, projection: &[Variable], count: usize, bound: f64) -> (Vec<f64>, Structure) {
    let (mut solutions, mut structure) = (graph.clone().into_solutions(projection), Structure::default());
    let (mut costs, mut seen) = (Vec::new(), std::collections::BTreeSet::new());
    let mut pace = |progress: &Progress| {
        structure.clone_from(progress.structure);
        ControlFlow::Continue(())
    };
    while costs.len() < count {
        let Next::Found(cost, states) = solutions.next(bound, &mut pace).unwrap() else { break };
        assert_eq!(cost, cost_of(graph, states));
        assert!(seen.insert(Vec::from_iter(projection.iter().map(|variable| states[variable.0 as usize]))));
        costs.push(cost);
    }
    (costs, structure)
}

fn grid(side: usize, size: u32, random: &mut Random) -> (FactorGraph, Vec<Variable>) {
    let mut graph = FactorGraph::default();
    let cells = variables(&mut graph, side * side, size);
    for at in 0..cells.len() {
        let neighbours = [(at % side > 0).then(|| at - 1), at.checked_sub(side)];
        for other in neighbours.into_iter().flatten() {
            let costs = (0..size * size).map(|_| f64::from(random.below(400)) / 8.0);
            add(&mut graph, &[cells[other], cells[at]], Table::Dense(costs.collect()));
        }
    }
    (graph, cells)
}

/// Random gates that may each be faulty, with the inputs and the last few outputs seen. Gives the faults.
fn circuit(gates: u32, random: &mut Random) -> (FactorGraph, Vec<Variable>) {
    let mut graph = FactorGraph::default();
    let (mut wires, faults) = (variables(&mut graph, 4, 2), variables(&mut graph, gates as usize, 2));
    let gate = |truths: u32| {
        let cost =
            |index: u32| if (truths >> (index / 4) ^ index >> 1 ^ index) & 1 == 0 { 0.0 } else { IMPOSSIBLE };
        Rc::new(Table::Dense((0..16).map(cost).collect()))
    };
    let kinds = [0b0111, 0b1110, 0b0110].map(gate);
    for &fault in &faults {
        let first = random.below(wires.len() as u32 - 1);
        let second = first + 1 + random.below(wires.len() as u32 - 1 - first);
        let scope = [wires[first as usize], wires[second as usize], fault, graph.variable(2)];
        add(&mut graph, &scope, kinds[random.below(3) as usize].clone());
        add(&mut graph, &[fault], Table::Dense(vec![0.0, f64::from(1 + random.below(2))]));
        wires.push(scope[3]);
    }
    for &wire in wires[..4].iter().chain(&wires[wires.len() * 3 / 4..]) {
        add(&mut graph, &[wire], sparse([([random.below(2)], 0.0)], IMPOSSIBLE));
    }
    (graph, faults)
}

#[test]
fn the_methods_agree_on_grids_and_circuits() {
    for (seed, _, _) in graphs(3) {
        let random = &mut Random(seed);
        for (mut graph, projection) in [grid(6, 2, random), grid(4, 3, random), circuit(40, random)] {
            let least = graph.least_cost(&mut go_on).unwrap();
            let answers = |graph: &FactorGraph| {
                let rows = graph.min_marginals(&projection[..8], &mut go_on).unwrap();
                let some: Vec<Variable> = projection.iter().copied().step_by(3).collect();
                let lists = [(&projection, IMPOSSIBLE), (&projection, least), (&some, IMPOSSIBLE)];
                (rows, lists.map(|(projection, bound)| cheapest(graph, projection, 25, bound).0))
            };
            graph.force(Some(Method::Elimination));
            let right = answers(&graph);
            for method in [Method::Search, Method::Clauses] {
                graph.force(Some(method));
                assert_eq!(answers(&graph), right, "{seed} {method:?}");
            }
        }
    }
}

#[test]
fn the_method_follows_the_structure() {
    let random = &mut Random(1);
    let method = |(graph, projection): (FactorGraph, Vec<Variable>)| {
        cheapest(&graph, &projection, 3, IMPOSSIBLE).1.method
    };
    assert_eq!(method(grid(5, 2, random)), Method::Elimination);
    assert_eq!(method(grid(18, 2, random)), Method::Search);

    // Twelve neighbours take different colours, and each dislikes one.
    let mut graph = FactorGraph::default();
    let nodes = variables(&mut graph, 12, 12);
    let differ = Rc::new(sparse((0..12).map(|colour| ([colour, colour], IMPOSSIBLE)), 0.0));
    for (at, &node) in nodes.iter().enumerate() {
        nodes[..at].iter().for_each(|&other| add(&mut graph, &[other, node], differ.clone()));
        add(&mut graph, &[node], sparse([([at as u32], 1.0)], 0.0));
    }
    assert_eq!(method((graph, nodes)), Method::Clauses);
}

#[test]
fn clause_learning_refutes_the_pigeons() {
    let mut graph = FactorGraph::default();
    let pigeons = variables(&mut graph, 8, 7);
    let differ = Rc::new(sparse((0..7).map(|hole| ([hole, hole], IMPOSSIBLE)), 0.0));
    for (at, &pigeon) in pigeons.iter().enumerate() {
        pigeons[..at].iter().for_each(|&other| add(&mut graph, &[other, pigeon], differ.clone()));
    }
    let step = Log::new(&graph).run(&mut go_on, |meter| {
        let (_, components) = simplify(&graph, Goal::Least, &[true; 8], meter)?.unwrap();
        let mut cores = cores::Cores::new(components[0].problem.clone(), &[true; 8], meter)?;
        solutions::Enumerator::next(&mut cores, IMPOSSIBLE, meter)
    });
    assert_eq!(step, Ok(solutions::Step::End));
}

#[test]
fn a_state_that_trails_beyond_all_floats_can_still_win() {
    let mut graph = FactorGraph::default();
    let chain = variables(&mut graph, 4000, 2);
    let stays = Rc::new(Table::Dense(vec![0.0, IMPOSSIBLE, IMPOSSIBLE, 0.0]));
    let likes = [[1.0, 21.0], [21.0, 1.0]].map(|costs| Rc::new(Table::Dense(costs.into())));
    chain.windows(2).for_each(|pair| add(&mut graph, pair, stays.clone()));
    chain.iter().enumerate().for_each(|(at, &link)| add(&mut graph, &[link], likes[at / 2000].clone()));
    add(&mut graph, &chain[..1], Table::Dense(vec![-(0.25f64.ln()), -(0.75f64.ln())]));
    let (log_partition, rows) = graph.marginals(&chain, &mut go_on).unwrap();
    assert_close(log_partition, -44_000.0, "likelihood");
    rows.iter().for_each(|row| assert_close(row[1], 0.75, "posterior"));
    assert_eq!(graph.sample(1, &mut || 0.5, &mut go_on).unwrap(), [vec![1; 4000]]);
}

#[test]
fn a_chain_with_one_large_table_agrees_with_the_forward_algorithm() {
    const SIZE: usize = 19;
    let (mut graph, random) = (FactorGraph::default(), &mut Random(2));
    let chain = variables(&mut graph, 40, SIZE as u32);
    let mut costs = |count| Vec::from_iter((0..count).map(|_| random.cost(0)));
    let moves = costs(SIZE * SIZE);
    let shared = Rc::new(Table::Dense(moves.clone()));
    let (mut sums, mut least) = (vec![0.0; SIZE], vec![0.0; SIZE]);
    for pair in chain.windows(2) {
        let seen = costs(SIZE);
        for (goal, costs) in [(Goal::Sum, &mut sums), (Goal::Least, &mut least)] {
            let into = |to| {
                (0..SIZE)
                    .fold(IMPOSSIBLE, |sum, from| goal.either(sum, costs[from] + moves[from * SIZE + to]))
            };
            *costs = (0..SIZE).map(|to| into(to) + seen[to]).collect();
        }
        add(&mut graph, pair, shared.clone());
        add(&mut graph, &pair[1..], Table::Dense(seen));
    }
    let (log_partition, rows) = graph.marginals(&chain, &mut go_on).unwrap();
    rows[39]
        .iter()
        .zip(sums)
        .for_each(|(&got, cost)| assert_close(got, (-cost - log_partition).exp(), "posterior"));
    assert_eq!(graph.min_marginals(&chain, &mut go_on).unwrap()[39], least);
}

#[test]
fn a_count_of_many_coins_stays_sparse() {
    let mut graph = FactorGraph::default();
    let (coins, mut count) = (variables(&mut graph, 120, 2), graph.variable(1));
    for (&coin, most) in coins.iter().zip(1..) {
        let rows = (0..2 * most).map(|index| ([index / 2, index % 2, index / 2 + index % 2], 2f64.ln()));
        let scope = [count, coin, graph.variable(most + 1)];
        add(&mut graph, &scope, sparse(rows, IMPOSSIBLE));
        count = scope[2];
    }
    graph.limit_memory(1 << 20);
    let (log_partition, rows) = graph.marginals(&[count, coins[100]], &mut go_on).unwrap();
    assert_close(log_partition, 0.0, "total");
    assert_close(rows[0][60], (1..=60).map(|k| f64::from(60 + k) / f64::from(4 * k)).product(), "half");
    assert_close(rows[1][0], 0.5, "coin");
}

#[test]
fn a_table_over_many_variables_becomes_a_chain() {
    for default in [0.0, IMPOSSIBLE] {
        let mut graph = FactorGraph::default();
        let bits = variables(&mut graph, 70, 2);
        bits.iter().for_each(|&bit| add(&mut graph, &[bit], Table::Dense(vec![0.0, 5.0])));
        // One of them at least is set.
        let first_set = |at: usize| Row {
            states: (0..70).map(|axis| if axis > at { ANY } else { u32::from(axis == at) }).collect(),
            cost: 0.0,
        };
        let rows = if default == 0.0 {
            vec![Row { cost: IMPOSSIBLE, ..first_set(70) }]
        } else {
            (0..70).map(first_set).collect()
        };
        add(&mut graph, &bits, Table::Sparse { rows, default });
        assert_close(
            graph.log_partition(&mut go_on).unwrap(),
            ((1.0 + (-5f64).exp()).powi(70) - 1.0).ln(),
            default,
        );
        let (costs, structure) = cheapest(&graph, &bits, 71, IMPOSSIBLE);
        assert_eq!((costs[0], costs[69], costs[70], structure.width), (5.0, 5.0, 10.0, 2));
    }
}

#[test]
fn states_that_no_row_names_are_merged() {
    let mut graph = FactorGraph::default();
    let towns = variables(&mut graph, 5, 400);
    for (at, &town) in towns.iter().enumerate() {
        towns[..at]
            .iter()
            .for_each(|&other| add(&mut graph, &[other, town], sparse([([7, 7], IMPOSSIBLE)], 0.0)));
    }
    graph.limit_memory(1 << 12);
    assert_close(graph.log_partition(&mut go_on).unwrap(), (404.0 * 399f64.powi(4)).ln(), "count");
}

#[test]
fn ties_outside_the_projection_are_never_listed() {
    let mut graph = FactorGraph::default();
    let (chain, signs) = (variables(&mut graph, 200, 3), variables(&mut graph, 200, 2));
    let differ = Rc::new(sparse((0..3).map(|state| ([state, state], IMPOSSIBLE)), 0.0));
    chain.windows(2).for_each(|pair| add(&mut graph, pair, differ.clone()));
    let shows = Rc::new(Table::Dense(vec![0.0, 1.0, 0.0, 2.0, 0.0, IMPOSSIBLE]));
    chain.iter().zip(&signs).for_each(|(&link, &sign)| add(&mut graph, &[link, sign], shows.clone()));
    assert_eq!(cheapest(&graph, &chain[100..101], 9, IMPOSSIBLE).0, [0.0; 3]);
    // To eliminate the chain first would tie all the signs together.
    assert_eq!(cheapest(&graph, &signs, 4, IMPOSSIBLE).0, [0.0, 1.0, 1.0, 1.0]);
}

#[test]
fn a_sum_that_is_too_wide_says_so() {
    let (mut graph, cells) = grid(12, 2, &mut Random(3));

    graph.limit_memory(1 << 15);
    let Err(Halt::TooWide(structure)) = graph.marginals(&cells, &mut go_on) else { panic!("it fits") };
    assert_eq!((structure.variables, structure.components), (144, 1));
    assert!(structure.width >= 12 && structure.entries >= 8192.0 && structure.origin.is_some());
}

#[test]
fn a_stopped_search_has_bounds_and_an_assignment() {
    let (graph, cells) = grid(16, 5, &mut Random(4));
    let mut pace = |progress: &Progress| match progress.best {
        Some((cost, states)) => {
            assert!(0.0 < progress.lower && progress.lower < cost && cost == cost_of(&graph, states));
            ControlFlow::Break(())
        }
        None => ControlFlow::Continue(()),
    };
    assert_eq!(graph.clone().into_solutions(&cells).next(IMPOSSIBLE, &mut pace), Err(Halt::Stopped));
}

#[test]
fn listed_tables_and_diagrams_agree_with_the_same_tables_written_out() {
    for (seed, _, _) in graphs(4) {
        let (mut graph, random) = (FactorGraph::default(), &mut Random(seed));
        let all: Vec<Variable> = (0..5).map(|_| graph.variable(10 + random.below(4))).collect();
        let mut written = graph.clone();
        for _ in 0..4 {
            let mut scope = all.clone();
            (0..2).for_each(|_| _ = scope.swap_remove(random.below(scope.len() as u32) as usize));
            let shape: Vec<u32> = scope.iter().map(|&variable| graph.size(variable)).collect();
            let table = random.table(&shape, 2);
            let domains: Vec<Vec<u32>> = shape.iter().map(|&size| (0..size).collect()).collect();
            let view = restrict::View {
                table: &table,
                sizes: shape.into(),
                domains: domains.iter().map(|states| &states[..]).collect(),
            };
            add(&mut written, &scope, Table::Dense(view.dense()));
            drop(view);
            add(&mut graph, &scope, table);
        }
        let [got, right] = [&graph, &written].map(|graph| graph.marginals(&all, &mut go_on).unwrap());
        assert_close(got.0, right.0, seed);
        got.1
            .concat()
            .into_iter()
            .zip(right.1.concat())
            .for_each(|(got, right)| assert_close(got, right, seed));
        let answers = |graph: &FactorGraph| {
            (graph.min_marginals(&all[..1], &mut go_on), cheapest(graph, &all[1..], 9, IMPOSSIBLE).0)
        };
        let right = answers(&written);
        variants(&graph).for_each(|(method, graph)| assert_eq!(answers(&graph), right, "{seed} {method:?}"));
    }
}

#[test]
fn a_lattice_is_as_wide_as_its_side() {
    let mut width = 0;
    let mut pace = |progress: &Progress| {
        width = progress.structure.width;
        if width > 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    assert_eq!(grid(19, 2, &mut Random(5)).0.log_partition(&mut pace), Err(Halt::Stopped));
    assert_eq!(width, 19);
}

#[test]
fn evidence_passes_through_tables_that_ignore_what_cannot_happen() {
    // `so_far or cause`, by way of a variable for the branch taken, which the second table half believes.
    let mut graph = FactorGraph::default();
    let (causes, mut so_far) = (variables(&mut graph, 5, 2), graph.variable(2));
    let gate = |count: u32, holds: fn(u32) -> bool| {
        Table::Dense((0..count).map(|at| if holds(at) { 0.0 } else { IMPOSSIBLE }).collect())
    };
    for &cause in &causes {
        let (branch, next) = (graph.variable(3), graph.variable(2));
        add(&mut graph, &[so_far, cause, branch], gate(12, |at| at % 3 == (at / 3).min(2)));
        add(
            &mut graph,
            &[branch, so_far, next],
            gate(12, |at| at % 2 == [0, 1, at / 2 % 2][at as usize / 4]),
        );
        so_far = next;
    }
    add(&mut graph, &[so_far], gate(2, |at| at == 0));
    let (costs, structure) = cheapest(&graph, &causes, 2, IMPOSSIBLE);
    assert_eq!((costs.len(), structure.variables), (1, 0));
}
