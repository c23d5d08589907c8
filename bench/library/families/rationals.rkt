#lang racket
;; Exact fractions.
(require "../harness.rkt")

(cases (n 2000) ([xs (numbers n 1000)] [qs (map (lambda (x) (/ (+ x 1) (+ 2 (modulo x 11)))) xs)])
  [make (map (lambda (x) (/ x 360)) xs)]
  [add (for/sum ([q (in-list qs)]) q)]
  [multiply (map (lambda (q) (* q 2/3)) qs)]
  [complement (map (lambda (q) (- 1 q)) qs)]
  [divide (map (lambda (q) (/ 3/4 q)) qs)]
  [compare (count (lambda (q) (< q 101/2)) qs)]
  [sort (sort qs <)]
  [round (for/sum ([q (in-list qs)]) (+ (floor q) (round q)))]
  [to-inexact (for/sum ([q (in-list qs)]) (exact->inexact q))]
  [with-floats (for/sum ([q (in-list qs)]) (* q 0.5))]
  [halves (for/sum ([q (in-list qs)]) (+ (numerator q) (denominator q)))]
  [expt (map (lambda (q) (expt q 3)) qs)])

(cases (n 100) ()
  [harmonic (for/sum ([i (in-range 1 n)]) (/ 1 i))]
  [long-product (for/product ([i (in-range 1 n)]) (/ (+ (* 3 i) 1) (+ (* 3 i) 2)))])
