//! From the [flat](crate::flat) program to [CPS](crate::cps).
//!
//! A function is lowered in direct style if plain code calls it (`direct`), to blocks if an
//! R-expression does (`ranked`), or both. A whole `rlet*` becomes one chain of blocks:
//!
//! ```text
//! (rlet* ((x (nrm a exc b))) (f x))
//! →  (bind (after-x) (later 1 b (pass a)))      (block (after-x) x (jump (f x)))
//! ```

mod direct;
mod guards;
mod knots;
mod loops;
mod ranked;

use std::collections::BTreeSet;

use ranked_runtime::graph::Purity;
use ranked_runtime::value::Store;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analyse::{Analysis, Effect, Reaches};
use crate::ast::Var;
use crate::code::{Atom, FunctionId, Kind, Op, Procedure, ProcedureId, Special, Tables};
use crate::cps::{Block, BlockId, Body, Expr, Function, Program, Step, Target};
use crate::flat::{self, Ranked};
use crate::source::Span;

type Steps = Vec<(Var, Expr)>;

/// The CPS form of `program`. Unless it is to be optimised, every form that normalises does so.
pub fn lower(program: &flat::Program, analysis: &Analysis, optimise: bool) -> Program {
    let mut lowering = Lowering {
        source: program,
        analysis,
        optimise,
        tabled_cycles: tabled_cycles(program, analysis),
        tables: program.tables.clone(),
        functions: Vec::new(),
        blocks: Vec::new(),
        direct: FxHashMap::default(),
        entries: FxHashMap::default(),
        loops: loops::find(program, &analysis.tail_recursion),
        bouncers: FxHashMap::default(),
        callees: FxHashMap::default(),
        unknown_callees: analysis.effects.stored().collect(),
        current: FunctionId(0),
        waiting: Vec::new(),
        hoisted: FxHashMap::default(),
        ranked_labels: FxHashSet::default(),
    };
    lowering.roots();
    while let Some(job) = lowering.waiting.pop() {
        match job {
            Job::Direct(source, id) => lowering.functions[id.0] = Some(lowering.function(source)),
            Job::Loop(cycle, id) => lowering.functions[id.0] = Some(lowering.merged_loop(cycle)),
            Job::Ranked(source, id) => lowering.blocks[id.0] = Some(lowering.entry_block(source)),
        }
    }
    let mut lowered = Program {
        tables: lowering.tables,
        functions: lowering.functions.into_iter().flatten().collect(),
        blocks: lowering.blocks.into_iter().flatten().collect(),
        callees: lowering.callees,
        unknown_callees: lowering.unknown_callees,
        thunks: analysis.effects.thunks().collect(),
        changes: changes(program, analysis),
        is_watched: analysis.is_watched,
        reaches: None,
    };
    if optimise {
        knots::tie(&mut lowered);
    }
    let reaches = Reaches::of(&lowered);
    for (index, block) in lowered.blocks.iter_mut().enumerate() {
        let id = BlockId(index);
        if optimise && block.effect.purity == Purity::Impure && !reaches.of_block(id).is_impure {
            block.is_open = reaches.may_run_impure_value(id);
            // Otherwise its effects were those of operands, which have been evaluated before it.
            block.effect.purity = if block.is_open { Purity::Impure } else { Purity::Reads };
        }
    }
    let is_needed = analysis.is_library
        || analysis.effects.has_worlds
        || lowered.blocks.iter().any(|block| block.is_open);
    Program { reaches: is_needed.then_some(reaches), ..lowered }
}

/// The kinds of data that the program changes. A local variable that is assigned, or is captured before it is
/// defined, is kept in a box. That may come to hold itself, and so has to be known by its identity.
fn changes(program: &flat::Program, analysis: &Analysis) -> Vec<Store> {
    let mut changes = analysis.effects.changes.clone();
    let mut has_cells = false;
    for function in &program.functions {
        function.body.each_expr(&mut |_, expr| {
            has_cells |= matches!(expr.kind, Kind::Op(Op::Cell(_), _));
        });
    }
    changes.extend((has_cells && !changes.contains(&Store::Boxes)).then_some(Store::Boxes));
    changes
}

/// The cycles of functions in which a binding waits for a recursive call. Only these can recur on
/// the left, or make one call twice.
fn tabled_cycles(program: &flat::Program, analysis: &Analysis) -> FxHashSet<usize> {
    fn visit(expr: &flat::Expr, is_operand: bool, found: &mut impl FnMut(FunctionId)) {
        if let (Kind::Op(Op::Call(callee), _), true) = (&expr.kind, is_operand) {
            found(*callee);
        }
        let sources =
            if let Kind::Special(form @ Ranked::Let(..)) = &expr.kind { form.eager().len() } else { 0 };
        let bodies = if let Kind::Special(form) = &expr.kind { form.bodies() } else { expr.bodies() };
        bodies
            .into_iter()
            .enumerate()
            .for_each(|(index, body)| visit(&body.tail, is_operand || index < sources, found));
    }
    let mut cycles = FxHashSet::default();
    for (index, function) in program.functions.iter().enumerate() {
        let cycle = analysis.recursion.cycle(FunctionId(index));
        visit(&function.body.tail, false, &mut |callee| {
            cycles.extend((analysis.recursion.cycle(callee) == cycle).then_some(cycle))
        });
    }
    cycles
}

/// A function of the flat program that is still to be lowered, and where the result goes.
enum Job {
    Direct(FunctionId, FunctionId),
    /// All the functions of the cycle with this number.
    Loop(usize, FunctionId),
    Ranked(FunctionId, BlockId),
}

struct Lowering<'a> {
    source: &'a flat::Program,
    analysis: &'a Analysis,
    optimise: bool,
    tabled_cycles: FxHashSet<usize>,
    tables: Tables,
    functions: Vec<Option<Function>>,
    blocks: Vec<Option<Block>>,
    /// The direct form of each function of the flat program.
    direct: FxHashMap<FunctionId, FunctionId>,
    /// The first block of each.
    entries: FxHashMap<FunctionId, BlockId>,
    /// The cycles of tail calls that become loops.
    loops: FxHashMap<usize, loops::Loop>,
    /// The procedure through which each function of another cycle is reached by a tail call.
    bouncers: FxHashMap<FunctionId, ProcedureId>,
    callees: FxHashMap<Var, Vec<ProcedureId>>,
    unknown_callees: BTreeSet<ProcedureId>,
    waiting: Vec<Job>,
    /// The function that is being lowered.
    current: FunctionId,
    /// The operands that have been evaluated before their form, and their values.
    hoisted: FxHashMap<*const flat::Body, Atom>,
    /// The joins that end in a step of the search.
    ranked_labels: FxHashSet<Var>,
}

impl Lowering<'_> {
    fn roots(&mut self) {
        self.tables.top_level =
            self.source.tables.top_level.iter().map(|&part| self.direct_form(part)).collect();
        let mut procedures = std::mem::take(&mut self.tables.procedures);
        for procedure in &mut procedures {
            if let Procedure::Lambda { clauses, .. } = procedure {
                clauses.iter_mut().for_each(|(_, function)| *function = self.direct_form(*function));
            }
        }
        self.tables.procedures = procedures;
    }

    fn direct_form(&mut self, source: FunctionId) -> FunctionId {
        *self.direct.entry(source).or_insert_with(|| {
            let id = FunctionId(self.functions.len());
            self.functions.push(None);
            self.waiting.push(Job::Direct(source, id));
            id
        })
    }

    fn entry(&mut self, source: FunctionId) -> BlockId {
        *self.entries.entry(source).or_insert_with(|| {
            let id = BlockId(self.blocks.len());
            self.blocks.push(None);
            self.waiting.push(Job::Ranked(source, id));
            id
        })
    }

    /// Makes `body` a block, which takes whichever variables it needs.
    fn block(&mut self, role: &str, value: Option<Var>, body: Body, effect: Effect, span: Span) -> Target {
        let variables: Vec<_> = body.free_variables().into_iter().filter(|&var| Some(var) != value).collect();
        let target = Target {
            block: BlockId(self.blocks.len()),
            variables: variables.iter().copied().map(Atom::Local).collect(),
        };
        let (name, merges) = (
            format!("{} {role}", self.source.functions[self.current.0].name),
            value.is_some() && branches(&body),
        );
        self.blocks.push(Some(Block { name, variables, value, body, effect, merges, is_open: false, span }));
        target
    }

    /// An atom for the result of `expr`.
    fn name(&mut self, expr: Expr, steps: &mut Steps) -> Atom {
        if let Kind::Op(Op::Copy, operands) = &expr.kind {
            return operands[0].clone();
        }
        let var = self.tables.temporary("result", expr.span);
        steps.push((var, expr));
        Atom::Local(var)
    }
}

/// Whether `body` can do more than hand on one value. What it jumps to merges by itself.
fn branches(body: &Body) -> bool {
    body.tail.any_tail(|end| match &end.kind {
        Kind::Special(Step::Done | Step::Pass(_) | Step::Go(crate::cps::How::Jump, _)) | Kind::Op(..) => {
            false
        }
        Kind::If(..) | Kind::Join(_) | Kind::Special(_) => true,
    })
}

fn special(step: Step, span: Span) -> Expr {
    Expr { kind: Kind::Special(step), span }
}
