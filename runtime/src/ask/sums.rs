//! The exact probability questions, and the marginal ones.

use rustc_hash::FxHashMap;

use super::race::{Winner, race};
use crate::graph::Rank;
use crate::ground::{Grounded, Halt, Pace, Semiring};
use crate::number::to_f64;
use crate::program::standing::Standing;
use crate::raise::{Fault, Raise, Result};
use crate::search::{Shared, spend};
use crate::sums::{Goal, Sums, Tally, Wide};
use crate::value::Value;

/// How many turns the states take for each of their usual ones, in a model like a grammar, or
/// near the end.
const MORE_TURNS: u64 = 64;

/// Values with their probabilities, likeliest first.
pub(crate) type Posterior = Vec<(Value, f64)>;

/// The share of the total weight that each value has.
pub(crate) fn posterior(ranking: &Shared) -> Result<Posterior> {
    Ok(match sum(ranking, Goal::Values, missing_share, &mut Grounded::posterior)? {
        Winner::States(tally) => tally.posterior(),
        Winner::Factors(rows) => rows,
    })
}

/// The share of the values that are not `#f`.
pub(crate) fn probability(ranking: &Shared) -> Result<f64> {
    let bounds = |tally: &Tally| {
        let (part, whole) = (tally.weight_of_true(), tally.total + tally.unknown);
        let [low, high] = [part, part + tally.unknown].map(|part| (part / whole).get());
        tally.is_bounded.then(|| format!("the probability is between {low} and {high}"))
    };
    match sum(ranking, Goal::Values, bounds, &mut Grounded::posterior)? {
        Winner::States(tally) => possible(&tally).map(|()| (tally.weight_of_true() / tally.total).get()),
        Winner::Factors(rows) => mean(&rows, |value| Some(value.is_true().into())),
    }
}

/// The mean of the values.
pub(crate) fn expectation(ranking: &Shared) -> Result<f64> {
    let bounds = |tally: &Tally| {
        Some(format!(
            "the values so far have the mean {}, and {}",
            tally.mean().ok()?.0,
            missing_share(tally)?
        ))
    };
    match sum(ranking, Goal::Mean, bounds, &mut Grounded::posterior)? {
        Winner::States(tally) => possible(&tally).and_then(|()| Ok(tally.mean()?.0)),
        Winner::Factors(rows) => mean(&rows, to_f64),
    }
}

fn mean(rows: &Posterior, number: impl Fn(&Value) -> Option<f64>) -> Result<f64> {
    let add = |sum, (value, share): &(Value, f64)| {
        Ok(sum + share * number(value).ok_or_else(|| Raise::contract("real?", value))?)
    };
    if rows.is_empty() { Err(impossible()) } else { rows.iter().try_fold(0.0, add) }
}

/// The natural logarithm of the total weight.
pub(crate) fn log_likelihood(ranking: &Shared) -> Result<f64> {
    let bounds = |tally: &Tally| {
        let [low, high] = [tally.total, tally.total + tally.unknown].map(Wide::ln);
        match (low.is_finite(), tally.is_bounded && high.is_finite()) {
            (true, true) => Some(format!("the log-likelihood is between {low} and {high}")),
            (true, false) => Some(format!("the log-likelihood is at least {low}")),
            (false, true) => Some(format!("the log-likelihood is at most {high}")),
            (false, false) => None,
        }
    };
    Ok(match sum(ranking, Goal::Total, bounds, &mut |model, pace| model.log_likelihood(pace))? {
        Winner::States(tally) => tally.total.ln(),
        Winner::Factors(logarithm) => logarithm,
    })
}

/// The posterior of each position of the values, which are lists.
pub(crate) fn marginals(ranking: &Shared) -> Result<Vec<Posterior>> {
    let mut columns = match sum(ranking, Goal::Values, missing_share, &mut Grounded::marginals)? {
        Winner::States(tally) => columns(tally.posterior(), |a, b| a + b)?,
        Winner::Factors(columns) => return Ok(columns),
    };
    columns.iter_mut().for_each(|column| column.sort_by(|(_, a), (_, b)| b.total_cmp(a)));
    Ok(columns)
}

/// The ranking of each position of the values, which are lists.
pub(crate) fn marginal_ranks(ranking: &Shared) -> Result<Vec<Vec<(Value, Rank)>>> {
    let ranked =
        |column: Vec<_>| column.into_iter().map(|(value, cost)| (value, Rank::from_cost(cost))).collect();
    match race(ranking, Semiring::Ranks, &mut |steps| ranking.search_on(steps), &mut Grounded::marginals)? {
        Winner::States(rows) => columns(rows, Rank::min),
        Winner::Factors(columns) => Ok(columns.into_iter().map(ranked).collect()),
    }
}

/// So many independent draws from the posterior, if the model can be grounded, or else its posterior.
pub(crate) fn draws(
    ranking: &Shared,
    count: usize,
    uniform: &mut dyn FnMut() -> f64,
) -> Result<std::result::Result<Vec<Value>, Posterior>> {
    Ok(
        match sum(ranking, Goal::Values, missing_share, &mut |model, pace| model.draws(count, uniform, pace))?
        {
            Winner::States(tally) => Err(tally.posterior()),
            Winner::Factors(draws) => Ok(draws),
        },
    )
}

/// Sums by states or by `factors`. If it is stopped, the message has the `bounds` of the latest tally.
fn sum<F>(
    ranking: &Shared,
    goal: Goal,
    bounds: impl Fn(&Tally) -> Option<String>,
    factors: &mut dyn FnMut(Grounded, Pace) -> std::result::Result<F, Halt>,
) -> Result<Winner<Tally, F>> {
    let (mut sums, mut standing, mut told) = (None, None, None);
    let states = &mut |steps| {
        let sums = match &mut sums {
            Some(sums) => sums,
            None => sums.insert(Sums::new(ranking, goal)?),
        };
        for turn in 1.. {
            if let Some(tally) = sums.advance(steps)? {
                return Ok(Some(tally));
            }
            let news = sums.latest().filter(|tally| told.replace(tally.unknown) != Some(tally.unknown));
            news.and_then(&bounds)
                .inspect(|bounds| standing.get_or_insert_with(|| Standing::begin("summing")).say(bounds));
            // The total of a grammar is the inside algorithm, which factors cannot better.
            let is_sure = sums.is_parsing() && goal == Goal::Total;
            let is_promising = sums.is_parsing() || sums.latest().is_some_and(Tally::is_near_end);
            if !is_sure && (!is_promising || turn >= MORE_TURNS) {
                break;
            }
            spend(steps)?;
        }
        Ok(None)
    };
    race(ranking, Semiring::Sums, states, factors)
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
