#lang racket
(provide (contract-out [struct item ([name string?] [count natural-number/c])]
                       [struct (boxed item) ([name string?] [count natural-number/c] [size symbol?])]
                       [rename restock top-up (-> item? positive? item?)]
                       [shelves (listof symbol?)])
         (prefix-out stock: (contract-out [half (-> integer? integer?)]))
         inside)

(struct item (name [count #:mutable]) #:transparent)
(struct boxed item (size) #:transparent)
(define shelves '(top bottom))
(define (restock old more) (item (item-name old) (+ (item-count old) more)))
(define (half n) (/ n 2))
(define (label it [prefix ""] #:upper? [upper? #f])
  ((if upper? string-upcase values) (string-append prefix (item-name it))))
(define inside (half 1.5))
(provide/contract [label (->* (item?) (string? #:upper? boolean?) string?)])
