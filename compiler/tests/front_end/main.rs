//! The reader and the expander. Each snapshot shows a program above its expansion or its errors.

mod errors;
mod expansions;
mod prelude;
mod scale;

use std::io;

use ranked_compiler::expand::{self, Loaded, Loader, Mode};
use ranked_compiler::source::Sources;
use ranked_runtime::stack::on_large_stack;

/// The path and the text of each file. The first is the main one.
struct Files<'a>(&'a [(&'a str, &'a str)]);

impl Loader for Files<'_> {
    fn load(&mut self, _from: &str, request: &str) -> io::Result<Loaded> {
        let (path, text) = self.0.iter().find(|(path, _)| *path == request).ok_or(io::ErrorKind::NotFound)?;
        Ok(Loaded { path: (*path).to_owned(), text: (*text).to_owned() })
    }
}

/// The printed program, or the rendered errors.
fn expand_files(files: &[(&str, &str)], mode: Mode) -> Result<String, String> {
    on_large_stack(|| {
        let mut sources = Sources::default();
        let main = sources.add(files[0].0.to_owned(), files[0].1.to_owned(), false);
        let program = expand::program(main, &mut sources, &mut Files(files), mode);
        program.map(|program| program.to_string()).map_err(|errors| {
            errors.iter().map(|error| error.render(&sources, false) + "\n").collect::<Vec<_>>().join("\n")
        })
    })
}

fn expand(text: &str) -> Result<String, String> {
    expand_files(&[("main.rks", text)], Mode::Library)
}

/// The files, and then what came of them.
fn beside(files: &[(&str, &str)], output: &str) -> String {
    let sources: Vec<_> =
        files.iter().map(|(path, text)| format!("----- {path}\n{}\n", text.trim())).collect();
    format!("{}\n----- result\n{output}", sources.join("\n"))
}

/// Declares a snapshot test for each program. `$outcome` picks the expansion or the errors.
macro_rules! snapshots {
    ($outcome:ident; $($name:ident $(in $mode:expr)? => $text:literal $(, $path:literal: $other:literal)*;)*) => {$(
        #[test]
        fn $name() {
            let files = [("main.rks", $text) $(, ($path, $other))*];
            let mode = [$($mode,)? ranked_compiler::expand::Mode::Library][0].clone();
            let snapshot = crate::beside(&files, &crate::expand_files(&files, mode).$outcome());
            insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, {
                insta::assert_snapshot!(snapshot);
            });
        }
    )*};
}
use snapshots;
