//! Stopping a program at Ctrl-C, or when it is out of time or memory.
//!
//! A thread keeps an eye on the limits. When one is passed, the search ends the process at its
//! next pulse. Code that does not search, or that waits for input, has no pulse: after a moment
//! another thread ends the process instead. Nothing unwinds either way, so no handler can catch
//! the stop and no time goes to freeing memory.

use std::cell::{Cell, LazyCell};
use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};
use std::thread::{Builder, sleep};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};

use super::buffers;
use super::ending::{Ending, OUT_OF_MEMORY, OUT_OF_TIME};
use super::memory::{self, Bytes};
use super::progress::{self, Progress};
use super::settings::Settings;
use super::status_line::StatusLine;
use super::ticker::Ticker;
use crate::graph::Rank;
use crate::search::on_pulse;

/// The time between two looks at the limits.
const LOOK: Duration = Duration::from_millis(20);
/// The time between two updates of the status line, and the longest that output is held back.
const REFRESH: Duration = Duration::from_millis(100);
/// How long a stop waits for a pulse.
const GRACE: Duration = Duration::from_millis(40);
/// How long a stop waits for a reader to take the last of the output.
const LAST_WRITES: Duration = Duration::from_secs(3);

/// Why a program is stopped.
#[derive(Clone, Copy)]
enum Stop {
    Interrupted,
    Terminated,
    OutOfTime(Duration),
    OutOfMemory(Bytes),
    /// The system would not give this much more memory.
    Refused(Bytes),
}

static STOP: OnceLock<Stop> = OnceLock::new();
/// The number of the signal that has come, or zero.
static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// Has the signals noted, and this thread's searches followed. Call it once, before any [`Guard`].
pub(super) fn prepare() -> io::Result<()> {
    for number in [SIGINT, SIGTERM] {
        signal_hook::flag::register_usize(number, Arc::clone(&SIGNAL), number as usize)?;
    }
    progress::follow();
    on_pulse(pulse);
    Ok(())
}

/// Whether the time limit applies. A server gives it to each request instead.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Clock {
    On,
    Off,
}

/// The threads that look after running code, for as long as this lives.
pub(super) struct Guard {
    /// It owns the thread that reports.
    _limits: Ticker,
}

impl Guard {
    /// Starts the clock. A signal that came before this is forgotten.
    pub(super) fn start(clock: Clock) -> io::Result<Self> {
        SIGNAL.store(0, Ordering::SeqCst);
        let (settings, started) = (Settings::current(), Instant::now());
        let timeout = settings.timeout.filter(|_| clock == Clock::On);
        // Most programs are over before the first look, and do not pay for finding the default.
        let max_memory = LazyCell::new(move || settings.max_memory.map(Bytes).or_else(memory::default_limit));
        // This thread never writes, so a reader that has stalled cannot keep it from its work.
        let look = move || {
            let stop = signalled()
                .or_else(|| timeout.filter(|&limit| started.elapsed() >= limit).map(Stop::OutOfTime))
                .or_else(|| max_memory.filter(|&limit| memory::used() > limit).map(Stop::OutOfMemory));
            if let Some(stop) = stop {
                enforce(stop)
            }
        };
        // Nor do they pay for a second thread. A program can do without being reported on.
        let reports = LazyCell::new(move || {
            let mut line = StatusLine::new();
            let report = move || {
                line.iter_mut().for_each(|line| line.update(started));
                buffers::flush();
            };
            Ticker::start(REFRESH, Box::new(report))
        });
        let tick = move || {
            look();
            LazyCell::force(&reports);
        };
        Ok(Self { _limits: Ticker::start(LOOK, Box::new(tick))? })
    }
}

fn signalled() -> Option<Stop> {
    match SIGNAL.load(Ordering::SeqCst) as i32 {
        SIGINT => Some(Stop::Interrupted),
        SIGTERM => Some(Stop::Terminated),
        _ => None,
    }
}

fn pulse(steps: u64, reached: Rank) {
    progress::note(steps, reached);
    if let Some(stop) = STOP.get() {
        stop.conclude().with_stats().exit();
    }
}

/// Stops the program, because the system has refused it a block of this size.
#[cold]
pub(crate) fn out_of_memory(bytes: usize) -> ! {
    thread_local!(static WAS_REFUSED: Cell<bool> = const { Cell::new(false) });
    let stop = Stop::Refused(Bytes(bytes as u64));
    // A second refusal means that there is no room even for the last words.
    if WAS_REFUSED.replace(true) { stop.ending(String::new()).exit_in_silence() } else { enforce(stop) }
}

fn enforce(stop: Stop) -> ! {
    STOP.get_or_init(|| stop);
    sleep(GRACE);
    if Builder::new().spawn(move || stop.conclude().exit()).is_err() {
        stop.conclude().exit();
    }
    sleep(LAST_WRITES);
    stop.ending(String::new()).exit_in_silence();
}

impl Stop {
    fn ending(self, message: String) -> Ending {
        match self {
            Self::OutOfTime(_) => Ending::new(OUT_OF_TIME, message),
            Self::OutOfMemory(_) | Self::Refused(_) => Ending::new(OUT_OF_MEMORY, message),
            Self::Interrupted => Ending::by_signal(SIGINT, message),
            Self::Terminated => Ending::by_signal(SIGTERM, message),
        }
    }

    /// Writes out what the program has printed, and says how much of it is certain.
    fn conclude(self) -> Ending {
        // Taken first, so that it claims no row that the output lacks.
        let progress = Progress::now();
        buffers::seal();
        self.ending(self.describe(&progress))
    }

    fn describe(self, progress: &Progress) -> String {
        let reason = match self {
            Self::Interrupted => "interrupted".to_owned(),
            Self::Terminated => "terminated".to_owned(),
            Self::OutOfTime(limit) => format!("the time limit of {} s is reached", limit.as_secs_f64()),
            Self::OutOfMemory(limit) => format!("the memory limit of {limit} is reached"),
            Self::Refused(bytes) => format!("out of memory: the system refused {bytes} more"),
        };
        let mut message = format!("stopped: {reason}");
        if let Some(floor) = progress.floor {
            message += &format!("; no further answer below rank {floor}");
        }
        let is_normalising = progress.floor == Some(Rank::ZERO) && progress.reached > Rank::ZERO;
        if let Some(known) = progress.report.as_ref().and_then(|report| report.known.as_ref()) {
            message += &format!("\n  = note: {known}");
        }
        if is_normalising {
            let reached = progress.reached;
            message += &format!("\n  = note: before normalising, the search had come to rank {reached}");
        }
        let is_at_limit = matches!(self, Self::OutOfTime(_) | Self::OutOfMemory(_));
        if progress.is_asking() && (is_at_limit || is_normalising) && !Settings::current().stats {
            message += "\n  = hint: --stats, or RKSC_STATS=1, shows where in the model the work goes";
        }
        if let Self::OutOfMemory(_) = self {
            message += "\n  = hint: --max-memory, or RKSC_MAX_MEMORY, sets the limit";
        }
        message + "\n"
    }
}
