//! The search: it runs compiled R-expressions and delivers their values, least surprising first.
//!
//! The compiler cuts ranked code into [`Block`]s in continuation-passing style. A block never
//! returns a value. It ends in one of the *steps* of [`Search`]: it gives a value to its
//! continuation, puts an arm on the agenda for later, or goes on to another block.
//!
//! - One agenda, ordered by rank, holds all that is still to do (`agenda`, `engine`).
//! - Two arrivals at one block with the same live variables have the same future, so the later is
//!   dropped. If they differ only in what is *carried* to the answer and never inspected, the later
//!   is parked until the first has led to an answer (`merge`, `plan`, [`demand`], `trail`).
//! - A call that is not a tail call is looked up in a table (`tables`).
//! - A test for equality with known data is applied as soon as a part is known (`wanted`).
//! - A form that normalises has an agenda of its own, which its consumers drive (`scopes`).
//! - A ranking with several owners is searched once and keeps its answers (`shared`, `cursors`).
//! - On request, tasks record their exceptions and tests their verdicts (`history`, `verdicts`).

mod agenda;
pub mod combinators;
mod cursors;
mod cycles;
pub mod demand;
mod engine;
mod gauges;
mod history;
mod merge;
mod pace;
mod path;
mod plan;
mod rank;
mod scopes;
mod shared;
mod state;
pub(crate) mod stats;
mod steps;
mod tables;
mod trail;
mod verdicts;
mod wanted;
mod world;

pub use engine::Search;
pub(crate) use history::{Event, History};
pub use pace::with_watch;
pub(crate) use pace::{on_pulse, steps};
pub use rank::Rank;
pub(crate) use shared::Memo;
pub use shared::{Row, Shared};
pub(crate) use state::Frame;
pub use state::{Block, Cont, Plans, Purity, State};
pub(crate) use verdicts::Verdict;
pub use wanted::{Fact, Known};
