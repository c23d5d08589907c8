//! The race between [grounding](crate::ground) and an evaluator that works on whole states.

use std::ops::ControlFlow;

use crate::ground::{Effort, Fuel, Grounded, Halt, Kind, Pace, Route, Semiring, Share};
use crate::raise::Result;
use crate::search::{Shared, are_tiny, spend};
use crate::stack::check_stack;
use crate::symbolic;
use crate::value::identity;

/// The steps that the evaluator of states takes before anything is grounded.
const HEAD_START: u64 = 1 << 9;
/// The steps between two looks at the limits, once it is on its own.
const SLICE: u64 = 1 << 12;
/// How often grounding is tried, each time with more fuel.
const ATTEMPTS: u32 = 3;

/// Who has answered.
pub(super) enum Winner<S, F> {
    States(S),
    Factors(F),
}

/// Answers by `states`, which takes so many steps at each call, or by `factors`, whichever is first.
pub(super) fn race<S, F>(
    ranking: &Shared,
    semiring: Semiring,
    states: &mut dyn FnMut(u64) -> Result<Option<S>>,
    factors: &mut dyn FnMut(Grounded, Pace) -> std::result::Result<F, Halt>,
) -> Result<Winner<S, F>> {
    check_stack()?;
    symbolic::expect_none()?;
    let forced = Route::forced().grounds;
    if forced.is_none()
        && let Some(answer) = states(if are_tiny() { 4 } else { HEAD_START })?
    {
        return Ok(Winner::States(answer));
    }
    let mut _remark = None;
    for attempt in (0..ATTEMPTS).filter(|_| forced != Some(false)) {
        let (mut share, mut outcome) = (Share::default(), Ok(None));
        let pace = &mut |effort: Effort| {
            outcome = spend(effort.blocks / 8)
                .and_then(|()| share.steps_for(effort).map_or(Ok(None), &mut *states));
            if matches!(outcome, Ok(None)) && !share.is_past_forcing() {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        let confusions = identity::confusions();
        let solved = (ranking.pure_code().ok_or(Kind::Effects.into()))
            .and_then(|code| Grounded::new(code, semiring, Fuel::of_attempt(attempt), pace))
            .and_then(|model| factors(model, pace));
        match (outcome?, solved) {
            (Some(answer), _) => return Ok(Winner::States(answer)),
            // Data was merged as `equal?` which the program has since told apart.
            (None, _) if identity::latest_mistake() > confusions => {}
            (None, Ok(answer)) => return Ok(Winner::Factors(answer)),
            (None, Err(Halt::Raised(raise))) => return Err(raise),
            (None, Err(Halt::OutOfFuel)) => {}
            (None, Err(Halt::Stopped)) => break,
            (None, Err(Halt::Obstructed(obstacle))) => {
                _remark = Some(obstacle.listed().remark());
                break;
            }
        }
    }
    loop {
        if let Some(answer) = states(SLICE)? {
            return Ok(Winner::States(answer));
        }
        spend(SLICE)?;
    }
}
