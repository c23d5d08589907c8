#lang racket
;; Integers beyond a machine word.
(require "../harness.rkt")

(cases (n 5000) ([xs (numbers n)])
  [add-small (for/fold ([sum (expt 2 70)]) ([x (in-list xs)]) (+ sum x))]
  [compare (let ([big (expt 2 70)]) (for/sum ([x (in-list xs)]) (if (< (* x big) (* 500000 big)) 1 0)))]
  [modular-product (for/fold ([p 1]) ([x (in-list xs)]) (modulo (* p (+ x 1000000000000000)) 999999999999999989))]
  [random-64 (for/fold ([s 1]) ([x (in-list xs)]) (bitwise-and (+ (* s 6364136223846793005) x) #xffffffffffffffff))]
  [xorshift (for/fold ([s (expt 3 40)]) ([x (in-list xs)]) (bitwise-xor s (arithmetic-shift s -7) x))]
  [bit-set (for/fold ([s 0]) ([x (in-list xs)]) (bitwise-ior s (arithmetic-shift 1 (modulo x 500))))]
  [parity (let ([big (expt 3 n)]) (for/sum ([x (in-list xs)]) (if (even? big) 0 x)))])

(cases (n 300) ()
  [factorial (for/product ([i (in-range 1 n)]) i)]
  [fibonacci (for/fold ([a 0] [b 1] #:result a) ([i (in-range (* 3 n))]) (values b (+ a b)))]
  [digit-sum (let loop ([m (expt 7 n)] [sum 0]) (if (zero? m) sum (loop (quotient m 10) (+ sum (remainder m 10)))))]
  [gcd (gcd (+ (expt 7 (* 3 n)) 1) (+ (expt 5 (* 3 n)) 1))])

(cases (n 10000) ([a (expt 7 n)] [b (+ (expt 3 n) 1)] [digits (number->string a)])
  [expt (expt 7 n)]
  [multiply (* a b)]
  [divide (quotient a b)]
  [integer-sqrt (integer-sqrt a)]
  [xor (bitwise-xor a b)]
  [shift (arithmetic-shift a 77)]
  [print (number->string a)]
  [parse (string->number digits)])
