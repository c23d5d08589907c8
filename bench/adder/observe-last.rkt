#lang racket
;; The whole sum is built first, and observed at the end.
(require ranked-programming "problem.rkt")

;; A ranking over (bits . faults).
(define (add inputs carry name)
  (if (null? inputs)
      (! (cons '() '()))
      (let ([a (caar inputs)] [b (cdar inputs)])
        (rlet* ([half (gate name (xor a b) '())]
                [sum (gate (+ name 1) (xor (car half) carry) (cdr half))]
                [out (gate (+ name 2) (if (car half) carry a) (cdr sum))]
                [higher (add (cdr inputs) (car out) (+ name 3))])
          (cons (cons (car sum) (car higher)) (append (cdr out) (cdr higher)))))))

(report ($ cdr (observe (lambda (result) (equal? (car result) seen)) (add inputs #f 0))))
