//! The solutions of a grounded model, cheapest first, each as what is left of its run.

use super::model::{Body, Model};
use super::paths::{At, Path};
use super::report::Watch;
use super::runs::is_normalised;
use super::{Fuel, Halt, Kind, Pace, Semiring};
use crate::factors::{self, Solutions, Variable};
use crate::graph::{Rank, State};
use crate::search::History;
use crate::symbolic::{self, Trouble, variables_in, whole};
use crate::value::Value;

/// A model whose solutions are being listed.
pub(crate) struct Ranked {
    model: Model,
    /// Where its runs end, and how they differ there. None if there are none.
    end: Option<(Path, Solutions)>,
    /// What normalising subtracts, unless the first solution is still to tell.
    shift: Option<f64>,
    /// No further solution costs less.
    floor: f64,
    watch: Watch,
}

/// What is left of a run: plain states, with no unknown in them.
pub(crate) struct Rest {
    /// The blocks that wait for a value, outermost first.
    pub(crate) frames: Vec<State>,
    /// The block to run for them, or else the value to give them.
    pub(crate) start: Result<State, Value>,
    pub(crate) history: History,
}

impl Rest {
    /// The part that is inside a form that normalises, if any is.
    pub(crate) fn normalised(&self) -> Option<Self> {
        let frames = self.frames[self.frames.iter().position(is_normalised)?..].to_vec();
        Some(Self { frames, start: self.start.clone(), history: History::EMPTY })
    }
}

/// What a request for the next solution comes to.
pub(crate) enum Next {
    Found(Rank, Rest),
    /// There is none up to the bound, or something else has been done first.
    NotYet,
}

impl Ranked {
    /// Grounds `code`.
    pub(crate) fn new(code: State, fuel: Fuel, pace: Pace) -> Result<Self, Halt> {
        let (mut model, end) = Model::of(code, Semiring::Ranks, fuel, true, pace)?;
        model.sift_hazards();
        // The first solution will tell what to subtract, unless the rest of its run turns out to cost more.
        let is_open = end.iter().flat_map(Path::states).any(is_normalised);
        let shift = match model.normalised {
            _ if is_open && model.hazards.is_empty() => None,
            _ if is_open => return Err(Kind::Normalises.into()),
            Some(mark) if mark.factors == model.factors.len() && model.hazards.is_empty() => None,
            Some(mark) => Some(model.total(&model.graph(mark, Body::QUESTION), pace)?),
            None => Some(0.0),
        };
        let end = end.map(|path| {
            let result = if let At::Return(value) = &path.at { Some(value) } else { None };
            let held = path.states().flat_map(State::fields).chain(result).cloned();
            let projection = symbolic::among(&mut model.unknowns, || variables_in(held));
            let projection: Vec<_> = projection.into_iter().map(Variable).collect();
            let solutions = model.graph(model.mark(), Body::QUESTION).into_solutions(&projection);
            (path, solutions)
        });
        Ok(Self {
            floor: if end.is_some() { 0.0 } else { f64::INFINITY },
            model,
            end,
            shift,
            watch: Watch::default(),
        })
    }

    fn rank(&self, cost: f64) -> Rank {
        let rank = match self.shift {
            _ if cost == f64::INFINITY => Rank::INFINITE,
            Some(shift) => Rank::from_cost((cost - shift).max(0.0)),
            None => Rank::ZERO,
        };
        if rank <= self.model.cut.as_bound() { rank } else { Rank::INFINITE }
    }

    /// The rank above which the question has no answers.
    pub(crate) fn cut(&self) -> Rank {
        self.model.cut.as_bound()
    }

    /// The most answers that the question has, if it says.
    pub(crate) fn limit(&self) -> Option<usize> {
        self.model.limit
    }

    /// The least rank at which anything more can happen.
    pub(crate) fn floor(&self) -> Rank {
        self.rank(self.floor.min(self.model.hazard_floor()))
    }

    /// Looks for the next solution, up to the rank `bound`.
    pub(crate) fn next(&mut self, bound: Rank, pace: Pace) -> Result<Next, Halt> {
        let hazard = self.model.hazard_floor();
        let Some((path, solutions)) = self.end.as_mut().filter(|_| self.floor < hazard) else {
            return self.model.face_hazard(pace).map(|()| Next::NotYet);
        };
        let bound =
            self.shift.map_or(f64::INFINITY, |shift| bound.min(self.model.cut.as_bound()).cost() + shift);
        // A hazard goes before a solution of the same cost. Costs differ by far more than this.
        let bound = bound.min(hazard - 1e-7);
        let model = &mut self.model;
        let (cost, states) = match solutions.next(bound, &mut self.watch.pace(model, pace))? {
            factors::Next::Found(cost, states) => (cost, states),
            factors::Next::Beyond(floor) => {
                self.floor = floor.max(bound + 1e-7);
                return Ok(Next::NotYet);
            }
            factors::Next::End => {
                self.floor = f64::INFINITY;
                return Ok(Next::NotYet);
            }
        };
        let mut rest = model.in_solution(states, |model| {
            let plain =
                |state: &State| State::record(**state, state.fields().iter().map(whole).collect::<Vec<_>>());
            let mut frames: Vec<_> = path.stack.frames().map(|frame| plain(&frame.state)).collect();
            frames.reverse();
            let start = match &path.at {
                At::Start(state, _) | At::Loop(state) => Ok(plain(state)),
                At::Return(value) => Err(whole(value)),
            };
            Rest { frames, start, history: model.history(states) }
        })?;
        self.floor = cost;
        rest.history = rest.history.less(Rank::from_cost(*self.shift.get_or_insert(cost)));
        Ok(Next::Found(self.rank(cost), rest))
    }
}

impl Model {
    /// What `read` makes of the unknowns when the variables have these `states`.
    pub(super) fn in_solution<T>(
        &mut self,
        states: &[u32],
        read: impl FnOnce(&Self) -> T,
    ) -> Result<T, Halt> {
        let mut unknowns = std::mem::take(&mut self.unknowns);
        unknowns.assign(states);
        let result = symbolic::among(&mut unknowns, || read(self));
        let trouble = unknowns.take_trouble(0);
        self.unknowns = unknowns;
        if trouble == Some(Trouble::Unsupported) { Err(Kind::Unfollowed.into()) } else { Ok(result) }
    }
}
