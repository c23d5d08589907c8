#lang racket
;; The numeric tower: growth and shrinking of integers, exactness, notation and errors.
(define (show . results) (writeln results))
(define (attempt procedure . arguments)
  (with-handlers ([exn:fail:contract:divide-by-zero? (lambda (e) 'by-zero)]
                  [exn:fail:contract? (lambda (e) 'refused)])
    (apply procedure arguments)))

(define edge (sub1 (expt 2 62)))
(show (add1 edge) (eq? 7 (- (+ edge 7) edge)) (* edge -3) (quotient (* edge edge) edge) (modulo (- -2 edge) 10))
(show (+ 1/6 1/10) (/ 21 -14) (expt -3/2 -3) (gcd 12 18 8) (lcm 4 6 10) (sqrt 49/16) (integer-sqrt (expt 10 41)))
(show (* 0 2.5) (+ 1/4 0.5) (max 7 3.0) (expt 2 0.5) (exp 0) (log 1024 2) (* 1e300 (expt 10 -400)) (expt -1.0 edge))
(show (map round '(3/2 5/2 -3.5 -0.2)) (map exact-floor '(-1/3 7.9)) (inexact->exact 0.375) (rationalize 22/70 1/100))
(show (< 1 3/2 2.0 (expt 10 30) +inf.0) (= (+ edge 0.0) edge) (> +nan.0 0) (sgn -1/2) (order-of-magnitude 1/999))
(show (bitwise-xor (expt 2 70) -6) (arithmetic-shift 3 64) (arithmetic-shift -9 -2) (bitwise-bit-field 173 2 6)
      (integer-length -256) (bitwise-bit-set? -2 100))
(show 1e13 1e14 123456789012000.0 0.0001 0.00001 (/ 2.0 3) (number->string -255/7 16) (real->decimal-string -1/8))
(show (map string->number '("#b-101" "#e2.5e-1" "3/4e1" "12#" "-inf.0" "1/" "+" "é")) (string->number "fe" 16))
(show (attempt / 3.0 0) (attempt expt 0 -2) (attempt modulo 1.5 2) (attempt inexact->exact +inf.0) (attempt max 1 'x))

(random-seed 2024)
(show (random) (random 1000) (random -5 5) (shuffle '(a b c d e f)))
