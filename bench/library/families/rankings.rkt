#lang racket
;; The ranked forms that the Racket package has too.
(require ranked-programming "../harness.rkt")

(define (ladder from to) (if (= from to) (! to) (nrm/exc from (ladder (+ from 1) to))))
(define (tree from to)
  (define middle (quotient (+ from to) 2))
  (if (= (+ from 1) to) (! from) (nrm/exc (tree from middle) (tree middle to) (- middle from))))
(define (coin) (nrm/exc 0 1))
(define (steps count start) (if (zero? count) start (steps (- count 1) ($ add1 start))))
(define (total ranking) (for/sum ([row (in-list (rf->assoc ranking))]) (* (+ 1 (car row)) (+ 1 (cdr row)))))

(cases (n 100) ([ns (range n)] [kept (tree 0 n)])
  [truth (for/sum ([i (in-range n)]) (total (! i)))]
  [small-questions (for/sum ([i (in-range n)]) (total (nrm/exc i (+ i 1) 2)))]
  [small-observations (for/sum ([i (in-range n)]) (total (observe odd? ($ + i (coin) (coin)))))]
  [chain-of-choices (total (ladder 0 n))]
  [tree-of-choices (total (tree 0 n))]
  [either-of (total (either-of ns))]
  [either/or (total (for/fold ([ranking (failure)]) ([i (in-range n)]) (either/or i ranking)))]
  [construct-ranking (for/sum ([i (in-range n)]) (total (construct-ranking (1 . 0) (2 . 1) (3 . 5))))]
  [ranked-call (total ($ + (tree 0 n) (coin)))]
  [chain-of-calls (total (steps n (coin)))]
  [rlet (total (rlet ([a (tree 0 n)] [b (coin)]) (+ a a b)))]
  [rlet* (total (rlet* ([a (tree 0 n)] [b (nrm/exc a 0)]) (+ a b)))]
  [shared (total (let ([both (tree 0 n)]) (nrm/exc both ($ - both))))]
  [observe (total (observe odd? (tree 0 n)))]
  [chain-of-observations
   (total (for/fold ([ranking (tree 0 20)]) ([i (in-range n)]) (observe (lambda (x) (< x (+ i 10))) ranking)))]
  [observe-r (total (observe-r 3 odd? (tree 0 n)))]
  [observe-e (total (observe-e 3 even? (tree 0 n)))]
  [chain-of-evidence (total (for/fold ([ranking (tree 0 4)]) ([i (in-range n)]) (observe-e 1 even? ranking)))]
  [chain-of-results (total (for/fold ([ranking (tree 0 4)]) ([i (in-range n)]) (observe-r i even? ranking)))]
  [cut (total (cut (quotient n 2) (tree 0 n)))]
  [limit (total (limit (quotient n 2) (tree 0 n)))]
  [chain-of-limits (total (for/fold ([ranking (coin)]) ([i (in-range n)]) (limit 3 ($ + ranking (coin)))))]
  [rank-of (rank-of (lambda (x) (= x (- n 1))) (tree 0 n))]
  [many-questions (for/sum ([i (in-range 100)]) (rank-of (lambda (x) (= x (- n i 1))) kept))]
  [rf->hash (rf->hash (tree 0 n))]
  [rf->stream (stream->list (rf->stream (tree 0 n)))]
  [rf-equal? (rf-equal? (tree 0 n) (ladder 0 (- n 1)))]
  [pr-all (with-output-to-string (lambda () (pr-all (tree 0 n))))])
