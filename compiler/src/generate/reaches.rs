//! What each block and procedure can reach by name, for the runtime to judge its purity by.
//!
//! ```text
//! static REACH__0: Reach = Reach { is_impure: false, is_worldly: false, variables: &[(slot, RULES_SLOT)] };
//! ```

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::Generator;
use crate::analyse::{Reach, Reaches, Variable};

impl Generator<'_> {
    /// A reference to the reach that `pick` finds, if the program needs its reaches.
    pub(super) fn reach(&self, pick: impl FnOnce(&Reaches) -> Reach) -> TokenStream {
        match self.program.reaches.as_ref().map(pick) {
            None | Some(Reach { is_impure: true, is_worldly: true, .. }) => quote!(&rt::Reach::ANYTHING),
            Some(reach) if reach == Reach::default() => quote!(&rt::Reach::NOTHING),
            Some(reach) => {
                let name = format_ident!("REACH__{}", self.reaches.borrow_mut().insert_full(reach).0);
                quote!(&#name)
            }
        }
    }

    /// The reaches that have been referred to.
    pub(super) fn reach_items(&self) -> TokenStream {
        let variable = |variable: &Variable| match variable {
            Variable::Global(global) => {
                let slot = &self.global_names[global];
                quote!((slot, #slot))
            }
            Variable::Cell(number) => {
                let number = Literal::usize_unsuffixed(*number);
                quote!((library::cell_content, #number))
            }
        };
        let item = |(index, Reach { is_impure, is_worldly, variables }): (usize, &Reach)| {
            let (name, variables) = (format_ident!("REACH__{index}"), variables.iter().map(variable));
            quote! {
                static #name: rt::Reach =
                    rt::Reach { is_impure: #is_impure, is_worldly: #is_worldly, variables: &[#(#variables),*] };
            }
        };
        self.reaches.borrow().iter().enumerate().map(item).collect()
    }
}
