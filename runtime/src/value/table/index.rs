//! The storage of a mutable table: a row of entries, and a hash index into it.

use std::rc::Rc;

use hashbrown::HashTable;

use super::Entry;

#[derive(Clone, Default)]
pub(super) struct Index {
    /// In the order of arrival, except that the last one fills the gap that a removal leaves.
    /// A loop over the table shares the row, so a change meanwhile makes a copy.
    entries: Rc<Vec<Entry>>,
    positions: HashTable<u32>,
}

/// Codes may be consecutive, but the index wants all 64 bits to vary.
#[inline]
fn spread(code: u32) -> u64 {
    let product = u64::from(code).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ product >> 32
}

impl Index {
    #[inline]
    pub fn entries(&self) -> &Rc<Vec<Entry>> {
        &self.entries
    }

    pub fn with_code(&self, code: u32) -> impl Iterator<Item = &Entry> {
        let candidates = self.positions.iter_hash(spread(code)).map(|&at| &self.entries[at as usize]);
        candidates.filter(move |entry| entry.code == code)
    }

    #[inline]
    pub fn find(&self, code: u32, is_key: impl Fn(&Entry) -> bool) -> Option<usize> {
        let found = self.positions.find(spread(code), |&at| {
            let entry = &self.entries[at as usize];
            entry.code == code && is_key(entry)
        });
        found.map(|&at| at as usize)
    }

    /// Replaces the value at the position that was `found`, or else adds the entry.
    pub fn put(&mut self, found: Option<usize>, entry: Entry) {
        let (entries, positions) = (Rc::make_mut(&mut self.entries), &mut self.positions);
        if let Some(at) = found {
            entries[at].value = entry.value;
        } else {
            let rehash = |&at: &u32| spread(entries[at as usize].code);
            positions.insert_unique(spread(entry.code), entries.len() as u32, rehash);
            entries.push(entry);
        }
    }

    pub fn remove(&mut self, at: usize) {
        let removed = Rc::make_mut(&mut self.entries).swap_remove(at);
        if let Ok(position) = self.positions.find_entry(spread(removed.code), |&other| other as usize == at) {
            position.remove();
        }
        let last = self.entries.len() as u32;
        if let Some(moved) = self.entries.get(at)
            && let Some(position) = self.positions.find_mut(spread(moved.code), |&other| other == last)
        {
            *position = at as u32;
        }
    }
}
