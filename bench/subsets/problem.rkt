#lang racket
;; Lists every way for at most five of SIZE lamps to be out. No two states meet.
(require ranked-programming "../common.rkt")
(provide lamps lamp report)

(define lamps (range size))
(define (lamp number) (nrm/exc 'lit 'out))

(define (report states)
  (define rows (rf->assoc (cut 5 states)))
  (printf "~a states, total rank ~a\n" (length rows) (apply + (map cdr rows))))
