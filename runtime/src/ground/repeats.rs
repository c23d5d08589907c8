//! Steps that repeat. A text of 20,000 words has only a few hundred different ones.
//!
//! A step's factors depend only on the parts of its path that it looks at. Those are found by trial:
//! every other part is replaced by a hole, and a hole that is looked at is filled in again. When the
//! step comes up once more with the same parts, its tables are shared, and one run shows where it leads.
//!
//! ```text
//! (extend 17 (⟨x₉⟩ ⟨x₈⟩ …))      is known by      (extend 17 (⟨one of the tags⟩ . _))
//! ```

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Halt;
use super::grounder::{Extent, Grounder};
use super::model::Owned;
use super::paths::{At, Path};
use super::thresholds::thresholds;
use super::tree::Tree;
use crate::factors::Table;
use crate::graph::{State, Support};
use crate::raise::Place;
use crate::symbolic::{self, Unknowns, Variable};
use crate::value::Value;

/// A run looks no further than the block that it starts in, and the one that waits for that.
const STATES: usize = 2;
/// A part this deep in pairs is known as a whole, by its identity.
const DEEPEST: u32 = 3;
/// The words of a key that say what follows. No value has these bits.
const PAIR: usize = usize::MAX;
const UNKNOWN: usize = usize::MAX - 1;

/// How much of a value the steps from one place look at.
#[derive(Clone)]
enum Mask {
    Hole,
    Whole,
    Pair(Box<[Mask; 2]>),
}

/// What is known of the steps from each place in the code.
#[derive(Default)]
pub(super) struct Repeats(FxHashMap<Start, Steps>);

/// The kind of a path and its first blocks.
type Start = (u8, [usize; STATES]);

#[derive(Default)]
struct Steps {
    masks: Vec<Mask>,
    known: FxHashMap<Words, Rc<Repeat>>,
    /// How many were listed in full, how many trials there have been, and how many were repeats.
    listed: u64,
    trials: u64,
    repeats: u64,
}

type Words = SmallVec<[usize; 12]>;

/// The parts of a path that its step looks at.
#[derive(Default)]
struct Key {
    words: Words,
    /// The variables of the unknowns among them, each once.
    variables: SmallVec<[Variable; 4]>,
    /// Held so that nothing else gets their addresses.
    held: (SmallVec<[Value; 4]>, SmallVec<[Rc<Support>; 2]>),
}

/// What a step adds to the model, if all its runs lead to one path or one row.
struct Repeat {
    /// A scope has positions among the variables of the key, which are followed by the new one.
    factors: Vec<(SmallVec<[usize; 4]>, Rc<Table>)>,
    /// Which states the new variable can have, if there is one.
    child: Option<Vec<bool>>,
    is_lossless: bool,
    _key: Key,
}

fn start(path: &Path) -> Start {
    let mut blocks = [0; STATES];
    blocks
        .iter_mut()
        .zip(path.states())
        .for_each(|(block, state)| *block = std::ptr::from_ref(**state).addr());
    let kind = match path.at {
        At::Start(_, is_given) => u8::from(is_given),
        At::Loop(_) => 2,
        At::Return(_) => 3,
    };
    (kind, blocks)
}

fn inputs(path: &Path) -> impl Iterator<Item = &Value> {
    let value = if let At::Return(value) = &path.at { Some(value) } else { None };
    value.into_iter().chain(path.states().take(STATES).flat_map(State::fields))
}

/// A step that can repeat, before its factors have been added to the model.
pub(super) struct Draft {
    start: Start,
    key: Key,
    first_factor: usize,
    child: Option<Variable>,
    is_lossless: bool,
}

impl Grounder<'_> {
    /// Takes the step from `path` if it is a repeat, and gives the path that it leads to.
    #[inline]
    pub(super) fn repeat(
        &mut self,
        tree: &mut Tree,
        path: &Path,
        origin: Option<Place>,
    ) -> Result<Option<Path>, Halt> {
        let Some((repeat, Key { mut variables, .. })) = self.repeats.find(path) else { return Ok(None) };
        self.list(tree, path, None, Extent::First)?;
        symbolic::with(|unknowns| unknowns.retract(0));
        let (next, child) =
            match (tree.leaves.last_mut().and_then(|leaf| leaf.row.take()), &repeat.child, &tree.entries[..])
            {
                (Some(row), Some(possible), []) => symbolic::with(|unknowns| {
                    let child = unknowns.variable(possible.iter().copied());
                    (
                        Path { stack: row.stack, at: At::Return(unknowns.select(child, row.support)) },
                        Some(child),
                    )
                }),
                (None, None, [entry]) => (tree.outcomes.items.swap_remove(entry.outcome as usize), None),
                // The run has had too little fuel.
                _ => return Ok(None),
            };
        variables.extend(child);
        for (scope, table) in &repeat.factors {
            self.model.add(
                scope.iter().map(|&position| variables[position]).collect(),
                table.clone(),
                child,
                self.body,
                origin,
            );
        }
        if !repeat.is_lossless {
            self.model.note_loss(self.body);
        }
        Ok(Some(next))
    }

    /// What to remember of the step from `path`, whose runs are in `tree`, if anything.
    #[inline]
    pub(super) fn draft(&mut self, tree: &Tree, path: &Path) -> Result<Option<Draft>, Halt> {
        if tree.leaves.len() < thresholds().worth_repeating || !tree.can_repeat(path) {
            return Ok(None);
        }
        Ok(self.trial(path)?.map(|key| Draft {
            start: start(path),
            key,
            first_factor: self.model.factors.len(),
            child: tree.common_row().map(|_| symbolic::with(|unknowns| unknowns.sizes().len() as Variable)),
            is_lossless: tree.is_lossless(self.semiring),
        }))
    }

    /// Remembers a step, whose factors are the newest, unless they are about more than its key.
    pub(super) fn remember(&mut self, Draft { start, key, first_factor, child, is_lossless }: Draft) {
        let position =
            |variable: &Variable| key.variables.iter().chain(&child).position(|own| own == variable);
        let factor = |factor: &Owned| {
            Some((factor.scope.iter().map(position).collect::<Option<_>>()?, factor.table.clone()))
        };
        if let Some(factors) = self.model.factors[first_factor..].iter().map(factor).collect()
            && let Some(steps) = self.repeats.0.get_mut(&start)
        {
            let child = child.map(|child| symbolic::with(|unknowns| unknowns.possible(child).to_vec()));
            steps.known.insert(key.words.clone(), Rc::new(Repeat { factors, child, is_lossless, _key: key }));
        }
    }

    /// The parts of `path` that its step looks at, if it is worth finding out and the step can repeat.
    fn trial(&mut self, path: &Path) -> Result<Option<Key>, Halt> {
        if !self.repeats.at(path).is_worth_a_trial() {
            return Ok(None);
        }
        loop {
            let (steps, mut tree) = (self.repeats.at(path), Tree::default());
            let masked = symbolic::with(|unknowns| {
                unknowns.begin_trial();
                steps.masked(path, unknowns)
            });
            let listed = self.list(&mut tree, &masked, None, Extent::All);
            let (steps, were_looked_at) = (self.repeats.at(path), symbolic::with(Unknowns::end_trial));
            match listed {
                Err(Halt::Stopped) => return Err(Halt::Stopped),
                _ if steps.fill(path, &were_looked_at) => {}
                Ok(_) if tree.can_repeat(&masked) => {
                    return Ok(Some(symbolic::with(|unknowns| steps.key(path, unknowns))));
                }
                _ => return Ok(None),
            }
        }
    }
}

impl Repeats {
    /// The step from `path` and the variables that it is about, if it is a repeat.
    #[inline]
    fn find(&mut self, path: &Path) -> Option<(Rc<Repeat>, Key)> {
        let steps = self.0.get_mut(&start(path)).filter(|steps| !steps.known.is_empty())?;
        let key = symbolic::with(|unknowns| steps.key(path, unknowns));
        let repeat = steps.known.get(&key.words)?.clone();
        steps.repeats += 1;
        Some((repeat, key))
    }

    /// Those from the place of `path`.
    fn at(&mut self, path: &Path) -> &mut Steps {
        self.0.entry(start(path)).or_insert_with(|| Steps {
            masks: inputs(path).map(|_| Mask::Hole).collect(),
            ..Steps::default()
        })
    }
}

impl Steps {
    /// Counts a step that was listed in full, and says whether to spend a trial on it.
    fn is_worth_a_trial(&mut self) -> bool {
        self.listed += 1;
        let is_worth_it = self.listed > 2 && self.trials < 8 + 2 * self.repeats + self.listed / 16;
        self.trials += u64::from(is_worth_it);
        is_worth_it
    }

    fn key(&self, path: &Path, unknowns: &mut Unknowns) -> Key {
        let mut key = Key::default();
        self.masks.iter().zip(inputs(path)).for_each(|(mask, value)| key.add(mask, value, unknowns));
        key
    }

    /// `path` with its holes.
    fn masked(&self, path: &Path, unknowns: &mut Unknowns) -> Path {
        let masked = self.masks.iter().zip(inputs(path)).map(|(mask, value)| mask.apply(value, unknowns));
        let mut inputs = masked.collect::<Vec<_>>().into_iter();
        let mut remake = |state: &State| {
            State::record(**state, inputs.by_ref().take(state.fields().len()).collect::<Vec<_>>())
        };
        let (at, count) = match &path.at {
            At::Start(state, is_given) => (At::Start(remake(state), *is_given), STATES - 1),
            At::Loop(state) => (At::Loop(remake(state)), STATES - 1),
            At::Return(_) => (At::Return(inputs.next().expect("the value is the first input")), STATES),
        };
        let frames: Vec<_> = path.stack.frames().take(count).collect();
        let below = frames.last().map_or(&path.stack, |frame| &frame.below).clone();
        let states: Vec<_> = frames
            .iter()
            .map(|frame| {
                State::record(
                    *frame.state,
                    inputs.by_ref().take(frame.state.fields().len()).collect::<Vec<_>>(),
                )
            })
            .collect();
        let stack = states
            .into_iter()
            .zip(frames)
            .rfold(below, |stack, (state, frame)| stack.push(state, frame.binding));
        Path { stack, at }
    }

    /// Fills in those holes of `path` that were looked at. Says whether there were any.
    fn fill(&mut self, path: &Path, were_looked_at: &[bool]) -> bool {
        let flags = &mut were_looked_at.iter().copied();
        self.masks.iter_mut().zip(inputs(path)).for_each(|(mask, value)| mask.fill(value, flags, 0));
        let has_changed = were_looked_at.contains(&true);
        if has_changed {
            self.known.clear();
        }
        has_changed
    }
}

impl Mask {
    fn apply(&self, value: &Value, unknowns: &mut Unknowns) -> Value {
        match (self, value.as_pair()) {
            (Self::Hole, _) => unknowns.hole(value),
            (Self::Pair(parts), Some(pair)) => {
                Value::cons(parts[0].apply(&pair.car, unknowns), parts[1].apply(&pair.cdr, unknowns))
            }
            _ => value.clone(),
        }
    }

    fn fill(&mut self, value: &Value, were_looked_at: &mut impl Iterator<Item = bool>, depth: u32) {
        match (&mut *self, value.as_pair()) {
            (Self::Hole, _) if were_looked_at.next() != Some(true) => {}
            (Self::Hole, Some(_)) if depth < DEEPEST => {
                *self = Self::Pair(Box::new([Self::Hole, Self::Hole]))
            }
            (Self::Hole, _) => *self = Self::Whole,
            (Self::Pair(parts), Some(pair)) => {
                parts[0].fill(&pair.car, were_looked_at, depth + 1);
                parts[1].fill(&pair.cdr, were_looked_at, depth + 1);
            }
            _ => {}
        }
    }
}

impl Key {
    fn add(&mut self, mask: &Mask, value: &Value, unknowns: &mut Unknowns) {
        match (mask, value.as_pair(), unknowns.definition(value)) {
            (Mask::Hole, ..) => {}
            (Mask::Pair(parts), Some(pair), _) => {
                self.words.push(PAIR);
                self.add(&parts[0], &pair.car, unknowns);
                self.add(&parts[1], &pair.cdr, unknowns);
            }
            (_, _, Some((variable, values))) => {
                let position = self.variables.iter().position(|&own| own == variable);
                self.words.extend([
                    UNKNOWN,
                    Rc::as_ptr(values).addr(),
                    position.unwrap_or(self.variables.len()),
                ]);
                self.held.1.push(values.clone());
                if position.is_none() {
                    self.variables.push(variable);
                    let pack = |states: &[bool]| {
                        states.iter().fold(0, |word, &state| word << 1 | usize::from(state))
                    };
                    self.words.extend(unknowns.possible(variable).chunks(usize::BITS as usize).map(pack));
                }
            }
            _ => {
                self.words.push(value.bits());
                self.held.0.push(value.clone());
            }
        }
    }
}

impl Tree {
    /// Whether its runs differ only in their costs, and have done nothing else that matters.
    fn can_repeat(&self, path: &Path) -> bool {
        let mut rows = self.leaves.iter().filter_map(|leaf| leaf.row.as_ref());
        let leads_one_way = self.common_row().is_some()
            || self.outcomes.items.len() == 1 && !self.entries.is_empty() && rows.clone().next().is_none();
        leads_one_way
            && self.reads.is_empty()
            && self.mishaps.is_empty()
            && self.entries.iter().all(|entry| entry.history.is_empty())
            && rows.all(|row| row.site.is_none() && row.history.is_empty())
            && !path.states().nth(STATES - 1).is_some_and(State::is_gives)
    }
}
