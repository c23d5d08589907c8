//! Lambda lifting: each function gets its free variables as further parameters, and each call and
//! closure passes them.

use std::collections::BTreeSet;

use crate::ast::Var;
use crate::code::{Atom, FunctionId, Kind, Op, Procedure};
use crate::flat::{Body, Program};

pub(super) fn pass_free_variables(program: &mut Program) {
    let free = free_variables(program);
    for procedure in &mut program.tables.procedures {
        let all: BTreeSet<_> =
            procedure.functions().flat_map(|function| &free[function.0]).copied().collect();
        if let Procedure::Lambda { captured, .. } = procedure {
            captured.extend(all);
        }
    }
    for (function, own) in program.functions.iter_mut().zip(&free) {
        function.parameters.extend(own);
        add_operands(&mut function.body, &free, &program.tables.procedures);
    }
}

fn free_variables(program: &Program) -> Vec<BTreeSet<Var>> {
    let mut users = vec![Vec::new(); program.functions.len()];
    let (mut free, mut bound) = (Vec::new(), Vec::new());
    for (user, function) in program.functions.iter().enumerate() {
        let (read, mut own) = function.body.variables();
        own.extend(&function.parameters);
        free.push(&read - &own);
        bound.push(own);
        function.body.each_expr(&mut |_, expr| match expr.kind {
            Kind::Op(Op::Call(FunctionId(used)), _) => users[used].push(user),
            Kind::Op(Op::Closure(id), _) => {
                program.tables.procedures[id.0].functions().for_each(|used| users[used.0].push(user))
            }
            _ => {}
        });
    }
    let mut changed: Vec<_> = (0..free.len()).collect();
    while let Some(used) = changed.pop() {
        for &user in &users[used] {
            let missing = &(&free[used] - &bound[user]) - &free[user];
            if !missing.is_empty() {
                free[user].extend(missing);
                changed.push(user);
            }
        }
    }
    free
}

fn add_operands(body: &mut Body, free: &[BTreeSet<Var>], procedures: &[Procedure]) {
    for expr in body.steps.iter_mut().map(|(_, expr)| expr).chain([&mut *body.tail]) {
        let inner = match &mut expr.kind {
            Kind::Op(Op::Call(function), operands) => {
                operands.extend(free[function.0].iter().copied().map(Atom::Local));
                continue;
            }
            Kind::Op(Op::Closure(id), operands) => {
                if let Procedure::Lambda { captured, .. } = &procedures[id.0] {
                    operands.extend(captured.iter().copied().map(Atom::Local));
                }
                continue;
            }
            Kind::Op(..) => continue,
            Kind::If(_, yes, no) => vec![yes, no],
            Kind::Join(join) => vec![&mut join.entry, &mut join.target],
            Kind::Special(form) => form.bodies_mut(),
        };
        inner.into_iter().for_each(|body| add_operands(body, free, procedures));
    }
}
