//! Cuts a table down to the states that its variables have left, and breaks it into the smallest pieces.
//!
//! An axis whose cost adds to that of the rest splits off: `[[1, 3], [2, 4]]` is `[0, 1]` on the first
//! variable and `[1, 3]` on the second. A sparse table that is still large stays a list of its possible
//! entries, or becomes a decision diagram: a chain of small tables through new variables.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::lists::sort_by_number;
use super::meter::{Interrupt, Meter, Outcome};
use super::problem::{Entries, Goal, IMPOSSIBLE, Scope};
use super::{ANY, Row, Table};

/// A sparse table with no more entries than this is written out.
const SMALL: f64 = 1024.0;
/// How many dense entries can be visited for the price of one listed entry.
pub(super) const PRICE_OF_LISTED: f64 = 12.0;

/// A table as its variables' remaining states show it.
pub(super) struct View<'a> {
    pub table: &'a Table,
    pub sizes: Scope,
    pub domains: SmallVec<[&'a [u32]; 4]>,
}

/// Tables that add up to a given one.
#[derive(Default)]
pub(super) struct Pieces {
    pub constant: f64,
    /// The sizes of new variables. They are numbered on from the axes of the given table.
    pub fresh: Vec<u32>,
    pub parts: SmallVec<[(Scope, Entries); 1]>,
}

impl View<'_> {
    fn shape(&self) -> Scope {
        self.domains.iter().map(|states| states.len() as u32).collect()
    }

    /// The rows that can still match, with each state replaced by its place among those left.
    fn rows(&self, rows: &[Row]) -> Vec<Row> {
        let renumber = |row: &Row| {
            let mut states = row.states.clone();
            for ((state, domain), &size) in states.iter_mut().zip(&self.domains).zip(&self.sizes) {
                if *state != ANY && domain.len() < size as usize {
                    *state = domain.binary_search(state).ok()? as u32;
                }
                if domain.len() == 1 {
                    *state = ANY;
                }
            }
            Some(Row { states, cost: row.cost })
        };
        rows.iter().filter_map(renumber).collect()
    }

    /// Every remaining entry.
    pub fn dense(&self) -> Vec<f64> {
        match self.table {
            Table::Dense(costs) if self.shape() == self.sizes => costs.clone(),
            Table::Dense(costs) => {
                let mut indices = vec![0];
                for (domain, &size) in self.domains.iter().zip(&self.sizes) {
                    let mut longer = Vec::with_capacity(indices.len() * domain.len());
                    for index in indices {
                        longer.extend(domain.iter().map(|&state| index * size as usize + state as usize));
                    }
                    indices = longer;
                }
                indices.into_iter().map(|index| costs[index]).collect()
            }
            Table::Sparse { rows, default } => write_out(&self.rows(rows), *default, &self.shape()),
        }
    }

    /// The entries, less those that agree with no possible entry of `other`, if there are such.
    /// `axes` gives the place here of each of its axes, or [`ANY`].
    pub fn semijoin(&self, other: &View, axes: &[u32]) -> Option<Vec<f64>> {
        let (shape, other_shape, mut costs) = (self.shape(), other.shape(), self.dense());
        let mut agrees = vec![false; costs.len()];
        for (index, _) in other.dense().into_iter().enumerate().filter(|entry| entry.1 < IMPOSSIBLE) {
            let mut cube = Scope::from_elem(ANY, shape.len());
            let shared = axes.iter().zip(states_at(index, &other_shape)).filter(|(axis, _)| **axis != ANY);
            shared.for_each(|(&axis, state)| cube[axis as usize] = state);
            each_index(&cube, &shape, 0, &mut |index| agrees[index] = true);
        }
        let lost = costs.iter_mut().zip(agrees).filter(|(cost, agrees)| !agrees && **cost < IMPOSSIBLE);
        let mut changed = false;
        lost.for_each(|(cost, _)| (*cost, changed) = (IMPOSSIBLE, true));
        changed.then_some(costs)
    }

    /// For each axis that has states in no possible entry, the other states.
    pub fn supported(&self) -> SmallVec<[Option<Scope>; 4]> {
        let shape = self.shape();
        let keep = |axis: usize, supported: &dyn Fn(usize) -> bool| {
            let states = self.domains[axis].iter().enumerate().filter(|&(place, _)| supported(place));
            (!(0..shape[axis] as usize).all(supported)).then(|| states.map(|(_, &state)| state).collect())
        };
        let Table::Sparse { rows, default } = self.table else {
            let costs = self.dense();
            let mut stride = costs.len();
            let scan = |axis: usize| {
                let block = stride.max(1);
                stride /= shape[axis].max(1) as usize;
                let has = |slice: &[f64]| slice.iter().any(|&cost| cost < IMPOSSIBLE);
                keep(axis, &|place| costs.chunks(block).any(|block| has(&block[place * stride..][..stride])))
            };
            return (0..shape.len()).map(scan).collect();
        };
        // Under a possible default, a state is lost once impossible rows cover its whole slice.
        let open = *default < IMPOSSIBLE;
        let mut rows = self.rows(rows);
        rows.retain(|row| (row.cost == IMPOSSIBLE) == open);
        let scan = |axis: usize| {
            if !open {
                if rows.iter().any(|row| row.states[axis] == ANY) {
                    return None;
                }
                let mut places: Scope = rows.iter().map(|row| row.states[axis]).collect();
                sort_by_number(&mut places, |&place| place.into());
                places.dedup();
                return Some(places.iter().map(|&place| self.domains[axis][place as usize]).collect());
            }
            let slice = volume(&shape) / f64::from(shape[axis]);
            if volume(&shape) > 2f64.powi(52) {
                return None;
            }
            let (mut everywhere, mut covered) = (0.0, vec![0.0; shape[axis] as usize]);
            for row in &rows {
                match row.states[axis] {
                    ANY => everywhere += cube_volume(row, &shape) / f64::from(shape[axis]),
                    place => covered[place as usize] += cube_volume(row, &shape),
                }
            }
            keep(axis, &|place| everywhere + covered[place] < slice)
        };
        (0..shape.len()).map(scan).collect()
    }

    pub fn pieces(&self, goal: Goal, meter: &mut Meter) -> Outcome<Pieces> {
        let shape = self.shape();
        let mut axes: Scope = (0..shape.len() as u32).filter(|&axis| shape[axis as usize] > 1).collect();
        let select =
            |axes: &Scope, all: &Scope| -> Scope { axes.iter().map(|&axis| all[axis as usize]).collect() };
        let Table::Sparse { rows, default } = self.table else {
            let costs = self.dense();
            meter.spend(200 + 3 * costs.len())?;
            return Ok(split(goal, costs, select(&axes, &shape), axes));
        };
        meter.spend(200 + 30 * rows.len())?;
        let mut rows = self.rows(rows);
        rows.retain(|row| row.cost != *default);
        axes.retain(|axis| rows.iter().any(|row| row.states[*axis as usize] != ANY));
        rows.iter_mut().for_each(|row| row.states = select(&axes, &row.states));
        let (arity, shape) = (shape.len() as u32, select(&axes, &shape));

        let dense = volume(&shape);
        let listed = match *default == IMPOSSIBLE && dense > SMALL && dense < 2f64.powi(62) {
            true => PRICE_OF_LISTED * rows.iter().map(|row| cube_volume(row, &shape)).sum::<f64>(),
            false => f64::INFINITY,
        };
        let (price, room) = (dense.min(listed), meter.log.room.max(1e6));
        if price > SMALL && shape.len() > 2 {
            let budget = (price / 2.0).min(room) / PRICE_OF_LISTED;
            if let Some(pieces) = diagram(&rows, *default, &shape, &axes, arity, budget, meter)? {
                return Ok(pieces);
            }
        }
        if dense.min(listed / PRICE_OF_LISTED * 2.0) > room {
            return Err(Interrupt::TooWide);
        }
        meter.spend(price as usize)?;
        if dense <= listed && dense <= room {
            return Ok(split(goal, write_out(&rows, *default, &shape), shape, axes));
        }
        let mut entries = Vec::new();
        rows.iter()
            .for_each(|row| each_index(&row.states, &shape, 0, &mut |index| entries.push((index, row.cost))));
        Ok(Pieces { parts: smallvec![(axes, Entries::listing(entries))], ..Pieces::default() })
    }
}

pub(super) fn volume(shape: &[u32]) -> f64 {
    shape.iter().map(|&size| f64::from(size)).product()
}

fn cube_volume(row: &Row, shape: &[u32]) -> f64 {
    row.states
        .iter()
        .zip(shape)
        .filter(|(state, _)| **state == ANY)
        .map(|(_, &size)| f64::from(size))
        .product()
}

/// Visits the index of each entry that matches `states`, after the axes that `index` already covers.
pub(super) fn each_index(states: &[u32], shape: &[u32], mut index: usize, visit: &mut impl FnMut(usize)) {
    for (axis, (&state, &size)) in states.iter().zip(shape).enumerate() {
        index *= size as usize;
        if state == ANY {
            let (states, shape) = (&states[axis + 1..], &shape[axis + 1..]);
            return (0..size as usize).for_each(|state| each_index(states, shape, index + state, visit));
        }
        index += state as usize;
    }
    visit(index);
}

/// The states of the entry at `index`.
pub(super) fn states_at(mut index: usize, shape: &[u32]) -> Scope {
    let mut states = Scope::from_slice(shape);
    for state in states.iter_mut().rev() {
        (*state, index) = ((index % *state as usize) as u32, index / *state as usize);
    }
    states
}

fn write_out(rows: &[Row], default: f64, shape: &[u32]) -> Vec<f64> {
    let mut costs = vec![default; volume(shape) as usize];
    rows.iter().for_each(|row| each_index(&row.states, shape, 0, &mut |index| costs[index] = row.cost));
    costs
}

/// Splits off every axis whose cost does not depend on the others, and drops what is constant.
pub(super) fn split(goal: Goal, mut costs: Vec<f64>, mut shape: Scope, mut axes: Scope) -> Pieces {
    // Ranks are exact. Logarithms of weights are not.
    let tolerance = if goal == Goal::Sum { 4e-15 } else { 0.0 };
    let same = |a: f64, b: f64| a == b || (a - b).abs() <= tolerance * (1.0 + a.abs().min(b.abs()));
    let mut pieces = Pieces::default();
    let mut stride = 1;
    for axis in (0..shape.len()).rev() {
        let Some(anchor) = costs.iter().position(|&cost| cost < IMPOSSIBLE) else {
            return Pieces { constant: IMPOSSIBLE, ..Pieces::default() };
        };
        if shape.len() == 1 {
            break;
        }
        let size = shape[axis] as usize;
        let start = anchor - anchor / stride % size * stride;
        let line: SmallVec<[f64; 8]> = (0..size).map(|state| costs[start + state * stride]).collect();
        let best = (0..size).min_by(|&a, &b| line[a].total_cmp(&line[b])).expect("a variable has states");
        let extra = |state: usize| line[state] - line[best];
        let adds_up = |block: &[f64]| {
            let base = &block[best * stride..][..stride];
            let mut slices = block.chunks(stride).enumerate();
            slices.all(|(state, slice)| {
                slice.iter().zip(base).all(|(&cost, &base)| same(cost, base + extra(state)))
            })
        };
        if !costs.chunks(size * stride).all(adds_up) {
            stride *= size;
            continue;
        }
        if !(0..size).all(|state| same(extra(state), 0.0)) {
            pieces.parts.push((smallvec![axes[axis]], (0..size).map(extra).collect()));
        }
        costs = costs
            .chunks(size * stride)
            .flat_map(|block| &block[best * stride..][..stride])
            .copied()
            .collect();
        shape.remove(axis);
        axes.remove(axis);
    }
    if costs.iter().all(|&cost| same(cost, costs[0])) {
        pieces.constant = costs[0];
    } else {
        pieces.parts.push((axes, Entries { values: costs.into(), listed: None }));
    }
    pieces
}

/// The rows as a decision diagram of at most `budget` edges. Each level's node is a new variable, which
/// stands for the ends of the rows that still match.
fn diagram(
    rows: &[Row],
    default: f64,
    shape: &[u32],
    axes: &[u32],
    first_fresh: u32,
    mut budget: f64,
    meter: &mut Meter,
) -> Outcome<Option<Pieces>> {
    // A row's end is a state and a shorter end, or at last its cost. Equal ends have one number.
    let (mut ends, mut numbers) = (Vec::new(), FxHashMap::default());
    let mut intern = |end: (u32, u64)| {
        *numbers.entry(end).or_insert_with(|| {
            ends.push(end);
            ends.len() as u64 - 1
        })
    };
    let whole =
        |row: &Row| row.states.iter().rev().fold(row.cost.to_bits(), |rest, &state| intern((state, rest)));
    let mut nodes: Vec<Vec<u64>> = vec![rows.iter().map(whole).collect()];
    let mut pieces = Pieces::default();
    for (level, &size) in shape.iter().enumerate() {
        budget -= nodes.len() as f64 * f64::from(size);
        if budget < 0.0 {
            return Ok(None);
        }
        let mut scope: Scope = smallvec![axes[level]];
        if level > 0 {
            scope.insert(0, first_fresh + level as u32 - 1);
            pieces.fresh.push(nodes.len() as u32);
        }
        let mut successors: Vec<Vec<u64>> = vec![Vec::new(); nodes.len() * size as usize];
        for (node, successors) in nodes.iter().zip(successors.chunks_mut(size as usize)) {
            meter.spend(50 * (node.len() + size as usize))?;
            for &end in node {
                match ends[end as usize] {
                    (ANY, rest) => successors.iter_mut().for_each(|successor| successor.push(rest)),
                    (state, rest) => successors[state as usize].push(rest),
                }
            }
        }
        if level + 1 == shape.len() {
            let costs =
                successors.iter().map(|rest| rest.first().map_or(default, |&bits| f64::from_bits(bits)));
            pieces.parts.push((scope, costs.collect()));
            break;
        }
        let (mut places, mut edges) = (FxHashMap::default(), Vec::new());
        nodes.clear();
        for (edge, mut successor) in successors.into_iter().enumerate() {
            if !successor.is_empty() || default < IMPOSSIBLE {
                sort_by_number(&mut successor, |&end| end);
                let place = *places.entry(successor).or_insert_with_key(|successor| {
                    nodes.push(successor.clone());
                    nodes.len() - 1
                });
                edges.push((edge, place));
            }
        }
        scope.push(first_fresh + level as u32);
        let entries = edges.into_iter().map(|(edge, place)| (edge * nodes.len() + place, 0.0));
        pieces.parts.push((scope, Entries::listing(entries.collect())));
    }
    Ok(Some(pieces))
}
