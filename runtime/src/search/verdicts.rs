//! What each test has done to the candidates, so that an empty ranking can say which emptied it.

use super::Search;
use crate::graph::Site;

/// What one test has done.
#[derive(Clone, Copy)]
pub(crate) struct Verdict {
    pub(crate) test: &'static Site,
    /// How many candidates it has ruled out.
    pub(crate) removed: u64,
    has_let_through: bool,
}

/// The verdicts of one search. The test that ruled a candidate out last comes last.
#[derive(Default)]
pub(super) struct Verdicts(Vec<Verdict>);

impl Verdicts {
    fn index_of(&mut self, test: &'static Site) -> usize {
        self.0.iter().rposition(|verdict| std::ptr::eq(verdict.test, test)).unwrap_or_else(|| {
            self.0.insert(0, Verdict { test, removed: 0, has_let_through: false });
            0
        })
    }

    pub(super) fn add(&mut self, test: &'static Site, removed: u64) {
        let index = self.index_of(test);
        self.0[index].removed += removed;
        self.0[index..].rotate_left(1);
    }

    /// The tests to blame if there is no answer: those that nothing got past, or else the last to
    /// rule a candidate out.
    pub(super) fn culprits(&self) -> Box<[Verdict]> {
        let removers = || self.0.iter().copied().filter(|verdict| verdict.removed > 0);
        let walls: Box<[_]> = removers().filter(|verdict| !verdict.has_let_through).collect();
        if walls.is_empty() { removers().next_back().into_iter().collect() } else { walls }
    }
}

impl Search {
    /// Notes that the running task has failed `test`.
    pub(super) fn rule_out(&mut self, test: &'static Site) {
        self.verdicts.add(test, 1);
    }

    /// Notes that the running task has passed `test`.
    pub(super) fn let_through(&mut self, test: &'static Site) {
        let index = self.verdicts.index_of(test);
        self.verdicts.0[index].has_let_through = true;
    }
}
