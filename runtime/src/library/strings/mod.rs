//! Making strings and taking them apart.

pub mod compare;
pub mod search;

use std::cell::RefMut;
use std::fmt::Display;
use std::ops::Range;

use crate::primitive::{Argument, Procedure, Rest, primitives};
use crate::raise::{Fault, Raise, Result};
use crate::value::{List, Str, Value};

/// The most characters in a string, and the most bytes in a byte string.
const MOST_ELEMENTS: usize = 1 << 28;

/// `length`, if a string may be that long.
pub(crate) fn allowed_length(length: usize) -> Result<usize> {
    if length > MOST_ELEMENTS {
        let problem = format!("the result is too long\n  length: {length}\n  limit: {MOST_ELEMENTS}");
        return Err(Raise::fault(Fault::OutOfMemory, problem));
    }
    Ok(length)
}

/// The part of a string or byte string that optional `start` and `end` arguments ask for.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub start: Option<usize>,
    pub end: Option<usize>,
}

impl Span {
    /// The indices, if they fit in `subject`, which has `length` elements.
    #[inline]
    pub fn within(self, length: usize, subject: &Value) -> Result<Range<usize>> {
        let (start, end) = (self.start.unwrap_or(0), self.end.unwrap_or(length));
        if start <= end && end <= length {
            Ok(start..end)
        } else {
            Err(bad_span(start..end, length, subject))
        }
    }
}

#[cold]
fn bad_span(Range { start, end }: Range<usize>, length: usize, subject: &Value) -> Raise {
    let problem = if start > length {
        format!("starting index is out of range\n  starting index: {start}")
    } else if end > length {
        format!("ending index is out of range\n  ending index: {end}")
    } else {
        format!(
            "ending index is smaller than starting index\n  ending index: {end}\n  starting index: {start}"
        )
    };
    out_of_range(format_args!("{problem}\n  valid range: [0, {length}]"), subject)
}

/// The error for an `index` that is not below the `length` of a string or byte string.
#[cold]
pub(crate) fn bad_index(index: usize, length: usize, subject: &Value) -> Raise {
    let problem = match length.checked_sub(1) {
        Some(last) => format!("index is out of range\n  index: {index}\n  valid range: [0, {last}]"),
        None => format!("index is out of range for empty {}\n  index: {index}", noun(subject)),
    };
    out_of_range(problem, subject)
}

fn out_of_range(problem: impl Display, subject: &Value) -> Raise {
    Raise::fault(Fault::Contract, format_args!("{problem}\n  {}: {}", noun(subject), subject.brief()))
}

fn noun(subject: &Value) -> &'static str {
    if subject.get::<Str>().is_some() { "string" } else { "byte string" }
}

/// A new mutable string.
#[inline]
pub(crate) fn fresh(chars: impl Into<Box<[char]>>) -> Value {
    Value::new(Str::new(chars.into(), true))
}

/// A new immutable string.
pub(crate) fn constant(chars: impl IntoIterator<Item = char>) -> Value {
    Value::new(Str::new(chars.into_iter().collect(), false))
}

#[inline]
fn writable(string: &Value) -> Result<RefMut<'_, Box<[char]>>> {
    let chars = string.get::<Str>().filter(|string| string.mutable).map(Str::edit);
    chars.ok_or_else(|| Raise::contract("mutable-string?", string))
}

#[inline]
fn concatenate<'a>(strings: impl Iterator<Item = &'a Value> + Clone) -> Result<Vec<char>> {
    let length =
        strings.clone().try_fold(0, |sum, string| Ok(sum + <&Str>::expect(string)?.chars().len()))?;
    let mut chars = Vec::with_capacity(allowed_length(length)?);
    strings.filter_map(Value::get::<Str>).for_each(|string| chars.extend_from_slice(&string.chars()));
    Ok(chars)
}

fn of_chars<'a>(length: usize, values: impl Iterator<Item = &'a Value>) -> Result {
    let mut chars = Vec::with_capacity(length);
    for value in values {
        chars.push(char::expect(value)?);
    }
    Ok(fresh(chars))
}

fn part(string: &Value, span: Span) -> Result {
    let chars = <&Str>::expect(string)?.chars();
    Ok(fresh(&chars[span.within(chars.len(), string)?]))
}

primitives!(
    /// Whether `value` is a string.
    #[scheme("string?", Pure, Top)]
    #[inline]
    fn is_string(value: &Value) -> bool {
        value.get::<Str>().is_some()
    }

    /// Whether `value` is a string of at least one character.
    #[scheme("non-empty-string?", Pure)]
    fn is_non_empty_string(value: &Value) -> bool {
        value.get::<Str>().is_some_and(|string| !string.chars().is_empty())
    }

    /// A string of the characters.
    #[scheme("string", Makes(Strings))]
    fn string(chars: Rest) -> Result {
        of_chars(chars.len(), chars.iter().copied())
    }

    /// A string of `length` copies of `char`.
    #[scheme("make-string", Makes(Strings))]
    fn make_string(length: usize, char: Option<char>) -> Result {
        Ok(fresh(vec![char.unwrap_or('\0'); allowed_length(length)?]))
    }

    /// A string of what `procedure` returns for each index below `length`.
    #[scheme("build-string", Makes(Strings))]
    fn build_string(length: usize, procedure: Procedure) -> Result {
        let mut chars = Vec::with_capacity(allowed_length(length)?);
        for index in 0..length {
            chars.push(char::expect(&procedure.call(&[&index.into()])?)?);
        }
        Ok(fresh(chars))
    }

    /// How many characters `string` has.
    #[scheme("string-length", Pure)]
    #[inline]
    fn string_length(string: &Str) -> Value {
        Value::small(string.chars().len() as i64)
    }

    /// The character at `index`, counting from 0.
    #[scheme("string-ref", Pure)]
    #[inline]
    fn string_ref(string: &Value, index: usize) -> Result<char> {
        let chars = <&Str>::expect(string)?.chars();
        chars.get(index).copied().ok_or_else(|| bad_index(index, chars.len(), string))
    }

    /// Replaces the character at `index`.
    #[scheme("string-set!", Changes(Strings))]
    #[inline]
    fn string_set(string: &Value, index: usize, char: char) -> Result<()> {
        let length = writable(string)?.len();
        if index >= length {
            return Err(bad_index(index, length, string));
        }
        writable(string).map(|mut chars| chars[index] = char)
    }

    /// Replaces every character by `char`.
    #[scheme("string-fill!", Changes(Strings))]
    fn string_fill(string: &Value, char: char) -> Result<()> {
        writable(string).map(|mut chars| chars.fill(char))
    }

    /// Copies the characters of `source` from `start` to `end` into `target`, from `index` on.
    #[scheme("string-copy!", Changes(Strings))]
    fn string_copy_into(
        target: &Value,
        index: usize,
        source: &Value,
        start: Option<usize>,
        end: Option<usize>,
    ) -> Result<()> {
        let copy = part(source, Span { start, end })?;
        let (copy, length) = (<&Str>::expect(&copy)?.chars(), writable(target)?.len());
        let place = Span { start: Some(index), end: Some(index + copy.len()) }.within(length, target)?;
        writable(target).map(|mut chars| chars[place].copy_from_slice(&copy))
    }

    /// The characters from `start` up to `end`, or to the end of `string`.
    #[scheme("substring", Makes(Strings))]
    fn substring(string: &Value, start: usize, end: Option<usize>) -> Result {
        part(string, Span { start: Some(start), end })
    }

    /// A mutable copy of `string`.
    #[scheme("string-copy", Makes(Strings))]
    fn string_copy(string: &Str) -> Value {
        fresh(&*string.chars())
    }

    /// `string` if it is immutable, and else an immutable copy.
    #[scheme("string->immutable-string", Pure)]
    fn string_to_immutable_string(string: &Value) -> Result {
        let given = <&Str>::expect(string)?;
        Ok(if given.mutable { constant(given.chars().iter().copied()) } else { string.clone() })
    }

    /// The strings, joined.
    #[scheme("string-append", Makes(Strings))]
    fn string_append(strings: Rest) -> Result {
        concatenate(strings.iter().copied()).map(fresh)
    }

    /// The strings, joined into an immutable one.
    #[scheme("string-append-immutable", Pure)]
    fn string_append_immutable(strings: Rest) -> Result {
        concatenate(strings.iter().copied()).map(constant)
    }

    /// As `string-append`, but the last argument is a list of strings.
    #[scheme("string-append*", Makes(Strings))]
    fn string_append_list(first: &Value, others: Rest) -> Result {
        let list = List::expect(others.last().unwrap_or(&first))?;
        let leading = std::iter::once(first).chain(others.iter().copied()).take(others.len());
        concatenate(leading.chain(list)).map(fresh)
    }

    /// `strings` with `separator` between them, but `before-last` between the last two.
    #[scheme("#%string-join", Makes(Strings))]
    fn string_join(
        strings: &Value,
        separator: &Value,
        before_first: Option<&Value>,
        before_last: Option<&Value>,
        after_last: Option<&Value>,
    ) -> Result {
        <&Str>::expect(separator)?;
        let strings = strings
            .as_list()
            .filter(|list| list.into_iter().all(|item| item.get::<Str>().is_some()))
            .ok_or_else(|| Raise::contract("(listof string?)", strings))?;
        let pieces =
            strings.into_iter().zip((0..strings.length()).rev()).flat_map(|(string, left)| match left {
                0 => [Some(string), None],
                1 => [Some(string), before_last.or(Some(separator))],
                _ => [Some(string), Some(separator)],
            });
        concatenate(before_first.into_iter().chain(pieces.flatten()).chain(after_last)).map(fresh)
    }

    /// A list of the characters of `string`.
    #[scheme("string->list", Pure)]
    fn string_to_list(string: &Str) -> Value {
        Value::list(string.chars().iter().copied().map(Value::char))
    }

    /// A string of the characters in `list`.
    #[scheme("list->string", Makes(Strings))]
    fn list_to_string(list: List) -> Result {
        of_chars(list.length(), list.into_iter())
    }
);
