#lang racket
;; Numbers to strings, and back.
(require "../harness.rkt")

(cases (n 1000) ([xs (numbers n)] [fs (floats n)] [ws (words n)]
                 [integers (map number->string xs)] [decimals (map number->string fs)])
  [integer->string (map number->string xs)]
  [binary (map (lambda (x) (number->string x 2)) xs)]
  [float->string (map number->string fs)]
  [fraction->string (map (lambda (x) (number->string (/ x 7))) xs)]
  [string->integer (map string->number integers)]
  [hexadecimal (map (lambda (s) (string->number s 16)) integers)]
  [string->float (map string->number decimals)]
  [no-number (map string->number ws)]
  [real->decimal-string (map (lambda (x) (real->decimal-string x 2)) fs)]
  [~r (map (lambda (x) (~r x #:precision 2)) fs)]
  [~r-padded (map (lambda (x) (~r x #:min-width 8 #:pad-string "0")) xs)])
