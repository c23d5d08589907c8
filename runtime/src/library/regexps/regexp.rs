//! Compiled regular expressions, and the text that they search.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::ops::Range;

use regress::{Flags, Match, Regex};
use rustc_hash::FxHashMap;

use super::translate::translate;
use crate::heap::prepare_thread;
use crate::raise::{Fault, Raise, Result};
use crate::value::{Opaque, Value};

/// The cache is emptied when it holds this many patterns of one syntax.
const MOST_CACHED: usize = 512;

/// The syntax of a pattern.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Syntax {
    /// That of `#rx` and `regexp`.
    Plain,
    /// That of `#px` and `pregexp`.
    Perl,
}

/// A regular expression.
pub(crate) struct Regexp {
    source: Box<str>,
    pub(super) syntax: Syntax,
    engine: Regex,
    /// The engine's number for each group, the whole match first.
    groups: Vec<usize>,
}

thread_local! {
    static CACHE: RefCell<[FxHashMap<Box<str>, Value>; 2]> = RefCell::default();
}

impl Regexp {
    /// The regular expression that `source` spells.
    pub fn compile(source: &str, syntax: Syntax) -> Result {
        prepare_thread();
        CACHE.with_borrow_mut(|caches| {
            let cache = &mut caches[syntax as usize];
            if let Some(known) = cache.get(source) {
                return Ok(known.clone());
            }
            let regexp = Self::new(source, syntax).map(Value::opaque).map_err(|problem| {
                Raise::fault(
                    Fault::Contract,
                    format_args!("{problem}\n  pattern: {}", Value::from(source).brief()),
                )
            })?;
            if cache.len() == MOST_CACHED {
                cache.clear();
            }
            cache.insert(source.into(), regexp.clone());
            Ok(regexp)
        })
    }

    fn new(source: &str, syntax: Syntax) -> std::result::Result<Self, String> {
        let translation = translate(source, syntax)?;
        let engine = Regex::with_flags(&translation.pattern, Flags { unicode: true, ..Flags::default() })
            .map_err(|error| error.text.trim_end_matches('.').to_lowercase() + " in pattern")?;
        Ok(Self { source: source.into(), syntax, engine, groups: translation.groups })
    }

    /// Its matches in `subject`, from left to right.
    pub(super) fn matches(&self, subject: &Subject) -> impl Iterator<Item = Match> {
        self.engine.find_iter(&subject.text)
    }

    /// The bytes that each group matched, the whole match first.
    pub(super) fn groups(&self, found: &Match) -> impl DoubleEndedIterator<Item = Option<Range<usize>>> {
        self.groups.iter().map(|&group| found.group(group))
    }

    /// The indices of its matches in `chars`.
    pub fn occurrences(&self, chars: &[char]) -> Vec<Range<usize>> {
        let subject = Subject::new(chars, 0);
        self.matches(&subject).map(|found| subject.indices(found.range)).collect()
    }
}

impl Opaque for Regexp {
    fn describe(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = if self.syntax == Syntax::Perl { "#px" } else { "#rx" };
        write!(out, "{prefix}{}", Value::from(&*self.source).written())
    }
}

/// Part of a string, in the UTF-8 that the engine searches.
pub(super) struct Subject {
    pub text: String,
    /// The last byte offset that was asked about, and its index in the whole string. Questions
    /// come nearly in order, so counting from here is cheap.
    cursor: Cell<(usize, usize)>,
}

impl Subject {
    /// `chars` are those of the string from index `start` on.
    pub fn new(chars: &[char], start: usize) -> Self {
        Self { text: chars.iter().collect(), cursor: Cell::new((0, start)) }
    }

    /// The indices in the whole string of a range of bytes.
    pub fn indices(&self, bytes: Range<usize>) -> Range<usize> {
        self.index(bytes.start)..self.index(bytes.end)
    }

    fn index(&self, offset: usize) -> usize {
        let (known_offset, known_index) = self.cursor.get();
        let index = match self.text.get(known_offset..offset) {
            Some(ahead) => known_index + ahead.chars().count(),
            None => known_index - self.text[offset..known_offset].chars().count(),
        };
        self.cursor.set((offset, index));
        index
    }
}
