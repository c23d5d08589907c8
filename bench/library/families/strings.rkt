#lang racket
;; Strings, not all of them ASCII.
(require "../harness.rkt")

(cases (n 2000) ([ws (words n)] [long (text n)] [size (string-length long)] [copy (string-copy long)]
                 [padded (map (lambda (w) (string-append "  " w " ")) ws)])
  [ref (for/sum ([i (in-range size)]) (char->integer (string-ref long i)))]
  [set! (let ([s (make-string size #\a)]) (for ([i (in-range size)]) (string-set! s i #\λ)) s)]
  [substring (for/list ([i (in-range n)]) (substring long i (+ i 5)))]
  [copy! (let ([s (make-string size)]) (string-copy! s 0 long) s)]
  [append (map (lambda (w) (string-append w "-" w)) ws)]
  [append-all (apply string-append ws)]
  [join (string-join ws ", ")]
  [split (string-split long)]
  [split-lines (string-split long "\n")]
  [trim (map string-trim padded)]
  [replace (string-replace long "e" "EE")]
  [normalize-spaces (string-normalize-spaces long)]
  [contains? (string-contains? long "absent")]
  [prefix? (count (lambda (w) (or (string-prefix? w "a") (string-suffix? w "z"))) ws)]
  [string=? (count string=? ws (reverse ws))]
  [string=?-long (string=? long copy)]
  [string<? (count string<? ws (reverse ws))]
  [string-ci=? (count string-ci=? ws (reverse ws))]
  [upcase (string-upcase long)]
  [downcase (map string-downcase ws)]
  [titlecase (string-titlecase long)]
  [string->list (string->list long)]
  [reverse (map (lambda (w) (list->string (reverse (string->list w)))) ws)]
  [build-string (build-string n (lambda (i) (string-ref long i)))]
  [of-char (for/list ([c (in-string long)]) (string c))])

(cases (n 200) ([ws (words n)] [same (make-string (* 20 n) #\a)] [almost (string-append (make-string n #\a) "b")])
  [accumulate (for/fold ([all ""]) ([w (in-list ws)]) (string-append all w))]
  [contains?-repetitive (string-contains? same almost)])
