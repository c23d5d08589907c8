//! Why an answer has its rank: the exceptions that it took, read from the history that it came with.
//!
//! `text` puts them in lines and `report` on a page; `tables` does either for what a program prints.
//! The page also has `figures` of probabilities, and the `traces` of Markov chains.

pub(crate) mod figures;
mod report;
pub(crate) mod tables;
mod text;
mod traces;

pub(crate) use figures::Rounded;
pub use tables::spare_other_files;
pub(crate) use traces::Traces;

use crate::graph::Rank;
pub use crate::graph::{Binding, Site};
use crate::library::rankings::as_call;
use crate::raise::{Fault, Raise, Result};
use crate::search::{Event, History, Shared};
use crate::value::Value;

/// Histories share their parts, so a short search can stand for more exceptions than memory holds.
const MOST_EXCEPTIONS: usize = 1_000_000;

/// One cheapest way to an answer. Its rank is the costs, plus `unrecorded`, less `subtracted`.
///
/// It displays as the lines that `rksc run --explain` prints under a row.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// The exceptions, in the order in which they were taken.
    pub exceptions: Vec<Exception>,
    /// What normalising subtracted, in all.
    pub subtracted: u64,
    /// What came of choices that were made in Rust, or in a model that records nothing.
    pub unrecorded: u64,
}

/// An arm that was taken although it is surprising.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exception {
    /// The arm. For one inside a built-in such as `flip`, the source of the variable, if any.
    pub arm: &'static Site,
    /// The rank that it added.
    pub cost: u64,
    /// The name and the value of the innermost variable that was being bound.
    pub variable: Option<(&'static str, Value)>,
    /// If the arm is part of the prior of a world variable, with no other variable in between: a list
    /// of its name and its arguments, and its value.
    pub world_variable: Option<(Value, Value)>,
}

impl Shared {
    /// The explanation of the row at `index`, which has been found.
    pub(crate) fn explanation(&self, index: usize) -> Result<Explanation> {
        let (history, rank) = self.history(index);
        Explanation::read(&history, rank).ok_or_else(|| {
            let message = format!("explain: this answer took more than {MOST_EXCEPTIONS} exceptions");
            Raise::message(Fault::OutOfMemory, message)
        })
    }
}

impl Explanation {
    fn read(history: &History, rank: Rank) -> Option<Self> {
        let (mut exceptions, mut costs, mut subtracted) = (Vec::new(), Rank::ZERO, Rank::ZERO);
        let mut open = vec![(history, None::<(&Binding, &Value)>, None::<(Value, Value)>)];
        while let Some((history, bound, recalled)) = open.pop() {
            match history.event() {
                None | Some(Event::Waiting(..)) => {}
                Some(Event::Exception(..)) if exceptions.len() == MOST_EXCEPTIONS => return None,
                Some(&Event::Exception(arm, cost)) => {
                    costs = costs + cost;
                    exceptions.push(Exception {
                        arm: bound.filter(|_| arm.place.is_none()).map_or(arm, |(binding, _)| binding.source),
                        cost: cost.get(),
                        variable: bound.map(|(binding, value)| (binding.name, value.clone())),
                        world_variable: recalled,
                    });
                }
                Some(Event::Shift(inner, shift)) => {
                    subtracted = subtracted + *shift;
                    open.push((inner, bound, recalled));
                }
                Some(Event::Bound(inner, binding, value)) => open.push((inner, Some((binding, value)), None)),
                Some(Event::Recalled(inner, variable, value)) => {
                    open.push((inner, bound, as_call(variable).map(|call| (call, value.clone()))));
                }
                Some(Event::Both(earlier, later)) => {
                    open.extend([(later, bound, recalled.clone()), (earlier, bound, recalled)])
                }
            }
        }
        Some(Self { exceptions, subtracted: subtracted.get(), unrecorded: (rank + subtracted - costs).get() })
    }
}
