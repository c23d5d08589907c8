#lang racket
;; Each shortcut of the library, on both sides of where it applies. Racket prints the same.
(define-syntax-rule (row e ...)
  (writeln (list (with-handlers ([exn:fail:contract:divide-by-zero? (lambda (raised) 'by-zero)]
                                 [exn:fail? (lambda (raised) 'error)])
                   (call-with-values (lambda () e) list))
                 ...)))

;; A pair remembers whether it starts a list, and its hash in the same place.
(define improper (list* 1 2 3 4))
(define proper (range 4))
(row (list? improper) (list? (cdr improper)) (list? (cons 0 improper)) (list? proper) (list? (cons 'a proper)))
(define table (hash improper 'dotted proper 'listed (list (vector 1) 2) 'nested (cons (vector 1) 2) 'mixed))
(row (list? improper) (list? (cons 0 improper)) (list? (cons 0 proper)) (equal? proper (range 4))
     (sort (for/list ([(key name) table] #:when (list? key)) name) symbol<?)
     (let ([key (range 4)]) (and (list? key) (hash-ref table key)))
     (length improper) (map add1 improper) (map + (range 20) (range 21)) (apply + (map add1 (range 40)))
     (sort '(1 2 2 3) <) (sort '(1 2 4 3) <) (dict-ref '((a . 1) b) 'c #f))

;; Fractions, in machine words and beyond them.
(define edge (expt 2 31))
(for ([p (list (- edge) (/ (- edge 1) (- edge 2)) (/ edge 3) (/ -7 (expt 6 30)) 0)])
  (row (for/list ([q (list (/ (- edge) (- edge 1)) (/ 5 (expt 4 40)) p)]) (list (+ p q) (- p q) (* p q) (< p q)))
       (/ -4/9 p) (exact->inexact p)))
(row (map inexact->exact '(0.0 -0.375 1e20)) (denominator (inexact->exact 5e-324)) (numerator -0.0) (quotient 1.5 0)
     (lcm 4 6 -10) (lcm (expt 2 40) (expt 3 30)) (gcd 0 -8) (max 1 2.0) (max 0.0 -0.0) (min +nan.0 1.0) (abs -0.0)
     (arithmetic-shift 0 (expt 2 70)) (arithmetic-shift -5 (- (expt 2 70))) (arithmetic-shift 3 62)
     (bitwise-xor (expt 2 70)) (bitwise-and -1 (expt 2 70) (expt 6 70)))

;; Loops.
(define (elements sequence) (for/list ([x sequence]) x))
(row (map elements (list (in-range 9 0 -4) (in-inclusive-range 1 5 2) (in-range 0) (in-range 0 1 1/2) #"ab"
                         (in-vector #(a b c)) (in-string "abc" 1) (stream-rest (in-range 3))))
     (for/list ([x (in-vector #(a b c) 2 -1 -1)] [b (in-bytes #"abc" 1)] [i (range 5 9)]) (list x b i))
     (for/list ([p (in-permutations '(1 2 3 4))] [i 9]) p)
     (for/list ([c (in-combinations '(1 2 3 4) 2)]) c) (for/list ([c (in-combinations '(1 2 3))]) c)
     (for/first ([p (in-permutations (range 15))]) p) (for ([x (in-stream #(1))]) x)
     (for/foldr ([xs '()] [sum 0] #:result (cons sum xs)) ([x 9] #:break (= x 3)) (values (cons x xs) (+ sum x)))
     (for/fold ([a (begin (display 0) 0)]) ([x (in-list (begin (display 1) '()))]) a))
(let* ([count 0] [next (lambda (by) (set! count (+ count by)) count)])
  (row (for/list ([x (in-producer next 99 2)] [i (in-range 2)]) x) count (elements (in-producer next 7 1))))
(let ([shrinking (make-hash (map cons (range 50) (range 50)))] [large (for/hash ([i 500]) (values (list i) i))])
  (row (for/sum ([(key value) (in-hash shrinking)]) (hash-remove! shrinking key) value) (hash-count shrinking)
       (equal? (for/list ([pair (in-hash-pairs large)]) pair) (for/list ([(k v) large]) (cons k v)))
       (let walk ([at (hash-iterate-first large)])
         (if at (+ (hash-iterate-value large at) (walk (hash-iterate-next large at))) 0))
       (for ([key (in-hash-keys (set))]) key)
       (set-intersect (list->set (range 99)) (set 5 200)) (subset? (set 1 2) (set 1)) (subset? '(1) '(2 1))))

;; A loop sees what its body does to a mutable table.
(define (seen change walk)
  (define table (make-hash '((1 . old) (2 . old))))
  (define found '())
  (walk table (lambda (key value) (change table (- 3 key)) (set! found (cons value found))))
  found)
(for ([change (list hash-remove! (lambda (table key) (hash-set! table key 'new)))])
  (row (seen change hash-for-each) (seen change hash-map)
       (seen change (lambda (table visit) (for ([(key value) table]) (visit key value))))
       (seen change (lambda (table visit) (for ([(key value) (in-hash table)]) (visit key value))))))

;; Patterns, and tail calls of unknown procedures.
(define (shape value)
  (match value
    [(vector) 'none]
    [(vector a (vector b)) (list b a)]
    [(vector a ... 0) a]
    [(list (? symbol? a) ..2 b c) (list a b c)]
    [(list a ... 1 b ...) (list a b)]
    [_ 'other]))
(row (map shape '(#() #(1 #(2)) #(1 2 0) #(1 2) (a b c d) (a b c) (a b c d . e) (a 2 c d) (2 1 3))))
(define relay (box #f))
(set-box! relay (lambda (n . more) (if (zero? n) more (apply (unbox relay) (- n 1) n more))))
(row ((unbox relay) 7))

;; Text.
(define long (string-append* (make-list 100 "éa bλ ")))
(row (regexp-match-positions #rx"b." long 301) (regexp-match-positions #rx"^a" long 7 500)
     (begin (string-set! long 303 #\x) (regexp-match-positions #rx"b." long 301))
     (string-contains? "aabaabaaab" "aabaaab") (string-split "ababa abab" "aba" #:trim? #f) (string-contains? "" "")
     (string-ci=? "Straße" "STRASSE") (string-ci<? "aB" "Ac") (string-ci<? "ab" "A")
     (equal? (build-path "a" "b") (string->path "a/b")) (hash-ref (hash (string->path "a") 1) (string->path "a"))
     (equal? #rx"a" #px"a") (let ([first (regexp "a")]) (for ([i 600]) (regexp (~a i))) (equal? first (regexp "a"))))
(let ([in (open-input-string "é\tb\r\nc\rd")] [out (open-output-string)])
  (row (begin (read-char in) (port-next-location in)) (port-count-lines! in) (port-counts-lines? in)
       (for/list ([i 8]) (begin0 (call-with-values (lambda () (port-next-location in)) list) (read-char in)))
       (port-count-lines! out) (begin (display "a\nλb" out) (port-next-location out))))
