//! Long programs stay within the limit on work, which quadratic expansion would pass, and endless
//! ones meet a limit.

use crate::expand;

fn repeat(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(" ")
}

#[test]
fn long_forms_expand() {
    let bindings = repeat(10_000, |i| format!("[x{} (+ x{i} 1)]", i + 1));
    assert!(expand(&format!("(lambda (x0) (let* ({bindings}) x10000))")).unwrap().contains("(+ x9999 1)"));

    let clauses = repeat(10_000, |i| format!("[(= x {i}) 'c{i}]"));
    assert!(expand(&format!("(lambda (x) (cond {clauses}))")).unwrap().contains("'c9999"));

    let quoted = format!("'({})\n", repeat(100_000, |i| i.to_string()));
    assert_eq!(expand(&quoted).unwrap(), quoted);
}

#[test]
fn endless_macros_are_stopped() {
    for (template, complaint) in [("(f (x x))", "does not end"), ("(+ 1 (f x))", "nested more than")] {
        let errors = expand(&format!("(define-syntax-rule (f x) {template}) (f 1)")).unwrap_err();
        assert!(errors.contains(complaint), "{errors}");
    }
}

#[test]
fn endless_nesting_is_refused() {
    for opening in ["(", "'", "#|"] {
        assert!(expand(&opening.repeat(200_000)).unwrap_err().contains("nested"), "{opening}");
    }
}
