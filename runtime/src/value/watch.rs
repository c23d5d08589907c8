//! Which changeable data a search has read, and whether any of it has changed since.
//!
//! Compiled code reports what it reads and what it changes, in programs that have both rankings and
//! mutation. A place is known by its word: a vector, a box, a table, a string, or a variable's token.
//! Where one element or one key is read or changed, that *spot* is known by its hash.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Value;

/// The reads of one search.
#[derive(Clone, Default)]
pub(crate) struct Watch(Rc<Record>);

#[derive(Default)]
struct Record {
    /// Each place is held, so that no other gets its address.
    places: RefCell<FxHashMap<usize, Value>>,
    changes: Rc<Cell<u64>>,
}

/// A watch that has read some of a place.
struct Reader {
    changes: Rc<Cell<u64>>,
    /// None if it has read the whole.
    spots: Option<FxHashSet<u32>>,
}

type Readers = SmallVec<[Reader; 1]>;

thread_local! {
    /// The watches whose code is running, innermost last, and how many they are.
    static RECORDING: RefCell<Vec<Rc<Record>>> = const { RefCell::new(Vec::new()) };
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    /// The readers of each place that has not changed since, and how many such places there are.
    static READERS: RefCell<FxHashMap<usize, Readers>> = RefCell::default();
    static WATCHED: Cell<usize> = const { Cell::new(0) };
}

impl Watch {
    /// Runs `code`, and records what it reads.
    #[inline]
    pub(crate) fn record<T>(&self, code: impl FnOnce() -> T) -> T {
        struct Stop;
        impl Drop for Stop {
            fn drop(&mut self) {
                RECORDING.with_borrow_mut(Vec::pop);
                DEPTH.set(DEPTH.get() - 1);
            }
        }
        RECORDING.with_borrow_mut(|watches| watches.push(self.0.clone()));
        DEPTH.set(DEPTH.get() + 1);
        let _stop = Stop;
        code()
    }

    /// How often something has changed after it was read.
    #[inline]
    pub(crate) fn changes(&self) -> u64 {
        self.0.changes.get()
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        // At the end of a thread the readers may have gone first.
        _ = READERS.try_with(|all| {
            let mut all = all.borrow_mut();
            for place in self.places.get_mut().keys() {
                if let Some(readers) = all.get_mut(place) {
                    readers.retain(|reader| !Rc::ptr_eq(&reader.changes, &self.changes));
                    if readers.is_empty() {
                        all.remove(place);
                    }
                }
            }
            WATCHED.set(all.len());
        });
    }
}

/// Whether any search wants to know what is read.
#[inline]
pub(crate) fn is_recording() -> bool {
    DEPTH.get() != 0
}

/// Notes that the running code has read `place`.
#[inline]
pub(crate) fn note_read(place: &Value) {
    if is_recording() {
        note_read_at(place, None);
    }
}

/// The same, while something is recording, but only of one spot if that is given.
#[inline(never)]
pub(crate) fn note_read_at(place: &Value, spot: Option<u32>) {
    let note = |readers: &mut Readers, watch: &Record| {
        let own = readers.iter().rposition(|reader| Rc::ptr_eq(&reader.changes, &watch.changes));
        let own = own.unwrap_or_else(|| {
            watch.places.borrow_mut().entry(place.bits()).or_insert_with(|| place.clone());
            readers.push(Reader { changes: watch.changes.clone(), spots: Some(FxHashSet::default()) });
            readers.len() - 1
        });
        match (&mut readers[own].spots, spot) {
            (Some(spots), Some(spot)) => spots.insert(spot),
            (spots, _) => spots.take().is_some(),
        }
    };
    READERS.with_borrow_mut(|all| {
        let readers = all.entry(place.bits()).or_default();
        // What a question within a model reads, the model reads too.
        RECORDING.with_borrow(|watches| watches.iter().rev().all(|watch| note(readers, watch)));
        WATCHED.set(all.len());
    });
}

/// Whether any search wants to know what is changed.
#[inline]
pub(crate) fn is_watching() -> bool {
    WATCHED.get() != 0
}

/// Notes that `place` is about to change.
#[inline]
pub(crate) fn note_write(place: &Value) {
    if is_watching() {
        note_write_at(place, || None);
    }
}

/// The same, but only in one spot if `spot` gives one.
#[inline(never)]
pub(crate) fn note_write_at(place: &Value, spot: impl FnOnce() -> Option<u32>) {
    let Some(mut readers) = READERS.with_borrow_mut(|all| all.get_mut(&place.bits()).map(std::mem::take))
    else {
        return;
    };
    let spot = spot();
    readers.retain(|Reader { changes, spots }| {
        let is_hit = spots.as_ref().zip(spot).is_none_or(|(spots, spot)| spots.contains(&spot));
        // Code that is recorded changes something only if the user has vouched that it does not matter.
        let is_own = || {
            RECORDING.with_borrow(|watches| watches.iter().any(|watch| Rc::ptr_eq(&watch.changes, changes)))
        };
        if is_hit && !is_own() {
            changes.set(changes.get() + 1);
            return false;
        }
        true
    });
    READERS.with_borrow_mut(|all| {
        if readers.is_empty() {
            all.remove(&place.bits())
        } else {
            all.insert(place.bits(), readers)
        };
        WATCHED.set(all.len());
    });
}
