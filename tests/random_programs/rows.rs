//! A ranking, worked out whole: the cost of each way in which its runs can end.
//!
//! A cost is a rank, or −1000 log10 of a weight. So costs add up along a run under either reading, and
//! the two differ only in how they join the runs that end alike.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::scheme::Outcome;
use crate::value::Value;

/// A function and the list of its arguments.
pub type Call = (Value, Value);
pub type World = Rc<BTreeMap<Call, Value>>;
/// A value with its world, or what was raised on the way.
pub type End = Outcome<(Value, World)>;
pub type Row = (End, f64);
pub type Rows = BTreeMap<End, f64>;

/// How far a rank may be from its true figure, before it is rounded.
pub const SLACK: f64 = 1e-3;

/// How a question joins runs.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Semiring {
    /// It takes the best.
    #[default]
    Ranks,
    /// It adds them up.
    Sums,
}

impl Semiring {
    pub fn join(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Sums if a.max(b).is_finite() => a.min(b) + cost(1.0 + weight((a - b).abs())),
            _ => a.min(b),
        }
    }

    /// The rows, with those that end alike joined.
    pub fn merged<K: Ord>(self, rows: impl IntoIterator<Item = (K, f64)>) -> BTreeMap<K, f64> {
        let mut merged = BTreeMap::new();
        for (end, cost) in rows {
            merged.entry(end).and_modify(|joined| *joined = self.join(*joined, cost)).or_insert(cost);
        }
        merged
    }

    /// What normalising subtracts.
    pub fn total(self, rows: &Rows) -> f64 {
        values(rows).fold(f64::INFINITY, |total, (_, cost)| self.join(total, cost))
    }

    /// An error that comes before the first value is met at once.
    pub fn normalised(self, mut rows: Rows) -> Rows {
        let total = self.total(&rows);
        rows.values_mut().for_each(|cost| *cost = (*cost - total).max(0.0));
        rows
    }
}

pub fn cost(weight: f64) -> f64 {
    -1000.0 * weight.log10()
}

pub fn weight(cost: f64) -> f64 {
    10f64.powf(-cost / 1000.0)
}

pub fn values(rows: &Rows) -> impl Iterator<Item = (&Value, f64)> {
    rows.iter().filter_map(|(end, cost)| Some((&end.as_ref().ok()?.0, *cost)))
}

pub fn errors(rows: &Rows) -> impl Iterator<Item = (&Value, f64)> {
    rows.iter().filter_map(|(end, cost)| Some((end.as_ref().err()?, *cost)))
}

pub fn shifted(rows: Rows, by: f64) -> impl Iterator<Item = Row> {
    rows.into_iter().map(move |(end, cost)| (end, cost + by))
}

/// Whether the search may reach either cost before the other.
pub fn are_tied(a: f64, b: f64) -> bool {
    (a - b).abs() < 1.0 - SLACK
}

/// The rows whose costs round to at most `rank`, unless one is too near the edge to tell.
pub fn up_to(mut rows: Rows, rank: f64) -> Option<Rows> {
    let edge = rank + 0.5;
    if rows.values().any(|cost| (cost - edge).abs() < SLACK) {
        return None;
    }
    rows.retain(|_, cost| *cost < edge);
    Some(rows)
}

/// The rows of the first `count` values, in all their worlds. It is left open which of a tie these are,
/// whether two closures are one value, and whether the search for further worlds meets an error.
pub fn first(mut rows: Rows, count: usize, has_worlds: bool) -> Option<Rows> {
    let mut ranked: Vec<_> = Semiring::Ranks.merged(values(&rows)).into_iter().collect();
    ranked.sort_by(|a, b| a.1.total_cmp(&b.1));
    if ranked.iter().any(|(value, _)| matches!(value, Value::Closure(_))) {
        return None;
    }
    let Some(&(_, last)) = ranked.get(count - 1) else { return Some(rows) };
    let cuts_a_tie = ranked.get(count).is_some_and(|next| are_tied(next.1, last));
    if cuts_a_tie || errors(&rows).any(|(_, cost)| are_tied(cost, last) || has_worlds && cost > last) {
        return None;
    }
    let kept: BTreeSet<_> = ranked[..count].iter().map(|&(value, _)| value.clone()).collect();
    rows.retain(|end, cost| end.as_ref().map_or(*cost < last, |(value, _)| kept.contains(value)));
    Some(rows)
}
