#lang racket
;; A for/fold over rankings, and the state in a struct.
(require ranked-programming "problem.rkt")

(struct robot (room reading earlier) #:transparent)
(define (route-of state) (cons (robot-room state) (robot-earlier state)))

(report
 ($ route-of
    (for/fold ([states ($ robot (either-of rooms) #f '())]) ([seen readings])
      (observe (lambda (state) (= (robot-reading state) seen))
               (rlet* ([state states] [room (move (robot-room state))] [reading (sense room)])
                 (robot room reading (route-of state)))))))
