//! Making strings of values: `format`, and `~a` and its kin.

pub mod numbers;

use std::fmt::Display;

use super::strings::allowed_length;
use crate::number;
use crate::primitive::{Rest, arguments, primitives};
use crate::print::{self, Mode};
use crate::raise::{Fault, Raise, Result};
use crate::value::{List, Str, Value, View};

/// `template` with each directive, such as `~a`, replaced by one of `values`.
pub(crate) fn fill_in(template: &Str, values: Rest) -> Result<String> {
    // A copy, since a custom writer could change the template.
    let template = template.text();
    let mut text = String::with_capacity(template.len() + 8 * values.len());
    let (mut rest, mut wanted) = (&*template, 0);
    while let Some((plain, directive)) = rest.split_once('~') {
        text.push_str(plain);
        let brief = directive.starts_with('.');
        let mut chars = directive[usize::from(brief)..].chars();
        let tag = chars.next().ok_or_else(|| ill_formed("cannot end in `~`", values))?;
        rest = chars.as_str();
        match (tag.to_ascii_lowercase(), brief) {
            ('~', false) => text.push('~'),
            ('n' | '%', false) => text.push('\n'),
            (_, false) if tag.is_whitespace() => rest = skip_blanks(directive),
            (tag @ ('a' | 's' | 'v'), _) | (tag @ ('e' | 'c' | 'b' | 'o' | 'x'), false) => {
                if let Some(value) = values.get(wanted) {
                    insert(&mut text, tag, brief, value, values)?;
                }
                wanted += 1;
            }
            _ => return Err(ill_formed(format_args!("tag `~{tag}` not allowed"), values)),
        }
    }
    if wanted != values.len() {
        let problem = format!("format string requires {wanted} arguments, given {}", values.len());
        return Err(misuse(problem, values));
    }
    Ok(text + rest)
}

/// `text` without the white space at its start, of which at most one character is a newline.
fn skip_blanks(text: &str) -> &str {
    let blank = |c: char| c.is_whitespace() && c != '\n';
    let text = text.trim_start_matches(blank);
    text.strip_prefix('\n').unwrap_or(text).trim_start_matches(blank)
}

fn insert(text: &mut String, tag: char, brief: bool, value: &Value, all: Rest) -> Result<()> {
    let mode = match tag {
        'a' => Mode::Display,
        's' => Mode::Write,
        _ => Mode::Print,
    };
    let unfit = |kind| {
        format!("format string requires a {kind}, given something else\n  bad argument: {}", value.brief())
    };
    match (tag, value.view()) {
        _ if brief || tag == 'e' => text.push_str(&value.brief_in(mode).to_string()),
        ('a' | 's' | 'v', _) => print::append(text, value, mode)?,
        ('c', View::Char(c)) => text.push(c),
        ('c', _) => return Err(misuse(unfit("character"), all)),
        (_, View::Small(_) | View::Big(_) | View::Ratio(_)) => {
            let radix = match tag {
                'b' => 2,
                'o' => 8,
                _ => 16,
            };
            text.push_str(&number::to_string(value, radix));
        }
        _ => return Err(misuse(unfit("exact integer"), all)),
    }
    Ok(())
}

fn ill_formed(explanation: impl Display, values: Rest) -> Raise {
    misuse(format!("ill-formed pattern string\n  explanation: {explanation}"), values)
}

fn misuse(mut message: String, values: Rest) -> Raise {
    if !values.is_empty() {
        message.push_str("; arguments were:");
        message.extend(values.iter().map(|value| format!(" {}", value.brief())));
    }
    Raise::fault(Fault::Contract, message)
}

fn join<'a>(values: impl IntoIterator<Item = &'a Value>, mode: Mode, separator: &str) -> Result<String> {
    let mut text = String::new();
    for (index, value) in values.into_iter().enumerate() {
        text.push_str(if index > 0 { separator } else { "" });
        print::append(&mut text, value, mode)?;
    }
    Ok(text)
}

/// Where text stands in a field that is wider.
enum Align {
    Left,
    Center,
    Right,
}

/// A width, which `+inf.0` leaves unlimited.
struct Width(usize);

/// What fills a field, over and over.
struct Padding(Vec<char>);

impl Padding {
    /// `width` characters that start as the pattern does.
    fn before(&self, width: usize) -> impl Iterator<Item = char> {
        self.0.iter().copied().cycle().take(width)
    }

    /// `width` characters that end as the pattern does.
    fn after(&self, width: usize) -> impl Iterator<Item = char> {
        self.0.iter().copied().cycle().skip(self.0.len() - width % self.0.len()).take(width)
    }
}

arguments! {
    Mode: "(or/c 'display 'write 'print)" => |value| match value.as_symbol()? {
        "display" => Some(Mode::Display),
        "write" => Some(Mode::Write),
        "print" => Some(Mode::Print),
        _ => None,
    };
    Align: "(or/c 'left 'center 'right)" => |value| match value.as_symbol()? {
        "left" => Some(Align::Left),
        "center" => Some(Align::Center),
        "right" => Some(Align::Right),
        _ => None,
    };
    Width: "(or/c exact-nonnegative-integer? +inf.0)" => |value| match value.as_float() {
        Some(f64::INFINITY) => Some(Width(usize::MAX)),
        _ => usize::read(value).map(Width),
    };
    Padding: "non-empty-string?" => |value| {
        Some(value.get::<Str>()?.chars().to_vec()).filter(|chars| !chars.is_empty()).map(Padding)
    };
}

primitives!(
    /// `template` with its directives filled in from `values`: `~a` displays one, `~s` writes it,
    /// `~v` prints it and `~e` prints it cut short; `~c` is a character, and `~b`, `~o` and `~x` are
    /// exact numbers in base 2, 8 and 16. `~n` is a newline and `~~` a tilde.
    #[scheme("format", Makes(Strings))]
    fn format(template: &Str, values: Rest) -> Result<String> {
        fill_in(template, values)
    }

    /// The values as they are displayed, joined.
    #[scheme("#%~a", Makes(Strings))]
    fn displayed(values: Rest) -> Result<String> {
        join(values.iter().copied(), Mode::Display, "")
    }

    /// The text that `pretty-print` writes, without its last newline.
    #[scheme("#%pretty-format", Makes(Strings))]
    fn pretty_format(value: &Value, columns: usize, mode: Mode) -> Result<String> {
        let mut text = String::new();
        print::append_pretty(&mut text, value, mode, columns)?;
        Ok(text)
    }

    /// The values as they are displayed, with `separator` between them.
    #[scheme("#%join-displayed", Makes(Strings))]
    fn join_displayed(values: List, separator: String) -> Result<String> {
        join(values, Mode::Display, &separator)
    }

    /// The values as they are written, with `separator` between them.
    #[scheme("#%join-written", Makes(Strings))]
    fn join_written(values: List, separator: String) -> Result<String> {
        join(values, Mode::Write, &separator)
    }

    /// The values as they are printed, with `separator` between them.
    #[scheme("#%join-printed", Makes(Strings))]
    fn join_printed(values: List, separator: String) -> Result<String> {
        join(values, Mode::Print, &separator)
    }

    /// The values as an error message quotes them, with `separator` between them.
    #[scheme("#%join-brief", Makes(Strings))]
    fn join_brief(values: List, separator: String) -> String {
        values.into_iter().map(|value| value.brief().to_string()).collect::<Vec<_>>().join(&separator)
    }

    /// `text` cut to `width`, with `marker` in place of its end, or of its start if `prefix`.
    #[scheme("#%limit-width", Makes(Strings))]
    fn limit_width(text: &Str, width: Width, marker: &Str, prefix: bool) -> Result {
        let (text, marker) = (text.chars(), marker.chars());
        let Some(kept) = width.0.checked_sub(marker.len()) else {
            return Err(Raise::message(Fault::Contract, "the limit marker is wider than the maximum width"));
        };
        Ok(super::strings::fresh(match prefix {
            _ if text.len() <= width.0 => text.to_vec(),
            true => [&marker, &text[text.len() - kept..]].concat(),
            false => [&text[..kept], &marker].concat(),
        }))
    }

    /// `text`, padded to `width`.
    #[scheme("#%pad", Makes(Strings))]
    fn pad(text: &Str, width: usize, align: Align, left: Padding, right: Padding) -> Result {
        let text = text.chars();
        let spare = allowed_length(width)?.saturating_sub(text.len());
        let before = match align {
            Align::Left => 0,
            Align::Center => spare / 2,
            Align::Right => spare,
        };
        Ok(Value::string(left.before(before).chain(text.iter().copied()).chain(right.after(spare - before))))
    }
);
