//! Input ports.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::fmt;
use std::io::{self, Read};
use std::rc::Rc;

use super::location::Location;
use super::output::flush_stdout;
use crate::library::parameters::Parameter;
use crate::primitive::{Argument, arguments};
use crate::raise::{Fault, Raise, Result};
use crate::read::Input;
use crate::value::{Opaque, Value};

/// An input port.
pub(crate) struct InputPort {
    input: RefCell<Input>,
    closed: Cell<bool>,
    trail: Rc<RefCell<Trail>>,
}

/// The bytes that have arrived at a port since its location was last brought up to date.
#[derive(Default)]
struct Trail {
    location: Location,
    count: usize,
    /// The bytes themselves, if the port counts lines.
    bytes: VecDeque<u8>,
}

/// A source that leaves a trail.
struct Trailing<R>(R, Rc<RefCell<Trail>>);

impl<R: Read> Read for Trailing<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (count, mut trail) = (self.0.read(buffer)?, self.1.borrow_mut());
        trail.count += count;
        if trail.location.counts_lines() {
            trail.bytes.extend(&buffer[..count]);
        }
        Ok(count)
    }
}

impl Trail {
    /// Moves the location past all but the last `unread` bytes.
    fn catch_up(&mut self, unread: usize) {
        let read = std::mem::replace(&mut self.count, unread) - unread;
        if self.location.counts_lines() {
            self.bytes.drain(..read).for_each(|byte| self.location.pass(&[byte]));
        } else {
            self.location.skip(read);
        }
    }
}

thread_local! {
    pub(super) static CURRENT_INPUT: Parameter = Parameter::built_in(
        "current-input-port",
        InputPort::of_source("stdin", Stdin),
        "input-port?",
        |value| value.as_opaque::<InputPort>().is_some(),
    );
}

/// Standard input, which lets a prompt out before it waits.
struct Stdin;

impl Read for Stdin {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // A fault of standard output turns up again at its own next flush.
        flush_stdout().ok();
        io::stdin().read(buffer)
    }
}

impl InputPort {
    pub fn of_bytes(bytes: Vec<u8>) -> Value {
        let trail = Rc::new(RefCell::new(Trail { count: bytes.len(), ..Trail::default() }));
        Self::open(Input::of_bytes(bytes), trail)
    }

    pub fn of_source(name: &str, source: impl Read + 'static) -> Value {
        let trail = Rc::default();
        Self::open(Input::of_source(name, Box::new(Trailing(source, Rc::clone(&trail)))), trail)
    }

    fn open(input: Input, trail: Rc<RefCell<Trail>>) -> Value {
        Value::opaque(Self { input: RefCell::new(input), closed: Cell::new(false), trail })
    }

    /// Shows `visit` how far the port has got.
    pub(super) fn locate<T>(&self, visit: impl FnOnce(&mut Location) -> T) -> T {
        let (input, mut trail) = (self.input.borrow(), self.trail.borrow_mut());
        let result = visit(&mut trail.location);
        if trail.location.counts_lines() && trail.bytes.is_empty() {
            trail.bytes.extend(input.pending());
        }
        result
    }

    /// Runs `read` on the port that was given, or else on the current input port.
    pub fn reading<T>(given: Option<&Self>, read: impl FnOnce(&mut Input) -> Result<T>) -> Result<T> {
        let current;
        let port = match given {
            Some(port) => port,
            None => {
                current = CURRENT_INPUT.with(Parameter::get);
                <&Self>::expect(&current)?
            }
        };
        if port.is_closed() {
            return Err(Raise::fault(Fault::Fail, "input port is closed"));
        }
        let input = &mut *port.input.borrow_mut();
        let result = read(input);
        port.trail.borrow_mut().catch_up(input.pending().len());
        result
    }

    pub fn close(&self) {
        let input = &mut *self.input.borrow_mut();
        *input = Input::of_source(&input.name, Box::new(io::empty()));
        self.closed.set(true);
    }

    pub fn is_closed(&self) -> bool {
        self.closed.get()
    }
}

impl Opaque for InputPort {
    fn describe(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "#<input-port:{}>", self.input.borrow().name)
    }
}

arguments! {
    &'a InputPort: "input-port?" => |value| value.as_opaque();
}
