//! Constants, closures that capture nothing, and globals, which live in the slots of one thread-local.
//!
//! `slot(3)` is a value of its own. Code that only looks at what never changes borrows `fixed[3]`.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use ranked_runtime::Value;

use super::Generator;
use crate::code::ProcedureId;

/// The Rust for a constant that needs no slot.
pub(super) fn literal(value: &Value) -> Option<TokenStream> {
    let named = [
        (Value::TRUE, "TRUE"),
        (Value::FALSE, "FALSE"),
        (Value::NULL, "NULL"),
        (Value::VOID, "VOID"),
        (Value::EOF, "EOF"),
        (Value::UNDEFINED, "UNDEFINED"),
    ];
    if let Some((_, name)) = named.iter().find(|(known, _)| known.is(value)) {
        let name = format_ident!("{name}");
        Some(quote!(Value::#name))
    } else if let Some(n) = value.as_small().map(Literal::i64_unsuffixed) {
        Some(quote!(Value::small(#n)))
    } else if let Some(c) = value.as_char() {
        Some(quote!(Value::char(#c)))
    } else {
        value.as_float().filter(|x| x.is_finite()).map(|x| quote!(Value::float(#x)))
    }
}

impl Generator<'_> {
    /// The constant as a value of its own.
    pub(super) fn constant(&self, value: &Value) -> TokenStream {
        literal(value).unwrap_or_else(|| {
            let index = self.constant_slot(value);
            quote!(slot(#index))
        })
    }

    pub(super) fn constant_slot(&self, value: &Value) -> Literal {
        Literal::usize_unsuffixed(self.constants.borrow_mut().insert_full(value.written().to_string()).0)
    }

    /// The slot of a closure that captures nothing.
    pub(super) fn closure_slot(&self, id: ProcedureId) -> Option<Ident> {
        self.shared_closures.contains(&id).then(|| format_ident!("{}__AT", self.procedure_names[id.0]))
    }

    /// The thread-local, and the function that fills it and runs the top level.
    pub(super) fn slots(&self) -> TokenStream {
        let constants = self.constants.borrow();
        let closures = self.shared_closures.iter().filter_map(|&id| self.closure_slot(id));
        let names: Vec<_> = closures.chain(self.global_names.values().cloned()).collect();
        let indices = (constants.len()..).map(Literal::usize_unsuffixed);
        let count = Literal::usize_unsuffixed(constants.len() + names.len());
        let data = format!("({})", constants.iter().map(String::as_str).collect::<Vec<_>>().join(" "));
        let changes = self.program.changes.iter().map(|store| format_ident!("{store:?}"));
        let codes = self.shared_closures.iter().map(|id| &self.procedure_names[id.0]);
        let parts = self.program.tables.top_level.iter().map(|part| &self.function_names[part.0]);
        quote! {
            #(const #names: usize = #indices;)*
            thread_local!(static SLOTS: Slots<#count> = const { Slots::new() });
            #[inline] fn slot(index: usize) -> Value { SLOTS.with(|slots| slots.get(index)) }
            #[inline] fn set_slot(index: usize, value: Value) -> Value { SLOTS.with(|slots| slots.set(index, value)) }
            fn fix_slot(index: usize, value: Value) -> Value { SLOTS.with(|slots| slots.fix(index, value)) }
            pub(super) fn start() -> Result<()> {
                SLOTS.with(|slots| slots.start(&[#(Store::#changes),*], #data, &[#(&#codes),*], &[#(#parts),*]))
            }
        }
    }
}
