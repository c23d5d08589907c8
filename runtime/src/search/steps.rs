//! The steps in which compiled ranked code ends. Section numbers are those of Rienstra's
//! "Ranked Programming" (IJCAI 2019).

use super::engine::{Found, Work};
use super::merge::Arrival;
use super::state::Next;
use super::{Cont, History, Purity, Rank, Search, State};
use crate::explain::Site;
use crate::raise::{Raise, Result};
use crate::value::Value;

/// A task that has run this many blocks goes back on the agenda, which keeps the stack shallow and
/// gives other tasks their turn.
const BLOCKS_PER_TASK: u32 = 64;

impl Search {
    /// Gives `k` the values of a ranking, or a plain value at no extra rank.
    #[inline]
    pub fn give(&mut self, k: &Cont, value: Value) -> Result<()> {
        if value.is_ranking() { self.consume(k, value) } else { self.pass(k, value) }
    }

    /// Truth (§3.1): gives `k` this very value.
    pub fn pass(&mut self, k: &Cont, value: Value) -> Result<()> {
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
            Next::Remember { variable, then } => {
                self.remember(variable, &value);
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
        if self.here.blocks > BLOCKS_PER_TASK {
            self.queue(Rank::ZERO, Work::Run(k.clone(), state, value));
            return Ok(());
        }
        (state.run)(self, k, state, value)
    }

    /// An arm of a ranked choice (§3.2): runs it once all that is less surprising has been done.
    /// Of arms with equal ranks, the one added last starts first.
    pub fn later(&mut self, k: &Cont, surprise: Rank, arm: State) {
        self.queue(surprise, Work::Run(k.clone(), arm, Value::VOID));
    }

    /// An arm that has already been evaluated.
    pub fn give_later(&mut self, k: &Cont, surprise: Rank, value: Value) {
        self.queue(surprise, Work::Give(k.clone(), value));
    }

    /// A choice among constants: gives `k` each of `values` at the rank that `ranks` has for it.
    /// A program that explains itself has a site for each.
    pub fn choice_of(
        &mut self,
        k: &Cont,
        ranks: &Value,
        values: &Value,
        sites: &[&'static Site],
    ) -> Result<()> {
        let ranks = ranks.elements().map(Rank::of).collect::<Result<Vec<_>>>()?;
        let arms: Vec<_> = ranks.into_iter().zip(values.elements()).collect();
        for (index, (rank, value)) in arms.into_iter().enumerate().rev() {
            match sites.get(index) {
                Some(site) => self.give_later_at(k, rank, value.clone(), site),
                None => self.give_later(k, rank, value.clone()),
            }
        }
        Ok(())
    }

    /// Gives `k` each element of a list.
    pub fn either_of(&mut self, k: &Cont, list: &Value) -> Result<()> {
        if list.as_list().is_none() {
            return Err(Raise::contract("list?", list).within("either-of"));
        }
        self.each(k, list)
    }

    pub(super) fn each(&mut self, k: &Cont, list: &Value) -> Result<()> {
        let Some(pair) = list.as_pair() else { return Ok(()) };
        if pair.cdr.is_pair() {
            self.queue(Rank::ZERO, Work::Each(k.clone(), pair.cdr.clone()));
        }
        self.pass(k, pair.car.clone())
    }

    /// Ranked let (§3.5): the continuation that binds a value, runs `body`, and goes on with `k`.
    pub fn bind(&mut self, k: &Cont, body: State) -> Cont {
        self.bind_after(k, body, History::EMPTY)
    }

    #[inline]
    pub(super) fn bind_after(&mut self, k: &Cont, body: State, waiting: History) -> Cont {
        let plan = body.plan(k.0.demand);
        let wanted = k.0.wanted.through(&body);
        Cont::new(Next::Bind { state: body, plan, then: k.clone(), waiting }, plan.value, wanted)
    }

    /// Goes on to another block.
    pub fn enter(&mut self, k: &Cont, state: State) -> Result<()> {
        self.run(k, state, Value::VOID)
    }

    /// A tail call of a recursive function. It is dropped if it has been made with `k` before.
    pub fn jump(&mut self, k: &Cont, call: State) -> Result<()> {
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
        self.here.world = Value::NULL;
        if self.is_first_value(k, &value) {
            let (scope, clock) = (self.here.scope, self.clock);
            let rank = self[scope].count_answer(clock);
            let found = Found { value, rank, history: self.here.history.less(clock - rank) };
            self.tell_self_readers(&found);
            self.found = Some(found);
        }
    }
}
