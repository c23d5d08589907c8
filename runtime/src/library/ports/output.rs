//! Output ports: where their bytes go, and when they are flushed.

use std::cell::RefCell;
use std::fmt;
use std::fs::File;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::rc::{Rc, Weak};

use super::location::Location;
use crate::library::parameters::Parameter;
use crate::primitive::arguments;
use crate::program::buffers::Buffer;
use crate::program::status_line::Stream;
use crate::raise::{Cause, Fault, Raise, Result};
use crate::value::{Opaque, Value};

/// An output port. Its clones write to one place.
#[derive(Clone)]
pub(crate) struct OutputPort(Rc<RefCell<Output>>);

struct Output {
    name: Box<str>,
    sink: Sink,
    closed: bool,
    location: Location,
}

enum Sink {
    Memory(Vec<u8>),
    Stdout { writer: Buffer, terminal: bool },
    Stderr(Stream<io::Stderr>),
    File(Buffer),
    Nowhere,
}

thread_local! {
    static STDOUT: OutputPort = {
        let terminal = io::stdout().is_terminal();
        let writer = Buffer::new(Stream::new(io::stdout()));
        OutputPort::new("stdout", Sink::Stdout { writer, terminal })
    };
    static FILES: RefCell<Vec<Weak<RefCell<Output>>>> = const { RefCell::new(Vec::new()) };
    pub(super) static CURRENT_OUTPUT: Parameter = parameter("current-output-port", STDOUT.with(Clone::clone));
    pub(super) static CURRENT_ERROR: Parameter =
        parameter("current-error-port", OutputPort::new("stderr", Sink::Stderr(Stream::new(io::stderr()))));
}

fn parameter(name: &'static str, port: OutputPort) -> Parameter {
    Parameter::built_in(name, Value::opaque(port), "output-port?", |value| {
        value.as_opaque::<OutputPort>().is_some()
    })
}

/// Writes `text` to the current output port.
pub fn write_output(text: &str) -> Result<()> {
    OutputPort::or_current(None).write(text.as_bytes())
}

/// Writes `text` to the current error port.
pub fn write_error(text: &str) -> Result<()> {
    OutputPort::of_parameter(&CURRENT_ERROR).write(text.as_bytes())
}

/// Writes out what standard output and the open files still hold. All are tried, and the first
/// failure is returned; a closed pipe is `Cause::Exit(0)`.
pub fn flush_all() -> Result<()> {
    let files = FILES.with_borrow(|files| {
        let flushes = files.iter().filter_map(Weak::upgrade).map(|file| OutputPort(file).flush());
        flushes.fold(Ok(()), Result::and)
    });
    files.and(flush_stdout())
}

pub(super) fn flush_stdout() -> Result<()> {
    STDOUT.with(OutputPort::flush)
}

impl OutputPort {
    fn new(name: &str, sink: Sink) -> Self {
        Self(Rc::new(RefCell::new(Output {
            name: name.into(),
            sink,
            closed: false,
            location: Location::default(),
        })))
    }

    pub fn to_memory() -> Self {
        Self::new("string", Sink::Memory(Vec::new()))
    }

    pub fn to_nowhere() -> Self {
        Self::new("nowhere", Sink::Nowhere)
    }

    pub fn to_file(name: &str, file: File) -> Self {
        let port = Self::new(name, Sink::File(Buffer::new(file)));
        FILES.with_borrow_mut(|files| {
            files.retain(|file| file.upgrade().is_some_and(|file| !file.borrow().closed));
            files.push(Rc::downgrade(&port.0));
        });
        port
    }

    /// The port that was given, or else the current output port.
    pub fn or_current(given: Option<&Self>) -> Self {
        given.cloned().unwrap_or_else(|| Self::of_parameter(&CURRENT_OUTPUT))
    }

    fn of_parameter(parameter: &'static std::thread::LocalKey<Parameter>) -> Self {
        parameter.with(Parameter::get).as_opaque().cloned().expect("the parameter takes only output ports")
    }

    /// The text that `body` writes to the port that it is given.
    pub fn collect(body: impl FnOnce(&Value) -> Result) -> Result<String> {
        let port = Self::to_memory();
        body(&Value::opaque(port.clone()))?;
        Ok(String::from_utf8_lossy(&port.contents()?).into_owned())
    }

    /// All that has been written to a string port.
    pub fn contents(&self) -> Result<Vec<u8>> {
        if let Sink::Memory(bytes) = &self.0.borrow().sink {
            return Ok(bytes.clone());
        }
        Err(Raise::contract("(and/c output-port? string-port?)", &Value::opaque(self.clone())))
    }

    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        let output = &mut *self.0.borrow_mut();
        if output.closed {
            return Err(Raise::fault(Fault::Fail, "output port is closed"));
        }
        output.location.pass(bytes);
        let outcome = match &mut output.sink {
            Sink::Memory(memory) => memory.write_all(bytes),
            Sink::Stdout { writer, terminal: true } if bytes.contains(&b'\n') => {
                writer.write_all(bytes).and_then(|()| writer.flush())
            }
            Sink::Stdout { writer, .. } => writer.write_all(bytes),
            Sink::Stderr(writer) => {
                // A fault of standard output turns up again at its own next flush.
                flush_stdout().ok();
                writer.write_all(bytes)
            }
            Sink::File(writer) => writer.write_all(bytes),
            Sink::Nowhere => Ok(()),
        };
        outcome.map_err(|error| output.failure(&error))
    }

    pub fn flush(&self) -> Result<()> {
        let output = &mut *self.0.borrow_mut();
        let outcome = match &mut output.sink {
            Sink::Stdout { writer, .. } => writer.flush(),
            Sink::File(writer) => writer.flush(),
            Sink::Memory(_) | Sink::Stderr(_) | Sink::Nowhere => Ok(()),
        };
        outcome.map_err(|error| output.failure(&error))
    }

    pub fn close(&self) -> Result<()> {
        let flushed = self.flush();
        let output = &mut *self.0.borrow_mut();
        output.closed = true;
        if let Sink::File(_) = output.sink {
            output.sink = Sink::Nowhere;
        }
        flushed
    }

    pub fn is_terminal(&self) -> bool {
        match self.0.borrow().sink {
            Sink::Stdout { terminal, .. } => terminal,
            Sink::Stderr(_) => io::stderr().is_terminal(),
            Sink::Memory(_) | Sink::File(_) | Sink::Nowhere => false,
        }
    }

    /// Shows `visit` how far the port has got.
    pub(super) fn locate<T>(&self, visit: impl FnOnce(&mut Location) -> T) -> T {
        visit(&mut self.0.borrow_mut().location)
    }

    pub fn is_closed(&self) -> bool {
        self.0.borrow().closed
    }
}

impl Output {
    #[cold]
    fn failure(&self, error: &io::Error) -> Raise {
        if error.kind() == ErrorKind::BrokenPipe && !matches!(self.sink, Sink::File(_)) {
            return Raise::new(Cause::Exit(0));
        }
        Raise::message(
            Fault::Filesystem,
            format_args!("error writing to {}\n  system error: {error}", self.name),
        )
    }
}

impl Opaque for OutputPort {
    fn describe(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "#<output-port:{}>", self.0.borrow().name)
    }
}

arguments! {
    &'a OutputPort: "output-port?" => |value| value.as_opaque();
}
