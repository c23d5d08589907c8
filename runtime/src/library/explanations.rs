//! Explanations as Scheme data. The compiler records them in any program that uses a name from here.

use crate::explain::Exception;
use crate::graph::Rank;
use crate::primitive::primitives;
use crate::raise::{Raise, Result};
use crate::search::{Row, Shared};
use crate::value::Value;

primitives!(
    /// Does nothing when it runs. A model that calls it anywhere is compiled to record its
    /// exceptions, for `Ranking::explain` in Rust.
    #[scheme("record-explanations", Impure)]
    fn record_explanations() {}

    /// A list of `(value rank subtracted exception ...)` for the first `count` rows.
    #[scheme("#%explain", Pure)]
    fn explain(ranking: Shared, count: &Value) -> Result {
        let count = Rank::read(count)
            .ok_or_else(|| Raise::contract("exact-nonnegative-integer?", count).within("explain"))?;
        let mut rows = Vec::new();
        for index in 0..count.get() as usize {
            let Row::Found(value, rank) = ranking.row(index, Rank::INFINITE)? else { break };
            let explanation = ranking.explanation(index)?;
            let exceptions = Value::list(explanation.exceptions.iter().map(to_list));
            rows.push(Value::list_onto([value, rank.into(), explanation.subtracted.into()], exceptions));
        }
        Ok(Value::list(rows))
    }
);

/// `(cost place arm)`, or `(cost place arm variable value)`.
fn to_list(Exception { arm, cost, variable, world_variable }: &Exception) -> Value {
    let place = arm.place.map_or(Value::FALSE, |place| place.to_string().as_str().into());
    let named = variable.as_ref().map(|(name, value)| (Value::symbol(name), value.clone()));
    let variable =
        world_variable.clone().or(named).map_or(Value::NULL, |(name, value)| Value::list([name, value]));
    Value::list_onto([(*cost).into(), place, arm.text.into()], variable)
}
