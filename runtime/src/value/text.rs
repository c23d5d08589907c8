//! Strings, symbols and keywords.

use std::cell::{Ref, RefCell};
use std::hash::BuildHasher;
use std::thread::LocalKey;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::{Gc, Object, Value};
use crate::heap::prepare_thread;

/// A string, indexed by code point.
pub struct Str {
    /// The characters. They are borrowed mutably only for the moment of a `string-set!`.
    pub chars: RefCell<Box<[char]>>,
    /// Whether `string-set!` is allowed.
    pub mutable: bool,
}

impl Str {
    /// The characters.
    #[inline]
    pub fn chars(&self) -> Ref<'_, [char]> {
        Ref::map(self.chars.borrow(), |chars| &**chars)
    }

    /// The characters as Rust text.
    pub fn text(&self) -> String {
        self.chars().iter().collect()
    }
}

/// A symbol.
pub struct Symbol(pub Box<str>);

/// A keyword, without its `#:`.
pub struct Keyword(pub Box<str>);

thread_local! {
    static SYMBOLS: RefCell<HashTable<Gc<Symbol>>> = const { RefCell::new(HashTable::new()) };
    static KEYWORDS: RefCell<HashTable<Gc<Keyword>>> = const { RefCell::new(HashTable::new()) };
}

impl Value {
    /// A new mutable string.
    pub fn string(chars: impl IntoIterator<Item = char>) -> Self {
        Self::new(Str { chars: RefCell::new(chars.into_iter().collect()), mutable: true })
    }

    /// The one symbol with this name.
    pub fn symbol(name: &str) -> Self {
        intern(&SYMBOLS, name, Symbol, |symbol| &symbol.0)
    }

    /// The one keyword with this name.
    pub fn keyword(name: &str) -> Self {
        intern(&KEYWORDS, name, Keyword, |keyword| &keyword.0)
    }

    /// The name, if this is a symbol.
    pub fn as_symbol(&self) -> Option<&str> {
        self.get::<Symbol>().map(|symbol| &*symbol.0)
    }
}

fn intern<T: Object>(
    table: &'static LocalKey<RefCell<HashTable<Gc<T>>>>,
    name: &str,
    make: impl Fn(Box<str>) -> T,
    name_of: impl Fn(&T) -> &str,
) -> Value {
    prepare_thread();
    table.with_borrow_mut(|table| {
        let hash = FxBuildHasher.hash_one(name);
        if let Some(known) = table.find(hash, |entry| name_of(entry) == name) {
            return known.clone().into();
        }
        let rehash = |entry: &Gc<T>| FxBuildHasher.hash_one(name_of(entry));
        if table.len() == table.capacity() {
            // Forget the names that only the table holds, so that a long-lived host stays small.
            table.retain(|entry| !entry.as_value().is_unique());
            table.reserve(table.len(), rehash);
        }
        table.insert_unique(hash, Gc::new(make(name.into())), rehash).get().clone().into()
    })
}
