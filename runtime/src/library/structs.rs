//! What the `struct` form expands to, and reflection on instances.

use std::cell::OnceCell;

use crate::primitive::{Rest, arguments, primitives};
use crate::raise::{Raise, Result};
use crate::value::{Gc, List, StructType, Symbol, Value};

/// An instance of a struct type.
type Instance = Gc<Gc<StructType>>;

arguments! {
    &'a Gc<StructType>: "struct-type?" => |value| value.as_gc();
}

#[inline]
fn instantiate(struct_type: &Gc<StructType>, fields: Rest) -> Value {
    Gc::record(struct_type.clone(), fields.iter().copied().cloned()).into()
}

#[cold]
fn not_an_instance(struct_type: &Value, given: &Value, accessor: &Value) -> Raise {
    let name = struct_type.get::<StructType>().map_or("struct", |wanted| &wanted.name);
    Raise::contract(&format!("{name}?"), given).within(&accessor.to_string())
}

fn as_transparent(value: &Value) -> Option<&Instance> {
    value.as_gc::<Gc<StructType>>().filter(|instance| instance.transparent)
}

primitives!(
    /// A type. `fields` has `(name . mutable?)` for each field that it adds, and `kind` is `opaque`,
    /// `transparent` or `prefab`. `parent` and `writer` may be `#f`.
    #[scheme("#%make-struct-type", Impure)]
    fn make_struct_type(name: &Symbol, parent: &Value, fields: List, kind: &Symbol, writer: &Value) -> Value {
        let parent = parent.as_gc::<StructType>().cloned();
        let (names, mutable): (Vec<_>, Vec<_>) = fields
            .into_iter()
            .filter_map(Value::as_pair)
            .map(|field| (field.car.clone(), field.cdr.is_true()))
            .unzip();
        let inherited_names =
            parent.as_ref().map_or(Some(&[][..]), |it| it.field_names.get().map(|it| &**it));
        let names = inherited_names.map(|inherited| [inherited, &names].concat());
        let inherited = parent.iter().flat_map(|parent| &parent.mutable).copied();
        let made = StructType {
            name: name.0.clone(),
            mutable: inherited.chain(mutable).collect(),
            field_names: OnceCell::new(),
            transparent: &*kind.0 != "opaque" && parent.as_ref().is_none_or(|parent| parent.transparent),
            prefab: false,
            writer: writer.is_true().then(|| writer.clone()),
            parent,
        };
        let made = if &*kind.0 == "prefab" { made.into_prefab() } else { Gc::new(made) };
        // A prefab type may be older than this form, and may have been named by another.
        if let Some(names) = names {
            made.field_names.get_or_init(|| names.into());
        }
        made.into()
    }

    /// An instance of a transparent type. A mutable field is given in its box.
    #[scheme("#%struct-new", Pure, Not)]
    #[inline]
    fn struct_new(struct_type: &Gc<StructType>, fields: Rest) -> Value {
        instantiate(struct_type, fields)
    }

    /// An instance of an opaque type, which has an identity of its own.
    #[scheme("#%opaque-struct-new", Impure)]
    #[inline]
    fn opaque_struct_new(struct_type: &Gc<StructType>, fields: Rest) -> Value {
        instantiate(struct_type, fields)
    }

    /// Whether `value` is an instance of the type, or of one that extends it.
    #[scheme("#%struct-is?", Pure, Top)]
    #[inline]
    fn struct_is(struct_type: &Value, value: &Value) -> bool {
        value.instance_of(struct_type).is_some()
    }

    /// A field of an instance of the type. An error is reported as one of `accessor`.
    #[scheme("#%struct-ref", Pure, Top)]
    #[inline]
    fn struct_ref(struct_type: &Value, instance: &Value, index: usize, accessor: &Value) -> Result {
        let field = instance.instance_of(struct_type).and_then(|fields| fields.get(index));
        field.cloned().ok_or_else(|| not_an_instance(struct_type, instance, accessor))
    }

    /// Whether `value` is an instance of a transparent or prefab struct type.
    #[scheme("struct?", Pure)]
    fn is_struct(value: &Value) -> bool {
        as_transparent(value).is_some()
    }

    /// Whether `value` is a struct type, such as `struct:point`.
    #[scheme("struct-type?", Pure)]
    fn is_struct_type(value: &Value) -> bool {
        value.get::<StructType>().is_some()
    }

    /// A vector of the symbol `struct:name` and the fields, or `...` if they are hidden.
    #[scheme("struct->vector", Makes(Vectors))]
    fn struct_to_vector(value: &Value) -> Result {
        let instance: &Instance = value.as_gc().ok_or_else(|| Raise::contract("struct?", value))?;
        let mut elements = vec![Value::symbol(&format!("struct:{}", instance.name))];
        if instance.transparent {
            elements.extend(instance.contents(instance.fields()));
        } else {
            elements.push(Value::symbol("..."));
        }
        Ok(Value::vector(elements))
    }

    /// A list of the fields of a transparent or prefab struct.
    #[scheme("struct->list", Pure)]
    fn struct_to_list(value: &Value) -> Result {
        let instance = as_transparent(value).ok_or_else(|| Raise::contract("struct?", value))?;
        Ok(Value::list(instance.contents(instance.fields())))
    }

    /// An instance of the immutable prefab type that has this name and this many fields.
    #[scheme("make-prefab-struct", Pure)]
    fn make_prefab_struct(name: &Symbol, fields: Rest) -> Value {
        Value::prefab(&name.0, fields.iter().copied().cloned().collect())
    }

    /// The name of the type if `value` is a prefab struct, and otherwise `#f`.
    #[scheme("prefab-struct-key", Pure)]
    fn prefab_struct_key(value: &Value) -> Value {
        let prefab = as_transparent(value).filter(|instance| instance.prefab);
        prefab.map_or(Value::FALSE, |instance| Value::symbol(&instance.name))
    }
);
