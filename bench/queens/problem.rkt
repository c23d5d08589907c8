#lang racket
;; Counts the ways to place SIZE queens. No two states meet, so merging can only cost.
(require ranked-programming "../common.rkt")
(provide size columns safe? report)

(define columns (range size))

(define (safe? column placed)
  (let check ([placed placed] [distance 1])
    (or (null? placed)
        (let ([gap (abs (- column (car placed)))])
          (and (not (= gap 0)) (not (= gap distance)) (check (cdr placed) (+ distance 1)))))))

(define (report boards) (displayln (length (rf->assoc boards))))
