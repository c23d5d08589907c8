//! Where the runs of a body have got to: a few paths, and a variable that says which one a run is on.

use std::cell::Cell;
use std::rc::Rc;

use smallvec::SmallVec;

use crate::graph::{Binding, Block, State};
use crate::symbolic::{self, Guard, Unknowns, Variable, merge};
use crate::value::{Sense, Value, mix};

/// The blocks that are waiting for a value, innermost first.
#[derive(Clone, Default)]
pub(super) struct Stack(Option<Rc<Frame>>);

pub(super) struct Frame {
    pub(super) state: State,
    pub(super) binding: Option<&'static Binding>,
    pub(super) below: Stack,
    depth: u32,
    /// That of the stack from here down, once it has been asked for.
    hash: Cell<Option<u32>>,
}

impl Stack {
    pub(super) fn top(&self) -> Option<&Frame> {
        self.0.as_deref()
    }

    pub(super) fn push(self, state: State, binding: Option<&'static Binding>) -> Self {
        Self(Some(Rc::new(Frame {
            state,
            binding,
            depth: self.depth() + 1,
            hash: Cell::new(None),
            below: self,
        })))
    }

    pub(super) fn frames(&self) -> impl Iterator<Item = &Frame> {
        std::iter::successors(self.top(), |frame| frame.below.top())
    }

    fn depth(&self) -> u32 {
        self.top().map_or(0, |frame| frame.depth)
    }

    fn hash(&self) -> u32 {
        let new: SmallVec<[_; 4]> = self.frames().take_while(|frame| frame.hash.get().is_none()).collect();
        let old = self.frames().nth(new.len()).and_then(|frame| frame.hash.get()).unwrap_or(0);
        new.into_iter().rfold(old, |below, frame| {
            let hash = hash_state(below, &frame.state);
            frame.hash.set(Some(hash));
            hash
        })
    }

    /// The frames of the two, side by side, as far as they are not shared.
    fn own_frames<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (&'a Frame, &'a Frame)> {
        self.frames().zip(other.frames()).take_while(|&(a, b)| !std::ptr::eq(a, b))
    }

    pub(super) fn same(&self, other: &Self) -> bool {
        self.depth() == other.depth() && self.own_frames(other).all(|(a, b)| same_state(&a.state, &b.state))
    }
}

fn block(state: &State) -> *const Block {
    std::ptr::from_ref(**state)
}

pub(super) fn same_state(a: &State, b: &State) -> bool {
    block(a) == block(b) && a.fields().iter().zip(b.fields()).all(|(a, b)| a.same(b, Sense::State))
}

fn hash_state(hash: u32, state: &State) -> u32 {
    state.fields().iter().fold(mix(hash, block(state).addr() as u64), |hash, field| {
        mix(hash, field.hash_in(Sense::State).into())
    })
}

/// A place in the model, with values that may be unknown.
#[derive(Clone)]
pub(super) struct Path {
    pub(super) stack: Stack,
    pub(super) at: At,
}

#[derive(Clone)]
pub(super) enum At {
    /// The start of a block, and whether that is the very operand of a `gives`.
    Start(State, bool),
    /// The start of a loop's next turn.
    Loop(State),
    /// The end of an R-expression, with its value.
    Return(Value),
}

impl Path {
    pub(super) fn hash(&self) -> u32 {
        let frames = self.stack.hash();
        match &self.at {
            At::Start(state, _) | At::Loop(state) => hash_state(frames, state),
            At::Return(value) => mix(frames, value.hash_in(Sense::State).into()),
        }
    }

    pub(super) fn same(&self, other: &Self) -> bool {
        let is_at_same = match (&self.at, &other.at) {
            (At::Start(a, x), At::Start(b, y)) => x == y && same_state(a, b),
            (At::Loop(a), At::Loop(b)) => same_state(a, b),
            (At::Return(a), At::Return(b)) => a.same(b, Sense::State),
            _ => false,
        };
        is_at_same && self.stack.same(&other.stack)
    }

    /// Whether the two are at one place in the code, and differ only in their values.
    fn has_shape_of(&self, other: &Self) -> bool {
        let is_at_same = match (&self.at, &other.at) {
            (At::Start(a, x), At::Start(b, y)) => x == y && block(a) == block(b),
            (At::Loop(a), At::Loop(b)) => block(a) == block(b),
            (At::Return(_), At::Return(_)) => true,
            _ => false,
        };
        is_at_same
            && self.stack.depth() == other.stack.depth()
            && self.stack.own_frames(&other.stack).all(|(a, b)| block(&a.state) == block(&b.state))
    }

    /// The path with the greatest goes first. So the others wait for it, where they can be merged.
    fn urgency(&self) -> (u32, u8) {
        let kind = match self.at {
            At::Start(..) => 2,
            At::Loop(_) => 1,
            At::Return(_) => 0,
        };
        (self.stack.depth(), kind)
    }
}

/// The paths that a body is on.
#[derive(Default)]
pub(super) struct Front {
    pub(super) paths: SmallVec<[Path; 1]>,
    /// If there are several.
    pub(super) selector: Option<Selector>,
}

/// A variable, and for each of its states the number of a path, unless no run has that state.
pub(super) struct Selector {
    pub(super) variable: Variable,
    pub(super) cases: Vec<Option<u32>>,
}

impl Front {
    pub(super) fn only(path: Path) -> Self {
        Self { paths: [path].into(), selector: None }
    }

    /// The `paths` that a selector tells apart, with those of one shape merged.
    pub(super) fn merging(paths: &[Path], Selector { variable, cases }: Selector) -> Self {
        let mut groups: SmallVec<[Vec<&Path>; 2]> = SmallVec::new();
        let mut places = vec![None; paths.len()];
        for &case in cases.iter().flatten() {
            let path = &paths[case as usize];
            places[case as usize].get_or_insert_with(|| {
                let group =
                    groups.iter().position(|group| group[0].has_shape_of(path)).unwrap_or_else(|| {
                        groups.push(Vec::new());
                        groups.len() - 1
                    });
                groups[group].push(path);
                (group as u32, groups[group].len() as u32 - 1)
            });
        }
        let places = || cases.iter().map(|case| places[(*case)? as usize]);
        let merged = |(group, members): (u32, &Vec<&Path>)| {
            let [_, _, ..] = members[..] else { return members[0].clone() };
            let cases: Vec<_> =
                places().map(|place| place.filter(|place| place.0 == group).map(|place| place.1)).collect();
            symbolic::with(|unknowns| Merger { unknowns, variable, cases: &cases }.paths(members))
        };
        let paths: SmallVec<_> = (0..).zip(&groups).map(merged).collect();
        let cases = (paths.len() > 1).then(|| places().map(|place| Some(place?.0)).collect());
        Self { paths, selector: cases.map(|cases| Selector { variable, cases }) }
    }

    /// The path to take further, unless all have come to the end of the body.
    pub(super) fn most_urgent(&self) -> Option<usize> {
        let (index, path) = self.paths.iter().enumerate().rev().max_by_key(|(_, path)| path.urgency())?;
        (path.urgency() != (0, 0)).then_some(index)
    }

    /// What holds of the runs that are on the path at `index`, unless they all are.
    pub(super) fn guard(&self, index: usize) -> Option<Guard> {
        let Selector { variable, cases } = self.selector.as_ref()?;
        Some(Guard {
            variable: *variable,
            allows: cases.iter().map(|&case| case == Some(index as u32)).collect(),
        })
    }

    /// Puts `path` in the place of the one at `index`, for all of its runs.
    pub(super) fn replace(&mut self, index: usize, path: Path) {
        let meets_another =
            self.paths.iter().enumerate().any(|(at, other)| at != index && other.has_shape_of(&path));
        self.paths[index] = path;
        if let Some(selector) = self.selector.take_if(|_| meets_another) {
            *self = Self::merging(&self.paths, selector);
        }
    }
}

struct Merger<'a> {
    unknowns: &'a mut Unknowns,
    variable: Variable,
    cases: &'a [Option<u32>],
}

impl Merger<'_> {
    fn paths(&mut self, paths: &[&Path]) -> Path {
        let first = paths[0];
        let own = paths.iter().map(|path| path.stack.own_frames(&first.stack).count()).max().unwrap_or(0);
        let mut stacks: Vec<_> = paths.iter().map(|path| &path.stack).collect();
        let mut frames = Vec::new();
        for _ in 0..own {
            let tops: Vec<_> = stacks.iter().filter_map(|stack| stack.top()).collect();
            frames.push((
                self.states(&tops.iter().map(|frame| &frame.state).collect::<Vec<_>>()),
                tops[0].binding,
            ));
            stacks = tops.iter().map(|frame| &frame.below).collect();
        }
        let stack =
            frames.into_iter().rfold(stacks[0].clone(), |stack, (state, binding)| stack.push(state, binding));
        let (mut states, mut values) = (Vec::new(), Vec::new());
        for path in paths {
            match &path.at {
                At::Start(state, _) | At::Loop(state) => states.push(state),
                At::Return(value) => values.push(value.clone()),
            }
        }
        let at = match first.at {
            At::Start(_, is_given) => At::Start(self.states(&states), is_given),
            At::Loop(_) => At::Loop(self.states(&states)),
            At::Return(_) => At::Return(merge(self.unknowns, self.variable, self.cases, &values)),
        };
        Path { stack, at }
    }

    fn states(&mut self, states: &[&State]) -> State {
        let field = |index: usize| {
            let column: SmallVec<[_; 8]> = states.iter().map(|state| state.fields()[index].clone()).collect();
            merge(self.unknowns, self.variable, self.cases, &column)
        };
        State::record(**states[0], (0..states[0].fields().len()).map(field).collect::<SmallVec<[_; 8]>>())
    }
}
