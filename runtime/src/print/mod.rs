//! Printing values as Racket does. `{}` is `display`, `{:?}` is `print`, and
//! [`Value::written`] is `write`.
//!
//! A [`Survey`] goes over the value first. Then each compound is opened as a [`Form`], whose items
//! wait on a stack of the printer's own, so nesting is limited by memory alone.

mod atom;
mod form;
mod survey;

use std::fmt;

use rustc_hash::FxHashSet;

use crate::library::ports::OutputPort;
use crate::procedure;
use crate::raise::Result;
use crate::stack::{check_stack, on_large_stack};
use crate::value::{Value, View};
pub(crate) use atom::escape_letter;
use form::{Form, Item, Shape};
use survey::Survey;

/// The most characters of a value that an error message quotes.
const BRIEF_WIDTH: usize = 256;
/// The most characters that the pretty printer puts on a line, where it can choose.
pub(crate) const PAGE_WIDTH: usize = 79;

/// A way to print.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    /// For people: strings and characters stand as they are.
    Display,
    /// For `read`.
    Write,
    /// As an expression that gives the value.
    Print,
    /// As `Print`, under a quote.
    Quoted,
}

/// Appends `value` to `out`. Only a struct's custom writer can make this fail.
pub(crate) fn append(out: &mut String, value: &Value, mode: Mode) -> Result<()> {
    Printer::new(out, &Survey::of(value)).print(Item::Value(value.clone()), mode)
}

/// Appends `value`, with a line for each item of a compound that is too wide for one line.
pub(crate) fn append_pretty(out: &mut String, value: &Value, mode: Mode, width: usize) -> Result<()> {
    Printer { page_width: Some(width), ..Printer::new(out, &Survey::of(value)) }
        .print(Item::Value(value.clone()), mode)
}

impl Value {
    /// Shows the value as `write` does.
    pub fn written(&self) -> impl fmt::Display {
        Shown { value: self, mode: Mode::Write, width: usize::MAX }
    }

    /// Shows the value as an error message quotes it: as `print` does, but cut short if it is long.
    pub fn brief(&self) -> impl fmt::Display {
        self.brief_in(Mode::Print)
    }

    pub(crate) fn brief_in(&self, mode: Mode) -> impl fmt::Display {
        Shown { value: self, mode, width: BRIEF_WIDTH }
    }

    /// The text that `print` gives, or the error that a custom writer raised.
    pub fn printed(&self) -> Result<String> {
        let mut text = String::new();
        append(&mut text, self, Mode::Print)?;
        Ok(text)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        Shown { value: self, mode: Mode::Display, width: usize::MAX }.fmt(out)
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&Shown { value: self, mode: Mode::Print, width: usize::MAX }, out)
    }
}

/// A value in Rust's formatting, which has no way to pass on a Scheme error.
struct Shown<'a> {
    value: &'a Value,
    mode: Mode,
    width: usize,
}

impl fmt::Display for Shown<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut text, survey) = (String::new(), Survey::of(self.value));
        let limit = self.width.saturating_mul(size_of::<char>());
        let mut printer = Printer { limit, ..Printer::new(&mut text, &survey) };
        if printer.print(Item::Value(self.value.clone()), self.mode).is_err() {
            text.push_str("#<unprintable>");
        }
        if text.len() > self.width && text.chars().count() > self.width {
            text = text.chars().take(self.width - 3).chain(['.'; 3]).collect();
        }
        out.pad(&text)
    }
}

struct Printer<'a> {
    out: &'a mut String,
    survey: &'a Survey,
    /// The labels that have been given their `#n=`.
    defined: FxHashSet<usize>,
    /// Printing stops once the text has more bytes than this.
    limit: usize,
    /// How long a line may be, if compounds are to be broken into lines.
    page_width: Option<usize>,
}

/// A form that has been opened.
struct Open {
    items: std::vec::IntoIter<Item>,
    close: &'static str,
    mode: Mode,
    /// The column of its items, if each has a line of its own.
    column: Option<usize>,
    /// How many closing brackets follow its last item.
    trailing: usize,
    started: bool,
}

impl<'a> Printer<'a> {
    fn new(out: &'a mut String, survey: &'a Survey) -> Self {
        Self { out, survey, defined: FxHashSet::default(), limit: usize::MAX, page_width: None }
    }

    fn print(&mut self, item: Item, mode: Mode) -> Result<()> {
        let mut stack: Vec<Open> = Vec::new();
        stack.extend(self.start(item, mode, self.page_width.map(|_| 0))?);
        while self.out.len() <= self.limit
            && let Some(open) = stack.last_mut()
        {
            let Some(item) = open.items.next() else {
                self.out.push_str(open.close);
                stack.pop();
                continue;
            };
            if std::mem::replace(&mut open.started, true) {
                self.out.push(if open.column.is_some() { '\n' } else { ' ' });
                self.out.extend(std::iter::repeat_n(' ', open.column.unwrap_or(0)));
            }
            let trailing = if open.items.len() == 0 { open.trailing } else { 0 };
            let inner = self.start(item, open.mode, open.column.map(|_| trailing))?;
            stack.extend(inner);
        }
        Ok(())
    }

    /// Prints `item`, or its opening if it has parts. With `trailing`, the number of brackets that
    /// will follow it, it may be broken into lines.
    fn start(&mut self, item: Item, mode: Mode, trailing: Option<usize>) -> Result<Option<Open>> {
        let broken = match trailing {
            Some(trailing) => !self.fits(&item, mode, trailing)?,
            None => false,
        };
        let form = match item {
            Item::Word(word) => {
                self.out.push_str(&word);
                None
            }
            Item::Entry(key, value) => Some(Form::new(Shape::Dotted, vec![key, value], mode)),
            Item::Value(value) => self.start_value(&value, mode)?,
        };
        Ok(form.map(|Form { open, items, close, mode }| {
            self.out.push_str(&open);
            let (column, trailing) = (broken.then(|| self.column()), trailing.unwrap_or(0) + close.len());
            Open { items: items.into_iter(), close, mode, column, trailing, started: false }
        }))
    }

    fn start_value(&mut self, value: &Value, mut mode: Mode) -> Result<Option<Form>> {
        if let Some(label) = self.survey.label(value) {
            let first = self.defined.insert(label);
            self.out.push_str(&format!("#{label}{}", if first { '=' } else { '#' }));
            if !first {
                return Ok(None);
            }
        }
        if let Some((shape, parts)) = form::shape(value) {
            if mode == Mode::Print && self.survey.is_quotable(value) {
                self.out.push('\'');
                mode = Mode::Quoted;
            }
            return Ok(Some(Form::new(shape, parts, mode)));
        }
        if let Some(writer) = form::writer(value) {
            self.out.push_str(&custom(writer, value, mode)?);
            return Ok(None);
        }
        if mode == Mode::Print && matches!(value.view(), View::Null | View::Symbol(_) | View::Keyword(_)) {
            self.out.push('\'');
        }
        let atom = if mode == Mode::Display { atom::display } else { atom::write };
        atom(self.out, value).expect("a string takes any text");
        Ok(None)
    }

    /// Whether `item` can stay on this line. Past the margin, breaking it would gain nothing.
    fn fits(&self, item: &Item, mode: Mode, trailing: usize) -> Result<bool> {
        let Some(room) = self.page_width.and_then(|width| width.checked_sub(self.column() + trailing)) else {
            return Ok(true);
        };
        let mut line = String::new();
        let (defined, limit) = (self.defined.clone(), room.saturating_mul(size_of::<char>()));
        Printer { defined, limit, ..Printer::new(&mut line, self.survey) }.print(item.clone(), mode)?;
        Ok(line.chars().count() <= room)
    }

    fn column(&self) -> usize {
        self.out.chars().rev().take_while(|&c| c != '\n').count()
    }
}

/// What the custom writer of a struct writes for `value`.
fn custom(writer: &Value, value: &Value, mode: Mode) -> Result<String> {
    let mode = match mode {
        Mode::Display => Value::FALSE,
        Mode::Write => Value::TRUE,
        Mode::Print => Value::small(0),
        Mode::Quoted => Value::small(1),
    };
    on_large_stack(|| {
        check_stack()?;
        OutputPort::collect(|port| procedure::call(writer, &[value, port, &mode]))
    })
}
