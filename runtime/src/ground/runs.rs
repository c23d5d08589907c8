//! One run: from a path, through the blocks and arms that follow, to where paths can meet again.

use std::rc::Rc;

use super::grounder::Grounder;
use super::paths::{At, Path, Stack};
use super::thresholds::thresholds;
use super::tree::{Cause, Mishap, Row, Tree};
use super::{Halt, Kind, Semiring, explain};
use crate::graph::demand::Use;
use crate::graph::wanted::Wanted;
use crate::graph::{Arm, Block, Distribution, End, Purity, Rank, Run, Site, State, Step, Support, Weight};
use crate::search::{History, Shared};
use crate::symbolic::{self, Trouble, are_equal, holds_unknown, whole};
use crate::value::{Gc, Value};

/// The most blocks of a form that normalises, which a run has to finish.
const ENCLOSED_BLOCKS: u32 = 1 << 14;
/// The most outcomes of a count that are listed.
const MOST_OUTCOMES: usize = 1 << 12;
/// The largest cost that a float adds up without losing a rank's fraction.
const LARGEST_COST: f64 = (1_u64 << 32) as f64;

/// Why a run has been broken off.
pub(super) enum Break {
    Halt(Halt),
    Trouble(Trouble),
    /// An arm has made the first decision, which the arms before it are to know of, too.
    Again,
}

impl From<Halt> for Break {
    fn from(halt: Halt) -> Self {
        Self::Halt(halt)
    }
}

impl From<Kind> for Break {
    fn from(kind: Kind) -> Self {
        Self::Halt(kind.into())
    }
}

type Ran<T = ()> = Result<T, Break>;

/// How a run has come to where it is.
#[derive(Clone)]
pub(super) struct Way {
    stack: Stack,
    cost: f64,
    history: History,
    company: Company,
    /// Whether it is in the very operand of a `gives`.
    is_given: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Company {
    /// The run has not branched.
    Alone,
    /// It is one of several arms. What it looks at would tie the others to that for nothing, so it may
    /// not, unless that is the only variable that the whole run looks at.
    Arm,
    /// It is inside a form that normalises, all of whose arms are followed to their ends.
    Enclosed,
}

/// Waits below a form that normalises at the very start of a question.
pub(super) static NORMALISED: Block =
    Block::built_in(Purity::Pure, &[("value", 1, &[Use::RESULT])], |_, _, value| Ok(End::Pass(value)));

const fn ending(run: Run) -> Block {
    Block::built_in(Purity::Pure, &[("", 3, &[Use::ALL])], run)
}

fn inner(state: &State) -> State {
    state.fields()[0].known().as_gc().cloned().expect("the first variable is a state")
}

/// Each comes to one kind of end at once, so that an arm can wait there.
static GIVE: Block = ending(|_, state, _| Ok(End::Give(state.fields()[0].clone())));
static DRAW: Block = ending(|steps, state, _| steps.either_of(state.fields()[0].clone(), None));
static NORMALISE: Block = ending(|_, state, _| Ok(End::Normalise(inner(&state))));
static RECALL: Block = ending(|_, state, _| Ok(End::Recall(state.fields()[1].clone(), inner(&state))));

impl Grounder<'_> {
    /// Adds to `tree` where one run from `path` leads.
    pub(super) fn run(&mut self, tree: &mut Tree, path: &Path) -> Ran {
        self.blocks_left = thresholds().blocks;
        let way = Way {
            stack: path.stack.clone(),
            cost: 0.0,
            history: History::EMPTY,
            company: Company::Alone,
            is_given: false,
        };
        match &path.at {
            At::Start(state, is_given) => {
                self.block(tree, Way { is_given: *is_given, ..way }, state, Value::VOID)
            }
            At::Loop(state) => self.block(tree, way, state, Value::VOID),
            At::Return(value) => self.pop(tree, way, value.clone()),
        }
    }

    fn pop(&mut self, tree: &mut Tree, way: Way, value: Value) -> Ran {
        let stack = way.stack.clone();
        let frame = stack.top().expect("a path at the end of its body is not run");
        self.block(tree, Way { stack: frame.below.clone(), is_given: false, ..way }, &frame.state, value)
    }

    fn stop(tree: &mut Tree, way: Way, at: At) -> Ran {
        tree.add(Path { stack: way.stack, at }, way.cost, way.history);
        Ok(())
    }

    fn enter(&mut self, tree: &mut Tree, way: Way, state: State) -> Ran {
        match (self.blocks_left, way.company) {
            (0, Company::Enclosed) => Err(Kind::Normalises.into()),
            (0, _) => Self::stop(tree, way.clone(), At::Start(state, way.is_given)),
            _ => self.block(tree, way, &state, Value::VOID),
        }
    }

    fn block(&mut self, tree: &mut Tree, mut way: Way, state: &State, value: Value) -> Ran {
        self.blocks_left = self.blocks_left.saturating_sub(1);
        self.blocks += 1;
        let fuel = self.fuel.of_run();
        let depth = symbolic::with(|unknowns| unknowns.depth());
        let end = self.steps.run(state.clone(), value);
        let (trouble, deeper) = symbolic::with(|unknowns| (unknowns.take_trouble(fuel), unknowns.depth()));
        if trouble == Some(Trouble::OutOfFuel) {
            self.fuel.run_out();
        }
        if way.company == Company::Arm && (depth, deeper) == (0, 1) && trouble.is_none() {
            return Err(Break::Again);
        }
        if way.company == Company::Arm && (deeper > depth || end.as_ref().is_ok_and(looks_further)) {
            symbolic::with(|unknowns| unknowns.retract(depth));
            return Self::stop(tree, way.clone(), At::Start(state.clone(), way.is_given));
        }
        let end = match (trouble, end) {
            (None, Ok(end)) => end,
            (None, Err(raise)) => return Self::mishap(tree, &way, Cause::Raised(raise)),
            (Some(Trouble::OutOfFuel), _) => return Self::mishap(tree, &way, Cause::OutOfFuel),
            (Some(trouble), _) => return Err(Break::Trouble(trouble)),
        };
        if self.steps.is_empty() {
            return self.end(tree, way, end, state);
        }
        let steps: smallvec::SmallVec<[Step; 2]> = self.steps.drain().collect();
        let ways = steps.iter().filter(|step| matches!(step, Step::Arm { .. })).count()
            + usize::from(!matches!(end, End::Done));
        if ways > 1 && way.company == Company::Alone {
            way.company = Company::Arm;
        }
        let mut arms = smallvec::SmallVec::<[_; 2]>::new();
        for step in steps {
            match step {
                Step::Bind(body, binding) => {
                    way.is_given = body.is_gives();
                    way.stack = way.stack.push(body, binding);
                }
                Step::Arm { weight, arm, site } => {
                    way.is_given = false;
                    arms.extend(self.paying(&way, weight, site)?.map(|way| (way, arm)));
                }
                Step::Verdict(..) => {}
            }
        }
        // The last arm comes first, and the outcomes are to be in the order of the source.
        if way.company == Company::Arm && looks_further(&end) {
            Self::stop(tree, way.clone(), At::Start(ending_in(end), way.is_given))?;
        } else {
            self.end(tree, way, end, state)?;
        }
        arms.into_iter().rev().try_for_each(|(way, arm)| match arm {
            Arm::Code(state) => self.enter(tree, way, state),
            Arm::Value(value) => self.give(tree, way, value),
        })
    }

    /// `way`, once it has taken an arm, unless that is impossible.
    fn paying(&self, way: &Way, weight: Weight, site: Option<&'static Site>) -> Ran<Option<Way>> {
        let cost = match weight {
            Weight::Tie => 0.0,
            Weight::Surprise(Rank::INFINITE) => return Ok(None),
            Weight::Surprise(rank) => {
                Some(rank.cost()).filter(|&cost| cost <= LARGEST_COST).ok_or(Kind::HugeRank)?
            }
            Weight::Chance(probability) => self.semiring.cost(probability),
        };
        Ok(Some(Way {
            cost: way.cost + cost,
            history: explain::after(&way.history, site, cost),
            ..way.clone()
        }))
    }

    fn mishap(tree: &mut Tree, way: &Way, cause: Cause) -> Ran {
        if way.company == Company::Enclosed {
            return Err(Kind::Normalises.into());
        }
        tree.mishaps.push((tree.leaves.len(), Mishap { cost: way.cost, cause }));
        Ok(())
    }

    fn end(&mut self, tree: &mut Tree, way: Way, end: End, from: &State) -> Ran {
        match end {
            End::Done => Ok(()),
            End::Pass(value) => self.pass(tree, way, value),
            End::Give(value) => self.give(tree, way, value),
            End::Each(list) => self.row(tree, way, Support::of_list(&list), None, None),
            End::Draw(distribution, site) => self.draw(tree, way, &distribution, site, from),
            End::Enter(state) | End::Share(state) => self.enter(tree, way, state),
            End::Jump(state) | End::Call(state) if way.company == Company::Enclosed => {
                self.enter(tree, way, state)
            }
            End::Jump(state) if !way.is_given => Self::stop(tree, way, At::Loop(state)),
            End::Jump(state) | End::Call(state) => {
                Self::stop(tree, way.clone(), At::Start(state, way.is_given))
            }
            End::Normalise(body) if self.is_at_start(&way) => self.normalise_all(tree, way, body),
            End::Cut(rank, body) if self.is_whole_question(&way) => {
                self.model.cut = self.model.cut.min(rank);
                self.normalise_all(tree, way, body)
            }
            End::Limit(count @ 1.., body) if self.is_whole_question(&way) => {
                self.model.limit = Some(self.model.limit.map_or(count, |outer| outer.min(count)));
                self.normalise_all(tree, way, body)
            }
            End::Normalise(body) => self.normalise(tree, way, body),
            End::Recall(variable, prior) if way.company == Company::Alone => {
                match self.recall(tree, &variable, &prior)? {
                    Ok(Some(value)) => self.pass(tree, way, value),
                    Ok(None) => Ok(()),
                    Err(cause) => Self::mishap(tree, &way, cause),
                }
            }
            _ => Err(Kind::Normalises.into()),
        }
    }

    fn give(&mut self, tree: &mut Tree, way: Way, mut value: Value) -> Ran {
        if value.as_unknown().is_some() && symbolic::with(|unknowns| unknowns.may_be_ranking(&value)) {
            if way.company == Company::Arm {
                return Self::stop(
                    tree,
                    way.clone(),
                    At::Start(GIVE.with([value, Value::VOID]), way.is_given),
                );
            }
            value = value.known().to_value();
        }
        if !value.is_ranking() {
            return self.pass(tree, way, value);
        }
        let code = Shared::of(value).pure_code().ok_or(Kind::Effects)?;
        self.enter(tree, way, code)
    }

    /// Returns `value`. The test of a `gives` is made on the spot, for just the value that passes it.
    fn pass(&mut self, tree: &mut Tree, mut way: Way, mut value: Value) -> Ran {
        while let Some(wanted) =
            Self::given(&way).filter(|_| way.company != Company::Arm || !holds_unknown(&value))
        {
            if way.company == Company::Alone && value.as_unknown().is_some() {
                tree.has_gaps = true;
                let Some(found) = symbolic::with(|unknowns| unknowns.look_for(value, &wanted)) else {
                    return Ok(());
                };
                value = found;
            }
            if !are_equal(&value, &wanted) {
                return Ok(());
            }
            value = whole(&value);
            way.stack = way.stack.top().expect("it is that of a `gives`").below.clone();
        }
        if way.company == Company::Enclosed && way.stack.top().is_some() {
            return self.pop(tree, way, value);
        }
        // A new variable is to stand for the values of a choice. It should not lean on an old one.
        if way.company == Company::Arm {
            value = symbolic::with(|unknowns| unknowns.as_decided(&value)).unwrap_or(value);
        }
        Self::stop(tree, way, At::Return(value))
    }

    /// The value that a `gives` is waiting for, if it can be known.
    fn given(way: &Way) -> Option<Value> {
        let wanted = way.stack.top()?.state.given()?;
        if way.company == Company::Arm {
            Some(wanted).filter(|wanted| !holds_unknown(wanted))
        } else {
            Some(whole(&wanted))
        }
    }

    fn draw(
        &mut self,
        tree: &mut Tree,
        way: Way,
        distribution: &Gc<Distribution>,
        site: Option<&'static Site>,
        from: &State,
    ) -> Ran {
        let given = Self::given(&way);
        let wanted = match (&given, way.stack.top()) {
            (Some(value), _) => Wanted::exactly(value.clone()),
            (None, Some(frame)) => Wanted::default().through(&frame.state),
            (None, None) => Wanted::default(),
        };
        let wanted =
            Some(wanted).filter(|wanted| wanted.whole().is_some_and(|part| !holds_unknown(&part.value)));
        match (&**distribution, given.filter(|_| way.is_given), &wanted) {
            (Distribution::Continuous(density), Some(reading), _) => {
                let cost = way.cost - density.log_density_at(&reading);
                match cost {
                    f64::INFINITY => Ok(()),
                    f64::NEG_INFINITY => Err(Kind::HugeRank.into()),
                    _ => self.pass(tree, Way { cost, ..way }, reading),
                }
            }
            (Distribution::Continuous(_), None, _) => {
                let raise = from.place.iter().fold(Distribution::no_exact_draws(), |raise, at| {
                    raise.at(at.source, at.line, at.column)
                });
                Self::mishap(tree, &way, Cause::Raised(raise))
            }
            (Distribution::Categorical(table), _, None) => {
                self.row(tree, way, table.support.clone(), Some(distribution), site)
            }
            _ => {
                let outcomes = distribution.outcomes_for(&wanted.unwrap_or_default());
                let count =
                    outcomes.size_hint().1.filter(|&most| most <= MOST_OUTCOMES).ok_or(Kind::Unbounded)?;
                let way = if count > 1 { way.among_others() } else { way };
                outcomes.into_iter().try_for_each(|(value, probability)| {
                    self.paying(&way, Weight::Chance(probability), site)?
                        .map_or(Ok(()), |way| self.pass(tree, way, value))
                })
            }
        }
    }

    fn row(
        &mut self,
        tree: &mut Tree,
        way: Way,
        support: Rc<Support>,
        table: Option<&Gc<Distribution>>,
        site: Option<&'static Site>,
    ) -> Ran {
        let Way { stack, cost, history, .. } = way.clone();
        let row = Row { support, table: table.cloned(), stack, site, cost, history };
        if way.company == Company::Alone
            && row.support.values.len() > 1
            && !row.stack.top().is_some_and(|frame| frame.state.is_gives())
        {
            tree.row = Some(row);
            return Ok(());
        }
        let way = way.among_others();
        let mut ways =
            row.support.values.iter().zip(row.costs(self.semiring)).filter(|(_, cost)| cost.is_finite());
        ways.try_for_each(|(value, cost)| {
            self.pass(tree, Way { cost, history: row.history(cost), ..way.clone() }, value.clone())
        })
    }

    /// Whether nothing has been chosen or paid so far, in the whole question.
    fn is_at_start(&self, way: &Way) -> bool {
        way.company == Company::Alone && way.cost == 0.0 && self.model.is_blank()
    }

    /// Whether the values of what comes next are just those of the question.
    fn is_whole_question(&self, way: &Way) -> bool {
        self.is_at_start(way) && way.stack.frames().all(|frame| is_normalised(&frame.state))
    }

    /// Normalises by a constant, which the solver works out from the factors up to the form's end.
    fn normalise_all(&mut self, tree: &mut Tree, way: Way, body: State) -> Ran {
        Self::stop(
            tree,
            Way { stack: way.stack.clone().push(NORMALISED.with([]), None), ..way },
            At::Start(body, false),
        )
    }

    /// Normalises a small form that reads no world variable, by listing its values.
    fn normalise(&mut self, tree: &mut Tree, way: Way, body: State) -> Ran {
        let mut inner = Tree::default();
        let start = Way {
            stack: Stack::default(),
            cost: 0.0,
            history: History::EMPTY,
            company: Company::Enclosed,
            is_given: false,
        };
        if way.company != Company::Enclosed {
            self.blocks_left = ENCLOSED_BLOCKS;
        }
        self.enter(&mut inner, start, body)?;
        let semiring: Semiring = self.semiring;
        let total =
            inner.entries.iter().fold(f64::INFINITY, |total, entry| semiring.either(total, entry.cost));
        let way = way.among_others();
        inner.entries.iter().try_for_each(|entry| {
            let At::Return(value) = &inner.outcomes.items[entry.outcome as usize].at else {
                unreachable!("it was followed to its end")
            };
            let history = way.history.then(&entry.history.less(Rank::from_cost(total.max(0.0))));
            self.pass(
                tree,
                Way { cost: way.cost + entry.cost - total, history, ..way.clone() },
                value.clone(),
            )
        })
    }
}

impl Way {
    fn among_others(self) -> Self {
        Self { company: if self.company == Company::Alone { Company::Arm } else { self.company }, ..self }
    }
}

pub(super) fn is_normalised(state: &State) -> bool {
    std::ptr::eq(**state, &NORMALISED)
}

/// Whether going on from `end` may have to look at unknowns, outside any block.
fn looks_further(end: &End) -> bool {
    match end {
        End::Recall(..) | End::Normalise(_) => true,
        End::Draw(distribution, _) => matches!(**distribution, Distribution::Continuous(_)),
        _ => false,
    }
}

/// A state that comes to an end which [looks further](looks_further).
fn ending_in(end: End) -> State {
    match end {
        End::Recall(variable, prior) => RECALL.with([prior.into(), variable]),
        End::Normalise(body) => NORMALISE.with([body.into(), Value::VOID]),
        End::Draw(distribution, _) => DRAW.with([distribution.into(), Value::VOID]),
        _ => unreachable!("no other end looks further"),
    }
}
