//! The sizes at which the search changes its ways. No answer may depend on them.
//!
//! Small programs never reach the usual ones, so tests set `RKSC_TINY_THRESHOLDS=1`.

use std::sync::LazyLock;

pub(super) struct Thresholds {
    /// So many lookups are made before any table of arrivals is judged, and so many more in each.
    pub(super) trial: u32,
    /// A table that has had no hit is consulted for 2 to this power lookups at a time,
    pub(super) sample_log: u32,
    /// and that once in so many such spells, a power of two.
    pub(super) sample_every: u32,
    /// The steps in one slice of work.
    pub(super) slice: u64,
    /// For how many steps a consumer drives a shared search before it may start one of its own.
    pub(super) patience: u64,
    /// A ranking with this many values is one whose consumers do better to merge on parts.
    pub(super) wide: usize,
    /// Ties are taken in rounds of this many turns, a power of two.
    pub(super) round: u32,
    /// The last turns of each round go breadth first.
    pub(super) broad_turns: u32,
    /// A task that has run this many blocks goes back on the agenda, which keeps the stack shallow
    /// and gives other tasks their turn.
    pub(super) blocks_per_task: u32,
}

const USUAL: Thresholds = Thresholds {
    trial: 1 << 12,
    sample_log: 9,
    sample_every: 32,
    slice: 4096,
    patience: 20_000,
    wide: 256,
    round: 1 << 13,
    broad_turns: 1 << 8,
    blocks_per_task: 64,
};

const TINY: Thresholds = Thresholds {
    trial: 2,
    sample_log: 1,
    sample_every: 2,
    slice: 5,
    patience: 6,
    wide: 3,
    round: 8,
    broad_turns: 2,
    blocks_per_task: 3,
};

/// Whether the environment asks for tiny thresholds.
pub(crate) fn are_tiny() -> bool {
    static IS_SET: LazyLock<bool> =
        LazyLock::new(|| std::env::var_os("RKSC_TINY_THRESHOLDS").is_some_and(|value| value == "1"));
    *IS_SET
}

#[inline]
pub(super) fn thresholds() -> &'static Thresholds {
    if are_tiny() { &TINY } else { &USUAL }
}
