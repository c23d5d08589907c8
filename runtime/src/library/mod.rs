//! The Scheme library: every primitive, by family.

pub mod pairs;
pub mod parameters;

use crate::primitive::Primitive;

/// The primitives of each family, under the heading that the manual gives it.
pub static FAMILIES: &[(&str, &[Primitive])] =
    &[("Pairs and equality", pairs::PRIMITIVES), ("Parameters", parameters::PRIMITIVES)];

/// Every primitive.
pub fn primitives() -> impl Iterator<Item = &'static Primitive> {
    FAMILIES.iter().flat_map(|(_, family)| *family)
}
