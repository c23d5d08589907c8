//! Strings, symbols and keywords.

use std::cell::{Ref, RefCell, RefMut};
use std::hash::BuildHasher;
use std::thread::LocalKey;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::{Gc, Object, Value};
use crate::heap::prepare_thread;

/// A string, indexed by code point.
pub struct Str {
    /// The characters. They are borrowed mutably only for the moment of a `string-set!`.
    chars: RefCell<Box<[char]>>,
    /// Whether `string-set!` is allowed.
    pub mutable: bool,
}

impl Str {
    /// A string of `chars`.
    #[inline]
    pub fn new(chars: Box<[char]>, mutable: bool) -> Self {
        Self { chars: RefCell::new(chars), mutable }
    }

    /// The characters.
    #[inline]
    pub fn chars(&self) -> Ref<'_, [char]> {
        Ref::map(self.chars.borrow(), |chars| &**chars)
    }

    /// The characters as Rust text.
    pub fn text(&self) -> String {
        encoded(&self.chars())
    }

    /// The characters, to be changed.
    #[inline]
    pub(crate) fn edit(&self) -> RefMut<'_, Box<[char]>> {
        self.chars.borrow_mut()
    }
}

/// `chars` in UTF-8.
pub(crate) fn encoded(chars: &[char]) -> String {
    // Both passes over ASCII work on many characters at once.
    if chars.iter().fold(0, |all, &c| all | u32::from(c)) < 0x80 {
        return String::from_utf8(chars.iter().map(|&c| c as u8).collect()).expect("ASCII is UTF-8");
    }
    let mut text = String::with_capacity(chars.iter().map(|c| c.len_utf8()).sum());
    text.extend(chars);
    text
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
        Self::new(Str::new(chars.into_iter().collect(), true))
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
    #[inline]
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
