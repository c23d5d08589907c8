//! Chooses how to minimise a component, by its structure.
//!
//! A narrow one is eliminated. For a wide one nothing tells in advance whether search or clause learning
//! will do better, so they take turns, with a budget that grows; the one that suits the tables goes first
//! and gets more. Once they have spent a fair part of what elimination would take, that is done after all.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Method;
use super::branch::Brancher;
use super::cores::Cores;
use super::eliminate::Elimination;
use super::meter::{Interrupt, Meter, Outcome};
use super::order::{self, Orders};
use super::partition::Partition;
use super::problem::{Goal, IMPOSSIBLE, Problem};
use super::search::Search;
use super::sidetracks::Sidetracks;
use super::solutions::{Enumerator, Step};
use super::tree::Tree;

/// Elimination that takes less work than this has no rivals.
const QUICK: f64 = 2e5;
/// The work of the first turn, at least, and how it grows.
const FIRST_BUDGET: f64 = 1e5;
const GROWTH: f64 = 3.0;
/// The part of a budget that goes to the method that suits the tables less, and to better orders.
const SMALL_SHARE: f64 = 0.2;
/// The first attempt at an order is given up at a message of this many entries.
const HOPELESS: f64 = 1e12;

/// A solver for wide problems.
pub(super) trait Contender: Enumerator {
    /// A cheapest assignment with this state, if it costs less than `below`.
    fn cheapest_with(
        &mut self,
        variable: u32,
        state: u32,
        below: f64,
        meter: &mut Meter,
    ) -> Outcome<Option<(f64, Vec<u32>)>>;
}

/// The cheapest assignments that differ in the `projected` variables.
pub(super) fn enumerator(
    problem: Rc<Problem>,
    projected: &[bool],
    meter: &mut Meter,
) -> Outcome<Box<dyn Enumerator>> {
    let race = Race::new(problem, projected, 1.0, meter)?;
    match race.tree_to_eliminate(meter) {
        Some(tree) => eliminated(race.problem, tree, projected, meter),
        None => Ok(Box::new(Wide {
            race,
            eliminated: None,
            first: Vec::new(),
            given: FxHashSet::default(),
            states: Vec::new(),
        })),
    }
}

/// The least cost, and what each state of each `wanted` variable costs beyond that.
pub(super) fn min_marginals(
    problem: Rc<Problem>,
    wanted: &[bool],
    meter: &mut Meter,
) -> Outcome<(f64, Vec<Vec<f64>>)> {
    let mut race = Race::new(problem.clone(), &vec![false; wanted.len()], 3.0, meter)?;
    if let Some(answer) = race.min_marginals(wanted, meter)? {
        return Ok(answer);
    }
    let tree = race.tree_to_eliminate(meter).expect("nothing else ends a race");
    let elimination = Elimination::new(Goal::Least, problem, tree, meter)?;
    Ok((elimination.cost, elimination.into_beliefs(wanted, meter)?))
}

/// Eliminates the variables that are not projected first, unless that is much dearer than `tree`.
fn eliminated(
    problem: Rc<Problem>,
    tree: Rc<Tree>,
    projected: &[bool],
    meter: &mut Meter,
) -> Outcome<Box<dyn Enumerator>> {
    let late = problem.determined(projected);
    let hidden = late.iter().filter(|&&late| !late).count();
    let mut suitable =
        Some(tree.clone()).filter(|tree| tree.order[..hidden].iter().all(|&v| !late[v as usize]));
    if suitable.is_none() {
        let most = (4.0 * tree.work).min(meter.log.room);
        let mut orders = Orders::new(late);
        orders.improve(&problem, most, tree.work / 4.0, meter)?;
        suitable = orders.best.filter(|tree| tree.work <= most);
    }
    Ok(match suitable {
        Some(tree) => Box::new(Sidetracks::new(Elimination::new(Goal::Least, problem, tree, meter)?, hidden)),
        None => {
            Box::new(Partition::new(Elimination::new(Goal::Least, problem, tree, meter)?, projected.to_vec()))
        }
    })
}

struct Race {
    problem: Rc<Problem>,
    projected: Vec<bool>,
    orders: Orders,
    /// The orders with the projected variables last, if that is a constraint.
    constrained: Option<Orders>,
    /// How many times the question would sweep the tree.
    passes: f64,
    /// Whose turn comes first: at the start the one that suits the tables, then the last to succeed.
    methods: [Method; 2],
    cores: Option<Cores>,
    /// With the size of its mini-buckets.
    search: Option<(Search, f64)>,
    first_budget: f64,
    budget: f64,
    spent: f64,
}

impl Race {
    fn new(problem: Rc<Problem>, projected: &[bool], passes: f64, meter: &mut Meter) -> Outcome<Self> {
        let mut orders = Orders::new(Vec::new());
        if meter.log.forced == Some(Method::Elimination) {
            orders.best = Some(order::narrow_tree(&problem, meter)?);
        } else {
            orders.improve(&problem, HOPELESS, 0.0, meter)?;
        }
        let stored: usize = problem.terms.iter().map(|term| term.costs.values.len()).sum();
        let first_budget = FIRST_BUDGET.max(2000.0 * problem.sizes.len() as f64 + 8.0 * stored as f64);
        let mut race = Self {
            problem,
            projected: projected.to_vec(),
            orders,
            constrained: None,
            passes,
            methods: [Method::Search, Method::Clauses],
            cores: None,
            search: None,
            first_budget,
            budget: first_budget,
            spent: 0.0,
        };
        if race.allowance(meter) > 0.0 {
            race.orders.describe(&race.problem, meter.log);
            if meter
                .log
                .forced
                .map_or_else(|| is_mostly_logical(&race.problem), |forced| forced == Method::Clauses)
            {
                race.methods.reverse();
            }
        }
        Ok(race)
    }

    /// The work that is left to the other methods, before elimination takes over.
    fn allowance(&self, meter: &Meter) -> f64 {
        match (meter.log.forced, self.orders.narrowest()) {
            (Some(Method::Elimination), _) => 0.0,
            (None, Some(tree)) if tree.entries <= meter.log.room => {
                let worth = tree.work * self.passes;
                if worth < self.first_budget.max(QUICK) { 0.0 } else { worth - self.spent }
            }
            _ => f64::INFINITY,
        }
    }

    fn tree_to_eliminate(&self, meter: &mut Meter) -> Option<Rc<Tree>> {
        (self.allowance(meter) <= 0.0).then(|| self.orders.describe(&self.problem, meter.log))?;
        self.orders.narrowest().cloned()
    }

    /// Puts a request to the contenders until one answers it, or it is time to eliminate.
    fn run<T>(
        &mut self,
        meter: &mut Meter,
        mut request: impl FnMut(&mut dyn Contender, &mut Meter) -> Outcome<T>,
    ) -> Outcome<Option<T>> {
        loop {
            for (method, share) in self.methods.into_iter().zip([1.0, SMALL_SHARE]) {
                let (allowance, start) = (self.allowance(meter), meter.work());
                if allowance <= 0.0 {
                    return Ok(None);
                } else if self.budget * share < self.first_budget / 2.0 {
                    continue;
                }
                let budget = self.budget * share;
                let earlier = std::mem::replace(&mut meter.log.structure.method, method);
                if method == Method::Clauses && method == self.methods[0] {
                    // To write the clauses is not part of the turn: it would have to start over.
                    meter.within(allowance, |meter| self.contender(method, budget, meter).map(|_| ()))?;
                }
                let answer = meter.within(budget.min(allowance), |meter| {
                    request(self.contender(method, budget, meter)?, meter)
                })?;
                self.spent += (meter.work() - start) as f64;
                if answer.is_some() {
                    if self.methods[1] == method {
                        self.methods.reverse();
                    }
                    return Ok(answer);
                }
                meter.log.structure.method = earlier;
            }
            if self.orders.best.is_some() {
                self.orders.improve(&self.problem, HOPELESS, self.budget * SMALL_SHARE, meter)?;
            }
            self.budget *= GROWTH;
        }
    }

    fn contender(&mut self, method: Method, budget: f64, meter: &mut Meter) -> Outcome<&mut dyn Contender> {
        if method == Method::Clauses {
            return Ok(match &mut self.cores {
                Some(cores) => cores,
                none => none.insert(Cores::new(self.problem.clone(), &self.projected, meter)?),
            });
        }
        // About half of a turn goes to the bounds. A search that is forced starts with the weakest.
        let count = self.problem.sizes.len() as f64;
        let most = match meter.log.forced {
            Some(_) => 4.0 * budget / self.first_budget,
            None => budget / count / 10.0,
        };
        let most = most.min(meter.log.room / count / 2.0);
        if self.search.as_ref().is_none_or(|search| search.1 * 1.5 < most) {
            self.search = None;
            let late = self.problem.determined(&self.projected);
            let hidden = late.iter().filter(|&&late| !late).count();
            let orders = match hidden == 0 || hidden == late.len() {
                true => &mut self.orders,
                false => self.constrained.get_or_insert_with(|| Orders::new(late)),
            };
            orders.improve(&self.problem, f64::INFINITY, 0.0, meter)?;
            let tree = orders.best.clone().ok_or(Interrupt::TooWide)?;
            self.orders.describe(&self.problem, meter.log);
            self.search =
                Some((Search::new(Brancher::new(self.problem.clone(), tree, most, meter)?, hidden), most));
        }
        Ok(&mut self.search.as_mut().expect("made above").0)
    }

    /// Finds a cheapest assignment for each state in turn. Each bounds those of all the states that it has.
    fn min_marginals(&mut self, wanted: &[bool], meter: &mut Meter) -> Outcome<Option<(f64, Vec<Vec<f64>>)>> {
        let first = |contender: &mut dyn Contender, meter: &mut Meter| {
            Ok(match contender.next(IMPOSSIBLE, meter)? {
                Step::Found(cost) => Some((cost, contender.states().to_vec())),
                Step::Beyond(_) | Step::End => None,
            })
        };
        let Some(best) = self.run(meter, first)? else { return Ok(None) };
        let Some((least, states)) = best else { return Ok(Some((IMPOSSIBLE, Vec::new()))) };
        let row = |(&size, &wanted): (&u32, &bool)| vec![IMPOSSIBLE; if wanted { size as usize } else { 0 }];
        let mut extras: Vec<Vec<f64>> = self.problem.sizes.iter().zip(wanted).map(row).collect();
        let record = |extras: &mut [Vec<f64>], cost: f64, states: Vec<u32>| {
            let entries =
                extras.iter_mut().zip(states).filter_map(|(row, state)| row.get_mut(state as usize));
            entries.for_each(|extra| *extra = extra.min(cost - least));
        };
        record(&mut extras, least, states);
        for variable in 0..extras.len() {
            for state in 0..extras[variable].len() {
                let below = least + extras[variable][state];
                if below > least {
                    let found = self.run(meter, |contender, meter| {
                        contender.cheapest_with(variable as u32, state as u32, below, meter)
                    })?;
                    let Some(found) = found else { return Ok(None) };
                    found.into_iter().for_each(|(cost, states)| record(&mut extras, cost, states));
                }
            }
        }
        Ok(Some((least, extras)))
    }
}

/// Whether most tables over several variables only allow or forbid.
fn is_mostly_logical(problem: &Problem) -> bool {
    let joint = || problem.terms.iter().filter(|term| term.scope.len() > 1).map(|term| &term.costs);
    let logical = joint().filter(|costs| {
        let mut possible = costs.possible().map(|entry| entry.1);
        possible.next().is_none_or(|first| possible.all(|cost| cost == first))
    });
    2 * logical.count() > joint().count()
}

/// The assignments of a wide problem. A method that takes over passes by those that were given.
struct Wide {
    race: Race,
    eliminated: Option<Box<dyn Enumerator>>,
    /// The first assignment, and where each differs from it in the projection.
    first: Vec<u32>,
    given: FxHashSet<Vec<(usize, u32)>>,
    states: Vec<u32>,
}

impl Enumerator for Wide {
    fn next(&mut self, bound: f64, meter: &mut Meter) -> Outcome<Step> {
        loop {
            let mut request = |enumerator: &mut dyn Enumerator, meter: &mut Meter| {
                let step = enumerator.next(bound, meter)?;
                if let Step::Found(_) = step {
                    enumerator.states().clone_into(&mut self.states);
                }
                Ok(step)
            };
            let step = match &mut self.eliminated {
                Some(enumerator) => Some(request(&mut **enumerator, meter)?),
                None => self.race.run(meter, |contender, meter| request(contender, meter))?,
            };
            let Race { problem, projected, .. } = &self.race;
            match step {
                Some(Step::Found(cost)) => {
                    if self.first.is_empty() {
                        self.first.clone_from(&self.states);
                    }
                    let changes = self
                        .states
                        .iter()
                        .copied()
                        .enumerate()
                        .filter(|&(at, state)| state != self.first[at] && projected[at]);
                    if self.given.insert(changes.collect()) {
                        return Ok(Step::Found(cost));
                    }
                }
                Some(step) => return Ok(step),
                None => {
                    let tree = self.race.tree_to_eliminate(meter).expect("nothing else ends a race");
                    self.eliminated = Some(eliminated(problem.clone(), tree, projected, meter)?);
                }
            }
        }
    }

    fn states(&self) -> &[u32] {
        &self.states
    }
}
