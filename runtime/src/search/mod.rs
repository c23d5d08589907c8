//! The best-first search: it runs [blocks](crate::graph) and delivers their values lazily, least
//! surprising first.
//!
//! - One agenda, ordered by rank, holds all that is still to do (`agenda`, `engine`).
//! - Two arrivals at one block with the same live variables have the same future, so the later is
//!   dropped. If they differ only in what is *carried* to the answer and never inspected, the later
//!   is parked until the first has led to an answer (`merge`, `trail`).
//! - A call that is not a tail call is looked up in a table (`tables`).
//! - A form that normalises has an agenda of its own, which its consumers drive (`scopes`).
//! - A ranking with several owners is searched once and keeps its answers (`shared`, `cursors`).
//! - What impure code has done is noted for the other evaluators (`journal`).
//! - `limit` has a search or a scope of its own (`limits`).
//! - A search notices when data changes under it, or is told apart (`changes`).
//! - On request, tasks record their exceptions and tests their verdicts (`history`, `verdicts`).

mod agenda;
mod changes;
pub mod combinators;
mod cont;
mod cursors;
mod cycles;
mod draws;
mod engine;
mod gauges;
mod history;
mod journal;
mod limits;
mod merge;
mod pace;
mod race;
mod scopes;
mod shared;
pub(crate) mod stats;
mod steps;
mod tables;
pub(crate) mod thresholds;
mod trail;
mod verdicts;
pub(crate) mod world;

use cont::Cont;
pub(crate) use cont::Frame;
use engine::Search;
pub(crate) use history::{Event, History};
pub(crate) use journal::expect_sums;
pub use pace::with_watch;
pub(crate) use pace::{on_pulse, spend, steps};
pub(crate) use shared::Memo;
pub use shared::{Row, Shared};
pub(crate) use thresholds::are_tiny;
pub(crate) use verdicts::Verdict;
