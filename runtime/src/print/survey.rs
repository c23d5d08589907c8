//! What has to be known about a whole value before any of it is printed: whether it has a cycle,
//! and which parts of it cannot stand under a quote.

use rustc_hash::FxHashMap;

use super::form::{Shape, shape};
use crate::value::Value;

/// Facts about the compounds in a value, by their addresses.
#[derive(Default)]
pub(super) struct Survey {
    nodes: FxHashMap<usize, Node>,
    cyclic: bool,
}

struct Node {
    /// Keeps the address in use, whatever a custom writer changes.
    _value: Value,
    finished: bool,
    quotable: bool,
    /// Its place among the compounds that were met twice.
    label: Option<usize>,
}

struct Visit {
    address: usize,
    parts: std::vec::IntoIter<Value>,
    quotable: bool,
}

impl Survey {
    pub fn of(root: &Value) -> Self {
        let mut survey = Self::default();
        let mut path: Vec<Visit> = Vec::new();
        let mut labels = 0..;
        let mut next = Some(root.clone());
        loop {
            let quotable = match next {
                Some(value) => {
                    if let Some(node) = survey.nodes.get_mut(&value.bits()) {
                        survey.cyclic |= !node.finished;
                        node.label = node.label.or_else(|| labels.next());
                        node.quotable || !node.finished
                    } else {
                        path.extend(survey.enter(value));
                        true
                    }
                }
                None => path.pop().is_none_or(|visit| survey.leave(&visit)),
            };
            let Some(visit) = path.last_mut() else { return survey };
            visit.quotable &= quotable;
            next = visit.parts.next();
        }
    }

    fn enter(&mut self, value: Value) -> Option<Visit> {
        let (shape, parts) = shape(&value)?;
        let quotable = !matches!(shape, Shape::Set(_) | Shape::Struct { prefab: false, .. });
        let address = value.bits();
        self.nodes.insert(address, Node { _value: value, finished: false, quotable, label: None });
        Some(Visit { address, parts: parts.into_iter(), quotable })
    }

    fn leave(&mut self, visit: &Visit) -> bool {
        self.nodes
            .entry(visit.address)
            .and_modify(|node| (node.finished, node.quotable) = (true, visit.quotable));
        visit.quotable
    }

    /// Whether `print` shows `value` after a quote, rather than as a call of its constructor.
    pub fn is_quotable(&self, value: &Value) -> bool {
        self.nodes.get(&value.bits()).is_none_or(|node| node.quotable)
    }

    /// The `n` of `#n=`. Sharing is shown only in a value that has a cycle.
    pub fn label(&self, value: &Value) -> Option<usize> {
        if self.cyclic { self.nodes.get(&value.bits())?.label } else { None }
    }
}
