//! Looking for one string in another: testing, splitting, trimming and replacing.

use std::ops::Range;

use super::{allowed_length, fresh};
use crate::library::lists::Few;
use crate::library::regexps::Regexp;
use crate::primitive::{arguments, primitives};
use crate::raise::Result;
use crate::value::{Str, Value};

/// What to look for.
#[derive(Clone, Copy)]
enum Needle<'a> {
    /// A run of white space. The prelude passes void for this.
    Whitespace,
    Literal(&'a Str),
    Pattern(&'a Regexp),
}

arguments! {
    Needle<'a>: "(or/c string? regexp?)" => |value| {
        let whitespace = value.is(&Value::VOID).then_some(Needle::Whitespace);
        whitespace.or_else(|| value.get().map(Needle::Literal)).or_else(|| value.as_opaque().map(Needle::Pattern))
    };
}

/// Finds a string in linear time, by the method of Knuth, Morris and Pratt.
struct Finder<'a> {
    needle: &'a [char],
    /// For each prefix, the length of the longest shorter one that it ends in.
    borders: Few<usize>,
}

impl<'a> Finder<'a> {
    fn new(needle: &'a [char]) -> Self {
        let mut finder = Self { needle, borders: Few::from_elem(0, needle.len()) };
        for (at, &next) in needle.iter().enumerate().skip(1) {
            finder.borders[at] = finder.extend(finder.borders[at - 1], next);
        }
        finder
    }

    /// How much of the needle is matched once `next` follows `matched` characters of it.
    fn extend(&self, mut matched: usize, next: char) -> usize {
        while matched > 0 && self.needle[matched] != next {
            matched = self.borders[matched - 1];
        }
        matched + usize::from(self.needle[matched] == next)
    }

    /// Where the needle first occurs in `chars`, at `from` or later.
    fn find(&self, chars: &[char], from: usize) -> Option<usize> {
        let (mut rest, mut matched) = (chars.get(from..)?.iter(), 0);
        while matched < self.needle.len() {
            matched = match matched {
                0 => rest.find(|&&c| c == self.needle[0]).map(|_| 1)?,
                _ => self.extend(matched, *rest.next()?),
            };
        }
        Some(chars.len() - rest.len() - matched)
    }
}

impl Needle<'_> {
    /// Where it occurs in `chars`. With `repeat`, occurrences that touch count as one.
    fn occurrences(self, chars: &[char], repeat: bool) -> Result<Vec<Range<usize>>> {
        let mut found: Vec<Range<usize>> = Vec::new();
        let repeat = repeat || matches!(self, Self::Whitespace);
        let mut note = |range: Range<usize>| match found.last_mut() {
            Some(last) if repeat && last.end == range.start => last.end = range.end,
            _ => found.push(range),
        };
        match self {
            Self::Whitespace => {
                (0..chars.len()).filter(|&at| chars[at].is_whitespace()).for_each(|at| note(at..at + 1))
            }
            Self::Literal(needle) => {
                let (needle, mut from) = (needle.chars(), 0);
                let finder = Finder::new(&needle);
                while let Some(at) = finder.find(chars, from) {
                    note(at..at + needle.len());
                    from = at + needle.len().max(1);
                }
            }
            Self::Pattern(regexp) => regexp.occurrences(chars)?.into_iter().for_each(note),
        }
        Ok(found)
    }

    /// How many characters it takes up at the start of `chars`, and how many at the end.
    fn margins(self, chars: &[char], repeat: bool) -> Result<(usize, usize)> {
        Ok(match self {
            Self::Whitespace => {
                let blank = |c: &&char| c.is_whitespace();
                (chars.iter().take_while(blank).count(), chars.iter().rev().take_while(blank).count())
            }
            Self::Literal(needle) => {
                let needle = needle.chars();
                let (size, most) = (needle.len().max(1), if repeat { usize::MAX } else { 1 });
                let leading = chars.chunks(size).take(most).take_while(|chunk| **chunk == *needle).count();
                let trailing = chars.rchunks(size).take(most).take_while(|chunk| **chunk == *needle).count();
                (leading * size, trailing * size)
            }
            Self::Pattern(_) => {
                let found = self.occurrences(chars, repeat)?;
                let leading = found.first().filter(|first| first.start == 0);
                let trailing = found.iter().rfind(|last| last.end == chars.len() && last.start < last.end);
                (leading.map_or(0, Range::len), trailing.map_or(0, Range::len))
            }
        })
    }

    fn trim(self, chars: &[char], left: bool, right: bool, repeat: bool) -> Result<&[char]> {
        let (leading, trailing) = self.margins(chars, repeat)?;
        let (start, end) = (if left { leading } else { 0 }, chars.len() - if right { trailing } else { 0 });
        Ok(&chars[start.min(end)..end])
    }
}

/// The stretches of `chars` before, between and after `occurrences`.
fn gaps<'a>(chars: &'a [char], occurrences: &[Range<usize>]) -> impl DoubleEndedIterator<Item = &'a [char]> {
    (0..occurrences.len() + 1).map(move |index| {
        let start = index.checked_sub(1).map_or(0, |before| occurrences[before].end);
        &chars[start..occurrences.get(index).map_or(chars.len(), |after| after.start)]
    })
}

fn replace(chars: &[char], occurrences: &[Range<usize>], replacement: &[char]) -> Result {
    allowed_length(occurrences.len().saturating_mul(replacement.len()))?;
    Ok(fresh(gaps(chars, occurrences).collect::<Vec<_>>().join(replacement)))
}

primitives!(
    /// Whether `part` occurs in `string`.
    #[scheme("string-contains?", Pure)]
    fn string_contains(string: &Str, part: &Str) -> bool {
        Finder::new(&part.chars()).find(&string.chars(), 0).is_some()
    }

    /// Whether `string` starts with `prefix`.
    #[scheme("string-prefix?", Pure)]
    fn has_prefix(string: &Str, prefix: &Str) -> bool {
        string.chars().starts_with(&prefix.chars())
    }

    /// Whether `string` ends with `suffix`.
    #[scheme("string-suffix?", Pure)]
    fn has_suffix(string: &Str, suffix: &Str) -> bool {
        string.chars().ends_with(&suffix.chars())
    }

    /// The pieces of `string` between the occurrences of `separator`.
    #[scheme("#%string-split", Makes(Strings))]
    fn string_split(string: &Str, separator: Needle, trim: bool, repeat: bool) -> Result {
        let chars = string.chars();
        Ok(match separator.trim(&chars, trim, trim, repeat)? {
            [] => Value::NULL,
            chars => Value::list(gaps(chars, &separator.occurrences(chars, repeat)?).map(fresh)),
        })
    }

    /// `string` without `separator` at its ends.
    #[scheme("#%string-trim", Makes(Strings))]
    fn string_trim(string: &Str, separator: Needle, left: bool, right: bool, repeat: bool) -> Result {
        separator.trim(&string.chars(), left, right, repeat).map(fresh)
    }

    /// `string` with `to` in place of the first occurrence of `from`, or of `all` of them.
    #[scheme("#%string-replace", Makes(Strings))]
    fn string_replace(string: &Str, from: Needle, to: &Str, all: bool) -> Result {
        let mut occurrences = from.occurrences(&string.chars(), false)?;
        occurrences.truncate(if all { usize::MAX } else { 1 });
        replace(&string.chars(), &occurrences, &to.chars())
    }

    /// `string` with `space` in place of each occurrence of `separator`.
    #[scheme("#%string-normalize-spaces", Makes(Strings))]
    fn string_normalize_spaces(
        string: &Str,
        separator: Needle,
        space: &Str,
        trim: bool,
        repeat: bool,
    ) -> Result {
        let chars = string.chars();
        let chars = separator.trim(&chars, trim, trim, repeat)?;
        replace(chars, &separator.occurrences(chars, repeat)?, &space.chars())
    }
);
