//! Finishing a call before going on, so that its graph can be freed.
//!
//! A new table is explored depth first, whatever its runs weigh: a *dive*. If that ends, and has
//! read no older table that is still open, then the table is solved, with those that it has begun.
//! Only the weights of their answers are kept. So the inside algorithm needs memory for its spans,
//! and not for their splits. A dive that goes deep may be endless: it is given up, and what is left
//! of it takes its turn by weight.

use super::Wide;
use super::equations::{Mark, reciprocal};
use super::explorer::Explorer;
use super::frames::FrameId;
use super::frontier::Runs;
use super::tables::TableId;
use crate::raise::Result;

/// How many nodes deep a dive may go at first, with those inside it.
const DEEP: u32 = 256;
/// That doubles, up to this, as long as the depth comes of calls within calls, and has been cheap.
const DEEPEST: u32 = 32 * DEEP;
const NODES_PER_CALL: u32 = 32;
const STEPS_PER_NODE: u64 = 64;

struct Dive {
    caller: Runs,
    /// The frame of the table's results, which is the first of its frames.
    frame: FrameId,
    mark: Mark,
    /// How many tasks were due when it began.
    tasks: usize,
    /// The oldest open table that it has read.
    oldest: TableId,
}

#[derive(Default)]
pub(super) struct Dives {
    /// Those under way, the innermost last.
    dives: Vec<Dive>,
    /// The step before which none may begin.
    next_at: u64,
    /// The step at which the outermost began, and how deep it may go.
    began: u64,
    reach: u32,
}

impl Dives {
    #[inline]
    pub(super) fn is_on(&self) -> bool {
        !self.dives.is_empty()
    }
}

impl Explorer {
    /// Has `caller` read the new table whose results go to `frame`, after a dive if one may begin.
    pub(super) fn dive(&mut self, caller: Runs, frame: FrameId, mark: Mark) {
        let table = self.frames[frame].table;
        if self.steps_taken < self.dives.next_at {
            return self.read(&caller, table);
        }
        if !self.dives.is_on() {
            (self.dives.began, self.dives.reach) = (self.steps_taken, DEEP);
        }
        self.dives.dives.push(Dive { caller, frame, mark, tasks: self.frontier.due_count(), oldest: table });
    }

    /// Notes that an open table is being read.
    pub(super) fn wait_for(&mut self, table: TableId) {
        if let Some(dive) = self.dives.dives.last_mut() {
            dive.oldest = dive.oldest.min(table);
        }
    }

    /// Gives up the dives if `runs` are too deep for them.
    #[inline]
    pub(super) fn check_depth(&mut self, runs: &Runs) {
        let Dives { dives, began, reach, .. } = &mut self.dives;
        if dives.first().is_some_and(|dive| runs.depth > dive.caller.depth + *reach) {
            let is_nested = dives.len() as u32 * NODES_PER_CALL >= *reach;
            if *reach < DEEPEST
                && is_nested
                && self.steps_taken - *began <= STEPS_PER_NODE * u64::from(*reach)
            {
                *reach *= 2;
            } else {
                self.stop_diving();
            }
        }
    }

    pub(super) fn stop_diving(&mut self) {
        let dives = std::mem::take(&mut self.dives.dives);
        let Some(outermost) = dives.first() else { return };
        // A rest between two tries keeps the waste small.
        self.dives.next_at = self.steps_taken + 4 * u64::from(self.dives.reach);
        for task in self.frontier.take_due(outermost.tasks) {
            self.schedule(task.runs, task.work);
        }
        dives.iter().for_each(|dive| self.read(&dive.caller, self.frames[dive.frame].table));
    }

    /// Ends the dives that have no task left.
    #[inline]
    pub(super) fn surface(&mut self) -> Result<()> {
        while let Some(dive) = self.dives.dives.pop_if(|dive| dive.tasks == self.frontier.due_count()) {
            let table = self.frames[dive.frame].table;
            if dive.oldest == table {
                self.finish(table, dive.mark)?;
                self.frames.truncate(dive.frame);
            } else {
                self.wait_for(dive.oldest);
            }
            self.read(&dive.caller, table);
        }
        Ok(())
    }

    /// Solves the open tables from `first` on, whose nodes are those since `mark`, and frees them.
    fn finish(&mut self, first: TableId, mark: Mark) -> Result<()> {
        let tables = self.tables.take_from(first);
        let answers = tables.iter().flat_map(|(_, table)| &table.answers);
        self.equations.solve(mark, answers.map(|&(_, node)| node))?;
        for (id, table) in tables {
            let weight = |node| self.equations.weight(node);
            let scale = table.divisor.map_or(Wide::ONE, |_| {
                let weights = table.answers.iter().map(|&(_, node)| weight(node));
                reciprocal(
                    weights.fold(Wide::ZERO, |total, weight| self.equations.semiring.add(total, weight)),
                )
            });
            let answers = table.answers.into_iter().map(|(answer, node)| (answer, weight(node) * scale));
            self.tables.finish(id, answers.collect(), table.meetings);
        }
        self.equations.truncate(mark);
        Ok(())
    }
}
