//! Writing values to ports.

use super::{OutputPort, write_error, write_output};
use crate::library::bytes::Bytes;
use crate::library::format::fill_in;
use crate::library::strings::Span;
use crate::primitive::{Argument, Rest, primitives};
use crate::print::{self, Mode};
use crate::raise::Result;
use crate::value::{List, Str, Value, encoded};

type Port<'a> = Option<&'a OutputPort>;

fn put(port: Port, text: &str) -> Result<()> {
    OutputPort::or_current(port).write(text.as_bytes())
}

fn show(value: &Value, mode: Mode, ending: &str, port: Port) -> Result<()> {
    let mut text = String::new();
    print::append(&mut text, value, mode)?;
    put(port, &(text + ending))
}

fn show_pretty(value: &Value, mode: Mode, port: Port) -> Result<()> {
    let mut text = String::new();
    print::append_pretty(&mut text, value, mode, print::PAGE_WIDTH)?;
    put(port, &(text + "\n"))
}

fn print_mode(quote_depth: Option<usize>) -> Mode {
    if quote_depth.is_some_and(|depth| depth > 0) { Mode::Quoted } else { Mode::Print }
}

primitives!(
    /// Writes `value` for people to read: strings and characters stand as they are.
    #[scheme("display", Impure)]
    fn display(value: &Value, port: Port) -> Result<()> {
        show(value, Mode::Display, "", port)
    }

    /// As `display`, and ends the line.
    #[scheme("displayln", Impure)]
    fn displayln(value: &Value, port: Port) -> Result<()> {
        show(value, Mode::Display, "\n", port)
    }

    /// Writes `value` so that `read` can read it back.
    #[scheme("write", Impure)]
    fn write(value: &Value, port: Port) -> Result<()> {
        show(value, Mode::Write, "", port)
    }

    /// As `write`, and ends the line.
    #[scheme("writeln", Impure)]
    fn writeln(value: &Value, port: Port) -> Result<()> {
        show(value, Mode::Write, "\n", port)
    }

    /// Writes `value` as an expression that gives it. With a `quote-depth` of 1, as if under a quote.
    #[scheme("print", Impure)]
    fn print_value(value: &Value, port: Port, quote_depth: Option<usize>) -> Result<()> {
        show(value, print_mode(quote_depth), "", port)
    }

    /// As `print`, and ends the line.
    #[scheme("println", Impure)]
    fn println(value: &Value, port: Port, quote_depth: Option<usize>) -> Result<()> {
        show(value, print_mode(quote_depth), "\n", port)
    }

    /// As `println`, but a compound that is wider than 79 columns has a line for each part.
    #[scheme("pretty-print", Impure)]
    fn pretty_print(value: &Value, port: Port, quote_depth: Option<usize>) -> Result<()> {
        show_pretty(value, print_mode(quote_depth), port)
    }

    /// As `writeln`, with the layout of `pretty-print`.
    #[scheme("pretty-write", Impure)]
    fn pretty_write(value: &Value, port: Port) -> Result<()> {
        show_pretty(value, Mode::Write, port)
    }

    /// As `displayln`, with the layout of `pretty-print`.
    #[scheme("pretty-display", Impure)]
    fn pretty_display(value: &Value, port: Port) -> Result<()> {
        show_pretty(value, Mode::Display, port)
    }

    /// Ends the line.
    #[scheme("newline", Impure)]
    fn newline(port: Port) -> Result<()> {
        put(port, "\n")
    }

    /// Writes a character.
    #[scheme("write-char", Impure)]
    fn write_char(char: char, port: Port) -> Result<()> {
        put(port, char.encode_utf8(&mut [0; 4]))
    }

    /// Writes a byte.
    #[scheme("write-byte", Impure)]
    fn write_byte(byte: u8, port: Port) -> Result<()> {
        OutputPort::or_current(port).write(&[byte])
    }

    /// Writes the characters of `string` from `start` to `end`, and returns how many they are.
    #[scheme("write-string", Impure)]
    fn write_string(string: &Value, port: Port, start: Option<usize>, end: Option<usize>) -> Result<usize> {
        let chars = <&Str>::expect(string)?.chars();
        let chars = &chars[Span { start, end }.within(chars.len(), string)?];
        put(port, &encoded(chars)).map(|()| chars.len())
    }

    /// Writes `bytes` from `start` to `end`, and returns how many they are.
    #[scheme("write-bytes", Impure)]
    fn write_bytes(bytes: &Value, port: Port, start: Option<usize>, end: Option<usize>) -> Result<usize> {
        let all = <&Bytes>::expect(bytes)?.get();
        let part = &all[Span { start, end }.within(all.len(), bytes)?];
        OutputPort::or_current(port).write(part).map(|()| part.len())
    }

    /// Displays each of `values`, followed by `separator`.
    #[scheme("#%display-lines", Impure)]
    fn display_lines(values: List, port: &OutputPort, separator: &Value) -> Result<()> {
        let ending = separator.to_string();
        values.into_iter().try_for_each(|value| show(value, Mode::Display, &ending, Some(port)))
    }

    /// Writes what `format` returns.
    #[scheme("printf", Impure)]
    fn printf(template: &Str, values: Rest) -> Result<()> {
        write_output(&fill_in(template, values)?)
    }

    /// Writes what `format` returns to the current error port.
    #[scheme("eprintf", Impure)]
    fn eprintf(template: &Str, values: Rest) -> Result<()> {
        write_error(&fill_in(template, values)?)
    }

    /// Writes what `format` returns to `port`.
    #[scheme("fprintf", Impure)]
    fn fprintf(port: &OutputPort, template: &Str, values: Rest) -> Result<()> {
        put(Some(port), &fill_in(template, values)?)
    }
);
