//! Programs whose names and strings would be trouble if they reached Rust as they are.

use std::collections::BTreeSet;

/// Rust's keywords, and other words that mean something to it.
const RUST: &str = "_ __ Self abstract as async await become box break const continue crate do dyn else enum extern \
    false final fn for gen if impl in let loop macro macro_rules match mod move mut override priv pub raw ref return \
    safe self static struct super trait true try type typeof union unsafe unsized use virtual where while yield \
    main core std drop Some None Ok Err Box Vec u32 usize bool str r#fn 1st a-b a_b A-B a? is-a";

/// Text that ends a literal or a comment, that rustc lints against, or that it would normalise.
pub const TEXTS: [&str; 20] = [
    "\"",
    "\"#",
    "'",
    "\\",
    "\\u{41}",
    "a\nb",
    "a\rb",
    "a\tb\u{1b}",
    "*/",
    "/*",
    "//!",
    "{}{0}",
    "```",
    "a\u{202e}b\u{2066}",
    "\u{200b}\u{200f}\u{2028}\u{85}",
    "\u{feff}",
    "caf\u{e9}",
    "cafe\u{301}",
    "s\u{441}ope\u{1c3}",
    "\u{1f600}",
];

/// A macro that binds the names as variables, around code of every kind that the compiler generates.
/// Its value is the list of the names.
const EXERCISE: &str = "
(define-syntax-rule (exercise* name ...)
  (let ()
    (struct point (x [y #:mutable]) #:transparent)
    (define count 0)
    (define-random (coin i) (nrm 0 exc 1))
    (define (walk n) (if (= n 0) '() (rlet* ([rest (walk (- n 1))] [x (coin n)]) (cons x rest))))
    (define (bounce f . more) (if (null? more) (f) (apply bounce f (cdr more))))
    (define (run name ...)
      (let spin ([i 0] [total 0.5])
        (set! count (+ count 1))
        (if (< i 2)
            (spin (+ i 1) (* total (point-x (point i #\\a))))
            (let ([known (observe (lambda (l) (equal? (car l) 1)) (limit 3 (cut 2 (walk 2))))])
              (car (best (rlet ([l known] [v (either-of '(1 2))]) (bounce (lambda () (list name ...)) l v))))))))
    (apply run (map symbol->string '(name ...)))))
(define-syntax-rule (define-function* name)
  (define (name n) (if (zero? n) (symbol->string 'name) (car (map name (list (- n 1)))))))
(define-syntax-rule (functions* name ...) (let () (define-function* name) ... (list (name 1) ...)))
";

/// The awkward names, and every word of the Rust that the compiler generates.
pub fn names() -> Vec<String> {
    let rust = ranked_compiler::embed::compile_expression(&ranked_compiler::embed::Body::new(
        "".into(),
        format!("{EXERCISE}(exercise* a)"),
        vec![],
    ));
    let rust = rust.expect("the exercise compiles");
    let code =
        rust.split('"').step_by(2).flat_map(|code| code.split(|c: char| c != '_' && !c.is_alphanumeric()));
    let stems =
        code.filter(|word| word.starts_with(char::is_alphabetic) && !word.ends_with(char::is_numeric));
    let names: BTreeSet<_> = stems.chain(RUST.split(' ')).chain(TEXTS).collect();
    names.into_iter().map(str::to_owned).collect()
}

/// A program whose last form gives `names` and then [`TEXTS`], as a list of strings. Each name is that
/// of a variable, or else of a function.
pub fn program(names: &[String], as_functions: bool) -> String {
    let names: Vec<_> = names.iter().map(|name| format!("|{name}|")).collect();
    let strings = TEXTS.map(|text| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")));
    let (names, strings) = (names.join(" "), strings.join(" "));
    let list = match as_functions {
        true => format!("(begin (exercise* a) (functions* {names}))"),
        false => format!("(exercise* {names})"),
    };
    format!("{EXERCISE}(append {list} (list {strings}))")
}
