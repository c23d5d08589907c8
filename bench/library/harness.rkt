#lang racket
;; What every family uses: the `cases` form, which times expressions, and data to try them on.
(provide cases repeat numbers floats words text)

;; (cases (n size) ([name data] ...) [label expression] ...)
;; With `n` bound to `size` and then to ten times that, makes the data and times each expression. Prints
;; (label n microseconds checksum) for each. Labels on the command line choose among the cases.
(define-syntax-rule (cases (n size) (binding ...) [label expression] ...)
  (for ([n (list size (* 10 size))] #:when (ormap chosen? '(label ...)))
    (let* (binding ...)
      (measure 'label n (lambda () expression)) ...)))

;; (repeat (index count) expression)
;; The last of `count` evaluations.
(define-syntax-rule (repeat (index count) expression)
  (for/last ([index (in-range count)]) expression))

(define (chosen? label)
  (define labels (current-command-line-arguments))
  (or (vector-empty? labels) (vector-member (symbol->string label) labels)))

;; A case is run again and again, until it has had this many milliseconds of processor time.
(define least-time 15)

(define (measure label size run)
  (when (chosen? label)
    (define-values (result microseconds) (time-of run))
    (writeln (list label size microseconds (checksum result)))))

(define (time-of run)
  (define start (next-tick))
  (let more ([done 0] [batch 1])
    (define result (repeat (i batch) (run)))
    (define taken (- (current-process-milliseconds) start))
    (if (< taken least-time)
        (more (+ done batch) (+ 1 (quotient done 4)))
        (values result (/ (* 1000.0 (+ taken 0.5)) (+ done batch))))))

(define (next-tick)
  (define now (current-process-milliseconds))
  (let wait () (if (= now (current-process-milliseconds)) (wait) (+ now 1))))

;; A number that depends on all of a value, but not on the order of a table's entries.
(define (checksum value)
  (define (ordered parts)
    (for/fold ([sum 7]) ([part parts]) (modulo (+ (* 31 sum) (checksum part)) 1000003)))
  (cond
    [(exact-integer? value) (modulo value 1000003)]
    [(char? value) (char->integer value)]
    [(or (list? value) (vector? value) (string? value) (bytes? value)) (ordered value)]
    [(pair? value) (ordered (list (car value) (cdr value)))]
    [(hash? value) (for/sum ([(key item) value]) (ordered (list key item)))]
    [(generic-set? value) (for/sum ([member value]) (ordered (list member member)))]
    [(struct? value) (ordered (struct->vector value))]
    [(flonum? value) (ordered (~r value #:notation 'exponential))]
    [(number? value) (ordered (list (numerator value) (denominator value)))]
    [else (ordered (~a value))]))

;; `count` scattered integers below `bound`.
(define (numbers count [bound 1000000])
  (for/fold ([seed 1] [found '()] #:result found) ([i (in-range count)])
    (define next (modulo (+ (* seed 1103515245) 12345) 2147483648))
    (values next (cons (modulo (quotient next 256) bound) found))))

;; `count` floats between 1 and 1001.
(define (floats count)
  (map (lambda (n) (+ 1.0 (/ n 1000.0))) (numbers count)))

;; `count` words of three to nine letters, of which a few are not ASCII.
(define (words count)
  (define letters "abcdefghijklmnopqrstuvwxyzé")
  (for/list ([n (in-list (numbers count))])
    (build-string (+ 3 (modulo n 7))
                  (lambda (i) (string-ref letters (modulo (quotient n (+ 1 (* i i i))) 27))))))

;; `count` words, ten to a line.
(define (text count)
  (string-append* (for/list ([word (in-list (words count))] [i (in-naturals 1)])
                    (string-append word (if (zero? (modulo i 10)) "\n" " ")))))
