//! What wrong programs are told.

use crate::snapshots;

snapshots! {
    unwrap_err;

    an_unclosed_bracket_shows_where_it_should_end => "(define (area r)\n  (* r r)\n\n(area 2)";
    brackets_must_match => "(let ([x 1)] x)";
    an_unclosed_string => "(display \"hello)";
    curly_quotes_are_named => "(display “hello”)";
    a_number_that_would_fill_the_memory => "(+ 1 #e1e999999999)";
    another_language_is_refused => "#lang typed/racket";

    misspelt_names_get_suggestions => "(define (colour) 'red)\n(color)\n(lenght '())";
    bindings_do_not_see_each_other => "(rlet ([x 1] [y x]) y)\n(let ([a 1] [b a]) (list b exc))";
    a_misspelt_define_has_no_consequences => "(defien (twice x) (* 2 x))\n(twice 1)";
    independent_mistakes_come_together => "(if 1 2)\n(let (x 1) x)\n(lambda (a a) a)\n(set! car 1)\n(map and '())";
    a_malformed_form_shows_its_usage => "(case 1 [2 'two])";
    a_macro_of_the_user_shows_its_patterns => "(define-syntax-rule (swap! a b) (void))\n(swap! 1)";
    a_template_needs_its_ellipses => "(define-syntax-rule (all x ...) (list x))";
    a_body_needs_a_result => "(define (f) (define x 1))";

    a_left_out_feature_is_the_only_error => "(define point% (class object% (init x) (super-new)))\n(new point% [x 1])";
    an_unknown_library_is_the_only_error => "(require plot)\n(plot (function sin))";
    a_missing_file => r#"(require "gone.rks")"#;
    a_cycle_of_files => r#"(require "other.rks")"#, "other.rks": r#"(require "main.rks")"#;
    a_name_that_is_not_provided => "(require \"other.rks\")\nsecret", "other.rks": "(define secret 1)";
}
