#lang racket
(require "log.rkt")
(provide (struct-out square) (contract-out [area (-> square? number?)]))
(struct square (side))
(define (area shape) (noting 'area (sqr (square-side shape))))
'shapes-loaded
