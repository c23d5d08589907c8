//! The calls of the worker that Rust cannot check: forking, loading code, and taking over a socket.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString};
use std::io::{self, PipeWriter, Read, Write};
use std::os::fd::{FromRawFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::path::Path;

use super::ENTRY_POINT;
use crate::raise::Result;

/// The socket that `rksc` left open for this process.
pub(super) fn inherited_socket(number: RawFd) -> UnixStream {
    // SAFETY: only `rksc` starts a worker. It passes an open socket, which is taken just this once.
    unsafe { UnixStream::from_raw_fd(number) }
}

/// Loads the library of an entry, for good: values will point into it.
pub(super) fn load(path: &Path) -> io::Result<fn() -> Result<()>> {
    let (path, name) = (CString::new(path.as_os_str().as_bytes())?, CString::new(ENTRY_POINT)?);
    // SAFETY: both names are C strings. `rksc` built the library with the compiler and against the
    // runtime of this process, and gave its entry point this type. After either call has failed,
    // `dlerror` gives a C string.
    unsafe {
        let library = libc::dlopen(path.as_ptr(), libc::RTLD_NOW);
        let entry = if library.is_null() { library } else { libc::dlsym(library, name.as_ptr()) };
        if entry.is_null() {
            return Err(io::Error::other(CStr::from_ptr(libc::dlerror()).to_string_lossy()));
        }
        Ok(std::mem::transmute::<*mut libc::c_void, fn() -> Result<()>>(entry))
    }
}

/// A copy of this process that waits. It goes on in its place if this one ends without dismissing it.
pub(super) struct Checkpoint {
    process: libc::pid_t,
    lifeline: PipeWriter,
}

impl Checkpoint {
    /// Makes the copy. No other thread may be running. Should the copy go on, it gets `None`.
    pub(super) fn take() -> io::Result<Option<Self>> {
        let (mut end, lifeline) = io::pipe()?;
        // SAFETY: the worker joins its threads before it comes here, so the copy finds no lock held.
        match unsafe { libc::fork() } {
            -1 => Err(io::Error::last_os_error()),
            0 => {
                drop(lifeline);
                if end.read_exact(&mut [0]).is_ok() {
                    signal_hook::low_level::exit(0);
                }
                Ok(None)
            }
            process => Ok(Some(Self { process, lifeline })),
        }
    }

    /// Ends the copy.
    pub(super) fn dismiss(mut self) {
        // This fails only if the copy has been killed, which does as well.
        let _ = self.lifeline.write_all(&[0]);
        // SAFETY: the status is not asked for, so nothing is written.
        unsafe { libc::waitpid(self.process, std::ptr::null_mut(), 0) };
    }
}
