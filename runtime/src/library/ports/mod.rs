//! Ports: making and closing them, the current ones, and those that read or write strings.

pub mod files;
mod input;
mod location;
mod output;
pub mod reading;
pub mod writing;

use crate::library::bytes::Bytes;
use crate::library::parameters::Parameter;
use crate::primitive::{Procedure, primitives};
use crate::raise::{Raise, Result};
use crate::value::Value;
use input::CURRENT_INPUT;
pub(crate) use input::InputPort;
use location::Location;
pub(crate) use output::OutputPort;
use output::{CURRENT_ERROR, CURRENT_OUTPUT};
pub use output::{flush_all, write_error, write_output};

fn with_input(port: &Value, body: Procedure) -> Result {
    CURRENT_INPUT.with(|current| current.with(port.clone(), || body.call(&[])))
}

fn with_output(port: &Value, body: Procedure) -> Result {
    CURRENT_OUTPUT.with(|current| current.with(port.clone(), || body.call(&[])))
}

/// Runs `code` with no input, and its output on standard error. The streams then serve another end.
pub(crate) fn without_standard_streams<T>(code: impl FnOnce() -> T) -> T {
    let silenced = || CURRENT_OUTPUT.with(|output| output.with(CURRENT_ERROR.with(Parameter::get), code));
    CURRENT_INPUT.with(|input| input.with(string_port(String::new()), silenced))
}

fn string_port(text: String) -> Value {
    InputPort::of_bytes(text.into())
}

fn locate<T>(port: &Value, visit: impl FnOnce(&mut Location) -> T) -> Result<T> {
    match (port.as_opaque::<InputPort>(), port.as_opaque::<OutputPort>()) {
        (Some(input), _) => Ok(input.locate(visit)),
        (_, Some(output)) => Ok(output.locate(visit)),
        _ => Err(Raise::contract("port?", port)),
    }
}

primitives!(
    /// The parameter `current-input-port`.
    #[scheme("#%current-input-port", Pure)]
    fn current_input_port() -> Parameter {
        CURRENT_INPUT.with(Parameter::clone)
    }

    /// The parameter `current-output-port`.
    #[scheme("#%current-output-port", Pure)]
    fn current_output_port() -> Parameter {
        CURRENT_OUTPUT.with(Parameter::clone)
    }

    /// The parameter `current-error-port`.
    #[scheme("#%current-error-port", Pure)]
    fn current_error_port() -> Parameter {
        CURRENT_ERROR.with(Parameter::clone)
    }

    /// Whether `value` is a port.
    #[scheme("port?", Pure)]
    fn is_port(value: &Value) -> bool {
        value.as_opaque::<InputPort>().is_some() || value.as_opaque::<OutputPort>().is_some()
    }

    /// Whether `value` is an input port.
    #[scheme("input-port?", Pure)]
    fn is_input_port(value: &Value) -> bool {
        value.as_opaque::<InputPort>().is_some()
    }

    /// Whether `value` is an output port.
    #[scheme("output-port?", Pure)]
    fn is_output_port(value: &Value) -> bool {
        value.as_opaque::<OutputPort>().is_some()
    }

    /// Whether `port` is an output port that writes to a terminal.
    #[scheme("terminal-port?", Impure)]
    fn is_terminal_port(port: &Value) -> bool {
        port.as_opaque().is_some_and(OutputPort::is_terminal)
    }

    /// Whether `port` has been closed.
    #[scheme("port-closed?", Impure)]
    fn is_port_closed(port: &Value) -> Result<bool> {
        let closed = port.as_opaque().map(InputPort::is_closed);
        closed.or(port.as_opaque().map(OutputPort::is_closed)).ok_or_else(|| Raise::contract("port?", port))
    }

    /// Makes `port` count lines, columns and characters from here on.
    #[scheme("port-count-lines!", Impure)]
    fn port_count_lines(port: &Value) -> Result<()> {
        locate(port, Location::count_lines)
    }

    /// Whether `port-count-lines!` has been called on `port`.
    #[scheme("port-counts-lines?", Impure)]
    fn port_counts_lines(port: &Value) -> Result<bool> {
        locate(port, |location| location.counts_lines())
    }

    /// Three values for the next character: its line from 1, its column from 0 and its position from
    /// 1. Unless `port` counts lines, the first two are `#f` and the position is in bytes.
    #[scheme("port-next-location", Impure)]
    fn port_next_location(port: &Value) -> Result {
        locate(port, |location| location.to_values())
    }

    /// Closes `port`.
    #[scheme("close-input-port", Impure)]
    fn close_input_port(port: &InputPort) {
        port.close();
    }

    /// Flushes and closes `port`.
    #[scheme("close-output-port", Impure)]
    fn close_output_port(port: &OutputPort) -> Result<()> {
        port.close()
    }

    /// Writes out what `port` has buffered.
    #[scheme("flush-output", Impure)]
    fn flush_output(port: Option<&OutputPort>) -> Result<()> {
        OutputPort::or_current(port).flush()
    }

    /// A port that reads `text`.
    #[scheme("open-input-string", Impure)]
    fn open_input_string(text: String, _name: Option<&Value>) -> Value {
        string_port(text)
    }

    /// A port that reads `bytes`.
    #[scheme("open-input-bytes", Impure)]
    fn open_input_bytes(bytes: &Bytes, _name: Option<&Value>) -> Value {
        InputPort::of_bytes(bytes.get().to_vec())
    }

    /// A port that keeps what is written to it.
    #[scheme("open-output-string" | "open-output-bytes", Impure)]
    fn open_output_string(_name: Option<&Value>) -> Value {
        Value::opaque(OutputPort::to_memory())
    }

    /// A port that discards what is written to it.
    #[scheme("open-output-nowhere", Impure)]
    fn open_output_nowhere() -> Value {
        Value::opaque(OutputPort::to_nowhere())
    }

    /// The text written so far to a port from `open-output-string`.
    #[scheme("get-output-string", Impure)]
    fn get_output_string(port: &OutputPort) -> Result {
        Ok(Value::decoded(&port.contents()?))
    }

    /// The bytes written so far to a port from `open-output-bytes`.
    #[scheme("get-output-bytes", Impure)]
    fn get_output_bytes(port: &OutputPort) -> Result {
        port.contents().map(Bytes::fresh)
    }

    /// The text that `thunk` writes to the current output port.
    #[scheme("with-output-to-string", Impure)]
    fn with_output_to_string(thunk: Procedure) -> Result<String> {
        OutputPort::collect(|port| with_output(port, thunk))
    }

    /// The text that `procedure` writes to the port that it is given.
    #[scheme("call-with-output-string", Impure)]
    fn call_with_output_string(procedure: Procedure) -> Result<String> {
        OutputPort::collect(|port| procedure.call(&[port]))
    }

    /// Calls `thunk` with a current input port that reads `text`.
    #[scheme("with-input-from-string", Impure)]
    fn with_input_from_string(text: String, thunk: Procedure) -> Result {
        with_input(&string_port(text), thunk)
    }

    /// Calls `procedure` on a port that reads `text`.
    #[scheme("call-with-input-string", Impure)]
    fn call_with_input_string(text: String, procedure: Procedure) -> Result {
        procedure.call(&[&string_port(text)])
    }
);
