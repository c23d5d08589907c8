//! JSON. An object is an immutable `hasheq` with symbols for keys, and an array is a list.

use std::fmt::Display;

use json_event_parser::{JsonEvent, LowLevelJsonParser};

use super::parameters::Parameter;
use super::ports::{InputPort, OutputPort};
use crate::number;
use crate::primitive::{arguments, primitives};
use crate::raise::{Fault, Raise, Result};
use crate::read::Input;
use crate::value::{Equivalence, Table, Value, View};

/// Arrays and objects may be nested this deep. The limit also ends the writing of a cycle.
const DEEPEST: usize = 1 << 20;
/// Data that is nested more deeply is approximated by its text.
const DEEPEST_APPROXIMATION: usize = 1000;

thread_local! {
    static NULL: Parameter = Parameter::built_in("json-null", Value::symbol("null"), "any/c", |_| true);
}

/// The next JSON value, or the end-of-file value if only white space is left.
pub(crate) fn parse(input: &mut Input, null: &Value) -> Result {
    while input.read_char_if(|c| c.is_whitespace() || c == '\u{feff}')?.is_some() {}
    if input.pending().is_empty() {
        return Ok(Value::EOF);
    }
    let mut parser = LowLevelJsonParser::new().with_max_stack_size(DEEPEST);
    // The items of each open array, and the keys and values of each open object.
    let mut open: Vec<Vec<Value>> = Vec::new();
    let mut ended = false;
    loop {
        let step = parser.parse_next(input.pending(), ended);
        let (consumed, starved) = (step.consumed_bytes, step.event.is_none());
        let built = step.event.transpose().map(|event| build(event?, &mut open, null));
        input.advance(consumed);
        match (
            built.map_err(|error| input.error(format_args!("bad JSON: {}", error.message())))?,
            open.last_mut(),
        ) {
            (Some(value), None) => return Ok(value),
            (Some(value), Some(items)) => items.push(value),
            (None, _) if starved && ended => return Err(input.error("bad JSON: unexpected end")),
            // The parser starts an unfinished token afresh, so wait for twice as much of a long one.
            (None, _) if starved && input.pending().len() > 1 << 16 => {
                let held = input.pending().len();
                ended = input.ahead(2 * held)?.len() < 2 * held;
            }
            (None, _) if starved => ended = !input.fill()?,
            (None, _) => {}
        }
    }
}

/// The value that `event` completes, if any.
fn build(event: JsonEvent, open: &mut Vec<Vec<Value>>, null: &Value) -> Option<Value> {
    Some(match event {
        JsonEvent::String(text) => Value::from(&*text),
        JsonEvent::ObjectKey(name) => Value::symbol(&name),
        JsonEvent::Number(digits) => number::parse(&digits, 10)?,
        JsonEvent::Boolean(truth) => truth.into(),
        JsonEvent::Null => null.clone(),
        JsonEvent::StartArray | JsonEvent::StartObject => {
            open.push(Vec::new());
            return None;
        }
        JsonEvent::EndArray => Value::list(open.pop()?),
        JsonEvent::EndObject => {
            let items = open.pop()?;
            let members = items.as_chunks().0.iter().map(|[key, value]| (key.clone(), value.clone()));
            Table::immutable(Equivalence::Eq, members).into()
        }
    })
}

/// Which characters of a string are written as escapes.
#[derive(Clone, Copy, PartialEq)]
enum Escaped {
    Controls,
    AllButAscii,
}

arguments! {
    Escaped: "(or/c 'control 'all)" => |value| match value.as_symbol()? {
        "control" => Some(Escaped::Controls),
        "all" => Some(Escaped::AllButAscii),
        _ => None,
    };
}

/// An array or object that is being written.
struct Open {
    /// The values that are left, each with its key in an object.
    members: std::vec::IntoIter<(Option<Value>, Value)>,
    close: char,
}

fn encode(root: &Value, null: &Value, escaped: Escaped) -> Result<String> {
    let mut out = String::new();
    let mut stack = Vec::from_iter(start(&mut out, root, null, escaped)?);
    while let Some(open) = stack.last_mut() {
        let Some((key, value)) = open.members.next() else {
            out.push(open.close);
            stack.pop();
            continue;
        };
        if !out.ends_with(['[', '{']) {
            out.push(',');
        }
        if let Some(key) = key {
            quote(&mut out, key.as_symbol().ok_or_else(|| illegal("key value", key.brief()))?, escaped);
            out.push(':');
        }
        stack.extend(start(&mut out, &value, null, escaped)?);
        if stack.len() > DEEPEST {
            return Err(illegal("value", format_args!("data that is nested more than {DEEPEST} deep")));
        }
    }
    Ok(out)
}

/// Writes `value`, or its opening if it has members.
fn start(out: &mut String, value: &Value, null: &Value, escaped: Escaped) -> Result<Option<Open>> {
    let mut opening = |open, members: Vec<_>, close| {
        out.push(open);
        Ok(Some(Open { members: members.into_iter(), close }))
    };
    match value.view() {
        _ if value.is_eq(null) => out.push_str("null"),
        View::Bool(truth) => out.push_str(if truth { "true" } else { "false" }),
        View::Small(_) | View::Big(_) => out.push_str(&number::to_string(value, 10)),
        View::Float(x) if x.is_finite() => out.push_str(&number::to_string(value, 10)),
        View::Str(string) => quote(out, &string.text(), escaped),
        View::Table(table) if !table.is_set => {
            let members = table.sorted_entries().into_iter().map(|(key, value)| (Some(key), value));
            return opening('{', members.collect(), '}');
        }
        _ => {
            let list = value.as_list().ok_or_else(|| illegal("value", value.brief()))?;
            return opening('[', list.into_iter().map(|item| (None, item.clone())).collect(), ']');
        }
    }
    Ok(None)
}

fn quote(out: &mut String, text: &str, escaped: Escaped) {
    out.push('"');
    for c in text.chars() {
        match crate::print::escape_letter(c) {
            Some(letter @ ('"' | '\\' | 'b' | 'f' | 'n' | 'r' | 't')) => out.extend(['\\', letter]),
            _ if c.is_ascii_control() || escaped == Escaped::AllButAscii && !c.is_ascii() => {
                out.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
            }
            _ => out.push(c),
        }
    }
    out.push('"');
}

/// `text` as a JSON string.
pub(crate) fn string(text: &str) -> String {
    let mut out = String::new();
    quote(&mut out, text, Escaped::Controls);
    out
}

/// Any value as JSON. What JSON has no form for becomes the string that `display` prints.
pub(crate) fn approximate(value: &Value) -> Result<String> {
    let nearest = nearest_jsexpr(value, DEEPEST_APPROXIMATION).unwrap_or_else(|| displayed(value));
    encode(&nearest, &Value::VOID, Escaped::Controls)
}

/// Fails if `value` is nested more than `depth` deep, as a cycle is.
fn nearest_jsexpr(value: &Value, depth: usize) -> Option<Value> {
    let inner = |item: &Value| nearest_jsexpr(item, depth.checked_sub(1)?);
    let array = |items: Vec<Value>| items.iter().map(inner).collect::<Option<Vec<_>>>().map(Value::list);
    let object = |entries: Vec<(Value, Value)>| {
        let members = entries.iter().map(|(key, item)| Some((Value::symbol(&key.to_string()), inner(item)?)));
        let object = Table::immutable(Equivalence::Eq, members.collect::<Option<Vec<_>>>()?);
        // Keys that differ may print alike.
        Some(if object.len() == entries.len() { object.into() } else { displayed(value) })
    };
    match value.view() {
        View::Void | View::Bool(_) | View::Small(_) | View::Big(_) | View::Str(_) => Some(value.clone()),
        View::Float(x) if x.is_finite() => Some(value.clone()),
        View::Vector(vector) => array(vector.iter().collect()),
        View::Table(set) if set.is_set => {
            array(set.sorted_entries().into_iter().map(|(key, _)| key).collect())
        }
        View::Table(table) => object(table.sorted_entries()),
        View::Struct(instance) if instance.head.transparent => {
            let contents = instance.head.contents(instance.fields);
            match instance.head.field_names.get() {
                Some(names) => object(names.iter().cloned().zip(contents).collect()),
                None => array(contents.collect()),
            }
        }
        _ if value.is_list() => array(value.elements().cloned().collect()),
        View::Pair(pair) => array(vec![pair.car.clone(), pair.cdr.clone()]),
        _ => Some(displayed(value)),
    }
}

fn displayed(value: &Value) -> Value {
    Value::from(&*value.to_string())
}

fn illegal(what: &str, given: impl Display) -> Raise {
    Raise::fault(
        Fault::Contract,
        format_args!("expected argument of type <legal JSON {what}>; given: {given}"),
    )
}

primitives!(
    /// The parameter `json-null`.
    #[scheme("#%json-null", Pure)]
    fn json_null() -> Parameter {
        NULL.with(Parameter::clone)
    }

    /// Whether `value` can be written as JSON.
    #[scheme("#%jsexpr?", Pure)]
    fn is_jsexpr(value: &Value, null: &Value) -> bool {
        encode(value, null, Escaped::Controls).is_ok()
    }

    /// Reads one JSON value from `port`.
    #[scheme("#%read-json", Impure)]
    fn read_json(port: &InputPort, null: &Value) -> Result {
        InputPort::reading(Some(port), |input| parse(input, null))
    }

    /// The first JSON value in `text`.
    #[scheme("#%string->jsexpr", Makes(Strings))]
    fn string_to_jsexpr(text: String, null: &Value) -> Result {
        parse(&mut Input::of_bytes(text.into()), null)
    }

    /// Writes `value` to `port` as JSON.
    #[scheme("#%write-json", Impure)]
    fn write_json(value: &Value, port: &OutputPort, null: &Value, escaped: Escaped) -> Result<()> {
        port.write(encode(value, null, escaped)?.as_bytes())
    }

    /// `value` as JSON.
    #[scheme("#%jsexpr->string", Makes(Strings))]
    fn jsexpr_to_string(value: &Value, null: &Value, escaped: Escaped) -> Result<String> {
        encode(value, null, escaped)
    }
);
