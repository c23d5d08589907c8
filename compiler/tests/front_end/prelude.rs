//! The prelude is expanded lazily, so its mistakes would otherwise wait for a user.

use std::collections::HashSet;

use ranked_compiler::expand::{Entry, manual};
use ranked_runtime::library::primitives;

use crate::expand;

fn entries() -> impl Iterator<Item = Entry> {
    manual().into_iter().flat_map(|chapter| chapter.entries)
}

#[test]
fn every_public_definition_expands() {
    let names: Vec<_> = entries().map(|entry| entry.name).collect();
    assert_eq!(expand(&format!("(provide {})", names.join(" "))).err(), None);
}

#[test]
fn every_public_definition_is_documented() {
    let bare: Vec<_> =
        entries().filter(|entry| entry.documentation.is_empty()).map(|entry| entry.name).collect();
    assert_eq!(bare, [""; 0]);
}

#[test]
fn no_name_is_built_in_twice() {
    let mut seen = HashSet::new();
    let names =
        entries().map(|entry| entry.name).chain(primitives().flat_map(|each| each.names.iter().copied()));
    let repeated: Vec<_> = names.filter(|name| !seen.insert(*name)).collect();
    assert_eq!(repeated, [""; 0]);
}
