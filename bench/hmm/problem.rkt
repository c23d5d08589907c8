#lang racket
;; A robot on a ring of five rooms, and SIZE readings of a noisy sensor: the ten best routes.
(require ranked-programming "../common.rkt")
(provide rooms readings move sense report)

(define rooms '(0 1 2 3 4))
(define (ahead room steps) (modulo (+ room steps) 5))
(define (move room) (nrm/exc (ahead room 1) (nrm/exc room (ahead room 2)) 2))
(define (sense room) (nrm/exc room (either-of (remove room rooms)) 3))

(define readings
  (for/list ([time size] [luck (noise 1 size 20)])
    (ahead time (+ (quotient time 12) (if (< luck 4) (+ luck 1) 0)))))

;; A route lists its rooms, latest first.
(define (cost route)
  (for/sum ([room route] [before (cdr route)] [reading (reverse readings)])
    (+ (list-ref '(2 0 3) (modulo (- room before) 5)) (if (= room reading) 0 3))))

(define (report routes)
  (define rows (rf->assoc (limit 10 routes)))
  (displayln (map (lambda (row) (cost (car row))) rows)))
