//! Removes the scaffolding that macros leave, so that later stages see plain calls of known code.
//!
//! ```text
//! (let ([holds? (lambda (x) (> x 1))])                  (rlet ([value e])
//!   (rlet ([f '+] [value e]) (holds? (f value))))   →     (let ([x (+ value)]) (> x 1)))
//! ```
//!
//! Another name for a constant, a primitive or a variable is replaced by it. A local procedure that
//! is called once, and a struct's accessor, are put in place of the call. No other code is copied.

mod choices;

use ranked_runtime::graph::Measure;
use rustc_hash::FxHashMap;

use crate::ast::{Clause, Expr, Item, Kind, Lambda, Program, Ranked, Var, Variable};
use crate::source::Span;

/// The same program, simpler.
pub fn simplify(mut program: Program) -> Program {
    let mut uses = vec![Uses::default(); program.variables.len()];
    program.items.iter().for_each(|item| count(item.expr(), &mut uses));
    program.exports.iter().for_each(|(_, var)| uses[var.0 as usize].references += 1);
    let mut simplifier = Simplifier { variables: &mut program.variables, uses, known: FxHashMap::default() };
    program.items = simplifier.items(program.items, true);
    program
}

#[derive(Clone, Copy, Default)]
struct Uses {
    references: u32,
    /// The number of operands, if a reference is an operator.
    operands: Option<usize>,
}

fn count(expr: &Expr, uses: &mut [Uses]) {
    match &expr.kind {
        Kind::Var(var) => uses[var.0 as usize].references += 1,
        Kind::Call(operator, operands) => {
            if let Kind::Var(var) = operator.kind {
                uses[var.0 as usize].operands = Some(operands.len());
            }
        }
        _ => {}
    }
    expr.each_child(|child| count(child, uses));
}

enum Known {
    /// Another name for this.
    Alias(Kind),
    /// A procedure that is waiting to replace its only call.
    CalledOnce(Clause),
    /// A procedure that only applies a struct primitive.
    Accessor(Clause),
    /// Some other procedure.
    Procedure,
}

struct Simplifier<'a> {
    variables: &'a mut Vec<Variable>,
    uses: Vec<Uses>,
    known: FxHashMap<Var, Known>,
}

impl Simplifier<'_> {
    fn expr(&mut self, Expr { kind, span }: Expr) -> Expr {
        let kind = match kind {
            Kind::Var(var) => self.resolve(var),
            Kind::Constant(_) | Kind::Primitive(_) => kind,
            Kind::Set(var, value) => Kind::Set(var, Box::new(self.expr(*value))),
            Kind::If(parts) => {
                let [test, yes, no] = *parts;
                let test = self.expr(test);
                if let Kind::Constant(value) = &test.kind {
                    return self.expr(if value.is_true() { yes } else { no });
                }
                Kind::If(Box::new([test, self.expr(yes), self.expr(no)]))
            }
            Kind::Call(operator, operands) => return self.call(*operator, operands, span),
            Kind::Lambda(Lambda { name, clauses }) => {
                let clauses =
                    clauses.into_iter().map(|clause| Clause { body: self.expr(clause.body), ..clause });
                Kind::Lambda(Lambda { name, clauses: clauses.collect() })
            }
            Kind::Let(bindings, body) => {
                let bindings =
                    bindings.into_iter().filter_map(|(var, value)| self.bind(var, value)).collect();
                return with_bindings(bindings, self.expr(*body), span);
            }
            Kind::Block(items, result) => match (self.items(items, false), self.expr(*result)) {
                (items, result) if items.is_empty() => return result,
                (items, result) => Kind::Block(items, Box::new(result)),
            },
            Kind::Ranked(form) => return self.ranked(*form, span),
        };
        Expr { kind, span }
    }

    fn resolve(&self, var: Var) -> Kind {
        match self.known.get(&var) {
            Some(Known::Alias(kind)) => kind.clone(),
            _ => Kind::Var(var),
        }
    }

    fn is_fixed(&self, var: Var) -> bool {
        !self.variables[var.0 as usize].assigned
    }

    /// The binding, unless its uses can do without it.
    fn bind(&mut self, var: Var, value: Expr) -> Option<(Var, Expr)> {
        let value = self.note_procedure(var, value, false)?;
        let value = self.expr(value);
        let is_name = match value.kind {
            Kind::Constant(_) | Kind::Primitive(_) => true,
            Kind::Var(other) => self.is_fixed(other),
            _ => false,
        };
        if is_name && self.is_fixed(var) {
            self.known.insert(var, Known::Alias(value.kind));
            return None;
        }
        Some((var, value))
    }

    /// Notes it if `var` names a procedure. Gives the value back unless it will replace its call.
    fn note_procedure(&mut self, var: Var, value: Expr, is_global: bool) -> Option<Expr> {
        let (Kind::Lambda(lambda), true) = (&value.kind, self.is_fixed(var)) else { return Some(value) };
        let uses = self.uses[var.0 as usize];
        let known = match &lambda.clauses[..] {
            [only] if only.rest.is_none() && is_accessor(&only.body) => Known::Accessor(only.clone()),
            [only]
                if !is_global
                    && uses.references == 1
                    && uses.operands.is_some_and(|n| only.takes_exactly(n)) =>
            {
                let Kind::Lambda(mut lambda) = value.kind else { unreachable!("it was matched above") };
                self.known.extend(lambda.clauses.pop().map(|only| (var, Known::CalledOnce(only))));
                return None;
            }
            _ => Known::Procedure,
        };
        self.known.insert(var, known);
        Some(value)
    }

    fn items(&mut self, items: Vec<Item>, are_global: bool) -> Vec<Item> {
        // Every definition is in scope in every item, so all are noted before any is simplified.
        let note = |item| match item {
            Item::Define(var, value) => Some(Item::Define(var, self.note_procedure(var, value, are_global)?)),
            Item::Run(_) => Some(item),
        };
        let items: Vec<_> = items.into_iter().filter_map(note).collect();
        for item in &items {
            if let Item::Define(var, value) = item
                && self.is_fixed(*var)
                && let Some(procedure) = self.named_procedure(value)
            {
                self.known.insert(*var, Known::Alias(procedure));
            }
        }
        let simplify = |item| match item {
            Item::Define(var, value) => Item::Define(var, self.expr(value)),
            Item::Run(effect) => Item::Run(self.expr(effect)),
        };
        items.into_iter().map(simplify).collect()
    }

    /// The primitive or the known procedure that `expr` is a name of.
    fn named_procedure(&self, expr: &Expr) -> Option<Kind> {
        let kind = match expr.kind {
            Kind::Var(var) => self.resolve(var),
            Kind::Primitive(primitive) => Kind::Primitive(primitive),
            _ => return None,
        };
        match kind {
            Kind::Var(var) if !self.known.contains_key(&var) => None,
            Kind::Constant(_) => None,
            _ => Some(kind),
        }
    }

    fn call(&mut self, operator: Expr, operands: Vec<Expr>, span: Span) -> Expr {
        let clause = match operator.kind {
            Kind::Lambda(mut lambda) if matches!(&lambda.clauses[..], [only] if only.takes_exactly(operands.len())) => {
                lambda.clauses.remove(0)
            }
            // A named let. Each variable is bound once, so the operands can move into its scope.
            Kind::Block(items, result) if matches!(result.kind, Kind::Var(_)) => {
                if let Kind::Var(var) = result.kind {
                    self.uses[var.0 as usize].operands = Some(operands.len());
                }
                let call = Expr { kind: Kind::Call(result, operands), span };
                return self.expr(Expr { kind: Kind::Block(items, Box::new(call)), span });
            }
            kind => {
                let operator = self.expr(Expr { kind, span: operator.span });
                let Some(clause) = self.inlined(&operator, operands.len(), span) else {
                    let operands = operands.into_iter().map(|operand| self.expr(operand)).collect();
                    return Expr { kind: Kind::Call(Box::new(operator), operands), span };
                };
                clause
            }
        };
        let bindings = clause.parameters.into_iter().zip(operands).collect();
        self.expr(Expr { kind: Kind::Let(bindings, Box::new(clause.body)), span })
    }

    /// The code to put in place of a call of `operator`.
    fn inlined(&mut self, operator: &Expr, operands: usize, span: Span) -> Option<Clause> {
        let Kind::Var(var) = operator.kind else { return None };
        match self.known.get(&var)? {
            Known::CalledOnce(_) => match self.known.remove(&var)? {
                Known::CalledOnce(clause) => Some(clause),
                _ => None,
            },
            Known::Accessor(clause) if clause.takes_exactly(operands) => {
                Some(self.copy_accessor(clause.clone(), span))
            }
            _ => None,
        }
    }

    /// The copy gets the place of the call, where a user would look for the mistake.
    fn copy_accessor(&mut self, mut clause: Clause, span: Span) -> Clause {
        clause.body.span = span;
        let Kind::Call(_, operands) = &mut clause.body.kind else { unreachable!("an accessor is a call") };
        for parameter in &mut clause.parameters {
            let fresh = Var(self.variables.len() as u32);
            self.variables.push(self.variables[parameter.0 as usize].clone());
            self.uses.push(Uses::default());
            let names_it = |operand: &&mut Expr| matches!(operand.kind, Kind::Var(var) if var == *parameter);
            operands.iter_mut().filter(names_it).for_each(|operand| operand.kind = Kind::Var(fresh));
            *parameter = fresh;
        }
        clause
    }

    fn ranked(&mut self, form: Ranked, span: Span) -> Expr {
        let ranked = |form| Expr { kind: Kind::Ranked(Box::new(form)), span };
        ranked(match form {
            Ranked::Truth(value) => Ranked::Truth(self.expr(value)),
            Ranked::EitherOf(list) => Ranked::EitherOf(self.expr(list)),
            Ranked::Choice(Measure::Chance, arms) => Ranked::Choice(Measure::Chance, self.arms(arms)),
            Ranked::Choice(measure, arms) => choices::compact(measure, self.arms(choices::spread_ties(arms))),
            Ranked::Normalise(body) => Ranked::Normalise(self.expr(body)),
            Ranked::Cut(rank, body) => Ranked::Cut(self.expr(rank), self.expr(body)),
            Ranked::Limit(count, body) => Ranked::Limit(self.expr(count), self.expr(body)),
            Ranked::Let(bindings, body) => {
                let (mut certain, mut sources) = (Vec::new(), Vec::new());
                for (var, source) in bindings {
                    match self.certain_value(source) {
                        Ok(value) => certain.extend(self.bind(var, value)),
                        Err(source) => sources.push((var, self.expr(source))),
                    }
                }
                return with_bindings(certain, ranked(Ranked::Let(sources, self.expr(body))), span);
            }
        })
    }

    fn arms(&mut self, arms: Vec<choices::Arm>) -> Vec<choices::Arm> {
        arms.into_iter().map(|(weight, arm)| (self.expr(weight), self.expr(arm))).collect()
    }

    /// The procedure or the constant that is the only value of `source`, or else `source`.
    fn certain_value(&self, source: Expr) -> Result<Expr, Expr> {
        let is_certain = |expr: &Expr| {
            matches!(expr.kind, Kind::Lambda(_) | Kind::Constant(_)) || self.named_procedure(expr).is_some()
        };
        match source.kind {
            Kind::Ranked(form) => match *form {
                Ranked::Truth(value) if is_certain(&value) => Ok(value),
                form => Err(Expr { kind: Kind::Ranked(Box::new(form)), span: source.span }),
            },
            _ if is_certain(&source) => Ok(source),
            _ => Err(source),
        }
    }
}

fn with_bindings(bindings: Vec<(Var, Expr)>, body: Expr, span: Span) -> Expr {
    if bindings.is_empty() { body } else { Expr { kind: Kind::Let(bindings, Box::new(body)), span } }
}

fn is_accessor(body: &Expr) -> bool {
    let Kind::Call(operator, operands) = &body.kind else { return false };
    matches!(operator.kind, Kind::Primitive(primitive) if primitive.name().starts_with("#%struct-"))
        && operands.iter().all(|operand| matches!(operand.kind, Kind::Var(_) | Kind::Constant(_)))
}
