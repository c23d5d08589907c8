//! Rankings made at run time, out of values and procedures, with no compiled code.

use super::Shared;
use crate::graph::demand::Use;
use crate::graph::{Arm, Block, End, Purity, Rank, Run, Uses};
use crate::procedure::call;
use crate::value::Value;

/// Nothing is known about the procedures, so the search takes no liberties with them.
const fn block(uses: &'static [Uses], run: Run) -> Block {
    Block::built_in(Purity::Impure, uses, run)
}

const ONE_VARIABLE: &[Uses] = &[("", 2, &[Use::ALL])];
const TWO_VARIABLES: &[Uses] = &[("", 3, &[Use::ALL])];

/// `value` at rank 0, and nothing else.
pub fn truth(value: Value) -> Shared {
    static TRUTH: Block = block(ONE_VARIABLE, |_, state, _| {
        let [value] = state.into_fields();
        Ok(End::Pass(value))
    });
    Shared::lazy(TRUTH.with([value]))
}

/// The values of each of `options`, which are rankings or plain values, with nothing added.
pub fn either(options: Vec<Value>) -> Shared {
    static OPTION: Block = block(ONE_VARIABLE, |_, state, _| Ok(End::Give(state.fields()[0].clone())));
    static EITHER: Block = block(ONE_VARIABLE, |steps, state, _| {
        state.fields()[0].elements().for_each(|option| steps.tie(Arm::Code(OPTION.with([option.clone()]))));
        Ok(End::Done)
    });
    let last_first = options.into_iter().fold(Value::NULL, |rest, option| Value::cons(option, rest));
    Shared::lazy(EITHER.with([last_first]))
}

/// The values of each arm, more surprising by its rank. An arm is a procedure of no arguments that
/// returns a ranking or a plain value. It is called once everything less surprising has been found.
pub fn choice(arms: impl IntoIterator<Item = (Rank, Value)>) -> Shared {
    static ARM: Block = block(ONE_VARIABLE, |_, state, _| Ok(End::Give(call(&state.fields()[0], &[])?)));
    static CHOICE: Block = block(ONE_VARIABLE, |steps, state, _| {
        for arm in state.fields()[0].elements().filter_map(Value::as_pair) {
            steps.surprise(Rank::of(&arm.car)?, Arm::Code(ARM.with([arm.cdr.clone()])))?;
        }
        Ok(End::Done)
    });
    let last_first = arms
        .into_iter()
        .fold(Value::NULL, |rest, (rank, arm)| Value::cons(Value::cons(rank.into(), arm), rest));
    Shared::lazy(CHOICE.with([last_first]))
}

/// The ranking that `procedure` returns for each value of `source`, with the ranks added up.
pub fn bind(source: Shared, procedure: Value) -> Shared {
    static BODY: Block =
        block(ONE_VARIABLE, |_, state, value| Ok(End::Give(call(&state.fields()[0], &[&value])?)));
    static BIND: Block = block(TWO_VARIABLES, |steps, state, _| {
        let [source, procedure] = state.into_fields();
        steps.bind(BODY.with([procedure]));
        Ok(End::Give(source))
    });
    Shared::lazy(BIND.with([source.into(), procedure]))
}

/// `source` less its least rank.
pub fn normalise(source: Shared) -> Shared {
    static SOURCE: Block = block(ONE_VARIABLE, |_, state, _| {
        let [source] = state.into_fields();
        Ok(End::Give(source))
    });
    static NORMALISE: Block =
        block(ONE_VARIABLE, |_, state, _| Ok(End::Normalise(SOURCE.with(state.into_fields::<1>()))));
    Shared::lazy(NORMALISE.with([source.into()]))
}
