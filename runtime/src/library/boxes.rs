//! Boxes.

use crate::primitive::{arguments, primitives};
use crate::value::{Boxed, Slot, Value};

/// A box that may be changed.
struct Mutable<'a>(&'a Boxed);

arguments! {
    &'a Boxed: "box?" => |value| value.get();
    Mutable<'a>: "(and/c box? (not/c immutable?))" => |value| {
        value.get::<Boxed>().filter(|boxed| boxed.mutable).map(Mutable)
    };
}

primitives!(
    /// Whether `value` is a box.
    #[scheme("box?", Pure)]
    #[inline]
    fn is_box(value: &Value) -> bool {
        value.get::<Boxed>().is_some()
    }

    /// A new mutable box that holds `content`.
    #[scheme("box", Makes(Boxes))]
    #[inline]
    fn make_box(content: &Value) -> Value {
        Value::boxed(content.clone())
    }

    /// An immutable box that holds `content`.
    #[scheme("box-immutable", Pure)]
    fn box_immutable(content: &Value) -> Value {
        Value::new(Boxed { slot: Slot::new(content.clone()), mutable: false })
    }

    /// What `boxed` holds.
    #[scheme("unbox", Pure)]
    #[inline]
    fn unbox(boxed: &Boxed) -> Value {
        boxed.slot.get()
    }

    /// Replaces what `boxed` holds.
    #[scheme("set-box!", Changes(Boxes))]
    #[inline]
    fn set_box(boxed: Mutable, content: &Value) {
        boxed.0.slot.set(content.clone());
    }
);
