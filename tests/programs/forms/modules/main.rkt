#lang racket
;; Each file runs once, before those that require it; `main` runs last and `test` not at all.
(require "shapes.rkt" (prefix-in log: "log.rkt") (rename-in racket/list [last final]))
(module+ main (log:entries))
(module+ test (error "not run"))
(module units racket (provide metre) (define metre 100))
(require 'units)

(match (square metre) [(square side) (final (list 'side side))])
(area (square 3))
(log:noting 'main (+ 1 2))
