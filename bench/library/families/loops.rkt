#lang racket
;; The `for` family, and sequences as values.
(require "../harness.rkt")

(define (total sequence) (for/sum ([x sequence]) x))

(cases (n 5000) ([xs (numbers n)] [v (list->vector xs)] [s (text (quotient n 7))] [few (range 10)]
                 [many (range (quotient n 10))])
  [in-range (for/sum ([i (in-range n)]) i)]
  [in-range-step (for/sum ([i (in-range n 0 -2)]) i)]
  [in-list (for/sum ([x (in-list xs)]) x)]
  [in-vector (for/sum ([x (in-vector v)]) x)]
  [in-vector-part (for/sum ([x (in-vector v 1 n)]) x)]
  [in-string (for/sum ([c (in-string s)]) (char->integer c))]
  [count (total n)]
  [list (total xs)]
  [vector (total v)]
  [string (for/sum ([c s]) (char->integer c))]
  [range-call (for/sum ([i (range n)]) i)]
  [range-as-value (total (in-range n))]
  [in-list-as-value (total (in-list xs))]
  [in-vector-as-value (total (in-vector v))]
  [parallel (for/sum ([x xs] [y v] [i (in-naturals)]) (+ x y i))]
  [nested (for*/fold ([sum 0]) ([a (in-list many)] [b (in-list few)]) (+ sum (* a b)))]
  [nested-when (for*/list ([a many] [b few] #:when (odd? (+ a b))) (cons a b))]
  [for/list (for/list ([x (in-list xs)]) (+ x 1))]
  [for/vector (for/vector ([x (in-list xs)]) (+ x 1))]
  [for/vector-length (for/vector #:length n ([x (in-list xs)]) (+ x 1))]
  [for/and (for/and ([x (in-list xs)]) (>= x 0))]
  [two-accumulators (for/fold ([a 0] [b 0] #:result (- a b)) ([x xs]) (if (odd? x) (values (+ a x) b) (values a x)))]
  [for/foldr (for/foldr ([all '()]) ([x (in-list xs)]) (cons x all))]
  [do (do ([i 0 (+ i 1)] [sum 0 (+ sum i)]) ((= i n) sum))]
  [in-indexed (for/sum ([(x i) (in-indexed xs)]) (* x i))]
  [in-cycle (for/sum ([x (in-cycle few)] [i (in-range n)]) x)]
  [in-sequences (total (in-sequences xs v))]
  [in-slice (for/list ([part (in-slice 3 xs)]) part)]
  [in-dict (for/sum ([(i x) (in-dict v)]) (+ i x))]
  [in-producer (let ([i 0]) (total (in-producer (lambda () (set! i (+ i 1)) i) n)))]
  [sequence->list (sequence->list (in-range n))]
  [sequence-map (total (sequence-map add1 (sequence-filter odd? xs)))]
  [sequence-fold (sequence-fold + 0 v)]
  [sequence-ref (sequence-ref xs (- n 1))]
  [first-combination (for/first ([c (in-combinations (range (integer-sqrt n)) 2)]) c)]
  [first-permutation (for/first ([p (in-permutations (range (if (> n 5000) 9 8)))]) (length p))])
