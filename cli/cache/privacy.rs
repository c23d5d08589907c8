//! Keeping the store to its user, who runs the programs in it.

use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;
use std::{fs, io};

/// Refuses a store that another user could write to or swap, and closes one that others can read.
pub fn keep_private(store: &Path) -> io::Result<()> {
    const STICKY: u32 = 0o1000;

    let user = rustix::process::geteuid().as_raw();
    let (found, around) = (store.metadata()?, store.parent().unwrap_or(store).metadata()?);
    let can_write = found.uid() != user || found.mode() & 0o022 != 0;
    let can_swap = ![user, 0].contains(&around.uid()) || around.mode() & (STICKY | 0o002) == 0o002;
    if can_write || can_swap {
        return Err(io::Error::other("another user could change the programs in it"));
    }
    if found.mode() & 0o077 != 0 {
        // On a read-only disk this fails, and nothing more is written there either.
        let _ = fs::set_permissions(store, PermissionsExt::from_mode(found.mode() & 0o700));
    }
    Ok(())
}
