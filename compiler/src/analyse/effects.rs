//! What code does besides giving values, and so which liberties the search may take with it.
//!
//! The effect of a ranked form includes those of its arms, though they run later. Consuming a
//! ranking from a variable has none: it is evaluated once, however often it is consumed.
//!
//! Promises, streams and sequences are not told apart, so forcing one has the effects of them all.

use std::cell::{OnceCell, RefCell};

use ranked_runtime::graph::Purity;
use ranked_runtime::primitive::{self, Primitive};
use ranked_runtime::value::Store;
use rustc_hash::{FxHashMap, FxHashSet};

use super::callees::{Callee, Callees};
use super::{Rankings, sweeps, until_stable};
use crate::ast::{Var, Variable};
use crate::code::{Atom, FunctionId, Kind, Op, Procedure, ProcedureId, Write};
use crate::flat::{Body, Expr, Program, Ranked};
use crate::primitives::{calls, is_higher_order, makes_object, reads_data};
use crate::source::Span;

/// What one piece of code may do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Effect {
    /// Whether it reads or changes anything.
    pub purity: Purity,
    /// Whether it reads a world variable.
    pub worldly: bool,
    /// Whether it reads what can change, even if it also does worse.
    reads: bool,
}

impl Effect {
    /// No effect.
    pub const NONE: Self = Self::of(Purity::Pure);

    const fn of(purity: Purity) -> Self {
        Self { purity, worldly: false, reads: matches!(purity, Purity::Reads) }
    }

    /// The effects of both.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self {
            purity: self.purity.max(other.purity),
            worldly: self.worldly || other.worldly,
            reads: self.reads || other.reads,
        }
    }
}

/// The effects of a program's code.
pub struct Effects {
    /// The kinds of data that the program changes.
    pub changes: Vec<Store>,
    /// Whether no ranked form is impure, so that nothing changes while a search runs.
    pub searches_are_pure: bool,
    /// Whether the program has world variables.
    pub has_worlds: bool,
    /// Whether it has any ranked form.
    pub(super) has_searches: bool,
    /// What all code is taken to do.
    least: Purity,
    /// What a procedure from outside the program may do, such as a parameter or a host's closure.
    foreign: Purity,
    variables: Vec<Variable>,
    pub(super) callees: Callees,
    /// The places that make objects which the program tests with `eq?`.
    told_apart: FxHashSet<Span>,
    procedures: Vec<Procedure>,
    /// The expressions that may be rankings from elsewhere, in a program that has worlds.
    opaque: FxHashSet<*const Expr>,
    functions: Vec<Effect>,
    known: RefCell<FxHashMap<*const Body, Effect>>,
    /// By the number of arguments, if that is known.
    known_calls: RefCell<FxHashMap<Option<usize>, Effect>>,
    known_forcing: OnceCell<Effect>,
}

impl Effects {
    pub(super) fn of(program: &Program, rankings: &Rankings, optimise: bool) -> Self {
        let mut effects = Self::survey(program, rankings, optimise);
        let mut sweep = sweeps(program);
        until_stable(|| {
            effects.known.take();
            effects.known_calls.take();
            effects.known_forcing.take();
            let before = effects.functions.clone();
            for (id, function) in sweep() {
                effects.functions[id.0] = effects.of_body(&function.body);
            }
            effects.functions != before
        });
        let mut searches_are_pure = true;
        each_expr(program, |_, expr| {
            searches_are_pure &=
                !matches!(expr.kind, Kind::Special(_)) || effects.of_expr(expr).purity != Purity::Impure;
        });
        Self { searches_are_pure, ..effects }
    }

    fn survey(program: &Program, rankings: &Rankings, optimise: bool) -> Self {
        let (mut primitives, mut opaque, mut has_worlds) = (Vec::new(), FxHashSet::default(), false);
        let (mut has_searches, mut identity_tests) = (false, Vec::new());
        each_expr(program, |var, expr| {
            has_searches |= matches!(expr.kind, Kind::Special(_));
            if let Some(("eq?" | "eqv?", [a, b])) = expr.primitive() {
                identity_tests.extend(a.local().and(b.local()).map(|_| (a, b)));
            }
            match expr.kind {
                Kind::Op(Op::Primitive(primitive), _) => primitives.push(primitive),
                Kind::Special(Ranked::Recall(..)) => has_worlds = true,
                _ => {}
            }
            let is_followed = matches!(
                expr.kind,
                Kind::Op(Op::Call(_), _) | Kind::If(..) | Kind::Join(_) | Kind::Special(_)
            );
            if var.is_none() && !is_followed && rankings.may_be(expr) {
                opaque.insert(std::ptr::from_ref(expr));
            }
        });
        let procedures = program.tables.procedures.clone();
        primitives.extend(procedures.iter().filter_map(|procedure| {
            if let Procedure::Primitive(primitive) = procedure { Some(primitive) } else { None }
        }));
        let is_changed = |store: &Store| {
            primitives.iter().any(|primitive| primitive.effect == primitive::Effect::Changes(*store))
        };
        let changes: Vec<_> = [Store::Vectors, Store::Strings, Store::Boxes, Store::Tables]
            .into_iter()
            .filter(is_changed)
            .collect();
        let callees = Callees::of(program, has_searches && !identity_tests.is_empty());
        Self {
            changes,
            searches_are_pure: false,
            has_worlds,
            least: if optimise { Purity::Pure } else { Purity::Impure },
            foreign: if program.tables.exports.is_empty() { Purity::Reads } else { Purity::Impure },
            has_searches,
            variables: program.tables.variables.clone(),
            told_apart: identity_tests.into_iter().flat_map(|(a, b)| callees.told_apart(a, b)).collect(),
            callees,
            procedures,
            opaque: if has_worlds { opaque } else { FxHashSet::default() },
            functions: vec![Effect::NONE; program.functions.len()],
            known: RefCell::default(),
            known_calls: RefCell::default(),
            known_forcing: OnceCell::new(),
        }
    }

    /// The procedures that `operator` can be, if they are all known.
    pub fn callees(&self, operator: &Atom) -> Option<Vec<ProcedureId>> {
        self.callees.all_known(operator)
    }

    /// The procedures that `operator` can be, besides those that have been in data.
    pub fn named_callees(&self, operator: &Atom) -> impl Iterator<Item = ProcedureId> + use<> {
        self.callees.named(operator)
    }

    /// The procedures that have been put in data.
    pub fn stored(&self) -> impl Iterator<Item = ProcedureId> + use<> {
        self.callees.stored()
    }

    /// The thunks of promises, streams and sequences.
    pub fn thunks(&self) -> impl Iterator<Item = ProcedureId> + use<> {
        self.callees.delayed()
    }

    /// Whether `expr` makes an object that the program tells from equal ones, so that it has an identity.
    pub fn is_told_apart<X>(&self, expr: &crate::code::Expr<X>) -> bool {
        matches!(expr.kind, Kind::Op(Op::Primitive(primitive), _)
            if self.told_apart.contains(&expr.span) && makes_object(primitive).is_some())
    }

    /// The effect of a call.
    pub fn of_function(&self, function: FunctionId) -> Effect {
        self.functions[function.0]
    }

    /// The effect of a body, with all that it leaves for later.
    pub fn of_body(&self, body: &Body) -> Effect {
        if let Some(&effect) = self.known.borrow().get(&std::ptr::from_ref(body)) {
            return effect;
        }
        let effect = self.of_steps(body).and(self.of_expr(&body.tail));
        self.known.borrow_mut().insert(body, effect);
        effect
    }

    fn of_steps(&self, body: &Body) -> Effect {
        body.steps.iter().fold(Effect::of(self.least), |effect, (_, step)| effect.and(self.of_expr(step)))
    }

    /// The purity of what runs when `body` is evaluated, leaving aside the arms that wait.
    pub fn at_once(&self, body: &Body) -> Purity {
        let tail = match &body.tail.kind {
            Kind::Special(Ranked::Tabled(_)) => self.of_expr(&body.tail).purity,
            Kind::Special(form) => {
                form.eager().into_iter().map(|operand| self.at_once(operand)).max().unwrap_or(Purity::Pure)
            }
            _ => self.of_expr(&body.tail).purity,
        };
        tail.max(self.of_steps(body).purity)
    }

    /// The effect of an expression, with all that it leaves for later.
    pub fn of_expr(&self, expr: &Expr) -> Effect {
        let inside = expr
            .bodies()
            .into_iter()
            .fold(Effect::of(self.least), |effect, body| effect.and(self.of_body(body)));
        match &expr.kind {
            Kind::Op(..) if self.is_told_apart(expr) => Effect::of(Purity::Impure),
            Kind::Op(op, operands) => inside
                .and(self.of_op(*op, operands))
                .and(Effect { worldly: self.opaque.contains(&std::ptr::from_ref(expr)), ..Effect::NONE }),
            Kind::Special(Ranked::Recall(..)) => Effect { worldly: true, ..inside },
            Kind::Special(Ranked::Asked(_)) => Effect { worldly: false, ..inside },
            Kind::Special(Ranked::Tabled(_)) => {
                Effect { purity: if inside.reads { Purity::Reads } else { Purity::Pure }, ..inside }
            }
            Kind::If(..) | Kind::Join(_) | Kind::Special(_) => inside,
        }
    }

    fn of_op(&self, op: Op, operands: &[Atom]) -> Effect {
        match op {
            Op::Call(function) => self.of_function(function),
            Op::Apply => self.of_calling(&operands[0], Some(operands.len() - 1)),
            // A promise of impure work is not as good as another promise of the same work.
            Op::Primitive(primitive) if primitive.effect == primitive::Effect::Delays => {
                Effect::of(self.of_calling(&operands[0], Some(0)).purity)
            }
            Op::Primitive(primitive) => {
                let called = operands.iter().enumerate().filter(|&(position, _)| calls(primitive, position));
                called.fold(self.of_primitive(primitive), |effect, (_, procedure)| {
                    effect.and(self.of_calling(procedure, None))
                })
            }
            _ => Effect::of(purity_of_op(op, &self.variables)),
        }
    }

    fn of_primitive(&self, primitive: &Primitive) -> Effect {
        let own = Effect::of(purity_of_primitive(primitive, &self.changes));
        if primitive.effect == primitive::Effect::Forces { own.and(self.of_forcing()) } else { own }
    }

    fn of_forcing(&self) -> Effect {
        *self.known_forcing.get_or_init(|| {
            self.callees.delayed().fold(Effect::NONE, |effect, id| effect.and(self.of_procedure(id)))
        })
    }

    fn of_calling(&self, procedure: &Atom, arguments: Option<usize>) -> Effect {
        self.callees.of_atom(procedure).into_iter().fold(Effect::NONE, |effect, callee| {
            effect.and(match callee {
                Callee::Known(id) if !self.calls_operands(id) => self.of_procedure(id),
                Callee::Known(id) => self.of_procedure(id).and(self.of_stored(None)),
                Callee::Stored => self.of_stored(arguments),
                Callee::Parameter => of_parameter(arguments),
                Callee::Object(..) => Effect::NONE,
            })
        })
    }

    /// The effect of calling a procedure that was taken out of data.
    fn of_stored(&self, arguments: Option<usize>) -> Effect {
        *self.known_calls.borrow_mut().entry(arguments).or_insert_with(|| {
            let takes = |id: ProcedureId, count| {
                self.procedures[id.0].takes(count) || self.callees.reaches_core(id, count)
            };
            let fits = |&id: &ProcedureId| arguments.is_none_or(|count| takes(id, count));
            let passes_on = self.callees.stored().filter(fits).any(|id| self.calls_operands(id));
            let reached = self.callees.stored().filter(|id| passes_on || fits(id));
            let effect = reached
                .fold(Effect::of(Purity::Reads).and(Effect::of(self.foreign)), |effect, id| {
                    effect.and(self.of_procedure(id))
                });
            if self.callees.has_stored_parameter() {
                effect.and(of_parameter(arguments.filter(|_| !passes_on)))
            } else {
                effect
            }
        })
    }

    /// Whether it is a primitive such as `map`. As a value, it can call whatever has been stored.
    fn calls_operands(&self, id: ProcedureId) -> bool {
        matches!(self.procedures[id.0], Procedure::Primitive(primitive) if is_higher_order(primitive))
    }

    fn of_procedure(&self, id: ProcedureId) -> Effect {
        match &self.procedures[id.0] {
            Procedure::Primitive(primitive) => self.of_primitive(primitive),
            lambda @ Procedure::Lambda { .. } => lambda
                .functions()
                .fold(Effect::NONE, |effect, function| effect.and(self.of_function(function))),
        }
    }
}

/// The purity of an operation on variables.
pub(super) fn purity_of_op(op: Op, variables: &[Variable]) -> Purity {
    let is_assigned = |var: Var| variables[var.0 as usize].assigned;
    match op {
        Op::Global(var) | Op::ReadCell(var) if is_assigned(var) => Purity::Reads,
        Op::Cell(var) if is_assigned(var) => Purity::Impure,
        Op::SetGlobal(..) | Op::SetCell(Write::Assign) => Purity::Impure,
        _ => Purity::Pure,
    }
}

/// The purity of a primitive, leaving aside what it calls, in a program that makes these `changes`.
pub(super) fn purity_of_primitive(primitive: &Primitive, changes: &[Store]) -> Purity {
    match primitive.effect {
        primitive::Effect::Impure | primitive::Effect::Changes(_) => Purity::Impure,
        primitive::Effect::Makes(store) if changes.contains(&store) => Purity::Impure,
        _ if reads_data(primitive) && !changes.is_empty() => Purity::Reads,
        _ => Purity::Pure,
    }
}

/// The effect of calling a parameter: one argument sets it.
fn of_parameter(arguments: Option<usize>) -> Effect {
    Effect::of(if arguments.is_none_or(|count| count == 1) { Purity::Impure } else { Purity::Reads })
}

fn each_expr<'a>(program: &'a Program, mut visit: impl FnMut(Option<Var>, &'a Expr)) {
    program.functions.iter().for_each(|function| function.body.each_expr(&mut visit));
}
