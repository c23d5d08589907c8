#lang racket
;; Recursion in the second operand of a ranked call.
(require ranked-programming "problem.rkt")

(define (states lamps)
  (if (null? lamps) (! '()) ($ cons (lamp (car lamps)) (states (cdr lamps)))))

(report (states lamps))
