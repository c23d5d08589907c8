//! Which kinds of data the program tells apart by `eq?`, although it may never change them.
//!
//! Most programs never do, and the search may then let one vector or struct stand for all that equal
//! it. That is how states made of them are merged. The first `eq?` between two of a kind ends this.
//! Up to that test the runs that were merged would have done alike, so no answer has been lost yet.
//! A search that may have merged some starts again.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use super::{Value, View};

/// Vectors, boxes, tables, or the instances of one struct type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Kind(usize);

#[derive(Default)]
struct Standing {
    is_told_apart: bool,
    /// When one last stood for another, as confusions count.
    confused_at: u64,
}

thread_local! {
    static KINDS: RefCell<FxHashMap<Kind, Standing>> = RefCell::default();
    static CONFUSIONS: Cell<u64> = const { Cell::new(0) };
    static LATEST_MISTAKE: Cell<u64> = const { Cell::new(0) };
}

impl Value {
    #[inline]
    fn kind_with_identity(&self) -> Option<Kind> {
        match self.view() {
            View::Vector(_) => Some(Kind(0)),
            View::Box(_) => Some(Kind(1)),
            View::Table(_) => Some(Kind(2)),
            View::Struct(instance) if instance.head.transparent => {
                Some(Kind(instance.head.as_value().bits()))
            }
            _ => None,
        }
    }

    /// Notes that the program may tell this from equal values of its kind.
    pub(crate) fn tell_apart(&self) {
        let Some(kind) = self.kind_with_identity() else { return };
        KINDS.with_borrow_mut(|kinds| {
            let standing = kinds.entry(kind).or_default();
            standing.is_told_apart = true;
            LATEST_MISTAKE.set(LATEST_MISTAKE.get().max(standing.confused_at));
        });
    }

    /// Notes that the program tests whether this is `other`.
    #[inline]
    pub(super) fn note_identity_test(&self, other: &Self) {
        if self.kind_with_identity().is_some_and(|kind| other.kind_with_identity() == Some(kind)) {
            self.tell_apart();
        }
    }

    /// Whether another object that is equal to this may stand for it. If so, it is taken to have.
    pub(super) fn may_be_confused(&self) -> bool {
        let Some(kind) = self.kind_with_identity() else { return true };
        KINDS.with_borrow_mut(|kinds| {
            let standing = kinds.entry(kind).or_default();
            if !standing.is_told_apart {
                CONFUSIONS.set(CONFUSIONS.get() + 1);
                standing.confused_at = CONFUSIONS.get();
            }
            !standing.is_told_apart
        })
    }
}

/// How often one object may have stood for another.
pub(crate) fn confusions() -> u64 {
    CONFUSIONS.get()
}

/// The latest of those times that has turned out to matter, or zero.
#[inline]
pub(crate) fn latest_mistake() -> u64 {
    LATEST_MISTAKE.get()
}
