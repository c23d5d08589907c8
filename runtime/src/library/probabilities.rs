//! Questions that add runs up.

use super::listing;
use crate::ask::sums;
use crate::explain::figures::Figure;
use crate::explain::tables::draw;
use crate::primitive::primitives;
use crate::raise::Result;
use crate::search::{Shared, expect_sums};
use crate::sums::note_labels_seen;
use crate::value::Value;

primitives!(
    /// Has rankings keep what a probability question would need of them.
    #[scheme("#%expect-sums!", Impure)]
    fn expect() {
        expect_sums();
    }

    /// Marks a value in which the order of unknown objects is about to be seen.
    #[scheme("#%by-label", Pure)]
    fn by_label(objects: &Value) -> Value {
        note_labels_seen();
        objects.clone()
    }

    /// A list of `(value . probability)` pairs, likeliest first.
    #[scheme("#%posterior", Pure)]
    fn posterior(ranking: Shared) -> Result {
        let rows = sums::posterior(&ranking)?;
        draw(|| Figure::posterior(&rows));
        Ok(pairs(rows))
    }

    /// The probability of a value that is not `#f`.
    #[scheme("#%probability", Pure)]
    fn probability(ranking: Shared) -> Result<f64> {
        sums::probability(&ranking)
    }

    /// The mean of the values.
    #[scheme("#%expectation", Pure)]
    fn expectation(ranking: Shared) -> Result<f64> {
        sums::expectation(&ranking)
    }

    /// The natural logarithm of the total weight.
    #[scheme("#%log-likelihood", Pure)]
    fn log_likelihood(ranking: Shared) -> Result<f64> {
        sums::log_likelihood(&ranking)
    }

    /// A list with the posterior of each position.
    #[scheme("#%marginals", Pure)]
    fn marginals(ranking: Shared) -> Result {
        let columns = sums::marginals(&ranking)?;
        draw(|| Figure::marginals(&columns));
        Ok(Value::list(columns.into_iter().map(pairs)))
    }

    /// A list with the ranks of each position.
    #[scheme("#%marginal-ranks", Pure)]
    fn marginal_ranks(ranking: Shared) -> Result {
        let columns = sums::marginal_ranks(&ranking)?;
        draw(|| Figure::marginal_ranks(&columns));
        Ok(Value::list(columns.into_iter().map(pairs)))
    }

    /// Prints a table of the likeliest values.
    #[scheme("#%pr-posterior", Impure)]
    fn print_posterior(ranking: Shared) -> Result<()> {
        let rows = sums::posterior(&ranking)?;
        draw(|| Figure::posterior(&rows));
        listing::print_posterior(&rows)
    }
);

fn pairs<T: Into<Value>>(rows: Vec<(Value, T)>) -> Value {
    Value::list(rows.into_iter().map(|(value, weight)| Value::cons(value, weight.into())))
}
