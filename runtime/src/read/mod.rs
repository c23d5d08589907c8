//! Reading data from text: what `read` does, and how a compiled program loads its constants.
//!
//! Unfinished data waits on a stack of its own, so nesting is limited by memory alone.

mod compound;
mod input;
pub mod lexeme;
mod token;

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::heap::prepare_thread;
use crate::library::strings;
use crate::raise::Result;
use crate::value::{Boxed, Slot, Value};
pub use compound::{Compound, undot};
pub(crate) use input::Input;
use token::{Prefix, Token};

/// The first datum in `text`, as a constant: immutable, and with equal strings `eq?`.
pub fn datum(text: &str) -> Result {
    prepare_thread();
    next(&mut Input::of_bytes(text.into()), false).map_err(|raise| raise.within("read"))
}

/// A datum that has been started.
enum Unfinished {
    Prefixed(Prefix),
    Bracketed(Bracketed),
}

struct Bracketed {
    compound: Compound,
    close: char,
    items: Vec<Value>,
    /// How many items came before each dot.
    dots: Vec<usize>,
}

/// The next datum, or the end-of-file value. `mutable` is for its strings, vectors and boxes.
pub(crate) fn next(input: &mut Input, mutable: bool) -> Result {
    let mut stack = Vec::new();
    loop {
        let mut value = match (token::next(input)?, stack.last_mut()) {
            (Token::Atom(value), _) => value,
            (Token::String(text), _) if mutable => text.into(),
            (Token::String(text), _) => string_constant(text),
            (Token::Open(compound, close), _) => {
                let (items, dots) = Default::default();
                stack.push(Unfinished::Bracketed(Bracketed { compound, close, items, dots }));
                continue;
            }
            (Token::Prefix(prefix), _) => {
                stack.push(Unfinished::Prefixed(prefix));
                continue;
            }
            (Token::Dot, Some(Unfinished::Bracketed(open))) => {
                open.dots.push(open.items.len());
                continue;
            }
            (Token::Close(close), Some(Unfinished::Bracketed(open))) if close == open.close => {
                let value = open.finish(mutable).map_err(|problem| input.error(problem))?;
                stack.pop();
                value
            }
            (Token::End, None) => return Ok(Value::EOF),
            (Token::End | Token::Close(_), Some(Unfinished::Bracketed(open))) => {
                return Err(input.error(format_args!("expected a closing `{}`", open.close)));
            }
            (Token::End, Some(_)) => return Err(input.error("expected a datum before the end")),
            (Token::Close(close), _) => return Err(input.error(format_args!("unexpected `{close}`"))),
            (Token::Dot, _) => return Err(input.error(STRAY_DOT)),
        };
        loop {
            match stack.last_mut() {
                None => return Ok(value),
                Some(Unfinished::Bracketed(open)) => break open.items.push(value),
                Some(Unfinished::Prefixed(Prefix::Discard)) => break drop(stack.pop()),
                Some(Unfinished::Prefixed(Prefix::Quote(name))) => {
                    value = Value::list([Value::symbol(name), value]);
                }
                Some(Unfinished::Prefixed(Prefix::Box)) => {
                    value = Value::new(Boxed { slot: Slot::new(value), mutable });
                }
            }
            stack.pop();
        }
    }
}

const STRAY_DOT: &str = "illegal use of `.`";

impl Bracketed {
    fn finish(&mut self, mutable: bool) -> std::result::Result<Value, &'static str> {
        match (self.compound, undot(std::mem::take(&mut self.items), &self.dots)) {
            (Compound::List, Some((items, Some(tail)))) => Ok(Value::list_onto(items, tail)),
            (compound, Some((items, _))) if self.dots.is_empty() || matches!(compound, Compound::List) => {
                compound.of(items, mutable)
            }
            _ => Err(STRAY_DOT),
        }
    }
}

fn string_constant(text: String) -> Value {
    thread_local! {
        static CONSTANTS: RefCell<FxHashMap<String, Value>> = RefCell::default();
    }
    let make = |text: &String| strings::constant(text.chars());
    CONSTANTS.with_borrow_mut(|constants| constants.entry(text).or_insert_with_key(make).clone())
}

#[cfg(test)]
mod tests {
    use super::datum;

    #[test]
    fn what_is_written_reads_back() {
        let text = r#"(1/2 -1.5 |a b| #:k #\( #\nul "é\n" #"\0a" #(x) #&y #s(|p q| 1) #hasheq((k . v)) #px"\\d" (1 . 2))"#;
        assert_eq!(datum(text).ok().map(|value| value.written().to_string()).as_deref(), Some(text));
    }

    #[test]
    fn a_symbol_keeps_its_byte_order_mark() {
        let symbol = crate::Value::symbol("\u{feff}a");
        assert!(datum(&symbol.written().to_string()).is_ok_and(|again| again.is(&symbol)));
    }

    #[test]
    fn equal_string_constants_are_one_string() {
        let [Ok(alone), Ok(list)] = [r#""a""#, r#"("a")"#].map(datum) else { panic!("both are data") };
        assert!(list.elements().all(|element| element.is(&alone)));
    }

    #[test]
    fn depth_needs_no_stack() {
        let text = "(".repeat(100_000) + &")".repeat(100_000);
        assert_eq!(datum(&text).ok().map(|value| value.to_string()), Some(text));
    }

    #[test]
    fn faulty_text_is_an_error() {
        for text in
            ["(1", "(1]", ")", "'", "(. 1)", "(1 . 2 3)", "\"a", "|a", "#\\spice", "#hash(1)", "#|", "#q"]
        {
            assert!(datum(text).is_err(), "{text}");
        }
    }
}
