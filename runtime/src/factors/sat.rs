//! A satisfiability solver that learns clauses from conflicts (Eén and Sörensson, "An extensible
//! SAT-solver", 2003), with the move-to-front order of decisions and restarts by glue.
//!
//! Clauses can be added between calls. All assumptions are made together, at level 1, so a restart keeps
//! them. A conflict at that level gives a *core*: assumptions that cannot all hold.

use std::ops::Not;

use super::lists::sort_by_number;
use super::meter::{Meter, Outcome};

const NONE: u32 = u32::MAX;
/// Marks the watch of a clause of two literals, whose blocker is the other one.
const BINARY: u32 = 1 << 31;
/// Before a clause's literals: their number, and its glue, which is 0 if it was not learnt.
const HEADER: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Literal(u32);

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl Literal {
    fn atom(self) -> usize {
        self.0 as usize / 2
    }
}

pub(super) enum Verdict {
    Satisfied,
    /// Empty if the clauses conflict by themselves.
    Core(Vec<Literal>),
}

#[derive(Clone, Copy)]
struct Watch {
    clause: u32,
    /// Another literal of the clause. While it holds, the clause need not be read.
    blocker: Literal,
}

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    None,
    /// In the clause being learnt, or implied by those that are.
    Seen,
    Needed,
}

#[derive(Clone, Copy)]
struct Atom {
    level: u32,
    reason: u32,
    /// The literal that held last.
    phase: Literal,
    mark: Mark,
    /// Its place in the queue of decisions, and its neighbours there.
    stamp: u64,
    older: u32,
    newer: u32,
}

#[derive(Clone, Default)]
pub(super) struct Solver {
    /// By literal.
    values: Vec<Option<bool>>,
    watches: Vec<Vec<Watch>>,
    atoms: Vec<Atom>,
    arena: Vec<u32>,
    trail: Vec<Literal>,
    /// Where each level starts on the trail.
    levels: Vec<usize>,
    propagated: usize,
    assumptions: Vec<Literal>,
    refuted: bool,
    /// The ends of the queue, and an atom such that all newer ones are assigned.
    newest: u32,
    cursor: u32,
    stamps: u64,
    /// Moving averages of the glue.
    recent_glue: f64,
    usual_glue: f64,
    conflicts: u64,
    restarted_at: u64,
    reduced_at: u64,
    reductions: u64,
    work: usize,
}

impl Solver {
    /// A new literal, which is tried as false. The newest atoms are decided first.
    pub fn literal(&mut self) -> Literal {
        let atom = self.atoms.len() as u32;
        let older = if atom == 0 { NONE } else { self.newest };
        let literal = Literal(2 * atom);
        self.atoms.push(Atom {
            level: 0,
            reason: NONE,
            phase: !literal,
            mark: Mark::None,
            stamp: 0,
            older,
            newer: NONE,
        });
        self.values.extend([None, None]);
        self.watches.extend([Vec::new(), Vec::new()]);
        self.make_newest(atom, older);
        self.cursor = atom;
        literal
    }

    pub fn holds(&self, literal: Literal) -> bool {
        self.value(literal) == Some(true)
    }

    /// Roughly the work of copying the solver.
    pub fn size(&self) -> usize {
        100 * self.atoms.len() + self.arena.len()
    }

    pub fn assume(&mut self, assumptions: Vec<Literal>) {
        self.backtrack(0);
        self.assumptions = assumptions;
    }

    /// A copy in which the assumptions are facts.
    pub fn committed(&self) -> Self {
        let mut copy = self.clone();
        copy.backtrack(0);
        std::mem::take(&mut copy.assumptions).into_iter().for_each(|assumption| copy.add(&[assumption]));
        copy.refuted |= copy.propagate().is_some();
        if !copy.refuted {
            copy.reduce();
        }
        copy
    }

    /// Adds a clause over distinct atoms.
    pub fn add(&mut self, clause: &[Literal]) {
        self.backtrack(1);
        if clause.iter().filter(|&&literal| self.value(literal) != Some(false)).nth(1).is_none() {
            self.backtrack(0);
        }
        let settled =
            |literal: Literal| self.value(literal).filter(|_| self.atoms[literal.atom()].level == 0);
        if clause.iter().any(|&literal| settled(literal) == Some(true)) {
            return;
        }
        let open = clause.iter().copied().filter(|&literal| self.value(literal) != Some(false));
        let closed = clause
            .iter()
            .copied()
            .filter(|&literal| self.value(literal) == Some(false) && settled(literal).is_none());
        match open.chain(closed).collect::<smallvec::SmallVec<[Literal; 8]>>()[..] {
            [] => self.refuted = true,
            [unit] => self.assign(unit, NONE),
            ref literals => _ = self.attach(literals, 0),
        }
    }

    /// Adds a clause that the model just found fails, and keeps as much of that model as can stay.
    pub fn exclude(&mut self, clause: &[Literal]) {
        let level_of = |literal: &Literal| self.atoms[literal.atom()].level as usize;
        let mut literals: Vec<Literal> =
            clause.iter().copied().filter(|literal| level_of(literal) > 0).collect();
        for place in 0..literals.len().min(2) {
            let latest = (place..literals.len()).max_by_key(|&at| level_of(&literals[at]));
            literals.swap(place, latest.unwrap_or(place));
        }
        self.work += 5 * clause.len();
        match literals.first_chunk().map(|pair: &[Literal; 2]| pair.each_ref().map(level_of)) {
            Some([last, second]) if last > 1 => {
                self.backtrack(second.min(last - 1));
                let reason = self.attach(&literals, 0);
                if second < last {
                    self.assign(literals[0], reason);
                }
            }
            _ => self.add(&literals),
        }
    }

    /// After an interrupt, goes on where it was.
    pub fn solve(&mut self, meter: &mut Meter) -> Outcome<Verdict> {
        while !self.refuted {
            meter.spend(std::mem::take(&mut self.work))?;
            if let Some(conflict) = self.propagate() {
                match self.levels.len() {
                    0 => self.refuted = true,
                    1 => return Ok(Verdict::Core(self.core(self.clause(conflict).collect(), Vec::new()))),
                    _ => self.learn(conflict),
                }
            } else if self.conflicts > self.reduced_at + 2000 + 300 * self.reductions {
                self.reduce();
            } else if self.levels.is_empty() {
                self.levels.push(self.trail.len());
                for at in 0..self.assumptions.len() {
                    let assumption = self.assumptions[at];
                    match self.value(assumption) {
                        None => self.assign(assumption, NONE),
                        Some(true) => {}
                        Some(false) => {
                            return Ok(Verdict::Core(self.core(vec![assumption], vec![assumption])));
                        }
                    }
                }
            } else if self.conflicts > self.restarted_at + 30 && self.recent_glue > 1.1 * self.usual_glue {
                self.restarted_at = self.conflicts;
                self.backtrack(1);
            } else if self.trail.len() == self.atoms.len() {
                return Ok(Verdict::Satisfied);
            } else {
                while self.value(Literal(2 * self.cursor)).is_some() {
                    self.cursor = self.atoms[self.cursor as usize].older;
                }
                self.levels.push(self.trail.len());
                self.assign(self.atoms[self.cursor as usize].phase, NONE);
            }
        }
        Ok(Verdict::Core(Vec::new()))
    }

    #[inline]
    fn value(&self, literal: Literal) -> Option<bool> {
        self.values[literal.0 as usize]
    }

    fn clause(&self, clause: u32) -> impl Iterator<Item = Literal> + use<'_> {
        self.arena[self.span(clause)].iter().map(|&code| Literal(code))
    }

    #[inline]
    fn span(&self, clause: u32) -> std::ops::Range<usize> {
        let start = clause as usize + HEADER;
        start..start + self.arena[clause as usize] as usize
    }

    #[inline]
    fn assign(&mut self, literal: Literal, reason: u32) {
        self.values[literal.0 as usize] = Some(true);
        self.values[(!literal).0 as usize] = Some(false);
        let atom = &mut self.atoms[literal.atom()];
        (atom.level, atom.reason, atom.phase) = (self.levels.len() as u32, reason, literal);
        self.trail.push(literal);
    }

    fn attach(&mut self, literals: &[Literal], glue: u32) -> u32 {
        let clause = self.arena.len() as u32;
        self.arena.extend([literals.len() as u32, glue]);
        self.arena.extend(literals.iter().map(|literal| literal.0));
        let tagged = if literals.len() == 2 { clause | BINARY } else { clause };
        self.watches[literals[0].0 as usize].push(Watch { clause: tagged, blocker: literals[1] });
        self.watches[literals[1].0 as usize].push(Watch { clause: tagged, blocker: literals[0] });
        clause
    }

    fn backtrack(&mut self, level: usize) {
        let Some(&start) = self.levels.get(level) else { return };
        let mut newest = self.atoms.get(self.cursor as usize).map_or(0, |atom| atom.stamp);
        for literal in self.trail.drain(start..) {
            self.values[literal.0 as usize] = None;
            self.values[(!literal).0 as usize] = None;
            if self.atoms[literal.atom()].stamp > newest {
                (self.cursor, newest) = (literal.atom() as u32, self.atoms[literal.atom()].stamp);
            }
        }
        self.levels.truncate(level);
        self.propagated = start;
    }

    /// Assigns what the clauses force, and gives a clause that fails, if one does.
    fn propagate(&mut self) -> Option<u32> {
        let mut conflict = None;
        while let (None, Some(&literal)) = (conflict, self.trail.get(self.propagated)) {
            self.propagated += 1;
            let falsified = !literal;
            let mut watches = std::mem::take(&mut self.watches[falsified.0 as usize]);
            self.work += 15 + 5 * watches.len();
            watches.retain_mut(|watch| {
                if conflict.is_some() || self.holds(watch.blocker) {
                    return true;
                }
                if watch.clause & BINARY == 0 {
                    let span = self.span(watch.clause);
                    let (literals, values) = (&mut self.arena[span], &self.values);
                    let other = literals[0] ^ literals[1] ^ falsified.0;
                    watch.blocker = Literal(other);
                    if values[other as usize] == Some(true) {
                        return true;
                    }
                    let found = literals[2..].iter().position(|&code| values[code as usize] != Some(false));
                    self.work += found.unwrap_or(literals.len());
                    if let Some(at) = found {
                        (literals[0], literals[1], literals[at + 2]) = (other, literals[at + 2], falsified.0);
                        self.watches[literals[1] as usize].push(*watch);
                        return false;
                    }
                }
                match self.value(watch.blocker) {
                    None => self.assign(watch.blocker, watch.clause & !BINARY),
                    Some(_) => conflict = Some(watch.clause & !BINARY),
                }
                true
            });
            self.watches[falsified.0 as usize] = watches;
        }
        conflict
    }

    /// Adds to `core` the assumptions that made the `falsified` literals false.
    fn core(&mut self, mut falsified: Vec<Literal>, mut core: Vec<Literal>) -> Vec<Literal> {
        let mut seen = Vec::new();
        while let Some(literal) = falsified.pop() {
            let atom = &mut self.atoms[literal.atom()];
            if atom.level > 0 && std::mem::replace(&mut atom.mark, Mark::Seen) == Mark::None {
                seen.push(literal.atom());
                match atom.reason {
                    NONE => core.push(!literal),
                    reason => falsified.extend(self.clause(reason)),
                }
            }
        }
        self.work += 20 * seen.len();
        seen.into_iter().for_each(|atom| self.atoms[atom].mark = Mark::None);
        self.backtrack(0);
        core
    }

    /// Learns the clause of the first unique implication point, and jumps back to where that is unit.
    fn learn(&mut self, mut clause: u32) {
        let level = self.levels.len() as u32;
        let (mut learnt, mut seen) = (vec![Literal(0)], Vec::with_capacity(64));
        let (mut pending, mut position) = (0, self.trail.len());
        loop {
            for at in self.span(clause) {
                let literal = Literal(self.arena[at]);
                let atom = &mut self.atoms[literal.atom()];
                if atom.level > 0 && std::mem::replace(&mut atom.mark, Mark::Seen) == Mark::None {
                    seen.push(literal.atom() as u32);
                    if atom.level == level { pending += 1 } else { learnt.push(literal) }
                }
            }
            let is_seen = |literal: &Literal| self.atoms[literal.atom()].mark == Mark::Seen;
            position = self.trail[..position].iter().rposition(is_seen).expect("a literal is pending");
            pending -= 1;
            if pending == 0 {
                break;
            }
            clause = self.atoms[self.trail[position].atom()].reason;
        }
        learnt[0] = !self.trail[position];
        // What the assumptions force is never decided.
        let mut involved: Vec<u32> =
            seen.iter().copied().filter(|&atom| self.atoms[atom as usize].level > 1).collect();
        learnt.retain(|&literal| {
            self.atoms[literal.atom()].level == level || !self.is_implied(literal, 0, &mut seen)
        });
        self.work += 200 + 50 * seen.len();
        seen.into_iter().for_each(|atom| self.atoms[atom as usize].mark = Mark::None);

        let level_of = |literal: &Literal| self.atoms[literal.atom()].level;
        sort_by_number(&mut learnt, |literal| (!level_of(literal)).into());
        let glue = learnt.chunk_by(|a, b| level_of(a) == level_of(b)).count() as u32;
        let target = learnt.get(1).map_or(0, level_of);
        self.conflicts += 1;
        self.recent_glue += (f64::from(glue) - self.recent_glue) / self.conflicts.min(32) as f64;
        self.usual_glue += (f64::from(glue) - self.usual_glue) / self.conflicts.min(4096) as f64;
        sort_by_number(&mut involved, |&atom| self.atoms[atom as usize].stamp);
        involved.into_iter().for_each(|atom| self.move_to_front(atom));
        self.backtrack(target as usize);
        let reason = if learnt.len() > 1 { self.attach(&learnt, glue) } else { NONE };
        self.assign(learnt[0], reason);
    }

    /// Whether the other literals of the clause being learnt make this one false.
    fn is_implied(&mut self, literal: Literal, depth: u32, seen: &mut Vec<u32>) -> bool {
        let Atom { level, reason, mark, .. } = self.atoms[literal.atom()];
        if level == 0 || depth > 0 && mark != Mark::None {
            return level == 0 || mark == Mark::Seen;
        }
        let implied = reason != NONE
            && depth < 50
            && self.span(reason).all(|at| {
                let other = Literal(self.arena[at]);
                other.atom() == literal.atom() || self.is_implied(other, depth + 1, seen)
            });
        if depth > 0 {
            self.atoms[literal.atom()].mark = if implied { Mark::Seen } else { Mark::Needed };
            seen.push(literal.atom() as u32);
        }
        implied
    }

    /// The atom must be assigned.
    fn move_to_front(&mut self, atom: u32) {
        let Atom { older, newer, .. } = self.atoms[atom as usize];
        if newer != NONE {
            self.atoms[newer as usize].older = older;
            if older != NONE {
                self.atoms[older as usize].newer = newer;
            }
            self.make_newest(atom, self.newest);
        }
    }

    fn make_newest(&mut self, atom: u32, older: u32) {
        if older != NONE {
            self.atoms[older as usize].newer = atom;
        }
        self.stamps += 1;
        let entry = &mut self.atoms[atom as usize];
        (entry.stamp, entry.older, entry.newer) = (self.stamps, older, NONE);
        self.newest = atom;
    }

    /// Forgets the worse half of the learnt clauses, and all that hold for good.
    fn reduce(&mut self) {
        (self.reduced_at, self.reductions) = (self.conflicts, self.reductions + 1);
        self.backtrack(0);
        self.work += 5 * self.arena.len();
        let next = |&clause: &u32| {
            Some(self.span(clause).end as u32).filter(|&end| (end as usize) < self.arena.len())
        };
        let clauses: Vec<u32> = std::iter::successors((!self.arena.is_empty()).then_some(0), next).collect();
        let badness =
            |arena: &[u32], clause: u32| u64::from(arena[clause as usize + 1]) << 32 | u64::from(!clause);
        let mut learnt: Vec<_> = clauses
            .iter()
            .map(|&clause| badness(&self.arena, clause))
            .filter(|badness| badness >> 32 > 2)
            .collect();
        sort_by_number(&mut learnt, |&badness| badness);
        let median = learnt.get(learnt.len() / 2).copied();

        let old = std::mem::take(&mut self.arena);
        self.watches.iter_mut().for_each(Vec::clear);
        let mut literals = Vec::new();
        for clause in
            clauses.into_iter().filter(|&clause| median.is_none_or(|median| badness(&old, clause) <= median))
        {
            let (header, rest) = old[clause as usize..].split_at(HEADER);
            literals.clear();
            literals.extend(rest[..header[0] as usize].iter().map(|&code| Literal(code)));
            if !literals.iter().any(|&literal| self.holds(literal)) {
                // Level 0 is fully propagated, so two literals at least are open.
                literals.retain(|&literal| self.value(literal).is_none());
                self.attach(&literals, header[1]);
            }
        }
    }
}
