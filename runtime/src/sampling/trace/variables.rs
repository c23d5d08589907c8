//! The world variables of a trace: who reads each, and what a move wants of it.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::arena::{Arena, Id};
use super::{Ending, Node, Output, Trace, forget};
use crate::graph::State;
use crate::value::{Sense, Value};

/// The variables that are read.
pub(super) struct Variables {
    pub(super) arena: Arena<Variable>,
    ids: FxHashMap<Key, Id>,
    /// For each variable, its readers, among nodes that have been or were to be its readers.
    readers: Vec<Vec<Id>>,
    /// Those that have lost their last reader since the last node was run.
    unread: Vec<Id>,
    /// The values that the move has ordered. With none, the variable is to go.
    targets: FxHashMap<Key, Option<Value>>,
    /// What those orders add to the logarithm of the proposal ratio.
    pub(super) credit: f64,
}

#[derive(Clone)]
pub(super) struct Variable {
    key: Key,
    /// Its first node, for as long as it is read.
    pub(super) body: Option<Id>,
    pub(super) value: Option<Value>,
    readers: usize,
}

/// The name of a variable.
#[derive(Clone)]
struct Key(Value);

impl Hash for Key {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u32(self.0.hash_in(Sense::State));
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        self.0.same(&other.0, Sense::State)
    }
}

impl Eq for Key {}

impl Variables {
    pub(super) fn new() -> Self {
        let (ids, targets) = (FxHashMap::default(), FxHashMap::default());
        Self { arena: Arena::new(), ids, readers: Vec::new(), unread: Vec::new(), targets, credit: 0.0 }
    }

    fn find(&self, key: &Key) -> Option<&Variable> {
        self.ids.get(key).map(|&id| &self.arena[id])
    }

    /// Notes that a node no longer reads the variable.
    pub(super) fn release(&mut self, id: Id) {
        let variable = self.arena.change(id);
        variable.readers -= 1;
        if variable.readers == 0 {
            self.unread.push(id);
        }
    }

    /// The value that is ordered for `output`.
    pub(super) fn target(&self, output: Output) -> Option<&Value> {
        match output {
            Output::Variable(id) if !self.targets.is_empty() => {
                self.targets.get(&self.arena[id].key)?.as_ref()
            }
            _ => None,
        }
    }

    pub(super) fn are_as_ordered(&self) -> bool {
        let value = |key| self.find(key).and_then(|variable| variable.value.as_ref());
        self.targets.iter().all(|(key, target)| value(key) == target.as_ref())
    }
}

impl Trace {
    pub(in crate::sampling) fn value_of(&self, key: &Value) -> Option<&Value> {
        self.variables.find(&Key(key.clone()))?.value.as_ref()
    }

    /// The lists of arguments for which the function of this variable has its value.
    pub(in crate::sampling) fn arguments_alike(&self, key: &Value) -> Option<Value> {
        let (function, value) = (&key.as_pair()?.car, self.value_of(key)?);
        let calls = self.variables.arena.iter().filter_map(|variable| {
            let call = variable.key.0.as_pair().filter(|call| call.car.is(function))?;
            (variable.value.as_ref() == Some(value)).then(|| call.cdr.clone())
        });
        Some(Value::list(calls.collect::<Vec<_>>()))
    }

    /// Orders a value for a variable, or with none, that it goes. Either way the chance with which
    /// the reverse move gives it its present value is for the caller to count.
    pub(in crate::sampling) fn order_variable(&mut self, key: &Value, value: Option<Value>) {
        let (key, goes) = (Key(key.clone()), value.is_none());
        let body = self.variables.find(&key).and_then(|variable| variable.body);
        if self.variables.targets.insert(key, value).is_some() {
            return;
        }
        let Some(mut last) = body else {
            self.variables.credit += if goes { f64::NEG_INFINITY } else { 0.0 };
            return;
        };
        while let Some(&outermost) = self.nodes[last].children.first() {
            last = outermost;
        }
        if let Some(choice) = &self.nodes[last].choice {
            self.variables.credit -= choice.share;
            self.census.note_ordered(choice);
            self.schedule.add(last);
        }
    }

    /// Ends the search for a first run.
    pub(in crate::sampling) fn stop_seeking(&mut self) {
        self.orders.is_seeking = false;
        forget(&mut self.variables.targets);
    }

    /// Has the node `reader` read a variable, whose value goes to `output`.
    pub(super) fn read(&mut self, reader: Id, key: Value, prior: State, output: Output) -> Id {
        let (Variables { arena, ids, readers, targets, .. }, key) = (&mut self.variables, Key(key));
        let id = *ids.entry(key).or_insert_with_key(|key| {
            arena.add(Variable { key: key.clone(), body: None, value: None, readers: 0 })
        });
        readers.resize_with(arena.bound(), Vec::new);
        if !reads(&self.nodes[reader], id) {
            readers[id as usize].push(reader);
        }
        let variable = arena.change(id);
        variable.readers += 1;
        if variable.body.is_none() {
            if let Some(wanted) = self.runner.goal.wanted.whole().filter(|_| self.orders.is_seeking) {
                targets.insert(variable.key.clone(), Some(wanted.value.clone()));
            }
            let hash = variable.key.0.hash_in(Sense::State);
            let body = self.start_body(id, hash, prior, self.schedule.time(reader));
            self.variables.arena.change(id).body = Some(body);
        } else if let Some(value) = variable.value.clone() {
            self.deliver(output, value);
        }
        id
    }

    /// Gives a variable its value, and adds the places where its readers send that to `outputs`.
    pub(super) fn assign(&mut self, id: Id, value: &Value, outputs: &mut SmallVec<[Output; 4]>) {
        if self.variables.arena[id].value.as_ref().is_some_and(|old| old.same(value, Sense::State)) {
            return;
        }
        self.variables.arena.change(id).value = Some(value.clone());
        let readers = self.variables.readers[id as usize].iter().filter_map(|&reader| self.nodes.get(reader));
        outputs.extend(
            readers
                .filter(|node| reads(node, id))
                .map(|node| node.children.last().map_or(node.output, |&body| Output::Body(body))),
        );
    }

    pub(super) fn drop_unread_variables(&mut self) {
        while let Some(id) = self.variables.unread.pop() {
            let variable = self.variables.arena.change(id);
            if let Some(body) = variable.body.take_if(|_| variable.readers == 0) {
                variable.value = None;
                self.retire(smallvec![body]);
            }
        }
    }

    /// Keeps or takes back the changes to the variables, once that has been done for the nodes.
    pub(super) fn settle_variables(&mut self, keeps: bool) {
        let Variables { arena, ids, readers, targets, credit, .. } = &mut self.variables;
        let mut gone = SmallVec::<[Id; 8]>::new();
        for (id, before, after) in arena.changes() {
            let count = if keeps { after } else { before }.map_or(0, |variable| variable.readers);
            let readers = &mut readers[id as usize];
            if count == 0 {
                ids.remove(&after.expect("a variable is removed only here").key);
                readers.clear();
                gone.push(id);
            } else if readers.len() > 2 * count + 4 {
                readers.retain(|&reader| self.nodes.get(reader).is_some_and(|node| reads(node, id)));
                readers.sort_unstable();
                readers.dedup();
            }
        }
        gone.into_iter().for_each(|id| drop(arena.remove(id)));
        arena.settle(keeps);
        *credit = 0.0;
        if !self.orders.is_seeking {
            forget(targets);
        }
    }
}

fn reads(node: &Node, variable: Id) -> bool {
    matches!(node.end, Ending::Reads(read) if read == variable)
}
