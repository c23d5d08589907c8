//! Judging code by what it holds.
//!
//! The compiler cannot know what a procedure does that comes out of data, or from a host. But code can
//! only run what it reaches by name, which the compiler lists, and what it can get at through values.
//! So a block that is impure only for its unknown calls has a pure *twin*. When it runs, all that it
//! can get at is searched. If none of that is impure, then it and all that it leads to make twins.
//!
//! ```text
//! (define rules (hash 'a (λ () (nrm 1 exc 2))))     (define loggers (list displayln))
//! (define (step x) ((hash-ref rules x)))            pure: it cannot get at the loggers
//! ```

use std::cell::{Cell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Block, State};
use crate::heap::prepare_thread;
use crate::value::{Value, View, epoch};

/// What some code can reach by name.
pub struct Reach {
    /// Whether any of it is impure.
    pub is_impure: bool,
    /// Whether any of it reads a world variable.
    pub is_worldly: bool,
    /// The variables that it reads: for each, a function and what to give it to get the value.
    pub variables: &'static [(Getter, usize)],
}

type Getter = fn(usize) -> Value;

impl Reach {
    /// That of code which runs only what it is given.
    pub const NOTHING: Self = Self { is_impure: false, is_worldly: false, variables: &[] };
    /// That of code which has side effects, and reads no world variable.
    pub const EFFECTS: Self = Self { is_impure: true, ..Self::NOTHING };
    /// That of code of which nothing is known.
    pub const ANYTHING: Self = Self { is_impure: true, is_worldly: true, variables: &[] };
}

/// Whether a block is one of a pair.
#[derive(Clone, Copy)]
pub enum Twin {
    /// The compiler knows its purity.
    None,
    /// It counts as impure, until it is found that it may be this block.
    Unjudged(&'static Block),
    /// It has been found to be pure.
    Judged,
}

/// What is looked for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sought {
    Effects,
    Worlds,
}

/// A search of this many values costs about as much as running a block.
const SHORT: usize = 64;

/// What has been found in the large value of a variable.
struct Finding {
    /// Held so that nothing else gets its address.
    _value: Value,
    is_there: bool,
    /// The code in it, whose variables are still to be looked at.
    reaches: Vec<&'static Reach>,
    /// When it was found, if the value can change.
    epoch: Option<u64>,
}

thread_local! {
    /// Whether the running block can get at nothing impure.
    static IS_CLEAN: Cell<bool> = const { Cell::new(false) };
    /// The work of long searches that found an effect. Blocks pay it off by going unjudged.
    static DEBT: Cell<usize> = const { Cell::new(0) };
    static FINDINGS: RefCell<FxHashMap<(usize, Sought), Finding>> = {
        prepare_thread();
        RefCell::default()
    };
}

impl Block {
    /// This block, or its pure twin if the running code has been found to be pure.
    #[inline]
    pub fn as_known(&'static self) -> &'static Self {
        match self.twin {
            Twin::Unjudged(pure) if IS_CLEAN.get() => pure,
            _ => self,
        }
    }
}

impl State {
    /// The same state, of the pure twin if its block has one and it can get at nothing impure.
    pub(crate) fn judged(self) -> Self {
        match self.twin {
            Twin::Unjudged(pure) if self.is_clean(&Value::VOID) => {
                Self::record(pure, self.fields().iter().cloned())
            }
            _ => self,
        }
    }

    /// Whether it can get at a world variable, if it is given no further value.
    pub(crate) fn reaches_worlds(&self) -> bool {
        self.worldly && Scan::new(Sought::Worlds).finds_in(self, &Value::VOID)
    }

    /// Has `run` run it with `value`, making pure twins if it is pure.
    pub(super) fn run_judged<T>(self, value: Value, run: impl FnOnce(Self, Value) -> T) -> T {
        struct Restore(bool);
        impl Drop for Restore {
            fn drop(&mut self) {
                IS_CLEAN.set(self.0);
            }
        }
        let _restore = Restore(IS_CLEAN.replace(matches!(self.twin, Twin::Judged) || self.is_clean(&value)));
        run(self, value)
    }

    fn is_clean(&self, value: &Value) -> bool {
        if DEBT.get() > 0 {
            DEBT.set(DEBT.get().saturating_sub(SHORT));
            return false;
        }
        let mut scan = Scan::new(Sought::Effects);
        let has_effects = scan.finds_in(self, value);
        if has_effects && scan.work > SHORT * SHORT {
            DEBT.set(scan.work);
        }
        !has_effects
    }
}

/// A search through all that some values hold.
struct Scan {
    sought: Sought,
    /// The addresses of the values and of the reaches that have been met.
    seen: FxHashSet<usize>,
    /// The code that has been met, whose variables are still to be looked at.
    reaches: Vec<&'static Reach>,
    work: usize,
    has_met_changeable: bool,
}

impl Scan {
    fn new(sought: Sought) -> Self {
        Self { sought, seen: FxHashSet::default(), reaches: Vec::new(), work: 0, has_met_changeable: false }
    }

    fn finds_in(&mut self, state: &State, value: &Value) -> bool {
        // Effects are mostly those of a procedure at hand, and the other values may be large.
        let (procedures, data): (Vec<_>, Vec<_>) =
            state.fields().iter().chain([value]).partition(|field| field.as_procedure().is_some());
        self.meets(state.reach)
            || [procedures, data]
                .into_iter()
                .any(|values| values.into_iter().any(|value| self.finds(value)) || self.finds_in_variables())
    }

    /// Whether what is sought is in the code that has this reach.
    fn meets(&mut self, reach: &'static Reach) -> bool {
        if !reach.variables.is_empty() && self.seen.insert(std::ptr::from_ref(reach).addr()) {
            self.reaches.push(reach);
        }
        if self.sought == Sought::Effects { reach.is_impure } else { reach.is_worldly }
    }

    fn finds_in_variables(&mut self) -> bool {
        while let Some(reach) = self.reaches.pop() {
            if reach.variables.iter().any(|&(get, index)| self.finds_in_variable(get(index))) {
                return true;
            }
        }
        false
    }

    /// Variables live long and are looked at often, so what is found in a large one is remembered.
    fn finds_in_variable(&mut self, value: Value) -> bool {
        // A variable that is not defined yet may come to hold anything.
        if value.is(&Value::UNDEFINED) {
            return self.sought == Sought::Effects;
        }
        let key = (value.bits(), self.sought);
        let holds = |finding: &&Finding| finding.epoch.is_none_or(|then| then == epoch());
        let known = FINDINGS
            .with_borrow(|all| all.get(&key).filter(holds).map(|it| (it.is_there, it.reaches.clone())));
        let (is_there, reaches) = known.unwrap_or_else(|| {
            let mut scan = Self::new(self.sought);
            let is_there = scan.finds(&value);
            self.work += scan.work;
            if scan.work > SHORT {
                let (reaches, epoch) = (scan.reaches.clone(), scan.has_met_changeable.then(epoch));
                let _forgotten = FINDINGS.with_borrow_mut(|all| {
                    let forgotten =
                        if all.len() >= SHORT { std::mem::take(all) } else { FxHashMap::default() };
                    (forgotten, all.insert(key, Finding { _value: value, is_there, reaches, epoch }))
                });
            }
            (is_there, scan.reaches)
        });
        is_there || reaches.into_iter().any(|reach| self.meets(reach))
    }

    fn finds(&mut self, root: &Value) -> bool {
        let mut waiting = vec![root.clone()];
        while let Some(value) = waiting.pop() {
            // What has one owner besides this scan cannot be met twice.
            if value.references().is_none_or(|count| count > 2 && !self.seen.insert(value.bits())) {
                continue;
            }
            self.work += 1;
            let block = value.get::<&Block>();
            if self.sought == Sought::Worlds && block.is_some_and(|block| !block.worldly) {
                continue;
            }
            let reach = block.map(|block| block.reach).or(value.as_procedure().map(|code| code.reach));
            if reach.is_some_and(|reach| self.meets(reach)) {
                return true;
            }
            self.has_met_changeable |= value.can_change();
            match value.view() {
                View::Table(table) => {
                    table.each(&mut |entry| waiting.extend([entry.key.clone(), entry.value.clone()]))
                }
                View::Values(results) => waiting.extend_from_slice(results.fields),
                _ => value.each_part(&mut |part| waiting.push(part.clone())),
            }
        }
        false
    }
}
