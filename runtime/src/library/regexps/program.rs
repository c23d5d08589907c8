//! From a [`Pattern`] to the instructions that the matcher runs. Counts are written out, so that
//! what is left to match depends on the instruction alone.
//!
//! ```text
//! (a|b){1,2}c*   =>   0 Mark 2     3 Jump 5    6 Fork 7 13    9 One a     12 Mark 3
//!                     1 Fork 2 4   4 One b     7 Mark 2      10 Jump 12   13 Star c
//!                     2 One a      5 Mark 3    8 Fork 9 11   11 One b     14 Done
//! ```

use std::rc::Rc;

use super::class::Class;
use super::parse::{Anchor, Length, Pattern, Result, Test, UNBOUNDED};

/// The most instructions that a pattern may come to.
const LONGEST: usize = 1 << 20;

pub(super) enum Instruction {
    /// Takes one character of the class.
    One(Rc<Class>),
    /// Takes as many as it can, and gives them back one by one.
    Star(Rc<Class>),
    At(Anchor),
    /// Goes on at the first, and failing that at the second.
    Fork(usize, usize),
    Jump(usize),
    /// Notes the position: in slot `2n` where group `n` starts, and in the next where it ends.
    Mark(usize),
    Reference {
        group: usize,
        case_blind: bool,
    },
    /// Goes on at the first address if the condition holds, and otherwise at the second.
    If(Condition, usize, usize),
    Fail,
    /// Ends the pattern, or the part that a condition tries.
    Done,
}

/// All but the first try the instructions that follow the `If`.
#[derive(Clone, Copy)]
pub(super) enum Condition {
    Matched(usize),
    Ahead,
    Behind(Length),
    /// As `Ahead`, but it moves past what matched.
    Atomic,
}

pub(super) struct Program {
    pub instructions: Vec<Instruction>,
    /// How many groups there are, counting the whole match.
    pub groups: usize,
    /// Whether any instruction looks at what a group has matched.
    pub reads_groups: bool,
    /// Whether a match can start only at the start of the text.
    pub anchored: bool,
    /// Unless a match can be empty, a bit for each ASCII character that one may start with.
    pub starters: Option<u128>,
}

impl Program {
    pub fn of(pattern: &Pattern, groups: usize) -> Result<Self> {
        let (bits, may_be_empty) = starters(pattern);
        let (anchored, starters) = (is_anchored(pattern), (!may_be_empty).then_some(bits));
        let mut program = Self { instructions: Vec::new(), groups, reads_groups: false, anchored, starters };
        program.emit(pattern)?;
        program.push(Instruction::Done);
        Ok(program)
    }

    fn here(&self) -> usize {
        self.instructions.len()
    }

    /// Returns its address.
    fn push(&mut self, instruction: Instruction) -> usize {
        self.instructions.push(instruction);
        self.here() - 1
    }

    /// Leaves room for an instruction whose targets are still to come.
    fn gap(&mut self) -> usize {
        self.push(Instruction::Fail)
    }

    fn emit(&mut self, pattern: &Pattern) -> Result {
        if self.here() > LONGEST {
            return Err("with its counts written out, there are over a million parts");
        }
        match pattern {
            Pattern::One(class) => drop(self.push(Instruction::One(class.clone()))),
            Pattern::At(anchor) => drop(self.push(Instruction::At(*anchor))),
            Pattern::Sequence(parts) => parts.iter().try_for_each(|part| self.emit(part))?,
            Pattern::Alternatives(arms) => self.alternatives(arms)?,
            &Pattern::Repeat { ref body, least, most, greedy } => self.repeat(body, least, most, greedy)?,
            Pattern::Group(number, body) => {
                self.push(Instruction::Mark(2 * number));
                self.emit(body)?;
                self.push(Instruction::Mark(2 * number + 1));
            }
            &Pattern::Reference { group, case_blind, .. } => {
                self.reads_groups = true;
                self.push(Instruction::Reference { group, case_blind });
            }
            Pattern::Atomic(body) => {
                self.branch(Condition::Atomic, Some(body), &[Pattern::EMPTY, Pattern::NOTHING])?;
            }
            Pattern::If(Test::Matched(group), arms) => {
                self.reads_groups = true;
                self.branch(Condition::Matched(*group), None, arms)?;
            }
            Pattern::If(Test::Ahead(body), arms) => self.branch(Condition::Ahead, Some(body), arms)?,
            Pattern::If(Test::Behind(body), arms) => {
                self.branch(Condition::Behind(body.length()), Some(body), arms)?;
            }
        }
        Ok(())
    }

    fn alternatives(&mut self, arms: &[Pattern]) -> Result {
        let Some((last, others)) = arms.split_last() else {
            self.push(Instruction::Fail);
            return Ok(());
        };
        let mut exits = Vec::new();
        for arm in others {
            let fork = self.gap();
            self.emit(arm)?;
            exits.push(self.gap());
            self.instructions[fork] = Instruction::Fork(fork + 1, self.here());
        }
        self.emit(last)?;
        for exit in exits {
            self.instructions[exit] = Instruction::Jump(self.here());
        }
        Ok(())
    }

    fn repeat(&mut self, body: &Pattern, least: usize, most: usize, greedy: bool) -> Result {
        (0..least).try_for_each(|_| self.emit(body))?;
        let mut forks = Vec::new();
        match body {
            Pattern::One(class) if most == UNBOUNDED && greedy => {
                self.push(Instruction::Star(class.clone()));
            }
            _ if most == UNBOUNDED => {
                forks.push(self.gap());
                self.emit(body)?;
                self.push(Instruction::Jump(forks[0]));
            }
            _ => {
                for _ in least..most {
                    forks.push(self.gap());
                    self.emit(body)?;
                }
            }
        }
        for fork in forks {
            let (more, exit) = (fork + 1, self.here());
            self.instructions[fork] =
                if greedy { Instruction::Fork(more, exit) } else { Instruction::Fork(exit, more) };
        }
        Ok(())
    }

    fn branch(&mut self, condition: Condition, tried: Option<&Pattern>, [yes, no]: &[Pattern; 2]) -> Result {
        let test = self.gap();
        if let Some(tried) = tried {
            self.emit(tried)?;
            self.push(Instruction::Done);
        }
        let then = self.here();
        self.emit(yes)?;
        let exit = self.gap();
        self.emit(no)?;
        self.instructions[test] = Instruction::If(condition, then, exit + 1);
        self.instructions[exit] = Instruction::Jump(self.here());
        Ok(())
    }
}

/// The ASCII characters that a match may start with, and whether it may be empty.
fn starters(pattern: &Pattern) -> (u128, bool) {
    let either = |arms: &[Pattern]| {
        arms.iter()
            .map(starters)
            .fold((0, false), |(all, any_empty), (bits, empty)| (all | bits, any_empty || empty))
    };
    match pattern {
        Pattern::One(class) => (class.ascii, false),
        Pattern::At(_) => (0, true),
        Pattern::Reference { .. } => (u128::MAX, true),
        Pattern::Sequence(parts) => parts.iter().fold((0, true), |(all, empty_so_far), part| {
            let (bits, empty) = if empty_so_far { starters(part) } else { (0, false) };
            (all | bits, empty)
        }),
        Pattern::Alternatives(arms) => either(arms),
        Pattern::If(_, arms) => either(&**arms),
        Pattern::Repeat { body, least, .. } => {
            let (bits, empty) = starters(body);
            (bits, empty || *least == 0)
        }
        Pattern::Group(_, body) | Pattern::Atomic(body) => starters(body),
    }
}

fn is_anchored(pattern: &Pattern) -> bool {
    match pattern {
        Pattern::At(Anchor::Start) => true,
        Pattern::Sequence(parts) => parts.first().is_some_and(is_anchored),
        Pattern::Alternatives(arms) => arms.iter().all(is_anchored),
        Pattern::Group(_, body) => is_anchored(body),
        _ => false,
    }
}
