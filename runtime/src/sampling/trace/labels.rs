//! The answer of a trace in; the same with its objects labelled as an exact question would, out.
//!
//! A chain gives labels out as it goes, and a run does so in the order in which it meets the objects.
//!
//! ```text
//! (Ball#17 Ball#4 Ball#17)   →   (Ball#1 Ball#2 Ball#1)
//! ```

use rustc_hash::FxHashMap;

use super::{Ending, Trace};
use crate::raise::Result;
use crate::sampling::law::Law;
use crate::sampling::objects::{Pool, label};
use crate::stack::check_stack;
use crate::value::{Gc, Value, View};

impl Trace {
    /// `answer` with new labels, unless it has no objects.
    pub(super) fn relabelled(&mut self, answer: &Value) -> Result<Option<Value>> {
        self.shows_objects =
            self.census.has_objects() && map_objects(answer, &|object| Some(object.clone()))?.is_some();
        if !self.shows_objects {
            return Ok(None);
        }
        let (mut names, mut met) =
            (FxHashMap::<Value, Value>::default(), FxHashMap::<Value, usize>::default());
        for id in self.in_order() {
            let node = &self.nodes[id];
            let objects = match (&node.choice, &node.end) {
                (Some(choice), _) if matches!(choice.law, Law::Objects(_)) => {
                    Value::list([choice.outcome.clone()])
                }
                (_, Ending::Lists(last)) => Pool(last).members(),
                _ => continue,
            };
            for object in objects.elements() {
                if !names.contains_key(object) {
                    let count = met.entry(Pool(object).key()).or_default();
                    *count += 1;
                    // Its origins have been met before it.
                    let like = map_parts(object, &|origin| names.get(origin).cloned())?;
                    names.insert(object.clone(), Pool(like.as_ref().unwrap_or(object)).labelled(*count));
                }
            }
        }
        map_objects(answer, &|object| names.get(object).cloned())
    }
}

type Rename<'a> = &'a dyn Fn(&Value) -> Option<Value>;

/// `value` with the objects in its lists, vectors and transparent structs renamed, unless none is.
fn map_objects(value: &Value, rename: Rename) -> Result<Option<Value>> {
    if label(value).is_some() { Ok(rename(value)) } else { map_parts(value, rename) }
}

fn map_parts(value: &Value, rename: Rename) -> Result<Option<Value>> {
    let view = value.view();
    let mut parts: Vec<_> = match &view {
        View::Pair(_) => {
            let mut elements = value.elements();
            let front: Vec<_> = elements.by_ref().cloned().collect();
            front.into_iter().chain([elements.rest().clone()]).collect()
        }
        View::Vector(vector) => vector.iter().collect(),
        View::Struct(instance) if instance.head.transparent => instance.fields.to_vec(),
        _ => return Ok(None),
    };
    check_stack()?;
    let mut has_changed = false;
    for part in &mut parts {
        if let Some(renamed) = map_objects(part, rename)? {
            (*part, has_changed) = (renamed, true);
        }
    }
    Ok(has_changed.then(|| match view {
        View::Struct(instance) => Gc::record(instance.head.clone(), parts).into(),
        View::Vector(_) => Value::vector(parts),
        _ => parts.into_iter().rev().reduce(|rest, part| Value::cons(part, rest)).expect("a pair has parts"),
    }))
}
