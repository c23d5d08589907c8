//! A compiled program as a whole. Only its `main` starts threads or handles signals.

pub(crate) mod buffers;
mod ending;
mod guard;
mod memory;
pub(crate) mod progress;
pub mod settings;
mod slots;
pub(crate) mod status_line;

use crate::library::ports;
use crate::raise::Result;
use crate::search::stats;
use crate::stack::on_large_stack;
use ending::Ending;
#[cfg(feature = "host")]
pub(crate) use ending::report;
use settings::Settings;
pub use slots::Slots;

/// Runs a program within its limits, reports an error that it does not handle, and ends the process.
pub fn main(start: fn() -> Result<()>) -> ! {
    let settings =
        Settings::load().unwrap_or_else(|problem| Ending::new(2, format!("error: {problem}\n")).exit());
    if std::env::var_os("RKSC_STATS").is_some() {
        stats::start();
    }
    let ending = on_large_stack(|| {
        if let Err(fault) = guard::start(settings) {
            return Ending::new(
                1,
                format!("error: cannot start the thread that keeps the limits: {fault}\n"),
            );
        }
        let outcome = start();
        let flushed = ports::flush_all();
        outcome.and(flushed).map_or_else(|raise| Ending::of(&raise), |()| Ending::default())
    });
    ending.with_stats().exit()
}
