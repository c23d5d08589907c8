#lang racket
;; Streams and promises.
(require "../harness.rkt")

(define (from n) (stream-cons n (from (+ n 1))))
(define (countdown n) (lazy (if (zero? n) 'done (countdown (- n 1)))))

(cases (n 2000) ([xs (numbers n)] [forced (for/stream ([x xs]) x)] [promises (map (lambda (x) (delay x)) xs)])
  [stream-ref (stream-ref (from 0) n)]
  [stream-take (stream->list (stream-take (from 0) n))]
  [walk-again (for/sum ([x (in-stream forced)]) x)]
  [first-rest (let loop ([s xs] [sum 0]) (if (stream-empty? s) sum (loop (stream-rest s) (+ sum (stream-first s)))))]
  [stream-map (stream->list (stream-map add1 (in-range n)))]
  [stream-filter (stream-ref (stream-filter odd? (in-naturals)) n)]
  [stream-append (stream-length (stream-append forced forced))]
  [stream-fold (stream-fold + 0 (in-range n))]
  [for/stream (stream->list (for/stream ([x (in-list xs)]) (+ x 1)))]
  [delay-force (for/sum ([x (in-list xs)]) (force (delay (+ x 1))))]
  [force-again (for/sum ([p (in-list promises)]) (force p))]
  [lazy-chain (force (countdown n))])
