//! Compiled regular expressions.

use std::cell::RefCell;
use std::fmt;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::matcher::{AfterEmpty, Matcher};
use super::parse::{self, parse};
use super::program::Program;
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
    program: Program,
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
                    format_args!("{problem} in pattern\n  pattern: {}", Value::from(source).brief()),
                )
            })?;
            if cache.len() == MOST_CACHED {
                cache.clear();
            }
            cache.insert(source.into(), regexp.clone());
            Ok(regexp)
        })
    }

    fn new(source: &str, syntax: Syntax) -> parse::Result<Self> {
        let (pattern, groups) = parse(source, syntax)?;
        Ok(Self { source: source.into(), syntax, program: Program::of(&pattern, groups)? })
    }

    /// Its matches in `text`, from left to right.
    pub(super) fn matches<'a>(&'a self, text: &'a [char], after_empty: AfterEmpty) -> Matcher<'a> {
        Matcher::new(&self.program, text, after_empty)
    }

    /// The indices of its matches in `text`.
    pub fn occurrences(&self, text: &[char]) -> Result<Vec<Range<usize>>> {
        self.matches(text, AfterEmpty::Lengthen).map(|found| Ok(found?.range())).collect()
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
