//! Merging inside plain code, so that a loop over n unknowns costs n turns and not 2^n runs.
//!
//! A turn of a loop that has looked at unknowns is taken again for each of their states, and the
//! loop goes on once, with the results merged:
//!
//! ```text
//! (for/sum ([x xs]) (cost x))      total₁ = cost(x₁)      total₂ = total₁ + cost(x₂)   …
//! ```
//!
//! Each total is a new variable, with a [`Definition`]. When the whole run is repeated for a later
//! decision, it takes the merged results from a log, and so meets the same variables again.

use std::panic::Location;

use super::parts::Parts;
use super::{
    Distinct, Guard, Literal, Trouble, Unknowns, Variable, abandon, is_abandoned, is_active, merge, spend,
    with,
};
use crate::raise::Result;
use crate::value::{Sense, Value, mix};

/// The most combinations that one turn may look at.
const MOST_CASES: usize = 1 << 16;

/// A variable whose state follows from those of others.
pub(crate) struct Definition {
    pub(crate) variable: Variable,
    /// The leaves of a decision tree, in order, each with the state that it gives.
    pub(crate) cases: Vec<(Vec<Literal>, u32)>,
}

/// What the runs of one block know of its loops.
#[derive(Default)]
pub(super) struct Turns {
    is_merging: bool,
    /// How many turns this run has begun, not counting those inside a merged one.
    count: u32,
    log: Vec<Logged>,
    /// How much of the log this run has passed.
    position: usize,
    /// The loops whose end depends on what they look at.
    unmergeable: Vec<Site>,
    pub(super) definitions: Vec<Definition>,
}

type Site = &'static Location<'static>;

struct Logged {
    turn: u32,
    /// How many decisions were on the trail.
    depth: usize,
    results: Parts,
}

impl Turns {
    pub(super) fn rewind(&mut self) {
        (self.count, self.position) = (0, 0);
    }

    pub(super) fn forget_from(&mut self, depth: usize) {
        while self.log.pop_if(|logged| logged.depth >= depth).is_some() {}
    }
}

/// A turn that is being taken, for one combination after another.
struct Open {
    turn: u32,
    depth: usize,
    position: usize,
    was_absurd: bool,
    cases: Vec<(Vec<Literal>, u32)>,
    results: Distinct<Parts>,
}

impl Unknowns {
    /// Starts on the runs of a block, with an empty trail, and says whether its loops are merged.
    pub(crate) fn begin_block(&mut self, guard: Option<Guard>, is_merging: bool) {
        self.retract(0);
        self.guard = guard;
        self.turns.log.clear();
        self.turns.definitions.clear();
        self.turns.is_merging = is_merging;
    }

    /// The variables that merging has made since the block began.
    pub(crate) fn take_definitions(&mut self) -> Vec<Definition> {
        std::mem::take(&mut self.turns.definitions)
    }

    /// Begins a turn, or gives its results if an earlier run has merged it.
    fn open(&mut self) -> std::result::Result<Open, Parts> {
        let Turns { count, log, position, .. } = &mut self.turns;
        let turn = std::mem::replace(count, *count + 1);
        if let Some(logged) = log.get(*position).filter(|logged| logged.turn == turn) {
            *position += 1;
            return Err(logged.results.clone());
        }
        let (depth, position, was_absurd) = (self.trail.len(), *position, self.is_absurd);
        Ok(Open { turn, depth, position, was_absurd, cases: Vec::new(), results: Distinct::default() })
    }

    /// Takes the `results` of a turn. Gives those to go on with, or None if it is to be taken again.
    fn close(&mut self, open: &mut Open, results: Parts) -> Option<Parts> {
        if self.trail.len() == open.depth {
            return Some(results);
        }
        if !std::mem::replace(&mut self.is_absurd, open.was_absurd) {
            let hash = |parts: &Parts| {
                parts.iter().fold(0, |hash, part| mix(hash, part.hash_in(Sense::State).into()))
            };
            let same = |a: &Parts, b: &Parts| a.iter().zip(b).all(|(a, b)| a.same(b, Sense::State));
            let number = open.results.number(results.clone(), hash, same);
            open.cases.push((self.decisions(open.depth).collect(), number));
        }
        let has_more = self.advance(open.depth);
        self.reopen(open);
        if has_more {
            return None;
        }
        let Some(merged) = self.merge_cases(open) else {
            self.is_absurd = true;
            return Some(results);
        };
        self.turns.log.truncate(open.position);
        self.turns.log.push(Logged { turn: open.turn, depth: open.depth, results: merged.clone() });
        self.turns.position += 1;
        Some(merged)
    }

    fn reopen(&mut self, open: &Open) {
        (self.turns.count, self.turns.position) = (open.turn + 1, open.position);
    }

    fn merge_cases(&mut self, open: &mut Open) -> Option<Parts> {
        let (cases, results) = (std::mem::take(&mut open.cases), &open.results.items);
        let (first, _) = *cases.first()?.0.first()?;
        if let [only] = &results[..] {
            return Some(only.clone());
        }
        let (variable, states) = if cases.iter().all(|(decisions, _)| decisions.len() == 1) {
            let mut states = vec![None; self.size(first) as usize];
            cases.iter().for_each(|(decisions, number)| states[decisions[0].1 as usize] = Some(*number));
            (first, states)
        } else {
            let variable = self.variable(results.iter().map(|_| true));
            self.turns.definitions.push(Definition { variable, cases });
            (variable, (0..results.len() as u32).map(Some).collect())
        };
        let column = |position: usize| results.iter().map(|parts| parts[position].clone()).collect::<Parts>();
        Some(
            (0..results[0].len()).map(|position| merge(self, variable, &states, &column(position))).collect(),
        )
    }
}

/// What `compute` gives, merged over all that it looks at.
#[inline]
pub(crate) fn merged(compute: impl Fn() -> Result) -> Result {
    if is_active() { merged_among_unknowns(&compute) } else { compute() }
}

fn merged_among_unknowns(compute: &dyn Fn() -> Result) -> Result {
    let mut open = match with(|unknowns| unknowns.turns.is_merging.then(|| unknowns.open())) {
        None => return compute(),
        Some(Err(mut logged)) => return Ok(logged.remove(0)),
        Some(Ok(open)) => open,
    };
    loop {
        let result = match compute() {
            Ok(result) => result,
            Err(raise) if open.cases.is_empty() || is_abandoned() => return Err(raise),
            // Some combinations raise, so each has to be a run of its own.
            Err(_) => {
                with(|unknowns| {
                    unknowns.retract(open.depth);
                    unknowns.turns.log.truncate(open.position);
                    unknowns.is_absurd = open.was_absurd;
                    unknowns.reopen(&open);
                });
                return compute();
            }
        };
        if let Some(mut results) = with(|unknowns| unknowns.close(&mut open, [result].into_iter().collect()))
        {
            return Ok(results.remove(0));
        }
        if open.cases.len() > MOST_CASES {
            return Err(abandon(Trouble::TooWide));
        }
    }
}

/// The turn that a compiled loop is taking.
#[derive(Default)]
pub struct Turn(Option<Box<Taken>>);

struct Taken {
    open: Open,
    /// The variables of the loop, as the turn found them.
    start: Parts,
    site: Site,
}

impl Turn {
    /// The variables with which a loop is to take its next turn, when it has come round with `next`.
    #[inline(always)]
    #[track_caller]
    pub fn next<const N: usize>(&mut self, next: [Value; N]) -> Result<[Value; N]> {
        if !is_active() {
            return Ok(next);
        }
        let mut next = next;
        self.among_unknowns(&mut next, Location::caller())?;
        Ok(next)
    }

    #[cold]
    #[inline(never)]
    fn among_unknowns(&mut self, variables: &mut [Value], site: Site) -> Result<()> {
        spend()?;
        with(|unknowns| {
            if !unknowns.turns.is_merging || unknowns.turns.unmergeable.contains(&site) {
                return Some(());
            }
            let mut next: Parts = variables.iter().cloned().collect();
            if let Some(taken) = &mut self.0 {
                match unknowns.close(&mut taken.open, next) {
                    Some(results) => next = results,
                    None => {
                        variables.clone_from_slice(&taken.start);
                        return (taken.open.cases.len() <= MOST_CASES).then_some(());
                    }
                }
            }
            let open = loop {
                match unknowns.open() {
                    Ok(open) => break open,
                    Err(logged) => next = logged,
                }
            };
            variables.clone_from_slice(&next);
            match &mut self.0 {
                Some(taken) => (taken.open, taken.start) = (open, next),
                none => *none = Some(Box::new(Taken { open, start: next, site })),
            }
            Some(())
        })
        .ok_or_else(|| abandon(Trouble::TooWide))
    }
}

impl Drop for Taken {
    /// If the loop is left for some combinations of a turn and not for others, those are lost.
    fn drop(&mut self) {
        if !self.open.cases.is_empty() {
            with(|unknowns| {
                unknowns.turns.unmergeable.push(self.site);
                unknowns.trouble.get_or_insert(Trouble::LeftEarly);
            });
        }
    }
}
