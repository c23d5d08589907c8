#lang racket
;; Recursion in an operand, and an observation for each row.
(require ranked-programming "problem.rkt")

(define (boards rows)
  (if (= rows 0)
      (! '())
      (observe (lambda (board) (safe? (car board) (cdr board)))
               (rlet ([placed (boards (- rows 1))] [column (either-of columns)]) (cons column placed)))))

(report (boards size))
