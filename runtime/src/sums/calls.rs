//! The calls that have been made, by all that decides their answers.

use hashbrown::HashTable;

use super::explorer::Explorer;
use super::frames::{era, hash_state, same_state, spread, with_world};
use super::frontier::Runs;
use super::tables::{Purpose, TableId};
use crate::graph::State;
use crate::graph::plan::Plan;
use crate::graph::wanted::Wanted;
use crate::value::{Sense, Value};

/// What a table answers.
#[derive(Clone)]
pub(super) struct Key {
    pub(super) state: State,
    plan: &'static Plan,
    pub(super) wanted: Wanted,
    pub(super) world: Value,
    era: u64,
    purpose: Purpose,
    pub(super) is_under_gives: bool,
}

/// The number of a plan, and the words of the variables. Most calls are known again by just that,
/// which spares following a pointer to memory that has long left the cache.
type Words = [usize; 5];

impl Key {
    #[inline]
    fn hash(&self) -> u32 {
        with_world(self.wanted.hash(hash_state(self.plan, &self.state)), &self.world)
    }

    /// Its words, if it is no more than those.
    #[inline]
    fn words(&self) -> Option<Words> {
        let (mut words, variables) = ([self.plan.number, 0, 0, 0, 0], self.state.fields());
        let is_plain = variables.len() < words.len()
            && (self.era, self.purpose, self.is_under_gives) == (0, Purpose::Call, false)
            && self.world.is_null()
            && self.wanted.same(&Wanted::default());
        words[1..].iter_mut().zip(variables).for_each(|(word, variable)| *word = variable.bits());
        is_plain.then_some(words)
    }

    fn same(&self, other: &Self) -> bool {
        std::ptr::eq(self.plan, other.plan)
            && (self.era, self.purpose, self.is_under_gives)
                == (other.era, other.purpose, other.is_under_gives)
            && same_state(self.plan, &self.state, &other.state)
            && self.wanted.same(&other.wanted)
            && self.world.same(&other.world, Sense::State)
    }
}

#[repr(C)]
struct Call {
    hash: u32,
    /// A call that has only been followed where it stands has none.
    table: Option<TableId>,
    words: Option<Words>,
    key: Key,
}

#[derive(Default)]
pub(super) struct Calls {
    places: HashTable<u32>,
    calls: Vec<Call>,
}

impl Calls {
    /// The table for `key`. If it has none yet, that is to be `new`.
    #[inline]
    pub(super) fn table(&mut self, key: &Key, new: TableId) -> TableId {
        *self.find_or_add(key).table.get_or_insert(new)
    }

    /// Whether this is the first time that a call is made.
    pub(super) fn is_first(&mut self, key: &Key) -> bool {
        let count = self.calls.len();
        self.find_or_add(key);
        self.calls.len() > count
    }

    #[inline]
    fn find_or_add(&mut self, key: &Key) -> &mut Call {
        let (hash, words, Self { places, calls }) = (key.hash(), key.words(), self);
        let is_same = |&place: &u32| {
            let call = &calls[place as usize];
            call.hash == hash && (words.is_some() && call.words == words || call.key.same(key))
        };
        let place = places.find(spread(hash), is_same).copied().unwrap_or_else(|| {
            calls.push(Call { hash, table: None, words, key: key.clone() });
            *places
                .insert_unique(spread(hash), calls.len() as u32 - 1, |&place| {
                    spread(calls[place as usize].hash)
                })
                .get()
        });
        &mut calls[place as usize]
    }
}

impl Explorer {
    /// Code that reads no world variable runs in the empty world, so all worlds can share it.
    #[inline]
    pub(super) fn key(&self, runs: &Runs, state: State, purpose: Purpose) -> Key {
        let is_call = purpose == Purpose::Call;
        Key {
            plan: state.plan(self.demand(runs.frame)),
            wanted: if is_call { self.frames[runs.frame].wanted.clone() } else { Wanted::default() },
            world: if state.is_worldly() { runs.world.clone() } else { Value::NULL },
            era: era(&state),
            is_under_gives: is_call && runs.is_under_gives,
            purpose,
            state,
        }
    }
}
