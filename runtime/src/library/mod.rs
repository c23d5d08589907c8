//! The Scheme library: every primitive, by family.

pub mod booleans;
pub mod boxes;
pub mod bytes;
mod callbacks;
pub mod chars;
pub mod checks;
pub mod control;
pub mod csv;
pub mod dates;
pub mod dicts;
pub mod distributions;
mod document;
pub mod errors;
pub mod exceptions;
pub mod explanations;
pub mod format;
pub mod guards;
pub mod json;
pub(crate) mod listing;
pub mod lists;
pub mod networks;
pub mod numbers;
pub mod numerals;
pub mod pairs;
pub mod parameters;
pub mod paths;
pub mod ports;
pub mod probabilities;
pub mod procedures;
pub mod promises;
pub mod random;
pub mod rankings;
pub mod regexps;
pub mod sampling;
pub mod sequences;
pub mod server;
pub mod sets;
pub mod streams;
pub mod strings;
pub mod structs;
pub mod symbols;
pub mod system;
pub mod tables;
pub mod vectors;

use crate::primitive::Primitive;

/// The primitives of each family, under the heading that the manual gives it.
pub static FAMILIES: &[(&str, &[Primitive])] = &[
    ("Questions about rankings", rankings::PRIMITIVES),
    ("Questions about rankings", explanations::PRIMITIVES),
    ("Questions about probabilities", probabilities::PRIMITIVES),
    ("Distributions", distributions::PRIMITIVES),
    ("Approximate questions", sampling::PRIMITIVES),
    ("Pairs and equality", pairs::PRIMITIVES),
    ("Booleans", booleans::PRIMITIVES),
    ("Procedures", procedures::PRIMITIVES),
    ("Structs", structs::PRIMITIVES),
    ("Sequences", sequences::PRIMITIVES),
    ("Promises and streams", promises::PRIMITIVES),
    ("Promises and streams", streams::PRIMITIVES),
    ("Control", control::PRIMITIVES),
    ("Control", guards::PRIMITIVES),
    ("Errors", errors::PRIMITIVES),
    ("Exceptions", exceptions::PRIMITIVES),
    ("Tests", checks::PRIMITIVES),
    ("Numbers", numbers::arithmetic::PRIMITIVES),
    ("Numbers", numbers::classes::PRIMITIVES),
    ("Numbers", numbers::conversions::PRIMITIVES),
    ("Numbers", numbers::functions::PRIMITIVES),
    ("Numbers", numbers::bitwise::PRIMITIVES),
    ("Numbers", numerals::PRIMITIVES),
    ("Random numbers", random::PRIMITIVES),
    ("Lists", lists::compositions::PRIMITIVES),
    ("Lists", lists::building::PRIMITIVES),
    ("Lists", lists::slices::PRIMITIVES),
    ("Lists", lists::search::PRIMITIVES),
    ("Lists", lists::mapping::PRIMITIVES),
    ("Lists", lists::ordering::PRIMITIVES),
    ("Lists", lists::combinations::PRIMITIVES),
    ("Vectors and boxes", vectors::PRIMITIVES),
    ("Vectors and boxes", boxes::PRIMITIVES),
    ("Hash tables", tables::PRIMITIVES),
    ("Sets", sets::PRIMITIVES),
    ("Dictionaries", dicts::PRIMITIVES),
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
    ("The server", server::PRIMITIVES),
    ("Tables and networks in files", csv::PRIMITIVES),
    ("Tables and networks in files", networks::PRIMITIVES),
    ("Dates", dates::PRIMITIVES),
    ("The system", system::PRIMITIVES),
];

/// Every primitive.
pub fn primitives() -> impl Iterator<Item = &'static Primitive> {
    FAMILIES.iter().flat_map(|(_, family)| *family)
}
