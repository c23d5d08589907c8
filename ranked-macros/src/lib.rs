//! The [`ranked!`] macro: a Ranked Scheme model inside Rust.
//!
//! Tokens come in and become the text that the user wrote. The compiler that `rksc` uses turns that
//! into Rust, and each of its diagnostics goes out at the token that caused it.

mod model;
mod position;
mod string_form;
mod token_form;

use proc_macro::{Delimiter, Group, Ident, Literal, Punct, Spacing, Span, TokenStream, TokenTree};
use ranked_compiler::embed::{Body, compile_expression, unused_parameters};

use model::{Mistake, Model};

/// Compiles definitions, followed by one expression, to a `ranked_runtime::Ranking`.
///
/// ```
/// use ranked_macros::ranked;
///
/// let base = 10;
/// let ranking = ranked! { ($ + {base} (nrm 1 exc 2 5)) };
/// assert_eq!(ranking.rank_of(15)?, Some(2));
///
/// // The string form takes what Rust cannot lex, such as '() and #\a.
/// let ranking = ranked!(r#"(either-of (cons first '(#\b #\c)))"#, first = 'a');
/// assert_eq!(ranking.best::<char>()?.len(), 3);
/// # Ok::<(), ranked_runtime::Error>(())
/// ```
///
/// `{…}` is a Rust expression: anything that implements `ranked_runtime::IntoValue`, closures
/// included. Each is evaluated once, in order, before the model. Write the macro with braces, or
/// rustfmt will rewrite its body. The crate must also depend on `ranked-runtime`.
#[proc_macro]
pub fn ranked(input: TokenStream) -> TokenStream {
    // The compiler's tokens are then plain data: faster, and not tied to this thread.
    proc_macro2::fallback::force();
    let tokens: Vec<_> = input.into_iter().collect();
    let model = match string_form::read(&tokens) {
        Some(model) => model,
        None if token_form::lacks_positions(&tokens) => return unreadable(),
        None => token_form::read(tokens, Span::call_site()),
    };
    model.map_err(|mistake| vec![mistake]).and_then(expand).unwrap_or_else(refuse)
}

/// `::ranked_runtime::host::evaluate(ENTRY, [::ranked_runtime::host::Splice::new(SPLICE).convert(), …])`
fn expand(model: Model) -> Result<TokenStream, Vec<Mistake>> {
    let here = Span::call_site();
    let body = Body {
        path: here.file(),
        real_path: here.local_file().unwrap_or_else(|| here.file().into()),
        text: model.text.clone(),
        parameters: model.splices.iter().map(|splice| splice.name.clone()).collect(),
    };
    let entry = compile_expression(&body).map_err(|refusal| model.locate(&refusal))?;
    if !body.parameters.is_empty()
        && let Some(&unused) = unused_parameters(&body).first()
    {
        let message = "the model never uses this Rust value\n\
                       help: quoted data and patterns are not evaluated; in `construct-ranking`, write `,{…}`";
        return Err(vec![Mistake::at(model.splices[unused].span, message)]);
    }
    let splices = model.splices.into_iter().flat_map(|splice| {
        let mut call = path("ranked_runtime host Splice new", splice.span);
        call.extend([
            group(Delimiter::Parenthesis, splice.expression, splice.span),
            punct('.', Spacing::Alone),
            Ident::new("convert", splice.span).into(),
            group(Delimiter::Parenthesis, TokenStream::new(), splice.span),
            punct(',', Spacing::Alone),
        ]);
        call
    });
    let mut arguments: TokenStream = entry.parse().expect("the compiler generates valid tokens");
    arguments.extend([punct(',', Spacing::Alone), group(Delimiter::Bracket, splices.collect(), here)]);
    let mut call = path("ranked_runtime host evaluate", here);
    call.extend([group(Delimiter::Parenthesis, arguments, here)]);
    Ok(call)
}

/// A `compile_error!` at each mistake, in an expression that still has the right type.
fn refuse(mistakes: Vec<Mistake>) -> TokenStream {
    let mut block = TokenStream::new();
    for Mistake { first, last, message } in mistakes {
        // An error spans from the start of the macro's path to the end of its arguments.
        block.extend(path("core compile_error", first));
        let message = TokenTree::from(Literal::string(&message)).into();
        block.extend([punct('!', Spacing::Alone), group(Delimiter::Brace, message, last)]);
    }
    block.extend(unreadable());
    group(Delimiter::Brace, block, Span::call_site()).into()
}

/// A ranking whose every question fails. An editor sees the right type and no false error.
fn unreadable() -> TokenStream {
    let message = "ranked! cannot read tokens that have no positions: use the string form";
    let ranking = format!("::ranked_runtime::Ranking::from(::ranked_runtime::Error::new({message:?}))");
    ranking.parse().expect("this is an expression")
}

/// The absolute path with these names, placed at `span`.
fn path(names: &str, span: Span) -> TokenStream {
    let segment =
        |name| [punct(':', Spacing::Joint), punct(':', Spacing::Alone), Ident::new(name, span).into()];
    let placed = |mut token: TokenTree| {
        token.set_span(span);
        token
    };
    names.split(' ').flat_map(segment).map(placed).collect()
}

fn punct(character: char, spacing: Spacing) -> TokenTree {
    Punct::new(character, spacing).into()
}

fn group(delimiter: Delimiter, content: TokenStream, span: Span) -> TokenTree {
    let mut group = Group::new(delimiter, content);
    group.set_span(span);
    group.into()
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/embedding.md")]
struct Manual;
