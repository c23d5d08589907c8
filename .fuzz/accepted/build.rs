//! Compiles inputs of the `compiler` target to modules, each named after its mode and its input.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use ranked_compiler::embed::{Body, compile_expression};
use ranked_compiler::expand::Mode;
use ranked_compiler::files::translate;
use ranked_compiler::{Options, Output, Stage, compile_file};

const CORPUS: &str = "../corpus/compiler";
/// How many programs are taken. The fuzzer names its inputs by their hashes, so the first are a fair sample.
const SAMPLE: usize = 400;
/// The shortest that is worth taking, in bytes.
const SHORTEST: usize = 40;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={CORPUS}");
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    let mut inputs = fs::read_dir(CORPUS)?.collect::<Result<Vec<_>, _>>()?;
    inputs.sort_by_key(fs::DirEntry::file_name);
    let accepted = inputs.iter().filter_map(|input| {
        let text = fs::read_to_string(input.path()).ok().filter(|text| text.len() >= SHORTEST)?;
        Some((input.file_name().into_string().ok()?.replace('-', "_"), executable(&text, Mode::Run)?, text))
    });
    let (mut programs, mut counts) = (String::new(), [0; 4]);
    for (name, run, text) in accepted.take(SAMPLE) {
        let model = folder.join("model.rks");
        fs::write(&model, format!("{text}\n(provide (all-defined-out))"))?;
        let library = compile_file(&model).ok().map(|()| fs::read_to_string(model.with_extension("rs")));
        let expression =
            compile_expression(&Body::new("main.rks".into(), text.clone(), vec!["x".into()])).ok();
        let modules = [
            ("run", Some(run)),
            ("test", executable(&text, Mode::Test)),
            ("library", library.transpose()?),
            ("expression", expression.map(|getter| format!("fn call() {{ let _ = {getter}; }}"))),
        ];
        for ((mode, rust), count) in modules.into_iter().zip(&mut counts) {
            let Some(rust) = rust else { continue };
            fs::write(folder.join(format!("{mode}_{name}.rs")), rust)?;
            programs += &format!("mod {mode}_{name};\n");
            *count += 1;
        }
    }
    println!("cargo::warning=programs to run, to test, as libraries and as expressions: {counts:?}");
    Ok(fs::write(folder.join("programs.rs"), programs)?)
}

fn executable(text: &str, mode: Mode) -> Option<String> {
    let options = Options { mode, optimise: true, explain: false, emit: Stage::Rust };
    let translated = translate("main.rks".into(), text.into(), &options, |output, _| match output {
        Output::Rust(module) => Ok(module.to_source()),
        Output::Listing(_) => unreachable!("the last stage gives Rust"),
    });
    translated.ok().map(|(rust, _)| rust)
}
