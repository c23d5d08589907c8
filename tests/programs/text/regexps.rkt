#lang racket
;; Both syntaxes, empty matches, positions in characters, and replacement.
(define-syntax-rule (show expression ...)
  (writeln (list expression ...)))

(show (regexp-match #rx"\\d{2}" "11 d{2}") (regexp-match #px"\\d{2}" "11 d{2}") (regexp-match "(a)|(b)" "b")
      (regexp-match #rx"[]\\-]+" "a]\\-") (regexp-match #px"[[:upper:]\\d_-]{,3}$" "aB1-") (regexp-match #rx"a.b" "a\nb"))
(show (regexp-match #px"(\\w)\\1" "abccd") (regexp-match #px"(?<=\\$)\\d+(?!\\d|%)" "$10% $25")
      (regexp-match #rx"(?i:é)A" "Éa ÉA") (regexp-match* #rx"(?m:^.*$)" "a\nbc") (regexp-match #px"\\p{Lu}\\P{Lu}" "ÀÉé")
      (regexp-match #px"(?>a+)(a|b)" "aab") (regexp-match #px"[^\\s,]+?\\b" ", ab c") (regexp-match #px"x(\\d*)?" "x"))
(show (regexp-match-positions #rx"(😀)(x)?" "é€😀") (regexp-match-positions* #rx"é|" "aé") (regexp-match #rx"^b" "abc" 1 2)
      (regexp-match? (regexp-quote "a.b") "axb") (regexp-match-exact? #rx"a|ab" "ab"))
(show (regexp-split #rx" *" "12  34") (regexp-split #rx"," "") (regexp-match* #rx"x*" "1x")
      (regexp-match* #px"(\\w)=(\\d)" "a=1, b=2" #:match-select cdr) (regexp-match* #rx"," "a,b" #:gap-select? #t))
(show (regexp-replace #rx"(a)(b)" "abab" "\\2\\1&\\&\\\\") (regexp-replace* #rx"" "ab" "-")
      (regexp-replace* #px"(\\w)(\\w*)" "one two" (λ (all first rest) (string-append (string-upcase first) rest)))
      (regexp-replaces "ab" '([#rx"a" "b"] [#rx"b" "c"])))
(for/list ([source '("(" ")" "[a" "*" "a{2" "\\q" "[b-a]" "(a*)+" "(?<=a+)b" "a**")])
  (with-handlers ([exn:fail:contract? (λ (e) 'refused)]) (pregexp source)))

;; Counts within counts, groups that took no part, conditionals, and what follows an empty match.
(show (regexp-match #px"^(?:(?:x{2,3}){1,2}-?){3}$" "xxxxxx") (regexp-match #px"(q)?z\\1" "z") (regexp-match #px"(?:(a)|(b))+" "ab")
      (regexp-match* #px"(<)?\\w+(?(1)>|;)" "<a> b; <c") (regexp-match #px"(?(?<!x)y|z)" "xyxz") (regexp-match #px"(?<=(a{1,2}))b" "aab"))
(show (regexp-match* #px"|é" "éé") (regexp-replace* #px"|é" "éé" "-") (regexp-match #px"(?i:[[:lower:]]\\p{Ll}[d-f])" "AaD aAD aaD")
      (regexp-match #px"(?i:(k)\\1)" "kK") (regexp-match #px"[^\\W\\d]+" "é1ab"))
