//! Unknown objects, as the prelude lays them out.
//!
//! An object is a struct of a type, origins and a label. Those that differ only in their label form
//! a *pool*, and are interchangeable. The prelude describes a pool by its last object, whose label
//! is the size, and keeps that size in the world variable `(type . origins)`.

use crate::value::{Gc, StructType, Value};

/// Interchangeable objects, by the last of them.
#[derive(Clone, Copy)]
pub(super) struct Pool<'a>(pub(super) &'a Value);

/// The pools that one choice picks from. None is empty.
#[derive(Clone, PartialEq)]
pub(super) struct Pools {
    pub(super) list: Value,
    /// Whether a label is only a name, which may be above the size.
    pub(super) are_abstract: bool,
}

fn parts(object: &Value) -> Option<(&Gc<StructType>, &[Value; 3])> {
    let record = object.as_gc::<Gc<StructType>>()?;
    Some((record, record.fields().try_into().ok()?))
}

/// The number that tells an object from the others of its pool. A guaranteed object has none.
pub(super) fn label(object: &Value) -> Option<usize> {
    parts(object).filter(|(kind, _)| &*kind.name == "#%object")?.1[2].as_small()?.try_into().ok()
}

impl<'a> Pool<'a> {
    fn fields(self) -> &'a [Value; 3] {
        parts(self.0).expect("a pool is described by an object").1
    }

    pub(super) fn object_type(self) -> &'a Value {
        &self.fields()[0]
    }

    /// The world variable that holds its size, which also serves as its name.
    pub(super) fn key(self) -> Value {
        let [object_type, origins, _] = self.fields();
        Value::cons(object_type.clone(), origins.clone())
    }

    pub(super) fn size(self) -> usize {
        self.fields()[2].as_small().map_or(0, |size| size as usize)
    }

    pub(super) fn labelled(self, label: usize) -> Value {
        let (kind, [object_type, origins, _]) = parts(self.0).expect("a pool is described by an object");
        Gc::record(kind.clone(), [object_type.clone(), origins.clone(), label.into()]).into()
    }

    /// The list of its objects.
    pub(super) fn members(self) -> Value {
        Value::list((1..=self.size()).map(|label| self.labelled(label)))
    }

    pub(super) fn holds(self, object: &Value) -> bool {
        parts(object)
            .is_some_and(|(_, fields)| fields[..2] == self.fields()[..2] && fields[2].as_small().is_some())
    }
}

impl Pools {
    pub(super) fn iter(&self) -> impl Iterator<Item = Pool<'_>> {
        self.list.elements().map(Pool)
    }

    pub(super) fn total(&self) -> usize {
        self.iter().map(Pool::size).sum()
    }

    /// The pool of the individual at `index`, and its place there.
    pub(super) fn individual(&self, mut index: usize) -> (Pool<'_>, usize) {
        for pool in self.iter() {
            match index.checked_sub(pool.size()) {
                Some(further) => index = further,
                None => return (pool, index),
            }
        }
        unreachable!("the index is below the total")
    }

    pub(super) fn of(&self, object: &Value) -> Option<Pool<'_>> {
        self.iter().find(|pool| pool.holds(object))
    }

    pub(super) fn offers(&self, object: &Value) -> bool {
        self.of(object).is_some_and(|pool| self.are_abstract || Pool(object).size() <= pool.size())
    }
}
