#lang racket
;; Floats.
(require "../harness.rkt" racket/flonum)

(define (escape-time x y)
  (let loop ([a 0.0] [b 0.0] [i 0])
    (if (or (= i 30) (> (+ (* a a) (* b b)) 4.0)) i (loop (+ (- (* a a) (* b b)) x) (+ (* 2.0 a b) y) (+ i 1)))))

(cases (n 10000) ([xs (floats n)] [v (list->vector xs)])
  [arithmetic (for/fold ([sum 0.0]) ([x (in-list xs)]) (+ (* 0.5 sum) (/ x 3.0)))]
  [mixed (for/sum ([x (in-list xs)] [i (in-naturals)]) (/ (+ (* 2 x) i) 3))]
  [fl-names (for/fold ([sum 0.0]) ([x (in-list xs)]) (fl+ (fl* 0.5 sum) (flsqrt x)))]
  [comparison (for/sum ([x (in-list xs)]) (if (or (< x 100.0) (> x 900)) 1 0))]
  [mandelbrot (for/sum ([i (in-range (quotient n 10))]) (escape-time (- (/ (* 20.0 i) n) 1.5) 0.3))]
  [tiny (for/sum ([x (in-list xs)]) (* x 1e-100 1e-100))]
  [dot-product (for/fold ([sum 0.0]) ([i (in-range n)]) (+ sum (* (vector-ref v i) (vector-ref v (- n i 1)))))]
  [min-max-abs (for/fold ([best 0.0]) ([x (in-list xs)]) (max best (min 400.0 (abs (- x 500.0)))))]
  [sqrt (for/sum ([x (in-list xs)]) (sqrt x))]
  [exp-log (for/sum ([x (in-list xs)]) (+ (exp (/ x -100.0)) (log x) (log x 10)))]
  [trigonometry (for/sum ([x (in-list xs)]) (+ (sin x) (cos x) (atan x 2.0)))]
  [expt (for/sum ([x (in-list xs)]) (+ (expt x 2) (expt x 0.3)))]
  [rounding (for/sum ([x (in-list xs)]) (+ (floor x) (round x) (exact-round x)))]
  [to-inexact (for/sum ([i (in-range n)]) (exact->inexact i))]
  [to-exact (map inexact->exact xs)]
  [random (begin (random-seed 1) (for/sum ([i (in-range n)]) (random)))])
