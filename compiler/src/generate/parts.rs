//! Keeps the time that rustc takes in proportion to the size of the program: modules that it can
//! optimise side by side, and a bound on inlining.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::analyse::Cycles;
use crate::code::{Kind, Op};
use crate::cps::Program;

/// About the most expressions in one module. Inlining does not cross modules, so they are not small.
const MODULE_SIZE: usize = 1500;
/// About the most expressions that inlining brings into a function with one call.
const INLINED_SIZE: usize = 60;
/// If the functions have more expressions than this in all, only those that call no other are inlined.
const LARGE_SIZE: usize = 5000;

/// The `items`, each given with its number of expressions, as the content of one module.
pub(super) fn in_modules(items: impl IntoIterator<Item = (usize, TokenStream)>) -> TokenStream {
    let (mut parts, mut filled) = (vec![TokenStream::new()], 0);
    for (size, item) in items {
        if filled > MODULE_SIZE {
            parts.push(TokenStream::new());
            filled = 0;
        }
        filled += size;
        parts.last_mut().expect("there is a first part").extend(item);
    }
    if parts.len() == 1 {
        return parts.remove(0);
    }
    let module = |(index, part)| {
        let name = format_ident!("part__{index}");
        quote!(use #name::*; mod #name { use super::*; #part })
    };
    parts.into_iter().enumerate().map(module).collect()
}

/// Which functions are not to be inlined. Left alone, rustc folds a long chain of calls into one
/// function, and optimises it again at each link.
pub(super) fn not_inlined(program: &Program, recursion: &Cycles) -> Vec<bool> {
    let (mut brought, mut apart) = (vec![0; program.functions.len()], vec![false; program.functions.len()]);
    let is_large = program.functions.iter().map(|function| function.body.size()).sum::<usize>() > LARGE_SIZE;
    for id in recursion.bottom_up() {
        let function = &program.functions[id.0];
        let mut longest_chain = None;
        function.body.each_expr(&mut |_, expr| {
            if let Kind::Op(Op::Call(callee), _) = expr.kind {
                longest_chain = longest_chain.max(Some(brought[callee.0]));
            }
        });
        let size = function.body.size() + longest_chain.unwrap_or(0);
        apart[id.0] = function.is_piece || size > INLINED_SIZE || is_large && longest_chain.is_some();
        brought[id.0] = if apart[id.0] { 0 } else { size };
    }
    apart
}
