#lang racket
;; Parses a noun and SIZE phrases like "near mill", each of which may attach to any noun before it.
(require ranked-programming "../common.rkt")
(provide words attachment report)

(define words
  (cons 'barn (append-map (lambda (n) (list (if (odd? n) 'near 'of) (if (> n 1) 'barn 'mill))) (noise 7 size 4))))

;; The rank of a phrase that attaches to a head.
(define (attachment head preposition) (if (eq? (eq? head 'barn) (eq? preposition 'of)) 1 2))

(define (report trees) (displayln (cons (least-rank trees) (map cdr (rf->assoc (limit 10 trees))))))
