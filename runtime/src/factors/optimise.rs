//! Chooses how to minimise a component, by its structure.

use super::eliminate::Elimination;
use super::meter::{Meter, Outcome};
use super::order;
use super::partition::Partition;
use super::problem::{Goal, Problem};
use super::sidetracks::Sidetracks;
use super::solutions::Enumerator;

/// The cheapest assignments that differ in the `projected` variables.
pub(super) fn enumerator(
    problem: Problem,
    projected: &[bool],
    meter: &mut Meter,
) -> Outcome<Box<dyn Enumerator>> {
    let _ = meter.log.forced;
    let tree = order::narrow_tree(&problem, meter)?;
    let late = problem.determined(projected);
    let hidden = late.iter().filter(|&&late| !late).count();
    let eliminate = |problem, tree, meter: &mut Meter| Elimination::new(Goal::Least, problem, tree, meter);
    if tree.order[..hidden].iter().all(|&variable| !late[variable as usize]) {
        return Ok(Box::new(Sidetracks::new(eliminate(problem, tree, meter)?, hidden)));
    }
    let most = (4.0 * tree.work).min(meter.log.room);
    Ok(match order::tree(&problem, &late, most, meter)?.filter(|tree| tree.work <= most) {
        Some(tree) => Box::new(Sidetracks::new(eliminate(problem, tree, meter)?, hidden)),
        None => Box::new(Partition::new(eliminate(problem, tree, meter)?, projected.to_vec())),
    })
}

/// The least cost, and what each state of each `wanted` variable costs beyond that.
pub(super) fn min_marginals(
    problem: Problem,
    wanted: &[bool],
    meter: &mut Meter,
) -> Outcome<(f64, Vec<Vec<f64>>)> {
    let tree = order::narrow_tree(&problem, meter)?;
    let elimination = Elimination::new(Goal::Least, problem, tree, meter)?;
    Ok((elimination.cost, elimination.into_beliefs(wanted, meter)?))
}
