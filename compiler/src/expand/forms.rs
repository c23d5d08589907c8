//! The core forms: the syntax that the expander knows without the prelude.

use crate::diagnostic::Diagnostic;
use crate::source::Span;

macro_rules! forms {
    ($($form:ident $($name:literal)|+, $usage:literal, $documentation:literal;)*) => {
        /// A core form.
        #[derive(Clone, Copy, PartialEq)]
        pub enum Form { $($form),* }

        /// The declarations of the core forms, in the order of [`Form`].
        pub static FORMS: &[Declaration] = &[$(Declaration {
            form: Form::$form,
            names: &[$($name),+],
            usage: $usage,
            documentation: $documentation,
        }),*];
    };
}

/// What the manual and the error messages say of a core form.
pub struct Declaration {
    pub form: Form,
    pub names: &'static [&'static str],
    pub usage: &'static str,
    pub documentation: &'static str,
}

forms! {
    Define "define", "(define name value) or (define (name parameter ...) body ...+)",
        "Names a value or a procedure. The head may nest, for a procedure that returns a procedure.";
    DefineValues "define-values", "(define-values (name ...) expression)",
        "Names each of the values that the expression returns.";
    Lambda "lambda" | "λ", "(lambda (parameter ... . rest) body ...+)",
        "A procedure. A parameter is `name` or `[name default]`, either of which may follow a `#:keyword`.";
    CaseLambda "case-lambda", "(case-lambda [(name ... . rest) body ...+] ...)",
        "A procedure that runs the first clause to take its number of arguments.";
    If "if", "(if test then else)", "Evaluates `then` unless the test is `#f`, and `else` if it is.";
    Let "let", "(let ([name value] ...) body ...+) or (let loop ([name value] ...) body ...+)",
        "Binds the names in the body. The second form also binds `loop`, which runs the body again.";
    Letrec "letrec" | "letrec*", "(letrec ([name value] ...) body ...+)",
        "Binds the names in order, in the body and in all of the values.";
    LetValues "let-values", "(let-values ([(name ...) expression] ...) body ...+)",
        "Like `let`, for expressions that return any number of values.";
    Set "set!", "(set! name value)", "Changes a variable.";
    Begin "begin", "(begin form ...+)",
        "Evaluates the forms in order. Where a definition may stand, they may be definitions.";
    Quote "quote", "(quote datum)", "The datum itself, also written `'datum`.";
    Quasiquote "quasiquote", "(quasiquote datum)",
        "Like `quote`, but for the parts that are unquoted. Also written with a backquote.";
    Unquote "unquote", "(quasiquote (... (unquote expression) ...))",
        "Inside `quasiquote`, the value of the expression. Also written `,expression`.";
    UnquoteSplicing "unquote-splicing", "(quasiquote (... (unquote-splicing expression) ...))",
        "Inside `quasiquote`, the elements of a list. Also written `,@expression`.";
    DefineSyntax "define-syntax", "(define-syntax name (syntax-rules (literal ...) [pattern template] ...))",
        "Defines a hygienic macro.";
    DefineSyntaxRule "define-syntax-rule", "(define-syntax-rule (name . pattern) template)",
        "Defines a macro that has one rule.";
    LetSyntax "let-syntax", "(let-syntax ([name (syntax-rules ...)] ...) body ...+)",
        "Binds macros in the body.";
    SyntaxRules "syntax-rules", "(define-syntax name (syntax-rules (literal ...) [pattern template] ...))",
        "The rules of a macro. A use is replaced by the template of the first pattern that it matches.";
    Else "else", "(cond ... [else body ...+])", "Marks the last clause of `cond` or `case`.";
    Arrow "=>", "(cond [test => procedure] ...)", "Passes the value of a test to a procedure.";
    Wildcard "_", "(match value [_ body ...+])", "In a pattern, matches anything.";
    Equal "==", "(match value [(== expression) body ...+])", "In a pattern, matches what is `equal?` to a value.";
    CustomWrite "prop:custom-write", "(struct name (field ...) #:property prop:custom-write procedure)",
        "Gives a struct the procedure that prints it.";
    Ellipsis "...", "(syntax-rules () [(_ item ...) (list item ...)])",
        "In a pattern or a template, repeats what comes before it.";
    Require "require", "(require \"file.rks\" ...)",
        "Uses what other files provide. Takes `only-in`, `except-in`, `prefix-in`, `rename-in`, \
         `combine-in`, `file` and `submod`. The built-in libraries are accepted and never needed.";
    Provide "provide", "(provide name ...)",
        "Lets other files and Rust use the names. Takes `all-defined-out`, `all-from-out`, `rename-out`, \
         `except-out`, `prefix-out`, `combine-out`, `struct-out` and `contract-out`.";
    ModulePlus "module+", "(module+ name form ...)",
        "Adds to a submodule that sees the whole file. `rksc run` runs `main`, and `rksc test` runs `test`.";
    Module "module" | "module*", "(module name racket form ...)",
        "A submodule with a scope of its own, for `(require 'name)`. With `#f` for `racket`, it sees the file.";

    DefineInline "#%define-inline" | "define-inline", "(define-inline name (syntax-rules ...) value)",
        "Defines a variable whose calls are rewritten where one of the rules matches.";
    DefineChecked "#%define-checked", "(#%define-checked name original value)",
        "Like `define`, for a value that is the variable `original` under a contract.";
    WithNames "#%with-names", "(#%with-names ([name part ...] ...) form ...)",
        "Replaces each name by its parts joined, in the context of the first identifier among them.";
    Numbered "#%numbered", "(#%numbered (form ...) (then argument ...))",
        "Becomes `(then ([index form] ...) count argument ...)`.";
    IfIdentifier "#%if-identifier", "(#%if-identifier form then else)", "Chooses during expansion.";
    IfEllipsis "#%if-ellipsis", "(#%if-ellipsis form then else)", "Chooses during expansion.";
    IfKeyword "#%if-keyword", "(#%if-keyword form then else)", "Chooses during expansion.";
    IfAmong "#%if-among", "(#%if-among name ((name ...) ...) then else)", "Chooses during expansion.";
    SyntaxError "#%syntax-error", "(#%syntax-error \"message\" form \"hint\")", "Reports a mistake at the form.";
    Here "#%here", "(#%here)", "The place of the user's form, as a string.";

    Truth "#%truth", "(#%truth value)", "The value, at rank 0.";
    EitherOf "#%either-of", "(#%either-of list)", "Each element, or each outcome of a distribution.";
    Choice "#%choice", "(#%choice [0 arm] ...)", "The values of each arm.";
    Surprise "#%surprise", "(#%surprise [rank arm] ...)", "The values of each arm, that much more surprising.";
    Dist "#%dist", "(#%dist [probability arm] ...)", "The values of each arm, with that probability.";
    RankedLet "#%rlet", "(#%rlet ([name ranking] ...) body ...+)", "The body, for each combination of values.";
    Normalise "#%normalise", "(#%normalise ranking)", "The ranking less its least rank.";
    Cut "#%cut", "(#%cut rank ranking)", "The values up to a rank.";
    Limit "#%limit", "(#%limit count ranking)", "The first values.";
}

impl Form {
    pub fn name(self) -> &'static str {
        FORMS[self as usize].names[0]
    }

    /// Advice on how to write it.
    pub fn hint(self) -> String {
        format!("write {}", FORMS[self as usize].usage)
    }

    /// The error for a use at `span` that has the wrong shape.
    pub fn malformed(self, span: Span) -> Diagnostic {
        Diagnostic::new(span, format!("this `{}` is malformed", self.name())).with_hint(self.hint())
    }
}
