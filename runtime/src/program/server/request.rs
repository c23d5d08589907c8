//! Reading a request: a line of JSON in, a checked [`Request`] or what is wrong with it out.

use std::time::Duration;

use crate::graph::Rank;
use crate::library::json;
use crate::program::ending::report;
use crate::program::settings::Settings;
use crate::raise::Raise;
use crate::read::Input;
use crate::value::{Equivalence, Table, Value, View};

/// The arguments of a request may be nested this deep.
const DEEPEST: usize = 1000;

/// The error is a message for the client.
type Result<T> = std::result::Result<T, String>;

/// What a server offers. Each is a list of pairs whose first halves are names.
#[derive(Clone, Copy)]
pub(crate) struct Offer<'a> {
    /// What the program provides.
    pub(crate) provided: &'a Value,
    /// `(name procedure option …)`, where an option is a key that is required, or `(key . default)`.
    pub(crate) questions: &'a Value,
}

pub(super) struct Request {
    /// What the program provides under the name that was given.
    pub(super) provided: Value,
    pub(super) arguments: Vec<Value>,
    /// Each keyword argument, in the order of the keywords.
    pub(super) keywords: Vec<(Value, Value)>,
    pub(super) question: Question,
    pub(super) steps: Option<u64>,
    pub(super) time: Option<Duration>,
}

/// What is asked of the result of the call.
pub(super) enum Question {
    /// So many rows, up to this rank. A plain value has one, so that the answer keeps its shape.
    Rows(usize, Rank),
    /// A procedure of the prelude, and the arguments that it takes after the ranking.
    Named(Value, Vec<Value>),
}

/// Whether a line holds no request at all.
pub(super) fn is_blank(line: &[u8]) -> bool {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii().is_empty()
}

impl Request {
    pub(super) fn read(mut members: Members, offer: Offer) -> Result<Self> {
        let as_symbols = members.take("symbols", "true or false", as_boolean)?.unwrap_or(false);
        let convert = |value: &Value| argument(value, as_symbols, DEEPEST);
        let name = members.take("function", "a string", as_text)?;
        let arguments = members.take("arguments", "an array", |list| list.is_list().then(|| list.clone()))?;
        let keywords =
            members.take("keywords", "an object", Members::of)?.map_or_else(Vec::new, |all| all.left);
        let (steps, time) = budget(members.take("budget", "an object", Members::of)?.unwrap_or_default())?;
        let question = Question::read(&mut members, offer.questions)?;
        members.finish("this request")?;

        let name = name.ok_or("the request has no \"function\"")?;
        let provided = look_up(&name, offer.provided, "provided function")?;
        let arguments =
            arguments.iter().flat_map(Value::elements).map(convert).collect::<Result<Vec<_>>>()?;
        let keywords = keywords.iter().map(|(key, value)| Ok((Value::keyword(key), convert(value)?)));
        let keywords = keywords.collect::<Result<Vec<_>>>()?;
        if provided.as_procedure().is_none() && !(arguments.is_empty() && keywords.is_empty()) {
            return Err(format!("`{name}` is not a function, so it takes no arguments"));
        }
        Ok(Self { provided, arguments, keywords, question, steps, time })
    }
}

impl Question {
    fn read(members: &mut Members, questions: &Value) -> Result<Self> {
        let Some(name) = members.take("question", "a string", as_text)? else {
            let mut settings = Settings::current();
            settings.top = members.take("top", NATURAL, as_natural)?.map(|top| top as usize).or(settings.top);
            settings.max_rank = members.take("max_rank", NATURAL, Rank::read)?.or(settings.max_rank);
            let (count, up_to) = settings.extent();
            return Ok(Self::Rows(count, up_to));
        };
        let entry = look_up(&name, questions, "question")?;
        let mut parts = entry.elements();
        let procedure = parts.next().expect("a question has a procedure").clone();
        let options = parts.map(|option| {
            let (key, default) = option.as_pair().map_or((option, None), |pair| (&pair.car, Some(&pair.cdr)));
            let given = members.remove(&key.to_string());
            given.or(default.cloned()).ok_or_else(|| format!("the question \"{name}\" needs a \"{key}\""))
        });
        Ok(Self::Named(procedure, options.collect::<Result<_>>()?))
    }
}

fn budget(mut members: Members) -> Result<(Option<u64>, Option<Duration>)> {
    let steps = members.take("steps", NATURAL, as_natural)?;
    let time = members.take("seconds", "a number, zero or more", |value| {
        Duration::try_from_secs_f64(value.as_float().or(value.as_small().map(|n| n as f64))?).ok()
    })?;
    members.finish("a budget")?;
    Ok((steps, time.or(Settings::current().timeout)))
}

fn look_up(name: &str, entries: &Value, kind: &str) -> Result<Value> {
    let entries = || entries.elements().filter_map(Value::as_pair);
    let found = entries().find(|entry| entry.car.as_symbol() == Some(name));
    found.map(|entry| entry.cdr.clone()).ok_or_else(|| {
        let names: Vec<_> = entries().map(|entry| entry.car.to_string()).collect();
        format!("`{}` is not a {kind}; there are: {}", brief(name), names.join(", "))
    })
}

/// An argument as the model gets it.
fn argument(value: &Value, as_symbols: bool, depth: usize) -> Result<Value> {
    let inner = |item: &Value| {
        let depth =
            depth.checked_sub(1).ok_or_else(|| format!("an argument is nested over {DEEPEST} deep"))?;
        argument(item, as_symbols, depth)
    };
    Ok(match value.view() {
        View::Str(string) if as_symbols => Value::symbol(&string.text()),
        View::Pair(_) => Value::list(value.elements().map(inner).collect::<Result<Vec<_>>>()?),
        View::Table(object) => {
            let members = object.entries().into_iter().map(|(key, item)| Ok((key, inner(&item)?)));
            Table::immutable(Equivalence::Eq, members.collect::<Result<Vec<_>>>()?).into()
        }
        _ => value.clone(),
    })
}

/// An object whose members are taken one by one, so that those which nothing takes can be refused.
#[derive(Default)]
pub(super) struct Members {
    /// In the order of their keys.
    left: Vec<(String, Value)>,
    asked_for: Vec<String>,
}

impl Members {
    /// The object that is all of `line`.
    pub(super) fn parse(line: &[u8]) -> Result<Self> {
        let mut input = Input::of_bytes(line.to_vec());
        let first_line = |raise: Raise| report(&raise).lines().next().unwrap_or_default().to_owned();
        let value = json::parse(&mut input, &Value::VOID).map_err(first_line)?;
        if !is_blank(input.pending()) {
            return Err("bad JSON: a line holds one request, and nothing after it".to_owned());
        }
        Self::of(&value).ok_or_else(|| r#"a request is an object, such as {"function": "f"}"#.to_owned())
    }

    fn of(value: &Value) -> Option<Self> {
        let View::Table(object) = value.view() else { return None };
        let left = object.sorted_entries().into_iter().map(|(key, item)| (key.to_string(), item));
        Some(Self { left: left.collect(), asked_for: Vec::new() })
    }

    /// Takes the `id`, as JSON.
    pub(super) fn id(&mut self) -> Option<String> {
        json::approximate(&self.remove("id")?).ok()
    }

    fn remove(&mut self, key: &str) -> Option<Value> {
        self.asked_for.push(key.to_owned());
        let index = self.left.iter().position(|(known, _)| known == key)?;
        Some(self.left.remove(index).1)
    }

    /// A member that is null counts as missing.
    fn take<T>(&mut self, key: &str, expected: &str, read: fn(&Value) -> Option<T>) -> Result<Option<T>> {
        let given = self.remove(key).filter(|value| !value.is(&Value::VOID));
        given.map(|value| read(&value).ok_or_else(|| format!("\"{key}\" must be {expected}"))).transpose()
    }

    fn finish(self, whole: &str) -> Result<()> {
        self.left.first().map_or(Ok(()), |(key, _)| {
            Err(format!(
                "\"{}\" is not a key of {whole}; there are: {}",
                brief(key),
                self.asked_for.join(", ")
            ))
        })
    }
}

const NATURAL: &str = "a whole number, zero or more";

fn as_natural(value: &Value) -> Option<u64> {
    value.as_small()?.try_into().ok()
}

fn as_boolean(value: &Value) -> Option<bool> {
    if let View::Bool(truth) = value.view() { Some(truth) } else { None }
}

fn as_text(value: &Value) -> Option<String> {
    if let View::Str(string) = value.view() { Some(string.text()) } else { None }
}

/// Enough of a name to know it by.
fn brief(name: &str) -> &str {
    name.char_indices().nth(100).map_or(name, |(end, _)| &name[..end])
}
