//! What the fuzz targets share: running the compiler on one text, with no access to files.

use std::io;

use ranked_compiler::expand::{Loaded, Loader, Mode};
use ranked_compiler::files::Refusal;
use ranked_compiler::source::Sources;
use ranked_compiler::{Options, Output, Stage};
use ranked_runtime::stack::on_large_stack;

/// What `stage` makes of `text`. Rust has been parsed by syn, and a refusal has been rendered.
pub fn compile(text: &str, mode: Mode, stage: Stage) -> Result<String, Refusal> {
    let mut sources = Sources::default();
    let main = sources.add("main.rks".into(), text.into(), false);
    let options = Options { mode, optimise: true, explain: false, emit: stage };
    let compiled = on_large_stack(|| {
        ranked_compiler::compile(main, &mut sources, &mut OneModule, &options).map(|output| match output {
            Output::Listing(listing) => listing,
            Output::Rust(module) => module.to_source(),
        })
    });
    compiled.map_err(|diagnostics| {
        let refusal = Refusal { diagnostics, sources, main, required: Vec::new() };
        assert!(refusal.to_string().starts_with("error"), "a refusal says why");
        refusal
    })
}

/// A disk that holds `other.rks` and nothing else.
struct OneModule;

const MODULE: &str = "(provide coin twice (struct-out point))
    (struct point (x y) #:transparent)
    (define (coin #:rank [rank 1]) (nrm 'heads exc rank 'tails))
    (define-syntax-rule (twice e) (list e e))";

impl Loader for OneModule {
    fn load(&mut self, _: &str, request: &str) -> io::Result<Loaded> {
        match request {
            "other.rks" => Ok(Loaded { path: request.into(), text: MODULE.into() }),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }
}
