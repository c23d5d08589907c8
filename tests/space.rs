//! A walk along an endless stream, or a chain of tail calls, keeps nothing that it has passed.

mod common;

use std::fs;

const PROGRAM: &str = "
(define (from n) (stream-cons n (from (+ n 1))))
(define (doubled numbers) (stream-cons (* 2 (stream-first numbers)) (doubled (stream-rest numbers))))
(define (far sequence) (for/last ([n sequence] [count 1000001]) n))
(define (ping n) (if (= n 0) 'done (pong n)))
(define (pong n) (ping (- n 1)))
(list (far (from 0))
      (for/last ([n (in-stream (from 0))] [count 1000001]) n)
      (far (stream-map add1 (from 0)))
      (far (sequence-map add1 (in-naturals)))
      (far (doubled (from 0)))
      (stream-ref (stream-filter odd? (from 0)) 1000000)
      (ping 10000000))
";

#[test]
fn endless_streams_are_walked_in_constant_space() {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("walks.rks");
    fs::write(&program, PROGRAM).unwrap();
    let run = common::rksc().args(["run", "--max-memory", "60M"]).arg(program).output().unwrap();
    assert_eq!(
        String::from_utf8_lossy(&run.stdout),
        "'(1000000 1000000 1000001 1000001 2000000 2000001 done)\n",
        "{}",
        String::from_utf8_lossy(&run.stderr)
    );
}
