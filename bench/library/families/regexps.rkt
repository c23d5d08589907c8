#lang racket
;; Regular expressions.
(require "../harness.rkt")

(define (tokens pattern input)
  (let scan ([start 0] [count 0])
    (match (regexp-match-positions pattern input start)
      [(list (cons _ end)) (scan end (+ count 1))]
      [#f count])))

(cases (n 500) ([ws (words n)] [long (text n)] [lines (map (lambda (w x) (format "~a = ~a;" w x)) ws (numbers n))])
  [match? (count (lambda (w) (regexp-match? #rx"^[a-m].*e" w)) ws)]
  [groups (map (lambda (line) (regexp-match #px"^(\\S+)\\s*=\\s*(\\d+);$" line)) lines)]
  [alternatives (count (lambda (w) (regexp-match? #rx"ab|cd|ef|gh" w)) ws)]
  [string-pattern (count (lambda (w) (regexp-match? "a.c" w)) ws)]
  [compile (count (lambda (w) (regexp-match? (pregexp (string-append w "\\d+")) w)) ws)]
  [absent (regexp-match? #rx"absent" long)]
  [early (repeat (i 100) (regexp-match #rx"[a-z]+" long))]
  [match* (regexp-match* #px"[a-z]+" long)]
  [tokens (tokens #px"[a-z]+" long)]
  [anchored-tokens (tokens #px"^(?:\\S+|\\s)" long)]
  [split (regexp-split #rx"[ \n]+" long)]
  [string-split (string-split long #px"\\s+")]
  [replace* (regexp-replace* #rx"([aeiou])([a-z])" long "\\2\\1")]
  [replace-procedure (regexp-replace* #px"[a-z]+" long string-upcase)]
  [ignore-case (regexp-match* #rx"(?i:AB)" long)]
  [quote (map regexp-quote lines)])
