#lang racket
;; The bits and the faults are accumulated in tail position, and observed at the end.
(require ranked-programming "problem.rkt")

(define (add inputs carry name bits faults)
  (match inputs
    ['() (! (cons (reverse bits) faults))]
    [(cons (cons a b) higher)
     (rlet* ([half (gate name (xor a b) faults)]
             [sum (gate (+ name 1) (xor (car half) carry) (cdr half))]
             [out (gate (+ name 2) (if (car half) carry a) (cdr sum))])
       (add higher (car out) (+ name 3) (cons (car sum) bits) (cdr out)))]))

(report ($ cdr (observe (lambda (result) (equal? (car result) seen)) (add inputs #f 0 '() '()))))
