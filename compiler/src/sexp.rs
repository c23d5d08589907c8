//! S-expressions laid out over lines, for showing a stage of the compiler.

use std::fmt;

const WIDTH: usize = 100;

/// An S-expression that is ready to print.
pub struct Sexp {
    /// How long it is on one line.
    width: usize,
    content: Content,
}

enum Content {
    Atom(String),
    /// The first `kept` items stay on the opening line when the others each get their own.
    List {
        brackets: [char; 2],
        kept: usize,
        items: Vec<Sexp>,
    },
}

impl Sexp {
    /// Text that is never broken.
    pub fn atom(text: impl fmt::Display) -> Self {
        let text = text.to_string();
        Self { width: text.chars().count(), content: Content::Atom(text) }
    }

    /// `(item …)`.
    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::bracketed(['(', ')'], 1, items.into_iter().collect())
    }

    /// `[item …]`.
    pub fn square(items: impl IntoIterator<Item = Self>) -> Self {
        Self::bracketed(['[', ']'], 1, items.into_iter().collect())
    }

    /// `(keyword item …)`, whose first item stays beside the keyword.
    pub fn form(keyword: &str, items: impl IntoIterator<Item = Self>) -> Self {
        Self::bracketed(['(', ')'], 2, std::iter::once(Self::atom(keyword)).chain(items).collect())
    }

    fn bracketed(brackets: [char; 2], kept: usize, items: Vec<Self>) -> Self {
        let width = items.iter().map(|item| item.width + 1).sum::<usize>().max(1) + 1;
        Self { width, content: Content::List { brackets, kept, items } }
    }

    fn write(&self, column: usize, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([open, close], kept, items) = match &self.content {
            Content::Atom(text) => return out.write_str(text),
            Content::List { brackets, kept, items } => (brackets, *kept, items),
        };
        // Past the margin, more indentation would only make the text quadratic in size.
        let fits = column + self.width <= WIDTH || column >= WIDTH;
        let mut next = column + 1;
        write!(out, "{open}")?;
        for (index, item) in items.iter().enumerate() {
            if index >= kept && !fits {
                next = column + kept;
                write!(out, "\n{:next$}", "")?;
            } else if index > 0 {
                out.write_str(" ")?;
            }
            item.write(next, out)?;
            next += item.width + 1;
        }
        write!(out, "{close}")
    }
}

impl fmt::Display for Sexp {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(0, out)
    }
}
