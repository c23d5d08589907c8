//! Which instructions a program may use: those of every machine of its kind, or all of this one's.

use std::env;

/// The processors that an executable must run on.
#[derive(Clone, Copy)]
pub enum Processors {
    /// Any of this architecture.
    Any,
    /// This one.
    This,
}

impl Processors {
    /// For a program that is run here and now. `RKSC_PORTABLE=1` saves the build of a second runtime.
    pub fn for_running() -> Self {
        if env::var_os("RKSC_PORTABLE").is_some_and(|value| value == "1") { Self::Any } else { Self::This }
    }

    /// What tells `rustc` so. It is part of every key, so machines that differ can share a cache.
    pub fn flag(self) -> Option<&'static str> {
        match self {
            Self::Any => None,
            Self::This => best_level(),
        }
    }
}

/// A named level, unlike `native`, is known without asking `rustc`. AVX-512 is left out: it gains
/// little over AVX2, and valgrind cannot run it.
#[cfg(target_arch = "x86_64")]
fn best_level() -> Option<&'static str> {
    macro_rules! has {
        ($($feature:tt)*) => { $(is_x86_feature_detected!($feature))&&* };
    }
    let has_v2 = has!("cmpxchg16b" "popcnt" "sse3" "sse4.1" "sse4.2" "ssse3");
    let has_v3 = has!("avx" "avx2" "bmi1" "bmi2" "f16c" "fma" "lzcnt" "movbe" "xsave");
    has_v2.then_some(if has_v3 { "-Ctarget-cpu=x86-64-v3" } else { "-Ctarget-cpu=x86-64-v2" })
}

/// AArch64 has its vector instructions in every build.
#[cfg(not(target_arch = "x86_64"))]
fn best_level() -> Option<&'static str> {
    None
}
