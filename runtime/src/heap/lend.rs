//! Lends a borrowed callback to the code that runs below it on this thread.

use std::cell::Cell;
use std::ptr::NonNull;

use crate::raise::Result;

type Watch<'a> = dyn FnMut() -> Result<()> + 'a;

thread_local! {
    static WATCH: Cell<Option<NonNull<Watch<'static>>>> = const { Cell::new(None) };
}

/// Puts a watch back when dropped, even by a panic.
struct Restore(Option<NonNull<Watch<'static>>>);

impl Drop for Restore {
    fn drop(&mut self) {
        WATCH.set(self.0);
    }
}

/// Runs `code` with `watch` as this thread's watch.
pub(crate) fn lend_watch<T>(watch: &mut Watch<'_>, code: impl FnOnce() -> T) -> T {
    // SAFETY: only the lifetime changes, and the pointer is withdrawn before this function returns.
    let watch = unsafe { std::mem::transmute::<NonNull<Watch<'_>>, NonNull<Watch<'static>>>(watch.into()) };
    let _restore = Restore(WATCH.replace(Some(watch)));
    code()
}

/// Calls `code` with this thread's watch, if there is one.
pub(crate) fn with_borrowed_watch<T>(code: impl FnOnce(&mut Watch<'_>) -> T) -> Option<T> {
    let taken = Restore(WATCH.take());
    // SAFETY: the lender is still running, and the pointer is out of the cell while it is in use.
    taken.0.map(|mut watch| code(unsafe { watch.as_mut() }))
}
