//! What every evaluator works on: compiled ranked code, and the states that it leads to.
//!
//! The compiler cuts ranked code into [`Block`]s in continuation-passing style. A block with the
//! values of its live variables is a [`State`], a node of the model's graph. To run it is to learn
//! its edges: the [`Step`]s that it takes, each with a [`Weight`], and the [`End`] that it comes to.
//! A block knows nothing of who runs it, so one model can be searched, summed, grounded or sampled.
//!
//! Two states have the same future if they agree on what the code inspects ([`demand`], `plan`).
//! A test for equality with known data is applied as soon as a part is known (`wanted`).

mod block;
mod categorical;
mod counts;
pub mod demand;
mod distribution;
mod path;
pub(crate) mod plan;
mod rank;
mod reach;
mod steps;
pub(crate) mod wanted;
mod weight;

pub use block::{Binding, Block, Plans, Purity, Run, Site, State, Uses};
pub use categorical::{Categorical, Support};
pub use counts::Count;
pub use distribution::{Continuous, Distribution, Outcomes};
pub use rank::Rank;
pub use reach::{Reach, Twin};
pub use steps::{Arm, End, Step, Steps};
pub use wanted::{Fact, Known};
pub use weight::{Measure, Probability, Weight};
