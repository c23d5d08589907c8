//! Any name, string or file name stays a name or text, through `ranked!` and through `build.rs`.
#![deny(warnings)]
#![forbid(unused_must_use)]
#![allow(uncommon_codepoints, mixed_script_confusables, reason = "the model provides such names")]

use ranked_macros::ranked;
use ranked_runtime::{Error, Ranking, Symbol};

mod model {
    include!(concat!(env!("OUT_DIR"), "/model.rs"));
}

#[test]
fn the_string_form_keeps_them() -> Result<(), Error> {
    let (rankings, expected) = include!(concat!(env!("OUT_DIR"), "/calls.rs"));
    for ranking in rankings {
        assert_eq!(ranking.best::<Vec<String>>()?, [expected]);
    }
    Ok(())
}

#[test]
fn the_token_form_keeps_them() -> Result<(), Error> {
    let main = "\"*/\\";
    let ranking = ranked! {
        (define (fn self Self _ crate r#mod) (list self Self _ crate r#mod))
        (fn {main} "\"" "\\" "\x1b{}" (symbol->string (quote super)))
    };
    assert_eq!(ranking.best::<Vec<String>>()?, [[main, "\"", "\\", "\x1b{}", "super"]]);
    Ok(())
}

#[test]
fn provided_names_become_functions() -> Result<(), Error> {
    let name = |ranking: Ranking| Ok::<_, Error>(ranking.best::<(Symbol, i64)>()?[0].0.0.clone());
    assert_eq!(name(model::self_(1)?)?, "self");
    assert_eq!(name(model::main(1)?)?, "main");
    assert_eq!(name(model::compiled(1)?)?, "compiled");
    assert_eq!(name(model::e_f(1)?)?, "e\nf");
    Ok(())
}

#[test]
fn an_error_names_its_file() {
    let error = model::fail().and_then(|ranking| ranking.best::<i64>()).unwrap_err().to_string();
    assert!(error.contains('\'') && error.contains("model.rks:"), "{error}");
}
