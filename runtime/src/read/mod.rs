//! Reading data from text: what `read` does, and how a compiled program loads its constants.
//!
//! Unfinished data waits on a stack of its own, so nesting is limited by memory alone.

mod compound;
mod input;
pub mod lexeme;
mod token;

use crate::heap::prepare_thread;
use crate::raise::{Raise, Result};
use crate::value::{Boxed, Slot, Value};
pub use compound::{Compound, undot};
pub(crate) use input::Input;
use token::{Common, Prefix, Token};

/// The first datum in `text`, as a constant: immutable, and with equal strings `eq?`.
pub fn datum(text: &str) -> Result {
    prepare_thread();
    next(&mut Input::of_bytes(text.into()), false).map_err(|raise| raise.within("read"))
}

/// The next datum, or the end-of-file value. `mutable` is for its strings, vectors and boxes.
pub(crate) fn next(input: &mut Input, mutable: bool) -> Result {
    let mut reader = Reader { input, mutable, stack: Vec::new(), items: Vec::new(), dots: Vec::new() };
    loop {
        let finished = match token::common(reader.input, mutable) {
            Some(Common::Atom(value)) => Some(value),
            Some(Common::Open) => reader.open(Compound::List, ')'),
            Some(Common::Close) => Some(reader.close(')')?),
            Some(Common::Dot) => reader.dot()?,
            None => reader.any_token()?,
        };
        if let Some(datum) = finished.and_then(|value| reader.deliver(value)) {
            return Ok(datum);
        }
    }
}

/// Each of its steps returns the value that it has finished, if any.
struct Reader<'a> {
    input: &'a mut Input,
    mutable: bool,
    stack: Vec<Unfinished>,
    /// The items of all the open brackets, and for each of their dots, how many came before it.
    items: Vec<Value>,
    dots: Vec<usize>,
}

/// A datum that has been started.
#[derive(Clone, Copy)]
enum Unfinished {
    Prefixed(Prefix),
    /// With the number of items and of dots that belong to those around it.
    Bracketed {
        compound: Compound,
        close: char,
        items: usize,
        dots: usize,
    },
}

const STRAY_DOT: &str = "illegal use of `.`";

impl Reader<'_> {
    #[inline(never)]
    fn any_token(&mut self) -> Result<Option<Value>> {
        Ok(match token::next(self.input, self.mutable)? {
            Token::Atom(value) => Some(value),
            Token::Open(compound, close) => self.open(compound, close),
            Token::Close(close) => Some(self.close(close)?),
            Token::Dot => self.dot()?,
            Token::Prefix(prefix) => {
                self.stack.push(Unfinished::Prefixed(prefix));
                None
            }
            Token::End if self.stack.is_empty() => Some(Value::EOF),
            Token::End => return Err(self.unfinished("expected a datum before the end")),
        })
    }

    #[inline]
    fn open(&mut self, compound: Compound, close: char) -> Option<Value> {
        let (items, dots) = (self.items.len(), self.dots.len());
        self.stack.push(Unfinished::Bracketed { compound, close, items, dots });
        None
    }

    #[inline]
    fn dot(&mut self) -> Result<Option<Value>> {
        let Some(Unfinished::Bracketed { items, .. }) = self.stack.last() else {
            return Err(self.input.error(STRAY_DOT));
        };
        self.dots.push(self.items.len() - items);
        Ok(None)
    }

    #[inline]
    fn close(&mut self, bracket: char) -> Result {
        let fits =
            |open: &mut Unfinished| matches!(*open, Unfinished::Bracketed { close, .. } if close == bracket);
        let Some(Unfinished::Bracketed { compound, items, dots, .. }) = self.stack.pop_if(fits) else {
            return Err(self.unfinished(&format!("unexpected `{bracket}`")));
        };
        let mut items = self.items.drain(items..);
        let value = match (compound, &self.dots[dots..]) {
            (Compound::List, []) => Ok(Value::list(items)),
            (compound, []) => compound.of(items, self.mutable),
            (Compound::List, &[dot]) if dot > 0 && dot + 1 == items.len() => {
                items.next_back().map(|tail| Value::list_onto(items, tail)).ok_or(STRAY_DOT)
            }
            (Compound::List, dots) => {
                undot(items.collect(), dots).map(|(items, _)| Value::list(items)).ok_or(STRAY_DOT)
            }
            _ => Err(STRAY_DOT),
        };
        self.dots.truncate(dots);
        value.map_err(|problem| self.input.error(problem))
    }

    /// Gives `value` to what waits for it.
    #[inline]
    fn deliver(&mut self, mut value: Value) -> Option<Value> {
        while let Some(waiting) = self.stack.last() {
            value = match *waiting {
                Unfinished::Bracketed { .. } => {
                    self.items.push(value);
                    return None;
                }
                Unfinished::Prefixed(Prefix::Discard) => return self.stack.pop().and(None),
                Unfinished::Prefixed(Prefix::Quote(name)) => Value::list([Value::symbol(name), value]),
                Unfinished::Prefixed(Prefix::Box) => {
                    Value::new(Boxed { slot: Slot::new(value), mutable: self.mutable })
                }
            };
            self.stack.pop();
        }
        Some(value)
    }

    /// The error for a bracket that is still open, or else this `problem`.
    #[cold]
    fn unfinished(&self, problem: &str) -> Raise {
        match self.stack.last() {
            Some(Unfinished::Bracketed { close, .. }) => {
                self.input.error(format_args!("expected a closing `{close}`"))
            }
            _ => self.input.error(problem),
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
