#lang racket
;; Functions that tail-call each other run in constant space, whatever their parameters and captured variables.
(define (scan characters)
  (define words 0)
  (define (between rest) (cond [(null? rest) words] [(eq? (car rest) #\space) (between (cdr rest))] [else (start rest)]))
  (define (start rest) (set! words (+ words 1)) (inside 'word (cdr rest) #t))
  (define (inside kind rest first?)
    (cond [(null? rest) (list kind first? words)]
          [(eq? (car rest) #\space) (between rest)]
          [else (inside kind (cdr rest) #f)]))
  (list (between characters) (inside 'none '() 0)))
(scan (string->list " two  words "))
(scan (string->list "one"))

(define (ping n) (if (= n 0) 'ping (pong (- n 1) n)))
(define (pong n before) (if (= n 0) (list 'pong before) (ping (- n 1))))
(map ping '(100000000 100000001))

;; Some of the calls are not in tail position.
(define (walk tree) (if (pair? tree) (branch (car tree) (cdr tree)) 1))
(define (branch left right) (if (null? left) (walk right) (+ (walk left) (walk right))))
(walk '((1 2) () (3 (4))))
