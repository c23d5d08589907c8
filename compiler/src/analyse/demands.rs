//! How each block uses its variables: which parts it inspects, and which it carries to its result.
//!
//! This is a backward analysis over access paths, with one summary for each block and function.
//! The uses, and their composition, are the runtime's ([`ranked_runtime::graph::demand`]).

use ranked_runtime::graph::demand::{Depth, Path, Use, compose, simplify};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Raises, Unit};
use crate::ast::Var;
use crate::code::{Atom, Kind, Op, Procedure, ProcedureId};
use crate::cps::{Arm, BlockId, Body, Expr, How, Program, Step, Target};
use crate::primitives::{construction, iteration, only_raises, prefix, selection, selector, tests_shape};

const EVERYTHING: &[Use] = &[Use::ALL];
const FEEDS: &[Use] = &[Use::Feed(Path::HERE, Depth::Whole, Path::HERE)];
const SHAPE_FEEDS: &[Use] = &[Use::Feed(Path::HERE, Depth::Shape, Path::HERE)];
const LENGTH_FEEDS: &[Use] = &[Use::Feed(Path::HERE, Depth::Length, Path::HERE)];
const REVERSED: &[Use] = &[
    SHAPE_FEEDS[0],
    Use::Copy(Path::LAST, Path::CAR),
    Use::Feed(Path::HERE, Depth::Length, Path::CDR),
    Use::Copy(Path::EACH, Path(Path::CDR.0 | Path::EACH.0 << 4)),
];
const SHAPE: &[Use] = &[Use::Inspect(Path::HERE, Depth::Shape)];

/// For each block, the uses of its variables and then of the value that it binds.
#[derive(Default)]
pub struct Demands(FxHashMap<Unit, Vec<Vec<Use>>>);

impl Demands {
    /// The demands of every block of `program`.
    pub fn of(program: &Program, raises: &Raises) -> Self {
        let mut demands = Self::default();
        let mut readers: FxHashMap<Unit, FxHashSet<Unit>> = FxHashMap::default();
        // Inner blocks have the lower numbers, and are best done first.
        let mut stale: Vec<_> =
            (0..program.blocks.len()).rev().map(|index| Unit::Block(BlockId(index))).collect();
        let mut queued: FxHashSet<_> = stale.iter().copied().collect();
        while let Some(unit) = stale.pop() {
            queued.remove(&unit);
            let (summary, read) = demands.summarise(program, raises, unit);
            for other in read {
                readers.entry(other).or_default().insert(unit);
                stale.extend(
                    (!demands.0.contains_key(&other) && other != unit && queued.insert(other))
                        .then_some(other),
                );
            }
            if demands.0.get(&unit) != Some(&summary) {
                demands.0.insert(unit, summary);
                stale.extend(
                    readers.get(&unit).into_iter().flatten().filter(|&&reader| queued.insert(reader)),
                );
            }
        }
        demands
    }

    /// The uses of the block's variables, and last of the value that it binds.
    pub fn of_block(&self, block: BlockId) -> &[Vec<Use>] {
        &self.0[&Unit::Block(block)]
    }

    /// The unit's summary, and the units whose summaries that rests on.
    fn summarise(&self, program: &Program, raises: &Raises, unit: Unit) -> (Vec<Vec<Use>>, Vec<Unit>) {
        let (variables, body): (Vec<_>, _) = match unit {
            Unit::Block(id) => {
                let block = &program.blocks[id.0];
                let variables = block.variables.iter().copied().map(Some).chain([block.value]).collect();
                (variables, Some(&block.body).filter(|_| block.may_be_pure()))
            }
            Unit::Function(id) => {
                let function = &program.functions[id.0];
                (function.parameters.iter().copied().map(Some).collect(), Some(&function.body))
            }
            Unit::AnyProcedure | Unit::AnyThunk | Unit::AnyRanking => unreachable!("only code is summarised"),
        };
        let mut walk = Walk {
            program,
            demands: self,
            raises,
            exits: FxHashSet::default(),
            uses: FxHashMap::default(),
            labels: FxHashMap::default(),
            singletons: FxHashSet::default(),
            read: Vec::new(),
        };
        for (variable, so_far) in variables.iter().zip(self.0.get(&unit).into_iter().flatten()) {
            walk.uses.extend(variable.map(|variable| (variable, so_far.clone())));
        }
        body.inspect(|body| _ = walk.body(body, &[Use::RESULT], matches!(unit, Unit::Block(_))));
        let summary = |variable: &Option<Var>| {
            body.and(*variable).map_or(EVERYTHING.to_vec(), |variable| walk.of(variable))
        };
        (variables.iter().map(summary).collect(), walk.read)
    }
}

struct Walk<'a> {
    program: &'a Program,
    demands: &'a Demands,
    raises: &'a Raises<'a>,
    /// The labels whose code may raise.
    exits: FxHashSet<Var>,
    uses: FxHashMap<Var, Vec<Use>>,
    labels: FxHashMap<Var, &'a [Var]>,
    /// The variables that hold a list of one element.
    singletons: FxHashSet<Var>,
    read: Vec<Unit>,
}

impl<'a> Walk<'a> {
    fn of(&self, variable: Var) -> Vec<Use> {
        self.uses.get(&variable).cloned().unwrap_or_default()
    }

    /// Notes that `atom` has the `inner` uses in something whose result has the `outer` ones.
    fn add(&mut self, atom: &Atom, inner: &[Use], outer: &[Use]) {
        let Some(variable) = atom.local() else { return };
        let (uses, more) = (self.uses.entry(variable).or_default(), compose(inner, outer));
        if !more.iter().all(|one| uses.contains(one)) {
            *uses = simplify([&uses[..], &more].concat());
        }
    }

    /// `searching` says that the body ends in a step of the search, and not in a value.
    /// Returns whether it may raise, in which case the tests that lead to it are inspections.
    fn body(&mut self, body: &'a Body, result: &[Use], searching: bool) -> bool {
        let singletons =
            body.steps.iter().filter(|(_, step)| matches!(step.primitive(), Some(("list", [_]))));
        self.singletons.extend(singletons.map(|&(variable, _)| variable));
        let mut may_raise = self.expr(&body.tail, result, searching);
        for (variable, step) in body.steps.iter().rev() {
            may_raise |= self.expr(step, &self.of(*variable), false);
        }
        may_raise
    }

    fn expr(&mut self, expr: &'a Expr, result: &[Use], searching: bool) -> bool {
        let may_raise = self.raises.at(expr);
        match &expr.kind {
            Kind::Op(op, operands) => {
                // What a procedure has captured, or is given by the runtime, cannot be followed into it.
                let is_blind = may_raise && !matches!(op, Op::Call(_));
                self.op(expr, *op, operands, result, if is_blind { EVERYTHING } else { FEEDS });
                may_raise || matches!(op, Op::Jump(label) if self.exits.contains(label))
            }
            Kind::If(test, yes, no) => {
                let may_raise = self.body(yes, result, searching) | self.body(no, result, searching);
                self.add(test, if searching || may_raise { SHAPE } else { SHAPE_FEEDS }, result);
                may_raise
            }
            Kind::Join(join) => {
                self.labels.insert(join.label, &join.parameters);
                let parameters = |walk: &Self| {
                    join.parameters.iter().map(|&parameter| walk.of(parameter)).collect::<Vec<_>>()
                };
                super::until_stable(|| {
                    let before = parameters(self);
                    let is_new_exit =
                        self.body(&join.target, result, searching) && self.exits.insert(join.label);
                    is_new_exit || parameters(self) != before
                });
                self.body(&join.entry, result, searching)
            }
            Kind::Special(step) => {
                self.step(step, result);
                may_raise
            }
        }
    }

    /// `unknown` is how the operands are used that cannot be followed.
    fn op(&mut self, expr: &Expr, op: Op, operands: &[Atom], result: &[Use], unknown: &[Use]) {
        if only_raises(expr) {
            return;
        }
        if let Some((whole, path)) = selection(expr) {
            return self.add(whole, &[Use::Copy(path, Path::HERE)], result);
        }
        if let Some((list, places)) = prefix(expr) {
            return self.add(
                list,
                &places.into_iter().map(|place| Use::Copy(place, place)).collect::<Vec<_>>(),
                result,
            );
        }
        if let Some(parts) = construction(expr) {
            for (part, place) in parts {
                self.add(part, &[place.map_or(FEEDS[0], |place| Use::Copy(Path::HERE, place))], result);
            }
            return;
        }
        if let Some((cursor, part)) = iteration(expr).filter(|_| unknown == FEEDS) {
            // A cursor that is no list has no length, and is then used whole.
            self.add(cursor, LENGTH_FEEDS, result);
            self.add(cursor, part.map(|part| Use::Copy(part, Path::HERE)).as_slice(), result);
            return operands[1..].iter().for_each(|count| self.add(count, FEEDS, result));
        }
        match expr.primitive() {
            Some(("#%expect-values" | "#%any-values", [.., results])) => {
                return self.add(results, &[Use::RESULT], result);
            }
            Some(("length" | "list?", [list])) => return self.add(list, LENGTH_FEEDS, result),
            Some(("reverse", [list])) => return self.add(list, REVERSED, result),
            Some(("map", [procedure, list])) => {
                if let Some(uses) = self.of_argument(procedure) {
                    let each = compose(
                        &[Use::Copy(Path::EACH, Path::HERE)],
                        &compose(&uses, &[Use::Copy(Path::HERE, Path::EACH)]),
                    );
                    self.add(procedure, unknown, result);
                    return self.add(list, &[&each, LENGTH_FEEDS].concat(), result);
                }
            }
            Some(("append", [front, end])) if self.is_singleton(end) => {
                self.add(front, &[Use::Copy(Path::HERE, Path::FRONT)], result);
                return self.add(end, &[Use::Copy(Path::CAR, Path::LAST)], result);
            }
            _ => {}
        }
        let inner = match op {
            Op::Call(function) => return self.pass(Unit::Function(function), operands, result),
            Op::Apply => return self.apply(operands, result, unknown),
            Op::Jump(label) => {
                for (operand, &parameter) in operands.iter().zip(self.labels[&label]) {
                    self.add(operand, &self.of(parameter), &[Use::RESULT]);
                }
                return;
            }
            Op::Primitive(primitive) if tests_shape(primitive.name()) => {
                let Some((tested, others)) = operands.split_last() else { return };
                others.iter().for_each(|other| self.add(other, FEEDS, result));
                return self.add(tested, SHAPE_FEEDS, result);
            }
            Op::Copy | Op::Defined(_) => &[Use::RESULT],
            Op::Primitive(_) | Op::Closure(_) | Op::Global(_) | Op::ReadCell(_) => unknown,
            Op::SetGlobal(..) | Op::Cell(_) | Op::SetCell(_) => EVERYTHING,
        };
        operands.iter().for_each(|operand| self.add(operand, inner, result));
    }

    fn is_singleton(&self, atom: &Atom) -> bool {
        match atom {
            Atom::Local(variable) => self.singletons.contains(variable),
            Atom::Constant(value) => value.as_pair().is_some_and(|pair| pair.cdr.is_null()),
        }
    }

    /// How `procedure` uses its one argument, if that is known.
    fn of_argument(&mut self, procedure: &Atom) -> Option<Vec<Use>> {
        let (program, mut uses) = (self.program, Vec::new());
        for id in program.callees.get(&procedure.local()?)? {
            match &program.tables.procedures[id.0] {
                Procedure::Primitive(primitive) => {
                    uses.push(Use::Copy(selector(primitive.name())?, Path::HERE))
                }
                lambda @ Procedure::Lambda { .. } => {
                    let (_, function) = lambda.clause(1).filter(|&(required, _)| required == 1)?;
                    uses.extend(self.summary(Unit::Function(function)).first().into_iter().flatten());
                }
            }
        }
        Some(uses)
    }

    /// A call of a value uses its arguments as the procedures that it can be do.
    fn apply(&mut self, operands: &[Atom], result: &[Use], unknown: &[Use]) {
        let (program, arguments) = (self.program, &operands[1..]);
        let callees = operands[0].local().and_then(|operator| program.callees.get(&operator));
        let clause = |id: &ProcedureId| program.tables.procedures[id.0].clause(arguments.len());
        let clauses: Option<Vec<_>> = callees.and_then(|callees| callees.iter().map(clause).collect());
        for &(required, function) in clauses.iter().flatten() {
            self.pass(Unit::Function(function), &arguments[..required], result);
        }
        let followed = clauses.iter().flatten().map(|&(required, _)| required).min().unwrap_or(0);
        for operand in arguments[followed..].iter().chain(&operands[..1]) {
            self.add(operand, unknown, result);
        }
    }

    fn summary(&mut self, unit: Unit) -> &'a [Vec<Use>] {
        self.read.push(unit);
        self.demands.0.get(&unit).map_or(&[], Vec::as_slice)
    }

    fn pass(&mut self, unit: Unit, operands: &[Atom], result: &[Use]) {
        let summary = self.summary(unit);
        operands.iter().zip(summary).for_each(|(operand, uses)| self.add(operand, uses, result));
    }

    fn enter(&mut self, target: &Target, result: &[Use]) {
        self.pass(Unit::Block(target.block), &target.variables, result);
    }

    fn step(&mut self, step: &'a Step, result: &[Use]) {
        match step {
            Step::Done => {}
            Step::Ranking(target) => self.enter(target, result),
            Step::Pass(value) => self.add(value, &[Use::RESULT], result),
            Step::Give(value) => self.add(value, &[Use::RESULT, SHAPE[0]], result),
            Step::Each(list) | Step::ChoiceOf(_, list, _) => self.add(list, EVERYTHING, result),
            Step::Later(_, rank, arm, rest, _) => {
                self.add(rank, EVERYTHING, result);
                match arm {
                    Arm::Block(target) => self.enter(target, result),
                    Arm::Plain(value) => self.add(value, &[Use::RESULT], result),
                    Arm::Value(value) => self.add(value, &[Use::RESULT, SHAPE[0]], result),
                }
                self.body(rest, result, true);
            }
            Step::Bind(target, source) => {
                self.enter(target, result);
                let value = self
                    .summary(Unit::Block(target.block))
                    .last()
                    .map_or(Vec::new(), |uses| compose(uses, result));
                self.body(source, &value, true);
            }
            Step::Go(how, target) => {
                how.operand().inspect(|operand| self.add(operand, EVERYTHING, result));
                match how {
                    How::Enter | How::Jump | How::Share | How::Normalise | How::Cut(_) => {
                        self.enter(target, result)
                    }
                    How::Probe => self.enter(target, &[]),
                    // Whole values are counted, remembered, or make the key of a table.
                    How::Call | How::Limit(_) | How::Recall(_) => {
                        target.variables.iter().for_each(|variable| self.add(variable, EVERYTHING, result))
                    }
                }
            }
        }
    }
}
