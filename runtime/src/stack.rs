//! The stack that Scheme code runs on.
//!
//! Each thread reserves one large stack, once, and switches to it whenever it enters Scheme. Only
//! the pages that a recursion reaches take up memory.

use std::cell::{Cell, RefCell};
use std::mem::MaybeUninit;

use corosensei::stack::{DefaultStack, Stack};

use crate::heap::prepare_thread;
use crate::raise::{Fault, Raise, Result};

/// How much stack a recursion may use.
pub const STACK_BYTES: usize = 2 << 30;
/// The least that is worth running on, where address space is rationed.
const LEAST_BYTES: usize = 8 << 20;
/// Room left at the limit for code that does not check, such as a host's closure.
const HEADROOM: usize = 2 << 20;

thread_local! {
    static STACK: RefCell<Option<DefaultStack>> = const { RefCell::new(None) };
    /// The lowest address that Scheme code may reach, or zero while none is running.
    static LIMIT: Cell<usize> = const { Cell::new(0) };
}

/// Runs `code` on this thread's large stack.
pub fn on_large_stack<T>(code: impl FnOnce() -> T) -> T {
    struct Leave;
    impl Drop for Leave {
        fn drop(&mut self) {
            LIMIT.set(0);
        }
    }

    if LIMIT.get() != 0 {
        return code();
    }
    prepare_thread();
    STACK.with_borrow_mut(|stack| {
        let stack = stack.get_or_insert_with(reserve);
        LIMIT.set(stack.limit().get() + HEADROOM);
        let _leave = Leave;
        corosensei::on_stack(stack, code)
    })
}

/// Gives back the memory that this thread's recursions have reached. No Scheme code may be running.
#[cfg(unix)]
pub(crate) fn release() {
    STACK.take();
}

fn reserve() -> DefaultStack {
    std::iter::successors(Some(STACK_BYTES), |bytes| Some(bytes / 4))
        .take_while(|&bytes| bytes >= LEAST_BYTES)
        .find_map(|bytes| DefaultStack::new(bytes).ok())
        .expect("a thread can map a few megabytes")
}

/// Fails if the stack is nearly full. Every cycle of calls passes through one such check.
#[inline(always)]
pub fn check_stack() -> Result<()> {
    let marker = MaybeUninit::<u8>::uninit();
    if (&raw const marker).addr() < LIMIT.get() { Err(too_deep()) } else { Ok(()) }
}

#[cold]
fn too_deep() -> Raise {
    let limit = STACK_BYTES >> 30;
    Raise::message(
        Fault::OutOfMemory,
        format_args!("recursion too deep: it used up the stack (at most {limit} GiB)"),
    )
    .with_hint("look for a recursion that never reaches its base case")
}
