//! What the explorer has learnt about each block.
//!
//! To look for an earlier arrival costs as much as to run a small block, and at many blocks there
//! never is one. Those are only sampled, until one turns up. Calls and answers are always looked up,
//! so recursion ends and stays polynomial whatever the samples miss.

use crate::graph::plan::Plan;

/// Of each period of arrivals, the first so many are looked up.
const PERIOD: u32 = 1 << 15;
const SAMPLE: u32 = 1 << 10;

/// Whether it pays to look something up.
#[derive(Clone, Copy, Default)]
pub(super) struct Gauge {
    arrivals: u32,
    has_hit: bool,
}

impl Gauge {
    /// Counts an arrival, and says whether to look it up.
    #[inline]
    pub(super) fn is_on(&mut self) -> bool {
        self.arrivals = self.arrivals.wrapping_add(1);
        self.has_hit || self.arrivals % PERIOD <= SAMPLE
    }

    #[inline]
    pub(super) fn hit(&mut self) {
        self.has_hit = true;
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Habit {
    /// Whether it is a function that has been tabled because it calls itself.
    pub(super) is_tabled: bool,
    pub(super) frames: Gauge,
    pub(super) nodes: Gauge,
}

/// The habit of each plan.
#[derive(Default)]
pub(super) struct Habits(Vec<Habit>);

impl Habits {
    #[inline]
    pub(super) fn of(&mut self, plan: &Plan) -> &mut Habit {
        if self.0.len() <= plan.number {
            self.0.resize(plan.number + 1, Habit::default());
        }
        &mut self.0[plan.number]
    }
}
