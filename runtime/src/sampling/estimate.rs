//! What chains have counted in; the shares of the values, and how far to trust them, out.

use std::fmt;

use super::chain::{Acceptance, Effort};
use super::diagnostics::{Mixing, mixing};
use super::tally::Tally;
use crate::explain::Traces;
use crate::explain::figures::Figure;
use crate::explain::tables::draw;
use crate::number::to_f64;
use crate::value::Value;

/// The diagnostics look at this many of the likeliest values, and of the elements of a list.
const WATCHED: usize = 8;
/// Above this R-hat the chains disagree, and below this effective size they are too short.
const DOUBTFUL: Mixing = Mixing { r_hat: 1.05, effective: 100.0 };

/// What some chains have counted. With values of a host's own type, it can cross threads.
pub(crate) struct Record<T = Value> {
    pub(super) values: Vec<T>,
    pub(super) chains: Vec<Counts>,
}

/// What one chain has been at each count.
#[derive(Default)]
pub(super) struct Counts {
    /// The position of its value.
    pub(super) positions: Vec<u32>,
    /// Its log weight.
    pub(super) scores: Vec<f64>,
    pub(super) acceptance: [Acceptance; 2],
}

/// What the chains have found.
pub(crate) struct Estimate {
    /// The values and their shares, likeliest first.
    pub(crate) shares: Vec<(Value, f64)>,
    /// The share of the built-in moves that was accepted.
    pub(crate) acceptance: f64,
    /// The same for the proposer's.
    proposer_acceptance: Option<f64>,
    /// The worst R-hat of the log weight and of the values.
    pub(crate) r_hat: f64,
    /// Their least effective sample size.
    pub(crate) effective: f64,
    chains: usize,
    steps: u64,
}

#[cfg(feature = "host")]
impl<T> Record<T> {
    pub(crate) fn map<U, Error>(self, convert: impl Fn(&T) -> Result<U, Error>) -> Result<Record<U>, Error> {
        Ok(Record { values: self.values.iter().map(convert).collect::<Result<_, _>>()?, chains: self.chains })
    }
}

impl Record {
    /// The record of all of these chains.
    #[cfg(feature = "host")]
    pub(crate) fn joined(records: Vec<Self>) -> Self {
        let (mut tally, mut chains) = (Tally::default(), Vec::new());
        for record in records {
            let positions: Vec<_> = record.values.iter().map(|value| tally.add(value, 0.0)).collect();
            for mut counts in record.chains {
                counts.positions.iter_mut().for_each(|position| *position = positions[*position as usize]);
                chains.push(counts);
            }
        }
        Self { values: tally.into_values(), chains }
    }

    pub(crate) fn estimate(self, effort: &Effort) -> Estimate {
        let (chains, mut rows) =
            (self.chains, self.values.into_iter().map(|value| (value, 0.0)).collect::<Vec<_>>());
        let counts = chains.iter().map(|chain| chain.positions.len()).sum::<usize>() as f64;
        chains
            .iter()
            .flat_map(|chain| &chain.positions)
            .for_each(|&position| rows[position as usize].1 += 1.0);
        let mut traces: Vec<Traces> = Vec::new();
        for (name, amounts) in quantities(&rows) {
            let of_chain = |chain: &Counts| chain.positions.iter().map(|&at| amounts[at as usize]).collect();
            traces.push((name, chains.iter().map(of_chain).collect()));
        }
        traces.push(("log weight".to_owned(), chains.iter().map(|chain| chain.scores.clone()).collect()));
        let all_agree = Mixing { r_hat: 1.0, effective: counts };
        let Mixing { r_hat, effective } =
            traces.iter().filter_map(|(_, it)| mixing(it)).fold(all_agree, Mixing::worst);
        let rate = |kind: usize| {
            let add = |(all, good), Acceptance(proposed, accepted)| (all + proposed, good + accepted);
            let (all, good) = chains.iter().map(|chain| chain.acceptance[kind]).fold((0, 0), add);
            good as f64 / all.max(1) as f64
        };
        let estimate = Estimate {
            shares: Tally::shares(rows),
            acceptance: rate(0),
            proposer_acceptance: effort.proposer.as_ref().map(|_| rate(1)),
            r_hat,
            effective,
            chains: effort.chains,
            steps: effort.steps,
        };
        draw(|| Figure::chains(&estimate.to_string(), &traces));
        estimate
    }
}

/// Numbers by which to watch the chains, each with its name and its amount for each row.
fn quantities(rows: &[(Value, f64)]) -> Vec<(String, Vec<f64>)> {
    let number = |value: &Value| match value {
        truth if truth.is(&Value::TRUE) || truth.is(&Value::FALSE) => Some(f64::from(truth.is_true())),
        other => to_f64(other),
    };
    let over_rows =
        |amount: &dyn Fn(&Value) -> Option<f64>| rows.iter().map(|(value, _)| amount(value)).collect();
    if let Some(amounts) = over_rows(&number) {
        return vec![("value".to_owned(), amounts)];
    }
    let element = |index: usize| {
        let amounts: Option<_> = over_rows(&|value| number(value.elements().nth(index)?));
        Some((format!("element {index}"), amounts?))
    };
    let mut quantities: Vec<_> = (0..WATCHED).filter_map(element).collect();
    if quantities.is_empty() {
        let mut likeliest: Vec<_> = (0..rows.len()).collect();
        likeliest.sort_by(|&a, &b| rows[b].1.total_cmp(&rows[a].1));
        quantities.extend(likeliest.into_iter().take(WATCHED).map(|row| {
            (
                format!("is {}", rows[row].0.brief()),
                (0..rows.len()).map(|other| f64::from(other == row)).collect(),
            )
        }));
    }
    quantities
}

/// How far to trust it.
impl fmt::Display for Estimate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { acceptance, r_hat, effective, chains, steps, .. } = self;
        let plural = if *chains == 1 { "" } else { "s" };
        write!(out, "{chains} chain{plural} of {steps} steps, {:.0}% accepted", 100.0 * acceptance)?;
        if let Some(acceptance) = self.proposer_acceptance {
            write!(out, " ({:.1}% of the proposer's)", 100.0 * acceptance)?;
        }
        write!(out, ", effective sample size {effective:.0}, R-hat {r_hat:.2}")?;
        if *r_hat > DOUBTFUL.r_hat {
            out.write_str(
                "; the chains disagree, so do not trust this answer: take more steps, or give a proposer",
            )
        } else if *effective < DOUBTFUL.effective {
            out.write_str("; that is too few samples to trust: take more steps")
        } else {
            Ok(())
        }
    }
}
