//! Shows an expanded program in the grammar of [`ast`](crate::ast).

use std::fmt;

use ranked_runtime::Value;
use ranked_runtime::value::View;
use rustc_hash::FxHashMap;

use crate::ast::{Clause, Expr, Item, Kind, Program, Ranked, Var};
use crate::listing::choice_name;
use crate::sexp::Sexp;

impl fmt::Display for Program {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut printer =
            Printer { program: self, numbers: FxHashMap::default(), uses: FxHashMap::default() };
        for item in &self.items {
            writeln!(out, "{}", printer.item(item))?;
        }
        for (name, var) in &self.exports {
            writeln!(out, "{}", Sexp::form("export", [Sexp::atom(name), printer.var(*var)]))?;
        }
        Ok(())
    }
}

/// Tells variables of one name apart: the first is `x`, and the next `x.2`.
struct Printer<'a> {
    program: &'a Program,
    numbers: FxHashMap<Var, u32>,
    uses: FxHashMap<&'a str, u32>,
}

impl Printer<'_> {
    fn var(&mut self, var: Var) -> Sexp {
        let name = &self.program.variables[var.0 as usize].name;
        let number = self
            .numbers
            .entry(var)
            .or_insert_with(|| *self.uses.entry(name).and_modify(|uses| *uses += 1).or_insert(1));
        if *number == 1 { Sexp::atom(name) } else { Sexp::atom(format_args!("{name}.{number}")) }
    }

    fn item(&mut self, item: &Item) -> Sexp {
        match item {
            Item::Define(var, value) => Sexp::form("define", [self.var(*var), self.expr(value)]),
            Item::Run(expr) => self.expr(expr),
        }
    }

    fn expr(&mut self, expr: &Expr) -> Sexp {
        match &expr.kind {
            Kind::Constant(value) => constant(value),
            Kind::Var(var) => self.var(*var),
            Kind::Primitive(primitive) => Sexp::atom(primitive.name()),
            Kind::Set(var, value) => Sexp::form("set!", [self.var(*var), self.expr(value)]),
            Kind::If(parts) => self.form("if", &**parts),
            Kind::Call(operator, operands) => {
                Sexp::list(std::iter::once(&**operator).chain(operands).map(|part| self.expr(part)))
            }
            Kind::Lambda(lambda) => match &lambda.clauses[..] {
                [clause] => Sexp::form("lambda", self.clause(clause)),
                clauses => {
                    Sexp::form("lambda", clauses.iter().map(|clause| Sexp::square(self.clause(clause))))
                }
            },
            Kind::Let(bindings, body) => self.binding_form("let", bindings, body),
            Kind::Block(items, result) => {
                let mut steps: Vec<_> = items.iter().map(|item| self.item(item)).collect();
                steps.push(self.expr(result));
                Sexp::form("block", steps)
            }
            Kind::Ranked(ranked) => self.ranked(ranked),
        }
    }

    fn ranked(&mut self, ranked: &Ranked) -> Sexp {
        match ranked {
            Ranked::Truth(value) => self.form("!", [value]),
            Ranked::EitherOf(list) => self.form("either-of", [list]),
            Ranked::Choice(measure, arms) => Sexp::form(
                choice_name(*measure),
                arms.iter().map(|(rank, arm)| Sexp::square([self.expr(rank), self.expr(arm)])),
            ),
            Ranked::Let(bindings, body) => self.binding_form("rlet", bindings, body),
            Ranked::Normalise(ranking) => self.form("normalise", [ranking]),
            Ranked::Cut(rank, ranking) => self.form("cut", [rank, ranking]),
            Ranked::Limit(count, ranking) => self.form("limit", [count, ranking]),
        }
    }

    fn form<'e>(&mut self, keyword: &str, operands: impl IntoIterator<Item = &'e Expr>) -> Sexp {
        Sexp::form(keyword, operands.into_iter().map(|operand| self.expr(operand)))
    }

    fn binding_form(&mut self, keyword: &str, bindings: &[(Var, Expr)], body: &Expr) -> Sexp {
        let bindings =
            Sexp::list(bindings.iter().map(|(var, value)| Sexp::square([self.var(*var), self.expr(value)])));
        Sexp::form(keyword, [bindings, self.expr(body)])
    }

    fn clause(&mut self, clause: &Clause) -> [Sexp; 2] {
        let mut formals: Vec<_> = clause.parameters.iter().map(|&var| self.var(var)).collect();
        formals.extend(clause.rest.into_iter().flat_map(|rest| [Sexp::atom("."), self.var(rest)]));
        [Sexp::list(formals), self.expr(&clause.body)]
    }
}

fn constant(value: &Value) -> Sexp {
    match value.view() {
        View::Null | View::Pair(_) | View::Symbol(_) | View::Keyword(_) => {
            Sexp::atom(format_args!("'{}", value.written()))
        }
        _ if value.is(&Value::UNDEFINED) => Sexp::atom("#<undefined>"),
        _ => Sexp::atom(value.written()),
    }
}
