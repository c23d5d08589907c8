//! The tagged word: immediates, pairs and reference counts.

use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::num::NonZero;
use std::ops::Deref;
use std::ptr::NonNull;

use super::{object, pool};

const TAG_MASK: usize = 0b111;
const OBJECT: usize = 0b000;
const PAIR: usize = 0b100;
const CONSTANT: usize = 0b010;
const FLOAT: usize = 0b110;
const CHAR: usize = 0xf8 | CONSTANT;
const UNKNOWN: usize = 0xf0 | CONSTANT;

/// Adding this and rotating leaves the tag `FLOAT` on zero, the infinities, NaN and every float
/// from about 1e-19 to 1e19 (Melançon, Feeley and Serrano, "Float Self-Tagging").
const FLOAT_BIAS: u64 = (1 + 2 * FLOAT as u64) << 58;
const FLOAT_ROTATION: u32 = 5;

/// Drops that nest deeper than this are put off, so that no data can overflow the stack.
const DROP_DEPTH: u32 = 64;

/// The pool is told each time that one list has given it this many pairs.
const LONG_RUN: usize = 256;

/// Any Scheme value. Cloning is cheap, and `==` is Scheme's `equal?`.
#[repr(transparent)]
pub struct Value(NonNull<u8>);

const _: () = assert!(size_of::<Option<Value>>() == 8, "a value is one 64-bit word");

/// A borrowed value. Unlike a `&Value`, it is the word itself, so it can stay in a register.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Lent<'a>(NonNull<u8>, PhantomData<&'a Value>);

impl Deref for Lent<'_> {
    type Target = Value;

    #[inline(always)]
    fn deref(&self) -> &Value {
        // SAFETY: both are the same word, and the lender keeps what it points at alive.
        unsafe { &*(&raw const *self).cast() }
    }
}

impl<'a> Lent<'a> {
    /// The pair, if it is one, for as long as the loan lasts.
    #[inline(always)]
    pub fn pair(self) -> Option<&'a Pair> {
        // SAFETY: the pair lives as long as the lender, and not only as long as this copy.
        self.as_pair().map(|pair| unsafe { &*std::ptr::from_ref(pair) })
    }

    /// In place of an unknown, the value that its model has for it.
    ///
    /// A model keeps the values of its unknowns for as long as it lasts, and no code that has borrowed
    /// an unknown outlasts the model, which runs that code.
    #[inline]
    pub(crate) fn standing_for(self, meaning: &Value) -> Self {
        debug_assert!(self.as_unknown().is_some());
        Self(meaning.0, PhantomData)
    }

    /// A value of its own.
    #[inline]
    pub fn to_value(self) -> Value {
        Value::clone(&self)
    }
}

/// What every pair and object starts with.
#[repr(C)]
pub(super) struct Counts {
    /// Overflowing this would take 32 GiB of references to one object.
    references: Cell<u32>,
    /// Zero until known.
    hash: Cell<u32>,
}

impl Counts {
    pub(super) const fn new() -> Self {
        Self { references: Cell::new(1), hash: Cell::new(0) }
    }
}

/// An immutable pair.
#[repr(C)]
pub struct Pair {
    counts: Counts,
    /// The first half.
    pub car: Value,
    /// The second half.
    pub cdr: Value,
}

const PAIR_WORDS: usize = size_of::<Pair>() / 8;

impl Value {
    /// `#f`.
    pub const FALSE: Self = Self::constant(0);
    /// `#t`.
    pub const TRUE: Self = Self::constant(1);
    /// The empty list.
    pub const NULL: Self = Self::constant(2);
    /// The result of code that is run for its effect.
    pub const VOID: Self = Self::constant(3);
    /// The end of a port.
    pub const EOF: Self = Self::constant(4);
    /// What a variable holds before its definition has run, and what stands for an argument that
    /// was left out. Programs never see it.
    pub const UNDEFINED: Self = Self::constant(5);
    /// Returned in place of a result when a tail call is still to be made.
    pub(crate) const PENDING: Self = Self::constant(6);

    /// The least integer that needs no allocation.
    pub const SMALL_MIN: i64 = i64::MIN >> 1;
    /// The greatest integer that needs no allocation.
    pub const SMALL_MAX: i64 = i64::MAX >> 1;

    const fn constant(number: usize) -> Self {
        Self::immediate(number << 3 | CONSTANT)
    }

    #[inline(always)]
    const fn immediate(bits: usize) -> Self {
        // SAFETY: the tag of every immediate has a bit set.
        Self(NonNull::without_provenance(unsafe { NonZero::new_unchecked(bits) }))
    }

    /// Borrows the value.
    #[inline(always)]
    pub fn lend(&self) -> Lent<'_> {
        Lent(self.0, PhantomData)
    }

    /// The small integer whose word, but for its tag, is `twice`.
    #[inline(always)]
    pub(crate) fn half_of(twice: i64) -> Self {
        Self::immediate(twice as usize | 1)
    }

    /// The word itself. Two live values with the same bits are one value.
    #[inline(always)]
    pub fn bits(&self) -> usize {
        self.0.addr().get()
    }

    /// An integer from [`SMALL_MIN`](Self::SMALL_MIN) to [`SMALL_MAX`](Self::SMALL_MAX).
    /// `Value::from` takes any integer.
    #[inline(always)]
    pub const fn small(n: i64) -> Self {
        Self::immediate((n << 1 | 1) as usize)
    }

    /// The integer, if it is one that needs no allocation. Such an integer is never a big one.
    #[inline(always)]
    pub fn as_small(&self) -> Option<i64> {
        if self.bits() & 1 == 1 { Some(self.bits() as i64 >> 1) } else { None }
    }

    /// A character.
    #[inline(always)]
    pub const fn char(c: char) -> Self {
        Self::immediate((c as usize) << 8 | CHAR)
    }

    /// The character, if it is one.
    #[inline]
    pub fn as_char(&self) -> Option<char> {
        if self.bits() & 0xff == CHAR { char::from_u32((self.bits() >> 8) as u32) } else { None }
    }

    /// The [unknown](crate::symbolic) with this number.
    #[inline]
    pub(crate) const fn unknown(number: usize) -> Self {
        Self::immediate(number << 8 | UNKNOWN)
    }

    /// The number of the unknown, if it is one.
    #[inline(always)]
    pub(crate) fn as_unknown(&self) -> Option<usize> {
        if self.bits() & 0xff == UNKNOWN { Some(self.bits() >> 8) } else { None }
    }

    /// A float.
    #[inline]
    pub fn float(x: f64) -> Self {
        let bits = x.to_bits().wrapping_add(FLOAT_BIAS).rotate_left(FLOAT_ROTATION) as usize;
        if bits & TAG_MASK == FLOAT { Self::immediate(bits) } else { Self::new(x) }
    }

    /// The float, if it is one.
    #[inline]
    pub fn as_float(&self) -> Option<f64> {
        if self.bits() & TAG_MASK == FLOAT {
            let bits = (self.bits() as u64).rotate_right(FLOAT_ROTATION).wrapping_sub(FLOAT_BIAS);
            return Some(f64::from_bits(bits));
        }
        self.get().copied()
    }

    /// A new pair.
    #[inline]
    pub fn cons(car: Self, cdr: Self) -> Self {
        let block = pool::allocate(PAIR_WORDS);
        // SAFETY: the block is fresh and the size of a pair; the tag is an offset inside it.
        unsafe {
            block.cast().write(Pair { counts: Counts::new(), car, cdr });
            Self(block.add(PAIR))
        }
    }

    /// The pair, if it is one.
    #[inline(always)]
    pub fn as_pair(&self) -> Option<&Pair> {
        if self.bits() & TAG_MASK != PAIR {
            return None;
        }
        // SAFETY: the tag says so, and `self` keeps the pair alive.
        Some(unsafe { self.0.sub(PAIR).cast().as_ref() })
    }

    /// How many references there are to a pair or object.
    #[inline]
    pub(crate) fn references(&self) -> Option<u32> {
        self.counts().map(|counts| counts.references.get())
    }

    /// Whether this is the only reference to a pair or object.
    #[inline]
    pub(crate) fn is_unique(&self) -> bool {
        self.references() == Some(1)
    }

    /// Where a pair or object remembers its hash. An immediate has no such place.
    #[inline(always)]
    pub(crate) fn hash_cache(&self) -> Option<&Cell<u32>> {
        self.counts().map(|counts| &counts.hash)
    }

    /// # Safety
    /// `block` holds a whole object, and the caller gives up one reference to it.
    #[inline(always)]
    pub(super) unsafe fn from_object(block: NonNull<u8>) -> Self {
        Self(block)
    }

    #[inline(always)]
    pub(super) fn as_object(&self) -> Option<NonNull<u8>> {
        if self.bits() & TAG_MASK == OBJECT { Some(self.0) } else { None }
    }

    #[inline(always)]
    fn counts(&self) -> Option<&Counts> {
        if self.bits() & 0b11 != 0 {
            return None;
        }
        // SAFETY: this is a pair or an object, and without its tag it points at its counts.
        Some(unsafe { self.0.sub(self.bits() & PAIR).cast().as_ref() })
    }

    /// Gives up one reference, unless it is the last: then it says so and changes nothing.
    #[inline(always)]
    fn is_last_or_decrement(&self) -> bool {
        let Some(Counts { references, .. }) = self.counts() else { return false };
        let last = references.get() == 1;
        if !last {
            references.set(references.get() - 1);
        }
        last
    }
}

impl Clone for Value {
    #[inline]
    fn clone(&self) -> Self {
        if let Some(Counts { references, .. }) = self.counts() {
            references.set(references.get().wrapping_add(1));
        }
        Self(self.0)
    }
}

impl Drop for Value {
    #[inline]
    fn drop(&mut self) {
        if self.bits() & 0b11 == 0 {
            release(ManuallyDrop::new(Self(self.0)));
        }
    }
}

thread_local! {
    /// How many drops are in progress, one inside another, and in the top bit whether any is put off.
    static DROPS: Cell<u32> = const { Cell::new(0) };
    /// Empty, and without a buffer, whenever no drop is in progress.
    static PUT_OFF: RefCell<ManuallyDrop<Vec<ManuallyDrop<Value>>>> = const { RefCell::new(ManuallyDrop::new(Vec::new())) };
}

const ANY_PUT_OFF: u32 = 1 << 31;

/// Out of line, because generated code drops values everywhere and has to compile quickly.
#[inline(never)]
fn release(value: ManuallyDrop<Value>) {
    if value.is_last_or_decrement() {
        destroy(value);
    }
}

/// Frees a value of which this is the last reference.
#[inline(never)]
fn destroy(value: ManuallyDrop<Value>) {
    if DROPS.get() & !ANY_PUT_OFF == DROP_DEPTH {
        return put_off(value);
    }
    DROPS.set(DROPS.get() + 1);
    destroy_spine(value);
    if DROPS.get() == ANY_PUT_OFF | 1 {
        catch_up();
    }
    DROPS.set(DROPS.get() - 1);
}

#[inline(always)]
fn destroy_spine(mut value: ManuallyDrop<Value>) {
    let mut run = 0;
    while value.as_pair().is_some() {
        // SAFETY: this is the last reference, so the halves can be moved out and the block freed.
        let Pair { car, cdr, .. } = unsafe {
            let block = value.0.sub(PAIR);
            let pair = block.cast::<Pair>().read();
            pool::free(block, PAIR_WORDS);
            pair
        };
        drop(car);
        run += 1;
        if run % LONG_RUN == 0 {
            pool::note_turnover(PAIR_WORDS, LONG_RUN);
        }
        value = ManuallyDrop::new(cdr);
        if !value.is_last_or_decrement() {
            return;
        }
    }
    // SAFETY: a counted value that is no pair is an object, and this is its last reference.
    unsafe { object::destroy(value.0) }
}

#[cold]
fn put_off(value: ManuallyDrop<Value>) {
    PUT_OFF.with_borrow_mut(|values| values.push(value));
    DROPS.set(DROPS.get() | ANY_PUT_OFF);
}

#[cold]
fn catch_up() {
    while let Some(value) = PUT_OFF.with_borrow_mut(|values| values.pop()) {
        destroy_spine(value);
    }
    PUT_OFF.with_borrow_mut(|values| values.shrink_to_fit());
    DROPS.set(1);
}
