//! Input ports.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::io::{self, Read};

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
}

thread_local! {
    pub(super) static CURRENT_INPUT: Parameter = Parameter::built_in(
        "current-input-port",
        InputPort::open(Input::of_source("stdin", Box::new(Stdin))),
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
    pub fn open(input: Input) -> Value {
        Value::opaque(Self { input: RefCell::new(input), closed: Cell::new(false) })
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
        read(&mut port.input.borrow_mut())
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
