#lang racket
;; Hash tables, mutable and immutable.
(require "../harness.rkt" racket/hash)

(define (filled table keys) (for ([key (in-list keys)]) (hash-set! table key 1)) table)
(define (extended table keys) (for/fold ([table table]) ([key (in-list keys)]) (hash-set table key 1)))
(define (total table keys) (for/sum ([key (in-list keys)]) (hash-ref table key 0)))
(define (by-position table)
  (let walk ([at (hash-iterate-first table)] [sum 0])
    (if at (walk (hash-iterate-next table at) (+ sum (hash-iterate-key table at))) sum)))

(cases (n 1000) ([xs (numbers n)] [ws (words n)] [names (map string->symbol ws)] [points (map cons xs (range n))]
                 [mutable (filled (make-hash) xs)] [immutable (extended (hash) xs)]
                 [by-word (filled (make-hash) ws)] [by-name (extended (hasheq) names)])
  [set! (filled (make-hash) xs)]
  [set!-strings (filled (make-hash) ws)]
  [set!-symbols (filled (make-hasheq) names)]
  [set!-pairs (filled (make-hash) points)]
  [ref (total mutable xs)]
  [ref-strings (total by-word ws)]
  [ref-fresh-lists (let ([t (make-hash)]) (for/sum ([x (in-list xs)]) (hash-ref! t (list (modulo x 30) 'a) x)))]
  [update! (let ([t (make-hash)]) (for ([w (in-list ws)]) (hash-update! t w add1 0)) t)]
  [remove! (let ([t (hash-copy mutable)]) (for ([x (in-list xs)]) (hash-remove! t x)) t)]
  [copy (hash-copy mutable)]
  [iterate (for/sum ([(key value) (in-hash mutable)]) (+ key value))]
  [positions (by-position mutable)]
  [keys (apply + (hash-keys mutable))]
  [immutable-set (extended (hash) xs)]
  [immutable-set-strings (extended (hash) ws)]
  [immutable-set-symbols (extended (hasheq) names)]
  [immutable-ref (total immutable xs)]
  [immutable-ref-symbols (total by-name names)]
  [immutable-update (for/fold ([t (hash)]) ([x (in-list xs)]) (hash-update t (modulo x 100) add1 0))]
  [immutable-remove (for/fold ([t immutable]) ([x (in-list xs)]) (hash-remove t x))]
  [immutable-iterate (for/sum ([(key value) immutable]) (+ key value))]
  [immutable-positions (by-position immutable)]
  [first-entry (repeat (i 100) (for/first ([(key value) (in-hash immutable)]) value))]
  [records (for/sum ([x (in-list xs)]) (hash-ref (hash-set (hash 'a 1 'b 2 'c x) 'b x) 'b))]
  [for/hash (for/hash ([x (in-list xs)]) (values x x))]
  [hash-map (apply + (hash-map immutable +))]
  [hash-union (hash-union immutable immutable #:combine +)])
