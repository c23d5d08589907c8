//! Vectors, boxes and multiple values.

use super::{Gc, Slot, Value};

/// A vector.
pub struct Vector {
    /// The elements.
    pub slots: Box<[Slot]>,
    /// Whether `vector-set!` is allowed.
    pub mutable: bool,
}

impl Vector {
    /// The elements, in order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator {
        self.slots.iter().map(Slot::get)
    }
}

/// A box.
pub struct Boxed {
    /// The content.
    pub slot: Slot,
    /// Whether `set-box!` is allowed.
    pub mutable: bool,
}

/// The head of a record of multiple values.
#[derive(Clone, Copy)]
pub struct Tuple;

impl Value {
    /// A new mutable vector.
    pub fn vector(elements: impl IntoIterator<Item = Self>) -> Self {
        Self::new(Vector { slots: elements.into_iter().map(Slot::new).collect(), mutable: true })
    }

    /// A new mutable box.
    #[inline]
    pub fn boxed(content: Self) -> Self {
        Self::new(Boxed { slot: Slot::new(content), mutable: true })
    }

    /// What `values` returns.
    #[inline]
    pub fn values(results: impl IntoIterator<Item = Self, IntoIter: ExactSizeIterator>) -> Self {
        let mut results = results.into_iter();
        if results.len() == 1
            && let Some(only) = results.next()
        {
            return only;
        }
        Gc::record(Tuple, results).into()
    }

    /// The results that this stands for: those given to `values`, or else just itself.
    #[inline]
    pub fn results(&self) -> &[Self] {
        self.as_gc::<Tuple>().map_or(std::slice::from_ref(self), Gc::fields)
    }
}
