//! Questions about rankings. Each normalises first, except `least-rank`.

use std::fmt;

use super::listing::{print_result, print_table};
use crate::graph::Rank;
use crate::primitive::{arguments, primitives};
use crate::program::progress::Printing;
use crate::raise::{Raise, Result};
use crate::search::{Row, Shared};
use crate::value::{Opaque, Value};

arguments! {
    Shared: "any/c" => |value| Some(Shared::of(value.clone()));
    Rank: "rank?" => |value| Rank::read(value);
}

primitives!(
    /// Whether `value` is a ranking.
    #[scheme("ranking?" | "ranking/c", Pure, Top)]
    fn is_ranking(value: &Value) -> bool {
        value.is_ranking()
    }

    /// Whether `value` is a rank: a natural number, or `+inf.0`.
    #[scheme("rank?" | "rank/c", Pure)]
    fn is_rank(value: &Value) -> bool {
        Rank::read(value).is_some()
    }

    /// Does nothing: a ranking never lists a value twice.
    #[scheme("set-global-dedup", Pure)]
    fn set_global_dedup(_ignored: bool) {}

    /// The rank of the first value, which normalising would subtract.
    #[scheme("#%least-rank", Pure)]
    fn least_rank(ranking: Shared) -> Result<Rank> {
        let _progress = Printing::begin(&ranking);
        ranking.least_rank()
    }

    /// The rank of the first value that is not `#f`.
    #[scheme("#%rank-of-true", Pure)]
    fn rank_of_true(ranking: Shared) -> Result<Rank> {
        let first = rows(&ranking, Rank::INFINITE)
            .find(|row| row.as_ref().map_or(true, |(value, _)| value.is_true()));
        Ok(first.transpose()?.map_or(Rank::INFINITE, |(_, rank)| rank))
    }

    /// A list of `(value . rank)` pairs, least surprising first.
    #[scheme("#%rf->assoc", Pure)]
    fn to_assoc(ranking: Shared) -> Result {
        let pairs = rows(&ranking, Rank::INFINITE)
            .map(|row| row.map(|(value, rank)| Value::cons(value, rank.into())));
        Ok(Value::list(pairs.collect::<Result<Vec<_>>>()?))
    }

    /// A list of the values at rank 0.
    #[scheme("#%best", Pure)]
    fn best(ranking: Shared) -> Result {
        let values = rows(&ranking, Rank::ZERO).map(|row| row.map(|(value, _)| value));
        Ok(Value::list(values.collect::<Result<Vec<_>>>()?))
    }

    /// The `(value . rank)` pair at `index`, or `#f` if there are fewer.
    #[scheme("#%ranking-row", Pure)]
    fn row(ranking: Shared, index: usize) -> Result {
        Ok(match ranking.row(index, Rank::INFINITE)? {
            Row::Found(value, rank) => Value::cons(value, rank.into()),
            Row::Beyond | Row::End => Value::FALSE,
        })
    }

    /// Prints a table of the first `count` values.
    #[scheme("#%pr-first", Impure)]
    fn print_first(count: &Value, ranking: &Value) -> Result<()> {
        let count = Rank::read(count)
            .ok_or_else(|| Raise::contract("exact-nonnegative-integer?", count).within("pr-first"))?;
        print_table(ranking, count.get() as usize, Rank::INFINITE)
    }

    /// Prints a table of the values up to `rank`.
    #[scheme("#%pr-until", Impure)]
    fn print_until(rank: &Value, ranking: &Value) -> Result<()> {
        print_table(ranking, usize::MAX, Rank::of(rank)?)
    }

    /// Prints the results of a top-level expression.
    #[scheme("#%print-results", Impure)]
    fn print_results(results: &Value) -> Result<()> {
        results.results().iter().filter(|result| !result.is(&Value::VOID)).try_for_each(print_result)
    }

    /// `equal?`, as the test of `gives`.
    #[scheme("#%gives?", Pure)]
    #[inline]
    fn gives(value: &Value, wanted: &Value) -> bool {
        value == wanted
    }

    /// Something that is equal to nothing else, to tell world variables apart. Explanations call
    /// them by `name`, unless that is `#f`.
    #[scheme("#%fresh", Impure)]
    fn fresh(name: &Value) -> Value {
        Value::opaque(Fresh(name.clone()))
    }

    /// Marks an operand whose values are asked for at once, so that none of it need run earlier.
    #[scheme("#%asked", Pure)]
    fn asked(ranking: &Value) -> Value {
        ranking.clone()
    }

    /// Marks code that the user vouches to be pure.
    #[scheme("#%tabled", Pure)]
    fn tabled(body: &Value) -> Value {
        body.clone()
    }

    /// Marks a ranking of which it only matters whether it is empty.
    #[scheme("#%probe", Pure)]
    fn probe(ranking: &Value) -> Value {
        ranking.clone()
    }

    /// Marks the prior of a world variable.
    #[scheme("#%recall", Pure)]
    fn recall(_variable: &Value, prior: &Value) -> Value {
        prior.clone()
    }
);

struct Fresh(Value);

/// A list of the name and the arguments of a world variable, if the user has given it a name.
pub(crate) fn as_call(variable: &Value) -> Option<Value> {
    let pair = variable.as_pair()?;
    let Fresh(name) = pair.car.as_opaque()?;
    name.is_true().then(|| Value::cons(name.clone(), pair.cdr.clone()))
}

impl Opaque for Fresh {
    fn describe(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("#<world-variable>")
    }
}

/// The values up to a rank, least surprising first.
pub(crate) fn rows(ranking: &Shared, up_to: Rank) -> impl Iterator<Item = Result<(Value, Rank)>> {
    let progress = Printing::begin(ranking);
    (0..).map_while(move |index| match ranking.row(index, up_to) {
        Ok(Row::Found(value, rank)) => {
            progress.reach(rank);
            Some(Ok((value, rank)))
        }
        Ok(Row::Beyond | Row::End) => None,
        Err(raise) => Some(Err(raise)),
    })
}
