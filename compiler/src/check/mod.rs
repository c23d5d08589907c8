//! Mistakes that can be seen in the expanded program, without running it.
//!
//! `sorts` finds what an expression is sure to be, and `uses` what is needed of it. Where the two
//! clash, `advice` words the mistake. `arity` counts the operands of calls.

mod advice;
mod arity;
mod sorts;
mod uses;

use rustc_hash::FxHashSet;

use crate::ast::{Expr, Kind, Program, Var};
use crate::diagnostic::Diagnostic;
use crate::source::Sources;
use advice::Adviser;
use sorts::Sorts;
use uses::Want;

/// The mistakes in the user's files, in the order of the source.
///
/// A program that can catch errors may cause one on purpose, so there whatever would raise is left
/// for run time. One that asks `ranking?` may treat a value in two ways, so only its tests are checked.
pub fn mistakes(program: &Program, sources: &Sources) -> Vec<Diagnostic> {
    let catches = mentions(program, &["#%catch", "#%check", "#%test-case"]);
    let inspects = mentions(program, &["ranking?"]);
    let mut sorts = Sorts::of(program);
    let mut mistakes = if catches { Vec::new() } else { arity::mistakes(program, &sorts) };

    let mut clashes = uses::clashes(program, sources, &mut sorts);
    clashes
        .retain(|clash| !(inspects && clash.need.want != Want::Test || catches && clash.need.want.raises()));
    // Swapped operands are one mistake, and so are all the uses of one variable.
    let (mut forms, mut variables) = (FxHashSet::default(), FxHashSet::default());
    clashes.retain(|clash| {
        clash.expr.variable().is_none_or(|var| variables.insert(var)) && forms.insert(clash.need.form)
    });
    let adviser = Adviser { program, sources, sorts: &sorts };
    mistakes.extend(clashes.iter().filter_map(|clash| adviser.diagnose(clash)));

    mistakes.retain(|mistake| !sources[mistake.span.file].built_in);
    mistakes.sort_by_key(|mistake| mistake.span);
    mistakes.dedup_by_key(|mistake| mistake.span);
    mistakes
}

/// Whether the program uses any of these primitives.
fn mentions(program: &Program, names: &[&str]) -> bool {
    let mut found = false;
    program.each_part(|expr| {
        found |= matches!(expr.kind, Kind::Primitive(primitive) if names.contains(&primitive.name()))
    });
    found
}

impl Expr {
    /// The variable, if it is one.
    fn variable(&self) -> Option<Var> {
        if let Kind::Var(var) = self.kind { Some(var) } else { None }
    }
}
