#lang racket
;; Vectors and boxes.
(require "../harness.rkt")

(define (sieve n)
  (define prime? (make-vector n #t))
  (for* ([i (in-range 2 n)] #:when (vector-ref prime? i) [j (in-range (* i i) n i)])
    (vector-set! prime? j #f))
  (vector-count values prime?))

(define (swap! v i j)
  (define old (vector-ref v i))
  (vector-set! v i (vector-ref v j))
  (vector-set! v j old))

(cases (n 5000) ([xs (numbers n)] [v (list->vector xs)] [w (make-vector n 0)] [side (integer-sqrt n)]
                 [grid (build-vector side (lambda (i) (build-vector side (lambda (j) (* i j)))))])
  [ref (for/fold ([sum 0]) ([i (in-range (vector-length v))]) (+ sum (vector-ref v i)))]
  [set! (begin (for ([i (in-range n)]) (vector-set! w i i)) w)]
  [swap (let ([v (vector-copy v)]) (for ([i (in-range n)]) (swap! v i (quotient i 2))) v)]
  [sieve (sieve n)]
  [grid (for*/sum ([i (in-range side)] [j (in-range side)]) (vector-ref (vector-ref grid i) j))]
  [make-small (map (lambda (x) (vector x x x)) xs)]
  [make-vector (make-vector n 1)]
  [build-vector (build-vector n add1)]
  [list->vector (list->vector xs)]
  [vector->list (vector->list v)]
  [copy (vector-copy v)]
  [copy! (begin (vector-copy! w 0 v) w)]
  [fill! (begin (vector-fill! w 3) w)]
  [append (vector-append v v)]
  [map (vector-map add1 v)]
  [map-two (vector-map + v v)]
  [filter (vector-filter even? v)]
  [member (vector-member -1 v)]
  [argmax (vector-argmax - v)]
  [boxes (let ([sum (box 0)]) (for ([x (in-list xs)]) (set-box! sum (+ (unbox sum) x))) (unbox sum))])
