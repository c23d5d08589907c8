#lang racket
;; Every kind of pattern, backtracking, and the forms that are built on `match`.
(define-syntax-rule (row e ...) (writeln (list (with-handlers ([exn? exn-message]) e) ...)))
(struct leaf (label) #:transparent)
(struct fork (left right) #:transparent)
(struct tagged fork ([tag #:mutable]) #:transparent)

(define (shape list)
  (match list
    [(or #f 2.5 #\z '#:key '(only this)) 'literal]
    [(list x y x) `(sandwich ,x ,y)]
    [`(table (,keys ,cells ...) ...) (cons keys cells)]
    [`(pair ,a . ,b) (vector a b)]
    [`(ends ,@middle end) middle]
    [`#(row ,(? even? n) ...) n]
    [(list before ... '-> after ..2) (cons before after)]
    [(list* (? char? c) ..1 (? string? s)) (cons s c)]
    [(list-no-order 'needle (? number? n) others ...) (cons n others)]
    [(or (fork (leaf 0) other) (fork other (leaf 0))) other]
    [(tagged _ _ (and tag (not #f 'none))) tag]
    [(struct* fork ([right r])) r]
    [(hash-table ('id id) ((? string? key) 1)) (cons id key)]
    [(hash-table (k v) ...) (cons k v)]
    [(pregexp "^(\\d+)s$" (cons _ (app car (app string->number seconds)))) seconds]
    [(box (vector)) 'boxed]
    [_ 'other]))
(for-each (compose writeln shape)
          (list #\z '(only this) '(a b a) '(table (k 1 2) (l)) '(pair 1 2 3) '(ends 1 2 end) #(row 2 4) #(row 3)
                '(a -> b -> c d) '(a b -> c) '(#\a #\b . "s") '(x 7 y needle) (fork 'l (leaf 0)) (tagged 1 2 'hot)
                (tagged 1 2 'none) (hash 'id 9 "k" 1) (hash 'x 2) "90s" (box #())))

(row (match '(1 2 3) [(list a ... b ...) #:when (= (length a) 1) (list a b)])
     (match '(1 2) [(list-no-order a b) #:when (> a b) (list a b)])
     (match 4 [n (=> skip) (if (even? n) (skip) 'odd)] [_ 'skipped])
     (match 7 [(app (lambda (n) (quotient/remainder n 2)) q r) (list q r)])
     (match 2.0 [(== 2) 'equal] [(== 2 =) 'numerically]))
(define/match (span from [to 10] #:by [by 1] . more)
  [(a a _ _) 'empty]
  [(a b c '()) (/ (- b a) c)]
  [(_ _ _ (list extra ..1)) extra])
(match-define-values ((cons p q) (vector r)) (values '(1 . 2) #(3)))
(row (span 10) (span 0 #:by 5) (span 1 2 3 4) (list p q r)
     (match/values (values 1 '(2)) [(a (list b)) (+ a b)])
     ((match-lambda** [(1 x) x] [(x _) x]) 1 'second)
     ((match-lambda* [(list _ more ...) more]) 1 2 3)
     (match-let* ([(list a) '((5))] [(list b) a]) b)
     (match-let-values ([(a (box b)) (values 1 (box 2))]) (list a b)))
(row (match 'a [1 1]) (match* (1 "b") [(2 _) 0]) (match-let ([(list a) 1]) a))
(row (let down ([n 1000000]) (match n [0 'landed] [(or (? odd? m) m) (down (- m 1))])))
