#lang racket
;; Recursion on the first binding, an observation at each step, and the route in a list.
(require ranked-programming "problem.rkt")

(define (routes latest-first)
  (if (null? latest-first)
      ($ list (either-of rooms))
      ($ cdr
         (observe (lambda (step) (= (car step) (car latest-first)))
                  (rlet* ([route (routes (cdr latest-first))]
                          [room (move (car route))]
                          [reading (sense room)])
                    (cons reading (cons room route)))))))

(report (routes (reverse readings)))
