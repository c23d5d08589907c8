//! Deals the items of a large program into modules, which rustc optimises side by side.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

/// About the most expressions in one module. Inlining does not cross modules, so they are not small.
const MODULE_SIZE: usize = 1500;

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
