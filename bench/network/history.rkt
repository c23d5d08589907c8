#lang racket
;; Recursion on the first binding. The state of every relay is kept in a list.
(require ranked-programming "problem.rkt")

(define (states latest-first)
  (if (null? latest-first)
      (! '(#t #f #t))
      (rlet* ([earlier (states (cdr latest-first))]
              [state (relay (car latest-first) (car earlier) (cadr earlier) (caddr earlier))])
        (cons state earlier))))

(report ($ (lambda (all) (list (first all) (second all) (third all))) (states (reverse relays))))
