//! Taking the paths of a body to its end, and leaving a factor for each step.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::model::{Body, Hazard, Model, Read};
use super::paths::{At, Front, Path, Selector, Stack, same_state};
use super::repeats::Repeats;
use super::runs::{Break, is_normalised};
use super::tables::{SharedTables, Tabulator};
use super::thresholds::thresholds;
use super::tree::{Cause, Tree};
use super::{Effort, Fuel, Halt, Kind, Pace, Semiring};
use crate::factors::Table;
use crate::graph::{State, Steps};
use crate::raise::Place;
use crate::search::History;
use crate::stack::check_stack;
use crate::symbolic::{self, Definition, Guard, Literal, Trouble, Unknowns, Variable, whole};
use crate::value::{Sense, Value};

/// The most runs of one block.
const MOST_RUNS: usize = 1 << 23;
/// The most paths that a body can be on at once. A recursion that branches soon has more.
const MOST_PATHS: usize = 128;
/// To fill in this many entries of a table takes as long as a block.
const ENTRIES_PER_BLOCK: usize = 8;
/// The pace is told of this much effort at a time.
const SLICE: u64 = 2048;
/// Grounding is doubtful in a body that has been on several paths for so many blocks, below so many
/// bodies that are on several paths, or in a block that has had so many runs.
const LONG_APART: u64 = 1 << 10;
const MANY_BRANCHES: u32 = 64;
const MANY_RUNS: usize = 1 << 14;

pub(super) struct Grounder<'a> {
    pub(super) semiring: Semiring,
    pub(super) model: &'a mut Model,
    pub(super) steps: Steps,
    pub(super) fuel: Fuel,
    /// The blocks that have run since the effort was last counted, and that this run may still take.
    pub(super) blocks: u64,
    pub(super) blocks_left: u32,
    effort: Effort,
    pace: Pace<'a>,
    /// The body that is being grounded, and whether every run of the question is at this point of it.
    pub(super) body: Body,
    is_sure: bool,
    /// For how many blocks it has been on several paths, and how many bodies have read it on some only.
    apart: Option<u64>,
    branches: u32,
    recalled: FxHashMap<Key, Recalled>,
    shared_tables: SharedTables,
    pub(super) repeats: Repeats,
    spare_trees: Vec<Tree>,
}

/// The name of a world variable.
#[derive(Clone, Eq)]
struct Key(Value);

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        self.0.same(&other.0, Sense::Key)
    }
}

impl Hash for Key {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u32(self.0.hash_in(Sense::Key));
    }
}

/// A world variable.
struct Recalled {
    body: Body,
    prior: State,
    /// None while it is being worked out, and then None if no run gives it a value.
    value: Option<Option<Value>>,
}

/// Which runs of a block are to be listed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    All,
    AllUnlessMany,
    /// Up to the first that leads on.
    First,
}

/// How far the runs of a block have been listed.
pub(super) enum Listing {
    Complete,
    Wide,
}

impl<'a> Grounder<'a> {
    pub(super) fn new(model: &'a mut Model, fuel: Fuel, pace: Pace<'a>) -> Self {
        Self {
            semiring: model.semiring,
            steps: if model.semiring == Semiring::Sums { Steps::for_sums() } else { Steps::default() },
            model,
            fuel,
            blocks: 0,
            blocks_left: 0,
            effort: Effort::default(),
            pace,
            body: Body::QUESTION,
            is_sure: true,
            apart: None,
            branches: 0,
            recalled: FxHashMap::default(),
            shared_tables: SharedTables::default(),
            repeats: Repeats::default(),
            spare_trees: Vec::new(),
        }
    }

    /// Grounds the current body from `start`. Gives the path on which all its runs end, if any do.
    /// If it `may_wait`, that can be short of the end, at code that looks at too much at once.
    pub(super) fn ground(&mut self, start: State, may_wait: bool) -> Result<Option<Path>, Halt> {
        let mut front = Front::only(Path { stack: Stack::default(), at: At::Start(start, false) });
        let (is_sure, apart) = (self.is_sure, self.apart.take());
        while let Some(index) = front.most_urgent() {
            let path = &front.paths[index];
            if matches!(path.at, At::Return(_))
                && path.stack.top().is_some_and(|frame| is_normalised(&frame.state))
            {
                self.model.normalised = Some(self.model.mark());
            }
            self.is_sure = is_sure && front.selector.is_none();
            self.apart = front.selector.as_ref().map(|_| self.apart.unwrap_or(0));
            let mut tree = self.spare_trees.pop().unwrap_or_default();
            let origin = place(path);
            let step = self.step(&mut tree, &mut front, index, may_wait, origin);
            if let Listing::Wide = step.map_err(|halt| halt.near(origin))? {
                break;
            }
            if front.paths.len() > MOST_PATHS {
                return Err(Halt::from(Kind::Branches).near(origin));
            }
            // Merging takes about as long as running.
            self.blocks += tree.entries.len() as u64 / 4;
            tree.clear();
            self.spare_trees.push(tree);
        }
        (self.is_sure, self.apart) = (is_sure, apart);
        Ok(front.paths.pop())
    }

    /// Moves the front on from the path at `index`, unless that has many runs and `may_wait`.
    fn step(
        &mut self,
        tree: &mut Tree,
        front: &mut Front,
        index: usize,
        may_wait: bool,
        origin: Option<Place>,
    ) -> Result<Listing, Halt> {
        let (path, guard) = (&front.paths[index], front.guard(index));
        if guard.is_none()
            && let Some(next) = self.repeat(tree, path, origin)?
        {
            *front = Front::only(next);
            self.define_all(origin);
            return Ok(Listing::Complete);
        }
        let variables = || symbolic::with(|unknowns| unknowns.sizes().len());
        let (before, extent) =
            (variables(), if may_wait && guard.is_none() { Extent::AllUnlessMany } else { Extent::All });
        if let Listing::Wide = self.list(tree, path, guard.as_ref(), extent)? {
            return Ok(Listing::Wide);
        }
        self.define_all(origin);
        let draft = if guard.is_none() && variables() == before { self.draft(tree, path)? } else { None };
        self.commit(tree, front, index, guard.as_ref(), origin);
        if let Some(draft) = draft {
            self.remember(draft);
        }
        self.define_all(origin);
        Ok(Listing::Complete)
    }

    /// Fills `tree` with runs from `path`.
    pub(super) fn list(
        &mut self,
        tree: &mut Tree,
        path: &Path,
        guard: Option<&Guard>,
        extent: Extent,
    ) -> Result<Listing, Halt> {
        let (mut is_merging, may_wait) = (false, extent == Extent::AllUnlessMany);
        'block: loop {
            tree.clear();
            symbolic::with(|unknowns| unknowns.begin_block(guard.cloned(), is_merging));
            let mut breadth = Breadth::default();
            loop {
                let (start, fuel) = (tree.entries.len(), self.fuel.of_run());
                symbolic::with(|unknowns| unknowns.begin_run(fuel));
                let ran = self.run(tree, path);
                let trouble = symbolic::with(|unknowns| unknowns.take_trouble(fuel));
                match trouble.map_or(ran, |trouble| Err(Break::Trouble(trouble))) {
                    Ok(()) => {}
                    Err(Break::Halt(halt)) => return Err(halt),
                    Err(Break::Again) => {
                        tree.clear();
                        continue;
                    }
                    Err(Break::Trouble(Trouble::LeftEarly)) => continue 'block,
                    Err(Break::Trouble(Trouble::TooWide)) if may_wait && can_wait(path) => {
                        return Ok(Listing::Wide);
                    }
                    Err(Break::Trouble(Trouble::TooWide)) => return Err(Kind::ManyAtOnce.into()),
                    Err(Break::Trouble(Trouble::Unsupported | Trouble::OutOfFuel)) => {
                        return Err(Kind::Unfollowed.into());
                    }
                }
                let has_more = symbolic::with(|unknowns| {
                    self.blocks += unknowns.work(fuel);
                    if unknowns.is_absurd() {
                        tree.drop_run(start);
                    } else {
                        tree.end_run(unknowns.decisions(0), start, self.semiring);
                    }
                    breadth.advance(unknowns)
                });
                self.count_effort(breadth.runs)?;
                let leads_on =
                    || !tree.entries.is_empty() || tree.leaves.last().is_some_and(|leaf| leaf.row.is_some());
                if !has_more || extent == Extent::First && leads_on() {
                    return Ok(Listing::Complete);
                }
                if breadth.seems_wide && extent != Extent::First && !std::mem::replace(&mut is_merging, true)
                {
                    continue 'block;
                }
                let is_due = breadth.runs == thresholds().very_wide
                    || breadth.has_just_seemed_wide() && only_shapes(tree, path);
                if may_wait && is_due && can_wait(path) {
                    return Ok(Listing::Wide);
                }
                if breadth.runs > MOST_RUNS {
                    return Err(Kind::ManyAtOnce.into());
                }
            }
        }
    }

    #[inline]
    fn count_effort(&mut self, runs: usize) -> Result<(), Halt> {
        let blocks = std::mem::take(&mut self.blocks);
        self.apart = self.apart.map(|apart| apart + blocks);
        let is_doubtful = self.apart > Some(LONG_APART) || self.branches > MANY_BRANCHES || runs > MANY_RUNS;
        self.effort.blocks += blocks;
        self.effort.doubtful += if is_doubtful { blocks } else { 0 };
        if self.effort.blocks >= SLICE || self.effort.doubtful >= SLICE / 16 {
            let effort = std::mem::take(&mut self.effort);
            if symbolic::aside(|| (self.pace)(effort)).is_break() {
                return Err(Halt::Stopped);
            }
        }
        Ok(())
    }

    /// Adds the factors of `tree` to the model, and moves the front on from the path at `index`.
    fn commit(
        &mut self,
        tree: &mut Tree,
        front: &mut Front,
        index: usize,
        guard: Option<&Guard>,
        origin: Option<Place>,
    ) {
        // The first run to make a read has the fewest decisions before it, and stands for the next ones.
        let mut latest: SmallVec<[(Body, &[Literal]); 4]> = SmallVec::new();
        for &(leaf, depth, body) in &tree.reads {
            let decisions = tree.decisions(&tree.leaves[leaf]);
            latest.retain(|(_, before)| decisions.starts_with(before));
            if latest.iter().any(|&(read, _)| read == body) {
                continue;
            }
            latest.push((body, &decisions[..depth.min(decisions.len())]));
            let cubes = tree.guarded(leaf, depth, guard).into_iter();
            self.model.reads.extend(cubes.map(|cube| Read { reader: self.body, body, cube }));
        }
        drop(latest);
        for (leaf, mishap) in &tree.mishaps {
            let (body, mark) = (self.body, self.model.mark());
            let hazard = |cube| Hazard {
                body,
                mark,
                cube,
                cost: mishap.cost,
                cause: mishap.cause.clone(),
                is_checked: false,
            };
            self.model.hazards.extend(tree.guarded(*leaf, usize::MAX, guard).into_iter().map(hazard));
            self.model.note_loss(self.body);
        }
        if let ([only], [_], true) = (&tree.entries[..], &tree.leaves[..], tree.literals.is_empty())
            && only.cost == 0.0
            && only.history.is_empty()
        {
            return front.replace(index, tree.outcomes.items.swap_remove(only.outcome as usize));
        }
        if let Some(row) = tree.common_row().filter(|_| guard.is_none()).cloned() {
            let child = self.add_rows(tree, row.support.values.len(), origin);
            let value = symbolic::with(|unknowns| unknowns.select(child, row.support));
            self.model.explain(tree, Some(child), self.body);
            *front = Front::only(Path { stack: row.stack, at: At::Return(value) });
            return;
        }
        tree.spell_out_rows(self.semiring);
        if let (Some(guard), Some(selector)) = (guard, &front.selector) {
            let others = (0..).zip(&selector.cases).filter_map(|(state, &case)| {
                Some((state, &front.paths[case.filter(|&case| case as usize != index)? as usize]))
            });
            tree.widen(guard, others);
        }
        let possible = tree.possible(tree.outcomes.items.len(), self.semiring);
        let is_choice = possible.iter().filter(|&&is_possible| is_possible).count() > 1;
        let (selector, child) = match tree.as_function() {
            Some((variable, outcomes)) => (Some(self.reuse(variable, outcomes)), None),
            None if is_choice => {
                let cases =
                    (0..).zip(&possible).map(|(case, is_possible)| is_possible.then_some(case)).collect();
                let variable = symbolic::with(|unknowns| unknowns.variable(possible.iter().copied()));
                (Some(Selector { variable, cases }), Some(variable))
            }
            None => (None, None),
        };
        self.add_factors(tree, child, origin);
        self.model.explain(tree, child, self.body);
        *front = match (selector, possible.iter().position(|&is_possible| is_possible)) {
            (Some(selector), _) if is_choice => Front::merging(&tree.outcomes.items, selector),
            (_, Some(only)) => Front::only(tree.outcomes.items.swap_remove(only)),
            (_, None) => Front::default(),
        };
    }

    /// The selector of a step that is a function of one variable, and so needs no new one.
    /// If all runs take the step, later ones need not try the states that it rules out.
    fn reuse(&self, variable: Variable, outcomes: impl Iterator<Item = (u32, u32)>) -> Selector {
        symbolic::with(|unknowns| {
            let mut cases = vec![None; unknowns.size(variable) as usize];
            outcomes.for_each(|(state, outcome)| cases[state as usize] = Some(outcome));
            if self.is_sure {
                unknowns
                    .possible(variable)
                    .iter_mut()
                    .zip(&cases)
                    .for_each(|(possible, case)| *possible &= case.is_some());
            }
            Selector { variable, cases }
        })
    }

    /// Adds the variable that a tree of rows chooses, with its factor.
    fn add_rows(&mut self, tree: &Tree, width: usize, origin: Option<Place>) -> Variable {
        let parent = tree
            .literals
            .first()
            .map(|&(parent, _)| (parent, symbolic::with(|unknowns| unknowns.size(parent))));
        let shared = parent.and_then(|(parent, size)| {
            Some((parent, self.shared_tables.get(tree, size as usize, width, self.semiring)?))
        });
        let Some((parent, rows)) = shared else {
            let child = symbolic::with(|unknowns| unknowns.variable(tree.possible(width, self.semiring)));
            self.add_factors(tree, Some(child), origin);
            return child;
        };
        let child = symbolic::with(|unknowns| unknowns.variable(rows.possible.iter().copied()));
        self.model.add([parent, child].into_iter().collect(), rows.table, Some(child), self.body, origin);
        if !rows.is_lossless {
            self.model.note_loss(self.body);
        }
        child
    }

    fn add_factors(&mut self, tree: &Tree, child: Option<Variable>, origin: Option<Place>) {
        let (model, body, semiring) = (&mut *self.model, self.body, self.semiring);
        let is_idle = child.is_none()
            && !tree.has_gaps
            && tree
                .leaves
                .iter()
                .all(|leaf| matches!(&tree.entries[leaf.entries.clone()], [only] if only.cost == 0.0));
        if is_idle && !tree.leaves.is_empty() {
            return;
        }
        if model.may_be_harmless(body) && (tree.leaves.is_empty() || !tree.is_lossless(semiring)) {
            model.note_loss(body);
        }
        let mut entries = 0;
        symbolic::with(|unknowns| {
            Tabulator { tree, child, semiring, unknowns }.factors(&mut |scope, table| {
                entries += match &*table {
                    Table::Dense(costs) => costs.len(),
                    Table::Sparse { rows, .. } => rows.len() * scope.len(),
                };
                model.add(scope, table, child, body, origin);
            });
        });
        let blocks = (entries / ENTRIES_PER_BLOCK) as u64;
        self.blocks += blocks;
        self.effort.doubtful +=
            if entries > MANY_RUNS && tree.entries.len() > MANY_RUNS / 16 { blocks } else { 0 };
    }

    #[inline]
    fn define_all(&mut self, origin: Option<Place>) {
        for definition in symbolic::with(Unknowns::take_definitions) {
            self.define(definition, origin);
        }
    }

    /// Adds the factor of a variable that merging has made. It has to hold in every run, also
    /// in those that never take the turn, and there the variable is in its first state.
    fn define(&mut self, Definition { variable, cases }: Definition, origin: Option<Place>) {
        fn complete(
            tree: &mut Tree,
            cases: &[(Vec<Literal>, u32)],
            prefix: &mut Vec<Literal>,
            unknowns: &Unknowns,
        ) {
            let depth = prefix.len();
            let Some(&(root, _)) = cases.first().and_then(|(decisions, _)| decisions.get(depth)) else {
                let start = tree.entries.len();
                let outcome = cases.first().map_or(0, |&(_, state)| state);
                tree.entries.push(super::tree::Entry { outcome, cost: 0.0, history: History::EMPTY });
                return tree.end_run(prefix.iter().copied(), start, Semiring::Ranks);
            };
            let mut branches = cases.chunk_by(|a, b| a.0[depth] == b.0[depth]).peekable();
            for state in 0..unknowns.size(root) {
                prefix.push((root, state));
                complete(
                    tree,
                    branches.next_if(|branch| branch[0].0[depth].1 == state).unwrap_or_default(),
                    prefix,
                    unknowns,
                );
                prefix.pop();
            }
        }
        let mut tree = Tree::default();
        symbolic::with(|unknowns| complete(&mut tree, &cases, &mut Vec::new(), unknowns));
        self.blocks += tree.leaves.len() as u64;
        self.add_factors(&tree, Some(variable), origin);
    }

    /// The value of a world variable, whose body is grounded the first time, alone and for all runs.
    pub(super) fn recall(
        &mut self,
        tree: &mut Tree,
        variable: &Value,
        prior: &State,
    ) -> Result<Result<Option<Value>, Cause>, Halt> {
        let variable = Key(whole(variable));
        let prior = State::record(**prior, prior.fields().iter().map(whole).collect::<SmallVec<[_; 4]>>());
        let (is_absurd, depth) = symbolic::with(|unknowns| (unknowns.is_absurd(), unknowns.depth()));
        if is_absurd {
            return Ok(Ok(None));
        }
        if let Some(known) = self.recalled.get(&variable) {
            // Who bears an object's label depends on who asks first. Any other prior is given by its name.
            if variable.0.as_pair().is_some_and(|name| name.car.is(&Value::EOF))
                && !same_state(&known.prior, &prior)
            {
                return Err(Kind::Objects.into());
            }
            let Some(value) = known.value.clone() else { return Ok(Err(Cause::Cycle)) };
            tree.reads.push((tree.leaves.len(), depth, known.body));
            return Ok(Ok(value));
        }
        check_stack().map_err(|_| Kind::Endless)?;
        let is_branched = self.apart.is_some() || depth > 0;
        let is_sure = self.is_sure && !is_branched;
        let body = self.model.add_body(variable.0.clone(), is_sure);
        self.recalled.insert(variable.clone(), Recalled { body, prior: prior.clone(), value: None });

        let run = symbolic::with(Unknowns::suspend);
        let outer = (
            std::mem::replace(&mut self.body, body),
            std::mem::replace(&mut self.is_sure, is_sure),
            self.blocks_left,
        );
        self.branches += u32::from(is_branched);
        let end = self.ground(prior, false)?;
        self.branches -= u32::from(is_branched);
        (self.body, self.is_sure, self.blocks_left) = outer;
        symbolic::with(|unknowns| unknowns.resume(run));

        let value = end.and_then(Path::into_value);
        self.model.end_body(body, value.clone());
        self.recalled.entry(variable).and_modify(|known| known.value = Some(value.clone()));
        tree.reads.push((tree.leaves.len(), depth, body));
        Ok(Ok(value))
    }
}

/// How many runs a block seems to need, to judge by the first few.
#[derive(Default)]
struct Breadth {
    runs: usize,
    /// The greatest depth of the trail, and the least at which a decision has been changed.
    deepest: usize,
    shallowest: Option<usize>,
    seems_wide: bool,
}

impl Breadth {
    /// Goes on to the next run, if there is one.
    fn advance(&mut self, unknowns: &mut Unknowns) -> bool {
        self.runs += 1;
        self.deepest = self.deepest.max(unknowns.depth());
        let has_more = unknowns.advance(0);
        let shallowest = *self.shallowest.insert(self.shallowest.unwrap_or(usize::MAX).min(unknowns.depth()));
        if has_more && self.runs >= thresholds().probe && self.runs.is_power_of_two() && !self.seems_wide {
            // Code that stops at the first true element goes back one level with each run.
            let is_exponential = self.deepest - shallowest <= self.runs.ilog2() as usize + 1;
            let left: f64 = unknowns.untried().map(|untried| f64::from(untried + 1)).product();
            self.seems_wide = is_exponential && self.deepest > 1 && left > thresholds().wide;
        }
        has_more
    }

    fn has_just_seemed_wide(&self) -> bool {
        self.seems_wide && self.runs.is_power_of_two()
    }
}

/// Whether the rest of the question can be left to run on each solution in turn.
fn can_wait(path: &Path) -> bool {
    path.states().all(|state| !state.reaches_worlds())
}

/// Whether the rest of the question seems to choose and test nothing more.
fn only_shapes(tree: &Tree, path: &Path) -> bool {
    let is_certain = |entries: &[super::tree::Entry]| matches!(entries, [only] if only.cost == 0.0);
    tree.leaves.iter().all(|leaf| is_certain(&tree.entries[leaf.entries.clone()]))
        && tree.outcomes.items.iter().all(|outcome| matches!(outcome.at, At::Return(_)))
        && path.states().skip(1).all(|state| !state.merges)
}

/// The nearest place in the user's code.
fn place(path: &Path) -> Option<Place> {
    path.states().take(4).find_map(|state| state.place)
}

impl Path {
    /// The blocks that are still to run, the next first.
    pub(super) fn states(&self) -> impl Iterator<Item = &State> {
        let next = if let At::Start(state, _) | At::Loop(state) = &self.at { Some(state) } else { None };
        next.into_iter().chain(self.stack.frames().map(|frame| &frame.state))
    }

    /// The value, if the path is at the end of its body.
    pub(super) fn into_value(self) -> Option<Value> {
        if let (At::Return(value), None) = (self.at, self.stack.top()) { Some(value) } else { None }
    }
}

impl Tree {
    /// The variable, and the outcome of each of its states that has one, if they decide all.
    fn as_function(&self) -> Option<(Variable, impl Iterator<Item = (u32, u32)>)> {
        let is_simple = self.leaves.iter().all(|leaf| leaf.literals.len() == 1 && leaf.entries.len() <= 1);
        let &(variable, _) = self.decisions(self.leaves.first().filter(|_| is_simple)?).first()?;
        let outcome = |leaf: &super::tree::Leaf| {
            Some((self.decisions(leaf)[0].1, self.entries[leaf.entries.clone()].first()?.outcome))
        };
        Some((variable, self.leaves.iter().filter_map(outcome)))
    }
}
