//! Building and walking lists.

use super::Value;
use super::hash::UNHASHED_LIST;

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
    #[inline]
    pub fn elements(&self) -> Elements<'_> {
        Elements(self)
    }

    /// Whether this is a proper list. Pairs remember that they are, so only new ones are walked.
    #[inline]
    pub fn is_list(&self) -> bool {
        match self.hash_cache().filter(|_| self.is_pair()) {
            Some(note) => note.get() & UNHASHED_LIST != 0 || self.mark_if_list(),
            None => self.is_null(),
        }
    }

    /// Marks the pairs on the way, and takes that back in the rare case that the end is wrong.
    fn mark_if_list(&self) -> bool {
        let mut rest = self;
        let is_list = loop {
            let (Some(pair), Some(note)) = (rest.as_pair(), rest.hash_cache()) else { break rest.is_null() };
            if note.get() != 0 {
                break note.get() & UNHASHED_LIST != 0;
            }
            note.set(UNHASHED_LIST);
            rest = &pair.cdr;
        };
        if !is_list {
            let tails = std::iter::successors(Some(self), |tail| Some(&tail.as_pair()?.cdr));
            tails.take_while(|tail| !tail.is(rest)).filter_map(Self::hash_cache).for_each(|note| note.set(0));
        }
        is_list
    }

    /// This value, if it is a proper list.
    #[inline]
    pub fn as_list(&self) -> Option<List<'_>> {
        self.is_list().then_some(List { value: self })
    }

    /// How many elements it has, if it is a proper list.
    #[inline]
    pub fn length(&self) -> Option<usize> {
        let mut elements = self.elements();
        Some(elements.by_ref().count()).filter(|_| elements.rest().is_null())
    }
}

/// Walks along the `cdr`s of a value.
#[derive(Clone)]
pub struct Elements<'a>(&'a Value);

impl<'a> Elements<'a> {
    /// What has not been walked yet.
    #[inline]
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
}

impl List<'_> {
    /// How many elements it has. This walks the list.
    #[inline]
    pub fn length(self) -> usize {
        self.into_iter().count()
    }
}

impl<'a> IntoIterator for List<'a> {
    type Item = &'a Value;
    type IntoIter = Elements<'a>;

    #[inline]
    fn into_iter(self) -> Elements<'a> {
        self.value.elements()
    }
}
