#lang racket
;; Hygiene, macros that write macros, and the derived forms.
(define-syntax while
  (syntax-rules (then)
    [(_ test then result body ...) (let loop () (cond [test body ... (loop)] [else result]))]))
(let ([loop 3] [cond '()])
  (while (> loop 0) then cond (set! cond (cons loop cond)) (set! loop (- loop 1))))

(define-syntax-rule (define-stack push! contents)
  (begin
    (define items '())
    (define (contents) items)
    (define-syntax-rule (push! item (... ...)) (set! items (list* item (... ...) items)))))
(define-stack push-a! a)
(define-stack push-b! b)
(define items 'untouched)
(push-a! 1 2)
(push-b! 3)
(list (a) (b) items)

(letrec-syntax ([even-count? (syntax-rules () [(_) #t] [(_ x . more) (odd-count? . more)])]
                [odd-count? (syntax-rules () [(_) #f] [(_ x . more) (even-count? . more)])])
  (list (even-count? a b) (even-count? a b c)))
(define-syntax-rule (flat (key value) ...) (list (~@ 'key value) ...))
(flat (x 1) (y 2))

(case (list 1 "two") [(1 2 3 4) 'number] [((1 "two")) 'structure] [else 'other])
(do ([i 0 (+ i 1)] [seen '() (cons i seen)] [same 'kept]) ((= i 3) (cons same seen)))
(let*-values ([(x y) (values 1 2)] [(z) (+ x y)]) (set!-values (x y) (values y z)) (list x y))
(let ([n 2]) `(#hash((n . ,n)) #&,n ,@(list n n) . ,n))
(regexp-match? (car '(#rx"^a+$")) "aaa")
