//! One variable of a network, and what both formats require of its table.

use crate::value::Value;

/// A row whose sum is this near to 1 has been rounded, and one that is further off is wrong.
const ROUNDING: f64 = 0.02;
/// A row whose sum is this near to 1 is kept as it is written.
const NEGLIGIBLE: f64 = 0.0005;
/// The most probabilities in a table, and the most states of a variable.
pub(super) const MOST_ENTRIES: usize = 1 << 24;

pub(super) struct Node {
    pub name: Value,
    pub states: Vec<Value>,
    pub parents: Vec<usize>,
    /// A list of probabilities for each combination of the parents' states. The last parent's vary
    /// fastest. Empty until the table has been read.
    pub rows: Vec<Value>,
    /// Where in the file its parents are given, or until then its name.
    pub offset: usize,
}

impl Node {
    pub fn new(name: Value, states: Vec<Value>, offset: usize) -> Self {
        Self { name, states, parents: Vec::new(), rows: Vec::new(), offset }
    }
}

/// How many rows the table of `nodes[child]` has, or what is wrong with its parents.
pub(super) fn row_count(nodes: &[Node], child: usize) -> Result<usize, String> {
    let Node { name, parents, states, .. } = &nodes[child];
    let mut family = [&parents[..], &[child]].concat();
    family.sort_unstable();
    if let Some(twice) = family.windows(2).find(|two| two[0] == two[1]) {
        return Err(format!("`{}` is listed twice", nodes[twice[0]].name));
    }
    let count =
        parents.iter().fold(1_usize, |count, &parent| count.saturating_mul(nodes[parent].states.len()));
    let fits = count.saturating_mul(states.len()) <= MOST_ENTRIES;
    fits.then_some(count)
        .ok_or_else(|| format!("the table of `{name}` would have over {MOST_ENTRIES} entries"))
}

/// The list of `probabilities`, or what is wrong with them. They must add up to 0 or 1, or with
/// `may_lack` to anything between.
pub(super) fn row(probabilities: &[f64], may_lack: bool) -> Result<Value, String> {
    let sum: f64 = probabilities.iter().sum();
    let scale = match (sum - 1.0).abs() {
        _ if sum == 0.0 || may_lack && sum < 1.0 => 1.0,
        off if off <= NEGLIGIBLE => 1.0,
        off if off <= ROUNDING => sum,
        _ => return Err(format!("these probabilities add up to {sum:.3}, and not to 1")),
    };
    Ok(Value::list(probabilities.iter().map(|p| (p / scale).min(1.0).into())))
}

/// A node that is its own ancestor.
pub(super) fn on_a_cycle(nodes: &[Node]) -> Option<&Node> {
    let (mut started, mut finished) = (vec![false; nodes.len()], vec![false; nodes.len()]);
    let mut pending: Vec<_> = (0..nodes.len()).rev().collect();
    while let Some(&node) = pending.last() {
        if std::mem::replace(&mut started[node], true) {
            finished[node] = true;
            pending.pop();
            continue;
        }
        for &parent in nodes[node].parents.iter().filter(|&&parent| !finished[parent]) {
            if started[parent] {
                return Some(&nodes[parent]);
            }
            pending.push(parent);
        }
    }
    None
}
