#lang racket
;; Comparing and hashing whole values.
(require "../harness.rkt")

(struct point (x y) #:transparent)

(define (tree size) (if (< size 2) size (list (tree (quotient size 2)) 'node (tree (quotient size 2)))))
(define (distinct keys) (let ([seen (make-hash)]) (for ([key keys]) (hash-set! seen key #t)) (hash-count seen)))

(define-syntax-rule (twice expression) (cons expression expression))
(define (same? both) (equal? (car both) (cdr both)))

(cases (n 2000) ([xs (numbers n)] [lists (twice (numbers n))] [trees (twice (tree n))] [strings (twice (words n))]
                 [long (twice (text n))] [vectors (twice (list->vector xs))] [points (twice (map point xs xs))]
                 [tables (twice (for/hash ([x xs]) (values x x)))] [fs (twice (floats n))]
                 [names (map string->symbol (car strings))])
  [lists (same? lists)]
  [trees (same? trees)]
  [strings (same? strings)]
  [long-string (same? long)]
  [vectors (same? vectors)]
  [structs (same? points)]
  [tables (same? tables)]
  [floats (same? fs)]
  [symbols (count (lambda (name) (equal? name (car names))) names)]
  [short-lists (count (lambda (x) (equal? (list x 1) (list x 1))) xs)]
  [eqv? (count (lambda (x) (eqv? x 7)) xs)]
  [hash-lists (distinct (map (lambda (x) (list x 1 2)) xs))]
  [hash-vectors (distinct (map (lambda (x) (vector x 1 2)) xs))]
  [hash-structs (distinct (map point xs xs))]
  [hash-floats (distinct (car fs))]
  [hash-tables (distinct (map (lambda (x) (hash 'a x 'b 1)) xs))])
