#lang racket
;; Building, walking and cutting lists.
(require "../harness.rkt")

(define (sum-by-first xs) (if (empty? xs) 0 (+ (first xs) (sum-by-first (rest xs)))))
(define (doubled xs) (if (null? xs) '() (cons (* 2 (car xs)) (doubled (cdr xs)))))
(define (count-tails xs) (if (and (list? xs) (pair? xs)) (+ 1 (count-tails (cdr xs))) 0))

(cases (n 5000) ([xs (numbers n)] [rows (map (lambda (x) (list x 1 2 3)) xs)])
  [recursion (doubled xs)]
  [first-rest (sum-by-first xs)]
  [length (length xs)]
  [reverse (reverse xs)]
  [append (append xs xs)]
  [append-short (map (lambda (row) (append row row)) rows)]
  [append* (append* rows)]
  [map (map add1 xs)]
  [map-two (map + xs xs)]
  [map-short (map (lambda (row) (map add1 row)) rows)]
  [for-each (let ([sum 0]) (for-each (lambda (x) (set! sum (+ sum x))) xs) sum)]
  [filter (filter even? xs)]
  [partition (call-with-values (lambda () (partition even? xs)) list)]
  [foldl (foldl + 0 xs)]
  [foldr (foldr cons '() xs)]
  [andmap (andmap number? xs)]
  [ormap-early (repeat (i 100) (ormap positive? xs))]
  [append-map (append-map cdr rows)]
  [filter-map (filter-map (lambda (x) (and (odd? x) x)) xs)]
  [count (count odd? xs)]
  [flatten (flatten rows)]
  [range (range n)]
  [build-list (build-list n add1)]
  [make-list (make-list n 0)]
  [take-drop (append (drop xs (quotient n 2)) (take xs (quotient n 2)))]
  [takef (takef xs number?)]
  [last (list (last xs) (take-right xs 2) (drop-right xs 2))]
  [list-ref (for/sum ([i (in-range 10)]) (list-ref xs (- n i 1)))]
  [selectors (for/sum ([row (in-list rows)]) (+ (cadr row) (third row) (last row) (length row)))]
  [list-set (map (lambda (row) (list-set row 2 0)) rows)]
  [add-between (add-between xs 0)]
  [transpose (apply map list rows)]
  [argmax (argmax - xs)]
  [shuffle (begin (random-seed 1) (apply + (shuffle xs)))]
  [cartesian-product (cartesian-product (range (quotient n 10)) (range 10))]
  [combinations (length (combinations (range (integer-sqrt n)) 2))]
  [permutations (repeat (i (quotient n 100)) (length (permutations '(1 2 3 4 5))))])

(cases (n 500) ([xs (numbers n)])
  [list?-of-tails (count-tails xs)]
  [append-at-end (for/fold ([all '()]) ([x (in-list (take xs (quotient n 5)))]) (append all (list x)))])
