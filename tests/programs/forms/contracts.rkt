#lang racket
;; Contracts on definitions and between modules: what passes, and who is blamed for what does not.
(require "modules/stock.rkt")

(define-syntax-rule (show expression ...)
  (writeln (list (with-handlers ([exn:fail:contract:blame? (λ (e) (car (string-split (exn-message e) #px"[;\n]")))]
                                 [exn:fail:contract? (λ (e) 'wrong-call)])
                   expression)
                 ...)))

(define/contract (countdown n) (-> (and/c integer? positive?) list?) (if (= n 0) '() (cons n (countdown (- n 1)))))
(define/contract (twice twice-of x) (-> (-> even? even?) integer? any) (twice-of (twice-of x)))
(define/contract ((adder a) b) (-> number? (-> number? positive?)) (+ a b))
(define/contract (total #:scale scale . items) (-> #:scale real? real? ... real?) (* scale (apply + items)))
(define/contract (split n) (-> integer? (values integer? zero?)) (quotient/remainder n 2))
(define/contract (size size [unit 1]) (->* (real?) (positive?) real?) (* size unit))
(define/contract (gather first . more) (->* (symbol?) #:rest (listof char?) pair?) (cons first more))
(define/contract steps (listof (or/c #f (-> string? string?))) (list #f string-upcase string-length))
(show (countdown 2) (countdown 0) (twice (λ (x) (* 2 x)) 2) (twice add1 2) (twice add1 1) (twice cons 2) (twice 1 2))
(show ((adder 1) 2) ((adder 1) -2) ((adder 1) 'b) (total #:scale 2 1 2) (total #:scale 'a) (total #:scale 1 2 'b)
      (apply total '(1)))
(show (call-with-values (λ () (split 4)) list) (split 3) (size 2) (size 2 3) (size 2 0) (gather 'a #\b) (gather 'a 1))
(show (first steps) ((second steps) "a") ((second steps) 1) ((third steps) "a")
      (let () (define/contract wrong string? 1) wrong))

(define bolt (item "bolt" 2))
(show bolt (item 'bolt 2) (boxed "nut" -1 'big) (top-up bolt 3) (top-up bolt 0) (top-up bolt 0.5) shelves inside)
(show (set-item-count! bolt -1) (set-item-count! bolt 4) (match bolt [(item _ count) count]) (map item '("a") '(1))
      (stock:half 4) (stock:half 3) (label bolt) (label bolt "a " #:upper? #t) (label bolt #:upper? 1))

(define tree/c (or/c number? (listof (recursive-contract tree/c #:flat))))
(define-syntax-rule (try [contract value ...] ...)
  (writeln (list (for/list ([each (list value ...)])
                   (with-handlers ([exn:fail:contract:blame? (λ (e) #f)])
                     (define/contract checked contract each)
                     (begin checked #t)))
                 ...)))
(try [(or/c 'a "b" 3 #\d #rx"^e" false/c) 'a "b" 3.0 #\d "ee" #f 'z] [(not/c pair?) 1 '(1)] [(one-of/c 1 2) 2 3]
     [(between/c 1 2) 2 2.5 'a] [(integer-in 1 #f) 9 1.0 0] [(and/c (>/c 0) (<=/c 1)) 1 0] [none/c 1] [any/c 1])
(try [(non-empty-listof char?) '(#\a) '()] [(cons/c 1 symbol?) '(1 . a) '(1 2)] [(list/c 1 2) '(1 2) '(1) '(1 2 3)]
     [(vectorof real? #:flat? #t) #(1) #(a)] [(hash/c symbol? real?) (hash 'a 1) (hash 1 1)] [(set/c 1) (set 1) (set 2)]
     [(string-len/c 2) "a" "ab"] [tree/c '(1 (2)) '(1 (a))] [predicate/c odd? cons])
