//! Worlds: the values that one way through the choices has given to world variables.
//!
//! A world is a binary trie on the hashes of its variables, made of pairs. Its shape depends only
//! on its content, so worlds are compared and hashed like any other value, and a world that grew
//! by one variable is hashed in logarithmic time.
//!
//! ```text
//! world ::= () | (hash (variable . value) …) | (world . world)
//! ```

use super::cont::Next;
use super::limits::whole;
use super::scopes::Purpose;
use super::{Cont, History, Search, Shared};
use crate::graph::demand::Use;
use crate::graph::plan::Demand;
use crate::graph::wanted::Wanted;
use crate::graph::{Block, End, Purity, State};
use crate::raise::Result;
use crate::value::{Pair, Sense, Value};

impl Search {
    /// Gives `k` the value of a world variable. If it has none in this world, `prior` ranks the
    /// values that it can get, and each extends the world.
    pub(super) fn recall(&mut self, k: &Cont, variable: Value, prior: State) -> Result<()> {
        if let Some(value) = find(&self.here.world, &variable) {
            return self.pass(k, value.clone());
        }
        let before = std::mem::replace(&mut self.here.history, History::EMPTY);
        self.run(
            &Cont::new(
                Next::Remember { variable, then: k.clone(), before },
                Demand::everything(),
                Wanted::default(),
                k.0.reads_world,
            ),
            prior,
            Value::VOID,
        )
    }

    pub(super) fn remember(&mut self, variable: &Value, value: &Value, before: &History) {
        let prior = std::mem::replace(&mut self.here.history, before.clone());
        if !prior.is_empty() {
            self.here.history = before.then(&prior.recalled(variable.clone(), value.clone()));
        }
        self.has_worlds = true;
        self.here.world = extend(&self.here.world, variable, value);
    }

    /// Gives `k` the values of a ranking that reads the world and has side effects. Its table is found
    /// by the ranking's identity and holds whole values, so all consumers in one world share it.
    pub(super) fn once_in_each_world(&mut self, k: &Cont, ranking: Shared) -> Result<()> {
        let k = self.bind(k, WHOLE_IN_WORLD.with([]));
        self.open_scope(&k, CODE_OF.with([ranking.into()]), Purpose::Share);
        Ok(())
    }
}

static CODE_OF: Block =
    Block::built_in(Purity::Pure, &[("ranking", 1, &[Use::ALL]), ("", 1, &[])], |_, state, _| {
        let ranking = Shared::of(state.fields()[0].clone());
        Ok(End::Enter(ranking.0.worldly_code().expect("it reads the world").clone()))
    })
    .in_world();

static WHOLE_IN_WORLD: Block = whole().in_world();

fn is_leaf(node: &Pair) -> bool {
    node.car.as_small().is_some()
}

/// The value that `variable` has in `world`.
pub(crate) fn find<'a>(mut world: &'a Value, variable: &Value) -> Option<&'a Value> {
    let mut hash = variable.hash_in(Sense::Key);
    loop {
        let node = world.as_pair()?;
        if is_leaf(node) {
            let mut entries = node.cdr.elements().filter_map(Value::as_pair);
            return entries.find(|entry| entry.car.same(variable, Sense::Key)).map(|entry| &entry.cdr);
        }
        world = if hash & 1 == 0 { &node.car } else { &node.cdr };
        hash >>= 1;
    }
}

/// `world`, and `variable` with this value.
pub(crate) fn extend(world: &Value, variable: &Value, value: &Value) -> Value {
    insert(world, variable.hash_in(Sense::Key), 0, Value::cons(variable.clone(), value.clone()))
}

/// Shows each pair of a variable and its value.
pub(crate) fn each_entry<'a>(world: &'a Value, visit: &mut impl FnMut(&'a Value)) {
    match world.as_pair() {
        Some(node) if is_leaf(node) => node.cdr.elements().for_each(visit),
        Some(node) => [&node.car, &node.cdr].into_iter().for_each(|half| each_entry(half, visit)),
        None => {}
    }
}

fn insert(world: &Value, hash: u32, depth: u32, entry: Value) -> Value {
    let Some(node) = world.as_pair() else { return Value::list([u64::from(hash).into(), entry]) };
    let goes_left = |hash: u32| hash >> depth & 1 == 0;
    let (left, right) = if let Some(resident) = node.car.as_small() {
        match resident as u32 {
            resident if resident == hash => {
                return Value::cons(node.car.clone(), Value::cons(entry, node.cdr.clone()));
            }
            resident if goes_left(resident) => (world, const { &Value::NULL }),
            _ => (const { &Value::NULL }, world),
        }
    } else {
        (&node.car, &node.cdr)
    };
    if goes_left(hash) {
        Value::cons(insert(left, hash, depth + 1, entry), right.clone())
    } else {
        Value::cons(left.clone(), insert(right, hash, depth + 1, entry))
    }
}
