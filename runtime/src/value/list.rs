//! Building and walking lists.

use super::Value;

impl Value {
    /// A list of the elements.
    pub fn list(elements: impl IntoIterator<Item = Self, IntoIter: DoubleEndedIterator>) -> Self {
        Self::list_onto(elements, Self::NULL)
    }

    /// The elements, followed by `tail`.
    pub fn list_onto(
        elements: impl IntoIterator<Item = Self, IntoIter: DoubleEndedIterator>,
        tail: Self,
    ) -> Self {
        elements.into_iter().rfold(tail, |rest, element| Self::cons(element, rest))
    }

    /// The `car` of each pair along the `cdr`s.
    pub fn elements(&self) -> Elements<'_> {
        Elements(self)
    }

    /// This value, if it is a proper list. Takes time in proportion to its length.
    pub fn as_list(&self) -> Option<List<'_>> {
        let mut elements = self.elements();
        let len = elements.by_ref().count();
        elements.rest().is_null().then_some(List { value: self, len })
    }
}

/// Walks along the `cdr`s of a value.
#[derive(Clone)]
pub struct Elements<'a>(&'a Value);

impl<'a> Elements<'a> {
    /// What has not been walked yet.
    pub fn rest(&self) -> &'a Value {
        self.0
    }
}

impl<'a> Iterator for Elements<'a> {
    type Item = &'a Value;

    #[inline]
    fn next(&mut self) -> Option<&'a Value> {
        let pair = self.0.as_pair()?;
        self.0 = &pair.cdr;
        Some(&pair.car)
    }
}

/// A value that is known to be a proper list.
#[derive(Clone, Copy)]
pub struct List<'a> {
    /// The list.
    pub value: &'a Value,
    /// How many elements it has.
    pub len: usize,
}

impl<'a> IntoIterator for List<'a> {
    type Item = &'a Value;
    type IntoIter = Elements<'a>;

    fn into_iter(self) -> Elements<'a> {
        self.value.elements()
    }
}
