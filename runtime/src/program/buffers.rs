//! Buffers of output that another thread can write out, while the program is busy or when it is stopped.

use std::io::{self, BufWriter, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::progress;

const BUFFER_BYTES: usize = 1 << 16;

type Writer = Mutex<BufWriter<Box<dyn Write + Send>>>;

/// The buffers of the program, oldest first. Those of a Rust host are not listed.
static BUFFERS: Mutex<Vec<Weak<Writer>>> = Mutex::new(Vec::new());

/// A buffer in front of standard output or a file.
pub(crate) struct Buffer(Arc<Writer>);

impl Buffer {
    pub(crate) fn new(sink: impl Write + Send + 'static) -> Self {
        let writer: Arc<Writer> =
            Arc::new(Mutex::new(BufWriter::with_capacity(BUFFER_BYTES, Box::new(sink))));
        if progress::is_followed() {
            let mut buffers = lock(&BUFFERS);
            buffers.retain(|buffer| buffer.strong_count() > 0);
            buffers.push(Arc::downgrade(&writer));
        }
        Self(writer)
    }

    pub(crate) fn write_all(&self, bytes: &[u8]) -> io::Result<()> {
        lock(&self.0).write_all(bytes)
    }

    pub(crate) fn flush(&self) -> io::Result<()> {
        lock(&self.0).flush()
    }
}

/// Writes out every buffer. A fault turns up again when the program itself flushes.
pub(super) fn flush() {
    for buffer in all() {
        let _ = lock(&buffer).flush();
    }
}

/// Writes out every buffer for the last time: whoever writes to one after this waits for ever.
pub(super) fn seal() {
    // Files come first, as the reader of standard output may have stalled.
    for buffer in all().into_iter().rev() {
        let mut writer = lock(&buffer);
        let _ = writer.flush();
        std::mem::forget(writer);
    }
}

fn all() -> Vec<Arc<Writer>> {
    lock(&BUFFERS).iter().filter_map(Weak::upgrade).collect()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
