#lang racket
;; Optional and keyword parameters, by name and first class, and the procedure combinators.
(define (greet name [greeting "hello"] #:times [times 1] #:loud? [loud? (> times 1)] . others)
  (list name greeting times loud? others))
(greet 'ann)
(greet #:times 2 'ann "hi" 'bob 'cy)
(map greet '(ann bob))
(apply greet 'ann '("yo" dee) #:loud? 'very)
(keyword-apply greet '(#:loud? #:times) '(#f 9) '(eve))
(greet #:times (begin (display "a") 1) (begin (display "b") 'ann) #:loud? (begin (display "c\n") #f))

(define (fails? action) (with-handlers ([exn:fail:contract? (const #t)]) (action) #f))
(define (needs #:key key) key)
(map fails? (list needs (thunk (needs 1 #:key 2)) (thunk (needs #:other 1 #:key 2)) (thunk (car #:key 1))))

(define (level #:of [of 0]) of)
(define plain-level level)
(set! level (lambda (#:of [of 10]) (+ 1 (plain-level #:of of))))
(list (level) (level #:of 5) (plain-level))

(define (span a [b 0] [c 0]) (list a b c))
(map procedure-arity (list cons span list greet (case-lambda [() 0] [(a b . c) 1])))
(map object-name (list span greet car))
(list ((curry span) 1 2 3) ((curry span 1) 2) (((curry cons) 1) 2) ((curryr - 1) 10) (curry cons 1 2))
(list ((compose list values) 1 2) ((compose1 add1 - *) 2 3) ((negate <) 1 2) ((conjoin integer? even?) 'x))

(define (parse . arguments)
  (define seen '())
  (with-handlers ([exn:fail:user? (const 'refused)])
    (command-line #:argv arguments
                  #:once-each [("-n" "--count") n "How many" (set! seen (cons n seen))]
                  #:once-any ["-a" "One way" (void)] ["-b" "Another" (void)]
                  #:multi ["-v" ("Say" "more") (set! seen (cons 'v seen))]
                  #:args (file . others) (list seen file others))))
(list (parse "-vvn" "3" "x" "-y") (parse "--" "-x") (parse "-a" "-b" "x") (parse "-q" "x") (parse "--count") (parse))
