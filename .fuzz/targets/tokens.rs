//! The readers of `ranked!`: any Rust tokens give a model or a mistake, each diagnostic finds its
//! tokens, and a model that is accepted is the Scheme that was written.
//!
//! Only rustc can make real tokens, so the macro's own modules are compiled here over `proc_macro2`.
#![no_main]

extern crate proc_macro2 as proc_macro;

#[expect(dead_code, reason = "some fields are only for the macro's output")]
#[path = "../../ranked-macros/src/model.rs"]
mod model;
#[path = "../../ranked-macros/src/string_form.rs"]
mod string_form;
#[path = "../../ranked-macros/src/token_form.rs"]
mod token_form;

mod position {
    use proc_macro::Span;

    pub type Position = (usize, usize);

    pub fn start(span: Span) -> Position {
        (span.start().line, span.start().column + 1)
    }

    pub fn end(span: Span) -> Position {
        (span.end().line, span.end().column + 1)
    }
}

use proc_macro::{TokenStream, TokenTree};
use ranked_compiler::Stage;
use ranked_compiler::expand::Mode;

libfuzzer_sys::fuzz_target!(|text: &str| {
    // rustc does this to a file before it makes tokens.
    check(&text.replace("\r\n", "\n"));
    proc_macro::extra::invalidate_current_thread_spans();
});

fn check(text: &str) -> Option<()> {
    let call: Vec<_> = format!("{{ {text}\n}}").parse::<TokenStream>().ok()?.into_iter().collect();
    let [TokenTree::Group(call)] = &call[..] else { return None };
    let tokens: Vec<_> = call.stream().into_iter().collect();
    let (model, is_verbatim) = match string_form::read(&tokens) {
        Some(model) => (model.ok()?, false),
        None if token_form::lacks_positions(&tokens) => return None,
        None => (token_form::read(tokens, call.span()).ok()?, !text.contains("//") && !text.contains("/*")),
    };
    let read = |text| ranked_fuzz::compile(text, Mode::Run, Stage::Syntax);
    match read(&model.text) {
        Err(refusal) => assert!(!model.locate(&refusal).is_empty()),
        Ok(forms) if is_verbatim && model.splices.is_empty() => assert_eq!(Some(forms), read(text).ok()),
        Ok(_) => {}
    }
    Some(())
}
