//! Running plain code on values that have not been chosen yet.
//!
//! An *unknown* stands for a value that depends on the state of one variable. Code moves it about
//! like any other value, into lists, tables and closures. Only where code *looks* at it is the
//! variable given a state, and that decision is put on the trail. The run then goes on as usual, and
//! [`Unknowns::advance`] has it repeated until every combination that it looks at has had its turn:
//!
//! ```text
//! (if a (cons b rest) rest)     a = #t → (b . rest)      two runs, and none for each value of b
//!                               a = #f → rest
//! ```
//!
//! This is the dynamic symbolic execution of Godefroid, Klarlund and Sen ("DART"), over finite
//! domains. `looks` says how far each primitive looks, `merge` joins the results of the runs into one
//! value again, and `turns` does so at each turn of a loop.

mod holes;
mod looks;
mod merge;
mod parts;
mod turns;

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

pub use looks::{Look, are_equal, looking};
pub(crate) use looks::{holds_unknown, spine, variables_in, whole};
pub(crate) use merge::{Distinct, merge};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
pub use turns::Turn;
pub(crate) use turns::{Definition, merged};

use crate::graph::Support;
use crate::heap::prepare_thread;
use crate::raise::{Cause, Raise, Result};
use crate::value::watch::is_recording;
use crate::value::{Lent, Value};

/// The number of a variable.
pub(crate) type Variable = u32;
/// A variable, and one of its states.
pub(crate) type Literal = (Variable, u32);

/// The state of a variable that the run has not looked at.
const UNSET: u32 = u32::MAX;

/// The variables and unknowns of one model, and the decisions of the run that is going on.
#[derive(Default)]
pub(crate) struct Unknowns {
    unknowns: Vec<Unknown>,
    variables: Vec<Domain>,
    /// For each state of each variable, whether a run can have it.
    possible: Vec<bool>,
    trail: Vec<Decision>,
    guard: Option<Guard>,
    /// Whether the decisions of this run have turned out to contradict each other.
    is_absurd: bool,
    trouble: Option<Trouble>,
    /// How many more turns and calls the run may take.
    fuel: u64,
    /// By their addresses: large data that holds no unknown, and lists of pairs whose keys hold none.
    plain: FxHashMap<usize, Value>,
    keyed: FxHashMap<usize, Value>,
    /// Large data that has been made known in this run, and what it came to.
    rebuilt: FxHashMap<usize, [Value; 2]>,
    turns: turns::Turns,
    holes: Option<holes::Holes>,
}

struct Unknown {
    variable: Variable,
    /// Its value in each state, or [`Value::PENDING`] where no run that holds it has that state.
    values: Rc<Support>,
}

struct Domain {
    /// Its part of `possible`.
    states: Range<usize>,
    state: u32,
}

/// A variable that the run has looked at, and how to find the states that it has still to try.
struct Decision {
    variable: Variable,
    unknown: usize,
    /// The states that are worth trying, if not all are.
    only: Option<SmallVec<[u32; 2]>>,
}

/// The states of one variable in which a run can be where it is.
#[derive(Clone)]
pub(crate) struct Guard {
    pub(crate) variable: Variable,
    pub(crate) allows: Rc<[bool]>,
}

/// Why a run is of no use.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Trouble {
    /// It was stopped, and may never have ended.
    OutOfFuel,
    /// One turn of a loop looked at too many combinations.
    TooWide,
    /// A loop whose turns were being merged has left early. It will not be merged again.
    LeftEarly,
    /// It needed a copy of something that has an identity, or asked a question of its own.
    Unsupported,
}

thread_local! {
    static IS_ACTIVE: Cell<bool> = const { Cell::new(false) };
    static UNKNOWNS: RefCell<Unknowns> = RefCell::default();
}

/// Whether there may be unknowns about.
#[inline(always)]
pub fn is_active() -> bool {
    IS_ACTIVE.get()
}

/// Gets at the unknowns of the running code. No Scheme code may run meanwhile.
#[inline]
pub(crate) fn with<T>(visit: impl FnOnce(&mut Unknowns) -> T) -> T {
    UNKNOWNS.with_borrow_mut(visit)
}

/// Runs `code` among `unknowns`.
pub(crate) fn among<T>(unknowns: &mut Unknowns, code: impl FnOnce() -> T) -> T {
    swapping(unknowns, true, code)
}

/// Runs `code`, which holds no unknown, as if there were none.
pub(crate) fn aside<T>(code: impl FnOnce() -> T) -> T {
    swapping(&mut Unknowns::default(), false, code)
}

fn swapping<T>(unknowns: &mut Unknowns, is_active: bool, code: impl FnOnce() -> T) -> T {
    struct Restore<'a>(&'a mut Unknowns, bool);
    impl Drop for Restore<'_> {
        fn drop(&mut self) {
            with(|current| std::mem::swap(current, self.0));
            IS_ACTIVE.set(self.1);
        }
    }
    prepare_thread();
    with(|current| std::mem::swap(current, unknowns));
    let _restore = Restore(unknowns, IS_ACTIVE.replace(is_active));
    code()
}

/// Ends the run. No handler catches this, and nothing may remember it as a result.
#[cold]
pub(crate) fn abandon(trouble: Trouble) -> Raise {
    with(|unknowns| _ = unknowns.trouble.get_or_insert(trouble));
    Raise::new(Cause::Escape { target: Value::PENDING, result: Value::VOID })
}

/// Whether the run is on its way out, by [`abandon`].
pub(crate) fn is_abandoned() -> bool {
    is_active() && with(|unknowns| unknowns.trouble.is_some())
}

/// Fails if a question is asked by code that runs among unknowns. Its answers would outlast the run.
#[inline]
pub(crate) fn expect_none() -> Result<()> {
    if is_active() { Err(abandon(Trouble::Unsupported)) } else { Ok(()) }
}

/// Pays for one turn or call. Code that is run early may never end, so it runs on fuel.
#[inline(always)]
pub fn check_fuel() -> Result<()> {
    if is_active() { spend() } else { Ok(()) }
}

#[cold]
#[inline(never)]
fn spend() -> Result<()> {
    let left = with(|unknowns| {
        unknowns.fuel = unknowns.fuel.saturating_sub(1);
        unknowns.fuel
    });
    if left == 0 { Err(abandon(Trouble::OutOfFuel)) } else { Ok(()) }
}

impl Value {
    /// The value itself or, if it is an unknown, what it is in this run. Its parts stay as they are.
    #[inline(always)]
    pub fn known(&self) -> Lent<'_> {
        self.lend().known()
    }
}

impl Lent<'_> {
    /// See [`Value::known`].
    #[inline(always)]
    pub fn known(self) -> Self {
        #[cold]
        #[inline(never)]
        fn look(unknown: Lent<'_>) -> Lent<'_> {
            with(|unknowns| unknown.standing_for(unknowns.look(&unknown)))
        }
        if self.as_unknown().is_some() { look(self) } else { self }
    }
}

impl Unknowns {
    /// A new variable, of which these states are possible.
    pub(crate) fn variable(&mut self, possible: impl IntoIterator<Item = bool>) -> Variable {
        let start = self.possible.len();
        self.possible.extend(possible);
        self.variables.push(Domain { states: start..self.possible.len(), state: UNSET });
        self.variables.len() as Variable - 1
    }

    /// A new unknown, which has one of `values` for each state of `variable`.
    fn unknown(&mut self, variable: Variable, values: Rc<Support>) -> Value {
        self.unknowns.push(Unknown { variable, values });
        Value::unknown(self.unknowns.len() - 1)
    }

    /// The variable and the values of `value`, if it is an unknown.
    pub(crate) fn definition(&self, value: &Value) -> Option<(Variable, &Rc<Support>)> {
        value.as_unknown().map(|index| (self.unknowns[index].variable, &self.unknowns[index].values))
    }

    /// How many states each variable has.
    pub(crate) fn sizes(&self) -> impl ExactSizeIterator<Item = u32> {
        self.variables.iter().map(|domain| domain.states.len() as u32)
    }

    /// How many states `variable` has.
    pub(crate) fn size(&self, variable: Variable) -> u32 {
        self.variables[variable as usize].states.len() as u32
    }

    /// For each state of `variable`, whether runs are to try it.
    pub(crate) fn possible(&mut self, variable: Variable) -> &mut [bool] {
        &mut self.possible[self.variables[variable as usize].states.clone()]
    }

    /// Gives every variable its state in one solution.
    pub(crate) fn assign(&mut self, states: &[u32]) {
        self.variables.iter_mut().zip(states).for_each(|(domain, &state)| domain.state = state);
        self.rebuilt.clear();
    }

    fn look(&mut self, unknown: &Value) -> &Value {
        let mut index = unknown.as_unknown().expect("it is an unknown");
        loop {
            let state = self.decide(index, None);
            match self.unknowns[index].values.values[state].as_unknown() {
                Some(inner) => index = inner,
                None => {
                    let value = &self.unknowns[index].values.values[state];
                    if is_recording() {
                        value.note_if_changeable();
                    }
                    return value;
                }
            }
        }
    }

    /// The position of the value that an unknown has in this run.
    fn decide(&mut self, unknown: usize, only: Option<SmallVec<[u32; 2]>>) -> usize {
        self.note_look(unknown);
        let variable = self.unknowns[unknown].variable;
        if self.variables[variable as usize].state == UNSET {
            let decision = Decision { variable, unknown, only };
            if let Some(first) = self.next_state(&decision, 0) {
                self.variables[variable as usize].state = first;
                self.trail.push(decision);
            }
        }
        let values = &self.unknowns[unknown].values.values;
        let state = self.variables[variable as usize].state as usize;
        if values.get(state).is_some_and(|value| !value.is(const { &Value::PENDING })) {
            return state;
        }
        // The run has to go on with something, but its result will be thrown away.
        self.is_absurd = true;
        values.iter().position(|value| !value.is(const { &Value::PENDING })).expect("an unknown has a value")
    }

    fn next_state(&self, decision: &Decision, from: u32) -> Option<u32> {
        let possible = &self.possible[self.variables[decision.variable as usize].states.clone()];
        let values = &self.unknowns[decision.unknown].values.values;
        let guard = self.guard.as_ref().filter(|guard| guard.variable == decision.variable);
        let fits = |&state: &u32| {
            possible[state as usize]
                && guard.is_none_or(|guard| guard.allows[state as usize])
                && !values[state as usize].is(const { &Value::PENDING })
        };
        match &decision.only {
            Some(only) => only.iter().copied().filter(|&state| state >= from).find(fits),
            None => (from..possible.len() as u32).find(fits),
        }
    }

    /// What `value` is, in only those runs in which it may be `equal?` to `wanted`. The others are
    /// left out of the trail's turns, and None means that there is no such run.
    pub(crate) fn look_for(&mut self, mut value: Value, wanted: &Value) -> Option<Value> {
        while let Some(index) = value.as_unknown() {
            let values = self.unknowns[index].values.clone();
            let only = self.are_plain(&values).then(|| values.positions(wanted));
            let was_absurd = std::mem::take(&mut self.is_absurd);
            let state = self.decide(index, only);
            if std::mem::replace(&mut self.is_absurd, was_absurd) {
                return None;
            }
            value = values.values[state].clone();
        }
        Some(value)
    }

    /// Starts a run, with the decisions that are on the trail.
    pub(crate) fn begin_run(&mut self, fuel: u64) {
        (self.fuel, self.is_absurd, self.trouble) = (fuel, false, None);
        self.turns.rewind();
    }

    /// Whether the decisions of the run contradict each other, so that it stands for no real one.
    pub(crate) fn is_absurd(&self) -> bool {
        self.is_absurd
    }

    /// Why the run is of no use, if it is not. It may then go on, with so much `fuel`.
    pub(crate) fn take_trouble(&mut self, fuel: u64) -> Option<Trouble> {
        let trouble = self.trouble.take();
        if trouble.is_some() {
            self.fuel = fuel;
        }
        trouble
    }

    /// About how many blocks the loops and decisions of a run are worth, if it began with `fuel`.
    pub(crate) fn work(&self, fuel: u64) -> u64 {
        (fuel.saturating_sub(self.fuel) + self.trail.len() as u64) / 8
    }

    /// How many decisions are on the trail.
    pub(crate) fn depth(&self) -> usize {
        self.trail.len()
    }

    /// The decisions on the trail, from the one at `depth`.
    pub(crate) fn decisions(&self, depth: usize) -> impl Iterator<Item = Literal> {
        self.trail[depth..]
            .iter()
            .map(|decision| (decision.variable, self.variables[decision.variable as usize].state))
    }

    /// For each decision, how many states it has still to try, at most.
    pub(crate) fn untried(&self) -> impl Iterator<Item = u32> {
        let left = |((variable, state), decision): (Literal, &Decision)| match &decision.only {
            Some(only) => only.iter().filter(|&&other| other > state).count() as u32,
            None => self.size(variable) - state - 1,
        };
        self.decisions(0).zip(&self.trail).map(left)
    }

    /// Takes back the decisions from the one at `depth`.
    pub(crate) fn retract(&mut self, depth: usize) {
        for decision in self.trail.drain(depth..) {
            self.variables[decision.variable as usize].state = UNSET;
        }
        self.forget_from(depth + 1);
    }

    /// Changes the latest decision that has another state to try, going back no further than
    /// `depth`. Says whether there was one.
    pub(crate) fn advance(&mut self, depth: usize) -> bool {
        while let Some(decision) = self.trail[depth..].last() {
            let variable = decision.variable as usize;
            if let Some(next) = self.next_state(decision, self.variables[variable].state + 1) {
                self.variables[variable].state = next;
                self.forget_from(self.trail.len());
                return true;
            }
            self.retract(self.trail.len() - 1);
        }
        false
    }

    /// Drops what was worked out when the trail had at least `depth` decisions.
    fn forget_from(&mut self, depth: usize) {
        self.turns.forget_from(depth);
        if !self.rebuilt.is_empty() {
            self.rebuilt.clear();
        }
    }

    /// Sets the run aside, so that other code can start with an empty trail.
    pub(crate) fn suspend(&mut self) -> Suspended {
        let states = self.decisions(0).map(|(_, state)| state).collect();
        let (trail, turns) = (std::mem::take(&mut self.trail), std::mem::take(&mut self.turns));
        trail.iter().for_each(|decision| self.variables[decision.variable as usize].state = UNSET);
        self.forget_from(0);
        Suspended {
            trail,
            guard: self.guard.take(),
            states,
            turns,
            fuel: self.fuel,
            is_absurd: self.is_absurd,
        }
    }

    /// Takes the run up again.
    pub(crate) fn resume(&mut self, run: Suspended) {
        self.retract(0);
        for (decision, state) in run.trail.iter().zip(run.states) {
            self.variables[decision.variable as usize].state = state;
        }
        self.guard = run.guard;
        (self.trail, self.turns, self.fuel, self.is_absurd) = (run.trail, run.turns, run.fuel, run.is_absurd);
    }
}

/// A run that has been set aside.
pub(crate) struct Suspended {
    trail: Vec<Decision>,
    guard: Option<Guard>,
    states: SmallVec<[u32; 4]>,
    turns: turns::Turns,
    fuel: u64,
    is_absurd: bool,
}
