//! Long programs stay within the limit on work, which quadratic expansion would pass, and endless
//! ones meet a limit.

use crate::expand;

/// `count` copies of `item`, each with its number for `N`.
fn repeat(count: usize, item: &str) -> String {
    (0..count).map(|number| item.replace('N', &number.to_string())).collect::<Vec<_>>().join("\n")
}

#[track_caller]
fn is_refused(program: &str, complaint: &str) {
    let errors = expand(program).unwrap_err();
    assert!(errors.contains(complaint), "{errors}");
}

#[test]
fn long_forms_expand() {
    let forms = [
        ("let* (", "[x (+ x N)]", ") x"),
        ("rlet* (", "[x (nrm x exc N)]", ") x"),
        ("rlet (", "[xN (nrm x exc N)]", ") x"),
        ("$ list ", "(nrm x exc N)", ""),
        ("match x [(list ", "xN", ") x4999]"),
        ("match x [(vector ", "xN", ") x4999]"),
        ("match-let (", "[(box xN) x]", ") x4999"),
        ("either ", "N or", " x"),
        ("cond ", "[(= x N) x]", ""),
        ("case x ", "[(N) x]", ""),
        ("match x ", "[N x]", ""),
        ("and ", "(> x N)", ""),
        ("list ", "(+ x N)", ""),
        ("let () ", "(define (fN) (* x N))", " x"),
    ];
    for (start, item, end) in forms {
        let expanded = expand(&format!("(lambda (x) ({start}{}{end}))", repeat(5_000, item))).unwrap();
        assert!(expanded.contains("4999"), "{start}");
    }
}

#[test]
fn long_lists_are_quoted() {
    let items = repeat(100_000, "N").replace('\n', " ");
    assert_eq!(expand(&format!("'({items})")).unwrap(), format!("'({items})\n"));
    assert!(expand(&format!("`(,car {items})")).unwrap().contains(&format!("'({items})")));
}

#[test]
fn making_names_counts_as_work() {
    is_refused("(define-syntax-rule (f x) (#%with-names ([twice x x]) (f twice))) (f x)", "does not end");
}

#[test]
fn matching_counts_as_work() {
    // The operand is small in memory, but has 10^10 leaves.
    let pattern = (0..5).fold("_".to_owned(), |inner, _| format!("({inner} ...)"));
    let program = format!(
        "(define-syntax grow (syntax-rules () [(_ () {pattern}) 0] [(_ (_ . more) x) (grow more ({}))]))
         (grow (1 2 3 4 5) leaf)",
        repeat(100, "x")
    );
    is_refused(&program, "does not end");
}

#[test]
fn endless_nesting_is_refused() {
    for opening in ["(", "'", "#|"] {
        is_refused(&opening.repeat(200_000), "nested");
    }
}

#[test]
fn huge_words_are_refused() {
    is_refused(&"7".repeat(100_001), "longer than the limit");
    is_refused(&format!("(define {0} 1) {0}b", "a".repeat(99_999)), "is not defined");
}
