//! Whether any run meets an error that grounding has met.
//!
//! Grounding runs code early, and on combinations of values that no run may have. An error there,
//! or a loop that does not end, counts only if the lazy search would have got there too: if the
//! factors up to that moment allow the combination, and for a rank question, cheaply enough.

use std::rc::Rc;

use super::model::{Hazard, Model};
use super::tree::Cause;
use super::{Halt, Kind, Pace, Semiring};
use crate::factors::{ANY, Factor, Table, Variable};

impl Model {
    /// Drops the hazards that a single factor rules out, and sorts the others, the cheapest last.
    pub(super) fn sift_hazards(&mut self) {
        let mut hazards = std::mem::take(&mut self.hazards);
        if !hazards.is_empty() {
            let mut by_variable = vec![Vec::new(); self.unknowns.sizes().len()];
            for (index, factor) in self.factors.iter().enumerate() {
                factor.scope.last().inspect(|&&last| by_variable[last as usize].push(index));
            }
            let is_ruled_out = |hazard: &Hazard| {
                let near = hazard.cube.iter().flat_map(|&(variable, _)| &by_variable[variable as usize]);
                near.filter(|&&index| index < hazard.mark.factors).any(|&index| self.forbids(index, hazard))
            };
            hazards.retain(|hazard| !is_ruled_out(hazard));
            hazards.reverse();
            hazards.sort_by(|a, b| b.cost.total_cmp(&a.cost));
        }
        self.hazards = hazards;
    }

    fn forbids(&self, factor: usize, hazard: &Hazard) -> bool {
        let factor = &self.factors[factor];
        let state =
            |&variable| hazard.cube.iter().find(|&&(own, _)| own == variable).map(|&(_, state)| state);
        let Some(states) = factor.scope.iter().map(state).collect::<Option<Vec<_>>>() else { return false };
        let cost = match &*factor.table {
            Table::Dense(costs) => {
                let step = |at: usize, (&variable, &state)| {
                    at * self.unknowns.size(variable) as usize + state as usize
                };
                costs[factor.scope.iter().zip(&states).fold(0, step)]
            }
            Table::Sparse { rows, default } => {
                let fits = |row: &&crate::factors::Row| {
                    row.states.iter().zip(&states).all(|(&own, &state)| own == ANY || own == state)
                };
                rows.iter().find(fits).map_or(*default, |row| row.cost)
            }
        };
        cost == f64::INFINITY && (factor.body == hazard.body || self.bodies[factor.body.0].is_sure)
    }

    /// No run meets a hazard for less.
    pub(super) fn hazard_floor(&self) -> f64 {
        self.hazards.last().map_or(f64::INFINITY, |hazard| hazard.cost)
    }

    /// Deals with the cheapest hazard: finds out what it really costs or, if that is known, meets it.
    pub(super) fn face_hazard(&mut self, pace: Pace) -> Result<(), Halt> {
        let Some(hazard) = self.hazards.last() else { return Ok(()) };
        if hazard.is_checked {
            // For a body that not all runs read, the cost is only a bound.
            return Err(match &hazard.cause {
                Cause::Raised(raise) if self.bodies[hazard.body.0].is_sure => Halt::Raised(raise.clone()),
                Cause::OutOfFuel => Halt::OutOfFuel,
                Cause::Raised(_) => Kind::Raises.into(),
                Cause::Cycle => Kind::Cycle.into(),
            });
        }
        let mut graph = self.graph(hazard.mark, hazard.body);
        for &(variable, state) in &hazard.cube {
            let costs =
                (0..graph.size(Variable(variable))).map(|own| if own == state { 0.0 } else { f64::INFINITY });
            graph.add(Factor {
                scope: [Variable(variable)].into_iter().collect(),
                table: Rc::new(Table::Dense(costs.collect())),
                origin: u32::MAX,
            });
        }
        let cost = self.total(&graph, pace)?;
        let mut hazard = self.hazards.pop().expect("it is still there");
        if cost < f64::INFINITY {
            hazard.cost =
                if self.semiring == Semiring::Sums { f64::NEG_INFINITY } else { hazard.cost + cost };
            hazard.is_checked = true;
            self.hazards.insert(self.hazards.partition_point(|other| other.cost >= hazard.cost), hazard);
        }
        Ok(())
    }

    /// Fails unless no run at all meets a hazard.
    pub(super) fn rule_out_hazards(&mut self, pace: Pace) -> Result<(), Halt> {
        self.sift_hazards();
        while !self.hazards.is_empty() {
            self.face_hazard(pace)?;
        }
        Ok(())
    }
}
