//! Defining macros, and rewriting a form until it no longer starts with one.

use std::rc::Rc;

use super::directives::syntax_error;
use super::forms::Form;
use super::pattern::{Literals, Pattern, PatternCompiler};
use super::scope::{Binding, Scope, built_in};
use super::template::{Template, TemplateCompiler, Use};
use super::{Expander, Result, identifier, left_out};
use crate::diagnostic::Diagnostic;
use crate::read::{Datum, Id, Name, Syntax};
use crate::source::Span;

/// What one use of a macro counts for against the limit on work, besides the forms that it writes.
const COST_OF_USE: usize = 8;

/// A `syntax-rules` macro.
pub struct Macro {
    name: Name,
    /// Where its name is bound.
    pub(super) span: Span,
    rules: Vec<Rule>,
    scope: Scope,
    /// Whether the prelude wrote its rules.
    built_in: bool,
}

struct Rule {
    /// The pattern as it was written, less the macro's name.
    source: Syntax,
    pattern: Pattern,
    template: Template,
    registers: usize,
}

impl Rule {
    fn compile(pattern: &Syntax, template: &Syntax, literals: &Literals) -> Result<Self> {
        let (_, operands) = pattern.as_pair().ok_or_else(|| {
            Diagnostic::new(pattern.span, "a pattern is a list that starts with `_` or the macro's name")
        })?;
        let mut patterns = PatternCompiler { literals, variables: Vec::new() };
        let pattern = patterns.compile(operands, 0)?;
        let mut templates = TemplateCompiler::new(literals, &patterns.variables);
        let template = templates.compile(template)?;
        Ok(Self { source: operands.clone(), pattern, template, registers: templates.registers })
    }
}

impl Expander<'_> {
    /// The macro that `(syntax-rules …)` describes.
    pub(super) fn transformer(&mut self, name: &Syntax, form: &Syntax) -> Result<Rc<Macro>> {
        let Some((head, _)) = form.as_pair().filter(|(head, _)| self.means(head, Form::SyntaxRules)) else {
            return Err(self.fatal(left_out::procedural_macro(form.span)));
        };
        let ([_, literals], rules) = form
            .split()
            .filter(|([_, literals], rules)| literals.is_list() && rules.is_list())
            .ok_or_else(|| Form::SyntaxRules.malformed(form.span))?;
        self.measure(form)?;
        let literals = Literals::parse(literals)?;
        let rules = rules.elements().map(|rule| {
            let [pattern, template] = rule.exactly().ok_or_else(|| Form::SyntaxRules.malformed(rule.span))?;
            Rule::compile(pattern, template, &literals)
        });
        self.new_macro(name, head, rules.collect::<Result<_>>()?)
    }

    /// Carries out `(define-syntax-rule (name . pattern) template)`.
    pub(super) fn define_syntax_rule(&mut self, form: &Syntax) -> Result<()> {
        let malformed = || Form::DefineSyntaxRule.malformed(form.span);
        let [head, pattern, template] = form.exactly().ok_or_else(malformed)?;
        let (name, _) = pattern.as_pair().ok_or_else(malformed)?;
        self.measure(form)?;
        let rule = Rule::compile(pattern, template, &Literals::default())?;
        let transformer = self.new_macro(name, head, vec![rule])?;
        self.bind(name, Binding::Macro(transformer))
    }

    fn new_macro(&self, name: &Syntax, head: &Syntax, rules: Vec<Rule>) -> Result<Rc<Macro>> {
        Ok(Rc::new(Macro {
            name: identifier(name)?.name.clone(),
            span: name.span,
            rules,
            scope: self.scopes.current(),
            built_in: self.scopes.is_from_prelude(identifier(head)?),
        }))
    }

    /// Counts all of `form` against the limits, so that it is safe to walk. Parts may be shared.
    pub(super) fn measure(&mut self, form: &Syntax) -> Result<()> {
        self.nested(form.span, |this| match &form.datum {
            Datum::Pair(_) => {
                let mut elements = form.elements();
                elements.try_for_each(|element| this.measure(element))?;
                this.measure(elements.rest())
            }
            Datum::Compound(_, parts) => this.measure(parts),
            Datum::Id(_) | Datum::Atom(_) | Datum::Null => Ok(()),
        })
    }

    /// Rewrites `form` until it is no use of a macro. Also gives the core form that it then is.
    pub(super) fn unfold(&mut self, form: &Syntax) -> Result<(Syntax, Option<Form>)> {
        let mut form = form.clone();
        loop {
            let Some(head) = form.as_pair().and_then(|(head, _)| head.as_id()) else {
                return Ok((form, None));
            };
            form = match self.resolve(head) {
                Some(Binding::Macro(transformer)) => match self.apply(&transformer, head, &form)? {
                    Some(rewritten) => rewritten,
                    None => return Err(self.misuse(&transformer, head, form.span)),
                },
                Some(Binding::Inline(transformer, _)) => match self.apply(&transformer, head, &form)? {
                    Some(rewritten) => rewritten,
                    None => return Ok((form, None)),
                },
                Some(Binding::Form(Form::WithNames)) => self.with_names(&form)?,
                Some(Binding::Form(Form::Numbered)) => self.numbered(&form)?,
                Some(Binding::Form(Form::SyntaxError)) => return Err(syntax_error(&form)),
                Some(Binding::Form(core)) => match self.choose(core, &form)? {
                    Some(chosen) => chosen.clone(),
                    None => return Ok((form, Some(core))),
                },
                _ => return Ok((form, None)),
            };
        }
    }

    /// What the first rule that matches makes of `form`.
    fn apply(&mut self, transformer: &Rc<Macro>, head: &Id, form: &Syntax) -> Result<Option<Syntax>> {
        self.spend(COST_OF_USE, form.span)?;
        let Some((_, operands)) = form.as_pair() else { return Ok(None) };
        let mut found = Vec::new();
        for rule in &transformer.rules {
            found.clear();
            let fits = self.matches(&rule.pattern, operands, transformer.scope, &mut found);
            self.spend(0, form.span)?;
            if fits {
                let culprit =
                    transformer.built_in.then(|| self.scopes.culprit(head).unwrap_or(transformer).clone());
                let site = Use { scope: transformer.scope, span: form.span, culprit };
                return self.fill(&rule.template, rule.registers, &found, site).map(Some);
            }
        }
        Ok(None)
    }

    /// The error for a use that no rule matches. A helper's failure is blamed on what the user wrote.
    pub(super) fn misuse(&self, transformer: &Rc<Macro>, head: &Id, span: Span) -> Diagnostic {
        let culprit = self.scopes.culprit(head).filter(|_| transformer.built_in).unwrap_or(transformer);
        Diagnostic::new(span, format!("this `{}` is malformed", culprit.name)).with_hint(self.usage(culprit))
    }

    /// Advice on how to write a use of the macro.
    pub(super) fn usage(&self, transformer: &Macro) -> String {
        let Macro { name, span, rules, .. } = transformer;
        let usage =
            self.prelude.usage(name).filter(|_| self.sources[span.file].built_in).unwrap_or_else(|| {
                let head = built_in(name.as_str(), *span);
                let shapes =
                    rules.iter().map(|rule| Syntax::list_onto([head.clone()], rule.source.clone(), *span));
                shapes.map(|shape| shape.to_string()).collect::<Vec<_>>().join(" or ")
            });
        format!("write {usage}")
    }
}
