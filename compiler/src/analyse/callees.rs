//! Which procedures an unknown call can reach.
//!
//! Procedures are followed through variables, calls and rankings. One that is put in data may come
//! out of any data. So a model that takes a function is pure if the functions that it is given are.

use std::collections::BTreeSet;

use ranked_runtime::primitive::{Effect, Gives, Primitive};
use ranked_runtime::procedure::Arity;
use rustc_hash::FxHashMap;

use super::{sweeps, until_stable};
use crate::ast::Var;
use crate::code::{Atom, FunctionId, Kind, Op, Procedure, ProcedureId};
use crate::flat::{Expr, Program, Ranked};
use crate::primitives::{calls, makes_object};
use crate::source::Span;

/// What a value can be, as far as calling it goes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Callee {
    /// Any procedure that has been put in data, or that comes from outside the program.
    Stored,
    /// A parameter.
    Parameter,
    Known(ProcedureId),
    /// No procedure, but data of this kind that is made at this place. It is not followed through data.
    Object(&'static str, Span),
}

type Set = BTreeSet<Callee>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Variable(Var),
    Result(FunctionId),
    /// All data.
    Data,
    /// What the runtime calls, with arguments that cannot be followed.
    Called,
    /// The thunks of all promises, streams and sequences.
    Delayed,
}

/// What each variable can be. A ranking counts as its values.
#[derive(Default)]
pub(super) struct Callees {
    places: FxHashMap<Place, Set>,
    /// What the cores of keyword procedures can be called with, through their wrappers.
    wrapped: FxHashMap<ProcedureId, Arity>,
    /// Whether the program has a search, which must not confuse objects.
    follows_objects: bool,
    grown: bool,
}

impl Callees {
    pub(super) fn of(program: &Program, follows_objects: bool) -> Self {
        let mut callees = Self { follows_objects, ..Self::default() };
        let mut labels = FxHashMap::default();
        let mut sweep = sweeps(program);
        until_stable(|| {
            for (id, function) in sweep() {
                function.body.each_expr(&mut |var, expr| {
                    if let Kind::Join(join) = &expr.kind {
                        labels.insert(join.label, &join.parameters[..]);
                    }
                    callees.follow(program, &labels, expr);
                    var.inspect(|&var| callees.add(Place::Variable(var), callees.result(program, expr)));
                });
                callees.add(Place::Result(id), callees.result(program, &function.body.tail));
            }
            for export in &program.tables.exports {
                callees.add(
                    Place::Data,
                    callees.result(program, &Expr::op(export.value, Vec::new(), export.span)),
                );
            }
            callees.expose(program);
            std::mem::take(&mut callees.grown)
        });
        callees
    }

    /// What `atom` can be.
    pub(super) fn of_atom(&self, atom: &Atom) -> Set {
        atom.local().map_or_else(Set::new, |var| self.at(Place::Variable(var)))
    }

    /// The procedures that `atom` can be, unless it can be one that has been in data.
    pub(super) fn all_known(&self, atom: &Atom) -> Option<Vec<ProcedureId>> {
        Some(self.of_atom(atom))
            .filter(|callees| !callees.contains(&Callee::Stored) && !callees.contains(&Callee::Parameter))
            .map(|callees| known(callees).collect())
    }

    /// The procedures that `atom` can be, whether or not they have been in data.
    pub(super) fn named(&self, atom: &Atom) -> impl Iterator<Item = ProcedureId> + use<> {
        known(self.of_atom(atom))
    }

    /// The places that make the objects which a test of `a` against `b` can tell apart.
    pub(super) fn told_apart(&self, a: &Atom, b: &Atom) -> Vec<Span> {
        let objects = |atom| {
            let object =
                |callee| if let Callee::Object(kind, place) = callee { Some((kind, place)) } else { None };
            self.of_atom(atom).into_iter().filter_map(object).collect::<Vec<_>>()
        };
        let (these, those) = (objects(a), objects(b));
        let is_in_both = |kind| [&these, &those].iter().all(|side| side.iter().any(|(own, _)| *own == kind));
        these.iter().chain(&those).filter(|(kind, _)| is_in_both(*kind)).map(|&(_, place)| place).collect()
    }

    /// The procedures that have been put in data.
    pub(super) fn stored(&self) -> impl Iterator<Item = ProcedureId> + use<> {
        known(self.at(Place::Data))
    }

    /// Whether a parameter has been put in data.
    pub(super) fn has_stored_parameter(&self) -> bool {
        self.at(Place::Data).contains(&Callee::Parameter)
    }

    /// Whether a call with `count` arguments of a keyword procedure may run `core`.
    pub(super) fn reaches_core(&self, core: ProcedureId, count: usize) -> bool {
        self.wrapped.get(&core).is_some_and(|arity| arity.includes(count))
    }

    /// What forcing a promise, a stream or a sequence can call.
    pub(super) fn delayed(&self) -> impl Iterator<Item = ProcedureId> + use<> {
        known(self.at(Place::Delayed))
    }

    fn at(&self, place: Place) -> Set {
        self.places.get(&place).cloned().unwrap_or_default()
    }

    fn add(&mut self, place: Place, more: Set) {
        let is_followed = matches!(place, Place::Variable(_) | Place::Result(_));
        more.into_iter()
            .filter(|callee| is_followed || !matches!(callee, Callee::Object(..)))
            .for_each(|callee| self.grown |= self.places.entry(place).or_default().insert(callee));
    }

    fn pass(&mut self, operands: &[Atom], parameters: &[Var]) {
        for (operand, &parameter) in operands.iter().zip(parameters) {
            self.add(Place::Variable(parameter), self.of_atom(operand));
        }
    }

    fn store(&mut self, operands: &[Atom]) {
        operands.iter().for_each(|operand| self.add(Place::Data, self.of_atom(operand)));
    }

    /// What the runtime can call may get any data, and its result may be kept.
    fn expose(&mut self, program: &Program) {
        for id in self.stored().chain(known(self.at(Place::Called))).chain(self.delayed()) {
            let Procedure::Lambda { clauses, .. } = &program.tables.procedures[id.0] else { continue };
            for &(arity, function) in clauses {
                for &parameter in &program.functions[function.0].parameters[..arity.min] {
                    self.add(Place::Variable(parameter), [Callee::Stored].into());
                }
                self.add(Place::Data, self.at(Place::Result(function)));
            }
        }
    }

    fn follow(&mut self, program: &Program, labels: &FxHashMap<Var, &[Var]>, expr: &Expr) {
        match &expr.kind {
            Kind::Op(Op::Call(callee), operands) => {
                self.pass(operands, &program.functions[callee.0].parameters)
            }
            Kind::Op(Op::Jump(label), operands) => self.pass(operands, labels[label]),
            Kind::Op(Op::SetGlobal(global, _), operands) => self.pass(operands, &[*global]),
            Kind::Op(Op::Cell(_) | Op::SetCell(_), operands) => self.store(operands),
            Kind::Op(Op::Primitive(primitive), operands) => {
                for (position, operand) in operands.iter().enumerate() {
                    self.add(destination(primitive, position), self.of_atom(operand));
                }
                if let Some((core, arity)) = keyword_core(expr) {
                    self.wrapped.extend(known(self.of_atom(core)).map(|id| (id, arity)));
                }
            }
            Kind::Op(Op::Closure(id), _) => {
                if let Procedure::Primitive(primitive) = program.tables.procedures[id.0] {
                    self.add(Place::Data, given(primitive));
                }
            }
            Kind::Op(Op::Apply, operands) => {
                let arguments = &operands[1..];
                for callee in self.of_atom(&operands[0]) {
                    let (required, parameters) = clause(program, callee, arguments.len())
                        .map_or((0, &[][..]), |(required, function)| {
                            (required, &program.functions[function.0].parameters[..])
                        });
                    self.pass(&arguments[..required], parameters);
                    self.store(&arguments[required..]);
                }
            }
            Kind::Special(Ranked::Let(bindings, _)) => {
                for (var, source) in bindings {
                    self.add(Place::Variable(*var), self.result(program, &source.tail));
                }
            }
            _ => {}
        }
    }

    fn result(&self, program: &Program, expr: &Expr) -> Set {
        let stored = || Set::from([Callee::Stored]);
        match &expr.kind {
            Kind::Op(Op::Copy | Op::Defined(_), operands) => self.of_atom(&operands[0]),
            Kind::Op(Op::Global(global), _) => self.at(Place::Variable(*global)),
            Kind::Op(Op::Closure(id), _) => [Callee::Known(*id)].into(),
            Kind::Op(Op::Call(callee), _) => self.at(Place::Result(*callee)),
            Kind::Op(Op::Apply, operands) => {
                let returned = |callee| {
                    clause(program, callee, operands.len() - 1)
                        .map_or_else(stored, |(_, function)| self.at(Place::Result(function)))
                };
                self.of_atom(&operands[0]).into_iter().flat_map(returned).collect()
            }
            Kind::Op(Op::Primitive(primitive), _) => match makes_object(primitive) {
                Some(kind) if self.follows_objects => {
                    [Callee::Stored, Callee::Object(kind, expr.span)].into()
                }
                _ => given(primitive),
            },
            Kind::Op(Op::ReadCell(_), _) | Kind::Special(Ranked::EitherOf(_)) => stored(),
            Kind::Op(Op::Jump(_) | Op::SetGlobal(..) | Op::Cell(_) | Op::SetCell(_), _) => Set::new(),
            Kind::Special(Ranked::Probe(_)) => Set::new(),
            Kind::Special(Ranked::Truth(value)) => self.of_atom(value),
            Kind::Special(Ranked::Let(_, body)) => self.result(program, &body.tail),
            Kind::If(..) | Kind::Join(_) | Kind::Special(_) => {
                expr.bodies().into_iter().flat_map(|body| self.result(program, &body.tail)).collect()
            }
        }
    }
}

/// Where a procedure goes that is the operand at `position`.
fn destination(primitive: &Primitive, position: usize) -> Place {
    match primitive.name() {
        _ if primitive.effect == Effect::Delays => Place::Delayed,
        _ if calls(primitive, position) => Place::Called,
        // Only the printer ever gets a struct's writer back, and nothing gets these parameters back.
        "#%make-struct-type" => Place::Called,
        "#%parameterize" if position % 2 == 1 => Place::Called,
        _ => Place::Data,
    }
}

/// What the result of `primitive` can be.
fn given(primitive: &Primitive) -> Set {
    [if primitive.gives == Gives::Parameter { Callee::Parameter } else { Callee::Stored }].into()
}

/// The core and the positional arity, if `expr` makes a procedure with keyword parameters.
fn keyword_core(expr: &Expr) -> Option<(&Atom, Arity)> {
    let ("#%keyword-procedure", [core, least, most, has_rest, ..]) = expr.primitive()? else { return None };
    let count = |atom: &Atom| atom.constant()?.as_small()?.try_into().ok();
    let is_bounded = has_rest.constant().is_some_and(|has_rest| !has_rest.is_true());
    Some((core, Arity { min: count(least).unwrap_or(0), max: count(most).filter(|_| is_bounded) }))
}

fn known(callees: Set) -> impl Iterator<Item = ProcedureId> {
    callees.into_iter().filter_map(|callee| if let Callee::Known(id) = callee { Some(id) } else { None })
}

/// The function that a call with `count` arguments runs, and how many of them it names.
fn clause(program: &Program, callee: Callee, count: usize) -> Option<(usize, FunctionId)> {
    let Callee::Known(id) = callee else { return None };
    program.tables.procedures[id.0].clause(count)
}
