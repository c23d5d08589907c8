//! Frees the cycles that local definitions make, which counting references cannot.
//!
//! ```text
//! (define steps (mem (lambda (n) … (steps (- n 1)))))      closure → cell of `steps` → closure
//! ```
//!
//! A value that is stored in the cell of a variable is a *suspect*. Now and then, all that the
//! suspects hold is traced. An object with more references than the trace has met is held from
//! outside, and lives, with all that it holds. The others are emptied. This is the trial deletion of
//! Bacon and Rajan, "Concurrent Cycle Collection in Reference Counted Systems".

mod holds;

use std::cell::RefCell;

use rustc_hash::FxHashMap;

pub(crate) use holds::{Holds, Visit, holds};

use crate::heap::prepare_thread;
use crate::search::steps;
use crate::value::Value;

/// A new suspect counts as this many steps of a search.
const STEPS_PER_SUSPECT: u64 = 64;

#[derive(Default)]
struct Suspects {
    values: Vec<Value>,
    /// The step at which the program will have done enough work to pay for tracing what lives.
    due: u64,
}

thread_local! {
    static SUSPECTS: RefCell<Suspects> = {
        prepare_thread();
        RefCell::default()
    };
}

/// Notes that `value` may have come to hold itself.
pub(crate) fn suspect(value: &Value) {
    if value.references().is_none() {
        return;
    }
    let ripe = SUSPECTS.with_borrow_mut(|Suspects { values, due }| {
        values.push(value.clone());
        *due = due.saturating_sub(STEPS_PER_SUSPECT);
        (*due <= steps()).then(|| std::mem::take(values))
    });
    let Some(ripe) = ripe else { return };
    let (survivors, live) = collect(ripe);
    SUSPECTS.with_borrow_mut(|suspects| {
        suspects.values.extend(survivors);
        suspects.due = steps() + live as u64;
    });
}

impl Drop for Suspects {
    fn drop(&mut self) {
        collect(std::mem::take(&mut self.values));
    }
}

/// Returns the `suspects` that live, and the number of objects that live with them.
fn collect(mut suspects: Vec<Value>) -> (Vec<Value>, usize) {
    let mut graph = Graph::default();
    suspects.drain(..).for_each(|suspect| _ = graph.node(&suspect));
    let count = graph.nodes.len();
    graph.trace();
    let live = graph.mark();
    for (index, Node { value, is_live, .. }) in graph.nodes.iter().enumerate() {
        if !is_live {
            value.let_go();
        } else if index < count {
            suspects.push(value.clone());
        }
    }
    (suspects, live)
}

#[derive(Default)]
struct Graph {
    nodes: Vec<Node>,
    by_address: FxHashMap<usize, usize>,
}

struct Node {
    value: Value,
    /// How many of its references are known: this one, and those of other nodes.
    known: u32,
    is_live: bool,
}

impl Graph {
    fn node(&mut self, value: &Value) -> &mut Node {
        let index = *self.by_address.entry(value.bits()).or_insert_with(|| {
            self.nodes.push(Node { value: value.clone(), known: 1, is_live: false });
            self.nodes.len() - 1
        });
        &mut self.nodes[index]
    }

    /// Adds all that the nodes hold.
    fn trace(&mut self) {
        let mut next = 0;
        while let Some(holder) = self.nodes.get(next).map(|node| node.value.clone()) {
            next += 1;
            holder.each_part(&mut |part| {
                if part.references().is_some() {
                    self.node(part).known += 1;
                }
            });
        }
    }

    /// Marks the nodes that live, and counts them.
    fn mark(&mut self) -> usize {
        let is_held_outside = |&index: &usize| {
            let Node { value, known, .. } = &self.nodes[index];
            value.references() != Some(*known)
        };
        let mut waiting: Vec<_> = (0..self.nodes.len()).filter(is_held_outside).collect();
        let mut count = 0;
        while let Some(index) = waiting.pop() {
            let node = &mut self.nodes[index];
            if !std::mem::replace(&mut node.is_live, true) {
                count += 1;
                node.value.each_part(&mut |part| waiting.extend(self.by_address.get(&part.bits())));
            }
        }
        count
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::Boxed;

    /// A list that holds `witness`, and itself through a box.
    fn knot(witness: &Value) -> Value {
        let cell = Value::boxed(Value::VOID);
        let list = Value::list([witness.clone(), cell.clone()]);
        cell.get::<Boxed>().unwrap().slot.set(list.clone());
        list
    }

    #[test]
    fn a_cycle_that_nothing_holds_is_freed() {
        let witness = Value::from("witness");
        assert!(collect(vec![knot(&witness), knot(&witness)]).0.is_empty());
        assert!(witness.is_unique());
    }

    #[test]
    fn a_cycle_stays_whole_while_any_part_is_held() {
        let witness = Value::from("witness");
        let list = knot(&witness);
        let cell = list.elements().last().unwrap().clone();
        let (survivors, _) = collect(vec![list]);
        assert!(cell.get::<Boxed>().unwrap().slot.get().is(&survivors[0]));
        drop(cell);
        collect(survivors);
        assert!(witness.is_unique());
    }
}
