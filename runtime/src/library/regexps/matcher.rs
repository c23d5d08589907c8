//! Running a [`Program`] on a text, by backtracking, which gives the matches that Racket's does.
//!
//! Plain backtracking takes exponential time on `(a+)+b`. So a search that has been slow starts to
//! remember where it has failed, by instruction and position, and never tries there again. It then
//! takes time in proportion to the program times the text, apart from lookahead that succeeds.
//! What a backreference will match is no part of that memory, so a pattern that has one goes
//! without. The limit on steps ends whatever is left.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::class::has_bit;
use super::parse::Anchor;
use super::program::{Condition, Instruction, Program};
use crate::library::chars::foldcase;
use crate::raise::{Fault, Raise, Result};

/// Failures are remembered once each character so far has cost this many steps more than the program is long.
const PATIENCE: usize = 64;
/// A search gives up after this many steps, and `PATIENCE` times what the whole text may cost.
const MOST_STEPS: usize = 1 << 29;
const UNSET: usize = usize::MAX;

/// Where a match and each of its groups start and end.
#[derive(Clone)]
pub(super) struct Match(SmallVec<[usize; 8]>);

impl Match {
    pub fn range(&self) -> Range<usize> {
        self.0[0]..self.0[1]
    }

    /// What the group with this number matched, if it took part. The whole match is group 0.
    pub fn group(&self, number: usize) -> Option<Range<usize>> {
        let &[start, end] = self.0.as_chunks().0.get(number)?;
        (start <= end && end != UNSET).then_some(start..end)
    }

    pub fn groups(&self) -> impl DoubleEndedIterator<Item = Option<Range<usize>>> {
        (0..self.0.len() / 2).map(|number| self.group(number))
    }
}

/// How the search goes on after an empty match.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum AfterEmpty {
    /// With a longer match at the same place, if there is one.
    Lengthen,
    /// At the next character, as `regexp-replace*` does.
    Move,
}

/// The matches in a text, from left to right.
pub(super) struct Matcher<'a> {
    program: &'a Program,
    text: &'a [char],
    after_empty: AfterEmpty,
    /// The least start of the next match, and its least end: an empty match is not found twice.
    next: Range<usize>,
    marks: Match,
    trail: SmallVec<[Retreat; 16]>,
    steps: usize,
    /// The furthest position at which anything has failed.
    reached: usize,
    /// For an instruction, the end that was required and a block of 64 positions: which of them fail.
    failures: Option<FxHashMap<(usize, usize, usize), u64>>,
}

/// What to do when what follows fails.
#[derive(Clone, Copy)]
enum Retreat {
    /// Go on at this instruction and position.
    Try(usize, usize),
    /// The `Star` at this address stands at `at`, and may go back as far as `least`.
    GiveBack { address: usize, at: usize, least: usize },
    /// Put this slot back to this position.
    Unmark(usize, usize),
    /// Note that this instruction fails at this position.
    Remember(usize, usize),
}

impl Iterator for Matcher<'_> {
    type Item = Result<Match>;

    fn next(&mut self) -> Option<Self::Item> {
        self.find().transpose()
    }
}

impl<'a> Matcher<'a> {
    pub fn new(program: &'a Program, text: &'a [char], after_empty: AfterEmpty) -> Self {
        let (marks, trail) = (Match(smallvec![UNSET; 2 * program.groups]), SmallVec::new());
        Self { program, text, after_empty, next: 0..0, marks, trail, steps: 0, reached: 0, failures: None }
    }

    fn find(&mut self) -> Result<Option<Match>> {
        let last = if self.program.anchored { 0 } else { self.text.len() };
        let mut start = self.next.start;
        while start <= last {
            if let Some(starters) = self.program.starters {
                let candidates = &self.text[start..self.text.len().min(last + 1)];
                let Some(skipped) = candidates.iter().position(|&c| !c.is_ascii() || has_bit(starters, c))
                else {
                    break;
                };
                start += skipped;
            }
            if let Some(end) = self.run(0, start, self.next.end..UNSET)? {
                let mut found = self.marks.clone();
                found.0[..2].copy_from_slice(&[start, end]);
                self.marks.0.fill(UNSET);
                self.trail.clear();
                let past = end + usize::from(start == end);
                self.next = if self.after_empty == AfterEmpty::Move { past..past } else { end..past };
                return Ok(Some(found));
            }
            start += 1;
        }
        Ok(None)
    }

    /// The end of the first way from this instruction and position to a `Done`, with the end among
    /// `ends`. The trail keeps what undoes that way. If there is none, nothing has changed.
    fn run(&mut self, mut address: usize, mut at: usize, ends: Range<usize>) -> Result<Option<usize>> {
        let (instructions, floor) = (&self.program.instructions, self.trail.len());
        let text = &self.text[..self.text.len().min(ends.end - 1)];
        loop {
            self.steps += 1;
            let onward = match &instructions[address] {
                Instruction::One(class) => {
                    text.get(at).is_some_and(|&c| class.contains(c)).then_some((address + 1, at + 1))
                }
                Instruction::Star(class) => {
                    // From a position that has failed, so has every one that it could go on to.
                    let is_open = |at| !self.has_failed(address, at, ends.end);
                    is_open(at)
                        .then(|| {
                            let takes = |&(end, &c): &(usize, &char)| class.contains(c) && is_open(end);
                            (at + 1..).zip(&text[at..]).take_while(takes).count()
                        })
                        .map(|taken| {
                            self.steps += taken;
                            self.trail.push(Retreat::GiveBack { address, at: at + taken, least: at });
                            (address + 1, at + taken)
                        })
                }
                Instruction::At(anchor) => self.is_at(*anchor, at).then_some((address + 1, at)),
                Instruction::Fork(..) if self.has_failed(address, at, ends.end) => None,
                &Instruction::Fork(first, second) => {
                    if self.failures.is_some() {
                        self.trail.push(Retreat::Remember(address, at));
                    }
                    self.trail.push(Retreat::Try(second, at));
                    Some((first, at))
                }
                &Instruction::Jump(target) => Some((target, at)),
                &Instruction::Mark(slot) => {
                    self.trail.push(Retreat::Unmark(slot, std::mem::replace(&mut self.marks.0[slot], at)));
                    Some((address + 1, at))
                }
                &Instruction::Reference { group, case_blind } => {
                    self.repeats(group, &text[at..], case_blind).map(|length| (address + 1, at + length))
                }
                &Instruction::If(condition, then, otherwise) => Some(
                    self.test(condition, address + 1, at, ends.end)?.map_or((otherwise, at), |at| (then, at)),
                ),
                Instruction::Done if at >= ends.start => return Ok(Some(at)),
                Instruction::Done | Instruction::Fail => None,
            };
            (address, at) = match onward {
                Some(onward) => onward,
                None => {
                    self.pace(at)?;
                    let Some(onward) = self.retreat(floor, ends.end) else { return Ok(None) };
                    onward
                }
            };
        }
    }

    /// The latest way that is left to try, among those above `floor` on the trail.
    fn retreat(&mut self, floor: usize, bound: usize) -> Option<(usize, usize)> {
        while self.trail.len() > floor {
            match self.trail.pop()? {
                Retreat::Try(address, at) => return Some((address, at)),
                Retreat::GiveBack { address, at, least } => {
                    self.remember(address, at, bound);
                    if at > least {
                        self.trail.push(Retreat::GiveBack { address, at: at - 1, least });
                        return Some((address + 1, at - 1));
                    }
                }
                Retreat::Unmark(slot, at) => self.marks.0[slot] = at,
                Retreat::Remember(address, at) => self.remember(address, at, bound),
            }
        }
        None
    }

    /// Where to go on from, if the condition holds. Nothing will backtrack into what it tried.
    fn test(&mut self, condition: Condition, tried: usize, at: usize, bound: usize) -> Result<Option<usize>> {
        self.pace(at)?;
        let floor = self.trail.len();
        let onward = match condition {
            Condition::Matched(group) => self.marks.group(group).map(|_| at),
            Condition::Ahead => self.run(tried, at, 0..UNSET)?.map(|_| at),
            Condition::Atomic => self.run(tried, at, 0..bound)?,
            Condition::Behind(length) => (length.least..=length.most.min(at))
                .find_map(|back| self.run(tried, at - back, at..at + 1).transpose())
                .transpose()?,
        };
        let made: SmallVec<[Retreat; 4]> =
            self.trail.drain(floor..).filter(|retreat| matches!(retreat, Retreat::Unmark(..))).collect();
        self.trail.extend(made);
        Ok(onward)
    }

    fn is_at(&self, anchor: Anchor, at: usize) -> bool {
        let (before, after) = (self.text[..at].last(), self.text.get(at));
        let in_word = |c: Option<&char>| c.is_some_and(|&c| c.is_ascii_alphanumeric() || c == '_');
        match anchor {
            Anchor::Start => before.is_none(),
            Anchor::End => after.is_none(),
            Anchor::LineStart => before.is_none_or(|&c| c == '\n'),
            Anchor::LineEnd => after.is_none_or(|&c| c == '\n'),
            Anchor::Boundary(wanted) => (in_word(before) != in_word(after)) == wanted,
        }
    }

    /// The length of what a group has matched, if `rest` starts with the same.
    fn repeats(&mut self, group: usize, rest: &[char], case_blind: bool) -> Option<usize> {
        let earlier = &self.text[self.marks.group(group)?];
        let alike = |&(&a, &b): &(&char, &char)| a == b || case_blind && foldcase(a) == foldcase(b);
        let length = earlier.iter().zip(rest).take_while(alike).count();
        self.steps += length;
        (length == earlier.len()).then_some(length)
    }

    #[inline]
    fn has_failed(&self, address: usize, at: usize, bound: usize) -> bool {
        let block = self.failures.as_ref().and_then(|failures| failures.get(&(address, bound, at / 64)));
        block.is_some_and(|bits| bits >> (at % 64) & 1 != 0)
    }

    fn remember(&mut self, address: usize, at: usize, bound: usize) {
        if let Some(failures) = &mut self.failures {
            *failures.entry((address, bound, at / 64)).or_default() |= 1 << (at % 64);
        }
    }

    /// Starts to remember failures, or gives up, if the search has taken that long.
    #[inline]
    fn pace(&mut self, at: usize) -> Result<()> {
        self.reached = self.reached.max(at);
        let allowance = PATIENCE + self.program.instructions.len();
        if self.steps > allowance * (self.reached + 16) {
            if self.steps > MOST_STEPS + PATIENCE * allowance * self.text.len() {
                return Err(too_slow(self.steps));
            } else if !self.program.reads_groups {
                self.failures.get_or_insert_default();
            }
        }
        Ok(())
    }
}

#[cold]
fn too_slow(steps: usize) -> Raise {
    let millions = steps / 1_000_000;
    Raise::fault(
        Fault::Fail,
        format_args!("the pattern backtracks too much: gave up after {millions} million steps"),
    )
    .with_hint(
        "with a backreference in the pattern, let repeated parts match in one way only, or use `(?>...)`",
    )
}
