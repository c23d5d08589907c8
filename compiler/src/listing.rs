//! The flat and the CPS program as S-expressions, for `rksc compile --emit`.

use std::fmt::{self, Display, Formatter};

use ranked_runtime::Value;
use ranked_runtime::graph::Measure;

use crate::ast::Var;
use crate::code::{Atom, Body, Expr, Function, Kind, Op, Procedure, Special, Tables, Write};
use crate::cps::{self, Arm, Step, Target};
use crate::flat::{self, Ranked};
use crate::source::Span;

impl Display for flat::Program {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        Listing { tables: &self.tables, functions: &self.functions, blocks: &[], out }.functions()
    }
}

impl Display for cps::Program {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let mut listing =
            Listing { tables: &self.tables, functions: &self.functions, blocks: &self.blocks, out };
        listing.functions()?;
        for (index, block) in self.blocks.iter().enumerate() {
            let mut head = vec![listing.block(index)];
            head.extend(block.variables.iter().map(|&var| listing.var(var)));
            let value = block.value.map_or(String::new(), |var| format!(" {}", listing.var(var)));
            let merges = if block.merges { " merges" } else { "" };
            let open = if block.is_open { " or pure" } else { "" };
            write!(
                listing.out,
                "(block ({}){value} ; {:?}{open}{merges}",
                head.join(" "),
                block.effect.purity
            )?;
            listing.body(&block.body, 1)?;
            listing.out.write_str(")\n")?;
        }
        Ok(())
    }
}

struct Listing<'a, 'f, X> {
    tables: &'a Tables,
    functions: &'a [Function<X>],
    blocks: &'a [cps::Block],
    out: &'a mut Formatter<'f>,
}

/// A special form that can be listed.
trait Listed: Special {
    /// All of the form but the code inside it.
    fn head(&self, listing: &Listing<'_, '_, Self>) -> String;
}

impl<X: Listed> Listing<'_, '_, X> {
    fn functions(&mut self) -> fmt::Result {
        for (index, function) in self.functions.iter().enumerate() {
            let parameters: String =
                function.parameters.iter().map(|&var| format!(" {}", self.var(var))).collect();
            write!(self.out, "(function ({}{parameters})", self.function(index))?;
            self.body(&function.body, 1)?;
            self.out.write_str(")\n")?;
        }
        Ok(())
    }

    fn body(&mut self, body: &Body<X>, depth: usize) -> fmt::Result {
        let margin = "  ".repeat(depth);
        for (var, expr) in &body.steps {
            write!(self.out, "\n{margin}[{} ", self.var(*var))?;
            self.expr(expr, depth)?;
            self.out.write_str("]")?;
        }
        write!(self.out, "\n{margin}")?;
        self.expr(&body.tail, depth)
    }

    fn expr(&mut self, expr: &Expr<X>, depth: usize) -> fmt::Result {
        let head = match &expr.kind {
            Kind::Op(Op::Copy, operands) => return self.out.write_str(&self.atom(&operands[0])),
            Kind::Op(op, operands) => self.with(self.op(*op), operands),
            Kind::If(test, ..) => self.with("if".to_owned(), [test]),
            Kind::Join(join) => {
                let names: Vec<_> =
                    [&join.label].into_iter().chain(&join.parameters).map(|&var| self.var(var)).collect();
                format!("join ({})", names.join(" "))
            }
            Kind::Special(form) => form.head(self),
        };
        write!(self.out, "({head}")?;
        for body in expr.bodies() {
            let is_block = !body.steps.is_empty();
            if is_block {
                write!(self.out, "\n{}(let", "  ".repeat(depth + 1))?;
            }
            self.body(body, depth + 1 + usize::from(is_block))?;
            self.out.write_str(if is_block { ")" } else { "" })?;
        }
        self.out.write_str(")")
    }

    fn op(&self, op: Op) -> String {
        let verb = |write| if write == Write::Define { "define" } else { "set!" };
        match op {
            Op::Copy => "copy".to_owned(),
            Op::Primitive(primitive) => primitive.name().to_owned(),
            Op::Call(function) => self.function(function.0),
            Op::Apply => "apply".to_owned(),
            Op::Closure(id) => match &self.tables.procedures[id.0] {
                Procedure::Primitive(primitive) => format!("closure {}", primitive.name()),
                lambda => lambda
                    .functions()
                    .fold("closure".to_owned(), |text, clause| format!("{text} {}", self.function(clause.0))),
            },
            Op::Jump(label) => format!("jump {}", self.var(label)),
            Op::Global(var) => format!("global {}", self.var(var)),
            Op::SetGlobal(var, write) => format!("{} {}", verb(write), self.var(var)),
            Op::Cell(_) => "cell".to_owned(),
            Op::ReadCell(_) => "read-cell".to_owned(),
            Op::SetCell(write) => format!("{}-cell", verb(write)),
            Op::Defined(_) => "defined".to_owned(),
        }
    }

    fn with<'b>(&self, head: String, operands: impl IntoIterator<Item = &'b Atom>) -> String {
        operands.into_iter().fold(head, |text, operand| format!("{text} {}", self.atom(operand)))
    }

    fn choice_of(&self, ranks: &Atom, arms: &[(Value, Span)]) -> String {
        arms.iter().fold(self.with("choice-of".to_owned(), [ranks]), |text, (value, _)| {
            text + &format!(" {value:?}")
        })
    }

    fn atom(&self, atom: &Atom) -> String {
        match atom {
            Atom::Local(var) => self.var(*var),
            Atom::Constant(value) => format!("{value:?}"),
        }
    }

    fn var(&self, var: Var) -> String {
        format!("{}.{}", self.tables[var].name, var.0)
    }

    fn function(&self, index: usize) -> String {
        format!("{}:{index}", self.functions[index].name)
    }

    fn block(&self, index: usize) -> String {
        format!("{}:{index}", self.blocks[index].name.replace(' ', "/"))
    }

    fn target(&self, target: &Target) -> String {
        format!("({})", self.with(self.block(target.block.0), &target.variables))
    }
}

impl Listed for Ranked {
    fn head(&self, listing: &Listing<'_, '_, Self>) -> String {
        let name = match self {
            Self::Truth(_) => "!",
            Self::EitherOf(_) => "either-of",
            Self::Choice(measure, _) => choice_name(*measure),
            Self::ChoiceOf(_, weights, arms) => return listing.choice_of(weights, arms),
            Self::Let(..) => "rlet",
            Self::Normalise(..) => "normalise",
            Self::Cut(..) => "cut",
            Self::Limit(..) => "limit",
            Self::Probe(_) => "probe",
            Self::Recall(..) => "recall",
            Self::Asked(_) => "asked",
            Self::Tabled(_) => "tabled",
        };
        let bound: Vec<_> = self.bound().into_iter().map(Atom::Local).collect();
        listing.with(name.to_owned(), self.atoms().into_iter().chain(&bound))
    }
}

impl Listed for Step {
    fn head(&self, listing: &Listing<'_, '_, Self>) -> String {
        let (name, operands, target) = match self {
            Self::Ranking(target) => ("ranking", Vec::new(), Some(target)),
            Self::Done => ("done", Vec::new(), None),
            Self::Pass(value) => ("pass", vec![value], None),
            Self::Give(value) => ("give", vec![value], None),
            Self::Each(list) => ("each", vec![list], None),
            Self::ChoiceOf(_, weights, arms) => return listing.choice_of(weights, arms),
            Self::Later(_, rank, Arm::Block(target), ..) => ("later", vec![rank], Some(target)),
            Self::Later(_, rank, Arm::Plain(value) | Arm::Value(value), ..) => {
                ("later", vec![rank, value], None)
            }
            Self::Bind(target, _) => ("bind", Vec::new(), Some(target)),
            Self::Go(how, target) => (how.name(), how.operand().into_iter().collect(), Some(target)),
        };
        target.into_iter().fold(listing.with(name.to_owned(), operands), |text, target| {
            format!("{text} {}", listing.target(target))
        })
    }
}

/// What a choice is called in a listing.
pub(crate) fn choice_name(measure: Measure) -> &'static str {
    match measure {
        Measure::Tie => "choice",
        Measure::Surprise => "surprise",
        Measure::Chance => "dist",
    }
}
