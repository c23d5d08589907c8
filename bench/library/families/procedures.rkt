#lang racket
;; Calls of every kind.
(require "../harness.rkt")

(define (scaled x #:by [by 2] #:plus [plus 0]) (+ (* x by) plus))
(define (shifted x [by 1]) (+ x by))
(define (total . xs) (apply + xs))
(define area (case-lambda [(side) (* side side)] [(width height) (* width height)]))
(define (halves x) (values (quotient x 2) (remainder x 2)))
(define (make-counter) (let ([count 0]) (lambda () (set! count (+ count 1)) count)))
(define (sum-to n k) (if (zero? n) (k 0) (sum-to (- n 1) (lambda (sum) (k (+ sum n))))))
(define (ping n) (if (zero? n) 'ping (pong (- n 1))))
(define (pong n) (if (zero? n) 'pong (ping (- n 1))))
(define states (vector (lambda (n) (if (zero? n) 'done ((vector-ref states 0) (- n 1))))))

(cases (n 5000) ([xs (numbers n)] [stored (shuffle (list scaled scaled))])
  [apply-long (apply max xs)]
  [apply-short (for/sum ([x (in-list xs)]) (apply + x '(1 2)))]
  [rest-arguments (for/sum ([x (in-list xs)]) (total x 1 2))]
  [optional (for/sum ([x (in-list xs)]) (+ (shifted x) (shifted x 2)))]
  [keywords (for/sum ([x (in-list xs)]) (scaled x #:plus 1))]
  [keywords-unknown (for/sum ([x (in-list xs)]) ((car stored) x #:by 3))]
  [keywords-left-out (map (car stored) xs)]
  [case-lambda (for/sum ([x (in-list xs)]) (+ (area x) (area x 2)))]
  [values (for/sum ([x (in-list xs)]) (define-values (q r) (halves x)) (+ q r))]
  [call-with-values (for/sum ([x (in-list xs)]) (call-with-values (lambda () (halves x)) +))]
  [closures (for/sum ([f (in-list (map (lambda (x) (lambda (y) (+ x y))) xs))]) (f 1))]
  [assigned-variable (let ([next (make-counter)]) (repeat (i n) (next)))]
  [continuation-passing (sum-to n values)]
  [mutual-recursion (ping n)]
  [unknown-tail-calls ((vector-ref states 0) n)]
  [compose (map (compose add1 abs -) xs)]
  [curry (map (curry + 1) xs)]
  [curryr (map (curryr quotient 3) xs)]
  [conjoin (count (conjoin odd? (negate zero?)) xs)]
  [const (map (const 1) xs)])
