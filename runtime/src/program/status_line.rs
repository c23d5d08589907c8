//! The line on a terminal that shows how a long search is going.
//!
//! It shares the terminal with the program's output, which erases it before writing.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::memory;
use super::progress::Progress;
use super::standing::Report;

/// How long a search goes on before the line appears, and how long a pause ends it.
const PATIENCE: Duration = Duration::from_secs(1);
const ERASE: &str = "\r\x1b[K";

/// What the terminal's last line holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Line {
    Blank,
    Status,
    /// The program's own text, such as a prompt, which must stay.
    Text,
}

impl Line {
    /// Goes to the start of an empty line. This also wipes out the `^C` that a terminal echoes.
    pub(super) fn begin_afresh(&mut self) {
        self.finish();
        if can_erase() {
            send(ERASE);
        }
    }

    /// Ends a line that the program has left unfinished.
    pub(super) fn finish(&mut self) {
        if *self == Self::Text && io::stderr().is_terminal() {
            send("\n");
            *self = Self::Blank;
        }
    }
}

fn can_erase() -> bool {
    io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

static LINE: Mutex<Line> = Mutex::new(Line::Blank);

/// Erases the status line, and keeps it away for as long as the guard lives.
pub(super) fn hide() -> MutexGuard<'static, Line> {
    let mut line = LINE.lock().unwrap_or_else(PoisonError::into_inner);
    if *line == Line::Status {
        send(ERASE);
        *line = Line::Blank;
    }
    line
}

/// Standard output or standard error, making way for the status line and the line for it.
pub(crate) struct Stream<W> {
    sink: W,
    is_terminal: bool,
}

impl<W: IsTerminal> Stream<W> {
    pub(crate) fn new(sink: W) -> Self {
        Self { is_terminal: sink.is_terminal(), sink }
    }
}

impl<W: Write> Write for Stream<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // A pipe may lead to the terminal too, but may also stall, so it does not hold the line.
        let line = Some(hide()).filter(|_| self.is_terminal);
        let count = self.sink.write(bytes)?;
        if let (Some(mut line), Some(&last)) = (line, bytes[..count].last()) {
            *line = if last == b'\n' { Line::Blank } else { Line::Text };
        }
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}

fn show(text: &str) {
    let mut line = LINE.lock().unwrap_or_else(PoisonError::into_inner);
    if *line == Line::Text {
        return;
    }
    // Wrapping is off meanwhile, as a line that took two rows could not be erased.
    send(&format!("{ERASE}\x1b[?7l{text}\x1b[?7h\r"));
    *line = Line::Status;
}

fn send(text: &str) {
    // A terminal that has gone needs no status.
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Decides when the line shows, and what it says.
pub(super) struct StatusLine {
    steps: u64,
    /// When the present search was first and last seen at work.
    busy: Option<(Instant, Instant)>,
}

impl StatusLine {
    /// A status line, if standard error is a terminal that can erase one.
    pub(super) fn new() -> Option<Self> {
        can_erase().then_some(Self { steps: 0, busy: None })
    }

    /// Call this several times a second.
    pub(super) fn update(&mut self, started: Instant) {
        let (now, progress) = (Instant::now(), Progress::now());
        let has_moved = std::mem::replace(&mut self.steps, progress.steps) != progress.steps;
        self.busy = if has_moved || progress.is_asking() {
            Some((self.busy.map_or(now, |(first, _)| first), now))
        } else {
            self.busy.filter(|&(_, last)| now - last < PATIENCE)
        };
        match self.busy {
            Some((first, last)) if last - first < PATIENCE => {}
            Some((_, last)) if last == now => show(&describe(progress, now - started)),
            Some(_) => {}
            None => drop(hide()),
        }
    }
}

fn describe(progress: Progress, time: Duration) -> String {
    let work = match progress.report {
        Some(Report { activity, known: Some(known) }) => format!("{activity}: {known},"),
        Some(Report { activity, known: None }) => format!("{activity}:"),
        None => {
            let states = match progress.steps {
                steps @ ..1_000_000 => steps.to_string(),
                steps => format!("{:.1} million", steps as f64 / 1e6),
            };
            format!("searching: rank {}, {states} states,", progress.reached)
        }
    };
    format!("{work} {}, {} s", memory::used(), time.as_secs())
}
