//! Turning a unit's uses of the session's variables into uses of their cells.
//!
//! ```text
//! (define n (+ m 1))   ⇒   (cell-set! 8 (+ (cell-ref 7) 1))
//! ```

use std::collections::BTreeSet;

use ranked_runtime::Value;
use rustc_hash::FxHashSet;

use super::number;
use super::tree::{Builder, primitive};
use crate::ast::{Expr, Item, Kind, Program, Var};

/// Expressions, known by their addresses.
pub(super) type Sites = FxHashSet<*const Expr>;

/// Has the program read and write `cells`. A `steady` one is copied to a global of the program's own.
pub(super) fn use_cells(program: &mut Program, cells: &[Var], steady: &[Var], late: &Sites) {
    let variables = &program.variables;
    let is_cell = |var: Var| cells.contains(&var) && !steady.contains(&var);
    let fetch = |var: Var, build: Builder| {
        let name = Value::symbol(&variables[var.0 as usize].name);
        build.call("#%cell-ref", vec![build.constant(number(var)), build.constant(name)])
    };
    let mut change = |part: &mut Expr| {
        let (build, is_late) = (Builder(part.span), late.contains(&std::ptr::from_ref(part)));
        match &mut part.kind {
            &mut Kind::Var(var) if is_late || is_cell(var) => *part = fetch(var, build),
            Kind::Set(var, value) if is_cell(*var) => {
                let value = std::mem::replace(&mut **value, build.constant(Value::VOID));
                // A name that has no definition cannot be assigned, so it is read first.
                let steps = vec![Item::Run(fetch(*var, build)), Item::Run(store(*var, value))];
                part.kind = Kind::Block(steps, Box::new(build.constant(Value::VOID)));
            }
            Kind::Primitive(printer) if printer.name() == "#%print-results" => {
                *printer = primitive("#%show-results")
            }
            _ => {}
        }
    };
    program.items.iter_mut().for_each(|item| item.expr_mut().rewrite(&mut change));

    let copy = |var: Var| Item::Define(var, fetch(var, Builder(variables[var.0 as usize].span)));
    let mut uncopied: BTreeSet<_> = steady.iter().copied().collect();
    let mut items = Vec::new();
    for item in std::mem::take(&mut program.items) {
        let own = match &item {
            Item::Define(var, _) => Some(*var).filter(|var| cells.contains(var)),
            Item::Run(step) => cells.iter().copied().find(|&var| starts(step, var)),
        };
        items.push(match (item, own) {
            (Item::Define(_, value), Some(var)) => Item::Run(store(var, value)),
            (item, _) => item,
        });
        items.extend(own.filter(|var| uncopied.remove(var)).map(copy));
    }
    program.items = uncopied.into_iter().map(copy).chain(items).collect();
    steady.iter().for_each(|var| program.variables[var.0 as usize].assigned = false);
}

/// Whether `step` gives the built-in `var` its value.
fn starts(step: &Expr, var: Var) -> bool {
    matches!(&step.kind, Kind::Call(_, operands) if step.is_call_of("#%cell-once")
        && matches!(&operands[0].kind, Kind::Constant(cell) if cell.is(&number(var))))
}

/// The step that puts `value` in the cell of `var`.
pub(super) fn store(var: Var, value: Expr) -> Expr {
    let build = Builder(value.span);
    build.call("#%cell-set!", vec![build.constant(number(var)), value])
}
