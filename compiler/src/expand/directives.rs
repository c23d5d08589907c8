//! The forms that do their work during expansion, which give the prelude what `syntax-rules` lacks.
//!
//! ```text
//! (#%with-names ([test point "?"]) (test x))   ⇒   (begin (point? x))
//! (#%if-identifier 1 a b)                      ⇒   b
//! ```

use ranked_runtime::Value;

use super::forms::Form;
use super::scope::built_in;
use super::{Expander, Result, identifier};
use crate::diagnostic::Diagnostic;
use crate::read::{Datum, Id, Syntax};

/// How many names can be compared in the time that it takes to write one form.
const COMPARISONS_PER_FORM: usize = 16;

impl Expander<'_> {
    /// The branch that `form` takes, if it is one of the conditionals.
    pub(super) fn choose<'s>(&mut self, core: Form, form: &'s Syntax) -> Result<Option<&'s Syntax>> {
        let Some(([_, subject], rest)) = form.split() else { return Ok(None) };
        let (test, branches) = match (core, rest.as_pair()) {
            (Form::IfIdentifier, _) => (subject.as_id().is_some(), rest),
            (Form::IfEllipsis, _) => (matches!(subject.as_name(), Some("..." | "___")), rest),
            (Form::IfKeyword, _) => (subject.as_keyword().is_some(), rest),
            (Form::IfAmong, Some((lists, branches))) => {
                let count: usize = lists.elements().map(|names| 1 + names.pairs()).sum();
                self.spend(count / COMPARISONS_PER_FORM, form.span)?;
                let mut names = lists.elements().flat_map(Syntax::elements).filter_map(Syntax::as_id);
                (subject.as_id().is_some_and(|id| names.any(|name| name == id)), branches)
            }
            _ => return Ok(None),
        };
        Ok(branches.exactly().map(|[then, otherwise]| if test { then } else { otherwise }))
    }

    /// What a `#%numbered` becomes.
    pub(super) fn numbered(&mut self, form: &Syntax) -> Result<Syntax> {
        let parts = form.exactly().and_then(|[_, forms, next]| Some((forms, next.as_pair()?)));
        let (forms, (then, arguments)) = parts.ok_or_else(|| Form::Numbered.malformed(form.span))?;
        self.spend(forms.pairs(), form.span)?;
        let number = |number: usize| Datum::Atom(Value::from(number)).at(form.span);
        let row = |(index, each): (usize, &Syntax)| Syntax::list([number(index), each.clone()], form.span);
        let rows = Syntax::list(forms.elements().enumerate().map(row).collect::<Vec<_>>(), form.span);
        Ok(Syntax::list_onto([then.clone(), rows, number(forms.pairs())], arguments.clone(), form.span))
    }

    /// The forms of a `#%with-names`, with its names replaced.
    pub(super) fn with_names(&mut self, form: &Syntax) -> Result<Syntax> {
        let ([_, clauses], forms) = form.split().ok_or_else(|| Form::WithNames.malformed(form.span))?;
        let mut replacements = Vec::new();
        for clause in clauses.elements() {
            let (name, parts) = clause.as_pair().ok_or_else(|| Form::WithNames.malformed(clause.span))?;
            let model = parts.elements().find(|part| part.as_id().is_some()).unwrap_or(name);
            let spell = |part: &Syntax| {
                part.as_string().map_or_else(|| identifier(part).map(|id| id.name.to_string()), Ok)
            };
            let spelling = parts.elements().map(spell).collect::<Result<String>>()?;
            self.spend(spelling.len(), form.span)?;
            replacements
                .push((identifier(name)?, Id::new(&spelling, identifier(model)?.context).at(model.span)));
        }
        self.measure(forms)?;
        Ok(Syntax::list_onto([built_in("begin", form.span)], replace(forms, &replacements), form.span))
    }
}

fn replace(form: &Syntax, replacements: &[(&Id, Syntax)]) -> Syntax {
    match &form.datum {
        Datum::Id(id) => replacements.iter().find(|(old, _)| *old == id).map_or(form, |(_, new)| new).clone(),
        Datum::Pair(_) => {
            let mut elements = form.elements();
            let replaced: Vec<_> = elements.by_ref().map(|element| replace(element, replacements)).collect();
            Syntax::list_onto(replaced, replace(elements.rest(), replacements), form.span)
        }
        Datum::Compound(shape, parts) => replace(parts, replacements).shaped(*shape),
        Datum::Atom(_) | Datum::Null => form.clone(),
    }
}

/// The mistake that a `#%syntax-error` reports.
pub fn syntax_error(form: &Syntax) -> Diagnostic {
    let mut operands = form.elements().skip(1);
    let Some(message) = operands.next().and_then(Syntax::as_string) else {
        return Form::SyntaxError.malformed(form.span);
    };
    let span = operands.next().unwrap_or(form).span;
    Diagnostic { hint: operands.next().and_then(Syntax::as_string), ..Diagnostic::new(span, message) }
}
