//! `rksc serve` and `rksc build --serve`, as a client meets them.
#![cfg(unix)]

mod common;

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

/// One program serves all tests, so it is built once.
const PROGRAM: &str = r#"
(provide forecast prior stuck spin hoard count! describe fail quit chat churn dice tosses)
(displayln "loading")
(define (forecast days)
  (if (= days 0) '() (rlet* ([day (nrm 'dry exc 'wet)] [rest (forecast (- days 1))]) (cons day rest))))
(define prior (nrm 1 exc 2 3))
(define (from n) (nrm n exc (from (+ n 1))))
(define (stuck) (nrm 'near exc (with-handlers ([(lambda (_) #t) values]) (best (observe negative? (from 0))))))
(define (spin n) (if (< n 0) n (spin (bitwise-xor n 1))))
(define (hoard items) (if (null? items) items (hoard (cons (make-vector 50 0) items))))
(define count 0)
(define (count!) (set! count (+ count 1)) count)
(define (describe value #:and [other 'nothing]) (format "~s ~s" value other))
(define (fail) (car '()))
(define (quit) (exit 3))
(define (chat) (displayln "noise") (eof-object? (read-line)))
(define (churn names) (count!) (either-of (map (lambda (name) (make-list 200 name)) names)))
(define (dice count) (if (= count 0) '() ($ cons (dist (1/4 1) (3/4 2)) (dice (- count 1)))))
(define (tosses n) (dist (1/1000000 n) (999999/1000000 (tosses (+ n 1)))))
"#;

struct Server {
    process: Child,
    replies: BufReader<ChildStdout>,
}

impl Server {
    fn start(flags: &[&str]) -> Self {
        Self::of(common::rksc().args(["serve", "-e", PROGRAM]).args(flags))
    }

    fn of(command: &mut Command) -> Self {
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        Self { replies: BufReader::new(process.stdout.take().unwrap()), process }
    }

    fn send(&mut self, bytes: &[u8]) -> Value {
        self.process.stdin.as_mut().unwrap().write_all(&[bytes, b"\n"].concat()).unwrap();
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    fn ask(&mut self, request: Value) -> Value {
        self.send(request.to_string().as_bytes())
    }

    #[track_caller]
    fn answer(&mut self, request: Value) -> Value {
        let reply = self.ask(request);
        reply.get("answer").unwrap_or_else(|| panic!("{reply}")).clone()
    }

    /// Ends the input, and gives what was written to standard error.
    fn finish(mut self) -> String {
        assert!(self.process.wait().unwrap().success());
        assert_eq!(self.replies.read(&mut [0]).unwrap(), 0);
        std::io::read_to_string(self.process.stderr.unwrap()).unwrap()
    }
}

#[track_caller]
fn assert_error(reply: &Value, kind: &str, phrase: &str) {
    let error = &reply["error"];
    assert!(error["kind"] == kind && error["message"].as_str().unwrap().contains(phrase), "{reply}");
}

#[test]
fn rank_questions_are_answered() {
    let mut server = Server::start(&["--top", "1"]);
    assert_eq!(
        server.ask(json!({"id": ["a", 1], "function": "prior"})),
        json!({"id": ["a", 1], "answer": [{"rank": 0, "value": 1}]})
    );
    let mut forecast = |mut request: Value| {
        (request["function"], request["arguments"]) = (json!("forecast"), json!([2]));
        server.answer(request)
    };
    assert_eq!(forecast(json!({"top": 9}))[3], json!({"rank": 2, "value": ["wet", "wet"]}));
    assert_eq!(forecast(json!({"top": 9, "max_rank": 1})).as_array().unwrap().len(), 3);
    assert_eq!(forecast(json!({"question": "best"})), json!([["dry", "dry"]]));
    assert_eq!(forecast(json!({"question": "least-rank"})), 0);
    assert_eq!(forecast(json!({"question": "rank-of", "value": ["wet", "dry"]})), 1);
    assert_eq!(forecast(json!({"question": "rank-of", "value": "snow"})), "+inf.0");
    server.finish();
}

#[test]
fn probability_questions_are_answered() {
    /// The answer, with its floats rounded.
    fn rounded(answer: Value) -> Value {
        match answer {
            Value::Array(items) => items.into_iter().map(rounded).collect(),
            number if number.is_f64() => json!((number.as_f64().unwrap() * 1e9).round() / 1e9),
            other => other,
        }
    }
    let mut server = Server::start(&[]);
    let mut dice = |count: u8, mut request: Value| {
        (request["function"], request["arguments"]) = (json!("dice"), json!([count]));
        rounded(server.answer(request))
    };
    assert_eq!(dice(1, json!({"question": "posterior"})), json!([[[2], 0.75], [[1], 0.25]]));
    assert_eq!(dice(2, json!({"question": "probability", "value": [1, 2]})), 0.1875);
    assert_eq!(dice(2, json!({"question": "log-likelihood"})), 0.0);
    assert_eq!(dice(2, json!({"question": "marginals"}))[1], json!([[2, 0.75], [1, 0.25]]));
    assert_eq!(dice(2, json!({"question": "marginal-ranks"}))[1], json!([[2, 0], [1, 477]]));
    let mut draws = |seed: u8| dice(1, json!({"question": "sample", "count": 50, "seed": seed}));
    assert!(draws(0) == draws(0) && draws(0) != draws(1) && draws(0).as_array().unwrap().len() == 50);
    assert_eq!(server.answer(json!({"function": "count!", "question": "expectation"})), 1.0);

    assert_error(&server.ask(json!({"function": "prior", "question": "posterior"})), "model", "surprise");
    let endless = json!({"function": "tosses", "arguments": [0], "question": "probability", "value": 0, "budget": {"steps": 50_000}});
    assert_error(&server.ask(endless), "steps", "out of steps");
    server.finish();
}

#[test]
fn arguments_arrive_as_scheme_data() {
    let mut server = Server::start(&[]);
    let mut request =
        json!({"function": "describe", "question": "value", "arguments": [["é", 1.5, true, null]]});
    assert_eq!(server.answer(request.clone()), r#"("é" 1.5 #t #<void>) nothing"#);
    (request["symbols"], request["keywords"]) = (json!(true), json!({"and": {"k": "v"}}));
    assert_eq!(server.answer(request), "(é 1.5 #t #<void>) #hasheq((k . v))");
    assert_eq!(
        server.send("\u{feff}\r\n \r\n\u{feff}{\"function\":\"count!\"}\r".as_bytes())["answer"][0]["value"],
        1
    );
    server.finish();
}

#[test]
fn a_faulty_request_gets_an_error_and_the_next_is_served() {
    let mut server = Server::start(&[]);
    let deep =
        format!(r#"{{"function":"describe","arguments":[{}1{}]}}"#, "[".repeat(5000), "]".repeat(5000));
    for (line, phrase) in [
        (&b"{\"function\":"[..], "bad JSON"),
        (b"{\"function\":\"\xff\"}", "bad JSON"),
        (b"{} {}", "one request"),
        (b"[]", "is an object"),
        (b"{}", "has no \"function\""),
        (br#"{"function":"forcast"}"#, "there are: forecast, prior"),
        (br#"{"function":"prior","args":[]}"#, "\"args\" is not a key"),
        (br#"{"function":"prior","arguments":[1]}"#, "takes no arguments"),
        (br#"{"function":"prior","top":-1}"#, "\"top\" must be a whole number"),
        (br#"{"function":"prior","budget":{"time":1}}"#, "there are: steps, seconds"),
        (br#"{"function":"prior","question":"worst"}"#, "there are: value, best"),
        (br#"{"function":"prior","question":"rank-of"}"#, "needs a \"value\""),
        (deep.as_bytes(), "nested over 1000 deep"),
        (&vec![b'['; 65 << 20], "64 MiB"),
    ] {
        assert_error(&server.send(line), "request", phrase);
    }
    assert_error(&server.ask(json!({"function": "fail"})), "model", "<expression>:14:16");
    assert_error(&server.ask(json!({"function": "forecast"})), "model", "arity mismatch");
    assert_error(&server.ask(json!({"function": "quit"})), "model", "called `exit`");
    assert_eq!(server.answer(json!({"function": "chat", "question": "value"})), true);
    assert!(server.finish().ends_with("loading\nnoise\n"));
}

#[test]
fn a_spent_budget_keeps_the_rows_and_the_state() {
    let mut server = Server::start(&[]);
    server.answer(json!({"function": "count!", "question": "value"}));
    let reply = server.ask(json!({"function": "stuck", "budget": {"steps": 10_000}}));
    assert_error(&reply, "steps", "out of steps");
    assert_eq!(reply["error"]["found"], json!([{"rank": 0, "value": "near"}]));
    assert_error(
        &server.ask(json!({"function": "stuck", "budget": {"seconds": 0.01}})),
        "time",
        "out of time",
    );
    assert_eq!(server.answer(json!({"function": "count!", "question": "value"})), 2);
    server.finish();
}

#[test]
fn code_that_cannot_be_unwound_costs_one_request() {
    let folder = tempfile::TempDir::new().unwrap();
    let executable = folder.path().join("model");
    let built = common::rksc().args(["build", "--serve", "-e", PROGRAM, "-o"]).arg(&executable).status();
    assert!(built.unwrap().success());
    let mut server =
        Server::of(Command::new(executable).env("RKSC_TIMEOUT", "10ms").env("RKSC_MAX_MEMORY", "60M"));
    let count = json!({"function": "count!", "question": "value", "budget": {"seconds": 600}});
    assert_eq!(server.answer(count.clone()), 1);
    let reply = server.ask(json!({"id": 7, "function": "spin", "arguments": [0]}));
    assert_error(&reply, "time", "starts afresh");
    assert_eq!((&reply["id"], server.answer(count.clone())), (&json!(7), json!(1)));
    let hoard = json!({"function": "hoard", "arguments": [[0]], "budget": {"seconds": 600}});
    assert_error(&server.ask(hoard), "memory", "memory limit");
    assert_eq!(server.answer(count), 1);
    server.finish();
}

#[test]
fn memory_stays_flat() {
    // Together these requests take over five times the limit, in lists and in symbols.
    let mut server = Server::start(&["--max-memory", "30M"]);
    for round in 0..500 {
        let names: Vec<_> = (0..100).map(|index| format!("{round} {index:0700}")).collect();
        let request =
            json!({"function": "churn", "arguments": [names], "symbols": true, "question": "least-rank"});
        assert_eq!(server.answer(request), 0);
    }
    assert_eq!(server.answer(json!({"function": "count!", "question": "value"})), 501);
    server.finish();
}

#[test]
fn a_server_that_cannot_start_says_why() {
    for (arguments, phrase) in [
        (&["-e", "1"][..], "provides nothing to serve"),
        (&["-"], "give the program as a file"),
        (&["-e", "(provide data) (define data (raise-user-error \"no data\"))"], "no data\n"),
    ] {
        let run = common::rksc().arg("serve").args(arguments).output().unwrap();
        assert_eq!((run.status.code(), &*run.stdout), (Some(1), &b""[..]));
        assert!(String::from_utf8(run.stderr).unwrap().contains(phrase), "{phrase}");
    }
}
