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

use std::collections::HashSet;
use std::path::{Path, PathBuf};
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
    let folder = env::var_os("OUT_DIR")
        .ok_or_else(|| BuildError("OUT_DIR is not set: call this from build.rs".into()))?;
    println!("cargo::rerun-if-changed={}", path.display());
    let main = SourceFile::read(path.to_owned()).map_err(|error| BuildError::io("read", path, &error))?;
    let (rust, required) =
        translate(path.display().to_string(), main.text, Mode::Library, |module, sources| {
            Ok(format_rust(library(module, sources)?))
        })
        .map_err(|refusal| BuildError(refusal.to_string()))?;
    for file in required {
        println!("cargo::rerun-if-changed={}", file.path.display());
    }
    let target = PathBuf::from(folder).join(path.file_name().unwrap_or_default()).with_extension("rs");
    fs::write(&target, rust).map_err(|error| BuildError::io("write", &target, &error))
}

/// Compiles definitions and one expression to the text of a Rust expression: the getter of a
/// procedure with these `parameters`. This is for `ranked!`.
pub fn compile_expression(path: String, text: String, parameters: Vec<String>) -> Result<String, Refusal> {
    let (module, required) = translate(path, text, Mode::Expression { parameters }, |module, _| {
        Ok(private_module(module).to_string())
    })?;
    // Including a file is how a macro tells cargo that it was read.
    let paths = required.iter().filter_map(|file| Some(file.path.canonicalize().ok()?.to_str()?.to_owned()));
    let tracking = quote!(#(const _: &[u8] = ::core::include_bytes!(#paths);)*);
    Ok(format!("{{ {module} {tracking} compiled::EXPORTS[0] }}"))
}

/// The positions of the `parameters` that a valid expression never refers to. A splice inside quoted
/// data or a pattern is one, and would otherwise be misread in silence.
pub fn unused_parameters(path: String, text: String, parameters: Vec<String>) -> Vec<usize> {
    let mut sources = Sources::default();
    let main = sources.add(path, text, false);
    on_large_stack(|| {
        let mode = Mode::Expression { parameters };
        let program = expand::program(main, &mut sources, &mut FileLoader::default(), mode).ok()?;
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
    mode: Mode,
    finish: impl FnOnce(&Module, &Sources) -> Result<String, Vec<Diagnostic>>,
) -> Result<(String, Vec<SourceFile>), Refusal> {
    files::translate(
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

/// The module, with its getters in order. Lints are for code that people write.
fn private_module(module: &Module) -> TokenStream {
    let items = &module.items;
    let getters = module.exports.iter().map(|export| &export.getter);
    quote! {
        #[allow(warnings, unused, nonstandard_style, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
        mod compiled {
            #items
            pub(super) const EXPORTS: &[::ranked_runtime::host::Getter] = &[#(#getters),*];
        }
    }
}

fn library(module: &Module, sources: &Sources) -> Result<TokenStream, Vec<Diagnostic>> {
    let mut items = private_module(module);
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
