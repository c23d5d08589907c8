//! Calls, and the removal of keyword arguments.
//!
//! ```text
//! (f 1 #:k 2)   ⇒   (core-of-f 1 undefined 2)                  if f is defined with keywords
//!               ⇒   (keyword-apply f '(#:k) (list 2) 1 '())    otherwise
//! ```
//!
//! Where this changes the order of the operands, they are first bound in the order of the source.

use ranked_runtime::Value;

use super::formals::Formals;
use super::scope::Binding;
use super::{Expander, Result, call, constant, let_in};
use crate::ast::{Expr, Kind, Var};
use crate::diagnostic::Diagnostic;
use crate::read::Syntax;
use crate::source::Span;

/// An operand, and the keyword before it.
type Argument = (Option<Value>, Expr);

impl Expander<'_> {
    pub(super) fn application(&mut self, operator: &Syntax, operands: &Syntax, span: Span) -> Result<Expr> {
        if !operands.is_list() {
            return Err(Diagnostic::new(span, "a call cannot have a `.` in it")
                .with_hint("quote it to get a pair, or use `apply` to pass a list of arguments"));
        }
        let known = match operator.as_id().map(|id| (id, self.resolve(id))) {
            // It may have been meant as syntax, so the operands may not be expressions.
            Some((id, None)) => return Ok(self.unbound_operator(id, operator.span)),
            Some((_, Some(Binding::Variable(var) | Binding::Inline(_, var)))) => {
                self.cores.get(&var).cloned()
            }
            _ => None,
        };
        let mut arguments = self.arguments(operands)?;
        if let Some((core, formals)) = known
            && formals.has_keywords()
            && accepts(&formals, &arguments)
        {
            return Ok(self.call_core(core, &formals, arguments, span));
        }
        let operator = self.expression(operator);
        if arguments.iter().all(|(keyword, _)| keyword.is_none()) {
            return Ok(call(operator, arguments.into_iter().map(|(_, operand)| operand).collect(), span));
        }
        if !operator.is_primitive("apply")
            || arguments.iter().filter(|(keyword, _)| keyword.is_none()).count() < 2
        {
            arguments.insert(0, (None, operator));
            arguments.push((None, constant(Value::NULL, span)));
        }
        Ok(self.keyword_apply(arguments, span))
    }

    fn arguments(&mut self, operands: &Syntax) -> Result<Vec<Argument>> {
        let mut arguments: Vec<Argument> = Vec::with_capacity(operands.pairs());
        let mut forms = operands.elements();
        while let Some(mut form) = forms.next() {
            let keyword = form.as_keyword().and(form.as_atom()).cloned();
            if keyword.is_some() {
                if arguments.iter().any(|(earlier, _)| *earlier == keyword) {
                    return Err(Diagnostic::new(form.span, format!("`{form}` is given twice")));
                }
                let missing = Diagnostic::new(form.span, format!("`{form}` needs an argument after it"));
                form = forms.next().filter(|next| next.as_keyword().is_none()).ok_or(missing)?;
            }
            arguments.push((keyword, self.expression(form)));
        }
        Ok(arguments)
    }

    fn call_core(&mut self, core: Var, formals: &Formals, mut arguments: Vec<Argument>, span: Span) -> Expr {
        let count = formals.positional().count();
        let mut seen = 0;
        let places = arguments.iter().map(|(keyword, _)| match keyword {
            Some(_) => {
                count + formals.keywords().take_while(|parameter| parameter.keyword != *keyword).count()
            }
            None => {
                seen += 1;
                if seen > count { usize::MAX } else { seen - 1 }
            }
        });
        let places: Vec<_> = places.collect();
        let bindings = if places.is_sorted() { Vec::new() } else { self.evaluate_first(&mut arguments) };
        let mut operands = vec![constant(Value::UNDEFINED, span); formals.parameters.len()];
        let mut further = Vec::new();
        for (place, (_, argument)) in places.into_iter().zip(arguments) {
            match operands.get_mut(place) {
                Some(operand) => *operand = argument,
                None => further.push(argument),
            }
        }
        if formals.rest.is_some() {
            operands.push(self.call_built_in("list", further, span));
        }
        let_in(bindings, call(self.use_variable(core, span), operands, span), span)
    }

    /// The first of the positional `arguments` is the procedure, and the last a list of more.
    fn keyword_apply(&mut self, mut arguments: Vec<Argument>, span: Span) -> Expr {
        let bindings = self.evaluate_first(&mut arguments);
        let (mut operands, mut keywords, mut values) = (Vec::new(), Vec::new(), Vec::new());
        for (keyword, argument) in arguments {
            if keyword.is_some() { &mut values } else { &mut operands }.push(argument);
            keywords.extend(keyword);
        }
        operands
            .splice(1..1, [constant(Value::list(keywords), span), self.call_built_in("list", values, span)]);
        let_in(bindings, self.call_built_in("keyword-apply", operands, span), span)
    }

    /// Moves the arguments whose order could matter into bindings, and leaves their variables.
    fn evaluate_first(&mut self, arguments: &mut [Argument]) -> Vec<(Var, Expr)> {
        let timeless = |argument: &Expr| {
            matches!(argument.kind, Kind::Constant(_) | Kind::Primitive(_) | Kind::Lambda(_))
        };
        let moved = arguments.iter_mut().filter(|(_, argument)| !timeless(argument)).map(|(_, argument)| {
            let var = self.variable("argument", argument.span);
            let reference = self.use_variable(var, argument.span);
            (var, std::mem::replace(argument, reference))
        });
        moved.collect()
    }
}

/// Whether the call is a right one. A wrong one is left to raise its error when it runs.
fn accepts(formals: &Formals, arguments: &[Argument]) -> bool {
    let positional = arguments.iter().filter(|(keyword, _)| keyword.is_none()).count();
    let given = |wanted: &Option<Value>| arguments.iter().any(|(keyword, _)| keyword == wanted);
    positional >= formals.required()
        && (formals.rest.is_some() || positional <= formals.positional().count())
        && formals.keywords().all(|parameter| parameter.default.is_some() || given(&parameter.keyword))
        && formals.keywords().filter(|parameter| given(&parameter.keyword)).count()
            == arguments.len() - positional
}
