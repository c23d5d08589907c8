//! Objects other than pairs: a header, a payload, and for a record the fields that follow it.

use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::ptr::NonNull;

use num_bigint::BigInt;
use num_rational::BigRational;

use super::word::Counts;
use super::{Pair, Value, pool};
use crate::graph::Block;
use crate::procedure::Code;
use crate::search::{Frame, Memo};
use crate::value::{Boxed, Keyword, Opaque, Str, StructType, Symbol, Table, Tuple, Vector};

#[repr(C)]
struct Header {
    counts: Counts,
    kind: Kind,
    fields: u32,
}

/// The start of an object. Its fields, if it has any, come straight after.
#[repr(C)]
struct Body<T> {
    header: Header,
    payload: T,
}

/// A type that can be the payload of a value.
///
/// # Safety
/// No two types have the same `KIND`, and `destroy` maps that kind back to the type.
pub unsafe trait Object: Sized + 'static {
    #[doc(hidden)]
    const KIND: Kind;
}

/// A payload that is followed by any number of values, in the same block.
pub trait Head: Object {}

/// A borrowed record.
pub struct Record<'a, T> {
    /// What says how to read the fields.
    pub head: &'a T,
    /// The fields.
    pub fields: &'a [Value],
}

/// Lists every kind of object once. `View` shows those that programs can hold.
macro_rules! objects {
    (
        plain { $($(#[$plain_doc:meta])* $plain:ident($plain_type:ty),)* }
        records { $($(#[$record_doc:meta])* $record:ident($record_type:ty),)* }
        hidden { $($hidden:ident($hidden_type:ty),)* }
    ) => {
        objects!(@kinds Float(f64), $($plain($plain_type),)* $($record($record_type),)* $($hidden($hidden_type),)*);
        $(impl Head for $record_type {})*

        /// A value taken apart, for matching.
        pub enum View<'a> {
            /// The empty list.
            Null,
            /// The void value.
            Void,
            /// The end of a port.
            Eof,
            /// A boolean.
            Bool(bool),
            /// A character.
            Char(char),
            /// An integer of 63 bits.
            Small(i64),
            /// A float.
            Float(f64),
            /// A pair.
            Pair(&'a Pair),
            $($(#[$plain_doc])* $plain(&'a $plain_type),)*
            $($(#[$record_doc])* $record(Record<'a, $record_type>),)*
            /// Something that only the runtime holds, known by its identity alone.
            Internal,
        }

        /// # Safety
        /// `block` is an object that lives for `'a`.
        #[inline]
        unsafe fn view<'a>(block: NonNull<u8>) -> View<'a> {
            // SAFETY: each arm reads the type that its kind stands for.
            unsafe {
                match header(block).kind {
                    Kind::Float => View::Float(*record(block).head),
                    $(Kind::$plain => View::$plain(record(block).head),)*
                    $(Kind::$record => View::$record(record(block)),)*
                    $(Kind::$hidden => View::Internal,)*
                }
            }
        }
    };
    (@kinds $($kind:ident($type:ty),)*) => {
        #[doc(hidden)]
        #[derive(Clone, Copy, PartialEq)]
        pub enum Kind { $($kind),* }

        // SAFETY: the kinds and `destroy` are generated from one list.
        $(unsafe impl Object for $type { const KIND: Kind = Kind::$kind; })*

        /// # Safety
        /// `block` is an object that nothing refers to any more.
        pub(super) unsafe fn destroy(block: NonNull<u8>) {
            // SAFETY: each arm drops the type that its kind stands for.
            unsafe {
                match header(block).kind {
                    $(Kind::$kind => destroy_as::<$type>(block),)*
                }
            }
        }
    };
}

objects! {
    plain {
        /// An integer that does not fit in 63 bits.
        Big(BigInt),
        /// An exact fraction that is no integer.
        Ratio(BigRational),
        /// A string.
        Str(Str),
        /// A symbol.
        Symbol(Symbol),
        /// A keyword.
        Keyword(Keyword),
        /// A vector.
        Vector(Vector),
        /// A box.
        Box(Boxed),
        /// A hash table or a set.
        Table(Table),
        /// The type that a `struct` form makes.
        StructType(StructType),
        /// A port, a promise, a regular expression or the like.
        Opaque(Box<dyn Opaque>),
    }
    records {
        /// A procedure: its code, and the values that it captured.
        Procedure(&'static Code),
        /// An instance of a struct type. A mutable field is kept in a box.
        Struct(Gc<StructType>),
        /// The results of `values`, when there is not exactly one.
        Values(Tuple),
    }
    hidden {
        StreamCell(crate::library::streams::StreamCell),
        Event(crate::search::Event),
        Distribution(crate::graph::Distribution),
        Frame(Frame),
        Ranking(Memo),
        State(&'static Block),
    }
}

impl Head for &'static Block {}

const fn words<T>(fields: usize) -> usize {
    const { assert!(align_of::<Body<T>>() <= 8) };
    size_of::<Body<T>>().div_ceil(8) + fields
}

/// # Safety
/// `block` is an object that lives for `'a`.
#[inline(always)]
unsafe fn header<'a>(block: NonNull<u8>) -> &'a Header {
    // SAFETY: every object starts with its header.
    unsafe { block.cast().as_ref() }
}

/// # Safety
/// `block` has room for a `Body<T>`.
#[inline(always)]
unsafe fn first_field<T>(block: NonNull<u8>) -> NonNull<Value> {
    // SAFETY: this is inside the block or just past its end.
    unsafe { block.cast::<Value>().add(words::<T>(0)) }
}

/// # Safety
/// `block` is an object with the payload `T` that lives for `'a`.
#[inline(always)]
unsafe fn record<'a, T>(block: NonNull<u8>) -> Record<'a, T> {
    // SAFETY: `Gc::with_fields` wrote the body and as many fields as the header counts.
    unsafe {
        let body = block.cast::<Body<T>>().as_ref();
        let fields = NonNull::slice_from_raw_parts(first_field::<T>(block), body.header.fields as usize);
        Record { head: &body.payload, fields: fields.as_ref() }
    }
}

/// # Safety
/// `block` is an object with the payload `T` that nothing refers to any more.
unsafe fn destroy_as<T>(block: NonNull<u8>) {
    // SAFETY: the payload and the fields are initialised, and dropped here only.
    unsafe {
        let fields = header(block).fields as usize;
        block.cast::<Body<T>>().drop_in_place();
        NonNull::slice_from_raw_parts(first_field::<T>(block), fields).drop_in_place();
        pool::free(block, words::<T>(fields));
    }
}

impl Value {
    /// Moves `payload` to the heap. Numbers are made with `Value::from`, which keeps them canonical.
    pub fn new<T: Object>(payload: T) -> Self {
        Gc::new(payload).into()
    }

    /// The payload, if it is a `T`.
    #[inline(always)]
    pub fn get<T: Object>(&self) -> Option<&T> {
        match self.as_gc::<T>() {
            Some(object) => Some(object),
            None => None,
        }
    }

    /// This value with its type, if its payload is a `T`.
    #[inline(always)]
    pub fn as_gc<T: Object>(&self) -> Option<&Gc<T>> {
        let block = self.as_object()?;
        // SAFETY: `self` keeps the object alive, and a `Gc<T>` is a value of the kind of `T`.
        unsafe { if header(block).kind == T::KIND { Some(&*(&raw const *self).cast()) } else { None } }
    }

    /// Takes the value apart.
    #[inline]
    pub fn view(&self) -> View<'_> {
        if let Some(n) = self.as_small() {
            View::Small(n)
        } else if let Some(pair) = self.as_pair() {
            View::Pair(pair)
        } else if let Some(block) = self.as_object() {
            // SAFETY: `self` keeps the object alive.
            unsafe { view(block) }
        } else {
            self.view_immediate()
        }
    }
}

/// A value whose payload is known to be a `T`.
#[repr(transparent)]
pub struct Gc<T>(Value, PhantomData<T>);

impl<T: Object> Gc<T> {
    /// Moves `payload` to the heap.
    pub fn new(payload: T) -> Self {
        Self::with_fields(payload, [].into_iter())
    }

    #[inline]
    fn with_fields(payload: T, mut fields: impl ExactSizeIterator<Item = Value>) -> Self {
        let count = u32::try_from(fields.len()).expect("a record's fields were already in memory");
        let block = pool::allocate(words::<T>(count as usize));
        let header = Header { counts: Counts::new(), kind: T::KIND, fields: count };
        // SAFETY: the block is fresh, and every part of it is written before it becomes a value.
        unsafe {
            block.cast().write(Body { header, payload });
            for index in 0..count as usize {
                first_field::<T>(block).add(index).write(fields.next().unwrap_or(Value::VOID));
            }
            Self(Value::from_object(block), PhantomData)
        }
    }

    /// The same value, without its type.
    #[inline(always)]
    pub fn as_value(&self) -> &Value {
        &self.0
    }

    #[inline(always)]
    fn block(&self) -> NonNull<u8> {
        // SAFETY: a `Gc` is always an object.
        unsafe { self.0.as_object().unwrap_unchecked() }
    }
}

impl<T: Head> Gc<T> {
    /// A new record.
    #[inline]
    pub fn record(head: T, fields: impl IntoIterator<Item = Value, IntoIter: ExactSizeIterator>) -> Self {
        Self::with_fields(head, fields.into_iter())
    }

    /// The record's fields.
    #[inline(always)]
    pub fn fields(&self) -> &[Value] {
        // SAFETY: the payload is a `T`, and `self` keeps it alive.
        unsafe { record::<T>(self.block()).fields }
    }

    /// The record's `N` fields, moved out if nothing else refers to it.
    pub fn into_fields<const N: usize>(self) -> [Value; N]
    where
        T: Copy,
    {
        let fields: &[Value; N] = self.fields().try_into().expect("a record is read as it was made");
        if !self.0.is_unique() {
            return fields.clone();
        }
        let block = ManuallyDrop::new(self).block();
        // SAFETY: this was the last reference, and the head needs no drop.
        unsafe {
            let fields = first_field::<T>(block).cast().read();
            pool::free(block, words::<T>(N));
            fields
        }
    }
}

impl<T: Object> Deref for Gc<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the payload is a `T`, and `self` keeps it alive.
        unsafe { &self.block().cast::<Body<T>>().as_ref().payload }
    }
}

impl<T> Clone for Gc<T> {
    #[inline]
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<T> From<Gc<T>> for Value {
    #[inline]
    fn from(object: Gc<T>) -> Self {
        object.0
    }
}
