#lang racket
;; String and file ports, `read`, and JSON.
(require "../harness.rkt" json)

(define file (make-temporary-file))
(define (until-eof read port) (let loop ([count 0]) (if (eof-object? (read port)) count (loop (+ count 1)))))
(define (to-string write) (let ([port (open-output-string)]) (write port) (get-output-string port)))
(define (to-file write) (call-with-output-file file write #:exists 'truncate) (file-size file))

(cases (n 2000) ([ws (words n)] [long (text n)] [data (~s (map list (numbers n) (floats n) ws (map string->symbol ws)))]
                 [records (for/list ([x (numbers n)] [w ws]) (hasheq 'id x 'name w 'scores '(1.5 2 #t)))]
                 [json (jsexpr->string records)])
  [write-char (to-string (lambda (port) (for ([c (in-string long)]) (write-char c port))))]
  [write-string (to-string (lambda (port) (for ([w (in-list ws)]) (write-string w port))))]
  [read-char (until-eof read-char (open-input-string long))]
  [peek-char (until-eof (lambda (port) (peek-char port) (read-byte port)) (open-input-string long))]
  [read-line (until-eof read-line (open-input-string long))]
  [read-string (until-eof (curry read-string 100) (open-input-string long))]
  [in-lines (for/list ([line (in-lines (open-input-string long))]) line)]
  [in-port (for/sum ([c (in-input-port-chars (open-input-string long))]) 1)]
  [port->string (port->string (open-input-string long))]
  [many-ports (map (lambda (w) (read (open-input-string w))) ws)]
  [write-file (to-file (lambda (port) (for ([w (in-list ws)]) (displayln w port))))]
  [file->lines (file->lines file)]
  [file->string (file->string file)]
  [read-file-chars (call-with-input-file file (curry until-eof read-char))]
  [paths (map (lambda (w) (path->string (path-replace-extension (build-path "data" w) ".txt"))) ws)]
  [read (read (open-input-string data))]
  [read-json (string->jsexpr json)]
  [write-json (string-length (jsexpr->string records))])

(delete-file file)
