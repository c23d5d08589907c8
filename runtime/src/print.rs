//! Printing values. `{}` is `display` and `{:?}` is `print`.

use std::fmt;

use crate::value::{Value, View};

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.view() {
            View::Small(n) => write!(out, "{n}"),
            View::Symbol(symbol) => out.write_str(&symbol.0),
            _ => out.write_str("#<value>"),
        }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
