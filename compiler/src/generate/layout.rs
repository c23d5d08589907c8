//! The order of the variables in the state of a block.
//!
//! Where hundreds of variables are live, to name each in each block would take quadratic code.
//! So such a *wide* block names only those that it reads, and hands on the others in runs:
//!
//! ```text
//! let x499 = state.fields()[499].clone();
//! steps.bind(AFTER_X501.gather(&state, [x500], &[0..501]))
//! ```
//!
//! Its variables are sorted by their uses, so that these can be listed in runs too.

use std::ops::Range;

use crate::analyse::Demands;
use crate::cps::{BlockId, Program};

/// A block with more variables than this is wide.
const MAX_NARROW: usize = 24;

/// For each field of each block's state, the position of its variable among the block's.
pub(super) struct Layouts(Vec<Vec<usize>>);

impl Layouts {
    pub(super) fn of(program: &Program, demands: &Demands) -> Self {
        let layout = |index: usize| {
            let mut positions: Vec<_> = (0..program.blocks[index].variables.len()).collect();
            if positions.len() > MAX_NARROW {
                let uses = demands.of_block(BlockId(index));
                positions.sort_by_key(|&position| &uses[position]);
            }
            positions
        };
        Self((0..program.blocks.len()).map(layout).collect())
    }

    pub(super) fn is_wide(&self, block: BlockId) -> bool {
        self.0[block.0].len() > MAX_NARROW
    }

    /// `items`, which has one for each variable of the block, in the order of the fields.
    pub(super) fn arrange<'a, T>(&'a self, block: BlockId, items: &'a [T]) -> impl Iterator<Item = &'a T> {
        self.0[block.0].iter().map(|&position| &items[position])
    }
}

/// `indices` as runs of consecutive ones.
pub(super) fn runs(indices: &[usize]) -> impl Iterator<Item = Range<usize>> {
    indices.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[0] + run.len())
}
