//! A search merges runs on the strength of two beliefs, and has to notice when either fails.
//!
//! - That the data which it has read stays as it is. Once it has merged anything, it cannot tell what
//!   the runs that it has dropped would have made of a change between two questions. That is an error.
//! - That the program does not tell equal objects apart ([`identity`]). If it does, the search starts
//!   again, and passes over the values that it has given.

use super::engine::Stop;
use super::pace::Pace;
use super::{Memo, Search};
use crate::graph::{Purity, Rank};
use crate::raise::{Fault, Raise, Result};
use crate::value::watch::Watch;
use crate::value::{Value, identity};

impl Search {
    /// How often data has changed after it was read.
    #[inline]
    pub(super) fn changes(&self) -> u64 {
        self.watch.as_ref().map_or(0, Watch::changes)
    }
}

impl Memo {
    /// Has its `search` go on to one more answer, of rank at most `bound`.
    pub(super) fn advance_safely(&self, search: &mut Search, bound: Rank, pace: Pace<'_>) -> Result<Stop> {
        if search.has_merged && search.changes() != search.changes_seen {
            return if self.floor.get() > bound { Ok(Stop::Reached) } else { Err(data_has_changed()) };
        }
        let mistake = identity::latest_mistake();
        let stop = search.race(bound, pace)?;
        search.changes_seen = search.changes();
        if search.has_merged && identity::latest_mistake() > search.confusions {
            if let Some(code) = self.code.clone().filter(|_| self.purity != Purity::Impure) {
                let delivered = self.answers.borrow().iter().map(|found| found.value.clone()).collect();
                *search = Search::new(code, Value::NULL, false);
                search.delivered = delivered;
                return Ok(Stop::Busy);
            } else if mistake <= search.confusions {
                return Err(objects_were_confused());
            }
        }
        search.found.take_if(|found| !search.delivered.is_empty() && search.delivered.contains(&found.value));
        Ok(stop)
    }
}

#[cold]
pub(super) fn data_has_changed() -> Raise {
    Raise::message(Fault::Fail, "data that a ranking has read was changed before its search was over")
        .with_hint("make the ranking again after the change, or take all that you need from it before")
}

#[cold]
fn objects_were_confused() -> Raise {
    Raise::message(Fault::Fail, "`eq?` tells apart data that this search has already merged as `equal?`")
        .with_hint("compare with `equal?`, use an opaque struct, or move the side effects out of the ranking")
}
