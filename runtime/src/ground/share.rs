//! How grounding shares its time with a rival that works on whole states.

use super::Route;

/// The effort of grounding or solving so far, and the steps that its rival has been given for it.
#[derive(Default)]
pub(crate) struct Share {
    effort: u64,
    steps: u64,
}

/// The rival gets a step for so much effort: at first, then for long, and in the end. Its steps take
/// memory, so it must not grow for as long as a solver works.
const EFFORT_PER_STEP: [(u64, u64); 3] = [(8, 1 << 13), (128, 1 << 26), (1024, u64::MAX)];
/// Fewer steps than this are not worth a turn.
const LEAST_TURN: u64 = 256;
/// A test that forces grounding gives it this much effort, since it may never end.
const FORCED_EFFORT: u64 = 1 << 22;

impl Share {
    /// The steps that the rival is to take now that there has been more `effort`, if any.
    pub(crate) fn steps_for(&mut self, effort: u64) -> Option<u64> {
        self.effort += effort;
        let earned: u64 = EFFORT_PER_STEP.iter().map(|&(rate, up_to)| self.effort.min(up_to) / rate).sum();
        let due = Some(earned - self.steps)
            .filter(|&due| due >= LEAST_TURN && Route::forced().grounds.is_none())?;
        self.steps += due;
        Some(due)
    }

    /// The effort so far.
    pub(crate) fn effort(&self) -> u64 {
        self.effort
    }

    /// Whether a test has forced grounding, and that has gone on for too long.
    pub(crate) fn is_past_forcing(&self) -> bool {
        self.effort > FORCED_EFFORT && Route::forced().grounds.is_some()
    }
}
