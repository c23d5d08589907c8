//! Choices: nested ones are spread into one, and long runs of constants become data.
//!
//! ```text
//! (choice [0 a] [0 (choice [0 b] [0 c])])   →   (choice [0 a] [0 b] [0 c])
//! (choice [0 'a] … [0 'z])                  →   (choice [0 (either-of '(a … z))])
//! ```

use ranked_runtime::Value;
use ranked_runtime::graph::Measure;

use crate::ast::{Expr, Kind, Ranked};
use crate::flat::MAX_ARMS;

/// A run of more constant arms than this is listed as data.
const MAX_CONSTANT_ARMS: usize = 8;

/// A rank, and the code that has it.
pub(super) type Arm = (Expr, Expr);

/// The arms, with the ties that `either` nests in the last one beside the others.
pub(super) fn spread_ties(mut arms: Vec<Arm>) -> Vec<Arm> {
    while let Some((_, last)) =
        arms.pop_if(|arm| is_tie(arm) && matches!(choice(&arm.1), Some((Measure::Tie, _))))
    {
        arms.extend(into_arms(last));
    }
    arms
}

/// The same choice of ties or ranks, with as many of its arms as may be turned into data.
pub(super) fn compact(mut measure: Measure, mut arms: Vec<Arm>) -> Ranked {
    if arms.len() > MAX_ARMS {
        let is_data =
            |inner: &[Arm]| inner.iter().all(|(rank, arm)| rank.constant().and(arm.datum()).is_some());
        let spread = |arm: Arm| match choice(&arm.1).filter(|(_, inner)| is_tie(&arm) && is_data(inner)) {
            Some((Measure::Tie, _)) => into_arms(arm.1),
            Some((Measure::Surprise, _)) => {
                measure = Measure::Surprise;
                into_arms(arm.1)
            }
            Some((Measure::Chance, _)) | None => vec![arm],
        };
        arms = arms.into_iter().flat_map(spread).collect();
    }
    // An arm with a cost keeps its own place, which explanations name.
    let is_listed = |arm: &Arm| is_tie(arm) && arm.1.datum().is_some();
    let lengths: Vec<_> = arms.chunk_by(|a, b| is_listed(a) && is_listed(b)).map(<[_]>::len).collect();
    let is_all_data = arms.iter().all(|(_, arm)| arm.datum().is_some());
    if is_all_data && lengths.len() > MAX_ARMS {
        return Ranked::Choice(measure, arms);
    }
    let mut rest = arms.into_iter();
    let runs = lengths.into_iter().map(|length| rest.by_ref().take(length).collect::<Vec<_>>());
    let arms = runs.flat_map(|run| if run.len() > MAX_CONSTANT_ARMS { vec![as_list(&run)] } else { run });
    Ranked::Choice(measure, arms.collect())
}

fn is_tie((rank, _): &Arm) -> bool {
    rank.constant().is_some_and(|rank| rank.is(&Value::small(0)))
}

fn choice(expr: &Expr) -> Option<(Measure, &[Arm])> {
    let Kind::Ranked(form) = &expr.kind else { return None };
    if let Ranked::Choice(measure, arms) = &**form { Some((*measure, arms)) } else { None }
}

fn into_arms(choice: Expr) -> Vec<Arm> {
    if let Kind::Ranked(form) = choice.kind
        && let Ranked::Choice(_, arms) = *form
    {
        return arms;
    }
    unreachable!("it has been seen to be a choice")
}

fn as_list(run: &[Arm]) -> Arm {
    let (rank, span) = (run[0].0.clone(), run[0].1.span);
    let list = Value::list(run.iter().filter_map(|(_, arm)| arm.datum().cloned()));
    let list = Expr { kind: Kind::Constant(list), span };
    (rank, Expr { kind: Kind::Ranked(Box::new(Ranked::EitherOf(list))), span })
}
