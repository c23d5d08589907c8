//! What the search makes of the steps of a block. Section numbers are those of Rienstra's
//! "Ranked Programming" (IJCAI 2019).

use super::cont::Next;
use super::engine::{Found, Work};
use super::merge::Arrival;
use super::{Cont, History, Search, stats};
use crate::graph::{Arm, End, Purity, Rank, State, Step};
use crate::raise::Result;
use crate::value::Value;

impl Search {
    /// Gives `k` the values of a ranking, or a plain value at no extra rank.
    #[inline]
    pub(super) fn give(&mut self, k: &Cont, value: Value) -> Result<()> {
        if value.is_ranking() { self.consume(k, value) } else { self.pass(k, value) }
    }

    /// Truth (§3.1): gives `k` this very value.
    pub(super) fn pass(&mut self, k: &Cont, value: Value) -> Result<()> {
        if let Some(unmet) = k.0.wanted.unmet_by(&value) {
            unmet.test.inspect(|test| self.rule_out(test));
            return Ok(());
        }
        match &k.0.next {
            Next::Bind { state, plan, then, waiting } => {
                if !waiting.is_empty() {
                    self.note_value(k, &value);
                }
                let arrival = Arrival { k: then, state: Some(state), value: &value };
                let admitted = match state.purity {
                    Purity::Impure => self.is_first_value(k, &value),
                    Purity::Pure | Purity::Reads => !state.merges || self.admit(arrival, plan, plan),
                };
                if admitted { self.run(then, state.clone(), value) } else { Ok(()) }
            }
            Next::Remember { variable, then, before } => {
                self.remember(variable, &value, before);
                self.queue(Rank::ZERO, Work::Pass(then.clone(), value));
                Ok(())
            }
            Next::Return(table) => {
                self.tabulate(k, *table, value);
                Ok(())
            }
            Next::Answer => {
                self.answer(k, value);
                Ok(())
            }
        }
    }

    #[inline]
    pub(super) fn run(&mut self, k: &Cont, state: State, value: Value) -> Result<()> {
        self.here.blocks += 1;
        if self.here.blocks > self.thresholds.blocks_per_task {
            self.queue(Rank::ZERO, Work::Run(k.clone(), state, value));
            return Ok(());
        }
        self.run_now(k, state, value)
    }

    /// Runs a block, takes its steps, and goes on from its end.
    pub(super) fn run_now(&mut self, k: &Cont, state: State, value: Value) -> Result<()> {
        if self.is_counted {
            stats::note_place(state.place);
        }
        let end = match state.purity() {
            Purity::Reads => self.watch.get_or_insert_default().record(|| self.steps.run(state, value))?,
            Purity::Pure | Purity::Impure => self.steps.run(state, value)?,
        };
        if self.steps.is_empty() {
            return self.go_on(k, end);
        }
        let (mut steps, mut inner) = (std::mem::take(&mut self.steps), None);
        for step in steps.drain() {
            let k = inner.as_ref().unwrap_or(k);
            match step {
                // Ranked choice (§3.2). Of arms with equal ranks, the one added last starts first.
                Step::Arm { weight, arm, site } => {
                    let work = match arm {
                        Arm::Code(state) => Work::Run(k.clone(), state, Value::VOID),
                        Arm::Value(value) => Work::Give(k.clone(), value),
                    };
                    self.queue_arm(weight.rank(), work, site);
                }
                Step::Bind(body, None) => inner = Some(self.bind(k, body)),
                Step::Bind(body, Some(binding)) => inner = Some(self.bind_at(k, body, binding)),
                Step::Verdict(test, true) => self.let_through(test),
                Step::Verdict(test, false) => self.rule_out(test),
            }
        }
        self.steps = steps;
        self.go_on(inner.as_ref().unwrap_or(k), end)
    }

    #[inline(always)]
    fn go_on(&mut self, k: &Cont, end: End) -> Result<()> {
        match end {
            End::Done => Ok(()),
            End::Pass(value) => self.pass(k, value),
            End::Give(value) => self.give(k, value),
            End::Each(list) => self.each(k, &list),
            End::Draw(distribution, site) => {
                self.draw(k, &distribution, site);
                Ok(())
            }
            End::Enter(state) => self.run(k, state, Value::VOID),
            End::Jump(call) => self.jump(k, call),
            End::Call(call) => self.call(k, call),
            End::Share(call) => self.share(k, call),
            End::Normalise(body) => self.normalise(k, Rank::INFINITE, body),
            End::Cut(rank, body) => self.normalise(k, rank.as_bound(), body),
            End::Limit(count, body) => self.limit(k, count, body),
            End::Probe(body) => self.probe(k, body),
            End::Recall(variable, prior) => self.recall(k, variable, prior),
        }
    }

    pub(super) fn each(&mut self, k: &Cont, list: &Value) -> Result<()> {
        let Some(pair) = list.as_pair() else { return Ok(()) };
        if pair.cdr.is_pair() {
            self.queue(Rank::ZERO, Work::Each(k.clone(), pair.cdr.clone()));
        }
        self.pass(k, pair.car.clone())
    }

    /// Ranked let (§3.5): the continuation that binds a value, runs `body`, and goes on with `k`.
    pub(super) fn bind(&mut self, k: &Cont, body: State) -> Cont {
        self.bind_after(k, body, History::EMPTY)
    }

    #[inline]
    pub(super) fn bind_after(&mut self, k: &Cont, body: State, waiting: History) -> Cont {
        let plan = body.plan(k.0.demand);
        let wanted = k.0.wanted.through(&body);
        let reads_world = body.worldly || k.0.reads_world;
        Cont::new(Next::Bind { state: body, plan, then: k.clone(), waiting }, plan.value, wanted, reads_world)
    }

    /// A tail call of a recursive function. It is dropped if it has been made with `k` before.
    pub(super) fn jump(&mut self, k: &Cont, call: State) -> Result<()> {
        if call.can_share() {
            let plan = call.plan(k.0.demand);
            if !self.admit(Arrival { k, state: Some(&call), value: &Value::VOID }, plan, plan) {
                return Ok(());
            }
        }
        self.run(k, call, Value::VOID)
    }

    fn answer(&mut self, k: &Cont, value: Value) {
        self.learn(self.here.trail, self.here.rank);
        let world = std::mem::replace(&mut self.here.world, Value::NULL);
        let value = if self.keeps_worlds { Value::cons(value, world) } else { value };
        if self.is_first_value(k, &value) {
            let (scope, clock) = (self.here.scope, self.clock);
            let rank = self[scope].count_answer(clock);
            let found = Found { value, rank, history: self.here.history.less(clock - rank) };
            self.tell_self_readers(&found);
            self.found = Some(found);
        }
    }
}
