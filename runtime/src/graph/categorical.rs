//! Distributions that are given as a table.
//!
//! A model looks the same few rows up again and again, so each is checked and indexed once, and
//! found again by the identity of the data that it was made of.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::weight::check_mass;
use super::{Distribution, Probability};
use crate::heap::prepare_thread;
use crate::raise::{Fault, Raise, Result};
use crate::value::{Gc, Value, Vector, epoch};

/// A table of up to this many values is quicker to read again than to look up.
const SHORT: usize = 6;
/// The cache is first swept when it holds this many values.
const FIRST_SWEEP: usize = 1 << 16;

/// Some values, each with a probability.
pub struct Categorical {
    /// The values, which many tables may share.
    pub support: Rc<Support>,
    /// One for each value.
    pub probabilities: Box<[Probability]>,
    order: OnceCell<Box<[u32]>>,
}

/// Values in order. The same value may come twice.
pub struct Support {
    /// The values.
    pub values: Box<[Value]>,
    positions: OnceCell<FxHashMap<Value, SmallVec<[u32; 2]>>>,
    are_integers: OnceCell<bool>,
    are_distinct: OnceCell<bool>,
    /// Whether no unknown is in them, and whether a ranking is among them, once grounding has asked.
    pub(crate) are_plain: OnceCell<bool>,
    pub(crate) has_ranking: OnceCell<bool>,
}

impl Support {
    pub(crate) fn new(values: Box<[Value]>) -> Self {
        Self {
            values,
            positions: OnceCell::new(),
            are_integers: OnceCell::new(),
            are_distinct: OnceCell::new(),
            are_plain: OnceCell::new(),
            has_ranking: OnceCell::new(),
        }
    }

    /// The elements of a list.
    pub(crate) fn of_list(list: &Value) -> Rc<Self> {
        if crate::symbolic::holds_unknown(list) {
            return Rc::new(Self::new(list.elements().cloned().collect()));
        }
        support(list).unwrap_or_else(|_| Rc::new(Self::new([].into())))
    }

    /// Whether no value comes twice.
    pub(crate) fn are_distinct(&self) -> bool {
        *self
            .are_distinct
            .get_or_init(|| self.values.iter().collect::<FxHashSet<_>>().len() == self.values.len())
    }

    /// Where the values are that are `equal?` to `wanted`.
    pub(crate) fn positions(&self, wanted: &Value) -> SmallVec<[u32; 2]> {
        let numbered = (0..).zip(&self.values);
        // What can change may not be where an index has put it.
        if self.values.len() <= SHORT || !wanted.is_lasting() {
            return numbered.filter(|&(_, value)| value == wanted).map(|(position, _)| position).collect();
        }
        let index = self.positions.get_or_init(|| {
            let mut index = FxHashMap::<_, SmallVec<_>>::default();
            numbered.for_each(|(position, value)| index.entry(value.clone()).or_default().push(position));
            index
        });
        index.get(wanted).cloned().unwrap_or_default()
    }

    /// Whether `=` to a small integer is, for these values, the same as `equal?`.
    pub(crate) fn are_integers(&self) -> bool {
        *self.are_integers.get_or_init(|| self.values.iter().all(|value| value.as_small().is_some()))
    }
}

impl Categorical {
    /// The positions that can happen, likeliest first.
    pub(super) fn order(&self) -> &[u32] {
        self.order.get_or_init(|| {
            let probability = |position: u32| self.probabilities[position as usize];
            let mut order: Vec<_> = (0..self.probabilities.len() as u32)
                .filter(|&position| !probability(position).is_zero())
                .collect();
            order.sort_by_cached_key(|&position| probability(position).rank());
            order.into()
        })
    }
}

/// What has been made of some data, which is kept so that its address stays its own.
struct Made<T> {
    from: [Value; 2],
    /// When, if any of the data is a vector.
    epoch: Option<u64>,
    made: T,
}

struct Cache<T> {
    entries: FxHashMap<[usize; 2], Made<T>>,
    /// The number of values that have been put in since the last sweep, and that it left.
    size: usize,
    swept_size: usize,
}

thread_local! {
    static SUPPORTS: RefCell<Cache<Rc<Support>>> = RefCell::new(Cache::new());
    static TABLES: RefCell<Cache<Gc<Distribution>>> = RefCell::new(Cache::new());
}

impl<T: Clone> Cache<T> {
    fn new() -> Self {
        prepare_thread();
        Self { entries: FxHashMap::default(), size: 0, swept_size: 0 }
    }

    #[inline]
    fn get(&self, from: [&Value; 2]) -> Option<T> {
        let entry = self.entries.get(&from.map(Value::bits))?;
        entry.epoch.is_none_or(|then| then == epoch()).then(|| entry.made.clone())
    }

    fn put(&mut self, from: [&Value; 2], made: &T, size: usize) {
        if self.size > FIRST_SWEEP.max(2 * self.swept_size) {
            self.entries.retain(|_, entry| !entry.from.iter().any(Value::is_unique));
            self.size = self.entries.values().map(|entry| elements(&entry.from[0]).len()).sum();
            self.swept_size = self.size;
        }
        self.size += size;
        let epoch = from.iter().any(|data| data.get::<Vector>().is_some()).then(epoch);
        self.entries
            .insert(from.map(Value::bits), Made { from: from.map(Value::clone), epoch, made: made.clone() });
    }
}

fn elements(data: &Value) -> SmallVec<[Value; SHORT]> {
    data.get::<Vector>().map_or_else(|| data.elements().cloned().collect(), |vector| vector.iter().collect())
}

fn expect_sequence(data: &Value) -> Result<SmallVec<[Value; SHORT]>> {
    if data.get::<Vector>().is_none() && data.as_list().is_none() {
        return Err(Raise::contract("(or/c list? vector?)", data));
    }
    Ok(elements(data))
}

fn support(values: &Value) -> Result<Rc<Support>> {
    let key = [values, const { &Value::NULL }];
    if let Some(support) = SUPPORTS.with_borrow(|cache| cache.get(key)) {
        return Ok(support);
    }
    let support = Rc::new(Support::new(expect_sequence(values)?.into_boxed_slice()));
    SUPPORTS.with_borrow_mut(|cache| cache.put(key, &support, support.values.len()));
    Ok(support)
}

impl Distribution {
    /// Each of `values` with its probability, or if there are no `probabilities`, with the same.
    pub(crate) fn categorical(values: &Value, probabilities: Option<&Value>) -> Result<Gc<Self>> {
        let key = [values, probabilities.unwrap_or(const { &Value::VOID })];
        if let Some(table) = TABLES.with_borrow(|cache| cache.get(key)) {
            return Ok(table);
        }
        let support = support(values)?;
        let count = support.values.len();
        let probabilities: Box<[_]> = match probabilities {
            Some(given) => expect_sequence(given)?.iter().map(Probability::of).collect::<Result<_>>()?,
            None => vec![Probability::new(1.0 / count as f64); count].into(),
        };
        if probabilities.len() != count {
            let message = format_args!("there are {count} values and {} probabilities", probabilities.len());
            return Err(Raise::fault(Fault::Contract, message));
        }
        check_mass(probabilities.iter().map(|probability| probability.get()).sum())?;
        let table =
            Gc::new(Self::Categorical(Categorical { support, probabilities, order: OnceCell::new() }));
        if count > SHORT {
            TABLES.with_borrow_mut(|cache| cache.put(key, &table, count));
        }
        Ok(table)
    }
}
