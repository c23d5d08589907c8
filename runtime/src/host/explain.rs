//! Why the values of a ranking have their ranks.

use super::{Error, FromValue, Ranked, Ranking};
use crate::explain::Explanation;

impl Ranking {
    /// The first `count` rows, each with the exceptions that it took. A model records those only if
    /// it calls `(record-explanations)`; other costs are [`unrecorded`](Explanation::unrecorded).
    pub fn explain<T: FromValue>(&self, count: usize) -> Result<Vec<(Ranked<T>, Explanation)>, Error> {
        let (shared, rows) = (self.shared()?, self.top(count)?);
        rows.into_iter().enumerate().map(|(index, row)| Ok((row, shared.explanation(index)?))).collect()
    }
}
