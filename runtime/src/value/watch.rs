//! Which changeable data a search has read, and whether any of it has changed since.
//!
//! Compiled code reports what it reads and what it changes, in programs that have both rankings and
//! mutation. A place is known by its word: a vector, a box, a table, a string, or a variable's token.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;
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

/// The counts of changes of the watches that have read one place.
type Readers = SmallVec<[Rc<Cell<u64>>; 1]>;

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
                    readers.retain(|reader| !Rc::ptr_eq(reader, &self.changes));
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
    #[inline(never)]
    fn record(place: &Value) {
        let note = |all: &mut FxHashMap<usize, Readers>, watch: &Record| {
            let readers = all.entry(place.bits()).or_default();
            let is_new = !readers.iter().rev().any(|reader| Rc::ptr_eq(reader, &watch.changes));
            if is_new {
                readers.push(watch.changes.clone());
                watch.places.borrow_mut().entry(place.bits()).or_insert_with(|| place.clone());
            }
            is_new
        };
        READERS.with_borrow_mut(|all| {
            // What a question within a model reads, the model reads too.
            RECORDING.with_borrow(|watches| watches.iter().rev().all(|watch| note(all, watch)));
            WATCHED.set(all.len());
        });
    }
    if is_recording() {
        record(place);
    }
}

/// Notes that `place` is about to change.
#[inline]
pub(crate) fn note_write(place: &Value) {
    #[inline(never)]
    fn tell(place: usize) {
        let Some(readers) = READERS.with_borrow_mut(|all| all.remove(&place)) else { return };
        WATCHED.set(WATCHED.get() - 1);
        // Code that is recorded changes something only if the user has vouched that it does not matter.
        let is_own = |reader| {
            RECORDING.with_borrow(|watches| watches.iter().any(|watch| Rc::ptr_eq(&watch.changes, reader)))
        };
        readers.iter().filter(|reader| !is_own(reader)).for_each(|reader| reader.set(reader.get() + 1));
    }
    if WATCHED.get() != 0 {
        tell(place.bits());
    }
}
