#lang racket
;; Formatting and printing.
(require "../harness.rkt")

(struct point (x y) #:transparent)
(struct tag (name) #:property prop:custom-write (lambda (tag port mode) (write-string (tag-name tag) port)))

(define-syntax-rule (output body) (with-output-to-string (lambda () body)))

(cases (n 500) ([xs (numbers n)] [ws (words n)] [rows (map list xs ws (map string->symbol ws))] [long (text n)]
                [table (for/hash ([x xs]) (values x x))])
  [format (map (lambda (x w) (format "~a: ~s" x w)) xs ws)]
  [~a (map (lambda (x w) (~a w " " x)) xs ws)]
  [~a-padded (map (lambda (x) (~a x #:min-width 10 #:align 'right)) xs)]
  [~s (map ~s rows)]
  [display (output (for-each display xs))]
  [displayln (output (for-each displayln ws))]
  [printf (output (for ([x xs] [w ws]) (printf "~a is ~a\n" w x)))]
  [display-list (output (display rows))]
  [write-list (output (write rows))]
  [print-structs (output (print (map point xs ws)))]
  [write-table (string-length (output (write table)))]
  [write-long-string (output (write long))]
  [custom-writer (output (display (map tag ws)))]
  [pretty-print (output (pretty-print rows))])
