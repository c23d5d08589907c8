//! Counts the solvers' work, reports it to the caller, and lets the caller stop them.

use std::ops::ControlFlow;

use super::{FactorGraph, Halt, Method, Structure};

/// Called about every 100 µs of work, and once more when a question ends.
pub type Pace<'a> = &'a mut dyn FnMut(&Progress) -> ControlFlow<()>;

/// How far a question has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    /// The work so far, in units of roughly a nanosecond. It does not depend on the machine.
    pub work: u64,
    /// No solution that is still to come costs less.
    pub lower: f64,
    /// The cheapest assignment seen, while it is not yet proved to be the best.
    pub best: Option<(f64, &'a [u32])>,
    /// What is known of the graph.
    pub structure: &'a Structure,
}

const WORK_BETWEEN_CALLS: u64 = 100_000;

/// Why a solver gave up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Interrupt {
    Stopped,
    TooWide,
    /// The budget of [`Meter::within`] is used up.
    Spent,
}

pub(super) type Outcome<T> = Result<T, Interrupt>;

pub(super) struct Setting {
    /// The cost of all that is settled.
    pub offset: f64,
    /// Makes the component's states into an assignment of the graph, if no other component is open.
    pub lift: Option<Lift>,
}

pub(super) type Lift = Box<dyn Fn(&[u32]) -> Vec<u32>>;

/// The settings of a question, and what has been learnt while solving it.
pub(super) struct Log {
    pub forced: Option<Method>,
    /// How many entries a component's tables may have in all.
    pub room: f64,
    pub structure: Structure,
    pub lower: f64,
    pub best: Option<(f64, Vec<u32>)>,
    /// While a component's best is sought, how it bears on the whole graph's.
    pub setting: Option<Setting>,
    work: u64,
    /// The work at which the caller is next told, and at which the budget ends.
    due: u64,
    deadline: u64,
}

impl Log {
    pub fn new(graph: &FactorGraph) -> Self {
        Self {
            forced: graph.forced,
            room: (graph.memory / size_of::<f64>()) as f64,
            structure: Structure::default(),
            lower: 0.0,
            best: None,
            setting: None,
            deadline: u64::MAX,
            work: 0,
            due: WORK_BETWEEN_CALLS,
        }
    }

    /// Records a factor that elimination builds or would build.
    pub fn note_width(&mut self, width: usize, entries: f64, origin: Option<u32>) {
        self.structure.width = self.structure.width.max(width);
        if entries > self.structure.entries {
            (self.structure.entries, self.structure.origin) = (entries, origin);
        }
    }

    pub fn run<T>(&mut self, pace: Pace, solve: impl FnOnce(&mut Meter) -> Outcome<T>) -> Result<T, Halt> {
        let mut meter = Meter { log: self, pace };
        let outcome = solve(&mut meter);
        if !matches!(outcome, Err(Interrupt::Stopped)) {
            // Nothing is left to stop.
            let _ = meter.report();
        }
        outcome.map_err(|interrupt| match interrupt {
            Interrupt::Stopped => Halt::Stopped,
            Interrupt::TooWide => Halt::TooWide(self.structure.clone()),
            Interrupt::Spent => unreachable!("a budget ends where it was set"),
        })
    }
}

pub(super) struct Meter<'a> {
    pub log: &'a mut Log,
    pace: Pace<'a>,
}

impl Meter<'_> {
    #[inline]
    pub fn spend(&mut self, work: usize) -> Outcome<()> {
        self.log.work += work as u64;
        if self.log.work < self.log.due { Ok(()) } else { self.report() }
    }

    pub fn work(&self) -> u64 {
        self.log.work
    }

    /// Gives nothing if the task takes more work than `budget`.
    pub fn within<T>(
        &mut self,
        budget: f64,
        task: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<Option<T>> {
        self.log.deadline = self.log.work.saturating_add((budget + 1.0) as u64);
        self.log.due = self.log.due.min(self.log.deadline);
        let outcome = task(self);
        self.log.deadline = u64::MAX;
        match outcome {
            Err(Interrupt::Spent) => Ok(None),
            other => other.map(Some),
        }
    }

    /// Records that the current component costs at least this.
    pub fn raise(&mut self, lower: f64) {
        if let Some(setting) = &self.log.setting {
            self.log.lower = self.log.lower.max(setting.offset + lower);
        }
    }

    /// Records an assignment of the current component, if it is the best so far.
    pub fn offer(&mut self, cost: f64, states: &[u32]) {
        if let Some(Setting { offset, lift: Some(lift) }) = &self.log.setting
            && offset + cost < self.log.best.as_ref().map_or(f64::INFINITY, |best| best.0)
        {
            self.log.best = Some((offset + cost, lift(states)));
        }
    }

    #[cold]
    fn report(&mut self) -> Outcome<()> {
        let log = &mut *self.log;
        log.due = (log.work + WORK_BETWEEN_CALLS).min(log.deadline);
        let best = log.best.as_ref().map(|(cost, states)| (*cost, &states[..]));
        match (self.pace)(&Progress { work: log.work, lower: log.lower, best, structure: &log.structure }) {
            ControlFlow::Continue(()) if log.work >= log.deadline => Err(Interrupt::Spent),
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Interrupt::Stopped),
        }
    }
}
