#lang racket
;; Sorting and searching lists.
(require "../harness.rkt")

(cases (n 2000) ([xs (numbers n)] [ws (words n)] [fs (floats n)] [ordered (range n)] [names (map string->symbol ws)]
                 [by-number (map cons xs ws)] [by-word (map cons ws xs)] [by-name (map cons names xs)]
                 [points (map list xs xs)])
  [sort (sort xs <)]
  [sort-sorted (sort ordered <)]
  [sort-floats (sort fs >)]
  [sort-strings (sort ws string<?)]
  [sort-symbols (sort names symbol<?)]
  [sort-key (sort by-number < #:key car)]
  [sort-lambda (sort by-number (lambda (a b) (< (car a) (car b))))]
  [sort-short (map (lambda (x) (sort (list x 500000 7 900000) <)) xs)]
  [vector-sort (vector-sort (list->vector xs) <)]
  [member (member -1 xs)]
  [member-string (member "absent" ws)]
  [member-symbol (member 'absent names)]
  [member-list (member '(0 1) points)]
  [memq (memq 'absent names)]
  [memv (memv -1 xs)]
  [assoc (assoc -1 by-number)]
  [assoc-string (assoc "absent" by-word)]
  [assoc-symbol (assoc 'absent by-name)]
  [assq (assq 'absent by-name)]
  [findf (findf negative? xs)]
  [index-of (index-of xs -1)]
  [remove (remove (last xs) xs)]
  [remove* (remove* '(1 2 3) xs)]
  [remove-duplicates (remove-duplicates ws)]
  [check-duplicates (check-duplicates ordered)]
  [group-by (sort (map length (group-by (lambda (x) (modulo x 100)) xs)) <)]
  [dict-ref-early (repeat (i 100) (dict-ref by-number (car xs)))])
