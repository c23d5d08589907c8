//! Numbered items whose changes can be taken back.

use std::ops::Index;

/// The number of an item.
pub(super) type Id = u32;

/// Items, and what each was before the changes that are still to be settled.
pub(super) struct Arena<T> {
    /// Each with its place in the journal, counting from 1.
    slots: Vec<(Option<T>, u32)>,
    journal: Vec<(Id, Option<T>)>,
    /// A number comes here only at a settlement, so until then it names one item.
    free: Vec<Id>,
}

impl<T: Clone> Arena<T> {
    pub(super) fn new() -> Self {
        Self { slots: Vec::new(), journal: Vec::new(), free: Vec::new() }
    }

    /// How many numbers are in use.
    pub(super) fn len(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    /// A bound on the numbers.
    pub(super) fn bound(&self) -> usize {
        self.slots.len()
    }

    pub(super) fn get(&self, id: Id) -> Option<&T> {
        self.slots[id as usize].0.as_ref()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &T> {
        self.slots.iter().filter_map(|slot| slot.0.as_ref())
    }

    pub(super) fn add(&mut self, item: T) -> Id {
        let id = self.free.pop().unwrap_or_else(|| {
            self.slots.push((None, 0));
            self.slots.len() as Id - 1
        });
        *self.touch(id) = Some(item);
        id
    }

    pub(super) fn change(&mut self, id: Id) -> &mut T {
        self.touch(id).as_mut().expect("only a live item is changed")
    }

    pub(super) fn remove(&mut self, id: Id) -> T {
        self.touch(id).take().expect("only a live item is removed")
    }

    #[inline]
    fn touch(&mut self, id: Id) -> &mut Option<T> {
        let (item, place) = &mut self.slots[id as usize];
        if *place == 0 {
            self.journal.push((id, item.clone()));
            *place = self.journal.len() as u32;
        }
        item
    }

    /// The item as it was at the last settlement.
    pub(super) fn before(&self, id: Id) -> Option<&T> {
        match &self.slots[id as usize] {
            (item, 0) => item.as_ref(),
            (_, place) => self.journal[*place as usize - 1].1.as_ref(),
        }
    }

    /// The items that may have changed, before and after.
    pub(super) fn changes(&self) -> impl Iterator<Item = (Id, Option<&T>, Option<&T>)> {
        self.journal.iter().map(|(id, before)| (*id, before.as_ref(), self.get(*id)))
    }

    /// Keeps the changes, or takes them back.
    pub(super) fn settle(&mut self, keeps: bool) {
        for (id, before) in self.journal.drain(..) {
            let (item, place) = &mut self.slots[id as usize];
            *place = 0;
            if !keeps {
                *item = before;
            }
            if item.is_none() {
                self.free.push(id);
            }
        }
    }
}

impl<T: Clone> Index<Id> for Arena<T> {
    type Output = T;

    fn index(&self, id: Id) -> &T {
        self.get(id).expect("only a live item is referred to")
    }
}
