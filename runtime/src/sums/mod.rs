//! Exact sums: the weight of all the runs that give each value, for any model.
//!
//! The [blocks](crate::graph) of a ranking are run into a graph, which is then solved.
//!
//! - Runs that agree on all that will still be read meet at one node (`explorer`, `frames`, `habits`).
//! - A call is explored once for all its callers (`calls`, `tables`), and freed when it is finished (`dives`).
//! - A world forgets what is never read again (`worlds`), and which object is which (`symmetry`).
//! - The heaviest runs go first (`frontier`, `draws`), and the rest bound the error (`tally`,
//!   `rounds`, `evaluator`), so a model may be infinite.
//! - The graph is a system of equations (`equations`), whose cycles have a least solution (`cycles`,
//!   `elimination`), in numbers that do not underflow (`wide`).
//! - With the greatest weight in place of the sum, the same graph gives ranks (`optimum`).

mod calls;
mod cycles;
mod dives;
mod draws;
mod elimination;
mod equations;
mod evaluator;
mod explorer;
mod frames;
mod frontier;
mod habits;
mod optimum;
mod rounds;
mod symmetry;
mod tables;
mod tally;
mod wide;
mod worlds;

pub(crate) use evaluator::{Goal, Sums};
pub(crate) use optimum::Optimum;
pub(crate) use symmetry::note_labels_seen;
pub(crate) use tally::Tally;
pub(crate) use wide::Wide;
