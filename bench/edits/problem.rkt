#lang racket
;; The edit distance from a text of SIZE letters to a careless copy of it.
(require ranked-programming "../common.rkt")
(provide text copy)

(define text (noise 3 size 6))
(define copy
  (append-map (lambda (letter luck)
                (case luck
                  [(0) '()]
                  [(1) (list letter letter)]
                  [(2) (list (- 5 letter))]
                  [else (list letter)]))
              text
              (noise 4 size 12)))
