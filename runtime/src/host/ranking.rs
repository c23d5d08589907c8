//! A ranking in the hands of Rust, and the questions that it answers.

mod probabilities;
mod sampling;

pub use sampling::{Chains, Estimate};

use std::cell::Cell;
use std::fmt;
use std::iter::FusedIterator;
use std::marker::PhantomData;

use super::budget::Meter;
use super::{Budget, Error, FromValue, IntoValue, run};
use crate::graph::Rank;
use crate::search::{Row, Shared};
use crate::stack::on_large_stack;
use crate::value::Value;

/// Values by their degree of surprise: the ranking function of Rienstra's "Ranked Programming".
///
/// It is searched only as far as a question needs, and keeps the answers. Clones share that search.
/// Ranks are normalised, so the first is 0. A ranking stays on the thread that made it.
#[derive(Clone)]
#[must_use = "a ranking is not searched until it is asked a question"]
pub struct Ranking {
    /// The search, or why it could not be set up.
    source: Result<Shared, Error>,
    budget: Budget,
    /// How many rows questions have seen.
    seen: Cell<usize>,
}

/// A value and its rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ranked<T> {
    /// The value.
    pub value: T,
    /// How surprising it is: 0 is not at all.
    pub rank: u64,
}

impl Ranking {
    /// The rows, least surprising first, each found when it is asked for. An error from the search
    /// is the last item; a value that is no `T` is an error in its own row only.
    pub fn iter<T: FromValue>(&self) -> Iter<'_, T> {
        self.rows(Rank::INFINITE)
    }

    /// The first `count` rows, or all of them if there are fewer.
    pub fn top<T: FromValue>(&self, count: usize) -> Result<Vec<Ranked<T>>, Error> {
        self.shared()?;
        on_large_stack(|| self.iter().take(count).collect())
    }

    /// The rows up to and including `rank`. Nothing more surprising is searched.
    pub fn up_to<T: FromValue>(&self, rank: u64) -> Result<Vec<Ranked<T>>, Error> {
        on_large_stack(|| self.rows(Rank::new(rank)).collect())
    }

    /// The values at rank 0.
    pub fn best<T: FromValue>(&self) -> Result<Vec<T>, Error> {
        Ok(self.up_to(0)?.into_iter().map(|row| row.value).collect())
    }

    /// The first value. This is how to read the result of a function that makes no ranked choice.
    pub fn value<T: FromValue>(&self) -> Result<T, Error> {
        let first =
            self.iter().next().ok_or_else(|| Error::new("the ranking has no value: all is impossible"))?;
        Ok(first?.value)
    }

    /// The rank of `value`, or `None` if it is impossible. Values are compared by `equal?`, so a
    /// string is not the [`Symbol`](super::Symbol) with its spelling.
    pub fn rank_of<Marker>(&self, value: impl IntoValue<Marker>) -> Result<Option<u64>, Error> {
        on_large_stack(|| {
            let wanted = value.into_value()?;
            let row = self.iter::<Value>().find(|row| row.as_ref().map_or(true, |row| row.value == wanted));
            Ok(row.transpose()?.map(|row| row.rank))
        })
    }

    /// The rows that earlier questions have found. This does not search, so no budget stops it.
    pub fn found<T: FromValue>(&self) -> Result<Vec<Ranked<T>>, Error> {
        self.top(self.seen.get())
    }

    /// The same ranking, each question of which keeps to `budget`.
    pub fn with_budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }

    /// The ranking that `value` is or, for a plain value, its truth.
    pub(super) fn lift(value: Value) -> Self {
        Self::new(Ok(Shared::of(value)))
    }

    pub(super) fn new(source: Result<Shared, Error>) -> Self {
        Self { source, budget: Budget::new(), seen: Cell::new(0) }
    }

    /// A ranking made from this one, under the same budget.
    pub(super) fn derive(&self, make: impl FnOnce(Shared) -> Result<Shared, Error>) -> Self {
        Self::new(self.source.clone().and_then(make)).with_budget(self.budget.clone())
    }

    pub(super) fn shared(&self) -> Result<&Shared, Error> {
        self.source.as_ref().map_err(Error::clone)
    }

    fn rows<T>(&self, bound: Rank) -> Iter<'_, T> {
        Iter { ranking: self, meter: self.budget.meter(), bound, next: Some(0), values: PhantomData }
    }
}

/// A ranking that answers every question with this error.
impl From<Error> for Ranking {
    fn from(error: Error) -> Self {
        Self::new(Err(error))
    }
}

/// The paper's table, of ten rows or as many as the precision says. An error is its last line.
impl fmt::Display for Ranking {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows = self.iter::<Value>();
        out.write_str("Rank  Value\n------------\n")?;
        for _ in 0..out.precision().unwrap_or(10) {
            match rows.next() {
                Some(Ok(Ranked { value, rank })) => on_large_stack(|| writeln!(out, "{rank:<5} {value}"))?,
                Some(Err(error)) => return writeln!(out, "error: {error}"),
                None => return writeln!(out, "Done"),
            }
        }
        writeln!(out, "...")
    }
}

/// Shows the rows found so far, without searching.
impl fmt::Debug for Ranking {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        on_large_stack(|| {
            out.debug_struct("Ranking").field("found", &self.found::<Value>()).finish_non_exhaustive()
        })
    }
}

/// The rows of a [`Ranking`]. To its budget, the whole iteration is one question.
#[must_use = "an iterator does not search until it is advanced"]
pub struct Iter<'a, T> {
    ranking: &'a Ranking,
    meter: Meter<'a>,
    bound: Rank,
    /// The index of the next row, until the end.
    next: Option<usize>,
    values: PhantomData<fn() -> T>,
}

impl<T> Iter<'_, T> {
    fn search(&mut self, index: usize) -> Result<Row, Error> {
        let (shared, seen) = (self.ranking.shared()?, &self.ranking.seen);
        if index >= seen.get() {
            self.meter.allow(0)?;
        }
        let row = run(|| Ok(self.meter.watch(|| shared.row(index, self.bound))?))?;
        if let Row::Found(..) = row {
            seen.set(seen.get().max(index + 1));
        }
        Ok(row)
    }
}

impl<T: FromValue> Iterator for Iter<'_, T> {
    type Item = Result<Ranked<T>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let index = self.next.take()?;
        match self.search(index) {
            Ok(Row::Found(value, rank)) => {
                self.next = Some(index + 1);
                Some(T::from_value(&value).map(|value| Ranked { value, rank: rank.get() }))
            }
            Ok(Row::Beyond | Row::End) => None,
            Err(error) => Some(Err(error)),
        }
    }
}

impl<T: FromValue> FusedIterator for Iter<'_, T> {}
