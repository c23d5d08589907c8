//! The patterns of `syntax-rules`: compiling one, and matching a form against it.

use std::ops::Range;

use ranked_runtime::Value;

use super::scope::Scope;
use super::{Expander, MAX_WORK, Result};
use crate::diagnostic::Diagnostic;
use crate::read::{Datum, Id, Shape, Syntax};

/// A pattern. Its variables are numbered from left to right.
pub enum Pattern {
    Any,
    Variable,
    /// An identifier with the same binding.
    Literal(Id),
    /// An identifier with the same spelling.
    Spelt(Id),
    Atom(Value),
    Null,
    /// Some elements, and what follows them.
    Pairs(Vec<Pattern>, Box<Pattern>),
    /// As many elements as leave `reserved` of them for `rest`.
    Repeat {
        element: Box<Pattern>,
        variables: Range<usize>,
        reserved: usize,
        rest: Box<Pattern>,
    },
    Compound(Shape, Box<Pattern>),
}

/// What a pattern variable matched. Under one ellipsis, a `Form` is the list of the matches.
pub enum Match {
    Form(Syntax),
    Many(Vec<Match>),
}

/// The identifiers that stand for themselves in the rules of a macro.
#[derive(Default)]
pub struct Literals {
    by_binding: Vec<Id>,
    /// Those listed after `#:by-name`, which match even where the user has rebound them.
    by_name: Vec<Id>,
}

impl Literals {
    pub fn parse(list: &Syntax) -> Result<Self> {
        let mut literals = Self::default();
        let mut group = &mut literals.by_binding;
        for literal in list.elements() {
            match literal.as_keyword() {
                Some("by-name") => group = &mut literals.by_name,
                _ => group.push(super::identifier(literal)?.clone()),
            }
        }
        Ok(literals)
    }

    /// Whether `form` is a `...` that repeats.
    pub fn is_ellipsis(&self, form: &Syntax) -> bool {
        form.as_id().is_some_and(|id| {
            id.name.as_str() == "..." && !self.by_binding.contains(id) && !self.by_name.contains(id)
        })
    }
}

/// Compiles one pattern.
pub struct PatternCompiler<'a> {
    pub literals: &'a Literals,
    /// Each variable, with the number of ellipses that follow it.
    pub variables: Vec<(Id, usize)>,
}

impl PatternCompiler<'_> {
    pub fn compile(&mut self, form: &Syntax, depth: usize) -> Result<Pattern> {
        Ok(match &form.datum {
            Datum::Id(_) if self.literals.is_ellipsis(form) => {
                return Err(Diagnostic::new(form.span, "misplaced `...` in a pattern")
                    .with_hint("`...` follows the pattern that it repeats, at most once in a list"));
            }
            Datum::Id(id) if self.literals.by_binding.contains(id) => Pattern::Literal(id.clone()),
            Datum::Id(id) if self.literals.by_name.contains(id) => Pattern::Spelt(id.clone()),
            Datum::Id(id) if id.name.as_str() == "_" => Pattern::Any,
            Datum::Id(id) if self.variables.iter().any(|(known, _)| known == id) => {
                return Err(Diagnostic::new(
                    form.span,
                    format!("`{}` is used twice in this pattern", id.name),
                ));
            }
            Datum::Id(id) => {
                self.variables.push((id.clone(), depth));
                Pattern::Variable
            }
            Datum::Atom(value) => Pattern::Atom(value.clone()),
            Datum::Null => Pattern::Null,
            Datum::Pair(_) => self.list(form, depth, true)?,
            Datum::Compound(shape, parts) => Pattern::Compound(*shape, Box::new(self.compile(parts, depth)?)),
        })
    }

    fn list(&mut self, mut list: &Syntax, depth: usize, may_repeat: bool) -> Result<Pattern> {
        let mut elements = Vec::new();
        let rest = loop {
            let Some((element, rest)) = list.as_pair() else { break self.compile(list, depth)? };
            if let Some((next, after)) = rest.as_pair()
                && may_repeat
                && self.literals.is_ellipsis(next)
            {
                let first = self.variables.len();
                let element = Box::new(self.compile(element, depth + 1)?);
                let variables = first..self.variables.len();
                let rest = Box::new(self.list(after, depth, false)?);
                break Pattern::Repeat { element, variables, reserved: after.pairs(), rest };
            }
            elements.push(self.compile(element, depth)?);
            list = rest;
        };
        Ok(if elements.is_empty() { rest } else { Pattern::Pairs(elements, Box::new(rest)) })
    }
}

impl Expander<'_> {
    /// Whether `form` fits a pattern written at `scope`. Adds what its variables matched to `found`.
    /// It gives up at the limit on work, which the caller then reports.
    pub(super) fn matches(
        &mut self,
        pattern: &Pattern,
        form: &Syntax,
        scope: Scope,
        found: &mut Vec<Match>,
    ) -> bool {
        match pattern {
            Pattern::Any => true,
            Pattern::Variable => {
                found.push(Match::Form(form.clone()));
                true
            }
            Pattern::Literal(literal) => form.as_id().is_some_and(|id| self.is_literal(id, literal, scope)),
            Pattern::Spelt(literal) => form.as_id().is_some_and(|id| id.name == literal.name),
            Pattern::Atom(value) => form.as_atom() == Some(value),
            Pattern::Null => form.is_null(),
            Pattern::Pairs(patterns, rest) => {
                let mut elements = form.elements();
                form.pairs() >= patterns.len()
                    && patterns
                        .iter()
                        .zip(&mut elements)
                        .all(|(each, form)| self.matches(each, form, scope, found))
                    && self.matches(rest, elements.rest(), scope, found)
            }
            Pattern::Repeat { element, rest, .. }
                if matches!((&**element, &**rest), (Pattern::Variable, Pattern::Null)) =>
            {
                found.push(Match::Form(form.clone()));
                form.is_list()
            }
            Pattern::Repeat { element, variables, reserved, rest } => {
                let Some(count) = form.pairs().checked_sub(*reserved) else { return false };
                let mut columns: Vec<_> = variables.clone().map(|_| Vec::new()).collect();
                let (mut elements, first) = (form.elements(), found.len());
                for form in elements.by_ref().take(count) {
                    self.work += 1;
                    if self.work > MAX_WORK || !self.matches(element, form, scope, found) {
                        return false;
                    }
                    columns.iter_mut().zip(found.drain(first..)).for_each(|(column, cell)| column.push(cell));
                }
                found.extend(columns.into_iter().map(Match::Many));
                self.matches(rest, elements.rest(), scope, found)
            }
            Pattern::Compound(shape, pattern) => {
                matches!(&form.datum, Datum::Compound(given, parts)
                    if given == shape && self.matches(pattern, parts, scope, found))
            }
        }
    }

    fn is_literal(&mut self, id: &Id, literal: &Id, scope: Scope) -> bool {
        match (self.resolve(id), self.locate(literal, scope)) {
            (Some(given), Some((expected, _))) => given == expected,
            (None, None) => id.name == literal.name,
            _ => false,
        }
    }
}
