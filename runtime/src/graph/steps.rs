//! What a block does: the steps on its way, and the end that it comes to.
//!
//! ```text
//! (rlet* ([x (nrm a exc 2 b)]) (f x))   →   steps.bind(AFTER_X.with([]));
//!                                           steps.surprise(Rank::new(2), Arm::Value(b))?;
//!                                           Ok(End::Pass(a))
//! ```

use super::weight::check_mass;
use super::{Binding, Distribution, Measure, Probability, Rank, Site, State, Twin, Weight};
use crate::raise::{Fault, Raise, Result};
use crate::value::{Gc, Value};

/// Something that a block does before its end.
#[derive(Clone)]
pub enum Step {
    /// An arm that waits. Its values go to the continuation as it is at this point.
    Arm {
        /// What it weighs.
        weight: Weight,
        /// The arm.
        arm: Arm,
        /// Where it is, if it is to be explained.
        site: Option<&'static Site>,
    },
    /// Ranked let: from here on each value goes to this block, and what that gives goes on.
    Bind(State, Option<&'static Binding>),
    /// A test has let the run through, or ruled it out. Only a program that explains itself says so.
    Verdict(&'static Site, bool),
}

/// An arm of a choice.
#[derive(Clone)]
pub enum Arm {
    /// Code that is still to run.
    Code(State),
    /// A plain value, or a ranking.
    Value(Value),
}

/// How a block ends: what it gives its continuation, besides the arms that wait.
#[derive(Clone)]
pub enum End {
    /// Nothing.
    Done,
    /// This very value.
    Pass(Value),
    /// The values of a ranking, or a plain value.
    Give(Value),
    /// Each element of a list.
    Each(Value),
    /// Each outcome of a distribution. It has a site if it is to be explained.
    Draw(Gc<Distribution>, Option<&'static Site>),
    /// What another block gives.
    Enter(State),
    /// The same, by a tail call of a recursive function.
    Jump(State),
    /// The same, by a call that may need a table to end.
    Call(State),
    /// The same, by a call that may be worth a table.
    Share(State),
    /// What a block gives, normalised.
    Normalise(State),
    /// The same, up to a rank.
    Cut(Rank, State),
    /// The same, but only so many values.
    Limit(usize, State),
    /// Void, in the world as it is, if a block gives anything.
    Probe(State),
    /// The value of a world variable. If it has none yet, a block gives the values that it can get.
    Recall(Value, State),
}

/// Runs blocks, and collects the steps of the latest. By default it does so for a rank question.
#[derive(Default)]
pub struct Steps {
    steps: Vec<Step>,
    /// The total probability of the arms so far. A `dist` is the last thing that its block does.
    mass: f64,
    is_for_sums: bool,
    has_met_chance: bool,
}

impl Steps {
    /// Runs blocks for a probability question, to which a degree of surprise is an error.
    pub fn for_sums() -> Self {
        Self { is_for_sums: true, ..Self::default() }
    }

    /// Runs `state`, which binds `value` if it follows a binding. Its steps are then to be drained.
    #[inline]
    pub(crate) fn run(&mut self, state: State, value: Value) -> Result<End> {
        self.steps.clear();
        self.mass = 0.0;
        match state.twin {
            Twin::None => (state.run)(self, state, value),
            Twin::Unjudged(_) | Twin::Judged => {
                state.run_judged(value, |state, value| (state.run)(self, state, value))
            }
        }
    }

    /// Whether any block has made a choice by probabilities.
    pub(crate) fn has_met_chance(&self) -> bool {
        self.has_met_chance
    }

    /// Whether the latest block went straight to its end.
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// The steps of the latest block, in order.
    #[inline]
    pub(crate) fn drain(&mut self) -> std::vec::Drain<'_, Step> {
        self.steps.drain(..)
    }

    /// Whether it runs blocks for a probability question.
    pub(crate) fn is_for_sums(&self) -> bool {
        self.is_for_sums
    }

    /// Takes a step that a block has taken before.
    pub(crate) fn repeat(&mut self, step: Step) {
        self.steps.push(step);
    }

    /// An arm of `either`.
    pub fn tie(&mut self, arm: Arm) {
        self.push(Weight::Tie, arm);
    }

    /// An arm that is more surprising by `rank`.
    pub fn surprise(&mut self, rank: Rank, arm: Arm) -> Result<()> {
        self.expect_ranks()?;
        self.push(Weight::Surprise(rank), arm);
        Ok(())
    }

    /// An arm of `dist`. One that cannot happen is left out.
    pub fn chance(&mut self, probability: &Value, arm: Arm) -> Result<()> {
        let probability = Probability::of(probability).map_err(|raise| raise.within("dist"))?;
        self.has_met_chance = true;
        self.mass += probability.get();
        check_mass(self.mass).map_err(|raise| raise.within("dist"))?;
        if !probability.is_zero() {
            self.push(Weight::Chance(probability), arm);
        }
        Ok(())
    }

    #[inline]
    fn push(&mut self, weight: Weight, arm: Arm) {
        self.steps.push(Step::Arm { weight, arm, site: None });
    }

    /// Has explanations name the latest arm by its `site`.
    pub fn explain_arm(&mut self, site: &'static Site) {
        // If the latest was left out, the one before it has its site already.
        if let Some(Step::Arm { weight: Weight::Surprise(_) | Weight::Chance(_), site: own, .. }) =
            self.steps.last_mut()
        {
            own.get_or_insert(site);
        }
    }

    /// A choice among constants: each of `values`, with the number that `weights` has for it.
    /// A program that explains itself has a site for each.
    pub fn choice_of(
        &mut self,
        measure: Measure,
        weights: &Value,
        values: &Value,
        sites: &[&'static Site],
    ) -> Result<End> {
        let arms: Vec<_> = weights.elements().zip(values.elements()).collect();
        for (index, (weight, value)) in arms.into_iter().enumerate().rev() {
            let arm = Arm::Value(value.clone());
            match measure {
                Measure::Tie => self.tie(arm),
                Measure::Surprise => self.surprise(Rank::of(weight)?, arm)?,
                Measure::Chance => self.chance(weight, arm)?,
            }
            sites.get(index).inspect(|site| self.explain_arm(site));
        }
        Ok(End::Done)
    }

    /// Ranked let: the values from here on go to `body`.
    pub fn bind(&mut self, body: State) {
        self.steps.push(Step::Bind(body, None));
    }

    /// [`bind`](Self::bind), for a variable that explanations name.
    pub fn bind_named(&mut self, body: State, binding: &'static Binding) {
        self.steps.push(Step::Bind(body, Some(binding)));
    }

    /// Notes whether `test` has let the run through.
    pub fn verdict(&mut self, test: &'static Site, has_passed: bool) {
        self.steps.push(Step::Verdict(test, has_passed));
    }

    /// Ends in each element of a list, or each outcome of a distribution.
    pub fn either_of(&mut self, options: Value, site: Option<&'static Site>) -> Result<End> {
        if let Some(distribution) = options.as_gc::<Distribution>() {
            if !self.is_for_sums && matches!(**distribution, Distribution::Continuous(_)) {
                return Err(Distribution::no_ranks());
            }
            self.has_met_chance = true;
            return Ok(End::Draw(distribution.clone(), site));
        }
        if options.as_list().is_none() {
            return Err(Raise::contract("list?", &options).within("either-of"));
        }
        Ok(End::Each(options))
    }

    /// Ends in `cut`.
    pub fn cut(&self, rank: Rank, body: State) -> Result<End> {
        self.expect_ranks().map(|()| End::Cut(rank, body))
    }

    /// Ends in `limit`.
    pub fn limit(&self, count: &Value, body: State) -> Result<End> {
        self.expect_ranks()?;
        let count = Rank::read(count)
            .ok_or_else(|| Raise::contract("exact-nonnegative-integer?", count).within("limit"))?;
        Ok(End::Limit(count.get() as usize, body))
    }

    /// Ends in the test with which `observe-e` begins.
    pub fn probe(&self, body: State) -> Result<End> {
        self.expect_ranks().map(|()| End::Probe(body))
    }

    #[inline]
    fn expect_ranks(&self) -> Result<()> {
        if self.is_for_sums { Err(Self::no_sums()) } else { Ok(()) }
    }

    /// The error of a probability question that reaches a degree of surprise.
    #[cold]
    pub(crate) fn no_sums() -> Raise {
        Raise::message(Fault::Contract, "a probability question has reached a form about degrees of surprise")
            .with_hint(
                "a rank is no probability: write the choice with `dist` or `flip`, or ask a rank question",
            )
    }
}
