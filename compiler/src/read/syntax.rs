//! Data as the reader found them, with their places.
//!
//! ```text
//! syntax ::= identifier | atom | () | (syntax . syntax) | #shape(syntax …)
//! ```
//!
//! Lists are made of shared pairs, so a macro passes on the rest of its operands in one step.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use ranked_runtime::Value;
use ranked_runtime::value::Keyword;

use crate::source::Span;

/// A datum and its place.
#[derive(Clone)]
pub struct Syntax {
    /// The datum.
    pub datum: Datum,
    /// Its place.
    pub span: Span,
}

/// The kinds of datum.
#[derive(Clone)]
pub enum Datum {
    /// A symbol.
    Id(Id),
    /// A number, boolean, character, string, byte string or keyword.
    Atom(Value),
    /// The empty list.
    Null,
    /// A pair.
    Pair(Rc<Pair>),
    /// Anything else that has parts, and the list of them.
    Compound(Shape, Rc<Syntax>),
}

/// What the parts of a [`Datum::Compound`] make.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// `#(element …)`.
    Vector,
    /// `#&content`.
    Box,
    /// `#hash((key . value) …)`.
    Hash,
    /// `#hasheqv((key . value) …)`.
    HashEqv,
    /// `#hasheq((key . value) …)`.
    HashEq,
    /// `#s(name field …)`.
    Prefab,
    /// `#rx"pattern"`.
    Regexp,
    /// `#px"pattern"`.
    Pregexp,
    /// `!datum`, whose parts are the `!` and the datum.
    Truth,
}

impl Shape {
    /// What is written before the parts.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Vector => "#",
            Self::Box => "#&",
            Self::Hash => "#hash",
            Self::HashEqv => "#hasheqv",
            Self::HashEq => "#hasheq",
            Self::Prefab => "#s",
            Self::Regexp => "#rx",
            Self::Pregexp => "#px",
            Self::Truth => "",
        }
    }
}

/// A pair, which knows the length of the list that it starts.
pub struct Pair {
    /// The first half.
    pub car: Syntax,
    /// The second half.
    pub cdr: Syntax,
    pairs: u32,
    proper: bool,
}

impl Drop for Pair {
    fn drop(&mut self) {
        let mut rest = std::mem::replace(&mut self.cdr.datum, Datum::Null);
        while let Datum::Pair(next) = rest
            && let Some(mut next) = Rc::into_inner(next)
        {
            rest = std::mem::replace(&mut next.cdr.datum, Datum::Null);
        }
    }
}

/// An identifier. Two are equal if a binding of one would capture the other.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Id {
    /// Its spelling.
    pub name: Name,
    /// Who wrote it.
    pub context: Context,
}

/// The use of a macro that wrote an identifier, as an index into a table of the expander's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Context(pub u32);

impl Context {
    /// The context of what stands in the source.
    pub const SOURCE: Self = Self(0);
}

/// An interned spelling.
#[derive(Clone)]
pub struct Name(Value);

impl Name {
    /// The name with this spelling.
    pub fn new(text: &str) -> Self {
        Self(Value::symbol(text))
    }

    /// The spelling.
    pub fn as_str(&self) -> &str {
        self.0.as_symbol().expect("a name is a symbol")
    }

    /// The symbol that it is when quoted.
    pub fn symbol(&self) -> Value {
        self.0.clone()
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.0.is(&other.0)
    }
}

impl Eq for Name {}

impl Hash for Name {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.bits().hash(hasher);
    }
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.as_str())
    }
}

impl Id {
    /// The identifier with this spelling.
    pub fn new(name: &str, context: Context) -> Self {
        Self { name: Name::new(name), context }
    }

    /// The identifier as a form.
    pub fn at(self, span: Span) -> Syntax {
        Datum::Id(self).at(span)
    }
}

impl Datum {
    /// The datum with a place.
    pub fn at(self, span: Span) -> Syntax {
        Syntax { datum: self, span }
    }
}

impl Syntax {
    /// A list of the elements.
    pub fn list(elements: impl IntoIterator<Item = Self, IntoIter: DoubleEndedIterator>, span: Span) -> Self {
        Self::list_onto(elements, Datum::Null.at(span), span)
    }

    /// The elements, followed by `tail`.
    pub fn list_onto(
        elements: impl IntoIterator<Item = Self, IntoIter: DoubleEndedIterator>,
        tail: Self,
        span: Span,
    ) -> Self {
        elements.into_iter().rfold(tail, |cdr, car| {
            let (pairs, proper) = (cdr.pairs() + 1, cdr.is_list());
            Datum::Pair(Rc::new(Pair { car, cdr, pairs: pairs as u32, proper })).at(span)
        })
    }

    /// The compound whose parts are this list.
    pub fn shaped(self, shape: Shape) -> Self {
        let span = self.span;
        Datum::Compound(shape, Rc::new(self)).at(span)
    }

    /// The identifier, if it is one.
    pub fn as_id(&self) -> Option<&Id> {
        if let Datum::Id(id) = &self.datum { Some(id) } else { None }
    }

    /// The spelling, if it is an identifier.
    pub fn as_name(&self) -> Option<&str> {
        self.as_id().map(|id| id.name.as_str())
    }

    /// The value, if it is an atom.
    pub fn as_atom(&self) -> Option<&Value> {
        if let Datum::Atom(value) = &self.datum { Some(value) } else { None }
    }

    /// The spelling without its `#:`, if it is a keyword.
    pub fn as_keyword(&self) -> Option<&str> {
        self.as_atom()?.get::<Keyword>().map(|keyword| &*keyword.0)
    }

    /// The text, if it is a string.
    pub fn as_string(&self) -> Option<String> {
        self.as_atom()?.get().map(ranked_runtime::value::Str::text)
    }

    /// The two halves, if it is a pair.
    pub fn as_pair(&self) -> Option<(&Self, &Self)> {
        if let Datum::Pair(pair) = &self.datum { Some((&pair.car, &pair.cdr)) } else { None }
    }

    /// The spelling of the identifier that it starts with, if it does.
    pub fn head_name(&self) -> Option<&str> {
        self.as_pair()?.0.as_name()
    }

    /// Whether it is the empty list.
    pub fn is_null(&self) -> bool {
        matches!(self.datum, Datum::Null)
    }

    /// Whether it is a proper list.
    pub fn is_list(&self) -> bool {
        if let Datum::Pair(pair) = &self.datum { pair.proper } else { self.is_null() }
    }

    /// How many pairs there are along the `cdr`s.
    pub fn pairs(&self) -> usize {
        if let Datum::Pair(pair) = &self.datum { pair.pairs as usize } else { 0 }
    }

    /// The `car` of each pair along the `cdr`s.
    pub fn elements(&self) -> Elements<'_> {
        Elements(self)
    }

    /// The first `N` elements and what follows them, if there are that many.
    pub fn split<const N: usize>(&self) -> Option<([&Self; N], &Self)> {
        let mut elements = self.elements();
        (self.pairs() >= N)
            .then(|| (std::array::from_fn(|_| elements.next().unwrap_or(self)), elements.rest()))
    }

    /// The elements, if it is a list of just `N`.
    pub fn exactly<const N: usize>(&self) -> Option<[&Self; N]> {
        self.split().filter(|(_, rest)| rest.is_null()).map(|(elements, _)| elements)
    }
}

/// Walks along the `cdr`s of a form.
#[derive(Clone)]
pub struct Elements<'a>(&'a Syntax);

impl<'a> Elements<'a> {
    /// What has not been walked yet.
    pub fn rest(&self) -> &'a Syntax {
        self.0
    }
}

impl<'a> Iterator for Elements<'a> {
    type Item = &'a Syntax;

    fn next(&mut self) -> Option<&'a Syntax> {
        let (car, cdr) = self.0.as_pair()?;
        self.0 = cdr;
        Some(car)
    }
}

impl fmt::Display for Syntax {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.datum {
            Datum::Id(id) => write!(out, "{}", id.name.0.written()),
            Datum::Atom(value) => write!(out, "{}", value.written()),
            Datum::Null => out.write_str("()"),
            Datum::Pair(pair) => {
                write!(out, "({}", pair.car)?;
                let mut elements = pair.cdr.elements();
                elements.try_for_each(|element| write!(out, " {element}"))?;
                if pair.proper { out.write_str(")") } else { write!(out, " . {})", elements.rest()) }
            }
            Datum::Compound(shape @ (Shape::Box | Shape::Regexp | Shape::Pregexp | Shape::Truth), parts) => {
                out.write_str(shape.prefix())?;
                parts.elements().try_for_each(|part| part.fmt(out))
            }
            Datum::Compound(shape, parts) => write!(out, "{}{parts}", shape.prefix()),
        }
    }
}
