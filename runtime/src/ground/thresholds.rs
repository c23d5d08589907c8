//! The sizes at which grounding changes its ways. No answer may depend on them.

pub(super) struct Thresholds {
    /// A run takes at most so many blocks before it lets paths meet.
    pub(super) blocks: u32,
    /// The breadth of a block is first judged after this many runs, a power of two.
    pub(super) probe: usize,
    /// One that seems to need more runs than this has its loops merged, or is left for later.
    pub(super) wide: f64,
    /// One that does need this many is left for later if it can be, whatever it may still decide.
    pub(super) very_wide: usize,
    /// A table is dense if it has no more entries than this, or than `density` for each that is given.
    pub(super) small: f64,
    pub(super) density: f64,
    /// A tree is split if its table would be this many times as large as that of any branch.
    pub(super) split_gain: f64,
    /// A table of rows is looked for among the earlier ones if it has at least this many entries.
    pub(super) worth_sharing: usize,
    /// A step is remembered if it has at least this many runs.
    pub(super) worth_repeating: usize,
}

const USUAL: Thresholds = Thresholds {
    blocks: 256,
    probe: 8,
    wide: 512.0,
    very_wide: 1 << 18,
    small: 64.0,
    density: 6.0,
    split_gain: 32.0,
    worth_sharing: 64,
    worth_repeating: 3,
};
const TINY: Thresholds = Thresholds {
    blocks: 4,
    probe: 1,
    wide: 1.0,
    very_wide: 5,
    small: 2.0,
    density: 1.0,
    split_gain: 1.5,
    worth_sharing: 2,
    worth_repeating: 2,
};

#[inline]
pub(super) fn thresholds() -> &'static Thresholds {
    if crate::search::are_tiny() { &TINY } else { &USUAL }
}
