#lang racket
;; Characters, symbols and byte strings.
(require "../harness.rkt")

(cases (n 2000) ([ws (words n)] [long (text n)] [names (map string->symbol ws)] [octets (string->bytes/utf-8 long)])
  [char-classes (for/sum ([c (in-string long)]) (cond [(char-whitespace? c) 1] [(char-numeric? c) 2] [else 0]))]
  [char-alphabetic? (for/sum ([c (in-string long)]) (if (char-alphabetic? c) 1 0))]
  [char-upcase (for/sum ([c (in-string long)]) (char->integer (char-downcase (char-upcase c))))]
  [char-compare (for/sum ([c (in-string long)]) (if (or (char=? c #\space) (char<=? #\a c #\m)) 1 0))]
  [char-case (for/sum ([c (in-string long)]) (case c [(#\a #\e #\i #\o #\u) 1] [(#\space) 2] [else 0]))]
  [string->symbol (map string->symbol ws)]
  [symbol->string (map symbol->string names)]
  [symbol-case (for/sum ([name (in-list names)]) (case name [(one two) 1] [(three) 2] [(four five six) 3] [else 4]))]
  [gensym (length (for/list ([i (in-range n)]) (gensym)))]
  [bytes-ref (for/sum ([i (in-range (bytes-length octets))]) (bytes-ref octets i))]
  [bytes-set! (let ([b (make-bytes n)]) (for ([i (in-range n)]) (bytes-set! b i (bitwise-and i 255))) b)]
  [in-bytes (for/sum ([b (in-bytes octets)]) b)]
  [subbytes (for/list ([i (in-range n)]) (subbytes octets i (+ i 5)))]
  [bytes-append (bytes-append octets octets)]
  [bytes->list (list->bytes (bytes->list octets))]
  [encode (string->bytes/utf-8 long)]
  [decode (bytes->string/utf-8 octets)])
