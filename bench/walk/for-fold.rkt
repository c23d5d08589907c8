#lang racket
;; A for/fold over rankings.
(require ranked-programming "problem.rkt")

(report (for/fold ([places (! 0)]) ([leg legs]) ($ + places (sail leg))))
