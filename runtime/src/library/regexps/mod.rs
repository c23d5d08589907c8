//! Matching, splitting and replacing with regular expressions.

mod class;
mod matcher;
mod parse;
mod program;
mod regexp;

use std::cell::Ref;
use std::ops::Range;

use super::paths::Path;
use super::strings::Span;
use crate::primitive::{Argument, Procedure, arguments, primitives};
use crate::procedure;
use crate::raise::{Raise, Result};
use crate::value::{Gc, Str, Value};
use matcher::{AfterEmpty, Match};
pub(crate) use regexp::{Regexp, Syntax};

/// Where a search ends: at an index, or for `#f` at the end of the string.
struct End(Option<usize>);

/// What replaces a match: a template, or a procedure of the match and its groups.
enum Insert<'a> {
    Template(String),
    Computed(&'a Value),
}

arguments! {
    End: "(or/c exact-nonnegative-integer? #f)" => |value| match value.is_true() {
        true => usize::read(value).map(|index| End(Some(index))),
        false => Some(End(None)),
    };
}

impl<'a> Argument<'a> for Insert<'a> {
    const EXPECTED: &'static str = "(or/c string? procedure?)";
    const CALLED: bool = true;

    fn read(value: &'a Value) -> Option<Self> {
        String::read(value)
            .map(Self::Template)
            .or_else(|| value.as_procedure().map(|_| Self::Computed(value)))
    }
}

/// A regular expression and the text that it is tried on.
struct Search {
    regexp: Value,
    string: Gc<Str>,
    /// The part of the string that is searched. Matches count from its start.
    part: Range<usize>,
}

impl Search {
    fn new(pattern: &Value, input: &Value, start: Option<usize>, end: Option<End>) -> Result<Self> {
        let regexp = match pattern.get::<Str>() {
            Some(source) => Regexp::compile(&source.text(), Syntax::Plain)?,
            None if pattern.as_opaque::<Regexp>().is_some() => pattern.clone(),
            None => return Err(Raise::contract("(or/c regexp? string?)", pattern)),
        };
        let spelling = input.as_opaque::<Path>().map(|_| Value::from(input.to_string()));
        let string = spelling
            .as_ref()
            .unwrap_or(input)
            .as_gc::<Str>()
            .ok_or_else(|| Raise::contract("string?", input))?;
        let part = Span { start, end: end.and_then(|end| end.0) }.within(string.chars().len(), input)?;
        Ok(Self { regexp, string: string.clone(), part })
    }

    fn regexp(&self) -> &Regexp {
        self.regexp.as_opaque().expect("a search holds a regular expression")
    }

    fn chars(&self) -> Ref<'_, [char]> {
        Ref::map(self.string.chars(), |chars| &chars[self.part.clone()])
    }

    fn first(&self) -> Result<Option<Match>> {
        self.regexp().matches(&self.chars(), AfterEmpty::Lengthen).next().transpose()
    }

    /// The first `most` matches. All are found before any procedure can change the string.
    fn matches(&self, most: usize, after_empty: AfterEmpty) -> Result<Vec<Match>> {
        self.regexp().matches(&self.chars(), after_empty).take(most).collect()
    }

    fn text(&self, indices: Range<usize>) -> Value {
        Value::new(Str::new(self.chars()[indices].into(), true))
    }

    fn position(&self, indices: Range<usize>) -> Value {
        Value::cons((self.part.start + indices.start).into(), (self.part.start + indices.end).into())
    }

    /// A list of each group as `show` gives it, or `#f` if it took no part.
    fn groups(&self, found: &Match, show: Show) -> Value {
        Value::list(found.groups().map(|group| group.map_or(Value::FALSE, |indices| show(self, indices))))
    }

    fn first_groups(&self, show: Show) -> Result {
        Ok(self.first()?.map_or(Value::FALSE, |found| self.groups(&found, show)))
    }

    /// A list of what `select` makes of each match, with the text between the matches if `gaps`.
    fn all(&self, gaps: bool, select: &dyn Fn(&Match) -> Result<Option<Value>>) -> Result {
        let (mut items, mut done) = (Vec::new(), 0);
        for found in self.matches(usize::MAX, AfterEmpty::Lengthen)? {
            items.extend(gaps.then(|| self.text(done..found.range().start)));
            items.extend(select(&found)?);
            done = found.range().end;
        }
        items.extend(gaps.then(|| self.text(done..self.part.len())));
        Ok(Value::list(items))
    }

    /// As [`all`](Self::all), for a `select` that takes the list of groups, or else the whole match.
    fn selected(&self, gaps: bool, select: Option<Procedure>, show: Show) -> Result {
        self.all(gaps, &|found| match select {
            Some(select) => select.call(&[&self.groups(found, show)]).map(Some),
            None => Ok(Some(show(self, found.range()))),
        })
    }

    /// The whole string, with the first `most` matches replaced.
    fn replace(&self, insert: &Insert, most: usize) -> Result<String> {
        let (mut out, mut done) = (String::from_iter(&self.string.chars()[..self.part.start]), 0);
        for found in self.matches(most, AfterEmpty::Move)? {
            out.extend(&self.chars()[done..found.range().start]);
            match insert {
                Insert::Template(template) => self.expand(template, &found, &mut out),
                Insert::Computed(insert) => {
                    let groups = self.groups(&found, Self::text);
                    out += &String::expect(&procedure::call(insert, &Vec::from_iter(groups.elements()))?)?;
                }
            }
            done = found.range().end;
        }
        out.extend(&self.string.chars()[self.part.start + done..]);
        Ok(out)
    }

    fn expand(&self, template: &str, found: &Match, out: &mut String) {
        let text = self.chars();
        let group = |number| &text[found.group(number).unwrap_or_default()];
        let mut chars = template.chars().peekable();
        while let Some(c) = chars.next() {
            match c {
                '&' => out.extend(group(0)),
                '\\' => match chars.next_if(|c| matches!(c, '&' | '\\' | '$')) {
                    Some('$') => {}
                    Some(escaped) => out.push(escaped),
                    None => {
                        let digits = std::iter::from_fn(|| chars.next_if(char::is_ascii_digit)?.to_digit(10));
                        out.extend(group(
                            digits.fold(0, |n, digit| n.saturating_mul(10).saturating_add(digit as usize)),
                        ));
                    }
                },
                _ => out.push(c),
            }
        }
    }
}

/// How a range of characters is shown: as its text, or as its position.
type Show = fn(&Search, Range<usize>) -> Value;

fn escaped(text: &str, special: &str) -> String {
    text.chars().flat_map(|c| special.contains(c).then_some('\\').into_iter().chain([c])).collect()
}

primitives!(
    /// The regular expression that `source` spells in the syntax of `#rx`.
    #[scheme("regexp", Pure)]
    fn regexp(source: String) -> Result {
        Regexp::compile(&source, Syntax::Plain)
    }

    /// The regular expression that `source` spells in the syntax of `#px`, which adds `{n,m}`,
    /// backreferences, and classes such as `\d`, `\p{Lu}` and `[[:alpha:]]`.
    #[scheme("pregexp", Pure)]
    fn pregexp(source: String) -> Result {
        Regexp::compile(&source, Syntax::Perl)
    }

    /// Whether `value` is a regular expression.
    #[scheme("regexp?", Pure)]
    fn is_regexp(value: &Value) -> bool {
        value.as_opaque::<Regexp>().is_some()
    }

    /// Whether `value` is a regular expression in the syntax of `#px`.
    #[scheme("pregexp?", Pure)]
    fn is_pregexp(value: &Value) -> bool {
        value.as_opaque::<Regexp>().is_some_and(|regexp| regexp.syntax == Syntax::Perl)
    }

    /// A pattern that matches just `text`, in any case if `case-sensitive` is `#f`.
    #[scheme("regexp-quote", Makes(Strings))]
    fn regexp_quote(text: String, case_sensitive: Option<bool>) -> String {
        let pattern = escaped(&text, r"\.*+?|()[]{}^$");
        if case_sensitive == Some(false) { format!("(?i:{pattern})") } else { pattern }
    }

    /// A template for `regexp-replace` that inserts just `text`.
    #[scheme("regexp-replace-quote", Makes(Strings))]
    fn regexp_replace_quote(text: String) -> String {
        escaped(&text, r"\&")
    }

    /// A list of the first match between `start` and `end` and of its groups, or `#f`. A group
    /// that took no part is `#f`.
    #[scheme("regexp-match", Makes(Strings))]
    fn regexp_match(pattern: &Value, input: &Value, start: Option<usize>, end: Option<End>) -> Result {
        Search::new(pattern, input, start, end)?.first_groups(Search::text)
    }

    /// As `regexp-match`, with a pair of indices in place of each string.
    #[scheme("regexp-match-positions", Pure)]
    fn regexp_match_positions(
        pattern: &Value,
        input: &Value,
        start: Option<usize>,
        end: Option<End>,
    ) -> Result {
        Search::new(pattern, input, start, end)?.first_groups(Search::position)
    }

    /// Whether `pattern` matches somewhere between `start` and `end`.
    #[scheme("regexp-match?", Pure)]
    fn has_match(pattern: &Value, input: &Value, start: Option<usize>, end: Option<End>) -> Result<bool> {
        Ok(Search::new(pattern, input, start, end)?.first()?.is_some())
    }

    /// Whether the first match is the whole of `input`.
    #[scheme("regexp-match-exact?", Pure)]
    fn is_exact_match(pattern: &Value, input: &Value) -> Result<bool> {
        let search = Search::new(pattern, input, None, None)?;
        Ok(search.first()?.is_some_and(|found| found.range() == search.part))
    }

    /// Each match, or what `select` makes of its groups; with the text between them if `gaps`.
    #[scheme("#%regexp-match*", Makes(Strings))]
    fn regexp_match_all(
        pattern: &Value,
        input: &Value,
        start: usize,
        end: End,
        gaps: bool,
        select: Option<Procedure>,
    ) -> Result {
        Search::new(pattern, input, Some(start), Some(end))?.selected(gaps, select, Search::text)
    }

    /// What `select` makes of the positions of the groups of each match.
    #[scheme("#%regexp-match-positions*", Pure)]
    fn regexp_match_all_positions(
        pattern: &Value,
        input: &Value,
        start: usize,
        end: End,
        select: Procedure,
    ) -> Result {
        Search::new(pattern, input, Some(start), Some(end))?.selected(false, Some(select), Search::position)
    }

    /// The strings before, between and after the matches.
    #[scheme("regexp-split", Makes(Strings))]
    fn regexp_split(pattern: &Value, input: &Value, start: Option<usize>, end: Option<End>) -> Result {
        Search::new(pattern, input, start, end)?.all(true, &|_| Ok(None))
    }

    /// `input` with its first match replaced. `insert` is a procedure of the match and its groups,
    /// or a string in which `&` stands for the match and `\1` for the first group.
    #[scheme("regexp-replace", Makes(Strings))]
    fn regexp_replace(pattern: &Value, input: &Value, insert: Insert) -> Result<String> {
        Search::new(pattern, input, None, None)?.replace(&insert, 1)
    }

    /// As `regexp-replace`, for every match between `start` and `end`.
    #[scheme("regexp-replace*", Makes(Strings))]
    fn regexp_replace_all(
        pattern: &Value,
        input: &Value,
        insert: Insert,
        start: Option<usize>,
        end: Option<End>,
    ) -> Result<String> {
        Search::new(pattern, input, start, end)?.replace(&insert, usize::MAX)
    }
);
