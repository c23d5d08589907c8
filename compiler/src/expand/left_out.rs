//! The parts of Racket that Ranked Scheme leaves out, so that a use of one gets an error that says so.

use super::Result;
use crate::diagnostic::Diagnostic;
use crate::source::Span;

struct Feature {
    /// What it is called.
    title: &'static str,
    /// The names that belong to it, separated by spaces.
    names: &'static str,
    /// The libraries that belong to it, likewise.
    libraries: &'static str,
    hint: &'static str,
}

const PROCEDURAL_MACROS: Feature = Feature {
    title: "procedural macros (`syntax-case`)",
    names: "syntax-case syntax-case* syntax-parse syntax quasisyntax with-syntax datum->syntax syntax->datum \
            syntax-e begin-for-syntax define-for-syntax define-syntaxes define-syntax-parser syntax-id-rules \
            define-syntax-parse-rule define-simple-macro define-syntax-parameter syntax-parameterize \
            define-match-expander define-macro defmacro",
    libraries: "syntax/parse syntax/parse/define racket/syntax racket/stxparam compatibility/defmacro",
    hint: "write the macro with `syntax-rules` or `define-syntax-rule`",
};

const FEATURES: &[Feature] = &[
    PROCEDURAL_MACROS,
    Feature {
        title: "`eval` and namespaces",
        names: "eval eval-syntax load dynamic-require make-base-namespace make-base-empty-namespace \
                current-namespace define-namespace-anchor namespace-anchor->namespace namespace-require",
        libraries: "racket/sandbox racket/load",
        hint: "a program is compiled as a whole; interpret the data with `match`",
    },
    Feature {
        title: "classes",
        names: "class class* interface mixin new send send* send/apply make-object instantiate object% is-a? \
                get-field set-field! define/public define/private define/override super-new",
        libraries: "racket/class",
        hint: "use a `struct` and procedures",
    },
    Feature {
        title: "units",
        names: "unit define-unit define-signature compound-unit invoke-unit define-values/invoke-unit",
        libraries: "racket/unit",
        hint: "use files, with `require` and `provide`",
    },
    Feature {
        title: "threads",
        names: "thread thread-wait thread-send thread-receive kill-thread current-thread make-channel \
                channel-put channel-get make-semaphore semaphore-wait semaphore-post sync sync/timeout \
                future touch place",
        libraries: "racket/future racket/place racket/async-channel racket/engine",
        hint: "a program runs on one thread",
    },
    Feature {
        title: "complex numbers",
        names: "make-rectangular make-polar real-part imag-part angle magnitude conjugate",
        libraries: "",
        hint: "keep the two parts in a pair or a `struct`",
    },
    Feature {
        title: "the rarer contracts",
        names: "define-struct/contract struct/contract with-contract contract ->i ->d case-> struct/c struct/dc \
                parameter/c sequence/c stream/c promise/c flat-rec-contract make-contract make-flat-contract",
        libraries: "",
        hint: "use `->`, `->*` or a predicate, with `define/contract` or `contract-out`",
    },
    Feature {
        title: "re-entrant and delimited continuations",
        names: "shift reset call-with-composable-continuation call-with-continuation-prompt \
                abort-current-continuation with-continuation-mark generator in-generator",
        libraries: "racket/control racket/generator",
        hint: "a continuation can only escape, as with `let/ec`; for values on demand, use a stream",
    },
    Feature {
        title: "mutable pairs",
        names: "set-car! set-cdr! mcons mcar mcdr set-mcar! set-mcdr! mlist",
        libraries: "racket/mpair compatibility/mlist",
        hint: "use a box, a vector or a `struct` with `#:mutable`",
    },
    Feature {
        title: "textual inclusion",
        names: "include include/reader local-require",
        libraries: "racket/include",
        hint: "use `provide` in the other file, and `require` at the top level of this one",
    },
    Feature {
        title: "loggers",
        names: "define-logger make-logger log-debug log-info log-warning log-error log-fatal",
        libraries: "racket/logging",
        hint: "write to standard error with `eprintf`",
    },
    Feature {
        title: "generic interfaces",
        names: "define-generics define/generic",
        libraries: "racket/generic",
        hint: "dispatch with `match` or `cond`",
    },
];

/// The libraries whose names are built in, besides the general ones under `racket/`.
const LIBRARIES: &str = "racket scheme scheme/base json rackunit rackunit/text-ui srfi/1 ranked-programming";

/// The libraries under `racket/` that reach outside the language.
const PLATFORM: &str =
    "racket/gui racket/gui/base racket/draw racket/tcp racket/udp racket/system racket/trace";

fn lists(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|listed| listed == word)
}

impl Feature {
    fn error(&self, subject: &str, span: Span) -> Diagnostic {
        Diagnostic::new(span, format!("{subject} is not supported: Ranked Scheme leaves out {}", self.title))
            .with_hint(self.hint)
    }
}

/// The error for a macro that is not made of rules.
pub fn procedural_macro(span: Span) -> Diagnostic {
    PROCEDURAL_MACROS.error("this macro", span)
}

/// The error for an unbound `name`, if it belongs to a feature that is left out.
pub fn feature(name: &str, span: Span) -> Option<Diagnostic> {
    let name_in_table = if is_complex(name) { "make-rectangular" } else { name };
    let feature = FEATURES.iter().find(|feature| lists(feature.names, name_in_table))?;
    Some(feature.error(&format!("`{name}`"), span))
}

/// Whether Racket would read `name` as a number such as `1+2i`.
fn is_complex(name: &str) -> bool {
    let is_real = |text: &str| ranked_runtime::number::parse(text, 10).is_some();
    let parts = name.strip_suffix('i').and_then(|name| name.rsplit_once(['+', '-']));
    parts.is_some_and(|parts| <[&str; 2]>::from(parts).iter().all(|part| part.is_empty() || is_real(part)))
}

/// Accepts a library whose names are built in.
pub fn check_library(name: &str, span: Span) -> Result<()> {
    if let Some(feature) = FEATURES.iter().find(|feature| lists(feature.libraries, name)) {
        return Err(feature.error(&format!("the library `{name}`"), span));
    }
    let is_general =
        (name.starts_with("racket/") || name.starts_with("ranked-programming/")) && !lists(PLATFORM, name);
    if is_general || lists(LIBRARIES, name) {
        return Ok(());
    }
    Err(Diagnostic::new(span, format!("the library `{name}` is not available")).with_hint(
        "`racket`, `json`, `rackunit` and `ranked-programming` are built in; a file is required by its path in quotes",
    ))
}
