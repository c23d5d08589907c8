#lang racket
;; Recursion in tail position, with an accumulator.
(require ranked-programming "problem.rkt")

(define (place so-far legs)
  (match legs
    ['() (! so-far)]
    [(cons leg later) (rlet ([distance (sail leg)]) (place (+ so-far distance) later))]))

(report (place 0 legs))
