//! What the compiler puts around operations: checks of results, and reports to the searches.

use crate::primitive::{Rest, primitives};
use crate::raise::{Fault, Raise, Result};
use crate::value::watch::{is_recording, is_watching, note_read, note_read_at, note_write, note_write_at};
use crate::value::{Sense, Tuple, Value};

impl Value {
    /// Whether it counts as true. A ranking is neither true nor false, and nor are several values.
    #[inline]
    pub(crate) fn as_test(&self) -> Result<bool> {
        if self.is_ranking() { Err(ranking_as_test()) } else { self.expect_one().map(|()| self.is_true()) }
    }

    /// Refuses what stands for several values, or for none.
    #[inline]
    pub(crate) fn expect_one(&self) -> Result<()> {
        self.as_gc::<Tuple>().map_or(Ok(()), |results| Err(Raise::result_count(1, results.fields().len())))
    }
}

/// The spot that a key stands for, unless the key itself can change.
fn spot(key: &Value) -> Option<u32> {
    key.is_lasting().then(|| key.hash_in(Sense::Equal))
}

#[cold]
fn ranking_as_test() -> Raise {
    Raise::message(Fault::Contract, "a ranking is used as a test").with_hint(
        "test each of its values: (rlet* ([x ranking]) (if x … …)); \
         to keep rankings in a table, use `hash-ref!` in place of `(or (hash-ref table key #f) …)`",
    )
}

primitives!(
    /// Refuses a ranking, which is about to be tested.
    #[scheme("#%expect-test", Pure, Top)]
    #[inline]
    fn expect_test(test: &Value) -> Result<()> {
        if test.is_ranking() { Err(ranking_as_test()) } else { Ok(()) }
    }

    /// Refuses several values, or none.
    #[scheme("#%expect-one", Pure, Not)]
    #[inline]
    fn expect_one(results: &Value) -> Result<()> {
        results.expect_one()
    }

    /// `results`, which may stand for any number of values.
    #[scheme("#%any-values", Pure, Not)]
    #[inline]
    fn any_values(results: &Value) -> Value {
        results.clone()
    }

    /// `object`, which is new, and which the program may tell from equal ones.
    #[scheme("#%told-apart", Impure)]
    fn told_apart(object: &Value) -> Value {
        object.tell_apart();
        object.clone()
    }

    /// Reports that the variable with this token, or this cell, is read.
    #[scheme("#%note-variable", Pure, Not)]
    #[inline]
    fn note_variable(token: &Value) {
        note_read(token);
    }

    /// Reports that the operands are looked into.
    #[scheme("#%note-reads", Pure, Not)]
    #[inline]
    fn note_reads(operands: Rest) {
        if is_recording() {
            operands.iter().for_each(|operand| operand.note_if_changeable());
        }
    }

    /// Reports that the first operand is looked into, at the index or the key that is the second.
    #[scheme("#%note-read-at", Pure)]
    #[inline]
    fn note_read_of_spot(operands: Rest) {
        if let [place, key, ..] = operands
            && is_recording()
        {
            let spot = spot(key);
            if place.can_change() {
                note_read_at(place, spot);
            }
        }
    }

    /// Reports that the first operand is about to change there.
    #[scheme("#%note-change-at", Pure)]
    #[inline]
    fn note_change_of_spot(operands: Rest) {
        if let [place, key, ..] = operands
            && is_watching()
        {
            note_write_at(place, || spot(key));
        }
    }

    /// Reports that the operands are looked into, with all that they hold.
    #[scheme("#%note-all", Pure, Not)]
    #[inline]
    fn note_all(operands: Rest) {
        if is_recording() {
            // Hashing reports each changeable part, and passes quickly over data that has none.
            operands.iter().for_each(|operand| _ = operand.hash_in(Sense::Equal));
        }
    }

    /// Reports that the first operand that is no procedure is about to change.
    #[scheme("#%note-change", Pure, Not)]
    #[inline]
    fn note_change(operands: Rest) {
        operands.iter().find(|operand| operand.as_procedure().is_none()).inspect(|place| note_write(place));
    }
);
