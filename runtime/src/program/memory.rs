//! How much memory the process takes up, and how much it safely can.

use std::fmt;
use std::fs::read_to_string;
use std::path::Path;

/// An amount of memory.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Bytes(pub(super) u64);

impl fmt::Display for Bytes {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            bytes if bytes < 1 << 20 => write!(out, "{} KiB", bytes >> 10),
            bytes if bytes < 1 << 30 => write!(out, "{} MiB", bytes >> 20),
            bytes => write!(out, "{:.1} GiB", bytes as f64 / f64::from(1 << 30)),
        }
    }
}

/// The resident memory of the process, or zero if the system does not say.
pub(super) fn used() -> Bytes {
    Bytes(memory_stats::memory_stats().map_or(0, |usage| usage.physical_mem as u64))
}

/// Three quarters of what the machine can give this process, where that is known.
pub(super) fn default_limit() -> Option<Bytes> {
    let free = number_after("MemAvailable:", "/proc/meminfo").map(|kib| (kib << 10) + used().0);
    let room = free.into_iter().chain(container_limit()).chain(address_space()).min()?;
    Some(Bytes(room / 4 * 3))
}

/// The tightest limit of the control groups that the process is in, of either version.
fn container_limit() -> Option<u64> {
    let groups = read_to_string("/proc/self/cgroup").ok()?;
    let limits = groups.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let (root, file) = match controllers {
            "" => ("/sys/fs/cgroup", "memory.max"),
            "memory" => ("/sys/fs/cgroup/memory", "memory.limit_in_bytes"),
            _ => return None,
        };
        let folders = Path::new(group).ancestors().map(|group| Path::new(root).join(group));
        folders.filter_map(|folder| number_after("", folder.join(file))).min()
    });
    limits.min()
}

/// What fits under `ulimit -v`. A table that grows reserves twice what it fills.
fn address_space() -> Option<u64> {
    let limit = number_after("Max address space", "/proc/self/limits")?;
    let reserved = memory_stats::memory_stats()?.virtual_mem as u64;
    Some(used().0 + limit.saturating_sub(reserved) / 2)
}

/// The number that follows `label` at the start of a line of the file.
fn number_after(label: &str, path: impl AsRef<Path>) -> Option<u64> {
    let text = read_to_string(path).ok()?;
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}
