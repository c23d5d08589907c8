//! What right programs expand to.

use ranked_compiler::expand::Mode;

use crate::{expand, snapshots};

snapshots! {
    unwrap;

    notation_is_read_as_in_racket => r##"#lang racket
#| a #| nested |# comment |# #;(a datum comment)
'([a {b}] (1 . < . 2) (1 . (2 . 3)) |a b| a\ b #:key)
'(#T #false #x1F 4/6 1e2 1+ #\space #\( "\x41\n" #"bytes")
'(#(1 #&2) #hash((k . 1)))"##;

    derived_forms_become_core_forms => "
(define (sign n) (cond [(< n 0) 'minus] [(memv n '(0)) => car] [else 'plus]))
(define (vowel? c) (case c [(a e) #t] [else #f]))
(do ([i 0 (+ i 1)]) ((= i 3) i))";

    a_macro_neither_captures_nor_is_captured => "
(define-syntax-rule (swap! a b) (let ([old a]) (set! a b) (set! b old)))
(lambda (old let) (swap! old let))";

    ellipses_nest_and_flatten => "
(define-syntax-rule (table (column ...) (cell ...) ...) '((((column cell) ...) ...) (cell ... ...)))
(table (x y) (1 2) (3 4))";

    quasiquote_keeps_constant_parts_whole => "
(lambda (x xs) `(a ,x ,@xs (b c) . d))
(lambda (x) `(1 `(2 ,(3 ,x)) #(,x)))";

    a_regexp_literal_is_compiled_once => r#"(lambda () #px"\\d+")"#;

    multiple_values_are_counted_and_taken_apart => "
(define-values (q r) (values 3 1))
(let-values ([(a b) (values q r)] [(c) 3]) (list a b c))";

    optional_parameters_become_clauses => "
(define (pad text [width 8] . more) (list text width more))
(pad 'a)";

    keyword_calls_by_name_are_positional => "
(define (scale x #:by [by 2] #:plus plus) (+ (* x by) plus))
(scale 1 #:plus 3)
(scale #:plus (add1 0) (sub1 0))";

    other_keyword_calls_are_left_to_run_time => "
(lambda (f) (f 1 #:by (f)))
(lambda (#:by [by 2]) by)";

    a_bang_is_a_call_unless_bound_or_quoted => r#"
(define (! x) x)
(define (!= a b) (not (= a b)))
(list !1 !#T !+ !"s" !'a !(list) (!(list)) != '(!x !(y)))"#;

    required_files_come_first_and_keep_their_secrets => r#"
(require (prefix-in m: "counter.rks") (only-in racket/list [first head]))
(provide (all-defined-out))
(define count 'mine)
(define (next) (head (list (m:bump!))))"#,
    "counter.rks": "
(provide (rename-out [increment! bump!]))
(define count 0)
(define-syntax-rule (increment!) (step))
(define (step) (set! count (+ count 1)))";

    only_the_main_submodule_runs in Mode::Run => "
(module+ main (define y x))
(module+ test (no-such-name))
(define x 1)
(module+ main (define z y))";

    an_expression_becomes_a_procedure in Mode::Expression { parameters: vec!["base".to_owned()] } => "
(define step 1)
(+ base step)";
}

#[test]
fn invisible_differences_between_files_do_not_matter() {
    let clean = "#lang racket\n; note\n(list \"a\nb\" #<<END\nc\nEND\n 1)\n";
    let messy = format!("\u{feff}{}", clean.replace('\n', "\r\n").replace(" 1", "\u{a0}1"));
    assert_eq!(expand(&messy).unwrap(), expand(clean).unwrap());
}

#[test]
fn a_comment_ends_at_any_line_end() {
    assert_eq!(crate::expand("; one\r1 ; two\r\n2 ; three\n3").as_deref(), Ok("1\n2\n3\n"));
}
