//! Struct types.

use std::cell::{OnceCell, RefCell};

use super::{Boxed, Gc, Value};
use crate::heap::prepare_thread;

/// The type that one evaluation of a `struct` form makes.
pub struct StructType {
    /// The name that it prints with.
    pub name: Box<str>,
    /// The type that it extends.
    pub parent: Option<Gc<StructType>>,
    /// For each field, the parent's first, whether it is mutable and so kept in a box.
    pub mutable: Box<[bool]>,
    /// The symbols that name the fields, the parent's first. Only a `struct` form gives them.
    pub field_names: OnceCell<Box<[Value]>>,
    /// Whether `equal?` and printing look at the fields.
    pub transparent: bool,
    /// Whether it was declared `#:prefab`.
    pub prefab: bool,
    /// The procedure given as `prop:custom-write`.
    pub writer: Option<Value>,
}

thread_local! {
    static PREFABS: RefCell<Vec<Gc<StructType>>> = const { RefCell::new(Vec::new()) };
}

impl StructType {
    /// A transparent type that adds `fields` immutable fields to those of its parent.
    pub fn plain(name: &str, parent: Option<Gc<Self>>, fields: usize) -> Self {
        let inherited = parent.iter().flat_map(|parent| &parent.mutable).copied();
        let mutable = inherited.chain(std::iter::repeat_n(false, fields)).collect();
        let (name, field_names) = (name.into(), OnceCell::new());
        Self { name, parent, mutable, field_names, transparent: true, prefab: false, writer: None }
    }

    /// What the `fields` of an instance hold, without the boxes of the mutable ones.
    pub fn contents<'a>(&'a self, fields: &'a [Value]) -> impl DoubleEndedIterator<Item = Value> + 'a {
        fields.iter().zip(&self.mutable).map(|(field, &mutable)| match field.get::<Boxed>() {
            Some(boxed) if mutable => boxed.slot.get(),
            _ => field.clone(),
        })
    }

    /// The one prefab type with this name, parent and fields.
    pub fn into_prefab(self) -> Gc<Self> {
        let key = |of: &Self| of.parent.as_ref().map(|parent| parent.as_value().bits());
        let same = |known: &&Gc<Self>| {
            known.name == self.name && known.mutable == self.mutable && key(known) == key(&self)
        };
        prepare_thread();
        PREFABS.with_borrow(|prefabs| prefabs.iter().find(same).cloned()).unwrap_or_else(|| {
            let made = Gc::new(Self { prefab: true, ..self });
            PREFABS.with_borrow_mut(|prefabs| prefabs.push(made.clone()));
            made
        })
    }
}

impl Value {
    /// An instance of the prefab type that is written `#s(name field …)`.
    pub fn prefab(name: &str, fields: Vec<Self>) -> Self {
        Gc::record(StructType::plain(name, None, fields.len()).into_prefab(), fields).into()
    }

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
