//! Free lists of small blocks, one set for each thread.
//!
//! A search makes and drops a few objects at every step, so this is its hottest path: a block is
//! taken or returned in three instructions, whichever allocator the host uses. Blocks are never
//! handed back to that allocator. A thread that ends leaves them to the next thread.

use std::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use std::cell::Cell;
use std::ops::RangeInclusive;
use std::ptr::{NonNull, null_mut};
use std::sync::{Mutex, PoisonError};

const WORD: usize = 8;
/// Blocks of fewer words than this come from the pool.
const CLASSES: usize = if cfg!(feature = "unpooled") { 1 } else { 32 };
const CHUNK_WORDS: usize = 2048;
/// A free list is put in order only if it has this many blocks, and only for the next this many.
const SORTED: RangeInclusive<usize> = 1 << 14..=1 << 20;
/// Between two looks at a free list, long lists return this many times as many blocks as it had.
const TURNOVER: usize = 32;
/// Blocks that are this many bytes apart are too far for the processor to fetch ahead.
const FAR: usize = 256;

/// A block that is not in use, linked to the next of its size.
struct Free(*mut Free);

/// A free list that no thread owns.
struct Orphan(*mut Free);
// SAFETY: nothing else points into a free list, so moving its head moves all of it.
unsafe impl Send for Orphan {}

static ORPHANS: [Mutex<Vec<Orphan>>; CLASSES] = [const { Mutex::new(Vec::new()) }; CLASSES];

/// Gives the thread's free lists away when it ends.
struct Bequest;

thread_local! {
    static FREE: [Cell<*mut Free>; CLASSES] = const { [const { Cell::new(null_mut()) }; CLASSES] };
    static UNTIL_SORT: Cell<usize> = const { Cell::new(TURNOVER * *SORTED.start()) };
    static BEQUEST: Bequest = const { Bequest };
}

/// Call this before touching a thread-local that holds values. Thread-locals are dropped newest
/// first, so the pool then outlives it and gets its blocks back.
pub(crate) fn prepare_thread() {
    // This fails only while the thread is ending, when there is nothing left to prepare.
    let _ = BEQUEST.try_with(|_| ());
}

/// Uninitialised memory for `words` words.
#[inline]
pub(super) fn allocate(words: usize) -> NonNull<u8> {
    if words >= CLASSES {
        return from_system(words);
    }
    let block = NonNull::new(FREE.with(|lists| lists[words].get())).unwrap_or_else(|| refill(words));
    // SAFETY: every block on a free list starts with a link.
    let next = unsafe { block.as_ref().0 };
    FREE.with(|lists| lists[words].set(next));
    block.cast()
}

/// Takes a block back.
///
/// # Safety
/// `block` came from `allocate(words)` and is not used again.
#[inline]
pub(super) unsafe fn free(block: NonNull<u8>, words: usize) {
    if words >= CLASSES {
        // SAFETY: a block this large came from `from_system`, with this layout.
        return unsafe { dealloc(block.as_ptr(), layout(words)) };
    }
    let block = block.cast::<Free>();
    // SAFETY: the block is ours again, and has room for a link.
    FREE.with(|lists| unsafe { block.write(Free(lists[words].replace(block.as_ptr()))) });
}

/// Notes that a long list has returned `count` blocks of `words` words.
///
/// Reuse shuffles a free list, and a list made from it then misses the cache at every pair. So now
/// and then it is put back in the order of addresses.
#[cold]
pub(super) fn note_turnover(words: usize, count: usize) {
    if words >= CLASSES {
        return;
    }
    let left = UNTIL_SORT.get().saturating_sub(count);
    UNTIL_SORT.set(if left > 0 { left } else { TURNOVER * sort(words).max(*SORTED.start()) });
}

/// Sorts the start of a free list, if it is long and shuffled. Returns how many blocks it saw.
fn sort(words: usize) -> usize {
    let (mut blocks, mut rest) = (Vec::new(), FREE.with(|lists| lists[words].get()));
    while !rest.is_null() && blocks.len() < *SORTED.end() {
        blocks.push(rest);
        // SAFETY: every block on a free list starts with a link.
        rest = unsafe { (*rest).0 };
    }
    let jumps = blocks.windows(2).filter(|two| two[0].addr().abs_diff(two[1].addr()) > FAR).count();
    if SORTED.contains(&blocks.len()) && jumps > blocks.len() / 8 {
        blocks.sort_unstable();
        for &block in blocks.iter().rev() {
            // SAFETY: the block is free, and is linked into the list once.
            unsafe { block.write(Free(std::mem::replace(&mut rest, block))) };
        }
        FREE.with(|lists| lists[words].set(rest));
    }
    blocks.len()
}

/// A new free list of blocks of `words` words.
#[cold]
fn refill(words: usize) -> NonNull<Free> {
    prepare_thread();
    let orphan = ORPHANS[words].lock().unwrap_or_else(PoisonError::into_inner).pop();
    if let Some(list) = orphan.and_then(|Orphan(head)| NonNull::new(head)) {
        return list;
    }
    let chunk = from_system(CHUNK_WORDS);
    let mut next = null_mut();
    for index in (0..CHUNK_WORDS / words).rev() {
        // SAFETY: the block lies inside the chunk, which nothing else uses yet.
        next = unsafe {
            let block = chunk.add(index * words * WORD).cast::<Free>();
            block.write(Free(next));
            block.as_ptr()
        };
    }
    chunk.cast()
}

fn from_system(words: usize) -> NonNull<u8> {
    // SAFETY: no caller asks for zero words.
    NonNull::new(unsafe { alloc(layout(words)) }).unwrap_or_else(|| handle_alloc_error(layout(words)))
}

fn layout(words: usize) -> Layout {
    Layout::array::<u64>(words).expect("an object's fields were already in memory")
}

impl Drop for Bequest {
    fn drop(&mut self) {
        FREE.with(|lists| {
            for (list, orphans) in lists.iter().zip(&ORPHANS) {
                let head = list.replace(null_mut());
                if !head.is_null() {
                    orphans.lock().unwrap_or_else(PoisonError::into_inner).push(Orphan(head));
                }
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shuffled_free_list_is_put_in_order_and_loses_nothing() {
        const WORDS: usize = CLASSES - 1;
        let count = CHUNK_WORDS / WORDS * 256;
        let mut blocks: Vec<_> = (0..count).map(|_| allocate(WORDS)).collect();
        // SAFETY: 101 and `count` have no common factor, so each block is freed once.
        (0..count).for_each(|index| unsafe { free(blocks[index * 101 % count], WORDS) });
        note_turnover(WORDS, usize::MAX);
        let again: Vec<_> = (0..count).map(|_| allocate(WORDS)).collect();
        blocks.sort_unstable();
        assert!(again == blocks);
    }
}
