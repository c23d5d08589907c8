//! Compares what `rksc` makes of some programs with a reference, and shrinks a difference.

use std::collections::HashSet;

use crate::answers::Answer;
use crate::generator::{Generator, Term};
use crate::routes::{Built, Lines, Route, Setting};
use crate::setting;

/// How many shrinkings of a program are built together.
const SHRINKINGS: usize = 12;

/// A program, and what it should print.
pub type Case = (Term, Vec<Answer>);

/// One way to run programs, and to know what they should print.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub route: Route,
    /// Each program runs under each of these.
    pub settings: &'a [Setting],
    /// The whole text of a program.
    pub text: fn(&Term) -> String,
    /// Works out what programs should print, and leaves out those for which it cannot.
    pub reference: &'a dyn Fn(Vec<Term>) -> Vec<Case>,
}

struct Failure {
    case: Case,
    /// The first under which it printed something else.
    setting: Setting,
    printed: Lines,
}

impl Trial<'_> {
    /// How many of the cases print something else. Each is shrunk, and shown.
    pub fn differences(&self, cases: &[Case], generator: &mut Generator) -> usize {
        let failures = self.failures(cases);
        let count = failures.len();
        for failure in failures {
            let Failure { case: (term, answers), setting, printed } =
                Trial { settings: &[failure.setting], ..*self }.shrink(failure, generator);
            let expected: String = answers.iter().map(|answer| format!(";; expected {answer}\n")).collect();
            let printed: String = printed.iter().map(|line| format!(";; printed  {line}\n")).collect();
            println!(";; {:?}, under {setting:?}\n{}{expected}{printed}", self.route, (self.text)(&term));
        }
        count
    }

    fn failures(&self, cases: &[Case]) -> Vec<Failure> {
        let programs: Vec<_> = cases.iter().map(|(term, _)| (self.text)(term)).collect();
        let failure = |(case, built): (&Case, Built)| {
            let mut runs =
                self.settings.iter().map(|&setting| (setting, with_ties_sorted(built.run(setting))));
            let (setting, printed) = runs.find(|(_, lines)| !agree(&case.1, lines))?;
            Some(Failure { case: case.clone(), setting, printed })
        };
        cases.iter().zip(self.route.build(&programs)).filter_map(failure).collect()
    }

    /// A failure that no single step makes smaller, or the smallest among so many tries.
    fn shrink(&self, mut failure: Failure, generator: &mut Generator) -> Failure {
        let (mut tried, patience) = (HashSet::new(), setting("RANDOM_SHRINKINGS", 300));
        let mut candidates = smaller(&failure.case.0, generator);
        while tried.len() < patience && !candidates.is_empty() {
            let untried =
                std::iter::from_fn(|| candidates.pop()).filter(|term| tried.insert(term.to_string()));
            let cases = (self.reference)(untried.take(SHRINKINGS).collect());
            if let Some(found) = self.failures(&cases).into_iter().next() {
                failure = found;
                candidates = smaller(&failure.case.0, generator);
            }
        }
        failure
    }
}

/// The shrinkings of a term, with the smallest last.
fn smaller(term: &Term, generator: &mut Generator) -> Vec<Term> {
    let mut terms = generator.shrinkings(term);
    terms.retain(|smaller| smaller.size() < term.size());
    terms.sort_by_cached_key(|term| std::cmp::Reverse(term.size()));
    terms
}

fn agree(answers: &[Answer], lines: &Lines) -> bool {
    answers.len() == lines.len() && answers.iter().zip(lines).all(|(answer, line)| answer.accepts(line))
}

/// Sorts the lines of `show-rows` inside each rank, and no others: ranks that come out of order stay so.
pub fn with_ties_sorted(mut lines: Lines) -> Lines {
    let rank = |line: &str| line.split_once(' ').and_then(|(rank, _)| rank.parse::<u64>().ok());
    lines.chunk_by_mut(|a, b| rank(a).is_some() && rank(a) == rank(b)).for_each(<[_]>::sort);
    lines
}
