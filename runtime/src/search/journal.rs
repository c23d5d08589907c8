//! Evaluating a ranking once, though several evaluators ask for it.
//!
//! Pure code is simply run again. Impure code is wrapped in a block that notes what it did the first
//! time, with the impure code in those steps wrapped in turn, and that takes the same steps for the
//! next evaluator. So the journal is a tree, which grows where any evaluator goes further.
//!
//! ```text
//! (define coin (dist (0.5 (noted 1)) (0.5 (noted 0))))
//! (best coin)         runs the choice and both arms, and notes their steps
//! (posterior coin)    reads the notes, and calls `noted` no more
//! ```
//!
//! No probability question gets past a degree of surprise, so the first one closes the journal.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Shared;
use crate::graph::demand::Use;
use crate::graph::{Arm, Block, End, Purity, State, Step, Steps, Weight};
use crate::raise::{Cause, Fault, Place, Raise, Result};
use crate::value::{Opaque, Value};

thread_local!(static ARE_SUMS_EXPECTED: Cell<bool> = const { Cell::new(false) });

/// Says that this thread may ask probability questions. Until then the search keeps no journal.
pub(crate) fn expect_sums() {
    ARE_SUMS_EXPECTED.set(true);
}

pub(super) fn are_sums_expected() -> bool {
    ARE_SUMS_EXPECTED.get()
}

/// `code`, in a form of which each [`copy`] can be run without repeating an effect.
pub(super) fn keep(code: State) -> State {
    kept(code, &Rc::default())
}

/// What one evaluator may run of code that has been kept. A ranking that only the code owns is
/// copied too, so that it can still be spliced.
pub(super) fn copy(code: &State) -> State {
    match code.fields() {
        [entry, _] if entry.as_opaque::<Entry>().is_some() => reading(**code, entry.clone()),
        fields if code.owns_ranking() => State::record(**code, fields.iter().map(copy_value)),
        _ => code.clone(),
    }
}

/// The code that has been kept, for an evaluator that repeats its effects.
pub(super) fn bare(code: &State) -> State {
    code.fields().first().and_then(Value::as_opaque::<Entry>).map_or(code, |entry| &entry.code).clone()
}

fn copy_value(value: &Value) -> Value {
    let is_owned = value.is_ranking() && value.is_unique() && crate::stack::check_stack().is_ok();
    let code = is_owned.then(|| Shared::of(value.clone()).code()).and_then(Result::ok);
    code.map_or_else(|| value.clone(), State::into_ranking)
}

/// What all the entries for one ranking share: the error that has closed their journal.
type Closure = Rc<RefCell<Option<Raise>>>;

/// An impure block with its variables, and what it has done for each value that it has bound.
struct Entry {
    code: State,
    /// A value comes once for each world that gives it.
    runs: RefCell<FxHashMap<Value, Vec<Result<Run>>>>,
    closure: Closure,
}

struct Run {
    steps: Vec<Step>,
    end: End,
}

/// How often one evaluator has given each value to an entry.
#[derive(Default)]
struct Bookmark(RefCell<FxHashMap<Value, usize>>);

static READ: Block = Block::built_in(Purity::Impure, &[("", 3, &[Use::ALL])], read);
static READ_IN_WORLD: Block = Block::built_in(Purity::Impure, &[("", 3, &[Use::ALL])], read).in_world();

fn kept(code: State, closure: &Closure) -> State {
    // The test of a `gives` has no effects, and a density has to see it as it is.
    if code.purity() != Purity::Impure || code.given().is_some() {
        return code;
    }
    let block = if code.is_worldly() { &READ_IN_WORLD } else { &READ };
    reading(block, Value::opaque(Entry { code, runs: RefCell::default(), closure: closure.clone() }))
}

fn reading(block: &'static Block, entry: Value) -> State {
    block.with([entry, Value::opaque(Bookmark::default())])
}

fn read(steps: &mut Steps, state: State, value: Value) -> Result<End> {
    let [entry, bookmark] = state.fields() else { unreachable!("it was made by `reading`") };
    let entry: &Entry = entry.as_opaque().expect("the first variable is an entry");
    let bookmark: &Bookmark = bookmark.as_opaque().expect("the second variable is a bookmark");
    let closure = entry.closure.borrow().clone();
    if let Some(error) = closure.clone().filter(|_| steps.is_for_sums()) {
        return Err(error);
    }
    let turn = {
        let mut turns = bookmark.0.borrow_mut();
        let turns = turns.entry(value.clone()).or_default();
        std::mem::replace(turns, *turns + 1)
    };
    if let Some(run) = entry.runs.borrow().get(&value).and_then(|runs| runs.get(turn)) {
        return run.as_ref().map_err(Raise::clone).map(|run| run.repeat(steps));
    }
    let end = steps.run(copy(&entry.code), value.clone());
    if closure.is_some() || end.as_ref().is_err_and(depends_on_question) {
        return end;
    }
    let run = end.map(|end| entry.note(steps, end));
    let end = run.as_ref().map_err(Raise::clone).map(|run| run.repeat(steps));
    entry.runs.borrow_mut().entry(value).or_default().push(run);
    end
}

/// Whether the other kind of question might get past this error.
fn depends_on_question(error: &Raise) -> bool {
    matches!(error.cause(), Cause::Fault(Fault::Contract, _))
}

impl Entry {
    /// Takes the steps that the code has just taken.
    fn note(&self, steps: &mut Steps, end: End) -> Run {
        let run = Run { steps: steps.drain().collect(), end };
        if run.is_about_surprise() {
            self.closure.replace(Some(match self.code.place {
                Some(Place { source, line, column }) => Steps::no_sums().at(source, line, column),
                None => Steps::no_sums(),
            }));
        }
        run.map(|code| kept(code.clone(), &self.closure), Value::clone)
    }
}

impl Run {
    fn repeat(&self, steps: &mut Steps) -> End {
        let run = self.map(copy, copy_value);
        run.steps.into_iter().for_each(|step| steps.repeat(step));
        run.end
    }

    fn each_held(&self, visit: &mut dyn FnMut(&Value)) {
        for step in &self.steps {
            match step {
                Step::Arm { arm: Arm::Code(code), .. } | Step::Bind(code, _) => visit(code.as_value()),
                Step::Arm { arm: Arm::Value(value), .. } => visit(value),
                Step::Verdict(..) => {}
            }
        }
        match &self.end {
            End::Done => {}
            End::Pass(value) | End::Give(value) | End::Each(value) => visit(value),
            End::Draw(distribution, _) => visit(distribution.as_value()),
            End::Enter(code)
            | End::Jump(code)
            | End::Call(code)
            | End::Share(code)
            | End::Normalise(code)
            | End::Cut(_, code)
            | End::Limit(_, code)
            | End::Probe(code) => visit(code.as_value()),
            End::Recall(variable, prior) => [variable, prior.as_value()].into_iter().for_each(visit),
        }
    }

    fn is_about_surprise(&self) -> bool {
        matches!(self.end, End::Cut(..) | End::Limit(..) | End::Probe(_))
            || self.steps.iter().any(|step| matches!(step, Step::Arm { weight: Weight::Surprise(_), .. }))
    }

    /// The same, with other `code`, and other values where a `ranking` is consumed.
    fn map(&self, code: impl Fn(&State) -> State, ranking: fn(&Value) -> Value) -> Self {
        let step = |step: &Step| match step {
            &Step::Arm { weight, ref arm, site } => {
                let arm = match arm {
                    Arm::Code(arm) => Arm::Code(code(arm)),
                    Arm::Value(arm) => Arm::Value(ranking(arm)),
                };
                Step::Arm { weight, arm, site }
            }
            Step::Bind(body, binding) => Step::Bind(code(body), *binding),
            Step::Verdict(..) => step.clone(),
        };
        let end = match &self.end {
            End::Done | End::Pass(_) | End::Each(_) | End::Draw(..) => self.end.clone(),
            End::Give(value) => End::Give(ranking(value)),
            End::Enter(body) => End::Enter(code(body)),
            End::Jump(call) => End::Jump(code(call)),
            End::Call(call) => End::Call(code(call)),
            End::Share(call) => End::Share(code(call)),
            End::Normalise(body) => End::Normalise(code(body)),
            End::Cut(rank, body) => End::Cut(*rank, code(body)),
            End::Limit(count, body) => End::Limit(*count, code(body)),
            End::Probe(body) => End::Probe(code(body)),
            End::Recall(variable, prior) => End::Recall(variable.clone(), code(prior)),
        };
        Self { steps: self.steps.iter().map(step).collect(), end }
    }
}

impl Opaque for Entry {
    fn describe(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("#<journal>")
    }

    fn each_held(&self, visit: &mut dyn FnMut(&Value)) {
        visit(self.code.as_value());
        for (value, runs) in self.runs.try_borrow().iter().flat_map(|runs| runs.iter()) {
            visit(value);
            runs.iter().flatten().for_each(|run| run.each_held(visit));
        }
    }

    fn let_go(&self) {
        drop(self.runs.take());
    }
}

impl Opaque for Bookmark {
    fn describe(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("#<bookmark>")
    }

    fn each_held(&self, visit: &mut dyn FnMut(&Value)) {
        self.0.try_borrow().iter().flat_map(|turns| turns.keys()).for_each(visit);
    }

    fn let_go(&self) {
        drop(self.0.take());
    }
}
