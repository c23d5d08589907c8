//! Which parameters a function only borrows, so that a call need not count references to them.
//!
//! A parameter is owned if it goes round a loop or into a closure, which must be able to let go of
//! the start of a stream, or into the search, which splices a ranking only if it has one owner.

use super::until_stable;
use crate::code::{Atom, FunctionId, Kind, Op};
use crate::cps::Program;

/// For each parameter of each function, whether it is borrowed.
pub struct Lending(Vec<Vec<bool>>);

impl Lending {
    /// The borrowed parameters of `program`.
    pub fn of(program: &Program) -> Self {
        let mut lending =
            Self(program.functions.iter().map(|function| vec![true; function.parameters.len()]).collect());
        until_stable(|| {
            let mut changed = false;
            for (index, function) in program.functions.iter().enumerate().rev() {
                function.body.each_expr(&mut |_, expr| {
                    for (position, operand) in expr.atoms().into_iter().map(Atom::local).enumerate() {
                        let is_kept = match expr.kind {
                            Kind::Op(Op::Call(callee), _) => !lending.0[callee.0][position],
                            Kind::Op(Op::Jump(_) | Op::Closure(_), _) | Kind::Special(_) => true,
                            Kind::Op(..) | Kind::If(..) | Kind::Join(_) => false,
                        };
                        if is_kept
                            && let Some(own) =
                                function.parameters.iter().position(|&own| Some(own) == operand)
                        {
                            changed |= std::mem::take(&mut lending.0[index][own]);
                        }
                    }
                });
            }
            changed
        });
        lending
    }

    /// For each parameter of the function, whether it is borrowed.
    pub fn of_function(&self, function: FunctionId) -> &[bool] {
        &self.0[function.0]
    }
}
