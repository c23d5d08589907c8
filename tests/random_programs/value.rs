//! The values of the reference, which are its code too: how they are read, compared and written.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::fmt;
use std::ops::Deref;
use std::rc::Rc;

use crate::formulas::Ranking;

/// Two values are equal if they are `equal?`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    Null,
    Bool(bool),
    Int(i64),
    /// The bits of a float. A fraction is read as one.
    Real(u64),
    Symbol(Rc<str>),
    Pair(Rc<(Value, Value)>),
    Rec(Rc<(Value, Value)>),
    Vector(Rc<[Value]>),
    /// An immutable hash table: a list of pairs, sorted by key.
    Table(Rc<Value>),
    Box(Unique<RefCell<Value>>),
    /// A list of its parameters and its body, and the variables that it sees.
    Closure(Unique<(Value, Env)>),
    Ranking(Unique<Ranking>),
}

use Value::{Bool, Closure, Int, Null, Pair, Real, Rec, Symbol, Table, Vector};

/// Something that equals only itself.
pub struct Unique<T>(Rc<T>);

/// Variables, innermost first.
#[derive(Clone, Default)]
pub struct Env(Option<Rc<(Value, RefCell<Value>, Env)>>);

impl Value {
    pub fn symbol(name: &str) -> Self {
        Symbol(name.into())
    }

    pub fn cons(car: Self, cdr: Self) -> Self {
        Pair(Rc::new((car, cdr)))
    }

    pub fn list(items: impl IntoIterator<Item = Self, IntoIter: DoubleEndedIterator>) -> Self {
        items.into_iter().rfold(Null, |rest, item| Self::cons(item, rest))
    }

    /// The code `(keyword part ...)`.
    pub fn form(keyword: &str, parts: impl IntoIterator<Item = Self, IntoIter: DoubleEndedIterator>) -> Self {
        Self::cons(Self::symbol(keyword), Self::list(parts))
    }

    /// The code whose value this is.
    pub fn quoted(self) -> Self {
        Self::form("quote", [self])
    }

    /// The elements of a list or a vector. Any other value has none.
    pub fn items(&self) -> Vec<Self> {
        if let Vector(items) = self {
            return items.to_vec();
        }
        let pairs = std::iter::successors(self.halves(), |(_, rest)| rest.halves());
        pairs.map(|(item, _)| item.clone()).collect()
    }

    pub fn halves(&self) -> Option<&(Self, Self)> {
        if let Pair(halves) = self { Some(halves) } else { None }
    }

    /// The name of a symbol. Any other value's is empty.
    pub fn name(&self) -> &str {
        if let Symbol(name) = self { name } else { "" }
    }

    pub fn int(&self) -> i64 {
        if let Int(number) = self { *number } else { panic!("the grammar made {self} for an integer") }
    }

    pub fn real(&self) -> Option<f64> {
        match *self {
            Int(number) => Some(number as f64),
            Real(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Real(number.to_bits())
    }
}

/// As `write` has it.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Null => f.write_str("()"),
            Bool(truth) => f.write_str(if *truth { "#t" } else { "#f" }),
            Int(number) => write!(f, "{number}"),
            Real(bits) => write!(f, "{:?}", f64::from_bits(*bits)),
            Symbol(name) => f.write_str(name),
            Pair(halves) => match &halves.1 {
                Null => write!(f, "({})", halves.0),
                Pair(_) => write!(f, "({} {}", halves.0, &halves.1.to_string()[1..]),
                tail => write!(f, "({} . {tail})", halves.0),
            },
            Rec(fields) => write!(f, "#(struct:rec {} {})", fields.0, fields.1),
            Vector(items) => write!(f, "#{}", Self::list(items.to_vec())),
            Table(pairs) => write!(f, "#hash{pairs}"),
            Self::Box(_) | Closure(_) | Self::Ranking(_) => f.write_str("#<opaque>"),
        }
    }
}

/// The forms of a program, or the values that one has written.
pub fn read(text: &str) -> Vec<Value> {
    fn rest<'a>(tokens: &mut impl Iterator<Item = &'a str>) -> Value {
        let items: Vec<_> = std::iter::from_fn(|| form(tokens)).collect();
        match &items[..] {
            [before @ .., dot, tail] if dot.name() == "." => {
                before.iter().rfold(tail.clone(), |rest, item| Value::cons(item.clone(), rest))
            }
            _ => Value::list(items),
        }
    }
    fn form<'a>(tokens: &mut impl Iterator<Item = &'a str>) -> Option<Value> {
        Some(match tokens.next()? {
            ")" => return None,
            "(" => rest(tokens),
            "'" => form(tokens)?.quoted(),
            "#" => match &form(tokens)?.items()[..] {
                [kind, at, log] if kind.name() == "struct:rec" => Rec(Rc::new((at.clone(), log.clone()))),
                items => Vector(items.into()),
            },
            "#t" => Bool(true),
            "#f" => Bool(false),
            "+inf.0" => f64::INFINITY.into(),
            "-inf.0" => f64::NEG_INFINITY.into(),
            atom => number(atom).unwrap_or_else(|| Value::symbol(atom)),
        })
    }
    fn number(atom: &str) -> Option<Value> {
        let (above, below) = atom.split_once('/').unwrap_or((atom, "1"));
        let real = || Some((above.parse::<f64>().ok()? / below.parse::<f64>().ok()?).into());
        atom.parse().map(Int).ok().or_else(real)
    }
    let spaced = text.replace(['(', '['], " ( ").replace([')', ']'], " ) ").replace('\'', " ' ");
    rest(&mut spaced.split_whitespace()).items()
}

impl Env {
    pub fn with(&self, name: &Value, value: Value) -> Self {
        Self(Some(Rc::new((name.clone(), value.into(), self.clone()))))
    }

    pub fn find(&self, wanted: &Value) -> Option<&RefCell<Value>> {
        let (name, value, outer) = &**self.0.as_ref()?;
        if name == wanted { Some(value) } else { outer.find(wanted) }
    }

    /// With the variables of a `match` pattern bound, if the value fits it.
    pub fn matching(&self, pattern: &Value, value: &Value) -> Option<Self> {
        match (&pattern.items()[..], value) {
            ([], _) => Some(self.with(pattern, value.clone())),
            ([_, first, second], Pair(parts) | Rec(parts)) => {
                self.matching(first, &parts.0)?.matching(second, &parts.1)
            }
            _ => None,
        }
    }
}

impl<T> Unique<T> {
    pub fn new(content: T) -> Self {
        Self(Rc::new(content))
    }
}

impl<T> Deref for Unique<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> Clone for Unique<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Ord for Unique<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        Rc::as_ptr(&self.0).cmp(&Rc::as_ptr(&other.0))
    }
}

impl<T> PartialOrd for Unique<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> PartialEq for Unique<T> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<T> Eq for Unique<T> {}
