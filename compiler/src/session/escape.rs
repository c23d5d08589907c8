//! Which procedures may outlive the unit that makes them.
//!
//! A procedure is followed through variables and known calls. Anything else that is done with it,
//! but for calling it, may keep it. What a kept lambda mentions is kept with it.
//!
//! ```text
//! (map (lambda (x) (f x)) xs)    nothing is kept
//! (box (lambda (x) (f x)))       the lambda is kept, and must look `f` up when it is called
//! (box f)                        `f` is kept as a value
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ast::{Expr, Item, Kind, Lambda, Program, Ranked, Var};
use crate::primitives::calls;

#[derive(Default)]
pub(super) struct Escapes<'a> {
    /// The lambdas and the primitives that may be kept.
    pub(super) procedures: Vec<&'a Expr>,
    /// The references to globals whose value may be kept.
    pub(super) values: Vec<&'a Expr>,
    /// The references to globals from within kept lambdas.
    pub(super) late: Vec<&'a Expr>,
}

#[derive(Default)]
struct Flows<'a> {
    lambdas: FxHashMap<Var, &'a Lambda>,
    /// The procedures and variables that each local variable may be bound to.
    sources: FxHashMap<Var, Vec<&'a Expr>>,
    /// The expressions whose values may be kept, and have not been followed yet.
    kept: Vec<&'a Expr>,
}

impl<'a> Escapes<'a> {
    pub(super) fn of(program: &'a Program) -> Self {
        let mut flows = Flows::default();
        let mut globals = FxHashSet::default();
        for item in &program.items {
            if let Item::Define(var, value) = item {
                globals.insert(*var);
                flows.declare(program, *var, value);
            }
        }
        for item in &program.items {
            match item.expr() {
                function @ Expr { kind: Kind::Lambda(_), .. } => flows.inside(program, function),
                other => flows.value(program, other),
            }
        }
        let (mut escapes, mut seen) = (Self::default(), FxHashSet::default());
        while let Some(expr) = flows.kept.pop() {
            match expr.kind {
                _ if !seen.insert(std::ptr::from_ref(expr)) => {}
                Kind::Var(var) if globals.contains(&var) => escapes.values.push(expr),
                Kind::Var(var) => flows.kept.extend(flows.sources.remove(&var).unwrap_or_default()),
                _ => {
                    escapes.procedures.push(expr);
                    expr.each_part(&mut |part| match part.kind {
                        Kind::Var(var) if globals.contains(&var) => escapes.late.push(part),
                        Kind::Var(_) => flows.kept.push(part),
                        _ => {}
                    });
                }
            }
        }
        escapes
    }
}

impl<'a> Flows<'a> {
    fn declare(&mut self, program: &Program, var: Var, value: &'a Expr) {
        if let (Kind::Lambda(lambda), false) = (&value.kind, program.variables[var.0 as usize].assigned) {
            self.lambdas.insert(var, lambda);
        }
    }

    /// `expr` is where its value may be kept.
    fn value(&mut self, program: &Program, expr: &'a Expr) {
        self.kept.extend(may_be_procedure(expr).then_some(expr));
        self.inside(program, expr);
    }

    /// `expr` gives `var` its value.
    fn bind(&mut self, program: &Program, var: Var, expr: &'a Expr) {
        self.sources.entry(var).or_default().extend(may_be_procedure(expr).then_some(expr));
        self.inside(program, expr);
    }

    fn inside(&mut self, program: &Program, expr: &'a Expr) {
        let (bindings, effects, body): (Vec<_>, Vec<_>, _) = match &expr.kind {
            Kind::Call(operator, operands) => return self.call(program, operator, operands),
            Kind::Let(bindings, body) => {
                (bindings.iter().map(|(var, value)| (*var, value)).collect(), Vec::new(), &**body)
            }
            Kind::Block(items, result) => {
                let definition = |item: &'a Item| {
                    if let Item::Define(var, value) = item { Some((*var, value)) } else { None }
                };
                let effects = items.iter().filter(|item| definition(item).is_none()).map(Item::expr);
                (items.iter().filter_map(definition).collect(), effects.collect(), &**result)
            }
            Kind::Ranked(form) => match &**form {
                Ranked::Let(bindings, body) => {
                    (bindings.iter().map(|(var, value)| (*var, value)).collect(), Vec::new(), body)
                }
                _ => return expr.each_child(|child| self.value(program, child)),
            },
            _ => return expr.each_child(|child| self.value(program, child)),
        };
        bindings.iter().for_each(|&(var, value)| self.declare(program, var, value));
        bindings.into_iter().for_each(|(var, value)| self.bind(program, var, value));
        effects.into_iter().chain([body]).for_each(|part| self.value(program, part));
    }

    fn call(&mut self, program: &Program, operator: &'a Expr, operands: &'a [Expr]) {
        self.inside(program, operator);
        let lambda = match &operator.kind {
            Kind::Var(var) => self.lambdas.get(var).copied(),
            Kind::Lambda(lambda) => Some(lambda),
            _ => None,
        };
        let clause = lambda
            .and_then(|lambda| lambda.clauses.iter().find(|clause| clause.arity().includes(operands.len())));
        for (position, operand) in operands.iter().enumerate() {
            match (&operator.kind, clause.and_then(|clause| clause.parameters.get(position))) {
                (_, Some(&parameter)) => self.bind(program, parameter, operand),
                // What is published is replaced when it is out of date, so it may call directly.
                (Kind::Primitive(primitive), _)
                    if calls(primitive, position) || primitive.name() == "#%publish" =>
                {
                    self.inside(program, operand);
                }
                _ => self.value(program, operand),
            }
        }
    }
}

fn may_be_procedure(expr: &Expr) -> bool {
    matches!(expr.kind, Kind::Var(_) | Kind::Lambda(_) | Kind::Primitive(_))
}
