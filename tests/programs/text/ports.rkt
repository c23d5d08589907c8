#lang racket
;; String ports, files, paths, `read` and JSON.
(require json)
(define-syntax-rule (show expression ...)
  (writeln (list expression ...)))

(define in (open-input-string "é1\r\ntwo\rthree (a . #(1 \"s\")) #;skipped 'q"))
(show (peek-char in) (read-char in) (read-line in 'any) (read-line in 'return) (read-string 5 in)
      (port->list read in) (read-line in) (eof-object? (read-byte in)))
(for/list ([text '("(1" ")" "\"a" "(1 . 2 3)" "#\\nonsense")])
  (with-handlers ([exn:fail:read? (λ (e) 'refused)]) (with-input-from-string text read)))

(define file (make-temporary-file))
(with-handlers ([exn:fail:filesystem? (λ (e) 'exists)]) (display-to-file "lost" file))
(display-lines-to-file '(one "two") file #:exists 'truncate)
(with-output-to-file file (λ () (write '(3 "four"))) #:exists 'append)
(show (file->lines file) (file->list file) (file-size file) (call-with-input-file file read-line))
(parameterize ([current-directory (path-only file)])
  (show (with-input-from-file (file-name-from-path file) port->string)))
(delete-file file)
(show (file-exists? file) (with-handlers ([exn:fail:filesystem? (λ (e) 'missing)]) (file->string file)))
(show (build-path "a" 'up "b.txt") (simplify-path "a/../b/./c" #f) (path-replace-extension "a/b.txt" ".csv")
      (call-with-values (λ () (split-path "a/b/")) list))

(define document (string->jsexpr "{\"b\": [1, 2.5, 1e2, null, true, {}], \"a\": \"\\ud83d\\ude00\\n[\"}"))
(show document (jsexpr->string document) (jsexpr->string "é\u007f" #:encode 'all) (jsexpr? 1/2) (jsexpr? '(null)))
(with-input-from-string "12 [null]\n" (λ () (show (read-json) (read-json #:null #f) (read-json))))
(for/list ([text '("{\"a\":}" "[1," "nope")])
  (with-handlers ([exn:fail:read? (λ (e) 'refused)]) (string->jsexpr text)))
