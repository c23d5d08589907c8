//! Forms that are too large for one Rust function, which the compiler therefore takes apart.

mod common;

use std::fs;

fn repeat(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join("\n")
}

/// Each expression, with what it prints.
fn cases() -> Vec<(String, &'static str)> {
    let names = repeat(150, |i| format!("x{i}"));
    let chain = repeat(150, |i| format!("[x{} (nrm x{i} exc {} (- 1 x{i}))]", i + 1, 200 - i));
    vec![
        (
            format!(
                "(map cdr (rf->assoc (limit 3 (rlet* ([x0 0] {chain} #:when (= x75 1)) (list {names})))))"
            ),
            "'(0 1 2)",
        ),
        (
            format!("(rf->assoc (cut 1 ($ + {})))", repeat(150, |i| format!("(nrm {i} exc {} 0)", 150 - i))),
            "'((11175 . 0) (11026 . 1))",
        ),
        (
            format!(
                "(rf->assoc (limit 3 (either/or {})))",
                repeat(100, |i| format!("(begin (display {i}) (* one {i}))"))
            ),
            "012'((0 . 0) (1 . 0) (2 . 0))",
        ),
        (
            format!(
                "(rank-of (lambda (v) (eq? v 'b77)) (either/or {}))",
                repeat(100, |i| format!("(nrm {i} exc {i} 'b{i})"))
            ),
            "77",
        ),
        (
            format!(
                "(rf->assoc (limit 2 (dist {})))",
                repeat(100, |i| format!("((/ one {}) 'p{i})", 10 * (100 - i)))
            ),
            "'((p99 . 0) (p98 . 301))",
        ),
        (
            format!(
                "(let ([xs (list {})]) (list (length xs) (list-ref xs 1500)))",
                repeat(2000, |i| if i < 200 { format!("(* one {i})") } else { format!("'s{i}") })
            ),
            "'(2000 s1500)",
        ),
        (
            format!(
                "(let loop ([n 0] [sum 0]) (cond [(= n 1000000) sum] {} [else (loop (+ n 1) sum)]))",
                repeat(150, |i| format!("[(eq? n {i}) (loop (+ n 1) (+ sum {i}))]"))
            ),
            "11175",
        ),
        (
            format!(
                "(let* ([y0 one] {}) (list y1 y700))",
                repeat(700, |i| format!("[y{} (add1 y{i})]", i + 1))
            ),
            "'(2 701)",
        ),
        // The runtime has a function of this name too.
        ("(cell (cell one))".to_owned(), "3"),
    ]
}

#[test]
fn large_forms_give_the_right_answers() {
    let (expressions, printed): (Vec<_>, Vec<_>) = cases().into_iter().unzip();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("large.rks");
    let definitions =
        "(define one (string-length \"1\"))\n(define (cell x) (if (> x 9) (cell (- x 9)) (+ x one)))";
    fs::write(&path, format!("{definitions}\n{}", expressions.join("\n"))).unwrap();
    let run = common::rksc().arg("run").arg(path).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    assert_eq!(String::from_utf8_lossy(&run.stdout).lines().collect::<Vec<_>>(), printed);
}
