#lang racket
;; A boat that may drift on each of SIZE legs: every place where it can end up.
(require ranked-programming "../common.rkt")
(provide legs sail report)

(define legs (noise 2 size 4))
(define (sail leg) (nrm/exc leg (nrm/exc (- leg 1) (+ leg 1))))

(define (report places)
  (define rows (rf->assoc places))
  (printf "~a places, checksum ~a\n" (length rows) (for/sum ([row rows]) (* (car row) (cdr row)))))
