//! How a compound is laid out in each mode: its brackets, and what stands between them.

use std::borrow::Cow;

use super::Mode;
use crate::value::{Boxed, Equivalence, Gc, Record, StructType, Value, View};

/// The kind of a compound, which says how to take its parts.
pub(super) enum Shape {
    List,
    /// The last part is the tail.
    Dotted,
    Vector,
    Box,
    /// Keys alternate with values.
    Hash(Equivalence),
    /// A set, with the name of its constructor.
    Set(String),
    /// `Value::UNDEFINED` stands for fields that are hidden.
    Struct {
        name: String,
        prefab: bool,
    },
}

/// The shape and the parts of `value`, unless it prints as a whole.
pub(super) fn shape(value: &Value) -> Option<(Shape, Vec<Value>)> {
    Some(match value.view() {
        View::Pair(_) => {
            let mut elements = value.elements();
            let mut parts: Vec<_> = elements.by_ref().cloned().collect();
            if elements.rest().is_null() {
                return Some((Shape::List, parts));
            }
            parts.push(elements.rest().clone());
            (Shape::Dotted, parts)
        }
        View::Vector(vector) => (Shape::Vector, vector.iter().collect()),
        View::Box(boxed) => (Shape::Box, vec![boxed.slot.get()]),
        View::Table(set) if set.is_set => {
            let prefix = if set.is_mutable() { "mutable-" } else { "" };
            (Shape::Set(format!("{prefix}set{}", suffix(set.equivalence))), set.keys().collect())
        }
        View::Table(table) => {
            let parts = table.sorted_entries().into_iter().flat_map(<[Value; 2]>::from);
            (Shape::Hash(table.equivalence), parts.collect())
        }
        View::Struct(instance) if writer(value).is_none() => {
            let parts = visible_fields(&instance)?;
            (Shape::Struct { name: instance.head.name.to_string(), prefab: instance.head.prefab }, parts)
        }
        _ => return None,
    })
}

/// The procedure that prints `value`, if its struct type has or inherits one.
pub(super) fn writer(value: &Value) -> Option<&Value> {
    let View::Struct(instance) = value.view() else { return None };
    lineage(instance.head).find_map(|level| level.writer.as_ref())
}

fn lineage(struct_type: &Gc<StructType>) -> impl Iterator<Item = &Gc<StructType>> {
    std::iter::successors(Some(struct_type), |level| level.parent.as_ref())
}

fn visible_fields(instance: &Record<'_, Gc<StructType>>) -> Option<Vec<Value>> {
    lineage(instance.head).find(|level| level.transparent)?;
    let mut parts = Vec::new();
    for level in lineage(instance.head) {
        let inherited = level.parent.as_ref().map_or(0, |parent| parent.mutable.len());
        if level.transparent {
            let own = instance.fields.iter().zip(&level.mutable).skip(inherited).rev();
            parts.extend(own.map(|(field, &mutable)| match field.get::<Boxed>() {
                Some(boxed) if mutable => boxed.slot.get(),
                _ => field.clone(),
            }));
        } else if !parts.last().is_some_and(|last: &Value| last.is(&Value::UNDEFINED)) {
            parts.push(Value::UNDEFINED);
        }
    }
    parts.reverse();
    Some(parts)
}

fn suffix(keys: Equivalence) -> &'static str {
    match keys {
        Equivalence::Equal => "",
        Equivalence::Eqv => "eqv",
        Equivalence::Eq => "eq",
    }
}

/// A compound as it is printed: `open`, the items with gaps between them, and `close`.
pub(super) struct Form {
    pub open: Cow<'static, str>,
    pub items: Vec<Item>,
    pub close: &'static str,
    /// The mode in which the items are printed.
    pub mode: Mode,
}

#[derive(Clone)]
pub(super) enum Item {
    Value(Value),
    Word(Cow<'static, str>),
    /// A key and its value, which look like a pair whatever the value is.
    Entry(Value, Value),
}

impl Form {
    /// In [`Mode::Print`] this is a call of the compound's constructor, and else a literal.
    pub fn new(shape: Shape, mut parts: Vec<Value>, mode: Mode) -> Self {
        let form = |open: Cow<'static, str>, head: Option<Cow<'static, str>>, parts: Vec<Value>, close| {
            let item = |part: Value| {
                if part.is(&Value::UNDEFINED) { Item::Word("...".into()) } else { Item::Value(part) }
            };
            Self {
                open,
                items: head.map(Item::Word).into_iter().chain(parts.into_iter().map(item)).collect(),
                close,
                mode,
            }
        };
        if mode == Mode::Quoted
            && let (Shape::List, [head, operand]) = (&shape, &*parts)
            && let Some(prefix) = abbreviation(head, operand)
        {
            return form(prefix.into(), None, parts.split_off(1), "");
        }
        if mode == Mode::Print {
            let constructor = match shape {
                Shape::List => "list".into(),
                Shape::Dotted if parts.len() == 2 => "cons".into(),
                Shape::Dotted => "list*".into(),
                Shape::Vector => "vector".into(),
                Shape::Box => "box".into(),
                Shape::Hash(keys) => format!("hash{}", suffix(keys)).into(),
                Shape::Set(name) | Shape::Struct { name, .. } => name.into(),
            };
            return form("(".into(), Some(constructor), parts, ")");
        }
        match shape {
            Shape::List | Shape::Dotted => {
                let mut dotted = matches!(shape, Shape::Dotted);
                if let (Mode::Quoted, false, [_, .., head, operand]) = (mode, dotted, &*parts)
                    && abbreviation(head, operand).is_some()
                {
                    let tail = Value::list(parts.split_off(parts.len() - 2));
                    parts.push(tail);
                    dotted = true;
                }
                let mut list = form("(".into(), None, parts, ")");
                if dotted {
                    list.items.insert(list.items.len() - 1, Item::Word(".".into()));
                }
                list
            }
            Shape::Vector => form("#(".into(), None, parts, ")"),
            Shape::Box => form("#&".into(), None, parts, ""),
            Shape::Hash(keys) => {
                let entries =
                    parts.as_chunks().0.iter().map(|[key, value]| Item::Entry(key.clone(), value.clone()));
                Self {
                    open: format!("#hash{}(", suffix(keys)).into(),
                    items: entries.collect(),
                    close: ")",
                    mode,
                }
            }
            Shape::Set(name) => form("#<".into(), Some(format!("{name}:").into()), parts, ">"),
            Shape::Struct { name, prefab } => {
                let (open, prefix) = if prefab { ("#s(", "") } else { ("#(", "struct:") };
                parts.insert(0, Value::symbol(&format!("{prefix}{name}")));
                form(open.into(), None, parts, ")")
            }
        }
    }
}

/// The reader's short form of the list of `head` and `operand`.
fn abbreviation(head: &Value, operand: &Value) -> Option<&'static str> {
    Some(match head.as_symbol()? {
        "quote" => "'",
        "quasiquote" => "`",
        "unquote" if operand.as_symbol().is_some_and(|name| name.starts_with('@')) => ", ",
        "unquote" => ",",
        "unquote-splicing" => ",@",
        "syntax" => "#'",
        "quasisyntax" => "#`",
        "unsyntax" => "#,",
        "unsyntax-splicing" => "#,@",
        _ => return None,
    })
}
