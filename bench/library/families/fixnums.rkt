#lang racket
;; Small integers.
(require "../harness.rkt")

(define (fibonacci n) (if (< n 2) n (+ (fibonacci (- n 1)) (fibonacci (- n 2)))))
(define (collatz n steps)
  (cond [(= n 1) steps]
        [(even? n) (collatz (quotient n 2) (add1 steps))]
        [else (collatz (+ (* 3 n) 1) (add1 steps))]))

(cases (n 10000) ([xs (numbers n)])
  [arithmetic (for/fold ([sum 0]) ([x (in-list xs)]) (- (+ sum (* 3 x)) 7))]
  [division (for/sum ([x (in-list xs)]) (+ (quotient x 7) (remainder x 11) (modulo (- x) 13)))]
  [recursion (repeat (i (quotient n 100)) (fibonacci 10))]
  [collatz (for/sum ([i (in-range 1 (quotient n 50))]) (collatz i 0))]
  [min-max-abs (for/fold ([best 0]) ([x (in-list xs)]) (max best (min 400000 (abs (- x 500000)))))]
  [signs (for/sum ([x (in-list xs)]) (if (and (positive? x) (odd? x) (not (negative? x))) (sgn x) 0))]
  [classes (for/sum ([x (in-list xs)]) (if (and (number? x) (integer? x) (exact-nonnegative-integer? x)) 1 0))]
  [between (for/sum ([x (in-list xs)]) (if (<= 1000 x 500000) 1 0))]
  [bits (for/fold ([h 0]) ([x (in-list xs)]) (bitwise-and (bitwise-xor (arithmetic-shift h 3) x) #xffffff))]
  [gcd-lcm (for/sum ([x (in-list xs)]) (+ (gcd x 360360) (lcm x 12)))]
  [powers (for/sum ([x (in-list xs)]) (+ (expt x 2) (sqr x) (integer-sqrt x)))]
  [exact-division (for/sum ([x (in-list xs)]) (/ (* 6 x) 3))]
  [quotient/remainder (for/sum ([x (in-list xs)]) (let-values ([(q r) (quotient/remainder x 10)]) (+ q r)))]
  [random (begin (random-seed 1) (for/sum ([i (in-range n)]) (random 100)))])
