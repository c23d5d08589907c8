//! `rksc lsp`, through the protocol.
#![cfg(unix)]

#[path = "../common/mod.rs"]
mod common;
mod editor;

use serde_json::{Value, json};

use editor::{Editor, place};

const PARTS: (&str, &str) = (
    "parts.rks",
    "(provide pump (rename-out [valve tap]) twice (struct-out reading))
;; Whether the pump works.
(define (pump) (nrm #t exc #f))
(define (valve) #t)
(define-syntax-rule (twice e) (begin e e))
(struct reading (time level))
",
);

#[test]
fn mistakes_follow_the_typing() {
    let mut editor = Editor::with(&[]);
    editor.open("main.rks", "(define weather 1)\r\n(list \"😀\" wether)");
    assert_eq!(
        editor.mistakes("main.rks"),
        ["1:11-17 `wether` is not defined\nhint: did you mean `weather`?"]
    );
    editor.change("main.rks", "(define weather 1)");
    assert_eq!(editor.mistakes("main.rks"), [""; 0]);
}

#[test]
fn a_file_that_does_not_parse_keeps_its_other_mistakes() {
    let mut editor = Editor::with(&[]);
    editor.open("main.rks", "(define (f x) (if x\n(f oops)\n");
    let mistakes = editor.mistakes("main.rks");
    assert!(mistakes[0].starts_with("0:14-15 this `(` is never closed"), "{mistakes:?}");
    assert!(mistakes[1].starts_with("1:3-7 `oops` is not defined"), "{mistakes:?}");
    assert_eq!(mistakes.len(), 2, "{mistakes:?}");
}

#[test]
fn tests_are_checked_and_hide_nothing() {
    let mut editor = Editor::with(&[]);
    editor.open("main.rks", "(define (f x) x)\n(f)\n(module+ test (check-equal? (g) 1))");
    let places: Vec<_> = editor.mistakes("main.rks").iter().map(|mistake| mistake[..2].to_owned()).collect();
    assert_eq!(places, ["1:", "2:"]);
}

#[test]
fn a_required_file_is_seen_as_the_editor_holds_it() {
    let mut editor = Editor::with(&[PARTS]);
    editor.open("main.rks", "(require \"parts.rks\") (pump)");
    assert_eq!(editor.mistakes("main.rks"), [""; 0]);
    editor.open("parts.rks", "(provide pump) (define (pump) oops)");
    let mistakes = editor.mistakes("main.rks");
    assert!(
        mistakes[0].starts_with("0:10-19 ") && mistakes[0].contains("parts.rks:1:31: `oops`"),
        "{mistakes:?}"
    );
    editor.notify("textDocument/didClose", json!({"textDocument": {"uri": editor.uri("parts.rks")}}));
    assert_eq!(editor.mistakes("main.rks"), [""; 0]);
}

#[test]
fn hover_shows_the_reference_or_the_definition() {
    let mut editor = Editor::with(&[PARTS]);
    let mut hover = |text| editor.ask("hover", text)["contents"]["value"].as_str().map(str::to_owned);
    assert!(hover("(obs‸erve odd? (nrm 1 exc 2))").unwrap().starts_with("```scheme\n(observe "));
    assert!(hover("(define (f x) (car‸ x").unwrap().starts_with("```scheme\n(car "));
    assert_eq!(
        hover("(require \"parts.rks\") (pu‸mp)").unwrap(),
        "```scheme\n(define (pump) (nrm #t exc #f))\n```\nWhether the pump works."
    );
    assert_eq!(hover("(lambda (li‸st) 1)").unwrap(), "```scheme\n(lambda (list) 1)\n```\n");
    assert_eq!(hover("(list ‸ 1)"), None);
}

#[test]
fn a_definition_is_found_across_scopes_macros_and_files() {
    let mut editor = Editor::with(&[PARTS]);
    for (text, file, expected) in [
        ("(define x 1) (let* ([x 2] [x ‸x]) x)", "main.rks", "0:21-22"),
        ("(define x 1) (let ([x ‸x]) x)", "main.rks", "0:8-9"),
        ("(rlet* ([é (! 1)]) (for/list ([y '(1)]) (+ y é‸)))", "main.rks", "0:9-10"),
        ("(match 1 [(cons a b) !‸b])", "main.rks", "0:18-19"),
        ("(define (f) (‸g) (define (g) 1) 2)", "main.rks", "0:25-26"),
        ("(define (f n) (let ([m 1]) (+ m ‸n\n(define y 2)", "main.rks", "0:11-12"),
        ("(define x 1) (module+ test (define y x) `(,@‸y))", "main.rks", "0:35-36"),
        ("(require \"parts.rks\") (ta‸p)", "parts.rks", "3:9-14"),
        ("(require (prefix-in p: \"parts.rks\")) (‸p:twice 1)", "parts.rks", "4:21-26"),
        ("(require \"parts.rks\") reading-le‸vel", "parts.rks", "5:8-15"),
        ("(require \"pa‸rts.rks\")", "parts.rks", "0:0-0"),
    ] {
        let found = editor.ask("definition", text);
        assert_eq!((&found["uri"], &*place(&found["range"])), (&json!(editor.uri(file)), expected), "{text}");
    }
    assert_eq!(editor.ask("definition", "(‸car '(1))"), Value::Null);
}

#[test]
fn completion_offers_what_is_in_scope() {
    let mut editor = Editor::with(&[PARTS]);
    let mut labels = |text| {
        let items = editor.ask("completion", text);
        Vec::from_iter(
            items.as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap().to_owned()),
        )
    };
    let offered = labels("(require \"parts.rks\")\n(define (f pulse) 1)\n(define (g pure) (list (pu‸");
    assert_eq!(offered[..2], ["pure", "pump"]);
    assert!(offered.contains(&"open-input-string".to_owned()) && !offered.contains(&"pulse".to_owned()));
    assert_eq!(labels("(define (f a) (for ([b a]) ‸))")[..3], ["b", "a", "f"]);

    let items = editor.ask("completion", "(rf->as‸ 1)");
    assert_eq!((&items[0]["label"], &*place(&items[0]["textEdit"]["range"])), (&json!("rf->assoc"), "0:1-7"));
}

#[test]
fn symbols_are_nested_as_they_are_written() {
    fn names(symbols: &Value) -> String {
        let name = |it: &Value| {
            format!("{}{}[{}]", it["name"].as_str().unwrap(), it["kind"], names(&it["children"]))
        };
        symbols.as_array().unwrap().iter().map(name).collect()
    }
    let text = "(struct p (x))\n(define ((f a) b) (define c 1) c]\n(define-values (d e) (g))\n(module+ test (define h 1)";
    assert_eq!(
        names(&Editor::with(&[]).ask("documentSymbol", text)),
        "p23[]f12[c13[]]d13[]e13[]test2[h13[]]"
    );
}

#[test]
fn every_beginning_of_a_program_gets_answers() {
    let mut editor = Editor::with(&[]);
    let text = "#lang racket\n(define (f é . r) #| c |# `(,@r #(1 . 2) #;'x \"😀\\\"\" #\\( !é))\n(match 1 [_ #hash((a . 1))])";
    for (end, _) in text.char_indices() {
        assert!(editor.ask("completion", &text[..end]).is_array(), "{}", &text[..end]);
        assert!(editor.ask("documentSymbol", &text[..end]).is_array(), "{}", &text[..end]);
        editor.change("main.rks", &text[end..]);
        editor.mistakes("main.rks");
    }
}

#[test]
fn a_faulty_request_gets_an_error_and_the_server_goes_on() {
    let mut editor = Editor::with(&[]);
    assert_eq!(editor.request("textDocument/rename", json!({})).unwrap_err().code, -32601);
    assert_eq!(editor.request("textDocument/hover", json!({})).unwrap_err().code, -32602);
    editor.notify("textDocument/didOpen", json!({}));
    let far =
        json!({"textDocument": {"uri": editor.uri("main.rks")}, "position": {"line": 9, "character": 9}});
    assert_eq!(editor.request("textDocument/hover", far.clone()).unwrap(), Value::Null);
    editor.open("main.rks", "car");
    assert!(editor.request("textDocument/hover", far).unwrap().is_object());
    editor.request("shutdown", Value::Null).unwrap();
    assert_eq!(editor.leave(), Some(0));
    assert_eq!(Editor::with(&[]).leave(), Some(1));
}
