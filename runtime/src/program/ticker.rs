//! A thread that does something at intervals, for as long as it is wanted.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread::{Builder, JoinHandle, park_timeout};
use std::time::Duration;

/// The thread. Dropping this waits until it has ended.
pub(super) struct Ticker {
    is_over: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Ticker {
    /// Calls `tick` after each `interval`.
    pub(super) fn start(interval: Duration, mut tick: Box<dyn FnMut() + Send>) -> io::Result<Self> {
        let is_over = Arc::new(AtomicBool::new(false));
        let told = Arc::clone(&is_over);
        let thread = Builder::new().spawn(move || {
            loop {
                park_timeout(interval);
                if told.load(SeqCst) {
                    return;
                }
                tick();
            }
        })?;
        Ok(Self { is_over, thread: Some(thread) })
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        self.is_over.store(true, SeqCst);
        if let Some(thread) = self.thread.take() {
            thread.thread().unpark();
            // A panic there has been reported already.
            let _ = thread.join();
        }
    }
}
