//! The mistakes that modellers make, and sound programs that look like them.

use ranked_compiler::expand::Mode;
use ranked_compiler::files::{Refusal, translate};
use ranked_compiler::{Options, Stage};

/// Every program may use these.
const DEFINITIONS: &str = "
(define (coin) (nrm 0 exc 1))
(define (part rank) (nrm 'works exc rank 'broken))";

fn check(program: &str) -> Result<(), Refusal> {
    let options = Options { mode: Mode::Run, optimise: true, explain: false, emit: Stage::Flat };
    translate("main.rks".to_owned(), format!("{program}{DEFINITIONS}"), &options, |_, _| Ok(())).map(drop)
}

/// Each line of `programs`, above its one mistake.
fn told(programs: &str) -> String {
    let tell = |program: &str| {
        let Err(Refusal { diagnostics, sources, .. }) = check(program) else { panic!("accepted: {program}") };
        let [mistake] = &diagnostics[..] else { panic!("{program}: {diagnostics:#?}") };
        let marks = "^".repeat(sources.text(mistake.span).len());
        let labels =
            mistake.labels.iter().map(|(span, label)| format!("  {}: {label}\n", sources.text(*span)));
        format!(
            "{program}\n{marks:>end$} {}\n{}  hint: {}\n",
            mistake.message,
            labels.collect::<String>(),
            mistake.hint.as_ref().expect("there is a hint"),
            end = mistake.span.end as usize,
        )
    };
    programs.trim().lines().map(str::trim).map(tell).collect::<Vec<_>>().join("\n")
}

macro_rules! snapshots {
    ($($name:ident => $programs:literal;)*) => {$(
        #[test]
        fn $name() {
            insta::with_settings!({ omit_expression => true }, { insta::assert_snapshot!(told($programs)) });
        }
    )*};
}

snapshots! {
    a_ranking_as_a_plain_value => r#"
        (+ 1 (coin))
        (car (either '(1) or '(2)))
        (string-append "a" (nrm "b" exc "c"))
        (even? (coin))
        (equal? (coin) 1)
        (memq (part 1) '(broken))
        (case (coin) [(0) 'heads] [else 'tails])
        (match (coin) [0 'heads] [1 'tails])
        (match (coin) [(list a b) a] [_ #f])
        (for/list ([x (coin)]) x)
        (either-of (coin))
        (struct room (name)) (room-name (! (room 1)))
        (define (bus sky) (if (eq? sky 'rain) 'late 'on-time)) (bus (nrm 'dry exc 'rain))
        (define (down n) (if (= n 0) (coin) (down (- n 1)))) (* 2 (down 3))
        (define sky (nrm 'dry exc 'rain)) (pr (sky))"#;

    a_ranking_as_a_test => "
        (if (flip 0.5) 1 2)
        (not (flip 0.5))
        (and (flip 0.5) 1)
        (define-random (works? part) (nrm #t exc #f)) (cond [(works? 'fuse) 1] [else 2])
        (define works? (mem (lambda (part) (nrm #t exc #f)))) (unless (works? 'fuse) 1)
        (define (lawn rain) (if rain 'wet 'dry)) (lawn (flip 0.2))
        (observe (lambda (x) (flip 0.9)) (coin))
        (or (coin) 1)";

    a_ranking_is_printed => r#"
        (display (coin))
        (printf "~a\n" (coin))
        (~a "coin: " (coin))
        (list (coin) (coin))
        (pr (rlet ([x (coin)]) (cons x (coin))))
        (displayln (map (lambda (n) (part n)) '(1 2)))
        (define (coins n) (if (= n 0) '() (cons (coin) (coins (- n 1))))) (coins 3)"#;

    let_in_place_of_rlet => "
        (let ([x (coin)]) (+ x x))
        (let* ([x (coin)] [y (if (= x 0) 'a 'b)]) y)
        (define (f) (define x (coin)) (if (eq? x 0) 'a 'b))
        (define wet (flip 0.1)) (when wet (display 1))
        (let ([a (coin)] [b (coin)]) (list a b))
        (observe pair? (let ([a (coin)]) (nrm (list a) exc '())))
        (rlet ([x (coin)] #:when (= x 1)) x)";

    a_rank_that_is_none => "
        (nrm 'a exc 0.5 'b)
        (nrm 'a exc 1.0 'b)
        (nrm 'a exc -1 'b)
        (nrm/exc 'a 'b 1/2)
        (surprise -2.0 (coin))
        (cut 1.5 (coin))
        (pr-until -1 (coin))
        (observe-r 0.9 even? (coin))
        (observe-e 0.9 even? (coin))
        (part 0.01)
        (define rare 0.01) (part rare)
        (construct-ranking (a 0) (b 1))";

    exc_or_or_is_misplaced => "
        (nrm 'a 'b)
        (nrm 'a 2 'b)
        (nrm 'a or 'b)
        (nrm 'a 2 exc 'b)
        (nrm 'a exc 'b 2)
        (nrm exc 'a 'b)
        (nrm 'a exc)
        (nrm 'a exc 'b exc 'c)
        (nrm 'a (exc 'b))
        (nrm ('a exc 'b))
        (nrm/exc 'a exc 'b)
        (nrm/exc 'a 2 'b)
        (either 'a 'b)
        (either 'a or 'b 'c)
        (either 'a exc 'b)
        (either 'a or)
        (either or 'a 'b)
        (either ('a or 'b))
        (either/or 'a or 'b)
        (either-of 'a 'b)";

    operands_are_swapped => "
        (observe (coin) even?)
        (observe (coin) (lambda (x) (= x 1)))
        (observe 1 (coin))
        (rlet* ([x (coin)]) (observe (= x 1) x))
        (observe-r even? 1 (coin))
        (observe-r 1 (coin) even?)
        (observe-e even? 1 (coin))
        (observe-e (coin) even? 1)
        (cut (coin) 1)
        (limit (coin) 1)
        (surprise (coin) 1)
        (rank-of (coin) even?)
        (belief (coin) even?)
        (pr-first (coin) 1)
        (pr-until (coin) 1)
        (explain 1 (coin))
        (rmap '(1 2) part)
        (rfold 0 + '(1 2))";
}

#[test]
fn sound_programs_are_accepted() {
    let programs = r#"
        (apply $ list (list (coin) (coin)))
        (define by-name (hash 'coin (coin))) (hash-ref by-name 'coin)
        (with-handlers ([void void]) (when (flip 0.5) 1))
        (for/fold ([sum (coin)]) ([n 3]) ($ + sum (coin)))
        (match (coin) [whole (pr whole)])
        (define (show maybe) (when maybe (pr maybe))) (show (coin))
        (define (prior given) (if (eq? given 'none) (coin) given)) (prior (coin))
        (define (twice [base (coin)]) ($ * 2 base)) (twice (coin))
        (define-syntax-rule (show x) (if (ranking? x) (pr x) (display x))) (show (coin))
        (define (weigh p) (if (< p 1) (flip p) (part p))) (weigh 0.5)
        (define hook #f) (when hook (hook))
        (define x (coin)) (set! x 1) (+ x 1)
        (define (f n) (if (= n 0) 0 (g n))) (define (g n) (if (= n 1) (coin) (f 0))) (+ 1 (g 2))
        (with-handlers ([exn:fail? exn-message]) (+ 1 (nrm 0 exc -1 1)))
        (nrm 'a exc +inf.0 'b) (either 'and or 'or) (cut 2 (limit +inf.0 (coin)))
        (define pair '(a . 0)) (construct-ranking ,pair ,@(list pair) (b . ,1))"#;
    for program in programs.trim().lines() {
        check(program).unwrap_or_else(|refusal| panic!("{refusal}"));
    }
}
