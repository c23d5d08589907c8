//! From the expanded program to the [flat](crate::flat) one.
//!
//! ```text
//! (define (f n) (let loop ([i 0]) (if (< i n) (loop (+ i 1)) (lambda () i))))
//! →  (function (f n) (join (loop i) (let [t (< i n)] (if t … (closure g i))) in (jump loop 0)))
//!    (function (g i) i)
//! ```
//!
//! Every intermediate value gets a name, lambdas become functions or joins, and assigned variables
//! move into cells. A function is made only when something refers to it.

mod capture;
mod census;
mod split;
mod wide;

use ranked_runtime::Value;
use ranked_runtime::primitive::{Gives, Primitive};
use rustc_hash::{FxHashMap, FxHashSet};

use self::census::{Census, defined};
use crate::ast::{self, Clause, Item, Lambda, Var};
use crate::code::{Atom, Exported, FunctionId, Join, Kind, Op, Procedure, ProcedureId, Tables, Write};
use crate::flat::{Body, Expr, Function, MAX_ARMS, Program, Ranked};
use crate::primitives::{is_associative, named};
use crate::source::Span;

/// Large functions are slow to compile, so the top level is cut into parts of this many items.
const ITEMS_PER_PART: usize = 8;

type Steps = Vec<(Var, Expr)>;

/// The flat form of `program`.
pub fn flatten(program: &ast::Program) -> Program {
    let mut flattener = Flattener {
        census: Census::of(program),
        globals: program.items.iter().filter_map(defined).map(|(var, _)| var).collect(),
        tables: Tables { variables: program.variables.clone(), ..Tables::default() },
        functions: Vec::new(),
        waiting: Vec::new(),
        function_of: FxHashMap::default(),
        procedure_of: FxHashMap::default(),
    };
    flattener.top_level(&program.items);
    program.exports.iter().for_each(|(name, var)| flattener.export(name, *var));
    while let Some((id, name, clause)) = flattener.waiting.pop() {
        let (parameters, mut body) = flattener.clause(clause);
        flattener.split(&name, &mut body);
        flattener.functions[id.0] = Some(Function { name, parameters, body, is_piece: false });
    }
    let mut program =
        Program { tables: flattener.tables, functions: flattener.functions.into_iter().flatten().collect() };
    capture::pass_free_variables(&mut program);
    program
}

struct Flattener<'a> {
    census: Census<'a>,
    globals: FxHashSet<Var>,
    tables: Tables,
    /// None until the function's turn in `waiting` has come.
    functions: Vec<Option<Function>>,
    waiting: Vec<(FunctionId, String, &'a Clause)>,
    function_of: FxHashMap<*const Clause, FunctionId>,
    /// By the address of the lambda or the primitive.
    procedure_of: FxHashMap<*const (), ProcedureId>,
}

impl<'a> Flattener<'a> {
    fn top_level(&mut self, items: &'a [Item]) {
        let is_lambda =
            |item: &&Item| defined(item).is_some_and(|(var, _)| self.census.lambdas.contains_key(&var));
        let items: Vec<_> = items.iter().filter(|item| !is_lambda(item)).collect();
        for part in items.chunks(ITEMS_PER_PART) {
            let mut steps = Steps::new();
            part.iter().for_each(|item| self.item(item, &mut steps));
            let mut body = Body::new(steps, void(part[0].expr().span));
            self.split("top-level", &mut body);
            self.tables.top_level.push(FunctionId(self.functions.len()));
            self.functions.push(Some(Function {
                name: "top-level".to_owned(),
                parameters: Vec::new(),
                body,
                is_piece: false,
            }));
        }
    }

    fn export(&mut self, name: &str, var: Var) {
        let lambda = self.census.lambdas.get(&var).copied();
        let parameters = lambda.and_then(|lambda| match &lambda.clauses[..] {
            [only] if only.rest.is_none() => {
                Some(only.parameters.iter().map(|&var| self.tables[var].name.clone()).collect())
            }
            _ => None,
        });
        let value = lambda.map_or(Op::Global(var), |lambda| self.closure(lambda, false));
        self.tables.exports.push(Exported {
            name: name.to_owned(),
            span: self.tables[var].span,
            parameters,
            value,
        });
    }

    fn clause(&mut self, clause: &'a Clause) -> (Vec<Var>, Body) {
        let mut steps = Steps::new();
        let parameters = clause
            .parameters
            .iter()
            .chain(&clause.rest)
            .map(|&var| self.parameter(var, &mut steps))
            .collect();
        let tail = self.expr(&clause.body, &mut steps);
        (parameters, Body::new(steps, tail))
    }

    /// The variable that takes the argument for `var`, which is another if `var` needs a cell.
    fn parameter(&mut self, var: Var, steps: &mut Steps) -> Var {
        let ast::Variable { name, span, assigned } = self.tables[var].clone();
        if !assigned {
            return var;
        }
        let argument = self.tables.temporary(&name, span);
        steps.push((var, Expr::op(Op::Cell(var), vec![Atom::Local(argument)], span)));
        argument
    }

    fn body(&mut self, expr: &'a ast::Expr) -> Body {
        let mut steps = Steps::new();
        let tail = self.expr(expr, &mut steps);
        Body::new(steps, tail)
    }

    fn atom(&mut self, expr: &'a ast::Expr, steps: &mut Steps) -> Atom {
        let value = self.expr(expr, steps);
        self.name(value, steps)
    }

    fn name(&mut self, expr: Expr, steps: &mut Steps) -> Atom {
        let name = match &expr.kind {
            Kind::Op(Op::Copy, operands) => return operands[0].clone(),
            Kind::Op(Op::Global(var) | Op::ReadCell(var) | Op::Defined(var), _) => {
                self.tables[*var].name.clone()
            }
            Kind::Op(Op::Closure(_), _) => "procedure".to_owned(),
            Kind::Special(_) => "ranking".to_owned(),
            _ => "t".to_owned(),
        };
        let var = self.tables.temporary(&name, expr.span);
        steps.push((var, expr));
        Atom::Local(var)
    }

    /// Adds to `steps` all but the last operation of `expr`.
    fn expr(&mut self, expr: &'a ast::Expr, steps: &mut Steps) -> Expr {
        let span = expr.span;
        let kind = match &expr.kind {
            ast::Kind::Constant(value) => Kind::Op(Op::Copy, vec![Atom::Constant(value.clone())]),
            ast::Kind::Var(var) => return self.read(*var, span, steps),
            ast::Kind::Primitive(primitive) => Kind::Op(self.primitive_closure(primitive), Vec::new()),
            ast::Kind::Lambda(lambda) => Kind::Op(self.closure(lambda, false), Vec::new()),
            ast::Kind::Set(var, value) => {
                let value = self.atom(value, steps);
                return self.write(*var, value, Write::Assign, span);
            }
            ast::Kind::If(parts) => {
                Kind::If(self.atom(&parts[0], steps), self.body(&parts[1]), self.body(&parts[2]))
            }
            ast::Kind::Call(operator, operands) if self.is_wide(operator, operands) => {
                return self.wide_call(operator, operands, span, steps);
            }
            ast::Kind::Call(operator, operands) => self.call(operator, operands, span, steps),
            ast::Kind::Let(bindings, body) => {
                bindings.iter().for_each(|(var, value)| self.define(*var, value, steps));
                return self.with_joins(bindings.iter().map(|&(var, _)| var), body, steps);
            }
            ast::Kind::Block(items, result) => {
                let variables = || items.iter().filter_map(defined).map(|(var, _)| var);
                for var in variables().filter(|var| self.census.early.contains(var)) {
                    steps.push((var, Expr::op(Op::Cell(var), vec![Atom::Constant(Value::UNDEFINED)], span)));
                }
                items.iter().for_each(|item| self.item(item, steps));
                return self.with_joins(variables(), result, steps);
            }
            ast::Kind::Ranked(form) => Kind::Special(self.ranked(form, span, steps)),
        };
        Expr { kind, span }
    }

    fn item(&mut self, item: &'a Item, steps: &mut Steps) {
        match item {
            Item::Define(var, value) => self.define(*var, value, steps),
            Item::Run(effect) => {
                let effect = self.expr(effect, steps);
                if !matches!(effect.kind, Kind::Op(Op::Copy, _)) {
                    let result = self.name(effect, steps).local();
                    self.tables.discarded.extend(result);
                }
            }
        }
    }

    fn define(&mut self, var: Var, value: &'a ast::Expr, steps: &mut Steps) {
        if self.census.lambdas.contains_key(&var) {
            return;
        }
        let mut expr = self.expr(value, steps);
        if self.globals.contains(&var) || self.census.early.contains(&var) {
            let atom = self.name(expr, steps);
            self.name(self.write(var, atom, Write::Define, value.span), steps);
            return;
        }
        if self.tables[var].assigned {
            expr = Expr::op(Op::Cell(var), vec![self.name(expr, steps)], value.span);
        }
        steps.push((var, expr));
    }

    fn read(&mut self, var: Var, span: Span, steps: &mut Steps) -> Expr {
        let is_global = self.globals.contains(&var);
        if let Some(&lambda) = self.census.lambdas.get(&var) {
            return Expr::op(self.closure(lambda, !is_global), Vec::new(), span);
        }
        let is_early = self.census.early.contains(&var);
        let value = match () {
            () if is_global => Expr::op(Op::Global(var), Vec::new(), span),
            () if is_early || self.tables[var].assigned => {
                Expr::op(Op::ReadCell(var), vec![Atom::Local(var)], span)
            }
            () => Expr::op(Op::Copy, vec![Atom::Local(var)], span),
        };
        if is_early { Expr::op(Op::Defined(var), vec![self.name(value, steps)], span) } else { value }
    }

    fn write(&self, var: Var, value: Atom, write: Write, span: Span) -> Expr {
        if self.globals.contains(&var) {
            Expr::op(Op::SetGlobal(var, write), vec![value], span)
        } else {
            Expr::op(Op::SetCell(write), vec![Atom::Local(var), value], span)
        }
    }

    /// `result`, inside those of `variables` that are joins, the first outermost.
    fn with_joins(
        &mut self,
        mut variables: impl Iterator<Item = Var>,
        result: &'a ast::Expr,
        steps: &mut Steps,
    ) -> Expr {
        let Some(label) = variables.find(|var| self.census.joins.contains(var)) else {
            return self.expr(result, steps);
        };
        let (parameters, target) = self.clause(&self.census.lambdas[&label].clauses[0]);
        let mut inner = Steps::new();
        let tail = self.with_joins(variables, result, &mut inner);
        Expr {
            kind: Kind::Join(Join { label, parameters, target, entry: Body::new(inner, tail) }),
            span: result.span,
        }
    }

    fn call(
        &mut self,
        operator: &'a ast::Expr,
        operands: &'a [ast::Expr],
        span: Span,
        steps: &mut Steps,
    ) -> Kind<Ranked> {
        match operator.kind {
            ast::Kind::Primitive(primitive) => return self.call_primitive(primitive, operands, span, steps),
            ast::Kind::Var(var) if self.census.joins.contains(&var) => {
                return Kind::Op(Op::Jump(var), self.atoms(operands, steps));
            }
            ast::Kind::Var(var) => {
                if let Some(&lambda) = self.census.lambdas.get(&var)
                    && let Some(clause) =
                        lambda.clauses.iter().find(|clause| clause.arity().includes(operands.len()))
                {
                    let mut atoms = self.atoms(operands, steps);
                    if clause.rest.is_some() {
                        let rest = Expr::op(
                            Op::Primitive(named("list")),
                            atoms.split_off(clause.parameters.len()),
                            span,
                        );
                        atoms.push(self.name(rest, steps));
                    }
                    return Kind::Op(Op::Call(self.function(lambda, clause)), atoms);
                }
            }
            _ => {}
        }
        Kind::Op(Op::Apply, self.atoms([operator].into_iter().chain(operands), steps))
    }

    fn atoms(&mut self, operands: impl IntoIterator<Item = &'a ast::Expr>, steps: &mut Steps) -> Vec<Atom> {
        operands.into_iter().map(|operand| self.atom(operand, steps)).collect()
    }

    fn call_primitive(
        &mut self,
        primitive: &'static Primitive,
        operands: &'a [ast::Expr],
        span: Span,
        steps: &mut Steps,
    ) -> Kind<Ranked> {
        match (primitive.name(), operands) {
            ("#%asked", [body]) => return Kind::Special(Ranked::Asked(self.body(body))),
            ("#%tabled", [body]) => return Kind::Special(Ranked::Tabled(self.body(body))),
            ("#%probe", [body]) => return Kind::Special(Ranked::Probe(self.body(body))),
            ("#%print-results", [effect]) if is_void(effect) => return self.expr(effect, steps).kind,
            ("#%recall", [variable, prior]) => {
                return Kind::Special(Ranked::Recall(self.atom(variable, steps), self.body(prior)));
            }
            _ => {}
        }
        let mut atoms = self.atoms(operands, steps);
        if is_associative(primitive) && (3..8).contains(&atoms.len()) {
            for next in atoms.split_off(2) {
                atoms = vec![self.name(Expr::op(Op::Primitive(primitive), atoms, span), steps), next];
            }
        }
        Kind::Op(Op::Primitive(primitive), atoms)
    }

    fn ranked(&mut self, form: &'a ast::Ranked, span: Span, steps: &mut Steps) -> Ranked {
        match form {
            ast::Ranked::Truth(value) => Ranked::Truth(self.atom(value, steps)),
            ast::Ranked::EitherOf(list) => Ranked::EitherOf(self.atom(list, steps)),
            ast::Ranked::Choice(measure, arms) if arms.len() > MAX_ARMS => {
                self.wide_choice(*measure, arms, span, steps)
            }
            ast::Ranked::Choice(measure, arms) => Ranked::Choice(
                *measure,
                arms.iter().map(|(rank, arm)| (self.atom(rank, steps), self.body(arm))).collect(),
            ),
            ast::Ranked::Normalise(body) => Ranked::Normalise(self.body(body)),
            ast::Ranked::Cut(rank, body) => Ranked::Cut(self.atom(rank, steps), self.body(body)),
            ast::Ranked::Limit(count, body) => Ranked::Limit(self.atom(count, steps), self.body(body)),
            ast::Ranked::Let(bindings, body) => {
                let mut inner = Steps::new();
                let bindings = bindings
                    .iter()
                    .map(|(var, source)| (self.parameter(*var, &mut inner), self.body(source)))
                    .collect();
                let tail = self.expr(body, &mut inner);
                Ranked::Let(bindings, Body::new(inner, tail))
            }
        }
    }

    fn function(&mut self, lambda: &'a Lambda, clause: &'a Clause) -> FunctionId {
        *self.function_of.entry(clause).or_insert_with(|| {
            let id = FunctionId(self.functions.len());
            self.functions.push(None);
            self.waiting.push((id, lambda.name.clone().unwrap_or_else(|| "lambda".to_owned()), clause));
            id
        })
    }

    fn closure(&mut self, lambda: &'a Lambda, rebuilt: bool) -> Op {
        let clauses =
            lambda.clauses.iter().map(|clause| (clause.arity(), self.function(lambda, clause))).collect();
        let name = lambda.name.clone().unwrap_or_default();
        self.procedure(
            std::ptr::from_ref(lambda).cast(),
            Procedure::Lambda { name, clauses, captured: Vec::new(), rebuilt },
        )
    }

    fn primitive_closure(&mut self, primitive: &'static Primitive) -> Op {
        self.procedure(std::ptr::from_ref(primitive).cast(), Procedure::Primitive(primitive))
    }

    fn procedure(&mut self, identity: *const (), procedure: Procedure) -> Op {
        Op::Closure(*self.procedure_of.entry(identity).or_insert_with(|| {
            self.tables.procedures.push(procedure);
            ProcedureId(self.tables.procedures.len() - 1)
        }))
    }
}

fn is_void(expr: &ast::Expr) -> bool {
    matches!(&expr.kind, ast::Kind::Call(operator, _)
        if matches!(operator.kind, ast::Kind::Primitive(primitive) if primitive.gives == Gives::Void))
}

fn void(span: Span) -> Expr {
    Expr::op(Op::Copy, vec![Atom::Constant(Value::VOID)], span)
}
