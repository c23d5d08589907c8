#lang racket
;; Structs.
(require "../harness.rkt")

(struct point (x y) #:transparent)
(struct spot point (colour) #:transparent)
(struct counter (count) #:mutable)
(struct node (left key right))
(struct checked (size) #:guard (lambda (size name) (abs size)))

(define (insert tree key)
  (cond [(not tree) (node #f key #f)]
        [(< key (node-key tree)) (node (insert (node-left tree) key) (node-key tree) (node-right tree))]
        [else (node (node-left tree) (node-key tree) (insert (node-right tree) key))]))
(define (height tree) (if tree (+ 1 (max (height (node-left tree)) (height (node-right tree)))) 0))

(cases (n 3000) ([xs (numbers n)] [points (map point xs xs)] [spots (map spot xs xs xs)]
                 [tree (foldl (lambda (x tree) (insert tree x)) #f xs)])
  [make (map (lambda (x) (point x 1)) xs)]
  [access (for/sum ([p (in-list points)]) (+ (point-x p) (point-y p)))]
  [inherited (for/sum ([p (in-list spots)]) (+ (point-x p) (spot-colour p)))]
  [predicate (for/sum ([p (in-list points)]) (cond [(node? p) 1] [(spot? p) 2] [(point? p) 3]))]
  [copy (map (lambda (p) (struct-copy point p [y 0])) points)]
  [mutate (let ([c (counter 0)]) (for ([x (in-list xs)]) (set-counter-count! c (+ x (counter-count c)))) (counter-count c))]
  [make-mutable (length (map counter xs))]
  [guard (length (map checked xs))]
  [tree-insert (node-key (for/fold ([tree #f]) ([x (in-list xs)]) (insert tree x)))]
  [tree-walk (height tree)]
  [struct->vector (map struct->vector points)])
