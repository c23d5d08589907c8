//! The line that says why the first run takes long.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::output;

/// A line on standard error. On a terminal it counts the seconds, and goes when this is dropped.
pub struct Notice(Option<(mpsc::Sender<()>, JoinHandle<()>)>);

impl Notice {
    /// Shows the line.
    pub fn start() -> Self {
        const LINE: &str = "Building the runtime (first run only)";
        if !io::stderr().is_terminal() {
            output::tell(format_args!("{LINE}\n"));
            return Self(None);
        }
        let (stop, stopped) = mpsc::channel();
        let ticker = thread::spawn(move || {
            let start = Instant::now();
            while stopped.recv_timeout(Duration::from_millis(200)) == Err(RecvTimeoutError::Timeout) {
                output::tell(format_args!("\r{LINE}: {} s", start.elapsed().as_secs()));
            }
            output::tell(format_args!("\r{:1$}\r", "", LINE.len() + 10));
        });
        Self(Some((stop, ticker)))
    }
}

impl Drop for Notice {
    fn drop(&mut self) {
        if let Some((stop, ticker)) = self.0.take() {
            drop(stop);
            let _ = ticker.join();
        }
    }
}
