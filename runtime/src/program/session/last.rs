//! The last ranking that an entry gave, for `,more` and `,why`.

use std::cell::RefCell;

use crate::graph::Rank;
use crate::library::ports::write_output;
use crate::library::rankings;
use crate::program::progress::Printing;
use crate::program::settings::Settings;
use crate::raise::{Fault, Raise, Result};
use crate::search::{Row, Shared};
use crate::value::{Value, epoch};

#[derive(Clone)]
struct Last {
    ranking: Shared,
    /// How many rows have been printed.
    shown: usize,
    /// When that was, as changes count.
    epoch: u64,
}

thread_local!(static LAST: RefCell<Option<Last>> = const { RefCell::new(None) });

/// Notes a top-level ranking that has just been printed.
pub(super) fn remember(ranking: &Value) {
    let (ranking, (count, up_to)) = (Shared::of(ranking.clone()), Settings::current().extent());
    // These rows have all been found, so this does not search.
    let shown =
        (0..count).take_while(|&index| matches!(ranking.row(index, up_to), Ok(Row::Found(..)))).count();
    LAST.set(Some(Last { ranking, shown, epoch: epoch() }));
}

fn last() -> Result<Last> {
    LAST.with_borrow(Clone::clone)
        .ok_or_else(|| Raise::message(Fault::User, "no entry has given a ranking yet"))
}

/// Prints the next `count` rows.
pub(super) fn more(count: usize) -> Result<()> {
    let Last { ranking, mut shown, epoch: then } = last()?;
    if then != epoch() {
        // The search was compiled on the promise that nothing but itself would change data.
        return Err(Raise::message(Fault::User, "data has changed since the last ranking: enter it again"));
    }
    let printing = Printing::resume(&ranking, shown);
    let outcome = (|| {
        for _ in 0..count {
            let Row::Found(value, rank) = ranking.row(shown, Rank::INFINITE)? else {
                return write_output("Done\n");
            };
            write_output(&format!("{rank:<5} {value}\n"))?;
            printing.reach(rank);
            shown += 1;
        }
        write_output("...\n")
    })();
    LAST.set(Some(Last { ranking, shown, epoch: epoch() }));
    outcome
}

/// Prints the first rows again, each with its explanation, or says why there are none.
pub(super) fn why(count: Option<usize>) -> Result<()> {
    let Last { ranking, shown, .. } = last()?;
    let count = count.map_or(shown, |count| count.min(shown)).max(1);
    Settings::explaining(|| rankings::print_first(&[&count.into(), &ranking.into()])).map(drop)
}
