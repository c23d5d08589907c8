#lang racket
;; Lists and vectors: slicing, searching, mapping, sorting and choosing.
(define (show . results) (writeln results))
(define-syntax-rule (all expression) (call-with-values (lambda () expression) list))
(define (message thunk) (with-handlers ([exn:fail? exn-message]) (thunk)))

(define digits '(3 1 4 1 5 9 2 6))
(show (fifth digits) (cddddr digits) (take-right digits 2) (all (splitf-at digits odd?)) (list-update digits 2 -))
(show (memv 9 digits) (assoc 2.0 '((1 . a) (2 . b)) =) (indexes-of digits 1) (remove* '(1 9) digits) (argmax - digits))
(show (map + digits (range 8)) (foldr list* '() '(a b) '(1 2)) (filter-map (lambda (n) (and (even? n) (/ n 2))) digits)
      (andmap values digits) (ormap negative? digits) (count < digits (reverse digits)))
(show (range 10 0 -3) (inclusive-range 0 1 1/3) (append* '(0) '((1) (2 . 3))) (flatten '((a . b) () ((c))))
      (add-between '(x y z) 'comma #:before-last 'and))

(define words '("pear" "fig" "plum" "yam" "apple"))
(show (sort words < #:key string-length) (sort words string>?) (apply sort (list digits <)) (sort digits >=))
(show (length (sort (range 100) (lambda (a b) (odd? (+ a b))))) (message (lambda () (sort digits (lambda (a b) (error "no"))))))
(show (remove-duplicates words #:key string-length) (check-duplicates digits) (check-duplicates words #:default 'none)
      (remove-duplicates (map (lambda (n) (modulo (* n n) 11)) (range 50)) eqv?) (group-by string-length words))
(show (combinations '(a b c)) (combinations '(a b c d) 3) (permutations '(1 2 3)) (cartesian-product '(a b) '(1 2)))

(define cells (list->vector digits))
(vector-copy! cells 2 cells 0 4)
(vector-map! * cells cells)
(show cells (vector-sort cells >) (all (vector-split-at-right cells 3)) (vector-member 4 cells) (vector-filter even? cells))
(vector-sort! cells < 1 6)
(show cells (immutable? (vector->immutable-vector cells)) (vector-append #(a) (build-vector 2 box)))

(for-each displayln
          (map message
               (list (lambda () (caddr '(1 2))) (lambda () (list-ref digits 8)) (lambda () (vector-ref cells 8)))))
