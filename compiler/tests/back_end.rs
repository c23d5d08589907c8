//! The stages after expansion. Each snapshot shows a program above what one stage makes of it.

use ranked_compiler::expand::Mode;
use ranked_compiler::files::translate;
use ranked_compiler::{Options, Output, Stage};

fn emit(text: &str, stage: Stage) -> String {
    let options = Options { mode: Mode::Run, optimise: true, explain: false, emit: stage };
    let emitted = translate("main.rks".to_owned(), text.to_owned(), &options, |output, _| match output {
        Output::Listing(listing) => Ok(listing),
        Output::Rust(module) => Ok(module.to_source()),
    });
    emitted.expect("the program is sound").0
}

macro_rules! snapshots {
    ($($name:ident at $stage:ident => $text:expr;)*) => {$(
        #[test]
        fn $name() {
            let snapshot = format!("{}\n----- result\n{}", $text.trim(), emit($text, Stage::$stage));
            insta::with_settings!({ omit_expression => true }, { insta::assert_snapshot!(snapshot) });
        }
    )*};
}

const HISTORY: &str = "
(define (history n)
  (if (= n 0)
      '(0)
      (rlet* ([past (history (- n 1))] [next (nrm/exc (car past) 1)]) (cons next past))))
(pr (history 3))";

snapshots! {
    a_loop_is_a_join_and_a_closure_gets_its_variables at Flat => "
(define (first-above n) (let loop ([i 0]) (if (> i n) (lambda () i) (loop (+ i 1)))))
(first-above 3)";
    a_recursive_binding_is_tabled_and_a_grounded_choice_is_not_normalised at Cps => HISTORY;
    an_impure_operand_runs_before_its_ranking_is_made at Cps => "
(define sums ($ + (begin (display 1) (nrm 1 exc 2)) (nrm 3 exc 4)))";
    a_history_is_carried_and_its_head_inspected at Rust => HISTORY;
}

#[test]
fn the_same_program_gives_the_same_rust() {
    assert_eq!(emit(HISTORY, Stage::Rust), emit(HISTORY, Stage::Rust));
}

#[test]
fn the_rust_grows_in_proportion_to_a_large_form() {
    fn repeat(count: usize, item: impl Fn(usize) -> String) -> String {
        (0..count).map(item).collect::<Vec<_>>().join("\n")
    }
    let forms: [fn(usize) -> String; 4] = [
        |n| {
            format!(
                "(rlet* ({}) (list {}))",
                repeat(n, |i| format!("[x{i} (nrm 0 exc 1)]")),
                repeat(n, |i| format!("x{i}"))
            )
        },
        |n| format!("($ + {})", repeat(n, |i| format!("(nrm {i} exc 0)"))),
        |n| format!("(lambda (x) (either/or {}))", repeat(n, |i| format!("(+ x {i})"))),
        |n| format!("(lambda (x) (cond {}))", repeat(n, |i| format!("[(= x {i}) (* x {i})]"))),
    ];
    for form in forms {
        let [small, large] = [250, 1000].map(|n| emit(&form(n), Stage::Rust).len());
        assert!(large < 5 * small, "{small} bytes grew to {large} for {}", form(2));
    }
}
