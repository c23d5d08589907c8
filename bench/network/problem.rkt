#lang racket
;; SIZE relays, each of which follows the three before it: how surprising is each state of the last three?
(require ranked-programming "../common.rkt")
(provide relays relay report)

(define relays (noise 6 size 9))

(define (relay kind a b c)
  (define normal (list-ref (list (xor a c) (if a b (not c)) (not (and b c))) (modulo kind 3)))
  (nrm/exc normal (not normal) (+ 1 (quotient kind 3))))

(define (report endings)
  (displayln (for/list ([row (sort (rf->assoc endings) string<? #:key ~a)]) (cdr row))))
