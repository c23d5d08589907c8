#lang racket
(provide (except-out (all-defined-out) note! notes))
(define notes '())
(define (note! what) (set! notes (cons what notes)))
(define (entries) (reverse notes))
(define-syntax-rule (noting what result) (begin (note! what) result))
'log-loaded
