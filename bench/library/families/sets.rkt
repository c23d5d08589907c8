#lang racket
;; Sets, mutable and immutable.
(require "../harness.rkt")

(cases (n 1000) ([xs (numbers n (* 2 n))] [a (list->set xs)] [b (list->set (range n))] [few (set 1 2 3)]
                 [copy (list->set (reverse xs))])
  [add (for/fold ([s (set)]) ([x (in-list xs)]) (set-add s x))]
  [add! (let ([s (mutable-set)]) (for ([x (in-list xs)]) (set-add! s x)) s)]
  [member? (count (lambda (x) (set-member? b x)) xs)]
  [remove (for/fold ([s a]) ([x (in-list xs)]) (set-remove s x))]
  [list->set (list->set xs)]
  [set->list (apply + (set->list a))]
  [iterate (for/sum ([x (in-set a)]) x)]
  [first-rest (let loop ([s a] [sum 0]) (if (set-empty? s) sum (loop (set-rest s) (+ sum (set-first s)))))]
  [union (set-union a b)]
  [intersect (set-intersect a b)]
  [subtract (set-subtract a b)]
  [symmetric-difference (set-symmetric-difference a b)]
  [intersect-few (repeat (i 100) (set-intersect a few))]
  [subset? (subset? a copy)]
  [subset?-few (repeat (i 100) (subset? a few))]
  [set=? (set=? a copy)]
  [small-sets (for/sum ([x (in-list xs)]) (set-count (set-union (set x 1 2) few)))]
  [sets-as-keys (set-count (for/set ([x (in-list xs)]) (set (modulo x 30) (modulo x 7))))])
