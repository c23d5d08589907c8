//! Compares what `rksc` makes of some cases with a reference, and shrinks a difference.

use crate::batch::{self, Lines};
use crate::generator::{Generator, Term};

/// How many shrinkings of a case share one compilation.
const SHRINKINGS: usize = 24;
/// How many differences of one batch are shown. After a crash, every later case is one.
const SHOWN: usize = 2;

/// A program, and what it should print.
pub type Case = (Term, Lines);

/// One way to compile cases, and to know what they should print.
pub struct Trial<'a> {
    /// The definitions that the cases use.
    pub helpers: &'a str,
    /// The options for `rksc build`.
    pub options: &'a [&'a str],
    /// Works out what programs should print, and leaves out those for which it cannot.
    pub reference: &'a dyn Fn(Vec<Term>) -> Vec<Case>,
}

struct Failure {
    /// The cases that were compiled together. The analyses see them all, so any of them may matter.
    batch: Vec<Case>,
    culprit: usize,
    printed: Lines,
}

impl Trial<'_> {
    /// How many of the cases print something else. The first few are shrunk, and shown.
    pub fn differences(&self, cases: &[Case], generator: &mut Generator) -> usize {
        let failures: Vec<_> = self.failures(cases).collect();
        let count = failures.len();
        for failure in failures.into_iter().take(SHOWN) {
            let Failure { batch, culprit, printed } =
                self.shrink(self.without_bystanders(failure), generator);
            println!("{};; case {culprit}, options {:?}", self.program(&batch), self.options);
            println!(";; expected {:?}\n;; printed  {printed:?}\n", batch[culprit].1);
        }
        count
    }

    fn program(&self, cases: &[Case]) -> String {
        batch::program(self.helpers, &cases.iter().map(|(term, _)| term.clone()).collect::<Vec<_>>())
    }

    fn failures(&self, cases: &[Case]) -> impl Iterator<Item = Failure> {
        let mut printed = batch::by_rksc(&self.program(cases), self.options).into_iter();
        cases.iter().enumerate().filter_map(move |(culprit, (_, expected))| {
            let printed = printed.next().unwrap_or_default();
            (printed != *expected).then(|| Failure { batch: cases.to_vec(), culprit, printed })
        })
    }

    /// A failure that no single step makes smaller.
    fn shrink(&self, mut failure: Failure, generator: &mut Generator) -> Failure {
        loop {
            let (culprit, _) = &failure.batch[failure.culprit];
            let mut terms = generator.shrinkings(culprit);
            terms.retain(|term| term.size() < culprit.size());
            terms.sort_by_cached_key(|term| (term.size(), term.to_string()));
            terms.dedup_by_key(|term| term.to_string());
            match (self.reference)(terms).chunks(SHRINKINGS).find_map(|cases| self.failures(cases).next()) {
                Some(smaller) => failure = smaller,
                None => return self.without_bystanders(failure),
            }
        }
    }

    /// The failure, with only the cases that it needs. Others are taken out in ever smaller stretches.
    fn without_bystanders(&self, mut failure: Failure) -> Failure {
        if let Some(alone) = self.failures(&failure.batch[failure.culprit..=failure.culprit]).next() {
            return alone;
        }
        let (mut start, mut length) = (0, failure.batch.len() / 2);
        while length > 0 && failure.batch.len() > 1 {
            let mut others = failure.batch.clone();
            others.drain(start..others.len().min(start + length));
            match self.failures(&others).next() {
                Some(smaller) => failure = smaller,
                None => start += length,
            }
            if start >= failure.batch.len() {
                (start, length) = (0, length / 2);
            }
        }
        failure
    }
}
