#lang racket
;; Recursion in an operand of a ranked call.
(require ranked-programming "problem.rkt")

(define (place legs)
  (if (null? legs) (! 0) ($ + (place (cdr legs)) (sail (car legs)))))

(report (place legs))
