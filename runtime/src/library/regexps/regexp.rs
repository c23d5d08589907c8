//! Compiled regular expressions.

use std::cell::RefCell;
use std::fmt;
use std::ops::Range;

use regress::{Flags, Match, Regex};
use rustc_hash::FxHashMap;

use super::subject::Subject;
use super::translate::translate;
use crate::heap::prepare_thread;
use crate::library::strings::constant;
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
        self.engine.find_iter(subject.text())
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

    fn content(&self) -> Option<Value> {
        Some(Value::cons((self.syntax == Syntax::Perl).into(), constant(self.source.chars())))
    }
}
