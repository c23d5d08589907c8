//! The meaning of a single token. Literals are decoded by the runtime's own `read`.

use ranked_runtime::raise::Cause;
use ranked_runtime::read::lexeme::symbol_name;
use ranked_runtime::{Value, number};

use super::{Context, Datum, Id, Result, Rule, Shape, Syntax};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// How many bytes a name or a number may have. Reading a number takes quadratic time.
const LONGEST_WORD: usize = 100_000;

const CURLY_QUOTES: [char; 5] = ['“', '”', '„', '‘', '’'];

/// What a run of characters with no quoting in it stands for: a boolean, a number or a symbol.
pub(crate) fn word(text: &str, context: Context) -> Datum {
    match text {
        "#t" | "#T" | "#true" => Datum::Atom(Value::TRUE),
        "#f" | "#F" | "#false" => Datum::Atom(Value::FALSE),
        _ => number::parse(text, 10).map_or_else(|| Datum::Id(Id::new(text, context)), Datum::Atom),
    }
}

/// The datum of a token that is complete in itself.
pub(super) fn read(rule: Rule, text: &str, span: Span) -> Result<Syntax> {
    let datum = match rule {
        Rule::stray => return Err(stray(text, span)),
        Rule::word | Rule::number if text.len() > LONGEST_WORD => {
            let message = format!("this name or number is longer than the limit of {LONGEST_WORD} bytes");
            return Err(Diagnostic::new(span, message));
        }
        Rule::word if text.trim_start_matches('!').starts_with(CURLY_QUOTES) => {
            return Err(Diagnostic::new(span, "a curly quote cannot start a string or a quotation")
                .with_hint(
                    "type a straight `\"` or `'`; word processors and PDF files turn them into curly ones",
                ));
        }
        Rule::word if text.contains(['|', '\\']) => Datum::Id(Id::new(&symbol_name(text), Context::SOURCE)),
        Rule::word | Rule::boolean | Rule::truth => word(text, Context::SOURCE),
        Rule::keyword => Datum::Atom(Value::keyword(&symbol_name(&text[2..]))),
        Rule::regexp => {
            let shape = if text.starts_with("#rx") { Shape::Regexp } else { Shape::Pregexp };
            return Ok(Syntax::list([read(Rule::string, &text[3..], span)?], span).shaped(shape));
        }
        Rule::here_string => {
            let lines: Vec<_> = text.lines().skip(1).collect();
            let content = lines.split_last().map(|(_, content)| content.join("\n")).unwrap_or_default();
            Datum::Atom(literal(&Value::from(content).written().to_string(), span)?)
        }
        _ => Datum::Atom(literal(&text.replace("\r\n", "\n"), span)?),
    };
    Ok(datum.at(span))
}

/// The immutable value that `text` is the notation for.
fn literal(text: &str, span: Span) -> Result<Value> {
    ranked_runtime::read::datum(text).map_err(|raise| match raise.cause() {
        Cause::Fault(_, message) => {
            // The last line gives a place within the literal.
            let problem = message.trim_start_matches("read: ");
            Diagnostic::new(span, problem.rsplit_once("\n  at: ").map_or(problem, |(problem, _)| problem))
        }
        _ => Diagnostic::new(span, "this literal cannot be read"),
    })
}

/// Accepts the `#lang` lines that mean plain Racket.
pub(super) fn check_language(text: &str, span: Span) -> Result<()> {
    match text.trim_start_matches("#lang").trim_start_matches("#!").trim_start() {
        "racket" | "racket/base" | "scheme" | "scheme/base" => Ok(()),
        other => Err(Diagnostic::new(span, format!("the language `{other}` is not supported"))
            .with_hint("write `#lang racket`, or leave the line out")),
    }
}

/// Explains why no token starts `rest`.
fn stray(rest: &str, span: Span) -> Diagnostic {
    let place = |text: &str| Span { end: span.start + text.len() as u32, ..span };
    let unclosed = [
        ("\"", "string", "`\"`"),
        ("#\"", "byte string", "`\"`"),
        ("#rx\"", "regular expression", "`\"`"),
        ("#px\"", "regular expression", "`\"`"),
        ("|", "symbol", "`|`"),
        ("#|", "comment", "`|#`"),
        ("#<<", "here string", "line that ends it"),
    ];
    if let Some((opening, what, closing)) = unclosed.iter().find(|(opening, ..)| rest.starts_with(opening)) {
        return Diagnostic::new(place(opening), format!("this {what} is never closed"))
            .with_hint(format!("add the missing {closing}"));
    }
    let token = rest.split(|c: char| c.is_whitespace() || "()[]{}".contains(c)).next().unwrap_or(rest);
    Diagnostic::new(place(token), format!("`{token}` cannot be read"))
}
