//! `error` and its kin, which compose a message and raise it.

use std::fmt::Write;

use super::format::fill_in;
use crate::primitive::{Argument, Rest, primitives};
use crate::procedure::Arity;
use crate::raise::{Fault, RANKING_HINT, Raise, Result};
use crate::value::{Str, Symbol, Value};

/// The message of `error`: from a name and a format string, or from a text and values.
fn compose(first: &Value, more: Rest) -> Result<String> {
    match (first.as_symbol(), more) {
        (Some(name), []) => Ok(format!("error: {name}")),
        (Some(name), [template, values @ ..]) => {
            Ok(format!("{name}: {}", fill_in(<&Str>::expect(template)?, values)?))
        }
        (None, _) => {
            let text = String::read(first).ok_or_else(|| Raise::contract("(or/c symbol? string?)", first))?;
            Ok(more.iter().fold(text, |text, value| text + &format!(" {}", value.brief())))
        }
    }
}

/// A line `label: value` for each label and value.
fn details(fields: Rest) -> Result<String> {
    let (pairs, []) = fields.as_chunks() else {
        return Err(Raise::fault(Fault::Contract, "the last label has no value"));
    };
    pairs
        .iter()
        .map(|[label, value]| Ok(format!("\n  {}: {}", String::expect(label)?, value.brief())))
        .collect()
}

/// The unfit value, and the lines that set it among the others. `more` is empty if `first` is the
/// value; otherwise `first` is its position in `more`.
fn culprit<'a>(first: &'a Value, more: Rest<'a>, role: &str) -> Result<(&'a Value, String)> {
    if more.is_empty() {
        return Ok((first, String::new()));
    }
    let position = usize::expect(first)?;
    let unfit =
        more.get(position).ok_or_else(|| Raise::fault(Fault::Contract, "position is out of range"))?;
    let mut context = String::new();
    if more.len() > 1 {
        context = format!("\n  {role} position: {}\n  other {role}s...:", ordinal(position + 1));
        for other in more[..position].iter().chain(&more[position + 1..]) {
            write!(context, "\n   {}", other.brief()).ok();
        }
    }
    Ok((unfit, context))
}

fn ordinal(number: usize) -> String {
    let suffix = match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("{number}{suffix}")
}

fn violation(who: &Symbol, problem: impl std::fmt::Display) -> Result {
    Err(Raise::message(Fault::Contract, format_args!("{}: {problem}", who.0)))
}

primitives!(
    /// Raises an `exn:fail`. It takes a symbol, a format string and its values; or a message and
    /// values to show after it.
    #[scheme("error", Pure)]
    fn error(first: &Value, more: Rest) -> Result {
        Err(Raise::message(Fault::Fail, compose(first, more)?))
    }

    /// Like `error`, but raises an `exn:fail:user`.
    #[scheme("raise-user-error", Pure)]
    fn raise_user_error(first: &Value, more: Rest) -> Result {
        Err(Raise::message(Fault::User, compose(first, more)?))
    }

    /// Raises an `exn:fail:contract` about an argument of `who`. With `more`, which are all the
    /// arguments, `given` is the position of the unfit one.
    #[scheme("raise-argument-error", Pure)]
    fn raise_argument_error(who: &Symbol, expected: String, given: &Value, more: Rest) -> Result {
        let (given, context) = culprit(given, more, "argument")?;
        violation(
            who,
            format!("contract violation\n  expected: {expected}\n  given: {}{context}", given.brief()),
        )
    }

    /// Like `raise-argument-error`, about a result.
    #[scheme("raise-result-error", Pure)]
    fn raise_result_error(who: &Symbol, expected: String, result: &Value, more: Rest) -> Result {
        let (result, context) = culprit(result, more, "result")?;
        violation(
            who,
            format!("contract violation\n  expected: {expected}\n  result: {}{context}", result.brief()),
        )
    }

    /// Like `raise-argument-error`, with the name of a type for the predicate.
    #[scheme("raise-type-error", Pure)]
    fn raise_type_error(who: &Symbol, expected: String, given: &Value, more: Rest) -> Result {
        let (given, context) = culprit(given, more, "argument")?;
        violation(who, format!("expected argument of type <{expected}>; given: {}{context}", given.brief()))
    }

    /// Raises an `exn:fail:contract` with a message, and a line for each label and value in `fields`.
    #[scheme("raise-arguments-error", Pure)]
    fn raise_arguments_error(who: &Symbol, message: String, fields: Rest) -> Result {
        violation(who, message + &details(fields)?)
    }

    /// Raises an `exn:fail:contract` whose message is made of texts and values in turn.
    #[scheme("raise-mismatch-error", Pure)]
    fn raise_mismatch_error(who: &Symbol, parts: Rest) -> Result {
        let show = |(index, part): (usize, &&Value)| {
            if index % 2 == 0 { String::expect(part) } else { Ok(part.brief().to_string()) }
        };
        violation(who, parts.iter().enumerate().map(show).collect::<Result<String>>()?)
    }

    /// Raises an `exn:fail:contract` about an index that is not between `least` and `greatest`.
    #[scheme("raise-range-error", Pure)]
    fn raise_range_error(
        who: &Symbol,
        kind: String,
        prefix: String,
        index: &Value,
        container: &Value,
        least: &Value,
        greatest: &Value,
    ) -> Result {
        let (problem, index) = (format!("{prefix}index is out of range"), format!("{prefix}index: {index}"));
        if greatest.as_small() < least.as_small() {
            return violation(who, format!("{problem} for empty {kind}\n  {index}"));
        }
        let range = format!("valid range: [{least}, {greatest}]");
        violation(who, format!("{problem}\n  {index}\n  {range}\n  {kind}: {}", container.brief()))
    }

    /// Raises an `exn:fail:contract:arity`: `who` takes `count` arguments, and got `arguments`.
    #[scheme("raise-arity-error", Pure)]
    fn raise_arity_error(who: &Symbol, count: usize, arguments: Rest) -> Result {
        Err(Raise::arity(&who.0, &[Arity::exactly(count)], arguments.len()))
    }

    /// Raises the error of the `match` form `who`, none of whose clauses fits the subjects.
    #[scheme("#%no-match", Pure)]
    fn no_match(who: &Symbol, subjects: Rest) -> Result {
        let shown = match subjects {
            [only] => (*only).clone(),
            _ => Value::list(subjects.iter().copied().cloned()),
        };
        let raise =
            Raise::message(Fault::Match, format_args!("{}: no matching clause for {}", who.0, shown.brief()));
        Err(if subjects.iter().any(|subject| subject.is_ranking()) {
            raise.with_hint(RANKING_HINT)
        } else {
            raise
        })
    }
);
