//! The templates of `syntax-rules`: compiling one, and filling it in.
//!
//! As in Racket, a variable under more ellipses than it needs is stepped by the innermost ones.

use std::rc::Rc;

use super::macros::Macro;
use super::pattern::{Literals, Match};
use super::scope::Scope;
use super::{Expander, Result};
use crate::diagnostic::Diagnostic;
use crate::read::{Context, Datum, Id, Shape, Syntax};
use crate::source::Span;

/// A template. The first registers hold the pattern's variables; the others hold the element of
/// one of them that an ellipsis has reached.
pub enum Template {
    Register(usize),
    /// An identifier, an atom or the empty list.
    Leaf(Syntax),
    List(Vec<Element>, Box<Template>, Span),
    Compound(Shape, Box<Template>),
}

pub enum Element {
    One(Template),
    /// `(~@ . list)`.
    Splice(Template),
    Repeat(Box<Element>, Vec<Step>),
}

/// An ellipsis puts each element of one register in another.
#[derive(Clone, Copy)]
pub struct Step {
    from: usize,
    to: usize,
}

/// Compiles one template.
pub struct TemplateCompiler<'a> {
    literals: &'a Literals,
    variables: &'a [(Id, usize)],
    /// The steps of each enclosing ellipsis, the innermost last.
    ellipses: Vec<Vec<Step>>,
    /// Whether this is inside `(... template)`, where an ellipsis is an ordinary identifier.
    escaped: bool,
    pub registers: usize,
}

impl<'a> TemplateCompiler<'a> {
    pub fn new(literals: &'a Literals, variables: &'a [(Id, usize)]) -> Self {
        Self { literals, variables, ellipses: Vec::new(), escaped: false, registers: variables.len() }
    }

    pub fn compile(&mut self, form: &Syntax) -> Result<Template> {
        match &form.datum {
            Datum::Id(_) if self.repeats(form) => {
                Err(Diagnostic::new(form.span, "misplaced `...` in a template"))
            }
            Datum::Id(id) => self.identifier(id, form),
            Datum::Atom(_) | Datum::Null => Ok(Template::Leaf(form.clone())),
            Datum::Pair(_) => match form.exactly() {
                Some([first, inner]) if self.repeats(first) => {
                    self.escaped = true;
                    let template = self.compile(inner);
                    self.escaped = false;
                    template
                }
                _ => self.list(form),
            },
            Datum::Compound(shape, parts) => Ok(Template::Compound(*shape, Box::new(self.compile(parts)?))),
        }
    }

    fn repeats(&self, form: &Syntax) -> bool {
        !self.escaped && self.literals.is_ellipsis(form)
    }

    fn identifier(&mut self, id: &Id, form: &Syntax) -> Result<Template> {
        let position = |id: &Id| self.variables.iter().position(|(variable, _)| variable == id);
        let Some(mut register) = position(id) else {
            return match id.name.as_str().strip_prefix('!').map(|rest| Id::new(rest, id.context)) {
                Some(operand) if position(&operand).is_some() => {
                    let parts = [Id::new("!", id.context).at(form.span), operand.at(form.span)];
                    self.compile(&Syntax::list(parts, form.span).shaped(Shape::Truth))
                }
                _ => Ok(Template::Leaf(form.clone())),
            };
        };
        let Some(outermost) = self.ellipses.len().checked_sub(self.variables[register].1) else {
            return Err(Diagnostic::new(form.span, format!("`{}` needs a `...` after it", id.name))
                .with_hint("it has one in the pattern, so it stands for any number of forms"));
        };
        for steps in &mut self.ellipses[outermost..] {
            register =
                steps.iter().find(|step| step.from == register).map(|step| step.to).unwrap_or_else(|| {
                    steps.push(Step { from: register, to: self.registers });
                    self.registers += 1;
                    self.registers - 1
                });
        }
        Ok(Template::Register(register))
    }

    fn list(&mut self, list: &Syntax) -> Result<Template> {
        let mut elements = Vec::new();
        let mut forms = list.elements();
        while let Some(form) = forms.next() {
            let ellipses = forms.clone().take_while(|next| self.repeats(next)).count();
            self.ellipses.resize(self.ellipses.len() + ellipses, Vec::new());
            let mut element = match form.as_pair() {
                Some((head, rest)) if head.as_name() == Some("~@") => Element::Splice(self.compile(rest)?),
                _ => Element::One(self.compile(form)?),
            };
            for ellipsis in forms.by_ref().take(ellipses) {
                let steps = self.ellipses.pop().filter(|steps| !steps.is_empty()).ok_or_else(|| {
                    Diagnostic::new(ellipsis.span, "this `...` has nothing to repeat").with_hint(
                        "what comes before it must hold a variable that has a `...` in the pattern",
                    )
                })?;
                element = Element::Repeat(Box::new(element), steps);
            }
            elements.push(element);
        }
        Ok(Template::List(elements, Box::new(self.compile(forms.rest())?), list.span))
    }
}

/// A borrowed [`Match`].
#[derive(Clone, Copy)]
enum Register<'a> {
    Form(&'a Syntax),
    Many(&'a [Match]),
}

impl<'a> Register<'a> {
    fn of(found: &'a Match) -> Self {
        match found {
            Match::Form(form) => Self::Form(form),
            Match::Many(matches) => Self::Many(matches),
        }
    }

    fn len(self) -> usize {
        match self {
            Self::Form(list) => list.pairs(),
            Self::Many(matches) => matches.len(),
        }
    }

    /// The first element and the others.
    fn split_first(self) -> Option<(Self, Self)> {
        match self {
            Self::Form(list) => list.as_pair().map(|(first, rest)| (Self::Form(first), Self::Form(rest))),
            Self::Many(matches) => {
                matches.split_first().map(|(first, rest)| (Self::of(first), Self::Many(rest)))
            }
        }
    }
}

/// One use of a macro.
pub struct Use {
    /// Where the macro was defined.
    pub scope: Scope,
    /// The place of the use.
    pub span: Span,
    /// The built-in macro that the user wrote. Its template then takes the place of the use.
    pub culprit: Option<Rc<Macro>>,
}

struct Filler<'a, 'e> {
    expander: &'a mut Expander<'e>,
    site: Use,
    registers: Vec<Register<'a>>,
    /// Each context of the template, and what this use renames it to.
    renamed: Vec<(Context, Context)>,
}

impl Expander<'_> {
    /// Fills in a template that needs so many `registers`.
    pub(super) fn fill(
        &mut self,
        template: &Template,
        registers: usize,
        found: &[Match],
        site: Use,
    ) -> Result<Syntax> {
        let empty = std::iter::repeat(Register::Many(&[]));
        let registers = found.iter().map(Register::of).chain(empty).take(registers).collect();
        Filler { expander: self, site, registers, renamed: Vec::new() }.fill(template)
    }
}

impl Filler<'_, '_> {
    fn fill(&mut self, template: &Template) -> Result<Syntax> {
        Ok(match template {
            Template::Register(register) => match self.registers[*register] {
                Register::Form(form) => form.clone(),
                Register::Many(_) => unreachable!("a variable is under as many ellipses as it needs"),
            },
            Template::Leaf(Syntax { datum: Datum::Id(id), span }) => {
                Id { name: id.name.clone(), context: self.rename(id.context) }.at(self.place(*span))
            }
            Template::Leaf(leaf) => leaf.datum.clone().at(self.place(leaf.span)),
            Template::List(elements, tail, span) => {
                let (elements, tail) = match self.shared_tail(elements, tail) {
                    Some(shared) => (&elements[..elements.len() - 1], shared),
                    None => (&elements[..], self.fill(tail)?),
                };
                let mut forms = Vec::with_capacity(elements.len());
                elements.iter().try_for_each(|element| self.element(element, &mut forms))?;
                let span = self.place(*span);
                let list = Syntax::list_onto(forms, tail, span);
                if list.is_list() { list.datum.at(span) } else { list }
            }
            Template::Compound(shape, parts) => self.fill(parts)?.shaped(*shape),
        })
    }

    /// The list that `x ...` matched, if it also ends this one, and so need not be copied.
    fn shared_tail(&self, elements: &[Element], tail: &Template) -> Option<Syntax> {
        if let (Some(Element::Repeat(element, steps)), Template::Leaf(end)) = (elements.last(), tail)
            && end.is_null()
            && let Element::One(Template::Register(_)) = **element
            && let Register::Form(list) = self.registers[steps[0].from]
        {
            return Some(list.clone());
        }
        None
    }

    fn element(&mut self, element: &Element, forms: &mut Vec<Syntax>) -> Result<()> {
        self.expander.spend(1, self.site.span)?;
        match element {
            Element::One(template) => forms.push(self.fill(template)?),
            Element::Splice(template) => {
                let list = self.fill(template)?;
                self.expander.spend(list.pairs(), self.site.span)?;
                forms.extend(list.elements().cloned());
            }
            Element::Repeat(element, steps) => {
                let mut sources: Vec<_> = steps.iter().map(|step| self.registers[step.from]).collect();
                let count = sources[0].len();
                if sources.iter().any(|source| source.len() != count) {
                    let message = "the macro repeats lists of different lengths under one `...`";
                    return Err(Diagnostic::new(self.site.span, message));
                }
                for _ in 0..count {
                    for (step, source) in steps.iter().zip(&mut sources) {
                        (self.registers[step.to], *source) = source.split_first().expect("it was counted");
                    }
                    self.element(element, forms)?;
                }
            }
        }
        Ok(())
    }

    fn place(&self, written: Span) -> Span {
        if self.site.culprit.is_some() { self.site.span } else { written }
    }

    fn rename(&mut self, before: Context) -> Context {
        if let Some(&(_, after)) = self.renamed.iter().find(|(known, _)| *known == before) {
            return after;
        }
        let after = self.expander.scopes.rename(before, self.site.scope, self.site.culprit.clone());
        self.renamed.push((before, after));
        after
    }
}
