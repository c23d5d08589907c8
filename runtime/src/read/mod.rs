//! Reading data from text: what `read` does, and how a compiled program loads its constants.
//!
//! Unfinished data waits on a stack of its own, so nesting is limited by memory alone.

mod compound;
mod input;
pub mod lexeme;
mod token;

use std::vec::Drain;

use smallvec::SmallVec;

use crate::heap::prepare_thread;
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
    /// Where its own start, among the items of all that are unfinished.
    first: usize,
    /// How many of them came before each dot.
    dots: SmallVec<[usize; 2]>,
}

/// The next datum, or the end-of-file value. `mutable` is for its strings, vectors and boxes.
pub(crate) fn next(input: &mut Input, mutable: bool) -> Result {
    let (mut stack, mut items) = (Vec::new(), Vec::new());
    loop {
        let mut value = match (token::next(input, mutable)?, stack.last_mut()) {
            (Token::Atom(value), _) => value,
            (Token::Open(compound, close), _) => {
                let (first, dots) = (items.len(), SmallVec::new());
                stack.push(Unfinished::Bracketed(Bracketed { compound, close, first, dots }));
                continue;
            }
            (Token::Prefix(prefix), _) => {
                stack.push(Unfinished::Prefixed(prefix));
                continue;
            }
            (Token::Dot, Some(Unfinished::Bracketed(open))) => {
                open.dots.push(items.len() - open.first);
                continue;
            }
            (Token::Close(close), Some(Unfinished::Bracketed(open))) if close == open.close => {
                let value = open
                    .finish(items.drain(open.first..), mutable)
                    .map_err(|problem| input.error(problem))?;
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
                Some(Unfinished::Bracketed(_)) => break items.push(value),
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
    fn finish(&self, mut items: Drain<Value>, mutable: bool) -> std::result::Result<Value, &'static str> {
        match (self.compound, &*self.dots) {
            (compound, []) => compound.of(items, mutable),
            (Compound::List, [1]) if items.len() == 2 => {
                Ok(items.next().zip(items.next()).map(|(car, cdr)| Value::cons(car, cdr)).ok_or(STRAY_DOT)?)
            }
            (Compound::List, dots) => {
                let (items, tail) = undot(items.collect(), dots).ok_or(STRAY_DOT)?;
                Ok(Value::list_onto(items, tail.unwrap_or(Value::NULL)))
            }
            _ => Err(STRAY_DOT),
        }
    }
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
    fn a_token_reads_the_same_wherever_the_buffer_ends() {
        /// Gives one byte at a time, so that no token is ever whole in the buffer.
        struct Trickle(&'static [u8]);
        impl std::io::Read for Trickle {
            fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
                self.0.read(&mut buffer[..1])
            }
        }
        const TEXT: &str = r#"(0.25 -.5e-3 1e3 1. 1e 1.2.3 +inf -nan +inf.0 -0.0 12345678901234567890 1/2 - ... a#b
            |1| |1|2 a|b c|d a\ b x'y é #t #f #true "plain" "é" "a\"b" (1 . 2) (1 2 . 3) (1 . f . 2) [x](y))"#;
        let trickled =
            super::next(&mut super::Input::of_source("test", Box::new(Trickle(TEXT.as_bytes()))), true);
        let expected = r#"(0.25 -0.0005 1000.0 1.0 1e 1.2.3 +inf -nan +inf.0 -0.0 12345678901234567890 1/2 - ... a#b |1| |12| |ab cd| |a b| x (quote y) é #t #f #t "plain" "é" "a\"b" (1 . 2) (1 2 . 3) (f 1 2) (x) (y))"#;
        for read in [datum(TEXT), trickled] {
            assert_eq!(read.ok().map(|value| value.written().to_string()).as_deref(), Some(expected));
        }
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
