//! Names with no binding: `!x`, features that are left out, and misspellings.

use super::body::looks_like_definition;
use super::scope::Binding;
use super::{Expander, constant, left_out};
use crate::ast::Expr;
use crate::diagnostic::Diagnostic;
use crate::read::{self, Context, Id, Syntax};
use crate::source::Span;

/// Only so many names get a suggestion, since each is compared with every name in scope.
const MAX_SUGGESTIONS: usize = 50;
/// Nor does a name of more bytes than this, since a comparison takes quadratic time.
const LONGEST_MISSPELLING: usize = 100;

/// Characters of no width that come along with text copied from the web.
const INVISIBLE: [char; 5] = ['\u{ad}', '\u{200b}', '\u{200c}', '\u{200d}', '\u{2060}'];

/// `(! x)`, if `id` is spelt `!x`.
pub fn as_truth(id: &Id, span: Span) -> Option<Syntax> {
    let operand = id.name.as_str().strip_prefix('!');
    let operand = operand.filter(|operand| !operand.is_empty() && !operand.starts_with("!!"))?;
    let operand = read::word(operand, id.context).at(span);
    Some(Syntax::list([Id::new("!", id.context).at(span), operand], span))
}

impl Expander<'_> {
    /// Reports that the form at `span` starts with a name that has no binding.
    pub(super) fn unbound_operator(&mut self, id: &Id, span: Span) -> Expr {
        let is_new = !self.errors.unbound.contains_key(id.name.as_str());
        let meant = is_new.then(|| self.suggestion(id)).flatten();
        if meant.is_some_and(|meant| looks_like_definition(&meant) && self.is_syntax(&meant)) {
            let error = self.not_defined(id, span);
            self.errors.ordinary.push(error);
            self.errors.lost_definition = true;
        }
        self.unbound(id, span)
    }

    /// Reports that `id` has no binding, and returns an expression to stand in for it.
    pub(super) fn unbound(&mut self, id: &Id, span: Span) -> Expr {
        let name = id.name.as_str();
        if let Some(error) = left_out::feature(name, span) {
            self.fatal(error);
        } else if !self.errors.unbound.contains_key(name) {
            let error = self.not_defined(id, span);
            self.errors.unbound.insert(name.to_owned(), error);
        }
        constant((), span)
    }

    /// Gives `hint` to the error for `name`, if that was found unbound within `span`.
    pub(super) fn explain_unbound(&mut self, name: &Syntax, span: Span, hint: &str) {
        if let Some(error) = name.as_name().and_then(|name| self.errors.unbound.get_mut(name))
            && error.span.file == span.file
            && (span.start..span.end).contains(&error.span.start)
        {
            error.hint = Some(hint.to_owned());
        }
    }

    fn not_defined(&self, id: &Id, span: Span) -> Diagnostic {
        let hint = match id.name.as_str() {
            "!=" => Some("write (not (= a b)), or (not (equal? a b))".to_owned()),
            "exc" => Some("it belongs in (nrm normal exc [rank] exceptional)".to_owned()),
            name if name.contains(INVISIBLE) => {
                Some("it has an invisible character in it; type it again".to_owned())
            }
            name if name.strip_suffix("/0").is_some_and(|numerator| numerator.parse::<i64>().is_ok()) => {
                Some("a fraction cannot have zero as its denominator".to_owned())
            }
            name => (self.modules.private_definition(id))
                .map(|place| {
                    format!("{} defines it; that file needs (provide {name})", self.sources[place.file].path)
                })
                .or_else(|| Some(format!("did you mean `{}`?", self.suggestion(id)?))),
        };
        Diagnostic { hint, ..Diagnostic::new(span, format!("`{}` is not defined", id.name)) }
    }

    fn is_syntax(&mut self, name: &str) -> bool {
        matches!(self.resolve(&Id::new(name, Context::SOURCE)), Some(Binding::Form(_) | Binding::Macro(_)))
    }

    /// The name in scope that is spelt most like `id`. The program's own names win a tie.
    fn suggestion(&self, id: &Id) -> Option<String> {
        let written = id.name.as_str();
        if self.errors.unbound.len() >= MAX_SUGGESTIONS || written.len() > LONGEST_MISSPELLING {
            return None;
        }
        let modules = self.modules.visible_from(self.scopes.current().module);
        let globals = modules.flat_map(|module| module.definitions.keys().chain(module.imports.keys()));
        let own = self.scopes.locals().chain(globals).filter(|known| known.context == id.context);
        let own = own.map(|known| (false, known.name.as_str()));
        let tolerance = (written.chars().count() + 1) / 3;
        (own.chain(self.prelude.public_names().map(|name| (true, name))))
            .filter(|(_, name)| *name != written && name.len().abs_diff(written.len()) <= tolerance)
            .map(|(built_in, name)| {
                (strsim::osa_distance(&written.to_lowercase(), &name.to_lowercase()), built_in, name)
            })
            .filter(|&(distance, ..)| distance <= tolerance.min(3))
            .min()
            .map(|(.., name)| name.to_owned())
    }
}
