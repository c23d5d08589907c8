//! What the person who runs a program asks of it, through environment variables.
//!
//! The flags of `rksc run` only set these variables, so a built executable obeys them too.

use std::cell::Cell;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use crate::explain::tables::start_report;
use crate::graph::Rank;
use crate::search::expect_sums;

/// One environment variable.
pub struct Setting<T> {
    /// Its name.
    pub variable: &'static str,
    expected: &'static str,
    read: fn(&str) -> Option<T>,
}

/// Whether rankings print as JSON lines.
pub const JSON: Setting<bool> = Setting { variable: "RKSC_JSON", expected: "1 or 0", read: switch };
/// Whether each row of a table is followed by its explanation.
pub const EXPLAIN: Setting<bool> = Setting { variable: "RKSC_EXPLAIN", expected: "1 or 0", read: switch };
/// Whether each row of a table shows its probability beside its rank.
pub const PROBABILITIES: Setting<bool> =
    Setting { variable: "RKSC_PROBABILITIES", expected: "1 or 0", read: switch };
/// Where to draw the tables. The ending keeps a slip of the hand from overwriting a model.
pub const REPORT: Setting<PathBuf> = Setting {
    variable: "RKSC_REPORT",
    expected: "a file name that ends in .html",
    read: |text| text.ends_with(".html").then(|| text.into()),
};
/// How many rows a top-level ranking shows.
pub const TOP: Setting<usize> =
    Setting { variable: "RKSC_TOP", expected: "a whole number, such as 3", read: |text| text.parse().ok() };
/// The greatest rank that a top-level ranking shows.
pub const MAX_RANK: Setting<Rank> = Setting {
    variable: "RKSC_MAX_RANK",
    expected: "a whole number, such as 2",
    read: |text| text.parse().ok().map(Rank::new),
};
/// How long the program may run.
pub const TIMEOUT: Setting<Duration> = Setting {
    variable: "RKSC_TIMEOUT",
    expected: "a time above zero, such as 30 (seconds), 500ms, 1.5s, 10m or 2h",
    read: duration,
};
/// How many bytes of memory the program may take up.
pub const MAX_MEMORY: Setting<u64> = Setting {
    variable: "RKSC_MAX_MEMORY",
    expected: "a size above zero, such as 500 (megabytes), 500M or 1.5G",
    read: size,
};

impl<T> Setting<T> {
    /// The value that `text` stands for, or else what was expected.
    pub fn parse(&self, text: &str) -> Result<T, String> {
        (self.read)(text).ok_or_else(|| format!("expected {}", self.expected))
    }

    /// A variable that is empty counts as not set.
    fn get(&self) -> Result<Option<T>, String> {
        let Some(text) = std::env::var_os(self.variable).filter(|text| !text.is_empty()) else {
            return Ok(None);
        };
        let value = self.parse(&text.to_string_lossy());
        value.map(Some).map_err(|problem| format!("invalid value {text:?} for {}: {problem}", self.variable))
    }
}

/// All the settings of this process.
#[derive(Clone, Copy, Default)]
pub(crate) struct Settings {
    pub(crate) json: bool,
    pub(crate) explain: bool,
    pub(crate) probabilities: bool,
    pub(crate) top: Option<usize>,
    pub(crate) max_rank: Option<Rank>,
    pub(super) stats: bool,
    pub(super) timeout: Option<Duration>,
    pub(super) max_memory: Option<u64>,
}

/// How many rows a top-level ranking shows, unless the settings say otherwise.
const ROWS: usize = 10;

static LOADED: OnceLock<Settings> = OnceLock::new();
thread_local!(static IS_EXPLAINING: Cell<bool> = const { Cell::new(false) });

impl Settings {
    /// The settings in force. A Rust host never loads any, so it has the defaults.
    pub(crate) fn current() -> Self {
        let loaded = LOADED.get().copied().unwrap_or_default();
        Self { explain: loaded.explain || IS_EXPLAINING.get(), ..loaded }
    }

    /// Runs `code` as if explanations had been asked for.
    pub(super) fn explaining<T>(code: impl FnOnce() -> T) -> T {
        IS_EXPLAINING.set(true);
        let result = code();
        IS_EXPLAINING.set(false);
        result
    }

    /// How many rows a top-level ranking shows, and up to which rank.
    pub(crate) fn extent(self) -> (usize, Rank) {
        let count = self.top.unwrap_or(if self.max_rank.is_some() { usize::MAX } else { ROWS });
        (count, self.max_rank.unwrap_or(Rank::INFINITE))
    }

    /// Reads the environment, and puts what it says in force.
    pub(super) fn load() -> Result<(), String> {
        let settings = Self {
            json: JSON.get()?.unwrap_or_default(),
            explain: EXPLAIN.get()?.unwrap_or_default(),
            probabilities: PROBABILITIES.get()?.unwrap_or_default(),
            top: TOP.get()?,
            max_rank: MAX_RANK.get()?,
            stats: std::env::var_os("RKSC_STATS").is_some(),
            timeout: TIMEOUT.get()?,
            max_memory: MAX_MEMORY.get()?,
        };
        REPORT.get()?.into_iter().for_each(start_report);
        if settings.probabilities {
            expect_sums();
        }
        LOADED.get_or_init(|| settings);
        Ok(())
    }
}

fn switch(text: &str) -> Option<bool> {
    matches!(text, "0" | "1").then_some(text == "1")
}

fn duration(text: &str) -> Option<Duration> {
    let (amount, unit) = quantity(text)?;
    let seconds = match &*unit {
        "ms" => 0.001,
        "" | "s" => 1.0,
        "m" | "min" => 60.0,
        "h" => 3600.0,
        _ => return None,
    };
    Duration::try_from_secs_f64(amount * seconds).ok()
}

fn size(text: &str) -> Option<u64> {
    let (amount, unit) = quantity(text)?;
    let bits = match &*unit {
        "k" | "kb" | "kib" => 10,
        "" | "m" | "mb" | "mib" => 20,
        "g" | "gb" | "gib" => 30,
        "t" | "tb" | "tib" => 40,
        _ => return None,
    };
    Some((amount * 2_f64.powi(bits)) as u64)
}

/// A positive number, and the unit after it in lower case.
fn quantity(text: &str) -> Option<(f64, String)> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let amount = number.trim().parse().ok().filter(|&amount| amount > 0.0)?;
    Some((amount, text[number.len()..].to_ascii_lowercase()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_and_sizes_take_units() {
        let times = ["2", "250ms", "1.5s", "2m", "1h"].map(|text| duration(text).unwrap().as_millis());
        assert_eq!(times, [2000, 250, 1500, 120_000, 3_600_000]);
        let sizes = ["3", "2048k", "64 MB", "1.5GiB"].map(|text| size(text).unwrap() >> 20);
        assert_eq!(sizes, [3, 2, 64, 1536]);
    }

    #[test]
    fn nonsense_is_refused() {
        for text in ["", "0", "-1", "inf", "NaN", "s", "1 week", "1é", "1.2.3"] {
            assert_eq!((duration(text), size(text)), (None, None), "{text}");
        }
        assert_eq!(duration("1e300"), None);
    }
}
