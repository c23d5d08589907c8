;; What the programs of plain.txt and mixed.txt use. Racket and rksc both run it.
(struct rec (at log) #:transparent)
(struct tagged rec (tag) #:transparent)
(struct cell (content) #:mutable)
(struct mishap exn:fail (payload))
(define level (make-parameter 0))

;; The messages of built-in errors may differ from Racket's, so only their kind counts.
(define (kind raised)
  (cond
    [(mishap? raised) (list 'mishap (mishap-payload raised))]
    [(exn:fail:user? raised) (exn-message raised)]
    [(exn:fail:contract:divide-by-zero? raised) 'divide-by-zero]
    [(exn:fail:contract:arity? raised) 'arity]
    [(exn:fail:contract:variable? raised) 'variable]
    [(exn:fail:contract? raised) 'contract]
    [(exn:misc:match? raised) 'match]
    [(exn:fail? raised) (exn-message raised)]
    [else (list 'raised raised)]))
(define (report compute)
  (with-handlers ([(lambda (raised) #t) (lambda (raised) (printf "! ~s\n" (kind raised)))])
    (let ([value (compute)]) (printf "= ~s ~v\n" value value))))
(define-syntax-rule (show answer) (report (lambda () answer)))
(define (print-rows rows)
  (for-each (lambda (row) (displayln (string-replace (format "~s ~s" (cdr row) (car row)) "\n" "\\n"))) rows)
  (displayln "end"))
(define-syntax-rule (show-rows ranking) (print-rows (rf->assoc ranking)))
(define (note value) (printf "[~s]" value) value)

(define veils (vector (lambda (compute) (compute))))
(define (veil compute) ((vector-ref veils 0) compute))

;; These keep values from doubling in size on each round of a loop.
(define (tame n) (if (and (exact? n) (> (integer-length (* (numerator n) (denominator n))) 400)) 1 n))
(define (few items) (if (> (length items) 6) (take items 6) items))
(define (brief text) (substring text 0 (min 24 (string-length text))))
(define (entries table) (sort (hash->list table) < #:key car))

;; Macros that bind or use names which the programs bind too.
(define tmp 7)
(define-syntax-rule (swap! a b) (let ([tmp a]) (set! a b) (set! b tmp)))
(define-syntax-rule (plus-tmp e) (+ tmp e))
(define-syntax first-of
  (syntax-rules ()
    [(_ e) e]
    [(_ e more ...) (let ([tmp e]) (if tmp tmp (first-of more ...)))]))
(define-syntax-rule (while test body ...) (let tmp () (when test body ... (tmp))))
(define-syntax bind
  (syntax-rules (be in)
    [(_ in body) body]
    [(_ (name be value) more ... in body) ((lambda (name) (bind more ... in body)) value)]))
(define-syntax-rule (rows (head item ...) ...) (list (list 'head (box item) ...) ...))
(define-syntax-rule (define-counter next start)
  (begin (define tmp start) (define (next) (set! tmp (+ tmp 1)) tmp)))
(define-syntax-rule (define-lister name first)
  (define-syntax-rule (name item (... ...)) (list first item (... ...))))
