#lang racket
;; What the benchmarks share: their one argument, and data that is the same on every run.
(provide size noise)

(define size (string->number (vector-ref (current-command-line-arguments) 0)))

;; `count` numbers below `bound`, from the minimal standard generator.
(define (noise seed count bound)
  (let loop ([state seed] [left count] [numbers '()])
    (if (= left 0)
        (reverse numbers)
        (let ([next (modulo (* state 48271) 2147483647)])
          (loop next (- left 1) (cons (modulo next bound) numbers))))))
