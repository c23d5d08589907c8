//! Questions that add runs up.

use super::json;
use super::ports::write_output;
use crate::ask::sums::{self, Posterior};
use crate::primitive::primitives;
use crate::program::settings::Settings;
use crate::raise::Result;
use crate::search::{Shared, expect_sums};
use crate::sums::note_labels_seen;
use crate::value::Value;

/// How many rows `pr-posterior` prints.
const ROWS: usize = 10;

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
        sums::posterior(&ranking).map(pairs)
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
        Ok(Value::list(sums::marginals(&ranking)?.into_iter().map(pairs)))
    }

    /// A list with the ranks of each position.
    #[scheme("#%marginal-ranks", Pure)]
    fn marginal_ranks(ranking: Shared) -> Result {
        Ok(Value::list(sums::marginal_ranks(&ranking)?.into_iter().map(pairs)))
    }

    /// Prints a table of the likeliest values.
    #[scheme("#%pr-posterior", Impure)]
    fn print_posterior(ranking: Shared) -> Result<()> {
        let rows = sums::posterior(&ranking)?;
        write_output(&if Settings::current().json { json_lines(&rows)? } else { table(&rows) })
    }
);

fn pairs<T: Into<Value>>(rows: Vec<(Value, T)>) -> Value {
    Value::list(rows.into_iter().map(|(value, weight)| Value::cons(value, weight.into())))
}

fn table(rows: &Posterior) -> String {
    if rows.is_empty() {
        return "Failure (empty ranking)\n".to_owned();
    }
    let lines = rows.iter().take(ROWS).map(|(value, p)| format!("{:<12} {value}\n", rounded(*p)));
    let end = if rows.len() > ROWS { "..." } else { "Done" };
    format!("Probability  Value\n-------------------\n{}{end}\n", lines.collect::<String>())
}

/// A probability as a table shows it: to six places, or if it is small, to four figures.
pub(crate) fn rounded(p: f64) -> String {
    if p >= 1e-3 || p == 0.0 { format!("{p:.6}") } else { format!("{p:.3e}") }
}

fn json_lines(rows: &Posterior) -> Result<String> {
    let line = |(value, p): &(Value, f64)| {
        Ok(format!("{{\"probability\":{p:?},\"value\":{}}}\n", json::approximate(value)?))
    };
    rows.iter().take(ROWS).map(line).collect()
}
