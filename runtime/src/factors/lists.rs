//! Lists of lists, sorting, and the order of a heap.

use std::cmp::Ordering;

/// A list of numbers for each of the keys `0..count`, in one allocation.
pub(super) struct Lists {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Lists {
    pub fn new(count: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0; count + 2];
        pairs.clone().for_each(|(key, _)| starts[key as usize + 2] += 1);
        (2..starts.len()).for_each(|key| starts[key] += starts[key - 1]);
        let mut items = vec![0; starts[count + 1] as usize];
        pairs.for_each(|(key, item)| {
            items[starts[key as usize + 1] as usize] = item;
            starts[key as usize + 1] += 1;
        });
        Self { starts, items }
    }

    pub fn of(&self, key: u32) -> &[u32] {
        &self.items[self.starts[key as usize] as usize..self.starts[key as usize + 1] as usize]
    }
}

/// Stores each of `items` at its place.
pub(super) fn scatter<T: Copy>(items: &[T], places: &[u32], into: &mut [T]) {
    places.iter().zip(items).for_each(|(&place, &item)| into[place as usize] = item);
}

/// A stable sort. All callers share one instance of the library's, which is slow to compile.
pub(super) fn sort_by_number<T>(items: &mut [T], number: impl Fn(&T) -> u64) {
    #[inline(never)]
    fn sort(pairs: &mut [(u64, usize)]) {
        pairs.sort_unstable();
    }
    if items.len() <= 12 {
        for end in 1..items.len() {
            let mut at = end;
            while at > 0 && number(&items[at]) < number(&items[at - 1]) {
                items.swap(at, at - 1);
                at -= 1;
            }
        }
        return;
    }
    let mut sources: Vec<(u64, usize)> = items.iter().map(number).zip(0..).collect();
    sort(&mut sources);
    for start in 0..items.len() {
        let mut at = start;
        loop {
            let source = std::mem::replace(&mut sources[at].1, 0);
            if source <= start {
                break;
            }
            items.swap(at, source);
            at = source;
        }
    }
}

/// A number that sorts as the cost does.
pub(super) fn number_of(cost: f64) -> u64 {
    let bits = (cost + 0.0).to_bits();
    if cost < 0.0 { !bits } else { bits | 1 << 63 }
}

/// Orders a max-heap so that the least cost comes first, and among equals the greatest item.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cheapest<T>(pub f64, pub T);

impl<T: Ord> Ord for Cheapest<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        other.0.partial_cmp(&self.0).unwrap_or(Ordering::Equal).then_with(|| self.1.cmp(&other.1))
    }
}

impl<T: Ord> PartialOrd for Cheapest<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T: Ord> PartialEq for Cheapest<T> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<T: Ord> Eq for Cheapest<T> {}
