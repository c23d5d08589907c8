//! The words for a clash: what is wrong, where the user can mend it, and how.

use ranked_runtime::graph::Rank;
use ranked_runtime::number::to_f64;

use super::sorts::{Sort, Sorts};
use super::uses::{Clash, Want};
use crate::ast::{Expr, Program, Variable};
use crate::diagnostic::Diagnostic;
use crate::expand;
use crate::source::{Sources, Span};

const BIND_IT: &str = "bind it with `rlet*` in place of `let` or `define`, to get each of its values in turn";
const PRINT_IT: &str = "print it with `pr`, or get a list of its values from `best` or `rf->assoc`";

pub(super) struct Adviser<'a> {
    pub(super) program: &'a Program,
    pub(super) sources: &'a Sources,
    pub(super) sorts: &'a Sorts<'a>,
}

impl<'a> Adviser<'a> {
    /// The mistake, unless it has nothing to do with rankings: Racket leaves those for run time.
    pub(super) fn diagnose(&self, clash: &Clash<'a>) -> Option<Diagnostic> {
        let Clash { sort, need, .. } = *clash;
        let expr = self.as_written(clash.expr);
        let mistake = match (need.want, sort) {
            (Want::Shown, _) | (Want::Text, Sort::Holder(_)) => {
                return sort.stray().map(|it| self.stray(it, need.form));
            }
            (Want::Rank, Sort::Constant(value)) if to_f64(value).is_some() => {
                let hint = Rank::of(value).err()?.hint()?.to_owned();
                let hint = match value.as_float().filter(|x| x.fract() == 0.0 && *x >= 0.0) {
                    Some(whole) => format!("a rank is a whole number with no point: write {}", whole.abs()),
                    None => hint,
                };
                Diagnostic::new(expr.span, format!("{value} is not a rank")).with_hint(hint)
            }
            (Want::Rank | Want::Count | Want::Procedure, _) => match self.misplaced(expr, clash) {
                Some(mistake) => mistake,
                None => self.ranking(expr, clash)?,
            },
            (Want::Plain | Want::Test | Want::Comparison | Want::Text, _) => self.ranking(expr, clash)?,
        };
        let is_apart = !contains(need.form, expr.span);
        Some(if is_apart { mistake.with_label(need.form, "it is used here") } else { mistake })
    }

    /// An operand of a ranked form that belongs somewhere else in it.
    fn misplaced(&self, expr: &Expr, Clash { sort, need, .. }: &Clash) -> Option<Diagnostic> {
        let form = self.operator(need.form)?;
        let mut hint = format!("write {}", ranked_usage(form)?);
        let wanted = match need.want {
            Want::Rank => "a rank",
            Want::Count => "a count",
            _ => "a procedure",
        };
        let given = match sort {
            Sort::Constant(value) => value.brief().to_string(),
            Sort::Procedure(_) => "a procedure".to_owned(),
            Sort::Ranking(_) => "a ranking".to_owned(),
            _ => "a plain value".to_owned(),
        };
        if form == "observe" && matches!(sort, Sort::Plain) {
            hint += "; a test of variables goes among the bindings of `rlet*`, after `#:when`";
        }
        Some(
            Diagnostic::new(expr.span, format!("`{form}` needs {wanted} here, but is given {given}"))
                .with_hint(hint),
        )
    }

    /// A ranking where one of its values was meant.
    fn ranking(&self, expr: &Expr, Clash { sort, need, .. }: &Clash) -> Option<Diagnostic> {
        let Sort::Ranking(_) = sort else { return None };
        let (message, hint) = match need.want {
            // The call of a predicate is written by the form that takes it, and has that form's place.
            Want::Test
                if expr.span == need.form && self.operator(need.form).and_then(ranked_usage).is_some() =>
            {
                (
                    "the predicate returns a ranking, which is neither true nor false",
                    "bind that ranking with `rlet*`, and test its values after `#:when`",
                )
            }
            Want::Test => {
                ("a ranking is used as a test", "test each of its values: (rlet* ([x ranking]) (if x … …))")
            }
            Want::Comparison => (
                "a ranking is compared as a plain value",
                "compare each of its values: (rlet* ([x ranking]) …); to compare two rankings, use `rf-equal?`",
            ),
            Want::Text => ("a ranking is printed as a plain value", PRINT_IT),
            Want::Procedure => (
                "a ranking is called as a procedure",
                "leave out the brackets around it; to call each of its values, write ($ ranking …)",
            ),
            _ => (
                "a ranking is used as a plain value",
                "get at its values with ($ f ranking …) or (rlet* ([x ranking]) …)",
            ),
        };
        let mistake = Diagnostic::new(expr.span, message).with_hint(hint);
        let Some(Variable { name, span, .. }) = self.written_variable(expr) else { return Some(mistake) };
        let mistake = mistake.with_label(*span, format!("`{name}` names the whole ranking"));
        Some(if need.want == Want::Procedure { mistake } else { mistake.with_hint(BIND_IT) })
    }

    /// A ranking in data that is printed.
    fn stray(&self, span: Span, form: Span) -> Diagnostic {
        let mistake = Diagnostic::new(span, "a ranking is put in a list, and would print as #<ranking>")
            .with_hint("to rank the lists, bind it with `rlet*`, or write ($ list …), or `rmap` for `map`");
        if contains(form, span) { mistake } else { mistake.with_label(form, "it is printed here") }
    }

    /// The word that the form starts with.
    fn operator(&self, form: Span) -> Option<&'a str> {
        self.sources.text(form).strip_prefix(['(', '['])?.split_whitespace().next()
    }

    /// The user's expression, past the variables that macros have put it in.
    fn as_written(&self, expr: &'a Expr) -> &'a Expr {
        let hidden = expr.variable().filter(|_| self.written_variable(expr).is_none());
        hidden.and_then(|var| self.sorts.definition(var)).map_or(expr, |value| self.as_written(value))
    }

    /// The variable, if `expr` is one whose name stands in the source.
    fn written_variable(&self, expr: &Expr) -> Option<&'a Variable> {
        let variable = &self.program.variables[expr.variable()?.0 as usize];
        (!self.sources.text(expr.span).starts_with(['(', '['])).then_some(variable)
    }
}

fn contains(outer: Span, inner: Span) -> bool {
    outer.file == inner.file && outer.start <= inner.start && inner.end <= outer.end
}

/// How to write `name`, if it makes or questions rankings.
fn ranked_usage(name: &str) -> Option<String> {
    let chapters = expand::manual().into_iter().filter(|it| it.heading.to_lowercase().contains("rankings"));
    let entry = chapters.flat_map(|chapter| chapter.entries).find(|entry| entry.name == name)?;
    entry.documentation.lines().next().map(str::to_owned)
}
