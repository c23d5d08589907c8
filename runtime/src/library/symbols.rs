//! Symbols and keywords.

use std::cell::Cell;

use super::chars::in_order;
use super::strings::constant;
use crate::primitive::{Rest, arguments, primitives};
use crate::raise::{Raise, Result};
use crate::value::{Keyword, Str, Symbol, Value};

arguments! {
    &'a Keyword: "keyword?" => |value| value.get();
}

thread_local! {
    static GENSYMS: Cell<u64> = const { Cell::new(0) };
}

primitives!(
    /// Whether `value` is a symbol.
    #[scheme("symbol?", Pure, Top)]
    #[inline]
    fn is_symbol(value: &Value) -> bool {
        value.as_symbol().is_some()
    }

    /// The name of `symbol`.
    #[scheme("symbol->string", Makes(Strings))]
    fn symbol_to_string(symbol: &Symbol) -> Value {
        Value::from(&*symbol.0)
    }

    /// The name of `symbol`, as an immutable string.
    #[scheme("symbol->immutable-string", Pure)]
    fn symbol_to_immutable_string(symbol: &Symbol) -> Value {
        constant(symbol.0.chars())
    }

    /// The symbol with this name.
    #[scheme("string->symbol", Pure)]
    fn string_to_symbol(name: String) -> Value {
        Value::symbol(&name)
    }

    /// A symbol with this name that differs from every other.
    #[scheme("string->uninterned-symbol", Impure)]
    fn string_to_uninterned_symbol(name: String) -> Value {
        Value::new(Symbol(name.into()))
    }

    /// A symbol that differs from every other, named by `prefix` and a number.
    #[scheme("gensym", Impure)]
    fn gensym(prefix: Option<&Value>) -> Result {
        let prefix = match prefix {
            None => "g".into(),
            Some(name) if name.as_symbol().is_some() || name.get::<Str>().is_some() => name.to_string(),
            Some(other) => return Err(Raise::contract("(or/c symbol? string?)", other)),
        };
        GENSYMS.set(GENSYMS.get() + 1);
        Ok(Value::new(Symbol(format!("{prefix}{}", GENSYMS.get()).into())))
    }

    /// Whether `string->symbol` gives `symbol` for its name.
    #[scheme("symbol-interned?", Pure)]
    fn is_symbol_interned(symbol: &Symbol) -> bool {
        Value::symbol(&symbol.0).get::<Symbol>().is_some_and(|interned| std::ptr::eq(interned, symbol))
    }

    /// Whether the symbols are all the same.
    #[scheme("symbol=?", Pure)]
    fn symbol_equal(first: &Symbol, others: Rest) -> Result<bool> {
        in_order(first, others, |a, b| std::ptr::eq(a, b))
    }

    /// Whether the names of the symbols increase.
    #[scheme("symbol<?", Pure)]
    fn symbol_less(first: &Symbol, others: Rest) -> Result<bool> {
        in_order(first, others, |a, b| a.0 < b.0)
    }

    /// Whether `value` is a keyword.
    #[scheme("keyword?", Pure)]
    fn is_keyword(value: &Value) -> bool {
        value.get::<Keyword>().is_some()
    }

    /// The name of `keyword`, without its `#:`.
    #[scheme("keyword->string", Makes(Strings))]
    fn keyword_to_string(keyword: &Keyword) -> Value {
        Value::from(&*keyword.0)
    }

    /// The keyword with this name.
    #[scheme("string->keyword", Pure)]
    fn string_to_keyword(name: String) -> Value {
        Value::keyword(&name)
    }

    /// Whether the names of the keywords increase.
    #[scheme("keyword<?", Pure)]
    fn keyword_less(first: &Keyword, others: Rest) -> Result<bool> {
        in_order(first, others, |a, b| a.0 < b.0)
    }
);
