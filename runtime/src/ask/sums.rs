//! The exact probability questions, and the marginal ones.

use rustc_hash::FxHashMap;

use crate::graph::Rank;
use crate::program::standing::Standing;
use crate::raise::{Fault, Raise, Result};
use crate::search::{Row, Shared, spend};
use crate::stack::check_stack;
use crate::sums::{Goal, Sums, Tally, Wide};
use crate::value::Value;

/// The steps between two looks at the limits.
const SLICE: u64 = 4096;

/// Values with their probabilities, likeliest first.
pub(crate) type Posterior = Vec<(Value, f64)>;

/// The share of the total weight that each value has.
pub(crate) fn posterior(ranking: &Shared) -> Result<Posterior> {
    Ok(sum(ranking, Goal::Values, missing_share)?.posterior())
}

/// The share of the values that are not `#f`.
pub(crate) fn probability(ranking: &Shared) -> Result<f64> {
    let tally = sum(ranking, Goal::Values, |tally| {
        let (part, whole) = (tally.weight_of_true(), tally.total + tally.unknown);
        let [low, high] = [part, part + tally.unknown].map(|part| (part / whole).get());
        tally.is_bounded.then(|| format!("the probability is between {low} and {high}"))
    })?;
    possible(&tally).map(|()| (tally.weight_of_true() / tally.total).get())
}

/// The mean of the values.
pub(crate) fn expectation(ranking: &Shared) -> Result<f64> {
    let tally = sum(ranking, Goal::Mean, |tally| {
        Some(format!(
            "the values so far have the mean {}, and {}",
            tally.mean().ok()?.0,
            missing_share(tally)?
        ))
    })?;
    possible(&tally).and_then(|()| Ok(tally.mean()?.0))
}

/// The natural logarithm of the total weight.
pub(crate) fn log_likelihood(ranking: &Shared) -> Result<f64> {
    let tally = sum(ranking, Goal::Total, |tally| {
        let [low, high] = [tally.total, tally.total + tally.unknown].map(Wide::ln);
        match (low.is_finite(), tally.is_bounded && high.is_finite()) {
            (true, true) => Some(format!("the log-likelihood is between {low} and {high}")),
            (true, false) => Some(format!("the log-likelihood is at least {low}")),
            (false, true) => Some(format!("the log-likelihood is at most {high}")),
            (false, false) => None,
        }
    })?;
    Ok(tally.total.ln())
}

/// The posterior of each position of the values, which are lists.
pub(crate) fn marginals(ranking: &Shared) -> Result<Vec<Posterior>> {
    let mut columns = columns(posterior(ranking)?, |a, b| a + b)?;
    columns.iter_mut().for_each(|column| column.sort_by(|(_, a), (_, b)| b.total_cmp(a)));
    Ok(columns)
}

/// The ranking of each position of the values, which are lists.
pub(crate) fn marginal_ranks(ranking: &Shared) -> Result<Vec<Vec<(Value, Rank)>>> {
    let mut rows = Vec::new();
    while let Row::Found(value, rank) = ranking.row(rows.len(), Rank::INFINITE)? {
        rows.push((value, rank));
    }
    columns(rows, Rank::min)
}

/// Runs the evaluator to its end. If it is stopped, the message has the `bounds` of the latest tally.
fn sum(ranking: &Shared, goal: Goal, bounds: impl Fn(&Tally) -> Option<String>) -> Result<Tally> {
    check_stack()?;
    let (mut sums, standing) = (Sums::new(ranking, goal)?, Standing::begin("summing"));
    let mut told = None;
    loop {
        if let Some(tally) = sums.advance(SLICE)? {
            return Ok(tally);
        }
        if let Some(tally) = sums.latest().filter(|tally| told.replace(tally.unknown) != Some(tally.unknown))
        {
            bounds(tally).inspect(|bounds| standing.say(bounds));
        }
        spend(SLICE)?;
    }
}

fn missing_share(tally: &Tally) -> Option<String> {
    let share = (tally.unknown / (tally.total + tally.unknown)).get();
    let is_known = tally.is_bounded && !tally.total.is_zero() && !tally.unknown.is_infinite();
    is_known.then(|| format!("at most {share:.2e} of the probability is still to be placed"))
}

fn possible(tally: &Tally) -> Result<()> {
    if tally.total.is_zero() { Err(impossible()) } else { Ok(()) }
}

/// The error of a question that divides by a total of zero.
#[cold]
pub(crate) fn impossible() -> Raise {
    Raise::fault(Fault::Contract, "the model is impossible: the total weight of its runs is 0")
        .with_hint("every run is ruled out: is the evidence contradictory?")
}

/// For each position of the rows' values, its values in order of appearance, with their weights joined.
fn columns<T: Copy>(rows: Vec<(Value, T)>, join: fn(T, T) -> T) -> Result<Vec<Vec<(Value, T)>>> {
    let length = rows.first().map_or(0, |(first, _)| first.elements().count());
    let (mut columns, mut places) = (vec![Vec::new(); length], FxHashMap::default());
    for (row, weight) in rows {
        let found =
            row.as_list().map(|_| row.elements().count()).ok_or_else(|| Raise::contract("list?", &row))?;
        if found != length {
            let message = format_args!("the values are lists of differing lengths: {length} and {found}");
            return Err(Raise::fault(Fault::Contract, message));
        }
        for (position, (value, column)) in row.elements().zip(&mut columns).enumerate() {
            let place = *places.entry((position, value.clone())).or_insert(column.len());
            match column.get_mut(place) {
                Some((_, total)) => *total = join(*total, weight),
                None => column.push((value.clone(), weight)),
            }
        }
    }
    Ok(columns)
}
