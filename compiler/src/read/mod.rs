//! The reader: text in, [`Syntax`] out.
//!
//! pest cuts the text into tokens, and an explicit stack nests them. Abbreviations are spelt out,
//! so `'x` comes out as `(quote x)`, and `(a . f . b)` as `(f a b)`.

mod atom;
mod salvage;
mod syntax;

use pest::Parser;
use ranked_runtime::read::undot;

pub(crate) use atom::word;
pub(crate) use salvage::salvage;
pub use syntax::{Context, Datum, Elements, Id, Name, Pair, Shape, Syntax};

use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Sources, Span};
use grammar::{Grammar, Rule};

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "read/grammar.pest"]
    pub struct Grammar;
}

/// How deeply brackets and quotes may nest.
pub const MAX_NESTING: usize = 10_000;

/// The bytes of stack for cutting text into tokens, where only nested comments recurse.
const TOKENISER_STACK: usize = 4 << 20;

type Result<T> = std::result::Result<T, Diagnostic>;

/// The forms of a file.
///
/// # Errors
/// At the first thing that cannot be read.
pub fn file(file: FileId, sources: &Sources) -> Result<Vec<Syntax>> {
    forms(Span { file, start: 0, end: sources[file].text.len() as u32 }, sources)
}

/// The forms in a part of a file.
pub(crate) fn forms(part: Span, sources: &Sources) -> Result<Vec<Syntax>> {
    let mut reader = Reader::new(sources);
    tokens(part, sources)?.try_for_each(|(rule, span)| reader.take(rule, span))?;
    Ok(reader.forms)
}

fn tokens(part: Span, sources: &Sources) -> Result<impl Iterator<Item = (Rule, Span)>> {
    // pest guards its recursion by asking `stacker`, which only knows the stacks that it made.
    let tokens = stacker::grow(TOKENISER_STACK, || Grammar::parse(Rule::file, sources.text(part)))
        .map_err(|_| Diagnostic::new(Span { end: part.start, ..part }, "comments are nested too deeply"))?;
    Ok(tokens.map(move |token| {
        let (start, end) = (token.as_span().start() as u32, token.as_span().end() as u32);
        (token.as_rule(), Span { start: part.start + start, end: part.start + end, ..part })
    }))
}

struct Reader<'a> {
    sources: &'a Sources,
    /// The brackets and prefixes that wait for data, the innermost last.
    open: Vec<Open>,
    forms: Vec<Syntax>,
    /// A bracket that starts a line although it is inside a form: the sign of a missing `)`.
    suspect: Option<Span>,
}

struct Open {
    token: Span,
    /// `None` for a prefix, which takes one datum.
    list: Option<List>,
}

#[derive(Default)]
struct List {
    elements: Vec<Syntax>,
    /// Each dot, and how many elements came before it.
    dots: Vec<(Span, usize)>,
}

impl<'a> Reader<'a> {
    fn new(sources: &'a Sources) -> Self {
        Self { sources, open: Vec::new(), forms: Vec::new(), suspect: None }
    }

    fn take(&mut self, rule: Rule, span: Span) -> Result<()> {
        let text = self.sources.text(span);
        match rule {
            Rule::open => return self.open(span, Some(List::default())),
            Rule::close => return self.close(span),
            Rule::prefix => return self.open(span, None),
            Rule::truth if self.expects_operand() => return self.open(span, None),
            Rule::word if text == "." => match self.open.last_mut() {
                Some(Open { list: Some(list), .. }) => list.dots.push((span, list.elements.len())),
                _ => return Err(misplaced_dot(span)),
            },
            Rule::language => atom::check_language(text, span)?,
            Rule::EOI => return self.open.last().map_or(Ok(()), |open| Err(self.unfinished(open))),
            _ => self.deliver(atom::read(rule, text, span)?),
        }
        Ok(())
    }

    /// `(!(f x))` is a call of `!`, as it is in Racket, and `'!` is a symbol.
    fn expects_operand(&self) -> bool {
        self.open.last().is_none_or(|open| match &open.list {
            Some(list) => !list.elements.is_empty(),
            None => !matches!(self.sources.text(open.token), "'" | "`"),
        })
    }

    fn open(&mut self, token: Span, list: Option<List>) -> Result<()> {
        if self.open.len() == MAX_NESTING {
            return Err(Diagnostic::new(token, format!("forms are nested more than {MAX_NESTING} deep")));
        }
        if self.open.is_empty() {
            self.suspect = None;
        } else if self.sources[token.file].text[..token.start as usize].ends_with('\n') {
            self.suspect.get_or_insert(token);
        }
        self.open.push(Open { token, list });
        Ok(())
    }

    fn close(&mut self, token: Span) -> Result<()> {
        let found = self.sources.text(token);
        let (opener, list) = match self.open.pop() {
            Some(Open { token, list: Some(list) }) => (token, list),
            Some(prefix) => return Err(self.unfinished(&prefix)),
            None => {
                return Err(Diagnostic::new(token, format!("unexpected `{found}`: nothing is open here"))
                    .with_hint("remove it, or look above for a form that closes too early"));
            }
        };
        let opening = self.sources.text(opener);
        let expected = closer(opening);
        if found != expected {
            return Err(Diagnostic::new(token, format!("expected `{expected}`, but found `{found}`"))
                .with_label(opener, format!("this `{opening}` is still open")));
        }
        self.deliver_list(opener, list, token.end)
    }

    fn deliver_list(&mut self, opener: Span, list: List, end: u32) -> Result<()> {
        let (opening, span) = (self.sources.text(opener), Span { end, ..opener });
        let list = list.finish(span)?;
        let shapes = [Shape::Vector, Shape::Hash, Shape::HashEqv, Shape::HashEq, Shape::Prefab];
        let form = match shapes.into_iter().find(|shape| shape.prefix() == &opening[..opening.len() - 1]) {
            Some(shape) => compound(shape, list)?,
            None => list,
        };
        self.deliver(form);
        Ok(())
    }

    /// Hands a finished datum to whatever waits for it.
    fn deliver(&mut self, mut form: Syntax) {
        while let Some(prefix) = self.open.pop_if(|open| open.list.is_none()) {
            let span = Span { end: form.span.end, ..prefix.token };
            let call =
                |name, form| Syntax::list([Id::new(name, Context::SOURCE).at(prefix.token), form], span);
            form = match self.sources.text(prefix.token) {
                "#;" => return,
                "#&" => Syntax::list([form], span).shaped(Shape::Box),
                "!" => call("!", form).shaped(Shape::Truth),
                "'" => call("quote", form),
                "`" => call("quasiquote", form),
                "," => call("unquote", form),
                ",@" => call("unquote-splicing", form),
                "#'" => call("syntax", form),
                "#`" => call("quasisyntax", form),
                "#," => call("unsyntax", form),
                _ => call("unsyntax-splicing", form),
            };
        }
        match self.open.last_mut() {
            Some(Open { list: Some(list), .. }) => list.elements.push(form),
            _ => self.forms.push(form),
        }
    }

    fn unfinished(&self, open: &Open) -> Diagnostic {
        let text = self.sources.text(open.token);
        if open.list.is_none() {
            return Diagnostic::new(open.token, format!("a datum is missing after `{text}`"));
        }
        let error = Diagnostic::new(open.token, format!("this `{text}` is never closed"))
            .with_hint(format!("add the missing `{}`", closer(text)));
        match self.suspect.filter(|suspect| suspect.start > open.token.start) {
            Some(suspect) => error.with_label(suspect, "it was probably meant to end before this form"),
            None => error,
        }
    }
}

impl List {
    fn finish(self, span: Span) -> Result<Syntax> {
        let (places, dots): (Vec<_>, Vec<_>) = self.dots.into_iter().unzip();
        let (elements, tail) =
            undot(self.elements, &dots).ok_or_else(|| misplaced_dot(places[dots.len() - 1]))?;
        Ok(Syntax::list_onto(elements, tail.unwrap_or_else(|| Datum::Null.at(span)), span))
    }
}

fn compound(shape: Shape, parts: Syntax) -> Result<Syntax> {
    let is_table = matches!(shape, Shape::Hash | Shape::HashEqv | Shape::HashEq);
    if !parts.is_list() {
        return Err(misplaced_dot(parts.span));
    }
    if is_table && let Some(entry) = parts.elements().find(|entry| entry.as_pair().is_none()) {
        return Err(Diagnostic::new(entry.span, "an entry of a hash table is written `(key . value)`"));
    }
    Ok(parts.shaped(shape))
}

fn closer(opening: &str) -> &'static str {
    match opening.chars().last() {
        Some('[') => "]",
        Some('{') => "}",
        _ => ")",
    }
}

fn misplaced_dot(span: Span) -> Diagnostic {
    Diagnostic::new(span, "misplaced `.`")
        .with_hint("a dot stands before the last element of a list: `(a b . c)`")
}
