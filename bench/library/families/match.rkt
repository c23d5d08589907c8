#lang racket
;; Pattern matching.
(require "../harness.rkt")

(struct leaf (value))
(struct plus (left right))
(struct minus (left right))

(define (build size leaf plus minus)
  (let grow ([size size])
    (if (< size 2) (leaf size) ((if (odd? size) plus minus) (grow (quotient size 2)) (grow (quotient size 3))))))

(define (of-structs e)
  (match e
    [(plus a b) (+ (of-structs a) (of-structs b))]
    [(minus a b) (- (of-structs a) (of-structs b))]
    [(leaf value) value]))

(define (of-lists e)
  (match e
    [`(+ ,a ,b) (+ (of-lists a) (of-lists b))]
    [`(- ,a ,b) (- (of-lists a) (of-lists b))]
    [(? number?) e]))

(define/match (total xs) [('()) 0] [((cons x more)) (+ x (total more))])
(define (total-by-dots xs) (match xs ['() 0] [(list x more ...) (+ x (total-by-dots more))]))

(cases (n 3000) ([xs (numbers n)] [ws (words n)] [rows (map (lambda (x) (list x 1 2)) xs)]
                 [vectors (map list->vector rows)] [long (list->vector xs)]
                 [tables (map (lambda (x) (hash 'x x 'y 1)) xs)]
                 [structs (build (* 10 n) leaf plus minus)]
                 [lists (build (* 10 n) values (curry list '+) (curry list '-))])
  [structs (of-structs structs)]
  [quasi-quoted (of-lists lists)]
  [cons (total xs)]
  [literals (for/sum ([x (in-list xs)]) (match (modulo x 5) [0 1] [(or 1 2) 5] [3 7] [_ 0]))]
  [strings (for/sum ([w (in-list ws)]) (match w ["one" 1] ["two" 2] ["three" 3] [_ 4]))]
  [match-define (for/sum ([row (in-list rows)]) (match-define (list a b c) row) (+ a b c))]
  [match* (for/sum ([x (in-list xs)]) (match* ((odd? x) (< x 500000)) [(#t #t) 1] [(#t _) 2] [(_ _) 3]))]
  [guards (for/sum ([row (in-list rows)]) (match row [(list a b _) #:when (odd? a) b] [(list _ _ c) c]))]
  [vectors (for/sum ([v (in-list vectors)]) (match v [(vector a b) 0] [(vector a b c) (+ a b c)]))]
  [long-vector (repeat (i 100) (match long [(vector a b) 0] [_ 1]))]
  [dots (match rows [(list (list a b c) ...) (list a c)])]
  [dots-then-last (match xs [(list front ... end) (cons end front)])]
  [hash-table (for/sum ([t (in-list tables)]) (match t [(hash-table ('x x) ('y y)) (+ x y)]))])

(cases (n 500) ([xs (numbers n)])
  [dots-recursion (total-by-dots xs)])
