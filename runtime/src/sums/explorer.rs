//! Running blocks, and making a graph of what they do.

use super::Wide;
use super::calls::Calls;
use super::dives::Dives;
use super::equations::{Equations, Node, Semiring, Term};
use super::frames::Frames;
use super::frontier::{Frontier, Runs, Task, Work};
use super::habits::Habits;
use super::tables::{Purpose, Tables};
use super::worlds::Worlds;
use crate::graph::demand::Use;
use crate::graph::plan::Demand;
use crate::graph::wanted::Wanted;
use crate::graph::{Arm, Block, End, Purity, State, Step, Steps, Uses, Weight};
use crate::raise::{Fault, Raise, Result};
use crate::search::Shared;
use crate::value::Value;

/// The graph of one question, as far as it has been explored.
pub(super) struct Explorer {
    pub(super) equations: Equations,
    pub(super) frames: Frames,
    pub(super) calls: Calls,
    pub(super) tables: Tables,
    pub(super) frontier: Frontier,
    pub(super) dives: Dives,
    pub(super) worlds: Worlds,
    steps: Steps,
    pub(super) habits: Habits,
    /// Whether it has met `either` or a density, by which runs can come to weigh more than they did.
    pub(super) can_gain: bool,
    /// Whether one run of a function has called that function twice, as a parser does.
    pub(super) is_parsing: bool,
    pub(super) steps_taken: u64,
}

impl Explorer {
    pub(super) fn new(code: State, demand: Demand, semiring: Semiring, worlds: Worlds) -> Self {
        let mut explorer = Self {
            equations: Equations::new(semiring),
            frames: Frames::default(),
            calls: Calls::default(),
            tables: Tables::default(),
            frontier: Frontier::default(),
            dives: Dives::default(),
            worlds,
            steps: if semiring == Semiring::Sum { Steps::for_sums() } else { Steps::default() },
            habits: Habits::default(),
            can_gain: false,
            is_parsing: false,
            steps_taken: 0,
        };
        let frame = explorer.add_table(demand, Wanted::default(), Purpose::Call, false, Wide::ONE);
        let runs = Runs {
            term: Term::of(Node::START),
            frame,
            world: Value::NULL,
            depth: 0,
            is_under_gives: false,
            has_recurred: false,
        };
        explorer.schedule(runs, Work::Run(code, Value::VOID));
        explorer
    }

    /// Does one task. Returns false if there is none.
    #[inline]
    pub(super) fn step(&mut self) -> Result<bool> {
        let Some(Task { runs, work }) = self.frontier.pop() else { return Ok(false) };
        self.steps_taken += 1;
        match work {
            Work::Run(state, value) => self.run(runs, state, value)?,
            Work::Consume(ranking) => self.consume(runs, ranking),
            Work::Descend(slope) => self.descend(&runs, &slope),
            Work::Publish(index) => self.publish(&runs, index),
        }
        self.surface().map(|()| true)
    }

    #[inline]
    pub(super) fn schedule(&mut self, runs: Runs, work: Work) {
        let task = Task { runs, work };
        if self.dives.is_on() {
            return self.frontier.push_due(task);
        }
        let weight = self.context(task.runs.frame) * self.equations.weigh(task.term());
        self.frontier.push(task, weight.magnitude());
    }

    fn run(&mut self, mut runs: Runs, state: State, value: Value) -> Result<()> {
        self.check_depth(&runs);
        if state.purity() == Purity::Impure {
            if self.equations.semiring == Semiring::Best {
                return Err(Raise::message(Fault::Fail, "only the lazy search may rank impure code"));
            } else if !self.worlds.allow_effects() {
                return Ok(());
            }
        }
        let place = state.place;
        let end = self.steps.run(state, value)?;
        if !self.steps.is_empty() {
            let mut steps = std::mem::take(&mut self.steps);
            steps.drain().try_for_each(|step| self.take(&mut runs, step))?;
            self.steps = steps;
        }
        self.go_on(runs, end).map_err(|raise| match place {
            Some(place) => raise.at(place.source, place.line, place.column),
            None => raise,
        })
    }

    fn take(&mut self, runs: &mut Runs, step: Step) -> Result<()> {
        match step {
            Step::Arm { weight, arm, .. } => {
                runs.is_under_gives = false;
                let term = match weight {
                    Weight::Chance(probability) => runs.term.times(probability.into()),
                    Weight::Tie => {
                        self.can_gain = true;
                        runs.term
                    }
                    Weight::Surprise(_) => return Err(Steps::no_sums()),
                };
                match arm {
                    Arm::Code(code) => {
                        self.schedule(Runs { term, ..runs.clone() }, Work::Run(code, Value::VOID))
                    }
                    Arm::Value(value) => self.give(runs, term, value),
                }
            }
            Step::Bind(body, _) => {
                runs.is_under_gives = body.given().is_some();
                runs.frame = self.bind(runs.frame, body);
            }
            Step::Verdict(..) => {}
        }
        Ok(())
    }

    #[inline]
    fn go_on(&mut self, runs: Runs, end: End) -> Result<()> {
        match end {
            End::Done => {}
            End::Pass(value) => self.pass(&runs, runs.term, value),
            End::Give(value) => self.give(&runs, runs.term, value),
            End::Each(list) => {
                self.can_gain |= list.elements().nth(1).is_some();
                list.elements().for_each(|element| self.pass(&runs, runs.term, element.clone()));
            }
            End::Draw(distribution, _) => self.draw(&runs, &distribution)?,
            End::Enter(state) => self.enter(runs, state),
            End::Jump(call) => self.jump(runs, call),
            End::Call(call) => {
                self.habits.of(call.plan(self.demand(runs.frame))).is_tabled = true;
                self.call(runs, call);
            }
            End::Share(call) => self.call(runs, call),
            End::Normalise(body) => self.table(runs, body, Purpose::Normalise),
            End::Recall(variable, prior) => self.recall(runs, variable, prior),
            End::Cut(..) | End::Limit(..) | End::Probe(_) => return Err(Steps::no_sums()),
        }
        Ok(())
    }

    #[inline]
    fn give(&mut self, runs: &Runs, term: Term, value: Value) {
        if value.is_ranking() {
            self.schedule(Runs { term, ..runs.clone() }, Work::Consume(value));
        } else {
            self.pass(runs, term, value);
        }
    }

    #[inline]
    pub(super) fn enter(&mut self, runs: Runs, state: State) {
        self.schedule(Runs { depth: runs.depth + 1, ..runs }, Work::Run(state, Value::VOID));
    }

    /// A tail call. Most are steps of a loop, and to table those would hand each answer back through
    /// all of them. But a function that has tables anyway, as a parser has, uses them here too.
    fn jump(&mut self, runs: Runs, call: State) {
        if self.habits.of(call.plan(self.demand(runs.frame))).is_tabled || !call.can_share() {
            return self.call(runs, call);
        }
        if let Some(runs) = self.meet_in_like_worlds(runs, &call) {
            self.enter(runs, call);
        }
    }

    /// A call that is not a tail call. If it reads the world, its answers would be as many as the
    /// worlds that it leads to, so it gets a table only once a second continuation wants it.
    fn call(&mut self, runs: Runs, call: State) {
        if !call.can_share() {
            self.enter(runs, call);
        } else if !call.is_worldly() {
            self.table(runs, call, Purpose::Call);
        } else if let Some(runs) = self.meet_in_like_worlds(runs, &call) {
            if self.calls.is_first(&self.key(&runs, call.clone(), Purpose::Call)) {
                self.enter(runs, call);
            } else {
                self.table(runs, call, Purpose::Call);
            }
        }
    }

    /// A ranking with one owner is spliced in, unless it is on a cycle. One with several has a table.
    fn consume(&mut self, mut runs: Runs, ranking: Value) {
        if let Some(code) = Shared::sole_code(&ranking) {
            drop(ranking);
            return if code.merges { self.call(runs, code) } else { self.enter(runs, code) };
        }
        // The ranking is held here too, so the call does not look like its only owner.
        let shared = Shared::of(ranking.clone());
        match shared.worldly_code().filter(|code| code.purity() == Purity::Pure || code.reaches_worlds()) {
            Some(code) if code.purity() == Purity::Impure => {
                (runs.frame, runs.is_under_gives) = (self.bind(runs.frame, WHOLE.with([])), false);
                self.table(runs, WORLDLY_CODE_OF.with([ranking.clone()]), Purpose::Call);
            }
            Some(code) => self.call(runs, code.clone()),
            None => self.table(runs, CODE_OF.with([ranking.clone()]), Purpose::Call),
        }
    }
}

impl Task {
    /// What its runs weigh, or a bound on that.
    #[inline]
    pub(super) fn term(&self) -> Term {
        if let Work::Descend(slope) = &self.work {
            self.runs.term.times(slope.mass())
        } else {
            self.runs.term
        }
    }
}

const ONE_RANKING: &[Uses] = &[("ranking", 1, &[Use::ALL]), ("", 1, &[])];

static CODE_OF: Block = Block::built_in(Purity::Pure, ONE_RANKING, |_, state, _| {
    Shared::of(state.fields()[0].clone()).code().map(End::Enter)
});

/// Impure code that reads the world runs once in each world, so it is not read from a journal.
static WORLDLY_CODE_OF: Block = Block::built_in(Purity::Pure, ONE_RANKING, |_, state, _| {
    Ok(End::Enter(Shared::of(state.fields()[0].clone()).worldly_code().expect("it reads the world").clone()))
})
.in_world();

/// Hides what a consumer needs, so that all consumers find one table.
static WHOLE: Block =
    Block::built_in(Purity::Pure, &[("value", 1, &[Use::ALL])], |_, _, value| Ok(End::Pass(value)));
