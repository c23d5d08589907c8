#lang racket
;; Recursion in tail position. The three live relays are arguments.
(require ranked-programming "problem.rkt")

(define (ending relays a b c)
  (if (null? relays)
      (! (list a b c))
      (rlet ([state (relay (car relays) a b c)]) (ending (cdr relays) state a b))))

(report (ending relays #t #f #t))
