//! A compiled program as a whole. Only its `main` starts threads or handles signals.

pub(crate) mod buffers;
mod ending;
mod guard;
mod memory;
pub(crate) mod progress;
pub mod server;
pub mod session;
pub mod settings;
mod slots;
pub(crate) mod standing;
pub(crate) mod status_line;
mod ticker;

use crate::library::ports;
use crate::raise::Result;
use crate::search::stats;
use crate::stack::on_large_stack;
use ending::Ending;
#[cfg(feature = "host")]
pub(crate) use ending::report;
pub(crate) use guard::out_of_memory;
use guard::{Clock, Guard};
use settings::Settings;
pub use slots::Slots;

/// Runs a program within its limits, reports an error that it does not handle, and ends the process.
pub fn main(start: fn() -> Result<()>) -> ! {
    run(Clock::On, start)
}

fn run(clock: Clock, start: impl FnOnce() -> Result<()>) -> ! {
    let ending = on_large_stack(|| {
        // The guard stays until the process ends, since the last words may wait for a reader too.
        std::mem::forget(begin(clock).unwrap_or_else(|ending| ending.exit()));
        flushed(start()).map_or_else(|raise| Ending::of(&raise), |()| Ending::default())
    });
    ending.with_stats().exit()
}

/// Puts the settings in force, and starts to look after this thread.
fn begin(clock: Clock) -> std::result::Result<Guard, Ending> {
    Settings::load().map_err(|problem| Ending::new(2, format!("error: {problem}\n")))?;
    if Settings::current().stats {
        stats::start();
    }
    guard::prepare().and_then(|()| Guard::start(clock)).map_err(|fault| Ending::unguarded(&fault))
}

/// The outcome of some code, once its output has been written out.
fn flushed<T>(outcome: Result<T>) -> Result<T> {
    let written = ports::flush_all();
    outcome.and_then(|result| written.map(|()| result))
}
