//! Models inside Rust crates: the call for `build.rs`, and the compiler's half of `ranked!`.
//!
//! Both wrap the same generated items in a private module. For `(provide likely-faults)`:
//!
//! ```text
//! mod compiled { … }
//!
//! /// Calls `likely-faults` in `models/pump.rks`.
//! pub fn likely_faults<M0>(readings: impl IntoValue<M0>) -> Result<Ranking, Error> {
//!     ranked_runtime::host::enter(compiled::EXPORTS[0], Some([readings.into_value()]))
//! }
//! ```

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{env, fmt, fs};

use heck::ToSnakeCase;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use ranked_runtime::stack::on_large_stack;

use crate::ast::Kind;
use crate::diagnostic::Diagnostic;
use crate::expand::{self, Mode};
use crate::files::{self, FileLoader, Refusal, SourceFile};
use crate::source::Sources;
use crate::{Export, Module, Options, Output, Stage, format_rust};

/// Compiles a model to `$OUT_DIR/NAME.rs`, where `NAME` is the file's name without its ending.
/// Call it from `build.rs`; cargo runs that again when the model or a file that it requires changes.
///
/// Each provided name becomes a `pub fn` in snake case, which returns a `ranked_runtime::Ranking`.
///
/// ```no_run
/// fn main() -> Result<(), ranked_compiler::BuildError> {
///     ranked_compiler::compile_file("models/pump.rks")
/// }
/// ```
pub fn compile_file(path: impl AsRef<Path>) -> Result<(), BuildError> {
    let path = path.as_ref();
    compile_file_as(path, &path.file_stem().unwrap_or_default().to_string_lossy())
}

/// Like [`compile_file`], but writes `$OUT_DIR/NAME.rs` for the `name` that is given. This keeps
/// apart two models whose files have one name.
pub fn compile_file_as(path: impl AsRef<Path>, name: &str) -> Result<(), BuildError> {
    let path = path.as_ref();
    let folder = env::var_os("OUT_DIR")
        .ok_or_else(|| BuildError("OUT_DIR is not set: call this from build.rs".into()))?;
    println!("cargo::rerun-if-changed={}", path.display());
    let main = SourceFile::read(path.to_owned()).map_err(|error| BuildError::io("read", path, &error))?;
    reserve(name, path)?;
    let finish = |module: &Module, sources: &Sources| Ok(format_rust(library(module, sources)?));
    let (rust, required) =
        translate(path.display().to_string(), main.text, FileLoader::default(), Mode::Library, finish)
            .map_err(|refusal| BuildError(refusal.to_string()))?;
    for file in required {
        println!("cargo::rerun-if-changed={}", file.path.display());
    }
    let target = PathBuf::from(folder).join(format!("{name}.rs"));
    fs::write(&target, rust).map_err(|error| BuildError::io("write", &target, &error))
}

/// Fails if this build script has compiled another model under `name`.
fn reserve(name: &str, path: &Path) -> Result<(), BuildError> {
    static WRITTEN: Mutex<BTreeMap<String, PathBuf>> = Mutex::new(BTreeMap::new());
    let mut written = WRITTEN.lock().unwrap_or_else(PoisonError::into_inner);
    let first = written.entry(name.to_owned()).or_insert_with(|| path.to_owned());
    if first.canonicalize().ok() == path.canonicalize().ok() {
        return Ok(());
    }
    Err(BuildError(format!(
        "{} and {} would both be compiled to {name}.rs: give one another name, with `compile_file_as`",
        first.display(),
        path.display()
    )))
}

/// The body of a `ranked!`: definitions and one expression.
pub struct Body {
    /// What messages call the Rust file.
    pub path: String,
    /// Where that file is, which differs under `--remap-path-prefix`.
    pub real_path: PathBuf,
    /// The Scheme.
    pub text: String,
    /// The variables that stand for Rust values.
    pub parameters: Vec<String>,
}

impl Body {
    /// A body in the file at `path`, which really is there.
    pub fn new(path: String, text: String, parameters: Vec<String>) -> Self {
        Self { real_path: path.clone().into(), path, text, parameters }
    }

    fn loader(&self) -> FileLoader {
        FileLoader::remapped(self.path.clone(), self.real_path.clone())
    }

    fn mode(&self) -> Mode {
        Mode::Expression { parameters: self.parameters.clone() }
    }
}

/// Compiles `body` to the text of a Rust expression: the getter of a procedure with its parameters.
pub fn compile_expression(body: &Body) -> Result<String, Refusal> {
    let finish = |module: &Module, _: &Sources| Ok(private_module(module).to_string());
    let (module, required) =
        translate(body.path.clone(), body.text.clone(), body.loader(), body.mode(), finish)?;
    // Including a file is how a macro tells cargo that it was read.
    let paths = required.iter().filter_map(|file| Some(file.path.canonicalize().ok()?.to_str()?.to_owned()));
    let tracking = quote!(#(const _: &[u8] = ::core::include_bytes!(#paths);)*);
    Ok(format!("{{ {module} {tracking} compiled::EXPORTS[0] }}"))
}

/// The positions of the parameters that a valid expression never refers to. A splice inside quoted
/// data or a pattern is one, and would otherwise be misread in silence.
pub fn unused_parameters(body: &Body) -> Vec<usize> {
    let mut sources = Sources::default();
    let main = sources.add(body.path.clone(), body.text.clone(), false);
    on_large_stack(|| {
        let program = expand::program(main, &mut sources, &mut body.loader(), body.mode()).ok()?;
        let Kind::Lambda(procedure) = &program.items.last()?.expr().kind else { return None };
        let clause = procedure.clauses.first()?;
        let (mut used, mut pending) = (HashSet::new(), vec![&clause.body]);
        while let Some(expr) = pending.pop() {
            if let Kind::Var(var) = expr.kind {
                used.insert(var);
            }
            expr.each_child(|child| pending.push(child));
        }
        Some((0..clause.parameters.len()).filter(|&at| !used.contains(&clause.parameters[at])).collect())
    })
    .unwrap_or_default()
}

fn translate(
    path: String,
    text: String,
    loader: FileLoader,
    mode: Mode,
    finish: impl FnOnce(&Module, &Sources) -> Result<String, Vec<Diagnostic>>,
) -> Result<(String, Vec<SourceFile>), Refusal> {
    files::translate_with(
        loader,
        path,
        text,
        &Options { mode, optimise: true, explain: false, emit: Stage::Rust },
        |output, sources| match output {
            Output::Rust(module) => finish(&module, sources),
            Output::Listing(_) => unreachable!("the last stage makes Rust"),
        },
    )
}

/// Why [`compile_file`] failed. Its `Debug` form is the message too, since that is what `main` prints.
pub struct BuildError(String);

impl BuildError {
    fn io(verb: &str, path: &Path, error: &std::io::Error) -> Self {
        Self(format!("cannot {verb} {}: {error}", path.display()))
    }
}

impl fmt::Display for BuildError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.0.trim_start_matches("error: "))
    }
}

impl fmt::Debug for BuildError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl std::error::Error for BuildError {}

/// The module, with its getters in order. Some of clippy's lints look even into the output of a macro.
fn private_module(module: &Module) -> TokenStream {
    let items = &module.items;
    let getters = module.exports.iter().map(|export| &export.getter);
    quote! {
        #[allow(clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
        mod compiled {
            #items
            pub(super) const EXPORTS: &[::ranked_runtime::host::Getter] = &[#(#getters),*];
        }
    }
}

fn library(module: &Module, sources: &Sources) -> Result<TokenStream, Vec<Diagnostic>> {
    // Lints are for code that people write. To allow a group of rustc's would clash with a crate that forbids a member.
    let mut items = quote! {
        #[allow(warnings, non_snake_case, non_upper_case_globals, unused_assignments, unused_mut)]
    };
    items.extend(private_module(module));
    let mut taken = HashSet::new();
    let mut mistakes = Vec::new();
    for (index, export) in module.exports.iter().enumerate() {
        let problem = match rust_name(&export.name) {
            Some(name) if taken.insert(name.clone()) => {
                items.extend(function(&name, index, export, sources));
                continue;
            }
            Some(name) => format!("`{}` would be a second Rust function called `{name}`", export.name),
            None => format!("`{}` has no spelling in Rust", export.name),
        };
        let hint =
            format!("provide it under another name: (provide (rename-out [{} new-name]))", export.name);
        mistakes.push(Diagnostic::new(export.span, problem).with_hint(hint));
    }
    if mistakes.is_empty() { Ok(items) } else { Err(mistakes) }
}

fn function(name: &Ident, index: usize, export: &Export, sources: &Sources) -> TokenStream {
    let names = parameter_names(export.parameters.as_deref().unwrap_or_default());
    let markers: Vec<_> = (0..names.len()).map(|position| format_ident!("M{position}")).collect();
    let (verb, arguments) = match export.parameters {
        Some(_) => ("Calls", quote!(Some([#(::ranked_runtime::IntoValue::into_value(#names)),*]))),
        None => ("The value of", quote!(None::<[_; 0]>)),
    };
    let summary = format!(" {verb} `{}` in `{}`.", export.name, sources[export.span.file].path);
    let comment = comment_above(export, sources);
    let documentation =
        comment.iter().map(String::as_str).chain(comment.first().map(|_| "")).chain([&*summary]).map(visible);
    let index = Literal::usize_unsuffixed(index);
    quote! {
        #(#[doc = #documentation])*
        #[allow(dead_code, rustdoc::all, clippy::all, clippy::pedantic, clippy::nursery)]
        pub fn #name<#(#markers),*>(
            #(#names: impl ::ranked_runtime::IntoValue<#markers>),*
        ) -> ::core::result::Result<::ranked_runtime::Ranking, ::ranked_runtime::Error> {
            ::ranked_runtime::host::enter(compiled::EXPORTS[#index], #arguments)
        }
    }
}

/// The comment on the lines just above a definition, with nothing that rustdoc would run as a test.
fn comment_above(export: &Export, sources: &Sources) -> Vec<String> {
    let plain = |line: &str| format!(" {}", line.replace("```", "").replace("~~~", ""));
    sources.comment_above(export.span).into_iter().map(plain).collect()
}

/// `text` with its control characters escaped. In a doc comment, rustc refuses some of them.
fn visible(text: &str) -> String {
    let is_control =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|c| if is_control(c) { c.escape_default().to_string() } else { c.into() }).collect()
}

/// The model's own names, if all of them stay distinct in Rust.
fn parameter_names(parameters: &[String]) -> Vec<Ident> {
    let names: Vec<_> = parameters.iter().filter_map(|name| rust_name(name)).collect();
    if names.iter().collect::<HashSet<_>>().len() == parameters.len() {
        return names;
    }
    (1..=parameters.len()).map(|position| format_ident!("argument_{position}")).collect()
}

/// `stuck?` is `is_stuck`, `list->path` is `list_to_path`, and `type` is `type_`.
fn rust_name(name: &str) -> Option<Ident> {
    let words = name.strip_suffix('?').map_or_else(|| name.to_owned(), |stem| format!("is-{stem}"));
    let snake = words.replace("is-is-", "is-").replace("->", "-to-").to_snake_case();
    let spellings = [snake.clone(), format!("{snake}_"), format!("_{snake}")];
    spellings.iter().filter(|&spelling| spelling != "gen").find_map(|spelling| syn::parse_str(spelling).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn model(name: &str) -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples").join(name)
    }

    #[test]
    fn two_models_cannot_have_one_name() {
        reserve("model", &model("door.rks")).unwrap();
        reserve("model", &model("pump/../door.rks")).unwrap();
        reserve("other", &model("urn.rks")).unwrap();
        let message = reserve("model", &model("urn.rks")).unwrap_err().to_string();
        assert!(message.contains("door.rks and ") && message.contains("`compile_file_as`"), "{message}");
    }

    #[test]
    fn a_remapped_file_finds_what_it_requires_and_keeps_its_path_to_itself() {
        let text = r#"(require "../models/pump.rks") 1"#;
        let body = Body::new("/remapped/src/lib.rs".to_owned(), text.to_owned(), Vec::new());
        let rust = compile_expression(&Body { real_path: model("pump/src/lib.rs"), ..body }).unwrap();
        assert!(rust.contains(r#"path : "/remapped/src/../models/"#), "{rust}");
        assert!(!rust.contains(&format!("path : \"{}", env!("CARGO_MANIFEST_DIR"))), "{rust}");
    }
}
