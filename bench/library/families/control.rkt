#lang racket
;; Exceptions, escapes and parameters.
(require "../harness.rkt")

(struct refusal exn:fail (value))
(define depth (make-parameter 0))
(define (deep n leave) (if (zero? n) (leave 0) (+ 1 (deep (- n 1) leave))))
(define (nested n) (if (zero? n) (depth) (parameterize ([depth (+ (depth) 1)]) (nested (- n 1)))))

(cases (n 1000) ([xs (numbers n)])
  [no-raise (for/sum ([x (in-list xs)]) (with-handlers ([exn:fail? (lambda (e) 0)]) x))]
  [raise (for/sum ([x (in-list xs)]) (with-handlers ([number? values]) (raise x)))]
  [error (for/list ([x (in-list xs)]) (with-handlers ([exn:fail? exn-message]) (error 'check "bad: ~a" x)))]
  [fault (for/sum ([x (in-list xs)]) (with-handlers ([exn:fail:contract? (lambda (e) 1)]) (/ x 0)))]
  [fault-in-big-data (repeat (i 10) (with-handlers ([exn:fail? (lambda (e) 1)]) (vector-ref xs 0)))]
  [own-exception (for/sum ([x (in-list xs)])
                   (with-handlers ([refusal? refusal-value]) (raise (refusal "no" (current-continuation-marks) x))))]
  [let/ec (for/sum ([x (in-list xs)]) (let/ec return (when (odd? x) (return 1)) 2))]
  [call/cc (for/sum ([x (in-list xs)]) (call/cc (lambda (return) (for-each return '(1 2 3)))))]
  [deep-escape (let/ec leave (deep n leave))]
  [dynamic-wind (for/sum ([x (in-list xs)]) (dynamic-wind void (lambda () x) void))]
  [read-parameter (for/sum ([x (in-list xs)]) (depth))]
  [parameterize (for/sum ([x (in-list xs)]) (parameterize ([depth x]) (depth)))]
  [parameterize-nested (nested n)])
