//! Rust names for Scheme names: as alike as they can be, and never the same for two.

use proc_macro2::{Ident, Span};
use rustc_hash::{FxHashMap, FxHashSet};

/// Rust's keywords, and the names that generated code uses for itself.
const RESERVED: &str = "abstract as async await become box break const continue crate do dyn else enum extern false final \
    fn for gen if impl in let loop macro match mod move mut override priv pub ref return self static struct super trait \
    true try type typeof unsafe unsized use virtual where while yield \
    rt library main start steps state slot set_slot fix_slot fixed slots captured arguments more";

/// The names that are taken in one scope.
#[derive(Default)]
pub(super) struct Names<'a> {
    outer: Option<&'a Names<'a>>,
    taken: FxHashSet<String>,
    /// The last number that was tried after each stem.
    numbers: FxHashMap<String, u32>,
}

impl<'a> Names<'a> {
    pub(super) fn top() -> Self {
        Self { taken: RESERVED.split_whitespace().map(str::to_owned).collect(), ..Self::default() }
    }

    pub(super) fn inside(outer: &'a Self) -> Self {
        Self { outer: Some(outer), ..Self::default() }
    }

    /// A new name in snake case.
    pub(super) fn fresh(&mut self, scheme: &str) -> Ident {
        let stem = snake_case(scheme);
        let mut name = stem.clone();
        while self.outer.is_some_and(|outer| outer.taken.contains(&name)) || !self.taken.insert(name.clone())
        {
            let number = self.numbers.entry(stem.clone()).or_insert(1);
            *number += 1;
            name = format!("{stem}_{number}");
        }
        Ident::new(&name, Span::call_site())
    }

    /// A new name for a constant or a static.
    pub(super) fn fresh_upper(&mut self, scheme: &str) -> Ident {
        upper(&self.fresh(scheme))
    }
}

/// The same name in capitals.
pub(super) fn upper(name: &Ident) -> Ident {
    Ident::new(&name.to_string().to_uppercase(), name.span())
}

/// `string->list` is `string_to_list`, and `safe?` is `is_safe`.
fn snake_case(scheme: &str) -> String {
    let spelt = scheme.strip_suffix('?').map_or_else(|| scheme.to_owned(), |stem| format!("is-{stem}"));
    let spelt = spelt.replace("->", "-to-").to_ascii_lowercase();
    let words: Vec<_> =
        spelt.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let name = words.join("_");
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name } else { format!("v{name}") }
}
