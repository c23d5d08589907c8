//! Struct types.

use super::{Gc, Value};

/// The type that one evaluation of a `struct` form makes.
pub struct StructType {
    /// The name that it prints with.
    pub name: Box<str>,
    /// The type that it extends.
    pub parent: Option<Gc<StructType>>,
    /// For each field, the parent's first, whether it is mutable and so kept in a box.
    pub mutable: Box<[bool]>,
    /// Whether `equal?` and printing look at the fields.
    pub transparent: bool,
    /// Whether it was declared `#:prefab`.
    pub prefab: bool,
    /// The procedure given as `prop:custom-write`.
    pub writer: Option<Value>,
}

impl Value {
    /// The fields, if this is an instance of `wanted` or of a type that extends it.
    #[inline]
    pub fn instance_of(&self, wanted: &Self) -> Option<&[Self]> {
        let instance = self.as_gc::<Gc<StructType>>()?;
        let mut found: &Gc<StructType> = instance;
        while !found.as_value().is(wanted) {
            found = found.parent.as_ref()?;
        }
        Some(instance.fields())
    }
}
