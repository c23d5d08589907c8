//! The questions that add up the runs of a ranking.

use super::{Ranked, Ranking};
use crate::ask::sums;
use crate::graph::demand::Use;
use crate::graph::{Block, Distribution, Purity};
use crate::host::{Error, FromValue, IntoValue, run};
use crate::raise;
use crate::search::Shared;
use crate::value::Value;

/// A model whose choices are probabilities can be asked these. One that reaches a degree of surprise
/// gives an error. A question that its [`Budget`](crate::Budget) stops keeps nothing, but its error
/// says between which bounds the answer lies, if it knows any.
impl Ranking {
    /// `(categorical values probabilities)`: each value with its probability.
    pub fn from_probabilities<Marker>(
        pairs: impl IntoIterator<Item = (impl IntoValue<Marker>, f64)>,
    ) -> Self {
        static DRAW: Block = Block::built_in(Purity::Pure, &[("", 2, &[Use::ALL])], |steps, state, _| {
            let [distribution] = state.into_fields();
            steps.either_of(distribution, None)
        });
        let pairs = pairs.into_iter().map(|(value, p)| Ok((value.into_value()?, Value::from(p))));
        Self::new(pairs.collect::<Result<(Vec<_>, Vec<_>), Error>>().and_then(|(values, probabilities)| {
            let table = Distribution::categorical(&Value::list(values), Some(&Value::list(probabilities)));
            let table = table.map_err(|raise| raise.within("from_probabilities"))?;
            Ok(Shared::of(DRAW.with([table.into()]).into_ranking()))
        }))
    }

    /// Each value with its probability, likeliest first. It is empty if all is impossible.
    pub fn posterior<T: FromValue>(&self) -> Result<Vec<(T, f64)>, Error> {
        self.ask(sums::posterior, with_probabilities)
    }

    /// The probability that the value satisfies `predicate`.
    pub fn probability<T: FromValue>(
        &self,
        predicate: impl FnMut(T) -> bool + 'static,
    ) -> Result<f64, Error> {
        self.map(predicate).ask(sums::probability, Ok)
    }

    /// The mean of the values, which are real numbers.
    pub fn expectation(&self) -> Result<f64, Error> {
        self.ask(sums::expectation, Ok)
    }

    /// The natural logarithm of the weight of all runs, or minus infinity if there are none.
    pub fn log_likelihood(&self) -> Result<f64, Error> {
        self.ask(sums::log_likelihood, Ok)
    }

    /// Where the values are lists of one length, the [`posterior`](Self::posterior) of each position.
    pub fn marginals<T: FromValue>(&self) -> Result<Vec<Vec<(T, f64)>>, Error> {
        self.ask(sums::marginals, |columns| columns.into_iter().map(with_probabilities).collect())
    }

    /// Where the values are lists of one length, the rows of each position. This is a question about
    /// ranks, so any model can be asked it.
    pub fn marginal_ranks<T: FromValue>(&self) -> Result<Vec<Vec<Ranked<T>>>, Error> {
        self.ask(sums::marginal_ranks, |columns| {
            let rows = columns.iter().map(|column| {
                column
                    .iter()
                    .map(|(value, rank)| Ok(Ranked { value: T::from_value(value)?, rank: rank.get() }))
                    .collect()
            });
            rows.collect()
        })
    }

    /// Asks a question under the budget, and converts its answer.
    pub(super) fn ask<Answer, T>(
        &self,
        question: impl FnOnce(&Shared) -> raise::Result<Answer>,
        convert: impl FnOnce(Answer) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (shared, mut meter) = (self.shared()?, self.budget.meter());
        meter.allow(0)?;
        run(|| convert(meter.watch(|| question(shared))?))
    }
}

pub(super) fn with_probabilities<T: FromValue>(rows: sums::Posterior) -> Result<Vec<(T, f64)>, Error> {
    rows.iter().map(|(value, p)| Ok((T::from_value(value)?, *p))).collect()
}
