//! A proposer of the user's: its procedure and a trace in; orders and their ratio out.
//!
//! The proposer is simulated, in the world of the trace. Its value is a list of changes, which the
//! prelude makes: structs of a call of a random function or `#f`, a list of the new value or of
//! none, and a logarithm to add to the ratio.

use rand::RngExt;

use super::runner::code;
use super::simulation::{Run, Simulation};
use super::trace::Trace;
use super::{Generator, generator};
use crate::number::to_f64;
use crate::procedure::call;
use crate::raise::{Raise, Result};
use crate::value::{Value, View};

pub(super) struct Proposer {
    procedure: Value,
    simulation: Simulation,
}

impl Proposer {
    pub(super) fn new(procedure: Value, random: &mut Generator) -> Self {
        Self { procedure, simulation: Simulation::new(generator(random.random())) }
    }

    /// Gives the trace its orders, and returns the logarithm of their ratio, unless the proposer fails.
    pub(super) fn propose(&mut self, trace: &mut Trace) -> Result<Option<f64>> {
        let state = code(call(&self.procedure, &[])?)?;
        let Some(changes) = self.simulation.run(state, &mut Run::NEW.clone(), Some(trace))? else {
            return Ok(None);
        };
        let no_changes = || Raise::contract("a proposer that gives a list of changes", &changes);
        let mut ratio = 0.0;
        for change in changes.as_list().ok_or_else(no_changes)? {
            let (call, value, logarithm) = parts(change).ok_or_else(no_changes)?;
            ratio += logarithm;
            if call.is_true() {
                let Some(variable) = self.simulation.variable(call, trace)? else { return Ok(None) };
                trace.order_variable(&variable, value.elements().next().cloned());
            }
        }
        Ok(Some(ratio).filter(|&ratio| ratio > f64::NEG_INFINITY))
    }
}

fn parts(change: &Value) -> Option<(&Value, &Value, f64)> {
    let View::Struct(change) = change.view() else { return None };
    let [call, value, logarithm] = change.fields else { return None };
    Some((call, value, to_f64(logarithm)?)).filter(|_| &*change.head.name == "#%change")
}
