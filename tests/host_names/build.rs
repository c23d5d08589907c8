//! Writes the awkward programs, as calls of `ranked!` and as a model in an awkward folder.

mod awkward;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use awkward::TEXTS;

/// The names that the model provides, each of which is also the name of its parameter.
const PROVIDED: &str = "self main type gen compiled None M0 1st café µ s\u{441}ope ǅ c*/d e\nf i\"j";

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let names = awkward::names();
    let [variables, functions] = [false, true].map(|as_functions| awkward::program(&names, as_functions));
    let expected: Vec<_> = names.iter().map(String::as_str).chain(TEXTS).collect();
    fs::write(
        out.join("calls.rs"),
        format!("([ranked!({variables:?}), ranked!({functions:?})], {expected:?})"),
    )?;

    let comment = TEXTS[..4].concat();
    let definitions = PROVIDED.split(' ').map(|name| {
        format!("(provide |{name}|)\n; {comment}\n(define (|{name}| |{name}|) (list '|{name}| |{name}|))\n")
    });
    let folder = out.join(if cfg!(unix) { TEXTS[..4].concat() } else { "caf\u{e9} '".to_owned() });
    fs::create_dir_all(&folder)?;
    let path = folder.join("model.rks");
    fs::write(&path, definitions.collect::<String>() + "(provide fail) (define (fail) (car 0))")?;
    Ok(ranked_compiler::compile_file(path)?)
}
