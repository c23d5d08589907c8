#lang racket
;; Two lists and nrm/exc. A comparison gives #t if it gets to the end of both.
(require ranked-programming "problem.rkt")

(define (compare from to)
  (if (or (null? from) (null? to))
      (nrm/exc #f #t (+ (length from) (length to)))
      (nrm/exc (and (= (car from) (car to)) (compare (cdr from) (cdr to)))
               (either/or (compare (cdr from) to)
                          (compare from (cdr to))
                          (compare (cdr from) (cdr to))))))

(displayln (rank-of values (compare text copy)))
