//! How grounding shares its time with a rival that works on whole states.

use super::Route;

/// Work, in about the time of a block.
#[derive(Clone, Copy, Default)]
pub(crate) struct Effort {
    /// All of it, and the part that was done in spite of signs that it all comes to nothing.
    pub(crate) blocks: u64,
    pub(crate) doubtful: u64,
    /// Whether it is that of a solver with no bound on its time.
    pub(crate) is_unbounded: bool,
}

impl Effort {
    /// So much work that is likely to pay.
    pub(crate) fn of(blocks: u64) -> Self {
        Self { blocks, ..Self::default() }
    }
}

/// The effort of grounding or solving so far, and the steps that its rival has been given for it.
#[derive(Default)]
pub(crate) struct Share {
    effort: u64,
    doubtful: u64,
    steps: u64,
}

/// The rival gets a step for so much effort: at first, then for long, and in the end. Its steps take
/// memory, so it must not grow for as long as a solver works.
const EFFORT_PER_STEP: [(u64, u64); 3] = [(8, 1 << 13), (128, 1 << 26), (1024, u64::MAX)];
/// For doubtful effort it gets this many steps more, which take about three times as long.
const STEPS_PER_DOUBT: u64 = 8;
/// Doubtful effort counts this many times towards the limit of an attempt.
const WEIGHT_OF_DOUBT: u64 = 256;
/// Fewer steps than this are not worth a turn.
const LEAST_TURN: u64 = 256;
/// A test that forces grounding gives it this much effort, since it may never end.
const FORCED_EFFORT: u64 = 1 << 22;

impl Share {
    /// The steps that the rival is to take now that there has been more `effort`, if any.
    pub(crate) fn steps_for(&mut self, effort: Effort) -> Option<u64> {
        self.effort += effort.blocks;
        self.doubtful += effort.doubtful;
        let earned: u64 = EFFORT_PER_STEP.iter().map(|&(rate, up_to)| self.effort.min(up_to) / rate).sum();
        let due = Some(earned + STEPS_PER_DOUBT * self.doubtful - self.steps)
            .filter(|&due| due >= LEAST_TURN && Route::forced().grounds.is_none())?;
        self.steps += due;
        Some(due)
    }

    /// The effort so far.
    pub(crate) fn effort(&self) -> u64 {
        self.effort + WEIGHT_OF_DOUBT * self.doubtful
    }

    /// Whether a test has forced grounding, and that has gone on for too long.
    pub(crate) fn is_past_forcing(&self) -> bool {
        self.effort() > FORCED_EFFORT && Route::forced().grounds.is_some()
    }
}
