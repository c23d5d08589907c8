//! What the graph so far says: the weight of each value, and a bound on all that is missing.
//!
//! The runs at the frontier are treated as giving one more value, *unknown*, which a caller hands
//! straight to its own table. What that weighs for the question is the most that they can add.

use num_bigint::BigInt;

use super::Wide;
use super::equations::{Mark, Term};
use super::explorer::Explorer;
use super::frontier::Work;
use super::tables::TableId;
use crate::number::to_f64;
use crate::raise::{Raise, Result};
use crate::value::Value;

/// A value that is this many times lighter than the unknown was found by the way, far ahead of its turn.
const STRAY: f64 = 1e9;

/// The values of a question, and their weights.
pub(crate) struct Tally {
    /// In the order in which they were found.
    pub(crate) rows: Vec<(Value, Wide)>,
    /// The weight of all the rows.
    pub(crate) total: Wide,
    /// The weight of the runs that have not been followed to their end.
    pub(crate) unknown: Wide,
    /// Whether nothing is known by which those runs could gain weight.
    pub(crate) is_bounded: bool,
    /// Whether those runs are sure to be infinitely many.
    pub(super) is_endless: bool,
}

impl Tally {
    /// The share of the total that each value has, likeliest first.
    pub(crate) fn posterior(mut self) -> Vec<(Value, f64)> {
        self.rows.sort_by(|(_, a), (_, b)| b.partial_cmp(a).expect("no weight is NaN"));
        let shares = self.rows.into_iter().map(|(value, weight)| (value, (weight / self.total).get()));
        // The tail of an infinite model is cut somewhere, so it may as well be where floats end.
        shares.filter(|&(_, share)| share > 0.0 || self.unknown.is_zero()).collect()
    }

    /// Whether nearly all the weight has been placed.
    pub(crate) fn is_near_end(&self) -> bool {
        self.unknown < self.total * Wide::new(1e-3)
    }

    /// The weight of the values that are not `#f`.
    pub(crate) fn weight_of_true(&self) -> Wide {
        self.rows.iter().filter(|(value, _)| value.is_true()).map(|&(_, weight)| weight).sum()
    }

    /// The mean of the values, and the greatest size of one that is no stray.
    pub(crate) fn mean(&self) -> Result<(f64, Wide)> {
        let (mut mean, mut greatest) = (0.0, Wide::ZERO);
        for (value, weight) in &self.rows {
            let x = to_f64(value).ok_or_else(|| Raise::contract("real?", value))?;
            let size = match value.get::<BigInt>() {
                Some(n) if x.is_infinite() => size_of(n),
                // Far out in an endless model, a float may overflow before its weight is seen to vanish.
                _ if x.is_infinite() && !self.unknown.is_zero() && (*weight / self.total).get() < 1e-300 => {
                    continue;
                }
                _ => Wide::new(x.abs()),
            };
            mean += x.signum() * (size * *weight / self.total).get();
            if *weight * Wide::new(STRAY) >= self.unknown {
                greatest = greatest.max(size);
            }
        }
        Ok((mean, greatest))
    }
}

/// The size of an integer that is too large for a float.
fn size_of(n: &BigInt) -> Wide {
    let dropped = n.bits() - u64::from(u64::BITS);
    let leading = u64::try_from(n.magnitude() >> dropped).expect("it has that many bits");
    Wide::new(leading as f64) * Wide::from_ln(dropped as f64 * std::f64::consts::LN_2)
}

impl Explorer {
    /// Solves the graph so far, and orders the frontier by what that shows. No dive is under way.
    pub(super) fn tally(&mut self) -> Result<Tally> {
        let tables = self.tables.unfinished.clone();
        if self.frontier.tasks().next().is_some() {
            self.add_unknown_edges(&tables);
        }
        let root = self.tables.open(TableId::ROOT);
        let nodes = root.answers.iter().map(|&(_, node)| node);
        self.equations.solve(Mark::START, nodes.chain([root.unknown]))?;
        let rows =
            root.answers.iter().map(|(answer, node)| (answer.value.clone(), self.equations.weight(*node)));
        let rows: Vec<_> = rows.filter(|(_, weight)| !weight.is_zero()).collect();
        let tally = Tally {
            total: rows
                .iter()
                .fold(Wide::ZERO, |total, &(_, weight)| self.equations.semiring.add(total, weight)),
            rows,
            unknown: self.equations.weight(root.unknown),
            is_bounded: !self.can_gain,
            is_endless: self
                .frontier
                .tasks()
                .any(|task| matches!(&task.work, Work::Descend(slope) if slope.is_endless())),
        };
        tables.iter().for_each(|&id| self.equations.clear(self.tables.open(id).unknown));
        self.reorder(&tables);
        Ok(tally)
    }

    fn add_unknown_edges(&mut self, tables: &[TableId]) {
        for task in self.frontier.tasks() {
            self.equations
                .add_edge(self.tables.open(self.frames[task.runs.frame].table).unknown, task.term());
        }
        for &id in tables {
            for index in 0..self.tables.open(id).readers.len() {
                let table = self.tables.open(id);
                let reader = &table.readers[index];
                let (term, caller) = (Term::product(reader.term.sources[0], table.unknown), reader.frame);
                self.equations.add_edge(self.tables.open(self.frames[caller].table).unknown, term);
            }
        }
    }

    /// Weighs the tasks again. A table's first caller is older than it, and younger ones are left out.
    fn reorder(&mut self, tables: &[TableId]) {
        for &id in &tables[1..] {
            let readers = std::mem::take(&mut self.tables.open(id).readers);
            let mut context = Wide::ZERO;
            for reader in &readers {
                if self.frames[reader.frame].table < id {
                    let weight = self.context(reader.frame) * self.equations.weigh(reader.term);
                    context = self.equations.semiring.add(context, weight);
                }
            }
            let table = self.tables.open(id);
            (table.readers, table.context) = (readers, context);
        }
        for task in self.frontier.take_all() {
            self.schedule(task.runs, task.work);
        }
    }
}
