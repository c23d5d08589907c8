#lang racket
;; Quoting, hidden fields, custom writers, cycles and the pretty printer.
(struct open (a b) #:transparent)
(struct half open (c))
(struct cell ([content #:mutable]) #:transparent)
(struct tag (name)
  #:property prop:custom-write
  (λ (self port mode)
    (unless (tag-name self) (raise 'nameless))
    (fprintf port "<~a ~a>" (tag-name self) mode)))

(define knot (cell 0))
(set-cell-content! knot (list knot))
(define shared-list (list 1 2))
(define ring (vector shared-list shared-list 0))
(vector-set! ring 2 ring)

(for ([value (list (list* 1 "s" (open 'a '())) (hash 'k (open 1 2)) (list (set #\a)) (half 1 2 3)
                   (tag 'x) (list (tag 'y)) knot ring '(1 . ,x) (list car #px"\\d" (string->path "a/b")))])
  (printf "~a  ~s  ~v\n" value value value))
(with-handlers ([symbol? values]) (display (list (tag #f))))

(pretty-print '(short list))
(pretty-print (open (range 20) (for/list ([i 4]) (list i "twenty characters of" (open i 'text)))))
(string-length (~s (for/fold ([tree '()]) ([i 100000]) (vector tree))))
