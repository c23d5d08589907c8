#lang racket
;; Hash tables, sets and dictionaries: persistence, equivalences, and tables as keys.
(require racket/hash)
(define (show . results) (writeln results))

(define squares (foldl (lambda (n table) (hash-set table (list n) (* n n))) (hash) (range 2000)))
(define thinned (foldl (lambda (n table) (hash-remove table (list n))) squares (range 3 2000)))
(show (hash-count squares) (hash-ref squares '(1999)) (equal? thinned (hash '(2) 4 '(1) 1 '(0) 0))
      (hash-ref thinned '(3) (lambda () 'gone)))

(define tally (make-hasheqv))
(for-each (lambda (n) (hash-update! tally (/ (modulo n 3) 2) add1 0)) (range 10))
(void (hash-for-each (hash-copy tally) (lambda (key count) (hash-ref! tally (- key) (lambda () (hash-count tally)))) #t))
(show (hash->list tally #t) (hash-has-key? tally 0.5) (hash-ref (hasheq (string #\a) 1) (string #\a) 'other))
(show (hash-union (hash 'a 1 'b 2) (hash 'b 5) #:combine +) (hash-intersect (hash 1 2 3 4) (hash 3 5) #:combine *)
      (hash-map/copy (hash 1 'x) (lambda (key value) (values value key))))

(define (ring) (let ([table (make-hash)]) (hash-set! table 'next table) table))
(define (nested depth) (foldl (lambda (n inner) (set inner)) (set) (range depth)))
(show (equal? (ring) (ring)) (equal? (nested 6) (nested 6)) (equal? (nested 6) (nested 5))
      (hash-ref (hash (hash 1 (set 'a 'b)) 'found) (hash 1 (set 'b 'a))))

(define low (set 1 2 3))
(define seen (set-copy low))
(set-symmetric-difference! seen (set 3 4))
(show (set-union low (set 0)) (set-intersect low (set 2 3 4) (set 3)) (set-subtract low (set 2)) seen low
      (proper-subset? (set 1) low) (set=? seen (set 4 2 1)) (set-union '(a b) '(b c)))

(define ages '((ann . 31) (bo . 4)))
(define slots (vector 'x 'y))
(dict-update! slots 1 list)
(show (dict-set ages 'cy 9) (dict-update ages 'ann add1) (dict-remove ages 'ann) (dict-ref ages 'di #f) (dict->list slots))
