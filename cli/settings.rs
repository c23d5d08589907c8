//! The flags of `rksc run` that the program itself obeys. Each sets an environment variable.

use clap::Args;
use clap::builder::TypedValueParser;
use ranked_runtime::settings::{JSON, MAX_MEMORY, MAX_RANK, PROBABILITIES, Setting, TIMEOUT, TOP};

/// What a program prints, and how much it may spend.
#[derive(Args)]
pub struct Settings {
    /// Print each row of a ranking as one line of JSON
    #[arg(long)]
    json: bool,
    /// Show each row's probability beside its rank
    #[arg(long)]
    pub probabilities: bool,
    /// Show at most N rows of each top-level ranking [default: 10]
    #[arg(long, value_name = "N", value_parser = checked(&TOP))]
    top: Option<String>,
    /// Show the rows of each top-level ranking up to rank R
    #[arg(long, value_name = "R", value_parser = checked(&MAX_RANK))]
    max_rank: Option<String>,
    /// Stop after this long, such as 30, 500ms or 10m; compiling does not count
    #[arg(long, value_name = "TIME", value_parser = checked(&TIMEOUT))]
    timeout: Option<String>,
    /// Stop at this much memory, such as 500M or 2G [default: 3/4 of what is free]
    #[arg(long, value_name = "SIZE", value_parser = checked(&MAX_MEMORY))]
    max_memory: Option<String>,
}

impl Settings {
    /// The variables to set, with their values.
    pub fn variables(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let all = [
            (JSON.variable, self.json.then_some("1")),
            (PROBABILITIES.variable, self.probabilities.then_some("1")),
            (TOP.variable, self.top.as_deref()),
            (MAX_RANK.variable, self.max_rank.as_deref()),
            (TIMEOUT.variable, self.timeout.as_deref()),
            (MAX_MEMORY.variable, self.max_memory.as_deref()),
        ];
        all.into_iter().filter_map(|(variable, value)| Some((variable, value?)))
    }
}

/// Keeps the text as it is, but refuses what the program would, before it is compiled.
fn checked<T: 'static>(setting: &'static Setting<T>) -> impl TypedValueParser<Value = String> {
    move |text: &str| setting.parse(text).map(|_| text.to_owned())
}
