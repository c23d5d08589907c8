//! Counts of what the search did, by place in the source, for `rksc run --stats`.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt::Write;

use crate::graph::demand::{Depth, Path, Use};
use crate::graph::plan::{Concern, Plan};

#[derive(Clone, Copy)]
pub(super) enum Event {
    Visited,
    Merged,
    Parked,
    Tabled,
    Reused,
}

const HEADINGS: [&str; 5] = ["visited", "merged", "parked", "tables", "reused"];

thread_local! {
    static WANTED: Cell<bool> = const { Cell::new(false) };
    static COUNTS: RefCell<BTreeMap<usize, (&'static Plan, [u64; 5])>> = const { RefCell::new(BTreeMap::new()) };
}

/// Counts from now on.
pub(crate) fn start() {
    WANTED.set(true);
}

pub(crate) fn are_wanted() -> bool {
    WANTED.get()
}

#[cold]
pub(super) fn count(site: &'static Plan, event: Event) {
    COUNTS
        .with_borrow_mut(|counts| counts.entry(site.number).or_insert((site, [0; 5])).1[event as usize] += 1);
}

/// The counts as a table, busiest place first.
pub(crate) fn report() -> String {
    let mut rows: Vec<_> = COUNTS.take().into_values().collect();
    rows.sort_by_key(|&(_, counts)| std::cmp::Reverse(counts));
    let mut report =
        HEADINGS.map(|heading| format!("{heading:>10}")).concat() + "  place: what keeps states apart\n";
    for (plan, counts) in rows {
        let place = plan.block.place.map_or("(library)".to_owned(), |place| place.to_string());
        let counts = counts.map(|count| format!("{count:>10}")).concat();
        let _ = writeln!(report, "{counts}  {place}: {}", key(plan));
    }
    report
}

fn key(plan: &Plan) -> String {
    let mut demands = plan.variables.iter().chain([&plan.value]);
    let named =
        plan.block.uses.iter().filter_map(|&(name, count, _)| Some((name, count, demands.nth(count - 1)?)));
    let parts = named.filter(|(name, ..)| !name.is_empty()).flat_map(|(name, count, demand)| {
        let more = if count > 1 { format!(" (and {} more)", count - 1) } else { String::new() };
        demand.parts(Concern::Inspected).iter().filter_map(move |&inspection| match inspection {
            Use::Inspect(Path::HERE, Depth::Whole) => Some(format!("{name}{more}")),
            Use::Inspect(path, Depth::Whole) => Some(format!("{name}{path}{more}")),
            Use::Inspect(Path::HERE, Depth::Length) => Some(format!("{name}.length{more}")),
            Use::Inspect(path, Depth::Length) => Some(format!("{name}{path}.length{more}")),
            _ => None,
        })
    });
    Some(parts.collect::<Vec<_>>().join(" "))
        .filter(|key| !key.is_empty())
        .unwrap_or_else(|| "nothing".to_owned())
}
