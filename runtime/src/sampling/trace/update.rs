//! Running nodes again until each agrees with its inputs.
//!
//! A node may meanwhile be run on values that no run has. So a failure or an error only marks its
//! node, and counts if it is still there at the end.

use std::rc::Rc;

use smallvec::SmallVec;

use super::arena::Id;
use super::{Choice, Ending, Node, Origin, Output, Trace};
use crate::graph::plan::{Concern, Demand};
use crate::graph::{Block, State};
use crate::raise::Result;
use crate::sampling::law::Law;
use crate::sampling::objects::Pool;
use crate::sampling::runner::{Fork, Goal, Next, outside_proposer};
use crate::sampling::{Generator, count_block, endless_run, inner_observe};
use crate::value::Value;

/// A run of more blocks than this is taken to be endless.
const LARGEST: usize = 8_000_000;
/// The bit of an address that says that it is in the body of a variable.
const IN_VARIABLE: u64 = 1;

impl Trace {
    pub(super) fn propagate(&mut self, random: &mut Generator) -> Result<()> {
        while let Some(id) = self.schedule.take() {
            if self.nodes.get(id).is_some_and(|node| node.input.is_some()) {
                count_block(&mut self.work)?;
                if self.nodes.len() > LARGEST {
                    return Err(endless_run());
                }
                self.run(id, random)?;
                self.drop_unread_variables();
            }
        }
        Ok(())
    }

    pub(super) fn add(&mut self, node: Node, input: Option<Value>, time: u32) -> Id {
        let is_ready = input.is_some();
        let id = self.nodes.add(Node { input, ..node });
        self.schedule.set_time(id, time);
        if is_ready {
            self.schedule.add(id);
        }
        id
    }

    fn run(&mut self, id: Id, random: &mut Generator) -> Result<()> {
        let node = self.nodes.change(id);
        (node.weight, node.choice) = (0.0, None);
        let input = node.input.clone().expect("a node is run once it has its input");
        let next =
            self.runner.run(node.state.clone(), input, node.goal.clone()).and_then(|fork| match fork {
                Fork::Settled(weight, next) => {
                    self.nodes.change(id).weight = weight;
                    Ok(next)
                }
                Fork::Open(law) => {
                    let outcome = self.choose(id, law, random);
                    self.runner.take(&outcome)
                }
            });
        let next = match next {
            Ok(Next::Normalise(body)) => self.normalise(id, body)?,
            Ok(Next::Unmet(_) | Next::Alike(_)) => Err(outside_proposer()),
            other => other,
        };
        if matches!(next, Ok(Next::Fail) | Err(_)) {
            self.runner.binds.clear();
        }
        let source = if let Ok(Next::Enter(state)) = &next { Some(state.clone()) } else { None };
        let output = self.adopt(id, source);
        let end = match next {
            Err(raise) => Ending::Raised(raise),
            Ok(Next::Fail) => Ending::Blocked,
            Ok(Next::Recall(key, prior)) => Ending::Reads(self.read(id, key, prior, output)),
            Ok(Next::Pass(value)) => {
                self.deliver(output, value);
                Ending::Other
            }
            Ok(Next::AllOf(last)) => {
                let objects = self.census.list(Pool(&last));
                self.deliver(output, objects);
                Ending::Lists(last)
            }
            Ok(_) => Ending::Other,
        };
        if let Ending::Reads(variable) = std::mem::replace(&mut self.nodes.change(id).end, end) {
            self.variables.release(variable);
        }
        Ok(())
    }

    /// Divides the weight of a node by that of all the runs of `body`.
    fn normalise(&mut self, id: Id, body: State) -> Result<Result<Next>> {
        // Before the first choice, that divides all runs alike.
        if !self.is_before_choices {
            match self.exact.log_total(&body, self.has_ranks) {
                Ok(Some(f64::NEG_INFINITY)) => return Ok(Ok(Next::Fail)),
                Ok(Some(total)) => self.nodes.change(id).weight -= total,
                Ok(None) => return Err(inner_observe()),
                Err(raise) => return Ok(Err(raise)),
            }
        }
        Ok(Ok(Next::Enter(body)))
    }

    /// Makes the choice of a node: as it is ordered, or as the old run made it, or afresh.
    fn choose(&mut self, id: Id, mut law: Law, random: &mut Generator) -> Value {
        self.is_before_choices = false;
        if let Law::Objects(pools) = &mut law {
            let are_abstract = pools.iter().all(|pool| self.census.is_abstract(pool));
            pools.are_abstract = are_abstract;
        }
        let Node { address, output, .. } = self.nodes[id];
        let old = match self.nodes.before(id) {
            Some(node) => node.choice.as_ref(),
            None => self.dropped.get(&address),
        };
        let order = self.orders.choices.get(&address);
        let target = self.variables.target(output).and_then(|value| self.runner.outcome_giving(&law, value));
        let old = old.filter(|old| old.law.is_like(&law) && (!self.orders.regrows || old.law.is_same(&law)));
        let (outcome, origin, credit) = match (target, order, old) {
            (Some(outcome), ..) => (Some(outcome), Origin::Set, 0.0),
            (_, Some(Some(outcome)), Some(old)) => (Some(outcome.clone()), Origin::Set, -old.share),
            (_, None, Some(old)) => (Some(old.outcome.clone()), Origin::Kept, -old.share),
            _ => (None, Origin::Drawn, 0.0),
        };
        let weighed = outcome.map(|outcome| (law.weigh(&outcome), outcome));
        let (weight, choice) = match weighed.filter(|((weight, _), _)| weight.is_finite()) {
            Some(((weight, share), outcome)) => (weight, Choice { law, outcome, share, origin, credit }),
            None => {
                let outcome = law.draw(random, |pool, individual| self.census.name(pool, individual));
                let (weight, share) = law.weigh(&outcome);
                let is_reversible = match origin {
                    // The reverse move would keep this outcome if it could, and not come back to the old.
                    Origin::Kept => old.is_none_or(|old| !old.law.allows(&outcome)),
                    Origin::Set => false,
                    Origin::Drawn => true,
                };
                let credit = if is_reversible { -share } else { f64::NEG_INFINITY };
                (weight, Choice { law, outcome, share, origin: Origin::Drawn, credit })
            }
        };
        let (node, outcome) = (self.nodes.change(id), choice.outcome.clone());
        (node.weight, node.choice) = (weight, Some(Rc::new(choice)));
        outcome
    }

    /// Makes the runner's binds, and then `source`, the children of a node. Old children stay as
    /// long as the blocks agree. Returns where the value under all the binds goes.
    fn adopt(&mut self, id: Id, source: Option<State>) -> Output {
        let node = self.nodes.change(id);
        let (mut output, mut demand, address) = (node.output, node.demand, node.address);
        let mut children = std::mem::take(&mut node.children);
        let mut binds = std::mem::take(&mut self.runner.binds);
        let bodies = binds.len();
        binds.extend(source.map(|state| (state, std::mem::take(&mut self.runner.goal))));
        let count = binds.len();
        for (slot, (state, goal)) in binds.drain(..).enumerate() {
            if children.get(slot).is_some_and(|&child| std::ptr::eq(self.nodes[child].plan.block, *state)) {
                self.revise(children[slot], state, goal);
            } else {
                self.retire(children.drain(slot..).collect());
                let address = child_address(address, slot, &state);
                let input = (slot == bodies).then_some(Value::VOID);
                children.push(self.add(
                    Node::new(state, goal, demand, output, address),
                    input,
                    self.schedule.time(id),
                ));
            }
            if slot < bodies {
                (output, demand) = (Output::Body(children[slot]), self.nodes[children[slot]].plan.value);
            }
        }
        if children.len() > count {
            self.retire(children.drain(count..).collect());
        }
        self.nodes.change(id).children = children;
        self.runner.binds = binds;
        output
    }

    /// Gives a node new variables, unless they could change no weight.
    fn revise(&mut self, id: Id, state: State, goal: Goal) {
        let node = &self.nodes[id];
        let [old, new] = [&node.state, &state].map(|state| (state.fields(), const { &Value::VOID }));
        // The hashes go first, or each node along two equal lists would compare the rest of them.
        let agree = |concern| {
            node.plan.hash(concern, old) == node.plan.hash(concern, new) && node.plan.same(concern, old, new)
        };
        if node.goal.is_same(&goal)
            && agree(Concern::Inspected)
            && (self.is_stale || !node.plan.carries || agree(Concern::Needed) || self.stops_carrying())
        {
            return;
        }
        let node = self.nodes.change(id);
        (node.state, node.goal) = (state, goal);
        self.schedule.add(id);
    }

    /// Hands a value on, as far as it could change a weight.
    pub(super) fn deliver(&mut self, output: Output, value: Value) {
        let mut pending = SmallVec::<[Output; 4]>::from_elem(output, 1);
        while let Some(output) = pending.pop() {
            match output {
                Output::Answer => self.answer[0] = Some(value.clone()),
                Output::Variable(variable) => self.assign(variable, &value, &mut pending),
                Output::Body(id) => {
                    let node = &self.nodes[id];
                    let agree = |concern| {
                        node.input
                            .as_ref()
                            .is_some_and(|old| node.plan.same(concern, (&[], old), (&[], &value)))
                    };
                    if agree(Concern::Inspected)
                        && (self.is_stale
                            || !node.plan.carries
                            || agree(Concern::Needed)
                            || self.stops_carrying())
                    {
                        continue;
                    }
                    self.nodes.change(id).input = Some(value.clone());
                    self.schedule.add(id);
                }
            }
        }
    }

    /// Counts a change that is only carried to the answer. Once moves have carried more than they
    /// may, the answer is left stale for good.
    fn stops_carrying(&mut self) -> bool {
        self.may_carry -= 1;
        self.is_stale = self.may_carry < 0;
        self.is_stale
    }

    /// Removes nodes with all that is under them.
    pub(super) fn retire(&mut self, mut pending: SmallVec<[Id; 4]>) {
        while let Some(id) = pending.pop() {
            let node = self.nodes.remove(id);
            pending.extend(node.children);
            if let Ending::Reads(variable) = node.end {
                self.variables.release(variable);
            }
            if let Some(choice) = self.nodes.before(id).and_then(|node| node.choice.clone()) {
                self.dropped.insert(node.address, choice);
            }
        }
    }

    /// Starts the body of a variable.
    pub(super) fn start_body(&mut self, variable: Id, hash: u32, prior: State, time: u32) -> Id {
        let address = child_address(u64::from(hash) << 1 | IN_VARIABLE, 0, &prior);
        let node =
            Node::new(prior, Goal::default(), Demand::everything(), Output::Variable(variable), address);
        self.add(node, Some(Value::VOID), time)
    }
}

/// The compiler may copy the body of a variable to each place that reads it. Whichever copy is run,
/// its choices must have the same addresses, so there the blocks do not count.
fn child_address(parent: u64, slot: usize, block: &'static Block) -> u64 {
    let block = if parent & IN_VARIABLE == 0 { std::ptr::from_ref(block).addr() as u64 } else { 0 };
    let product =
        u128::from(parent ^ block.rotate_left(24) ^ (slot as u64 + 1) << 40) * 0x9e37_79b9_7f4a_7c15;
    (product as u64 ^ (product >> 64) as u64) & !IN_VARIABLE | parent & IN_VARIABLE
}
