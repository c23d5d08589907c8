//! Quotation. Whatever has no unquote in it becomes one constant.
//!
//! ```text
//! `(a ,b ,@c d e)   ⇒   (list* 'a b (append c '(d e)))
//! ```

use ranked_runtime::Value;
use ranked_runtime::read::Compound;
use ranked_runtime::value::{Boxed, Equivalence, Slot};

use super::forms::Form;
use super::{Expander, Result, constant};
use crate::ast::{Expr, Kind};
use crate::diagnostic::Diagnostic;
use crate::read::{Datum, Shape, Syntax};
use crate::source::Span;

/// How many quasiquotes lie between a datum and the outermost one; `None` under a plain quote.
type Level = Option<u32>;

enum Piece {
    One(Expr),
    Spliced(Expr),
}

impl Expander<'_> {
    /// The expression that makes the datum `form`.
    pub(super) fn quoted(&mut self, form: &Syntax, level: Level) -> Result<Expr> {
        self.nested(form.span, |this| match &form.datum {
            Datum::Id(id) => Ok(constant(id.name.symbol(), form.span)),
            Datum::Atom(value) => Ok(constant(value.clone(), form.span)),
            Datum::Null => Ok(constant(Value::NULL, form.span)),
            Datum::Compound(shape, parts) => this.quoted_compound(*shape, parts, level),
            Datum::Pair(_) => match (this.escape(form, level), level) {
                (Some((Form::Unquote, operand)), Some(0)) => Ok(this.expression(operand)),
                (Some((Form::UnquoteSplicing, _)), Some(0)) => Err(Diagnostic::new(
                    form.span,
                    "`,@` is only allowed among the elements of a list or vector",
                )),
                (Some((Form::Quasiquote, _)), _) => this.quoted_list(form, level.map(|level| level + 1)),
                (Some(_), _) => this.quoted_list(form, level.map(|level| level - 1)),
                (None, _) => this.quoted_list(form, level),
            },
        })
    }

    /// The keyword and the operand, if `form` changes the level of quasiquotation.
    fn escape<'s>(&mut self, form: &'s Syntax, level: Level) -> Option<(Form, &'s Syntax)> {
        let [head, operand] = level.and(form.exactly())?;
        let escapes = [Form::Unquote, Form::UnquoteSplicing, Form::Quasiquote];
        let escape = escapes.into_iter().find(|&escape| head.as_name() == Some(escape.name()))?;
        self.means(head, escape).then_some((escape, operand))
    }

    fn quoted_list(&mut self, list: &Syntax, level: Level) -> Result<Expr> {
        let mut pieces = Vec::new();
        let mut elements = list.elements();
        while let Some(element) = elements.next() {
            match (&element.datum, self.escape(element, level)) {
                (_, Some((Form::UnquoteSplicing, operand))) if level == Some(0) => {
                    pieces.push(Piece::Spliced(self.expression(operand)));
                }
                (Datum::Compound(Shape::Truth, parts), _) => {
                    for part in parts.elements() {
                        pieces.push(Piece::One(self.quoted(part, level)?));
                    }
                }
                _ => pieces.push(Piece::One(self.quoted(element, level)?)),
            }
            // `(a . ,b)` is `(a unquote b)`.
            if self.escape(elements.rest(), level).is_some() {
                break;
            }
        }
        let mut tail = self.quoted(elements.rest(), level)?;
        let mut run = Vec::new();
        for piece in pieces.into_iter().rev() {
            match (piece, &mut tail.kind) {
                (Piece::One(Expr { kind: Kind::Constant(first), .. }), Kind::Constant(rest))
                    if run.is_empty() =>
                {
                    *rest = Value::cons(first, rest.clone());
                }
                (Piece::One(element), _) => run.push(element),
                (Piece::Spliced(spliced), _) => {
                    let rest = self.prepend(std::mem::take(&mut run), tail, list.span);
                    let span = spliced.span;
                    tail = if is_null(&rest) {
                        spliced
                    } else {
                        self.call_built_in("append", vec![spliced, rest], span)
                    };
                }
            }
        }
        Ok(self.prepend(run, tail, list.span))
    }

    /// The list of the `reversed` elements, put right, and then `tail`.
    fn prepend(&mut self, mut reversed: Vec<Expr>, tail: Expr, span: Span) -> Expr {
        reversed.reverse();
        let maker = match reversed.len() {
            0 => return tail,
            _ if is_null(&tail) => return self.call_built_in("list", reversed, span),
            1 => "cons",
            _ => "list*",
        };
        reversed.push(tail);
        self.call_built_in(maker, reversed, span)
    }

    fn quoted_compound(&mut self, shape: Shape, parts: &Syntax, level: Level) -> Result<Expr> {
        let span = parts.span;
        let list = self.quoted(parts, level)?;
        let first = |list: &Value| list.elements().next().cloned().unwrap_or(Value::VOID);
        let literal = |compound: Compound, parts: &Value| {
            let value = compound.of(parts.elements().cloned().collect::<Vec<_>>(), false);
            value.map(|value| constant(value, span)).map_err(|problem| Diagnostic::new(span, problem))
        };
        Ok(match (shape, &list.kind) {
            (Shape::Truth, _) => list,
            (Shape::Regexp | Shape::Pregexp, _) => {
                let pattern = parts.elements().map(|part| self.expression(part)).collect();
                let regexp = self.call_built_in(
                    if shape == Shape::Regexp { "regexp" } else { "pregexp" },
                    pattern,
                    span,
                );
                self.once("regexp", regexp)
            }
            (Shape::Box, Kind::Constant(content)) => {
                constant(Value::new(Boxed { slot: Slot::new(first(content)), mutable: false }), span)
            }
            (Shape::Vector, Kind::Constant(parts)) => literal(Compound::Vector, parts)?,
            (Shape::Hash, Kind::Constant(parts)) => literal(Compound::Hash(Equivalence::Equal), parts)?,
            (Shape::HashEqv, Kind::Constant(parts)) => literal(Compound::Hash(Equivalence::Eqv), parts)?,
            (Shape::HashEq, Kind::Constant(parts)) => literal(Compound::Hash(Equivalence::Eq), parts)?,
            (Shape::Prefab, Kind::Constant(parts)) => literal(Compound::Prefab, parts)?,
            (Shape::Vector, _) => self.call_built_in("list->vector", vec![list], span),
            (Shape::Box, _) => {
                let content = self.call_built_in("car", vec![list], span);
                self.call_built_in("box", vec![content], span)
            }
            (Shape::Hash, _) => self.call_built_in("make-immutable-hash", vec![list], span),
            (Shape::HashEqv, _) => self.call_built_in("make-immutable-hasheqv", vec![list], span),
            (Shape::HashEq, _) => self.call_built_in("make-immutable-hasheq", vec![list], span),
            (Shape::Prefab, _) => {
                return Err(Diagnostic::new(span, "a `#s` literal cannot hold an unquote")
                    .with_hint("call the constructor of the struct"));
            }
        })
    }
}

fn is_null(list: &Expr) -> bool {
    matches!(&list.kind, Kind::Constant(value) if value.is_null())
}
