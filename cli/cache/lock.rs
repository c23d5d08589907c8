//! Locks on files, where the file system has them. Some network and virtual ones do not.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;

/// A file to lock. The lock ends with the process, or when this is dropped.
pub struct Lock(File);

/// What came of asking for a lock.
#[derive(Clone, Copy, PartialEq)]
pub enum Claim {
    /// This process has it.
    Held,
    /// Another has it.
    Busy,
    /// The file system keeps no locks, so others may be at work or not.
    Unknown,
}

impl Lock {
    /// Opens the file, even in a store that is read-only.
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::options().create(true).append(true).read(true).open(path);
        file.or_else(|error| File::open(path).or(Err(error))).map(Self)
    }

    /// Waits for a share of the lock, in place of whatever this held.
    pub fn share(&self) {
        self.release();
        // Without locks there is nobody to wait for.
        let _ = self.0.lock_shared();
    }

    /// Takes all of the lock if it is free, in place of whatever this held.
    pub fn try_take(&self) -> Claim {
        self.release();
        match self.0.try_lock() {
            Ok(()) => Claim::Held,
            Err(TryLockError::WouldBlock) => Claim::Busy,
            Err(TryLockError::Error(_)) => Claim::Unknown,
        }
    }

    /// Waits for all of the lock.
    pub fn take(&self) -> Claim {
        self.0.lock().map_or(Claim::Unknown, |()| Claim::Held)
    }

    fn release(&self) {
        // This fails only where nothing can have been held.
        let _ = self.0.unlock();
    }
}
