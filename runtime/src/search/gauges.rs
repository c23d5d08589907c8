//! Whether each table of arrivals has been worth its cost.
//!
//! A table that has never had a hit is consulted only now and then. Should states begin to meet, or
//! run in a cycle, one of those samples hits and turns the table on for good.

use super::thresholds::Thresholds;

#[derive(Default)]
pub(super) struct Gauges {
    /// Empty in a small search, which would spend more on this than it saves.
    gauges: Vec<Gauge>,
    early_lookups: u32,
}

#[derive(Clone, Copy, Default)]
struct Gauge {
    lookups: u32,
    hit: bool,
}

impl Gauges {
    /// Whether to look in the table this time.
    #[inline]
    pub(super) fn is_on(&mut self, index: usize, thresholds: &Thresholds) -> bool {
        if index >= self.gauges.len() {
            if self.early_lookups < thresholds.trial {
                self.early_lookups += 1;
                return true;
            }
            self.gauges.resize(index + 16, Gauge::default());
        }
        let Gauge { lookups, hit } = &mut self.gauges[index];
        *lookups = lookups.wrapping_add(1);
        *hit || *lookups < thresholds.trial
            || (*lookups >> thresholds.sample_log) & (thresholds.sample_every - 1) == 0
    }

    #[inline]
    pub(super) fn hit(&mut self, index: usize) {
        if let Some(gauge) = self.gauges.get_mut(index) {
            gauge.hit = true;
        }
    }
}
