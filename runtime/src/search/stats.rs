//! Counts of what the search did, by place in the source, for `rksc run --stats`.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt::Write;

use crate::graph::demand::{Depth, Path, Use};
use crate::graph::plan::{Concern, Plan};
use crate::raise::Place;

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
    static COUNTS: RefCell<BTreeMap<usize, Row>> = const { RefCell::new(BTreeMap::new()) };
    /// The place of the latest block of the user's to run.
    static LATEST: Cell<Option<Place>> = const { Cell::new(None) };
}

struct Row {
    plan: &'static Plan,
    /// For a built-in block, that of the user's code which first led to it.
    place: Option<Place>,
    counts: [u64; 5],
}

/// Counts from now on.
pub(crate) fn start() {
    WANTED.set(true);
}

pub(crate) fn are_wanted() -> bool {
    WANTED.get()
}

#[cold]
pub(super) fn note_place(place: Option<Place>) {
    LATEST.set(place.or(LATEST.get()));
}

#[cold]
pub(super) fn count(plan: &'static Plan, event: Event) {
    COUNTS.with_borrow_mut(|rows| {
        let row = rows.entry(plan.number).or_insert(Row { plan, place: plan.block.place, counts: [0; 5] });
        row.place = row.place.or(LATEST.get());
        row.counts[event as usize] += 1;
    });
}

/// The counts as a table, busiest place first.
pub(crate) fn report() -> String {
    let mut rows: Vec<_> = COUNTS.take().into_values().collect();
    rows.sort_by_key(|row| std::cmp::Reverse(row.counts));
    let mut report =
        HEADINGS.map(|heading| format!("{heading:>10}")).concat() + "  place: what keeps states apart\n";
    for Row { plan, place, counts } in rows {
        let place = place.map_or("(library)".to_owned(), |place| place.to_string());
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
