//! The Scheme library: every primitive, by family.

pub mod bytes;
pub mod chars;
pub mod checks;
pub mod control;
pub mod errors;
pub mod exceptions;
pub mod format;
pub mod json;
pub mod pairs;
pub mod parameters;
pub mod paths;
pub mod ports;
pub mod promises;
pub mod regexps;
pub mod sequences;
pub mod streams;
pub mod strings;
pub mod structs;
pub mod symbols;
pub mod system;

use crate::primitive::Primitive;

/// The primitives of each family, under the heading that the manual gives it.
pub static FAMILIES: &[(&str, &[Primitive])] = &[
    ("Pairs and equality", pairs::PRIMITIVES),
    ("Structs", structs::PRIMITIVES),
    ("Sequences", sequences::PRIMITIVES),
    ("Promises and streams", promises::PRIMITIVES),
    ("Promises and streams", streams::PRIMITIVES),
    ("Control", control::PRIMITIVES),
    ("Errors", errors::PRIMITIVES),
    ("Exceptions", exceptions::PRIMITIVES),
    ("Tests", checks::PRIMITIVES),
    ("Parameters", parameters::PRIMITIVES),
    ("Characters", chars::PRIMITIVES),
    ("Strings", strings::PRIMITIVES),
    ("Comparing strings", strings::compare::PRIMITIVES),
    ("Searching strings", strings::search::PRIMITIVES),
    ("Symbols and keywords", symbols::PRIMITIVES),
    ("Byte strings", bytes::PRIMITIVES),
    ("Formatting", format::PRIMITIVES),
    ("Formatting", format::numbers::PRIMITIVES),
    ("Regular expressions", regexps::PRIMITIVES),
    ("Ports", ports::PRIMITIVES),
    ("Reading", ports::reading::PRIMITIVES),
    ("Writing", ports::writing::PRIMITIVES),
    ("Files", ports::files::PRIMITIVES),
    ("Paths", paths::PRIMITIVES),
    ("JSON", json::PRIMITIVES),
    ("The system", system::PRIMITIVES),
];

/// Every primitive.
pub fn primitives() -> impl Iterator<Item = &'static Primitive> {
    FAMILIES.iter().flat_map(|(_, family)| *family)
}
